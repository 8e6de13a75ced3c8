/* Calls routines on arrays that the test sees as doubles, whatever their type. */
#ifndef WEFT_TESTS_LIBRARY_SUPPORT_H
#define WEFT_TESTS_LIBRARY_SUPPORT_H

#include "platform/system.h"
#include <weft/weft.h>

#include <criterion/criterion.h>

#define MUST(call) cr_assert_eq(call, WEFT_OK, "%s", weft_error_message())
#define COUNT_OF(array) (sizeof(array) / sizeof(array)[0])

/* The library on one device. It owns the arrays that are made with it. */
typedef struct rig {
    const char *device;
    weft_context *context;
    weft_program *library;
    weft_queue *queue;
    /* Whether to try every type and size. Compiling is slow on opencl and vulkan, so there it takes
     * WEFT_TEST_SWEEP, which `make check-library` sets. */
    bool is_thorough;
    uint64_t seed;
    struct array *arrays;
} rig;

/* Skips the test if the device is not there. */
rig rig_open(const char *device);
void rig_close(rig *r);

/* Starts the body of a test that runs on one device, or on each backend, and has `rig *r`. */
#define TEST_ON(device, suite, name)                                                               \
    static void suite##_##name(rig *r);                                                            \
    DEFINE_TEST_ON(device, suite, name)                                                            \
    static void suite##_##name(rig *r)
#define TEST_ON_EACH_DEVICE(suite, name)                                                           \
    static void suite##_##name(rig *r);                                                            \
    DEFINE_TEST_ON(cpu, suite, name)                                                               \
    DEFINE_TEST_ON(reference, suite, name)                                                         \
    DEFINE_TEST_ON(opencl, suite, name)                                                            \
    DEFINE_TEST_ON(vulkan, suite, name)                                                            \
    static void suite##_##name(rig *r)
#define DEFINE_TEST_ON(device, suite, name)                                                        \
    Test(suite, name##_on_##device)                                                                \
    {                                                                                              \
        rig opened = rig_open(#device);                                                            \
        suite##_##name(&opened);                                                                   \
        rig_close(&opened);                                                                        \
    }

bool rig_is(const rig *r, const char *device);
const weft_kernel *rig_find(const rig *r, const char *routine);

/* Whether the device has the features that a routine needs. */
bool rig_can_run(const rig *r, const char *routine);

/* From `low` up to `high`, the same on every run. */
double rig_random(rig *r, double low, double high);

typedef struct array {
    struct array *next;
    weft_buffer *buffer;
    weft_type type;
    size_t length;  /* In scalars. */
    double *values; /* Exactly what the buffer held when it was made or last read. */
    unsigned char *memory;
} array;

/* The values are rounded to the type. */
array *array_of(rig *r, weft_type type, const double *values, size_t length);
array *array_random(rig *r, weft_type type, size_t length, double low, double high);

/* For an output: NaNs, or integers with all bits set. */
array *array_unset(rig *r, weft_type type, size_t length);

/* Fetches `values`, and checks that nothing was written just outside the buffer. */
const double *array_read(array *fetched);

static inline weft_arg array_arg(const array *passed)
{
    return weft_arg_buffer(passed->buffer);
}

/* The nearest value of a floating type, or a whole number that is wrapped to an integer type. */
double round_to(weft_type type, double value);

/* The distance from 1 to the next value of a floating type; 0 for integers. */
double epsilon_of(weft_type type);

/* Launches a routine and waits for it. */
weft_status rig_call(rig *r, const char *routine, const weft_arg *args, size_t count);
#define TRY_ROUTINE(r, routine, ...)                                                               \
    rig_call(r, routine, (weft_arg[]){__VA_ARGS__}, COUNT_OF(((weft_arg[]){__VA_ARGS__})))
#define RUN_ROUTINE(r, routine, ...) MUST(TRY_ROUTINE(r, routine, __VA_ARGS__))

/* Asserts that the call failed with WEFT_ERROR_ARGUMENT, and with `part` in its message. */
void expect_refusal(weft_status status, const char *part);

/* Reads the array, and asserts that each value is within `tolerance` of what is expected. A NaN
 * matches a NaN, and an infinity itself. `what` is a format that names the case. */
PLATFORM_PRINTF(4, 5)
void expect_values(array *got, const double *expected, double tolerance, const char *what, ...);

#endif
