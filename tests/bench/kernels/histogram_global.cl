kernel void histogram_global(global const uchar *values, global uint *bins, int count)
{
    ID i = get_global_id(0);
    if (i < count)
        atomic_inc(&bins[values[i]]);
}
