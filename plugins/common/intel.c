/* The sensors of Intel's two drivers, i915 and xe. The units are those of the kernel's
 * Documentation/ABI/testing/sysfs-driver-intel-{i915,xe}-hwmon, and of the files' own names.
 *
 * Utilisation is the share of time outside the RC6 sleep state. Each process's fdinfo has the busy
 * time itself, but only root can read them all. Integrated GPUs have no hwmon. */
#include "plugins/common/linux.h"

static finding read_utilization(gpu_sensors *kept, finding idle_milliseconds, double now)
{
    finding share = finding_rate(&kept->idleness, finding_over(idle_milliseconds, 1e3), now, now);
    share.value = 1 - share.value;
    return finding_share(share);
}

/* hwmon gives a fan's speed, but only the newest kernels give its full speed. */
static finding read_fan(const char *hwmon)
{
    finding speed = files_number(hwmon, "fan1_input"), most = files_number(hwmon, "fan1_max");
    if (most.value > 0 || !finding_is_known(speed))
        return finding_over(speed, most.value);
    return finding_unknown("the fan turns at %.0f rpm, but the driver does not give its full speed",
                           speed.value);
}

/* In xe, channel 1 is the card and channel 2 the chip's package, and a card may have either. */
static void read_hwmon(gpu_sensors *kept, const char *hwmon, double now, weft_sensor_sink *sink)
{
    finding heat =
        finding_or(files_number(hwmon, "temp1_input"), files_number(hwmon, "temp2_input"));
    finding_report(sink, WEFT_SENSOR_TEMPERATURE, finding_over(heat, 1e3));
    finding energy = finding_over(
        finding_or(files_number(hwmon, "energy1_input"), files_number(hwmon, "energy2_input")),
        1e6);
    finding_report(sink, WEFT_SENSOR_ENERGY, energy);
    finding_report(sink, WEFT_SENSOR_POWER, finding_rate(&kept->energy, energy, now, now));
    finding limit = finding_or(finding_limit(files_number(hwmon, "power1_max")),
                               finding_limit(files_number(hwmon, "power2_max")));
    finding_report(sink, WEFT_SENSOR_POWER_LIMIT, finding_over(limit, 1e6));
    finding_report(sink, WEFT_SENSOR_FAN, read_fan(hwmon));
}

void i915_sense(gpu_sensors *kept, const pci_gpu *gpu, double now, weft_sensor_sink *sink)
{
    const char *folder = gpu->folder.text;
    finding idle = files_number(folder, "drm/card*/power/rc6_residency_ms");
    if (files_number(folder, "drm/card*/power/rc6_enable").value == 0)
        idle = finding_unknown("RC6 is turned off, so the driver counts no idle time");
    finding_report(sink, WEFT_SENSOR_UTILIZATION, read_utilization(kept, idle, now));
    finding_report(sink, WEFT_SENSOR_CORE_CLOCK,
                   finding_times(files_number(folder, "drm/card*/gt_act_freq_mhz"), 1e6));
    finding_report(sink, WEFT_SENSOR_THROTTLED,
                   files_number(folder, "drm/card*/gt/gt0/throttle_reason_status"));
    read_hwmon(kept, gpu->hwmon.text, now, sink);
}

/* gt0 is the one that computes. Another may be for video. */
void xe_sense(gpu_sensors *kept, const pci_gpu *gpu, double now, weft_sensor_sink *sink)
{
    const char *folder = gpu->folder.text;
    finding idle = files_number(folder, "tile0/gt0/gtidle/idle_residency_ms");
    finding_report(sink, WEFT_SENSOR_UTILIZATION, read_utilization(kept, idle, now));
    finding_report(sink, WEFT_SENSOR_CORE_CLOCK,
                   finding_times(files_number(folder, "tile0/gt0/freq0/act_freq"), 1e6));
    finding_report(sink, WEFT_SENSOR_THROTTLED,
                   files_number(folder, "tile0/gt0/freq0/throttle/status"));
    read_hwmon(kept, gpu->hwmon.text, now, sink);
}
