/* Integer operators and built-ins in every type, with the results that Weft defines. */
#include "results.h"

#define ALL(T)                                                                                     \
    do {                                                                                           \
        INTEGERS(T);                                                                               \
        EXACT(T, a + b);                                                                           \
        EXACT(T, a - b);                                                                           \
        EXACT(T, a * b);                                                                           \
        EXACT(T, a / b);                                                                           \
        EXACT(T, a % b);                                                                           \
        EXACT(T, a / 7);                                                                           \
        EXACT(T, a % 8);                                                                           \
        EXACT(T, a << b);                                                                          \
        EXACT(T, a >> b);                                                                          \
        EXACT(T, (a & b) ^ (~a | c));                                                              \
        EXACT(T, a < b ? -a : c);                                                                  \
        EXACT(int, (a <= b) + 2 * (a == b) + 4 * (a > c) + 8 * !a + 16 * (b && c));                \
        EXACT(int, (T)(a + 1) > a);                                                                \
        EXACT(T, abs(a));                                                                          \
        EXACT(T, abs_diff(a, b));                                                                  \
        EXACT(T, add_sat(a, b));                                                                   \
        EXACT(T, sub_sat(a, b));                                                                   \
        EXACT(T, hadd(a, b));                                                                      \
        EXACT(T, rhadd(a, b));                                                                     \
        EXACT(T, clamp(a, min(b, c), max(b, c)));                                                  \
        EXACT(T, clz(a));                                                                          \
        EXACT(T, popcount(a));                                                                     \
        EXACT(T, mul_hi(a, b));                                                                    \
        EXACT(T, mad_hi(a, b, c));                                                                 \
        EXACT(T, mad_sat(a, b, c));                                                                \
        EXACT(T, rotate(a, b));                                                                    \
        EXACT(T, select(a, b, c));                                                                 \
        EXACT(T, bitselect(a, b, c));                                                              \
    } while (0)

CHECK(of_8_bits)
{
    ALL(char);
    ALL(uchar);
    EXACT(short, upsample(OPERAND(char, 0), OPERAND(uchar, 1)));
}

CHECK(of_16_bits)
{
    ALL(short);
    ALL(ushort);
    EXACT(int, upsample(OPERAND(short, 0), OPERAND(ushort, 1)));
}

CHECK(of_32_bits)
{
    ALL(int);
    ALL(uint);
    INTEGERS(int);
    EXACT(int, mad24(a >> 8, b >> 8, c));
    EXACT(uint, mul24((uint)a >> 8, (uint)b >> 8));
    STATED(int, INT_MIN, HIDDEN(int, INT_MAX) + 1);
    STATED(int, INT_MIN, HIDDEN(int, INT_MIN) / HIDDEN(int, -1));
    STATED(int, 0, HIDDEN(int, INT_MIN) % HIDDEN(int, -1));
    STATED(int, -1, HIDDEN(int, -7) % 3);
    STATED(int, 5, HIDDEN(int, 5) / HIDDEN(int, 0));
    STATED(uint, 2, 1u << HIDDEN(uint, 33));
    STATED(int, 0, HIDDEN(int, -1) < 1u);
}

CHECK(of_64_bits)
{
    ALL(long);
    ALL(ulong);
    EXACT(long, upsample(OPERAND(int, 0), OPERAND(uint, 1)));
}
