/* Which name means what, and what a misspelt one probably meant.
 *
 * Each identifier heads a chain of the symbols that bear it, newest first. The user's source and
 * each file of the prelude are separate units, and none sees another's symbols. */
#include "compiler/front/parser.h"

#include <string.h>

void enter_scope(parser *p)
{
    p->scope++;
}

void leave_scope(parser *p)
{
    while (p->declared.count && p->declared.items[p->declared.count - 1]->scope == p->scope)
        forget(p->declared.items[--p->declared.count]);
    p->scope--;
}

symbol *make_symbol(parser *p, symbol_kind kind, identifier *name, ir_location location,
                    const type *t)
{
    symbol *s = ARENA_NEW(p->memory, symbol);
    *s = (symbol){.kind = kind, .name = name, .location = location, .type = t, .unit = p->unit};
    return s;
}

symbol *declare(parser *p, symbol *s)
{
    const symbol *earlier = find_in_scope(p, s->name, s->kind);
    if (earlier)
        parser_error(p, s->location, "redefinition of '%s', which line %u declares", s->name->text,
                     earlier->location.line);
    s->scope = p->scope;
    s->hidden = s->name->meaning;
    s->name->meaning = s;
    symbols *list = s->kind == SYMBOL_LABEL ? &p->labels : &p->declared;
    LIST_PUSH(p->memory, list, s);
    return s;
}

symbol *declare_in_file(symbol *s)
{
    s->hidden = s->name->meaning;
    s->name->meaning = s;
    return s;
}

void forget(symbol *s)
{
    symbol *newer = s->name->meaning;
    if (newer == s) {
        s->name->meaning = s->hidden;
        return;
    }
    while (newer->hidden != s)
        newer = newer->hidden;
    newer->hidden = s->hidden;
}

static symbol_kind name_space(symbol_kind kind)
{
    return kind == SYMBOL_TAG || kind == SYMBOL_LABEL ? kind : SYMBOL_VARIABLE;
}

symbol *find_symbol(const prelude_file *unit, const identifier *name, symbol_kind kind)
{
    symbol *s = name->meaning;
    while (s && (s->unit != unit || name_space(s->kind) != name_space(kind)))
        s = s->hidden;
    return s;
}

symbol *find_in_scope(const parser *p, const identifier *name, symbol_kind kind)
{
    symbol *s = find_symbol(p->unit, name, kind);
    return s && s->scope == p->scope ? s : NULL;
}

const type *find_type(const parser *p, const token *name)
{
    if (!is_name(name))
        return NULL;
    const symbol *s = find_symbol(p->unit, name->name, SYMBOL_TYPEDEF);
    if (!s)
        return type_predefined(name->name->text);
    return s->kind == SYMBOL_TYPEDEF ? s->type : NULL;
}

void suggest_symbols(const parser *p, suggestion *search, symbol_kind kind)
{
    for (size_t i = 0; i < p->state->identifiers.count; i++) {
        const identifier *name = p->state->identifiers.items[i];
        const symbol *s = find_symbol(p->unit, name, kind);
        if (s && s->kind == kind && (kind != SYMBOL_LABEL || s->label))
            suggest(search, name->text);
    }
}

void suggest_macros(const parser *p, suggestion *search)
{
    for (size_t i = 0; i < p->state->identifiers.count; i++)
        if (p->state->identifiers.items[i]->macro)
            suggest(search, p->state->identifiers.items[i]->text);
}

const char *suggestion_text(const parser *p, const suggestion *search)
{
    return search->best ? arena_format(p->memory, "; did you mean '%s'?", search->best) : "";
}
