/* Buffers whose contents are known. A check does to `expected` in C what it asks the device to do
 * to `buffer`, and region_verify() then compares the two and the guard bytes on both sides. */
#ifndef API_CONFORM_REGION_H
#define API_CONFORM_REGION_H

#include "api/conform/check.h"

typedef struct region {
    weft_buffer *buffer;
    uint8_t *expected;
    size_t bytes;
    /* The buffer that it is part of, which is what is compared. */
    weft_buffer *whole;
    size_t offset;
} region;

/* Random bytes between random guards. */
region region_create(check *self, size_t bytes);

/* The same with a copy of `contents`. */
region region_from(check *self, const void *contents, size_t bytes);

/* A whole buffer, without guards, that is expected to hold zeros. */
region region_bare(check *self, size_t bytes);

region region_slice(check *self, region parent, size_t offset, size_t bytes);

static inline uint32_t *region_words(region words)
{
    return (uint32_t *)words.expected;
}

static inline weft_arg region_arg(region passed)
{
    return weft_arg_buffer(passed.buffer);
}

/* `when` is a pattern that says what has just been done. */
PRINTF_LIKE(3) void region_verify(check *self, region judged, const char *when, ...);

/* Mixing changes each byte of `to` in a way that depends on the byte of `from`, on `key`, and on
 * the order of the mixings. The first call prepares it, the second expects it, and the third does
 * both and queues it. */
weft_launch *region_prepare_mix(check *self, region to, region from, uint8_t key);
void region_expect_mix(region to, region from, uint8_t key);
void region_mix(check *self, region to, region from, uint8_t key);

/* Queues a launch that takes a while and changes every word, and expects its result. */
void region_churn(check *self, region words, weft_event **event);

/* Queue a command and expect its result. */
void region_copy(check *self, region to, size_t to_offset, region from, size_t from_offset,
                 size_t bytes);
void region_fill(check *self, region to, size_t offset, size_t bytes, size_t pattern_bytes);

/* Writes new random bytes from the host. */
void region_write(check *self, region to, size_t offset, size_t bytes);

#endif
