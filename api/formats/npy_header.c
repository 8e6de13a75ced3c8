/* Parses the Python dictionary at the start of a .npy file, by recursive descent. */
#include "api/formats/npy_header.h"

#include <ctype.h>
#include <string.h>

enum { MAX_RECORD_DEPTH = 16 };

typedef struct parser {
    const char *at;
    const char *end;
    npy_header *header;
    const char *refusal; /* Set when the header is sound but its array is of no use to a kernel. */
} parser;

static bool looking_at(parser *text, const char *token)
{
    while (text->at < text->end && isspace((unsigned char)*text->at))
        text->at++;
    size_t bytes = strlen(token);
    return (size_t)(text->end - text->at) >= bytes && memcmp(text->at, token, bytes) == 0;
}

static bool accept(parser *text, const char *token)
{
    if (!looking_at(text, token))
        return false;
    text->at += strlen(token);
    return true;
}

static bool refuse(parser *text, const char *reason)
{
    text->refusal = reason;
    return false;
}

/* Gives a parser over the string's contents. */
static bool parse_string(parser *text, parser *contents)
{
    if (!accept(text, "'") && !accept(text, "\""))
        return false;
    char quote = text->at[-1];
    *contents = *text;
    for (; text->at < text->end && *text->at != quote; text->at++)
        if (*text->at == '\\' && text->at + 1 < text->end)
            text->at++;
    contents->end = text->at;
    return text->at < text->end && *text->at++ == quote;
}

static bool parse_size(parser *text, size_t *size)
{
    const char *start = text->at;
    for (*size = 0; text->at < text->end && isdigit((unsigned char)*text->at); text->at++)
        if (__builtin_mul_overflow(*size, 10, size) ||
            __builtin_add_overflow(*size, *text->at - '0', size))
            return false;
    return text->at > start;
}

/* shape: "(" { size ["L"] "," } ")", where the L is Python 2's. */
static bool parse_shape(parser *text, shape *extent)
{
    if (!accept(text, "("))
        return false;
    for (extent->rank = 0; !accept(text, ")");) {
        if (extent->rank == SHAPE_MAX_RANK - 1)
            return refuse(text, "the array has more than 31 axes");
        if (!parse_size(text, &extent->axes[extent->rank++]))
            return false;
        accept(text, "L");
        if (!accept(text, ",") && !looking_at(text, ")"))
            return false;
    }
    return true;
}

/* type: a string of byte order, kind and size, as in '<f4'. */
static bool parse_type(parser *text, char *kind, size_t *bytes)
{
    parser type;
    if (!parse_string(text, &type))
        return false;
    if (accept(&type, ">"))
        text->header->big_endian = true;
    else if (!accept(&type, "<") && !accept(&type, "|"))
        accept(&type, "=");
    if (type.at == type.end)
        return false;
    *kind = *type.at++;
    if (*kind == 'O')
        return refuse(text, "the array holds pickled Python objects; save numbers instead, as in "
                            "array.astype('float32')");
    if (!parse_size(&type, bytes))
        return false;
    return *kind != 'U' || !__builtin_mul_overflow(*bytes, 4, bytes);
}

static bool parse_description(parser *text, int depth, char *kind, size_t *bytes);

/* field: "(" (name | "(" title "," name ")") "," description ["," shape] ")" */
static bool parse_field(parser *text, int depth, size_t *bytes)
{
    parser name;
    char kind;
    shape extent = {0};
    if (!accept(text, "("))
        return false;
    bool titled = accept(text, "(");
    if (!parse_string(text, &name) ||
        (titled && !(accept(text, ",") && parse_string(text, &name) && accept(text, ")"))))
        return false;
    if (!accept(text, ",") || !parse_description(text, depth + 1, &kind, bytes))
        return false;
    if (accept(text, ",") && !parse_shape(text, &extent))
        return false;
    return accept(text, ")") && !__builtin_mul_overflow(*bytes, shape_count(&extent), bytes);
}

/* description: type | "[" { field "," } "]". NumPy lists padding as fields, so sizes add up. */
static bool parse_description(parser *text, int depth, char *kind, size_t *bytes)
{
    if (!accept(text, "["))
        return parse_type(text, kind, bytes);
    *kind = 'V';
    for (*bytes = 0; !accept(text, "]"); accept(text, ",")) {
        size_t field_bytes;
        if (depth == MAX_RECORD_DEPTH || !parse_field(text, depth, &field_bytes) ||
            __builtin_add_overflow(*bytes, field_bytes, bytes))
            return false;
    }
    return true;
}

static bool parse_item(parser *text)
{
    npy_header *header = text->header;
    header->fields = looking_at(text, "[") ? text->at : NULL;
    if (!parse_description(text, 0, &header->kind, &header->item_bytes))
        return false;
    header->fields_bytes = header->fields ? (size_t)(text->at - header->fields) : 0;
    if (header->kind == '\0' || !strchr("biufcV", header->kind))
        return refuse(text, "the array holds text, dates or times; convert it to numbers first");
    return header->item_bytes > 0;
}

/* dictionary: "{" { key ":" value "," } "}", with all three keys in any order. */
static bool parse_dictionary(parser *text)
{
    bool has_item = false;
    bool has_order = false;
    bool has_shape = false;
    if (!accept(text, "{"))
        return false;
    for (; !accept(text, "}"); accept(text, ",")) {
        parser key;
        bool parsed = false;
        if (!parse_string(text, &key) || !accept(text, ":"))
            return false;
        if (accept(&key, "descr")) {
            parsed = has_item = parse_item(text);
        } else if (accept(&key, "shape")) {
            parsed = has_shape = parse_shape(text, &text->header->shape);
        } else if (accept(&key, "fortran_order")) {
            text->header->fortran_order = accept(text, "True");
            parsed = has_order = text->header->fortran_order || accept(text, "False");
        }
        if (!parsed)
            return false;
    }
    return has_item && has_order && has_shape;
}

static bool check_data_size(const block *file, const npy_header *header, report *outcome)
{
    size_t present = file->bytes - header->data_offset;
    size_t needed;
    if (__builtin_mul_overflow(shape_count(&header->shape), header->item_bytes, &needed) ||
        needed > present)
        return REPORT_FAILURE(outcome, "the file is cut short: %zu bytes of data for the shape %s",
                              present, shape_print(&header->shape).text);
    if (needed < present)
        return REPORT_FAILURE(outcome, "%zu bytes follow the array; save one array to a file",
                              present - needed);
    return true;
}

bool npy_header_parse(const block *file, npy_header *header, report *outcome)
{
    *header = (npy_header){0};
    if (file->bytes >= 2 && memcmp(file->data, "PK", 2) == 0)
        return REPORT_FAILURE(outcome, "this is a .npz archive; save one array with numpy.save");
    if (file->bytes < 12 || memcmp(file->data, NPY_MAGIC, 6) != 0)
        return REPORT_FAILURE(outcome, "this is not a NumPy .npy file");
    unsigned version = file->data[6];
    if (version < 1 || version > 3)
        return REPORT_FAILURE(outcome, "this is version %u of .npy, not 1, 2 or 3", version);

    size_t start = version == 1 ? 10 : 12;
    uint32_t length = 0;
    memcpy(&length, file->data + 8, start - 8);
    if (length > file->bytes - start)
        return REPORT_FAILURE(outcome, "the file is cut short, within its header");
    header->data_offset = start + length;

    const char *characters = (const char *)file->data;
    parser text = {characters + start, characters + header->data_offset, header, NULL};
    if (parse_dictionary(&text))
        return check_data_size(file, header, outcome);
    if (text.refusal)
        return REPORT_FAILURE(outcome, "%s", text.refusal);
    return REPORT_FAILURE(outcome, "the .npy header is damaged at byte %td", text.at - characters);
}
