/* The stand-in's place in the loader's chain. */
#include "layer.h"

#include <stdlib.h>
#include <string.h>
#include <vulkan/vk_layer.h>

stand_in_state weft_stand_in;

vulkan_instance_functions layer_next_on_instance;
vulkan_device_functions layer_next_on_device;

static PFN_vkGetInstanceProcAddr find_on_instance;
static PFN_vkGetDeviceProcAddr find_on_device;

/* Only some calls may report a loss, so one that happens during another shows later. */
VkResult layer_fault(const char *name)
{
    stand_in_state *state = &weft_stand_in;
    if ((state->only_call && strcmp(name, state->only_call) != 0) || --state->calls_to_fault != 0)
        return VK_SUCCESS;
    if (state->fault != VK_ERROR_DEVICE_LOST)
        return state->fault;
    state->is_lost = true;
    return VK_SUCCESS;
}

static VkResult CreateInstance(const VkInstanceCreateInfo *info,
                               const VkAllocationCallbacks *allocator, VkInstance *instance)
{
    MAY_FAIL();
    if (getenv("WEFT_STAND_IN_DISCRETE"))
        weft_stand_in.kind = STAND_IN_DISCRETE;
    VkLayerInstanceCreateInfo *link = (VkLayerInstanceCreateInfo *)info->pNext;
    while (link->sType != VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO ||
           link->function != VK_LAYER_LINK_INFO)
        link = (VkLayerInstanceCreateInfo *)link->pNext;
    find_on_instance = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    VkResult result = ((PFN_vkCreateInstance)find_on_instance(NULL, "vkCreateInstance"))(
        info, allocator, instance);
    if (result == VK_SUCCESS) {
#define FIND_ON_INSTANCE(name)                                                                     \
    INSTANCE(name) = (PFN_vk##name)find_on_instance(*instance, "vk" #name);
        VULKAN_INSTANCE_FUNCTIONS(FIND_ON_INSTANCE)
        weft_stand_in.objects++;
    }
    return result;
}

static void DestroyInstance(VkInstance instance, const VkAllocationCallbacks *allocator)
{
    weft_stand_in.objects--;
    INSTANCE(DestroyInstance)(instance, allocator);
}

/* Lavapipe has one queue, which serves every family. */
static VkResult CreateDevice(VkPhysicalDevice adapter, const VkDeviceCreateInfo *info,
                             const VkAllocationCallbacks *allocator, VkDevice *device)
{
    MAY_FAIL();
    VkLayerDeviceCreateInfo *link = (VkLayerDeviceCreateInfo *)info->pNext;
    while (link->sType != VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO ||
           link->function != VK_LAYER_LINK_INFO)
        link = (VkLayerDeviceCreateInfo *)link->pNext;
    find_on_device = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    VkDeviceQueueCreateInfo queue = info->pQueueCreateInfos[0];
    queue.queueFamilyIndex = 0;
    VkDeviceCreateInfo real = *info;
    real.queueCreateInfoCount = 1;
    real.pQueueCreateInfos = &queue;
    VkResult result = INSTANCE(CreateDevice)(adapter, &real, allocator, device);
    if (result == VK_SUCCESS) {
#define FIND_ON_DEVICE(name) DEVICE(name) = (PFN_vk##name)find_on_device(*device, "vk" #name);
        VULKAN_DEVICE_FUNCTIONS(FIND_ON_DEVICE)
        weft_stand_in.objects++;
    }
    return result;
}

static PFN_vkVoidFunction find_hook(const layer_hook *hooks, const char *name)
{
    while (hooks->name && strcmp(hooks->name, name) != 0)
        hooks++;
    return hooks->function;
}

static PFN_vkVoidFunction GetDeviceProcAddr(VkDevice device, const char *name)
{
    if (strcmp(name, "vkGetDeviceProcAddr") == 0)
        return (PFN_vkVoidFunction)GetDeviceProcAddr;
    PFN_vkVoidFunction hook = find_hook(layer_device_hooks, name);
    return hook ? hook : find_on_device(device, name);
}

static PFN_vkVoidFunction GetInstanceProcAddr(VkInstance instance, const char *name)
{
    static const layer_hook own[] = {HOOK(GetInstanceProcAddr), HOOK(GetDeviceProcAddr),
                                     HOOK(CreateInstance),      HOOK(DestroyInstance),
                                     HOOK(CreateDevice),        {0}};
    PFN_vkVoidFunction hook = find_hook(own, name);
    if (!hook)
        hook = find_hook(layer_adapter_hooks, name);
    return hook ? hook : find_on_instance(instance, name);
}

__attribute__((visibility("default"))) VkResult
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
    pVersionStruct->loaderLayerInterfaceVersion = 2;
    pVersionStruct->pfnGetInstanceProcAddr = GetInstanceProcAddr;
    pVersionStruct->pfnGetDeviceProcAddr = GetDeviceProcAddr;
    pVersionStruct->pfnGetPhysicalDeviceProcAddr = NULL;
    return VK_SUCCESS;
}
