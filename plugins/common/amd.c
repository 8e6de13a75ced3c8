/* The amdgpu driver's sensors. The units are those of the kernel's Documentation/gpu/amdgpu. */
#include "plugins/common/linux.h"

#include <errno.h>
#include <string.h>

/* gpu_metrics is a C struct whose header is its size in two bytes, a format and a revision. These
 * ones end their first part with a mask of throttling causes that is the same on every chip. */
static size_t find_throttle_mask(const uint8_t *table)
{
    int format = table[2], revision = table[3];
    return format == 1 && revision == 3                    ? 112
           : format == 2 && revision >= 2 && revision <= 4 ? 120
                                                           : 0;
}

/* RDNA 3 and 4 name the hot spot as a cause even when it is cold, so that one counts only near its
 * limit. */
static uint64_t drop_false_causes(const pci_gpu *gpu, uint64_t causes)
{
    enum { HOT_SPOT_BIT = 36, NEAR_MILLIDEGREES = 5000 };
    double margin = files_number(gpu->hwmon.text, "temp2_crit").value -
                    files_number(gpu->hwmon.text, "temp2_input").value;
    return margin > NEAR_MILLIDEGREES ? causes & ~(UINT64_C(1) << HOT_SPOT_BIT) : causes;
}

static finding read_throttling(const pci_gpu *gpu)
{
    const char *folder = gpu->folder.text;
    uint8_t table[256] = {0};
    long bytes = files_read(folder, "gpu_metrics", (char *)table, sizeof table);
    if (bytes < 0)
        return finding_unknown("cannot read %s/gpu_metrics: %s", folder, strerror(errno));
    size_t offset = find_throttle_mask(table);
    uint64_t causes = UINT64_MAX; /* As the driver leaves a field that it does not fill. */
    if (offset && offset + sizeof causes <= (size_t)bytes)
        memcpy(&causes, table + offset, sizeof causes);
    if (causes == UINT64_MAX)
        return finding_unknown("Weft finds no throttling status in version %d.%d of gpu_metrics",
                               table[2], table[3]);
    return finding_known(drop_false_causes(gpu, causes) != 0, "%s/gpu_metrics", folder);
}

void amd_sense(const pci_gpu *gpu, weft_sensor_sink *sink)
{
    const char *folder = gpu->folder.text, *hwmon = gpu->hwmon.text;
    finding_report(sink, WEFT_SENSOR_UTILIZATION,
                   finding_over(files_number(folder, "gpu_busy_percent"), 100));
    finding_report(sink, WEFT_SENSOR_MEMORY_USED, files_number(folder, "mem_info_vram_used"));
    finding_report(sink, WEFT_SENSOR_MEMORY_TOTAL, files_number(folder, "mem_info_vram_total"));
    /* The edge's, or on a chip without that sensor the hot spot's. */
    finding heat =
        finding_or(files_number(hwmon, "temp1_input"), files_number(hwmon, "temp2_input"));
    finding_report(sink, WEFT_SENSOR_TEMPERATURE, finding_over(heat, 1e3));
    finding power =
        finding_or(files_number(hwmon, "power1_average"), files_number(hwmon, "power1_input"));
    finding_report(sink, WEFT_SENSOR_POWER, finding_over(power, 1e6));
    finding_report(sink, WEFT_SENSOR_POWER_LIMIT,
                   finding_limit(finding_over(files_number(hwmon, "power1_cap"), 1e6)));
    finding_report(sink, WEFT_SENSOR_ENERGY,
                   finding_unknown("amdgpu has no energy counter with a documented unit"));
    finding_report(sink, WEFT_SENSOR_CORE_CLOCK, files_number(hwmon, "freq1_input"));
    finding_report(sink, WEFT_SENSOR_MEMORY_CLOCK, files_number(hwmon, "freq2_input"));
    finding_report(sink, WEFT_SENSOR_FAN, finding_over(files_number(hwmon, "pwm1"), 255));
    finding_report(sink, WEFT_SENSOR_THROTTLED, read_throttling(gpu));
    finding_report(sink, WEFT_SENSOR_ECC_CORRECTED,
                   files_combine(folder, "ras/*_err_count", "ce:", COMBINE_SUM));
    finding_report(sink, WEFT_SENSOR_ECC_UNCORRECTED,
                   files_combine(folder, "ras/*_err_count", "ue:", COMBINE_SUM));
}
