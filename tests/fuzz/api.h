/* The targets for what the programs read. */
#ifndef TESTS_FUZZ_API_H
#define TESTS_FUZZ_API_H

#include "tests/fuzz/target.h"

#include "api/pipeline/file.h"

/* A copy that ends at a fence. */
block fuzz_block(const uint8_t *data, size_t bytes);

/* Kernels that pipelines and jobs may name, compiled once. */
weft_program *fuzz_program(void);
weft_program *fuzz_library(void);

/* formats.c */
void fuzz_npy(const uint8_t *data, size_t bytes);
void fuzz_csv(const uint8_t *data, size_t bytes);

/* pipeline.c */
void fuzz_pipeline(const uint8_t *data, size_t bytes);

/* rest.c */
void fuzz_rest(const uint8_t *data, size_t bytes);

#endif
