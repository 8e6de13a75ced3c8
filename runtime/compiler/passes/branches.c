/* Turns short branches into selects: `if` with two cheap arms, and the early return of a short
 * helper, which is an `if` that leaves the block around it. */
#include "compiler/passes/passes.h"

enum { MAX_ARM_NODES = 12 };

/* Whether the nodes from `node` are few and cheap, and end with a break to `target`. */
static bool is_short_path(const ir_node *node, const ir_node *target)
{
    for (unsigned count = 0; count < MAX_ARM_NODES; count++, node = node->next) {
        if (!ir_has(node, IR_PURE) || ir_has(node, IR_COSTLY))
            break;
    }
    return node->op == IR_BREAK && node->target == target;
}

static ir_node *build_choice(ir_builder *builder, const ir_node *branch, const ir_node *when_true,
                             const ir_node *when_false, size_t index)
{
    return ir_build_ternary(builder, IR_SELECT, ir_operand(branch, 0), ir_operand(when_true, index),
                            ir_operand(when_false, index));
}

typedef struct flattener {
    ir_function *function;
    ir_map replacements;
    size_t count;
} flattener;

static void hoist_arms(flattener *f, ir_node *branch)
{
    ir_move(branch->body->first, branch->body->last, branch->region, branch);
    ir_move(branch->otherwise->first, branch->otherwise->last, branch->region, branch);
    f->count++;
}

static void flatten_diamond(flattener *f, ir_node *branch)
{
    hoist_arms(f, branch);
    ir_builder builder = ir_builder_before(f->function, branch);
    for (size_t i = 0; i < branch->results.count; i++)
        ir_map_set(&f->replacements, branch->results.items[i],
                   build_choice(&builder, branch, branch->body->last, branch->otherwise->last, i));
    ir_remove(branch);
}

/* `if (c) { A; break outer } else { B }; C; break outer`, in either order of the arms. */
static void flatten_early_exit(flattener *f, ir_node *branch)
{
    ir_node *end = branch->region->last;
    if (end->op != IR_BREAK || !is_short_path(branch->next, end->target))
        return;
    bool exits_if_true = is_short_path(branch->body->first, end->target);
    const ir_region *exit = exits_if_true ? branch->body : branch->otherwise;
    const ir_region *stay = exits_if_true ? branch->otherwise : branch->body;
    if (!is_short_path(exit->first, end->target) || !is_short_path(stay->first, branch))
        return;

    hoist_arms(f, branch);
    for (size_t i = 0; i < branch->results.count; i++)
        ir_map_set(&f->replacements, branch->results.items[i], ir_operand(stay->last, i));
    ir_builder builder = ir_builder_before(f->function, end);
    for (size_t i = 0; i < end->operands.count; i++)
        end->operands.items[i] = exits_if_true ? build_choice(&builder, branch, exit->last, end, i)
                                               : build_choice(&builder, branch, end, exit->last, i);
    ir_remove(branch);
}

/* Goes backwards, so that a run of early exits collapses from its end. */
static void flatten_region(flattener *f, ir_region *region)
{
    for (ir_node *node = region->last, *previous; node; node = previous) {
        previous = node->previous;
        if (!node->body)
            continue;
        flatten_region(f, node->body);
        if (node->op != IR_IF)
            continue;
        flatten_region(f, node->otherwise);
        if (is_short_path(node->body->first, node) && is_short_path(node->otherwise->first, node))
            flatten_diamond(f, node);
        else
            flatten_early_exit(f, node);
    }
}

size_t pass_flatten_branches(ir_function *function)
{
    flattener f = {function, .replacements = {.memory = function->module->memory}};
    flatten_region(&f, function->body->body);
    IR_FOR_EACH (node, function->body)
        ir_map_replace_operands(&f.replacements, node);
    return f.count;
}
