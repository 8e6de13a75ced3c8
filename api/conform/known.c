/* Works out integers in 128 bits and math functions in long double, then narrows the result. */
#include "api/conform/known.h"

#include "api/conform/operands.h"
#include "api/formats/scalar.h"
#include "platform/system.h"

#include <math.h>
#include <string.h>

typedef __int128 wide;
typedef unsigned __int128 unsigned_wide;

#define KNOWN(text, formula)                                                                       \
    if (strcmp(expression, text) == 0)                                                             \
    return *value = (formula), true

static wide clamped(wide value, wide least, wide most)
{
    return value < least ? least : value > most ? most : value;
}

static int leading_zeros(uint64_t value, int bits)
{
    return value ? __builtin_clzll(value) - (64 - bits) : bits;
}

static bool known_integer(const char *expression, int bits, bool is_signed, const wide operands[3],
                          wide *value)
{
    wide a = operands[0], b = operands[1], c = operands[2];
    uint64_t mask = UINT64_MAX >> (64 - bits);
    wide least = is_signed ? -((wide)1 << (bits - 1)) : 0;
    wide most = least + mask;
    unsigned_wide product = (unsigned_wide)a * (unsigned_wide)b;
    uint64_t pattern = (uint64_t)a & mask;
    /* Narrow scalars are shifted as ints. */
    int shift = (int)(b & (bits == 64 ? 63 : 31));
    int turn = (int)(b & (bits - 1));
    KNOWN("a + b", a + b);
    KNOWN("a - b", a - b);
    KNOWN("a * b", (uint64_t)product);
    KNOWN("a / b", b ? a / b : a);
    KNOWN("a % b", b ? a % b : 0);
    KNOWN("a / 7", a / 7);
    KNOWN("a % 8", a % 8);
    KNOWN("a << b", pattern << shift);
    KNOWN("a >> b", a >> shift);
    KNOWN("(a & b) ^ (~a | c)", (a & b) ^ (~a | c));
    KNOWN("a < b ? -a : c", a < b ? -a : c);
    KNOWN("abs(a)", a < 0 ? -a : a);
    KNOWN("abs_diff(a, b)", a < b ? b - a : a - b);
    KNOWN("add_sat(a, b)", clamped(a + b, least, most));
    KNOWN("sub_sat(a, b)", clamped(a - b, least, most));
    KNOWN("hadd(a, b)", (a + b) >> 1);
    KNOWN("rhadd(a, b)", (a + b + 1) >> 1);
    KNOWN("clamp(a, min(b, c), max(b, c))", clamped(a, b < c ? b : c, b < c ? c : b));
    KNOWN("clz(a)", leading_zeros(pattern, bits));
    KNOWN("popcount(a)", __builtin_popcountll(pattern));
    KNOWN("mul_hi(a, b)", (uint64_t)(product >> bits));
    KNOWN("mad_hi(a, b, c)", (uint64_t)(product >> bits) + c);
    KNOWN("mad_sat(a, b, c)", is_signed            ? clamped(a * b + c, least, most)
                              : product + c > mask ? most
                                                   : (wide)(product + c));
    KNOWN("rotate(a, b)", ((wide)pattern << turn) | ((wide)pattern >> (bits - turn)));
    KNOWN("select(a, b, c)", c ? b : a);
    KNOWN("bitselect(a, b, c)", (a & ~c) | (b & c));
    return false;
}

/* A double holds more than twice the digits of the other types, so these still round correctly. */
static bool known_exactly(const char *expression, weft_type type, double x, double y, double z,
                          double *value)
{
    KNOWN("x + y", x + y);
    KNOWN("x - y", x - y);
    KNOWN("x * y", x * y);
    KNOWN("x / y", x / y);
    KNOWN("x + 0", x + 0);
    KNOWN("-x", -x);
    KNOWN("x < y ? y : z", x < y ? y : z);
    KNOWN("sqrt(x)", sqrt(x));
    KNOWN("fma(x, y, z)", type == WEFT_TYPE_FLOAT ? fmaf(x, y, z) : fma(x, y, z));
    KNOWN("ceil(x)", ceil(x));
    KNOWN("floor(x)", floor(x));
    KNOWN("trunc(x)", trunc(x));
    KNOWN("rint(x)", rint(x));
    KNOWN("round(x)", round(x));
    KNOWN("fabs(x)", fabs(x));
    KNOWN("copysign(x, y)", copysign(x, y));
    KNOWN("fdim(x, y)", x <= y ? 0 : x - y);
    KNOWN("fmin(x, y) + zero", fmin(x, y) + 0);
    KNOWN("fmax(x, y) + zero", fmax(x, y) + 0);
    KNOWN("fmod(x, y)", fmod(x, y));
    KNOWN("remainder(x, y)", remainder(x, y));
    KNOWN("logb(x)", logb(x));
    return false;
}

/* Far below 0 it underflows in every type, and MinGW's gives an infinity. */
static long double gamma_of(long double x)
{
    if (x < 0 && x == floorl(x))
        return NAN;
    if (x < -1000)
        return fmodl(floorl(x), 2) == 0 ? 0.0L : -0.0L;
    return tgammal(x);
}

static bool known_closely(const char *expression, long double x, long double y, double *value)
{
    const long double pi = acosl(-1);
    KNOWN("rsqrt(x)", 1 / sqrtl(x));
    KNOWN("cbrt(x)", cbrtl(x));
    KNOWN("hypot(x, y)", hypotl(x, y));
    KNOWN("exp(x)", expl(x));
    KNOWN("exp2(x)", exp2l(x));
    KNOWN("exp10(x)", powl(10, x));
    KNOWN("expm1(x)", expm1l(x));
    KNOWN("log(x)", logl(x));
    KNOWN("log2(x)", log2l(x));
    KNOWN("log10(x)", log10l(x));
    KNOWN("log1p(x)", log1pl(x));
    KNOWN("pow(x, y)", powl(x, y));
    /* MinGW reduces an angle by a pi of 66 bits, which is too few. */
    if (!(fabsl(x) > PLATFORM_PICK(INFINITY, INFINITY, 1.5))) {
        KNOWN("sin(x)", sinl(x));
        KNOWN("cos(x)", cosl(x));
        KNOWN("tan(x)", tanl(x));
    }
    KNOWN("asin(x)", asinl(x));
    KNOWN("acos(x)", acosl(x));
    KNOWN("atan(x)", atanl(x));
    KNOWN("atan2(x, y)", atan2l(x, y));
    KNOWN("asinpi(x)", asinl(x) / pi);
    KNOWN("acospi(x)", acosl(x) / pi);
    KNOWN("atanpi(x)", atanl(x) / pi);
    KNOWN("atan2pi(x, y)", atan2l(x, y) / pi);
    KNOWN("sinh(x)", sinhl(x));
    KNOWN("cosh(x)", coshl(x));
    KNOWN("tanh(x)", tanhl(x));
    KNOWN("asinh(x)", asinhl(x));
    KNOWN("acosh(x)", acoshl(x));
    KNOWN("atanh(x)", atanhl(x));
    KNOWN("erf(x)", erfl(x));
    KNOWN("erfc(x)", erfcl(x));
    KNOWN("tgamma(x)", gamma_of(x));
    return false;
}

bool known_value(const char *expression, weft_type type, const uint8_t *operands, size_t item,
                 void *value)
{
    double reals[3];
    wide integers[3];
    for (size_t which = 0; which < 3; which++) {
        number operand = scalar_load(type, operands + operand_offset(type, which, item));
        reals[which] = operand.real;
        integers[which] = operand.negative ? -(wide)operand.magnitude : (wide)operand.magnitude;
    }
    if (scalar_is_float(type)) {
        double real;
        if (!known_exactly(expression, type, reals[0], reals[1], reals[2], &real) &&
            !known_closely(expression, reals[0], reals[1], &real))
            return false;
        scalar_store(type, value, number_from_real(real));
        return true;
    }
    wide integer;
    size_t bytes = scalar_bytes(type);
    if (!known_integer(expression, 8 * (int)bytes, scalar_is_signed(type), integers, &integer))
        return false;
    memcpy(value, &integer, bytes);
    return true;
}
