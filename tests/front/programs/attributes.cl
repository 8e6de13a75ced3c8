#include "check.h"

#define FIELDS                                                                                     \
    char tag;                                                                                      \
    long number;                                                                                   \
    short tail;

#pragma pack(push, 1)
typedef struct { FIELDS } tight;
#pragma pack(push)
#pragma pack(4)
typedef struct { FIELDS } by_four;
typedef struct { char tag; int wide __attribute__((aligned(16))); } capped;
_Pragma("pack()")
typedef struct { FIELDS } reset;
#pragma pack(pop)
typedef struct { FIELDS } tight_again;
#pragma pack(pop)
typedef struct { FIELDS } natural;

TEST(pragma_pack)
{
    CHECK(sizeof(tight) == 11 && sizeof(tight_again) == 11 && _Alignof(tight) == 1);
    CHECK(sizeof(by_four) == 16 && __builtin_offsetof(by_four, number) == 4 && sizeof(capped) == 8);
    CHECK(sizeof(reset) == 24 && sizeof(natural) == 24);
    global tight *records = (global tight *)MINE;
    records[1] = (tight){1, 0x0102030405060708 + zero, 2};
    CHECK(((global uchar *)MINE)[12] == 8 && records[1].number == 0x0102030405060708);
}

enum __attribute__((packed)) small { SMALL = 200 };
enum both_signs { LOW = -1, HIGH = 200 } __attribute__((packed));
typedef int loose_int __attribute__((aligned(1)));

TEST(on_types_and_variables)
{
    CHECK(sizeof(enum small) == 1 && sizeof(enum both_signs) == 2);
    CHECK(sizeof(struct { char tag; loose_int value; }) == 5);
    CHECK(sizeof(struct { char tag; int pair[2] __attribute__((packed)); }) == 9);
    __attribute__((aligned(128))) struct plain { int value; } variable = {zero};
    CHECK(_Alignof(struct plain) == 4 && (size_t)&variable % 128 == 0);
    global int *host __attribute__((endian(host))) = MINE;
    *host = 1;
    CHECK(*(global char *)host == 1);
}

TEST(on_statements)
{
    int sum = 0;
    for __attribute__((opencl_unroll_hint(2))) (int i = zero; i < 4; i++) __attribute__((unused)) {
        if __attribute__((unused)) (__builtin_expect(i, 1))
            sum += i;
    }
    __attribute__((opencl_unroll_hint)) while (sum < 9) sum++;
    CHECK(sum == 9 && __FUNCTION__[3] == 's');
}

__attribute__((overloadable)) float dot(float8 a, float8 b)
{
    return dot(a.lo, b.lo) + dot(a.hi, b.hi);
}

__attribute__((overloadable)) int min(int a, int b, int c)
{
    return min(min(a, b), c);
}

__attribute__((overloadable)) int max(int a, int b)
{
    return -1;
}

TEST(overloads_add_to_built_ins)
{
    CHECK(dot((float8)(2), (float8)(3 + zero)) == 48 && dot(2.0f, 3.0f) == 6);
    CHECK(min(3, 1 + zero, 2) == 1);
    CHECK(max(1, 2) == -1 && max(1.5f, 2.5f) == 2.5f);
}
