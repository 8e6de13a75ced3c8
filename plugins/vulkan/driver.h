/* The Vulkan instance, and the devices of it that Weft can use. */
#ifndef WEFT_VULKAN_DRIVER_H
#define WEFT_VULKAN_DRIVER_H

#include "adapter.h"

struct weft_plugin_driver {
    const weft_plugin_host *host;
    VkInstance instance;
    vulkan_instance_functions vk;
    vulkan_adapter *adapters;
    uint32_t adapter_count;
    char compiler_path[];
};

#endif
