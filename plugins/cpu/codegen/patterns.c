/* The patterns of access that have something better than a gather or a scatter. */
#include "plugins/cpu/codegen/kernel.h"

#include <stdlib.h>

bool cpu_is_dense(const ir_node *access, int64_t stride)
{
    /* Up to this many elements apart, loading everything and shuffling beats a gather. */
    enum { MAX_DENSE_STEP = 4 };
    int64_t bytes = ir_type_bytes(ir_access_type(access)), count = (int64_t)ir_access_count(access);
    int64_t step = (stride < 0 ? -stride : stride) / bytes;
    return stride % bytes == 0 && step >= count && (step <= MAX_DENSE_STEP || step == count);
}

bool cpu_is_scattered(const shape *shapes, const ir_node *access)
{
    const shape *s = &shapes[ir_operand(access, 0)->id];
    return access->op != IR_ATOMIC && !access->is_volatile && s->lanes != LANES_UNIFORM &&
           (s->lanes == LANES_VARYING || !cpu_is_dense(access, s->stride));
}

bool cpu_runs_down_rows(const cpu_kernel *kernel, const shape *shapes, const ir_node *access)
{
    int32_t step = 0;
    return (kernel->flags & WEFT_OPT_MEMORY_ACCESS) && cpu_is_scattered(shapes, access) &&
           ir_access_count(access) == 1 &&
           cpu_step_down_rows(kernel, shapes, ir_operand(access, 0), &step) &&
           step == (int32_t)ir_type_bytes(ir_access_type(access));
}

static bool may_share_bytes(const cpu_kernel *kernel, const ir_node *a, const ir_node *b)
{
    const ir_node *first = ir_pointer_base(ir_operand(a, 0)),
                  *second = ir_pointer_base(ir_operand(b, 0));
    if (first->op != IR_ADDRESS || second->op != IR_ADDRESS)
        return true;
    return first->object == second->object ||
           (first->object->kind == IR_OBJECT_BINDING && second->object->kind == IR_OBJECT_BINDING &&
            !kernel->module->disjoint_buffers);
}

/* Whether anything in the loop could tell that a load came early, or a store late. A load of an
 * element and then a store to it cannot. */
static bool is_watched(const cpu_kernel *kernel, const ir_node *loop, const ir_node *access)
{
    bool is_after = false;
    IR_FOR_EACH (node, loop) {
        is_after |= node == access;
        if (node->op == IR_FENCE || node->op == IR_ATOMIC || node->is_volatile)
            return true;
        if (node == access || !ir_is_access(node) ||
            (node->op != IR_STORE && access->op != IR_STORE))
            continue;
        bool is_update = ir_operand(node, 0) == ir_operand(access, 0) &&
                         (is_after ? access : node)->op != IR_STORE &&
                         ir_access_type(node) == ir_access_type(access) &&
                         ir_access_count(node) == ir_access_count(access);
        if (!is_update && may_share_bytes(kernel, node, access))
            return true;
    }
    return false;
}

/* Whether all the work-items that start a loop reach its end together. */
static bool ends_plainly(const shape *shapes, const ir_node *loop)
{
    IR_FOR_EACH (node, loop) {
        if (node->op == IR_BREAK && !ir_is_inside(loop, node->target))
            return false;
    }
    return !shapes[loop->id].is_masked;
}

unsigned cpu_row_step(const cpu_kernel *kernel, const shape *shapes, const ir_node *access)
{
    const ir_node *loop = access->region->owner;
    if (!(kernel->flags & WEFT_OPT_MEMORY_ACCESS) || loop->op != IR_LOOP || !ir_is_access(access) ||
        !cpu_is_scattered(shapes, access))
        return 0;
    ir_node *pointer = ir_operand(access, 0);
    int bytes = (int)ir_type_bytes(ir_access_type(access)), count = (int)ir_access_count(access);
    int32_t step = 0;
    if (ir_pointer_base(pointer)->op != IR_ADDRESS ||
        !cpu_step_in_loop(kernel, loop, pointer, &step))
        return 0;
    bool suits = access->op == IR_STORE ? count == 1 && step == bytes && ends_plainly(shapes, loop)
                                        : step >= count * bytes && step <= (bytes > 4 ? 16 : 8) &&
                                              !(step & (step - 1)) && (bytes >= 4 || count == 1);
    return suits && !is_watched(kernel, loop, access) ? (unsigned)step : 0;
}

/* Whether a loop's parameter only counts, or only collects integers in any order. */
static bool is_order_free(const ir_node *loop, const ir_node *parameter)
{
    const ir_node *next = ir_operand(loop->body->last, parameter->index);
    if (cpu_increment(loop, parameter))
        return true;
    size_t uses = 0;
    IR_FOR_EACH (node, loop) {
        for (size_t i = 0; i < node->operands.count && node->op != IR_BREAK; i++)
            uses += ir_operand(node, i) == parameter || ir_operand(node, i) == next;
    }
    bool collects = next->op == IR_ADD || (next->op >= IR_SMIN && next->op <= IR_UMAX) ||
                    (next->op >= IR_AND && next->op <= IR_XOR);
    return collects && uses == 2 &&
           (ir_operand(next, 0) == parameter || ir_operand(next, 1) == parameter);
}

bool cpu_runs_along_rows(const cpu_kernel *kernel, const shape *shapes, const ir_node *loop)
{
    if (loop->body->last->op != IR_CONTINUE)
        return false;
    size_t walks = 0, branches = 0;
    IR_FOR_EACH (node, loop) {
        int32_t step = 0;
        if (ir_is_access(node)) {
            int32_t bytes = (int32_t)ir_type_bytes(ir_access_type(node));
            if (!cpu_step_in_loop(kernel, loop, ir_operand(node, 0), &step) || abs(step) != bytes ||
                ir_access_count(node) > 1 || is_watched(kernel, loop, node))
                return false;
            walks += cpu_is_scattered(shapes, node);
        } else if (node->op == IR_IF) {
            /* The one test must be of a count, which the loop does not load. */
            const ir_node *test = ir_operand(node, 0);
            bool counts = ir_ops[test->op].signature == IR_SIGNATURE_INT_COMPARE;
            for (size_t i = 0; i < 2 && counts; i++)
                counts = cpu_step_in_loop(kernel, loop, ir_operand(test, i), &step);
            branches += counts ? 1 : 2;
        } else if (!ir_has(node, IR_PURE | IR_TERMINATOR) || node->op == IR_RSQRT) {
            return false;
        }
    }
    for (size_t i = 0; i < loop->parameters.count; i++) {
        if (!is_order_free(loop, loop->parameters.items[i]))
            return false;
    }
    return walks && branches == 1;
}
