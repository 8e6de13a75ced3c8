/* Order, batching, timing and threads. */
#include "fixture.h"

#include <math.h>
#include <pthread.h>
#include <unistd.h>

TestSuite(queues, .timeout = TIMEOUT_SECONDS);

enum { STREAM = 200 };

static weft_plugin_event *record(weft_plugin_queue *where)
{
    weft_plugin_event *event;
    OK(plugin->event_record(device, where, &event, &error));
    return event;
}

static bool is_done(weft_plugin_event *event, bool wait)
{
    bool done;
    OK(plugin->event_poll(device, event, wait, &done, &error));
    return done;
}

static weft_binding allocate_zeros(uint64_t bytes)
{
    weft_binding buffer = allocate(bytes);
    OK(plugin->memory_fill(device, queue, &buffer, "", 1, &error));
    OK(wait_for(queue));
    return buffer;
}

static void check_and_free(weft_binding buffer, uint32_t expected)
{
    uint32_t actual;
    weft_binding last = part_of(buffer, buffer.bytes - sizeof actual, sizeof actual);
    OK(plugin->memory_read(device, &last, &actual, &error));
    cr_assert(actual == expected);
    plugin->memory_free(device, buffer.memory);
}

/* Gives a busy device launches as the runtime does, each with an event, and counts the submits that
 * happen meanwhile. Then nobody waits or polls, yet the rest must be submitted. */
static int count_submits(const char *disabled, uint32_t launches, uint64_t bytes, int in_all)
{
    start(STAND_IN_LAVAPIPE, disabled);
    weft_plugin_kernel *kernel = compile(1, 8, STEP_BODY);
    weft_binding buffer = allocate_zeros(bytes);
    weft_plugin_event *events[STREAM];
    uint32_t expected = 0;
    stand_in->submits = 0;
    stand_in->is_held = true;
    for (uint32_t i = 0; i < launches; i++) {
        OK(launch_step(queue, kernel, buffer, i, &expected));
        events[i] = record(queue);
        cr_assert(stand_in->submits > 0 && !is_done(events[i], false));
    }
    int while_busy = stand_in->submits;
    stand_in->is_held = false;
    while (stand_in->submits < in_all)
        usleep(1000);
    cr_assert(is_done(events[launches - 1], true));
    cr_assert(stand_in->submits == in_all);
    for (uint32_t i = 0; i < launches; i++) {
        cr_assert(is_done(events[i], false));
        plugin->event_destroy(device, events[i]);
    }
    check_and_free(buffer, expected);
    plugin->kernel_destroy(device, kernel);
    finish();
    return while_busy;
}

Test(queues, small_launches_share_submits_and_start_unasked)
{
    /* Two by themselves, three full batches, and the rest. */
    cr_assert(count_submits("", STREAM, 256, 6) == 5);
}

Test(queues, large_launches_do_not_share)
{
    cr_assert(count_submits("", 5, 9 << 20, 5) == 4);
}

Test(queues, batching_can_be_disabled)
{
    cr_assert(count_submits("batching", 20, 256, 20) == 20);
}

Test(queues, one_launch_may_be_thousands_of_dispatches)
{
    start(STAND_IN_LAVAPIPE, "");
    weft_plugin_kernel *kernel = compile(1, 8, STEP_BODY);
    weft_binding buffer = allocate_zeros(256);
    uint32_t expected = 0;
    for (uint32_t i = 0; i < 2500; i++)
        if (launch_step(queue, kernel, buffer, i, &expected) != WEFT_OK || stand_in->running > 32)
            cr_assert_fail("%s", error.message);
    OK(wait_for(queue));
    check_and_free(buffer, expected);
    plugin->kernel_destroy(device, kernel);
    finish();
}

Test(queues, an_event_of_an_idle_queue_is_reached_by_polling)
{
    start(STAND_IN_LAVAPIPE, "");
    weft_plugin_event *event = record(queue);
    while (!is_done(event, false))
        usleep(1000);
    plugin->event_destroy(device, event);
    finish();
}

static double time_a_fill(void)
{
    weft_binding buffer = allocate(1 << 20);
    weft_plugin_event *before = record(queue);
    OK(plugin->memory_fill(device, queue, &buffer, "", 1, &error));
    weft_plugin_event *after = record(queue);
    cr_assert(is_done(after, true));
    double seconds;
    OK(plugin->event_elapsed(device, before, after, &seconds, &error));
    plugin->event_destroy(device, before);
    plugin->event_destroy(device, after);
    plugin->memory_free(device, buffer.memory);
    return seconds;
}

Test(queues, timestamps_use_the_period_and_survive_a_wrap)
{
    start(STAND_IN_DISCRETE, "");
    cr_assert(time_a_fill() > 0);
    cr_assert(stand_in->submits == 1);
    stand_in->ticks = (uint64_t[]){(1ULL << STAND_IN_TIMESTAMP_BITS) - 400, 600};
    cr_assert(fabs(time_a_fill() - 1000 * STAND_IN_TICK_NANOSECONDS * 1e-9) < 1e-12);
    finish();
}

Test(queues, without_timestamps_the_host_keeps_time)
{
    start(STAND_IN_LAVAPIPE, "timestamps");
    stand_in->ticks = (uint64_t[]){0, 0};
    cr_assert(time_a_fill() > 0);
    finish();
}

typedef struct worker {
    pthread_t thread;
    weft_plugin_kernel *kernel;
    uint32_t number;
} worker;

static void *work(void *argument)
{
    const worker *self = argument;
    weft_plugin_queue *own;
    OK(plugin->queue_create(device, &own, &error));
    for (uint32_t round = 0; round < 4; round++) {
        weft_binding buffer = allocate(256);
        uint32_t expected = self->number + round, words[64] = {[63] = expected};
        OK(plugin->memory_write(device, &buffer, words, &error));
        for (uint32_t i = 0; i < 20; i++) {
            OK(launch_step(own, self->kernel, buffer, i + self->number, &expected));
            plugin->event_destroy(device, record(own));
        }
        OK(wait_for(own));
        check_and_free(buffer, expected);
    }
    plugin->queue_destroy(device, own);
    return NULL;
}

Test(queues, threads_share_the_device)
{
    start(STAND_IN_DISCRETE, "addresses,push-constants");
    weft_plugin_kernel *kernel = compile(1, 8, STEP_BODY);
    worker workers[4];
    for (uint32_t i = 0; i < COUNT_OF(workers); i++) {
        workers[i] = (worker){.kernel = kernel, .number = i};
        cr_assert(pthread_create(&workers[i].thread, NULL, work, &workers[i]) == 0);
    }
    for (size_t i = 0; i < COUNT_OF(workers); i++)
        pthread_join(workers[i].thread, NULL);
    plugin->kernel_destroy(device, kernel);
    finish();
}
