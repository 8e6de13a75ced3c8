/* 8- and 16-bit integers as 32-bit ones, whose high bits are kept zero. */
#include "compiler/passes/passes.h"

static bool is_narrow(ir_type type)
{
    return type == IR_I8 || type == IR_I16;
}

static ir_node *with_sign(ir_builder *b, ir_type type, ir_node *value)
{
    unsigned spare = 32 - ir_type_bits(type);
    return ir_build_with(b, IR_SSHR, ir_build_with(b, IR_SHL, value, spare), spare);
}

static uint32_t ones(ir_type type)
{
    return (UINT32_C(1) << ir_type_bits(type)) - 1;
}

static bool reads_signs(ir_op op)
{
    return op == IR_SMUL_HIGH || op == IR_SDIV || op == IR_SREM || op == IR_SMIN || op == IR_SMAX ||
           op == IR_SSHR || op == IR_SLT || op == IR_SLE || op == IR_SEXT || op == IR_SINT_TO_FLOAT;
}

static ir_node *saturate(ir_builder *b, ir_op op, ir_type type, ir_node *real)
{
    ir_node *wide = ir_build_convert(b, op, IR_I32, real);
    if (op == IR_FLOAT_TO_UINT)
        return ir_build_with(b, IR_UMIN, wide, ones(type));
    uint32_t largest = ones(type) >> 1;
    return ir_build_with(b, IR_SMAX, ir_build_with(b, IR_SMIN, wide, largest), ~largest);
}

/* The result of an operation from `from` to `type`, with any high bits. */
static ir_node *compute(ir_builder *b, const ir_node *node, ir_type type, ir_type from)
{
    ir_node *first = ir_operand(node, 0), *last = ir_operand(node, node->operands.count - 1);
    ir_node *in[2] = {first, last};
    for (size_t i = 0; i < 2 && is_narrow(from) && reads_signs(node->op); i++)
        in[i] = with_sign(b, from, in[i]);
    switch (node->op) {
    case IR_SHL:
    case IR_SSHR:
    case IR_USHR:
        last = ir_build_with(b, IR_AND, last, ir_type_bits(type) - 1);
        return ir_build_binary(b, node->op, in[0], last);
    case IR_SMUL_HIGH:
    case IR_UMUL_HIGH:
        return ir_build_with(b, IR_USHR, ir_build_binary(b, IR_MUL, in[0], in[1]),
                             ir_type_bits(type));
    case IR_CLZ:
        return ir_build_with(b, IR_SUB, ir_build_unary(b, IR_CLZ, first), 32 - ir_type_bits(type));
    case IR_FLOAT_TO_SINT:
    case IR_FLOAT_TO_UINT:
        return saturate(b, node->op, type, first);
    case IR_SEXT:
    case IR_ZEXT:
    case IR_NARROW:
        return first->type == node->type ? in[0] : ir_build_convert(b, node->op, node->type, in[0]);
    default:
        return ir_build(b, node->op, node->type, in, node->operands.count);
    }
}

static void widen_values(ir_type *was, ir_node *const *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        was[values[i]->id] = values[i]->type;
        if (is_narrow(values[i]->type))
            values[i]->type = IR_I32;
    }
}

static void widen_outputs(ir_type *was, ir_node *node)
{
    widen_values(was, &node, 1);
    widen_values(was, node->parameters.items, node->parameters.count);
    widen_values(was, node->results.items, node->results.count);
}

static ir_type former_type(const ir_type *was, const ir_node *value)
{
    return ir_has(value, IR_FLOATING) ? value->type : was[value->id];
}

/* What stands for a node, whose own type is wide already, or NULL if it stays. */
static ir_node *lower_node(ir_builder *b, ir_node *node, ir_type type, ir_type from)
{
    if (node->op == IR_LOAD && is_narrow(type)) {
        ir_node *load = ir_build_load(b, type, ir_operand(node, 0), node->alignment);
        load->is_volatile = node->is_volatile;
        return ir_build_convert(b, IR_ZEXT, IR_I32, load);
    }
    if (node->op == IR_STORE && is_narrow(from))
        node->operands.items[1] = ir_build_convert(b, IR_NARROW, from, ir_operand(node, 1));
    if (ir_ops[node->op].signature == IR_SIGNATURE_SPECIAL || !(is_narrow(type) || is_narrow(from)))
        return NULL;
    ir_node *result = compute(b, node, type, from);
    return is_narrow(type) && node->op != IR_ZEXT ? ir_build_with(b, IR_AND, result, ones(type))
                                                  : result;
}

void pass_widen_integers(ir_function *function)
{
    ir_map replacements = {.memory = function->module->memory};
    ir_type *was = IR_TABLE(function, ir_type);
    widen_outputs(was, function->body);
    for (ir_node *node = ir_walk(function->body, function->body), *next; node; node = next) {
        next = ir_walk(function->body, node);
        size_t count = node->operands.count;
        ir_type from = count ? former_type(was, ir_operand(node, count - 1)) : IR_VOID;
        widen_outputs(was, node);
        ir_map_replace_operands(&replacements, node);
        for (size_t i = 0; i < count; i++) {
            if (is_narrow(ir_operand(node, i)->type))
                node->operands.items[i] = ir_constant(function, IR_I32, ir_operand(node, i)->bits);
        }
        ir_builder builder = ir_builder_before(function, node);
        ir_node *lowered = lower_node(&builder, node, was[node->id], from);
        if (lowered) {
            ir_map_set(&replacements, node, lowered);
            ir_remove(node);
        }
    }
}
