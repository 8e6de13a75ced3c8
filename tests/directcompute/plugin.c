/* The directcompute plugin under Wine: what the conformance suite cannot reach. */
#include "tests/core/fixture.h"
#include "tests/directcompute/faults.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define STEP(call)                                                                                 \
    do {                                                                                           \
        weft_status stepped = (call);                                                              \
        if (stepped != WEFT_OK)                                                                    \
            return stepped;                                                                        \
    } while (0)

static void set_up_direct3d(void)
{
    set_up();
    cr_assert(faults_install(), "Direct3D does not start: wine.sh must run this program");
}

static void restart(void)
{
    end_context();
    cr_assert_eq(faults_count_leaks(), 0, "objects were never released");
    cr_assert_eq(direct3d.broken_rules, 0);
    new_context();
}

static void tear_down_direct3d(void)
{
    restart();
    tear_down();
}

TestSuite(directcompute, .init = set_up_direct3d, .fini = tear_down_direct3d, .timeout = 300);

/* ---- Adapters ---- */

static const DXGI_ADAPTER_DESC1 card = {L"Carte g\u00e9n\u00e9rique",
                                        0x10de,
                                        0x2684,
                                        .DedicatedVideoMemory = 256 << 20,
                                        .SharedSystemMemory = 1 << 30,
                                        .AdapterLuid = {0x1234, 5}};

static const weft_device *pose_as(DXGI_ADAPTER_DESC1 adapter)
{
    direct3d.adapter = adapter;
    restart();
    return find_device("directcompute");
}

static double read_total_memory(void)
{
    const weft_sample *sample = NULL;
    OK(weft_sample_create(context, "directcompute", &sample));
    cr_expect(isnan(sample->readings[WEFT_SENSOR_MEMORY_USED]->value));
    return sample->readings[WEFT_SENSOR_MEMORY_TOTAL]->value;
}

Test(directcompute, describes_each_kind_of_adapter)
{
    const weft_device *found = find_device("directcompute");
    cr_expect(found->is_software && found->kind == WEFT_DEVICE_CPU);
    CONTAINS(found->driver, "feature level 11_1, Wine ");
    CONTAINS(found->warning, "loops");
    cr_expect_eq(found->features, found->emulated_features);
    cr_expect(found->features & WEFT_FEATURE_LONG_INTEGER);
    cr_expect_not(found->features & (WEFT_FEATURE_DOUBLE_PRECISION | WEFT_FEATURE_UNIFIED_MEMORY));

    found = pose_as(card);
    cr_expect(!found->is_software && found->kind == WEFT_DEVICE_DISCRETE_GPU && !*found->warning);
    cr_expect_str_eq(found->name, "Carte g\u00e9n\u00e9rique");
    cr_expect(found->memory_bytes == 256 << 20 && found->max_buffer_bytes == 256 << 20);
    cr_expect_eq(read_total_memory(), 256 << 20);

    direct3d.shares_memory = true;
    found = pose_as(card);
    cr_expect(!found->is_software && found->kind == WEFT_DEVICE_INTEGRATED_GPU);
    cr_expect(found->memory_bytes == 1280 << 20 && found->max_buffer_bytes == 512 << 20);
    cr_expect(isnan(read_total_memory()));

    cr_expect(pose_as((DXGI_ADAPTER_DESC1){L"WARP", 0x1414, .DeviceId = 0x8c})->is_software);
    cr_expect(
        pose_as((DXGI_ADAPTER_DESC1){L"X", 1, .Flags = DXGI_ADAPTER_FLAG_SOFTWARE})->is_software);
}

static size_t count_routes(DXGI_ADAPTER_DESC1 adapter)
{
    const weft_device *found = pose_as(adapter), *const *all = NULL;
    size_t count = 0;
    OK(weft_context_devices(context, &all, &count));
    return found->route_count;
}

Test(directcompute, joins_other_routes_by_luid)
{
    static const uint8_t luid[8] = {0x34, 0x12, 0, 0, 5};
    stand_in("cuda", WEFT_BACKEND_CUDA)->description.luid = luid;
    cr_expect_eq(count_routes(card), 2);
    DXGI_ADAPTER_DESC1 other = card;
    other.AdapterLuid.HighPart++;
    cr_expect_eq(count_routes(other), 1);
}

/* Its kernel takes four slices of one buffer. */
Test(directcompute, is_unproven_and_passes_the_self_test)
{
    gpu->device_count = host->device_count = plain->device_count = 0;
    pose_as(card);
    const weft_plugin_info *const *plugins = NULL;
    size_t count = 0, unproven = 0;
    OK(weft_context_plugins(context, &plugins, &count));
    for (size_t i = 0; i < count; i++)
        unproven += strcmp(plugins[i]->name, "directcompute") == 0 && plugins[i]->is_unproven;
    cr_expect_eq(unproven, 1);
    cr_expect_str_eq(find_device("auto")->id, "directcompute:0");
    cr_expect_gt(direct3d.dispatches, 0);
}

/* ---- Limits ---- */

static weft_status try_launch(const char *source, weft_range range, const weft_arg *args,
                              size_t count)
{
    weft_queue *queue = make_queue("directcompute");
    STEP(weft_queue_launch(queue, make_kernel(source), &range, args, count, NULL));
    return weft_queue_finish(queue);
}

/* Writes each argument's number to it, on the line of that number plus 2. */
static weft_status write_buffers(const weft_arg *args, int count)
{
    char source[1024] = "kernel void k(", *end = source + strlen(source);
    for (int i = 0; i < count; i++)
        end += sprintf(end, "global int *p%d%s", i, i + 1 < count ? ", " : ") {\n");
    for (int i = 0; i < count; i++)
        end += sprintf(end, "*p%d = %d;%s", i, i, i + 1 < count ? "\n" : "}");
    return try_launch(source, weft_range_1d(1), args, count);
}

Test(directcompute, refuses_what_direct3d_would_with_the_line)
{
    direct3d.level = D3D_FEATURE_LEVEL_11_0;
    CONTAINS(find_device("directcompute")->driver, "feature level 11_0");
    weft_arg args[9];
    for (size_t i = 0; i < COUNT_OF(args); i++)
        args[i] = weft_arg_buffer(make_ints(1, 0));
    OK(write_buffers(args, 8));
    cr_expect_eq(read_int(args[7].buffer, 0), 7);
    FAILS(write_buffers(args, 9), WEFT_ERROR_UNSUPPORTED, "needs 9 buffers that it writes");
    CONTAINS(weft_error_message(), ":10:");

    static const char *const cases[][2] = {
        {"\nkernel void k(global int *p) { local int a[8193]; a[*p] = 1; *p = a[p[1]]; }",
         "32772 bytes of local memory"},
        {"\nkernel void k(global int *p) { int a[3841]; a[*p] = 1; *p = a[p[1]]; }",
         "15364 bytes of private memory"},
        {"\nkernel __attribute__((reqd_work_group_size(1, 1, 65))) void k(global int *p) {}",
         "1x1x65 is too large"},
        {"\nkernel void k(global int *p) { for (;;) atomic_inc(p); }", "never ends"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        FAILS(try_launch(cases[i][0], weft_range_1d(1), args, 1), WEFT_ERROR_UNSUPPORTED,
              cases[i][1]);
        CONTAINS(weft_error_message(), ":2:");
    }
}

/* ---- Buffers ---- */

Test(directcompute, binds_an_allocation_once)
{
    static const char source[] =
        "kernel void child(global int *to, global const int *from) { *to += *from; }\n"
        "kernel void k(constant int *scale, global const int *from, global int *to,\n"
        "              global int *again) {\n"
        "    size_t i = get_global_id(0);\n"
        "    to[i] = from[i] * *scale;\n"
        "    again[i + 1] += 1;\n"
        "    if (i == 0) launch_kernel(child, 1, 0, again, from + 2);\n"
        "}";
    const weft_kernel *kernel = NULL;
    OK(weft_program_find_kernel(make_program(source), "k", &kernel));
    weft_buffer *all = make_ints(16, 100);
    weft_queue *queue = make_queue("directcompute");
    OK(weft_queue_launch(
        queue, kernel, RANGE(4),
        ARGS(weft_arg_buffer(slice_ints(all, 15, 1)), weft_arg_buffer(slice_ints(all, 1, 4)),
             weft_arg_buffer(slice_ints(all, 7, 4)), weft_arg_buffer(slice_ints(all, 6, 5))),
        NULL));
    OK(weft_queue_finish(queue));
    for (int i = 0; i < 16; i++)
        cr_expect_eq(read_int(all, i), i == 6             ? 106 + 103
                                       : i > 6 && i <= 10 ? (94 + i) * 115 + 1
                                                          : 100 + i);
    /* What one kernel wrote, the next reads. */
    weft_buffer *a = make_ints(4, 7), *b = make_ints(4, 0), *c = make_ints(4, 0);
    OK(weft_launch_run(make_move(queue, b, a)));
    OK(weft_launch_run(make_move(queue, c, b)));
    OK(weft_launch_run(make_move(queue, a, a)));
    expect_ints(c, 7);
    expect_ints(a, 7);
}

Test(directcompute, moves_more_than_a_stage_on_the_device)
{
    enum { HALF = (5 << 20) + 12, BYTES = 2 * HALF + 1 };
    weft_queue *queue = make_queue("directcompute");
    weft_buffer *all = make_buffer(BYTES);
    OK(weft_queue_fill(queue, all, 0, BYTES, "x", 1, NULL));
    OK(weft_queue_fill(queue, all, 4, (HALF - 4) / 12 * 12, "abc", 3, NULL));
    OK(weft_queue_copy(queue, all, HALF, all, 0, HALF, NULL));
    OK(weft_queue_finish(queue));
    cr_expect_gt(direct3d.copies, 4);
    char *bytes = malloc(BYTES);
    OK(weft_buffer_read(all, 1, bytes + 1, BYTES - 1));
    size_t wrong = 0;
    for (size_t i = 1; i < BYTES; i++) {
        size_t at = i % HALF - 4;
        wrong += bytes[i] != (at < (HALF - 4) / 12 * 12 ? "abc"[at % 3] : 'x');
    }
    free(bytes);
    cr_expect_eq(wrong, 0);
}

/* ---- Compiling ---- */

static weft_status clear_until_zero(void)
{
    weft_buffer *ints = make_ints(4, -2);
    STEP(try_launch("kernel void k(global int *p) { for (; *p; p++) *p = 0; }", weft_range_1d(1),
                    ARGS(weft_arg_buffer(ints))));
    cr_expect(read_int(ints, 1) == 0 && read_int(ints, 3) == 1);
    return WEFT_OK;
}

Test(directcompute, suits_its_loops_to_each_compiler)
{
    OK(clear_until_zero());
    setenv("WEFT_TEST_POSE_AS_MICROSOFT", "1", true);
    restart();
    OK(clear_until_zero());
}

Test(directcompute, reports_a_refusal_and_needs_no_compiler_for_a_saved_kernel)
{
    setenv("WEFT_CACHE_DIR", scratch("cache"), true);
    restart();
    OK(clear_until_zero());
    char log[4096] = "", *end = log;
    while (end < log + 3000)
        end += sprintf(end, "hlsl(1,1): warning X3557: loop only executes once\n");
    sprintf(end, "hlsl(9,5): error X4505: too many registers\n");
    setenv("WEFT_TEST_REFUSAL", log, true);
    restart();
    OK(clear_until_zero());
    FAILS(try_launch(add_source, weft_range_1d(1),
                     ARGS(weft_arg_buffer(make_ints(1, 0)), weft_arg_int(1))),
          WEFT_ERROR_COMPILE, "shows: hlsl(9,5): error X4505: too many registers");
}

/* ---- Faults ---- */

/* Uses each of the plugin's objects. Nothing here may assert until the last step has succeeded. */
static weft_status do_some_work(double *seconds)
{
    weft_queue *queue = NULL;
    weft_event *event = NULL;
    const weft_event_info *info = NULL;
    weft_buffer *ints = make_ints(8, 0);
    int last = 0;
    STEP(weft_queue_create(context, "directcompute", &queue));
    STEP(weft_queue_launch(queue, make_kernel(add_source), RANGE(8),
                           ARGS(weft_arg_buffer(ints), weft_arg_int(10)), &event));
    STEP(weft_event_wait(event, &info));
    STEP(weft_queue_copy(queue, ints, 16, ints, 0, 16, NULL));
    STEP(weft_queue_finish(queue));
    STEP(weft_buffer_read(ints, 28, &last, sizeof last));
    cr_expect_eq(last, 13);
    *seconds = info->run_seconds;
    return WEFT_OK;
}

Test(directcompute, survives_the_failure_of_each_call)
{
    setenv("WEFT_CACHE_DIR", scratch("cache"), true);
    double seconds = 0;
    int calls = 0;
    for (weft_status status = WEFT_ERROR_MEMORY; status != WEFT_OK;) {
        restart();
        direct3d.calls_until_fault = ++calls;
        status = do_some_work(&seconds);
        if (status != WEFT_OK)
            FAILS(status, WEFT_ERROR_MEMORY, "out of memory");
        direct3d.calls_until_fault = 0;
        OK(do_some_work(&seconds));
    }
    cr_expect_gt(calls, 12);
}

Test(directcompute, reports_a_removed_device_until_a_new_context)
{
    weft_queue *queue = make_queue("directcompute");
    weft_buffer *earlier = make_ints(4, 1);
    OK(weft_launch_run(make_add(queue, earlier, 1)));
    weft_launch *fatal = make_add(queue, make_ints(4, 0), 1);
    direct3d.removal_at_dispatch = DXGI_ERROR_DEVICE_HUNG;
    FAILS(weft_launch_run(fatal), WEFT_ERROR_DEVICE, "the device was removed");
    CONTAINS(weft_error_message(), "a kernel that ran too long (DXGI_ERROR_DEVICE_HUNG)");

    int value = 0;
    double seconds = 0;
    FAILS(weft_buffer_read(earlier, 0, &value, sizeof value), WEFT_ERROR_DEVICE, "was removed");
    FAILS(do_some_work(&seconds), WEFT_ERROR_DEVICE, "was removed");
    restart();
    direct3d.removal = S_OK;
    OK(do_some_work(&seconds));
}

Test(directcompute, ends_a_wait_when_the_device_is_removed)
{
    weft_queue *queue = make_queue("directcompute");
    weft_launch *endless = make_add(queue, make_ints(4, 0), 1);
    direct3d.polls_until_reset = 20;
    FAILS(weft_launch_run(endless), WEFT_ERROR_DEVICE, "cannot finish the work");
    CONTAINS(weft_error_message(), "DXGI_ERROR_DEVICE_RESET");
}

Test(directcompute, times_by_the_host_if_the_clock_jumps)
{
    double seconds = 0;
    direct3d.has_unsteady_clock = true;
    OK(do_some_work(&seconds));
    cr_expect(seconds > 0 && seconds < 300);
}
