kernel void vector_add(global const float *a, global const float *b, global float *sum, int count)
{
    ID i = get_global_id(0);
    if (i < count)
        sum[i] = a[i] + b[i];
}
