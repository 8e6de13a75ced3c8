/* Checks of buffers: their sizes, the ways to reach them, and what a kernel may be passed. */
#include "api/conform/region.h"

#include <string.h>

static void sizes(check *self)
{
    static const size_t lengths[] = {0, 1, 2, 3, 5, 63, 255, 4097, 65537};
    for (const size_t *bytes = lengths; bytes < lengths + COUNT_OF(lengths); bytes++) {
        region to = region_bare(self, *bytes);
        region from = region_bare(self, *bytes);
        region_write(self, from, 0, *bytes);
        region_mix(self, to, from, 7);
        region_verify(self, to, "after a kernel wrote it");
        region_verify(self, from, "after a kernel read it");
    }
}

/* Larger than a staging buffer is likely to be. The kernels keep the whole of it on the device. */
static void large(check *self)
{
    enum { BYTES = (40 << 20) + 3, PART = 1001 };
    region all = region_create(self, BYTES);
    region first = region_slice(self, all, 0, PART);
    region last = region_slice(self, all, BYTES - PART, PART);
    region_mix(self, last, first, 1);
    region_copy(self, all, PART, all, BYTES / 2 + PART, BYTES / 2 - PART);
    region_mix(self, first, region_slice(self, all, BYTES / 2 - PART, PART), 2);
    region_verify(self, all, "after kernels at both ends and a copy of half of it");
}

/* Each round is likely to be given the memory that the last one dirtied. A large buffer is cleared
 * on the device, and a small one on the host. */
static void zeros(check *self)
{
    enum { PART = 1001, ROUNDS = 3 };
    region sink = region_create(self, PART);
    for (int round = 0; round < 2 * ROUNDS; round++) {
        region fresh = region_bare(self, round < ROUNDS ? 4099 : (1 << 20) + 1);
        region end = region_slice(self, fresh, fresh.bytes - PART, PART);
        region_mix(self, sink, end, 3);
        region_verify(self, sink, "after a kernel read a new buffer into it");
        region_fill(self, fresh, 100, 1000, 4);
        region_verify(self, fresh, "after a fill of part of a new buffer");
        region_fill(self, fresh, 0, fresh.bytes, 1);
        MUST(weft_queue_finish(self->queue));
        weft_buffer_destroy(end.buffer);
        weft_buffer_destroy(fresh.buffer);
    }
}

static void wrap(check *self)
{
    enum { BYTES = 1001, MARGIN = 131, TOTAL = BYTES + 2 * MARGIN };
    uint8_t *memory = check_random_bytes(self, TOTAL);
    uint8_t *expected = memcpy(check_allocate(self, TOTAL), memory, TOTAL);
    region wrapped = {.expected = expected + MARGIN, .bytes = BYTES};
    MUST(weft_buffer_wrap(self->context, memory + MARGIN, BYTES, &wrapped.buffer));
    wrapped.whole = wrapped.buffer;
    region from = region_create(self, BYTES);
    region_mix(self, wrapped, from, 1);
    region_verify(self, wrapped, "after a kernel wrote wrapped memory");

    void *mapped;
    MUST(weft_buffer_map(wrapped.buffer, WEFT_ACCESS_READ_WRITE, &mapped));
    EXPECT(mapped == memory + MARGIN, "mapping wrapped memory gave another address");
    memory[MARGIN + 500] = ++wrapped.expected[500];
    MUST(weft_buffer_unmap(wrapped.buffer));
    region_mix(self, wrapped, from, 2);
    weft_buffer_destroy(wrapped.buffer);
    EXPECT(memcmp(memory, expected, TOTAL) == 0,
           "destroying a wrapped buffer did not leave its final contents, and only those");
}

static void map(check *self)
{
    enum { BYTES = 777, START = 101, PART = 303 };
    region all = region_create(self, BYTES);
    region from = region_create(self, BYTES);
    region part = region_slice(self, all, START, PART);
    for (weft_access access = WEFT_ACCESS_READ; access <= WEFT_ACCESS_READ_WRITE; access++) {
        region_mix(self, all, from, access);
        void *mapped;
        MUST(weft_buffer_map(part.buffer, access, &mapped));
        EXPECT(!(access & WEFT_ACCESS_READ) || memcmp(mapped, part.expected, PART) == 0,
               "mapping a sub-buffer did not show what a queued kernel wrote");
        check_refused(self, weft_launch_run(region_prepare_mix(self, all, from, 0)),
                      WEFT_ERROR_STATE, "a kernel that writes a mapped buffer");
        if (access & WEFT_ACCESS_WRITE)
            memcpy(mapped, memcpy(part.expected, check_random_bytes(self, PART), PART), PART);
        MUST(weft_buffer_unmap(part.buffer));
        region_mix(self, all, from, 9);
        region_verify(self, all, "after part of it was mapped between two kernels");
    }
}

static void reads_and_writes(check *self)
{
    enum { BYTES = 300 };
    region all = region_create(self, BYTES);
    region from = region_create(self, BYTES);
    for (size_t offset = 0; offset < 8; offset++) {
        size_t bytes = 1 + 37 * offset;
        uint8_t part[BYTES];
        region_mix(self, all, from, 1);
        region_write(self, all, offset, bytes);
        region_mix(self, all, from, 2);
        MUST(weft_buffer_read(all.buffer, 7 - offset, part, bytes));
        EXPECT(memcmp(part, all.expected + 7 - offset, bytes) == 0,
               "a read of %zu bytes at offset %zu gave other bytes", bytes, 7 - offset);
    }
    region_verify(self, all, "after writes between kernels");
}

static void sub_buffers(check *self)
{
    static const size_t offsets[] = {0, 1, 2, 3, 4, 7, 13, 64, 255, 257, 4099};
    region to = region_create(self, 5000);
    region from = region_create(self, 5000);
    for (size_t index = 0; index < COUNT_OF(offsets); index++) {
        size_t bytes = 97 + index;
        size_t other = offsets[COUNT_OF(offsets) - 1 - index];
        region outer = region_slice(self, from, other, bytes + 1);
        region part = region_slice(self, to, offsets[index], bytes);
        region_mix(self, part, region_slice(self, outer, 1, bytes), 5);
        region_verify(self, part, "with sub-buffers at offsets %zu and %zu", offsets[index],
                      other + 1);
    }
}

/* Wide accesses must not assume more alignment than their type has. */
static void typed_sub_buffers(check *self)
{
    enum { ITEMS = 64, BYTES = ITEMS * 16 };
    const weft_kernel *kernel = check_kernel(self, "commands", "add_wide");
    region to = region_create(self, BYTES + 512);
    region from = region_create(self, BYTES + 512);
    for (size_t step = 1; step < 24; step += 5) {
        region vectors = region_slice(self, to, 16 * step, BYTES);
        region words = region_slice(self, from, 4 * step, BYTES);
        check_run(self, kernel, weft_range_1d(ITEMS), ARGS(region_arg(vectors), region_arg(words)));
        for (size_t index = 0; index < BYTES / 4; index++)
            region_words(vectors)[index] += region_words(words)[index];
        region_verify(self, vectors, "with uint4s at offset %zu and uints at offset %zu", 16 * step,
                      4 * step);
    }
}

static void run_aliased(check *self, region first, region second, uint32_t shift, const char *how)
{
    size_t count = second.bytes / 4;
    check_run(self, check_kernel(self, "commands", "alias"), weft_range_1d(count),
              ARGS(region_arg(first), region_arg(second), weft_arg_uint(shift)));
    uint32_t *a = region_words(first) + shift;
    uint32_t *b = region_words(second);
    for (size_t index = 0; index < count; index++) {
        a[index] += 1;
        b[index] *= 3;
        a[index] += b[index];
    }
    region_verify(self, first, "with %s", how);
    region_verify(self, second, "with %s", how);
}

static void aliases(check *self)
{
    enum { BYTES = 1024 };
    region all = region_create(self, 2 * BYTES);
    region low = region_slice(self, all, 0, BYTES);
    run_aliased(self, low, region_slice(self, all, BYTES, BYTES), 0, "both halves of one buffer");
    run_aliased(self, low, low, 0, "one buffer passed twice");
    run_aliased(self, all, region_slice(self, all, 12, BYTES), 3, "overlapping sub-buffers");
}

static void null_pointers(check *self)
{
    enum { ITEMS = 64 };
    const weft_kernel *kernel = check_kernel(self, "commands", "add_optional");
    region to = region_create(self, ITEMS * 4);
    region from = region_create(self, ITEMS * 4);
    weft_launch *launch = check_prepare(self, kernel, weft_range_1d(ITEMS),
                                        ARGS(region_arg(to), weft_arg_buffer(NULL)));
    for (int round = 0; round < 3; round++) {
        bool given = round == 1;
        MUST(weft_launch_set_arg(launch, 1, weft_arg_buffer(given ? from.buffer : NULL)));
        MUST(weft_launch_run(launch));
        for (size_t index = 0; index < ITEMS; index++)
            region_words(to)[index] += given ? region_words(from)[index] : 77;
        region_verify(self, to, "with %s", given ? "a buffer where null had been" : "null");
    }
}

static check on_peer(check *self)
{
    const weft_device *peer;
    if (weft_context_find_device(self->context, self->options->peer, &peer) != WEFT_OK)
        check_not_applicable(self, "there is no other device: %s", weft_error_message());
    if (peer == self->device)
        check_not_applicable(self, "the other device is this one");
    check_note(self, "with %s", peer->id);
    return check_on(self, peer->id);
}

static void moves(check *self)
{
    enum { BYTES = 3001 };
    check peer = on_peer(self);
    region first = region_create(self, BYTES);
    region second = region_create(self, BYTES);
    for (int round = 0; round < 3; round++) {
        region_mix(self, first, second, 1);
        region_mix(&peer, second, first, 2);
        region_mix(&peer, first, second, 3);
        region_copy(self, second, 5, first, 9, 1000);
        region_fill(&peer, first, 3, 90, 3);
    }
    region_mix(self, first, second, 4);
    region_verify(self, first, "after two devices took turns");
    region_verify(self, second, "after two devices took turns");
}

/* Neither device's part may be overwritten by the other's stale copy of it. */
static void shares(check *self)
{
    enum { HALF = 1501 };
    check peer = on_peer(self);
    region all = region_create(self, 2 * HALF);
    region from = region_create(self, HALF);
    region halves[2] = {region_slice(self, all, 0, HALF), region_slice(self, all, HALF, HALF)};
    for (int round = 0; round < 4; round++) {
        region_mix(self, halves[round / 2], from, 1);
        region_mix(&peer, halves[1 - round / 2], from, 2);
    }
    region_verify(self, all, "after two devices each wrote half");
}

const suite_entry memory_checks[] = {
    {"memory/sizes", sizes},
    {"memory/large", large},
    {"memory/zeros", zeros},
    {"memory/wrap", wrap},
    {"memory/map", map},
    {"memory/reads_and_writes", reads_and_writes},
    {"memory/sub_buffers", sub_buffers},
    {"memory/typed_sub_buffers", typed_sub_buffers},
    {"memory/aliases", aliases},
    {"memory/null", null_pointers},
    {"memory/moves_between_devices", moves},
    {"memory/shared_between_devices", shares},
    {"", NULL},
};
