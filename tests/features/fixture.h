/* The core's fixture, with a queue on one device and a record of what kernels print. */
#ifndef WEFT_TESTS_FEATURES_FIXTURE_H
#define WEFT_TESTS_FEATURES_FIXTURE_H

#include "tests/core/fixture.h"

extern weft_queue *queue;
extern weft_program *program;

/* All the text so far, and in how many pieces it came. */
extern char *printed;
extern size_t printed_bytes, printed_pieces;
void forget_printed(void);

/* Makes a context, `queue`, and `program` from a file of this folder. Skips the test if the machine
 * lacks the device. `limits` is for WEFT_LIMITS. */
void start(const char *device, const char *limits, const char *file);
void start_optimized(const char *device, const char *limits, const char *file,
                     const char *optimizations);

const weft_kernel *find(const char *name);

/* Runs a kernel of `program` to its end. */
weft_status run(const char *name, weft_range range, const weft_arg *args, size_t count);

weft_range grouped(uint64_t items, uint32_t group_items);

#define EXPECT_INTS(buffer, ...)                                                                   \
    expect_values(buffer, (const int[]){__VA_ARGS__}, COUNT_OF(((int[]){__VA_ARGS__})))
void expect_values(weft_buffer *buffer, const int *expected, size_t count);

/* "gpu" and "plain" are mocks with memory of their own. Real devices always split their ranges,
 * since the whole ones are the simpler case. */
#define ON_EVERY_DEVICE(suite, file, check)                                                        \
    ON_DEVICE(suite, reference, "", file, check)                                                   \
    ON_DEVICE(suite, gpu, "groups=3", file, check)                                                 \
    ON_DEVICE(suite, plain, "", file, check)                                                       \
    ON_DEVICE(suite, cpu, "", file, check)                                                         \
    ON_DEVICE(suite, opencl, "groups=3", file, check)                                              \
    ON_DEVICE(suite, vulkan, "groups=3", file, check)
#define ON_DEVICE(suite, device, limits, file, check)                                              \
    Test(suite, check##_on_##device)                                                               \
    {                                                                                              \
        start(#device, limits, file);                                                              \
        check();                                                                                   \
    }

#endif
