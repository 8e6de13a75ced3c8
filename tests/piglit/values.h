/* The arguments of a piglit case, and the comparison of a result with what the case expects. */
#ifndef TESTS_PIGLIT_VALUES_H
#define TESTS_PIGLIT_VALUES_H

#include "tests/piglit/suite.h"

typedef struct values {
    size_t index; /* Of the kernel's parameter. */
    bool is_output, is_buffer;
    weft_type type;
    size_t lanes;
    size_t count;        /* Of scalars. The padding of a 3-element vector is not one. */
    size_t bytes;        /* With padding. */
    unsigned char *data; /* NULL for local memory or a null pointer. */
    double tolerance;
    bool is_tolerance_in_ulp;
} values;

typedef LIST(values) values_list;

values_list read_arguments(arena *memory, const test_case *test);

/* Says what is wrong with `result`, or gives NULL. `expected` is one of `arguments`. Adds the
 * number of elements that were not judged to `unjudged`. */
const char *judge_output(arena *memory, const test_case *test, const values_list *arguments,
                         const values *expected, const unsigned char *result, size_t *unjudged);

#endif
