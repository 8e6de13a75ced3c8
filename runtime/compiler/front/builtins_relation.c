/* The relational built-ins, and those that choose among lanes or bits. */
#include "compiler/front/builtins.h"

#include <float.h>
#include <math.h>

/* A variant is one of these, or the token of a comparison. */
enum {
    TEST_LESS_OR_GREATER = TOKEN_KIND_COUNT,
    TEST_ORDERED,
    TEST_UNORDERED,
    TEST_NAN,
    TEST_INFINITE,
    TEST_FINITE,
    TEST_NORMAL,
    TEST_SIGN
};

static ir_node *emit_pair_test(lowering *l, unsigned test, const type *t, ir_node *a, ir_node *b)
{
    if (test < TOKEN_KIND_COUNT)
        return emit_compare(l, test, t, a, b);
    if (test == TEST_LESS_OR_GREATER) {
        ir_node *is_less = emit_binary(l, IR_FLT, a, b);
        return emit_binary(l, IR_OR, is_less, emit_binary(l, IR_FLT, b, a));
    }
    ir_node *is_number = emit_binary(l, IR_FEQ, a, a);
    ir_node *are_ordered = emit_binary(l, IR_AND, is_number, emit_binary(l, IR_FEQ, b, b));
    return test == TEST_ORDERED ? are_ordered : emit_not(l, are_ordered);
}

static ir_node *emit_class_test(lowering *l, unsigned test, ir_node *a)
{
    if (test == TEST_SIGN)
        return emit_top_bit(l, a);
    if (test == TEST_NAN)
        return emit_binary(l, IR_FNE, a, a);
    ir_node *magnitude = emit_unary(l, IR_FABS, a), *infinity = emit_float(l, a->type, INFINITY);
    ir_node *result = emit_binary(l, test == TEST_INFINITE ? IR_FEQ : IR_FLT, magnitude, infinity);
    if (test != TEST_NORMAL)
        return result;
    double least = a->type == IR_F64 ? DBL_MIN : a->type == IR_F16 ? 0x1p-14 : FLT_MIN;
    return emit_binary(l, IR_AND, result,
                       emit_binary(l, IR_FLE, emit_float(l, a->type, least), magnitude));
}

static ir_node **lower_test(lowering *l, const expression *call, ir_node ***arguments)
{
    unsigned test = call->builtin.variant;
    ir_node **lanes = make_lanes(l, call->type->lanes);
    for (unsigned i = 0; i < call->type->lanes; i++) {
        ir_node *a = arguments[0][i];
        ir_node *holds = call->operand_count == 1
                             ? emit_class_test(l, test, a)
                             : emit_pair_test(l, test, call->operands[0]->type, a, arguments[1][i]);
        lanes[i] = emit_flag(l, holds, call->type);
    }
    return lanes;
}

static expression *check_test(builtin_call *call)
{
    const type *t = builtin_unify(call, call->arguments.count);
    builtin_require(call, type_is_float(t) || !type_is_vector(t));
    for (size_t i = 0; !type_is_float(t) && i < call->arguments.count; i++)
        builtin_convert(call, i, type_scalar(SCALAR_FLOAT));
    return builtin_finish(call, type_of_comparison(t), lower_test);
}

static ir_node **lower_reduction(lowering *l, const expression *call, ir_node ***arguments)
{
    ir_node *result = emit_top_bit(l, arguments[0][0]);
    for (unsigned i = 1; i < call->operands[0]->type->lanes; i++)
        result = emit_binary(l, call->builtin.variant, result, emit_top_bit(l, arguments[0][i]));
    return one_lane(l, emit_flag(l, result, call->type));
}

static expression *check_reduction(builtin_call *call)
{
    builtin_require(call, type_is_integer(builtin_argument(call, 0)));
    return builtin_finish(call, type_scalar(SCALAR_INT), lower_reduction);
}

static ir_node **lower_select(lowering *l, const expression *call, ir_node ***arguments)
{
    ir_node **lanes = make_lanes(l, call->type->lanes);
    for (unsigned i = 0; i < call->type->lanes; i++) {
        ir_node *condition = type_is_vector(call->type) ? emit_top_bit(l, arguments[2][i])
                                                        : emit_truth(l, arguments[2][i]);
        lanes[i] = emit_select(l, condition, arguments[1][i], arguments[0][i]);
    }
    return lanes;
}

static expression *check_select(builtin_call *call)
{
    const type *t = builtin_unify(call, 2), *condition = builtin_argument(call, 2);
    builtin_require(call, type_is_integer(condition) && type_number(t->scalar, condition->lanes) &&
                              (t->lanes == 1 || t->lanes == condition->lanes));
    if (t->lanes != condition->lanes)
        t = type_number(t->scalar, condition->lanes);
    builtin_convert(call, 0, t);
    builtin_convert(call, 1, t);
    return builtin_finish(call, t, lower_select);
}

static ir_node **lower_bitselect(lowering *l, const expression *call, ir_node ***arguments)
{
    ir_node **lanes = make_lanes(l, call->type->lanes);
    for (unsigned i = 0; i < call->type->lanes; i++) {
        ir_node *a = emit_bits(l, arguments[0][i]);
        ir_node *differences = emit_binary(l, IR_XOR, a, emit_bits(l, arguments[1][i]));
        ir_node *taken = emit_binary(l, IR_AND, differences, emit_bits(l, arguments[2][i]));
        lanes[i] =
            emit_convert(l, IR_BITCAST, type_ir(call->type), emit_binary(l, IR_XOR, a, taken));
    }
    return lanes;
}

static expression *check_bitselect(builtin_call *call)
{
    return builtin_finish(call, builtin_unify(call, 3), lower_bitselect);
}

static ir_node **lower_shuffle(lowering *l, const expression *call, ir_node ***arguments)
{
    unsigned inputs = call->operand_count - 1, width = call->operands[0]->type->lanes;
    unsigned count = inputs * width;
    ir_node **sources = make_lanes(l, count), **lanes = make_lanes(l, call->type->lanes);
    for (unsigned i = 0; i < count; i++)
        sources[i] = arguments[i / width][i % width];
    for (unsigned i = 0; i < call->type->lanes; i++) {
        ir_node *mask = arguments[inputs][i];
        ir_node *index = emit_binary(l, IR_AND, mask, emit_constant(l, mask->type, count - 1));
        lanes[i] = emit_pick(l, sources, count, index);
    }
    return lanes;
}

static expression *check_shuffle(builtin_call *call)
{
    size_t inputs = call->arguments.count - 1;
    const type *t = builtin_unify(call, inputs), *mask = builtin_argument(call, inputs);
    builtin_require(call, type_is_vector(t) && t->lanes != 3 && type_is_vector(mask) &&
                              type_is_integer(mask));
    return builtin_finish(call, type_number(t->scalar, mask->lanes), lower_shuffle);
}

const builtin builtins_of_relation[] = {
    {"isequal", 2, TOKEN_EQUAL, check_test},
    {"isnotequal", 2, TOKEN_NOT_EQUAL, check_test},
    {"isgreater", 2, TOKEN_GREATER, check_test},
    {"isgreaterequal", 2, TOKEN_GREATER_EQUAL, check_test},
    {"isless", 2, TOKEN_LESS, check_test},
    {"islessequal", 2, TOKEN_LESS_EQUAL, check_test},
    {"islessgreater", 2, TEST_LESS_OR_GREATER, check_test},
    {"isordered", 2, TEST_ORDERED, check_test},
    {"isunordered", 2, TEST_UNORDERED, check_test},
    {"isnan", 1, TEST_NAN, check_test},
    {"isinf", 1, TEST_INFINITE, check_test},
    {"isfinite", 1, TEST_FINITE, check_test},
    {"isnormal", 1, TEST_NORMAL, check_test},
    {"signbit", 1, TEST_SIGN, check_test},
    {"any", 1, IR_OR, check_reduction},
    {"all", 1, IR_AND, check_reduction},
    {"select", 3, 0, check_select},
    {"bitselect", 3, 0, check_bitselect},
    {"shuffle", 2, 0, check_shuffle},
    {"shuffle2", 3, 0, check_shuffle},
    {0},
};
