/* Each stand-in for a gather, a scatter or an atomic. */
#include "tests/vectoriser/compare.h"

#include <stdio.h>

#define READS_AHEAD "-MemoryAccess", "reads ahead"

Test(accesses, read_ahead_along_rows)
{
    static const example examples[] = {
        {"uint s = 0; for (int k = 0; k < w; k++) s = s * 3 + in[x * w + k]; out[x] = s;",
         {"uint", "uint"},
         {37, 1},
         {0},
         {37 * 37 * 4, 37 * 4},
         READS_AHEAD},
        {"uint s = 0; for (int k = 0; k < w; k++) s = s * 3 + in[x * w + k]; out[x] = s;",
         {"uchar", "uint"},
         {75, 1},
         {0},
         {75 * 75, 75 * 4},
         READS_AHEAD},
        {"ulong s = 0; for (int k = x * w; k < x * w + x + 1; k++) s = s * 3 + in[k]; out[x] = s;",
         {"ulong", "ulong"},
         {37, 1},
         {0},
         {37 * 37 * 8, 37 * 8},
         READS_AHEAD},
        {"uint s = 0; if (x % 3) for (int k = 1; k < w; k++) {"
         "  s = s * 3 + in[x * w + k - 1].x - in[x * w + k].y; if (s % 29 == 0) break; }"
         "out[x] = s;",
         {"uint2", "uint"},
         {50, 1},
         {0},
         {50 * 50 * 8, 50 * 4},
         READS_AHEAD},
        {"for (int k = 0; k < w; k += 2) out[k / 2 * w + x] = in[x * w + k];",
         {"short", "int"},
         {41, 1},
         {0},
         {41 * 41 * 2, 21 * 41 * 4},
         READS_AHEAD},
        /* The loop writes what it is about to read. */
        {"out[x * w] = in[x]; for (int k = 0; k < w - 1; k++)"
         "  out[x * w + k + 1] = out[x * w + k] * 3 + 1;",
         {"uint", "uint"},
         {37, 1},
         {0},
         .bytes = {37 * 4, 37 * 37 * 4}},
    };
    COMPARE_ALL(examples);
}

#define WRITES_BEHIND "-MemoryAccess", "a stretch at a time"

Test(accesses, write_behind_along_rows)
{
    static const example examples[] = {
        {"uint s = 0; for (int k = 0; k < w; k++) out[x * w + k] = s = s * 3 + in[x * w + k];",
         {"uint", "uint"},
         {37, 1},
         {0},
         {37 * 37 * 4, 37 * 37 * 4},
         WRITES_BEHIND},
        {"ulong s = x; if (in[x] & 1) for (int j = 0; j < 2 * h; j++) for (int k = 0; k < y + j; "
         "k++)"
         "  out[(y * w + x) * 3 * h + k] += s = s * 3 + j;",
         {"uchar", "ulong"},
         {40, 6},
         {0},
         {40, 40 * 6 * 18 * 8},
         WRITES_BEHIND},
        {"uint s = x; for (int k = 0; k < w; k++) out[x * w + k] = (s = s * 69069 + 1) >> 20;",
         {"uchar", "uchar"},
         {64, 1},
         {0},
         {1, 64 * 64},
         WRITES_BEHIND},
        /* The loop reads what it has written. */
        {"for (int k = 0; k < w; k++) out[x * w + k] = out[x * w + k / 2] * 3 + in[k];",
         {"uchar", "uint"},
         {37, 1},
         {0},
         .bytes = {37, 37 * 37 * 4}},
    };
    COMPARE_ALL(examples);
}

Test(accesses, choose_what_is_vectorised)
{
    static const example examples[] = {
        {"uint s = 0; for (int k = 0; k < h; k++) s += in[x * h + k] * in[k * h + y]; out[x * h + "
         "y] = s;",
         {"uint", "uint"},
         {53, 37},
         {0},
         {53 * 37 * 4, 53 * 37 * 4},
         "-Vectorization",
         "a later dimension"},
        {"local int t[4][32]; int i = get_local_id(0), j = get_local_id(1); t[i][j] = in[x * h + "
         "y];"
         "barrier(CLK_LOCAL_MEM_FENCE); out[x * h + y] = t[3 - i][31 - j] + get_group_id(0);",
         {"int", "int"},
         {12, 64},
         {4, 32},
         {3072, 3072},
         "-Vectorization",
         "a later dimension"},
        {"uint s = 0, m = 0; for (int k = 0; k < 3 * w; k++) { s += in[x * 3 * w + k]; m = max(m, "
         "in[x * 3 * w + k]); } out[x] = s ^ m;",
         {"uint", "uint"},
         {57, 1},
         {0},
         {57 * 171 * 4, 57 * 4},
         "-Vectorization",
         "along each work-item"},
        {"for (int k = x * w; k < x * w + x; k++) out[k] += in[k] * 0.1f;",
         {"short", "float"},
         {150, 1},
         {0},
         {45000, 90000},
         "-Vectorization",
         "along each work-item"},
        {"out[7 * x] += in[x]; out[7 * x + 3] -= out[7 * x + 5]; out[7 * x + 6] ^= x;",
         {"int", "int"},
         {100, 1},
         {0},
         {400, 2800},
         .said = "one work-item at a time"},
    };
    COMPARE_ALL(examples);
}

Test(accesses, of_several_values_anywhere)
{
    static const example examples[] = {
        {"if (x % 5) out[x * 7 % w] = in[x * 11 % w].wzyx;",
         {"uint4", "uint4"},
         {100, 1},
         {0},
         .bytes = {1600, 1600}},
        {"if (x % 5) out[x] = look_up(in[x]);",
         {"uchar", "uint4"},
         {100, 1},
         {0},
         .bytes = {100, 1600}},
        {"vstore3(vload3(x * 11 % w, in).zxy, x * 7 % w, out);",
         {"uint", "uint"},
         {100, 1},
         {0},
         .bytes = {1200, 1200}},
        {"out[x * 7 % w] = in[x * 11 % w] + (uchar)x;",
         {"uchar16", "uchar16"},
         {100, 1},
         {0},
         .bytes = {1600, 1600}},
        {"if (x & 2) out[x * 7 % w] = in[x * 11 % w] + x;",
         {"ulong16", "ulong16"},
         {100, 1},
         {0},
         .bytes = {12800, 12800}},
    };
    COMPARE_ALL(examples);
}

/* On each row another share of the lanes is active, and the others point far away. */
#define SOME_LANES "int far = x % 32 < y ? 0 : x << 20; if (x % 32 < y) "

Test(accesses, leave_inactive_lanes_alone)
{
    static const example examples[] = {
        {SOME_LANES "out[y * w + x * 7 % w + far] = in[x * 11 % w + far];",
         {"uint", "uint"},
         {100, 33},
         {0},
         .bytes = {400, 13200}},
        {SOME_LANES "out[y * w + x * 7 % w + far] = in[x * 11 % w + far];",
         {"uchar", "ulong"},
         {100, 33},
         {0},
         .bytes = {100, 26400}},
        {"local uint own[64]; own[x] = 0; barrier(CLK_LOCAL_MEM_FENCE);" SOME_LANES
         "own[(x ^ y) + (far & -64)] = in[x]; barrier(CLK_LOCAL_MEM_FENCE); out[y * w + x] = "
         "own[x];",
         {"uint", "uint"},
         {64, 33},
         {64, 1},
         .bytes = {256, 8448}},
    };
    COMPARE_ALL(examples);
}

/* Each buffer is one page, and inactive lanes would pass both its ends. */
Test(accesses, to_a_run_leave_its_inactive_lanes_alone)
{
    static const char *const types[] = {"uchar", "ushort", "uint", "ulong", "uchar2", "ushort8"};
    static const char *const copies[] = {
        "if (i >= 0 && i < n) if (i % 37 < 20 && i % 5) out[i] = in[i];",
        "if (i >= 0 && i < n) if (i % 7 < 3) out[n - 1 - i] = in[n - 1 - i] + in[i];",
        "if (i >= 0 && i < n / 2) if (i % 200 > 70) out[2 * i + 1] = in[2 * i + 1];",
        "if (i >= 0 && i < n / 3) if (i % 3) for (int c = 0; c < 3; c++) out[3 * i + c] = in[i];",
    };
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        for (size_t j = 0; j < sizeof copies / sizeof *copies; j++) {
            char body[256];
            (void)snprintf(body, sizeof body, "int i = x - 37, n = 4096 / sizeof *in; %s",
                           copies[j]);
            compare_with(&(example){body, {types[i], types[i]}, {4201, 1}, .bytes = {4096, 4096}},
                         "reference", NULL);
        }
    }
}

#define MERGES "-MemoryAccess", "merged into wide"

Test(accesses, to_neighbours_in_records_far_apart_are_merged)
{
    static const example examples[] = {
        {"for (int k = 0; k < 7; k++) out[9 * x + 2 + k] = in[11 * x + 10 - k] * (k + 1);",
         {"uint", "uint"},
         {101, 1},
         {0},
         {101 * 44, 101 * 36},
         MERGES},
        {"uint s = 0; for (int k = 0; k < 13; k++) s = s * 31 + in[(w - x) * 21 - 1 - k];"
         "if (x % 3) for (int k = 0; k < 4; k++) out[7 * x + 3 + k] = s >> k;",
         {"uchar", "ushort"},
         {101, 1},
         {0},
         {101 * 21, 101 * 14},
         MERGES},
        {"global const uint *p = in + x * x % w * 3; out[x * 6 + 5] = p[0] + 3 * p[1] ^ p[2];",
         {"uint", "uchar"},
         {101, 1},
         {0},
         {101 * 12, 101 * 6},
         MERGES},
    };
    COMPARE_ALL(examples);
}

#define SINKS "-BranchOptimization", "stores moved out"

Test(accesses, that_end_every_branch_become_one)
{
    static const example examples[] = {
        {"if (in[x] > 99) out[x] = 255; else if (in[x] & 1) out[x] = in[w - 1 - x]; else out[x] = "
         "1;",
         {"uchar", "uchar"},
         {333, 1},
         {0},
         {333, 333},
         SINKS},
        {"switch (in[x].x % 5) { case 0: out[x] = in[x].wzyx; break; case 1: return;"
         "  case 2: for (int k = 0; k < w; k++) if (in[k].y % 9 == x % 9) { out[x] = k; goto end; }"
         "  default: out[x] = x; } end:;",
         {"uint4", "uint4"},
         {100, 1},
         {0},
         .bytes = {1600, 1600}},
        {"switch (in[x].x % 5) { case 0: out[x] = in[x].wzyx; break; case 1: return;"
         "  case 2: out[x] = 7; default: out[x] += x; }",
         {"uint4", "uint4"},
         {100, 1},
         {0},
         {1600, 1600},
         SINKS},
    };
    COMPARE_ALL(examples);
}

Test(accesses, take_whole_lines_in_a_loop_that_leaps)
{
    static const example examples[] = {
        {"for (int i = x; i < 5003; i += w) atomic_inc(&out[in[i]]);",
         {"uchar", "uint"},
         {1000, 1},
         {0},
         .bytes = {5003, 1024},
         .said = "vectors interleaved"},
    };
    COMPARE_ALL(examples);
}

Test(accesses, through_windows)
{
    static const example examples[] = {
        {"out[x] = in[(int)(x * (w / 9000.0f))];",
         {"uchar", "uchar"},
         {3000, 1},
         {0},
         .bytes = {1000, 3000}},
        {"out[x] = in[(int)(x * (w / 1000.0f))];",
         {"ushort", "uint"},
         {3000, 1},
         {0},
         .bytes = {2 * 8998, 12000}},
        {"if (x % 7 > 1 && (x & 64)) out[x] = in[x / 3 + (x & 1)];",
         {"uint", "uint"},
         {4000, 1},
         {0},
         .bytes = {4 * 1334, 16000}},
        {"out[x] = in[in[x] % w];", {"uchar", "uint"}, {201, 1}, {0}, .bytes = {201, 804}},
        {"if (in[y * w + x] & 256) out[y * w + (x ^ y)] = in[y * w + x];",
         {"uint", "uint"},
         {64, 64},
         {0},
         .bytes = {16384, 16384}},
        {"out[y * w + (x & ~15) + ((x + y) & 15)] = in[y * w + (x ^ y)];",
         {"short", "short"},
         {64, 64},
         {0},
         .bytes = {8192, 8192}},
    };
    COMPARE_ALL(examples);
}

Test(accesses, to_tables_of_bytes)
{
    static const example examples[] = {
        {"out[x] = in[in[x]] + in[x * 77u >> 24] + in[min(x * 3u, 255u)];",
         {"uchar", "uchar"},
         {3001, 1},
         {0},
         .bytes = {3001, 3001}},
        /* The table is short, and ends with its page. */
        {"if (x % 3) out[x] = in[x * x & 63];", {"char", "int"}, {200, 1}, {0}, .bytes = {64, 800}},
        /* A char indexes backwards too. */
        {"out[x] = (in + 999)[in[x]];", {"char", "char"}, {3001, 1}, {0}, .bytes = {3001, 3001}},
    };
    COMPARE_ALL(examples);
}

Test(accesses, down_rows)
{
    static const example examples[] = {
        {"out[x * h + y] = in[y * w + x];",
         {"uint", "uint"},
         {75, 83},
         {0},
         {75 * 83 * 4, 75 * 83 * 4},
         "-CacheOptimization",
         "walked in tiles"},
        {"if (x < 70 && y < 80) out[y * 70 + x] = in[x * 80 + y];",
         {"uchar", "uchar"},
         {75, 83},
         {0},
         {5600, 5600},
         "-MemoryAccess",
         "neighbouring rows"},
        {"local ulong tile[16][17]; int i = get_local_id(0), j = get_local_id(1);"
         "tile[j][i] = in[y * w + x]; barrier(CLK_LOCAL_MEM_FENCE);"
         "out[(x - i + j) * h + y - j + i] = tile[i][j];",
         {"ulong", "ulong"},
         {32, 48},
         {16, 16},
         {12288, 12288},
         "-MemoryAccess",
         "neighbouring rows"},
    };
    COMPARE_ALL(examples);
}

Test(accesses, are_prefetched_down_columns)
{
    static const example examples[] = {
        {"uint s = 0; for (int k = 0; k < w; k++) s = s * 3 + in[k * w + x]; out[x] = s;",
         {"uint", "uint"},
         {70, 1},
         {0},
         {70 * 70 * 4, 280},
         "-CacheOptimization",
         "prefetched"},
    };
    COMPARE_ALL(examples);
}

/* Too large for `reference`, so the plainest code is the oracle. */
Test(accesses, stream_past_the_cache)
{
    enum { WIDTH = 4099, HEIGHT = 2048 };
    static const example large = {
        "out[y * w + x] = (uint2)(in[x] + y, x);", {"uint", "uint2"},  {WIDTH, HEIGHT},   {0},
        {WIDTH * 4, WIDTH * HEIGHT * 8},           "-BackendSpecific", "streaming stores"};
    compare_with(&large, "cpu", "None");
}

#define OWN_COPY "-MemoryAccess", "its own copy"

Test(accesses, atomics_go_to_private_copies)
{
    enum { N = 60001 };
    static const example examples[] = {
        {"atomic_inc(&out[in[x]]); if (x & 8) atomic_sub(&out[x & 3], 5);",
         {"uchar", "uint"},
         {N, 1},
         {0},
         {N, 1024},
         OWN_COPY},
        {"atomic_min(&out[x % 9], in[x]);", {"int", "int"}, {N, 1}, {0}, {4 * N, 44}, OWN_COPY},
        {"atomic_max(&out[x % 9], in[x]);", {"uint", "uint"}, {N, 1}, {0}, {4 * N, 44}, OWN_COPY},
        {"atomic_or(&out[in[x] / 32], 1u << in[x] % 32);",
         {"uchar", "uint"},
         {N, 1},
         {0},
         {N, 32},
         OWN_COPY},
        {"atom_add(&out[x & 1], in[x]);", {"uint", "ulong"}, {N, 1}, {0}, {4 * N, 16}, OWN_COPY},
        {"atomic_add(&out[x % 5], (float)in[x]);",
         {"uchar", "float"},
         {N, 1},
         {0},
         {N, 24},
         OWN_COPY},
        /* Too large to copy. */
        {"atomic_inc(&out[in[x] * 4001]);", {"uchar", "uint"}, {N, 1}, {0}, {N, 4 << 20}, OWN_COPY},
        /* Two kinds of update, and a result that is used. */
        {"atomic_inc(&out[in[x] & 1]); atomic_max(&out[2 + (x & 1)], x);",
         {"uchar", "int"},
         {N, 1},
         {0},
         .bytes = {N, 16}},
        {"if (atomic_inc(&out[x & 1]) == 777) atomic_inc(&out[2 + (x & 1)]);",
         {"uchar", "int"},
         {N, 1},
         {0},
         .bytes = {N, 16}},
    };
    COMPARE_ALL(examples);
}

#define MERGED "-MemoryAccess", "merged into one"

Test(accesses, atomics_on_one_place_are_merged)
{
    enum { N = 5001 };
    static const example examples[] = {
        /* The ranges that work-items take are disjoint and leave no gap, in any order. */
        {"if (in[x] & 1) { int n = in[x] % 3, at = atomic_add(out, n);"
         "  for (int i = 0; i < n; i++) atomic_inc(&out[1 + at + i]); }",
         {"uchar", "int"},
         {N, 1},
         {0},
         {N, 12 * N},
         MERGED},
        {"if (in[x] & 1) atomic_inc(&out[1 - atomic_dec(out)]);",
         {"uchar", "int"},
         {N, 1},
         {0},
         {N, 8 * N},
         MERGED},
        {"if (x % 3) { atomic_min(out, in[x]); atomic_max(out + 1, in[x]);"
         "  atomic_xor(out + 2, in[x]); atomic_or(out + 3, in[x] & 0x333); }",
         {"int", "int"},
         {N, 1},
         {0},
         {4 * N, 16},
         MERGED},
        {"atomic_add(out, (float)in[x]);", {"uchar", "float"}, {N, 1}, {0}, {N, 4}, MERGED},
        {"int old; do old = atomic_or(out, 0); while (atomic_cmpxchg(out, old, old + in[x]) != "
         "old);",
         {"uchar", "int"},
         {N, 1},
         {0},
         {N, 4},
         .said = "one work-item at a time"},
    };
    COMPARE_ALL(examples);
}
