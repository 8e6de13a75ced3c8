/* A group has one work-item for each bin. */
kernel void histogram_local(global const uchar *values, global uint *bins, int count)
{
    local uint counts[256];
    ID lane = get_local_id(0);
    counts[lane] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (ID i = get_global_id(0); i < count; i += get_global_size(0))
        atomic_inc(&counts[values[i]]);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&bins[lane], counts[lane]);
}
