/* Each function leaves a trail of digits, and each work-item takes another path through it. */
#include "check.h"

#define STEP(digit) (trail = 10 * trail + (digit))
#define CHECK_TRAILS(function, ...) CHECK(function(get_global_id(0)) == (int4)(__VA_ARGS__)[get_global_id(0)])

int loops(int n)
{
    int trail = 0;
    for (int i = 1;; i++) {
        if (i == n)
            continue;
        if (i > 3)
            break;
        STEP(i);
    }
    do {
        if (n == 1)
            continue;
        STEP(5);
    } while (--n > 1);
    do {
        if (n == 0)
            break;
        STEP(6);
    } while (0);
    while (n < 0)
        n += STEP(7);
    return trail;
}

int chain(int n)
{
    n *= 4;
    if (n == 1) return 1;
    else if (n == 2) return 2;
    else if (n == 3) return 3;
    else if (n == 4) n = 40;
    else if (0) return 5;
    else if (n == 6) return 6;
    else if (n == 7) return 7;
    else if (n == 8) return 80;
    else if (n >= 9) n = 90;
    else n = -1;
    return n;
}

TEST(loops_and_branches)
{
    CHECK_TRAILS(loops, 123567, 23, 1356, 12556);
    CHECK_TRAILS(chain, -1, 40, 80, 90);
}

int falling(int n)
{
    int trail = 0;
    switch (n) {
        int unset;
    case 3:
        STEP(3);
    default:
        unset = 9;
        STEP(unset);
    case 1:
    case 100:
        STEP(1);
        break;
    case 2:
        STEP(2);
    }
    return trail;
}

int nested_switch(int n)
{
    int trail = 0;
    for (int i = 0; i < 2; i++) {
        switch ((char)(n - 1)) {
        case -1:
            continue;
        case 0:
        case 1:
            switch (n + i) {
            case 2:
                STEP(1);
                break;
            }
            STEP(2);
        case 255:
            STEP(3);
        }
        STEP(4);
    }
    return trail;
}

int buried_cases(int n)
{
    int trail = 0;
    switch (n) {
    case 0:
        if (STEP(1) > 5) {
            STEP(2);
        case 1:
            STEP(3);
        } else {
            STEP(4);
            {
            case 2:
                STEP(5);
            }
        }
        STEP(6);
    }
    return trail;
}

TEST(switches)
{
    CHECK_TRAILS(falling, 91, 1, 2, 391);
    CHECK_TRAILS(nested_switch, 0, 2341234, 1234234, 44);
    CHECK_TRAILS(buried_cases, 1456, 36, 56, 0);
    switch (0x100000000 + zero) {
    case 0:
        CHECK(0);
    }
}

int forward(int n)
{
    int trail = 0;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            if (n == 0 && i == 1)
                goto last;
    if (n == 1)
        goto second;
    if (n == 2)
        goto first;
    int skipped = 1;
    STEP(skipped);
first:
    skipped = 2;
    STEP(skipped);
second:
    STEP(3);
last:
    return STEP(4);
}

int backward(int n)
{
    int trail = 0, turns = 0;
outer:
    STEP(1);
inner:
    STEP(2);
    if (++turns == n)
        goto outer;
    if (turns < n)
        goto inner;
    return trail;
}

int machine(int n)
{
    int trail = 0;
    if (n & 1)
        goto b;
a:
    STEP(1);
b:
    STEP(2);
    if (n-- > 1)
        goto a;
    if (n == 0)
        goto b;
    return trail;
}

int into_branches(int n)
{
    int trail = 0;
    if (n == 3)
        goto in_switch;
    if (STEP(1) && n == 0) {
        STEP(2);
    in_then:
        STEP(3);
    } else if (n == 1) {
        goto in_then;
    } else {
        switch (n) {
        case 2:
            STEP(4);
        in_switch:
            STEP(5);
        }
    }
    return trail;
}

TEST(gotos)
{
    CHECK_TRAILS(forward, 4, 34, 234, 1234);
    CHECK_TRAILS(backward, 12, 1212, 12212, 122212);
    CHECK_TRAILS(machine, 12, 22, 12122, 212122);
    CHECK_TRAILS(into_branches, 123, 13, 145, 5);
}

TEST(barriers_in_goto_loops)
{
    local int cells[4];
    int me = get_local_id(0), value = me, round = 0, spins;
again:
    spins = 0;
spin:
    if (spins++ < me)
        goto spin;
    cells[me] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    value = cells[(me + 1) % 4];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (++round < 3)
        goto again;
    CHECK(value == (me + 3) % 4 && spins == me + 1);
}
