#include "check.h"

TEST(reinterpreting)
{
    uint word = 0x04030201 + zero;
    CHECK_ALL(as_uchar4(word), (uchar4)(1, 2, 3, 4));
    CHECK_ALL(as_ushort2(as_uchar4(word).wzyx), (ushort2)(0x0304, 0x0102));
    CHECK(as_double((uint2)(zero, 0x3ff00000)) == 1 && as_int(-0.0f * (1 + zero)) == INT_MIN);
    CHECK_ALL(as_int3((float4)(1 + zero)), (int3)0x3f800000);
    CHECK(as_long2((int3)(1, 2, zero)).x == 0x200000001 && as_half((short)0x3c00) == 1);
}

TEST(saturating)
{
    int4 v = (int4)(-200, -1, 127, 300) + zero;
    CHECK_ALL(convert_uchar4(v), (uchar4)(56, 255, 127, 44));
    CHECK_ALL(convert_uchar4_sat(v), (uchar4)(0, 0, 127, 255));
    CHECK_ALL(convert_char4_sat(v), (char4)(-128, -1, 127, 127));
    CHECK_ALL(convert_ulong4_sat(v), (ulong4)(0, 0, 127, 300));
    CHECK(convert_int_sat(UINT_MAX + zero) == INT_MAX && convert_long_sat(ULONG_MAX + zero) == LONG_MAX);
    CHECK(convert_uint_sat(LONG_MAX + zero) == UINT_MAX && convert_int_sat(LONG_MIN + zero) == INT_MIN);
    CHECK_ALL(convert_short4_sat((float4)(NAN, -1e9f, 1e9f, -1.5f) + zero), (short4)(0, -32768, 32767, -1));
}

TEST(rounding_to_integers)
{
    float4 v = (float4)(-2.5f, -0.5f, 1.5f, 2.5f) + zero;
    CHECK_ALL(convert_int4(v), (int4)(-2, 0, 1, 2));
    CHECK_ALL(convert_int4_rte(v), (int4)(-2, 0, 2, 2));
    CHECK_ALL(convert_int4_rtp(v), (int4)(-2, 0, 2, 3));
    CHECK_ALL(convert_int4_sat_rtn(v), (int4)(-3, -1, 1, 2));
}

TEST(rounding_to_floats)
{
    int4 v = (int4)(0x1000001, -0x1000001, INT_MAX, 5) + zero;
    CHECK_ALL(convert_float4(v), (float4)(0x1p24f, -0x1p24f, 0x1p31f, 5));
    CHECK_ALL(convert_float4_rtz(v), (float4)(0x1p24f, -0x1p24f, 0x1.fffffep30f, 5));
    CHECK_ALL(convert_float4_rtp(v), (float4)(0x1.000002p24f, -0x1p24f, 0x1p31f, 5));
    CHECK_ALL(convert_float4_rtn(v), (float4)(0x1p24f, -0x1.000002p24f, 0x1.fffffep30f, 5));
    CHECK(convert_double_rtz(ULONG_MAX + zero) == 0x1.fffffffffffffp63);
    double4 d = (double4)(1e300, -1e300, 1e-300, -1e-300) + zero;
    CHECK_ALL(convert_float4_rtz(d), (float4)(FLT_MAX, -FLT_MAX, 0, 0));
    CHECK_ALL(convert_float4_rtp(d), (float4)(INFINITY, -FLT_MAX, 0x1p-149f, 0));
    CHECK_ALL(convert_float4_rtn(d), (float4)(FLT_MAX, -INFINITY, 0, -0x1p-149f));
    CHECK(convert_half_rtz(INT_MIN + zero) == -65504 && convert_half_rtp((short)(2049 + zero)) == 2050);
    CHECK(convert_bfloat16_rtp(257.0f + zero) == 258 && isnan(convert_float_rtz((double)NAN + zero)));
}

TEST(vector_loads_and_stores)
{
    global int *cells = MINE;
    for (int i = 0; i < 16; i++)
        cells[i] = i;
    CHECK_ALL(vload3(2 + zero, cells), (int3)(6, 7, 8));
    CHECK_ALL(vload4(1, cells + 1), (int4)(5, 6, 7, 8));
    vstore3((int3)(-1), 1 + zero, cells);
    CHECK_ALL(vload8(0, cells), (int8)(0, 1, 2, -1, -1, -1, 6, 7));
    char exact[3] = {1, 2, 3};
    CHECK_ALL(vload3(zero, exact), (char3)(1, 2, 3));
}

TEST(halves_in_memory)
{
    global half *halves = (global half *)MINE;
    global ushort *bits = (global ushort *)halves;
    float4 v = (float4)(1 + 0x1p-12f, -1 - 0x1p-12f, 1e6f, 1e-10f) + zero;
    vstore_half4(v, 0, halves);
    vstore_half4_rtz(v, 1, halves);
    vstore_half4_rtp(v, 2, halves);
    vstorea_half4_rtn(v, 3, halves);
    CHECK_ALL(vload4(0, bits), (ushort4)(0x3c00, 0xbc00, 0x7c00, 0));
    CHECK_ALL(vload4(1, bits), (ushort4)(0x3c00, 0xbc00, 0x7bff, 0));
    CHECK_ALL(vload4(2, bits), (ushort4)(0x3c01, 0xbc00, 0x7c00, 1));
    CHECK_ALL(vload4(3, bits), (ushort4)(0x3c00, 0xbc01, 0x7bff, 0));
    CHECK_ALL(vloada_half3(1, halves), (float3)(1, -1, 65504));
    CHECK_ALL(vload_half3(1, halves), (float3)(0, 1, -1));
    /* By way of a float, this would be a tie. */
    vstore_half(1 + 0x1p-11 + 0x1p-40 + zero, 0, halves);
    CHECK(vload_half(0, halves) == 1 + 0x1p-10f);
}
