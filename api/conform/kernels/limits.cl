/* Kernels for the checks of limits. */

kernel void reverse_group(global uint *words)
{
    size_t items = get_local_size(0) * get_local_size(1) * get_local_size(2);
    size_t own = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) +
                 get_local_id(0);
    global uint *group = words + get_group_id(0) * items;
    uint opposite = group[items - 1 - own];
    barrier(CLK_GLOBAL_MEM_FENCE);
    group[own] = opposite;
}

kernel void use_local_memory(global uint *sums, local uint *words, uint count)
{
    for (uint i = get_local_id(0); i < count; i += get_local_size(0))
        words[i] = (i + (uint)get_group_id(0)) * 0x9e3779b1;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint sum = 0;
    for (uint i = get_local_id(0); i < count; i += get_local_size(0))
        sum += words[count - 1 - i] ^ i;
    sums[get_global_id(0)] += sum;
}

#ifndef BUFFERS
#define BUFFERS(EACH) EACH(1) EACH(2) EACH(3)
#endif
#define PARAMETER(number) , global uint *buffer##number
#define COUNT(number) *buffer##number += number + 1;

kernel void take_buffers(global uint *buffer0 BUFFERS(PARAMETER))
{
    COUNT(0)
    BUFFERS(COUNT)
}

#ifndef VALUE_WORDS
#define VALUE_WORDS 64
#endif

typedef struct large {
    uint words[VALUE_WORDS];
} large;

kernel void take_value(global uint *copy, large value)
{
    for (uint i = 0; i < VALUE_WORDS; i++)
        copy[i] = value.words[i];
}

/* The count is kept apart from the loop's own, which a compiler would replace with its bound. */
kernel void count_rounds(global uint *counts, uint rounds)
{
    uint item = get_global_id(0);
    volatile global uint *count = counts + 2 * item;
    uint value = item;
    for (uint round = 0; round < rounds + item; round++) {
        value = value * value + round;
        *count += 1;
    }
    counts[2 * item + 1] = value;
}
