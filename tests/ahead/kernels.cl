/* Something of all that a bundle must carry. version1.c was made from this file, so a kernel here
 * may be added but never changed. */
#include "parts/shared.h"

kernel void saxpy(float a, global const float *x, global const float *y, global float *out)
{
    int i = get_global_id(0);
    out[i] = a * x[i] + (y ? y[i] : 0);
}

/* Goes wrong if it is taken for granted that the buffers are apart. */
kernel void reread(global int *first, global int *second)
{
    size_t i = get_global_id(0);
    first[i] = 1;
    second[i] = 2;
    first[i] += 10;
}

kernel void sum_groups(global const int *in, global int *sums, local int *shared)
{
    shared[get_local_id(0)] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    int sum = 0;
    for (size_t i = get_local_id(0); i < get_local_size(0); i++)
        sum += shared[i];
    if (get_local_id(0) == 0)
        atomic_add(sums, sum);
}

kernel void advance(global struct particle *all, struct particle step, float4 scale)
{
    global struct particle *own = &all[get_global_id(1) * get_global_size(0) + get_global_id(0)];
    own->position[2] += step.position[2] * scale.w;
    own->id += step.id;
}

kernel void say(int number)
{
    printf("%s %d %v2hlg\n", number ? "some" : "none", number, (float2)(0.5f, number));
}

kernel void child(global int *data, global int *missing)
{
    data[get_global_id(0)] = missing ? 1 : 7;
}

kernel void parent(global int *data, global int *missing)
{
    launch_kernel(child, 4, 0, data + 2, missing);
}

kernel void rotate_all(global int *data)
{
    int next = data[(get_global_id(0) + 1) % get_global_size(0)];
    grid_barrier();
    data[get_global_id(0)] = next;
}

/* SSE4 has no such instruction, so its code calls the C library. */
kernel void fuse(global double *data, double a, double b)
{
    data[get_global_id(0)] = fma(a, b, data[get_global_id(0)]);
}
