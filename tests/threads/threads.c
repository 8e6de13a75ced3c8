/* Eight threads on one context. `make check-threads` runs this under ThreadSanitizer. */
#include "tests/faults/scenes.h"

#include <stdlib.h>

static void start(void)
{
    require_cpu();
    set_stage();
    OK(open_context());
}

TestSuite(threads, .init = start, .fini = tear_down, .timeout = 600);

static const char *const devices[MAX_PLAYERS] = {"cpu", "cpu", "auto",  "auto",
                                                 "gpu", "gpu", "plain", "reference"};
static pthread_barrier_t together;
static void (*task)(int number);

static void *run_task(void *number)
{
    pthread_barrier_wait(&together);
    task((int)(intptr_t)number);
    return NULL;
}

static void run_on_all(void (*wanted)(int number))
{
    pthread_t threads[MAX_PLAYERS];
    task = wanted;
    pthread_barrier_init(&together, NULL, MAX_PLAYERS);
    for (intptr_t i = 0; i < MAX_PLAYERS; i++)
        cr_assert_eq(pthread_create(&threads[i], NULL, run_task, (void *)i), 0);
    for (int i = 0; i < MAX_PLAYERS; i++)
        pthread_join(threads[i], NULL);
    pthread_barrier_destroy(&together);
}

/* ---- Handles of their own ---- */

static void play_scenes(int number)
{
    static scene *const scenes[] = {scene_devices,  scene_program, scene_launch,  scene_buffers,
                                    scene_sequence, scene_routine, scene_pipeline};
    player self = {number, devices[number], .other = "gpu:1"};
    for (size_t i = 0; i < COUNT_OF(scenes); i++)
        play(scenes[(i + (size_t)number) % COUNT_OF(scenes)], &self);
    if (number < 2) {
        play(scene_bundle, &self);
        play(scene_benchmark, &self);
    }
}

Test(threads, start_drivers_compile_and_run_at_once)
{
    run_on_all(play_scenes);
}

/* ---- Handles that they share ---- */

enum { ROUNDS = 30, ITEMS = 16 };

static struct {
    weft_queue *queues[4];
    weft_program *program;
    weft_buffer *total, *parts;
    weft_event *first;
} shared;

static void add_to_shared(int number)
{
    const weft_kernel *add = NULL;
    OK(weft_program_find_kernel(shared.program, "add", &add));
    OK(weft_event_wait(shared.first, NULL));
    weft_buffer *own = slice_ints(shared.parts, (size_t)number * ITEMS, ITEMS);
    for (int round = 0, seen = 0; round < ROUNDS; round++) {
        weft_queue *queue = shared.queues[(size_t)(number + round) % COUNT_OF(shared.queues)];
        weft_event *event = NULL;
        OK(weft_queue_launch(queue, add, RANGE(ITEMS),
                             ARGS(weft_arg_buffer(shared.total), weft_arg_int(1)), NULL));
        OK(weft_queue_copy(queue, own, 0, shared.total, 0, ITEMS * sizeof(int), &event));
        if (round % 3 == 0)
            OK(weft_queue_finish(queue));
        else if (round % 3 == 1 && !weft_event_is_done(event))
            OK(weft_event_wait(event, NULL));
        weft_event_destroy(event);

        /* The copy holds this thread's launch, and all or none of each other one. */
        cr_assert_gt(read_int(own, 0), seen);
        seen = read_int(own, 0);
        expect_ints(own, seen);
    }
    weft_buffer_destroy(own);
}

Test(threads, share_queues_a_program_buffers_and_an_event)
{
    static const char *const selectors[] = {"cpu", "auto", "gpu", "reference"};
    for (size_t i = 0; i < COUNT_OF(selectors); i++)
        shared.queues[i] = make_queue(selectors[i]);
    shared.program = make_program(add_source);
    shared.total = make_ints(ITEMS, -7);
    shared.parts = make_buffer(sizeof(int) * MAX_PLAYERS * ITEMS);
    OK(weft_launch_submit(make_add(shared.queues[2], shared.total, 7), &shared.first));
    run_on_all(add_to_shared);
    expect_ints(shared.total, MAX_PLAYERS * ROUNDS);
}

/* ---- The cpu's pool, and a device that is full ---- */

static const weft_kernel *tally;

/* Long enough to be dealt out, with a barrier for scratch memory and atomics for private copies. */
static void tally_on_cpu(int number)
{
    enum { COUNT = 1 << 16, BINS = 8 };
    weft_queue *queue = make_queue("cpu");
    weft_buffer *bins = make_ints(BINS, number);
    weft_range range = weft_range_1d(COUNT);
    range.local[0] = 64;
    for (int round = 0; round < ROUNDS; round++)
        OK(weft_queue_launch(queue, tally, &range, ARGS(weft_arg_buffer(bins)), NULL));
    expect_ints(bins, number + ROUNDS * COUNT / BINS);
    weft_queue_destroy(queue);
}

Test(threads, share_the_pool_of_the_cpu)
{
    tally = make_kernel("kernel void k(global int *bins) {"
                        "  local int ids[64]; int own = get_local_id(0); ids[own] = own;"
                        "  barrier(CLK_LOCAL_MEM_FENCE);"
                        "  atomic_inc(bins + ids[63 - own] % 8); }");
    run_on_all(tally_on_cpu);
}

static void add_to_many(int number)
{
    weft_queue *queue = make_queue("gpu");
    weft_buffer *buffers[] = {make_ints(ITEMS, number), make_ints(ITEMS, number),
                              make_ints(ITEMS, number)};
    weft_launch *launch = make_add(queue, buffers[0], 1);
    for (size_t i = 0; i < ROUNDS * COUNT_OF(buffers); i++) {
        OK(weft_launch_set_arg(launch, 0, weft_arg_buffer(buffers[i % COUNT_OF(buffers)])));
        OK(weft_launch_submit(launch, NULL));
    }
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        expect_ints(buffers[i], number + ROUNDS);
}

Test(threads, evict_the_buffers_of_others)
{
    gpu->max_allocations = MAX_PLAYERS + 2;
    run_on_all(add_to_many);
}
