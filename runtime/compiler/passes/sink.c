/* Where every way through an `if` or a `switch` ends by storing to the same place, stores once,
 * after it. SIMD lanes then need no mask for the store, and often no branch either. */
#include "compiler/passes/passes.h"

enum { MAX_POINTER_DEPTH = 8 };

/* Whether two values are worked out in the same way from what comes before the construct. */
static bool is_same(const ir_node *construct, const ir_node *a, const ir_node *b, unsigned depth)
{
    if (!ir_is_inside(construct, a))
        return a == b;
    if (depth > MAX_POINTER_DEPTH || !ir_has(a, IR_PURE) || a->op != b->op || a->type != b->type ||
        a->bits != b->bits)
        return false;
    for (size_t i = 0; i < a->operands.count; i++) {
        if (!is_same(construct, ir_operand(a, i), ir_operand(b, i), depth + 1))
            return false;
    }
    return true;
}

static ir_node *build_again(ir_cloner *cloner, const ir_node *construct, ir_node *value)
{
    if (!ir_is_inside(construct, value))
        return value;
    for (size_t i = 0; i < value->operands.count; i++) {
        ir_node *operand = ir_operand(value, i);
        ir_map_set(&cloner->map, operand, build_again(cloner, construct, operand));
    }
    return ir_clone_shallow(cloner, value);
}

/* NULL if the last effect before the break is anything but an ordinary store. */
static ir_node *store_before(const ir_node *jump)
{
    ir_node *node = jump->previous;
    while (node && ir_has(node, IR_PURE))
        node = node->previous;
    return node && node->op == IR_STORE && !node->is_volatile ? node : NULL;
}

static bool ends_alike(const ir_node *construct, const ir_nodes *breaks)
{
    const ir_node *first = breaks->count > 1 ? store_before(breaks->items[0]) : NULL;
    for (size_t i = 1; first && i < breaks->count; i++) {
        const ir_node *other = store_before(breaks->items[i]);
        if (!other || other->operands.count != first->operands.count ||
            ir_access_type(other) != ir_access_type(first) ||
            !is_same(construct, ir_operand(first, 0), ir_operand(other, 0), 0))
            return false;
    }
    return first && !ir_is_pointer(ir_access_type(first));
}

static void sink(ir_cloner *cloner, ir_node *construct, const ir_nodes *breaks)
{
    ir_function *function = cloner->builder.function;
    ir_node *kept = store_before(breaks->items[0]);
    for (size_t i = 0; i < breaks->count; i++) {
        ir_node *store = store_before(breaks->items[i]);
        for (size_t j = 1; j < store->operands.count; j++)
            ir_add_operand(function, breaks->items[i], ir_operand(store, j));
        kept->alignment = store->alignment < kept->alignment ? store->alignment : kept->alignment;
        ir_remove(store);
    }
    ir_leave(&cloner->builder, construct);
    kept->operands.items[0] = build_again(cloner, construct, ir_operand(kept, 0));
    for (size_t j = 1; j < kept->operands.count; j++)
        kept->operands.items[j] = ir_add_result(function, construct, ir_operand(kept, j)->type);
    ir_insert(construct->region, cloner->builder.before, kept);
}

/* Inner constructs go first, so that a store leaves a whole chain of `else if`. */
static size_t sink_in_region(ir_cloner *cloner, const ir_nodes *breaks, const ir_region *region)
{
    size_t count = 0;
    for (ir_node *node = region ? region->first : NULL; node; node = node->next) {
        count += sink_in_region(cloner, breaks, node->body);
        count += sink_in_region(cloner, breaks, node->otherwise);
        for (; node->body && node->op != IR_LOOP && ends_alike(node, &breaks[node->id]); count++)
            sink(cloner, node, &breaks[node->id]);
    }
    return count;
}

size_t pass_sink_stores(ir_function *function)
{
    ir_cloner cloner = {{.function = function}, .map = {.memory = function->module->memory}};
    return sink_in_region(&cloner, ir_collect_breaks(function), function->body->body);
}
