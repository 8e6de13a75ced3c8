/* The scalar operations and the constructs that lowering is written in.
 *
 * Operations on constants are folded as they are made. That is also how the parser works out
 * constant expressions, so that they mean exactly what they would at run time. */
#include "compiler/front/lower.h"

void locate(lowering *l, ir_location location)
{
    l->builder.location = location.line ? location : (ir_location){0};
}

void note_feature(lowering *l, weft_features feature, ir_location location)
{
    if (!l->function || l->function->unit || (l->function->features.all & feature))
        return;
    l->function->features.all |= feature;
    l->function->features.first[__builtin_ctzll(feature)] = location;
}

void note_type(lowering *l, const type *t)
{
    static const weft_features needs[SCALAR_COUNT] = {
        [SCALAR_CHAR] = WEFT_FEATURE_SIGNED_BYTE,   [SCALAR_LONG] = WEFT_FEATURE_LONG_INTEGER,
        [SCALAR_ULONG] = WEFT_FEATURE_LONG_INTEGER, [SCALAR_HALF] = WEFT_FEATURE_FLOAT16,
        [SCALAR_BFLOAT16] = WEFT_FEATURE_BFLOAT16,  [SCALAR_DOUBLE] = WEFT_FEATURE_DOUBLE_PRECISION,
    };
    if (t->kind == TYPE_NUMBER && !t->is_size && needs[t->scalar])
        note_feature(l, needs[t->scalar], l->builder.location);
}

ir_node **make_lanes(lowering *l, size_t count)
{
    return ARENA_ARRAY(l->memory, ir_node *, count);
}

ir_node **one_lane(lowering *l, ir_node *value)
{
    ir_node **lanes = make_lanes(l, 1);
    lanes[0] = value;
    return lanes;
}

ir_node *emit_constant(lowering *l, ir_type t, uint64_t bits)
{
    return ir_constant(l->builder.function, t, bits);
}

ir_node *emit_float(lowering *l, ir_type t, double value)
{
    return emit_constant(l, t, ir_bits_from_double(t, value));
}

ir_node *emit(lowering *l, ir_op op, ir_type result, ir_node *const *operands, size_t count)
{
    uint64_t bits[3] = {0};
    bool folds = !(ir_ops[op].properties & IR_INEXACT);
    for (size_t i = 0; i < count; i++) {
        folds &= operands[i]->op == IR_CONSTANT;
        bits[i] = operands[i]->bits;
    }
    /* The only pointer constant is null. */
    if (folds && (ir_is_pointer(result) || ir_is_pointer(operands[0]->type))) {
        if (!bits[0])
            return emit_constant(l, result, 0);
    } else if (folds) {
        return emit_constant(l, result, ir_evaluate(op, result, operands[0]->type, bits));
    }
    if (result == IR_F32 && (op == IR_FADD || op == IR_FSUB || op == IR_MAD))
        note_feature(l, FEATURE_ADDS_FLOATS, l->builder.location);
    return ir_build(&l->builder, op, result, operands, count);
}

ir_node *emit_unary(lowering *l, ir_op op, ir_node *a)
{
    return emit(l, op, a->type, &a, 1);
}

ir_node *emit_binary(lowering *l, ir_op op, ir_node *a, ir_node *b)
{
    ir_signature signature = ir_ops[op].signature;
    bool compares =
        signature == IR_SIGNATURE_INT_COMPARE || signature == IR_SIGNATURE_FLOAT_COMPARE;
    return emit(l, op, compares ? IR_BOOL : a->type, (ir_node *[]){a, b}, 2);
}

ir_node *emit_convert(lowering *l, ir_op op, ir_type to, ir_node *a)
{
    return a->type == to ? a : emit(l, op, to, &a, 1);
}

ir_node *emit_select(lowering *l, ir_node *condition, ir_node *a, ir_node *b)
{
    if (condition->op == IR_CONSTANT)
        return condition->bits ? a : b;
    return ir_build_ternary(&l->builder, IR_SELECT, condition, a, b);
}

ir_node *emit_not(lowering *l, ir_node *condition)
{
    return emit_binary(l, IR_XOR, condition, emit_constant(l, IR_BOOL, 1));
}

ir_node *emit_bits(lowering *l, ir_node *value)
{
    /* This is offsetof(). */
    if (value->op == IR_OFFSET && ir_operand(value, 0)->op == IR_CONSTANT)
        return ir_operand(value, 1);
    return emit_convert(l, IR_BITCAST, ir_integer_type(ir_type_bytes(value->type)), value);
}

ir_node *emit_truth(lowering *l, ir_node *value)
{
    if (ir_is_pointer(value->type))
        value = emit_bits(l, value);
    return emit_binary(l, ir_is_float(value->type) ? IR_FNE : IR_NE, value,
                       emit_constant(l, value->type, 0));
}

ir_node *emit_top_bit(lowering *l, ir_node *value)
{
    if (value->op == IR_SEXT && ir_operand(value, 0)->type == IR_BOOL)
        return ir_operand(value, 0);
    ir_node *bits = emit_bits(l, value);
    return emit_binary(l, IR_SLT, bits, emit_constant(l, bits->type, 0));
}

ir_node *emit_flag(lowering *l, ir_node *condition, const type *t)
{
    return emit_convert(l, type_is_vector(t) ? IR_SEXT : IR_ZEXT, type_ir(t), condition);
}

ir_node *emit_resize(lowering *l, ir_node *integer, bool is_signed, ir_type to)
{
    return emit_convert(l,
                        to < integer->type ? IR_NARROW
                        : is_signed        ? IR_SEXT
                                           : IR_ZEXT,
                        to, integer);
}

ir_node *emit_cast(lowering *l, ir_node *value, const type *from, const type *to)
{
    ir_type target = type_ir(to);
    if (type_is_bool(to) && !type_is_bool(from))
        return emit_flag(l, emit_truth(l, value), to);
    if (from->kind == TYPE_POINTER)
        return to->kind == TYPE_POINTER ? value
                                        : emit_resize(l, emit_bits(l, value), false, target);
    if (to->kind == TYPE_POINTER)
        return emit_convert(l, IR_BITCAST, target,
                            emit_resize(l, value, type_is_signed(from), IR_I64));
    if (type_is_integer(from) && type_is_integer(to))
        return emit_resize(l, value, type_is_signed(from), target);
    if (type_is_integer(from))
        return emit_convert(l, type_is_signed(from) ? IR_SINT_TO_FLOAT : IR_UINT_TO_FLOAT, target,
                            value);
    if (type_is_integer(to))
        return emit_convert(l, type_is_signed(to) ? IR_FLOAT_TO_SINT : IR_FLOAT_TO_UINT, target,
                            value);
    return emit_convert(l, IR_FLOAT_TO_FLOAT, target, value);
}

ir_node *emit_compare(lowering *l, token_kind operation, const type *t, ir_node *a, ir_node *b)
{
    static const ir_op by_token[][3] = {
        [TOKEN_EQUAL] = {IR_EQ, IR_EQ, IR_FEQ},
        [TOKEN_NOT_EQUAL] = {IR_NE, IR_NE, IR_FNE},
        [TOKEN_LESS] = {IR_ULT, IR_SLT, IR_FLT},
        [TOKEN_GREATER] = {IR_ULT, IR_SLT, IR_FLT},
        [TOKEN_LESS_EQUAL] = {IR_ULE, IR_SLE, IR_FLE},
        [TOKEN_GREATER_EQUAL] = {IR_ULE, IR_SLE, IR_FLE},
    };
    ir_op op = by_token[operation][type_is_float(t) ? 2 : type_is_signed(t)];
    bool swaps = operation == TOKEN_GREATER || operation == TOKEN_GREATER_EQUAL;
    return emit_binary(l, op, swaps ? b : a, swaps ? a : b);
}

ir_node *emit_pick(lowering *l, ir_node *const *lanes, unsigned count, ir_node *index)
{
    ir_node *picked = lanes[0];
    for (unsigned i = 1; i < count; i++) {
        ir_node *matches = emit_binary(l, IR_EQ, index, emit_constant(l, index->type, i));
        picked = emit_select(l, matches, lanes[i], picked);
    }
    return picked;
}

construct *open_construct(lowering *l, ir_op op, ir_node *condition)
{
    /* The other half is for inlining. */
    if (++l->depth >= IR_MAX_DEPTH / 2)
        front_error(l->program->state, l->builder.location,
                    "control flow is nested more than %d levels deep", IR_MAX_DEPTH / 2 - 1);
    construct *open = ARENA_NEW(l->memory, construct);
    open->node = ir_build(&l->builder, op, IR_VOID, &condition, condition != NULL);
    l->builder.region = open->node->body;
    return open;
}

void leave(lowering *l, construct *target, ir_node *const *values, size_t count)
{
    if (!l->is_reachable)
        return;
    for (size_t i = target->node->results.count; i < count; i++)
        ir_add_result(l->builder.function, target->node, values[i]->type);
    ir_build_jump(&l->builder, IR_BREAK, target->node, values, count);
    target->is_left = true;
    l->is_reachable = false;
}

void enter_otherwise(lowering *l, construct *branch)
{
    leave(l, branch, NULL, 0);
    l->builder.region = branch->node->otherwise;
    l->is_reachable = true;
}

void close_construct(lowering *l, construct *open)
{
    ir_node *node = open->node;
    if (node->op == IR_IF && l->builder.region == node->body)
        enter_otherwise(l, open);
    if (node->op == IR_LOOP && l->is_reachable)
        ir_build_jump(&l->builder, IR_CONTINUE, node, NULL, 0);
    else
        leave(l, open, NULL, 0);

    l->depth--;
    l->builder.region = node->region;
    l->is_reachable = open->is_left;
    if (!open->is_left)
        ir_build(&l->builder, IR_UNREACHABLE, IR_VOID, NULL, 0);
}

void leave_unless(lowering *l, ir_node *condition, construct *target)
{
    if (condition->op == IR_CONSTANT) {
        if (!condition->bits)
            leave(l, target, NULL, 0);
        return;
    }
    construct *test = open_construct(l, IR_IF, condition);
    enter_otherwise(l, test);
    leave(l, target, NULL, 0);
    close_construct(l, test);
}

ir_node *open_counted_loop(lowering *l, ir_node *first, ir_node *end, construct **loop)
{
    *loop = open_construct(l, IR_LOOP, NULL);
    ir_add_operand(l->builder.function, (*loop)->node, first);
    ir_node *counter = ir_add_parameter(l->builder.function, (*loop)->node, IR_I64);
    leave_unless(l, emit_binary(l, IR_SLT, counter, end), *loop);
    return counter;
}

void close_counted_loop(lowering *l, construct *loop, ir_node *step)
{
    ir_node *next = emit_binary(l, IR_ADD, loop->node->parameters.items[0], step);
    ir_build_jump(&l->builder, IR_CONTINUE, loop->node, &next, 1);
    l->is_reachable = false;
    close_construct(l, loop);
}
