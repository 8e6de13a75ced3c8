/* What only AMD's runtime has, as a table of functions that are found at run time. */
#ifndef WEFT_ROCM_VENDOR_H
#define WEFT_ROCM_VENDOR_H

#include "platform/libraries.h"
#include "plugins/common/mirror/device.h"

/* Flags past INT_MAX are kept as the int with their bits. */
enum {
#define CONSTANT(name, vendor, value) name = (int)(value),
#include "plugins/rocm/vendor.def"
};

struct vendor_driver {
    platform_library_file file;
/* NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is a declarator. */
#define RUNTIME(name, symbol, result, ...) result (*name)(__VA_ARGS__);
#include "plugins/rocm/vendor.def"
    gpu_result (*properties)(void *properties, int device);
    size_t chip_offset; /* In those. */
};

/* HIP's version is 60342134 for 6.3.42134. */
static inline int vendor_major(int version)
{
    return version / 10000000;
}

static inline int vendor_minor(int version)
{
    return version / 100000 % 100;
}

/* A gpu_vendor's `start`. */
weft_status vendor_start(weft_plugin_driver *driver, weft_plugin_error *error);

/* Looks where ROCm is installed for a library with any of `names`, which end with NULL. */
bool vendor_find_library(const char *const *names, platform_library_file *file);

/* Finds HIP's runtime without loading it. */
bool vendor_find_runtime(platform_library_file *file);

/* Reads a device's chip with its modes, such as "gfx90a:sramecc+:xnack-". */
gpu_result vendor_read_chip(weft_plugin_device *device);

#endif
