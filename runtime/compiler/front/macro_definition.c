/* #define: reads a macro's parameters and body, and checks them. */
#include "compiler/front/preprocessor.h"

#include <string.h>

identifier *macro_name(preprocessor *self, const token *name)
{
    if (!name->name)
        front_error(self->state, name->location, "expected a macro's name");
    if (token_is(name, "defined"))
        front_error(self->state, name->location, "'defined' cannot be a macro's name");
    return name->name;
}

static void add_parameter(preprocessor *self, macro *definition, const token *spelled)
{
    identifier *name = spelled->name;
    if (spelled->kind == TOKEN_ELLIPSIS)
        name = compilation_intern(self->state, "__VA_ARGS__", strlen("__VA_ARGS__"));
    else if (!name)
        front_error(self->state, spelled->location, "expected a parameter's name");
    if (name->parameter)
        front_error(self->state, spelled->location, "the macro has two parameters named '%s'",
                    name->text);
    LIST_PUSH(self->memory, &definition->parameters, name);
    name->parameter = (uint32_t)definition->parameters.count;
}

/* parameters = "(" [ { name "," } ( name | name "..." | "..." ) ] ")" */
static const token *read_parameters(preprocessor *self, macro *definition, const token *next)
{
    if (next[1].kind == TOKEN_RIGHT_PAREN)
        return next + 2;
    do {
        add_parameter(self, definition, ++next);
        if (next->name && next[1].kind == TOKEN_ELLIPSIS)
            next++;
        definition->is_variadic = next->kind == TOKEN_ELLIPSIS;
        next++;
    } while (next->kind == TOKEN_COMMA && !definition->is_variadic);
    if (next->kind != TOKEN_RIGHT_PAREN)
        front_error(self->state, next->location, "expected ')' after the macro's parameters");
    return next + 1;
}

static void check_body(preprocessor *self, const macro *definition)
{
    for (size_t i = 0; i < definition->body_count; i++) {
        const macro_token *item = &definition->body[i];
        bool is_last = i + 1 == definition->body_count;
        if (item->token.kind == TOKEN_HASH_HASH && (i == 0 || is_last))
            front_error(self->state, item->token.location, "'##' needs a token on each side");
        if (item->token.kind == TOKEN_HASH && definition->kind == MACRO_FUNCTION &&
            (is_last || item[1].parameter == NOT_A_PARAMETER))
            front_error(self->state, item->token.location,
                        "'#' must be followed by one of the macro's parameters");
    }
}

/* Reads what follows the name, up to the TOKEN_END at `end`. */
static void read_definition(preprocessor *self, macro *definition, const token *next,
                            const token *end)
{
    if (next->kind == TOKEN_LEFT_PAREN && !next->follows_space) {
        definition->kind = MACRO_FUNCTION;
        next = read_parameters(self, definition, next);
    }
    definition->body_count = (size_t)(end - next);
    definition->body = ARENA_ARRAY(self->memory, macro_token, definition->body_count);
    for (macro_token *item = definition->body; next < end; item++, next++) {
        item->token = *next;
        item->token.follows_space = next->follows_space && item != definition->body;
        item->parameter = next->name ? (int32_t)next->name->parameter - 1 : NOT_A_PARAMETER;
    }
    for (size_t i = 0; i < definition->parameters.count; i++)
        definition->parameters.items[i]->parameter = 0;
    check_body(self, definition);
}

static bool are_alike(const macro *a, const macro *b)
{
    if (a->kind != b->kind || a->is_variadic != b->is_variadic || a->body_count != b->body_count ||
        a->parameters.count != b->parameters.count)
        return false;
    for (size_t i = 0; i < a->parameters.count; i++) {
        if (a->parameters.items[i] != b->parameters.items[i])
            return false;
    }
    for (size_t i = 0; i < a->body_count; i++) {
        const token *x = &a->body[i].token;
        const token *y = &b->body[i].token;
        if (x->follows_space != y->follows_space || x->length != y->length ||
            memcmp(x->text, y->text, x->length) != 0)
            return false;
    }
    return true;
}

void macro_define(preprocessor *self, const token_list *line)
{
    identifier *name = macro_name(self, line->items);
    macro *definition = ARENA_NEW(self->memory, macro);
    definition->owner = self;
    read_definition(self, definition, line->items + 1, line->items + line->count - 1);
    /* Many kernels bring their own M_PI. */
    const macro *earlier = macro_find(self, name);
    if (earlier && !earlier->is_predefined && !are_alike(earlier, definition))
        front_warning(self->state, line->items[0].location,
                      "the macro '%s' was already defined differently", name->text);
    name->macro = definition;
}

void macro_read_predefined(preprocessor *self, macro *definition)
{
    lexer input =
        lexer_open_line(self->state, definition->unread, strlen(definition->unread), NO_LOCATION);
    token_list line = {0};
    lexer_rest_of_line(&input, &line);
    read_definition(self, definition, line.items, line.items + line.count - 1);
    definition->unread = NULL;
}
