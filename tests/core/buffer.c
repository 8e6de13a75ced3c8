/* Buffers, and how their contents move between devices. */
#include "tests/core/fixture.h"

#include <stdlib.h>
#include <string.h>

CORE_SUITE(buffer);

Test(buffer, starts_as_aligned_zeros)
{
    const size_t sizes[] = {0, 1, 1000, 2 << 20, (5 << 20) + 1};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        weft_buffer *buffer = make_buffer(sizes[i]);
        cr_assert_eq(weft_buffer_size(buffer), sizes[i]);
        void *memory = NULL;
        OK(weft_buffer_map(buffer, WEFT_ACCESS_READ_WRITE, &memory));
        cr_assert(memory && (uintptr_t)memory % 128 == 0);
        char *bytes = memory;
        cr_assert(!sizes[i] || (!bytes[0] && memcmp(bytes, bytes + 1, sizes[i] - 1) == 0));
        memset(bytes, 1, sizes[i]);
        weft_buffer_destroy(buffer);
    }
}

Test(buffer, bad_ranges_are_refused)
{
    weft_queue *queue = make_queue("gpu");
    weft_buffer *buffer = make_ints(4, 0), *made = buffer;
    char bytes[200] = {0};
    void *memory = NULL;
    FAILS(weft_buffer_create(context, SIZE_MAX, &made), WEFT_ERROR_MEMORY, "out of memory");
    cr_assert_null(made);
    FAILS(weft_buffer_slice(buffer, 8, 9, &made), WEFT_ERROR_ARGUMENT, "which has 16");
    FAILS(weft_buffer_slice(buffer, 8, SIZE_MAX, &made), WEFT_ERROR_ARGUMENT, "outside");
    FAILS(weft_buffer_read(buffer, 17, bytes, 0), WEFT_ERROR_ARGUMENT, "outside");
    FAILS(weft_buffer_write(buffer, 0, bytes, 17), WEFT_ERROR_ARGUMENT, "outside");
    FAILS(weft_buffer_map(buffer, WEFT_ACCESS_NONE, &memory), WEFT_ERROR_ARGUMENT, "mapped to");
    FAILS(weft_buffer_unmap(buffer), WEFT_ERROR_STATE, "not mapped");
    FAILS(weft_queue_fill(queue, buffer, 0, 16, bytes, 0, NULL), WEFT_ERROR_ARGUMENT, "1 to 128");
    FAILS(weft_queue_fill(queue, buffer, 0, 0, bytes, 129, NULL), WEFT_ERROR_ARGUMENT, "1 to 128");
    FAILS(weft_queue_fill(queue, buffer, 0, 16, bytes, 3, NULL), WEFT_ERROR_ARGUMENT, "multiple");
    FAILS(weft_queue_fill(queue, buffer, 4, 16, bytes, 4, NULL), WEFT_ERROR_ARGUMENT, "outside");
    FAILS(weft_queue_copy(queue, buffer, 0, make_buffer(4), 0, 8, NULL), WEFT_ERROR_ARGUMENT,
          "outside the source");
    FAILS(weft_queue_copy(queue, buffer, 0, slice_ints(buffer, 1, 2), 0, 8, NULL),
          WEFT_ERROR_ARGUMENT, "overlap");
    FAILS(weft_queue_fill(queue, slice_ints(make_buffer(32 << 20), 0, 1), 0, 4, bytes, 4, NULL),
          WEFT_ERROR_UNSUPPORTED, "at most 16777216");
    expect_ints(buffer, 0);
}

Test(buffer, only_stale_bytes_move)
{
    weft_buffer *from = make_ints(100, 0), *to = make_buffer(400);
    weft_launch *move = make_move(make_queue("gpu"), to, from);
    OK(weft_launch_run(move));
    OK(weft_launch_run(move));
    expect_ints(from, 0);
    cr_assert(gpu->uploaded == 800 && gpu->downloaded == 0);
    cr_assert_eq(read_int(to, 7), 7);
    cr_assert_eq(gpu->downloaded, 4);
    expect_ints(to, 0);
    cr_assert_eq(gpu->downloaded, 400);

    OK(weft_buffer_write(from, 8, &(int){-1}, 4));
    OK(weft_launch_run(move));
    cr_assert_eq(gpu->uploaded, 804);
    cr_assert_eq(read_int(to, 2), -1);
}

Test(buffer, follows_its_launches_across_devices)
{
    const char *const route[] = {"gpu:0", "gpu:1", "host", "plain", "gpu:0", "reference", "gpu:1"};
    weft_buffer *buffer = make_ints(50, 0);
    for (size_t i = 0; i < COUNT_OF(route); i++)
        OK(weft_launch_submit(make_add(make_queue(route[i]), buffer, 1 << i), NULL));
    expect_ints(buffer, 127);
    cr_assert_eq(host->uploaded + host->downloaded, 0);
}

Test(buffer, slices_share_contents_and_outlive_their_parent)
{
    weft_buffer *whole = make_ints(30, 0);
    weft_buffer *rest = slice_ints(whole, 10, 20);
    weft_buffer *parts[] = {slice_ints(whole, 0, 10), slice_ints(rest, 0, 10),
                            slice_ints(rest, 10, 10)};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        OK(weft_launch_submit(make_add(make_queue(every_device[i]), parts[i], 5), NULL));
    expect_ints(whole, 5);
    cr_assert(gpu->uploaded == 40 && plain->uploaded == 40);
    weft_buffer_destroy(whole);
    expect_ints(rest, 15);
}

Test(buffer, wrapped_memory_is_used_in_place_and_given_back)
{
    for (size_t i = 0; i < COUNT_OF(every_device); i++) {
        int values[] = {1, 2, 3, 4};
        weft_buffer *buffer = NULL;
        void *memory = NULL;
        OK(weft_buffer_wrap(context, values, sizeof values, &buffer));
        OK(weft_buffer_map(buffer, WEFT_ACCESS_READ, &memory));
        cr_assert_eq(memory, values);
        OK(weft_buffer_unmap(buffer));
        weft_buffer *slice = slice_ints(buffer, 0, 1);
        weft_launch *launch = make_add(make_queue(every_device[i]), buffer, 10);
        OK(weft_launch_submit(launch, NULL));
        weft_buffer_destroy(buffer);
        cr_assert(values[0] == 11 && values[3] == 14);
        FAILS(weft_launch_run(launch), WEFT_ERROR_STATE, "was destroyed");
        FAILS(weft_buffer_map(slice, WEFT_ACCESS_READ, &memory), WEFT_ERROR_STATE, "was destroyed");
    }
}

Test(buffer, the_end_of_a_context_gives_wrapped_memory_back)
{
    int value = 1;
    weft_buffer *buffer = NULL;
    OK(weft_buffer_wrap(context, &value, sizeof value, &buffer));
    OK(weft_launch_submit(make_add(make_queue("gpu"), buffer, 1), NULL));
    end_context();
    cr_assert_eq(value, 2);
}

Test(buffer, a_mapping_refuses_only_what_would_race)
{
    weft_queue *queue = make_queue("gpu");
    weft_buffer *whole = make_ints(8, 0), *low = slice_ints(whole, 0, 4);
    weft_launch *writer = make_add(queue, whole, 1),
                *reader = make_move(queue, make_buffer(16), low);
    void *memory = NULL;
    OK(weft_buffer_map(low, WEFT_ACCESS_READ, &memory));
    FAILS(weft_launch_run(writer), WEFT_ERROR_STATE, "writes is mapped");
    OK(weft_launch_run(reader));
    OK(weft_buffer_map(low, WEFT_ACCESS_WRITE, &memory));
    FAILS(weft_launch_submit(reader, NULL), WEFT_ERROR_STATE, "reads is mapped");
    OK(weft_launch_run(make_add(queue, slice_ints(whole, 4, 4), 100)));
    for (int i = 0; i < 4; i++)
        ((int *)memory)[i] += 100;
    OK(weft_buffer_unmap(low));
    FAILS(weft_launch_run(writer), WEFT_ERROR_STATE, "mapped");
    OK(weft_buffer_unmap(low));
    OK(weft_launch_run(writer));
    expect_ints(whole, 101);

    OK(weft_buffer_map(low, WEFT_ACCESS_WRITE, &memory));
    weft_buffer_destroy(low);
    OK(weft_launch_run(writer));
}

Test(buffer, fills_and_copies_stay_on_a_device_that_has_them)
{
    weft_queue *queue = make_queue("gpu");
    weft_buffer *a = make_buffer(400), *b = make_buffer(400);
    OK(weft_queue_fill(queue, a, 0, 400, &(int){7}, 4, NULL));
    OK(weft_queue_copy(queue, b, 40, a, 0, 80, NULL));
    OK(weft_queue_fill(queue, a, 400, 0, "x", 1, NULL));
    OK(weft_queue_finish(queue));
    cr_assert(gpu->fills == 1 && gpu->copies == 1 && gpu->uploaded + gpu->downloaded == 0);
    cr_assert(read_int(b, 9) == 0 && read_int(b, 10) == 7 && read_int(b, 30) == 0);
}

Test(buffer, a_long_fill_repeats_any_pattern)
{
    enum { BYTES = 127 * 1000 };
    static char got[BYTES + 2];
    char pattern[127];
    for (size_t i = 0; i < sizeof pattern; i++)
        pattern[i] = (char)(i + 1);
    weft_buffer *buffer = make_buffer(sizeof got);
    OK(weft_queue_fill(make_queue("host"), buffer, 1, BYTES, pattern, sizeof pattern, NULL));
    OK(weft_buffer_read(buffer, 0, got, sizeof got));
    cr_assert(got[0] == 0 && got[BYTES + 1] == 0 && memcmp(got + 1, pattern, sizeof pattern) == 0);
    cr_assert_eq(memcmp(got + 1, got + 1 + sizeof pattern, BYTES - sizeof pattern), 0);
}

static int next_random(unsigned *seed)
{
    *seed = *seed * 1664525 + 1013904223;
    return (int)(*seed >> 12);
}

/* Commands on overlapping ranges, from queues of every kind and with no waits between them, must
 * give what doing them one after another would. */
Test(buffer, random_commands_match_a_model)
{
    enum { INTS = 64, HALF = INTS / 2 };
    mock *shared = add_mock("shared");
    use_host_memory(shared);
    new_context();
    weft_queue *queues[] = {make_queue("gpu:0"), make_queue("gpu:0"), make_queue("gpu:1"),
                            make_queue("host"),  make_queue("plain"), make_queue("shared")};
    const weft_kernel *add = make_kernel(add_source);
    weft_buffer *buffer = make_buffer(INTS * sizeof(int));
    int model[INTS] = {0}, got[INTS];
    unsigned seed = 1;
    for (int step = 1; step <= 3000; step++) {
        weft_queue *queue = queues[next_random(&seed) % COUNT_OF(queues)];
        size_t count = 1 + next_random(&seed) % HALF,
               first = next_random(&seed) % (INTS - count + 1);
        size_t bytes = count * sizeof(int), offset = first * sizeof(int);
        size_t other = first >= count ? 0 : INTS - count;
        int action = next_random(&seed) % 10;
        gpu->refuses_transfers = next_random(&seed) % 4 == 0;
        if (action < 4) {
            weft_buffer *slice = slice_ints(buffer, first, count);
            OK(weft_queue_launch(queue, add, RANGE(count),
                                 ARGS(weft_arg_buffer(slice), weft_arg_int(step)), NULL));
            weft_buffer_destroy(slice);
            for (size_t i = 0; i < count; i++)
                model[first + i] += step;
        } else if (action < 6) {
            OK(weft_queue_fill(queue, buffer, offset, bytes, &step, sizeof step, NULL));
            for (size_t i = 0; i < count; i++)
                model[first + i] = step;
        } else if (action < 8 && (other == 0 || first + count <= other)) {
            OK(weft_queue_copy(queue, buffer, offset, buffer, other * sizeof(int), bytes, NULL));
            memcpy(model + first, model + other, bytes);
        } else if (action < 9) {
            OK(weft_buffer_write(buffer, offset, &step, sizeof step));
            model[first] = step;
        } else {
            OK(weft_buffer_read(buffer, offset, got, bytes));
            cr_assert_eq(memcmp(got, model + first, bytes), 0, "at step %d", step);
        }
    }
    for (size_t i = 0; i < COUNT_OF(queues); i++)
        OK(weft_queue_finish(queues[i]));
}
