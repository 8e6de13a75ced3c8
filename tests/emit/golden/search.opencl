#pragma OPENCL FP_CONTRACT OFF

typedef struct { ulong words[1]; } argument_block;

static uint srem_i32(uint a, uint b)
{
    bool by_one = b == (uint)0 || (int)b == (int)(-1);
    return (uint)((int)a % (by_one ? (int)1 : (int)b));
}

kernel __attribute__((reqd_work_group_size(1, 1, 1)))
void weft_search(
    global const uint *b0_in,
    global uint *b1_out,
    const argument_block arguments)
{
    uint v5;

    uint v0 = b0_in[0];
    uint v1;
    uint v2 = v0;
    uint v3 = 1u;
    for (;;) {
        uint v4 = v2;
        for (;;) {
            if (srem_i32(v4, v3) == 0u) {
                v1 = v4;
                goto end1;
            }
            if ((int)v4 < 3) {
                break;
            }
            v4 = v4 - 1u;
        }
        v5 = v2 + v3;
        v2 = v3;
        v3 = v5;
    }
    end1:;
    b1_out[0] = v1;
}
