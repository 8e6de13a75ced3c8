/* Every atomic, on global and local memory. No result depends on the order of the work-items. */
#include "results.h"

/* All work-items meet at ten cells. Whatever is exchanged out of cell 8 is added to cell 9. */
#define CONTEND(T, cells)                                                                          \
    do {                                                                                           \
        INTEGERS(T);                                                                               \
        atomic_add(cells + 0, a);                                                                  \
        atomic_sub(cells + 1, b);                                                                  \
        atomic_inc(cells + 2);                                                                     \
        if (c & 1)                                                                                 \
            atomic_dec(cells + 2);                                                                 \
        atomic_min(cells + 3, a | 1);                                                              \
        atomic_max(cells + 4, b);                                                                  \
        atomic_or(cells + 5, (T)1 << (ITEM % 61 & ~2));                                            \
        atomic_xor(cells + 6, c);                                                                  \
        for (T seen = 0, found; (found = atomic_cmpxchg(cells + 7, seen, seen + a)) != seen;)      \
            seen = found;                                                                          \
        atomic_add(cells + 9, atomic_xchg(cells + 8, a));                                          \
        atomic_add(cells + 9, atomic_xchg(cells + 8, (T)0));                                       \
    } while (0)

/* One work-item has the cell to itself, so that each old value is known. */
#define ALONE(T, cell)                                                                             \
    do {                                                                                           \
        INTEGERS(T);                                                                               \
        *(cell) = a;                                                                               \
        EXACT(T, atom_add(cell, b));                                                               \
        EXACT(T, atom_min(cell, c));                                                               \
        EXACT(T, atom_sub(cell, a));                                                               \
        EXACT(T, atom_max(cell, b));                                                               \
        EXACT(T, atom_and(cell, ~c));                                                              \
        EXACT(T, atom_inc(cell));                                                                  \
        EXACT(T, atom_or(cell, a & b));                                                            \
        EXACT(T, atom_xor(cell, c));                                                               \
        EXACT(T, atom_dec(cell));                                                                  \
        EXACT(T, atom_xchg(cell, a));                                                              \
        EXACT(T, atom_cmpxchg(cell, b, c));                                                        \
        EXACT(T, *(cell));                                                                         \
    } while (0)

#define ALL(Signed, Unsigned)                                                                      \
    local Signed cells[GROUP_ITEMS];                                                               \
    global Signed *everyone = (global Signed *)scratch;                                            \
    cells[LOCAL_ITEM] = 0;                                                                         \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                  \
    CONTEND(Signed, everyone);                                                                     \
    CONTEND(Unsigned, (local Unsigned *)cells);                                                    \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                  \
    EXACT(Signed, cells[LOCAL_ITEM % 10]);                                                         \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                  \
    ALONE(Unsigned, (global Unsigned *)everyone + 16 + ITEM);                                      \
    ALONE(Signed, cells + LOCAL_ITEM)

CHECK_IN_GROUPS(of_32_bits)
{
    ALL(int, uint);
    /* Each ticket is drawn once. */
    scratch[1024 + atomic_inc(scratch + 1023)] += 1;
    global float *real = (global float *)scratch + 2048 + ITEM;
    atomic_xchg(real, HIDDEN(float, 2.5f));
    STATED(float, 2.5f, atomic_xchg(real, -1.0f));
}

CHECK_IN_GROUPS(of_64_bits)
{
    ALL(long, ulong);
}

CHECK_IN_GROUPS(of_doubles)
{
    local double sum;
    if (LOCAL_ITEM == 0)
        sum = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&sum, LOCAL_ITEM + 0x1p-30);
    atomic_add((global double *)scratch, (double)OPERAND(int, 0));
    barrier(CLK_LOCAL_MEM_FENCE);
    STATED(double, 2016 + 0x1p-24, sum);
}
