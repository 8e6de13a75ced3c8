/* Stands for a loader of Vulkan 1.0, which has no way to say its version. */
#include <stddef.h>
#include <vulkan/vulkan_core.h>

__attribute__((visibility("default"))) PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance,
                                                                                const char *pName)
{
    (void)instance;
    (void)pName;
    return NULL;
}
