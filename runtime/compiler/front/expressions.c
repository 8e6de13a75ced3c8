/* The grammar of expressions. What each operator means is in operators.c and accesses.c. */
#include "compiler/front/lower.h"
#include "compiler/front/parser.h"

#include <string.h>

static expression *parse_cast(parser *p);

/* arguments: "(" (assignment ("," assignment)*)? ")" */
static expressions parse_arguments(parser *p)
{
    expressions list = {0};
    expect(p, TOKEN_LEFT_PAREN);
    if (consume(p, TOKEN_RIGHT_PAREN))
        return list;
    do {
        expression *argument = parse_assignment(p);
        LIST_PUSH(p->memory, &list, argument);
    } while (consume(p, TOKEN_COMMA));
    expect(p, TOKEN_RIGHT_PAREN);
    return list;
}

/* name-or-call: name arguments? */
static expression *parse_name(parser *p)
{
    const token *name = advance(p);
    symbol *s = find_symbol(p->unit, name->name, SYMBOL_VARIABLE);
    if (s && s->kind == SYMBOL_VARIABLE) {
        check_for_image(p, s->type, name);
        return make_variable(p, s, name->location);
    }
    if (s && s->kind == SYMBOL_ENUMERATOR)
        return make_constant(p, s->type, name->location, s->value->bits);
    if (find_type(p, name))
        parser_error(p, name->location, "expected an expression, but '%s' is a type",
                     name->name->text);
    if (!s && strcmp(name->name->text, "launch_kernel") == 0)
        return parse_launch(p, name);
    if (at(p, TOKEN_LEFT_PAREN))
        return make_call(p, name, parse_arguments(p));
    if (s)
        parser_error(p, name->location,
                     "function pointers are not allowed in OpenCL C: '%s' can only be called",
                     name->name->text);
    suggestion search = {.wrong = name->name->text};
    suggest_symbols(p, &search, SYMBOL_VARIABLE);
    suggest_symbols(p, &search, SYMBOL_ENUMERATOR);
    suggest_macros(p, &search);
    parser_error(p, name->location, "use of undeclared identifier '%s'%s", search.wrong,
                 suggestion_text(p, &search));
}

/* primary: name-or-call | number | character | string | "true" | "false" | "__func__"
 *        | "(" expression ")" */
static expression *parse_primary(parser *p)
{
    const token *first = p->token;
    if (is_name(first))
        return parse_name(p);
    if (at(p, TOKEN_NUMBER))
        return parse_number(p);
    if (at(p, TOKEN_STRING))
        return parse_string(p);
    if (consume(p, TOKEN_CHARACTER))
        return make_constant(p, type_scalar(SCALAR_INT), first->location,
                             (uint32_t)token_character_value(p->state, first));
    if (consume_keyword(p, KEYWORD_TRUE) || consume_keyword(p, KEYWORD_FALSE))
        return make_constant(p, type_scalar(SCALAR_BOOL), first->location,
                             keyword_of(first) == KEYWORD_TRUE);
    if (p->function && consume_keyword(p, KEYWORD_FUNCTION_NAME))
        return make_string(p, first->location, p->function->name->text, p->function->name->length);
    if (!consume(p, TOKEN_LEFT_PAREN))
        fail_expecting(p, "an expression");
    if (at(p, TOKEN_LEFT_BRACE))
        parser_error(p, first->location, "statement expressions are not supported");
    expression *inner = parse_expression(p);
    expect(p, TOKEN_RIGHT_PAREN);
    return inner;
}

/* suffixes: ("[" expression "]" | "." name | "->" name | "++" | "--")* */
static expression *parse_suffixes(parser *p, expression *e)
{
    for (;;) {
        const token *sign = p->token;
        if (consume(p, TOKEN_LEFT_BRACKET)) {
            e = make_subscript(p, sign->location, e, parse_expression(p));
            expect(p, TOKEN_RIGHT_BRACKET);
        } else if (consume(p, TOKEN_DOT)) {
            e = make_member(p, e, expect_name(p));
        } else if (consume(p, TOKEN_ARROW)) {
            if (!e->type->base)
                parser_error(p, sign->location, "'%s' is not a pointer; did you mean '.'?",
                             spell(p, e->type));
            e = make_member(p, make_dereference(p, e->location, e), expect_name(p));
        } else if (consume(p, TOKEN_INCREMENT) || consume(p, TOKEN_DECREMENT)) {
            e = make_increment(p, sign, e, true);
        } else if (at(p, TOKEN_LEFT_PAREN) && sign->location.line == p->previous->location.line) {
            parser_error(p, e->location, "called object of type '%s' is not a function",
                         spell(p, e->type));
        } else {
            return e;
        }
    }
}

static bool at_parenthesized_type(const parser *p)
{
    return at(p, TOKEN_LEFT_PAREN) && starts_type(p, peek(p));
}

static const type *parse_parenthesized_type(parser *p)
{
    advance(p);
    const type *t = parse_type_name(p);
    expect(p, TOKEN_RIGHT_PAREN);
    return t;
}

/* compound-literal: "(" type-name ")" initializer */
static expression *parse_compound_literal(parser *p, ir_location location, const type *t)
{
    if (type_is_vector(t))
        return parse_value_initializer(p, type_plain(t));
    if (!type_is_complete(t) && !t->is_unsized)
        parser_error(p, location, "compound literal has incomplete type '%s'", spell(p, t));
    if (!p->function)
        t = apply_qualifiers(p, t, (qualifiers){.space = IR_READ_ONLY});
    if (type_space(t) == IR_LOCAL || type_space(t) == IR_GLOBAL || t->kind == TYPE_IMAGE)
        parser_error(p, location, "a compound literal cannot have type '%s'", spell(p, t));
    symbol *variable = make_symbol(p, SYMBOL_VARIABLE, NULL, location, t);
    parse_initializer(p, variable);
    if (type_space(t) == IR_READ_ONLY) {
        define_table(p, variable);
        return make_variable(p, variable, location);
    }
    LIST_PUSH(p->memory, &p->block->variables, variable);
    return make_compound(p, variable);
}

/* measure: ("sizeof" | "_Alignof" | "vec_step") ("(" type-name ")" | unary) */
static expression *parse_measure(parser *p)
{
    const token *word = advance(p);
    const type *t;
    if (at_parenthesized_type(p)) {
        t = parse_parenthesized_type(p);
        if (at(p, TOKEN_LEFT_BRACE))
            t = parse_suffixes(p, parse_compound_literal(p, word->location, t))->type;
    } else {
        t = parse_cast(p)->type;
    }
    bool counts_lanes = keyword_of(word) == KEYWORD_VEC_STEP;
    if (counts_lanes ? t->kind != TYPE_NUMBER : !type_is_complete(t))
        parser_error(p, word->location, "invalid application of '%s' to type '%s'",
                     word->name->text, spell(p, t));
    if (counts_lanes)
        return make_constant(p, type_scalar(SCALAR_INT), word->location,
                             t->lanes == 3 ? 4 : t->lanes);
    return make_constant(p, &type_size, word->location,
                         keyword_of(word) == KEYWORD_SIZEOF ? type_bytes(t) : type_alignment(t));
}

/* unary: ("+" | "-" | "~" | "!" | "*" | "&" | "++" | "--") cast | measure | primary suffixes */
static expression *parse_unary(parser *p)
{
    const token *sign = p->token;
    if (keyword_of(sign) >= KEYWORD_SIZEOF && keyword_of(sign) <= KEYWORD_VEC_STEP)
        return parse_measure(p);
    if (consume(p, TOKEN_PLUS) || consume(p, TOKEN_MINUS) || consume(p, TOKEN_TILDE) ||
        consume(p, TOKEN_NOT))
        return make_unary(p, sign, parse_cast(p));
    if (consume(p, TOKEN_STAR))
        return make_dereference(p, sign->location, parse_cast(p));
    if (consume(p, TOKEN_AMPERSAND))
        return make_address(p, sign->location, parse_cast(p));
    if (consume(p, TOKEN_INCREMENT) || consume(p, TOKEN_DECREMENT))
        return make_increment(p, sign, parse_cast(p), false);
    return parse_suffixes(p, parse_primary(p));
}

/* vector-literal: "(" type-name ")" arguments suffixes
 * In (float4)(p)[i], where p is not a number, the suffixes come before the cast. */
static expression *parse_vector_literal(parser *p, ir_location location, const type *t)
{
    expressions parts = parse_arguments(p);
    if (parts.count != 1)
        return parse_suffixes(p, make_vector(p, location, t, parts));
    if (parts.items[0]->type->kind != TYPE_NUMBER)
        return make_cast(p, location, parse_suffixes(p, parts.items[0]), t);
    return parse_suffixes(p, make_cast(p, location, parts.items[0], t));
}

/* cast: "(" type-name ")" cast | compound-literal suffixes | vector-literal | unary */
static expression *parse_cast(parser *p)
{
    expression *result;
    nest(p);
    if (at_parenthesized_type(p)) {
        ir_location location = p->token->location;
        const type *t = parse_parenthesized_type(p);
        if (at(p, TOKEN_LEFT_BRACE))
            result = parse_suffixes(p, parse_compound_literal(p, location, t));
        else if (type_is_vector(t) && at(p, TOKEN_LEFT_PAREN) && !at_parenthesized_type(p))
            result = parse_vector_literal(p, location, t);
        else
            result = make_cast(p, location, parse_cast(p), t);
    } else {
        result = parse_unary(p);
    }
    unnest(p);
    return result;
}

/* 0 for a token that is no binary operator. */
static const uint8_t precedences[TOKEN_KIND_COUNT] = {
    [TOKEN_LOGICAL_OR] = 1,  [TOKEN_LOGICAL_AND] = 2,   [TOKEN_BAR] = 3,
    [TOKEN_CARET] = 4,       [TOKEN_AMPERSAND] = 5,     [TOKEN_EQUAL] = 6,
    [TOKEN_NOT_EQUAL] = 6,   [TOKEN_LESS] = 7,          [TOKEN_GREATER] = 7,
    [TOKEN_LESS_EQUAL] = 7,  [TOKEN_GREATER_EQUAL] = 7, [TOKEN_SHIFT_LEFT] = 8,
    [TOKEN_SHIFT_RIGHT] = 8, [TOKEN_PLUS] = 9,          [TOKEN_MINUS] = 9,
    [TOKEN_STAR] = 10,       [TOKEN_SLASH] = 10,        [TOKEN_PERCENT] = 10,
};

/* binary: cast (operator cast)*, of operators that bind tighter than `floor` */
static expression *parse_binary(parser *p, unsigned floor)
{
    expression *left = parse_cast(p);
    while (precedences[p->token->kind] > floor) {
        const token *sign = advance(p);
        nest(p);
        expression *right = parse_binary(p, precedences[sign->kind]);
        unnest(p);
        left = make_binary(p, sign->kind, sign->location, left, right);
    }
    return left;
}

/* conditional: binary ("?" expression ":" conditional)? */
static expression *parse_conditional(parser *p)
{
    expression *condition = parse_binary(p, 0);
    if (!at(p, TOKEN_QUESTION))
        return condition;
    ir_location location = advance(p)->location;
    nest(p);
    expression *left = parse_expression(p);
    expect(p, TOKEN_COLON);
    expression *right = parse_conditional(p);
    unnest(p);
    return make_conditional(p, location, condition, left, right);
}

int64_t parse_integer_constant(parser *p, const char *what)
{
    ir_location location = p->token->location;
    const expression *e = parse_conditional(p);
    int64_t value;
    if (!evaluate_integer(p->program, e, &value))
        parser_error(p, location, "%s must be an integer constant", what);
    return value;
}

/* The operator that each kind of assignment applies. */
static const token_kind assignments[TOKEN_KIND_COUNT] = {
    [TOKEN_ASSIGN] = TOKEN_ASSIGN,
    [TOKEN_PLUS_ASSIGN] = TOKEN_PLUS,
    [TOKEN_MINUS_ASSIGN] = TOKEN_MINUS,
    [TOKEN_STAR_ASSIGN] = TOKEN_STAR,
    [TOKEN_SLASH_ASSIGN] = TOKEN_SLASH,
    [TOKEN_PERCENT_ASSIGN] = TOKEN_PERCENT,
    [TOKEN_AMPERSAND_ASSIGN] = TOKEN_AMPERSAND,
    [TOKEN_BAR_ASSIGN] = TOKEN_BAR,
    [TOKEN_CARET_ASSIGN] = TOKEN_CARET,
    [TOKEN_SHIFT_LEFT_ASSIGN] = TOKEN_SHIFT_LEFT,
    [TOKEN_SHIFT_RIGHT_ASSIGN] = TOKEN_SHIFT_RIGHT,
};

/* assignment: conditional (assignment-operator assignment)? */
expression *parse_assignment(parser *p)
{
    expression *target = parse_conditional(p);
    if (!assignments[p->token->kind])
        return target;
    const token *sign = advance(p);
    nest(p);
    expression *value = parse_assignment(p);
    unnest(p);
    return make_assignment(p, assignments[sign->kind], sign->location, target, value);
}

/* expression: assignment ("," assignment)* */
expression *parse_expression(parser *p)
{
    expression *last = parse_assignment(p);
    if (!at(p, TOKEN_COMMA))
        return last;
    expressions list = {0};
    LIST_PUSH(p->memory, &list, last);
    while (consume(p, TOKEN_COMMA)) {
        last = decay(p, parse_assignment(p));
        LIST_PUSH(p->memory, &list, last);
    }
    return make_expression(p, EXPRESSION_COMMA, type_plain(last->type), last->location, list.items,
                           list.count);
}
