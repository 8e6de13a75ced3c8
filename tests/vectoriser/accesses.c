/* Each stand-in for a gather, a scatter or an atomic, against `reference`, on every instruction
 * set. The buffers end at pages that fault. */
#include <weft/weft.h>

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define MUST(call) cr_assert_eq(call, WEFT_OK, "%s", weft_error_message())

enum { PAGE = 4096 };

typedef struct example {
    const char
        *body; /* Of a kernel that has `in`, `out`, the ids x and y, and the sizes w and h. */
    const char *types[2];
    uint64_t global[2];
    uint32_t local[2];
    size_t bytes[2];
    const char *flag, *said; /* What the explanation says, unless the flag is off. */
} example;

static uint8_t *map_guarded(size_t bytes)
{
    size_t whole = (bytes + PAGE - 1) / PAGE * PAGE;
    uint8_t *pages = mmap(NULL, whole + 2 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    cr_assert_neq(pages, MAP_FAILED);
    cr_assert_eq(mprotect(pages + PAGE, whole, PROT_READ | PROT_WRITE), 0);
    return pages + PAGE + whole - bytes;
}

/* Gives the output, and whether the explanation has `said`. */
static uint8_t *run(const example *e, const char *device, const char *optimizations, bool *says)
{
    char source[2048];
    (void)snprintf(source, sizeof source,
                   "constant uint4 table[] = {1, 2, (uint4)(3, 4, 5, 6), 7};"
                   "__attribute__((noinline)) uint4 look_up(uint i) { return table[i & 3]; }"
                   "kernel void k(global const %s *in, global %s *out) {"
                   "  int x = get_global_id(0), y = get_global_id(1);"
                   "  int w = get_global_size(0), h = get_global_size(1); %s }",
                   e->types[0], e->types[1], e->body);
    weft_context *context;
    weft_queue *queue;
    weft_program *program;
    const weft_kernel *kernel;
    MUST(weft_context_create(&(weft_context_options){sizeof(weft_context_options), .threads = 3},
                             &context));
    MUST(weft_queue_create(context, device, &queue));
    weft_program_options options = {.size = sizeof options, .optimizations = optimizations};
    MUST(weft_program_create(context, source, &options, &program));
    MUST(weft_program_find_kernel(program, NULL, &kernel));

    uint8_t *memory[2];
    weft_arg args[2];
    for (size_t i = 0; i < 2; i++) {
        weft_buffer *buffer;
        memory[i] = map_guarded(e->bytes[i]);
        for (size_t j = 0; j < e->bytes[i]; j++)
            memory[i][j] = i ? 0 : (uint8_t)(j * j / 7 + j / 251);
        MUST(weft_buffer_wrap(context, memory[i], e->bytes[i], &buffer));
        args[i] = weft_arg_buffer(buffer);
    }
    weft_range range = {
        sizeof range, 2, {e->global[0], e->global[1]}, .local = {e->local[0], e->local[1]}};
    weft_launch *launch;
    const weft_launch_info *info;
    MUST(weft_launch_create(queue, kernel, &range, args, 2, &launch));
    MUST(weft_launch_run(launch));
    MUST(weft_launch_describe(launch, &info));
    *says = e->said && strstr(info->explanation, e->said);
    weft_context_destroy(context);
    return memory[1];
}

static bool has_isa(const char *isa)
{
    weft_context *context;
    const weft_device *device;
    setenv("WEFT_CPU_ISA", isa, 1);
    MUST(weft_context_create(NULL, &context));
    bool found = weft_context_find_device(context, "cpu", &device) == WEFT_OK;
    weft_context_destroy(context);
    return found;
}

static void compare_with(const example *e, const char *oracle, const char *oracle_flags)
{
    static const char *const isas[] = {"sse4", "avx2", "avx512", "neon"};
    bool says;
    unsetenv("WEFT_CPU_ISA");
    const uint8_t *expected = run(e, oracle, oracle_flags, &says);
    for (size_t i = 0; i < sizeof isas / sizeof *isas; i++) {
        if (!has_isa(isas[i]))
            continue;
        cr_expect_arr_eq(run(e, "cpu", NULL, &says), expected, e->bytes[1], "%s: %s", isas[i],
                         e->body);
        /* With four lanes, something else may be cheaper. */
        if (strncmp(isas[i], "avx", 3) == 0)
            cr_expect_eq(says, e->said != NULL, "%s: %s", isas[i], e->body);
    }
    unsetenv("WEFT_CPU_ISA");
    if (e->flag) {
        cr_expect_arr_eq(run(e, "cpu", e->flag, &says), expected, e->bytes[1], "%s", e->body);
        cr_expect_not(says, "%s: %s", e->flag, e->body);
    }
}

#define COMPARE_ALL(examples)                                                                      \
    for (size_t i = 0; i < sizeof(examples) / sizeof *(examples); i++)                             \
    compare_with(&(examples)[i], "reference", NULL)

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
