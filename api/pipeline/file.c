/* From text to a document, and its version, sources, buffers and scalars. */
#include "api/pipeline/reader.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *pipeline_routine_name(const char *name)
{
    size_t length = strlen(PIPELINE_LIBRARY_PREFIX);
    return strncmp(name, PIPELINE_LIBRARY_PREFIX, length) == 0 ? name + length : NULL;
}

/* ---- The document ---- */

/* What to do about the mistakes that people make most, or "". The parser stops just after the
 * character at fault. */
static const char *advise(const json_error_t *error, const char *text)
{
    if (json_error_code(error) == json_error_invalid_utf8)
        return "; save the file as UTF-8";
    if (json_error_code(error) != json_error_invalid_syntax || error->position < 1)
        return "";
    const char *last = text + error->position - 1;
    if (strstr(error->text, "invalid escape"))
        return "; write a path with '/', or double each '\\'";
    if (strstr(error->text, "'NaN'") || strstr(error->text, "'Infinity'"))
        return "; JSON has no such number, so write \"+nan\" or \"+inf\"";
    if (*last == '/' || *last == '#')
        return "; JSON has no comments, but any object may have a \"comment\"";
    if (*last != '}' && *last != ']')
        return "";
    while (last > text && strchr(" \t\r\n", *--last))
        continue;
    return *last == ',' ? "; remove the comma before it" : "";
}

static bool parse(pipeline_file *file, const block *text, report *outcome)
{
    const char *start = (const char *)text->data;
    size_t bytes = text->bytes;
    if (bytes > PIPELINE_MAX_BYTES)
        return REPORT_FAILURE(outcome, "a pipeline file may have at most %d MiB",
                              PIPELINE_MAX_BYTES >> 20);
    if (bytes >= 2 && (memcmp(start, "\xff\xfe", 2) == 0 || memcmp(start, "\xfe\xff", 2) == 0))
        return REPORT_FAILURE(outcome, "it is UTF-16; save it as UTF-8");
    size_t mark = bytes >= 3 && memcmp(start, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    json_error_t error;
    file->document = json_loadb(start + mark, bytes - mark, JSON_REJECT_DUPLICATES, &error);
    return file->document || REPORT_FAILURE(outcome, "line %d, column %d: %s%s", error.line,
                                            error.column, error.text, advise(&error, start + mark));
}

static bool check_version(json_t *document, report *outcome)
{
    json_t *version = json_object_get(document, "version");
    if (!version)
        return REPORT_FAILURE(outcome,
                              "\"version\" is missing: a pipeline file is an object with "
                              "\"version\": %d",
                              PIPELINE_VERSION);
    double value = json_number_value(version);
    if (value > PIPELINE_VERSION)
        return REPORT_FAILURE(outcome, "version %.0f needs a newer Weft: this one reads version %d",
                              value, PIPELINE_VERSION);
    return value == PIPELINE_VERSION ||
           REPORT_FAILURE(outcome, "\"version\" must be the number %d", PIPELINE_VERSION);
}

static bool read_sources(pipeline_file *file, report *outcome)
{
    json_t *list = json_object_get(file->document, "sources");
    if (list && (!json_is_array(list) || json_array_size(list) > PIPELINE_MAX_SOURCES))
        return REPORT_FAILURE(outcome, "expected a list of at most %d paths", PIPELINE_MAX_SOURCES);
    while (file->source_count < json_array_size(list)) {
        const char *path = json_string_value(json_array_get(list, file->source_count));
        if (!path || !*path)
            return REPORT_FAILURE(outcome, "entry %zu is not a path", file->source_count + 1);
        if (pipeline_routine_name(path))
            return REPORT_FAILURE(
                outcome, "the library needs no entry: a stage may just name \"%.80s\"", path);
        file->sources[file->source_count++] = path;
    }
    return true;
}

/* ---- Buffers and scalars ---- */

static bool parse_type(const char *name, element *kind, report *outcome)
{
    static const uint32_t lane_counts[] = {1, 2, 3, 4, 8, 16};
    if (strncmp(name, "struct:", 7) == 0) {
        uint32_t bytes = 0;
        if (scalar_parse(WEFT_TYPE_UINT, &bytes, name + 7) != SCALAR_EXACT || bytes == 0)
            return REPORT_FAILURE(outcome, "a struct's type gives its bytes, as in \"struct:16\"");
        *kind = (element){WEFT_TYPE_BYTES, 1, bytes};
        return true;
    }
    guess search = {.wrong = name};
    for (weft_type type = WEFT_TYPE_CHAR; type <= WEFT_TYPE_DOUBLE; type++) {
        for (size_t index = 0; index < sizeof lane_counts / sizeof *lane_counts; index++) {
            uint32_t lanes = lane_counts[index];
            *kind = (element){type, lanes, scalar_bytes(type) * (lanes == 3 ? 4 : lanes)};
            if (strcmp(name, element_name(*kind).text) == 0)
                return true;
        }
        guess_offer(&search, scalar_name(type));
    }
    guess_report(&search, "type", outcome);
    return false;
}

static bool read_role(pipeline_symbol *buffer, report *outcome)
{
    static const char *const names[] = {[WEFT_ROLE_TEMPORARY] = "temporary",
                                        [WEFT_ROLE_INPUT] = "input",
                                        [WEFT_ROLE_OUTPUT] = "output",
                                        [WEFT_ROLE_ZEROED] = "zeroed"};
    guess search = {0};
    if (!reader_text(buffer->entry, "role", false, &search.wrong, outcome))
        return false;
    for (buffer->role = WEFT_ROLE_TEMPORARY; buffer->role <= WEFT_ROLE_ZEROED; buffer->role++) {
        if (!search.wrong || strcmp(search.wrong, names[buffer->role]) == 0)
            return true;
        guess_offer(&search, names[buffer->role]);
    }
    guess_report(&search, "role", outcome);
    return false;
}

static bool is_external(const pipeline_symbol *symbol)
{
    return symbol->role == WEFT_ROLE_INPUT || symbol->role == WEFT_ROLE_OUTPUT;
}

static bool read_buffer(pipeline_symbol *buffer, report *outcome)
{
    static const char *const keys[] = {"type", "role", "like", "shape", NULL};
    const char *like;
    if (!reader_check_keys(buffer->entry, keys, outcome) || !read_role(buffer, outcome) ||
        !reader_text(buffer->entry, "like", false, &like, outcome))
        return false;
    bool has_shape = json_object_get(buffer->entry, "shape");
    if (like && has_shape)
        return REPORT_FAILURE(outcome, "give \"like\" or \"shape\", not both");
    if (!like && !has_shape && !is_external(buffer))
        return REPORT_FAILURE(outcome, "a temporary needs \"like\" or \"shape\"");
    return true;
}

static bool read_symbol(pipeline_symbol *symbol, report *outcome)
{
    static const char *const scalar_keys[] = {"type", "default", NULL};
    weft_parameter *parameter = &symbol->parameter;
    bool is_buffer = parameter->kind == WEFT_ARG_BUFFER;
    const char *type;
    element kind;
    if (!reader_is_name(parameter->name) || strlen(parameter->name) > PIPELINE_MAX_NAME_BYTES)
        return REPORT_FAILURE(outcome,
                              "a name has 1 to %d ASCII letters, digits and underscores, and does "
                              "not start with a digit",
                              PIPELINE_MAX_NAME_BYTES);
    if (!(is_buffer ? read_buffer(symbol, outcome)
                    : reader_check_keys(symbol->entry, scalar_keys, outcome)) ||
        !reader_text(symbol->entry, "type", true, &type, outcome) ||
        !parse_type(type, &kind, outcome))
        return false;
    bool is_input = symbol->role == WEFT_ROLE_INPUT;
    snprintf(symbol->type_name, sizeof symbol->type_name, "%s%s%s%s", is_buffer ? "global " : "",
             is_buffer && is_input ? "const " : "", element_name(kind).text, is_buffer ? " *" : "");
    parameter->type_name = symbol->type_name;
    parameter->type = kind.type;
    parameter->lanes = kind.lanes;
    parameter->bytes = kind.bytes;
    parameter->access = is_input ? WEFT_ACCESS_READ : WEFT_ACCESS_READ_WRITE;
    return true;
}

static bool read_symbols(pipeline_file *file, json_t *table, weft_arg_kind kind, report *outcome)
{
    const char *noun = kind == WEFT_ARG_BUFFER ? "buffer" : "scalar";
    if (table && !json_is_object(table))
        return REPORT_FAILURE(outcome, "\"%ss\" must be an object, with a key for each", noun);
    for (void *at = json_object_iter(table); at; at = json_object_iter_next(table, at)) {
        const char *name = json_object_iter_key(at);
        pipeline_symbol *symbol = &file->symbols[file->symbol_count];
        *symbol = (pipeline_symbol){{sizeof symbol->parameter, name, .kind = kind},
                                    .role = WEFT_ROLE_INPUT,
                                    .entry = json_object_iter_value(at)};
        if (!WITHIN(read_symbol(symbol, outcome), outcome, "%s '%.80s'", noun, name))
            return false;
        if (json_object_get(file->numbers, name))
            return REPORT_FAILURE(outcome, "'%s' names both a buffer and a scalar", name);
        if (json_object_set_new(file->numbers, name, json_integer(file->symbol_count++)) != 0)
            return REPORT_FAILURE(outcome, "not enough memory");
        if (is_external(symbol))
            file->parameters[file->signature.parameter_count++] = &symbol->parameter;
    }
    return true;
}

static bool read_names(pipeline_file *file, report *outcome)
{
    json_t *buffers = json_object_get(file->document, "buffers");
    json_t *scalars = json_object_get(file->document, "scalars");
    size_t count = json_object_size(buffers) + json_object_size(scalars);
    if (count > PIPELINE_MAX_NAMES)
        return REPORT_FAILURE(outcome, "a pipeline may have at most %d buffers and scalars",
                              PIPELINE_MAX_NAMES);
    file->numbers = json_object();
    file->symbols = calloc(count + 1, sizeof *file->symbols);
    file->parameters = calloc(count + 1, sizeof *file->parameters);
    file->signature.parameters = file->parameters;
    if (!file->numbers || !file->symbols || !file->parameters)
        return REPORT_FAILURE(outcome, "not enough memory");
    return read_symbols(file, buffers, WEFT_ARG_BUFFER, outcome) &&
           read_symbols(file, scalars, WEFT_ARG_VALUE, outcome);
}

bool pipeline_file_read(pipeline_file *file, const char *name, const block *text, report *outcome)
{
    static const char *const keys[] = {"version", "sources", "buffers", "scalars", "stages", NULL};
    *file = (pipeline_file){.signature = {sizeof file->signature, name, .refusal = ""}};
    /* The version comes first, since a newer file may have keys that are unknown here. */
    return parse(file, text, outcome) && check_version(file->document, outcome) &&
           reader_check_keys(file->document, keys, outcome) &&
           WITHIN(read_sources(file, outcome), outcome, "\"sources\"") && read_names(file, outcome);
}

static const pipeline_symbol *symbol_named(const pipeline_file *file, const char *name)
{
    return &file->symbols[json_integer_value(json_object_get(file->numbers, name))];
}

json_t *pipeline_file_default(const pipeline_file *file, const char *name)
{
    return json_object_get(symbol_named(file, name)->entry, "default");
}

bool pipeline_file_is_optional(const pipeline_file *file, const char *name)
{
    const pipeline_symbol *symbol = symbol_named(file, name);
    if (symbol->role == WEFT_ROLE_OUTPUT)
        return json_object_get(symbol->entry, "like") || json_object_get(symbol->entry, "shape");
    return pipeline_file_default(file, name);
}

void pipeline_file_free(pipeline_file *file)
{
    for (size_t index = 0; index < file->symbol_count; index++)
        array_free(&file->symbols[index].own);
    free(file->symbols);
    free(file->parameters);
    json_decref(file->numbers);
    json_decref(file->document);
    *file = (pipeline_file){0};
}
