/* Guesses how far apart the lanes of each value lie, to tell which gathers are worth testing for a
 * window. An unknown real factor is taken for about 1. */
#include "plugins/cpu/codegen/kernel.h"

#include <math.h>

enum { LANES = 16, MAX_TRACED_DEPTH = 6 };

static double magnitude(const ir_node *constant)
{
    return fabs(ir_is_float(constant->type)
                    ? ir_bits_to_double(constant->type, constant->bits)
                    : (double)ir_bits_to_signed(constant->type, constant->bits));
}

static double spread_of(const double *spreads, const ir_node *node)
{
    const ir_node *last = ir_operand(node, node->operands.count - 1);
    double first = spreads[ir_operand(node, 0)->id], sum = 0;
    for (size_t i = 0; i < node->operands.count; i++)
        sum += spreads[ir_operand(node, i)->id];
    double constant = last->op == IR_CONSTANT ? magnitude(last) : INFINITY;
    switch (node->op) {
    case IR_MUL:
        return sum * constant;
    case IR_SHL:
        return sum * exp2(constant);
    case IR_FMUL:
        return isinf(constant) ? sum : sum * constant;
    case IR_AND:
    case IR_UREM:
    case IR_SREM:
        return fmin(sum, constant);
    case IR_SSHR:
    case IR_USHR:
        return isinf(constant) ? sum : first / exp2(constant);
    case IR_SELECT:
        return fmax(spreads[ir_operand(node, 1)->id], spreads[last->id]);
    default:
        return sum;
    }
}

const double *cpu_find_spreads(const ir_function *function, const shape *shapes)
{
    double *spreads = IR_TABLE(function, double);
    IR_FOR_EACH (node, function->body) {
        const ir_nodes *lists[] = {&(ir_nodes){&node, 1, 1}, &node->parameters, &node->results};
        for (size_t list = 0; list < COUNT_OF(lists); list++) {
            for (size_t i = 0; i < lists[list]->count; i++) {
                const ir_node *value = lists[list]->items[i];
                const shape *s = &shapes[value->id];
                spreads[value->id] = shape_is_scalar(s)       ? fabs((double)s->stride) * LANES
                                     : ir_has(value, IR_PURE) ? spread_of(spreads, value)
                                                              : INFINITY;
            }
        }
    }
    return spreads;
}

static bool is_shuffled(const double *spreads, const ir_node *value, unsigned depth)
{
    if (spreads[value->id] == 0 || !ir_has(value, IR_PURE) || depth == 0)
        return false;
    bool found =
        value->op == IR_XOR || value->op == IR_AND || value->op == IR_UREM || value->op == IR_SREM;
    for (size_t i = 0; i < value->operands.count && !found; i++)
        found = is_shuffled(spreads, ir_operand(value, i), depth - 1);
    return found;
}

bool cpu_is_shuffled(const double *spreads, const ir_node *value)
{
    return is_shuffled(spreads, value, MAX_TRACED_DEPTH);
}

bool cpu_may_be_close(const double *spreads, const ir_node *access)
{
    const ir_node *pointer = ir_operand(access, 0);
    unsigned bytes = ir_type_bytes(ir_access_type(access));
    return ir_access_count(access) == 1 && bytes <= 4 &&
           spreads[pointer->id] <= 2 * LANES * bytes &&
           (access->op != IR_STORE || cpu_is_shuffled(spreads, pointer));
}

static bool fits_a_byte(const ir_node *value)
{
    if (value->op != IR_ZEXT && value->op != IR_SEXT && value->op != IR_AND &&
        value->op != IR_UMIN && value->op != IR_USHR)
        return false;
    const ir_node *last = ir_operand(value, value->operands.count - 1);
    if (value->op == IR_ZEXT || value->op == IR_SEXT)
        return last->type == IR_I8 ? value->op == IR_ZEXT : fits_a_byte(last);
    if (last->op != IR_CONSTANT)
        return false;
    uint64_t width = 8 * (uint64_t)ir_type_bytes(value->type);
    return value->op == IR_USHR ? last->bits >= width - 8 && last->bits < width
                                : last->bits <= UINT8_MAX;
}

bool cpu_reads_byte_table(const cpu_kernel *kernel, const ir_node *access)
{
    const ir_node *pointer = ir_operand(access, 0);
    return (kernel->isa == CPU_ISA_AVX512 || kernel->isa == CPU_ISA_AVX2) &&
           access->op == IR_LOAD && ir_access_count(access) == 1 &&
           ir_access_type(access) == IR_I8 && pointer->op == IR_OFFSET &&
           fits_a_byte(ir_operand(pointer, 1));
}
