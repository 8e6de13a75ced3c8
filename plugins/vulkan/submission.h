/* A command buffer that is recorded, submitted and waited for, over and over. */
#ifndef WEFT_VULKAN_SUBMISSION_H
#define WEFT_VULKAN_SUBMISSION_H

#include "api.h"

#include <weft/plugin.h>

#include <pthread.h>

/* A VkQueue, which all of a device's queues and threads share. */
typedef struct vulkan_engine {
    VkQueue queue;
    uint32_t family;
    pthread_mutex_t lock;
} vulkan_engine;

/* Starts as zeros. One thread uses it at a time, but any number may wait for it. */
typedef struct vulkan_submission {
    vulkan_engine *engine;
    VkCommandPool pool;
    VkCommandBuffer commands;
    VkFence fence;
} vulkan_submission;

/* Starts recording afresh, always for the same engine. */
VkResult vulkan_submission_begin(weft_plugin_device *device, vulkan_engine *engine,
                                 vulkan_submission *submission);

/* Makes the next command wait for all that the engine was given before, and see what that wrote. */
void vulkan_submission_order(weft_plugin_device *device, const vulkan_submission *submission);

/* After a failure, nothing of it is running and it must not be waited for. */
VkResult vulkan_submission_submit(weft_plugin_device *device, const vulkan_submission *submission);

/* VK_NOT_READY, which never comes with `wait`, means that it is still running. After VK_SUCCESS the
 * host and later submissions see what it wrote. The only error is VK_ERROR_DEVICE_LOST. */
VkResult vulkan_submission_poll(weft_plugin_device *device, const vulkan_submission *submission,
                                bool wait);

void vulkan_submission_destroy(weft_plugin_device *device, const vulkan_submission *submission);

#endif
