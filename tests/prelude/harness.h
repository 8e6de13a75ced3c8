/* What the tests of the built-ins share: random numbers, and running an expression on a device. */
#ifndef WEFT_TESTS_PRELUDE_HARNESS_H
#define WEFT_TESTS_PRELUDE_HARNESS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof(array)[0])

uint64_t random_bits(uint64_t *state);

/* Arrays of `count` values of `type`, but for `n`, which holds ints. */
typedef struct columns {
    const char *type;
    size_t type_bytes;
    size_t count;
    void *x, *y, *z, *n, *result;
} columns;

columns columns_create(const char *type, size_t type_bytes, size_t count);
void columns_destroy(columns *data);

/* Skips the test if this build cannot compile for the device. */
void device_open(const char *selector);
void device_close(void);

/* Sets each result to an expression of x, y, z and n. It may also use the variables `other` and
 * `whole`, of `type` and int, and the names `type`, `type2`, `type3` and `type4`. */
void device_evaluate(const char *expression, const columns *data);

/* Says whether the finished IR of such an expression contains `word`. */
bool device_code_has(const char *expression, const char *type, const char *word);

#endif
