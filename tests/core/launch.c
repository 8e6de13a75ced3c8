/* Arguments, ranges, work-groups, limits and variants. */
#include "tests/core/fixture.h"

#include <string.h>

CORE_SUITE(launch);

static const char mixed_source[] =
    "typedef struct { char tag; int number; } pair;"
    "kernel void mix(global float4 *out, float3 v, pair p, local int *scratch, uchar c)"
    "{ scratch[0] = p.number; out[0] = (float4)(v, scratch[0] + p.tag + c); }";

/* Each work-item adds its own ids to its own element, which shows one that is missed or repeated.
 */
#define MARK                                                                                       \
    "size_t x = get_global_id(0) - get_global_offset(0);"                                          \
    "size_t y = get_global_id(1) - get_global_offset(1);"                                          \
    "size_t z = get_global_id(2) - get_global_offset(2);"                                          \
    "int i = (z * get_global_size(1) + y) * get_global_size(0) + x;"
static const char blind_source[] = "kernel void k(global int *out) {" MARK "out[i] += i + 1; }";
static const char seeing_source[] =
    "kernel void k(global int *out) {" MARK "for (int d = 0; d < 3; d++)"
    "  if (get_group_id(d) * get_local_size(d) + get_local_id(d) + get_global_offset(d) !="
    "      get_global_id(d) || get_num_groups(d) * get_local_size(d) != get_global_size(d)) return;"
    "out[i] += i + 1; }";
static const char required_source[] =
    "kernel __attribute__((reqd_work_group_size(4, 2, 1)))"
    "void k(global int *out) {" MARK "out[i] += i + get_local_size(0) - 3; }";

static weft_status mark(const char *device, const char *source, weft_range range)
{
    range.size = sizeof range;
    size_t items = 1;
    for (uint32_t axis = 0; axis < range.dimensions && axis < 3; axis++)
        items *= range.global[axis] < 4096 ? range.global[axis] : 1;
    weft_buffer *out = make_buffer(items * sizeof(int));
    weft_status status = weft_queue_launch(make_queue(device), make_kernel(source), &range,
                                           ARGS(weft_arg_buffer(out)), NULL);
    if (status == WEFT_OK)
        expect_ints(out, 1);
    return status;
}

#define SHAPE(count, ...) ((weft_range){.dimensions = (count), __VA_ARGS__})

static bool has_groups(const mock *used, unsigned x, unsigned y, unsigned z)
{
    return used->group_size[0] == x && used->group_size[1] == y && used->group_size[2] == z;
}

static const weft_launch_info *describe(weft_launch *launch)
{
    const weft_launch_info *info = NULL;
    OK(weft_launch_describe(launch, &info));
    return info;
}

Test(launch, every_kind_of_argument_arrives)
{
    struct {
        char tag;
        int number;
    } pair = {1, 20};
    float lanes[] = {1, 2, 3, 99}, got[4];
    weft_buffer *out = make_buffer(sizeof got);
    weft_launch *launch = NULL;
    OK(weft_launch_create(make_queue("gpu"), make_kernel(mixed_source), RANGE(1),
                          ARGS(weft_arg_buffer(out), weft_arg_value(WEFT_TYPE_FLOAT, lanes, 16),
                               weft_arg_value(WEFT_TYPE_BYTES, &pair, sizeof pair),
                               weft_arg_local(4), weft_arg_value(WEFT_TYPE_BYTES, "\xC8", 1)),
                          &launch));
    pair.number = 0;
    OK(weft_launch_run(launch));
    OK(weft_buffer_read(out, 0, got, sizeof got));
    cr_assert(got[0] == 1 && got[2] == 3 && got[3] == 221);

    OK(weft_launch_set_arg(launch, 1, weft_arg_value(WEFT_TYPE_FLOAT, lanes + 1, 12)));
    OK(weft_launch_set_arg(launch, 3, weft_arg_local(64)));
    OK(weft_launch_run(launch));
    OK(weft_buffer_read(out, 0, got, sizeof got));
    cr_assert(got[0] == 2 && got[2] == 99 && got[3] == 221);
}

Test(launch, a_wrong_argument_is_named)
{
    const char zeros[16] = {0};
    weft_context *other = NULL;
    weft_buffer *out = make_buffer(64), *crooked = NULL, *foreign = NULL;
    OK(weft_buffer_slice(out, 4, 16, &crooked));
    OK(weft_context_create(NULL, &other));
    OK(weft_buffer_create(other, 16, &foreign));
    const struct {
        size_t index;
        weft_arg arg;
        const char *words;
    } cases[] = {
        {0, weft_arg_int(1), "'out' (global float4 *): expected a buffer, but got a value"},
        {0, weft_arg_buffer(crooked), "aligned to 16 bytes, but this one is aligned to 4"},
        {0, weft_arg_buffer(foreign), "another context"},
        {1, weft_arg_value(WEFT_TYPE_INT, zeros, 16), "'v' (float3): expected float, but got int"},
        {1, weft_arg_float(1), "expected 16 bytes, but got 4"},
        {1, weft_arg_value(WEFT_TYPE_FLOAT, NULL, 16), "NULL"},
        {1, weft_arg_value((weft_type)77, zeros, 16), "77 is not a weft_type"},
        {2, weft_arg_value(WEFT_TYPE_BYTES, zeros, 5), "expected 8 bytes, but got 5"},
        {3, weft_arg_buffer(NULL), "expected a size of local memory, but got a buffer"},
        {3, weft_arg_local(0), "at least 4 bytes"},
        {4, weft_arg_local(1), "argument 4 of kernel 'mix', 'c'"},
    };
    const weft_kernel *kernel = make_kernel(mixed_source);
    weft_arg args[] = {weft_arg_buffer(out), weft_arg_value(WEFT_TYPE_FLOAT, zeros, 12),
                       weft_arg_long(0), weft_arg_local(4),
                       weft_arg_value(WEFT_TYPE_UCHAR, zeros, 1)};
    for (size_t i = 0; i < COUNT_OF(every_device); i++) {
        weft_queue *queue = make_queue(every_device[i]);
        weft_launch *launch = NULL;
        FAILS(weft_launch_create(queue, kernel, RANGE(1), args, 4, &launch), WEFT_ERROR_ARGUMENT,
              "takes 5 arguments (out, v, p, scratch, c), but was given 4");
        OK(weft_launch_create(queue, kernel, RANGE(1), args, 5, &launch));
        FAILS(weft_launch_set_arg(launch, 5, args[0]), WEFT_ERROR_ARGUMENT, "the index 5");
        for (size_t j = 0; j < COUNT_OF(cases); j++) {
            weft_arg wrong[COUNT_OF(args)];
            memcpy(wrong, args, sizeof args);
            wrong[cases[j].index] = cases[j].arg;
            FAILS(weft_queue_launch(queue, kernel, RANGE(1), wrong, 5, NULL), WEFT_ERROR_ARGUMENT,
                  cases[j].words);
            FAILS(weft_launch_set_arg(launch, cases[j].index, cases[j].arg), WEFT_ERROR_ARGUMENT,
                  cases[j].words);
        }
        FAILS(weft_launch_set_arg(launch, 3, weft_arg_local(SIZE_MAX)), WEFT_ERROR_UNSUPPORTED,
              "bytes of local memory");
        OK(weft_launch_set_range(launch, RANGE(1)));
        OK(weft_launch_run(launch));
    }
    weft_queue *queue = NULL;
    OK(weft_queue_create(other, "host", &queue));
    FAILS(weft_queue_launch(queue, kernel, RANGE(1), args, 5, NULL), WEFT_ERROR_ARGUMENT,
          "kernel 'mix' belongs to another context");
    weft_context_destroy(other);
}

Test(launch, a_kernel_blind_to_its_group_gets_what_suits_the_device)
{
    OK(mark("gpu", blind_source, SHAPE(1, .global = {101, 7, 7}, .offset = {5, 7, 7})));
    cr_assert(has_groups(gpu, 32, 1, 1));
    OK(mark("gpu", blind_source, SHAPE(3, .global = {3, 3, 11})));
    cr_assert(has_groups(gpu, 4, 4, 2));
    OK(mark("gpu", blind_source, SHAPE(2, .global = {10, 6}, .local = {5, 3})));
    cr_assert(has_groups(gpu, 5, 3, 1));
    OK(mark("host", blind_source, SHAPE(2, .global = {10, 6}, .local = {5, 3})));
    cr_assert(has_groups(host, 1, 1, 1));
}

Test(launch, a_kernel_that_sees_its_group_gets_exact_groups)
{
    OK(mark("host", seeing_source, SHAPE(1, .global = {100}, .offset = {UINT64_C(1) << 40})));
    cr_assert(has_groups(host, 25, 1, 1));
    OK(mark("gpu", seeing_source, SHAPE(3, .global = {37, 6, 10})));
    cr_assert(has_groups(gpu, 1, 6, 5));
    OK(mark("host", seeing_source, SHAPE(2, .global = {10, 6}, .local = {5, 3})));
    cr_assert(has_groups(host, 5, 3, 1));
    OK(mark("gpu", required_source, SHAPE(2, .global = {8, 6})));
    cr_assert(has_groups(gpu, 4, 2, 1));
}

Test(launch, a_large_range_is_split_with_the_right_ids)
{
    memcpy(gpu->target.max_group_count, (uint32_t[]){3, 2, 2}, 12);
    OK(mark("gpu", seeing_source,
            SHAPE(3, .global = {14, 8, 3}, .local = {2, 2, 1}, .offset = {1, 2, 3})));
    cr_assert_eq(gpu->dispatches, 3 * 2 * 2);
    weft_buffer *buffer = make_ints(1000, 0);
    weft_launch *launch = make_add(make_queue("gpu"), buffer, 1);
    OK(weft_launch_run(launch));
    OK(weft_launch_run(launch));
    expect_ints(buffer, 2);
}

Test(launch, sizes_past_32_bits_are_kept_whole)
{
    const uint64_t far = (UINT64_C(1) << 30) + 5; /* An int's index, past 4 GiB. */
    host->description.max_buffer_bytes = UINT64_MAX;
    host->target.max_group_count[0] = UINT32_MAX;
    weft_buffer *vast = make_buffer((far + 1) * sizeof(int));
    weft_launch *launch = make_add(make_queue("host"), make_ints(1, 0), 7);
    OK(weft_launch_set_arg(launch, 0, weft_arg_buffer(vast)));
    cr_assert_eq(host->compiles, 2);
    weft_range range = weft_range_1d(1);
    range.offset[0] = far;
    OK(weft_launch_set_range(launch, &range));
    OK(weft_launch_run(launch));
    cr_assert(read_int(vast, far) == 7 && read_int(vast, 5) == 0);

    host->skips_kernels = true;
    OK(weft_launch_set_range(launch, RANGE(UINT64_C(1) << 33)));
    OK(weft_launch_run(launch));
    cr_assert_eq(host->dispatches, 1 + 3);
}

Test(launch, an_empty_range_does_nothing)
{
    OK(mark("gpu", seeing_source, SHAPE(2, .global = {8, 0})));
    OK(mark("host", blind_source, SHAPE(1, .global = {0}, .local = {4})));
    cr_assert_eq(gpu->dispatches + host->dispatches, 0);
}

Test(launch, a_wrong_range_is_refused)
{
    const uint64_t huge = UINT64_C(1) << 32;
    const weft_status wrong = WEFT_ERROR_ARGUMENT;
    FAILS(mark("host", blind_source, SHAPE(0, .global = {1})), wrong, "1 to 3 dimensions");
    FAILS(mark("host", blind_source, SHAPE(4, .global = {1})), wrong, "1 to 3 dimensions");
    FAILS(mark("host", blind_source, SHAPE(1, .global = {10}, .local = {4})), wrong,
          "global size 10 in dimension 0 is not a multiple of the local size, 4");
    FAILS(mark("host", blind_source, SHAPE(2, .global = {4, 4}, .local = {0, 4})), wrong, "every");
    FAILS(mark("host", blind_source, SHAPE(2, .global = {4, 4}, .local = {4, 0})), wrong, "every");
    FAILS(mark("host", blind_source, SHAPE(2, .global = {huge, huge})), wrong, "too large");
    FAILS(mark("host", blind_source, SHAPE(1, .global = {2}, .offset = {UINT64_MAX})), wrong,
          "too large");
    FAILS(mark("gpu", required_source, SHAPE(2, .global = {8, 6}, .local = {2, 2})), wrong,
          "requires a local size of 4x2x1, not 2x2x1");
    FAILS(mark("gpu", required_source, SHAPE(1, .global = {8})), wrong, "reqd_work_group_size");
}

Test(launch, a_limit_of_the_device_is_named)
{
    const weft_status beyond = WEFT_ERROR_UNSUPPORTED;
    const weft_range one = SHAPE(1, .global = {1});
    host->target.max_bindings = 0;
    plain->target.max_constant_bytes = 16;
    FAILS(mark("gpu", blind_source, SHAPE(2, .global = {16, 16}, .local = {16, 16})), beyond,
          "16x16x1 is too large for gpu:0, which allows 128");
    FAILS(mark("gpu", blind_source, SHAPE(3, .global = {1, 1, 32}, .local = {1, 1, 32})), beyond,
          "within 128x128x16");
    FAILS(mark("gpu", "kernel void k(global int *o) { local int a[300]; a[*o] = 1; *o = a[0]; }",
               one),
          beyond, "1200 bytes of local memory, but gpu:0 has 1024");
    FAILS(mark("gpu", "kernel void k(global int *o) { int a[300]; a[*o] = 1; *o = a[o[1]]; }", one),
          beyond, "bytes of private memory");
    FAILS(mark("host", blind_source, one), beyond, "takes 1 buffers, but host:0 allows 0");
    FAILS(mark("plain", blind_source, one), beyond, "plain:0 allows 16");
    cr_assert_eq(gpu->compiles + host->compiles + plain->compiles, 0);
}

Test(launch, changes_do_not_reach_what_was_submitted)
{
    for (size_t i = 0; i < COUNT_OF(every_device); i++) {
        weft_buffer *first = make_ints(8, 0), *second = make_ints(40, 0);
        weft_launch *launch = make_add(make_queue(every_device[i]), first, 1);
        OK(weft_launch_submit(launch, NULL));
        OK(weft_launch_set_arg(launch, 0, weft_arg_buffer(second)));
        OK(weft_launch_set_arg(launch, 1, weft_arg_int(7)));
        OK(weft_launch_set_range(launch, RANGE(40)));
        FAILS(weft_launch_set_range(launch, RANGE(UINT64_MAX)), WEFT_ERROR_ARGUMENT, "too large");
        OK(weft_launch_submit(launch, NULL));
        expect_ints(first, 1);
        expect_ints(second, 7);
    }
}

Test(launch, a_variant_is_compiled_once_for_each_shape)
{
    const weft_kernel *kernel = make_kernel("kernel void k(global int *a, global int *b)"
                                            "{ a[0] = 1; if (b) b[0] = 2; a[1] = a[0]; }");
    weft_buffer *a = make_buffer(8), *b = make_buffer(8);
    weft_launch *launch = NULL, *again = NULL;
    OK(weft_launch_create(make_queue("gpu"), kernel, RANGE(1),
                          ARGS(weft_arg_buffer(a), weft_arg_buffer(b)), &launch));
    weft_buffer *const seconds[] = {a, NULL, b, a, NULL, make_buffer(8)};
    for (size_t i = 0; i < COUNT_OF(seconds); i++) {
        OK(weft_launch_set_arg(launch, 1, weft_arg_buffer(seconds[i])));
        OK(weft_launch_run(launch));
        cr_assert_eq(read_int(a, 1), seconds[i] == a ? 2 : 1);
    }
    OK(weft_launch_create(make_queue("gpu"), kernel, RANGE(1),
                          ARGS(weft_arg_buffer(b), weft_arg_buffer(b)), &again));
    cr_assert_eq(gpu->compiles, 3);
    cr_assert(describe(again)->is_cached && !describe(launch)->is_cached);
    cr_assert_gt(describe(launch)->compile_seconds, 0);
}

Test(launch, a_change_that_fails_to_compile_is_undone)
{
    weft_buffer *to = make_buffer(16), *from = make_ints(4, 9);
    weft_launch *launch = make_move(make_queue("gpu"), to, from);
    gpu->calls_until_fault = 1;
    FAILS(weft_launch_set_arg(launch, 1, weft_arg_buffer(to)), WEFT_ERROR_DEVICE,
          "gpu:0 cannot compile kernel 'move'");
    OK(weft_launch_set_range(launch, RANGE(4)));
    OK(weft_launch_run(launch));
    expect_ints(to, 9);
}

Test(launch, is_explained)
{
    const weft_launch_info *info = describe(make_add(make_queue("gpu"), make_ints(33, 0), 1));
    cr_assert_str_eq(info->device->id, "gpu:0");
    CONTAINS(info->explanation, "gpu:0 (Mock device), because the selector is 'gpu'");
    CONTAINS(info->explanation, "32x1x1 over a padded range");
    CONTAINS(info->explanation, "The mock changed nothing\n");

    weft_program_options options = {.size = sizeof options, .optimizations = "Conservative"};
    weft_program *program = NULL;
    const weft_kernel *kernel = NULL;
    weft_launch *launch = NULL;
    OK(weft_program_create(context, "kernel void k(void) {}", &options, &program));
    OK(weft_program_find_kernel(program, "k", &kernel));
    OK(weft_launch_create(make_queue("host"), kernel, RANGE(1), NULL, 0, &launch));
    OK(weft_launch_run(launch));
    CONTAINS(describe(launch)->explanation, "the selector is 'host'");
    CONTAINS(describe(launch)->explanation, "Vectorization is off");
    info = describe(make_add(make_queue("host"), make_ints(1, 0), 1));
    cr_assert_null(strstr(info->explanation, "Vectorization is off"));
}
