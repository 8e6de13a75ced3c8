/* Why a device that would be faster is not taken. */
#include "tests/tuning/machine.h"

#include <stdlib.h>

MACHINE_SUITE(objections);

enum { ITEMS = 1024, HEAVY = 100000 };

static void expect_choice(weft_launch *launch, const char *id, const char *words)
{
    const weft_launch_info *info = describe(launch);
    cr_assert_str_eq(info->device->id, id, "%s", info->explanation);
    CONTAINS(info->explanation, words);
}

static weft_launch *make_heavy(void)
{
    return make_churn(make_ints(ITEMS, 0), HEAVY);
}

static void start_drivers(void)
{
    const weft_device *const *devices = NULL;
    size_t count = 0;
    OK(weft_context_devices(context, &devices, &count));
}

Test(objections, a_missing_feature)
{
    gpu->target.features &= ~(weft_features)WEFT_FEATURE_DOUBLE_PRECISION;
    restart_machine();
    start_drivers();
    churn = make_kernel("kernel void k(global float *x, int rounds) { double sum = x[0];"
                        "    for (int i = 0; i < rounds; i++) sum *= sum; x[1] = sum; }");
    expect_choice(make_heavy(), "cpu:0", "gpu:0: ruled out: it lacks DoublePrecision\n");
    churn = make_kernel("kernel void k(global float *x, int rounds) { float sum = x[0];"
                        "    for (int i = 0; i < rounds; i++) sum *= 0.3; x[1] = sum; }");
    expect_choice(make_heavy(), "gpu:0", "cpu:0: ");
}

Test(objections, limits_on_groups_and_buffers)
{
    weft_launch *launch = make_heavy();
    expect_choice(launch, "gpu:0", "finishes first");
    weft_range range = weft_range_1d(ITEMS);
    range.local[0] = 256;
    OK(weft_launch_set_range(launch, &range));
    expect_choice(launch, "cpu:0", "gpu:0: ruled out: its work-groups are too small\n");
    range.local[0] = 512;
    FAILS(weft_launch_set_range(launch, &range), WEFT_ERROR_UNSUPPORTED, "too large for cpu:0");
    OK(weft_launch_set_range(launch, RANGE(ITEMS)));
    expect_choice(launch, "gpu:0", "finishes first");

    weft_buffer *huge = make_buffer(gpu->description.max_buffer_bytes + 4);
    OK(weft_launch_set_arg(launch, 0, weft_arg_buffer(slice_ints(huge, 0, ITEMS))));
    expect_choice(launch, "cpu:0", "gpu:0: ruled out: a buffer is larger than it allows\n");
    FAILS(weft_launch_set_arg(launch, 0, weft_arg_buffer(huge)), WEFT_ERROR_UNSUPPORTED, "cpu:0");
    OK(weft_launch_set_arg(launch, 1, weft_arg_int(1)));
    RUNS_ON(launch, "cpu:0");
    cr_assert_eq(read_int(huge, ITEMS - 1), 1);
}

Test(objections, too_little_memory_is_known_before_the_driver_starts)
{
    gpu->description.memory_bytes = 4 * ITEMS - 1;
    restart_machine();
    expect_choice(make_churn(make_ints(ITEMS, 0), 1000), "cpu:0",
                  "gpu: ruled out: the buffers do not fit in its memory\n");
    cr_assert_eq(gpu->opens, 0);
}

Test(objections, a_limit_that_only_compiling_shows)
{
    gpu->target.max_constant_bytes = 8;
    restart_machine();
    expect_choice(make_heavy(), "cpu:0", "gpu:0: ruled out: the range and values of kernel");
}

Test(objections, a_device_that_fails_is_left_with_a_warning)
{
    start_drivers();
    gpu->calls_until_fault = 1;
    expect_choice(make_heavy(), "cpu:0", "gpu:0: ruled out: cannot open gpu:0: a fault");
    CONTAINS(logged, "warning: auto does not use gpu:0: cannot open");
}

Test(objections, software_hidden_and_without_a_compiler)
{
    gpu->description.is_software = true;
    restart_machine();
    expect_choice(make_heavy(), "cpu:0", "gpu:0: ruled out: it is a software device\n");
    gpu->description.is_software = false;
    gpu->description.lacks_compiler = true;
    gpu->description.warning = "install it";
    restart_machine();
    expect_choice(make_heavy(), "cpu:0", "gpu:0: ruled out: it has no compiler: install it\n");
    gpu->description.lacks_compiler = false;
    gpu->description.vendor_id = 0x10de;
    setenv("CUDA_VISIBLE_DEVICES", "1", 1);
    restart_machine();
    expect_choice(make_heavy(), "cpu:0", "gpu:0: ruled out: it is hidden by CUDA_VISIBLE_DEVICES");
}

static void add_route(mock *route, weft_backend backend)
{
    route->table.backend = backend;
    route->open_status = WEFT_OK;
    route->description.pci_address = gpu->description.pci_address = "0000:65:00.0";
}

Test(objections, a_worse_route_serves_only_where_the_better_cannot)
{
    add_route(vulkan, WEFT_BACKEND_VULKAN);
    vulkan->target.max_group_items = vulkan->target.max_group_size[0] = 256;
    restart_machine();
    start_drivers();
    weft_launch *launch = make_heavy();
    expect_choice(launch, "gpu:0",
                  "vulkan:0: ruled out: it is a worse route to the same hardware as gpu:0\n");
    weft_range range = weft_range_1d(ITEMS);
    range.local[0] = 256;
    OK(weft_launch_set_range(launch, &range));
    expect_choice(launch, "vulkan:0", "gpu:0: ruled out: its work-groups");
}

Test(objections, a_preferred_backend_takes_all_that_it_can_run)
{
    add_route(opencl, WEFT_BACKEND_OPENCL);
    preference = WEFT_PREFER_OPENCL;
    restart_machine();
    weft_launch *launch = make_churn(make_ints(256, 0), 1);
    RUNS_ON(launch, "opencl:0");
    expect_choice(launch, "opencl:0", "because its backend is preferred\n");
    expect_choice(launch, "opencl:0", "cpu:0: ruled out: another backend is preferred\n");
    weft_range range = weft_range_1d(256);
    range.local[0] = 256;
    OK(weft_launch_set_range(launch, &range));
    RUNS_ON(launch, "cpu:0");

    preference = WEFT_PREFER_CPU;
    restart_machine();
    expect_choice(make_heavy(), "cpu:0", "preferred");
    cr_assert_eq(gpu->opens, 0);
}
