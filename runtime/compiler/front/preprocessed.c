/* Prints tokens so that they are read back the same, and as near to their places as can be. */
#include "compiler/front/preprocessed.h"

#include "compiler/front/preprocessor.h"

#include <string.h>

enum { MAX_BLANK_LINES = 16, MAX_COLUMN = 200 };

typedef struct printer {
    compilation *state;
    text out;
    const char *path; /* Of the line that is being printed, or NULL if it has no number. */
    uint32_t line;
    size_t line_start;
    const token *previous; /* On this line, or NULL. */
    uint16_t packing;
} printer;

const char *front_file_name(const char *path)
{
    for (const char *next = path; *next; next++)
        if (*next == '/' || *next == '\\')
            path = next + 1;
    return path;
}

static void end_line(printer *p)
{
    text_append(&p->out, "\n", 1);
    p->line++;
    p->line_start = p->out.length;
    p->previous = NULL;
}

static void begin_directive(printer *p)
{
    if (p->previous)
        end_line(p);
    p->path = NULL;
}

static void print_file_name(text *out, const char *path)
{
    text_append(out, "\"", 1);
    for (const char *next = front_file_name(path); *next; next++) {
        unsigned char byte = (unsigned char)*next;
        bool is_plain = byte >= ' ' && byte < 0x7f && byte != '"' && byte != '?';
        text_print(out, is_plain ? "%c" : "\\%03o", byte);
    }
    text_append(out, "\"", 1);
}

static void go_to_line(printer *p, ir_location place)
{
    const char *path = p->state->module->files.items[place.file];
    /* A macro's body has the place of its use, which may be lines before its last argument. */
    if (!p->path || path != p->path || place.line > p->line + MAX_BLANK_LINES ||
        place.line + MAX_BLANK_LINES < p->line) {
        begin_directive(p);
        text_print(&p->out, "#line %u ", place.line);
        print_file_name(&p->out, path);
        end_line(p);
        p->path = path;
        p->line = place.line;
    }
    while (p->line < place.line)
        end_line(p);
}

static bool is_word(const token *asked)
{
    return asked->kind <= TOKEN_STRING;
}

static bool stands_alone(const token *asked)
{
    return asked->length == 1 && strchr("()[]{},;", asked->text[0]);
}

static bool would_join(const token *first, const token *second)
{
    if (stands_alone(first) || stands_alone(second))
        return false;
    return is_word(first) == is_word(second) ||
           (first->kind == TOKEN_NUMBER && strchr(".+-", second->text[0])) ||
           (first->kind == TOKEN_DOT && second->kind == TOKEN_NUMBER);
}

/* Says whether a string is what __FILE__ gives. */
static bool names_own_file(const printer *p, const token *string)
{
    text bytes = {.memory = p->out.memory};
    token_string_value(p->state, string, &bytes);
    const char *path = p->state->module->files.items[string->location.file];
    return bytes.length == strlen(path) && bytes.length && strcmp(bytes.data, path) == 0;
}

static void print_token(printer *p, const token *next)
{
    if (next->packing != p->packing) {
        begin_directive(p);
        text_print(&p->out, "#pragma pack(%.0u)\n", next->packing);
        p->packing = next->packing;
    }
    if (next->kind == TOKEN_CONTRACT_ON || next->kind == TOKEN_CONTRACT_OFF) {
        begin_directive(p);
        text_print(&p->out, "#pragma OPENCL FP_CONTRACT %s\n",
                   next->kind == TOKEN_CONTRACT_ON ? "ON" : "OFF");
        return;
    }
    go_to_line(p, next->location);
    size_t column = p->out.length - p->line_start + 1;
    if (column < next->location.column && next->location.column < MAX_COLUMN)
        text_print(&p->out, "%*s", (int)(next->location.column - column), "");
    else if (p->previous && would_join(p->previous, next))
        text_append(&p->out, " ", 1);
    if (next->kind == TOKEN_STRING && names_own_file(p, next))
        print_file_name(&p->out, p->state->module->files.items[next->location.file]);
    else
        text_append(&p->out, next->text, next->length);
    p->previous = next;
}

/* A source may take a predefined macro's name for something else. */
static void print_undefinitions(printer *p, const token *tokens)
{
    front_request empty = {.name = "",
                           .source = "",
                           .flags = (const char *[]){"-cl-fast-relaxed-math", NULL},
                           .features = ~(weft_features)0};
    compilation *start = compilation_create(p->out.memory, &empty);
    preprocess_source(start);
    for (; tokens->kind != TOKEN_END; tokens++) {
        identifier *name = tokens->name
                               ? compilation_intern(start, tokens->name->text, tokens->name->length)
                               : NULL;
        if (name && name->macro) {
            text_print(&p->out, "#undef %s\n", name->text);
            name->macro = NULL;
        }
    }
}

const char *front_preprocess(arena *memory, const front_request *request)
{
    compilation *state = compilation_create(memory, request);
    const token *tokens = preprocess_source(state);
    printer p = {state, .out = {.memory = memory}};
    print_undefinitions(&p, tokens);
    for (; tokens->kind != TOKEN_END; tokens++)
        print_token(&p, tokens);
    end_line(&p);
    return p.out.data;
}
