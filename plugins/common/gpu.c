/* Chooses the source of a GPU's sensors. */
#include "plugins/common/sources.h"

enum { NVIDIA_PCI_ID = 0x10de };

void gpu_report_nothing(weft_sensor_sink *sink, const char *reason)
{
    for (weft_sensor each = 0; each <= WEFT_SENSOR_ECC_UNCORRECTED; each++)
        sink->unknown(sink, each, reason);
    sink->processes_end(sink, reason);
}

weft_status gpu_sense(gpu_sensors *kept, const weft_device_description *device,
                      weft_sensor_sink *sink, weft_plugin_error *error)
{
    if (device->is_software || sink->is_follow_up)
        return WEFT_OK;
    if (!device->pci_address)
        gpu_report_nothing(sink, "its driver gives no PCI address to find its sensors by");
    else if (device->vendor_id == NVIDIA_PCI_ID)
        return nvidia_sense(kept, device, sink, error);
    else
        kernel_sense(kept, device->pci_address, sink);
    return WEFT_OK;
}
