/* Making, comparing and naming types, and the one place where sizes and offsets are decided. */
#include "compiler/front/types.h"

#include <inttypes.h>
#include <string.h>

_Static_assert((int)SCALAR_CHAR == WEFT_TYPE_CHAR && (int)SCALAR_DOUBLE == WEFT_TYPE_DOUBLE,
               "a scalar is also a weft_type");

#define NUMBER(element, count)                                                                     \
    {                                                                                              \
        .kind = TYPE_NUMBER, .scalar = (element), .lanes = (count)                                 \
    }
#define SHAPES(s)                                                                                  \
    {                                                                                              \
        NUMBER(s, 1), NUMBER(s, 2), NUMBER(s, 3), NUMBER(s, 4), NUMBER(s, 8), NUMBER(s, 16)        \
    }

static const struct {
    const char *name;
    ir_type ir;
    type shapes[6];
} scalars[SCALAR_COUNT] = {
    {"bool", IR_I8, SHAPES(SCALAR_BOOL)},           {"char", IR_I8, SHAPES(SCALAR_CHAR)},
    {"uchar", IR_I8, SHAPES(SCALAR_UCHAR)},         {"short", IR_I16, SHAPES(SCALAR_SHORT)},
    {"ushort", IR_I16, SHAPES(SCALAR_USHORT)},      {"int", IR_I32, SHAPES(SCALAR_INT)},
    {"uint", IR_I32, SHAPES(SCALAR_UINT)},          {"long", IR_I64, SHAPES(SCALAR_LONG)},
    {"ulong", IR_I64, SHAPES(SCALAR_ULONG)},        {"half", IR_F16, SHAPES(SCALAR_HALF)},
    {"bfloat16", IR_BF16, SHAPES(SCALAR_BFLOAT16)}, {"float", IR_F32, SHAPES(SCALAR_FLOAT)},
    {"double", IR_F64, SHAPES(SCALAR_DOUBLE)},
};

const type type_void = {.kind = TYPE_VOID};
const type type_size = {.kind = TYPE_NUMBER, .scalar = SCALAR_ULONG, .lanes = 1, .is_size = true};
const type type_ptrdiff = {.kind = TYPE_NUMBER, .scalar = SCALAR_LONG, .lanes = 1, .is_size = true};

#define IMAGE(spelling)                                                                            \
    {                                                                                              \
        .kind = TYPE_IMAGE, .name = (spelling)                                                     \
    }
static const type images[] = {
    IMAGE("image1d_t"), IMAGE("image1d_array_t"), IMAGE("image1d_buffer_t"),
    IMAGE("image2d_t"), IMAGE("image2d_array_t"), IMAGE("image3d_t"),
    IMAGE("sampler_t"),
};

const type *type_number(scalar element, unsigned lanes)
{
    for (size_t i = 0; i < (element == SCALAR_BOOL ? 1 : COUNT_OF(scalars[0].shapes)); i++)
        if (scalars[element].shapes[i].lanes == lanes)
            return &scalars[element].shapes[i];
    return NULL;
}

unsigned type_read_lanes(const char **name)
{
    static const char *const counts[] = {[2] = "2", [3] = "3", [4] = "4", [8] = "8", [16] = "16"};
    size_t digits = strspn(*name, "0123456789");
    const char *start = *name;
    *name += digits;
    for (unsigned lanes = 2; digits && lanes < COUNT_OF(counts); lanes++)
        if (counts[lanes] && strlen(counts[lanes]) == digits &&
            memcmp(counts[lanes], start, digits) == 0)
            return lanes;
    return digits ? 0 : 1;
}

const type *type_read_number(const char **name)
{
    for (scalar element = 0; element < SCALAR_COUNT; element++) {
        size_t length = strlen(scalars[element].name);
        if (strncmp(*name, scalars[element].name, length) == 0) {
            *name += length;
            return type_number(element, type_read_lanes(name));
        }
    }
    return NULL;
}

const type *type_predefined(const char *name)
{
    static const struct {
        const char *name;
        const type *type;
    } aliases[] = {
        {"size_t", &type_size},
        {"uintptr_t", &type_size},
        {"ptrdiff_t", &type_ptrdiff},
        {"intptr_t", &type_ptrdiff},
        {"_Bool", &scalars[SCALAR_BOOL].shapes[0]},
        {"event_t", &type_size},
        {"cl_mem_fence_flags", &scalars[SCALAR_UINT].shapes[0]},
    };
    for (size_t i = 0; i < COUNT_OF(aliases); i++)
        if (strcmp(name, aliases[i].name) == 0)
            return aliases[i].type;
    for (size_t i = 0; i < COUNT_OF(images); i++)
        if (strcmp(name, images[i].name) == 0)
            return &images[i];
    const type *number = type_read_number(&name);
    return *name ? NULL : number;
}

/* The depth of a type that holds a `t`. A record behind a pointer is never walked into. */
static uint32_t depth_around(compilation *state, ir_location location, const type *t)
{
    uint32_t depth = 1;
    bool is_held = true;
    for (; t->base; t = t->base, depth++)
        is_held &= t->kind == TYPE_ARRAY;
    if (t->record && is_held)
        depth += t->record->depth;
    if (depth > TYPE_MAX_DEPTH)
        front_error(state, location, "type is nested more than %d levels deep", TYPE_MAX_DEPTH);
    return depth;
}

static type *copy_of(arena *memory, const type *t)
{
    type *copy = ARENA_NEW(memory, type);
    *copy = *t;
    return copy;
}

const type *type_pointer(compilation *state, ir_location location, const type *base)
{
    depth_around(state, location, base);
    return copy_of(state->memory, &(type){.kind = TYPE_POINTER, .lanes = 1, .base = base});
}

const type *type_array(compilation *state, ir_location location, const type *base, int64_t length)
{
    if (!type_is_complete(base))
        front_error(state, location, "array has incomplete element type '%s'",
                    type_name(state->memory, base));
    if (type_bytes(base) % type_alignment(base))
        front_error(state, location, "size of array element is not a multiple of its alignment");
    if (length > TYPE_MAX_BYTES || (length > 0 && length * type_bytes(base) > TYPE_MAX_BYTES))
        front_error(state, location, "array is too large: the limit is %d bytes", TYPE_MAX_BYTES);
    depth_around(state, location, base);
    return copy_of(state->memory, &(type){.kind = TYPE_ARRAY,
                                          .is_unsized = length < 0,
                                          .qualifiers = base->qualifiers,
                                          .base = base,
                                          .length = length < 0 ? 0 : length});
}

const type *type_record(arena *memory, const char *name, bool is_union)
{
    record *layout = ARENA_NEW(memory, record);
    *layout = (record){.name = name, .is_union = is_union, .alignment = 1};
    return copy_of(memory, &(type){.kind = TYPE_RECORD, .record = layout});
}

const type *type_qualified(arena *memory, const type *t, qualifiers added)
{
    if (!added.is_const && !added.is_volatile && !added.space)
        return t;
    type *result = copy_of(memory, t);
    result->plain = type_plain(t);
    result->qualifiers.is_const |= added.is_const;
    result->qualifiers.is_volatile |= added.is_volatile;
    if (added.space)
        result->qualifiers.space = added.space;
    if (t->kind == TYPE_ARRAY)
        result->base = type_qualified(memory, t->base, added);
    return result;
}

const type *type_aligned(arena *memory, const type *t, uint32_t alignment)
{
    type *result = copy_of(memory, t);
    result->plain = type_plain(t);
    result->alignment = alignment;
    return result;
}

static uint64_t round_up(uint64_t bytes, uint32_t alignment)
{
    return (bytes + alignment - 1) & ~((uint64_t)alignment - 1);
}

void record_lay_out(compilation *state, ir_location location, record *layout, bool is_packed,
                    uint32_t least_alignment)
{
    uint64_t end = 0;
    layout->alignment = least_alignment ? least_alignment : 1;
    for (size_t i = 0; i < layout->fields.count; i++) {
        field *member = &layout->fields.items[i];
        uint32_t alignment = is_packed || member->is_packed ? 1 : type_alignment(member->type);
        if (alignment < member->least_alignment)
            alignment = member->least_alignment;
        if (layout->packing && alignment > layout->packing)
            alignment = layout->packing;
        if (layout->alignment < alignment)
            layout->alignment = alignment;
        member->offset = layout->is_union ? 0 : round_up(end, alignment);
        if (end < member->offset + type_bytes(member->type))
            end = member->offset + type_bytes(member->type);

        uint32_t depth = depth_around(state, location, member->type);
        if (layout->depth < depth)
            layout->depth = depth;
        layout->holds_pointers |= type_holds_pointers(member->type);
    }
    layout->bytes = round_up(end, layout->alignment);
    if (layout->bytes > TYPE_MAX_BYTES)
        front_error(state, location, "'%s' is too large: the limit is %d bytes", layout->name,
                    TYPE_MAX_BYTES);
    layout->is_complete = true;
}

int record_find(const record *layout, const identifier *name)
{
    for (size_t i = 0; i < layout->fields.count; i++) {
        const field *member = &layout->fields.items[i];
        if (member->name ? member->name == name : record_find(member->type->record, name) >= 0)
            return (int)i;
    }
    return -1;
}

uint64_t type_bytes(const type *t)
{
    switch (t->kind) {
    case TYPE_NUMBER:
    case TYPE_POINTER:
        return ir_type_bytes(type_ir(t)) * (t->lanes == 3 ? 4 : t->lanes);
    case TYPE_ARRAY:
        return t->length * type_bytes(t->base);
    default:
        return t->record ? t->record->bytes : 1;
    }
}

uint32_t type_alignment(const type *t)
{
    if (t->alignment)
        return t->alignment;
    if (t->kind == TYPE_ARRAY)
        return type_alignment(t->base);
    return t->record ? t->record->alignment : (uint32_t)type_bytes(t);
}

bool type_is_complete(const type *t)
{
    return t->record ? t->record->is_complete : t->kind != TYPE_VOID && !t->is_unsized;
}

const type *type_innermost(const type *t)
{
    return t->kind == TYPE_ARRAY ? type_innermost(t->base) : t;
}

bool type_holds_pointers(const type *t)
{
    t = type_innermost(t);
    return t->record ? t->record->holds_pointers : t->kind == TYPE_POINTER;
}

bool type_same(const type *a, const type *b)
{
    if (a->kind != b->kind || a->scalar != b->scalar || a->lanes != b->lanes ||
        a->record != b->record || a->name != b->name)
        return false;
    if (a->length != b->length && !a->is_unsized && !b->is_unsized)
        return false;
    if (a->kind == TYPE_POINTER &&
        (type_space(a->base) != type_space(b->base) ||
         a->base->qualifiers.is_const != b->base->qualifiers.is_const ||
         a->base->qualifiers.is_volatile != b->base->qualifiers.is_volatile))
        return false;
    return !a->base || type_same(a->base, b->base);
}

const char *space_name(ir_type space)
{
    return space == IR_READ_ONLY ? "constant" : ir_type_name(space);
}

static const char *qualifier_names(arena *memory, qualifiers q)
{
    return arena_format(memory, "%s%s%s%s", q.space ? space_name(q.space) : "", q.space ? " " : "",
                        q.is_const ? "const " : "", q.is_volatile ? "volatile " : "");
}

static const char *specifier_name(arena *memory, const type *t)
{
    if (t->kind != TYPE_NUMBER)
        return t->record ? t->record->name : t->name ? t->name : "void";
    if (t->is_size)
        return type_is_signed(t) ? "ptrdiff_t" : "size_t";
    if (t->lanes == 1)
        return scalars[t->scalar].name;
    return arena_format(memory, "%s%u", scalars[t->scalar].name, t->lanes);
}

const char *type_name(arena *memory, const type *t)
{
    const char *declarator = "";
    for (; t->base; t = t->base) {
        if (t->kind == TYPE_POINTER)
            declarator = arena_format(memory, t->base->kind == TYPE_ARRAY ? "(*%s%s)" : "*%s%s",
                                      qualifier_names(memory, t->qualifiers), declarator);
        else if (t->is_unsized)
            declarator = arena_format(memory, "%s[]", declarator);
        else
            declarator = arena_format(memory, "%s[%" PRIu64 "]", declarator, t->length);
    }
    char *name = arena_format(memory, "%s%s%s%s", qualifier_names(memory, t->qualifiers),
                              specifier_name(memory, t), *declarator == '[' ? "" : " ", declarator);
    size_t last = strlen(name) - 1;
    if (name[last] == ' ')
        name[last] = '\0';
    return name;
}

ir_type type_ir(const type *t)
{
    return t->kind == TYPE_POINTER ? type_space(t->base) : scalars[t->scalar].ir;
}

const type *type_of_comparison(const type *t)
{
    if (!type_is_vector(t))
        return type_scalar(SCALAR_INT);
    ir_type mask = ir_integer_type(ir_type_bytes(type_ir(t)));
    return type_number(SCALAR_CHAR + 2 * (mask - IR_I8), t->lanes);
}
