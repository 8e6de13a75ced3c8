/* From bytes to preprocessing tokens.
 *
 * A file is first copied with its line ends made alike, its trigraphs replaced and its lines
 * spliced, so that every token is a plain run of bytes. The gaps that this leaves are recorded, and
 * places are worked out from them. Columns count characters. */
#include "compiler/front/preprocessor.h"

#include <string.h>

/* ---- Identifiers ---- */

static identifier **find_slot(const compilation_private *table, uint32_t hash, const char *spelling,
                              size_t length)
{
    for (size_t i = hash;; i++) {
        identifier **slot = &table->slots[i & (table->slot_count - 1)];
        if (!*slot || ((*slot)->hash == hash && (*slot)->length == length &&
                       memcmp((*slot)->text, spelling, length) == 0))
            return slot;
    }
}

static void grow_table(compilation *state)
{
    compilation_private *table = state->private_state;
    table->slot_count = table->slot_count ? 4 * table->slot_count : 1024;
    table->slots = ARENA_ARRAY(state->memory, identifier *, table->slot_count);
    for (size_t i = 0; i < state->identifiers.count; i++) {
        identifier *name = state->identifiers.items[i];
        *find_slot(table, name->hash, name->text, name->length) = name;
    }
}

identifier *compilation_intern(compilation *state, const char *spelling, size_t length)
{
    if (2 * state->identifiers.count >= state->private_state->slot_count)
        grow_table(state);
    uint32_t hash = 2166136261U;
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ (unsigned char)spelling[i]) * 16777619U;
    hash ^= hash >> 15;
    identifier **slot = find_slot(state->private_state, hash, spelling, length);
    if (!*slot) {
        if (state->identifiers.count == PREPROCESSOR_MAX_NAMES)
            arena_fail(state->memory, WEFT_ERROR_COMPILE,
                       "the program has too many different names: the limit is %d",
                       PREPROCESSOR_MAX_NAMES);
        *slot = ARENA_NEW(state->memory, identifier);
        **slot = (identifier){.text = arena_copy(state->memory, spelling, length),
                              .length = (uint32_t)length,
                              .id = (uint32_t)state->identifiers.count,
                              .hash = hash};
        LIST_PUSH(state->memory, &state->identifiers, *slot);
    }
    return *slot;
}

/* ---- Opening a text ---- */

/* The length of the line end at `next`, or 0. */
static size_t line_end_length(const char *next, const char *end)
{
    if (next == end || (*next != '\n' && *next != '\r'))
        return 0;
    return *next == '\r' && next + 1 < end && next[1] == '\n' ? 2 : 1;
}

static char trigraph_at(const char *next, const char *end)
{
    static const char thirds[] = "=(/)'<!>-";
    static const char meanings[] = "#[\\]^{|}~";
    if (end - next < 3 || next[0] != '?' || next[1] != '?')
        return 0;
    const char *third = memchr(thirds, next[2], sizeof thirds - 1);
    return third ? meanings[third - thirds] : 0;
}

/* Past the line end that follows a backslash, or NULL. Blanks between the two cannot be seen in an
 * editor, so they do not count. */
static const char *after_splice(const char *next, const char *end)
{
    while (next < end && (*next == ' ' || *next == '\t'))
        next++;
    size_t length = line_end_length(next, end);
    return length ? next + length : NULL;
}

static lexer open_text(compilation *state, const source_text *source)
{
    lexer input = {.state = state, .line = 1, .column = 1};
    char *start = arena_allocate(state->memory, source->bytes + 2, 1);
    char *out = start;
    const char *end = source->data + source->bytes;
    for (const char *next = source->data; next < end;) {
        char character = *next;
        size_t length = 1;
        lexer_gap gap = {(uint32_t)(out - start), false};
        if (character == '\r') {
            character = '\n';
            length = line_end_length(next, end);
        } else if (trigraph_at(next, end)) {
            character = trigraph_at(next, end);
            length = 3;
        }
        next += length;
        const char *resume = character == '\\' ? after_splice(next, end) : NULL;
        if (resume) {
            next = resume;
            gap.is_splice = true;
        } else {
            *out++ = character;
            gap.offset++;
        }
        if (resume || length == 3)
            LIST_PUSH(state->memory, &input.gaps, gap);
    }
    if (out == start || out[-1] != '\n')
        *out++ = '\n';
    input.start = input.next = input.located = start;
    input.end = out;
    return input;
}

static ir_location locate(lexer *input, const char *place)
{
    if (input->places == PLACES_FIXED)
        return input->fixed_location;
    for (;;) {
        while (input->gaps_passed < input->gaps.count &&
               input->start + input->gaps.items[input->gaps_passed].offset <= input->located) {
            bool is_splice = input->gaps.items[input->gaps_passed++].is_splice;
            input->line += is_splice;
            input->column = is_splice ? 1 : input->column + 2;
        }
        if (input->located >= place)
            break;
        bool ends_line = *input->located == '\n';
        input->line += ends_line;
        input->column = ends_line ? 1 : input->column + 1;
        if (*input->located & 0x80)
            utf8_read(&input->located, input->end);
        else
            input->located++;
    }
    if (input->places == PLACES_IN_PRELUDE)
        return (ir_location){0, (uint16_t)input->line, 0};
    uint16_t column = input->column < UINT16_MAX ? (uint16_t)input->column : UINT16_MAX;
    return (ir_location){input->line, column, input->file};
}

int64_t lexer_renumber(lexer *input, uint32_t line)
{
    /* The line end that was just read is not counted yet. */
    int64_t change = (int64_t)line - 1 - input->line;
    input->line = line - 1;
    locate(input, input->next);
    return change;
}

static bool looks_like_utf16(const char *data, size_t bytes)
{
    return bytes >= 2 && (memcmp(data, "\xff\xfe", 2) == 0 || memcmp(data, "\xfe\xff", 2) == 0 ||
                          (bytes >= 4 && ((!data[0] && data[1] && !data[2]) ||
                                          (data[0] && !data[1] && !data[3]))));
}

static source_text *make_source(arena *memory, const char *data, size_t bytes)
{
    size_t mark = bytes >= 3 && memcmp(data, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    source_text *source = ARENA_NEW(memory, source_text);
    source->data = bytes ? data + mark : "";
    source->bytes = bytes - mark;
    return source;
}

lexer lexer_open_file(compilation *state, const char *name, const char *data, size_t bytes,
                      ir_location cause)
{
    if (bytes > FRONT_MAX_SOURCE_BYTES)
        front_error(state, cause, "'%s' is too large: the limit is %d MiB", name,
                    FRONT_MAX_SOURCE_BYTES >> 20);
    if (looks_like_utf16(data, bytes))
        front_error(state, cause, "'%s' is saved as UTF-16 or UTF-32: save it as UTF-8", name);
    source_view view = {arena_copy(state->memory, name, strlen(name)),
                        make_source(state->memory, data, bytes), 0};
    lexer input = open_text(state, view.text);
    input.file = source_add_view(state, view, cause);
    const char *zero = input.start + strlen(input.start);
    if (zero != input.end)
        front_error(state, locate(&input, zero), "this is not a text file: it has a zero byte");
    return input;
}

lexer lexer_open_prelude(compilation *state, const prelude_file *file)
{
    compilation_private *sources = state->private_state;
    source_view view = {file->name, make_source(state->memory, file->source, file->source_bytes),
                        sources->prelude_lines};
    LIST_PUSH(state->memory, &sources->prelude_views, view);
    lexer input = open_text(state, view.text);
    input.places = PLACES_IN_PRELUDE;
    input.line += sources->prelude_lines;
    lexer to_end = input;
    sources->prelude_lines = locate(&to_end, input.end).column;
    return input;
}

lexer lexer_open_line(compilation *state, const char *line, size_t bytes, ir_location location)
{
    return (lexer){.state = state,
                   .start = line,
                   .next = line,
                   .end = line + bytes,
                   .places = PLACES_FIXED,
                   .fixed_location = location};
}

/* ---- Tokens ---- */

typedef struct punctuator {
    char spelling[5];
    token_kind kind;
} punctuator;

#define PUNCTUATOR(name, spelling) {spelling, TOKEN_##name},
static const punctuator punctuators[] = {TOKEN_PUNCTUATORS(PUNCTUATOR){"<:", TOKEN_LEFT_BRACKET},
                                         {":>", TOKEN_RIGHT_BRACKET},
                                         {"<%", TOKEN_LEFT_BRACE},
                                         {"%>", TOKEN_RIGHT_BRACE},
                                         {"%:", TOKEN_HASH},
                                         {"%:%:", TOKEN_HASH_HASH}};
#undef PUNCTUATOR

const char *token_kind_text(token_kind kind)
{
    static const char *const phrases[TOKEN_KIND_COUNT] = {[TOKEN_END] = "the end of the file",
                                                          [TOKEN_IDENTIFIER] = "a name",
                                                          [TOKEN_NUMBER] = "a number",
                                                          [TOKEN_CHARACTER] =
                                                              "a character constant",
                                                          [TOKEN_STRING] = "a string",
                                                          [TOKEN_CONTRACT_ON] = "a pragma",
                                                          [TOKEN_CONTRACT_OFF] = "a pragma",
                                                          [TOKEN_OTHER] = "a stray character",
                                                          [TOKEN_NEWLINE] = "the end of the line"};
    return phrases[kind] ? phrases[kind] : punctuators[kind - punctuators[0].kind].spelling;
}

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

/* Spaces, dashes, quotes and other symbols that come with text pasted from a document are left out,
 * so that they are reported instead of hiding in a name. */
static bool is_foreign_letter(uint32_t character)
{
    if (character < 0xc0)
        return character == 0xb5;
    return character != 0xd7 && character != 0xf7 && character != NOT_A_CHARACTER &&
           !(character >= 0x2000 && character < 0x2070) &&
           !(character >= 0x2190 && character < 0x2c00) &&
           !(character >= 0x3000 && character < 0x3004) &&
           !(character >= 0xfe00 && character < 0xff66);
}

/* Past the letter or digit at `next`, or NULL if there is none. */
static const char *after_name_character(const char *next, const char *end)
{
    char lower = (char)(*next | 0x20);
    if ((lower >= 'a' && lower <= 'z') || is_digit(*next) || *next == '_' || *next == '$')
        return next + 1;
    if (*next == '\\')
        return is_foreign_letter(universal_name_read(&next, end)) ? next : NULL;
    return (*next & 0x80) && is_foreign_letter(utf8_read(&next, end)) ? next : NULL;
}

static identifier *intern_name(compilation *state, const char *start, const char *end)
{
    if (!memchr(start, '\\', (size_t)(end - start)))
        return compilation_intern(state, start, (size_t)(end - start));
    text name = {.memory = state->memory};
    while (start < end)
        utf8_append(&name,
                    *start == '\\' ? universal_name_read(&start, end) : utf8_read(&start, end));
    return compilation_intern(state, name.data, name.length);
}

static void read_name(lexer *input, token *result)
{
    for (const char *next = input->next; next; next = after_name_character(next, input->end))
        input->next = next;
    result->kind = TOKEN_IDENTIFIER;
    result->name = intern_name(input->state, result->text, input->next);
}

static void read_number(lexer *input, token *result)
{
    for (const char *next = input->next + 1; next;) {
        input->next = next;
        bool is_sign = (*next == '+' || *next == '-') && strchr("eEpP", next[-1]);
        next = is_sign || *next == '.' ? next + 1 : after_name_character(next, input->end);
    }
    result->kind = TOKEN_NUMBER;
}

/* A quote with no partner takes the rest of its line, and is an error only if it is used. */
static void read_quoted(lexer *input, token *result)
{
    char quote = *input->next++;
    while (*input->next && *input->next != '\n' && *input->next != quote) {
        bool escapes = input->next[0] == '\\' && input->next[1] && input->next[1] != '\n';
        input->next += escapes ? 2 : 1;
    }
    result->kind = TOKEN_OTHER;
    if (*input->next == quote) {
        input->next++;
        result->kind = quote == '"' ? TOKEN_STRING : TOKEN_CHARACTER;
    }
}

_Static_assert(COUNT_OF(punctuators) <= 64, "a set of punctuators is one word");

void lexer_index_punctuators(compilation_private *table)
{
    for (size_t i = 0; i < COUNT_OF(punctuators); i++)
        table->punctuators_by_start[(unsigned char)punctuators[i].spelling[0]] |= UINT64_C(1) << i;
}

static void read_punctuator(lexer *input, token *result)
{
    uint64_t set = input->state->private_state->punctuators_by_start[(unsigned char)*input->next];
    size_t longest = 0;
    result->kind = TOKEN_OTHER;
    for (; set; set &= set - 1) {
        int i = __builtin_ctzll(set);
        const char *spelling = punctuators[i].spelling;
        size_t length = 0;
        while (spelling[length] && spelling[length] == input->next[length])
            length++;
        if (length > longest && !spelling[length]) {
            longest = length;
            result->kind = punctuators[i].kind;
        }
    }
    input->next += longest;
    if (!longest)
        utf8_read(&input->next, input->end);
}

static void skip_block_comment(lexer *input)
{
    for (const char *next = input->next + 2; next < input->end; next++) {
        if (next[0] == '*' && next[1] == '/') {
            input->next = next + 2;
            return;
        }
    }
    front_error(input->state, locate(input, input->next), "this comment is never closed");
}

/* Code from a web page has no-break spaces, and files that were joined have byte-order marks. */
static size_t blank_length(const char *next)
{
    if (!(*next & 0x80))
        return *next == ' ' || *next == '\t' || *next == '\f' || *next == '\v';
    return strncmp(next, "\xc2\xa0", 2) == 0 ? 2 : strncmp(next, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}

static token start_token(lexer *input)
{
    const char *before = input->next;
    for (;;) {
        const char *next = input->next;
        if (blank_length(next))
            input->next += blank_length(next);
        else if (next[0] == '/' && next[1] == '/')
            input->next += strcspn(next, "\n");
        else if (next[0] == '/' && next[1] == '*')
            skip_block_comment(input);
        else
            break;
    }
    /* The end of a file is shown at the end of its last line. */
    const char *place = input->next == input->end ? input->located : input->next;
    return (token){.text = input->next,
                   .location = locate(input, place),
                   .follows_space =
                       input->next != before || (before != input->start && before[-1] == '\n')};
}

token lexer_next(lexer *input)
{
    token result = start_token(input);
    const char *next = input->next;
    if (next == input->end) {
        result.kind = TOKEN_END;
    } else if (*next == '\n') {
        result.kind = TOKEN_NEWLINE;
        input->next++;
    } else if (is_digit(*next) || (*next == '.' && is_digit(next[1]))) {
        read_number(input, &result);
    } else if (after_name_character(next, input->end)) {
        read_name(input, &result);
    } else if (*next == '"' || *next == '\'') {
        read_quoted(input, &result);
    } else {
        read_punctuator(input, &result);
    }
    result.length = (uint32_t)(input->next - next);
    return result;
}

bool lexer_header_name(lexer *input, token *name)
{
    *name = start_token(input);
    if (*input->next != '"' && *input->next != '<')
        return false;
    size_t inside = strcspn(input->next + 1, *input->next == '<' ? ">\n" : "\"\n");
    if (input->next[inside + 1] == '\n')
        return false;
    name->kind = TOKEN_STRING;
    name->length = (uint32_t)inside + 2;
    input->next += name->length;
    return true;
}

void lexer_rest_of_line(lexer *input, token_list *line)
{
    line->count = 0;
    token next;
    do {
        next = lexer_next(input);
        if (next.kind == TOKEN_NEWLINE)
            next = (token){.text = "", .location = next.location, .kind = TOKEN_END};
        if (line->count == PREPROCESSOR_MAX_TOKENS)
            front_error(input->state, line->items[0].location,
                        "this directive is too long: the limit is %d tokens",
                        PREPROCESSOR_MAX_TOKENS);
        LIST_PUSH(input->state->memory, line, next);
    } while (next.kind != TOKEN_END);
}

bool token_is(const token *candidate, const char *spelling)
{
    return candidate->name && strcmp(candidate->name->text, spelling) == 0;
}

const char *tokens_text(arena *memory, const token *tokens, size_t count)
{
    text out = {.memory = memory};
    text_append(&out, "", 0);
    for (size_t i = 0; i < count; i++) {
        text_append(&out, " ", i > 0 && tokens[i].follows_space);
        text_append(&out, tokens[i].text, tokens[i].length);
    }
    return out.data;
}
