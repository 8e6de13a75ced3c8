/* NVRTC, which turns CUDA C++ into an image that the driver loads. */
#ifndef WEFT_CUDA_COMPILER_H
#define WEFT_CUDA_COMPILER_H

#include "platform/libraries.h"
#include "plugins/common/mirror/program.h"
#include "plugins/cuda/vendor.h"

#include <pthread.h>

/* The NVRTC for one chip. Several threads may compile at once. */
typedef struct compiler {
    platform_library_file file;
    int chip; /* The compute capability, such as 90. */
    int driver_major;
    pthread_mutex_t lock; /* For loading, which sets the rest. */
    compiler_api shared;
    nvrtc_api api;
    int version; /* 1204 for 12.4. */
    int target;  /* `chip`, or the newest one before it that this NVRTC knows. 0 until loaded. */
} compiler;

/* Chooses a library that suits the driver and the chip, without loading it. If there is none, says
 * what to install. */
weft_status compiler_find(compiler *found, int driver_version, int chip, weft_plugin_error *error);

/* Does nothing if it is loaded already. */
weft_status compiler_load(compiler *used, weft_plugin_error *error);

/* The first call loads the library. The output is a cubin, or PTX. */
weft_status compiler_run(compiler *used, const char *source, image *output,
                         weft_plugin_error *error);

#endif
