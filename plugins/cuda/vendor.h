/* What only NVIDIA's libraries have, as tables of functions that are found at run time. */
#ifndef WEFT_CUDA_VENDOR_H
#define WEFT_CUDA_VENDOR_H

#include "platform/libraries.h"
#include "plugins/common/mirror/device.h"

#define TYPE(name, vendor, definition) typedef definition name;
#include "plugins/cuda/vendor.def"

typedef struct cublasContext *blas_handle;

enum {
#define CONSTANT(name, vendor, value) name = (value),
#define BLAS_CONSTANT(name, vendor, value) name = (value),
#include "plugins/cuda/vendor.def"
};

/* NOLINTBEGIN(bugprone-macro-parentheses): `name` is a declarator. */
struct vendor_driver {
#define DRIVER(name, symbol, ...) gpu_result (*name)(__VA_ARGS__);
#include "plugins/cuda/vendor.def"
};

typedef struct nvrtc_api {
#define COMPILER(name, symbol, ...) gpu_result (*name)(__VA_ARGS__);
#include "plugins/cuda/vendor.def"
} nvrtc_api;

typedef struct blas_api {
#define BLAS(name, symbol, ...) gpu_result (*name)(__VA_ARGS__);
#include "plugins/cuda/vendor.def"
} blas_api;
/* NOLINTEND(bugprone-macro-parentheses) */

/* A gpu_vendor's `start`. The driver's version is 12040 for CUDA 12.4. */
weft_status vendor_start(weft_plugin_driver *driver, weft_plugin_error *error);

/* The newest major version of the toolkit that suits a driver and a chip. */
int vendor_newest_major(int driver_version, int chip);

/* Finds the newest such release of one of its libraries. `pattern` makes its name from a
 * major version, except that in CUDA 11 it is `oldest`. */
bool vendor_find_library(const char *pattern, const char *oldest, int driver_version, int chip,
                         platform_library_file *file);

#endif
