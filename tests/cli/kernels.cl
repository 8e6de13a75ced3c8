/* Kernels for the tests of the weft program. */
#ifndef AMOUNT
#define AMOUNT 1
#endif

kernel void add_amount(global int *x)
{
    x[get_global_id(0)] += AMOUNT;
}

/* Writes the place of each work-item as the digits zyx. */
kernel void places(global int *out)
{
    size_t x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    size_t row = (z - get_global_offset(2)) * get_global_size(1) + y - get_global_offset(1);
    out[row * get_global_size(0) + x - get_global_offset(0)] = 100 * z + 10 * y + x;
}

kernel void shift(global const float3 *in, global float3 *out, float3 by)
{
    out[get_global_id(0)] = in[get_global_id(0)] + by;
}

kernel void lengths(global const float2 *in, global int *out, int count, uchar small)
{
    out[get_global_id(0)] = count + small;
}

typedef struct {
    uchar id;
    float position[2];
    int mass;
} particle;

kernel void weigh(global const particle *in, particle extra, global int *out)
{
    out[get_global_id(0)] = in[get_global_id(0)].mass + extra.mass;
}

kernel void reverse(global int *x, local int *scratch, global const int *bias)
{
    scratch[get_local_id(0)] = x[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    x[get_global_id(0)] = scratch[get_local_size(0) - 1 - get_local_id(0)] + (bias ? *bias : 0);
}

kernel void swap_red_and_blue(global const uchar *in, global uchar *out, int width)
{
    size_t pixel = 3 * (get_global_id(1) * width + get_global_id(0));
    for (int channel = 0; channel < 3; channel++)
        out[pixel + channel] = in[pixel + 2 - channel];
}

kernel void copy_half(global const half *in, global float *out)
{
    out[get_global_id(0)] = vload_half(get_global_id(0), in);
}

kernel void chatty(global int *x, int index)
{
    printf("x is \"%d\"\n", x[0]);
    x[index]++;
}
