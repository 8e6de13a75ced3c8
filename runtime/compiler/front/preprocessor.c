/* The preprocessor's outer loop and its directives.
 *
 * Macro expansion pulls tokens from the open files. Directives are obeyed as they are met on the
 * way, so they may stand among a macro's arguments. */
#include "compiler/front/preprocessor.h"

#include <string.h>

typedef struct open_file {
    lexer input;
    const included_file *source;
    size_t outer_conditionals;
    bool within_line;
    bool is_marked_once;
} open_file;

typedef struct conditional {
    ir_location location;
    bool was_taken; /* One of its groups was. */
    bool has_else;
} conditional;

static open_file *current_file(const preprocessor *self)
{
    return &self->files.items[self->files.count - 1];
}

static void push_file(preprocessor *self, lexer input, const included_file *source)
{
    open_file file = {input, source, self->conditionals.count, false, false};
    LIST_PUSH(self->memory, &self->files, file);
}

static const token *read_line(preprocessor *self)
{
    lexer_rest_of_line(&current_file(self)->input, &self->line);
    return self->line.items;
}

static const token *read_expanded_line(preprocessor *self)
{
    read_line(self);
    token_list expanded = {0};
    macro_expand(self, self->line.items, self->line.count - 1, &expanded);
    LIST_PUSH(self->memory, &expanded, self->line.items[self->line.count - 1]);
    self->line = expanded;
    return expanded.items;
}

static void expect_line_end(preprocessor *self, const token *next, const token *directive)
{
    if (next->kind != TOKEN_END)
        front_warning(self->state, next->location, "the rest of this #%s is ignored",
                      directive->name->text);
}

/* ---- Conditionals ---- */

static bool opens_conditional(const token *directive)
{
    return token_is(directive, "if") || token_is(directive, "ifdef") ||
           token_is(directive, "ifndef");
}

static bool continues_conditional(const token *directive)
{
    return token_is(directive, "elif") || token_is(directive, "else") ||
           token_is(directive, "endif") || token_is(directive, "elifdef") ||
           token_is(directive, "elifndef");
}

static bool read_condition(preprocessor *self, const token *directive)
{
    const token *line = read_line(self);
    if (token_is(directive, "if") || token_is(directive, "elif"))
        return condition_evaluate(self, &self->line);
    bool is_defined = macro_find(self, macro_name(self, line)) != NULL;
    expect_line_end(self, line + 1, directive);
    return is_defined == (token_is(directive, "ifdef") || token_is(directive, "elifdef"));
}

static void check_conditionals_closed(const preprocessor *self)
{
    if (self->conditionals.count > current_file(self)->outer_conditionals)
        front_error(self->state, self->conditionals.items[self->conditionals.count - 1].location,
                    "this conditional has no #endif");
}

/* Skips to the directive that continues the innermost conditional, and gives its name. */
static token skip_group(preprocessor *self)
{
    lexer *input = &current_file(self)->input;
    for (size_t depth = 0;;) {
        token next = lexer_next(input);
        if (next.kind == TOKEN_HASH) {
            next = lexer_next(input);
            if (depth == 0 && continues_conditional(&next))
                return next;
            depth += opens_conditional(&next);
            depth -= token_is(&next, "endif");
        }
        while (next.kind != TOKEN_NEWLINE && next.kind != TOKEN_END)
            next = lexer_next(input);
        if (next.kind == TOKEN_END)
            check_conditionals_closed(self);
    }
}

/* Obeys an #elif, #else or #endif, and says whether the lines after it count. */
static bool continue_conditional(preprocessor *self, const token *directive)
{
    const char *name = directive->name->text;
    if (self->conditionals.count == current_file(self)->outer_conditionals)
        front_error(self->state, directive->location, "this #%s has no #if", name);
    if (token_is(directive, "endif")) {
        expect_line_end(self, read_line(self), directive);
        self->conditionals.count--;
        return true;
    }
    conditional *open = &self->conditionals.items[self->conditionals.count - 1];
    if (open->has_else)
        front_error(self->state, directive->location, "this #%s comes after the #else", name);
    open->has_else = token_is(directive, "else");
    bool is_taken = !open->was_taken;
    if (open->has_else)
        expect_line_end(self, read_line(self), directive);
    else if (open->was_taken)
        read_line(self);
    else
        is_taken = read_condition(self, directive);
    open->was_taken = open->was_taken || is_taken;
    return is_taken;
}

static void obey_conditional(preprocessor *self, token directive)
{
    bool is_taken = false;
    if (opens_conditional(&directive)) {
        is_taken = read_condition(self, &directive);
        conditional opened = {directive.location, is_taken, false};
        LIST_PUSH(self->memory, &self->conditionals, opened);
    } else {
        is_taken = continue_conditional(self, &directive);
    }
    while (!is_taken) {
        directive = skip_group(self);
        is_taken = continue_conditional(self, &directive);
    }
}

/* ---- #include and #line ---- */

static token read_header_name(preprocessor *self, const token *directive)
{
    token name;
    if (lexer_header_name(&current_file(self)->input, &name)) {
        expect_line_end(self, read_line(self), directive);
        return name;
    }
    const token *line = read_expanded_line(self);
    size_t count = self->line.count - 1;
    bool is_quoted = count == 1 && line[0].kind == TOKEN_STRING;
    if (!is_quoted &&
        !(count > 1 && line[0].kind == TOKEN_LESS && line[count - 1].kind == TOKEN_GREATER))
        front_error(self->state, line[0].location, "expected \"file\" or <file> after #include");
    name.text = tokens_text(self->memory, line, count);
    name.length = (uint32_t)strlen(name.text);
    return name;
}

static void obey_include(preprocessor *self, const token *directive)
{
    token name = read_header_name(self, directive);
    const included_file *file = include_read(self, &name, current_file(self)->source->path);
    if (!file)
        return;
    if (self->files.count > PREPROCESSOR_MAX_INCLUDE_DEPTH)
        front_error(self->state, name.location,
                    "#include nests too deeply: the limit is %d. Does '%s' include itself?",
                    PREPROCESSOR_MAX_INCLUDE_DEPTH, file->path);
    push_file(self,
              lexer_open_file(self->state, file->path, file->data, file->bytes, name.location),
              file);
}

static uint32_t line_number(preprocessor *self, const token *number)
{
    uint64_t value = number->kind == TOKEN_NUMBER ? 0 : UINT64_MAX;
    for (size_t i = 0; i < number->length && value <= INT32_MAX; i++) {
        unsigned digit = digit_value(number->text[i]);
        value = digit < 10 ? value * 10 + digit : UINT64_MAX;
    }
    if (value > INT32_MAX)
        front_error(self->state, number->location, "expected a line number, at most %d", INT32_MAX);
    /* Other preprocessors write a 0, which to the IR means no place. */
    return value ? (uint32_t)value : 1;
}

/* Renumbers the lines after the one that was just read. */
static void renumber(preprocessor *self, const token *number, const token *name)
{
    lexer *input = &current_file(self)->input;
    source_view view = self->state->private_state->views.items[input->file];
    uint32_t line = line_number(self, number);
    if (name->kind == TOKEN_STRING) {
        text bytes = {.memory = self->memory};
        token_string_value(self->state, name, &bytes);
        view.name = bytes.data;
    } else if (name->kind != TOKEN_END) {
        front_error(self->state, name->location, "expected a file's name in quotes");
    }
    view.line_offset += lexer_renumber(input, line);
    input->file = source_add_view(self->state, view, number->location);
}

/* ---- Pragmas ---- */

static void check_extension_pragma(preprocessor *self, const token *name)
{
    if (!name->name || name[1].kind != TOKEN_COLON ||
        !(token_is(name + 2, "enable") || token_is(name + 2, "disable")))
        front_warning(self->state, name->location,
                      "this pragma is ignored: expected 'name : enable' or 'name : disable'");
    else if (token_is(name + 2, "enable") && !token_is(name, "all") &&
             !macro_find(self, name->name))
        front_warning(self->state, name->location, "the extension '%s' is not available",
                      name->name->text);
}

static void mark_once(preprocessor *self, open_file *file)
{
    if (!file->is_marked_once)
        include_mark_once(self, file->source);
    file->is_marked_once = true;
}

static const token *read_packing(preprocessor *self, const token *number)
{
    static const char *const spellings[] = {"1", "2", "4", "8", "16"};
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        if (number->length == strlen(spellings[i]) &&
            memcmp(number->text, spellings[i], number->length) == 0) {
            self->packing = (uint16_t)(1U << i);
            return number + 1;
        }
    }
    front_error(self->state, number->location, "expected an alignment of 1, 2, 4, 8 or 16");
}

/* "pack" "(" (number | "push" ("," number)? | "pop")? ")" */
static void obey_pack_pragma(preprocessor *self, const token *next)
{
    if (next->kind != TOKEN_LEFT_PAREN)
        front_error(self->state, next->location, "expected '(' after 'pack'");
    next++;
    if (token_is(next, "push")) {
        LIST_PUSH(self->memory, &self->pushed_packings, self->packing);
        next = next[1].kind == TOKEN_COMMA ? read_packing(self, next + 2) : next + 1;
    } else if (token_is(next, "pop")) {
        if (!self->pushed_packings.count)
            front_error(self->state, next->location, "this pop has no push before it");
        self->packing = self->pushed_packings.items[--self->pushed_packings.count];
        next++;
    } else if (next->kind == TOKEN_RIGHT_PAREN) {
        self->packing = 0;
    } else {
        next = read_packing(self, next);
    }
    if (next->kind != TOKEN_RIGHT_PAREN)
        front_error(self->state, next->location, "expected ')' to end '#pragma pack'");
}

/* Says whether the pragma leaves a token, and gives it in `out`. */
static bool obey_pragma(preprocessor *self, const token *line, token *out)
{
    bool is_standard = token_is(line, "OPENCL") || token_is(line, "STDC");
    if (is_standard && token_is(line + 1, "FP_CONTRACT")) {
        bool is_off = token_is(line + 2, "OFF");
        if (!is_off && !token_is(line + 2, "ON") && !token_is(line + 2, "DEFAULT"))
            front_error(self->state, line[2].location, "expected ON, OFF or DEFAULT");
        *out = line[1];
        out->kind = is_off ? TOKEN_CONTRACT_OFF : TOKEN_CONTRACT_ON;
        out->name = NULL;
        return true;
    }
    if (is_standard && token_is(line + 1, "EXTENSION"))
        check_extension_pragma(self, line + 2);
    else if (token_is(line, "pack"))
        obey_pack_pragma(self, line + 1);
    else if (token_is(line, "once"))
        mark_once(self, current_file(self));
    else if (line->kind != TOKEN_END && !token_is(line, "unroll") && !token_is(line, "nounroll"))
        front_warning(self->state, line->location, "this pragma is unknown, and is ignored");
    return false;
}

/* "_Pragma" "(" string ")" */
static bool obey_pragma_operator(preprocessor *self, token *keyword)
{
    bool is_open = macro_next(self).kind == TOKEN_LEFT_PAREN;
    token string = macro_next(self);
    if (!is_open || string.kind != TOKEN_STRING || macro_next(self).kind != TOKEN_RIGHT_PAREN)
        front_error(self->state, keyword->location, "_Pragma takes one string in parentheses");
    char *inside = arena_allocate(self->memory, string.length, 1);
    size_t length = 0;
    for (const char *next = string.text + 1; next < string.text + string.length - 1; next++) {
        next += next[0] == '\\' && (next[1] == '\\' || next[1] == '"');
        inside[length++] = *next;
    }
    lexer input = lexer_open_line(self->state, inside, length, keyword->location);
    lexer_rest_of_line(&input, &self->line);
    return obey_pragma(self, self->line.items, keyword);
}

/* ---- The outer loop ---- */

static void obey_message(preprocessor *self, const token *directive)
{
    const token *line = read_line(self);
    const char *message = tokens_text(self->memory, line, self->line.count - 1);
    if (token_is(directive, "error"))
        front_error(self->state, directive->location, "#error %s", message);
    front_warning(self->state, directive->location, "#warning %s", message);
}

/* Reads what follows a '#'. Says whether that leaves a token, and gives it in `out`. */
static bool obey_directive(preprocessor *self, token *out)
{
    token directive = lexer_next(&current_file(self)->input);
    if (token_is(&directive, "define")) {
        read_line(self);
        macro_define(self, &self->line);
    } else if (token_is(&directive, "undef")) {
        const token *line = read_line(self);
        macro_name(self, line)->macro = NULL;
        expect_line_end(self, line + 1, &directive);
    } else if (opens_conditional(&directive) || continues_conditional(&directive)) {
        obey_conditional(self, directive);
    } else if (token_is(&directive, "include")) {
        obey_include(self, &directive);
    } else if (token_is(&directive, "pragma")) {
        return obey_pragma(self, read_line(self), out);
    } else if (token_is(&directive, "error") || token_is(&directive, "warning")) {
        obey_message(self, &directive);
    } else if (token_is(&directive, "line")) {
        const token *line = read_expanded_line(self);
        renumber(self, line, line + (line->kind != TOKEN_END));
    } else if (directive.kind == TOKEN_NUMBER) {
        renumber(self, &directive, read_line(self));
    } else if (directive.kind != TOKEN_NEWLINE) {
        front_error(self->state, directive.location, "there is no directive '#%.*s'",
                    (int)directive.length, directive.text);
    }
    return false;
}

static token read_from_files(preprocessor *self)
{
    for (;;) {
        open_file *file = current_file(self);
        token next = lexer_next(&file->input);
        if (next.kind == TOKEN_NEWLINE) {
            file->within_line = false;
        } else if (next.kind == TOKEN_END) {
            check_conditionals_closed(self);
            if (self->files.count == 1)
                return next;
            self->files.count--;
        } else if (next.kind == TOKEN_HASH && !file->within_line) {
            if (obey_directive(self, &next))
                return next;
        } else {
            file->within_line = true;
            return next;
        }
    }
}

const token *preprocessor_peek(preprocessor *self)
{
    if (!self->has_peeked) {
        self->peeked = read_from_files(self);
        self->has_peeked = true;
    }
    return &self->peeked;
}

static _Noreturn void fail_stray(const preprocessor *self, const token *stray)
{
    const char *next = stray->text;
    uint32_t character = utf8_read(&next, stray->text + stray->length);
    if (character == '"' || character == '\'')
        front_error(self->state, stray->location, "this %c is not closed on its line",
                    (char)character);
    if (character == NOT_A_CHARACTER)
        front_error(self->state, stray->location, "the byte 0x%02X is not valid UTF-8",
                    (unsigned char)stray->text[0]);
    front_error(self->state, stray->location, "the character '%.*s' (U+%04X) has no meaning here",
                (int)stray->length, stray->text, character);
}

static const token *run(preprocessor *self)
{
    const identifier *pragma = compilation_intern(self->state, "_Pragma", strlen("_Pragma"));
    token_list out = {0};
    token next;
    do {
        next = macro_next(self);
        if (next.kind == TOKEN_OTHER)
            fail_stray(self, &next);
        if (next.name == pragma && !obey_pragma_operator(self, &next))
            continue;
        if (out.count == PREPROCESSOR_MAX_TOKENS)
            front_error(self->state, next.location,
                        "the program is too long: the limit is %d tokens", PREPROCESSOR_MAX_TOKENS);
        next.packing = self->packing;
        LIST_PUSH(self->memory, &out, next);
    } while (next.kind != TOKEN_END);
    return out.items;
}

static preprocessor *start(compilation *state, lexer input, included_file source)
{
    preprocessor *self = ARENA_NEW(state->memory, preprocessor);
    self->state = state;
    self->memory = state->memory;
    self->total_bytes = source.bytes;
    push_file(self, input, arena_copy(state->memory, &source, sizeof source));
    macro_predefine(self, input.places == PLACES_IN_PRELUDE);
    return self;
}

const token *preprocess_source(compilation *state)
{
    const front_request *request = state->request;
    included_file source = {request->name, request->source, request->source_bytes};
    preprocessor *self = start(
        state, lexer_open_file(state, source.path, source.data, source.bytes, NO_LOCATION), source);
    const text *flags = &state->private_state->flag_directives;
    if (flags->length > 0)
        push_file(self, lexer_open_file(state, "<flags>", flags->data, flags->length, NO_LOCATION),
                  current_file(self)->source);
    return run(self);
}

const token *preprocess_prelude(compilation *state, const prelude_file *file)
{
    included_file source = {file->name, file->source, file->source_bytes};
    return run(start(state, lexer_open_prelude(state, file), source));
}
