/* Allocation, reads, writes, copies and fills, on each kind of memory. */
#include "fixture.h"

#include <stdlib.h>
#include <string.h>

TestSuite(memory, .timeout = TIMEOUT_SECONDS);

static uint32_t next_random(uint32_t *seed)
{
    *seed = *seed * 1664525 + 1013904223;
    return *seed >> 8;
}

static unsigned char *random_bytes(size_t count, uint32_t seed)
{
    unsigned char *bytes = malloc(count);
    for (size_t i = 0; i < count; i++)
        bytes[i] = next_random(&seed) >> 16;
    return bytes;
}

static void check_contents(weft_binding part, const void *expected)
{
    void *actual = malloc(part.bytes);
    OK(plugin->memory_read(device, &part, actual, &error));
    cr_assert(memcmp(actual, expected, part.bytes) == 0);
    free(actual);
}

/* Over two chunks of staging, at an odd place. Gives the number of submits that it took. */
static int round_trip(stand_in_kind kind, const char *disabled)
{
    enum { BYTES = (9 << 20) + 5, INSET = 3 };
    start(kind, disabled);
    weft_binding whole = allocate(BYTES), inner = part_of(whole, INSET, BYTES - 2 * INSET);
    unsigned char *outside = random_bytes(BYTES, 1), *inside = random_bytes(BYTES, 2);
    OK(plugin->memory_write(device, &whole, outside, &error));
    OK(plugin->memory_write(device, &inner, inside, &error));
    check_contents(inner, inside);
    memcpy(outside + INSET, inside, inner.bytes);
    check_contents(whole, outside);
    free(outside);
    free(inside);
    plugin->memory_free(device, whole.memory);
    finish();
    return stand_in->submits;
}

Test(memory, cached_memory_is_used_in_place)
{
    cr_assert(round_trip(STAND_IN_LAVAPIPE, "") == 0);
}

Test(memory, uncached_memory_is_written_in_place_and_read_by_copy)
{
    cr_assert(round_trip(STAND_IN_INTEGRATED, "") == 6);
}

Test(memory, discrete_memory_goes_through_the_copy_engine)
{
    cr_assert(round_trip(STAND_IN_DISCRETE, "") == 12 && stand_in->copy_engine_submits == 12);
}

Test(memory, copy_engine_can_be_disabled)
{
    cr_assert(round_trip(STAND_IN_DISCRETE, "transfer-queue") == 12 &&
              !stand_in->copy_engine_submits);
}

Test(memory, mapping_can_be_disabled)
{
    cr_assert(round_trip(STAND_IN_LAVAPIPE, "host-visible") == 12);
}

Test(memory, fills_and_copies_of_any_alignment)
{
    enum { BYTES = 40000 };
    start(STAND_IN_DISCRETE, "");
    weft_binding whole = allocate(BYTES);
    unsigned char *model = random_bytes(BYTES, 3), *pattern = random_bytes(4096, 4);
    OK(plugin->memory_write(device, &whole, model, &error));
    static const size_t sizes[] = {1, 2, 3, 4, 8, 12, 128, 2048};
    uint32_t seed = 5;
    for (int round = 0; round < 128; round++) {
        size_t size = sizes[round % COUNT_OF(sizes)], step = round & 8 ? 4 : 1;
        size_t count = step * (1 + next_random(&seed) % (round & 16 ? 2 : BYTES / 2 / size / step));
        weft_binding part = part_of(whole, step * (next_random(&seed) % 5000), count * size);
        OK(plugin->memory_fill(device, queue, &part, pattern + round, size, &error));
        for (size_t i = 0; i < part.bytes; i++)
            model[part.offset + i] = pattern[round + i % size];

        weft_binding from = part_of(whole, next_random(&seed) % 9000, 1 + next_random(&seed) % 999);
        weft_binding to = part_of(whole, 10000 + next_random(&seed) % 9000, from.bytes);
        OK(plugin->memory_copy(device, queue, &to, &from, &error));
        memcpy(model + to.offset, model + from.offset, to.bytes);
        if (round % 3 == 0) {
            OK(wait_for(queue));
            check_contents(whole, model);
        }
    }
    FAILS(plugin->memory_fill(device, queue, &whole, pattern, 4000, &error), WEFT_ERROR_UNSUPPORTED,
          "too long");
    OK(wait_for(queue));
    check_contents(whole, model);
    free(model);
    free(pattern);
    plugin->memory_free(device, whole.memory);
    finish();
}

/* Buffers come and go at random. Each holds its own number, which an overlap would spoil. */
Test(memory, thousands_of_buffers_share_a_few_allocations)
{
    enum { COUNT = 5000 };
    start(STAND_IN_LAVAPIPE, "");
    weft_binding *buffers = calloc(COUNT, sizeof *buffers);
    uint32_t seed = 6, words[2048];
    for (uint32_t round = 0; round < 5 * COUNT; round++) {
        bool is_last = round >= 4 * COUNT;
        uint32_t n = round < COUNT || is_last ? round % COUNT : next_random(&seed) % COUNT;
        for (size_t i = 0; i < COUNT_OF(words); i++)
            words[i] = n;
        if (buffers[n].memory) {
            uint32_t actual[COUNT_OF(words)];
            if (plugin->memory_read(device, &buffers[n], actual, &error) != WEFT_OK ||
                memcmp(actual, words, buffers[n].bytes) != 0)
                cr_assert_fail("buffer %u changed", n);
            plugin->memory_free(device, buffers[n].memory);
        }
        buffers[n].bytes = 1 + next_random(&seed) % sizeof words;
        if (!is_last && (plugin->memory_allocate(device, buffers[n].bytes, &buffers[n].memory,
                                                 &error) != WEFT_OK ||
                         plugin->memory_write(device, &buffers[n], words, &error) != WEFT_OK))
            cr_assert_fail("%s", error.message);
    }
    free(buffers);
    int allocations = stand_in->allocations;
    cr_assert(allocations <= 5, "%d", allocations);
    for (int i = 0; i < 10; i++)
        plugin->memory_free(device, allocate(1 << 20).memory);
    cr_assert(stand_in->allocations == allocations);
    finish();
}

/* Allocates until the device refuses, frees it all, and gives the total. */
static uint64_t exhaust(uint64_t bytes, const char *reason)
{
    weft_plugin_memory *held[512];
    size_t count = 0;
    weft_status status;
    while ((status = plugin->memory_allocate(device, bytes, &held[count], &error)) == WEFT_OK)
        cr_assert(++count < COUNT_OF(held));
    FAILS(status, WEFT_ERROR_MEMORY, reason);
    for (size_t i = 0; i < count; i++)
        plugin->memory_free(device, held[i]);
    return count * bytes;
}

Test(memory, all_of_a_discrete_gpu_can_be_had_and_no_more)
{
    start(STAND_IN_DISCRETE, "");
    cr_assert(exhaust(1 << 20, "cannot allocate 1048576 bytes: the device is out of memory") ==
              STAND_IN_OWN_BYTES);
    cr_assert(exhaust(STAND_IN_OWN_BYTES, "out of memory") == STAND_IN_OWN_BYTES);
    finish();
}

Test(memory, small_buffers_keep_out_of_a_large_empty_block)
{
    start(STAND_IN_DISCRETE, "");
    weft_binding first = allocate(1);
    plugin->memory_free(device, allocate(STAND_IN_OWN_BYTES / 2).memory);
    weft_binding second = allocate(1);
    plugin->memory_free(device, allocate(STAND_IN_OWN_BYTES / 4 * 3).memory);
    plugin->memory_free(device, first.memory);
    plugin->memory_free(device, second.memory);
    finish();
}

Test(memory, integrated_gpu_goes_on_into_system_memory)
{
    start(STAND_IN_INTEGRATED, "");
    cr_assert(exhaust(32 << 20, "out of memory") == STAND_IN_OWN_BYTES + STAND_IN_SYSTEM_BYTES);
    finish();
}

Test(memory, host_and_kernels_share_unified_memory)
{
    start(STAND_IN_INTEGRATED, "");
    weft_binding buffer = {.bytes = 256};
    void *host;
    OK(plugin->memory_allocate_unified(device, buffer.bytes, &buffer.memory, &host, &error));
    weft_plugin_kernel *kernel = compile(1, 8, STEP_BODY);
    uint32_t *words = host, expected = 0;
    for (uint32_t step = 0; step < 3; step++) {
        words[63] = expected = 100 + step;
        OK(launch_step(queue, kernel, buffer, step, &expected));
        OK(wait_for(queue));
        cr_assert(words[63] == expected);
    }
    plugin->kernel_destroy(device, kernel);
    plugin->memory_free(device, buffer.memory);
    finish();
}
