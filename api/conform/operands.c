/* Makes a table of operands for each size of integer and each floating type. No real is subnormal,
 * because a device may flush those. */
#include "api/conform/operands.h"

#include "api/formats/scalar.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { SPECIALS = 18 };

typedef struct real_format {
    weft_type type;
    double smallest, largest;
    int exponents; /* Numbers from 2^-exponents to 2^exponents are normal. */
} real_format;

size_t operand_offset(weft_type type, size_t which, size_t item)
{
    size_t bytes = scalar_bytes(type);
    return (bytes + (scalar_is_float(type) ? 16 : 0)) * TABLE_LENGTH +
           (which * ITEMS + item) * bytes;
}

/* Which special value stands at a place in a table, or SPECIALS for a random one. */
static size_t special_at(size_t place)
{
    size_t item = place % ITEMS;
    const size_t choices[] = {item % SPECIALS, item / SPECIALS,
                              (item + 5 * (item / SPECIALS)) % SPECIALS, item % SPECIALS};
    return item < SPECIALS * SPECIALS ? choices[place / ITEMS] : SPECIALS;
}

static uint64_t integer_at(check *self, size_t place, unsigned bits)
{
    uint64_t sign = UINT64_C(1) << (bits - 1);
    uint64_t middle = UINT64_C(1) << bits / 2;
    const uint64_t specials[SPECIALS] = {
        0,        1,        2,        3,    7,        -1,     -2,         -7,      sign,
        sign - 1, sign + 1, bits - 1, bits, bits + 1, middle, middle - 1, -middle, UINT64_MAX / 3};
    if (special_at(place) < SPECIALS)
        return specials[special_at(place)];
    uint64_t random = check_random(self);
    return place % 3 ? random : (uint64_t)((int64_t)random >> (63 - random % bits));
}

static double real_at(check *self, size_t place, const real_format *format)
{
    const double specials[SPECIALS] = {
        0,      -0.0, 1,   -1,       0.5,       -0.5,
        2.5,    -3.5, 3,   -2,       255.5,     M_PI / 2,
        0x1p15, -129, NAN, INFINITY, -INFINITY, place % 2 ? format->smallest : format->largest};
    if (special_at(place) < SPECIALS)
        return specials[special_at(place)];
    uint64_t random = check_random(self);
    const int reaches[] = {1, 3, format->exponents / 3, format->exponents - 1};
    int reach = reaches[place % COUNT_OF(reaches)];
    double size = ldexp(1 + (double)(random >> 12) * 0x1p-52,
                        (int)(check_random(self) % (2 * reach)) - reach);
    return random % 3 ? size : -size;
}

const uint8_t *operands_create(check *self)
{
    static const weft_type integers[] = {WEFT_TYPE_CHAR, WEFT_TYPE_SHORT, WEFT_TYPE_INT,
                                         WEFT_TYPE_LONG};
    static const real_format reals[] = {{WEFT_TYPE_HALF, 0x1p-14, 65504, 14},
                                        {WEFT_TYPE_FLOAT, FLT_MIN, FLT_MAX, 126},
                                        {WEFT_TYPE_DOUBLE, DBL_MIN, DBL_MAX, 1022}};
    uint8_t *all = check_allocate(self, OPERAND_BYTES);
    for (size_t place = 0; place < TABLE_LENGTH; place++) {
        for (const weft_type *type = integers; type < integers + COUNT_OF(integers); type++) {
            uint64_t value = integer_at(self, place, 8 * scalar_bytes(*type));
            memcpy(all + operand_offset(*type, 0, place), &value, scalar_bytes(*type));
        }
        for (const real_format *format = reals; format < reals + COUNT_OF(reals); format++)
            scalar_store(format->type, all + operand_offset(format->type, 0, place),
                         number_from_real(real_at(self, place, format)));
    }
    return all;
}
