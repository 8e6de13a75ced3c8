/* as_type and convert_type, with saturation and the rounding modes. */
#include "compiler/front/builtins.h"

#include <math.h>
#include <string.h>

enum { SATURATES = 8 }; /* In a variant, beside a rounding mode. */

/* The `index`th lane of type `to` in the bytes of `from`. Lanes past `count` are padding. */
static ir_node *reinterpret_lane(lowering *l, ir_node *const *from, unsigned count, ir_type to,
                                 unsigned index)
{
    unsigned source_bits = ir_type_bits(from[0]->type), bits = ir_type_bits(to);
    ir_type integer = ir_integer_type(bits / 8);
    ir_node *result = NULL;
    for (unsigned start = index * bits; start < (index + 1) * bits; start += source_bits) {
        if (start / source_bits >= count)
            break;
        ir_node *part = emit_bits(l, from[start / source_bits]);
        if (start % source_bits)
            part = emit_binary(l, IR_USHR, part, emit_constant(l, part->type, start % source_bits));
        part = emit_resize(l, part, false, integer);
        if (result) {
            part = emit_binary(l, IR_SHL, part, emit_constant(l, integer, start % bits));
            part = emit_binary(l, IR_OR, result, part);
        }
        result = part;
    }
    return result ? emit_convert(l, IR_BITCAST, to, result) : emit_constant(l, to, 0);
}

static ir_node **lower_reinterpret(lowering *l, const expression *call, ir_node ***arguments)
{
    ir_node **lanes = make_lanes(l, call->type->lanes);
    for (unsigned i = 0; i < call->type->lanes; i++)
        lanes[i] = reinterpret_lane(l, arguments[0], call->operands[0]->type->lanes,
                                    type_ir(call->type), i);
    return lanes;
}

static expression *check_reinterpret(builtin_call *call)
{
    const type *to = type_predefined(call->suffix);
    if (!to || to->kind != TYPE_NUMBER || type_is_bool(to))
        return NULL;
    builtin_count(call, 1);
    const type *from = builtin_argument(call, 0);
    builtin_require(call, from->lanes);
    if (type_bytes(from) != type_bytes(to))
        parser_error(call->parser, call->name->location,
                     "'%s' needs a value of %u bytes, but '%s' has %u", call->name->name->text,
                     (unsigned)type_bytes(to), spell(call->parser, type_plain(from)),
                     (unsigned)type_bytes(from));
    return builtin_finish(call, to, lower_reinterpret);
}

bool read_rounding(const char *suffix, rounding *mode)
{
    static const char *const names[] = {"", "_rte", "_rtz", "_rtp", "_rtn"};
    for (*mode = 0; *mode < COUNT_OF(names); ++*mode)
        if (strcmp(suffix, names[*mode]) == 0)
            return true;
    return false;
}

static uint64_t largest(const type *integer)
{
    return all_ones(type_ir(integer)) >> type_is_signed(integer);
}

/* Whether `nearest`, the float nearest to `value`, is above it or below it. Converting it back is
 * exact, except that it saturates at the ends of an integer type. */
static void compare_rounded(lowering *l, ir_node *value, ir_node *nearest, const type *from,
                            const type *to, ir_node **is_above, ir_node **is_below)
{
    ir_node *back = emit_cast(l, nearest, to, from);
    *is_above = emit_compare(l, TOKEN_GREATER, from, back, value);
    *is_below = emit_compare(l, TOKEN_LESS, from, back, value);
    if (!type_is_integer(from))
        return;
    ir_node *past_top = emit_float(l, nearest->type, (double)largest(from) + 1);
    *is_above = emit_binary(l, IR_OR, *is_above, emit_binary(l, IR_FLE, past_top, nearest));
    if (nearest->type == IR_F16) {
        ir_node *bottom = emit_float(l, IR_F16, -INFINITY);
        *is_below = emit_binary(l, IR_OR, *is_below, emit_binary(l, IR_FEQ, nearest, bottom));
    }
}

/* Rounds to nearest, and steps to the neighbouring float if that went the wrong way. */
ir_node *emit_rounded(lowering *l, ir_node *value, const type *from, const type *to, rounding mode)
{
    ir_node *nearest = emit_cast(l, value, from, to);
    if (mode <= ROUND_TO_EVEN || type_bytes(type_scalar(from->scalar)) < ir_type_bytes(type_ir(to)))
        return nearest;
    if (type_is_narrow_float(from)) {
        value = emit_cast(l, value, from, type_scalar(SCALAR_FLOAT));
        from = type_scalar(SCALAR_FLOAT);
    }
    ir_node *is_above, *is_below;
    compare_rounded(l, value, nearest, from, to, &is_above, &is_below);

    ir_node *bits = emit_bits(l, nearest), *is_negative = emit_top_bit(l, bits);
    ir_node *one = emit_constant(l, bits->type, 1),
            *less = emit_constant(l, bits->type, UINT64_MAX);
    ir_node *is_wrong = mode == ROUND_UP     ? is_below
                        : mode == ROUND_DOWN ? is_above
                                             : emit_select(l, is_negative, is_below, is_above);
    ir_node *step = mode == ROUND_UP     ? emit_select(l, is_negative, less, one)
                    : mode == ROUND_DOWN ? emit_select(l, is_negative, one, less)
                                         : less;
    bits = emit_select(l, is_wrong, emit_binary(l, IR_ADD, bits, step), bits);
    return emit_convert(l, IR_BITCAST, nearest->type, bits);
}

static ir_node *emit_saturated(lowering *l, ir_node *value, const type *from, const type *to)
{
    if (type_is_signed(from) && (!type_is_signed(to) || type_ir(to) < type_ir(from))) {
        uint64_t least = type_is_signed(to) ? ~largest(to) : 0;
        value = emit_binary(l, IR_SMAX, value, emit_constant(l, value->type, least));
    }
    if (largest(to) < largest(from))
        value = emit_binary(l, type_is_signed(from) ? IR_SMIN : IR_UMIN, value,
                            emit_constant(l, value->type, largest(to)));
    return value;
}

/* The IR's conversions from floats to integers always saturate. */
static ir_node **lower_conversion(lowering *l, const expression *call, ir_node ***arguments)
{
    static const ir_op to_whole[] = {
        [ROUND_TO_EVEN] = IR_RINT, [ROUND_UP] = IR_CEIL, [ROUND_DOWN] = IR_FLOOR};
    const type *from = call->operands[0]->type, *to = call->type;
    rounding mode = call->builtin.variant % SATURATES;
    ir_node **lanes = make_lanes(l, to->lanes);
    for (unsigned i = 0; i < to->lanes; i++) {
        ir_node *value = arguments[0][i];
        if (type_is_float(to)) {
            lanes[i] = emit_rounded(l, value, from, to, mode);
            continue;
        }
        if (type_is_float(from) && to_whole[mode])
            value = emit_unary(l, to_whole[mode], value);
        if (type_is_integer(from) && (call->builtin.variant & SATURATES))
            value = emit_saturated(l, value, from, to);
        lanes[i] = emit_cast(l, value, from, to);
    }
    return lanes;
}

static expression *check_conversion(builtin_call *call)
{
    const char *rest = call->suffix;
    const type *to = type_read_number(&rest);
    if (!to || type_is_bool(to))
        return NULL;
    bool saturates = type_is_integer(to) && strncmp(rest, "_sat", 4) == 0;
    rounding mode;
    if (!read_rounding(rest + (saturates ? 4 : 0), &mode))
        return NULL;
    builtin_count(call, 1);
    const type *from = builtin_argument(call, 0);
    builtin_require(call, from->kind == TYPE_NUMBER && from->lanes == to->lanes);
    call->variant = mode | (saturates ? SATURATES : 0);
    return builtin_finish(call, to, lower_conversion);
}

const builtin builtins_of_conversion[] = {
    {"as_", BUILTIN_FAMILY, 0, check_reinterpret},
    {"convert_", BUILTIN_FAMILY, 0, check_conversion},
    {0},
};
