/* An open device. */
#ifndef WEFT_VULKAN_DEVICE_H
#define WEFT_VULKAN_DEVICE_H

#include "driver.h"
#include "failure.h"
#include "pool.h"
#include "submission.h"

#include <stdatomic.h>

/* Host memory through which part of a read or a write passes. */
typedef struct vulkan_stage {
    weft_plugin_memory *memory;
    vulkan_submission copy;
    bool is_busy;
} vulkan_stage;

struct weft_plugin_device {
    const weft_plugin_driver *driver;
    const vulkan_adapter *adapter;
    VkDevice handle;
    vulkan_device_functions vk;
    atomic_bool is_lost;

    vulkan_engine engines[2];
    vulkan_engine *compute, *transfer; /* They may be the same. */

    vulkan_allocator allocator;

    pthread_mutex_t staging_lock;
    vulkan_stage stages[2]; /* The host works on one while the device works on the other. */
};

static inline bool vulkan_has(const weft_plugin_device *device, vulkan_abilities ability)
{
    return device->adapter->abilities & ability;
}

/* VK_ERROR_DEVICE_LOST ever after one call gave that, since others may then seem to succeed. */
static inline VkResult vulkan_health(const weft_plugin_device *device)
{
    return device->is_lost ? VK_ERROR_DEVICE_LOST : VK_SUCCESS;
}

/* Gives back `result`, and remembers a loss. */
static inline VkResult vulkan_notice(weft_plugin_device *device, VkResult result)
{
    if (result == VK_ERROR_DEVICE_LOST)
        device->is_lost = true;
    return result;
}

/* The same as a slot's status. The arguments after `result` name the action, as in vulkan_fail. */
#define VULKAN_STATUS(device, error, result, ...)                                                  \
    (vulkan_notice(device, result) == VK_SUCCESS ? WEFT_OK                                         \
                                                 : vulkan_fail(error, result, __VA_ARGS__))

#endif
