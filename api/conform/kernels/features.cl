/* A probe for each flag that one kernel can use, named as the flag is. */
#include "results.h"

CHECK(Float16)
{
    REALS(half);
    EXACT(half, x + y);
    EXACT(half, x - y);
    EXACT(half, x * y);
    NEAR(half, 1, x / y);
    NEAR(half, 1, sqrt(x));
    NEAR(half, 2, exp(x));
    EXACT(half, fma(x, y, z));
    EXACT(half, x < y ? y : z);
    EXACT(half, (half)OPERAND(float, 0));
    EXACT(half, (half)OPERAND(int, 0));
    EXACT(int, (int)x);
    EXACT(half4, VECTOR(half, 4, 0) * y);
    /* Each step rounds to 11 bits. */
    STATED(half, 2048, HIDDEN(half, 2048) + HIDDEN(half, 1) + HIDDEN(half, 1));
}

CHECK(DoublePrecision)
{
    REALS(double);
    EXACT(double, x + y);
    EXACT(double, x * y);
    STATED(double, 0x1p-52, HIDDEN(double, 1 + 0x1p-52) - 1);
    STATED(double, 0x1p1000, HIDDEN(double, 0x1p500) * 0x1p500);
}

CHECK(LongInteger)
{
    INTEGERS(long);
    EXACT(long, a + b);
    EXACT(long, a * b);
    EXACT(long, a / b);
    STATED(ulong, 0xfffffffe00000001, HIDDEN(ulong, UINT_MAX) * UINT_MAX);
}

/* The sums are exact, so their order does not matter. */
CHECK_IN_GROUPS(AtomicOperations)
{
    local int count;
    local float sum;
    if (LOCAL_ITEM == 0)
        count = sum = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&count);
    atomic_add(&sum, LOCAL_ITEM * 0.25f);
    atomic_add(scratch + ITEM % 3, OPERAND(uint, 0));
    atomic_add((global float *)scratch + 4 + ITEM % 2, (float)(OPERAND(int, 0) % 1000));
    barrier(CLK_LOCAL_MEM_FENCE);
    STATED(int, GROUP_ITEMS, count);
    STATED(float, 504, sum);
    global float *own = (global float *)scratch + 8 + ITEM;
    atomic_add(own, 1.5f);
    STATED(float, 1.5f, atomic_add(own, 2.0f));
}

CHECK(Bfloat16)
{
    bfloat16 first = OPERAND(float, 0), second = OPERAND(float, 1);
    EXACT(bfloat16, first);
    EXACT(bfloat16, first + second);
    EXACT(bfloat16, first * second);
    EXACT(bfloat16, (bfloat16)OPERAND(int, 0));
    EXACT(float, (float)first);
    EXACT(int, first < second);
    STATED(float, 256, (float)(bfloat16)HIDDEN(float, 257));
    STATED(float, 260, (float)(bfloat16)HIDDEN(float, 259));
}

CHECK(SignedByte)
{
    INTEGERS(char);
    EXACT(char, a * b);
    EXACT(char, a >> b);
    EXACT(int, a * b + c);
    char4 u = VECTOR(char, 4, 0), v = VECTOR(char, 4, 1);
    EXACT(int, dot4(u, v, OPERAND(int, 0)));
    EXACT(int, dot4(as_uchar4(u), v, 0));
    EXACT(int, dot4(u, as_uchar4(v), 0));
    EXACT(int, dot4(as_uchar4(u), as_uchar4(v), 0));
    STATED(int, 65537, dot4((char4)HIDDEN(char, -128), (char4)(-128), 1));
    STATED(int, -128, (char)(HIDDEN(char, 127) + 1));
}

CHECK(MixedPrecision)
{
    float sum = 0x1p20f;
    for (int i = 0; i < 8; i++) {
        half first = TABLE(int)[ITEM + i] % 50;
        bfloat16 second = TABLE(int)[ITEMS + ITEM + i] % 50;
        sum += (float)first * (float)second;
    }
    EXACT(float, sum);
    STATED(float, 4190209.5f, (float)HIDDEN(half, 2047) * (float)HIDDEN(half, 2047) + 0.5f);
}

/* Each round reads what another group wrote, and keeps private and local values meanwhile. */
CHECK_IN_GROUPS(CooperativeGroups)
{
    local uint kept[GROUP_ITEMS];
    kept[LOCAL_ITEM] = OPERAND(uint, 0);
    uint value = ITEM;
    for (int round = 0; round < HIDDEN(int, 3); round++) {
        scratch[ITEM] = value;
        grid_barrier();
        value = scratch[(ITEM + 100) % ITEMS];
        grid_barrier();
    }
    STATED(uint, (ITEM + 300) % ITEMS, value);
    STATED(uint, TABLE(uint)[ITEM ^ 1], kept[LOCAL_ITEM ^ 1]);
}
