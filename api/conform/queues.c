/* Checks of the order of commands, and of what their events say. */
#include "api/conform/region.h"

#include "platform/clock.h"

#include <pthread.h>
#include <stdio.h>
#include <time.h>

enum { BYTES = 1024 };

/* A random command that depends on the ones before it. */
static void queue_step(check *self, const region *regions, size_t count)
{
    size_t first = check_random(self) % count;
    region to = regions[first];
    region from = regions[(first + 1 + check_random(self) % (count - 1)) % count];
    size_t offset = check_random(self) % (BYTES / 2);
    switch (check_random(self) % 4) {
    case 0:
        region_copy(self, to, offset, from, offset / 2, BYTES / 8);
        break;
    case 1:
        region_fill(self, to, offset & ~(size_t)3, BYTES / 16, 4);
        break;
    default:
        region_mix(self, to, from, offset);
    }
}

static void run_steps(check *self, size_t queue_count)
{
    enum { STEPS = 120 };
    region regions[3];
    for (size_t index = 0; index < COUNT_OF(regions); index++)
        regions[index] = region_create(self, BYTES);
    region_mix(self, regions[0], regions[1], 0);
    check *queues = check_allocate(self, queue_count * sizeof *queues);
    for (size_t index = 0; index < queue_count; index++)
        queues[index] = check_on(self, self->device->id);
    /* The slow kernel lets the commands after it pile up. */
    region_churn(self, regions[2], NULL);
    for (int step = 0; step < STEPS; step++)
        queue_step(&queues[check_random(self) % queue_count], regions, COUNT_OF(regions));
    for (size_t index = 0; index < COUNT_OF(regions); index++)
        region_verify(self, regions[index], "after %d kernels, copies and fills", STEPS);
}

static void order(check *self)
{
    run_steps(self, 1);
}

static void several_queues(check *self)
{
    run_steps(self, 3);
}

/* Each submission keeps the arguments that it had, even with more than a queue holds. */
static void many_launches(check *self)
{
    enum { LAUNCHES = 1500, SMALL = 16 };
    region pair[2] = {region_create(self, SMALL), region_create(self, SMALL)};
    weft_launch *launch = region_prepare_mix(self, pair[0], pair[1], 0);
    for (int step = 0; step < LAUNCHES; step++) {
        region to = pair[step / 3 % 2];
        region from = pair[1 - step / 3 % 2];
        MUST(weft_launch_set_arg(launch, 0, region_arg(to)));
        MUST(weft_launch_set_arg(launch, 1, region_arg(from)));
        MUST(weft_launch_set_arg(launch, 2, weft_arg_uint(step % 251)));
        MUST(weft_launch_submit(launch, NULL));
        region_expect_mix(to, from, step % 251);
    }
    MUST(weft_queue_finish(self->queue));
    region_verify(self, pair[0], "after %d launches", LAUNCHES);
    region_verify(self, pair[1], "after %d launches", LAUNCHES);
}

typedef struct worker {
    pthread_t thread;
    bool started;
    weft_queue *queue;
    const weft_kernel *kernel;
    region to, from;
    char failure[512];
} worker;

static weft_status work_once(worker *own, uint8_t key)
{
    weft_range range = range_in_groups(BYTES / 32, 32);
    arg_list args =
        ARGS(region_arg(own->to), region_arg(own->from), weft_arg_uint(key), weft_arg_uint(BYTES));
    region_expect_mix(own->to, own->from, key);
    weft_status status =
        weft_queue_launch(own->queue, own->kernel, &range, args.args, args.count, NULL);
    if (status != WEFT_OK || key % 4 != 3)
        return status;
    own->to.expected[key] = key;
    return weft_buffer_write(own->to.buffer, key, &key, 1);
}

static void *work(void *data)
{
    worker *own = data;
    for (uint8_t key = 0; key < 40 && !own->failure[0]; key++)
        if (work_once(own, key) != WEFT_OK)
            snprintf(own->failure, sizeof own->failure, "%s", weft_error_message());
    return NULL;
}

/* Two threads share a queue, and all read one buffer and race to compile one kernel. */
static void several_threads(check *self)
{
    worker workers[4];
    region from = region_create(self, BYTES);
    region_prepare_mix(self, from, from, 0);
    for (size_t index = 0; index < COUNT_OF(workers); index++)
        workers[index] = (worker){
            .queue = index < 2 ? self->queue : check_on(self, self->device->id).queue,
            .kernel = self->mix,
            .to = region_create(self, BYTES),
            .from = from,
        };
    for (worker *each = workers; each < workers + COUNT_OF(workers); each++)
        each->started = pthread_create(&each->thread, NULL, work, each) == 0;
    for (worker *each = workers; each < workers + COUNT_OF(workers); each++)
        if (each->started)
            pthread_join(each->thread, NULL);
    for (worker *each = workers; each < workers + COUNT_OF(workers); each++) {
        EXPECT(each->started, "cannot start a thread");
        EXPECT(!each->failure[0], "a thread's command failed: %s", each->failure);
        region_verify(self, each->to, "after four threads launched at once");
    }
}

static void completion(check *self)
{
    enum { PATIENCE_SECONDS = 60 };
    region words = region_create(self, BYTES);
    weft_event *events[3];
    for (size_t index = 0; index < COUNT_OF(events); index++)
        region_churn(self, words, &events[index]);
    MUST(weft_event_wait(events[1], NULL));
    EXPECT(weft_event_is_done(events[1]), "an event that was waited for is not done");
    EXPECT(weft_event_is_done(events[0]), "an event is done before an earlier one of its queue");
    /* Nothing waits for the last, which must finish all the same. */
    for (time_t began = time(NULL); !weft_event_is_done(events[2]);) {
        EXPECT(time(NULL) - began < PATIENCE_SECONDS, "a command that is only polled never ends");
        nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
    }
    region_verify(self, words, "when the event of the kernel that writes it was done");
}

static void expect_timings(check *self, weft_event *event, double began, const char *what)
{
    /* A device's clock is not the host's. */
    const double slack = 0.002;
    const weft_event_info *info;
    MUST(weft_event_wait(event, &info));
    double elapsed = platform_seconds() - began;
    EXPECT(info->device == self->device, "%s ran on %s", what, info->device->id);
    EXPECT(info->queued_seconds >= 0 && info->transfer_seconds >= 0 && info->run_seconds >= 0 &&
               info->transfer_seconds + info->run_seconds <= 1.1 * elapsed + slack,
           "%s was queued for %g s, moved buffers for %g s and ran for %g s, all within %g s", what,
           info->queued_seconds, info->transfer_seconds, info->run_seconds, elapsed);
}

static void timings(check *self)
{
    region words = region_create(self, BYTES);
    region_churn(self, words, NULL);
    weft_event *event;
    double began = platform_seconds();
    region_churn(self, words, &event);
    expect_timings(self, event, began, "a kernel");
    const weft_event_info *info;
    MUST(weft_event_wait(event, &info));
    EXPECT(info->run_seconds > 0, "a kernel ran for no time at all");
    region_verify(self, words, "after a timed kernel");

    began = platform_seconds();
    MUST(weft_queue_copy(self->queue, words.buffer, 0, words.buffer, 512, 512, &event));
    expect_timings(self, event, began, "a copy");
    began = platform_seconds();
    MUST(weft_queue_fill(self->queue, words.buffer, 0, BYTES, "weft", 4, &event));
    expect_timings(self, event, began, "a fill");
}

const suite_entry queue_checks[] = {
    {"queues/order", order},
    {"queues/many_launches", many_launches},
    {"queues/several_queues", several_queues},
    {"queues/several_threads", several_threads},
    {"events/completion", completion},
    {"events/timings", timings},
    {"", NULL},
};
