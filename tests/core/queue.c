/* Queues, events, failures that come later, lifetimes and threads. */
#include "tests/core/fixture.h"

#include <sched.h>

CORE_SUITE(queue);

/* Writes one element past the end of the buffer. */
static weft_launch *make_overrun(weft_queue *queue, weft_buffer *buffer)
{
    weft_launch *launch = make_add(queue, buffer, 1);
    OK(weft_launch_set_range(launch, RANGE(weft_buffer_size(buffer) / sizeof(int) + 1)));
    return launch;
}

Test(queue, the_caller_goes_on_while_a_command_runs)
{
    weft_buffer *buffer = make_ints(8, 0);
    weft_launch *launch = make_add(make_queue("host"), buffer, 1);
    weft_event *event = NULL;
    pthread_mutex_lock(&host->gate);
    OK(weft_launch_submit(launch, &event));
    cr_assert_not(weft_event_is_done(event));
    pthread_mutex_unlock(&host->gate);
    while (!weft_event_is_done(event))
        sched_yield();
    cr_assert_not(pthread_equal(host->dispatcher, pthread_self()));
    const weft_event_info *info = NULL;
    OK(weft_event_wait(event, &info));
    cr_assert_str_eq(info->device->id, "host:0");
    cr_assert(info->queued_seconds > 0 && info->run_seconds > 0 && info->transfer_seconds >= 0);
    expect_ints(buffer, 1);
}

Test(queue, a_run_on_an_idle_queue_stays_on_the_caller)
{
    OK(weft_launch_run(make_add(make_queue("host"), make_ints(8, 0), 1)));
    cr_assert(pthread_equal(host->dispatcher, pthread_self()));
}

Test(queue, a_launch_that_proved_tiny_is_not_handed_over)
{
    host->skips_kernels = true;
    weft_launch *launch = make_add(make_queue("host"), make_ints(8, 0), 1);
    do {
        weft_event *event = NULL;
        OK(weft_launch_submit(launch, &event));
        while (!weft_event_is_done(event))
            sched_yield();
        weft_event_destroy(event);
        cr_assert_lt(host->dispatches, 1000);
    } while (!pthread_equal(host->dispatcher, pthread_self()));

    /* Another value may mean another amount of work. */
    OK(weft_launch_set_arg(launch, 1, weft_arg_int(2)));
    pthread_mutex_lock(&host->gate);
    OK(weft_launch_submit(launch, NULL));
    pthread_mutex_unlock(&host->gate);
}

Test(queue, a_plugin_with_queues_gets_commands_at_once)
{
    weft_buffer *buffer = make_ints(8, 0);
    weft_launch *launch = make_add(make_queue("gpu"), buffer, 1);
    weft_event *first = NULL, *second = NULL;
    OK(weft_launch_submit(launch, &first));
    OK(weft_launch_submit(launch, &second));
    cr_assert(gpu->dispatches == 2 && pthread_equal(gpu->dispatcher, pthread_self()));
    const weft_event_info *info = NULL;
    OK(weft_event_wait(first, &info));
    cr_assert(info->run_seconds == MOCK_ELAPSED_SECONDS && info->transfer_seconds > 0);
    cr_assert_not(weft_event_is_done(second));
    gpu->runs_when_polled = true;
    cr_assert(weft_event_is_done(second));
    expect_ints(buffer, 2);
}

Test(queue, only_conflicting_commands_wait_for_another_queue)
{
    weft_queue *stalled = make_queue("host");
    weft_buffer *input = make_ints(8, 0), *output = make_buffer(32), *other = make_buffer(32);
    weft_launch *reads_input = make_move(make_queue("plain"), other, input);
    weft_launch *writes_input = make_add(make_queue("gpu:0"), input, 100);
    weft_launch *reads_output = make_move(make_queue("gpu:1"), other, output);
    pthread_mutex_lock(&host->gate);
    OK(weft_launch_submit(make_move(stalled, output, input), NULL));
    OK(weft_launch_run(reads_input));
    OK(weft_launch_submit(writes_input, NULL));
    OK(weft_launch_submit(reads_output, NULL));
    cr_assert_eq(gpu->dispatches, 0);
    pthread_mutex_unlock(&host->gate);
    while (gpu->dispatches < 2)
        sched_yield();
    expect_ints(other, 0);
    expect_ints(input, 100);
}

Test(queue, a_long_backlog_runs_in_order)
{
    const weft_kernel *step = make_kernel("kernel void step(global int *x, int n)"
                                          "{ if (x[0] == n) x[0]++; }");
    for (size_t i = 0; i < COUNT_OF(every_device); i++) {
        weft_buffer *buffer = make_buffer(4);
        weft_launch *launch = NULL;
        OK(weft_launch_create(make_queue(every_device[i]), step, RANGE(1),
                              ARGS(weft_arg_buffer(buffer), weft_arg_int(0)), &launch));
        for (int n = 0; n < 2500; n++) {
            OK(weft_launch_set_arg(launch, 1, weft_arg_int(n)));
            OK(weft_launch_submit(launch, NULL));
        }
        cr_assert_lt(gpu->objects, 3 * 1024 + 16);
        cr_assert_eq(read_int(buffer, 0), 2500);
    }
}

Test(queue, handles_may_go_while_work_is_queued)
{
    for (size_t i = 0; i < COUNT_OF(every_device); i++) {
        weft_queue *queue = make_queue(every_device[i]);
        weft_program *program = make_program(move_source);
        weft_buffer *from = make_ints(64, 3), *to = make_buffer(256);
        const weft_kernel *kernel = NULL;
        weft_launch *launch = NULL;
        weft_event *event = NULL, *kept = NULL;
        OK(weft_program_find_kernel(program, NULL, &kernel));
        OK(weft_launch_create(queue, kernel, RANGE(64),
                              ARGS(weft_arg_buffer(to), weft_arg_buffer(from)), &launch));
        weft_program_destroy(program);
        weft_buffer_destroy(from);
        OK(weft_launch_submit(launch, &event));
        OK(weft_launch_submit(launch, &kept));
        weft_event_destroy(event);
        weft_launch_destroy(launch);
        weft_queue_destroy(queue);
        cr_assert(weft_event_is_done(kept));
        OK(weft_event_wait(kept, NULL));
        expect_ints(to, 3);
    }
}

Test(queue, a_launch_outlives_its_queue)
{
    weft_queue *queue = make_queue("gpu");
    weft_buffer *buffer = make_ints(4, 0);
    weft_launch *launch = make_add(queue, buffer, 1);
    weft_queue_destroy(queue);
    OK(weft_launch_submit(launch, NULL));
    weft_launch_destroy(launch);
    expect_ints(buffer, 1);
}

Test(queue, finishing_reports_the_first_failure_once)
{
    for (size_t i = 0; i < COUNT_OF(every_device); i++) {
        weft_queue *queue = make_queue(every_device[i]);
        weft_buffer *first = make_ints(4, 0), *second = make_ints(9, 0), *sound = make_ints(4, 0);
        OK(weft_launch_submit(make_overrun(queue, first), NULL));
        OK(weft_launch_submit(make_overrun(queue, second), NULL));
        OK(weft_launch_submit(make_add(queue, sound, 1), NULL));
        FAILS(weft_queue_finish(queue), WEFT_ERROR_KERNEL, "16");
        OK(weft_queue_finish(queue));
        read_int(second, 0);
        expect_ints(sound, 1);

        FAILS(weft_launch_run(make_overrun(queue, first)), WEFT_ERROR_KERNEL, "<source>:1");
        OK(weft_queue_finish(queue));
    }
}

Test(queue, a_failure_is_seen_by_whoever_reads_its_output)
{
    for (size_t i = 0; i < COUNT_OF(every_device); i++) {
        weft_queue *queue = make_queue(every_device[i]);
        weft_buffer *spoiled = make_ints(4, 0), *derived = make_buffer(16);
        weft_launch *overrun = make_overrun(queue, spoiled);
        weft_event *event = NULL;
        void *memory = NULL;
        OK(weft_launch_submit(overrun, &event));
        FAILS(weft_event_wait(event, NULL), WEFT_ERROR_KERNEL, "<source>:1");
        FAILS(weft_event_wait(event, NULL), WEFT_ERROR_KERNEL, "<source>:1");
        read_int(spoiled, 0);

        OK(weft_launch_submit(overrun, NULL));
        OK(weft_launch_submit(make_move(make_queue("gpu:1"), derived, spoiled), NULL));
        weft_launch_destroy(overrun);
        weft_queue_destroy(queue);
        FAILS(weft_buffer_map(derived, WEFT_ACCESS_READ, &memory), WEFT_ERROR_KERNEL, "<source>:1");
        FAILS(weft_buffer_unmap(derived), WEFT_ERROR_STATE, "not mapped");
        read_int(derived, 0);
        FAILS(weft_buffer_write(spoiled, 0, "x", 1), WEFT_ERROR_KERNEL, "<source>:1");
        read_int(spoiled, 0);
    }
}

Test(queue, a_failure_that_nothing_asked_about_is_logged)
{
    OK(weft_launch_submit(make_overrun(make_queue("gpu"), make_ints(4, 0)), NULL));
    end_context();
    CONTAINS(logged, "warning: a command failed, and nothing asked: <source>:1");
}

enum { THREADS = 8, ROUNDS = 60 };

typedef struct crowd {
    const weft_kernel *add;
    weft_queue *queue;
    weft_buffer *total;
    atomic_int next;
} crowd;

static void *join_crowd(void *data)
{
    crowd *all = data;
    int number = all->next++;
    weft_queue *own = make_queue(every_device[number % COUNT_OF(every_device)]);
    weft_buffer *mine = make_ints(8, number);
    weft_launch *launch = make_add(own, mine, 1);
    for (int round = 0; round < ROUNDS; round++) {
        weft_event *event = NULL;
        OK(weft_queue_launch(round % 2 ? own : all->queue, all->add, RANGE(8),
                             ARGS(weft_arg_buffer(all->total), weft_arg_int(1)), &event));
        OK(round % 3 ? weft_launch_run(launch) : weft_launch_submit(launch, NULL));
        if (round % 4 == 0 && !weft_event_is_done(event))
            OK(weft_event_wait(event, NULL));
        if (round % 5 == 0)
            read_int(all->total, 0);
        if (round % 7 == 0)
            OK(weft_queue_finish(all->queue));
        weft_event_destroy(event);
    }
    weft_launch_destroy(launch);
    weft_queue_destroy(own);
    expect_ints(mine, number + ROUNDS);
    return NULL;
}

Test(queue, eight_threads_share_a_context)
{
    for (size_t i = 0; i < COUNT_OF(every_device); i++) {
        new_context();
        crowd all = {make_kernel(add_source), make_queue(every_device[i]), make_ints(8, 0), 0};
        pthread_t threads[THREADS];
        for (int j = 0; j < THREADS; j++)
            cr_assert_eq(pthread_create(&threads[j], NULL, join_crowd, &all), 0);
        for (int j = 0; j < THREADS; j++)
            pthread_join(threads[j], NULL);
        expect_ints(all.total, THREADS * ROUNDS);
    }
}
