/* One walk that folds operations and takes apart constructs that decide nothing. A change can
 * expose another in code already walked, so the walk repeats a few times. */
#include "compiler/passes/fold.h"
#include "compiler/passes/passes.h"

#include <string.h>

enum { MAX_WALKS = 6 };

typedef struct simplifier {
    ir_function *function;
    bool fold;
    folder folder;
    ir_map replacements;
    ir_nodes *breaks; /* For each construct: those seen in this walk. */
    bool *is_open;    /* For each construct: the walk is inside it. */
    size_t changes;
    bool walk_again;
} simplifier;

static void replace(simplifier *s, const ir_node *value, ir_node *by)
{
    ir_map_set(&s->replacements, value, by);
    s->changes++;
}

static void remove_item(ir_nodes *list, size_t index)
{
    memmove(&list->items[index], &list->items[index + 1],
            (--list->count - index) * sizeof *list->items);
}

static void renumber(ir_nodes *owned)
{
    for (size_t i = 0; i < owned->count; i++)
        owned->items[i]->index = (uint32_t)i;
}

/* Whether a value that is visible inside a construct that the walk has just left is visible after
 * it too. */
static bool is_outside(const simplifier *s, const ir_node *value)
{
    if (ir_has(value, IR_FLOATING))
        return true;
    if (value->op == IR_PARAMETER)
        return s->is_open[value->owner->id];
    const ir_node *node = value->op == IR_RESULT ? value->owner : value;
    return s->is_open[node->region->owner->id];
}

static bool is_unchanging(const ir_node *loop, size_t index)
{
    const ir_node *last = loop->body->last;
    return last->op != IR_CONTINUE || ir_operand(last, index) == loop->parameters.items[index] ||
           ir_operand(last, index) == ir_operand(loop, index);
}

static void drop_unchanging_parameters(simplifier *s, ir_node *loop)
{
    ir_node *last = loop->body->last;
    for (size_t i = loop->parameters.count; i-- > 0;) {
        if (!is_unchanging(loop, i))
            continue;
        replace(s, loop->parameters.items[i], ir_operand(loop, i));
        remove_item(&loop->parameters, i);
        remove_item(&loop->operands, i);
        if (last->op == IR_CONTINUE)
            remove_item(&last->operands, i);
    }
    renumber(&loop->parameters);
    if (last->op != IR_CONTINUE)
        ir_become_block(loop, loop->body);
}

static void drop_unchanging_results(simplifier *s, ir_node *construct)
{
    const ir_nodes *breaks = &s->breaks[construct->id];
    for (size_t i = construct->results.count; i-- > 0;) {
        ir_node *value = ir_operand(breaks->items[0], i);
        bool same = is_outside(s, value);
        for (size_t j = 1; j < breaks->count && same; j++)
            same = ir_operand(breaks->items[j], i) == value;
        if (!same)
            continue;
        replace(s, construct->results.items[i], value);
        remove_item(&construct->results, i);
        for (size_t j = 0; j < breaks->count; j++)
            remove_item(&breaks->items[j]->operands, i);
    }
    renumber(&construct->results);
}

static void simplify_condition(simplifier *s, ir_node *branch)
{
    const ir_node *condition = ir_operand(branch, 0);
    if (condition->op == IR_CONSTANT) {
        ir_become_block(branch, condition->bits ? branch->body : branch->otherwise);
        s->changes++;
    } else if (condition->op == IR_XOR && ir_is_constant(ir_operand(condition, 1), 1)) {
        ir_region *body = branch->body;
        branch->body = branch->otherwise;
        branch->otherwise = body;
        branch->operands.items[0] = ir_operand(condition, 0);
    }
}

/* Nothing after a construct that is never left can run. */
static void end_region_at(simplifier *s, ir_node *construct)
{
    ir_region *region = construct->region;
    s->walk_again |= region->last->op == IR_CONTINUE;
    ir_truncate(construct);
    if (construct->op == IR_BLOCK) {
        ir_move(construct->body->first, NULL, region, construct);
        ir_remove(construct);
    } else {
        ir_builder builder = {.function = s->function, .region = region};
        ir_build(&builder, IR_UNREACHABLE, IR_VOID, NULL, 0);
    }
}

static void dissolve_block(simplifier *s, ir_node *block)
{
    ir_node *last = block->body->last;
    for (size_t i = 0; i < block->results.count; i++)
        replace(s, block->results.items[i], ir_operand(last, i));
    ir_move(block->body->first, last, block->region, block);
    ir_remove(block);
}

static void simplify_region(simplifier *s, ir_region *region);

/* Returns whether the rest of the region can run. */
static bool simplify_construct(simplifier *s, ir_node *construct)
{
    if (construct->op == IR_IF && s->fold)
        simplify_condition(s, construct);
    if (construct->op == IR_LOOP)
        drop_unchanging_parameters(s, construct);

    const ir_nodes *breaks = &s->breaks[construct->id];
    size_t visible = s->folder.visible.count;
    s->breaks[construct->id].count = 0;
    s->is_open[construct->id] = true;
    simplify_region(s, construct->body);
    if (construct->otherwise) {
        fold_forget(&s->folder, visible);
        simplify_region(s, construct->otherwise);
    }
    s->is_open[construct->id] = false;

    if (construct->op == IR_BLOCK && breaks->count == 1 &&
        breaks->items[0] == construct->body->last) {
        dissolve_block(s, construct);
        return true;
    }
    fold_forget(&s->folder, visible);
    for (size_t i = 0; i < construct->parameters.count; i++)
        s->walk_again |= is_unchanging(construct, i);
    if (breaks->count == 0) {
        end_region_at(s, construct);
        return false;
    }
    drop_unchanging_results(s, construct);
    return true;
}

static ir_node *read_table(const simplifier *s, const ir_node *load)
{
    const ir_node *base = ir_operand(load, 0);
    uint64_t offset = 0, bits = 0;
    if (base->op == IR_OFFSET && ir_operand(base, 1)->op == IR_CONSTANT) {
        offset = (uint64_t)ir_bits_to_signed(ir_operand(base, 1)->type, ir_operand(base, 1)->bits);
        base = ir_operand(base, 0);
    }
    unsigned bytes = ir_type_bytes(load->type);
    if (base->op != IR_ADDRESS || base->object->kind != IR_OBJECT_TABLE || load->is_volatile ||
        ir_is_pointer(load->type) || offset > base->object->bytes ||
        bytes > base->object->bytes - offset)
        return NULL;
    memcpy(&bits, base->object->data + offset, bytes);
    return ir_constant(s->function, load->type, bits);
}

static void simplify_region(simplifier *s, ir_region *region)
{
    for (ir_node *node = region->first, *next; node; node = next) {
        next = node->next;
        ir_map_replace_operands(&s->replacements, node);
        ir_node *simpler = NULL;
        if (s->fold && ir_has(node, IR_PURE))
            simpler = fold_node(&s->folder, node);
        else if (s->fold && node->op == IR_LOAD)
            simpler = read_table(s, node);
        else if (node->op == IR_BREAK)
            LIST_PUSH(s->function->module->memory, &s->breaks[node->target->id], node);
        else if (ir_has(node, IR_CONSTRUCT) && !simplify_construct(s, node))
            return;
        if (simpler && simpler != node) {
            replace(s, node, simpler);
            ir_remove(node);
        }
    }
}

size_t pass_simplify(ir_function *function, bool fold)
{
    simplifier s = {function,
                    fold,
                    fold_begin(function),
                    {.memory = function->module->memory},
                    IR_TABLE(function, ir_nodes),
                    IR_TABLE(function, bool),
                    .walk_again = true};
    s.is_open[function->body->id] = true;
    for (unsigned i = 0; i < MAX_WALKS && s.walk_again; i++) {
        s.walk_again = false;
        simplify_region(&s, function->body->body);
        fold_forget(&s.folder, 0);
    }
    return s.changes;
}
