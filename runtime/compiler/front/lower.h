/* What the files that turn the syntax tree into IR share.
 *
 * A value is an array of nodes, one for each lane. A struct or a union is always in memory. */
#ifndef WEFT_COMPILER_LOWER_H
#define WEFT_COMPILER_LOWER_H

#include "compiler/front/parser.h"

/* A block, an if or a loop that is being filled. */
struct construct {
    ir_node *node;
    bool is_left; /* By some break, so that what follows it can be reached. */
};

/* Where a value of `type` is in memory. */
typedef struct place {
    const type *type;
    ir_node *pointer;
    uint32_t alignment;
    bool is_volatile;
    const uint8_t *lanes; /* For a swizzle, its lanes in the vector at `pointer`; or NULL. */
} place;

/* The target of an assignment, and its value before that if it has been read. */
typedef struct assignment {
    place target;
    ir_node **old;
} assignment;

struct lowering {
    program *program;
    arena *memory;
    ir_builder builder;
    function *function; /* NULL while a constant is worked out. */
    bool is_reachable;
    unsigned depth; /* Of open constructs. */

    construct *body, *break_target, *continue_target;
    ir_node *result;  /* Where a struct is returned. */
    ir_node *pending; /* The variable that jumps.c describes. */
    assignment *assignment;
    const expression *read_variable; /* The one that the load being lowered reads a part of. */
};

/* ---- Operations and constructs (lower_operations.c). Those on constants are folded. ---- */

void locate(lowering *l, ir_location location);
/* Records what a value of type `t` at the current location asks of a device. */
void note_type(lowering *l, const type *t);
void note_feature(lowering *l, weft_features feature, ir_location location);

ir_node **make_lanes(lowering *l, size_t count);
ir_node **one_lane(lowering *l, ir_node *value);
ir_node *emit_constant(lowering *l, ir_type t, uint64_t bits);
ir_node *emit_float(lowering *l, ir_type t, double value);
/* An operation whose signature is not special. */
ir_node *emit(lowering *l, ir_op op, ir_type result, ir_node *const *operands, size_t count);
ir_node *emit_unary(lowering *l, ir_op op, ir_node *a);
ir_node *emit_binary(lowering *l, ir_op op, ir_node *a, ir_node *b);
ir_node *emit_convert(lowering *l, ir_op op, ir_type to, ir_node *a); /* Unless it is a `to`. */
ir_node *emit_select(lowering *l, ir_node *condition, ir_node *a, ir_node *b);
ir_node *emit_not(lowering *l, ir_node *condition);
ir_node *emit_truth(lowering *l, ir_node *value);   /* Is it not zero? */
ir_node *emit_top_bit(lowering *l, ir_node *value); /* Of an integer or a float. */
ir_node *emit_bits(lowering *l, ir_node *value);    /* An integer of its size. */
/* A bool as a lane of `t`: true is 1 in a scalar, and -1 in a vector. */
ir_node *emit_flag(lowering *l, ir_node *condition, const type *t);
ir_node *emit_resize(lowering *l, ir_node *integer, bool is_signed, ir_type to);
/* One lane, as a cast converts it. */
ir_node *emit_cast(lowering *l, ir_node *value, const type *from, const type *to);
/* `operation` is a comparison's token, and `t` the type of the operands. */
ir_node *emit_compare(lowering *l, token_kind operation, const type *t, ir_node *a, ir_node *b);
/* lanes[index], or any of them if it is out of range. */
ir_node *emit_pick(lowering *l, ir_node *const *lanes, unsigned count, ir_node *index);

/* New nodes go into the construct's body. `condition` is NULL unless `op` is IR_IF. */
construct *open_construct(lowering *l, ir_op op, ir_node *condition);
/* Breaks out of `target`, unless this point cannot be reached. */
void leave(lowering *l, construct *target, ir_node *const *values, size_t count);
void enter_otherwise(lowering *l, construct *branch);
/* Ends the open regions, which give no values, and continues after the construct. */
void close_construct(lowering *l, construct *open);
/* Goes on only if `condition` holds, and otherwise leaves `target`. */
void leave_unless(lowering *l, ir_node *condition, construct *target);
/* Opens a loop whose i64 counter, which it gives, runs from `first` until it reaches `end`. */
ir_node *open_counted_loop(lowering *l, ir_node *first, ir_node *end, construct **loop);
void close_counted_loop(lowering *l, construct *loop, ir_node *step);

static inline uint64_t all_ones(ir_type t)
{
    return UINT64_MAX >> (64 - ir_type_bits(t));
}

/* ---- Memory (lower_places.c) ---- */

place make_place(const type *t, ir_node *pointer);
/* A place for element number `index` (an i64), counting from `first`. */
place element_place(lowering *l, place first, ir_node *index);
place make_temporary(lowering *l, const type *t, const char *name);
/* Brings a table's object up to date, which is empty until the table is defined. */
void fill_object(const symbol *table);
/* Gives a private variable its memory. */
void allocate_variable(lowering *l, symbol *variable);
place variable_place(lowering *l, symbol *variable);
/* Of an lvalue, or of any struct or union. */
place lower_place(lowering *l, const expression *e);
ir_node **lower_load(lowering *l, const expression *e);
ir_node **load(lowering *l, place from);
void store(lowering *l, place to, ir_node *const *values);
void copy(lowering *l, place to, place from);
/* Evaluates `e`, which may have any type, and stores it. */
void lower_into(lowering *l, place to, const expression *e);
void initialize_variable(lowering *l, symbol *variable);

/* ---- Pointers into tables (tables.c) ---- */

/* Call once, after parsing and before any function is lowered. */
void link_tables(program *whole);
/* Of a table or a local variable. */
ir_node *emit_address(lowering *l, ir_object *object);
/* Whether the place holds a pointer that must be read with load_from_pool(). */
bool is_kept_in_pool(const lowering *l, place from);
ir_node *load_from_pool(lowering *l, place from);

/* ---- Expressions (lower_expressions.c, lower_calls.c) ---- */

/* Of a number or a pointer. */
ir_node **lower_value(lowering *l, const expression *e);
ir_node *lower_condition(lowering *l, const expression *e);
void lower_discarded(lowering *l, const expression *e);
/* Of a struct or a union that a call, an assignment, a comma or a conditional gives. */
place lower_record(lowering *l, const expression *e);
/* For a struct or a union, the one value of these is a pointer to it. */
ir_node **lower_argument(lowering *l, const expression *argument);
ir_node **lower_call(lowering *l, const expression *call);

/* The lanes of a number or a pointer, if they are known at compile time; or NULL. */
const constant *evaluate(program *whole, const expression *e);
/* False unless it is a known scalar integer. A ulong above INT64_MAX wraps. */
bool evaluate_integer(program *whole, const expression *e, int64_t *value);

/* ---- Statements and functions (lower_statements.c, lower_calls.c) ---- */

void lower_block(lowering *l, block *body);
/* The function that a launch of the kernel runs. Lowers all that it calls first. */
ir_function *lower_kernel(program *whole, function *kernel);

#endif
