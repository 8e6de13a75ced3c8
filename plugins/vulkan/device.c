/* Opens a device with exactly the features that its description promised. */
#include "device.h"

#include "slots.h"

#include <stdlib.h>

static VkResult create_handle(weft_plugin_device *device)
{
    const vulkan_adapter *adapter = device->adapter;
    bool adds_doubles = adapter->target.traits & WEFT_TARGET_DOUBLE_ATOMIC_ADD;
    bool adds_floats = vulkan_has(device, ABILITY_FLOAT_ATOMICS);
    VkPhysicalDeviceShaderAtomicFloatFeaturesEXT atomics = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT,
        .shaderBufferFloat32AtomicAdd = true,
        .shaderSharedFloat32AtomicAdd = true,
        .shaderBufferFloat64AtomicAdd = adds_doubles,
        .shaderSharedFloat64AtomicAdd = adds_doubles,
    };
    VkPhysicalDeviceVulkan12Features v12 = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
        .pNext = adds_floats ? &atomics : NULL,
        .bufferDeviceAddress = vulkan_has(device, ABILITY_ADDRESSES),
        .shaderInt8 = vulkan_has(device, ABILITY_INT8),
        .storageBuffer8BitAccess = vulkan_has(device, ABILITY_INT8),
        .shaderFloat16 = vulkan_has(device, ABILITY_FLOAT16),
        .shaderBufferInt64Atomics = vulkan_has(device, ABILITY_LONG_ATOMICS),
        .shaderSharedInt64Atomics = vulkan_has(device, ABILITY_LONG_ATOMICS),
    };
    VkPhysicalDeviceVulkan11Features v11 = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES,
        .pNext = &v12,
        .storageBuffer16BitAccess = vulkan_has(device, ABILITY_INT16),
    };
    VkPhysicalDeviceFeatures v10 = {
        .shaderInt64 = true,
        .shaderInt16 = vulkan_has(device, ABILITY_INT16),
        .shaderFloat64 = vulkan_has(device, ABILITY_FLOAT64),
    };
    VkDeviceQueueCreateInfo queues[2];
    queues[0] = queues[1] = (VkDeviceQueueCreateInfo){
        .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
        .queueFamilyIndex = adapter->compute_family,
        .queueCount = 1,
        .pQueuePriorities = &(const float){0.5F},
    };
    queues[1].queueFamilyIndex = adapter->transfer_family;
    const char *extension = VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME;
    VkDeviceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .pNext = &v11,
        .queueCreateInfoCount = vulkan_has(device, ABILITY_TRANSFER_QUEUE) ? 2 : 1,
        .pQueueCreateInfos = queues,
        .enabledExtensionCount = adds_floats ? 1 : 0,
        .ppEnabledExtensionNames = &extension,
        .pEnabledFeatures = &v10,
    };
    return device->driver->vk.CreateDevice(adapter->handle, &info, NULL, &device->handle);
}

static vulkan_engine *open_engine(weft_plugin_device *device, size_t index, uint32_t family)
{
    vulkan_engine *engine = &device->engines[index];
    engine->family = family;
    device->vk.GetDeviceQueue(device->handle, family, 0, &engine->queue);
    return engine;
}

weft_status vulkan_device_open(weft_plugin_driver *driver, uint32_t index,
                               weft_plugin_device **result, weft_plugin_error *error)
{
    const vulkan_adapter *adapter = &driver->adapters[index];
    weft_plugin_device *device = malloc(sizeof *device);
    VkResult created = VK_ERROR_OUT_OF_HOST_MEMORY;
    if (device) {
        *device = (weft_plugin_device){
            .driver = driver,
            .adapter = adapter,
            .engines = {{.lock = PTHREAD_MUTEX_INITIALIZER}, {.lock = PTHREAD_MUTEX_INITIALIZER}},
            .allocator = {.lock = PTHREAD_MUTEX_INITIALIZER},
            .staging_lock = PTHREAD_MUTEX_INITIALIZER,
        };
        created = create_handle(device);
    }
    if (created != VK_SUCCESS) {
        free(device);
        return vulkan_fail(error, created, "open %s", adapter->properties.deviceName);
    }
#define FIND(name)                                                                                 \
    device->vk.name = (PFN_vk##name)driver->vk.GetDeviceProcAddr(device->handle, "vk" #name);
    VULKAN_DEVICE_FUNCTIONS(FIND)
    device->compute = device->transfer = open_engine(device, 0, adapter->compute_family);
    if (vulkan_has(device, ABILITY_TRANSFER_QUEUE))
        device->transfer = open_engine(device, 1, adapter->transfer_family);
    *result = device;
    return WEFT_OK;
}

void vulkan_device_close(weft_plugin_device *device)
{
    for (size_t i = 0; i < COUNT_OF(device->stages); i++) {
        vulkan_submission_destroy(device, &device->stages[i].copy);
        vulkan_memory_free(device, device->stages[i].memory);
    }
    vulkan_allocator_destroy(device);
    device->vk.DestroyDevice(device->handle, NULL);
    for (size_t i = 0; i < COUNT_OF(device->engines); i++)
        pthread_mutex_destroy(&device->engines[i].lock);
    pthread_mutex_destroy(&device->staging_lock);
    free(device);
}
