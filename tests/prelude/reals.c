/* Sweeps the built-ins of float and double against the host's long double.
 *
 * With WEFT_SWEEP_POINTS set, `cpu` takes that many points and prints the largest error of each.
 * WEFT_SWEEP_DEVICE names another device for that test. */
#include "harness.h"

#include <criterion/criterion.h>

#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

TestSuite(reals, .fini = device_close);

/* ---- The true values that C has no function for, with the special cases of section 7.5 ---- */

static long double true_sinpi(long double x)
{
    long double r = remainderl(x, 2);
    if (fabsl(r) > 0.5L)
        r = copysignl(1, r) - r;
    return r == 0 ? copysignl(0, x) : sinl(r * M_PIl);
}

static long double true_cospi(long double x)
{
    return sinl((0.5L - fabsl(remainderl(x, 2))) * M_PIl);
}

static long double true_fract(long double x, long double below_one)
{
    if (x == 0 || isinf(x))
        return copysignl(0, x);
    return isnan(x) ? x : fminl(x - floorl(x), below_one);
}

static long double true_powr(long double x, long double y)
{
    if (x < 0 || isnan(x) || isnan(y) || (y == 0 && (x == 0 || isinf(x))) || (x == 1 && isinf(y)))
        return NAN;
    return powl(fabsl(x), y);
}

static long double true_rootn(long double x, int n)
{
    if (n == 0 || (x < 0 && n % 2 == 0))
        return NAN;
    if (n == 3 || n == -3)
        return n > 0 ? cbrtl(x) : 1 / cbrtl(x);
    return copysignl(powl(fabsl(x), 1.0L / n), n % 2 ? x : 1);
}

static long double true_quotient(long double x, long double y)
{
    if (isnan(remainderl(x, y)) || isinf(y))
        return 0;
    long double reduced = fmodl(x, 128 * y);
    return (int)rintl((reduced - remainderl(reduced, y)) / y) % 128;
}

static long double by_magnitude(long double x, long double y, int order)
{
    if (fabsl(x) != fabsl(y) && !isunordered(x, y))
        return order * fabsl(x) > order * fabsl(y) ? x : y;
    return x == y ? x : order * fmaxl(order * x, order * y);
}

static long double gamma_sign(long double x)
{
    if (x > 0)
        return 1;
    if (isnan(x) || x == floorl(x))
        return 0;
    return fmodl(floorl(x), 2) == 0 ? 1 : -1;
}

static long double true_normalize(long double x, long double y, long double z)
{
    long double sum = x * x + y * y + z * z;
    if (isinf(sum))
        return copysignl(!!isinf(x), x) / sqrtl(!!isinf(x) + !!isinf(y) + !!isinf(z));
    return sum == 0 ? x : x / sqrtl(sum);
}

/* ---- The functions ---- */

typedef struct point {
    long double x, y, z;
    int n;
} point;

typedef enum inputs { ONE, SEVERAL, POWER } inputs;

#define IN_TYPE(function, ...) (is_float ? function##f(__VA_ARGS__) : function(__VA_ARGS__))
#define FUNCTION(name, expression, truth, bound, inputs)                                           \
    static long double expect_##name(long double x, long double y, long double z, int n,           \
                                     bool is_float)                                                \
    {                                                                                              \
        (void)y, (void)z, (void)n, (void)is_float;                                                 \
        return truth;                                                                              \
    }
#include "reals.def"
#undef FUNCTION

typedef struct function {
    const char *name;
    const char *expression;
    long double (*expect)(long double x, long double y, long double z, int n, bool is_float);
    double bound;
    inputs inputs;
} function;

static const function functions[] = {
#define FUNCTION(name, expression, truth, bound, inputs)                                           \
    {#name, expression, expect_##name, bound, inputs},
#include "reals.def"
#undef FUNCTION
};

typedef struct format {
    const char *name;
    size_t bytes;
    int digits, min_exponent, max_exponent;
} format;

static const format formats[] = {
    {"float", sizeof(float), FLT_MANT_DIG, FLT_MIN_EXP, FLT_MAX_EXP},
    {"double", sizeof(double), DBL_MANT_DIG, DBL_MIN_EXP, DBL_MAX_EXP}};

static void store(const format *type, void *array, size_t index, long double value)
{
    if (type->bytes == sizeof(float))
        ((float *)array)[index] = (float)value;
    else
        ((double *)array)[index] = (double)value;
}

static long double load(const format *type, const void *array, size_t index)
{
    if (type->bytes == sizeof(float))
        return ((const float *)array)[index];
    return ((const double *)array)[index];
}

/* ---- Inputs ---- */

enum { SPECIAL_COUNT = 40 };

static long double special_value(const format *type, size_t index)
{
    long double epsilon = ldexpl(1, 1 - type->digits);
    long double normal = ldexpl(1, type->min_exponent - 1);
    long double largest = ldexpl(2 - epsilon, type->max_exponent - 1);
    /* Of all floats and of all doubles, these come nearest to a multiple of pi/2. */
    long double hardest = type->bytes == sizeof(float) ? 0x1.f37c8ap95L : 0x1.6ac5b262ca1ffp849L;
    const long double sizes[SPECIAL_COUNT / 2] = {0,
                                                  INFINITY,
                                                  NAN,
                                                  normal * epsilon,
                                                  normal * (1 - epsilon),
                                                  normal,
                                                  largest,
                                                  1 + epsilon,
                                                  1 - epsilon / 2,
                                                  0.5L - epsilon / 4,
                                                  0.5L,
                                                  1,
                                                  1.5L,
                                                  1 / epsilon + 1,
                                                  1 / epsilon - 0.5L,
                                                  hardest,
                                                  2,
                                                  2.5L,
                                                  3,
                                                  4 / epsilon};
    return index % 2 ? -sizes[index / 2] : sizes[index / 2];
}

static long double between(uint64_t *seed, long double low, long double high)
{
    return low + (high - low) * ldexpl((long double)random_bits(seed), -64);
}

static long double with_exponent(uint64_t *seed, int low, int high)
{
    long double fraction = between(seed, 0.5L, 1);
    uint64_t bits = random_bits(seed);
    return ldexpl(bits >> 63 ? -fraction : fraction,
                  low + (int)(bits % (unsigned)(high - low + 1)));
}

static long double random_value(const format *type, uint64_t *seed)
{
    switch (random_bits(seed) % 8) {
    case 0:
        return with_exponent(seed, type->min_exponent - type->digits, type->max_exponent);
    case 1:
        return with_exponent(seed, -type->digits, type->digits);
    case 2: /* Where the exponentials overflow and underflow. */
        return between(seed, -1.2L, 1.2L) * type->max_exponent;
    case 3: { /* Near a small multiple of one half. */
        long double multiple = rintl(with_exponent(seed, 1, 6)) / 2;
        return multiple + with_exponent(seed, -type->digits - 4, -1);
    }
    case 4:
        return rintl(with_exponent(seed, 1, type->digits - 4)) * M_PI_2l;
    case 5:
        return between(seed, -1, 1);
    default:
        return with_exponent(seed, -2, 5);
    }
}

static point make_point(const function *tested, const format *type, size_t index, uint64_t *seed)
{
    static const int whole_numbers[] = {0, 1, -1, 2, -2, 3, -3, 150, -150, INT_MAX, INT_MIN};
    size_t row = index / SPECIAL_COUNT;
    if (row < (tested->inputs == ONE ? 1 : SPECIAL_COUNT))
        return (point){special_value(type, index % SPECIAL_COUNT), special_value(type, row),
                       special_value(type, index % 3 ? random_bits(seed) % SPECIAL_COUNT : 0),
                       whole_numbers[row % COUNT_OF(whole_numbers)]};
    point made = {.x = random_value(type, seed)};
    if (tested->inputs == ONE)
        return made;
    made.y = index % 4 ? random_value(type, seed) : made.x * with_exponent(seed, -4, 4);
    made.z = random_value(type, seed);
    made.n = (int)with_exponent(seed, 1, index % 8 ? 11 : 30);
    if (tested->inputs == POWER && index % 2) {
        /* Results all over the type's range. */
        made.x = fabsl(made.x);
        made.y = between(seed, -1.2L, 1) * type->max_exponent / log2l(made.x);
        made.n = fabsl(made.y) < INT_MAX ? (int)made.y : made.n;
    }
    return made;
}

/* ---- Judging ---- */

/* Infinity counts as the power of two after the largest number. */
static double error_in_ulps(const format *type, long double result, long double expected)
{
    if (isnan(result) || isnan(expected))
        return isnan(result) && isnan(expected) ? 0 : INFINITY;
    if (expected == 0 || isinf(expected) || (result == 0 && signbit(result) != signbit(expected)))
        return result == expected && !signbit(result) == !signbit(expected) ? 0 : INFINITY;
    long double limit = ldexpl(1, type->max_exponent);
    result = fminl(fmaxl(result, -limit), limit);
    expected = fminl(fmaxl(expected, -limit), limit);
    int exponent = ilogbl(expected) + 1;
    exponent = exponent < type->min_exponent   ? type->min_exponent
               : exponent > type->max_exponent ? type->max_exponent
                                               : exponent;
    return (double)ldexpl(fabsl(result - expected), type->digits - exponent);
}

static double sweep(const function *tested, const format *type, size_t random_count)
{
    size_t count = random_count + SPECIAL_COUNT * (tested->inputs == ONE ? 1 : SPECIAL_COUNT);
    columns data = columns_create(type->name, type->bytes, count);
    int32_t *n = data.n;
    uint64_t seed = 1;
    for (size_t i = 0; i < count; i++) {
        point made = make_point(tested, type, i, &seed);
        store(type, data.x, i, made.x);
        store(type, data.y, i, made.y);
        store(type, data.z, i, made.z);
        n[i] = made.n;
    }
    device_evaluate(tested->expression, &data);

    double worst = 0;
    char report[256] = "";
    for (size_t i = 0; i < count; i++) {
        point at = {load(type, data.x, i), load(type, data.y, i), load(type, data.z, i), n[i]};
        long double expected = tested->expect(at.x, at.y, at.z, at.n, type->bytes == sizeof(float));
        long double result = load(type, data.result, i);
        double error = error_in_ulps(type, result, expected);
        if (error > worst) {
            worst = error;
            (void)snprintf(report, sizeof report, "x=%a y=%a z=%a n=%d gives %.17Lg, not %.20Lg",
                           (double)at.x, (double)at.y, (double)at.z, at.n, result, expected);
        }
    }
    /* The host's value is itself rounded. */
    cr_expect_leq(worst, tested->bound * 1.002, "%s of %s is off by %g ulps: %s",
                  tested->expression, type->name, worst, report);
    columns_destroy(&data);
    return worst;
}

static void sweep_all(const char *device, size_t random_count, bool prints)
{
    device_open(device);
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        double single = sweep(&functions[i], &formats[0], random_count);
        double twice = sweep(&functions[i], &formats[1], random_count);
        if (prints)
            printf("| `%s` | %g | %.2f | %.2f |\n", functions[i].name, functions[i].bound, single,
                   twice);
    }
}

Test(reals, stay_within_bounds_on_reference)
{
    sweep_all("reference", 400, false);
}

Test(reals, stay_within_bounds_on_cpu)
{
    const char *points = getenv("WEFT_SWEEP_POINTS"), *device = getenv("WEFT_SWEEP_DEVICE");
    sweep_all(device ? device : "cpu", points ? strtoul(points, NULL, 10) : 10000, points != NULL);
}

Test(reals, of_float_never_use_double)
{
    device_open("reference");
    cr_assert(device_code_has("exp(x)", "double", ": f64"));
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        cr_expect_not(device_code_has(functions[i].expression, "float", ": f64"), "%s",
                      functions[i].name);
}

Test(reals, have_no_branches_but_the_documented_ones)
{
    device_open("reference");
    cr_assert(device_code_has("sin(x)", "float", " if %"));
    const char *all =
        "exp(x) + exp2(x) + exp10(x) + expm1(x) + log(x) + log2(x) + log10(x) + log1p(x) + "
        "pow(x, y) + pown(x, n) + rootn(x, n) + cbrt(x) + hypot(x, y) + erf(x) + erfc(x) + "
        "asin(x) + acos(x) + atan(x) + atan2(x, y) + sinpi(x) + tanpi(x) + sinh(x) + cosh(x) + "
        "tanh(x) + asinh(x) + acosh(x) + atanh(x) + ldexp(x, n) + round(x) + fract(x, &other)";
    cr_expect_not(device_code_has(all, "float", " if %"));
    cr_expect_not(device_code_has(all, "double", " if %"));
}
