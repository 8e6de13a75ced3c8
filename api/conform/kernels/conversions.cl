/* Casts, convert_ with saturation and rounding modes, as_, and halves in memory. */
#include "results.h"

#define CONVERT(To, From)                                                                          \
    EXACT(To, (To)OPERAND(From, 0));                                                               \
    EXACT(To, convert_##To##_sat(OPERAND(From, 0)))

#define ROUND(To, function, From)                                                                  \
    EXACT(To, function##_rte(OPERAND(From, 0)));                                                   \
    EXACT(To, function##_rtz(OPERAND(From, 0)));                                                   \
    EXACT(To, function##_rtp(OPERAND(From, 0)));                                                   \
    EXACT(To, function##_rtn(OPERAND(From, 0)))

#define STORE_HALVES(value)                                                                        \
    vstore_half(value, 0, halves);                                                                 \
    vstore_half_rtz(value, 1, halves);                                                             \
    vstore_half_rtp(value, 2, halves);                                                             \
    vstore_half_rtn(value, 3, halves);                                                             \
    EXACT(float4, vload_half4(0, halves))

CHECK(narrow)
{
    CONVERT(char, int);
    CONVERT(char, uchar);
    CONVERT(char, float);
    CONVERT(uchar, char);
    CONVERT(uchar, short);
    CONVERT(uchar, float);
    CONVERT(short, char);
    CONVERT(short, uint);
    CONVERT(short, float);
    CONVERT(ushort, int);
    CONVERT(ushort, float);
    CONVERT(int, char);
    CONVERT(int, ushort);
    CONVERT(uint, short);
    ROUND(uchar, convert_uchar_sat, float);
    EXACT(float, (float)OPERAND(char, 0) + (float)OPERAND(ushort, 0));
    EXACT(uchar4, as_uchar4(OPERAND(float, 0)));
    EXACT(int, as_int(VECTOR(short, 2, 0)));
}

CHECK(of_32_bits)
{
    CONVERT(int, uint);
    CONVERT(int, float);
    CONVERT(uint, int);
    CONVERT(uint, float);
    ROUND(int, convert_int, float);
    ROUND(uint, convert_uint_sat, float);
    ROUND(float, convert_float, int);
    ROUND(float, convert_float, uint);
    EXACT(int, (bool)OPERAND(float, 0) + 2 * (bool)(OPERAND(int, 0) & 0x10000));
    EXACT(uint, as_uint(as_float(OPERAND(uint, 0))));
    STATED(int, INT_MAX, (int)HIDDEN(float, 3e9f));
    STATED(uint, 0, (uint)HIDDEN(float, -5));
    STATED(int, 0, (int)HIDDEN(float, NAN));
    STATED(int, 2, convert_int_rte(HIDDEN(float, 2.5f)));
    STATED(int, -3, convert_int_rtn(HIDDEN(float, -2.25f)));
    STATED(float, 0x1.fffffep31f, convert_float_rtz(HIDDEN(uint, UINT_MAX)));
    STATED(float, 0x1.000002p24f, convert_float_rtp(HIDDEN(int, 0x1000001)));
}

CHECK(of_longs)
{
    CONVERT(long, int);
    CONVERT(long, uint);
    CONVERT(long, ulong);
    CONVERT(long, float);
    CONVERT(ulong, int);
    CONVERT(ulong, float);
    CONVERT(int, long);
    CONVERT(ushort, ulong);
    ROUND(long, convert_long_sat, float);
    ROUND(float, convert_float, long);
    ROUND(float, convert_float, ulong);
    EXACT(uint2, as_uint2(OPERAND(long, 0)));
    EXACT(ulong, as_ulong(VECTOR(ushort, 4, 0)));
    /* Rounding to a double first would give 2^60. */
    STATED(float, 0x1.000002p60f, (float)HIDDEN(long, 0x1000001000000001));
}

CHECK(of_doubles)
{
    CONVERT(int, double);
    CONVERT(uint, double);
    CONVERT(long, double);
    CONVERT(ulong, double);
    ROUND(int, convert_int_sat, double);
    ROUND(double, convert_double, long);
    ROUND(double, convert_double, ulong);
    EXACT(double, (double)OPERAND(float, 0));
    EXACT(double, (double)OPERAND(int, 0) + (double)OPERAND(uint, 1));
    EXACT(uint2, as_uint2(OPERAND(double, 0)));
    ROUND(float, convert_float, double);
    global half *halves = (global half *)(scratch + 16 * ITEM);
    STORE_HALVES(OPERAND(double, 0));
}

CHECK(halves_in_memory)
{
    ushort own[4];
    half *halves = (half *)own;
    STORE_HALVES(OPERAND(float, 0));
    global const half *table = (global const half *)TABLE(ushort);
    EXACT(float, vload_half(ITEM, table));
    EXACT(float3, vload_half3(ITEM, table + 1));
    EXACT(float3, vloada_half3(ITEM, table));
    EXACT(float8, vload_half8(0, table + ITEM));
    float4 numbers = convert_float4(VECTOR(int, 4, 0) % 70000) * 0x1p-26f * (1 << ITEM % 28);
    global half *stored = (global half *)(scratch + 16 * ITEM);
    vstore_half3(numbers.xyz, 1, stored);
    vstorea_half3_rtz(numbers.wzy, 2, stored);
    vstore_half4_rtp(numbers, 0, stored + 13);
    vstore_half(1.0009765625f, 0, halves);
    STATED(ushort, 0x3c01, own[0]);
    STATED(float, 0x1p-24f, (own[1] = HIDDEN(int, 1), vload_half(1, halves)));
}
