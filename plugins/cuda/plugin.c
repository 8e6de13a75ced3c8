/* The cuda plugin: NVIDIA GPUs, through the Driver API, NVRTC and cuBLAS. */
#include "plugins/cuda/device.h"

static weft_status driver_open(const weft_plugin_host *host, weft_plugin_driver **driver,
                               uint32_t *device_count, weft_plugin_error *error)
{
    return driver_start(&cuda_vendor, host, driver, device_count, error);
}

const weft_plugin *weft_plugin_entry(uint32_t abi)
{
    static const weft_plugin plugin = {
        .size = sizeof plugin,
        .abi = WEFT_PLUGIN_ABI,
        .name = "cuda",
        .backend = WEFT_BACKEND_CUDA,
        .driver_open = driver_open,
        .is_unproven = true,
        MIRROR_SLOTS,
        .bundler = &cuda_bundler,
        .gemm_library = gemm_library,
        .gemm = gemm,
    };
    (void)abi;
    return &plugin;
}
