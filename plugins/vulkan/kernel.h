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

#endif
