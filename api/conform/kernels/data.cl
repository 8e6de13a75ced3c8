/* Structs, punning, pointers, private arrays and constant tables. */
#include "results.h"

typedef struct mixed {
    uchar tag;
    int3 position;
    short small[3];
    float2 pair;
    bool flag;
} mixed;

typedef struct __attribute__((packed)) tight {
    uchar tag;
    uint word;
    short small;
} tight;

typedef struct nested {
    uchar tag;
    struct {
        ushort first;
        int second;
    } parts[2];
    int last __attribute__((aligned(16)));
} nested;

#define OFFSET(object, field) (uint)((uchar *)&(object).field - (uchar *)&(object))

mixed turned(mixed given, int by)
{
    given.position = given.position.zxy + by;
    given.small[by & 1] = given.tag;
    given.flag = !given.flag;
    return given;
}

CHECK(structs)
{
    INTEGERS(int);
    mixed first = {a, (int3)(a, b, c), {a, b, c}, (float2)(1, 2), b};
    mixed second = turned(first, c);
    EXACT(int3, first.position - second.position);
    EXACT(int, second.small[0] + 3 * second.small[1] + 5 * first.small[1] + second.flag);
    nested partial = {.parts[1].second = a};
    nested copy = partial;
    copy.parts[b & 1].first = c;
    EXACT(int, copy.parts[0].first + 3 * copy.parts[1].first + copy.parts[1].second + copy.last);
    STATED(uint4, (uint4)(16, 32, 40, 48),
           (uint4)(OFFSET(first, position), OFFSET(first, small), OFFSET(first, pair),
                   OFFSET(first, flag)));
    STATED(uint4, (uint4)(64, 7, 48, 32),
           (uint4)(sizeof(mixed), sizeof(tight), sizeof(nested), OFFSET(copy, last)));

    tight loaded = ((global const tight *)TABLE(uint))[ITEM];
    EXACT(uint, loaded.word + loaded.small + loaded.tag);
    global mixed *stored = (global mixed *)scratch + ITEM;
    stored->tag = second.tag;
    stored->position = second.position;
    stored->small[c & 1] = a;
    stored->flag = second.flag;
    ((global tight *)stored)[8] = loaded;
}

CHECK_IN_GROUPS(punning)
{
    INTEGERS(uint);
    union {
        uint words[2];
        float real;
        uchar bytes[8];
        short2 shorts;
    } both = {{a, b}};
    both.bytes[c & 7] = 0x5a;
    EXACT(uint2, (uint2)(both.words[0], both.words[1]));
    EXACT(short2, both.shorts);
    both.real = HIDDEN(float, 1.5f);
    STATED(uchar, 0x3f, both.bytes[3]);

    global uint *own = scratch + 16 * ITEM;
    own[0] = a;
    *(global float *)own = 2.0f;
    ((global uchar *)own)[b & 3] = c;
    EXACT(uint, own[0]);
    ((global ushort *)own)[3] = b;
    EXACT(uint4, *(global uint4 *)own);

    /* Neighbours write different bytes of one word. */
    local uint4 shared[GROUP_ITEMS / 4];
    ((local uchar *)shared)[LOCAL_ITEM] = a;
    ((local ushort *)shared)[GROUP_ITEMS / 2 + LOCAL_ITEM] = b;
    barrier(CLK_LOCAL_MEM_FENCE);
    EXACT(uint4, shared[c % (3 * GROUP_ITEMS / 16)]);
    EXACT(uint, as_uint(((local float *)shared)[LOCAL_ITEM % 16]));
}

typedef struct link {
    struct link *next;
    global const uint *source;
    uint value;
} link;

void exchange(global uint **first, global uint **second)
{
    global uint *kept = *first;
    *first = *second;
    *second = kept;
}

CHECK_IN_GROUPS(pointers)
{
    INTEGERS(uint);
    global uint *from = scratch + 16 * ITEM;
    global uint *to = (global uint *)out + ITEM;
    EXACT(uint, a);
    for (uint round = 0; round < (b & 3) + 1; round++) {
        *to = *to * 3 + *from + round;
        exchange(&from, &to);
    }
    global const uint *either = a & 1 ? TABLE(uint) + ITEM + 7 : scratch + 16 * ITEM;
    EXACT(uint, *either);
    global const uint *choices[3] = {TABLE(uint) + 5, either, 0};
    EXACT(uint, choices[c % 3] ? *choices[c % 3] : 99);
    EXACT(int, (either == from) + 2 * (choices[b & 1] != TABLE(uint) + 5));

    link last = {0, either, b}, middle = {&last, TABLE(uint) + ITEM, c};
    link head = {c & 1 ? &middle : &last, from, 1};
    uint sum = 0;
    for (link *each = &head; each; each = each->next)
        sum = sum * 7 + each->value + *each->source;
    EXACT(uint, sum);

    global const uint *end = TABLE(uint) + ITEM + (a & 7);
    for (global const uint *each = end; each > TABLE(uint) + ITEM;)
        sum ^= *--each;
    EXACT(uint, sum + (uint)(end - TABLE(uint)));
    EXACT(uint, *(global const uint *)((uintptr_t)end + 4));

    local uint ping[GROUP_ITEMS], pong[GROUP_ITEMS];
    local uint *current = ping, *next = pong;
    current[LOCAL_ITEM] = a;
    for (int round = 0; round < HIDDEN(int, 3); round++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        next[LOCAL_ITEM] = current[LOCAL_ITEM] * 3 + current[(LOCAL_ITEM + 1) % GROUP_ITEMS];
        local uint *swapped = current;
        current = next;
        next = swapped;
    }
    EXACT(uint, current[LOCAL_ITEM]);
}

constant uint primes[8] = {2, 3, 5, 7, 11, 13, 17, 19};
constant short grid[2][3] = {{-1, -2, -3}, {300, 400}};
constant float4 corners[2] = {(float4)(0.5f, -0.0f, INFINITY, 1e-30f), (float4)(7)};
constant tight records[2] = {{1, 0xdeadbeef, -5}, {2, 0x01020304, 6}};
constant uchar greeting[] = "w\\e\"f\tt\xff";

void sort(uint *values, int count)
{
    for (int i = 1; i < count; i++)
        for (int j = i; j > 0 && values[j - 1] > values[j]; j--) {
            uint moved = values[j];
            values[j] = values[j - 1];
            values[j - 1] = moved;
        }
}

CHECK(arrays_and_tables)
{
    INTEGERS(uint);
    uint values[8];
    vstore8(VECTOR(uint, 8, 0) ^ b, 0, values);
    sort(values, 8);
    EXACT(uint8, vload8(0, values));
    uchar counts[4][5] = {{1}, {2, 3}};
    for (uint i = 0; i < 8; i++)
        counts[values[i] & 3][values[i] % 5] += i;
    EXACT(uint, counts[a & 3][c % 5] + 256 * counts[1][1]);
    uint large[300];
    for (uint i = 0; i < 300; i++)
        large[i] = a + i * b;
    EXACT(uint, large[c % 300] ^ large[b % 300]);

    EXACT(uint, primes[a & 7]);
    EXACT(short, grid[a & 1][b % 3]);
    EXACT(float4, corners[b & 1]);
    EXACT(uint, records[c & 1].word + records[c & 1].small);
    EXACT(uchar, greeting[a % sizeof greeting]);
    constant uint *table = b & 1 ? primes + 2 : (constant uint *)corners;
    EXACT(uint2, vload2(c & 1, table));
    STATED(uint, 13, primes[HIDDEN(int, 5)]);
    STATED(uchar, 0xbe, ((constant uchar *)records)[HIDDEN(int, 2)]);
}
