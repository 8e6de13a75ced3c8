/* Puts what an adapter can do into the runtime's terms. */
#include "adapter.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    vulkan_abilities ability;
    weft_features features;
    weft_target_traits traits;
} meanings[] = {
    {ABILITY_ADDRESSES, 0, WEFT_TARGET_BUFFER_ADDRESSES},
    {ABILITY_HOST_VISIBLE, WEFT_FEATURE_UNIFIED_MEMORY, 0},
    {ABILITY_INT8, WEFT_FEATURE_SIGNED_BYTE, WEFT_TARGET_INT8},
    {ABILITY_INT16, 0, WEFT_TARGET_INT16},
    {ABILITY_FLOAT16, WEFT_FEATURE_FLOAT16 | WEFT_FEATURE_MIXED_PRECISION, 0},
    {ABILITY_FLOAT64, WEFT_FEATURE_DOUBLE_PRECISION, 0},
    {ABILITY_LONG_ATOMICS, 0, WEFT_TARGET_LONG_ATOMICS},
    {ABILITY_FLOAT_ATOMICS, WEFT_FEATURE_ATOMIC_OPERATIONS, WEFT_TARGET_FLOAT_ATOMIC_ADD},
};

/* Bindings start on a word and are whole words long, since narrow accesses may become wide ones. */
static void describe_bindings(const vulkan_adapter *adapter, weft_target *target)
{
    const VkPhysicalDeviceLimits *limits = &adapter->properties.limits;
    target->max_constant_bytes = VULKAN_MAX_CONSTANT_BYTES;
    if (adapter->abilities & ABILITY_PUSH_CONSTANTS)
        target->max_push_constant_bytes = limits->maxPushConstantsSize;
    if (adapter->abilities & ABILITY_ADDRESSES) {
        bool is_exact = (adapter->abilities & ABILITY_INT8) && (adapter->abilities & ABILITY_INT16);
        target->max_bindings = VULKAN_MAX_BINDINGS;
        target->binding_alignment = is_exact ? 0 : 4;
        return;
    }
    uint64_t descriptors =
        smaller(limits->maxPerStageResources, smaller(limits->maxPerStageDescriptorStorageBuffers,
                                                      limits->maxDescriptorSetStorageBuffers));
    target->max_bindings =
        smaller(descriptors - 1, VULKAN_MAX_BINDINGS); /* One is for constants. */
    target->binding_alignment = round_up(limits->minStorageBufferOffsetAlignment, 16);
    target->max_binding_bytes = limits->maxStorageBufferRange / 4 * 4;
}

/* Vulkan promises neither a fused fma nor exact division. NVIDIA's fma is one instruction, and
 * lavapipe folds what the float controls forbid. */
static weft_target_traits float_traits(const vulkan_adapter *adapter)
{
    VkDriverId driver = adapter->properties12.driverID;
    const vulkan_float_controls *controls = &adapter->float_controls;
    bool is_careless =
        !(controls->keeps_special_values & 32) ||
        (!(controls->keeps_special_values & 64) && (adapter->abilities & ABILITY_FLOAT64));
    bool folds = is_careless || driver == VK_DRIVER_ID_MESA_LLVMPIPE;
    return (controls->keeps_subnormals & 32 ? WEFT_TARGET_SUBNORMALS : 0) |
           (driver == VK_DRIVER_ID_NVIDIA_PROPRIETARY ? WEFT_TARGET_FUSED_FMA : 0) |
           (folds ? WEFT_TARGET_FOLDS_FLOATS : 0) | (is_careless ? WEFT_TARGET_IGNORES_NAN : 0);
}

static void describe_target(const vulkan_adapter *adapter, weft_target *target)
{
    const VkPhysicalDeviceLimits *limits = &adapter->properties.limits;
    target->size = sizeof *target;
    target->dialect = WEFT_DIALECT_GLSL;
    target->dialect_version = 450;
    target->features = WEFT_FEATURE_LONG_INTEGER;
    for (size_t i = 0; i < COUNT_OF(meanings); i++) {
        if (adapter->abilities & meanings[i].ability) {
            target->features |= meanings[i].features;
            target->traits |= meanings[i].traits;
        }
    }
    target->traits |= float_traits(adapter);
    target->max_group_items = limits->maxComputeWorkGroupInvocations;
    for (int axis = 0; axis < 3; axis++) {
        target->max_group_size[axis] = limits->maxComputeWorkGroupSize[axis];
        target->max_group_count[axis] = limits->maxComputeWorkGroupCount[axis];
    }
    target->preferred_group_items =
        smaller(256, smaller(target->max_group_items, target->max_group_size[0]));
    target->local_memory_bytes = limits->maxComputeSharedMemorySize;
    target->private_memory_bytes = 64 << 10; /* Vulkan states no limit. */
    describe_bindings(adapter, target);
}

static uint64_t heap_bytes(const vulkan_adapter *adapter, VkMemoryPropertyFlags flags,
                           uint32_t *heap)
{
    int type = vulkan_adapter_memory_type(adapter, UINT32_MAX, flags);
    *heap = adapter->memory.memoryTypes[type < 0 ? 0 : type].heapIndex;
    return adapter->memory.memoryHeaps[*heap].size;
}

/* An integrated GPU's own heap may be a small carve-out, beside the system's memory. */
static void describe_memory(const vulkan_adapter *adapter, weft_device_description *description)
{
    uint32_t own_heap, shared_heap;
    uint64_t own = heap_bytes(adapter, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, &own_heap);
    uint64_t shared = heap_bytes(adapter, VULKAN_MAPPABLE, &shared_heap);
    if (!(adapter->abilities & ABILITY_HOST_VISIBLE) || shared_heap == own_heap)
        shared = 0;
    description->memory_bytes = own + shared;
    description->max_buffer_bytes =
        smaller(own > shared ? own : shared, adapter->max_block_bytes) / 256 * 256;
}

static weft_device_kind kind_of(VkPhysicalDeviceType type)
{
    switch (type) {
    case VK_PHYSICAL_DEVICE_TYPE_CPU:
        return WEFT_DEVICE_CPU;
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU:
        return WEFT_DEVICE_INTEGRATED_GPU;
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU:
    case VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU:
        return WEFT_DEVICE_DISCRETE_GPU;
    default:
        return WEFT_DEVICE_ACCELERATOR;
    }
}

/* Lavapipe does in Mesa 22 and does not in 26. Its driverVersion is not always the release. */
static bool cuts_loops_short(const VkPhysicalDeviceVulkan12Properties *driver)
{
    const char *release = strstr(driver->driverInfo, "Mesa ");
    return driver->driverID == VK_DRIVER_ID_MESA_LLVMPIPE &&
           (!release || strtoul(release + strlen("Mesa "), NULL, 10) < 26);
}

void vulkan_adapter_describe(vulkan_adapter *adapter)
{
    const VkPhysicalDeviceProperties *properties = &adapter->properties;
    const VkPhysicalDeviceVulkan12Properties *driver = &adapter->properties12;
    describe_target(adapter, &adapter->target);
    (void)snprintf(
        adapter->driver, sizeof adapter->driver, "%s %s, Vulkan %u.%u.%u", driver->driverName,
        driver->driverInfo, VK_API_VERSION_MAJOR(properties->apiVersion),
        VK_API_VERSION_MINOR(properties->apiVersion), VK_API_VERSION_PATCH(properties->apiVersion));

    weft_device_description *description = &adapter->description;
    description->size = sizeof *description;
    description->name = properties->deviceName;
    description->driver = adapter->driver;
    description->kind = kind_of(properties->deviceType);
    description->is_software = description->kind == WEFT_DEVICE_CPU ||
                               driver->driverID == VK_DRIVER_ID_MESA_LLVMPIPE ||
                               driver->driverID == VK_DRIVER_ID_GOOGLE_SWIFTSHADER;
    description->target = &adapter->target;
    description->pci_address = adapter->pci_address[0] ? adapter->pci_address : NULL;
    description->vendor_id = properties->vendorID;
    description->uuid = adapter->properties11.deviceUUID;
    if (adapter->properties11.deviceLUIDValid)
        description->luid = adapter->properties11.deviceLUID;
    if (cuts_loops_short(driver))
        description->warning = "lavapipe before Mesa 26 may silently end a kernel's loops after "
                               "65,535 iterations in all, which gives wrong results: update Mesa";
    describe_memory(adapter, description);
}
