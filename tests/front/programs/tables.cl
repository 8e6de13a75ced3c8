#include "check.h"

constant int primes[] = {2, 3, 5, 7};
constant double half_way = 0.5;
constant char *constant names[] = {"zero", "one", NULL, "three"};
constant int *constant rows[] = {primes, primes + 2, &primes[4]};
constant int *constant second = &primes[1];
constant char *constant *constant lists[] = {names, names + 3};

TEST(pointers_in_arrays)
{
    size_t id = get_global_id(0);
    CHECK(names[id] ? names[id][1] == "en?h"[id] : id == 2);
    CHECK(names[1][2] == 'e' && !names[2]);
    CHECK(rows[id % 2][1] == (id % 2 ? 7 : 3));
    CHECK(rows[zero] == primes && rows[zero + 2] - rows[zero + 1] == 2 && rows[2][-1] == 7);
    CHECK(**(&second + zero) == 3 && second == rows[zero] + 1);
    CHECK(lists[id % 2][0][0] == (id % 2 ? 't' : 'z'));
}

typedef struct node {
    char tag;
    constant struct node *next;
    constant double *weight;
} node;

extern constant node later[];
constant node first = {'a', later, &half_way};
constant node later[] = {{'b', &later[1]}, {.next = &first, .tag = 'c', .next = NULL}};
constant node ring = {'r', &ring, (constant double[]){1.5, 2.5}};
constant node copies[] = {first, [2] = ring};

TEST(pointers_in_structs)
{
    int tags = 0;
    for (constant node *at = &first + zero; at; at = at->next)
        tags = tags << 8 | at->tag;
    CHECK(tags == ('a' << 16 | 'b' << 8 | 'c'));
    CHECK(ring.next->next == &ring && ring.weight[zero + 1] == 2.5 && *first.weight == 0.5);
    node mine = copies[get_global_id(0) % 3];
    CHECK(mine.next == (mine.tag == 'a' ? later : mine.tag == 'r' ? &ring : NULL));
}

TEST(pointers_in_a_kernel)
{
    constant short small[] = {1, 2};
    constant struct __attribute__((packed)) {
        char gap;
        constant void *data;
        global int *none;
        union {
            constant int *unused;
            long number;
        };
    } entries[] = {{0, small + 1, NULL, {.number = -1}}, {0, primes}};
    CHECK(*(constant short *)entries[zero].data == 2 && entries[zero + 1].data == primes);
    CHECK(!entries[zero].none && entries[zero].number == -1 && !entries[zero + 1].unused);
}

TEST(defined_after_its_use)
{
    extern constant int last[];
    CHECK(last[zero + 1] == 9);
}

constant int last[] = {8, 9};
