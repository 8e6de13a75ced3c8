/* Rough costs, in cycles, which decide how a kernel's work-items are best run. A loop is taken to
 * run LOOP_WEIGHT times. */
#include "plugins/cpu/codegen/kernel.h"

#include <math.h>

enum { LOOP_WEIGHT = 16, MAX_WEIGHED_DEPTH = 4 };
/* The work-items of a loop that they leave at different times are active about this much. */
#define MASKED_LOOP_USE 0.55

typedef struct pricer {
    const cpu_kernel *kernel;
    const shape *shapes;
    const double *spreads;
    double lanes;
} pricer;

/* For one vector. */
static double price_access(const pricer *p, const ir_node *access)
{
    double count = (double)ir_access_count(access);
    if (access->op == IR_ATOMIC || access->is_volatile)
        return p->lanes * count;
    if (!cpu_is_scattered(p->shapes, access))
        return count;
    if (cpu_row_step(p->kernel, p->shapes, access) || cpu_may_be_close(p->spreads, access) ||
        cpu_reads_byte_table(p->kernel, access))
        return 0.5 * p->lanes * count;
    return count > 1 ? p->lanes + 2 * count : (access->op == IR_STORE ? 2 : 1.6) * p->lanes;
}

static cpu_costs price_node(const pricer *p, const ir_node *node)
{
    const shape *s = &p->shapes[node->id];
    if (ir_is_access(node))
        return (cpu_costs){price_access(p, node), 0.5 * p->lanes * (double)ir_access_count(node)};
    if (node->op == IR_CALL)
        return (cpu_costs){50, 25 * p->lanes};
    /* One at a time, work-items that part ways mislead the branch predictor. */
    if (node->op == IR_IF)
        return (cpu_costs){1, s->is_masked ? p->lanes : 0};
    if (!ir_has(node, IR_PURE) || (shape_is_uniform(s) && !s->is_looped))
        return (cpu_costs){0, 0};
    double work = ir_has(node, IR_COSTLY) ? 10 : 1;
    return (cpu_costs){work * (shape_is_scalar(s)              ? 0.25
                               : ir_type_bytes(node->type) > 4 ? 1
                                                               : 0.5),
                       work * 0.25 * p->lanes};
}

static cpu_costs price_region(const pricer *p, const ir_region *region, unsigned depth)
{
    cpu_costs sum = {0, 0};
    for (const ir_node *node = region ? region->first : NULL; node; node = node->next) {
        bool is_loop = node->op == IR_LOOP;
        double trips = is_loop && depth < MAX_WEIGHED_DEPTH ? LOOP_WEIGHT : 1;
        double use = is_loop && p->shapes[node->id].is_masked ? MASKED_LOOP_USE : 1;
        cpu_costs own = price_node(p, node), body = price_region(p, node->body, depth + is_loop);
        cpu_costs other = price_region(p, node->otherwise, depth);
        sum.vector += own.vector + (body.vector + other.vector) * trips / use;
        sum.scalar += own.scalar + (body.scalar + other.scalar) * trips;
    }
    return sum;
}

cpu_costs cpu_price(const cpu_kernel *kernel, const ir_function *function, gang_form form)
{
    const shape *shapes = shapes_analyze(function, form);
    pricer p = {kernel, shapes, cpu_find_spreads(function, shapes), form.lanes};
    cpu_costs costs = price_region(&p, function->body->body, 0);
    costs.scalar += p.lanes;
    return costs;
}

static double latency_of(const ir_node *node)
{
    if (ir_is_access(node))
        return 30;
    if (ir_has(node, IR_COSTLY) || node->op == IR_CALL)
        return 30;
    return ir_is_float(node->type) || node->op == IR_MUL ? 4 : 1;
}

unsigned cpu_vectors_to_fill(const cpu_kernel *kernel, const ir_function *function,
                             const shape *shapes, const ir_node *loop)
{
    /* When each value is ready, from the start of a trip; or 0 if it waits for no earlier trip. */
    double *ready = IR_TABLE(function, double), chain = 0;
    for (size_t i = 0; i < loop->parameters.count; i++)
        ready[loop->parameters.items[i]->id] =
            !shape_is_scalar(&shapes[loop->parameters.items[i]->id]);
    IR_FOR_EACH (node, loop) {
        double start = 0;
        for (size_t i = 0; i < node->operands.count; i++)
            start = fmax(start, ready[ir_operand(node, i)->id]);
        ready[node->id] = start ? start + latency_of(node) : 0;
        const ir_nodes *results = node->op == IR_BREAK ? &node->target->results : &node->results;
        for (size_t i = 0; i < results->count; i++)
            ready[results->items[i]->id] = fmax(ready[results->items[i]->id], ready[node->id]);
        chain = node->op == IR_CONTINUE && node->target == loop ? start : chain;
    }
    pricer p = {kernel, shapes, cpu_find_spreads(function, shapes), kernel->lanes};
    double work = price_region(&p, loop->body, MAX_WEIGHED_DEPTH).vector;
    return chain > 1.5 * work ? 4 : chain > 0.5 * work ? 2 : 1;
}
