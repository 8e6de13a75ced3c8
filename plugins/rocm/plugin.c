/* The rocm plugin: AMD GPUs, through HIP and hiprtc. */
#include "plugins/rocm/device.h"

static weft_status driver_open(const weft_plugin_host *host, weft_plugin_driver **driver,
                               uint32_t *device_count, weft_plugin_error *error)
{
    return driver_start(&rocm_vendor, host, driver, device_count, error);
}

const weft_plugin *weft_plugin_entry(uint32_t abi)
{
    static const weft_plugin plugin = {
        .size = sizeof plugin,
        .abi = WEFT_PLUGIN_ABI,
        .name = "rocm",
        .backend = WEFT_BACKEND_ROCM,
        .driver_open = driver_open,
        .is_unproven = true,
        MIRROR_SLOTS,
        .bundler = &rocm_bundler,
    };
    (void)abi;
    return &plugin;
}
