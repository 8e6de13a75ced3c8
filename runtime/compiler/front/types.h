/* The types of OpenCL C, and their layout in memory. */
#ifndef WEFT_COMPILER_TYPES_H
#define WEFT_COMPILER_TYPES_H

#include "compiler/front/token.h"

enum {
    TYPE_MAX_BYTES = 1 << 30,
    TYPE_MAX_DEPTH = 128, /* Pointers, arrays and records inside one another. */
    TYPE_MAX_FIELDS = 1024,
    TYPE_MAX_ALIGNMENT = 4096
};

/* In order of rank. The values after bool are those of weft_type. */
typedef enum scalar {
    SCALAR_BOOL,
    SCALAR_CHAR,
    SCALAR_UCHAR,
    SCALAR_SHORT,
    SCALAR_USHORT,
    SCALAR_INT,
    SCALAR_UINT,
    SCALAR_LONG,
    SCALAR_ULONG,
    SCALAR_HALF,
    SCALAR_BFLOAT16,
    SCALAR_FLOAT,
    SCALAR_DOUBLE,
    SCALAR_COUNT
} scalar;

typedef enum type_kind {
    TYPE_VOID,
    TYPE_NUMBER, /* A scalar or a vector. An enum is its integer type. */
    TYPE_POINTER,
    TYPE_ARRAY,
    TYPE_RECORD, /* A struct or a union. */
    TYPE_IMAGE   /* Or a sampler. */
} type_kind;

typedef struct qualifiers {
    bool is_const, is_volatile;
    ir_type space; /* IR_VOID if none was written. */
} qualifiers;

typedef struct type type;

typedef struct field {
    const identifier *name; /* NULL for an anonymous struct or union. */
    const type *type;
    uint64_t offset;
    uint32_t least_alignment; /* From an `aligned` attribute, or 0. */
    bool is_packed;
} field;

typedef struct record {
    const char *name; /* "struct point" */
    bool is_union, is_anonymous, holds_pointers;
    bool is_defined, is_complete; /* From its opening and its closing brace on. */
    LIST(field) fields;
    uint64_t bytes;
    uint32_t alignment, depth;
    uint32_t packing;             /* As in a token. */
    const weft_record *described; /* Once record_describe() has been called. */
} record;

struct type {
    type_kind kind;
    scalar scalar;
    unsigned lanes;        /* 1 for a scalar or a pointer, 0 for what is not held in values. */
    bool is_size;          /* A size_t or a ptrdiff_t, which asks a device for no feature. */
    bool is_unsized;       /* An array whose length is not known yet. */
    qualifiers qualifiers; /* An array has those of its elements. */
    uint32_t alignment;    /* From an attribute of a typedef, or 0. */
    const type *plain;     /* The same type without qualifiers; NULL if this is it. */
    const type *base;      /* Of a pointer or an array. */
    uint64_t length;
    record *record;
    const char *name; /* Of an image. */
};

extern const type type_void, type_size, type_ptrdiff;

/* NULL if no vector has that many lanes. */
const type *type_number(scalar element, unsigned lanes);
const type *type_pointer(compilation *state, ir_location location, const type *base);
/* A negative `length` makes an unsized array. */
const type *type_array(compilation *state, ir_location location, const type *base, int64_t length);
const type *type_record(arena *memory, const char *name, bool is_union);
const type *type_qualified(arena *memory, const type *t, qualifiers added);
const type *type_aligned(arena *memory, const type *t, uint32_t alignment);

/* The type that the language calls `name`, such as "uint", "float4" or "size_t"; or NULL. */
const type *type_predefined(const char *name);
/* Reads a number type such as "float4" from the start of `*name` and moves past it; or NULL. */
const type *type_read_number(const char **name);
/* The same for a count of lanes. 1 if there are no digits, and 0 if no vector has that many. */
unsigned type_read_lanes(const char **name);

/* Gives the fields their offsets, and completes the record. */
void record_lay_out(compilation *state, ir_location location, record *layout, bool is_packed,
                    uint32_t least_alignment);
/* The index of the field that is `name`, or that is anonymous and holds it; otherwise -1. */
int record_find(const record *layout, const identifier *name);

/* The layout as applications see it. NULL if `layout` is NULL or incomplete. */
const weft_record *record_describe(arena *memory, record *layout);

uint64_t type_bytes(const type *t);
uint32_t type_alignment(const type *t);
bool type_is_complete(const type *t);
/* What an array, or an array of arrays, holds. Any other type is itself. */
const type *type_innermost(const type *t);
bool type_holds_pointers(const type *t);
/* Qualifiers count only in what a pointer points to. */
bool type_same(const type *a, const type *b);
const char *type_name(arena *memory, const type *t);
const char *space_name(ir_type space);

/* Of a pointer, a scalar or one lane of a vector. A bool is an i8 that holds 0 or 1. */
ir_type type_ir(const type *t);
/* What comparing values of type `t` gives. */
const type *type_of_comparison(const type *t);

static inline const type *type_scalar(scalar element)
{
    return type_number(element, 1);
}

static inline const type *type_plain(const type *t)
{
    return t->plain ? t->plain : t;
}

static inline ir_type type_space(const type *t)
{
    return t->qualifiers.space ? t->qualifiers.space : IR_PRIVATE;
}

static inline bool type_is_vector(const type *t)
{
    return t->lanes > 1;
}

static inline bool type_is_scalar_number(const type *t)
{
    return t->kind == TYPE_NUMBER && t->lanes == 1;
}

/* These hold for vectors too. */
static inline bool type_is_integer(const type *t)
{
    return t->kind == TYPE_NUMBER && t->scalar <= SCALAR_ULONG;
}

static inline bool type_is_narrow_float(const type *t)
{
    return t->kind == TYPE_NUMBER && (t->scalar == SCALAR_HALF || t->scalar == SCALAR_BFLOAT16);
}

static inline bool type_is_float(const type *t)
{
    return t->kind == TYPE_NUMBER && t->scalar >= SCALAR_HALF;
}

static inline bool type_is_signed(const type *t)
{
    return type_is_integer(t) && t->scalar % 2 == 1;
}

static inline bool type_is_bool(const type *t)
{
    return t->kind == TYPE_NUMBER && t->scalar == SCALAR_BOOL;
}

static inline bool type_is_aggregate(const type *t)
{
    return t->kind == TYPE_ARRAY || t->kind == TYPE_RECORD;
}

#endif
