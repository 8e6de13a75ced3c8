/* Vectors of every width and type: operators, swizzles, shuffles, vload and vstore. */
#include "results.h"

#define WIDTH(T, lanes)                                                                      \
    do {                                                                                           \
        T##lanes u = VECTOR(T, lanes, 0), v = VECTOR(T, lanes, 1);                                 \
        EXACT(T##lanes, u < v ? u + v : u * (T)3);                                                 \
        EXACT(int, any(u == v) + 2 * all(u != v));                                                 \
    } while (0)

/* The vector starts one element in, so it is not aligned, and its neighbours must stay zero. */
#define ROUND_TRIP(T, lanes, word)                                                                 \
    vstore##lanes(VECTOR(T, lanes, 2), 0, (global T *)(scratch + 16 * ITEM + (word)) + 1)

CHECK(narrow)
{
    WIDTH(char, 3);
    WIDTH(uchar, 16);
    WIDTH(short, 8);
    WIDTH(ushort, 2);
    uchar4 u = VECTOR(uchar, 4, 0), v = VECTOR(uchar, 4, 1);
    EXACT(uchar4, u << v);
    EXACT(char4, as_char4(u) / as_char4(v));
    EXACT(char4, u > v);
    EXACT(uchar4, add_sat(u, v));
    ROUND_TRIP(uchar, 3, 0);
    ROUND_TRIP(char, 8, 2);
    ROUND_TRIP(short, 3, 5);
    ROUND_TRIP(ushort, 4, 8);
}

CHECK(of_32_bits)
{
    WIDTH(int, 2);
    WIDTH(uint, 3);
    WIDTH(float, 4);
    WIDTH(int, 8);
    WIDTH(float, 16);
    int4 u = VECTOR(int, 4, 0), v = VECTOR(int, 4, 1);
    EXACT(int4, (u && v) ^ !u);
    EXACT(int4, select(u, v, u - v));
    EXACT(int4, isnan(VECTOR(float, 4, 0)));
    ROUND_TRIP(uint, 3, 0);
    ROUND_TRIP(int, 8, 5);
    STATED(int2, (int2)(-1, 0), (int2)(1, 2) < HIDDEN(int, 2));
}

CHECK(of_64_bits)
{
    WIDTH(long, 2);
    WIDTH(ulong, 3);
    WIDTH(double, 3);
    WIDTH(double, 8);
    EXACT(long16, VECTOR(long, 16, 0).sfedcba9876543210);
    EXACT(long2, VECTOR(double, 2, 0) >= VECTOR(double, 2, 1));
    ROUND_TRIP(long, 3, 0);
}

CHECK(swizzles)
{
    int8 u = VECTOR(int, 8, 0);
    int4 v = VECTOR(int, 4, 1);
    uint4 picks = VECTOR(uint, 4, 2);
    EXACT(int8, (int8)(u.odd.hi, v.wzyx, u.s70));
    v.zx = v.xz + u.even.lo;
    u.hi.odd = v.yy;
    EXACT(int4, v + u.hi);
    EXACT(int4, shuffle(u, picks));
    EXACT(int2, shuffle2(v, u.lo, picks.xy));
    v[picks.x & 3] = u[picks.y & 7];
    EXACT(int4, v);
    global int4 *stored = (global int4 *)(scratch + 16 * ITEM);
    stored[0].wy = v.xy;
    *(global int3 *)(stored + 1) = v.xyz;
    stored[2][picks.z & 3] = 5;
    int3 three = (int3)(HIDDEN(int, 1), 2, 3);
    STATED(int2, (int2)(3, 0), three.hi);
    STATED(int4, (int4)(3, 3, 1, 2), shuffle((int4)(three, 4), (uint4)(2, 6, 0, 9) * HIDDEN(uint, 1)));
}
