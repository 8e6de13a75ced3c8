/* hiprtc, which turns HIP C++ into a code object that the runtime loads. */
#ifndef WEFT_ROCM_COMPILER_H
#define WEFT_ROCM_COMPILER_H

#include "platform/libraries.h"
#include "plugins/rocm/vendor.h"

/* The hiprtc for one chip. Several threads may compile at once. */
typedef struct compiler {
    platform_library_file file;
    const char *chip; /* With its modes. */
    int hip_version;
    pthread_mutex_t lock; /* For loading, which sets the rest. */
    compiler_api api;
    bool is_loaded;
} compiler;

/* Chooses the library that goes with a HIP runtime, without loading it. `chip` is not copied. */
weft_status compiler_find(compiler *found, const platform_library_file *runtime, int hip_version,
                          const char *chip, weft_plugin_error *error);

/* Does nothing if it is loaded already. */
weft_status compiler_load(compiler *used, weft_plugin_error *error);

/* The first call loads the library. A chip that it does not know is WEFT_ERROR_UNSUPPORTED. */
weft_status compiler_run(compiler *used, const char *source, image *output,
                         weft_plugin_error *error);

#endif
