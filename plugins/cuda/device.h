/* What the cuda plugin adds to a device of common/mirror. */
#ifndef WEFT_CUDA_DEVICE_H
#define WEFT_CUDA_DEVICE_H

#include "plugins/cuda/blas.h"
#include "plugins/cuda/compiler.h"

struct vendor_device {
    compiler compiler;
    blas blas;
    uint8_t uuid[16];
    gpu_context context; /* While it is open. */
};

extern const gpu_vendor cuda_vendor;
extern const weft_plugin_bundler cuda_bundler;

/* Adds what a chip, such as 90, can do. */
void cuda_complete_target(weft_target *target, uint32_t chip, bool has_managed_memory);

#endif
