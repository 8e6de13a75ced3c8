/* Floating-point operators and built-ins, within the error bounds of OpenCL 1.2. A bound of half an
 * ulp more than a whole number is rounded up. */
#include "results.h"

/* Adding zero hides which zero fmin() and fmax() choose, which OpenCL leaves open. */
#define ARITHMETIC(T, division_ulps)                                                               \
    REALS(T);                                                                                      \
    T whole, zero = HIDDEN(T, 0);                                                                  \
    int exponent;                                                                                  \
    EXACT(T, x + y);                                                                               \
    EXACT(T, x - y);                                                                               \
    EXACT(T, x * y);                                                                               \
    NEAR(T, division_ulps, x / y);                                                                 \
    NEAR(T, division_ulps, sqrt(x));                                                               \
    EXACT(T, -x);                                                                                  \
    EXACT(T, x + 0);                                                                               \
    EXACT(T, x * 0);                                                                               \
    EXACT(T, (x + y) - y);                                                                         \
    EXACT(T, x < y ? y : z);                                                                       \
    EXACT(T, fma(x, y, z));                                                                        \
    EXACT(T, ceil(x));                                                                             \
    EXACT(T, floor(x));                                                                            \
    EXACT(T, trunc(x));                                                                            \
    EXACT(T, rint(x));                                                                             \
    EXACT(T, round(x));                                                                            \
    EXACT(T, fabs(x));                                                                             \
    EXACT(T, copysign(x, y));                                                                      \
    EXACT(T, fdim(x, y));                                                                          \
    EXACT(T, fmin(x, y) + zero);                                                                   \
    EXACT(T, fmax(x, y) + zero);                                                                   \
    EXACT(T, maxmag(x, y) + zero);                                                                 \
    EXACT(T, minmag(x, y) + zero);                                                                 \
    EXACT(T, fmod(x, y));                                                                          \
    EXACT(T, remainder(x, y));                                                                     \
    EXACT(T, logb(x));                                                                             \
    EXACT(int, ilogb(x));                                                                          \
    EXACT(T, ldexp(x, OPERAND(int, 1) % 300));                                                     \
    EXACT(T, nextafter(x, y));                                                                     \
    EXACT(T, frexp(x, &exponent));                                                                 \
    EXACT(int, exponent);                                                                          \
    EXACT(T, modf(x, &whole));                                                                     \
    EXACT(T, whole);                                                                               \
    EXACT(T, fract(x, &whole));                                                                    \
    EXACT(T, sign(x));                                                                             \
    EXACT(T, step(x, y));                                                                          \
    EXACT(int, (x == y) + 2 * (x != y) + 4 * (x <= y) + 8 * !(x > y) + 16 * (x != x) + 32 * !x);   \
    EXACT(int, isnan(x) + 2 * isinf(x) + 4 * isfinite(x) + 8 * isnormal(x) + 16 * signbit(x));     \
    EXACT(int, islessgreater(x, y) + 2 * isordered(x, y) + 4 * isunordered(x, y))

#define POWERS(T)                                                                                  \
    REALS(T);                                                                                      \
    int n = OPERAND(int, 1) % 9;                                                                   \
    NEAR(T, 2, rsqrt(x));                                                                          \
    NEAR(T, 2, cbrt(x));                                                                           \
    NEAR(T, 4, hypot(x, y));                                                                       \
    NEAR(T, 3, exp(x));                                                                            \
    NEAR(T, 3, exp2(x));                                                                           \
    NEAR(T, 3, exp10(x));                                                                          \
    NEAR(T, 3, expm1(x));                                                                          \
    NEAR(T, 3, log(x));                                                                            \
    NEAR(T, 3, log2(x));                                                                           \
    NEAR(T, 3, log10(x));                                                                          \
    NEAR(T, 2, log1p(x));                                                                          \
    NEAR(T, 16, pow(x, y));                                                                        \
    NEAR(T, 16, powr(x, y));                                                                       \
    NEAR(T, 16, pown(x, n));                                                                       \
    NEAR(T, 16, rootn(x, n));                                                                      \
    NEAR(T, 4, sinh(x));                                                                           \
    NEAR(T, 4, cosh(x));                                                                           \
    NEAR(T, 5, tanh(x));                                                                           \
    NEAR(T, 4, asinh(x));                                                                          \
    NEAR(T, 4, acosh(x));                                                                          \
    NEAR(T, 5, atanh(x));                                                                          \
    NEAR(T, 16, erf(x));                                                                           \
    NEAR(T, 16, erfc(x));                                                                          \
    NEAR(T, 16, tgamma(x));                                                                        \
    NEAR(T, 16, lgamma(fabs(x) + 3))

#define ANGLES(T)                                                                                  \
    REALS(T);                                                                                      \
    NEAR(T, 4, sin(x));                                                                            \
    NEAR(T, 4, cos(x));                                                                            \
    NEAR(T, 5, tan(x));                                                                            \
    NEAR(T, 4, sinpi(x));                                                                          \
    NEAR(T, 4, cospi(x));                                                                          \
    NEAR(T, 6, tanpi(x));                                                                          \
    NEAR(T, 4, asin(x));                                                                           \
    NEAR(T, 4, acos(x));                                                                           \
    NEAR(T, 5, atan(x));                                                                           \
    NEAR(T, 6, atan2(x, y));                                                                       \
    NEAR(T, 5, asinpi(x));                                                                         \
    NEAR(T, 5, acospi(x));                                                                         \
    NEAR(T, 5, atanpi(x));                                                                         \
    NEAR(T, 6, atan2pi(x, y));                                                                     \
    NEAR(T, 2, degrees(x));                                                                        \
    NEAR(T, 2, radians(x))

/* Follows ARITHMETIC. With small whole numbers, it does not matter which products are fused. */
#define GEOMETRY(T)                                                                                \
    T##4 p = convert_##T##4(VECTOR(int, 4, 0) % 100);                                              \
    T##4 q = convert_##T##4(VECTOR(int, 4, 1) % 100);                                              \
    EXACT(T, dot(p, q) + zero);                                                                    \
    EXACT(T##3, cross(p.xyz, q.xyz) + zero);                                                       \
    EXACT(T, mad(p.x, p.y, p.z) + p.w * q.w + zero);                                               \
    EXACT(T##4, mix(p, q, (T)0.25f) + zero);                                                       \
    EXACT(T##4, clamp(p, (T)-5, (T)9));                                                            \
    NEAR(T, 16, smoothstep((T)-128, (T)128, p.x));                                                 \
    NEAR(T, 6, length(p));                                                                         \
    NEAR(T, 6, distance(p.xy, q.xy));                                                              \
    NEAR(T##3, 6, normalize(p.xyz))

float unfused(float x, float y, float z)
{
#pragma OPENCL FP_CONTRACT OFF
    return x * y + z;
}

CHECK(float_arithmetic)
{
    ARITHMETIC(float, 3);
    GEOMETRY(float);
    STATED(float, 0, unfused(HIDDEN(float, 4097), HIDDEN(float, 4097), -16785408.0f));
    STATED(float, 1, fma(HIDDEN(float, 4097), HIDDEN(float, 4097), -16785408.0f));
    STATED(uint, 0x3dcccccd, as_uint(HIDDEN(float, 0.1f)));
}

CHECK(float_powers)
{
    POWERS(float);
    float size = 1 + (OPERAND(uint, 0) & 15) / 16.0f;
    NEAR(float, 8192, native_exp(size) + native_log(size + 1) + native_sqrt(size));
    NEAR(float, 8192, half_exp2(size) + half_recip(size) + half_powr(size, size));
}

CHECK(float_angles)
{
    ANGLES(float);
}

CHECK(double_arithmetic)
{
    ARITHMETIC(double, 0);
    GEOMETRY(double);
    STATED(double, 0x1p-1074, HIDDEN(double, 0x1p-1022) * 0x1p-52);
}

CHECK(double_powers)
{
    POWERS(double);
}

CHECK(double_angles)
{
    ANGLES(double);
}
