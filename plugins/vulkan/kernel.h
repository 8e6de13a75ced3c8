/* A compute pipeline, and how a dispatch reaches it (see WEFT_DIALECT_GLSL). */
#ifndef WEFT_VULKAN_KERNEL_H
#define WEFT_VULKAN_KERNEL_H

#include "device.h"

struct weft_plugin_kernel {
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkPipeline pipeline;

    uint32_t group_items;
    uint32_t binding_count;
    uint32_t constant_bytes;
    uint32_t block_bytes; /* The constants, and any addresses. */
    bool pushes_block;    /* Otherwise the block is the last descriptor. */
    uint32_t descriptor_count;

    struct vulkan_binary *binary; /* Its saved form. */
    char explanation[128];
};

/* Makes a kernel of SPIR-V that was written for `push_bytes` of push constants. */
weft_status vulkan_kernel_create(weft_plugin_device *device, const weft_compile_request *request,
                                 const void *code, size_t bytes, uint32_t push_bytes,
                                 weft_plugin_kernel **result, weft_plugin_error *error);

#endif
