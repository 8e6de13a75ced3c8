/* Tools for changing IR: side tables, copying, and edits to the tree. */
#ifndef WEFT_COMPILER_REWRITE_H
#define WEFT_COMPILER_REWRITE_H

#include "compiler/ir/ir.h"

/* A zeroed array with an entry for each node that the function has now. */
#define IR_TABLE(function, type)                                                                   \
    ARENA_ARRAY((function)->module->memory, type, (function)->node_count)

/* From the nodes of one function to nodes. Set `memory` and leave the rest zero. */
typedef struct ir_map {
    arena *memory;
    ir_node **items;
    size_t capacity;
} ir_map;

ir_node *ir_map_get(const ir_map *map, const ir_node *key); /* NULL if it was never set. */
void ir_map_set(ir_map *map, const ir_node *key, ir_node *value);

/* Treats the map as replacements, and applies them to a node's operands. There are no lists of
 * uses: a pass replaces a value by calling this on each node of its walk. */
void ir_map_replace_operands(const ir_map *map, ir_node *node);

typedef struct ir_cloner {
    ir_builder builder; /* Where copies go. Its location is for nodes that have none. */
    ir_map map;         /* From originals to copies. A value that is not in it stands for itself. */
    /* To copy into another module: zeroed arrays, by id, of the objects and callees copied so far.
     * NULL within one module. */
    ir_object **objects;
    ir_function **functions;
} ir_cloner;

ir_node *ir_clone_value(ir_cloner *cloner, ir_node *value);
ir_function *ir_clone_callee(ir_cloner *cloner, ir_function *callee);

/* Copies a node with its results and parameters, but leaves a construct's regions empty. */
ir_node *ir_clone_shallow(ir_cloner *cloner, const ir_node *node);
ir_node *ir_clone(ir_cloner *cloner, const ir_node *node);

/* Copies a function's code into `block`, which must have its results. The cloner must map the
 * function's parameters already. */
void ir_clone_body(ir_cloner *cloner, const ir_function *function, ir_node *block);

/* Moves the nodes from `first` up to `end` (NULL: all the rest) to before `before` in `to`. */
void ir_move(ir_node *first, const ir_node *end, ir_region *to, ir_node *before);

/* Removes every node after `last` in its region. */
void ir_truncate(ir_node *last);

/* Turns an if or a loop into a block that runs `region`, one of its own. */
void ir_become_block(ir_node *construct, ir_region *region);

/* The nodes nested in a construct. Stops counting past `limit`. */
size_t ir_size(const ir_node *construct, size_t limit);

/* Whether a value is made in a construct, or is one of its parameters or results. */
bool ir_is_inside(const ir_node *construct, const ir_node *value);

/* For each construct, by id, the breaks that leave it. */
ir_nodes *ir_collect_breaks(ir_function *function);

/* The module's functions, each after those that it calls. */
ir_function **ir_callees_first(const ir_module *module);

static inline bool ir_is_constant(const ir_node *node, uint64_t bits)
{
    return node->op == IR_CONSTANT && node->bits == bits;
}

static inline bool ir_is_access(const ir_node *node)
{
    return node->op == IR_LOAD || node->op == IR_LOAD_WIDE || node->op == IR_STORE ||
           node->op == IR_ATOMIC;
}

/* The values that an access reads or writes. */
ir_type ir_access_type(const ir_node *access);
size_t ir_access_count(const ir_node *access);
const ir_node *ir_access_output(const ir_node *access, size_t index); /* Not for a store. */

/* Whether running the node could be noticed even if its values were not used. */
bool ir_has_effect(const ir_node *node);

/* The pointer that a chain of offsets starts from. */
ir_node *ir_pointer_base(ir_node *pointer);

/* Adds to `sources` the pointers that flow into this one, given ir_collect_breaks(). Returns false
 * if it comes from memory or an integer, and so may be any of ir_escaping_pointers(). */
bool ir_pointer_sources(arena *memory, const ir_nodes *breaks, const ir_node *pointer,
                        ir_nodes *sources);

/* The pointers that are stored, or turned into integers. */
ir_nodes ir_escaping_pointers(const ir_function *function);

/* An operation on `a` and a constant of its type. */
ir_node *ir_build_with(ir_builder *builder, ir_op op, ir_node *a, uint64_t bits);

/* Code that runs only if `condition` holds: the builder moves into an if, and back out. Pass
 * `target` to end with a break from that construct instead of going on, or write a break first. */
ir_node *ir_begin_if(ir_builder *builder, ir_node *condition);
void ir_end_if(ir_builder *builder, ir_node *branch, ir_node *target);

/* The same for a loop whose counter, the value returned, goes from `first` while it is below `end`.
 */
ir_node *ir_begin_count(ir_builder *builder, ir_node *first, ir_node *end);
void ir_end_count(ir_builder *builder, ir_node *counter, uint64_t step);

/* Moves the builder to the end of a region, or to just after a construct. */
void ir_enter(ir_builder *builder, ir_region *region);
void ir_leave(ir_builder *builder, ir_node *construct);

/* `pointer` moved by a constant. */
ir_node *ir_build_displaced(ir_builder *builder, ir_node *pointer, int64_t bytes);

#endif
