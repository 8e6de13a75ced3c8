/* The sources behind gpu.h that only Linux has. */
#ifndef WEFT_COMMON_LINUX_H
#define WEFT_COMMON_LINUX_H

#include "plugins/common/files.h"
#include "plugins/common/sources.h"

/* A GPU, as the kernel shows it. */
typedef struct pci_gpu {
    const char *address;
    file_path folder; /* In /sys/bus/pci/devices. */
    file_path hwmon;  /* The driver's folder in that. It need not exist. */
} pci_gpu;

void amd_sense(const pci_gpu *gpu, weft_sensor_sink *sink);

/* `now` is in seconds. */
void i915_sense(gpu_sensors *kept, const pci_gpu *gpu, double now, weft_sensor_sink *sink);
void xe_sense(gpu_sensors *kept, const pci_gpu *gpu, double now, weft_sensor_sink *sink);

/* Lists the processes that hold one of the GPU's DRM nodes open. */
void processes_list(const pci_gpu *gpu, weft_sensor_sink *sink);

#endif
