/* Arithmetic that vectors do in another way than one work-item would. */
#include "tests/vectoriser/compare.h"

#include <stdio.h>

Test(arithmetic, divides_exactly)
{
    static const example examples[] = {
        {"ulong a = in[x] >> y, b = in[w - 1 - x] >> x % 64; long c = in[x] >> y & 1 ? a : -a;"
         "long d = in[x] & 512 ? b : -b; a += y & 1 ? 0 : -(a % b) - (y >> 1 & 1);"
         "out[y * w + x] = (ulong8)(a / b, a % b, c / d, c % d, a / 1000003, c % -7, c / (y - 9),"
         "                          (ULONG_MAX - x) % (in[y] >> y));",
         {"ulong", "ulong8"},
         {200, 64},
         {0},
         .bytes = {1600, 200 * 64 * 64}},
        {"uint a = in[x] >> y, b = in[w - 1 - x] >> x % 32; int c = in[x] >> y & 1 ? a : -a;"
         "int d = in[x] & 512 ? b : -b; a += y & 1 ? 0 : -(a % b) - (y >> 1 & 1);"
         "out[y * w + x] = (uint8)(a / b, a % b, c / d, c % d, (UINT_MAX - x) / (y + 1),"
         "                         (INT_MIN + x) / (y - 9), c % (y - 9), (UINT_MAX - x) % in[y]);",
         {"uint", "uint8"},
         {200, 32},
         {0},
         .bytes = {800, 200 * 32 * 32}},
        /* One divisor for a row, at its multiples and just short of them. */
        {"ulong b = y < 64 ? in[y] >> y : y < 72 ? y - 64 : 71L - y; b += !b;"
         "ulong a = (x < 8 ? ULONG_MAX : in[x] >> x % 64) / b * b - (x & 1);"
         "long c = x & 2 ? a : -a, d = y & 1 ? b : -b; c += c == LONG_MIN;"
         "out[y * w + x] = (ulong4)(a / b, a % b, c / d, c % d);",
         {"ulong", "ulong4"},
         {200, 80},
         {0},
         .bytes = {1600, 200 * 80 * 32}},
    };
    COMPARE_ALL(examples);
}

Test(arithmetic, gives_the_high_half_of_long_products)
{
    static const example examples[] = {
        {"out[y * w + x] = (ulong2)(mul_hi(in[x] | -(ulong)(x < 9), in[y] | -(ulong)(y < 2)), "
         "mul_hi((long)in[x], (long)in[y]));",
         {"ulong", "ulong2"},
         {100, 50},
         {0},
         .bytes = {800, 80000}},
    };
    COMPARE_ALL(examples);
}

/* Each row crosses a multiple of 2^31, so some vectors fit an int, some in part and some not. */
Test(arithmetic, converts_longs_on_both_sides_of_an_ints_range)
{
    static const example examples[] = {
        {"long n = (y - 2L << 31) + x - 44;"
         "out[y * w + x] = (double4)((float)n, (float)(ulong)n, (double)n, (double)(ulong)n);",
         {"uint", "double4"},
         {100, 5},
         {0},
         .bytes = {4, 16000}},
        {"double d = (y - 2) * 0x1p31 + (x - 44) * 0.25; d = x == 90 ? NAN : d;"
         "float f = (y - 2) * 0x1p31f + (x - 44) * 64; f = x == 90 ? NAN : f;"
         "out[y * w + x] = (ulong4)(convert_long_sat(d), convert_ulong_sat(d), convert_long_sat(f),"
         "                          convert_ulong_sat(f));",
         {"uint", "ulong4"},
         {100, 5},
         {0},
         .bytes = {4, 16000}},
    };
    COMPARE_ALL(examples);
}

/* The first few need no turning. The others look as if they might not. */
Test(arithmetic, on_short_vectors_keeps_each_component_in_its_place)
{
    static const char *const results[] = {
        "a",
        "a * (T)w + b",
        "(a + STEPS) * (T)x",
        "(a > b ? a : STEPS) - (T)y",
        "b - VLOAD(x, in)",
        "a.SWAPPED + b",
        "a * a.s1",
        "STEPS * (V)(a.s0) + (V)(b.s1)",
        "(a.s1 -= b.s1, a + b)",
        "(a.s0 = b.s0, a)",
        "(VSTORE(b, i, out), a + VLOAD(i, out))",
    };
    static const struct {
        const char *type, *steps, *swapped;
        size_t bytes, count;
    } vectors[] = {
        {"uint", "3, h, 5, y", "s1023", 4, 4},
        {"ulong", "3, h, 5, y", "s0132", 8, 4},
        {"uint", "h, 1", "s10", 4, 2},
        {"uint", "1, h, 3", "s021", 4, 3},
        {"ushort", "1, 2, 3, 4, 5, 6, h, 8", "s01234576", 2, 8},
    };
    for (size_t i = 0; i < sizeof vectors / sizeof *vectors; i++) {
        for (size_t j = 0; j < sizeof results / sizeof *results; j++) {
            char body[1024];
            size_t count = vectors[i].count, bytes = 75 * 4 * count * vectors[i].bytes;
            const char *type = vectors[i].type;
            (void)snprintf(
                body, sizeof body,
                "\n#define VLOAD vload%zu\n#define VSTORE vstore%zu\n#define SWAPPED %s\n"
                "typedef %s T; typedef %s%zu V; V STEPS = (V)(%s); int i = y * w + x;"
                "V a = VLOAD(i, in), b = VLOAD(i + w, in); VSTORE((%s), i, out);",
                count, count, vectors[i].swapped, type, type, count, vectors[i].steps, results[j]);
            compare_with(&(example){body, {type, type}, {75, 3}, .bytes = {bytes, bytes}},
                         "reference", NULL);
        }
    }
}

Test(arithmetic, on_bytes_keeps_every_bit)
{
    static const example examples[] = {
        {"int a = in[x].x, b = in[x].y, c = (char)in[x].z, d = y & 1 ? 255 : in[x].w;"
         "out[y * w + x] = (int16)(a * d + b * (255 - d) >> 8, a * d, a * d * b, c * d - a,"
         "  min(a * d, b * 200), max(c * d, a), max(a * d, c), min(abs(a - b) + abs(c), 255u),"
         "  (a + b + d) / 9, c * 100 / 7, (uint)c >> 3, c << 8 >> 2, a * d < b * d, c < a * d,"
         "  (uint)c < a, min((uint)c, 40000u) + (a * d == c) + (a > 99 ? c : d << 8));",
         {"uchar4", "int16"},
         {1000, 2},
         {0},
         .bytes = {4000, 128000}},
    };
    COMPARE_ALL(examples);
}
