/* MinGW's <math.h>, with exact functions in place of those of its own that are not: its fma()
 * rounds several times, its sqrt() twice, and its round() takes the last number under a half up. */
#ifndef PLATFORM_WINDOWS_MATH_H
#define PLATFORM_WINDOWS_MATH_H

#include_next <math.h>

/* The product is exact in 113 bits. An inexact sum is moved to its odd neighbour, and so rounds to
 * anything narrower as the exact one would. */
static inline __float128 platform_fuse(double x, double y, double z)
{
    __float128 product = (__float128)x * y;
    union {
        __float128 value;
        unsigned __int128 bits;
    } sum = {product + z};
    __float128 taken = sum.value - product;
    __float128 lost = (product - (sum.value - taken)) + (z - taken);
    if ((lost < 0 || lost > 0) && !(sum.bits & 1))
        sum.bits += (lost > 0) == (sum.value > 0) ? 1 : -1;
    return sum.value;
}

static inline double platform_fma(double x, double y, double z)
{
    return (double)platform_fuse(x, y, z);
}

static inline float platform_fmaf(float x, float y, float z)
{
    return (float)platform_fuse(x, y, z);
}

static inline double platform_sqrt(double x)
{
    __asm__("sqrtsd %0, %0" : "+x"(x));
    return x;
}

static inline double platform_round(double x)
{
    double whole = trunc(x);
    return fabs(x - whole) >= 0.5 ? whole + copysign(1, x) : whole;
}

#define fma(x, y, z) platform_fma(x, y, z)
#define fmaf(x, y, z) platform_fmaf(x, y, z)
#define sqrt(x) platform_sqrt(x)
#define round(x) platform_round(x)

#endif
