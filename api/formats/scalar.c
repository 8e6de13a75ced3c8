/* Conversions between scalar types and text, each of which says what it lost. */
#include "api/formats/scalar.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "narrow values are a word's first bytes");

typedef struct scalar_facts {
    const char *name;
    size_t bytes;
    bool is_signed;
    int fraction_bits; /* 0 for an integer. */
    const char *range;
} scalar_facts;

static const scalar_facts facts[] = {
    [WEFT_TYPE_BYTES] = {"bytes", 1, false, 0, "no numbers"},
    [WEFT_TYPE_CHAR] = {"char", 1, true, 0, "whole numbers from -128 to 127"},
    [WEFT_TYPE_UCHAR] = {"uchar", 1, false, 0, "whole numbers from 0 to 255"},
    [WEFT_TYPE_SHORT] = {"short", 2, true, 0, "whole numbers from -32768 to 32767"},
    [WEFT_TYPE_USHORT] = {"ushort", 2, false, 0, "whole numbers from 0 to 65535"},
    [WEFT_TYPE_INT] = {"int", 4, true, 0, "whole numbers from -2147483648 to 2147483647"},
    [WEFT_TYPE_UINT] = {"uint", 4, false, 0, "whole numbers from 0 to 4294967295"},
    [WEFT_TYPE_LONG] = {"long", 8, true, 0, "whole numbers from -2^63 to 2^63-1, in full digits"},
    [WEFT_TYPE_ULONG] = {"ulong", 8, false, 0, "whole numbers from 0 to 2^64-1, in full digits"},
    [WEFT_TYPE_HALF] = {"half", 2, true, 10, "11 significant bits, up to 65504"},
    [WEFT_TYPE_BFLOAT16] = {"bfloat16", 2, true, 7, "8 significant bits, up to 3.39e38"},
    [WEFT_TYPE_FLOAT] = {"float", 4, true, 23, "24 significant bits, up to 3.4e38"},
    [WEFT_TYPE_DOUBLE] = {"double", 8, true, 52, "53 significant bits, up to 1.8e308"},
};

size_t scalar_bytes(weft_type type)
{
    return facts[type].bytes;
}

const char *scalar_name(weft_type type)
{
    return facts[type].name;
}

bool scalar_is_float(weft_type type)
{
    return facts[type].fraction_bits != 0;
}

bool scalar_is_signed(weft_type type)
{
    return facts[type].is_signed;
}

const char *scalar_range(weft_type type)
{
    return facts[type].range;
}

number number_from_real(double real)
{
    return (number){.real = real};
}

static number number_from_integer(bool negative, uint64_t magnitude)
{
    return (number){negative ? -(double)magnitude : (double)magnitude, true, negative, magnitude};
}

number number_from_count(uint64_t count)
{
    return number_from_integer(false, count);
}

/* ---- The two 16-bit floats, which differ only in where the exponent ends ---- */

static double decode_float16(uint16_t bits, int fraction_bits)
{
    int top = 0x7fff >> fraction_bits;
    int exponent = (bits & 0x7fff) >> fraction_bits;
    int fraction = bits & ((1 << fraction_bits) - 1);
    double size;
    if (exponent == top)
        size = fraction ? NAN : INFINITY;
    else if (exponent == 0)
        size = ldexp(fraction, 1 - top / 2 - fraction_bits);
    else
        size = ldexp(fraction + (1 << fraction_bits), exponent - top / 2 - fraction_bits);
    return bits & 0x8000 ? -size : size;
}

static uint16_t encode_float16(double value, int fraction_bits)
{
    int top = 0x7fff >> fraction_bits;
    int infinity = top << fraction_bits;
    int sign = signbit(value) ? 0x8000 : 0;
    if (!isfinite(value))
        return sign | infinity | (isnan(value) ? 1 << (fraction_bits - 1) : 0);
    int lowest = 1 - top / 2;
    int exponent = value == 0 || ilogb(value) < lowest ? lowest : ilogb(value);
    /* The leading bit of the significand, and any carry from rounding, add into the exponent. */
    int bits = ((exponent - lowest) << fraction_bits) +
               (int)rint(ldexp(fabs(value), fraction_bits - exponent));
    return sign | (bits < infinity ? bits : infinity);
}

/* ---- Loading and storing ---- */

typedef union scalar_word {
    uint64_t bits;
    float single;
    double real;
} scalar_word;

/* With constant sizes, each copy is one instruction. */
static void copy_scalar(void *to, const void *from, size_t bytes)
{
    if (bytes == 8)
        memcpy(to, from, 8);
    else if (bytes == 4)
        memcpy(to, from, 4);
    else if (bytes == 2)
        memcpy(to, from, 2);
    else
        memcpy(to, from, 1);
}

static uint64_t all_bits(weft_type type)
{
    return UINT64_MAX >> (64 - 8 * facts[type].bytes);
}

static double real_of(weft_type type, scalar_word word)
{
    if (type == WEFT_TYPE_DOUBLE)
        return word.real;
    if (type == WEFT_TYPE_FLOAT)
        return word.single;
    return decode_float16((uint16_t)word.bits, facts[type].fraction_bits);
}

number scalar_load(weft_type type, const void *from)
{
    scalar_word word = {0};
    copy_scalar(&word, from, facts[type].bytes);
    if (scalar_is_float(type))
        return number_from_real(real_of(type, word));
    bool negative = facts[type].is_signed && word.bits > all_bits(type) / 2;
    return number_from_integer(negative, negative ? -word.bits & all_bits(type) : word.bits);
}

static scalar_fit store_float(weft_type type, void *to, number value)
{
    scalar_word word = {0};
    if (type == WEFT_TYPE_DOUBLE)
        word.real = value.real;
    else if (type == WEFT_TYPE_FLOAT)
        word.single = (float)value.real;
    else
        word.bits = encode_float16(value.real, facts[type].fraction_bits);
    copy_scalar(to, &word, facts[type].bytes);

    double stored = real_of(type, word);
    if (isinf(stored) && !isinf(value.real))
        return SCALAR_UNFIT;
    bool exact = value.integer ? fabs(stored) < 0x1p64 && (uint64_t)fabs(stored) == value.magnitude
                               : stored == value.real || isnan(stored);
    return exact ? SCALAR_EXACT : SCALAR_ROUNDED;
}

static scalar_fit store_integer(weft_type type, void *to, number value)
{
    if (!value.integer) {
        if (!(fabs(value.real) < 0x1p64) || value.real != trunc(value.real))
            return SCALAR_UNFIT;
        value = number_from_integer(value.real < 0, (uint64_t)fabs(value.real));
    }
    uint64_t limit = value.negative ? 0 : all_bits(type);
    if (facts[type].is_signed)
        limit = all_bits(type) / 2 + value.negative;
    if (value.magnitude > limit)
        return SCALAR_UNFIT;
    uint64_t bits = value.negative ? -value.magnitude : value.magnitude;
    copy_scalar(to, &bits, facts[type].bytes);
    return SCALAR_EXACT;
}

scalar_fit scalar_store(weft_type type, void *to, number value)
{
    return scalar_is_float(type) ? store_float(type, to, value) : store_integer(type, to, value);
}

/* ---- Text ---- */

/* Reads digits, perhaps followed by ".000", without passing through a double. */
static bool parse_integer(const char *text, number *value)
{
    const char *digits = text + (*text == '-' || *text == '+');
    if (!isdigit((unsigned char)*digits))
        return false;
    bool hexadecimal = digits[0] == '0' && tolower((unsigned char)digits[1]) == 'x';
    char *end;
    errno = 0;
    *value = number_from_integer(*text == '-', strtoull(digits, &end, hexadecimal ? 16 : 10));
    if (*end == '.')
        end += 1 + strspn(end + 1, "0");
    return errno == 0 && *end == '\0';
}

scalar_fit scalar_parse(weft_type type, void *to, const char *text)
{
    number value;
    if (!scalar_is_float(type) && parse_integer(text, &value))
        return store_integer(type, to, value);
    char *end;
    errno = 0;
    /* Going through a double would round a float twice. */
    double real = type == WEFT_TYPE_FLOAT ? strtof(text, &end) : strtod(text, &end);
    if (end == text || *end != '\0')
        return SCALAR_MALFORMED;
    bool overflowed = errno == ERANGE && isinf(real);
    bool lost_digits = errno == ERANGE || fabs(real) >= 0x1p53;
    if (scalar_is_float(type) ? overflowed : lost_digits)
        return SCALAR_UNFIT;
    return scalar_store(type, to, number_from_real(real));
}

scalar_text scalar_print(weft_type type, const void *from)
{
    scalar_text out;
    number value = scalar_load(type, from);
    if (value.integer) {
        snprintf(out.text, sizeof out.text, "%s%" PRIu64, value.negative ? "-" : "",
                 value.magnitude);
        return out;
    }
    if (isnan(value.real))
        return (scalar_text){"nan"};
    int fewest = type == WEFT_TYPE_DOUBLE ? 15 : type == WEFT_TYPE_FLOAT ? 7 : 5;
    for (int digits = fewest; digits <= 17; digits++) {
        scalar_word again = {0};
        snprintf(out.text, sizeof out.text, "%.*g", digits, value.real);
        if (scalar_parse(type, &again, out.text) <= SCALAR_ROUNDED &&
            real_of(type, again) == value.real)
            break;
    }
    return out;
}
