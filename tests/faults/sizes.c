/* Sizes past 32 bits on the cpu device. Few of a buffer's pages are touched, so few are needed. */
#include "tests/faults/scenes.h"

#define EDGE (UINT64_C(1) << 32)

static weft_queue *queue;

static void start(void)
{
    require_cpu();
    set_stage();
    OK(open_context());
    queue = make_queue("cpu");
}

TestSuite(sizes, .init = start, .fini = tear_down, .timeout = 600);

static weft_buffer *make_vast_buffer(size_t bytes)
{
    if (find_device("cpu")->max_buffer_bytes < bytes)
        cr_skip_test("this machine has too little memory");
    return make_buffer(bytes);
}

static void run(const weft_kernel *kernel, const weft_range *range, const weft_arg *args,
                size_t count)
{
    OK(weft_queue_launch(queue, kernel, range, args, count, NULL));
    OK(weft_queue_finish(queue));
}

Test(sizes, each_command_reaches_past_4_gib)
{
    const size_t edge = EDGE / sizeof(int);
    weft_buffer *vast = make_vast_buffer(EDGE + 64), *across = slice_ints(vast, edge - 2, 4);
    OK(weft_queue_fill(queue, vast, EDGE - 8, 16, &(int){5}, sizeof(int), NULL));
    OK(weft_buffer_write(vast, EDGE + 4, &(int){6}, sizeof(int)));
    OK(weft_launch_run(make_add(queue, across, 10)));
    OK(weft_queue_copy(queue, vast, EDGE + 32, vast, EDGE, 8, NULL));
    run(make_kernel("kernel void k(global int *x, int i) { x[i + 9] += x[i - 1] + x[9]; }"),
        RANGE(1), ARGS(weft_arg_buffer(vast), weft_arg_int((int)edge)));
    cr_assert(read_int(vast, edge - 2) == 15 && read_int(vast, edge + 1) == 16);
    cr_assert(read_int(vast, edge + 8) == 15 && read_int(vast, edge + 9) == 31);
    for (size_t i = 0; i < 16; i++)
        cr_assert_eq(read_int(vast, i), 0, "an offset wrapped round to %zu", i);
}

/* One work-item in each 2^20 counts itself, at the place of its whole number. */
static void count_marked(weft_range range, const char *number)
{
    enum { MARKS = (EDGE >> 20) + 1 };
    char source[400];
    (void)snprintf(source, sizeof source,
                   "kernel void k(global int *marks) { size_t n = %s;"
                   "  if ((n & 0xfffff) == 77) marks[n >> 20]++; }",
                   number);
    weft_buffer *marks = make_buffer((MARKS + 1) * sizeof(int));
    run(make_kernel(source), &range, ARGS(weft_arg_buffer(marks)));
    for (size_t i = 0; i <= MARKS; i++)
        cr_assert_eq(read_int(marks, i), i < MARKS, "mark %zu of %s", i, number);
}

Test(sizes, a_range_over_32_bits_runs_each_item_once)
{
    count_marked(weft_range_1d(EDGE + 99), "get_global_id(0)");
}

Test(sizes, so_do_groups_and_rows)
{
    require_time();
    weft_range grouped = weft_range_1d(EDGE + 256);
    grouped.local[0] = 256;
    count_marked(grouped, "get_group_id(0) * get_local_size(0) + get_local_id(0)");
    count_marked(weft_range_2d(1 << 16, (1 << 16) + 1),
                 "get_global_id(1) * get_global_size(0) + get_global_id(0)");
}

Test(sizes, a_kernel_and_a_routine_cover_over_4_gib)
{
    require_time();
    const size_t count = EDGE + 1000;
    weft_buffer *vast = make_vast_buffer(count), *out = make_buffer(sizeof(int));
    run(make_kernel("kernel void k(global uchar *x) {"
                    "  size_t i = get_global_id(0); x[i] += 1 + (i >> 30); }"),
        RANGE(count), ARGS(weft_arg_buffer(vast)));
    void *memory = NULL;
    OK(weft_buffer_map(vast, WEFT_ACCESS_READ, &memory));
    for (size_t i = 0; i < count / sizeof(uint64_t); i++)
        cr_assert_eq(((uint64_t *)memory)[i], (1 + (i >> 27)) * 0x0101010101010101, "word %zu", i);
    OK(weft_buffer_unmap(vast));

    weft_program *library = NULL;
    const weft_kernel *max = NULL;
    OK(weft_library_create(context, NULL, &library));
    OK(weft_program_find_kernel(library, "max_int", &max));
    run(max, NULL, ARGS(weft_arg_buffer(vast), weft_arg_buffer(out)));
    cr_assert_eq(read_int(out, 0), 0x05050505);
}
