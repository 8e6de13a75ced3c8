/* Summaries and comparisons. A summary follows most runs, so each type has its own loop. */
#include "api/formats/statistics.h"

#include <math.h>
#include <string.h>

/* Defines a function that finds the extremes and the sum of an array of `c_type`. It goes four
 * scalars at a time: the four sums do not wait for each other, and a 3-vector's padding is always
 * the fourth. */
#define DEFINE_SCAN(name, c_type, lowest, highest)                                                 \
    static double name(const array *values, summary *result)                                       \
    {                                                                                              \
        const c_type *data = (const void *)values->memory.data;                                    \
        size_t count = array_length(values) * values->element.bytes / sizeof *data;                \
        size_t used = values->element.lanes == 3 ? 3 : 4;                                          \
        c_type minimum = highest;                                                                  \
        c_type maximum = lowest;                                                                   \
        double total = 0;                                                                          \
        for (size_t start = 0; start < count; start += 4) {                                        \
            size_t end = start + used < count ? start + used : count;                              \
            double sum = 0;                                                                        \
            for (size_t index = start; index < end; index++) {                                     \
                c_type value = data[index];                                                        \
                if (isnan((double)value)) {                                                        \
                    result->nans++;                                                                \
                    continue;                                                                      \
                }                                                                                  \
                minimum = value < minimum ? value : minimum;                                       \
                maximum = value > maximum ? value : maximum;                                       \
                sum += (double)value;                                                              \
            }                                                                                      \
            total += sum;                                                                          \
        }                                                                                          \
        memcpy(&result->minimum, &minimum, sizeof minimum);                                        \
        memcpy(&result->maximum, &maximum, sizeof maximum);                                        \
        return total;                                                                              \
    }

DEFINE_SCAN(scan_char, int8_t, INT8_MIN, INT8_MAX)
DEFINE_SCAN(scan_uchar, uint8_t, 0, UINT8_MAX)
DEFINE_SCAN(scan_short, int16_t, INT16_MIN, INT16_MAX)
DEFINE_SCAN(scan_ushort, uint16_t, 0, UINT16_MAX)
DEFINE_SCAN(scan_int, int32_t, INT32_MIN, INT32_MAX)
DEFINE_SCAN(scan_uint, uint32_t, 0, UINT32_MAX)
DEFINE_SCAN(scan_long, int64_t, INT64_MIN, INT64_MAX)
DEFINE_SCAN(scan_ulong, uint64_t, 0, UINT64_MAX)
DEFINE_SCAN(scan_float, float, -INFINITY, INFINITY)
DEFINE_SCAN(scan_double, double, -INFINITY, INFINITY)

static size_t scalar_count(const array *values)
{
    return array_length(values) * values->element.lanes;
}

static number number_at(const array *values, size_t index)
{
    return scalar_load(values->element.type, array_scalar(values, index));
}

static double scan_float16(const array *values, summary *result)
{
    double minimum = INFINITY;
    double maximum = -INFINITY;
    double total = 0;
    for (size_t index = 0, count = scalar_count(values); index < count; index++) {
        double value = number_at(values, index).real;
        minimum = fmin(minimum, value);
        maximum = fmax(maximum, value);
        if (isnan(value))
            result->nans++;
        else
            total += value;
    }
    scalar_store(values->element.type, &result->minimum, number_from_real(minimum));
    scalar_store(values->element.type, &result->maximum, number_from_real(maximum));
    return total;
}

summary array_summarise(const array *values)
{
    static double (*const scans[])(const array *, summary *) = {
        [WEFT_TYPE_CHAR] = scan_char,    [WEFT_TYPE_UCHAR] = scan_uchar,
        [WEFT_TYPE_SHORT] = scan_short,  [WEFT_TYPE_USHORT] = scan_ushort,
        [WEFT_TYPE_INT] = scan_int,      [WEFT_TYPE_UINT] = scan_uint,
        [WEFT_TYPE_LONG] = scan_long,    [WEFT_TYPE_ULONG] = scan_ulong,
        [WEFT_TYPE_HALF] = scan_float16, [WEFT_TYPE_BFLOAT16] = scan_float16,
        [WEFT_TYPE_FLOAT] = scan_float,  [WEFT_TYPE_DOUBLE] = scan_double,
    };
    summary result = {0};
    if (values->element.type == WEFT_TYPE_BYTES)
        return result;
    double total = scans[values->element.type](values, &result);
    result.numbers = scalar_count(values) - result.nans;
    if (result.numbers > 0)
        result.mean = total / (double)result.numbers;
    return result;
}

double default_tolerance(weft_type type)
{
    switch (type) {
    case WEFT_TYPE_BFLOAT16:
        return 2e-2;
    case WEFT_TYPE_HALF:
        return 4e-3;
    case WEFT_TYPE_FLOAT:
        return 1e-4;
    case WEFT_TYPE_DOUBLE:
        return 1e-10;
    default:
        return 0;
    }
}

/* Results near zero come from cancellation, and carry the error of larger values. */
static double magnitude_floor(const array *values)
{
    size_t count = scalar_count(values);
    double mean = 0;
    for (size_t index = 0; index < count; index++) {
        double value = number_at(values, index).real;
        if (isfinite(value))
            mean += fabs(value) / (double)count;
    }
    return fmin(mean, 1);
}

static bool numbers_agree(number actual, number expected, double tolerance, double least)
{
    if (expected.integer && tolerance == 0)
        return actual.negative == expected.negative && actual.magnitude == expected.magnitude;
    if (!isfinite(expected.real))
        return isnan(expected.real) ? isnan(actual.real) : actual.real == expected.real;
    return fabs(actual.real - expected.real) <= tolerance * fmax(fabs(expected.real), least);
}

comparison array_compare(const array *actual, const array *expected, double tolerance)
{
    comparison result = {.compared = scalar_count(expected)};
    bool structs = expected->element.type == WEFT_TYPE_BYTES;
    size_t bytes = expected->element.bytes;
    double least = structs ? 0 : magnitude_floor(expected);
    for (size_t index = 0; index < result.compared; index++) {
        bool agree = structs ? memcmp(actual->memory.data + index * bytes,
                                      expected->memory.data + index * bytes, bytes) == 0
                             : numbers_agree(number_at(actual, index), number_at(expected, index),
                                             tolerance, least);
        if (!agree && result.different++ == 0)
            result.first = index;
    }
    return result;
}
