kernel void tree_sum(global const float *values, global float *sums, local float *partial,
                     int count)
{
    ID i = get_global_id(0), lane = get_local_id(0);
    partial[lane] = i < count ? values[i] : 0.0f;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (ID stride = get_local_size(0) / 2; stride > 0; stride /= 2) {
        if (lane < stride)
            partial[lane] += partial[lane + stride];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (lane == 0)
        sums[get_group_id(0)] = partial[0];
}
