/* Keeps a host copy of each buffer, and models the commands of kernels/commands.cl on it. */
#include "api/conform/region.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { GUARD_BYTES = 256, GROUP_ITEMS = 64, CHURN_ROUNDS = 500 };

region region_bare(check *self, size_t bytes)
{
    region made = {.expected = check_allocate(self, bytes), .bytes = bytes};
    MUST(weft_buffer_create(self->context, bytes, &made.buffer));
    made.whole = made.buffer;
    return made;
}

region region_slice(check *self, region parent, size_t offset, size_t bytes)
{
    region made = {NULL, parent.expected + offset, bytes, parent.whole, parent.offset + offset};
    MUST(weft_buffer_slice(parent.buffer, offset, bytes, &made.buffer));
    return made;
}

void region_write(check *self, region to, size_t offset, size_t bytes)
{
    memcpy(to.expected + offset, check_random_bytes(self, bytes), bytes);
    MUST(weft_buffer_write(to.buffer, offset, to.expected + offset, bytes));
}

/* The runtime moves only the bytes that a command uses. Copying the whole buffer on the device
 * brings the guards there too, and later shows what has become of them. */
static weft_buffer *copy_on_device(check *self, weft_buffer *whole)
{
    size_t bytes = weft_buffer_size(whole);
    weft_buffer *copy;
    MUST(weft_buffer_create(self->context, bytes, &copy));
    MUST(weft_queue_copy(self->queue, copy, 0, whole, 0, bytes, NULL));
    return copy;
}

region region_create(check *self, size_t bytes)
{
    region whole = region_bare(self, (bytes / GUARD_BYTES + 3) * GUARD_BYTES);
    region_write(self, whole, 0, whole.bytes);
    weft_buffer_destroy(copy_on_device(self, whole.buffer));
    return region_slice(self, whole, GUARD_BYTES, bytes);
}

region region_from(check *self, const void *contents, size_t bytes)
{
    region made = region_create(self, bytes);
    memcpy(made.expected, contents, bytes);
    MUST(weft_buffer_write(made.buffer, 0, contents, bytes));
    return made;
}

static void expect_contents(check *self, region judged, weft_buffer *whole, const char *occasion,
                            const char *remark)
{
    size_t bytes = weft_buffer_size(whole);
    const uint8_t *expected = judged.expected - judged.offset;
    void *mapped;
    MUST(weft_buffer_map(whole, WEFT_ACCESS_READ, &mapped));
    const uint8_t *actual = mapped;
    if (memcmp(actual, expected, bytes) != 0) {
        size_t index = 0;
        while (actual[index] == expected[index])
            index++;
        check_fail(self, "%s, byte %td of a buffer of %zu%s is 0x%02x, not 0x%02x%s", occasion,
                   (ptrdiff_t)(index - judged.offset), judged.bytes,
                   index - judged.offset < judged.bytes ? "" : ", which is outside it,",
                   actual[index], expected[index], remark);
    }
    MUST(weft_buffer_unmap(whole));
}

void region_verify(check *self, region judged, const char *when, ...)
{
    char occasion[256];
    va_list values;
    va_start(values, when);
    vsnprintf(occasion, sizeof occasion, when, values);
    va_end(values);
    expect_contents(self, judged, judged.whole, occasion, "");
    weft_buffer *copy = copy_on_device(self, judged.whole);
    expect_contents(self, judged, copy, occasion, ", in a copy made on the device");
    weft_buffer_destroy(copy);
}

weft_launch *region_prepare_mix(check *self, region to, region from, uint8_t key)
{
    if (!self->mix)
        self->mix = check_kernel(self, "commands", "mix_bytes");
    return check_prepare(
        self, self->mix, range_in_groups(to.bytes / GROUP_ITEMS + 1, GROUP_ITEMS),
        ARGS(region_arg(to), region_arg(from), weft_arg_uint(key), weft_arg_uint(to.bytes)));
}

void region_expect_mix(region to, region from, uint8_t key)
{
    for (size_t index = 0; index < to.bytes; index++)
        to.expected[index] = (to.expected[index] * 5 + from.expected[index] * 2) ^ key;
}

static void submit_once(check *self, weft_launch *launch, weft_event **event)
{
    MUST(weft_launch_submit(launch, event));
    weft_launch_destroy(launch);
}

void region_mix(check *self, region to, region from, uint8_t key)
{
    submit_once(self, region_prepare_mix(self, to, from, key), NULL);
    region_expect_mix(to, from, key);
}

void region_churn(check *self, region words, weft_event **event)
{
    size_t count = words.bytes / sizeof(uint32_t);
    submit_once(self,
                check_prepare(self, check_kernel(self, "commands", "churn"), weft_range_1d(count),
                              ARGS(region_arg(words), weft_arg_uint(CHURN_ROUNDS))),
                event);
    for (uint32_t *word = region_words(words); word < region_words(words) + count; word++)
        for (uint32_t round = 0; round < CHURN_ROUNDS; round++)
            *word = (*word ^ *word >> 15) * 0x2c1b3c6d + round;
}

void region_copy(check *self, region to, size_t to_offset, region from, size_t from_offset,
                 size_t bytes)
{
    MUST(weft_queue_copy(self->queue, to.buffer, to_offset, from.buffer, from_offset, bytes, NULL));
    memcpy(to.expected + to_offset, from.expected + from_offset, bytes);
}

void region_fill(check *self, region to, size_t offset, size_t bytes, size_t pattern_bytes)
{
    const uint8_t *pattern = check_random_bytes(self, pattern_bytes);
    MUST(weft_queue_fill(self->queue, to.buffer, offset, bytes, pattern, pattern_bytes, NULL));
    for (size_t index = 0; index < bytes; index++)
        to.expected[offset + index] = pattern[index % pattern_bytes];
}
