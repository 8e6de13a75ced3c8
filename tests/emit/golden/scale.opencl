#pragma OPENCL FP_CONTRACT OFF

typedef struct { ulong words[1]; } argument_block;

typedef float __attribute__((may_alias)) any_f32;

typedef float4 __attribute__((may_alias)) any_f32x4;

typedef float2 __attribute__((may_alias)) any_f32x2;

kernel __attribute__((reqd_work_group_size(64, 1, 1)))
void weft_scale(
    global const float *restrict b0_in,
    global float *restrict b1_out,
    const argument_block arguments)
{
    float v0 = *(any_f32 *)((uchar *)arguments.words + 0);
    uint v1 = (uint)get_group_id(0) * 16u;
    any_f32x4 v2 = *(global any_f32x4 *)&b0_in[(int)v1 >> 2];
    *(global any_f32x2 *)&b1_out[(int)v1 >> 2] = (any_f32x2)((v2.s0 * v0) + 0.1f, fma(v2.s1, v0, v2.s2));
    *(global any_f32x2 *)&b1_out[((int)v1 >> 2) + 2] = (any_f32x2)(v2.s3, as_float(0x7f800000u));
}
