/* Macro expansion.
 *
 * A macro's replacement is pushed on a stack, which is read before the files. The macro is switched
 * off until a read goes past its last token, and its name, if read meanwhile, is marked never to
 * expand. An argument is expanded on the same stack, above a floor that reads as TOKEN_END. Only
 * that recurses. */
#include "compiler/front/preprocessor.h"

#include <string.h>

typedef struct expansion {
    const token *next, *end;
    macro *definition; /* NULL for a floor. */
    token_list storage;
} expansion;

typedef struct argument {
    size_t first, count; /* In the call's tokens. */
    token_list expanded;
    bool is_expanded;
} argument;

typedef struct call {
    macro *definition;
    token name;
    token_list tokens;
    argument *arguments;
    token_list result;
} call;

static void spend(preprocessor *self, size_t tokens, ir_location location)
{
    self->expansion_work += tokens;
    if (self->expansion_work > PREPROCESSOR_MAX_EXPANSION)
        front_error(self->state, location, "macros expand too far: the limit is %d tokens in all",
                    PREPROCESSOR_MAX_EXPANSION);
}

/* A long token counts as several. */
static size_t weight(const token *spelled)
{
    return 1 + spelled->length / 16;
}

static void append_spelling(preprocessor *self, text *out, const token *spelled)
{
    spend(self, weight(spelled), spelled->location);
    text_append(out, spelled->text, spelled->length);
}

static token_list take_list(preprocessor *self)
{
    token_list list = {0};
    if (self->spare_lists.count > 0)
        list = self->spare_lists.items[--self->spare_lists.count];
    list.count = 0;
    return list;
}

static void give_back_list(preprocessor *self, token_list list)
{
    if (list.items)
        LIST_PUSH(self->memory, &self->spare_lists, list);
}

/* ---- Reading, with no expansion ---- */

static const token *peek(preprocessor *self)
{
    static const token end = {.text = "", .kind = TOKEN_END};
    while (self->expansions.count > 0) {
        expansion *top = &self->expansions.items[self->expansions.count - 1];
        if (top->next != top->end)
            return top->next;
        if (!top->definition)
            return &end;
        top->definition->is_expanding = false;
        give_back_list(self, top->storage);
        self->expansions.count--;
    }
    return preprocessor_peek(self);
}

static token take(preprocessor *self)
{
    token next = *peek(self);
    if (next.kind == TOKEN_END)
        return next;
    if (self->expansions.count > 0)
        self->expansions.items[self->expansions.count - 1].next++;
    else
        self->has_peeked = false;
    const macro *definition = macro_find(self, next.name);
    if (definition && definition->is_expanding)
        next.never_expands = true;
    return next;
}

/* ---- Arguments ---- */

static void check_argument_count(preprocessor *self, const call *use, size_t given)
{
    const macro *definition = use->definition;
    size_t wanted = definition->parameters.count - definition->is_variadic;
    if (definition->parameters.count == 0 && given == 1 && use->tokens.count == 0)
        return;
    if (given < wanted || (given > wanted && !definition->is_variadic))
        front_error(self->state, use->name.location,
                    "the macro '%s' takes %s%zu argument%s, but is given %zu", use->name.name->text,
                    definition->is_variadic ? "at least " : "", wanted, wanted == 1 ? "" : "s",
                    given);
}

static void read_arguments(preprocessor *self, call *use)
{
    size_t parameter_count = use->definition->parameters.count;
    spend(self, parameter_count, use->name.location);
    use->arguments = ARENA_ARRAY(self->memory, argument, parameter_count);
    use->tokens = take_list(self);
    take(self);
    size_t index = 0;
    size_t depth = 0;
    for (token next = take(self); next.kind != TOKEN_RIGHT_PAREN || depth > 0; next = take(self)) {
        if (next.kind == TOKEN_END)
            front_error(self->state, use->name.location, "the call of the macro '%s' has no ')'",
                        use->name.name->text);
        spend(self, 1, use->name.location);
        depth += next.kind == TOKEN_LEFT_PAREN;
        depth -= next.kind == TOKEN_RIGHT_PAREN;
        bool takes_commas = use->definition->is_variadic && index + 1 == parameter_count;
        if (next.kind == TOKEN_COMMA && depth == 0 && !takes_commas) {
            index++;
            continue;
        }
        if (index < parameter_count && use->arguments[index].count++ == 0)
            use->arguments[index].first = use->tokens.count;
        LIST_PUSH(self->memory, &use->tokens, next);
    }
    check_argument_count(self, use, index + 1);
}

static const token *argument_tokens(const call *use, const argument *given)
{
    return given->count ? use->tokens.items + given->first : NULL;
}

static const token_list *expanded_argument(preprocessor *self, const call *use, argument *given)
{
    if (!given->is_expanded && given->count > 0) {
        given->expanded = take_list(self);
        macro_expand(self, argument_tokens(use, given), given->count, &given->expanded);
        given->is_expanded = true;
    }
    return &given->expanded;
}

/* ---- # and ## ---- */

static void append_escaped(preprocessor *self, text *out, const token *spelled)
{
    spend(self, 1 + spelled->length / 4, spelled->location);
    for (size_t i = 0; i < spelled->length; i++) {
        text_append(out, "\\", spelled->text[i] == '"' || spelled->text[i] == '\\');
        text_append(out, &spelled->text[i], 1);
    }
}

/* Reads text that must be exactly one token. */
static bool read_made_token(preprocessor *self, const text *made, ir_location location, token *out)
{
    if (made->data[0] == '/' && (made->data[1] == '/' || made->data[1] == '*'))
        return false;
    lexer input = lexer_open_line(self->state, made->data, made->length, location);
    *out = lexer_next(&input);
    return input.next == input.end;
}

static token make_string(preprocessor *self, const token *tokens, size_t count,
                         ir_location location)
{
    text made = {.memory = self->memory};
    text_append(&made, "\"", 1);
    for (size_t i = 0; i < count; i++) {
        text_append(&made, " ", i > 0 && tokens[i].follows_space);
        if (tokens[i].kind == TOKEN_STRING || tokens[i].kind == TOKEN_CHARACTER)
            append_escaped(self, &made, &tokens[i]);
        else
            append_spelling(self, &made, &tokens[i]);
    }
    text_append(&made, "\"", 1);
    token string;
    if (!read_made_token(self, &made, location, &string) || string.kind != TOKEN_STRING)
        front_error(self->state, location, "'#' gives %s, which is not a valid string", made.data);
    return string;
}

static void paste(preprocessor *self, token *left, const token *right, ir_location location)
{
    text made = {.memory = self->memory};
    append_spelling(self, &made, left);
    append_spelling(self, &made, right);
    token pasted;
    if (!read_made_token(self, &made, left->location, &pasted))
        front_error(self->state, location, "pasting '%.*s' and '%.*s' does not give one token",
                    (int)left->length, left->text, (int)right->length, right->text);
    pasted.follows_space = left->follows_space;
    *left = pasted;
}

/* ---- Replacement ---- */

/* What one token of a body, or # and its parameter, stands for. */
typedef struct operand {
    const token *tokens;
    size_t count;
    token single;
} operand;

/* Returns how many tokens of the body it used. */
static size_t find_operand(preprocessor *self, const call *use, size_t index, operand *out)
{
    const macro *definition = use->definition;
    const macro_token *item = &definition->body[index];
    *out = (operand){&out->single, 1, item->token};
    out->single.location = use->name.location;
    if (definition->kind != MACRO_FUNCTION)
        return 1;
    if (item->token.kind == TOKEN_HASH) {
        const argument *given = &use->arguments[item[1].parameter];
        out->single =
            make_string(self, argument_tokens(use, given), given->count, use->name.location);
        return 2;
    }
    if (item->parameter == NOT_A_PARAMETER)
        return 1;
    argument *given = &use->arguments[item->parameter];
    if ((index > 0 && item[-1].token.kind == TOKEN_HASH_HASH) ||
        (index + 1 < definition->body_count && item[1].token.kind == TOKEN_HASH_HASH)) {
        out->tokens = argument_tokens(use, given);
        out->count = given->count;
    } else {
        const token_list *expanded = expanded_argument(self, use, given);
        out->tokens = expanded->items;
        out->count = expanded->count;
    }
    return 1;
}

/* GNU C's ", ## __VA_ARGS__" pastes nothing, but drops the comma if there are no such arguments. */
static bool follows_optional_comma(const macro *definition, const macro_token *pasted)
{
    return definition->is_variadic && pasted[-2].token.kind == TOKEN_COMMA &&
           pasted->parameter + 1 == (int32_t)definition->parameters.count;
}

static void replace(preprocessor *self, call *use)
{
    const macro *definition = use->definition;
    token_list *result = &use->result;
    bool space = use->name.follows_space; /* Owed to the next token. */
    bool left_is_empty = true;
    for (size_t index = 0; index < definition->body_count;) {
        bool pastes = false;
        for (; definition->body[index].token.kind == TOKEN_HASH_HASH; index++)
            pastes = true;
        const macro_token *item = &definition->body[index];
        operand right;
        index += find_operand(self, use, index, &right);
        spend(self, right.count == 0, use->name.location);
        if (pastes && follows_optional_comma(definition, item)) {
            result->count -= right.count == 0;
            pastes = false;
        }
        space = space || (!pastes && item->token.follows_space);
        for (size_t i = 0; i < right.count; i++) {
            token next = right.tokens[i];
            spend(self, weight(&next), use->name.location);
            if (i == 0)
                next.follows_space = space;
            space = false;
            if (i == 0 && pastes && !left_is_empty)
                paste(self, &result->items[result->count - 1], &next, use->name.location);
            else
                LIST_PUSH(self->memory, result, next);
        }
        left_is_empty = right.count == 0 && (left_is_empty || !pastes);
    }
}

static void start_expansion(preprocessor *self, macro *definition, const token *name)
{
    call use = {.definition = definition, .name = *name};
    if (definition->kind == MACRO_FUNCTION)
        read_arguments(self, &use);
    use.result = take_list(self);
    replace(self, &use);
    for (size_t i = 0; use.arguments && i < definition->parameters.count; i++)
        give_back_list(self, use.arguments[i].expanded);
    give_back_list(self, use.tokens);

    const token *first = use.result.items;
    expansion pushed = {first, first ? first + use.result.count : NULL, definition, use.result};
    LIST_PUSH(self->memory, &self->expansions, pushed);
    definition->is_expanding = true;
}

/* ---- Reading, with expansion ---- */

static token make_number(preprocessor *self, const token *place, uint32_t value)
{
    token number = *place;
    number.kind = TOKEN_NUMBER;
    number.name = NULL;
    number.text = arena_format(self->memory, "%u", value);
    number.length = (uint32_t)strlen(number.text);
    return number;
}

static token make_file_name(preprocessor *self, const token *place)
{
    const char *path = self->state->module->files.items[place->location.file];
    token name = {.text = path, .length = (uint32_t)strlen(path), .kind = TOKEN_STRING};
    token string = make_string(self, &name, 1, place->location);
    string.follows_space = place->follows_space;
    return string;
}

/* "defined" ( name | "(" name ")" ) */
static token read_defined(preprocessor *self, const token *keyword)
{
    token name = take(self);
    bool has_parentheses = name.kind == TOKEN_LEFT_PAREN;
    if (has_parentheses)
        name = take(self);
    if (!name.name)
        front_error(self->state, keyword->location, "'defined' needs a macro's name");
    if (has_parentheses && take(self).kind != TOKEN_RIGHT_PAREN)
        front_error(self->state, name.location, "expected ')' after this name");
    return make_number(self, keyword, macro_find(self, name.name) != NULL);
}

token macro_next(preprocessor *self)
{
    for (bool space = false;;) {
        token next = take(self);
        next.follows_space = next.follows_space || space;
        if (self->in_condition && token_is(&next, "defined"))
            return read_defined(self, &next);
        macro *definition = next.never_expands ? NULL : macro_find(self, next.name);
        if (!definition)
            return next;
        if (definition->unread)
            macro_read_predefined(self, definition);
        if (definition->kind == MACRO_LINE)
            return make_number(self, &next, next.location.line);
        if (definition->kind == MACRO_FILE)
            return make_file_name(self, &next);
        if (definition->kind == MACRO_FUNCTION && peek(self)->kind != TOKEN_LEFT_PAREN)
            return next;
        start_expansion(self, definition, &next);
        space = next.follows_space;
    }
}

void macro_expand(preprocessor *self, const token *tokens, size_t count, token_list *out)
{
    if (self->nesting++ > PREPROCESSOR_MAX_NESTING)
        front_error(self->state, tokens->location, "macro calls nest too deeply: the limit is %d",
                    PREPROCESSOR_MAX_NESTING);
    expansion floor = {.next = tokens, .end = tokens + count};
    LIST_PUSH(self->memory, &self->expansions, floor);
    for (token next = macro_next(self); next.kind != TOKEN_END; next = macro_next(self))
        LIST_PUSH(self->memory, out, next);
    self->expansions.count--;
    self->nesting--;
}
