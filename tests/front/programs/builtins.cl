#include "check.h"

TEST(work_items)
{
    CHECK(get_work_dim() == 1 && get_global_size(0) == 4 && get_local_size(zero) == 4);
    CHECK(get_num_groups(0) == 1 && get_group_id(0) == 0 && get_global_offset(0) == 0);
    CHECK(get_global_id(0) == get_local_id(0) && get_global_id(1) == 0 && get_global_size(2) == 1);
}

TEST(atomics)
{
    global int *i = MINE;
    *i = 5;
    CHECK(atomic_add(i, 3) == 5 && atomic_sub(i, 1) == 8 && atom_inc(i) == 7 && atomic_dec(i) == 8);
    CHECK(atomic_and(i, 6) == 7 && atomic_or(i, 8) == 6 && atomic_xor(i, 2) == 14 && *i == 12);
    CHECK(atomic_min(i, -1) == 12 && atomic_min((global uint *)i, 4) == UINT_MAX);
    CHECK(atomic_max(i, -1) == 4 && atomic_cmpxchg(i, 3, 9) == 4 && atomic_cmpxchg(i, 4, 9) == 4);
    CHECK(atomic_xchg(i, 0) == 9);
    global float *f = (global float *)(i + 1);
    *f = 1;
    CHECK(atomic_xchg(f, 2) == 1 && atomic_add(f, 0.5f) == 2 && *f == 2.5f);

    local ulong total;
    if (get_local_id(0) == 0)
        total = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atom_add(&total, 1UL << 40);
    mem_fence(CLK_LOCAL_MEM_FENCE);
    barrier(CLK_LOCAL_MEM_FENCE + zero);
    CHECK(total == 4UL << 40);
}

TEST(group_copies)
{
    local int cells[10];
    for (int i = get_local_id(0); i < 40; i += 4)
        scratch[i] = i;
    barrier(CLK_GLOBAL_MEM_FENCE);
    prefetch(scratch, 10);
    event_t copied = async_work_group_strided_copy(cells, scratch, 10, 3, 0);
    wait_group_events(1, &copied);
    CHECK(cells[1] == 3 && cells[9] == 27);
    copied = async_work_group_copy(scratch + 20, cells, 9, 0);
    wait_group_events(1, &copied);
    CHECK(scratch[22] == 6 && scratch[28] == 24 && scratch[29] == 29);
}

TEST(relations)
{
    float4 v = (float4)(NAN, -INFINITY, 1e-40f, -1) + zero;
    CHECK_ALL(isnan(v), (int4)(-1, 0, 0, 0));
    CHECK_ALL(isinf(v), (int4)(0, -1, 0, 0));
    CHECK_ALL(isfinite(v), (int4)(0, 0, -1, -1));
    CHECK_ALL(isnormal(v), (int4)(0, 0, 0, -1));
    CHECK_ALL(signbit(v.yzw), (int3)(-1, 0, -1));
    CHECK_ALL(islessgreater(v, -1), (int4)(0, -1, -1, 0));
    CHECK_ALL(isnotequal(v, -1), (int4)(-1, -1, -1, 0));
    CHECK_ALL(isgreaterequal(v, -1), (int4)(0, 0, -1, -1));
    CHECK_ALL(isunordered(v, v.wzyx), (int4)(-1, 0, 0, -1));
    CHECK_ALL(isless(convert_double2(v.zw), 0), (long2)(0, -1));
    CHECK(isordered(v.y, v.z) == 1 && isnan(v.x) == 1 && isequal(v.w, -1) == 1);
    int2 signs = (int2)(-1, 1) + zero;
    CHECK(any(signs) == 1 && !all(signs) && !any(signs.y) && all(signs.xx) == 1);
}

TEST(selections)
{
    int2 signs = (int2)(-1, 1) + zero;
    CHECK(select(1.0f, 2.0f, signs.y) == 2 && select(1, 2, zero) == 1);
    CHECK_ALL(select((float2)1, (float2)2, signs), (float2)(2, 1));
    CHECK(bitselect(0xf0 + zero, 0x0f, 0x3c) == 0xcc && bitselect(2.0f + zero, -1.0f, -0.0f) == -2);
    float4 v = (float4)(1, 2, 3, 4);
    CHECK_ALL(shuffle(v, (uint2)(3, 5) + zero), (float2)(4, 2));
    CHECK_ALL(shuffle2(v, -v, (uint4)(7, 0, 12, 2)), (float4)(-4, 1, -1, 3));
}

TEST(overloads)
{
    uchar byte = 200 + zero;
    float f = 1.5f + zero;
    CHECK(sizeof sqrt(2) == 4 && sizeof sqrt(2L) == 4 && sizeof sqrt(2.0) == 8 && pow(f, 2) == 2.25f);
    CHECK(max(zero - 1, 0) == 0 && max(zero - 1, 1u) == UINT_MAX && clamp(f, 0, 1) == 1);
    CHECK(max(byte, 300) == 300 && add_sat(byte, 100) == 255 && min(byte, (char)-1) == -1);
    CHECK(min(get_global_size(0), 9) == 4 && max(zero, f) == 1.5f && abs((char)-128) == 128);
    CHECK(sizeof nan(0) == 4 && sizeof fma(1, 2, 3) == 4 && sizeof upsample(1, 2) == 8);
    half h = 9 + zero;
    CHECK(sqrt(h) == 3 && sizeof sqrt(h) == 2 && sizeof fmax(h, f) == 4 && sizeof sqrt((bfloat16)h) == 2);
}

TEST(lane_by_lane)
{
    float4 v = (float4)(-1.25f, 0.5f, 2, 8) + zero;
    CHECK_ALL(fmax(v, 1), (float4)(1, 1, 2, 8));
    CHECK_ALL(step(1.0f, v), (float4)(0, 0, 1, 1));
    CHECK_ALL(ldexp(v.zw, (int2)(1, -1)), (float2)(4, 4));
    CHECK_ALL(ilogb(v), (int4)(0, -1, 1, 3));
    CHECK(dot(v.zw, v.wz) == 32 && dot(convert_half2(v.zw), (half2)1) == 10);
    float4 whole;
    CHECK_ALL(fract(v, &whole), (float4)(0.75f, 0.5f, 0, 0));
    CHECK_ALL(whole, (float4)(-2, 0, 2, 8));
    global int4 *exponents = (global int4 *)MINE;
    frexp(v, exponents);
    frexp(v.w, MINE + 4);
    CHECK(all(*exponents == (int4)(1, 0, 2, 4)) && MINE[4] == 4);
}

float mix(float a, float b)
{
    return a - b;
}

TEST(byte_dot_products)
{
    char4 c = (char4)(-128, 127, -1, 2) + (char)zero;
    uchar4 u = (uchar4)(255, 128, 3, 0) + (uchar)zero;
    CHECK(dot4(c, c, 10) == 32528 && dot4(u, u, -1) == 81417);
    CHECK(dot4(c, u, 0) == -16387 && dot4(u, c, 7) == -16380);
    CHECK(dot4(u, (uchar4)1, INT_MAX) == INT_MIN + 385);
}

TEST(bfloat16_vectors)
{
    bfloat164 b = convert_bfloat164((float4)(1, 257, 259, -4) + zero);
    CHECK_ALL(convert_float4(b), (float4)(1, 256, 260, -4));
    CHECK_ALL(as_ushort4(b * 2), (ushort4)(0x4000, 0x4400, 0x4402, 0xc100));
    CHECK_ALL(b < 2, (short4)(-1, 0, 0, -1));
    CHECK(as_bfloat162(0x40003f80 + zero).y == 2 && as_bfloat16((ushort)0xbf80) == -1);
    CHECK(sizeof fabs(b) == 8 && fabs(b).w == 4 && sqrt(b.xy).y == 16 && sizeof(bfloat1616) == 32);
    vstore4(b.wzyx, 1, (global bfloat16 *)MINE);
    CHECK(vload2(2, (global bfloat16 *)MINE).y == 260);
    CHECK(convert_bfloat162_rtz((int2)(259 + zero)).x == 258);
}

__attribute__((overloadable)) int kind(int value)
{
    return 1;
}

__attribute__((overloadable)) int kind(float2 value)
{
    return 2;
}

#define x ruined
#define fabs(value) 7

TEST(own_names_win)
{
    CHECK(mix(5, 3) == 2 && kind(zero) == 1 && kind((float2)0) == 2);
    CHECK(hypot(-3.0f + zero, 4) == 5);
}
