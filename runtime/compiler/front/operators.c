/* The types of operators: arithmetic, comparisons, the conditional, and assignment. */
#include "compiler/front/parser.h"

static expression *make_operation(parser *p, expression_kind kind, token_kind operation,
                                  const type *t, ir_location location, expression *left,
                                  expression *right)
{
    expression *e =
        make_expression(p, kind, t, location, (expression *[]){left, right}, right ? 2 : 1);
    e->operation = operation;
    e->contracts = p->contracts;
    return e;
}

expression *make_unary(parser *p, const token *sign, expression *operand)
{
    operand = decay(p, operand);
    const type *t = operand->type;
    if (sign->kind == TOKEN_NOT     ? !t->lanes
        : sign->kind == TOKEN_TILDE ? !type_is_integer(t)
                                    : t->kind != TYPE_NUMBER)
        parser_error(p, sign->location, "invalid operand of type '%s' to unary '%s'",
                     spell(p, type_plain(t)), token_kind_text(sign->kind));
    if (sign->kind == TOKEN_NOT)
        return make_operation(p, EXPRESSION_UNARY, TOKEN_NOT, type_of_comparison(t), sign->location,
                              operand, NULL);
    if (sign->kind == TOKEN_PLUS)
        return make_cast(p, sign->location, operand, promoted(t));
    return make_operation(p, EXPRESSION_UNARY, sign->kind, promoted(t), sign->location,
                          convert(p, operand, promoted(t)), NULL);
}

/* The makers below give NULL if the operands do not fit the operator. */

static expression *make_arithmetic(parser *p, expression_kind kind, token_kind operation,
                                   ir_location location, expression *left, expression *right)
{
    const type *t = common_type(left->type, right->type);
    if (!t)
        return NULL;
    return make_operation(p, kind, operation,
                          kind == EXPRESSION_ARITHMETIC ? t : type_of_comparison(t), location,
                          convert(p, left, t), convert(p, right, t));
}

static expression *make_shift(parser *p, token_kind operation, ir_location location,
                              expression *left, expression *right)
{
    if (type_is_vector(right->type) && right->type->lanes != left->type->lanes)
        return NULL;
    const type *t = promoted(left->type);
    return make_operation(p, EXPRESSION_ARITHMETIC, operation, t, location, convert(p, left, t),
                          convert(p, right, t));
}

static void check_stride(parser *p, ir_location location, const type *pointer)
{
    if (!type_is_complete(pointer->base) && pointer->base->kind != TYPE_VOID)
        parser_error(p, location, "arithmetic on a pointer to incomplete type '%s'",
                     spell(p, type_plain(pointer->base)));
}

static expression *make_offset(parser *p, token_kind operation, ir_location location,
                               expression *pointer, expression *count)
{
    if (!type_is_integer(count->type) || type_is_vector(count->type))
        return NULL;
    check_stride(p, location, pointer->type);
    return make_operation(p, EXPRESSION_OFFSET, operation, type_plain(pointer->type), location,
                          pointer, count);
}

static expression *make_difference(parser *p, ir_location location, expression *left,
                                   expression *right)
{
    const type *element = left->type->base;
    check_stride(p, location, left->type);
    if (type_ir(left->type) != type_ir(right->type) || !type_same(element, right->type->base) ||
        !type_bytes(element))
        return NULL;
    expression *bytes = make_binary(p, TOKEN_MINUS, location, convert(p, left, &type_ptrdiff),
                                    convert(p, right, &type_ptrdiff));
    return make_binary(p, TOKEN_SLASH, location, bytes,
                       make_constant(p, &type_ptrdiff, location, type_bytes(element)));
}

static expression *make_sum(parser *p, token_kind operation, ir_location location, expression *left,
                            expression *right)
{
    bool left_points = left->type->kind == TYPE_POINTER;
    bool right_points = right->type->kind == TYPE_POINTER;
    if (left_points && right_points && operation == TOKEN_MINUS)
        return make_difference(p, location, left, right);
    if (left_points)
        return make_offset(p, operation, location, left, right);
    if (right_points && operation == TOKEN_PLUS)
        return make_offset(p, operation, location, right, left);
    return make_arithmetic(p, EXPRESSION_ARITHMETIC, operation, location, left, right);
}

/* The type of a pointer that may be either operand, or NULL. */
static const type *common_pointer(parser *p, ir_location location, const expression *left,
                                  const expression *right)
{
    const type *a = left->type, *b = right->type;
    if (a->kind == TYPE_POINTER && is_null_constant(p, right))
        return type_plain(a);
    if (b->kind == TYPE_POINTER && is_null_constant(p, left))
        return type_plain(b);
    if (a->kind != TYPE_POINTER || b->kind != TYPE_POINTER || type_ir(a) != type_ir(b))
        return NULL;
    const type *base = a->base;
    if (!type_same(a->base, b->base)) {
        if (a->base->kind != TYPE_VOID && b->base->kind != TYPE_VOID)
            parser_warning(p, location, "pointer types '%s' and '%s' differ",
                           spell(p, type_plain(a)), spell(p, type_plain(b)));
        base = type_qualified(p->memory, &type_void, a->base->qualifiers);
    }
    return type_pointer(p->state, location, type_qualified(p->memory, base, b->base->qualifiers));
}

static expression *make_comparison(parser *p, token_kind operation, ir_location location,
                                   expression *left, expression *right)
{
    if (common_pointer(p, location, left, right)) {
        left = convert(p, left, &type_size);
        right = convert(p, right, &type_size);
    }
    return make_arithmetic(p, EXPRESSION_COMPARE, operation, location, left, right);
}

static expression *make_logical(parser *p, token_kind operation, ir_location location,
                                expression *left, expression *right)
{
    if (left->type->lanes == 1 && right->type->lanes == 1)
        return make_operation(p, EXPRESSION_LOGICAL, operation, type_scalar(SCALAR_INT), location,
                              left, right);
    return make_arithmetic(p, EXPRESSION_LOGICAL, operation, location, left, right);
}

static expression *try_binary(parser *p, token_kind operation, ir_location location,
                              expression *left, expression *right)
{
    bool are_integers = type_is_integer(left->type) && type_is_integer(right->type);
    switch (operation) {
    case TOKEN_PLUS:
    case TOKEN_MINUS:
        return make_sum(p, operation, location, left, right);
    case TOKEN_STAR:
    case TOKEN_SLASH:
        return make_arithmetic(p, EXPRESSION_ARITHMETIC, operation, location, left, right);
    case TOKEN_PERCENT:
    case TOKEN_AMPERSAND:
    case TOKEN_BAR:
    case TOKEN_CARET:
        return are_integers
                   ? make_arithmetic(p, EXPRESSION_ARITHMETIC, operation, location, left, right)
                   : NULL;
    case TOKEN_SHIFT_LEFT:
    case TOKEN_SHIFT_RIGHT:
        return are_integers ? make_shift(p, operation, location, left, right) : NULL;
    case TOKEN_LOGICAL_AND:
    case TOKEN_LOGICAL_OR:
        return make_logical(p, operation, location, left, right);
    default:
        return make_comparison(p, operation, location, left, right);
    }
}

expression *make_binary(parser *p, token_kind operation, ir_location location, expression *left,
                        expression *right)
{
    left = decay(p, left);
    right = decay(p, right);
    expression *result = try_binary(p, operation, location, left, right);
    if (!result)
        parser_error(p, location, "invalid operands to binary '%s' ('%s' and '%s')",
                     token_kind_text(operation), spell(p, type_plain(left->type)),
                     spell(p, type_plain(right->type)));
    return result;
}

static const type *type_of_arms(parser *p, ir_location location, const expression *left,
                                const expression *right)
{
    if (left->type->kind == TYPE_VOID || right->type->kind == TYPE_VOID)
        return &type_void;
    if (left->type->record && type_same(left->type, right->type) && type_is_complete(left->type))
        return type_plain(left->type);
    const type *t = common_type(left->type, right->type);
    return t ? t : common_pointer(p, location, left, right);
}

/* Under a vector condition, scalar arms are not promoted, and become vectors. */
static const type *type_of_selection(const type *condition, const type *a, const type *b)
{
    const type *t = type_same(a, b) ? a : common_type(a, b);
    if (!t || t->kind != TYPE_NUMBER || (type_is_vector(t) && t->lanes != condition->lanes))
        return NULL;
    return type_number(t->scalar, condition->lanes);
}

static expression *convert_arm(parser *p, expression *value, const type *t)
{
    if (t->kind == TYPE_POINTER && is_null_constant(p, value))
        return make_constant(p, t, value->location, 0);
    return convert(p, value, t);
}

expression *make_conditional(parser *p, ir_location location, expression *condition,
                             expression *left, expression *right)
{
    left = decay(p, left);
    right = decay(p, right);
    const type *t;
    if (type_is_vector(condition->type)) {
        if (!type_is_integer(condition->type))
            parser_error(p, location, "a vector condition must hold integers, unlike '%s'",
                         spell(p, type_plain(condition->type)));
        t = type_of_selection(condition->type, left->type, right->type);
    } else {
        condition = check_condition(p, condition);
        t = type_of_arms(p, location, left, right);
    }
    if (!t)
        parser_error(p, location, "incompatible operands to '?:' ('%s', '%s' and '%s')",
                     spell(p, type_plain(condition->type)), spell(p, type_plain(left->type)),
                     spell(p, type_plain(right->type)));
    expression *operands[] = {condition, convert_arm(p, left, t), convert_arm(p, right, t)};
    return make_expression(p, EXPRESSION_CONDITIONAL, t, location, operands, COUNT_OF(operands));
}

static bool repeats_lane(const expression *swizzle)
{
    for (unsigned i = 0; i < swizzle->type->lanes; i++)
        for (unsigned j = 0; j < i; j++)
            if (swizzle->lanes[i] == swizzle->lanes[j])
                return true;
    return false;
}

static void check_assignable(parser *p, ir_location location, const expression *target)
{
    const type *t = target->type;
    if (!expression_is_lvalue(target))
        parser_error(p, location, "expression is not assignable");
    if (t->kind == TYPE_ARRAY || !type_is_complete(t))
        parser_error(p, location, "type '%s' is not assignable", spell(p, t));
    if (t->qualifiers.is_const || type_space(t) == IR_READ_ONLY) {
        bool is_named = target->kind == EXPRESSION_VARIABLE && target->symbol->name;
        parser_error(p, location, "cannot assign to %s of read-only type '%s'",
                     is_named ? arena_format(p->memory, "'%s'", target->symbol->name->text)
                              : "a value",
                     spell(p, t));
    }
    if (target->kind == EXPRESSION_SWIZZLE && repeats_lane(target))
        parser_error(p, location, "cannot assign to a swizzle that repeats a component");
}

expression *make_assignment(parser *p, token_kind operation, ir_location location,
                            expression *target, expression *value)
{
    check_assignable(p, location, target);
    const type *t = type_plain(target->type);
    if (operation != TOKEN_ASSIGN) {
        expression *old = make_expression(p, EXPRESSION_OLD_VALUE, t, target->location, NULL, 0);
        value = make_binary(p, operation, location, old, value);
        value->right_first = true;
    }
    return make_operation(p, EXPRESSION_ASSIGN, operation, t, location, target,
                          convert_implicitly(p, value, t, "in an assignment"));
}

expression *make_increment(parser *p, const token *sign, expression *target, bool is_postfix)
{
    if (!target->type->lanes)
        parser_error(p, sign->location, "invalid operand of type '%s' to '%s'",
                     spell(p, target->type), token_kind_text(sign->kind));
    expression *one = make_constant(p, type_scalar(SCALAR_INT), sign->location, 1);
    expression *e = make_assignment(p, sign->kind == TOKEN_INCREMENT ? TOKEN_PLUS : TOKEN_MINUS,
                                    sign->location, target, one);
    e->gives_old = is_postfix;
    return e;
}
