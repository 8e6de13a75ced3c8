/* Prints the host's types: numbers and buffers, which all generated headers share, and structs.
 *
 * A struct is printed plainly where C lays it out as the kernel does. Otherwise it gets padding, an
 * alignment or packing. Assertions check the result, or the application's own definition. */
#include "api/compile/types.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct host_type {
    struct host_type *next;
    const weft_record *record; /* Or NULL. */
    size_t alignment;          /* Of a record, as it is printed. */
    char *name;
} host_type;

static const struct {
    const char *name, *host, *constant;
    size_t bytes;
} numbers[] = {
    [WEFT_TYPE_BYTES] = {"", "", "WEFT_TYPE_BYTES", 1},
    [WEFT_TYPE_CHAR] = {"char", "int8_t", "WEFT_TYPE_CHAR", 1},
    [WEFT_TYPE_UCHAR] = {"uchar", "uint8_t", "WEFT_TYPE_UCHAR", 1},
    [WEFT_TYPE_SHORT] = {"short", "int16_t", "WEFT_TYPE_SHORT", 2},
    [WEFT_TYPE_USHORT] = {"ushort", "uint16_t", "WEFT_TYPE_USHORT", 2},
    [WEFT_TYPE_INT] = {"int", "int32_t", "WEFT_TYPE_INT", 4},
    [WEFT_TYPE_UINT] = {"uint", "uint32_t", "WEFT_TYPE_UINT", 4},
    [WEFT_TYPE_LONG] = {"long", "int64_t", "WEFT_TYPE_LONG", 8},
    [WEFT_TYPE_ULONG] = {"ulong", "uint64_t", "WEFT_TYPE_ULONG", 8},
    [WEFT_TYPE_HALF] = {"half", "weft_half", "WEFT_TYPE_HALF", 2},
    [WEFT_TYPE_BFLOAT16] = {"bfloat16", "weft_bfloat16", "WEFT_TYPE_BFLOAT16", 2},
    [WEFT_TYPE_FLOAT] = {"float", "float", "WEFT_TYPE_FLOAT", 4},
    [WEFT_TYPE_DOUBLE] = {"double", "double", "WEFT_TYPE_DOUBLE", 8},
};

const char *host_type_constant(weft_type type)
{
    return numbers[type].constant;
}

/* ---- Names ---- */

/* Adds a type with that name, unless there is one. A failure gives a name that will not be used. */
PRINTF_LIKE(3)
static const char *add_name(host_types *types, host_type **added, const char *pattern, ...)
{
    char *name = NULL;
    va_list values;
    va_start(values, pattern);
    int length = vasprintf(&name, pattern, values);
    va_end(values);
    *added = NULL;
    for (const host_type *each = types->first; each && length >= 0; each = each->next) {
        if (strcmp(each->name, name) == 0) {
            free(name);
            return each->name;
        }
    }
    *added = length < 0 ? NULL : malloc(sizeof **added);
    if (!*added) {
        free(length < 0 ? NULL : name);
        types->out->has_failed = true;
        return "";
    }
    **added = (host_type){.next = types->first, .alignment = 1, .name = name};
    types->first = *added;
    return name;
}

void host_types_free(host_types *types)
{
    for (host_type *each = types->first, *next; each; each = next) {
        next = each->next;
        free(each->name);
        free(each);
    }
    types->first = NULL;
}

void host_types_reserve(host_types *types, const char *start, const char *end)
{
    host_type *added;
    add_name(types, &added, "%s_%s%s", types->prefix, start, end);
}

/* Whether a struct called `stem` would bring the name `whole` with it. */
static bool brings(const char *stem, const char *whole)
{
    size_t length = strlen(stem);
    if (strncmp(whole, stem, length) != 0)
        return false;
    const char *rest = whole + length;
    return !*rest || strcmp(rest, "_buffer") == 0 || strcmp(rest, "_buffer_create") == 0 ||
           strcmp(rest, "_buffer_wrap") == 0;
}

/* Whether a struct called PREFIX_STEM would meet another of the header's names. */
static bool is_taken(const host_types *types, const char *stem)
{
    size_t length = strlen(types->prefix);
    for (const host_type *each = types->first; each; each = each->next) {
        if (strncmp(each->name, types->prefix, length) != 0 || each->name[length] != '_')
            continue;
        const char *other = each->name + length + 1;
        if (brings(stem, other) || (each->record && brings(other, stem)))
            return true;
    }
    return false;
}

/* ---- Numbers ---- */

static void begin_shared(host_types *types, const char *name)
{
    generated_print(types->out, "#ifndef WEFT_DEFINES_%s\n#define WEFT_DEFINES_%s\n", name, name);
}

static size_t number_bytes(weft_type type, uint32_t lanes)
{
    return numbers[type].bytes * (lanes == 3 ? 4 : lanes);
}

static const char *define_scalar(host_types *types, weft_type type)
{
    const char *name = numbers[type].host;
    host_type *added = NULL;
    if (type == WEFT_TYPE_HALF || type == WEFT_TYPE_BFLOAT16)
        add_name(types, &added, "%s", name);
    if (added) {
        begin_shared(types, name);
        generated_print(types->out, "typedef struct %s {\n    uint16_t bits;\n} %s;\n#endif\n\n",
                        name, name);
    }
    return name;
}

static const char *define_number(host_types *types, weft_type type, uint32_t lanes)
{
    const char *item = define_scalar(types, type);
    if (lanes == 1)
        return item;
    host_type *added = NULL;
    const char *name = add_name(types, &added, "weft_%s%s%" PRIu32, numbers[type].name,
                                type == WEFT_TYPE_BFLOAT16 ? "x" : "", lanes);
    if (added) {
        begin_shared(types, name);
        generated_print(types->out,
                        "typedef struct %s {\n    WEFT_ALIGNED(%zu) %s s[%" PRIu32
                        "];\n} %s;\n#endif\n\n",
                        name, number_bytes(type, lanes), item, lanes == 3 ? 4 : lanes, name);
    }
    return name;
}

/* ---- Structs and unions ---- */

static const host_type *find_record(const host_types *types, const weft_record *record)
{
    static const host_type lost = {.alignment = 1, .name = ""};
    for (const host_type *each = types->first; each; each = each->next)
        if (each->record == record)
            return each;
    return &lost;
}

static size_t field_bytes(const weft_field *field)
{
    size_t bytes = field->record ? field->record->bytes : number_bytes(field->type, field->lanes);
    for (size_t i = 0; i < field->length_count; i++)
        bytes *= field->lengths[i];
    return bytes;
}

static size_t field_alignment(const host_types *types, const weft_field *field)
{
    if (!field->record)
        return number_bytes(field->type, field->lanes);
    return *field->name ? find_record(types, field->record)->alignment : field->record->alignment;
}

static bool needs_packing(const host_types *types, const weft_record *record)
{
    for (size_t i = 0; i < record->field_count; i++) {
        const weft_field *field = record->fields[i];
        size_t alignment = field_alignment(types, field);
        if (field->offset % alignment || alignment > record->alignment ||
            (!*field->name && needs_packing(types, field->record)))
            return true;
    }
    return false;
}

static size_t round_up(size_t value, size_t alignment)
{
    return (value + alignment - 1) / alignment * alignment;
}

typedef struct record_printer {
    host_types *types;
    bool is_packed;
    unsigned paddings;
} record_printer;

static void print_padding(record_printer *p, int indent, size_t bytes)
{
    generated_print(p->types->out, "%*suint8_t weft_padding%u[%zu];\n", indent, "", p->paddings++,
                    bytes);
}

static void print_fields(record_printer *p, const weft_record *record, int indent);

/* `alignment` is 0 unless the field must raise that of its record. */
static void print_field(record_printer *p, const weft_field *field, size_t alignment, int indent)
{
    generated *out = p->types->out;
    generated_print(out, "%*s", indent, "");
    if (!*field->name) {
        generated_print(out, "WEFT_ANONYMOUS %s {\n", field->record->is_union ? "union" : "struct");
        print_fields(p, field->record, indent + 4);
        generated_print(out, "%*s};\n", indent, "");
        return;
    }
    if (alignment)
        generated_print(out, "WEFT_ALIGNED(%zu) ", alignment);
    generated_print(out, "%s %s%s",
                    field->record ? find_record(p->types, field->record)->name
                                  : define_number(p->types, field->type, field->lanes),
                    field->name, name_suffix(field->name));
    for (size_t i = 0; i < field->length_count; i++)
        generated_print(out, "[%" PRIu64 "]", field->lengths[i]);
    generated_print(out, ";\n");
}

/* The alignment that the record gets from its fields' types alone. */
static size_t natural_alignment(const host_types *types, const weft_record *record)
{
    size_t most = 1;
    for (size_t i = 0; i < record->field_count; i++) {
        size_t own = field_bytes(record->fields[i]) ? field_alignment(types, record->fields[i]) : 1;
        most = own > most ? own : most;
    }
    return most;
}

/* C++ has no flexible arrays, so a field with no bytes is left out. */
static void print_fields(record_printer *p, const weft_record *record, int indent)
{
    size_t end = 0, alignment = p->is_packed ? 1 : natural_alignment(p->types, record);
    for (size_t i = 0; i < record->field_count; i++) {
        const weft_field *field = record->fields[i];
        if (!field_bytes(field))
            continue;
        size_t own = p->is_packed ? 1 : field_alignment(p->types, field);
        if (!record->is_union && field->offset != round_up(end, own))
            print_padding(p, indent, field->offset - end);
        bool raises = !p->is_packed && alignment < record->alignment && *field->name &&
                      field->offset % record->alignment == 0;
        print_field(p, field, raises ? record->alignment : 0, indent);
        alignment = raises ? record->alignment : alignment;
        if (end < field->offset + field_bytes(field))
            end = field->offset + field_bytes(field);
    }
    if (round_up(end, alignment) < record->bytes)
        print_padding(p, indent, record->is_union ? record->bytes : record->bytes - end);
}

/* The application's own definition has the names that the kernel does. */
static void print_assertions(generated *out, const char *name, const weft_record *record,
                             size_t start)
{
    for (size_t i = 0; i < record->field_count; i++) {
        const weft_field *field = record->fields[i];
        size_t offset = start + field->offset, bytes = field_bytes(field);
        if (!*field->name)
            print_assertions(out, name, field->record, offset);
        if (!*field->name || !bytes)
            continue;
        const char *suffix = name_suffix(field->name);
        if (*suffix)
            generated_print(out,
                            "#ifdef WEFT_OWN_%s\nWEFT_ASSERT_FIELD(%s, %s, %zu, %zu);\n#else\n",
                            name, name, field->name, offset, bytes);
        generated_print(out, "WEFT_ASSERT_FIELD(%s, %s%s, %zu, %zu);\n%s", name, field->name,
                        suffix, offset, bytes, *suffix ? "#endif\n" : "");
    }
}

static void print_record(host_types *types, host_type *made)
{
    const weft_record *record = made->record;
    const char *name = made->name;
    record_printer p = {types, needs_packing(types, record), 0};
    made->alignment = p.is_packed ? 1 : record->alignment;
    generated_print(types->out, "#ifdef WEFT_OWN_%s\ntypedef WEFT_OWN_%s %s;\n#else\n%s", name,
                    name, name, p.is_packed ? "#pragma pack(push, 1)\n" : "");
    generated_print(types->out, "typedef %s %s {\n", record->is_union ? "union" : "struct", name);
    print_fields(&p, record, 4);
    if (!record->bytes) /* Only as a value, which a launch takes as one byte. */
        print_padding(&p, 4, 1);
    generated_print(types->out, "} %s;\n%s#endif\nWEFT_ASSERT_SIZE(%s, %zu);\n", name,
                    p.is_packed ? "#pragma pack(pop)\n" : "", name,
                    record->bytes ? record->bytes : 1);
    print_assertions(types->out, name, record, 0);
    generated_print(types->out, "\n");
}

static const char *define_record(host_types *types, const weft_record *record, const char *place);

static void define_fields(host_types *types, const weft_record *record)
{
    for (size_t i = 0; i < record->field_count; i++) {
        const weft_field *field = record->fields[i];
        if (!field->record)
            define_number(types, field->type, field->lanes);
        else if (!*field->name)
            define_fields(types, field->record);
        else if (field->record->bytes)
            define_record(types, field->record, field->name);
    }
}

/* A record with no name takes that of `place`, a field or a parameter. */
static const char *define_record(host_types *types, const weft_record *record, const char *place)
{
    if (find_record(types, record)->record)
        return find_record(types, record)->name;
    define_fields(types, record);
    const char *stem = *record->name ? record->name : place;
    host_type *added = NULL;
    const char *name =
        is_taken(types, stem) ? "" : add_name(types, &added, "%s_%s", types->prefix, stem);
    for (unsigned i = 1; !added && !types->out->has_failed; i++)
        name = add_name(types, &added, "%s_struct%u_%s_", types->prefix, i, stem);
    if (added) {
        added->record = record;
        print_record(types, added);
    }
    return name;
}

/* ---- Parameters ---- */

bool host_type_is_typed_buffer(const weft_parameter *parameter)
{
    return parameter->kind == WEFT_ARG_BUFFER &&
           (parameter->type != WEFT_TYPE_BYTES || (parameter->record && parameter->record->bytes));
}

static const char *define_buffer(host_types *types, const weft_parameter *parameter,
                                 const char *item)
{
    host_type *added = NULL;
    bool is_named = parameter->record || parameter->lanes > 1;
    const char *name = add_name(types, &added, "%s%s_buffer", is_named ? "" : "weft_",
                                is_named ? item : numbers[parameter->type].name);
    if (!added)
        return name;
    if (!parameter->record)
        begin_shared(types, name);
    generated_print(types->out, "WEFT_DEFINE_BUFFER(%s, %s)\n%s\n", name, item,
                    parameter->record ? "" : "#endif\n");
    return name;
}

const char *host_type_of(host_types *types, const weft_parameter *parameter)
{
    if (parameter->kind == WEFT_ARG_LOCAL)
        return "weft_local";
    if (parameter->kind == WEFT_ARG_BUFFER && !host_type_is_typed_buffer(parameter))
        return "weft_buffer *";
    const char *item = parameter->record ? define_record(types, parameter->record, parameter->name)
                                         : define_number(types, parameter->type, parameter->lanes);
    return parameter->kind == WEFT_ARG_BUFFER ? define_buffer(types, parameter, item) : item;
}
