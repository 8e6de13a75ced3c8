/* grid_barrier(), as an application sees it. */
#include "tests/features/fixture.h"

#include <string.h>

CORE_SUITE(grid);

/* The size is prime, so the range is padded where a device wants groups. */
static void check_prefix_sums(void)
{
    enum { COUNT = 1009 };
    int expected[COUNT];
    for (int i = 0; i < COUNT; i++)
        expected[i] = (i + 1) * (i + 2) / 2;
    weft_buffer *a = make_ints(COUNT, 1), *b = make_ints(COUNT, 0);
    OK(run("prefix_sums", weft_range_1d(COUNT),
           ARGS(weft_arg_buffer(a), weft_arg_buffer(b), weft_arg_int(COUNT))));
    expect_values(a, expected, COUNT);
}

static void check_keeps(void)
{
    enum { COUNT = 24 };
    int near[COUNT], far[COUNT], expected[COUNT];
    for (int i = 0; i < COUNT; i++)
        near[i] = i;
    for (int round = 0; round < COUNT / 8; round++) {
        for (int i = 0; i < COUNT; i++)
            far[COUNT - 1 - i] = near[i / 4 * 4 + (i + 1) % 4];
        memcpy(near, far, sizeof near);
    }
    for (int i = 0; i < COUNT; i++)
        expected[i] = near[i ^ 3] + 100 * (i % 2 ? i * (i % 8) : 5) +
                      100000 * (4 * i + (i + 250) % 256 + (i % 3 == 0));
    weft_buffer *out = make_ints(COUNT, 0);
    OK(run("keeps", grouped(COUNT, 4),
           ARGS(weft_arg_buffer(make_ints(COUNT, 0)), weft_arg_buffer(out), weft_arg_local(16),
                weft_arg_int(COUNT))));
    expect_values(out, expected, COUNT);
}

static void check_leaves_early(void)
{
    enum { COUNT = 40 };
    static const int seen[] = {0, 32, 32 + 24, 32 + 24 + 16, 32 + 24 + 16 + 8};
    int expected[COUNT];
    for (int i = 0; i < COUNT; i++)
        expected[i] = seen[i % 5];
    weft_buffer *out = make_ints(COUNT, 0);
    OK(run("leaves_early", grouped(COUNT, 8),
           ARGS(weft_arg_buffer(make_buffer(16)), weft_arg_buffer(out))));
    expect_values(out, expected, COUNT);
}

static void check_three_dimensions(void)
{
    enum { COUNT = 8 * 15 * 4 };
    int expected[COUNT];
    for (int i = 0; i < COUNT; i++)
        expected[i] = COUNT - 1 - i;
    weft_buffer *x = make_ints(COUNT, 0);
    weft_range range = {sizeof range, 3, {8, 15, 4}, {2, 3, 1}, {5, 6, 7}};
    OK(run("mirror_3d", range, ARGS(weft_arg_buffer(x))));
    expect_values(x, expected, COUNT);
}

static void waits(void)
{
    check_prefix_sums();
    check_keeps();
    check_leaves_early();
    check_three_dimensions();
}

ON_EVERY_DEVICE(grid, "grid.cl", waits)

Test(grid, needs_no_optimisation)
{
    start_optimized("reference", "", "grid.cl", "none");
    waits();
}

Test(grid, splits_on_cpu)
{
    start("cpu", "groups=3", "grid.cl");
    check_prefix_sums();
    check_three_dimensions();
}

Test(grid, needs_its_feature)
{
    start("reference", "", "grid.cl");
    cr_assert_eq(find("prefix_sums")->features, WEFT_FEATURE_COOPERATIVE_GROUPS);
    cr_assert(find("keeps")->features & WEFT_FEATURE_COOPERATIVE_GROUPS);
}

Test(grid, refuses_state_that_the_device_cannot_hold)
{
    gpu->target.private_memory_bytes = 4096;
    start("gpu", "binding_bytes=1000000", "grid.cl");
    weft_arg x = weft_arg_buffer(make_ints(2, 0));
    weft_launch *launch = NULL;
    OK(weft_launch_create(queue, find("hoards"), RANGE(1), &x, 1, &launch));
    FAILS(weft_launch_set_range(launch, RANGE(256)), WEFT_ERROR_UNSUPPORTED,
          "keeps 1049728 bytes across grid_barrier() for this range, but gpu:0 allows 1000000");
    FAILS(weft_launch_set_range(launch, RANGE(UINT64_C(1) << 62)), WEFT_ERROR_UNSUPPORTED,
          "across grid_barrier()");
    OK(weft_launch_run(launch));
    EXPECT_INTS(x.buffer, 1, 1);
}

Test(grid, compiles_again_for_state_that_needs_wide_offsets)
{
    gpu->target.private_memory_bytes = 4096;
    gpu->description.max_buffer_bytes = UINT64_C(1) << 40;
    start("gpu", "", "grid.cl");
    weft_launch *launch = NULL;
    OK(weft_launch_create(queue, find("hoards"), RANGE(1 << 18),
                          ARGS(weft_arg_buffer(make_ints(2, 0))), &launch));
    cr_assert_eq(gpu->compiles, 1);
    OK(weft_launch_set_range(launch, RANGE(1 << 19)));
    cr_assert_eq(gpu->compiles, 2);
}
