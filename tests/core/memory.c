/* Memory on devices: zeros, eviction and unified buffers. */
#include "tests/core/fixture.h"

#include <stdlib.h>

CORE_SUITE(memory);

enum { MANY_INTS = 1 << 18, MANY_BYTES = MANY_INTS * sizeof(int) };

/* Runs on the first few ints, but needs the whole buffer on the device. */
static void add_to_start(weft_queue *queue, weft_buffer *buffer, int amount)
{
    OK(weft_queue_launch(queue, make_kernel(add_source), RANGE(4),
                         ARGS(weft_arg_buffer(buffer), weft_arg_int(amount)), NULL));
    OK(weft_queue_finish(queue));
}

Test(memory, zeros_are_made_on_the_device)
{
    weft_buffer *buffer = make_buffer(MANY_BYTES);
    add_to_start(make_queue("gpu"), buffer, 3);
    cr_assert(gpu->fills == 1 && gpu->uploaded == 0);
    cr_assert(read_int(buffer, 3) == 3 && read_int(buffer, 4) == 0 &&
              read_int(buffer, MANY_INTS - 1) == 0);
    add_to_start(make_queue("gpu:1"), buffer, 4);
    cr_assert(gpu->fills == 1 && read_int(buffer, 3) == 7);
}

Test(memory, what_was_written_is_never_taken_for_zeros)
{
    weft_queue *queue = make_queue("gpu");
    weft_buffer *early = make_buffer(MANY_BYTES), *late = make_buffer(MANY_BYTES);
    add_to_start(make_queue("host"), early, 5);
    add_to_start(queue, early, 1);
    cr_assert(gpu->fills == 0 && read_int(early, 0) == 6);

    gpu->uploaded = 0;
    add_to_start(queue, slice_ints(late, 0, 4), 1);
    OK(weft_buffer_write(late, 16, &(int){9}, 4));
    add_to_start(queue, late, 1);
    cr_assert(gpu->fills == 1 && gpu->uploaded == 20);
    cr_assert(read_int(late, 3) == 2 && read_int(late, 4) == 9 && read_int(late, 5) == 0);
}

Test(memory, zeros_are_sent_to_a_device_that_cannot_fill)
{
    gpu->refuses_transfers = true;
    for (size_t i = 0; i < COUNT_OF(every_device); i++) {
        weft_buffer *buffer = make_buffer(MANY_BYTES);
        add_to_start(make_queue(every_device[i]), buffer, 3);
        cr_assert(read_int(buffer, 0) == 3 && read_int(buffer, 4) == 0);
    }
    cr_assert(gpu->uploaded == MANY_BYTES && plain->uploaded == MANY_BYTES);
}

Test(memory, an_input_stays_current_wherever_it_was_read)
{
    weft_buffer *input = make_ints(100, 0), *output = make_ints(100, 0);
    OK(weft_launch_run(make_add(make_queue("plain"), input, 1)));
    for (int round = 0; round < 2; round++) {
        for (size_t i = 0; i < COUNT_OF(every_device); i++) {
            weft_queue *queue = make_queue(every_device[i]);
            OK(weft_queue_launch(
                queue, make_kernel(move_source), RANGE(1),
                ARGS(weft_arg_buffer(slice_ints(output, i, 1)), weft_arg_buffer(input)), NULL));
        }
    }
    cr_assert(read_int(output, 0) == 1 && read_int(output, 1) == 1 && read_int(output, 2) == 1);
    cr_assert(gpu->uploaded == 404 && plain->uploaded == 404 && plain->downloaded == 404);
}

Test(memory, a_full_device_evicts_what_it_used_least_recently)
{
    gpu->max_allocations = 2;
    weft_queue *queue = make_queue("gpu");
    weft_buffer *a = make_ints(10, 0), *b = make_ints(10, 100), *c = make_ints(10, 200);
    OK(weft_launch_run(make_move(queue, b, a)));
    OK(weft_launch_run(make_add(queue, b, 1)));
    OK(weft_launch_run(make_add(queue, c, 1)));
    cr_assert_eq(gpu->downloaded, 0, "the host still had a");
    OK(weft_launch_run(make_add(queue, a, 5)));
    cr_assert_eq(gpu->downloaded, 40, "only the device had b");
    expect_ints(b, 1);
    cr_assert_eq(gpu->downloaded, 40);
    expect_ints(c, 201);
    expect_ints(a, 5);
}

Test(memory, a_launch_that_cannot_fit_fails_and_loses_nothing)
{
    gpu->max_allocations = 1;
    weft_queue *queue = make_queue("gpu");
    weft_buffer *a = make_ints(10, 0), *b = make_ints(10, 100);
    OK(weft_launch_run(make_add(queue, a, 1)));
    FAILS(weft_launch_run(make_move(queue, a, b)), WEFT_ERROR_MEMORY, "gpu:0: the device is full");
    expect_ints(a, 1);
    OK(weft_launch_run(make_add(queue, b, 1)));
    expect_ints(b, 101);
}

Test(memory, eviction_keeps_what_it_cannot_save)
{
    gpu->max_allocations = 1;
    weft_queue *queue = make_queue("gpu");
    weft_buffer *a = make_ints(10, 0);
    weft_launch *second = make_add(queue, make_ints(10, 0), 1);
    OK(weft_launch_run(make_add(queue, a, 1)));
    gpu->calls_until_fault = 2;
    FAILS(weft_launch_run(second), WEFT_ERROR_DEVICE, "a fault in memory_read");
    expect_ints(a, 1);
}

enum { THREADS = 3, BUFFERS = 4, ROUNDS = 100 };

static void *add_to_each(void *data)
{
    weft_buffer **buffers = data;
    weft_queue *queue = make_queue("gpu");
    weft_launch *launch = make_add(queue, buffers[0], 1);
    for (int i = 0; i < ROUNDS * BUFFERS; i++) {
        OK(weft_launch_set_arg(launch, 0, weft_arg_buffer(buffers[i % BUFFERS])));
        OK(weft_launch_submit(launch, NULL));
    }
    OK(weft_queue_finish(queue));
    return NULL;
}

/* The mock runs nothing until it is waited for, so it would use a copy that was freed too early. */
Test(memory, queued_work_is_waited_for_before_its_buffers_are_evicted)
{
    setenv("WEFT_LIMITS", "memory_bytes=120", 1);
    new_context();
    weft_buffer *buffers[THREADS][BUFFERS];
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        for (int j = 0; j < BUFFERS; j++)
            buffers[i][j] = make_ints(10, 10 * i + j);
        cr_assert_eq(pthread_create(&threads[i], NULL, add_to_each, buffers[i]), 0);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    cr_assert_gt(gpu->downloaded, (size_t)40 * ROUNDS);
    for (int i = 0; i < THREADS * BUFFERS; i++)
        expect_ints(buffers[i / BUFFERS][i % BUFFERS], i / BUFFERS * 10 + i % BUFFERS + ROUNDS);
}

static int *address_of(weft_buffer *buffer)
{
    void *memory = NULL;
    OK(weft_buffer_map(buffer, WEFT_ACCESS_READ_WRITE, &memory));
    OK(weft_buffer_unmap(buffer));
    return memory;
}

Test(memory, a_unified_buffer_moves_only_for_other_devices)
{
    gpu->target.features |= WEFT_FEATURE_UNIFIED_MEMORY;
    gpu->target.binding_alignment = 16;
    weft_buffer *buffer = NULL;
    OK(weft_buffer_create_unified(context, "gpu:0", 40, &buffer));
    const int *shared = address_of(buffer);
    OK(weft_buffer_write(buffer, 24, &(int){100}, 4));
    weft_launch *launch = make_add(make_queue("gpu:0"), slice_ints(buffer, 5, 2), 1);
    OK(weft_launch_run(launch));
    cr_assert(shared[4] == 0 && shared[5] == 1 && shared[6] == 101 && shared[7] == 0);
    OK(weft_launch_submit(make_add(make_queue("host"), buffer, 10), NULL));
    OK(weft_launch_run(launch));
    cr_assert(shared[6] == 112 && gpu->uploaded + gpu->downloaded == 0);

    OK(weft_launch_submit(make_add(make_queue("gpu:1"), buffer, 1000), NULL));
    OK(weft_launch_submit(launch, NULL));
    cr_assert_eq(address_of(buffer), shared);
    cr_assert(shared[0] == 1010 && shared[6] == 1113 && gpu->uploaded == 40 &&
              gpu->downloaded == 40);
}

Test(memory, a_unified_buffer_needs_the_feature)
{
    weft_buffer *buffer = NULL;
    host->target.features = plain->target.features = WEFT_FEATURE_UNIFIED_MEMORY;
    FAILS(weft_buffer_create_unified(context, "gpu", 4, &buffer), WEFT_ERROR_UNSUPPORTED,
          "needs UnifiedMemory, which gpu:0 does not have");
    FAILS(weft_buffer_create_unified(context, "plain", 4, &buffer), WEFT_ERROR_DEVICE,
          "lacks the slot");
    FAILS(weft_buffer_create_unified(context, "host", 1 << 25, &buffer), WEFT_ERROR_UNSUPPORTED,
          "too large");
    OK(weft_buffer_create_unified(context, "host", 16, &buffer));
    const int *shared = address_of(buffer);
    add_to_start(make_queue("host"), buffer, 2);
    cr_assert_eq(shared[3], 2);
}
