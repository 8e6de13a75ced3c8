/* How a command gets into a queue. */
#ifndef WEFT_VULKAN_QUEUE_H
#define WEFT_VULKAN_QUEUE_H

#include "batch.h"

/* Records one command. If it fails, it has recorded nothing. */
typedef VkResult vulkan_recorder(weft_plugin_device *device, vulkan_batch *batch,
                                 const void *command);

/* Calls `record` with a batch that has room for `load`, after a barrier. */
VkResult vulkan_queue_add(weft_plugin_queue *queue, vulkan_load load, vulkan_recorder *record,
                          const void *command);

#endif
