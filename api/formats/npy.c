/* NumPy's .npy files. An array that already has the kernel's layout is never copied. */
#include "api/formats/format.h"
#include "api/formats/npy_header.h"

#include <stdio.h>
#include <string.h>

static char kind_letter(weft_type type)
{
    return scalar_is_float(type) ? 'f' : scalar_is_signed(type) ? 'i' : 'u';
}

/* ---- Decoding ---- */

static bool find_scalar_type(const npy_header *header, element wanted, weft_type *type,
                             report *outcome)
{
    /* NumPy has no bfloat16 of its own, and saves that of its extensions as two opaque bytes. */
    if (header->kind == 'V') {
        *type = WEFT_TYPE_BFLOAT16;
        return (wanted.type == *type && header->item_bytes == 2 && !header->fields) ||
               REPORT_FAILURE(outcome, "the array holds records, not %s; save one field of it",
                              element_name(wanted).text);
    }
    int letter = header->kind == 'b' ? 'u' : header->kind == 'c' ? 'f' : header->kind;
    size_t parts = header->kind == 'c' ? 2 : 1;
    for (*type = WEFT_TYPE_CHAR; *type <= WEFT_TYPE_DOUBLE; ++*type)
        if (kind_letter(*type) == letter && scalar_bytes(*type) * parts == header->item_bytes)
            return true;
    return REPORT_FAILURE(outcome, "no kernel type matches the dtype %c%zu; convert it to float64",
                          header->kind, header->item_bytes);
}

static void swap_bytes(block *data, size_t width)
{
    for (unsigned char *item = data->data; item < data->data + data->bytes; item += width) {
        for (size_t low = 0, high = width - 1; low < high; low++, high--) {
            unsigned char kept = item[low];
            item[low] = item[high];
            item[high] = kept;
        }
    }
}

/* Fortran order has the first axis varying fastest. */
static bool reorder_from_fortran(block *data, const npy_header *header, report *outcome)
{
    const shape *extent = &header->shape;
    block ordered;
    if (!block_create(&ordered, data->bytes, outcome))
        return false;
    size_t strides[SHAPE_MAX_RANK];
    size_t place[SHAPE_MAX_RANK] = {0};
    for (size_t axis = 0; axis < extent->rank; axis++)
        strides[axis] = axis ? strides[axis - 1] * extent->axes[axis - 1] : header->item_bytes;
    for (size_t to = 0, from = 0; to < data->bytes; to += header->item_bytes) {
        memcpy(ordered.data + to, data->data + from, header->item_bytes);
        for (size_t axis = extent->rank; axis-- > 0;) {
            from += strides[axis];
            if (++place[axis] < extent->axes[axis])
                break;
            from -= place[axis] * strides[axis];
            place[axis] = 0;
        }
    }
    block_free(data);
    *data = ordered;
    return true;
}

/* Moves the file's data into the array, in C order. The header's `fields` are gone after this. */
static bool take_data(block *file, const npy_header *header, array *values, report *outcome)
{
    values->memory = block_take(file);
    block_trim(&values->memory, header->data_offset, values->memory.bytes - header->data_offset);
    return !header->fortran_order || reorder_from_fortran(&values->memory, header, outcome);
}

/* Keeps a record's description, if the plain header that we write can carry it. */
static void keep_fields(const npy_header *header, array_style *style)
{
    if (!header->fields || header->fields_bytes >= sizeof style->fields)
        return;
    for (size_t index = 0; index < header->fields_bytes; index++)
        if ((unsigned char)header->fields[index] > '~' || header->fields[index] == '\0')
            return;
    memcpy(style->fields, header->fields, header->fields_bytes);
}

static bool decode_structs(block *file, const npy_header *header, element kind, array *values,
                           report *outcome)
{
    if (header->big_endian)
        return REPORT_FAILURE(outcome, "the data is big-endian, and a struct's layout is unknown; "
                                       "save it with a little-endian dtype");
    *values = (array){.element = kind, .shape = header->shape};
    if (header->kind == 'V' && header->item_bytes == kind.bytes)
        keep_fields(header, &values->style);
    else if (kind.bytes == 1) /* A void pointer takes anything. */
        values->shape = (shape){1, {file->bytes - header->data_offset}};
    else if (header->kind == 'V')
        return REPORT_FAILURE(outcome,
                              "the array's records have %zu bytes and the kernel's struct has %zu; "
                              "match its fields and padding, as with numpy.dtype(..., align=True)",
                              header->item_bytes, kind.bytes);
    else
        return REPORT_FAILURE(outcome, "a %s needs a structured dtype of that size, or a .bin file",
                              element_name(kind).text);
    return take_data(file, header, values, outcome);
}

static bool npy_decode(block *file, element kind, array *values, report *outcome)
{
    npy_header header;
    if (!npy_header_parse(file, &header, outcome))
        return false;
    if (kind.type == WEFT_TYPE_BYTES)
        return decode_structs(file, &header, kind, values, outcome);

    weft_type type;
    if (!find_scalar_type(&header, kind, &type, outcome))
        return false;
    *values = (array){.element = element_of_scalar(type), .shape = header.shape};
    if (header.kind == 'c')
        values->shape.axes[values->shape.rank++] = 2;
    if (!take_data(file, &header, values, outcome))
        return false;
    if (header.big_endian)
        swap_bytes(&values->memory, scalar_bytes(type));
    return array_convert(values, kind, outcome);
}

/* ---- Encoding ---- */

static bool encode_header(const array *values, weft_type type, encoded *file, report *outcome)
{
    enum { PREFIX_BYTES = 10, HEADER_ALIGNMENT = 64 };
    char text[sizeof values->style.fields + 24 * (SHAPE_MAX_RANK + 1) + 4 * HEADER_ALIGNMENT] =
        NPY_MAGIC "\1";
    char *at = stpcpy(text + PREFIX_BYTES, "{'descr': ");
    if (values->style.fields[0])
        at = stpcpy(at, values->style.fields);
    else if (type == WEFT_TYPE_BYTES && values->element.bytes > 1)
        at += sprintf(at, "'|V%zu'", values->element.bytes);
    else
        at += sprintf(at, "'%c%c%zu'", scalar_bytes(type) == 1 ? '|' : '<', kind_letter(type),
                      scalar_bytes(type));

    shape extent = array_scalar_shape(values);
    at = stpcpy(at, ", 'fortran_order': False, 'shape': (");
    for (size_t axis = 0; axis < extent.rank; axis++)
        at += sprintf(at, "%s%zu", axis ? ", " : "", extent.axes[axis]);
    at = stpcpy(at, extent.rank == 1 ? ",), }" : "), }");
    while ((at - text + 1) % HEADER_ALIGNMENT != 0)
        *at++ = ' ';
    *at++ = '\n';

    uint16_t length = (uint16_t)(at - text - PREFIX_BYTES);
    memcpy(text + 8, &length, sizeof length);
    return encoded_append(file, text, at - text, outcome);
}

static bool npy_encode(const array *values, encoded *file, report *outcome)
{
    element kind = values->element;
    weft_type saved = kind.type == WEFT_TYPE_BFLOAT16 ? WEFT_TYPE_FLOAT : kind.type;
    if (!encode_header(values, saved, file, outcome))
        return false;
    if (saved == kind.type && kind.lanes != 3) {
        file->tail = values->memory.data;
        file->tail_bytes = array_length(values) * kind.bytes;
        return true;
    }
    for (size_t index = 0, count = array_length(values) * kind.lanes; index < count; index++) {
        uint64_t word;
        scalar_store(saved, &word, scalar_load(kind.type, array_scalar(values, index)));
        if (!encoded_append(file, &word, scalar_bytes(saved), outcome))
            return false;
    }
    return true;
}

const format format_npy = {".npy", npy_decode, format_accepts_all, npy_encode};
