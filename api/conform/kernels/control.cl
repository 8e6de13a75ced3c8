/* Control flow on which work-items disagree, and barriers inside it. */
#include "results.h"

__attribute__((noinline)) uint collatz_steps(uint number)
{
    for (uint steps = 0; steps < 120; steps++) {
        if (number <= 1)
            return steps;
        number = number & 1 ? 3 * number + 1 : number / 2;
    }
    return 999;
}

uint switched(uint selector, uint value)
{
    switch (selector) {
    case 0:
        value += 3;
    case 1:
        value *= 5;
        break;
    default:
        if (value & 1)
            return 17;
    case 5:
        for (int i = 0; i < 3; i++) {
            if (value & 4)
                break;
            value += 2;
        }
    case 6:
    case 100:
        value ^= 0xff;
    }
    return value;
}

uint jumped(uint a, uint b)
{
    uint sum = 0, rounds = 0;
again:
    for (uint i = 0; i < 4; i++)
        for (uint j = 0; j < 4; j++) {
            if (i * 4 + j == (a & 15))
                goto found;
            if (j > (b & 3))
                goto next_round;
            sum = sum * 3 + j;
        }
next_round:
    if (++rounds < 3)
        goto again;
    goto inside;
found:
    if (b & 8) {
        sum += 1000;
    inside:
        sum ^= rounds;
    }
    return sum;
}

CHECK(branches)
{
    INTEGERS(uint);
    EXACT(uint, collatz_steps(a & 0xff));
    EXACT(uint, switched(a & 7, b));
    EXACT(uint, jumped(a, b));
    uint sum = 0, i = 0;
    do {
        switch ((b >> i) & 3) {
        case 0:
            continue;
        case 1:
            sum += i;
            break;
        default:
            while (sum % 5)
                sum++;
        }
        if (sum > (c & 31))
            break;
        sum += 2;
    } while (++i < (a & 15));
    EXACT(uint2, (uint2)(sum, i));
    EXACT(uint, (a & 1 && ++i > 3) || (b & 1 && (sum = 4)) ? i : sum + i);
    /* Work-items that do not take the branch must not make its access, which is far outside. */
    uint place = a % 3 ? 0x3fffffff : ITEM;
    EXACT(uint, place < ITEMS ? TABLE(uint)[place] : 0);
    STATED(uint, 111, collatz_steps(HIDDEN(uint, 27)));
    STATED(uint, 25, switched(HIDDEN(uint, 0), 2));
    if (c % 3 == 1 && ITEM > 0)
        return;
    EXACT(uint, a + 1);
}

/* Gives the value of the work-item `distance` places on. */
uint passed_round(local uint *shared, uint value, uint distance)
{
    shared[LOCAL_ITEM] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    value = shared[(LOCAL_ITEM + distance) % GROUP_ITEMS];
    barrier(CLK_LOCAL_MEM_FENCE);
    return value;
}

CHECK_IN_GROUPS(barriers)
{
    local uint shared[GROUP_ITEMS];
    INTEGERS(uint);
    uint group = get_group_id(0);
    uint kept[3] = {a, b, c};
    shared[LOCAL_ITEM] = LOCAL_ITEM + 1;
    for (uint step = GROUP_ITEMS / 2; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (LOCAL_ITEM < step)
            shared[LOCAL_ITEM] += shared[LOCAL_ITEM + step];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    STATED(uint, 2080, shared[0]);
    barrier(CLK_LOCAL_MEM_FENCE);

    if (group & 1)
        a = passed_round(shared, a, 1);
    else if (group & 2)
        a = passed_round(shared, b, 33) + 1;
    EXACT(uint, a);
    for (uint outer = 0; outer < group % 3 + 1; outer++)
        for (uint inner = 0;; inner++) {
            for (uint own = 0; own < (b & 3); own++)
                kept[own] += a;
            a = passed_round(shared, a * 3 + kept[inner % 3], inner + 1);
            /* All get the same value here, though no compiler can tell. */
            uint agreed = passed_round(shared, a, GROUP_ITEMS - LOCAL_ITEM);
            if (inner > 2 || agreed % 3 == 0)
                break;
        }
    EXACT(uint, a + kept[c % 3]);

    scratch[ITEM] = a;
    barrier(CLK_GLOBAL_MEM_FENCE);
    EXACT(uint, scratch[ITEM ^ 37]);
}

/* A work-item that has finished counts as having reached the barrier. */
CHECK_IN_GROUPS(barriers_after_exits)
{
    local uint shared[GROUP_ITEMS];
    uint value = OPERAND(uint, 0);
    if (get_group_id(0) == 3 || LOCAL_ITEM >= 48)
        return;
    for (uint staying = 48; staying > 5; staying /= 2) {
        if (LOCAL_ITEM >= staying)
            return;
        shared[LOCAL_ITEM] = value;
        barrier(CLK_LOCAL_MEM_FENCE);
        value = value * 3 + shared[staying - 1 - LOCAL_ITEM];
        barrier(CLK_LOCAL_MEM_FENCE);
        EXACT(uint, value);
    }
}

CHECK_IN_GROUPS(async_copies)
{
    local uint words[100];
    local uchar bytes[37];
    local float4 vectors[9];
    uint group = get_group_id(0);
    event_t events[2];
    events[0] = async_work_group_copy(words, TABLE(uint) + 400 + group, 100, 0);
    events[1] = async_work_group_strided_copy(bytes, TABLE(uchar) + 330 + group, 37, 3, 0);
    async_work_group_copy(vectors, (global const float4 *)TABLE(float) + group, 9, events[1]);
    prefetch(TABLE(uint), 4);
    wait_group_events(2, events);
    EXACT(uint, words[99 - LOCAL_ITEM] + bytes[LOCAL_ITEM % 37]);
    EXACT(float4, vectors[LOCAL_ITEM % 9]);
    global uint *own = scratch + 16 * GROUP_ITEMS * group;
    events[0] = async_work_group_strided_copy(own, words, 100, 2, 0);
    events[1] = async_work_group_copy((global uchar *)(own + 300) + 1, bytes, 37, 0);
    wait_group_events(2, events);
}
