/* Makes each call of a whole job fail in turn. The job must end with the right answer or the right
 * error, with nothing still running and nothing leaked. */
#include "fixture.h"

#include <string.h>

TestSuite(faults, .timeout = TIMEOUT_SECONDS);

#define TRY(call)                                                                                  \
    do {                                                                                           \
        weft_status status_ = (call);                                                              \
        if (status_ != WEFT_OK)                                                                    \
            return status_;                                                                        \
    } while (0)

typedef struct job {
    shader written;
    weft_plugin_kernel *kernel;
    weft_binding buffer;
    weft_plugin_event *before, *after;
} job;

/* As in the runtime, an event follows the commands even if one of them failed. */
static weft_status run_commands(job *parts, uint32_t *expected)
{
    TRY(plugin->event_record(device, queue, &parts->before, &error));
    weft_status status =
        launch_step(queue, parts->kernel, part_of(parts->buffer, 0, 256), 7, expected);
    weft_plugin_error later;
    bool done;
    weft_status waited =
        plugin->event_record(device, queue, &parts->after, status ? &later : &error);
    if (waited == WEFT_OK)
        waited = plugin->event_poll(device, parts->after, true, &done, status ? &later : &error);
    TRY(status);
    TRY(waited);
    double seconds;
    return plugin->event_elapsed(device, parts->before, parts->after, &seconds, &error);
}

static weft_status run_job(job *parts)
{
    static uint32_t words[(1 << 20) + 1]; /* Two chunks. */
    if (!device)
        TRY(plugin->device_open(driver, 0, &device, &error));
    if (!queue)
        TRY(plugin->queue_create(device, &queue, &error));
    TRY(plugin->kernel_compile(device, &parts->written.request, &parts->kernel, &error));
    parts->buffer.bytes = sizeof words;
    TRY(plugin->memory_allocate(device, sizeof words, &parts->buffer.memory, &error));
    uint32_t expected = words[63] = 5;
    TRY(plugin->memory_write(device, &parts->buffer, words, &error));
    TRY(run_commands(parts, &expected));
    weft_binding result = part_of(parts->buffer, 0, 256);
    TRY(plugin->memory_read(device, &result, words, &error));
    cr_assert(words[63] == expected);
    return WEFT_OK;
}

static weft_status attempt_job(void)
{
    job parts = {0};
    write_shader(&parts.written, 1, 8, STEP_BODY);
    weft_status status = run_job(&parts);
    cr_assert(stand_in->running == 0);
    if (parts.before)
        plugin->event_destroy(device, parts.before);
    if (parts.after)
        plugin->event_destroy(device, parts.after);
    if (parts.buffer.memory)
        plugin->memory_free(device, parts.buffer.memory);
    if (parts.kernel)
        plugin->kernel_destroy(device, parts.kernel);
    return status;
}

/* `after_failure` checks the state that a failed job left. */
static void sweep(VkResult fault, void (*after_failure)(weft_status status))
{
    OK(open_driver());
    stand_in->fault = fault;
    int failures = 0;
    for (int call = 1; stand_in->calls_to_fault <= 0; call++) {
        stand_in->is_lost = false;
        stand_in->calls_to_fault = call;
        weft_status status = attempt_job();
        if (status != WEFT_OK) {
            failures++;
            after_failure(status);
        }
        close_device();
        cr_assert(stand_in->objects == 1, "a fault in call %d leaked", call);
    }
    cr_assert(failures > 50, "%d", failures);
    finish();
}

static void check_recovery(weft_status status)
{
    FAILS(status, WEFT_ERROR_MEMORY, "out of memory");
    OK(attempt_job());
}

Test(faults, out_of_memory_at_each_call_passes)
{
    prepare(STAND_IN_DISCRETE, "addresses,push-constants");
    turn_validation_off();
    sweep(VK_ERROR_OUT_OF_HOST_MEMORY, check_recovery);
}

/* Even a driver that seems well again is not trusted. */
static void check_loss_sticks(weft_status status)
{
    FAILS(status, WEFT_ERROR_DEVICE, "the device was lost");
    stand_in->is_lost = false;
    int submits = stand_in->submits;
    weft_plugin_memory *memory;
    FAILS(plugin->memory_allocate(device, 1, &memory, &error), WEFT_ERROR_DEVICE, "was lost");
    FAILS(wait_for(queue), WEFT_ERROR_DEVICE, "was lost");
    FAILS(attempt_job(), WEFT_ERROR_DEVICE, "was lost");
    cr_assert(stand_in->submits == submits);
}

/* The validation layers take a lost device's commands to be running for ever. */
Test(faults, loss_at_each_call_sticks)
{
    prepare(STAND_IN_DISCRETE, "addresses,push-constants");
    turn_validation_off();
    sweep(VK_ERROR_DEVICE_LOST, check_loss_sticks);
}

Test(faults, out_of_memory_while_starting)
{
    prepare(STAND_IN_DISCRETE, "");
    turn_validation_off();
    stand_in->fault = VK_ERROR_OUT_OF_HOST_MEMORY;
    for (int call = 1; call <= 3; call++) {
        stand_in->calls_to_fault = call;
        FAILS(open_driver(), WEFT_ERROR_MEMORY, "out of memory");
    }
    finish();
}

/* No event is in the batch that fails, so the next one must speak for it. */
Test(faults, dropped_dispatches_are_reported)
{
    start(STAND_IN_LAVAPIPE, "");
    weft_plugin_kernel *kernel = compile(0, 8, "");
    stand_in->fault = VK_ERROR_OUT_OF_DEVICE_MEMORY;
    stand_in->only_call = "EndCommandBuffer";
    stand_in->calls_to_fault = 2;
    for (int i = 0; i < 200; i++)
        OK(launch(queue, kernel, NULL, (uint32_t[2]){0}, 1));
    FAILS(wait_for(queue), WEFT_ERROR_MEMORY, "out of memory");
    cr_assert(stand_in->running == 0);
    OK(wait_for(queue));
    plugin->kernel_destroy(device, kernel);
    finish();
}

Test(faults, loss_fails_the_events_of_a_stream)
{
    prepare(STAND_IN_DISCRETE, "");
    turn_validation_off();
    open_all();
    weft_binding buffer = allocate(4);
    weft_plugin_event *events[10];
    stand_in->is_held = true;
    for (size_t i = 0; i < COUNT_OF(events); i++) {
        OK(plugin->memory_fill(device, queue, &buffer, "", 1, &error));
        OK(plugin->event_record(device, queue, &events[i], &error));
    }
    stand_in->is_lost = true;
    stand_in->is_held = false;
    for (size_t i = 0; i < COUNT_OF(events); i++) {
        bool done;
        FAILS(plugin->event_poll(device, events[i], true, &done, &error), WEFT_ERROR_DEVICE,
              "was lost");
        cr_assert(stand_in->running == 0);
        plugin->event_destroy(device, events[i]);
    }
    plugin->memory_free(device, buffer.memory);
    finish();
}
