/* What the rocm plugin adds to a device of common/mirror. */
#ifndef WEFT_ROCM_DEVICE_H
#define WEFT_ROCM_DEVICE_H

#include "plugins/rocm/compiler.h"

struct vendor_device {
    compiler compiler;
    uint32_t wave_items; /* 32 or 64. */
};

extern const gpu_vendor rocm_vendor;
extern const weft_plugin_bundler rocm_bundler;

/* Adds what a chip, such as "gfx90a", can do. */
void rocm_complete_target(weft_target *target, const char *chip_name, uint32_t wave_items);

#endif
