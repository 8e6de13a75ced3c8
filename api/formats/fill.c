/* Counting and random arrays. Each type has its own loop, since these fill gigabytes. */
#include "api/formats/fill.h"

#include <string.h>

/* Stores `value`, an expression of `index`, in each of the first `count` scalars. */
#define FILL(c_type, value)                                                                        \
    for (size_t index = 0; index < count; index++)                                                 \
    ((c_type *)data)[index] = (c_type)(value)

#define FILL_INTEGERS(bytes, value)                                                                \
    do {                                                                                           \
        if ((bytes) == 1)                                                                          \
            FILL(uint8_t, value);                                                                  \
        else if ((bytes) == 2)                                                                     \
            FILL(uint16_t, value);                                                                 \
        else if ((bytes) == 4)                                                                     \
            FILL(uint32_t, value);                                                                 \
        else                                                                                       \
            FILL(uint64_t, value);                                                                 \
    } while (0)

static uint16_t float16_bits(weft_type type, double value)
{
    uint16_t bits;
    scalar_store(type, &bits, number_from_real(value));
    return bits;
}

/* Spreads out 3-vectors that were written without their padding. */
static void insert_padding(array *values)
{
    if (values->element.lanes != 3)
        return;
    size_t bytes = scalar_bytes(values->element.type);
    for (size_t index = array_length(values); index-- > 0;) {
        unsigned char *vector = values->memory.data + index * 4 * bytes;
        memmove(vector, values->memory.data + index * 3 * bytes, 3 * bytes);
        memset(vector + 3 * bytes, 0, bytes);
    }
}

void fill_iota(array *values)
{
    weft_type type = values->element.type;
    void *data = values->memory.data;
    size_t count = array_length(values) * values->element.lanes;
    if (type == WEFT_TYPE_FLOAT)
        FILL(float, (int64_t)index);
    else if (type == WEFT_TYPE_DOUBLE)
        FILL(double, (int64_t)index);
    else if (scalar_is_float(type))
        FILL(uint16_t, float16_bits(type, (double)index));
    else
        FILL_INTEGERS(scalar_bytes(type), index);
    insert_padding(values);
}

uint64_t fill_random_bits(uint64_t state, uint64_t index)
{
    uint64_t bits = state + (index + 1) * 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

void fill_random(array *values, uint64_t seed, uint64_t stream)
{
    weft_type type = values->element.type;
    void *data = values->memory.data;
    size_t count = array_length(values) * values->element.lanes;
    uint64_t state = fill_random_bits(seed, stream);
    /* Each floating type takes only the bits it can hold, so that nothing rounds up to 1. */
    if (type == WEFT_TYPE_FLOAT)
        FILL(float, (float)(fill_random_bits(state, index) >> 40) * 0x1p-24F);
    else if (type == WEFT_TYPE_DOUBLE)
        FILL(double, (double)(fill_random_bits(state, index) >> 11) * 0x1p-53);
    else if (type == WEFT_TYPE_HALF)
        FILL(uint16_t,
             float16_bits(type, (double)(fill_random_bits(state, index) >> 53) * 0x1p-11));
    else if (type == WEFT_TYPE_BFLOAT16)
        FILL(uint16_t, float16_bits(type, (double)(fill_random_bits(state, index) >> 56) * 0x1p-8));
    else
        FILL_INTEGERS(scalar_bytes(type), fill_random_bits(state, index));
    insert_padding(values);
}
