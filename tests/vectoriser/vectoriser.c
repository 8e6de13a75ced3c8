/* What generated kernels do not reach: huge buffers, huge groups, and the choice of gang. */
#include <weft/weft.h>

#include <criterion/criterion.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#define MUST(call) cr_assert_eq(call, WEFT_OK, "%s", weft_error_message())

typedef struct outcome {
    char explanation[1024];
} outcome;

/* Runs a kernel whose only argument is `memory`. */
static outcome run(const char *source, const char *optimizations, weft_range range, void *memory,
                   size_t bytes)
{
    weft_context *context;
    weft_queue *queue;
    weft_program *program;
    const weft_kernel *kernel;
    weft_buffer *buffer;
    weft_launch *launch;
    const weft_launch_info *info;
    weft_program_options options = {.size = sizeof options, .optimizations = optimizations};
    MUST(weft_context_create(NULL, &context));
    MUST(weft_queue_create(context, "cpu", &queue));
    MUST(weft_program_create(context, source, &options, &program));
    MUST(weft_program_find_kernel(program, NULL, &kernel));
    MUST(weft_buffer_wrap(context, memory, bytes, &buffer));
    weft_arg argument = weft_arg_buffer(buffer);
    MUST(weft_launch_create(queue, kernel, &range, &argument, 1, &launch));
    MUST(weft_launch_run(launch));
    MUST(weft_launch_describe(launch, &info));
    outcome result;
    (void)snprintf(result.explanation, sizeof result.explanation, "%s", info->explanation);
    weft_context_destroy(context);
    return result;
}

Test(vectoriser, indexes_a_buffer_over_4_gib_as_the_source_says)
{
    const size_t bytes = (size_t)5 << 30, edge = (size_t)1 << 32;
    uint8_t *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    cr_assert_neq(memory, MAP_FAILED);
    weft_range range = weft_range_1d(300);
    range.offset[0] = edge - 150;
    run("kernel void k(global uchar *out) {"
        "  size_t wide = get_global_id(0); uint wrapping = wide;"
        "  out[wrapping] += 1; out[wide] += 2; out[wrapping] += 4; }",
        NULL, range, memory, bytes);
    for (size_t i = 0; i < 200; i++) {
        cr_assert_eq(memory[edge - 1 - i], i < 150 ? 7 : 0);
        cr_assert_eq(memory[edge + i], i < 150 ? 2 : 0);
        cr_assert_eq(memory[i], i < 150 ? 5 : 0);
    }
    munmap(memory, bytes);
}

/* 32 MiB of state, which no thread's stack would hold. */
Test(vectoriser, keeps_a_large_groups_arrays_across_a_barrier)
{
    enum { ITEMS = 4096 };
    static int sums[ITEMS];
    weft_range range = weft_range_1d(ITEMS);
    range.local[0] = ITEMS;
    run("kernel void k(global int *out) {"
        "  int id = get_local_id(0), own[2048];"
        "  for (int i = 0; i < 2048; i++) own[i] = id + i;"
        "  barrier(CLK_LOCAL_MEM_FENCE);"
        "  out[id] = own[id % 2048] + own[2047]; }",
        NULL, range, sums, sizeof sums);
    for (int i = 0; i < ITEMS; i++)
        cr_assert_eq(sums[i], 2 * i + i % 2048 + 2047);
}

Test(vectoriser, gives_rsqrt_the_same_bits_with_and_without_vectors)
{
    enum { ITEMS = 1001 };
    static const char source[] =
        "kernel void k(global float *x) { x[get_global_id(0)] = rsqrt(x[get_global_id(0)]); }";
    float inputs[ITEMS], wide[ITEMS], alone[ITEMS];
    for (int i = 0; i < ITEMS; i++)
        inputs[i] = wide[i] = alone[i] = ldexpf(1 + (float)i / ITEMS, i % 270 - 145);
    run(source, NULL, weft_range_1d(ITEMS), wide, sizeof wide);
    run(source, "None", weft_range_1d(ITEMS), alone, sizeof alone);
    for (int i = 0; i < ITEMS; i++) {
        cr_assert_eq(wide[i], alone[i]);
        cr_assert_lt(fabs(wide[i] * sqrt((double)inputs[i]) - 1), 0x1p-22);
    }
}

Test(vectoriser, answers_to_its_flags)
{
    enum { SIDE = 70 };
    static const char source[] = "kernel void k(global int *m) {"
                                 "  int x = get_global_id(0), y = get_global_id(1), sum = 0;"
                                 "  int n = get_global_size(0);"
                                 "  for (int k = 0; k < n; k++) sum += m[y * n + k] * m[k * n + x];"
                                 "  m[(n + y) * n + x] = sum; }";
    static const struct {
        const char *flags, *said, *unsaid;
    } cases[] = {
        {"default", "x 4 vectors interleaved", "at a time"},
        {"-InstructionScheduling", "work-items in each vector", "interleaved"},
        {"-Vectorization", "one work-item at a time", "interleaved"},
    };
    static int matrices[2][SIDE][SIDE];
    for (size_t c = 0; c < sizeof cases / sizeof *cases; c++) {
        memset(matrices, 0, sizeof matrices);
        for (int y = 0; y < SIDE; y++)
            matrices[0][y][(y + 1) % SIDE] = y + 1;
        outcome result =
            run(source, cases[c].flags, weft_range_2d(SIDE, SIDE), matrices, sizeof matrices);
        cr_expect_not_null(strstr(result.explanation, cases[c].said), "%s", result.explanation);
        cr_expect_null(strstr(result.explanation, cases[c].unsaid), "%s", result.explanation);
        for (int i = 0; i < SIDE * SIDE; i++) {
            int y = i / SIDE, x = i % SIDE;
            cr_assert_eq(matrices[1][y][x],
                         x == (y + 2) % SIDE ? (y + 1) * ((y + 1) % SIDE + 1) : 0);
        }
    }
}
