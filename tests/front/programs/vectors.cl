#include "check.h"

TEST(literals)
{
    int2 pair = (int2)(1, 2) + zero;
    int4 v = (int4)(0, pair, 3.5f), braced = {7, pair};
    CHECK(v.x == 0 && v.y == 1 && v.z == 2 && v.w == 3);
    CHECK_ALL(braced, (int4)(7, 1, 2, 0));
    CHECK_ALL((float3)(pair.y), (float3){2, 2, 2});
    CHECK_ALL((uchar4)true, (uchar4)255);
    CHECK((int4)(5, 6, 7, 8).z == 7 && sizeof(float3) == 16 && vec_step(v.xyz) == 4);
}

int4 count_from(int first)
{
    return first + (int4)(0, 1, 2, 3);
}

TEST(swizzles)
{
    int16 v = (int16)(count_from(zero), count_from(4), count_from(8), count_from(12));
    CHECK_ALL(v.sfA3, (int3)(15, 10, 3));
    CHECK_ALL(v.hi.odd, (int4)(9, 11, 13, 15));
    CHECK_ALL(v.lo.lo.wwyx, count_from(zero).aagr);
    v.even.hi = -v.lo.lo;
    v.s10 = v.s01;
    v.hi.hi.y++;
    CHECK_ALL(v, (int16)(1, 0, 2, 3, 4, 5, 6, 7, 0, 9, -1, 11, -2, 14, -3, 15));
    int3 three = zero;
    three.hi = (int2)(5, 6);
    three.odd = (int2)(7, 8);
    CHECK_ALL(three, (int3)(0, 7, 5));
}

TEST(subscripts)
{
    int4 v = count_from(10);
    int i = get_global_id(0);
    CHECK(v[i] == 10 + i && v[2] == 12 && v.wzyx[i] == 13 - i && count_from(1)[i] == 1 + i);
    v[i] = 0;
    CHECK(v.x + v.y + v.z + v.w == 36 - i);
}

TEST(stores_touch_only_their_lanes)
{
    global int *cells = MINE;
    for (int i = 0; i < 8; i++)
        cells[i] = i;
    *(global int3 *)cells = -1;
    ((global int4 *)cells)[1].wx = (int2)(70, 40);
    CHECK_ALL(vload8(0, cells), (int8)(-1, -1, -1, 3, 40, 5, 6, 70));
}

TEST(operators)
{
    uchar2 bytes = (uchar2)(200, 1) + (uchar)zero;
    CHECK_ALL(bytes + bytes, (uchar2)(144, 2));
    CHECK_ALL(bytes << 9, (uchar2)(144, 2));
    CHECK_ALL(~bytes % 7, (uchar2)(6, 2));
    int4 v = count_from(zero);
    CHECK_ALL(v < 2, (int4)(-1, -1, 0, 0));
    CHECK_ALL(!v, (int4)(-1, 0, 0, 0));
    CHECK_ALL(v && v - 1, (int4)(0, 0, -1, -1));
    CHECK_ALL(v || 0, (int4)(0, -1, -1, -1));
    CHECK_ALL(v++, (int4)(0, 1, 2, 3));
    CHECK_ALL(12 / v, (int4)(12, 6, 4, 3));
    double2 d = (double2)(1, NAN) + zero;
    CHECK_ALL(d == d, (long2)(-1, 0));
    CHECK(sizeof(bytes > bytes) == 2);
}

TEST(conditionals)
{
    int4 mask = (int4)(1, -1, 0, INT_MIN) + zero;
    CHECK_ALL(mask ? count_from(10) : 0, (int4)(0, 11, 0, 13));
    CHECK_ALL(mask ? 1.5f : 2.5f, (float4)(2.5f, 1.5f, 2.5f, 1.5f));
    CHECK_ALL(zero ? mask : 7, (int4)7);
}
