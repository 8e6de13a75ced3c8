/* What the benchmark runs. To add a workload, put its kernel in kernels/, and a row and a plain C
 * version in workloads.c. */
#ifndef WEFT_BENCH_WORKLOADS_H
#define WEFT_BENCH_WORKLOADS_H

#include <stdbool.h>
#include <stddef.h>

#define KERNEL_FOLDER TEST_SOURCE_DIR "/tests/bench/kernels"

typedef enum argument_kind {
    ARGUMENT_NONE, /* Ends the list. */
    ARGUMENT_INT,
    ARGUMENT_FLOAT,
    ARGUMENT_LOCAL,
    /* The rest are buffers. Inputs are random, and outputs start as zeros. */
    ARGUMENT_FLOATS_IN,
    ARGUMENT_BYTES_IN,
    ARGUMENT_FLOATS_OUT,
    ARGUMENT_UINTS_OUT
} argument_kind;

typedef struct argument {
    argument_kind kind;
    size_t bytes;
    int integer;
    float real;
    float low, high; /* The range of random floats. */
    void *data;      /* Once prepared: an input, or what an output should become. */
} argument;

enum { MAX_ARGUMENTS = 8 };

typedef struct workload {
    const char *name;
    const char *kernel; /* Also its file's name. The source calls the type of its ids ID. */
    double target;      /* The least speed, as a multiple of the faster peer's; or 0. */
    size_t global[2];   /* The second is 0 in one dimension. */
    size_t local[2];    /* Zeros leave the choice to each runtime. */
    void (*compute)(const argument *arguments);
    argument arguments[MAX_ARGUMENTS + 1];
    double tolerance; /* Of an element, as a fraction of 1 + its size. */
    double outliers;  /* The fraction of elements that may be further off. */
} workload;

/* Ends with one that has no name. The first is also what the start-up figures run. */
extern const workload workloads[];

/* Gives a copy whose buffers have their data. */
workload workload_prepare(const workload *original);
void workload_release(workload *prepared);

/* Compares a contender's output with plain C's, and says what is wrong on standard error. */
bool workload_verify(const workload *prepared, size_t index, const void *output);

#endif
