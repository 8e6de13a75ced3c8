/* The stages of every_key.json. */

kernel void affine(global const int *in, global int *out, int2 line, ulong mask)
{
    size_t i = get_global_id(0);
    out[i] = (in[i] * line.x + line.y) & mask;
}

kernel void rotate_left(global const int *in, global int *out, int length)
{
    int i = get_global_id(0);
    out[i] = in[(i + 1) % length];
}

kernel void add_pairs(global const int *in, global int *sums, local int *pair,
                      global const int *absent)
{
    pair[get_local_id(0)] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0 && !absent)
        sums[get_group_id(0)] += pair[0] + pair[1];
}

kernel void spread(global const int *sums, global float *table, int width, float limit)
{
    int x = get_global_id(0), y = get_global_id(1);
    table[y * width + x] = fmin((float)sums[x] + y, limit);
}
