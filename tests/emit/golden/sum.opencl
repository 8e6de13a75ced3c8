#pragma OPENCL FP_CONTRACT OFF

typedef struct { ulong words[1]; } argument_block;

kernel __attribute__((reqd_work_group_size(2, 1, 1)))
void weft_sum(
    global const float *restrict b0_float,
    global uint *b1_total,
    const argument_block arguments)
{
    local float s3_tile[2];

    uint v0 = (uint)get_local_id(0) * 4u;
    float v1 = b0_float[(int)v0 >> 2];
    s3_tile[(int)v0 >> 2] = v1;
    barrier(CLK_LOCAL_MEM_FENCE);
    float v2 = s3_tile[(int)(v0 ^ 4u) >> 2];
    uint v3 = b1_total[0];
    uint v4 = v3;
    for (;;) {
        uint v5 = (uint)atomic_cmpxchg(&b1_total[0], v4, as_uint(as_float(v4) + v2));
        if (v5 == v4) {
            break;
        }
        v4 = v5;
    }
}
