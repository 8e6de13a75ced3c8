/* For tests that judge by the C library: GCC's quadruple precision, in place of the functions of
 * MinGW that lose digits or get a special value wrong. */
#ifndef TESTS_WINDOWS_TRUE_MATH_H
#define TESTS_WINDOWS_TRUE_MATH_H

#include <math.h>
#include <quadmath.h>

#define acosl(x) ((long double)acosq(x))
#define acoshl(x) ((long double)acoshq(x))
#define cosl(x) ((long double)cosq(x))
#define lgammal(x) ((long double)lgammaq(x))
#define modfl(x, whole) ((long double)modfq(x, &(__float128){0}))
#define powl(x, y) ((long double)powq(x, y))
#define sinl(x) ((long double)sinq(x))
#define tanl(x) ((long double)tanq(x))
#define tgammal(x) ((long double)tgammaq(x))

#define fdim(x, y) ((x) <= (y) ? 0 : (double)(x) - (double)(y))
#define fdimf(x, y) ((x) <= (y) ? 0 : (float)(x) - (float)(y))

#endif
