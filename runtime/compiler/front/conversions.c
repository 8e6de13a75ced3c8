/* The making of expression nodes, and the rules for converting one type to another. */
#include "compiler/front/lower.h"
#include "compiler/front/parser.h"

/* Lowering walks down the left of a chain such as a + b + c without recursion. */
static void include_operand(parser *p, expression *e, const expression *operand, bool is_chained)
{
    e->is_dynamic |= operand->is_dynamic;
    if (e->depth < operand->depth + !is_chained)
        e->depth = operand->depth + !is_chained;
    if (e->depth > PARSER_MAX_EXPRESSION_DEPTH)
        parser_error(p, e->location, "expression is more than %d operations deep",
                     PARSER_MAX_EXPRESSION_DEPTH);
}

expression *make_expression(parser *p, expression_kind kind, const type *t, ir_location location,
                            expression *const *operands, size_t count)
{
    expression *e = ARENA_NEW(p->memory, expression);
    *e = (expression){.kind = kind,
                      .type = t,
                      .location = location,
                      .operands = count ? ARENA_ARRAY(p->memory, expression *, count) : NULL,
                      .operand_count = (uint32_t)count,
                      .is_dynamic = kind >= EXPRESSION_COMMA && kind <= EXPRESSION_CALL};
    for (size_t i = 0; i < count; i++) {
        e->operands[i] = operands[i];
        include_operand(p, e, operands[i],
                        i == 0 && kind == EXPRESSION_ARITHMETIC && operands[0]->kind == kind);
    }
    return e;
}

expression *make_constant(parser *p, const type *t, ir_location location, uint64_t bits)
{
    expression *e = make_expression(p, EXPRESSION_CONSTANT, t, location, NULL, 0);
    e->bits = bits;
    return e;
}

expression *make_variable(parser *p, symbol *variable, ir_location location)
{
    expression *e = make_expression(p, EXPRESSION_VARIABLE, variable->type, location, NULL, 0);
    e->symbol = variable;
    e->is_dynamic = !variable->value && type_space(variable->type) != IR_READ_ONLY;
    return e;
}

expression *make_compound(parser *p, symbol *variable)
{
    expression *e = make_variable(p, variable, variable->location);
    e->kind = EXPRESSION_COMPOUND;
    for (size_t i = 0; i < variable->initializer->parts.count; i++)
        if (variable->initializer->parts.items[i].value)
            include_operand(p, e, variable->initializer->parts.items[i].value, false);
    return e;
}

expression *decay(parser *p, expression *e)
{
    if (e->type->kind != TYPE_ARRAY)
        return e;
    const type *pointer = type_pointer(p->state, e->location, e->type->base);
    return make_expression(p, EXPRESSION_ADDRESS, pointer, e->location, &e, 1);
}

bool is_null_constant(const parser *p, const expression *e)
{
    if (e->kind == EXPRESSION_CONVERT && e->type->kind == TYPE_POINTER &&
        e->type->base->kind == TYPE_VOID)
        e = e->operands[0];
    int64_t value;
    return evaluate_integer(p->program, e, &value) && value == 0;
}

const type *promoted(const type *t)
{
    return t->lanes == 1 && t->scalar < SCALAR_INT ? type_scalar(SCALAR_INT) : type_plain(t);
}

static const type *common_scalar(const type *a, const type *b)
{
    const type *high = a->scalar < b->scalar ? b : a, *low = high == a ? b : a;
    if (high->scalar == SCALAR_BFLOAT16 && low->scalar == SCALAR_HALF)
        return type_scalar(SCALAR_FLOAT);
    return high->scalar == low->scalar && low->is_size ? low : high;
}

const type *common_type(const type *a, const type *b)
{
    if (a->kind != TYPE_NUMBER || b->kind != TYPE_NUMBER)
        return NULL;
    if (a->lanes == 1 && b->lanes == 1)
        return common_scalar(promoted(a), promoted(b));
    if (a->lanes > 1 && b->lanes > 1)
        return type_same(a, b) ? type_plain(a) : NULL;
    const type *vector = a->lanes > 1 ? a : b, *single = a->lanes > 1 ? b : a;
    return type_is_float(single) && type_is_integer(vector) ? NULL : type_plain(vector);
}

expression *convert(parser *p, expression *e, const type *to)
{
    if (type_same(e->type, to))
        return e;
    return make_expression(p, EXPRESSION_CONVERT, type_plain(to), e->location, &e, 1);
}

static _Noreturn void fail_conversion(parser *p, ir_location location, const type *from,
                                      const type *to, const char *action)
{
    const char *reason = "";
    if (from->kind == TYPE_POINTER && to->kind == TYPE_POINTER)
        reason = ": their address spaces differ";
    else if (type_is_vector(from) && from->lanes == to->lanes)
        reason = arena_format(p->memory, "; use convert_%s()", spell(p, type_plain(to)));
    parser_error(p, location, "cannot convert '%s' to '%s' %s%s", spell(p, type_plain(from)),
                 spell(p, type_plain(to)), action, reason);
}

static void warn_of_pointers(parser *p, const expression *e, const type *to, const char *action)
{
    const type *source = e->type->base, *target = to->base;
    const char *problem = NULL;
    if (source->kind != TYPE_VOID && target->kind != TYPE_VOID && !type_same(source, target))
        problem = "mixes incompatible pointer types";
    else if ((source->qualifiers.is_const && !target->qualifiers.is_const &&
              type_space(target) != IR_READ_ONLY) ||
             (source->qualifiers.is_volatile && !target->qualifiers.is_volatile))
        problem = "discards qualifiers";
    if (problem)
        parser_warning(p, e->location, "converting '%s' to '%s' %s %s",
                       spell(p, type_plain(e->type)), spell(p, type_plain(to)), action, problem);
}

static bool are_in_one_space(const type *a, const type *b)
{
    return a->kind == TYPE_POINTER && b->kind == TYPE_POINTER && type_ir(a) == type_ir(b);
}

expression *convert_implicitly(parser *p, expression *e, const type *to, const char *action)
{
    e = decay(p, e);
    const type *from = e->type;
    if (to->kind == TYPE_POINTER && is_null_constant(p, e))
        return make_constant(p, type_plain(to), e->location, 0);
    if (are_in_one_space(from, to))
        warn_of_pointers(p, e, to, action);
    else if (!(type_same(from, to) && type_is_complete(to)) &&
             !(type_is_scalar_number(from) && to->kind == TYPE_NUMBER) &&
             !(from->kind == TYPE_POINTER && type_is_bool(to)))
        fail_conversion(p, e->location, from, to, action);
    return convert(p, e, to);
}

static bool is_scalar_integer(const type *t)
{
    return type_is_integer(t) && t->lanes == 1;
}

expression *make_cast(parser *p, ir_location location, expression *e, const type *to)
{
    e = decay(p, e);
    const type *from = e->type;
    if (to->kind == TYPE_POINTER && from->kind == TYPE_POINTER && is_null_constant(p, e))
        return make_constant(p, type_plain(to), location, 0);
    if (to->kind != TYPE_VOID && !(type_same(from, to) && type_is_complete(to)) &&
        !(type_is_scalar_number(from) && to->kind == TYPE_NUMBER) && !are_in_one_space(from, to) &&
        !(from->kind == TYPE_POINTER && is_scalar_integer(to)) &&
        !(to->kind == TYPE_POINTER && is_scalar_integer(from)))
        fail_conversion(p, location, from, to, "with a cast");
    /* In a vector of integers, true has every bit set. */
    if (type_is_bool(from) && type_is_vector(to) && type_is_integer(to))
        e = make_unary(p, &(token){.kind = TOKEN_MINUS, .location = location}, e);
    return make_expression(p, EXPRESSION_CONVERT, type_plain(to), location, &e, 1);
}

expression *check_condition(parser *p, expression *e)
{
    e = decay(p, e);
    if (e->type->lanes != 1)
        parser_error(p, e->location, "a condition must be a scalar, not '%s'%s",
                     spell(p, type_plain(e->type)),
                     type_is_vector(e->type) ? "; use any() or all()" : "");
    return e;
}
