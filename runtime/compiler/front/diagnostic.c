/* Errors and warnings: the place, the cause, the source line and a caret under it. */
#include "compiler/front/preprocessor.h"

enum {
    CONTEXT_CHARACTERS = 100, /* Of a long line, on each side of the caret. */
    CAUSE_BYTES = 600         /* Leaves room for the line in an arena's message. */
};

uint16_t source_add_view(compilation *state, source_view view, ir_location cause)
{
    size_t index = state->module->files.count;
    if (index > UINT16_MAX)
        front_error(state, cause, "too many files and #line directives: the limit is %d",
                    UINT16_MAX);
    LIST_PUSH(state->memory, &state->module->files, view.name);
    LIST_PUSH(state->memory, &state->private_state->views, view);
    return (uint16_t)index;
}

static void find_line_starts(arena *memory, source_text *source)
{
    LIST_PUSH(memory, &source->line_starts, 0);
    for (uint32_t i = 0; i < source->bytes; i++) {
        bool before_line_feed = i + 1 < source->bytes && source->data[i + 1] == '\n';
        if (source->data[i] == '\n' || (source->data[i] == '\r' && !before_line_feed))
            LIST_PUSH(memory, &source->line_starts, i + 1);
    }
}

static bool is_printable(uint32_t character)
{
    return character == '\t' || (character >= ' ' && character < 0x7f) ||
           (character >= 0xa0 && character != NOT_A_CHARACTER);
}

/* Copies one character, or '?' for one that would upset a terminal or a reader of UTF-8. */
static uint32_t copy_character(text *out, const char **next, const char *end)
{
    uint32_t character = utf8_read(next, end);
    utf8_append(out, is_printable(character) ? character : '?');
    return character;
}

/* Blanks that take as much room as `character` does in a terminal. */
static const char *blanks_for(uint32_t character)
{
    if (character == '\t')
        return "\t";
    if (character >= 0x300 && character < 0x370)
        return "";
    bool is_wide = (character >= 0x2e80 && character < 0xd7a4) ||
                   (character >= 0xff01 && character < 0xff61) ||
                   (character >= 0x1f300 && character < 0x40000);
    return is_wide ? "  " : " ";
}

/* A column of 0, or one too large to be exact, gets no caret. */
static void print_line(text *out, source_text *source, int64_t line, unsigned column)
{
    if (source->line_starts.count == 0)
        find_line_starts(out->memory, source);
    if (line < 1 || line > (int64_t)source->line_starts.count || column == UINT16_MAX)
        return;
    const char *next = source->data + source->line_starts.items[line - 1];
    const char *end = source->data + source->bytes;
    text caret = {.memory = out->memory};
    unsigned first = column > CONTEXT_CHARACTERS ? column - CONTEXT_CHARACTERS : 1;
    text_print(out, "\n%s", first > 1 ? "..." : "");
    text_print(&caret, "\n%s", first > 1 ? "   " : "");
    for (unsigned at = 1; next < end && *next != '\n' && *next != '\r'; at++) {
        if (at < first) {
            utf8_read(&next, end);
        } else if (at < column) {
            text_print(&caret, "%s", blanks_for(copy_character(out, &next, end)));
        } else if (at < column + CONTEXT_CHARACTERS) {
            copy_character(out, &next, end);
        } else {
            text_print(out, "...");
            break;
        }
    }
    if (column > 0)
        text_print(out, "%s^", caret.data);
}

static const source_view *find_view(const compilation_private *sources, ir_location location)
{
    if (location.line > 0)
        return location.file < sources->views.count ? &sources->views.items[location.file] : NULL;
    for (size_t i = sources->prelude_views.count; i-- > 0;) {
        if (sources->prelude_views.items[i].line_offset < location.column)
            return &sources->prelude_views.items[i];
    }
    return NULL;
}

PRINTF_LIKE(2, 0) static void print_cause(text *out, const char *format, va_list arguments)
{
    text cause = {.memory = out->memory};
    text_print_list(&cause, format, arguments);
    const char *next = cause.data;
    const char *end = cause.data + cause.length;
    while (next < end && next - cause.data < CAUSE_BYTES)
        copy_character(out, &next, end);
    if (next < end)
        text_print(out, "...");
}

PRINTF_LIKE(4, 0)
static const char *describe(compilation *state, ir_location location, const char *severity,
                            const char *format, va_list arguments)
{
    text out = {.memory = state->memory};
    const source_view *view = find_view(state->private_state, location);
    bool in_prelude = location.line == 0;
    int64_t true_line = 0;
    if (view)
        true_line = (in_prelude ? location.column : location.line) - view->line_offset;

    if (!view)
        text_print(&out, "%s: ", state->request->name);
    else if (in_prelude)
        text_print(&out, "<prelude>/%s:%d: ", view->name, (int)true_line);
    else
        text_print(&out, "%s:%u:%u: ", view->name, location.line, location.column);
    text_print(&out, "%s: ", severity);
    print_cause(&out, format, arguments);
    if (view)
        print_line(&out, view->text, true_line, in_prelude ? 0 : location.column);
    return out.data;
}

const char *front_error_text(compilation *state, ir_location location, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = describe(state, location, "error", format, arguments);
    va_end(arguments);
    return message;
}

void front_error(compilation *state, ir_location location, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = describe(state, location, "error", format, arguments);
    va_end(arguments);
    arena_fail(state->memory, WEFT_ERROR_COMPILE, "%s", message);
}

void front_warning(compilation *state, ir_location location, const char *format, ...)
{
    bool in_prelude = location.line == 0 && location.column > 0;
    if (in_prelude || state->flags.no_warnings)
        return;
    size_t earlier = state->private_state->warning_count++;
    if (earlier == PREPROCESSOR_MAX_WARNINGS)
        text_print(&state->warnings, "%s: warning: further warnings are not shown\n",
                   state->request->name);
    if (earlier >= PREPROCESSOR_MAX_WARNINGS)
        return;

    bool fails = state->flags.warnings_are_errors;
    va_list arguments;
    va_start(arguments, format);
    const char *message = describe(state, location, fails ? "error" : "warning", format, arguments);
    va_end(arguments);
    if (fails)
        arena_fail(state->memory, WEFT_ERROR_COMPILE, "%s", message);
    text_print(&state->warnings, "%s\n", message);
}
