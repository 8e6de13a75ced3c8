#include "tuning/profile.h"

#include "tests/tuning/machine.h"

#include <stdlib.h>

mock *cpu, *vulkan, *opencl;
const weft_kernel *churn;
weft_queue *automatic;

const char churn_source[] = "kernel void churn(global int *x, int rounds) {"
                            "    int sum = x[get_global_id(0)];"
                            "    for (int i = 0; i < rounds; i++) sum++;"
                            "    x[get_global_id(0)] = sum; }";

static mock *add_absent(const char *name, weft_backend backend)
{
    mock *added = stand_in(name, backend);
    added->open_status = WEFT_ERROR_UNSUPPORTED;
    return added;
}

void set_up_machine(void)
{
    set_up();
    setenv("WEFT_CACHE_DIR", scratch("cache"), 1);
    cr_assert(rename(scratch("host" MODULE), scratch("host.off")) == 0 &&
              rename(scratch("plain" MODULE), scratch("plain.off")) == 0);
    /* As CPU backends they start at once and are out of the way, whatever this machine has. */
    add_absent("cuda", WEFT_BACKEND_CPU);
    vulkan = add_absent("vulkan", WEFT_BACKEND_CPU);
    opencl = add_absent("opencl", WEFT_BACKEND_CPU);
    cpu = stand_in("cpu", WEFT_BACKEND_CPU);
    use_host_memory(cpu);
    cpu->target.max_group_items = cpu->target.max_group_size[0] = 256;
    cpu->speeds = (mock_speeds){.start_seconds = 1e-3,
                                .compile_seconds = 1e-3,
                                .launch_seconds = 10e-6,
                                .operation_rate = 10e6};
    gpu->device_count = 1;
    gpu->speeds = (mock_speeds){.start_seconds = 50e-3,
                                .compile_seconds = 5e-3,
                                .launch_seconds = 500e-6,
                                .transfer_seconds = 200e-6,
                                .transfer_rate = 1e6,
                                .operation_rate = 200e6};
    restart_machine();
}

void store_profile(const char *id, const mock *modelled)
{
    const mock_speeds *speeds = &modelled->speeds;
    profile figures = {
        .start_seconds = speeds->start_seconds,
        .compile_seconds = speeds->compile_seconds,
        .launch_seconds = speeds->launch_seconds,
        .transfer_seconds = speeds->transfer_seconds,
        .upload_rate = speeds->transfer_rate,
        .download_rate = speeds->transfer_rate,
        .bandwidth = 10 * speeds->operation_rate,
        .cache_bandwidth = 10 * speeds->operation_rate,
    };
    for (size_t i = 0; i < PRECISION_COUNT; i++)
        figures.rates[i] = speeds->operation_rate;
    cr_assert_eq(profile_save(context, device_from_info(find_device(id)), &figures), 0);
}

void store_double_rate(const char *id, double rate)
{
    profile figures = {.rates[PRECISION_DOUBLE] = rate};
    cr_assert_eq(profile_save(context, device_from_info(find_device(id)), &figures), 0);
}

void restart_machine(void)
{
    new_context();
    store_profile("cpu", cpu);
    store_profile("gpu", gpu);
    new_context();
    gpu->opens = 0;
    churn = make_kernel(churn_source);
    automatic = make_queue("auto");
}

void warm_up(void)
{
    for (int i = 0; i < 2; i++)
        OK(weft_queue_launch(make_queue(i ? "gpu" : "cpu"), churn, RANGE(0),
                             ARGS(weft_arg_buffer(make_buffer(4)), weft_arg_int(0)), NULL));
    gpu->uploaded = 0;
}

double machine_seconds(void)
{
    return (double)(cpu->nanoseconds + gpu->nanoseconds) * 1e-9;
}

/* Not what the estimate will say, which counts the loop's own operations too. */
void expect_rounds(int rounds)
{
    cpu->speeds.item_operations = gpu->speeds.item_operations = 8 + 4.0 * rounds;
}

weft_launch *make_churn(weft_buffer *buffer, int rounds)
{
    weft_launch *launch = NULL;
    expect_rounds(rounds);
    OK(weft_launch_create(automatic, churn, RANGE(weft_buffer_size(buffer) / sizeof(int)),
                          ARGS(weft_arg_buffer(buffer), weft_arg_int(rounds)), &launch));
    return launch;
}

const char *run_where(weft_launch *launch)
{
    weft_event *event = NULL;
    const weft_event_info *info = NULL;
    OK(weft_launch_submit(launch, &event));
    OK(weft_event_wait(event, &info));
    const char *id = info->device->id;
    weft_event_destroy(event);
    return id;
}

const weft_launch_info *describe(weft_launch *launch)
{
    const weft_launch_info *info = NULL;
    OK(weft_launch_describe(launch, &info));
    return info;
}
