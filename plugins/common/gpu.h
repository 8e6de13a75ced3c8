/* The sensors of a GPU, whichever API reaches it. They are found by its PCI address: through NVML
 * for NVIDIA's, and through the kernel's files for AMD's and Intel's. */
#ifndef WEFT_COMMON_GPU_H
#define WEFT_COMMON_GPU_H

#include "plugins/common/finding.h"

/* What is kept of one GPU between samples. It starts as zeros. */
typedef struct gpu_sensors {
    rate idleness, energy;
    struct nvidia_session *nvidia;
} gpu_sensors;

/* Does the work of a plugin's device_sense. It leaves unsaid the sensors that it has no source
 * for, and reads nothing in a follow-up. */
weft_status gpu_sense(gpu_sensors *kept, const weft_device_description *device,
                      weft_sensor_sink *sink, weft_plugin_error *error);

void gpu_sensors_close(gpu_sensors *kept);

/* Gives WEFT_ERROR_UNSUPPORTED and the reason if the system shows that HIP can reach no GPU. HIP is
 * large and gives one error for every cause, so ask this first. */
weft_status gpu_check_amd_driver(weft_plugin_error *error);

#endif
