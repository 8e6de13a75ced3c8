/* In place of the sources that read Linux's files, on systems that have none. */
#include "platform/system.h"
#include "plugins/common/clash.h"
#include "plugins/common/sources.h"

void kernel_sense(gpu_sensors *kept, const char *address, weft_sensor_sink *sink)
{
    (void)kept, (void)address;
    gpu_report_nothing(sink, "on " PLATFORM_NAME ", Weft reads the sensors of NVIDIA's GPUs only");
}

bool processes_are_all_visible(void)
{
    return false;
}

void processes_report(weft_sensor_sink *sink, uint64_t id, bool is_visible, double memory_bytes)
{
    (void)is_visible;
    sink->process(sink, &(weft_process){sizeof(weft_process), id, "", memory_bytes});
}

weft_status gpu_check_amd_driver(weft_plugin_error *error)
{
    (void)error;
    return WEFT_OK;
}

/* Two libraries clash only where the loader merges their symbols. */
weft_status clash_check_comgr(const char *path, weft_plugin_error *error)
{
    (void)path, (void)error;
    return WEFT_OK;
}

weft_status clash_check_opencl(weft_plugin_error *error)
{
    (void)error;
    return WEFT_OK;
}
