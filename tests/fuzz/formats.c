/* Files of arrays. What is read must be saved and read again as the same numbers. */
#include "tests/fuzz/api.h"

#include "api/formats/format.h"
#include "api/formats/npy_header.h"

#include <string.h>

/* The length of the file chooses the element, so that any file is an input. */
static element choose_element(size_t bytes)
{
    static const uint32_t lane_counts[] = {1, 1, 1, 1, 2, 3, 4};
    weft_type type = (weft_type)(bytes % (WEFT_TYPE_DOUBLE + 1));
    uint32_t lanes = lane_counts[bytes % (sizeof lane_counts / sizeof *lane_counts)];
    if (type == WEFT_TYPE_BYTES)
        return (element){type, 1, (size_t)lanes * lanes};
    return (element){type, lanes, scalar_bytes(type) * (lanes == 3 ? 4 : lanes)};
}

static bool decode(const format *type, block file, element kind, array *values, report *outcome)
{
    *values = (array){0};
    bool is_read = type->decode(&file, kind, values, outcome);
    block_free(&file);
    PROMISE(is_read || *outcome->error, "a refusal has no message");
    PROMISE(!is_read || values->memory.bytes >= array_length(values) * kind.bytes,
            "the shape is larger than the memory");
    return is_read;
}

static void compare(const array *first, const array *second)
{
    weft_type type = first->element.type;
    PROMISE(array_length(first) == array_length(second), "saving changed the length");
    if (type == WEFT_TYPE_BYTES) {
        PROMISE(memcmp(first->memory.data, second->memory.data,
                       array_length(first) * first->element.bytes) == 0,
                "saving changed a struct");
        return;
    }
    for (size_t index = 0; index < array_length(first) * first->element.lanes; index++) {
        const void *one = array_scalar(first, index), *other = array_scalar(second, index);
        /* Only a NaN may lose its bits. */
        PROMISE(memcmp(one, other, scalar_bytes(type)) == 0 ||
                    strcmp(scalar_print(type, one).text, scalar_print(type, other).text) == 0,
                scalar_print(type, one).text);
    }
}

static void save_and_read(const format *type, const array *values)
{
    report outcome = {0};
    encoded file = {0};
    PROMISE(type->encode(values, &file, &outcome) &&
                encoded_append(&file, file.tail, file.tail_bytes, &outcome),
            outcome.error);
    block saved;
    array again;
    PROMISE(block_copy(&saved, file.head, file.head_bytes, &outcome) &&
                decode(type, saved, values->element, &again, &outcome),
            outcome.error);
    compare(values, &again);
    array_free(&again);
    encoded_free(&file);
}

static void read_array(const format *type, block file)
{
    array values;
    if (decode(type, file, choose_element(file.bytes), &values, &(report){0}))
        save_and_read(type, &values);
    array_free(&values);
}

/* The array takes over the file's memory, which must be aligned and so cannot end at the fence. */
void fuzz_npy(const uint8_t *data, size_t bytes)
{
    block tight = fuzz_block(data, bytes), file;
    npy_header header;
    report outcome = {0};
    if (npy_header_parse(&tight, &header, &outcome) && block_copy(&file, data, bytes, &outcome))
        read_array(&format_npy, file);
    block_free(&tight);
}

void fuzz_csv(const uint8_t *data, size_t bytes)
{
    read_array(&format_csv, fuzz_block(data, bytes));
}
