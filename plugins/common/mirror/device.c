/* One GPU: what both APIs say of it, opening it, and what its errors mean. */
#include "plugins/common/mirror/device.h"

#include "platform/libraries.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

enum { PREFERRED_GROUP_ITEMS = 256 };

uint32_t device_read_number(device_reader *from, unsigned number)
{
    int value = 0;
    if (from->result == GPU_SUCCESS)
        from->result = from->device->api->device_attribute(&value, number, from->device->handle);
    return (uint32_t)value;
}

static uint32_t attribute(device_reader *from, gpu_attribute which)
{
    return device_read_number(from, api_attribute(from->device->vendor->family, which));
}

/* The driver sets a stack aside for every work-item that the GPU can hold. Those may take half of
 * its memory. */
static uint64_t private_limit(device_reader *from, uint64_t memory_bytes)
{
    uint64_t items = (uint64_t)attribute(from, GPU_UNITS) * attribute(from, GPU_ITEMS_PER_UNIT);
    return items ? memory_bytes / 2 / items : 0;
}

weft_target device_common_target(void)
{
    return (weft_target){
        .size = sizeof(weft_target),
        .features = WEFT_FEATURE_DOUBLE_PRECISION | WEFT_FEATURE_LONG_INTEGER |
                    WEFT_FEATURE_ATOMIC_OPERATIONS | WEFT_FEATURE_SIGNED_BYTE,
        .traits = WEFT_TARGET_INT8 | WEFT_TARGET_INT16 | WEFT_TARGET_LONG_ATOMICS |
                  WEFT_TARGET_FUSED_FMA | WEFT_TARGET_EXACT_DIVISION | WEFT_TARGET_SUBNORMALS,
        .max_group_items = 1024,
        .max_group_size = {1024, 1024, 64},
        .max_group_count = {UINT16_MAX, UINT16_MAX, UINT16_MAX},
        .preferred_group_items = PREFERRED_GROUP_ITEMS,
        .local_memory_bytes = 48 << 10,
        .private_memory_bytes = 64 << 10,
        .max_bindings = MAX_BINDINGS,
        .max_constant_bytes = MAX_CONSTANT_BYTES,
    };
}

static weft_target read_target(device_reader *from, uint64_t memory_bytes)
{
    weft_target target = device_common_target();
    target.features |= attribute(from, GPU_MAPS_HOST_MEMORY) ? WEFT_FEATURE_UNIFIED_MEMORY : 0;
    target.max_group_items = attribute(from, GPU_MAX_GROUP_ITEMS);
    target.max_group_size[0] = attribute(from, GPU_MAX_GROUP_X);
    target.max_group_size[1] = attribute(from, GPU_MAX_GROUP_Y);
    target.max_group_size[2] = attribute(from, GPU_MAX_GROUP_Z);
    target.max_group_count[0] = attribute(from, GPU_MAX_GRID_X);
    target.max_group_count[1] = attribute(from, GPU_MAX_GRID_Y);
    target.max_group_count[2] = attribute(from, GPU_MAX_GRID_Z);
    target.local_memory_bytes = attribute(from, GPU_LOCAL_MEMORY);
    target.private_memory_bytes = private_limit(from, memory_bytes);
    return target;
}

/* A GPU works without one, and some virtual ones have none. */
static void read_pci_address(weft_plugin_device *device)
{
    char *address = device->pci_address;
    if (device->api->device_pci_address(address, sizeof device->pci_address, device->handle) !=
        GPU_SUCCESS)
        return;
    for (char *each = address; *each; each++)
        *each = (char)tolower((unsigned char)*each);
    device->description.pci_address = address;
}

gpu_result device_read(weft_plugin_device *device)
{
    const driver_api *api = device->api = &device->driver->api;
    device->vendor = device->driver->vendor;
    size_t memory_bytes = 0;
    GPU_TRY(api->device_get(&device->handle, device->index));
    GPU_TRY(api->device_name(device->name, sizeof device->name - 1, device->handle));
    GPU_TRY(api->device_memory(&memory_bytes, device->handle));
    device_reader from = {device, GPU_SUCCESS};
    device->target = read_target(&from, memory_bytes);
    device->description = (weft_device_description){
        .size = sizeof device->description,
        .name = device->name,
        .driver = device->driver_text,
        .kind = attribute(&from, GPU_IS_INTEGRATED) ? WEFT_DEVICE_INTEGRATED_GPU
                                                    : WEFT_DEVICE_DISCRETE_GPU,
        .compute_units = attribute(&from, GPU_UNITS),
        .memory_bytes = memory_bytes,
        .max_buffer_bytes = memory_bytes,
        .target = &device->target,
        .vendor_id = device->vendor->pci_id,
    };
    GPU_TRY(from.result);
    read_pci_address(device);
    return device->vendor->describe(device);
}

/* The text keys saved kernels. The compiler is not loaded, so its file stands for its version: the
 * name has all of that in a toolkit, and the size tells releases apart where the name is short. */
void device_note_compiler(weft_plugin_device *device, const platform_library_file *file)
{
    size_t length = strlen(device->driver_text);
    device->description.lacks_compiler = !file;
    if (file)
        (void)snprintf(device->driver_text + length, sizeof device->driver_text - length,
                       ", %.255s of %" PRIu64 " bytes", strrchr(file->path, '/') + 1, file->bytes);
    else
        device->description.warning = device->no_compiler.message;
}

weft_status device_open(weft_plugin_driver *driver, uint32_t index, weft_plugin_device **device,
                        weft_plugin_error *error)
{
    weft_plugin_device *opened = *device = &driver->devices[index];
    if (opened->description.lacks_compiler)
        return UNAVAILABLE(error, "%s", opened->no_compiler.message);
    opened->stage_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    return driver->vendor->open ? driver->vendor->open(opened, error) : WEFT_OK;
}

void device_close(weft_plugin_device *device)
{
    int previous = 0;
    if (device_enter(device, &previous) == GPU_SUCCESS) {
        for (size_t i = 0; i < sizeof device->stages / sizeof *device->stages; i++) {
            if (device->stages[i].stream)
                device->api->stream_destroy(device->stages[i].stream);
            if (device->stages[i].memory)
                device->api->pinned_free(device->stages[i].memory);
        }
        device_leave(device, previous, GPU_SUCCESS);
    }
    pthread_mutex_destroy(&device->stage_lock);
    if (device->vendor->close)
        device->vendor->close(device);
}

gpu_result device_enter(const weft_plugin_device *device, int *previous)
{
    return device->vendor->enter(device, previous);
}

gpu_result device_leave(const weft_plugin_device *device, int previous, gpu_result result)
{
    device->vendor->leave(device, previous);
    return result;
}

static gpu_meaning meaning_of(const weft_plugin_device *device, gpu_result result)
{
    static const gpu_meaning shared[] = {
        {GPU_ILLEGAL_ADDRESS, WEFT_ERROR_KERNEL, ""},
        {GPU_LAUNCH_FAILED, WEFT_ERROR_KERNEL, ""},
        {GPU_TIMEOUT, WEFT_ERROR_DEVICE, ADVISE_RESTART},
        {GPU_MEMORY_CORRUPT, WEFT_ERROR_DEVICE, ADVISE_RESTART},
        {GPU_OUT_OF_MEMORY, WEFT_ERROR_MEMORY, ""},
        {GPU_OUT_OF_RESOURCES, WEFT_ERROR_UNSUPPORTED, "use a smaller local size"},
        {GPU_NOT_SUPPORTED, WEFT_ERROR_UNSUPPORTED, ""},
        {.result = GPU_SUCCESS},
    };
    const gpu_meaning *const lists[] = {device->vendor->meanings, shared};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++)
        for (const gpu_meaning *each = lists[i]; each->result != GPU_SUCCESS; each++)
            if (each->result == result)
                return *each;
    return (gpu_meaning){result, WEFT_ERROR_DEVICE, ""};
}

static weft_status blame_kernel(weft_plugin_device *device, gpu_result result,
                                weft_plugin_error *error)
{
    char action[48];
    (void)snprintf(action, sizeof action, "finish a kernel on %s:%d", device->vendor->plugin,
                   device->index);
    atomic_store(&device->is_lost, true);
    return driver_fail(device->driver, result, action,
                       "the device 'reference' can show the faulty line, and " ADVISE_RESTART,
                       WEFT_ERROR_KERNEL, error);
}

/* A kernel's fault surfaces in whichever call comes next, and in every call after that. Only the
 * first of them is news about a kernel. */
weft_status device_check(weft_plugin_device *device, gpu_result result, const char *action,
                         weft_plugin_error *error)
{
    if (result == GPU_SUCCESS)
        return WEFT_OK;
    gpu_meaning meaning = meaning_of(device, result);
    if (meaning.status != WEFT_ERROR_KERNEL)
        return driver_fail(device->driver, result, action, meaning.advice, meaning.status, error);
    if (!atomic_load(&device->is_lost))
        return blame_kernel(device, result, error);
    return driver_fail(device->driver, result, action,
                       "an earlier kernel did that, and " ADVISE_RESTART, WEFT_ERROR_DEVICE, error);
}

weft_status device_check_commands(weft_plugin_device *device, gpu_result result,
                                  weft_plugin_error *error)
{
    return meaning_of(device, result).status == WEFT_ERROR_KERNEL
               ? blame_kernel(device, result, error)
               : device_check(device, result, "finish its commands", error);
}
