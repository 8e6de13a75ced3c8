/* What the benchmark runs. To add a workload, put its kernel in kernels/, and a row and a plain C
 * version in everyday.c. */
#ifndef WEFT_BENCH_WORKLOADS_H
#define WEFT_BENCH_WORKLOADS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define KERNEL_FOLDER TEST_SOURCE_DIR "/tests/bench/kernels"
#define CUDA_KERNEL_FOLDER TEST_SOURCE_DIR "/tests/bench/cuda"

typedef enum argument_kind {
    ARGUMENT_NONE, /* Ends the list. */
    ARGUMENT_INT,
    ARGUMENT_FLOAT,
    ARGUMENT_LOCAL,
    /* The rest are buffers. Inputs are random, and outputs start as zeros. */
    ARGUMENT_FLOATS_IN,
    ARGUMENT_BYTES_IN,
    ARGUMENT_UINTS_IN,
    ARGUMENT_RISING_IN, /* The running sum of such numbers. */
    ARGUMENT_FLOATS_OUT,
    ARGUMENT_BYTES_OUT,
    ARGUMENT_UINTS_OUT
} argument_kind;

typedef struct argument {
    argument_kind kind;
    size_t bytes;
    int integer;
    float real;
    float low, high; /* The range of random floats. */
    uint32_t below;  /* The end of that of random integers. */
    void *data;      /* Once prepared: an input, or what an output should become. */
} argument;

/* clang-format off */
#define INT(value)              {ARGUMENT_INT, .integer = (value)}
#define FLOAT(value)            {ARGUMENT_FLOAT, .real = (value)}
#define LOCAL_WORDS(count)      {ARGUMENT_LOCAL, .bytes = sizeof(uint32_t) * (count)}
#define FLOATS(count, from, to) {ARGUMENT_FLOATS_IN, sizeof(float) * (count), .low = (from), .high = (to)}
#define BYTES(count)            {ARGUMENT_BYTES_IN, .bytes = (count)}
#define UINTS(count, limit)     {ARGUMENT_UINTS_IN, sizeof(uint32_t) * (count), .below = (limit)}
#define RISING(count, limit)    {ARGUMENT_RISING_IN, sizeof(uint32_t) * (count), .below = (limit)}
#define BYTES_OUT(count)        {ARGUMENT_BYTES_OUT, .bytes = (count)}
#define FLOATS_OUT(count)       {ARGUMENT_FLOATS_OUT, .bytes = sizeof(float) * (count)}
#define UINTS_OUT(count)        {ARGUMENT_UINTS_OUT, .bytes = sizeof(uint32_t) * (count)}
/* clang-format on */

static inline size_t argument_words(const argument *buffer)
{
    return buffer->bytes / sizeof(uint32_t);
}

enum { MAX_ARGUMENTS = 8 };

typedef struct workload {
    const char *name;
    const char *kernel; /* Also its file's name. The source calls the type of its ids ID. */
    double target;      /* The least speed, as a multiple of the faster peer's; 0 for 0.9. */
    size_t global[3];   /* Unused dimensions are 0. */
    size_t local[3];    /* Zeros leave the choice to each runtime. */
    void (*compute)(const argument *arguments);
    argument arguments[MAX_ARGUMENTS + 1];
    double tolerance; /* Of an element, as a fraction of 1 + its size. */
    double outliers;  /* The fraction of elements that may be further off. */
    /* If not NULL, the kernels to run, ending with NULL. Each takes the output of the one before
     * and its own, which are all as long as the two arguments. Weft runs them as a pipeline. */
    const char *const *stages;
} workload;

/* Each list ends with one that has no name. workloads[0] is also what the start-up figures run. */
extern const workload workloads[], everyday_workloads[];

extern const char *const five_stages[];
float five_stages_of(float x);

static inline unsigned workload_dimensions(const workload *self)
{
    return self->global[2] ? 3 : self->global[1] ? 2 : 1;
}

/* Gives a copy whose buffers have their data. */
workload workload_prepare(const workload *original);
void workload_release(workload *prepared);

/* Compares a contender's output with plain C's, and says what is wrong on standard error. */
bool workload_verify(const workload *prepared, size_t index, const void *output);

#endif
