/* Stages for the tests of pipeline files. */
#ifndef EXTRA
#define EXTRA 0
#endif

kernel void put(global int *out, uchar value)
{
    out[get_global_id(0)] = value + EXTRA;
}

kernel void put_wide(global ulong *out, ulong value)
{
    out[get_global_id(0)] = value;
}

kernel void put_vector(global int3 *out, int3 value)
{
    out[get_global_id(0)] = value;
}

kernel void add(global const int *in, global int *out)
{
    out[get_global_id(0)] += in ? in[get_global_id(0)] : -1;
}

kernel __attribute__((reqd_work_group_size(2, 1, 1))) void flip(global int *out, local int *ids)
{
    ids[get_local_id(0)] = get_global_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = ids[1 - get_local_id(0)];
}

typedef struct {
    int low, high;
} pair;

kernel void pack(global pair *out)
{
    int i = get_global_id(0);
    out[i] = (pair){i, 10 * i};
}

kernel void unpack(global const pair *in, global int *out)
{
    out[get_global_id(0)] = in[get_global_id(0)].low + in[get_global_id(0)].high;
}
