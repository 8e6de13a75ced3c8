/* Prefetches what a loop will load a few trips from now, where its steps are too long for the
 * processor to foresee: down a matrix's column, or by the size of the whole range. */
#include "plugins/cpu/codegen/kernel.h"

enum {
    MAX_COPIED_NODES = 24,
    MAX_PREFETCHES = 8, /* In one loop. */
    SHORT_STEP_BYTES = 256,
    TRIPS_AHEAD = 8
};

typedef struct forecast {
    ir_builder builder;
    const ir_node *loop;
    unsigned trips, copied;
} forecast;

/* What `value` will be then, or NULL if that cannot be told. */
static ir_node *foresee(forecast *f, ir_node *value)
{
    if (!ir_is_inside(f->loop, value))
        return value;
    ir_node *increment = value->op == IR_PARAMETER ? cpu_increment(f->loop, value) : NULL;
    if (increment)
        return ir_build_binary(&f->builder, IR_ADD, value,
                               ir_build_with(&f->builder, IR_MUL, increment, f->trips));
    if (!ir_has(value, IR_PURE) || ir_has(value, IR_COSTLY) || ++f->copied > MAX_COPIED_NODES)
        return NULL;
    ir_node *operands[3] = {0};
    for (size_t i = 0; i < value->operands.count; i++) {
        operands[i] = foresee(f, ir_operand(value, i));
        if (!operands[i])
            return NULL;
    }
    ir_node *copy = ir_build(&f->builder, value->op, value->type, operands, value->operands.count);
    copy->index = value->index;
    return copy;
}

/* The first barrier of the loop's own body that follows a node in it, or NULL. */
static ir_node *next_barrier(const ir_node *loop, ir_node *node)
{
    while (node->region != loop->body)
        node = node->region->owner;
    while (node && node->op != IR_BARRIER)
        node = node->next;
    return node;
}

/* A group that loads a tile, waits and then works on it, asks for its next tile during that work.
 */
static bool prefetch_for(const cpu_kernel *kernel, const ir_node *loop, ir_node *load)
{
    ir_node *pointer = ir_operand(load, 0), *barrier = next_barrier(loop, load);
    int32_t step = 0;
    int32_t short_step = barrier ? 0 : SHORT_STEP_BYTES;
    if (pointer->type != IR_GLOBAL || load->is_volatile ||
        (cpu_step_in_loop(kernel, loop, pointer, &step) && step <= short_step &&
         step >= -short_step))
        return false;
    forecast f = {ir_builder_before(kernel->module->kernel, barrier ? barrier->next : load), loop,
                  .trips = barrier ? 1 : TRIPS_AHEAD};
    ir_node *later = foresee(&f, pointer);
    return later && ir_build(&f.builder, IR_PREFETCH, IR_VOID, &later, 1);
}

void cpu_add_prefetches(const cpu_kernel *kernel)
{
    unsigned *counts = IR_TABLE(kernel->module->kernel, unsigned);
    IR_FOR_EACH (node, kernel->module->kernel->body) {
        bool is_load = node->op == IR_LOAD || node->op == IR_LOAD_WIDE;
        const ir_node *loop = is_load ? cpu_innermost_loop(node) : NULL;
        if (loop && counts[loop->id] < MAX_PREFETCHES)
            counts[loop->id] += prefetch_for(kernel, loop, node);
    }
}
