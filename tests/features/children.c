/* launch_kernel(), as an application sees it. */
#include "tests/features/fixture.h"

CORE_SUITE(children);

static void check_fan_out(void)
{
    weft_buffer *whole = make_ints(17, -1), *x = slice_ints(whole, 1, 16);
    OK(run("fan_out", grouped(5, 1), ARGS(weft_arg_buffer(x))));
    EXPECT_INTS(whole, -1, 0, 101, 202, 203, 304, 305, 306, 407, 408, 409, 410, 11, 12, 13, 14, 0);
}

static void check_arguments(void)
{
    weft_buffer *out = make_ints(8, 0);
    OK(run("passes", weft_range_1d(1),
           ARGS(weft_arg_buffer(out), weft_arg_buffer(make_ints(3, 10)), weft_arg_buffer(NULL))));
    EXPECT_INTS(out, -3, 321, 6, 6, 1112, 1, 5, 2493);
}

static void check_recursion(void)
{
    weft_buffer *x = make_ints(16, 0);
    OK(run("reverse", grouped(8, 1), ARGS(weft_arg_buffer(x), weft_arg_int(16))));
    EXPECT_INTS(x, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0);
}

/* The end of `a` is the start of `b`, so an address alone would not tell them apart. */
static void check_choices(void)
{
    weft_buffer *whole = make_ints(4, 0);
    OK(run("chooses", weft_range_1d(1),
           ARGS(weft_arg_buffer(slice_ints(whole, 0, 2)), weft_arg_buffer(slice_ints(whole, 2, 2)),
                weft_arg_int(3))));
    EXPECT_INTS(whole, 0, 201, 502, 803);
}

static weft_status keep(weft_buffer *a, weft_buffer *b, int place, int which)
{
    return run(
        "keeps", weft_range_1d(1),
        ARGS(weft_arg_buffer(a), weft_arg_buffer(b), weft_arg_int(place), weft_arg_int(which)));
}

/* A pointer into `a` is at the start of a `b` that follows, and then past a `b` that is within. */
static void check_kept_pointers(void)
{
    weft_buffer *whole = make_ints(4, 0);
    OK(keep(slice_ints(whole, 0, 1), slice_ints(whole, 1, 3), 1, 0));
    EXPECT_INTS(whole, 1110, 1, 2, 3);
    OK(keep(whole, slice_ints(whole, 1, 1), 4, 0));
    EXPECT_INTS(whole, 1113, 1, 2, 1210);
}

static void check_all_three(void)
{
    weft_buffer *x = make_ints(8, 0);
    OK(run("all_three", weft_range_1d(1), ARGS(weft_arg_buffer(x))));
    EXPECT_INTS(x, 2, 3, 4, 5, 6, 7, 0, 1);
    cr_assert_str_eq(printed, "parent<0><1>");
}

static void launches(void)
{
    check_fan_out();
    check_arguments();
    check_recursion();
    check_choices();
    check_kept_pointers();
    check_all_three();
}

ON_EVERY_DEVICE(children, "children.cl", launches)

Test(children, need_no_optimisation)
{
    start_optimized("reference", "", "children.cl", "none");
    launches();
}

Test(children, take_any_offset_where_bindings_must_be_aligned)
{
    gpu->target.binding_alignment = 256;
    start("gpu", "", "children.cl");
    launches();
}

Test(children, leave_a_kept_null_pointer_to_be_reported)
{
    start("reference", "", "children.cl");
    FAILS(keep(make_ints(1, 0), make_ints(1, 0), 1, 2), WEFT_ERROR_KERNEL, "children.cl:178");
}

Test(children, nest_to_a_limit)
{
    start("gpu", "", "children.cl");
    weft_arg depth = weft_arg_buffer(make_ints(1, 0));
    OK(run("nest", weft_range_1d(1), ARGS(depth, weft_arg_int(64))));
    EXPECT_INTS(depth.buffer, 65);
    FAILS(run("nest", weft_range_1d(1), ARGS(depth, weft_arg_int(65))), WEFT_ERROR_KERNEL,
          ":9: cannot launch 'nest': launches are nested more than 64 deep");
}

Test(children, overflow_the_queue)
{
    start("reference", "", "children.cl");
    enum { FITTING = (4 << 20) / 24 };
    weft_arg refused = weft_arg_buffer(make_ints(1, 0));
    FAILS(run("overflows", weft_range_1d(FITTING + 7), &refused, 1), WEFT_ERROR_KERNEL,
          "kernel 'overflows' overflowed launch_kernel's queue of 4 MiB: 7 of its launches");
    EXPECT_INTS(refused.buffer, 7);
}

static weft_status ask_for(int global, int local, int offset, int bytes)
{
    return run("asks_for", weft_range_1d(1),
               ARGS(weft_arg_buffer(make_ints(4, 0)), weft_arg_int(global), weft_arg_int(local),
                    weft_arg_int(offset), weft_arg_int(bytes)));
}

Test(children, fail_their_parent_when_they_are_wrong)
{
    start("gpu", "group_items=64,local_bytes=1024", "children.cl");
    FAILS(ask_for(-1, 0, 0, 4), WEFT_ERROR_KERNEL,
          ":5: cannot launch 'with_local': the global size is -1");
    FAILS(ask_for(4, -2, 0, 4), WEFT_ERROR_KERNEL, "the local size is -2");
    FAILS(ask_for(4, 3, 0, 4), WEFT_ERROR_KERNEL, "is not a multiple of the local size, 3");
    FAILS(ask_for(128, 128, 0, 4), WEFT_ERROR_UNSUPPORTED, "128x1x1 is too large for gpu:0");
    FAILS(ask_for(1, 0, 5, 4), WEFT_ERROR_KERNEL, "points to offset 20 of 'x', which has 16 bytes");
    FAILS(ask_for(1, 0, -1, 4), WEFT_ERROR_KERNEL, "points to offset -4 of 'x'");
    FAILS(ask_for(1, 0, 4, 4), WEFT_ERROR_KERNEL, "out-of-bounds write");
    FAILS(ask_for(1, 0, 0, 3), WEFT_ERROR_KERNEL, "'shared' needs at least 4 bytes");
    FAILS(ask_for(1, 0, 0, 2048), WEFT_ERROR_UNSUPPORTED, "needs 2048 bytes of local memory");
    FAILS(run("passes_table", weft_range_1d(1), ARGS(weft_arg_buffer(make_ints(1, 0)))),
          WEFT_ERROR_KERNEL, "'from' points into none of the buffers of 'passes_table'");
    OK(ask_for(1, 0, 3, 4));
}

Test(children, add_their_access_and_features_to_their_parent)
{
    gpu->target.features &= ~(weft_features)WEFT_FEATURE_LONG_INTEGER;
    start("gpu", "", "children.cl");
    const weft_kernel *ping = find("ping");
    cr_assert_eq(ping->parameters[0]->access, WEFT_ACCESS_WRITE);
    cr_assert_eq(ping->parameters[1]->access, WEFT_ACCESS_WRITE);
    cr_assert_eq(ping->parameters[2]->access, WEFT_ACCESS_READ);
    cr_assert_eq(ping->parameters[3]->access, WEFT_ACCESS_NONE);
    cr_assert_eq(ping->features, WEFT_FEATURE_DYNAMIC_PARALLELISM | WEFT_FEATURE_DOUBLE_PRECISION);
    weft_arg null = weft_arg_buffer(NULL);
    FAILS(run("passes", weft_range_1d(1), ARGS(null, null, null)), WEFT_ERROR_UNSUPPORTED,
          "children.cl:20:44: kernel 'passes' needs LongInteger");
}

Test(children, that_use_images_make_their_parent_refused)
{
    program = make_program("kernel void child(void) { sampler_t s = 0; }\n"
                           "kernel void parent(void) { launch_kernel(child, 1, 0); }");
    CONTAINS(find("parent")->refusal,
             ":2:42: error: kernel 'parent' launches 'child', which uses images");
}

Test(children, finish_before_another_device_reads_their_output)
{
    start("gpu", "", "children.cl");
    weft_buffer *x = make_ints(16, 0), *copy = make_ints(16, 0);
    OK(weft_queue_launch(queue, find("fan_out"), RANGE(2), ARGS(weft_arg_buffer(x)), NULL));
    OK(weft_launch_run(make_move(make_queue("plain"), copy, x)));
    cr_assert_eq(read_int(copy, 1), 101);
}

/* Makes each call to the plugin fail in turn. The fixture then checks that nothing is left. */
Test(children, survive_a_failure_at_any_step)
{
    start("gpu", "", "children.cl");
    check_all_three();
    int faults = 0;
    for (bool was_reached = true; was_reached; faults++) {
        weft_buffer *x = make_ints(8, 0);
        gpu->calls_until_fault = faults + 1;
        weft_status status = run("all_three", weft_range_1d(1), ARGS(weft_arg_buffer(x)));
        was_reached = atomic_exchange(&gpu->calls_until_fault, 0) <= 0;
        cr_assert_eq(status != WEFT_OK, was_reached, "fault %d", faults);
        weft_buffer_destroy(x);
    }
    cr_assert_gt(faults, 30);
}
