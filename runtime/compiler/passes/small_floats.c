/* Float arithmetic for targets that lack it, done in a wider type with exactly the same results.
 *
 * Rounding twice is harmless for +, -, *, / and sqrt, because f32 has more than twice the digits of
 * f16 or bf16. Everywhere else the first rounding is "to odd": an inexact result gets its last bit
 * set, which keeps what the second rounding needs to know. */
#include "compiler/passes/passes.h"

static bool is_small(ir_type type)
{
    return type == IR_F16 || type == IR_BF16;
}

static ir_node *as_bits(ir_builder *b, ir_node *value)
{
    return ir_build_convert(b, IR_BITCAST, ir_integer_type(ir_type_bytes(value->type)), value);
}

static ir_node *as_f32(ir_builder *b, ir_node *bits)
{
    return ir_build_convert(b, IR_BITCAST, IR_F32, bits);
}

static ir_node *choose(ir_builder *b, ir_node *condition, ir_node *if_true, ir_node *if_false)
{
    return ir_build_ternary(b, IR_SELECT, condition, if_true, if_false);
}

static ir_node *resize(ir_builder *b, ir_type type, ir_node *value)
{
    return value->type == type ? value : ir_build_convert(b, IR_FLOAT_TO_FLOAT, type, value);
}

/* `nearest` rounded to odd instead, given the f64 `error` that it falls short by. */
static ir_node *round_to_odd(ir_builder *b, ir_node *nearest, ir_node *error)
{
    ir_node *bits = as_bits(b, nearest);
    ir_node *zero = ir_constant(b->function, IR_F64, 0);
    ir_node *is_inexact = ir_build_binary(b, IR_FLT, zero, ir_build_unary(b, IR_FABS, error));
    ir_node *is_negative = ir_build_with(b, IR_SLT, bits, 0);
    ir_node *overshot =
        ir_build_binary(b, IR_XOR, is_negative, ir_build_binary(b, IR_FLT, error, zero));
    ir_node *step = ir_build_convert(b, IR_ZEXT, bits->type, overshot);
    ir_node *odd = ir_build_with(b, IR_OR, ir_build_binary(b, IR_SUB, bits, step), 1);
    return ir_build_convert(b, IR_BITCAST, nearest->type, choose(b, is_inexact, odd, bits));
}

/* Takes f32 operands, whose product is exact in f64, and gives an f64 rounded to odd. */
static ir_node *fma_to_odd(ir_builder *b, ir_node *const *operands)
{
    ir_node *x = resize(b, IR_F64, operands[0]), *y = resize(b, IR_F64, operands[1]);
    ir_node *product = ir_build_binary(b, IR_FMUL, x, y);
    ir_node *addend = resize(b, IR_F64, operands[2]);
    ir_node *sum = ir_build_binary(b, IR_FADD, product, addend);
    ir_node *added = ir_build_binary(b, IR_FSUB, sum, product);
    ir_node *product_error =
        ir_build_binary(b, IR_FSUB, product, ir_build_binary(b, IR_FSUB, sum, added));
    ir_node *addend_error = ir_build_binary(b, IR_FSUB, addend, added);
    return round_to_odd(b, sum, ir_build_binary(b, IR_FADD, product_error, addend_error));
}

static ir_node *widen(ir_builder *b, ir_type type, ir_node *value)
{
    ir_node *bits = ir_build_convert(b, IR_ZEXT, IR_I32, value);
    if (type == IR_BF16)
        return as_f32(b, ir_build_with(b, IR_SHL, bits, 16));
    ir_node *sign = ir_build_with(b, IR_SHL, ir_build_with(b, IR_AND, bits, 0x8000), 16);
    ir_node *magnitude = ir_build_with(b, IR_AND, bits, 0x7fff);
    ir_node *shifted = ir_build_with(b, IR_SHL, magnitude, 13);
    ir_node *normal = ir_build_with(b, IR_ADD, shifted, (127 - 15) << 23);
    ir_node *special = ir_build_with(b, IR_OR, shifted, 0x7f800000);
    ir_node *units = ir_build_convert(b, IR_SINT_TO_FLOAT, IR_F32, magnitude);
    ir_node *subnormal = as_bits(b, ir_build_with(b, IR_FMUL, units, (127 - 24) << 23));
    ir_node *result = choose(b, ir_build_with(b, IR_SLT, magnitude, 0x7c00), normal, special);
    result = choose(b, ir_build_with(b, IR_SLT, magnitude, 0x400), subnormal, result);
    return as_f32(b, ir_build_binary(b, IR_OR, result, sign));
}

/* Drops the low `count` bits, rounding to nearest even. */
static ir_node *shift_rounding(ir_builder *b, ir_node *bits, unsigned count)
{
    ir_node *is_odd = ir_build_with(b, IR_AND, ir_build_with(b, IR_USHR, bits, count), 1);
    ir_node *raised = ir_build_with(b, IR_ADD, bits, (1U << (count - 1)) - 1);
    return ir_build_with(b, IR_USHR, ir_build_binary(b, IR_ADD, raised, is_odd), count);
}

static ir_node *half_magnitude(ir_builder *b, ir_node *magnitude)
{
    enum { ONE_HALF = 126 << 23, SMALLEST_NORMAL = (127 - 14) << 23 };
    ir_node *rebased = ir_build_with(b, IR_SUB, magnitude, (127 - 15) << 23);
    ir_node *normal = ir_build_with(b, IR_UMIN, shift_rounding(b, rebased, 13), 0x7c00);
    /* Next to 0.5, an f32's last place is worth one f16 subnormal step, so the sum rounds for us.
     */
    ir_node *sum = as_bits(b, ir_build_with(b, IR_FADD, as_f32(b, magnitude), ONE_HALF));
    ir_node *subnormal = ir_build_with(b, IR_SUB, sum, ONE_HALF);
    return choose(b, ir_build_with(b, IR_SLT, magnitude, SMALLEST_NORMAL), subnormal, normal);
}

static ir_node *shrink(ir_builder *b, ir_type type, ir_node *value)
{
    if (value->type == IR_F64) {
        ir_node *nearest = resize(b, IR_F32, value);
        ir_node *error = ir_build_binary(b, IR_FSUB, value, resize(b, IR_F64, nearest));
        value = round_to_odd(b, nearest, error);
    }
    ir_node *bits = as_bits(b, value);
    ir_node *sign = ir_build_with(b, IR_AND, ir_build_with(b, IR_USHR, bits, 16), 0x8000);
    ir_node *magnitude = ir_build_with(b, IR_AND, bits, 0x7fffffff);
    ir_node *number =
        type == IR_F16 ? half_magnitude(b, magnitude) : shift_rounding(b, magnitude, 16);
    ir_node *nan = ir_constant(b->function, IR_I32, type == IR_F16 ? 0x7e00 : 0x7fc0);
    ir_node *result = choose(b, ir_build_with(b, IR_SLE, magnitude, 0x7f800000), number, nan);
    return ir_build_convert(b, IR_NARROW, IR_I16, ir_build_binary(b, IR_OR, result, sign));
}

/* An integer as an f32 that shrinks to the right `type`. For a bf16, one that is too long is first
 * rounded to odd, where that leaves it from 11 to 24 bits. */
static ir_node *from_integer(ir_builder *b, ir_op op, ir_type type, ir_node *value)
{
    ir_node *rounded = value;
    unsigned width = value->type == IR_I64 ? 64 : value->type == IR_I32 ? 32 : 16;
    for (unsigned bits = 24; type == IR_BF16 && bits < width; bits += 14) {
        uint64_t limit = UINT64_C(1) << bits, dropped = (limit >> 10) - 1;
        uint64_t below_zero = op == IR_SINT_TO_FLOAT ? limit : 0;
        ir_node *low = ir_build_with(b, IR_ADD, ir_build_with(b, IR_AND, value, dropped), dropped);
        ir_node *odd = ir_build_with(b, IR_AND, ir_build_binary(b, IR_OR, value, low), ~dropped);
        ir_node *raised = ir_build_with(b, IR_ADD, value, below_zero);
        rounded = choose(b, ir_build_with(b, IR_ULT, raised, limit + below_zero), rounded, odd);
    }
    return ir_build_convert(b, op, IR_F32, rounded);
}

/* The node's operands are bits already. `type` and `from` are its types as they were. */
static ir_node *lower_operation(ir_builder *b, const ir_node *node, ir_type type, ir_type from)
{
    ir_node *first = ir_operand(node, 0);
    if (node->op == IR_BITCAST)
        return first;
    if (node->op == IR_FNEG || node->op == IR_FABS)
        return node->op == IR_FNEG ? ir_build_with(b, IR_XOR, first, 0x8000)
                                   : ir_build_with(b, IR_AND, first, 0x7fff);
    if (ir_is_integer(from))
        return shrink(b, type, from_integer(b, node->op, type, first));

    ir_node *wide[3] = {first, first, first};
    for (size_t i = 0; i < node->operands.count && is_small(from); i++)
        wide[i] = widen(b, from, ir_operand(node, i));
    if (node->op == IR_FLOAT_TO_FLOAT)
        return is_small(type) ? shrink(b, type, wide[0]) : resize(b, type, wide[0]);
    if (node->op == IR_FMA || node->op == IR_MAD)
        return shrink(b, type, fma_to_odd(b, wide));
    if (!is_small(type))
        return ir_build(b, node->op, type, wide, node->operands.count);
    return shrink(b, type, ir_build(b, node->op, IR_F32, wide, node->operands.count));
}

static void retype(ir_type *was, ir_node *value)
{
    was[value->id] = value->type;
    if (is_small(value->type))
        value->type = IR_I16;
}

static void retype_outputs(ir_type *was, ir_node *node)
{
    retype(was, node);
    for (size_t i = 0; i < node->parameters.count; i++)
        retype(was, node->parameters.items[i]);
    for (size_t i = 0; i < node->results.count; i++)
        retype(was, node->results.items[i]);
}

static ir_type former_type(const ir_type *was, const ir_node *value)
{
    return ir_has(value, IR_FLOATING) ? value->type : was[value->id];
}

void pass_lower_small_floats(ir_function *function)
{
    ir_map replacements = {.memory = function->module->memory};
    ir_type *was = IR_TABLE(function, ir_type);
    retype_outputs(was, function->body);
    for (ir_node *node = ir_walk(function->body, function->body), *next; node; node = next) {
        next = ir_walk(function->body, node);
        ir_type type = node->type;
        ir_type from = node->operands.count ? former_type(was, ir_operand(node, 0)) : IR_VOID;
        retype_outputs(was, node);
        ir_map_replace_operands(&replacements, node);
        for (size_t i = 0; i < node->operands.count; i++) {
            if (is_small(ir_operand(node, i)->type))
                node->operands.items[i] = ir_constant(function, IR_I16, ir_operand(node, i)->bits);
        }
        if (ir_ops[node->op].signature != IR_SIGNATURE_SPECIAL &&
            (is_small(type) || is_small(from))) {
            ir_builder builder = ir_builder_before(function, node);
            ir_map_set(&replacements, node, lower_operation(&builder, node, type, from));
            ir_remove(node);
        }
    }
}

static bool stays_half(const ir_node *node)
{
    switch (node->op) {
    case IR_FADD:
    case IR_FSUB:
    case IR_FMUL:
    case IR_FMA:
    case IR_MAD:
    case IR_FNEG:
    case IR_FABS:
    case IR_BITCAST:
        return true;
    case IR_FLOAT_TO_FLOAT:
        return node->type != IR_F64;
    default:
        return ir_ops[node->op].signature == IR_SIGNATURE_SPECIAL;
    }
}

void pass_widen_half(ir_function *function)
{
    IR_FOR_EACH (node, function->body) {
        if (stays_half(node))
            continue;
        ir_builder builder = ir_builder_before(function, node);
        for (size_t i = 0; i < node->operands.count; i++) {
            if (ir_operand(node, i)->type == IR_F16)
                node->operands.items[i] = resize(&builder, IR_F32, ir_operand(node, i));
        }
        if (node->type != IR_F16)
            continue;
        node->operands.items[0] =
            ir_build(&builder, node->op, IR_F32, node->operands.items, node->operands.count);
        node->operands.count = 1;
        node->op = IR_FLOAT_TO_FLOAT;
    }
}

void pass_lower_float_fma(ir_function *function, bool includes_mad)
{
    IR_FOR_EACH (node, function->body) {
        if ((node->op != IR_FMA && !(node->op == IR_MAD && includes_mad)) || node->type != IR_F32)
            continue;
        ir_builder builder = ir_builder_before(function, node);
        node->operands.items[0] = fma_to_odd(&builder, node->operands.items);
        node->operands.count = 1;
        node->op = IR_FLOAT_TO_FLOAT;
    }
}
