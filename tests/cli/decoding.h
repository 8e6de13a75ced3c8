/* Lets the tests of the formats state a whole result as one string. */
#ifndef TESTS_CLI_DECODING_H
#define TESTS_CLI_DECODING_H

#include "api/formats/format.h"

#include <criterion/criterion.h>

#define COUNT_OF(list) (sizeof(list) / sizeof *(list))

/* "float3", or "16" for a struct of that size. */
element element_named(const char *name);

block fixture(const char *name);
block block_of_text(const char *text);

/* "2x3: 0 1 2 3 4 5", without padding; a struct is shown as its 32-bit words. The text lasts until
 * the next call. */
const char *shown(const array *values);

/* Decodes and frees the file. Gives what shown() does, with " | NOTICE" after it if there is one,
 * or else "error: MESSAGE". */
const char *decoded(const format *type, block file, const char *element_name);

/* These must succeed. The first frees the file. */
array decode(const format *type, block file, const char *element_name);
block encode(const format *type, const array *values);

/* `expected` is a pattern for fnmatch(), which the whole text must match. */
void expect_text(const char *actual, const char *expected, const char *context);

/* A fixture, the element to read it as, and what decoded() gives. */
typedef struct decoding {
    const char *file;
    const char *element;
    const char *expected;
} decoding;

void expect_fixtures(const format *type, const decoding *cases, size_t count);

#endif
