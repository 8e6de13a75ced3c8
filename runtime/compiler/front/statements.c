/* Statements. Each one is appended to the parser's current block. */
#include "compiler/front/parser.h"

#include <stdlib.h>
#include <string.h>

static void parse_statement(parser *p);

statement *add_statement(parser *p, statement_kind kind, ir_location location)
{
    statement *s = ARENA_NEW(p->memory, statement);
    *s = (statement){.kind = kind,
                     .location = location,
                     .parent = p->block,
                     .index = p->block->statements.count,
                     .last_label = p->function->label_count};
    LIST_PUSH(p->memory, &p->block->statements, s);
    return s;
}

static block *open_block(parser *p, statement *owner)
{
    nest(p);
    enter_scope(p);
    p->block = ARENA_NEW(p->memory, block);
    p->block->owner = owner;
    p->block->depth = owner ? owner->parent->depth + 1 : 0;
    return p->block;
}

static void close_block(parser *p)
{
    statement *owner = p->block->owner;
    p->block->last_label = p->function->label_count;
    if (owner)
        owner->last_label = p->function->label_count;
    p->block = owner ? owner->parent : NULL;
    leave_scope(p);
    unnest(p);
}

/* compound: "{" statement* "}"
 * A pragma inside it ends with it. */
static void parse_compound(parser *p)
{
    bool contracts = p->contracts;
    expect(p, TOKEN_LEFT_BRACE);
    while (!at(p, TOKEN_RIGHT_BRACE))
        parse_statement(p);
    p->contracts = contracts;
    advance(p);
}

static block *parse_substatement(parser *p, statement *owner)
{
    block *body = open_block(p, owner);
    if (at(p, TOKEN_LEFT_BRACE))
        parse_compound(p);
    else
        parse_statement(p);
    close_block(p);
    return body;
}

/* Attributes may follow the keyword of a control statement, and are only hints. */
static void open_parenthesis(parser *p)
{
    parse_attributes(p, &(attributes){0});
    expect(p, TOKEN_LEFT_PAREN);
}

static expression *parse_parenthesized(parser *p)
{
    open_parenthesis(p);
    expression *value = parse_expression(p);
    expect(p, TOKEN_RIGHT_PAREN);
    return value;
}

/* if: "if" "(" expression ")" statement ("else" statement)? */
static void parse_if(parser *p)
{
    statement *s = add_statement(p, STATEMENT_IF, p->token->location);
    arm next;
    do {
        next.condition = NULL;
        if (consume_keyword(p, KEYWORD_IF))
            next.condition = check_condition(p, parse_parenthesized(p));
        next.body = parse_substatement(p, s);
        LIST_PUSH(p->memory, &s->arms, next);
    } while (next.condition && consume_keyword(p, KEYWORD_ELSE));
}

static void parse_loop_body(parser *p, statement *loop)
{
    statement *outer = p->loop;
    p->loop = loop;
    loop->body = parse_substatement(p, loop);
    p->loop = outer;
}

/* while: "while" "(" expression ")" statement */
static void parse_while(parser *p)
{
    statement *s = add_statement(p, STATEMENT_WHILE, advance(p)->location);
    s->value = check_condition(p, parse_parenthesized(p));
    parse_loop_body(p, s);
}

/* do: "do" statement "while" "(" expression ")" ";" */
static void parse_do(parser *p)
{
    statement *s = add_statement(p, STATEMENT_DO, advance(p)->location);
    parse_loop_body(p, s);
    if (!consume_keyword(p, KEYWORD_WHILE))
        fail_expecting(p, "'while'");
    s->value = check_condition(p, parse_parenthesized(p));
    expect(p, TOKEN_SEMICOLON);
}

/* simple: declaration | expression? ";" */
static void parse_simple(parser *p)
{
    const token *first = p->token;
    if (starts_type(p, first) || keyword_of(first) == KEYWORD_STATIC_ASSERT) {
        parse_declaration(p);
        return;
    }
    bool is_unknown = is_name(first) && !find_symbol(p->unit, first->name, SYMBOL_VARIABLE);
    if (keyword_of(first) == KEYWORD_ASM || (is_unknown && strcmp(first->name->text, "asm") == 0))
        parser_error(p, first->location, "inline assembly is not supported");
    if (is_unknown && is_name(peek(p)))
        fail_unknown_type(p);
    if (!at(p, TOKEN_SEMICOLON))
        add_statement(p, STATEMENT_EXPRESSION, first->location)->value = parse_expression(p);
    expect(p, TOKEN_SEMICOLON);
}

/* for: "for" "(" simple expression? ";" expression? ")" statement */
static void parse_for(parser *p)
{
    statement *outer = add_statement(p, STATEMENT_BLOCK, advance(p)->location);
    outer->body = open_block(p, outer);
    open_parenthesis(p);
    parse_simple(p);
    statement *s = add_statement(p, STATEMENT_WHILE, outer->location);
    if (!at(p, TOKEN_SEMICOLON))
        s->value = check_condition(p, parse_expression(p));
    expect(p, TOKEN_SEMICOLON);
    if (!at(p, TOKEN_RIGHT_PAREN))
        s->step = parse_expression(p);
    expect(p, TOKEN_RIGHT_PAREN);
    parse_loop_body(p, s);
    close_block(p);
}

static int compare_cases(const void *left, const void *right)
{
    const switch_case *a = left, *b = right;
    if (a->bits != b->bits)
        return a->bits < b->bits ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

/* switch: "switch" "(" expression ")" statement */
static void parse_switch(parser *p)
{
    statement *s = add_statement(p, STATEMENT_SWITCH, advance(p)->location);
    expression *value = parse_parenthesized(p);
    if (!type_is_integer(value->type) || type_is_vector(value->type))
        parser_error(p, value->location, "a switch needs an integer, not '%s'",
                     spell(p, value->type));
    s->value = convert(p, value, promoted(value->type));
    p->function->has_jumps = true;

    statement *outer = p->selection;
    p->selection = s;
    s->body = parse_substatement(p, s);
    p->selection = outer;

    if (!s->default_label)
        s->body->entered_to = s->body->statements.count;
    if (s->cases.count)
        qsort(s->cases.items, s->cases.count, sizeof(switch_case), compare_cases);
    for (size_t i = 1; i < s->cases.count; i++)
        if (s->cases.items[i].bits == s->cases.items[i - 1].bits)
            parser_error(p, s->cases.items[i].location, "duplicate case value, as on line %u",
                         s->cases.items[i - 1].location.line);
}

static symbol *find_label(parser *p, const token *name)
{
    symbol *label = find_symbol(p->unit, name->name, SYMBOL_LABEL);
    return label ? label
                 : declare(p, make_symbol(p, SYMBOL_LABEL, name->name, name->location, NULL));
}

/* case: "case" constant | "default" */
static void parse_case(parser *p, statement *label)
{
    const token *word = advance(p);
    statement *selection = p->selection;
    if (!selection)
        parser_error(p, word->location, "'%s' is not inside a switch", word->name->text);
    if (keyword_of(word) == KEYWORD_CASE) {
        switch_case entry = {
            .location = p->token->location, .order = selection->cases.count, .label = label};
        entry.bits = (uint64_t)parse_integer_constant(p, "a case value");
        if (selection->value->type->scalar < SCALAR_LONG)
            entry.bits = (uint32_t)entry.bits;
        LIST_PUSH(p->memory, &selection->cases, entry);
    } else if (selection->default_label) {
        parser_error(p, word->location, "the switch already has a default");
    } else {
        selection->default_label = label;
    }
    route_case(p, label, word->location);
}

static bool at_label(const parser *p)
{
    keyword word = keyword_of(p->token);
    return word == KEYWORD_CASE || word == KEYWORD_DEFAULT ||
           (is_name(p->token) && peek(p)->kind == TOKEN_COLON);
}

/* labels: ((name | case) ":")+ */
static void parse_labels(parser *p)
{
    p->function->label_count++;
    p->function->has_jumps = true;
    statement *s = add_statement(p, STATEMENT_LABEL, p->token->location);
    while (at_label(p)) {
        if (is_name(p->token)) {
            const token *name = advance(p);
            symbol *label = find_label(p, name);
            if (label->label)
                parser_error(p, name->location, "redefinition of label '%s'", name->name->text);
            label->label = s;
        } else {
            parse_case(p, s);
        }
        expect(p, TOKEN_COLON);
    }
}

/* return: "return" expression? */
static void parse_return(parser *p)
{
    statement *s = add_statement(p, STATEMENT_RETURN, advance(p)->location);
    const function *f = p->function;
    expression *value = at(p, TOKEN_SEMICOLON) ? NULL : parse_expression(p);
    if (f->result->kind == TYPE_VOID) {
        if (value && value->type->kind != TYPE_VOID)
            parser_error(p, value->location, "void function '%s' cannot return a value",
                         f->name->text);
        s->value = value;
    } else if (value) {
        s->value = convert_implicitly(p, value, f->result, "in a return");
    } else {
        parser_error(p, s->location, "function '%s' must return a value", f->name->text);
    }
}

/* jump: ("goto" name | "break" | "continue" | return) ";" */
static void parse_jump(parser *p)
{
    ir_location location = p->token->location;
    if (consume_keyword(p, KEYWORD_GOTO)) {
        statement *s = add_statement(p, STATEMENT_GOTO, location);
        s->symbol = find_label(p, expect_name(p));
        LIST_PUSH(p->memory, &p->gotos, s);
    } else if (consume_keyword(p, KEYWORD_BREAK)) {
        if (!p->loop && !p->selection)
            parser_error(p, location, "'break' is not inside a loop or a switch");
        add_statement(p, STATEMENT_BREAK, location);
    } else if (consume_keyword(p, KEYWORD_CONTINUE)) {
        if (!p->loop)
            parser_error(p, location, "'continue' is not inside a loop");
        p->loop->has_continue = true;
        add_statement(p, STATEMENT_CONTINUE, location);
    } else {
        parse_return(p);
    }
    expect(p, TOKEN_SEMICOLON);
}

/* Attributes before a statement are hints, but before a declaration they are part of it. */
static void skip_statement_attributes(parser *p)
{
    parser after = *p;
    while (consume_keyword(&after, KEYWORD_ATTRIBUTE) && at(&after, TOKEN_LEFT_PAREN))
        skip_brackets(&after);
    if (!starts_type(p, after.token))
        parse_attributes(p, &(attributes){0});
}

/* statement: labels? attributes (compound | if | while | do | for | switch | jump | simple) */
static void parse_statement(parser *p)
{
    if (at_label(p)) {
        parse_labels(p);
        if (at(p, TOKEN_RIGHT_BRACE))
            return;
    }
    if (keyword_of(p->token) == KEYWORD_ATTRIBUTE)
        skip_statement_attributes(p);
    if (at(p, TOKEN_LEFT_BRACE)) {
        statement *s = add_statement(p, STATEMENT_BLOCK, p->token->location);
        s->body = parse_substatement(p, s);
        return;
    }
    switch (keyword_of(p->token)) {
    case KEYWORD_IF:
        parse_if(p);
        break;
    case KEYWORD_WHILE:
        parse_while(p);
        break;
    case KEYWORD_DO:
        parse_do(p);
        break;
    case KEYWORD_FOR:
        parse_for(p);
        break;
    case KEYWORD_SWITCH:
        parse_switch(p);
        break;
    case KEYWORD_GOTO:
    case KEYWORD_BREAK:
    case KEYWORD_CONTINUE:
    case KEYWORD_RETURN:
        parse_jump(p);
        break;
    default:
        parse_simple(p);
    }
}

void leave_function(parser *p)
{
    while (p->scope)
        leave_scope(p);
    for (size_t i = 0; i < p->labels.count; i++)
        forget(p->labels.items[i]);
    p->gotos.count = p->labels.count = p->nesting = 0;
    p->function = NULL;
    p->loop = p->selection = NULL;
}

/* body: compound, in one scope with the parameters */
void parse_body(parser *p, function *f)
{
    p->function = f;
    f->body = open_block(p, NULL);
    for (size_t i = 0; i < f->parameters.count; i++)
        if (f->parameters.items[i]->name)
            declare(p, f->parameters.items[i]);
    parse_compound(p);
    f->end = p->previous->location;
    close_block(p);

    for (size_t i = 0; i < p->gotos.count; i++)
        route_goto(p, p->gotos.items[i]);
    leave_function(p);
}
