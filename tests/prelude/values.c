/* Results that must be exact, and the built-ins that the sweeps leave out. */
#include "harness.h"

#include <criterion/criterion.h>

TestSuite(values, .fini = device_close);

/* Each must hold for float and for double, with x = 1, y = 2, z = 10 and n = 3. */
static const char *const real_facts[] = {
    "exp(x - 1) == 1 && exp2(z) == 1024 && exp2(-z) == 0x1p-10f && exp10(y + 1) == 1000",
    "cos(x - 1) == 1 && cosh(x - 1) == 1 && erfc(x - 1) == 1 && erfc(-x * INFINITY) == 2",
    "erf(x * INFINITY) == 1 && tanh(x * INFINITY) == 1 && expm1(-x * INFINITY) == -1",
    "log2(y * 4) == 3 && log10(z) == 1 && log10(z * z * z) == 3 && log10(z * 1e6f) == 7",
    "pow(z, y) == 100 && pow(y + 1, z) == 59049 && pow(-y, x + 2) == -8 && pow(z - 1, x / 2) == 3",
    "pow(z, x) == 10 && pown(-z, n) == -1000 && rootn(-z * 100, n) == -10 && cbrt(z + 17) == 3",
    "tgamma(x) == 1 && tgamma(z) == 362880 && hypot(x + 2, y + 2) == 5",
    "sinpi(x / 2) == 1 && cospi(x) == -1 && asinpi(x) == 0.5f && acospi(-x) == 1",
    "atanpi(x * INFINITY) == 0.5f && atan2pi(x * INFINITY, -x * INFINITY) == 0.75f",
    "atan2pi(x - 1, -z) == 1 && atan2pi(-z, x - 1) == -0.5f && atan2pi(z, -x * INFINITY) == 1",
    "atan2pi(-x * INFINITY, z) == -0.5f && atan2pi(x * INFINITY, x * INFINITY) == 0.25f",
    "pown(x * NAN, n - 3) == 1 && pown(x * INFINITY, n - 3) == 1 && pown(x - 1, n - 3) == 1",
    "powr(z, x - 1) == 1 && powr(x, z) == 1 && pow(x, x * NAN) == 1 && pow(-x, x * INFINITY) == 1",
    "pow(x * NAN, x - 1) == 1 && cospi(x - 1) == 1 && exp2(x - 1) == 1 && exp10(x - 1) == 1",
    "isnan(nan((uint)n)) && isnan(nan((ulong)n)) && isnan(nan((ushort)n))",
    "mad(y, z, x) == 21 && mix(y, z, x / 4) == 4 && clamp(z, x, y) == 2 && clamp(x, y, z) == 2",
    "clamp(x * NAN, y, z) == 2 && smoothstep(y, z, y + 2) == 0.15625f",
    "smoothstep(y, z, x) == 0 && smoothstep(x, y, z) == 1",
    "dot(y, z) == 20 && dot((type2)(x, y), (type2)(z, y)) == 14",
    "dot((type3)(x, y, z), (type3)(z, y, 3)) == 44 && dot((type4)(x, y, z, 3), (type4)(y)) == 32",
    "all(cross((type3)(x, y, z), (type3)(3, 5, 7)) == (type3)(-36, 23, -1))",
    "all(cross((type4)(x, 0, 0, z), (type4)(0, y, 0, z)) == (type4)(0, 0, 2, 0))",
    "all(cross((type3)(x, y, z) / 7, (type3)(x, y, z) / 7) == 0)",
    "length(-y) == 2 && length((type3)(x, y, y)) == 3 && fast_length((type3)(x, y, y)) == 3",
    "distance(x, z) == 9 && fast_distance((type2)(x, y), (type2)(4, 6)) == 5",
    "fast_length(-y) == 2 && fast_distance(z, x) == 9 && normalize(-z) == -1",
    "all(normalize((type4)(x - 1)) == 0) && all(fast_normalize((type2)(x - 1)) == 0)",
    "fabs(fast_normalize((type2)(x + 2, 4)).y - 0.8f) < 1e-6f && fast_normalize(z) == 1",
    "fabs(normalize((type2)(x + 2, 4) * 0x1p-100f).x - 0.6f) < 1e-6f",
    "all(fmax((type4)(x, y, z, NAN), y) == (type4)(2, 2, 10, 2))"};

#define CLOSE(quick, full, arguments)                                                              \
    "fabs(native_" #quick #arguments " / (" #full ") - 1) < 1e-5f && "                             \
    "fabs(half_" #quick #arguments " / (" #full ") - 1) < 1e-5f"

/* The same for float alone. */
static const char *const float_facts[] = {
    CLOSE(cos, cos(z), (z)),
    CLOSE(sin, sin(z), (z)),
    CLOSE(tan, tan(z), (z)),
    CLOSE(exp, exp(y), (y)),
    CLOSE(exp2, 1024, (z)),
    CLOSE(exp10, 100, (y)),
    CLOSE(log, log(z), (z)),
    CLOSE(log2, log2(z), (z)),
    CLOSE(log10, log10(y), (y)),
    CLOSE(powr, 100, (z, y)),
    CLOSE(divide, 5, (z, y)),
    CLOSE(recip, 0.1f, (z)),
    CLOSE(sqrt, sqrt(z), (z)),
    CLOSE(rsqrt, rsqrt(z), (z)),
    "isnan(half_powr(x - 1, x - 1)) && isnan(half_powr(x, x * INFINITY)) && half_powr(x, z) == 1",
    "isnan(half_powr(-x, y)) && half_powr(x - 1, -y) == INFINITY && half_powr(z, x - 1) == 1",
    "mul24(n, -5) == -15 && mad24(n, 0x7fffff, 1) == 0x17ffffe",
    "mul24((uint)n, 0xffffffU) == 0x2fffffd && mad24((uint)n, 4U, 5U) == 17",
    "upsample((char)-n, (uchar)0xff) == -513 && upsample((uchar)n, (uchar)0x80) == 0x380",
    "upsample((short)-n, (ushort)1) == -196607 && upsample((ushort)n, (ushort)0xffff) == 0x3ffff",
    "upsample(-n, 1U) == -0x2ffffffffL && upsample((uint)n, 0xffffffffU) == 0x3ffffffffUL",
    "nextafter((half)x, (half)y) == 1 + 0x1p-10f && fract((half)(x * -1e-5f), (half *)&other) < 1",
    "nextafter((bfloat16)x, (bfloat16)y) == 1 + 0x1p-7f",
    "fma((half)(x + 0x1p-10f), (half)1.5f, (half)-0x1p-24f) == 1.5f + 0x1p-10f",
    "M_PI_F == (float)M_PI && fabs(M_SQRT2 * M_SQRT1_2 - 1) < 1e-15 && HALF_MAX == 65504",
    "fabs(M_2_SQRTPI * sqrt(M_PI) + M_1_PI * M_PI_2 + M_2_PI * M_PI_4 - 3) < 1e-15",
    "fabs(log(M_E) + M_LOG2E * log(2.0) + M_LOG10E * M_LN10 + exp(M_LN2) - 5) < 1e-14",
    "isinf(HUGE_VALF) && isinf(HUGE_VAL) && !signbit(NAN) && nextafter(FLT_MAX, INFINITY) > "
    "MAXFLOAT",
    "nextafter(1.0, 2.0) == 1 + DBL_EPSILON && ilogb(DBL_MIN) == DBL_MIN_EXP - 1"};

static void check_all(const char *device)
{
    device_open(device);
    float singles[] = {1, 2, 10, 0};
    double doubles[] = {1, 2, 10, 0};
    int32_t n = 3;
    columns single = {"float",     sizeof(float), 1,  singles,
                      singles + 1, singles + 2,   &n, singles + 3};
    columns twice = {"double",    sizeof(double), 1,  doubles,
                     doubles + 1, doubles + 2,    &n, doubles + 3};
    for (size_t i = 0; i < COUNT_OF(real_facts); i++) {
        singles[3] = 0;
        doubles[3] = 0;
        device_evaluate(real_facts[i], &single);
        device_evaluate(real_facts[i], &twice);
        cr_expect_eq(singles[3], 1, "false for float: %s", real_facts[i]);
        cr_expect_eq(doubles[3], 1, "false for double: %s", real_facts[i]);
    }
    for (size_t i = 0; i < COUNT_OF(float_facts); i++) {
        singles[3] = 0;
        device_evaluate(float_facts[i], &single);
        cr_expect_eq(singles[3], 1, "false: %s", float_facts[i]);
    }
}

Test(values, are_right_on_reference)
{
    check_all("reference");
}

Test(values, are_right_on_cpu)
{
    check_all("cpu");
}
