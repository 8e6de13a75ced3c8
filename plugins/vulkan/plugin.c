/* The vulkan plugin: every device of the Vulkan loader, given GLSL. */
#include "slots.h"

static const weft_plugin plugin = {
    .size = sizeof plugin,
    .abi = WEFT_PLUGIN_ABI,
    .name = "vulkan",
    .backend = WEFT_BACKEND_VULKAN,
    .is_unproven = true,
    .driver_open = vulkan_driver_open,
    .driver_close = vulkan_driver_close,
    .device_describe = vulkan_device_describe,
    .device_open = vulkan_device_open,
    .device_close = vulkan_device_close,
    .kernel_compile = vulkan_kernel_compile,
    .kernel_destroy = vulkan_kernel_destroy,
    .dispatch = vulkan_dispatch,
    .kernel_save = vulkan_kernel_save,
    .kernel_load = vulkan_kernel_load,
    .kernel_explain = vulkan_kernel_explain,
    .memory_allocate = vulkan_memory_allocate,
    .memory_free = vulkan_memory_free,
    .memory_write = vulkan_memory_write,
    .memory_read = vulkan_memory_read,
    .memory_copy = vulkan_memory_copy,
    .memory_fill = vulkan_memory_fill,
    .queue_create = vulkan_queue_create,
    .queue_destroy = vulkan_queue_destroy,
    .event_record = vulkan_event_record,
    .event_poll = vulkan_event_poll,
    .event_elapsed = vulkan_event_elapsed,
    .event_destroy = vulkan_event_destroy,
    .memory_allocate_unified = vulkan_memory_allocate_unified,
    .device_sense = vulkan_device_sense,
    .bundler = &vulkan_bundler,
};

const weft_plugin *weft_plugin_entry(uint32_t abi)
{
    (void)abi;
    return &plugin;
}
