/* The sources behind gpu.h. */
#ifndef WEFT_COMMON_SOURCES_H
#define WEFT_COMMON_SOURCES_H

#include "plugins/common/gpu.h"

weft_status nvidia_sense(gpu_sensors *kept, const weft_device_description *device,
                         weft_sensor_sink *sink, weft_plugin_error *error);

/* Gives every sensor, and the processes, one reason. */
void gpu_report_nothing(weft_sensor_sink *sink, const char *reason);

/* ---- From linux.c and processes.c, or else from portable.c ---- */

/* Reads a GPU that NVML does not reach. */
void kernel_sense(gpu_sensors *kept, const char *address, weft_sensor_sink *sink);

/* False in a container with process ids of its own. */
bool processes_are_all_visible(void);

/* Lists one process, with its name if `is_visible`. */
void processes_report(weft_sensor_sink *sink, uint64_t id, bool is_visible, double memory_bytes);

#endif
