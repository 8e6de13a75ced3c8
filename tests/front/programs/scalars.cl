#include "check.h"

TEST(literals)
{
    CHECK(0x1F == 31 && 017 == 15 && 0b101 == 5 && 'a' == 97 && '\xff' == -1);
    CHECK(sizeof(2147483647) == 4 && sizeof(2147483648) == 8 && sizeof(0xffffffff) == 4);
    CHECK(0xffffffff > 0 && -2147483648 < 0 && sizeof(1L) == 8 && sizeof(1ULL) == 8);
    CHECK(sizeof(1.0) == 8 && sizeof(1.0f) == 4 && sizeof(1.0h) == 2 && sizeof(true) == 1);
    CHECK(0x1.8p1f == 3 && 1E2 == 100 && .5f == 5e-1f && as_uint(1e-45f) == 1);
    /* Rounding to double first would make this a tie, and then 1. */
    CHECK(as_uint(1.000000059604644775390625000001f) == 0x3f800001);
    CHECK(sizeof "ab" "c" == 4 && "abc"[zero + 1] == 'b' && __func__[zero] == 'l');
}

TEST(promotions)
{
    uchar big = 200 + zero;
    char small = -100 + zero;
    CHECK(big + big == 400 && (uchar)(big + big) == 144 && ~big == -201 && -big == -200);
    CHECK(small < big && (uint)small == 0xffffff9c && (ulong)small == 0xffffffffffffff9c);
    CHECK(!(zero - 1 < 1u) && zero - 1L < 1u && (zero - 1u) + 1L == 0x100000000);
    big += 100;
    small >>= 1;
    CHECK(big == 44 && small == -50);
    short s = 3 + zero;
    s *= 2.5f;
    CHECK(s == 7);
}

TEST(division_and_shifts)
{
    int seven = 7 + zero, least = INT_MIN + zero;
    CHECK(-seven / 2 == -3 && -seven % 2 == -1 && (uint)-seven / 2 == 0x7ffffffc);
    CHECK(seven / zero == 7 && seven % zero == 0 && least / (zero - 1) == INT_MIN);
    CHECK(seven << 33 == 14 && (long)seven << 33 == 0xe00000000 && -seven >> 1 == -4);
    CHECK((uchar)seven << 9 == 3584 && (uint)least >> 31L == 1);
}

TEST(precedence)
{
    int two = 2 + zero;
    CHECK(1 + two * 3 == 7 && 10 - two - 3 == 5 && 1 << two + 1 == 8 && 16 / two / two == 4);
    CHECK((1 | two ^ 3 & 6) == 1 && (two < 3 == 1) && (zero ? 1 : two ? 3 : 4) == 3);
}

TEST(bools)
{
    bool half_is = 0.5f + zero, wide = 256 + zero, none = zero, nan_is = NAN + zero;
    CHECK(half_is == 1 && wide == 1 && !none && nan_is && half_is + wide == 2);
    wide++;
    none -= 1;
    CHECK(wide == 1 && none == 1 && (bool)scratch);
}

int next(int *state)
{
    return ++*state;
}

TEST(side_effects)
{
    int n = zero, a, b;
    CHECK(!(zero && next(&n)) && (!zero || next(&n)) && n == 0);
    CHECK((zero || next(&n)) && (!zero && next(&n)) && n == 2);
    CHECK((zero ? next(&n) : 9) == 9 && (n++, n++, n) == 4);
    CHECK(n++ == 4 && --n == 4 && n-- == 4 && n == 3);
    a = b = n += 2;
    CHECK(a == 5 && b == 5);
    int cells[2] = {10, 20}, i = zero;
    cells[i++] += a *= 2;
    CHECK(i == 1 && cells[0] == 20 && cells[1] == 20);
    n += next(&n);
    CHECK(n == 12);
    zero ? (void)n++ : (void)n--;
    CHECK(n == 11);
}

float uncontracted(float a, float c)
{
#pragma OPENCL FP_CONTRACT OFF
    return a * a + c;
}

TEST(contraction)
{
    float a = 1 + 0x1p-12f + zero, rounded = a * a, sum = -rounded;
    CHECK(a * a - rounded == 0x1p-24f && rounded - a * a == -0x1p-24f);
    CHECK(a * a + sum == 0x1p-24f && sum + a * a == 0x1p-24f && uncontracted(a, sum) == 0);
    sum += a * a;
    rounded -= a * a;
    CHECK(sum == 0x1p-24f && rounded == -0x1p-24f);
}

TEST(floats)
{
    float nan = NAN + zero, none = zero;
    CHECK(nan != nan && !(nan < 1) && !(nan >= 1) && !nan == 0 && signbit(-none));
    CHECK((int)(none - 2.9f) == -2 && (int)nan == 0 && (int)(none + 1e20f) == INT_MAX);
    CHECK((float)(0xffffffffu + zero) == 0x1p32f && (double)(none + 0.1f) != 0.1);
    half h = 2048 + zero;
    bfloat16 b = 256 + zero;
    CHECK(h + 1 == 2048 && h + 1.0f == 2049 && b + 1 == 256 && sizeof(h + b) == 4);
}

enum colour { RED, GREEN = 5, BLUE, DEEP = -BLUE };
typedef enum { HUGE_FLAG = 0x80000000 } flags;
typedef unsigned int uint;

TEST(names)
{
    enum colour c = BLUE + zero;
    flags f = HUGE_FLAG + zero;
    CHECK(RED == 0 && c == 6 && DEEP == -6 && sizeof c == 4 && f > 0);
    const int length = 2 * BLUE;
    int cells[length + 1];
    CHECK(sizeof cells == 52);
    typedef char T;
    {
        long T = 3, length = 4;
        CHECK(sizeof(T) == 8 && T * length == 12);
    }
    __typeof__(c + 1L) wide = 0;
    CHECK(sizeof(T) == 1 && sizeof wide == 8);
}
