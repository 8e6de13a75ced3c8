/* sensors.h where there is no /proc: Windows and macOS tell any program of the load and the memory,
 * and the rest takes a driver or special rights. */
#include "platform/machine.h"
#include "sensors.h"

uint32_t cpu_usable_processors(const char *root)
{
    (void)root;
    return platform_allowed_processors();
}

uint64_t cpu_usable_memory_bytes(void)
{
    return platform_memory_bytes();
}

static finding read_work(cpu_sensors *kept, double now)
{
    double busy, all;
    if (!platform_processor_times(&busy, &all))
        return finding_unknown(PLATFORM_NAME " did not give the processors' times");
    return finding_share(
        finding_rate(&kept->machine_work, finding_known(busy, PLATFORM_NAME), all, now));
}

static finding read_used_memory(void)
{
    uint64_t bytes;
    return platform_used_memory(&bytes)
               ? finding_known((double)bytes, PLATFORM_NAME)
               : finding_unknown(PLATFORM_NAME " did not say how much memory is used");
}

void cpu_sense(cpu_sensors *kept, double now, weft_sensor_sink *sink)
{
    finding_report(sink, WEFT_SENSOR_UTILIZATION, read_work(kept, now));
    finding_report(sink, WEFT_SENSOR_MEMORY_USED, read_used_memory());
    finding_report(sink, WEFT_SENSOR_MEMORY_TOTAL,
                   finding_known((double)platform_memory_bytes(), PLATFORM_NAME));
    for (weft_sensor each = 0; each <= WEFT_SENSOR_ECC_UNCORRECTED; each++)
        if (each != WEFT_SENSOR_UTILIZATION && each != WEFT_SENSOR_MEMORY_USED &&
            each != WEFT_SENSOR_MEMORY_TOTAL)
            sink->unknown(sink, each,
                          "on " PLATFORM_NAME ", Weft reads only a processor's load and memory");
    sink->processes_end(sink, "every process uses the processors");
}
