/* Compares the integer built-ins of every type with exact arithmetic in 128 bits. */
#include "harness.h"

#include <criterion/criterion.h>

#include <string.h>

TestSuite(integers, .fini = device_close);

typedef __int128 wide;

typedef struct format {
    const char *name;
    unsigned bits;
    bool is_signed;
} format;

static const format formats[] = {{"char", 8, true},     {"uchar", 8, false}, {"short", 16, true},
                                 {"ushort", 16, false}, {"int", 32, true},   {"uint", 32, false},
                                 {"long", 64, true},    {"ulong", 64, false}};

static wide lowest(const format *type)
{
    return type->is_signed ? -((wide)1 << (type->bits - 1)) : 0;
}

static uint64_t bits_of(const format *type, wide value)
{
    return (uint64_t)value & UINT64_MAX >> (64 - type->bits);
}

static wide wrap(const format *type, wide value)
{
    return bits_of(type, value - lowest(type)) + lowest(type);
}

static wide limit(wide value, wide low, wide high)
{
    value = value < low ? low : value;
    return value > high ? high : value;
}

static wide saturate(const format *type, wide value)
{
    return limit(value, lowest(type), lowest(type) + bits_of(type, -1));
}

static wide high_product(const format *type, wide x, wide y)
{
    if (type->is_signed)
        return x * y >> type->bits;
    return (wide)((unsigned __int128)x * (unsigned __int128)y >> type->bits);
}

static wide saturated_mad(const format *type, wide x, wide y, wide z)
{
    if (!type->is_signed && high_product(type, x, y))
        return bits_of(type, -1);
    return saturate(type, x * y + z);
}

static wide rotated(const format *type, wide x, wide count)
{
    unsigned __int128 shifted = (unsigned __int128)bits_of(type, x) << (count & (type->bits - 1));
    return (uint64_t)shifted | (uint64_t)(shifted >> type->bits);
}

static wide leading_zeros(const format *type, wide x)
{
    return x ? __builtin_clzll(bits_of(type, x)) - (64 - type->bits) : type->bits;
}

/* FUNCTION(name, OpenCL C, the true value in C before it wraps) */
#define FUNCTIONS(FUNCTION)                                                                        \
    FUNCTION(abs, "abs(x)", x < 0 ? -x : x)                                                        \
    FUNCTION(abs_diff, "abs_diff(x, y)", x < y ? y - x : x - y)                                    \
    FUNCTION(add_sat, "add_sat(x, y)", saturate(type, x + y))                                      \
    FUNCTION(sub_sat, "sub_sat(x, y)", saturate(type, x - y))                                      \
    FUNCTION(mad_sat, "mad_sat(x, y, z)", saturated_mad(type, x, y, z))                            \
    FUNCTION(hadd, "hadd(x, y)", (x + y) >> 1)                                                     \
    FUNCTION(rhadd, "rhadd(x, y)", (x + y + 1) >> 1)                                               \
    FUNCTION(min, "min(x, y)", x < y ? x : y)                                                      \
    FUNCTION(max, "max(x, y)", x > y ? x : y)                                                      \
    FUNCTION(clamp, "clamp(x, y, z)", limit(x, y, z))                                              \
    FUNCTION(clz, "clz(x)", leading_zeros(type, x))                                                \
    FUNCTION(popcount, "popcount(x)", __builtin_popcountll(bits_of(type, x)))                      \
    FUNCTION(mul_hi, "mul_hi(x, y)", high_product(type, x, y))                                     \
    FUNCTION(mad_hi, "mad_hi(x, y, z)", high_product(type, x, y) + z)                              \
    FUNCTION(rotate, "rotate(x, y)", rotated(type, x, y))

#define FUNCTION(name, expression, truth)                                                          \
    static wide expect_##name(const format *type, wide x, wide y, wide z)                          \
    {                                                                                              \
        (void)type, (void)y, (void)z;                                                              \
        return truth;                                                                              \
    }
FUNCTIONS(FUNCTION)
#undef FUNCTION

typedef struct function {
    const char *expression;
    wide (*expect)(const format *type, wide x, wide y, wide z);
} function;

#define FUNCTION(name, expression, truth) {expression, expect_##name},
static const function functions[] = {FUNCTIONS(FUNCTION)};
#undef FUNCTION

enum { EDGE_COUNT = 9, EDGE_TRIPLES = EDGE_COUNT * EDGE_COUNT * EDGE_COUNT, RANDOM_COUNT = 500 };

static wide make_value(const format *type, size_t index, size_t stride, uint64_t *seed)
{
    wide middle = (wide)1 << (type->bits - 1);
    wide root = (wide)1 << type->bits / 2;
    const wide edges[EDGE_COUNT] = {0, 1, 2, -1, middle - 1, middle, middle + 1, root, -root};
    if (index < EDGE_TRIPLES)
        return wrap(type, edges[index / stride % EDGE_COUNT]);
    wide value = wrap(type, random_bits(seed));
    return index % 2 ? value : value >> random_bits(seed) % type->bits;
}

/* Like Weft itself, these take the host to be little-endian. */
static void store(const format *type, void *array, size_t index, wide value)
{
    memcpy((char *)array + index * type->bits / 8, &value, type->bits / 8);
}

static wide load(const format *type, const void *array, size_t index)
{
    wide value = 0;
    memcpy(&value, (const char *)array + index * type->bits / 8, type->bits / 8);
    return wrap(type, value);
}

static void compare(const function *tested, const format *type, const columns *data)
{
    device_evaluate(tested->expression, data);
    for (size_t i = 0; i < data->count; i++) {
        wide x = load(type, data->x, i);
        wide y = load(type, data->y, i);
        wide z = load(type, data->z, i);
        wide result = load(type, data->result, i);
        wide expected = wrap(type, tested->expect(type, x, y, z));
        if (result != expected) {
            cr_expect_fail("%s of %s with x=%lld y=%lld z=%lld gives %lld, not %lld",
                           tested->expression, type->name, (long long)x, (long long)y, (long long)z,
                           (long long)result, (long long)expected);
            return;
        }
    }
}

static void compare_all(const char *device)
{
    device_open(device);
    for (const format *type = formats; type < formats + COUNT_OF(formats); type++) {
        columns data = columns_create(type->name, type->bits / 8, EDGE_TRIPLES + RANDOM_COUNT);
        uint64_t seed = 1;
        for (size_t i = 0; i < data.count; i++) {
            store(type, data.x, i, make_value(type, i, 1, &seed));
            store(type, data.y, i, make_value(type, i, EDGE_COUNT, &seed));
            store(type, data.z, i, make_value(type, i, EDGE_COUNT * EDGE_COUNT, &seed));
        }
        for (size_t i = 0; i < COUNT_OF(functions); i++)
            compare(&functions[i], type, &data);
        columns_destroy(&data);
    }
}

Test(integers, are_exact_on_reference)
{
    compare_all("reference");
}

Test(integers, are_exact_on_cpu)
{
    compare_all("cpu");
}
