/* The processors and the memory that this process may use, and their sensors. */
#ifndef WEFT_CPU_SENSORS_H
#define WEFT_CPU_SENSORS_H

#include "plugins/common/finding.h"

/* The fewer of what affinity and the quota allow. `root` is as in cgroup.h. */
uint32_t cpu_usable_processors(const char *root);
uint64_t cpu_usable_memory_bytes(void);

enum { CPU_MAX_PACKAGES = 32 };

/* What is kept between samples. It starts as zeros. */
typedef struct cpu_sensors {
    rate machine_work, group_work, quota_throttling, heat_throttling, energy;
    struct {
        double last, wrapped; /* Microjoules: as last read, and lost to the counter's wrapping. */
    } packages[CPU_MAX_PACKAGES];
} cpu_sensors;

/* `now` is in seconds, on a monotonic clock. */
void cpu_sense(cpu_sensors *kept, double now, weft_sensor_sink *sink);

#endif
