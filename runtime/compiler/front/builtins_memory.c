/* vload and vstore, and their forms that hold floats in memory as halves. */
#include "compiler/front/builtins.h"

/* In a variant, beside a rounding mode. */
enum { ROUNDING_MASK = 7, IS_HALF = 8, IS_ALIGNED = 16 };

/* Only the aligned forms leave room for a fourth lane after three. */
static place find_vector(lowering *l, const expression *call, unsigned lanes, ir_node *index,
                         ir_node *pointer)
{
    const type *element = call->operands[call->operand_count - 1]->type->base;
    const type *vector = type_number(element->scalar, lanes);
    place first = make_place(element, pointer);
    if (call->builtin.variant & IS_ALIGNED)
        first.alignment = type_alignment(vector);
    if (lanes == 3 && !(call->builtin.variant & IS_ALIGNED))
        index = emit_binary(l, IR_MUL, index, emit_constant(l, IR_I64, 3));
    else
        first.type = vector;
    place found = element_place(l, first, index);
    found.type = vector;
    return found;
}

static ir_node **lower_vload(lowering *l, const expression *call, ir_node ***arguments)
{
    place from = find_vector(l, call, call->type->lanes, arguments[0][0], arguments[1][0]);
    ir_node **lanes = load(l, from);
    for (unsigned i = 0; i < call->type->lanes; i++)
        lanes[i] = emit_cast(l, lanes[i], from.type, call->type);
    return lanes;
}

static ir_node **lower_vstore(lowering *l, const expression *call, ir_node ***arguments)
{
    const type *given = call->operands[0]->type;
    place to = find_vector(l, call, given->lanes, arguments[1][0], arguments[2][0]);
    ir_node **lanes = arguments[0];
    if (call->builtin.variant & IS_HALF) {
        lanes = make_lanes(l, given->lanes);
        for (unsigned i = 0; i < given->lanes; i++)
            lanes[i] = emit_rounded(l, arguments[0][i], given, to.type,
                                    call->builtin.variant & ROUNDING_MASK);
    }
    store(l, to, lanes);
    return NULL;
}

/* Checks the offset and the pointer, which are the last of `count` arguments. Gives the type of the
 * vector in values, or NULL if the suffix is wrong. */
static const type *check_access(builtin_call *call, size_t count, bool may_round)
{
    bool is_half = call->variant & IS_HALF;
    const char *rest = call->suffix;
    unsigned lanes = type_read_lanes(&rest);
    rounding mode;
    if (lanes < (is_half ? 1 : 2) || !read_rounding(rest, &mode) || (mode && !may_round))
        return NULL;
    call->variant |= mode;

    builtin_count(call, count);
    const type *pointer = builtin_argument(call, count - 1);
    builtin_require(call, pointer->kind == TYPE_POINTER && type_is_scalar_number(pointer->base));
    scalar element = pointer->base->scalar;
    builtin_require(call, is_half ? element == SCALAR_HALF : type_number(element, lanes) != NULL);
    builtin_convert(call, count - 2, &type_size);
    return type_number(is_half ? SCALAR_FLOAT : element, lanes);
}

static expression *check_vload(builtin_call *call)
{
    const type *t = check_access(call, 2, false);
    return t ? builtin_finish(call, t, lower_vload) : NULL;
}

static expression *check_vstore(builtin_call *call)
{
    bool is_half = call->variant & IS_HALF;
    const type *t = check_access(call, 3, is_half);
    if (!t)
        return NULL;
    const type *target = builtin_argument(call, 2)->base, *given = builtin_argument(call, 0);
    builtin_require(call, !target->qualifiers.is_const && type_space(target) != IR_READ_ONLY);
    builtin_convert(call, 0,
                    is_half && type_is_float(given) && given->lanes == t->lanes ? given : t);
    return builtin_finish(call, &type_void, lower_vstore);
}

const builtin builtins_of_memory[] = {
    {"vload", BUILTIN_FAMILY, 0, check_vload},
    {"vload_half", BUILTIN_FAMILY, IS_HALF, check_vload},
    {"vloada_half", BUILTIN_FAMILY, IS_HALF | IS_ALIGNED, check_vload},
    {"vstore", BUILTIN_FAMILY, 0, check_vstore},
    {"vstore_half", BUILTIN_FAMILY, IS_HALF, check_vstore},
    {"vstorea_half", BUILTIN_FAMILY, IS_HALF | IS_ALIGNED, check_vstore},
    {0},
};
