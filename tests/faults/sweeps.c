/* Plays a scene again and again, each time in a new context and with one more request granted
 * before the fault, until the scene ends without meeting it. */
#include "tests/faults/resources.h"
#include "tests/faults/scenes.h"
#include "tests/faults/unreliable.h"

#include <stdlib.h>
#include <string.h>

TestSuite(memory, .init = set_stage, .fini = tear_down, .timeout = 1200);
TestSuite(plugin, .init = set_stage, .fini = tear_down, .timeout = 1200);

static long fault_number, errors;

static void drop_cache(void)
{
    setenv("WEFT_CACHE_DIR", "", 1);
}

/* This loads what is loaded only once, and fills the cache. */
static resources rehearse(scene *part, player *self)
{
    OK(open_context());
    play(part, self);
    end_context();
    resources_watch();
    errors = 0;
    return resources_held();
}

static void expect_no_leak(resources before, const player *self, const char *cause)
{
    resources now = resources_held();
    cr_assert(memcmp(&now, &before, sizeof now) == 0,
              "fault %ld (%s) on %s leaks %ld blocks, %ld pages and %ld descriptors: %s",
              fault_number, cause ? cause : "none", self->device, now.blocks - before.blocks,
              now.mapped_pages - before.mapped_pages, now.descriptors - before.descriptors,
              weft_error_message());
}

/* ---- Memory, files and threads ---- */

static void forgive_shortage(weft_status status, const char *call)
{
    const char *refused = resources_allow();
    cr_assert(refused && status == WEFT_ERROR_MEMORY && *weft_error_message(),
              "fault %ld (%s) gave status %d from %s: %s", fault_number, refused ? refused : "none",
              status, call, weft_error_message());
    errors++;
}

/* A shortage that lasts goes on until a call reports it. */
static void refuse_each(scene *part, const char *device, bool lasts)
{
    player self = {.device = device, .other = "gpu:1"};
    resources before = rehearse(part, &self);
    self.forgive = forgive_shortage;
    fault_number = 0;
    for (const char *refused = ""; refused;) {
        resources_refuse(++fault_number, lasts);
        /* Making a context is the same for every scene. */
        if (part != scene_devices)
            resources_allow();
        weft_status status = open_context();
        if (status != WEFT_OK) {
            cr_assert_null(context);
            forgive_shortage(status, "weft_context_create");
            OK(open_context());
        }
        if (part != scene_devices)
            resources_refuse(fault_number, lasts);
        play(part, &self);
        end_context();
        refused = resources_allow();
        expect_no_leak(before, &self, refused);
    }
    cr_assert_gt(errors, 0);
    printf("%s: %ld faults gave %ld errors\n", device, fault_number - 1, errors);
}

static void refuse_on(scene *part, const char *device)
{
    refuse_each(part, device, false);
    if (is_thorough())
        refuse_each(part, device, true);
}

/* `make check` takes only the usual device. */
static void refuse_everywhere(scene *part, const char *usual)
{
    require_cpu();
    static const char *const devices[] = {"cpu", "reference", "gpu", "host", "plain", "auto"};
    for (size_t i = 0; i < COUNT_OF(devices); i++)
        if (is_thorough() || strcmp(devices[i], usual) == 0)
            refuse_on(part, devices[i]);
}

Test(memory, for_a_context_its_devices_and_a_sample)
{
    refuse_on(scene_devices, "cpu");
}

Test(memory, for_a_program)
{
    refuse_on(scene_program, "reference");
}

Test(memory, for_a_launch)
{
    refuse_everywhere(scene_launch, "auto");
}

Test(memory, for_buffers_that_move)
{
    refuse_everywhere(scene_buffers, "cpu");
}

Test(memory, for_printf_a_grid_barrier_and_a_child)
{
    refuse_everywhere(scene_sequence, "gpu");
}

/* The other devices interpret it, and so make thousands of requests that are all alike. */
Test(memory, for_a_routine)
{
    require_cpu();
    refuse_on(scene_routine, "cpu");
}

Test(memory, for_a_pipeline)
{
    refuse_everywhere(scene_pipeline, "auto");
}

Test(memory, for_the_code_generator)
{
    require_time();
    drop_cache();
    refuse_on(scene_launch, "cpu");
}

Test(memory, for_a_bundle)
{
    require_time();
    refuse_on(scene_bundle, "cpu");
    refuse_each(scene_bundle, "reference", false);
}

Test(memory, for_a_benchmark)
{
    require_time();
    refuse_on(scene_benchmark, "cpu");
}

/* What the plugin asks for itself. Its driver is never refused. */
static void refuse_on_vendor(const char *name)
{
    require_time();
    guest_plugin = name;
    const weft_device *found = NULL;
    OK(open_context());
    if (weft_context_find_device(context, name, &found) != WEFT_OK)
        cr_skip_test("%s", weft_error_message());
    end_context();
    refuse_on(scene_launch, name);
    refuse_each(scene_buffers, name, false);
}

Test(memory, for_the_opencl_plugin)
{
    refuse_on_vendor("opencl");
}

Test(memory, for_the_vulkan_plugin)
{
    refuse_on_vendor("vulkan");
}

Test(memory, is_not_needed_to_run_a_prepared_launch)
{
    OK(open_context());
    host->skips_kernels = true;
    weft_buffer *a = make_ints(8, 0), *b = make_ints(8, 0);
    weft_launch *launch = make_add(make_queue("host"), a, 1);
    resources_watch();
    resources_refuse(1, true);
    for (int i = 0; i < 10; i++) {
        OK(weft_launch_set_arg(launch, 0, weft_arg_buffer(i % 2 ? a : b)));
        OK(weft_launch_set_arg(launch, 1, weft_arg_int(i)));
        OK(weft_launch_set_range(launch, RANGE(1 + i % 8)));
        OK(weft_launch_run(launch));
    }
    cr_assert(!resources_allow() && host->dispatches == 10);
}

/* ---- Calls to a plugin ---- */

static mock *broken;

static void forgive_plugin(weft_status status, const char *call)
{
    cr_assert(!broken->calls_until_fault && status == WEFT_ERROR_DEVICE &&
                  strstr(weft_error_message(), "a fault in"),
              "fault %ld gave status %d from %s: %s", fault_number, status, call,
              weft_error_message());
    errors++;
}

/* A driver that fails to start stays out for the life of its context, so all are started first. */
static void fail_each_call(scene *part, const char *device, mock *plugin)
{
    player self = {.device = device, .other = "gpu:1"};
    resources before = rehearse(part, &self);
    self.forgive = forgive_plugin;
    broken = plugin;
    fault_number = 0;
    for (bool was_met = true; was_met;) {
        const weft_device *const *devices = NULL;
        size_t count = 0;
        OK(open_context());
        OK(weft_context_devices(context, &devices, &count));
        plugin->calls_until_fault = (int)++fault_number;
        play(part, &self);
        end_context();
        was_met = atomic_exchange(&plugin->calls_until_fault, 0) == 0;
        expect_no_leak(before, &self, "a plugin's");
    }
    cr_assert(errors > 0 || strcmp(device, "auto") == 0); /* Which may choose another plugin. */
    printf("%s: %ld faults gave %ld errors\n", device, fault_number - 1, errors);
}

static void fail_everywhere(scene *part)
{
    require_cpu();
    mock *cpu = add_unreliable_cpu();
    fail_each_call(part, "gpu", gpu);
    if (!is_thorough())
        return;
    fail_each_call(part, "cpu", cpu);
    fail_each_call(part, "host", host);
    fail_each_call(part, "plain", plain);
    fail_each_call(part, "auto", cpu);
    fail_each_call(part, "auto", gpu);
    drop_cache();
    fail_each_call(part, "gpu", gpu);
}

Test(plugin, in_a_launch)
{
    fail_everywhere(scene_launch);
}

Test(plugin, in_buffers_that_move)
{
    fail_everywhere(scene_buffers);
}

Test(plugin, in_printf_a_grid_barrier_and_a_child)
{
    fail_everywhere(scene_sequence);
}

Test(plugin, in_a_routine)
{
    fail_everywhere(scene_routine);
}

Test(plugin, in_a_pipeline)
{
    fail_everywhere(scene_pipeline);
}

Test(plugin, in_a_sample)
{
    fail_each_call(scene_devices, "cpu", add_unreliable_cpu());
}

Test(plugin, in_a_bundle)
{
    require_time();
    fail_each_call(scene_bundle, "cpu", add_unreliable_cpu());
}

Test(plugin, in_a_benchmark)
{
    require_time();
    fail_each_call(scene_benchmark, "cpu", add_unreliable_cpu());
}
