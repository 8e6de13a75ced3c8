typedef union { uint bits; float real; uchar4 bytes; } word;
typedef struct __attribute__((packed)) { char tag; word items[2]; struct { short a, b; }; } record;
enum colour { RED = -1, GREEN, BLUE = 1 << 4 };
constant record first = {.tag = 'a', .items[1].real = 2.5f, .b = BLUE};
constant char name[] = "na" "me\x41";
constant int numbers[2][3] = {{1, 2}, [1][2] = sizeof(record)};
constant int *constant rows[] = {numbers[0], &numbers[1][1]};
record change(record r, int n)
{
    r.items[n & 1].bytes.zy = (uchar2)(name[n], 3);
    return n > 2 ? r : (record){1, {{2}}};
}
kernel void k(global record *p, global float4 *v, int n)
{
    const volatile int j = rows[n & 1][1];
    p[n] = change(first, j);
    v[0][n] = v[1][j] + vec_step(float3);
    v[2] = v[0] > 1 ? v[1] : (float4)(v[0].xy, 0, 1);
}
