/* Kernels for the checks of memory, queues and teardown, which work out the same results in C. */

kernel void mix_bytes(global uchar *to, global const uchar *from, uint key, uint count)
{
    size_t i = get_global_id(0);
    if (i < count)
        to[i] = (to[i] * 5 + from[i] * 2) ^ key;
}

kernel void churn(global uint *words, uint rounds)
{
    uint word = words[get_global_id(0)];
    for (uint round = 0; round < rounds; round++)
        word = (word ^ word >> 15) * 0x2c1b3c6d + round;
    words[get_global_id(0)] = word;
}

kernel void add_wide(global uint4 *to, global const uint *from)
{
    size_t i = get_global_id(0);
    to[i] += vload4(i, from);
}

kernel void alias(global uint *a, global uint *b, uint shift)
{
    size_t i = get_global_id(0);
    a[i + shift] += 1;
    b[i] *= 3;
    a[i + shift] += b[i];
}

kernel void add_optional(global uint *to, global const uint *optional)
{
    size_t i = get_global_id(0);
    to[i] += optional ? optional[i] : 77;
}

#ifndef CONSTANT
#define CONSTANT 1
#endif

kernel void add_constant(global uint *words)
{
    words[get_global_id(0)] += CONSTANT;
}
