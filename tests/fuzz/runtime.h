/* The targets that reach inside libweft. */
#ifndef TESTS_FUZZ_RUNTIME_H
#define TESTS_FUZZ_RUNTIME_H

#include "tests/fuzz/target.h"

/* source.c */
void fuzz_preprocessor(const uint8_t *data, size_t bytes);
void fuzz_kernel(const uint8_t *data, size_t bytes);

/* objects.c */
void fuzz_cache(const uint8_t *data, size_t bytes);

/* bundle.c */
void fuzz_bundle(const uint8_t *data, size_t bytes);

#endif
