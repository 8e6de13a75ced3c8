/* What the cuda plugin's tests share. Each test has its own process, and a scratch folder. */
#ifndef WEFT_TESTS_CUDA_FIXTURE_H
#define WEFT_TESTS_CUDA_FIXTURE_H

#include "tests/cuda/stand_in.h"

#include <criterion/criterion.h>

#define STAND_IN_DRIVER TEST_BUILD_DIR "/tests/cuda/.libs/driver.so"
#define STAND_IN_NVRTC TEST_BUILD_DIR "/tests/cuda/.libs/nvrtc.so"

#define COUNT_OF(array) (sizeof(array) / sizeof(array)[0])
#define OK(call) cr_assert_eq(call, WEFT_OK, "%s", weft_error_message())
#define CONTAINS(whole, part) cr_assert(strstr(whole, part), "'%s' is not in: %s", part, whole)
#define FAILS(call, status, words)                                                                 \
    do {                                                                                           \
        cr_assert_eq(call, status, "%s", weft_error_message());                                    \
        CONTAINS(weft_error_message(), words);                                                     \
    } while (0)

#define CUDA_SUITE(name) TestSuite(name, .init = set_up, .fini = tear_down, .timeout = 120)
void set_up(void);
void tear_down(void);

extern weft_context *context;
extern driver_controls *driver;
extern driver_api api; /* The stand-in's, as an application would call it. */

/* Loads the stand-in NVRTC. */
compiler_controls *compiler(void);

/* A path in the scratch folder, valid until the next call. */
const char *scratch(const char *name);

/* Replaces `context`. The kernel cache is in the scratch folder. */
void new_context(void);

/* Also checks that the context left nothing in the driver. */
void end_context(void);

const weft_device *find_device(const char *selector);
weft_queue *make_queue(const char *selector);
weft_buffer *make_buffer(const void *contents, size_t bytes);

/* Prepares to add 1 to each int of a buffer. `local` may be 0. */
weft_status prepare_increment(weft_queue *queue, weft_buffer *buffer, uint32_t local,
                              weft_launch **launch);

/* Prepares that on a new queue, and describes it. */
const weft_launch_info *describe_increment(const char *selector);

#endif
