/* Declarators. Their parts are read in source order, and applied from the outside in. */
#include "compiler/front/parser.h"

typedef enum derivation_kind { DERIVE_POINTER, DERIVE_ARRAY, DERIVE_FUNCTION } derivation_kind;

typedef struct derivation {
    derivation_kind kind;
    ir_location location;
    qualifiers qualifiers;
    int64_t length;
    symbols parameters;
    struct derivation *next; /* Nearer to the name. */
} derivation;

static derivation *derive(parser *p, derivation_kind kind, derivation *next)
{
    derivation *step = ARENA_NEW(p->memory, derivation);
    *step = (derivation){.kind = kind, .location = advance(p)->location, .next = next};
    return step;
}

/* parameter: specifiers declarator */
static symbol *parse_parameter(parser *p)
{
    if (at(p, TOKEN_ELLIPSIS))
        parser_error(p, p->token->location, "variadic functions are not allowed in OpenCL C");
    specifiers base = parse_specifiers(p, false);
    declarator declared = parse_declarator(p, &base, false);
    const type *t = declared.type;
    if (declared.is_function)
        parser_error(p, declared.location, "function pointers are not allowed in OpenCL C");
    if (t->kind == TYPE_VOID)
        parser_error(p, declared.location, "a parameter cannot have type 'void'");
    if (t->kind == TYPE_ARRAY)
        t = type_pointer(p->state, declared.location, t->base);
    if (type_space(t) != IR_PRIVATE && t->kind != TYPE_IMAGE)
        parser_error(p, declared.location,
                     "a parameter cannot be in the %s address space; only what it points to can",
                     space_name(type_space(t)));
    return make_symbol(p, SYMBOL_VARIABLE, declared.name, declared.location, t);
}

/* parameters: ("void" | parameter ("," parameter)*)? ")" */
static symbols parse_parameters(parser *p)
{
    symbols parameters = {0};
    if (keyword_of(p->token) == KEYWORD_VOID && peek(p)->kind == TOKEN_RIGHT_PAREN)
        advance(p);
    if (consume(p, TOKEN_RIGHT_PAREN))
        return parameters;
    do {
        if (parameters.count == PARSER_MAX_PARAMETERS)
            parser_error(p, p->token->location, "a function can have at most %d parameters",
                         PARSER_MAX_PARAMETERS);
        symbol *parameter = parse_parameter(p);
        LIST_PUSH(p->memory, &parameters, parameter);
    } while (consume(p, TOKEN_COMMA));
    expect(p, TOKEN_RIGHT_PAREN);
    return parameters;
}

/* length: (qualifier | "static")* constant? "]" */
static int64_t parse_length(parser *p)
{
    qualifiers ignored = {0};
    while (consume_keyword(p, KEYWORD_STATIC) || parse_qualifier(p, &ignored, &(attributes){0}))
        continue;
    if (consume(p, TOKEN_RIGHT_BRACKET))
        return -1;
    ir_location location = p->token->location;
    int64_t length = parse_integer_constant(
        p, "variable length arrays are not allowed in OpenCL C: an array's size");
    if (length < 0)
        parser_error(p, location, "an array's size cannot be negative");
    expect(p, TOKEN_RIGHT_BRACKET);
    return length;
}

static bool at_nested_declarator(const parser *p)
{
    const token *next = peek(p);
    return at(p, TOKEN_LEFT_PAREN) && next->kind != TOKEN_RIGHT_PAREN && !starts_type(p, next);
}

/* parts: ("*" qualifier*)* (name | "(" parts ")")? ("[" length | "(" parameters)* */
static derivation *parse_parts(parser *p, declarator *result, bool needs_name)
{
    derivation *first = NULL, **end = &first, *rest = NULL;
    nest(p);
    for (; at(p, TOKEN_STAR); end = &(*end)->next) {
        *end = derive(p, DERIVE_POINTER, NULL);
        while (parse_qualifier(p, &(*end)->qualifiers, &result->attributes))
            continue;
    }
    result->location = p->token->location;
    if (at_nested_declarator(p)) {
        advance(p);
        rest = parse_parts(p, result, needs_name);
        expect(p, TOKEN_RIGHT_PAREN);
    } else if (needs_name || is_name(p->token)) {
        result->name = expect_name(p)->name;
    }
    while (at(p, TOKEN_LEFT_BRACKET) || at(p, TOKEN_LEFT_PAREN)) {
        rest = derive(p, at(p, TOKEN_LEFT_PAREN) ? DERIVE_FUNCTION : DERIVE_ARRAY, rest);
        if (rest->kind == DERIVE_FUNCTION)
            rest->parameters = parse_parameters(p);
        else
            rest->length = parse_length(p);
    }
    unnest(p);
    *end = rest;
    return first;
}

/* declarator: attributes parts attributes */
declarator parse_declarator(parser *p, const specifiers *base, bool needs_name)
{
    declarator result = {.type = base->type, .attributes = base->attributes};
    parse_attributes(p, &result.attributes);
    for (derivation *step = parse_parts(p, &result, needs_name); step; step = step->next) {
        if (result.is_function)
            parser_error(p, step->location, "function pointers are not allowed in OpenCL C");
        if (step->kind == DERIVE_POINTER) {
            const type *pointer = type_pointer(p->state, step->location, result.type);
            result.type = type_qualified(p->memory, pointer, step->qualifiers);
        } else if (step->kind == DERIVE_ARRAY) {
            result.type = type_array(p->state, step->location, result.type, step->length);
        } else {
            result.is_function = true;
            result.parameters = step->parameters;
        }
    }
    parse_attributes(p, &result.attributes);
    return result;
}

/* type-name: specifiers declarator, without a name */
const type *parse_type_name(parser *p)
{
    specifiers base = parse_specifiers(p, false);
    declarator declared = parse_declarator(p, &base, false);
    if (declared.name)
        parser_error(p, declared.location, "expected ')' before '%s'", declared.name->text);
    if (declared.is_function)
        parser_error(p, declared.location, "function types are not allowed in OpenCL C");
    return declared.type;
}
