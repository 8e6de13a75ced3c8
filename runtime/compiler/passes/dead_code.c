/* Removes values that no effect or branch depends on, even if they feed each other round a loop. */
#include "compiler/passes/passes.h"

typedef struct marker {
    ir_function *function;
    ir_nodes *breaks;
    bool *is_live;
    ir_nodes pending;
} marker;

static void mark(marker *m, ir_node *node)
{
    if (!m->is_live[node->id]) {
        m->is_live[node->id] = true;
        LIST_PUSH(m->function->module->memory, &m->pending, node);
    }
}

static void mark_sources(marker *m, const ir_node *node)
{
    if (node->op == IR_RESULT && ir_has(node->owner, IR_CONSTRUCT)) {
        const ir_nodes *breaks = &m->breaks[node->owner->id];
        for (size_t i = 0; i < breaks->count; i++)
            mark(m, ir_operand(breaks->items[i], node->index));
    } else if (node->op == IR_RESULT) {
        mark(m, node->owner);
    } else if (node->op == IR_PARAMETER && node->owner->op == IR_LOOP) {
        const ir_node *last = node->owner->body->last;
        mark(m, ir_operand(node->owner, node->index));
        if (last->op == IR_CONTINUE)
            mark(m, ir_operand(last, node->index));
    } else {
        for (size_t i = 0; i < node->operands.count; i++)
            mark(m, ir_operand(node, i));
    }
}

/* Keeps the items of `list` whose counterparts in `owned` are live. */
static void keep_live(const marker *m, ir_nodes *list, const ir_nodes *owned)
{
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        if (m->is_live[owned->items[i]->id])
            list->items[kept++] = list->items[i];
    }
    list->count = kept;
}

static void keep_live_owned(const marker *m, ir_nodes *owned)
{
    keep_live(m, owned, owned);
    for (size_t i = 0; i < owned->count; i++)
        owned->items[i]->index = (uint32_t)i;
}

static size_t sweep(const marker *m, ir_region *region)
{
    size_t count = 0;
    for (ir_node *node = region->first, *next; node; node = next) {
        next = node->next;
        if (node->op == IR_BREAK) {
            keep_live(m, &node->operands, &node->target->results);
        } else if (node->op == IR_CONTINUE) {
            keep_live(m, &node->operands, &node->target->parameters);
        } else if (ir_has(node, IR_CONSTRUCT)) {
            count += sweep(m, node->body) + (node->otherwise ? sweep(m, node->otherwise) : 0);
            if (node->op == IR_LOOP)
                keep_live(m, &node->operands, &node->parameters);
            keep_live_owned(m, &node->parameters);
            keep_live_owned(m, &node->results);
        } else if (node->op != IR_UNREACHABLE && !m->is_live[node->id]) {
            ir_remove(node);
            count++;
        }
    }
    return count;
}

/* For each variable: whether anything but a store is done with its address. */
static bool *find_observed(ir_function *function)
{
    bool *is_observed = IR_TABLE(function, bool);
    IR_FOR_EACH (node, function->body) {
        for (size_t i = node->op == IR_STORE || node->op == IR_OFFSET; i < node->operands.count;
             i++)
            is_observed[ir_pointer_base(ir_operand(node, i))->id] = true;
    }
    return is_observed;
}

static bool is_unobserved_store(const ir_node *node, const bool *is_observed)
{
    if (node->op != IR_STORE || node->is_volatile)
        return false;
    const ir_node *base = ir_pointer_base(ir_operand(node, 0));
    return base->op == IR_VARIABLE && !is_observed[base->id];
}

size_t pass_drop_dead_code(ir_function *function)
{
    marker m = {function, ir_collect_breaks(function), .is_live = IR_TABLE(function, bool)};
    for (size_t i = 0; i < function->body->results.count; i++)
        mark(&m, function->body->results.items[i]);
    const bool *is_observed = find_observed(function);
    IR_FOR_EACH (node, function->body) {
        if ((ir_has_effect(node) && !is_unobserved_store(node, is_observed)) || node->op == IR_IF)
            mark(&m, node);
    }
    while (m.pending.count)
        mark_sources(&m, m.pending.items[--m.pending.count]);
    return sweep(&m, function->body->body);
}

void pass_drop_dead_functions(ir_module *module)
{
    size_t count = module->functions.count;
    ir_function **order = ir_callees_first(module);
    bool *is_used = ARENA_ARRAY(module->memory, bool, count);
    is_used[module->kernel->id] = true;
    for (size_t i = count; i-- > 0;) {
        IR_FOR_EACH (node, order[i]->body) {
            if (node->op == IR_CALL && is_used[order[i]->id])
                is_used[node->callee->id] = true;
        }
    }
    module->functions.count = 0;
    for (size_t i = 0; i < count; i++) {
        if (is_used[order[i]->id]) {
            order[i]->id = (uint32_t)module->functions.count;
            module->functions.items[module->functions.count++] = order[i];
        }
    }
}

void pass_drop_dead_objects(ir_module *module)
{
    size_t count = module->objects.count;
    bool *is_used = ARENA_ARRAY(module->memory, bool, count);
    for (size_t i = 0; i < module->functions.count; i++) {
        IR_FOR_EACH (node, module->functions.items[i]->body) {
            if (node->op == IR_VARIABLE)
                is_used[node->object->id] = true;
            for (size_t j = 0; j < node->operands.count; j++) {
                if (ir_operand(node, j)->op == IR_ADDRESS)
                    is_used[ir_operand(node, j)->object->id] = true;
            }
        }
    }
    module->objects.count = 0;
    for (size_t i = 0; i < count; i++) {
        ir_object *object = module->objects.items[i];
        if (is_used[i] ||
            (object->kind != IR_OBJECT_SHARED && object->kind != IR_OBJECT_VARIABLE)) {
            object->id = (uint32_t)module->objects.count;
            module->objects.items[module->objects.count++] = object;
        }
    }
}
