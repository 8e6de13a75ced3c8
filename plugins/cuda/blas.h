/* cuBLAS, which serves the library's gemm and is what backs TensorCores. */
#ifndef WEFT_CUDA_BLAS_H
#define WEFT_CUDA_BLAS_H

#include "platform/libraries.h"
#include "plugins/cuda/vendor.h"

#include <pthread.h>

/* The cuBLAS of one device. */
typedef struct blas {
    platform_library_file file;
    pthread_mutex_t lock; /* For the rest. A handle takes one stream at a time. */
    bool is_usable;       /* It was found, and has not failed to start. */
    blas_api api;
    blas_handle handle; /* NULL until a product first needs it. */
} blas;

/* Chooses a library that suits the driver and the chip, without loading it. */
void blas_find(blas *found, int driver_version, int chip);

/* Call it with the device's context current. */
void blas_close(blas *closed);

/* These two are slots of weft_plugin. */
const char *gemm_library(weft_plugin_device *device, const weft_gemm *product);
weft_status gemm(weft_plugin_device *device, weft_plugin_queue *queue, const weft_gemm *product,
                 weft_plugin_error *error);

#endif
