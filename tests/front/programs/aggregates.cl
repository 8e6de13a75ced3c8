#include "check.h"

typedef struct {
    char tag;
    int cells[3];
    float2 point;
} item;

struct nest {
    item first;
    union {
        uint word;
        struct {
            ushort low, high;
        };
    };
};

TEST(initializers)
{
    item a = {1 + zero, {2, 3}, {4, 5}}, elided[] = {1, 2, 3, 4, 5, 6}, none = {0};
    CHECK(a.tag == 1 && a.cells[1] == 3 && a.cells[2] == 0 && a.point.y == 5);
    CHECK(sizeof elided == 2 * sizeof(item) && elided[0].point.y == 5 && elided[1].tag == 6);
    CHECK(elided[1].cells[zero] == 0 && none.point.x == 0);
    struct nest n = {.high = 2, .first.cells[1] = 7, 8, (float2)(9, 10)};
    CHECK(n.word == 0x20000 && n.first.cells[2] == 8 && n.first.point.x == 9 && !n.first.tag);
    int sparse[] = {[40] = 1, 2, [3] = 4}, again[2][2] = {{1, 2}, {3, 4}, [0] = {5}};
    CHECK(sizeof sparse == 168 && sparse[41] == 2 && sparse[3 + zero] == 4 && !sparse[20 + zero]);
    CHECK(again[0][0] == 5 && again[0][1] == 0 && again[1][1] == 4);
    struct nest from_item = {a, 3};
    CHECK(from_item.first.cells[1] == 3 && from_item.low == 3);
    char word[] = "hi", exact[2] = "hi", rows[2][4] = {"a", {"bc"}};
    CHECK(sizeof word == 3 && exact[1] == 'i' && rows[1][1] == 'c' && !rows[0][3]);
}

TEST(initializers_run_each_time)
{
    for (int i = zero; i < 3; i++) {
        int cells[50] = {i}, *literal = (int[]){i, 0};
        CHECK(cells[0] == i && cells[49] == 0 && literal[1] == 0);
        cells[49] = literal[1] = 1;
    }
}

item bump(item copy)
{
    copy.cells[0]++;
    return copy;
}

int difference(item a, item b)
{
    return a.cells[0] - b.cells[0];
}

TEST(values)
{
    item a = {.cells = {5 + zero}}, b = bump(bump(a)), c;
    CHECK(a.cells[0] == 5 && b.cells[0] == 7 && bump(a).cells[zero] == 6);
    CHECK(difference(bump(b), bump(a)) == 2 && (zero ? a : b).cells[0] == 7);
    CHECK((c = a = b).cells[0] == 7 && c.cells[0] == 7 && (zero, a).cells[0] == 7);
    a = (item){.tag = a.cells[0], .cells = {a.tag}};
    CHECK(a.tag == 7 && a.cells[0] == 0);
}

typedef struct {
    short cells[100];
} big;

TEST(copies_between_spaces)
{
    local big shared[4];
    big mine;
    for (int i = 0; i < 100; i++)
        mine.cells[i] = i + get_global_id(0);
    shared[get_local_id(0)] = mine;
    barrier(CLK_LOCAL_MEM_FENCE);
    *(global big *)MINE = shared[3 - get_local_id(0)];
    mine = *(global big *)MINE;
    CHECK(mine.cells[99] == 102 - get_global_id(0) && mine.cells[0] == 3 - get_global_id(0));
}

struct __attribute__((packed)) tight {
    char tag;
    int value, more[2];
};

TEST(punning_and_packing)
{
    union {
        float f;
        uchar bytes[4];
    } u = {1 + zero}, v = u;
    CHECK(v.bytes[3] == 0x3f && v.bytes[2] == 0x80);
    global struct tight *t = (global struct tight *)MINE;
    t[1] = (struct tight){1, 0x05040302, {0, 0}};
    t[1].more[zero + 1] = 9;
    global uchar *bytes = (global uchar *)t;
    CHECK(bytes[13] == 1 && bytes[14] == 2 && bytes[17] == 5 && bytes[22] == 9);
}

struct link {
    struct link *next;
    int value;
};

int corner(int grid[][3])
{
    return grid[1][2];
}

TEST(pointers)
{
    int grid[2][3] = {1, 2, 3, 4, 5, 6}, *p = grid[zero], (*row)[3] = grid, **pp = &p;
    CHECK(corner(grid) == 6 && (*++row)[1] == 5 && 2 [p] == 3 && *(p + 4 - 1u) == 4);
    CHECK(*++*pp == 2 && p[-1] == 1 && &grid[1][1] - p == 3 && p - &grid[1][1] == -3);
    CHECK(p < p + 1 && p != NULL && p == &grid[0][1] && !!p && (char *)p - (char *)grid == 4);
    struct link last = {NULL, 2}, first = {&last, 1};
    int sum = 0;
    for (struct link *at = &first; at; at = at->next)
        sum += at->value;
    CHECK(sum == 3 && (zero ? p : 0) == 0 && (size_t)&((item *)0)->cells[2] == 12);
}

extern constant int primes[];
constant item items[] = {{1, {2, 3}}, [2].point = (float2)(1, 2) * 2};
constant int primes[] = {2, 3, 5, 7};
constant int *constant odd_primes = primes + 1;
constant char *greeting = "hello";
constant float infinity = as_float(0x7f800000);
const int count = sizeof primes / sizeof *primes, third = primes[2];

TEST(tables)
{
    constant ushort2 pairs[] = {{1, 2}, {3, 4}};
    static const int squares[count] = {0, 1, 4, 9};
    int i = get_global_id(0);
    item copy = items[zero + 2];
    CHECK(copy.point.y == 4 && items[zero].cells[1] == 3 && !items[zero + 1].tag);
    CHECK(odd_primes[zero] == 3 && greeting[zero + 4] == 'o' && isinf(infinity) && third == 5);
    CHECK(pairs[i / 2][i % 2] == i + 1 && squares[i] == i * i && *(&count + zero) == 4);
}

TEST(const_arrays)
{
    int i = get_global_id(0);
    const int fixed[2][2] = {{1, 2}, {3}}, varied[] = {i, 1}, *row = fixed[1];
    const item parts[] = {{.point = {1, 2}}};
    CHECK(fixed[fixed[0][0]][zero] == 3 && row[zero] == 3 && row == &fixed[1][0]);
    CHECK(fixed[i / 2][i % 2] == (i + 1) % 4 && varied[zero] == i && parts[zero].point.y == 2);
}

kernel void add_tag(global int *sum, item value)
{
    *sum += value.tag++;
}

TEST(kernels_call_kernels)
{
    item value = {3};
    *MINE = 1;
    add_tag(MINE, value);
    CHECK(*MINE == 4 && value.tag == 3);
}
