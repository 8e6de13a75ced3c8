/* How an address moves from one trip of a loop to the next, or from one row of a gang to the next.
 * Offsets are 32 bits wide, so only the low 32 bits of each term matter. */
#include "plugins/cpu/codegen/kernel.h"

enum { MAX_VISITS = 64 };

typedef enum motion_kind { MOTION_NONE, MOTION_STEADY, MOTION_UNKNOWN } motion_kind;

typedef struct motion {
    motion_kind kind;
    uint32_t step;
} motion;

typedef struct tracer {
    const ir_node *loop; /* Or NULL, to go across rows. */
    const shape *shapes;
    unsigned visits;
} tracer;

const ir_node *cpu_innermost_loop(const ir_node *node)
{
    while (node->region && node->region->owner->op != IR_LOOP)
        node = node->region->owner;
    return node->region ? node->region->owner : NULL;
}

ir_node *cpu_increment(const ir_node *loop, const ir_node *parameter)
{
    if (parameter->owner != loop || loop->body->last->op != IR_CONTINUE)
        return NULL;
    const ir_node *next = ir_operand(loop->body->last, parameter->index);
    for (size_t i = 0; i < 2 && next->op == IR_ADD; i++) {
        if (ir_operand(next, i) == parameter && !ir_is_inside(loop, ir_operand(next, !i)))
            return ir_operand(next, !i);
    }
    return NULL;
}

static motion trace(tracer *t, const ir_node *value)
{
    const motion unknown = {MOTION_UNKNOWN, 0};
    if (t->loop ? !ir_is_inside(t->loop, value) : t->shapes[value->id].rows == ROWS_SAME)
        return (motion){MOTION_NONE, 0};
    if (!t->loop && (value->op == IR_LOCAL_ID || value->op == IR_GROUP_ID))
        return (motion){MOTION_STEADY, 1};
    if (t->loop && value->op == IR_PARAMETER) {
        const ir_node *by = cpu_increment(t->loop, value);
        bool is_steady = by && by->op == IR_CONSTANT && by->type >= IR_I32;
        return is_steady ? (motion){MOTION_STEADY, (uint32_t)by->bits} : unknown;
    }
    if (!ir_has(value, IR_PURE) || ++t->visits > MAX_VISITS)
        return unknown;
    motion parts[3] = {0};
    motion_kind kind = MOTION_NONE;
    for (size_t i = 0; i < value->operands.count; i++) {
        parts[i] = trace(t, ir_operand(value, i));
        kind = parts[i].kind > kind ? parts[i].kind : kind;
    }
    if (kind != MOTION_STEADY)
        return (motion){kind, 0};
    const ir_node *last = ir_operand(value, value->operands.count - 1);
    if (value->op == IR_ADD || value->op == IR_OFFSET || value->op == IR_SEXT ||
        value->op == IR_ZEXT || (value->op == IR_NARROW && value->type == IR_I32))
        return (motion){kind, parts[0].step + parts[1].step};
    if (value->op == IR_SUB)
        return (motion){kind, parts[0].step - parts[1].step};
    if (value->op == IR_MUL && last->op == IR_CONSTANT)
        return (motion){kind, parts[0].step * (uint32_t)last->bits};
    if (value->op == IR_SHL && last->op == IR_CONSTANT && last->bits < 32)
        return (motion){kind, parts[0].step << last->bits};
    return unknown;
}

static bool find_step(const cpu_kernel *kernel, tracer t, const ir_node *pointer, int32_t *step)
{
    motion found = trace(&t, pointer);
    *step = (int32_t)found.step;
    return found.kind != MOTION_UNKNOWN &&
           (kernel->module->small_buffers || pointer->type <= IR_LOCAL);
}

bool cpu_step_in_loop(const cpu_kernel *kernel, const ir_node *loop, const ir_node *pointer,
                      int32_t *step)
{
    return find_step(kernel, (tracer){.loop = loop}, pointer, step);
}

bool cpu_step_down_rows(const cpu_kernel *kernel, const shape *shapes, const ir_node *pointer,
                        int32_t *step)
{
    return find_step(kernel, (tracer){.shapes = shapes}, pointer, step);
}
