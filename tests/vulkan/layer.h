/* What the parts of the stand-in share. */
#ifndef WEFT_TESTS_VULKAN_LAYER_H
#define WEFT_TESTS_VULKAN_LAYER_H

#include "stand_in.h"

extern __attribute__((visibility("default"))) stand_in_state weft_stand_in;

/* The driver's functions, which are the same for each of its instances and devices. */
extern vulkan_instance_functions layer_next_on_instance;
extern vulkan_device_functions layer_next_on_device;
#define INSTANCE(name) layer_next_on_instance.name
#define DEVICE(name) layer_next_on_device.name

/* What a call that may fail must give instead of doing anything, or VK_SUCCESS. */
VkResult layer_fault(const char *name);
#define MAY_FAIL()                                                                                 \
    do {                                                                                           \
        VkResult injected = layer_fault(__func__);                                                 \
        if (injected != VK_SUCCESS)                                                                \
            return injected;                                                                       \
    } while (0)

/* Lists that end with a NULL name. */
typedef struct layer_hook {
    const char *name;
    PFN_vkVoidFunction function;
} layer_hook;
#define HOOK(name)                                                                                 \
    {                                                                                              \
        "vk" #name, (PFN_vkVoidFunction)(name)                                                     \
    }
extern const layer_hook layer_adapter_hooks[], layer_device_hooks[];

/* The memory of the GPU that is pretended, or NULL. */
const VkPhysicalDeviceMemoryProperties *layer_memory(void);

enum { LAYER_COPY_FAMILY = 1 };

#endif
