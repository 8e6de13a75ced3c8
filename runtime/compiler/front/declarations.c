/* Declarations of variables and types, in a file or in a block. */
#include "compiler/front/lower.h"
#include "compiler/front/parser.h"

static void declare_typedef(parser *p, const declarator *declared)
{
    if (declared->is_function)
        parser_error(p, declared->location, "function types are not allowed in OpenCL C");
    const type *t = declared->type;
    if (declared->attributes.alignment)
        t = type_aligned(p->memory, t, declared->attributes.alignment);
    if (declared->attributes.is_packed)
        parser_warning(p, declared->location,
                       "'packed' is ignored on a typedef; put it after 'struct' or after the '}'");
    if (t->record && t->record->is_anonymous) {
        t->record->name = declared->name->text;
        t->record->is_anonymous = false;
    }
    const symbol *earlier = find_in_scope(p, declared->name, SYMBOL_TYPEDEF);
    if (!earlier || earlier->kind != SYMBOL_TYPEDEF || !type_same(earlier->type, t))
        declare(p, make_symbol(p, SYMBOL_TYPEDEF, declared->name, declared->location, t));
}

/* The variable's type, with the address space that it lives in. */
static const type *place_variable(parser *p, const specifiers *base, const declarator *declared)
{
    const type *t = declared->type;
    const char *name = declared->name->text;
    bool is_lasting = !p->function || base->storage;
    if (is_lasting && !t->qualifiers.space && t->qualifiers.is_const)
        t = type_qualified(p->memory, t, (qualifiers){.space = IR_READ_ONLY});
    if (is_lasting && t->kind == TYPE_POINTER && !t->qualifiers.space &&
        type_space(t->base) == IR_READ_ONLY)
        t = type_qualified(p->memory, t, (qualifiers){.space = IR_READ_ONLY});

    ir_type space = type_space(t);
    if (is_lasting && space != IR_READ_ONLY)
        parser_error(p, declared->location,
                     "%s variable '%s' must be in the constant address space",
                     !p->function                      ? "program scope"
                     : base->storage == KEYWORD_STATIC ? "static"
                                                       : "extern",
                     name);
    if (space == IR_GLOBAL)
        parser_error(p, declared->location,
                     "variable '%s' cannot be in the global address space; only what a pointer "
                     "points to can",
                     name);
    if (space == IR_LOCAL && !p->function->is_kernel)
        parser_error(p, declared->location, "local variable '%s' must be declared in a kernel",
                     name);
    return t;
}

/* An `extern` declaration and the definition in the file's scope are one symbol. */
static symbol *declare_variable(parser *p, const declarator *declared, const type *t,
                                bool is_extern)
{
    symbol *earlier = find_symbol(p->unit, declared->name, SYMBOL_VARIABLE);
    if (earlier && earlier->kind == SYMBOL_VARIABLE && earlier->scope == 0 &&
        (is_extern || (!p->function && !earlier->initializer))) {
        if (!type_same(earlier->type, t))
            parser_error(p, declared->location, "conflicting types for '%s': '%s' and '%s'",
                         declared->name->text, spell(p, t), spell(p, earlier->type));
        if (!t->is_unsized)
            earlier->type = t;
        return earlier;
    }
    symbol *variable = make_symbol(p, SYMBOL_VARIABLE, declared->name, declared->location, t);
    return is_extern && !earlier ? declare_in_file(variable) : declare(p, variable);
}

/* A sampler only marks the functions that use it, so its value does not matter. */
static void skip_sampler(parser *p, const declarator *declared)
{
    declare(p, make_symbol(p, SYMBOL_VARIABLE, declared->name, declared->location, declared->type));
    while (!at(p, TOKEN_SEMICOLON) && !at(p, TOKEN_COMMA) && !at(p, TOKEN_END))
        advance(p);
}

/* Indexing a table is far cheaper than filling a private array in every work-item. */
static symbol *table_behind(parser *p, const symbol *array)
{
    enum { MAX_BYTES = 1 << 16 };
    const initializer *contents = array->initializer;
    if (type_holds_pointers(array->type) || type_bytes(array->type) > MAX_BYTES)
        return NULL;
    for (size_t i = 0; i < contents->parts.count; i++)
        if (contents->parts.items[i].value && !evaluate(p->program, contents->parts.items[i].value))
            return NULL;
    const type *t = type_qualified(p->memory, array->type, (qualifiers){.space = IR_READ_ONLY});
    symbol *table = make_symbol(p, SYMBOL_VARIABLE, array->name, array->location, t);
    table->initializer = contents;
    define_table(p, table);
    return table;
}

static void define_private(parser *p, symbol *variable)
{
    const type *t = variable->type;
    bool is_fixed = variable->initializer && t->qualifiers.is_const && !t->qualifiers.is_volatile;
    if (is_fixed && t->lanes)
        variable->value = evaluate(p->program, variable->initializer->parts.items[0].value);
    if (is_fixed && t->kind == TYPE_ARRAY)
        variable->table = table_behind(p, variable);
    LIST_PUSH(p->memory, &p->block->variables, variable);
    add_statement(p, STATEMENT_DECLARE, variable->location)->symbol = variable;
}

/* variable: declarator ("=" initializer)? */
static void parse_variable(parser *p, const specifiers *base, const declarator *declared)
{
    const char *name = declared->name->text;
    bool is_extern = base->storage == KEYWORD_EXTERN && !at(p, TOKEN_ASSIGN);
    const type *t = place_variable(p, base, declared);
    symbol *variable = declare_variable(p, declared, t, is_extern);
    if (variable->alignment < declared->attributes.alignment)
        variable->alignment = declared->attributes.alignment;
    if (is_extern)
        return;

    if (!type_is_complete(t) && !(t->is_unsized && at(p, TOKEN_ASSIGN)))
        parser_error(p, declared->location, "variable '%s' has incomplete type '%s'", name,
                     spell(p, t));
    if (type_space(t) == IR_LOCAL && at(p, TOKEN_ASSIGN))
        parser_error(p, declared->location, "local variable '%s' cannot have an initializer", name);
    if (type_space(t) == IR_READ_ONLY && !at(p, TOKEN_ASSIGN))
        parser_error(p, declared->location, "constant '%s' must be initialized", name);
    if (consume(p, TOKEN_ASSIGN))
        parse_initializer(p, variable);

    if (type_space(t) == IR_READ_ONLY)
        define_table(p, variable);
    else if (type_space(t) == IR_PRIVATE)
        define_private(p, variable);
}

/* static-assert: "_Static_assert" "(" constant ("," string)? ")" ";" */
static void parse_static_assert(parser *p)
{
    ir_location location = advance(p)->location;
    expect(p, TOKEN_LEFT_PAREN);
    bool holds = parse_integer_constant(p, "a static assertion");
    const uint8_t *reason = consume(p, TOKEN_COMMA) ? parse_string(p)->symbol->data : NULL;
    if (!holds)
        parser_error(p, location, "static assertion failed%s%s", reason ? ": " : "",
                     reason ? (const char *)reason : "");
    expect(p, TOKEN_RIGHT_PAREN);
    expect(p, TOKEN_SEMICOLON);
}

/* declaration: static-assert
 *            | specifiers (variable ("," variable)*)? ";"
 *            | specifiers declarator body */
void parse_declaration(parser *p)
{
    if (keyword_of(p->token) == KEYWORD_STATIC_ASSERT) {
        parse_static_assert(p);
        return;
    }
    specifiers base = parse_specifiers(p, true);
    if (consume(p, TOKEN_SEMICOLON))
        return;
    do {
        declarator declared = parse_declarator(p, &base, true);
        if (base.is_kernel && !declared.is_function)
            parser_error(p, declared.location, "only a function can be a kernel");
        if (base.storage == KEYWORD_TYPEDEF) {
            declare_typedef(p, &declared);
        } else if (declared.is_function) {
            function *f = declare_function(p, &base, &declared);
            if (at(p, TOKEN_LEFT_BRACE)) {
                define_function(p, f, &declared);
                return;
            }
        } else if (declared.type->kind == TYPE_IMAGE) {
            skip_sampler(p, &declared);
        } else {
            parse_variable(p, &base, &declared);
        }
    } while (consume(p, TOKEN_COMMA));
    expect(p, TOKEN_SEMICOLON);
}

/* file: (declaration | ";")* */
void parse_file(parser *p)
{
    while (!at(p, TOKEN_END))
        if (!consume(p, TOKEN_SEMICOLON))
            parse_declaration(p);
}
