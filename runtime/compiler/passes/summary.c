/* What a kernel does to its parameters, and what it needs of a group.
 *
 * Each access is traced back through offsets, selects and constructs to the parameters that it may
 * reach. A pointer that is read from memory or made from an integer may be any that was stored or
 * turned into one. */
#include "compiler/passes/passes.h"

typedef struct tracer {
    ir_function *kernel;
    ir_nodes *breaks;
    weft_access *access; /* For each pointer: what is done through it. */
    ir_nodes pending, sources;
    ir_nodes escaped;
    weft_access escaped_access;
} tracer;

static void add_access(tracer *t, ir_node *pointer, weft_access access)
{
    if (access & ~t->access[pointer->id]) {
        t->access[pointer->id] |= access;
        LIST_PUSH(t->kernel->module->memory, &t->pending, pointer);
    }
}

static void trace(tracer *t, const ir_node *pointer)
{
    weft_access access = t->access[pointer->id];
    const ir_nodes *from = &t->sources;
    t->sources.count = 0;
    if (!ir_pointer_sources(t->kernel->module->memory, t->breaks, pointer, &t->sources) &&
        (access & ~t->escaped_access)) {
        t->escaped_access |= access;
        from = &t->escaped;
    }
    for (size_t i = 0; i < from->count; i++)
        add_access(t, from->items[i], access);
}

static weft_access *find_access(ir_function *kernel)
{
    arena *memory = kernel->module->memory;
    tracer t = {kernel, ir_collect_breaks(kernel), IR_TABLE(kernel, weft_access),
                .escaped = ir_escaping_pointers(kernel)};
    IR_FOR_EACH (node, kernel->body) {
        if (ir_is_access(node))
            add_access(&t, ir_operand(node, 0),
                       (ir_has(node, IR_READS) ? WEFT_ACCESS_READ : 0) |
                           (ir_has(node, IR_WRITES) ? WEFT_ACCESS_WRITE : 0));
        else if (node->op == IR_HAND_OVER)
            add_access(&t, ir_operand(node, 0), (weft_access)ir_operand(node, 1)->bits);
    }
    while (t.pending.count)
        trace(&t, t.pending.items[--t.pending.count]);

    const ir_nodes *parameters = &kernel->body->parameters;
    weft_access *access = ARENA_ARRAY(memory, weft_access, parameters->count);
    for (size_t i = 0; i < parameters->count; i++) {
        const ir_node *parameter = parameters->items[i];
        access[i] = t.access[parameter->id];
        if (parameter->type == IR_READ_ONLY)
            access[i] &= WEFT_ACCESS_READ;
    }
    return access;
}

static uint32_t dimensions_queried(const ir_node *query)
{
    const ir_node *dimension = ir_operand(query, 0);
    bool is_known = query->index != IR_QUERY_WORK_DIM && dimension->op == IR_CONSTANT;
    return is_known && dimension->bits < 3 ? (uint32_t)dimension->bits + 1 : 3;
}

pass_summary pass_summarize(ir_function *kernel)
{
    pass_summary summary = {.access = find_access(kernel)};
    bool *is_counted = IR_TABLE(kernel, bool);
    IR_FOR_EACH (node, kernel->body) {
        if (node->op == IR_VARIABLE)
            summary.private_bytes += node->object->bytes;
        if (node->op == IR_QUERY && dimensions_queried(node) > summary.dimensions)
            summary.dimensions = dimensions_queried(node);
        summary.sees_group |=
            node->op == IR_BARRIER || (node->op == IR_QUERY && node->index >= IR_QUERY_LOCAL_ID);
        for (size_t i = 0; i < node->operands.count; i++) {
            const ir_node *operand = ir_operand(node, i);
            summary.sees_group |= operand->type == IR_LOCAL;
            if (operand->op == IR_ADDRESS && operand->type == IR_LOCAL &&
                !is_counted[operand->id]) {
                is_counted[operand->id] = true;
                summary.local_bytes += operand->object->bytes;
            }
        }
    }
    return summary;
}
