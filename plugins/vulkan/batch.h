/* A batch is a run of one queue's commands that is submitted at once, with all that they need. */
#ifndef WEFT_VULKAN_BATCH_H
#define WEFT_VULKAN_BATCH_H

#include "device.h"

/* What a command or an event takes of a batch. */
typedef struct vulkan_load {
    uint32_t commands;
    uint32_t events;
    uint32_t descriptors;
    uint32_t data_bytes; /* Of constants or a pattern. */
    uint64_t work;       /* Work-items, or words moved. */
} vulkan_load;

typedef struct vulkan_batch {
    vulkan_submission submission;
    VkQueryPool timestamps; /* One for each event. */
    VkDescriptorPool descriptors;
    weft_plugin_memory *data;
    vulkan_load load;

    /* The rest is the queue's. */
    struct vulkan_batch *next;
    uint32_t owners;
    VkResult result; /* VK_NOT_READY until it has ended. */
    double submitted_at, ended_at;
} vulkan_batch;

/* Starts recording into a batch that is zeroed or has ended. */
VkResult vulkan_batch_begin(weft_plugin_device *device, vulkan_batch *batch);
void vulkan_batch_destroy(weft_plugin_device *device, vulkan_batch *batch);

/* An empty batch has room for any one command or event. */
bool vulkan_batch_has_room(const vulkan_batch *batch, const vulkan_load *more);

/* Copies bytes to where the batch's commands can read them. */
VkResult vulkan_batch_add_data(weft_plugin_device *device, vulkan_batch *batch, const void *data,
                               uint32_t bytes, VkDescriptorBufferInfo *place);

/* Makes a set whose binding N is `buffers[N]`. It lasts as long as the batch's commands. */
VkResult vulkan_batch_add_set(weft_plugin_device *device, vulkan_batch *batch,
                              VkDescriptorSetLayout layout, const VkDescriptorBufferInfo *buffers,
                              uint32_t count, VkDescriptorSet *set);

/* Marks the end of the commands so far, and gives the mark's number. */
uint32_t vulkan_batch_add_mark(weft_plugin_device *device, vulkan_batch *batch);

/* The device's clock at a mark of a batch that has ended. Needs ABILITY_TIMESTAMPS. */
VkResult vulkan_batch_read_mark(weft_plugin_device *device, const vulkan_batch *batch,
                                uint32_t mark, uint64_t *ticks);

#endif
