/* Reads /proc, control groups, hwmon, powercap, cpufreq and EDAC.
 *
 * Under a control group's limit, utilisation and memory are that group's, as the device's own
 * description is. The other sensors are always the whole machine's. */
#include "sensors.h"

#include "cgroup.h"

#include "platform/machine.h"
#include "plugins/common/files.h"

#include <stdlib.h>
#include <string.h>

uint32_t cpu_usable_processors(const char *root)
{
    uint64_t allowed = platform_allowed_processors(), quota = cpu_cgroup_processors(root);
    return (uint32_t)(quota < allowed ? quota : allowed);
}

uint64_t cpu_usable_memory_bytes(void)
{
    uint64_t installed = platform_memory_bytes(), limit = cpu_cgroup_memory_bytes("");
    return limit < installed ? limit : installed;
}

/* ---- Work ---- */

/* The first line has ticks of: user, nice, system, idle, iowait, irq, softirq and steal. The guest
 * times after those are already in the first two. */
static finding read_machine_work(cpu_sensors *kept, double now)
{
    enum { IDLE = 3, WAITING = 4, COLUMNS = 8 };
    char text[512];
    files_read(files_root(), "proc/stat", text, sizeof text);
    const char *next = files_field(text, "cpu ");
    if (!next)
        return finding_unknown("cannot read the processors' times in %s/proc/stat", files_root());
    double busy = 0, all = 0;
    for (int column = 0; column < COLUMNS; column++) {
        char *end;
        double ticks = (double)strtoull(next, &end, 10);
        next = end;
        all += ticks;
        busy += column == IDLE || column == WAITING ? 0 : ticks;
    }
    return finding_rate(&kept->machine_work, finding_known(busy, "%s/proc/stat", files_root()), all,
                        now);
}

static finding read_group_work(cpu_sensors *kept, const cpu_cgroup *group, double now)
{
    finding seconds =
        group->is_version2
            ? finding_over(files_combine(group->folder, "cpu.stat", "usage_usec ", COMBINE_SUM),
                           1e6)
            : finding_over(files_number(group->folder, "cpuacct.usage"), 1e9);
    return finding_over(finding_rate(&kept->group_work, seconds, now, now), group->limit);
}

/* Both sources count events, so this says whether there was one since the last sample. */
static finding read_throttling(cpu_sensors *kept, const cpu_cgroup *group, double now)
{
    finding events = files_combine(
        files_root(), "sys/devices/system/cpu/cpu*/thermal_throttle/core_throttle_count", "",
        COMBINE_SUM);
    finding heat = finding_flag(finding_rate(&kept->heat_throttling, events, now, now));
    if (isinf(group->limit))
        return heat;
    events = files_combine(group->folder, "cpu.stat", "nr_throttled ", COMBINE_SUM);
    finding quota = finding_flag(finding_rate(&kept->quota_throttling, events, now, now));
    return heat.value > 0 ? heat : finding_or(quota, heat);
}

/* ---- Memory ---- */

static finding read_machine_memory(const char *key)
{
    return finding_times(files_combine(files_root(), "proc/meminfo", key, COMBINE_SUM), 1024);
}

/* Cached files that the kernel can drop do not count as used. */
static void read_memory(weft_sensor_sink *sink)
{
    finding total = read_machine_memory("MemTotal:"), whole = total;
    finding spare = read_machine_memory("MemAvailable:");
    cpu_cgroup group = cpu_cgroup_for_memory(files_root());
    if (group.limit < total.value) {
        total = finding_known(group.limit, "%s", group.folder);
        whole = files_number(group.folder,
                             group.is_version2 ? "memory.current" : "memory.usage_in_bytes");
        spare = files_combine(group.folder, "memory.stat",
                              group.is_version2 ? "inactive_file " : "total_inactive_file ",
                              COMBINE_SUM);
    }
    whole.value = spare.value > whole.value ? 0 : whole.value - spare.value;
    finding_report(sink, WEFT_SENSOR_MEMORY_USED, finding_is_known(spare) ? whole : spare);
    finding_report(sink, WEFT_SENSOR_MEMORY_TOTAL, total);
}

/* ---- Heat and power ---- */

/* AMD's first channel drives the fans and may have an offset. Where it does, the second has the
 * die's own temperature. */
static finding read_package_temperature(const char *hwmon)
{
    if (files_say(hwmon, "name", "k10temp") || files_say(hwmon, "name", "zenpower"))
        return finding_or(files_number(hwmon, "temp2_input"), files_number(hwmon, "temp1_input"));
    if (files_say(hwmon, "name", "coretemp") || files_say(hwmon, "name", "cpu_thermal"))
        return files_combine(hwmon, "temp*_input", "", COMBINE_MOST);
    return (finding){.value = NAN, .is_absent = true};
}

static finding read_temperature(void)
{
    finding hottest = finding_unknown("hwmon has no sensor of a processor, as is usual in a "
                                      "virtual machine");
    hottest.is_absent = true;
    glob_t folders = files_match(files_root(), "sys/class/hwmon/hwmon*");
    for (size_t index = 0; index < folders.gl_pathc; index++) {
        finding each = read_package_temperature(folders.gl_pathv[index]);
        hottest = each.value > hottest.value ? each : finding_or(hottest, each);
    }
    globfree(&folders);
    return finding_over(hottest, 1e3);
}

/* The counter wraps at max_energy_range_uj, which takes some minutes at full power. */
static finding read_package_energy(cpu_sensors *kept, size_t package, const char *zone)
{
    finding count = files_number(zone, "energy_uj");
    if (!finding_is_known(count))
        return count;
    if (count.value < kept->packages[package].last) {
        finding range = files_number(zone, "max_energy_range_uj");
        if (!finding_is_known(range))
            return range;
        kept->packages[package].wrapped += range.value;
    }
    kept->packages[package].last = count.value;
    count.value += kept->packages[package].wrapped;
    return count;
}

static finding add(finding sum, finding part)
{
    part.value += sum.value;
    return finding_is_known(sum) ? part : sum;
}

/* Other zones are parts of a package, or the whole platform. AMD's have Intel's name too. */
static void read_power(cpu_sensors *kept, double now, weft_sensor_sink *sink)
{
    finding energy = {0}, limit = {0};
    size_t packages = 0;
    glob_t zones = files_match(files_root(), "sys/class/powercap/intel-rapl:*");
    for (size_t index = 0; index < zones.gl_pathc && packages < CPU_MAX_PACKAGES; index++) {
        const char *zone = zones.gl_pathv[index];
        char name[32];
        files_read(zone, "name", name, sizeof name);
        if (strncmp(name, "package-", strlen("package-")) != 0)
            continue;
        energy = add(energy, read_package_energy(kept, packages++, zone));
        limit = add(limit, finding_limit(files_number(zone, "constraint_0_power_limit_uw")));
    }
    globfree(&zones);
    if (packages == 0)
        energy = limit = finding_unknown("powercap has no zone of a processor's package");
    energy = finding_over(energy, 1e6);
    finding_report(sink, WEFT_SENSOR_ENERGY, energy);
    finding_report(sink, WEFT_SENSOR_POWER, finding_rate(&kept->energy, energy, now, now));
    finding_report(sink, WEFT_SENSOR_POWER_LIMIT, finding_over(limit, 1e6));
}

void cpu_sense(cpu_sensors *kept, double now, weft_sensor_sink *sink)
{
    const char *root = files_root();
    cpu_cgroup group = cpu_cgroup_for_processors(root);
    finding work =
        isinf(group.limit) ? read_machine_work(kept, now) : read_group_work(kept, &group, now);
    finding_report(sink, WEFT_SENSOR_UTILIZATION, finding_share(work));
    finding_report(sink, WEFT_SENSOR_THROTTLED, read_throttling(kept, &group, now));
    read_memory(sink);
    finding_report(sink, WEFT_SENSOR_TEMPERATURE, read_temperature());
    read_power(kept, now, sink);
    finding kilohertz = files_combine(
        root, "sys/devices/system/cpu/cpufreq/policy*/scaling_cur_freq", "", COMBINE_MEAN);
    finding_report(sink, WEFT_SENSOR_CORE_CLOCK, finding_times(kilohertz, 1e3));
    finding_report(sink, WEFT_SENSOR_ECC_CORRECTED,
                   files_combine(root, "sys/devices/system/edac/mc/mc*/ce_count", "", COMBINE_SUM));
    finding_report(sink, WEFT_SENSOR_ECC_UNCORRECTED,
                   files_combine(root, "sys/devices/system/edac/mc/mc*/ue_count", "", COMBINE_SUM));
    sink->unknown(sink, WEFT_SENSOR_MEMORY_CLOCK, "Linux does not report it");
    sink->unknown(sink, WEFT_SENSOR_FAN, "Linux does not say which fan cools the processor");
    sink->processes_end(sink, "every process uses the processors");
}
