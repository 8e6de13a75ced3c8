/* Buffers that move between the real backends. */
#include "tests/core/fixture.h"

#include <stdlib.h>

CORE_SUITE(backends);

enum { CPU, OPENCL, VULKAN, QUEUE_COUNT };

static void open_queues(weft_queue *queues[QUEUE_COUNT])
{
    static const char *const selectors[QUEUE_COUNT] = {"cpu", "opencl", "vulkan"};
    setenv("WEFT_PLUGIN_PATH", "", 1);
    new_context();
    for (size_t i = 0; i < QUEUE_COUNT; i++) {
        weft_status status = weft_queue_create(context, selectors[i], &queues[i]);
        if (status == WEFT_ERROR_NOT_FOUND)
            cr_skip_test("%s", weft_error_message());
        OK(status);
    }
    if (*find_device("cpu")->warning)
        cr_skip_test("%s", find_device("cpu")->warning);
}

/* Appends a decimal digit to each int, so that the result spells the order of the launches. */
static void append(weft_queue *queue, weft_buffer *buffer, int digit)
{
    const weft_kernel *kernel =
        make_kernel("kernel void append(global int *x, int digit)"
                    "{ size_t i = get_global_id(0); x[i] = x[i] * 10 + digit; }");
    OK(weft_queue_launch(queue, kernel, RANGE(weft_buffer_size(buffer) / sizeof(int)),
                         ARGS(weft_arg_buffer(buffer), weft_arg_int(digit)), NULL));
}

Test(backends, a_buffer_and_its_slice_go_through_every_backend)
{
    enum { INTS = 1000, FIRST = 333, COUNT = 101 };
    weft_queue *queues[QUEUE_COUNT];
    setenv("WEFT_LIMITS", "groups=3,group_items=64", 1);
    open_queues(queues);
    weft_buffer *whole = make_ints(INTS, 0), *slice = slice_ints(whole, FIRST, COUNT);
    append(queues[CPU], whole, 1);
    append(queues[OPENCL], slice, 2);
    append(queues[OPENCL], whole, 3);
    append(queues[VULKAN], slice, 4);
    append(queues[VULKAN], whole, 5);
    append(queues[CPU], slice, 6);
    for (int i = 0; i < INTS; i++) {
        int expected = i >= FIRST && i < FIRST + COUNT ? i * 1000000 + 123456 : i * 1000 + 135;
        cr_assert_eq(read_int(whole, i), expected, "element %d", i);
    }
}

Test(backends, new_buffers_are_zeros_and_survive_eviction)
{
    enum { INTS = 1 << 16, BUFFERS = 3 };
    weft_queue *queues[QUEUE_COUNT];
    setenv("WEFT_LIMITS", "memory_bytes=600000", 1);
    open_queues(queues);
    for (size_t backend = OPENCL; backend <= VULKAN; backend++) {
        weft_buffer *buffers[BUFFERS];
        for (int i = 0; i < BUFFERS; i++)
            buffers[i] = make_buffer(INTS * sizeof(int));
        for (int i = 0; i < 2 * BUFFERS; i++)
            append(queues[backend], buffers[i % BUFFERS], i + 1);
        for (int i = 0; i < BUFFERS; i++)
            for (size_t at = 0; at < INTS; at += INTS / 15)
                cr_assert_eq(read_int(buffers[i], at), 14 + 11 * i);
    }
}
