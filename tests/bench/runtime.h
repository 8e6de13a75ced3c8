/* The ways to run a workload. Each run has a process to itself, which a failure ends. */
#ifndef WEFT_BENCH_RUNTIME_H
#define WEFT_BENCH_RUNTIME_H

#include "workloads.h"

typedef struct runtime {
    /* Compiles the kernel, with one compiler flag, and makes its buffers. */
    void *(*prepare)(const workload *prepared, const char *source, const char *flag);
    /* Launches and waits. */
    void (*launch)(void *run);
    void (*read)(void *run, size_t index, void *to, size_t bytes);
} runtime;

/* Weft on $WEFT_DEVICE, the CPU device of the driver that $OCL_ICD_VENDORS names, and the first
 * GPU of CUDA's driver. */
extern const runtime weft_runtime, opencl_runtime, cuda_runtime;

/* Names the CPU device's platform, in text from malloc(); NULL if there is no such device. */
char *opencl_describe(void);

/* Prepares a run, launches it once and verifies its outputs. */
void *runtime_start(const runtime *self, const workload *prepared, const char *id_type);

#endif
