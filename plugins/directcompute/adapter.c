/* Puts what an adapter can do, and what DXGI knows of its memory, into the runtime's terms. */
#include "plugins/directcompute/directcompute.h"

#include <string.h>

enum {
    MICROSOFT_VENDOR_ID = 0x1414,
    WARP_DEVICE_ID = 0x8c,
    PRIVATE_BYTES = 15 << 10 /* A word takes one of 4096 registers, and other values need some. */
};

/* What only a device can say. */
typedef struct abilities {
    bool is_11_1, shares_memory;
} abilities;

/* The device is not kept, so that a process that only lists or monitors holds none. */
static HRESULT find_abilities(const weft_plugin_driver *driver,
                              const directcompute_adapter *adapter, abilities *found)
{
    ID3D11Device *device = NULL;
    HRESULT result = directcompute_create_device(driver, adapter, &device);
    if (FAILED(result))
        return result;
    D3D11_FEATURE_DATA_D3D11_OPTIONS2 options = {0};
    found->shares_memory = SUCCEEDED(ID3D11Device_CheckFeatureSupport(
                               device, D3D11_FEATURE_D3D11_OPTIONS2, &options, sizeof options)) &&
                           options.UnifiedMemoryArchitecture;
    found->is_11_1 = ID3D11Device_GetFeatureLevel(device) >= D3D_FEATURE_LEVEL_11_1;
    release_object(device);
    return S_OK;
}

static uint32_t largest_buffer(uint64_t memory_bytes)
{
    return memory_bytes && memory_bytes < MAX_BUFFER_BYTES ? (uint32_t)memory_bytes
                                                           : MAX_BUFFER_BYTES;
}

/* The dialect has only 32-bit types, so no flag is native. Wine passes neither `precise` nor IEEE
 * strictness on to the driver below it. */
static weft_target describe_target(const weft_plugin_driver *driver, abilities has)
{
    enum { GROUPS = D3D11_CS_DISPATCH_MAX_THREAD_GROUPS_PER_DIMENSION };
    return (weft_target){
        .size = sizeof(weft_target),
        .dialect = WEFT_DIALECT_HLSL,
        .dialect_version = has.is_11_1 ? 111 : 110,
        .traits = driver->wine_version ? WEFT_TARGET_FOLDS_FLOATS | WEFT_TARGET_IGNORES_NAN : 0,
        .max_group_items = D3D11_CS_THREAD_GROUP_MAX_THREADS_PER_GROUP,
        .max_group_size = {D3D11_CS_THREAD_GROUP_MAX_X, D3D11_CS_THREAD_GROUP_MAX_Y,
                           D3D11_CS_THREAD_GROUP_MAX_Z},
        .max_group_count = {GROUPS, GROUPS, GROUPS},
        .preferred_group_items = 256,
        .local_memory_bytes = D3D11_CS_TGSM_REGISTER_COUNT * WORD_BYTES,
        .private_memory_bytes = PRIVATE_BYTES,
        .max_bindings = has.is_11_1 ? D3D11_1_UAV_SLOT_COUNT : D3D11_PS_CS_UAV_REGISTER_COUNT,
        .max_constant_bytes = D3D11_REQ_CONSTANT_BUFFER_ELEMENT_COUNT * 4 * WORD_BYTES,
        .binding_alignment = UINT64_MAX,
        .max_binding_bytes = MAX_BUFFER_BYTES,
    };
}

/* Wine makes up a driver's version, so its own stands there. */
static void name_driver(const weft_plugin_driver *driver, directcompute_adapter *adapter,
                        abilities has)
{
    char version[64] = "driver of unknown version";
    LARGE_INTEGER parts;
    if (driver->wine_version)
        (void)snprintf(version, sizeof version, "Wine %s", driver->wine_version);
    else if (SUCCEEDED(
                 IDXGIAdapter1_CheckInterfaceSupport(adapter->handle, &IID_IDXGIDevice, &parts)))
        (void)snprintf(version, sizeof version, "driver %u.%u.%u.%u", HIWORD(parts.HighPart),
                       LOWORD(parts.HighPart), HIWORD(parts.LowPart), LOWORD(parts.LowPart));
    (void)snprintf(adapter->driver, sizeof adapter->driver, "Direct3D feature level 11_%d, %s",
                   has.is_11_1, version);
}

/* WARP lacks the flag where it also drives the display. */
static bool is_warp(const DXGI_ADAPTER_DESC1 *facts)
{
    return (facts->Flags & DXGI_ADAPTER_FLAG_SOFTWARE) ||
           (facts->VendorId == MICROSOFT_VENDOR_ID && facts->DeviceId == WARP_DEVICE_ID);
}

static void describe_device(const weft_plugin_driver *driver, directcompute_adapter *adapter,
                            abilities has)
{
    const DXGI_ADAPTER_DESC1 *facts = &adapter->facts;
    bool is_llvmpipe = strstr(adapter->name, "llvmpipe") != NULL;
    bool is_software = is_llvmpipe || is_warp(facts);
    uint64_t memory_bytes = facts->DedicatedVideoMemory;
    if (has.shares_memory || is_warp(facts))
        memory_bytes += facts->DedicatedSystemMemory + facts->SharedSystemMemory;
    adapter->description = (weft_device_description){
        .size = sizeof adapter->description,
        .name = adapter->name,
        .driver = adapter->driver,
        .kind = is_software         ? WEFT_DEVICE_CPU
                : has.shares_memory ? WEFT_DEVICE_INTEGRATED_GPU
                                    : WEFT_DEVICE_DISCRETE_GPU,
        .is_software = is_software,
        .memory_bytes = memory_bytes,
        .max_buffer_bytes = largest_buffer(memory_bytes),
        .target = &adapter->target,
        .luid = (const uint8_t *)&facts->AdapterLuid,
        .vendor_id = facts->VendorId,
        .lacks_compiler = !driver->compiler.compile,
    };
    if (is_llvmpipe)
        adapter->description.warning =
            "llvmpipe before Mesa 26 may silently end a kernel's loops after 65,535 iterations in "
            "all, which gives wrong results, and Wine does not say which release this is";
}

weft_status directcompute_describe(const weft_plugin_driver *driver, directcompute_adapter *adapter,
                                   weft_plugin_error *error)
{
    HRESULT result = IDXGIAdapter1_GetDesc1(adapter->handle, &adapter->facts);
    if (FAILED(result))
        return directcompute_fail(result, "describe an adapter", error);
    WideCharToMultiByte(CP_UTF8, 0, adapter->facts.Description, -1, adapter->name,
                        sizeof adapter->name, NULL, NULL);
    abilities has = {0};
    result = find_abilities(driver, adapter, &has);
    if (result == DXGI_ERROR_UNSUPPORTED)
        return weft_plugin_fail(error, WEFT_ERROR_UNSUPPORTED,
                                "the adapter '%s' is below Direct3D's feature level 11_0",
                                adapter->name);
    if (FAILED(result)) {
        char action[sizeof adapter->name + sizeof "open the adapter ''"];
        (void)snprintf(action, sizeof action, "open the adapter '%s'", adapter->name);
        return directcompute_fail(result, action, error);
    }
    adapter->target = describe_target(driver, has);
    name_driver(driver, adapter, has);
    describe_device(driver, adapter, has);
    return WEFT_OK;
}

/* Any but a discrete GPU's memory is the host's. */
weft_status directcompute_device_sense(weft_plugin_driver *driver, uint32_t index,
                                       weft_sensor_sink *sink, weft_plugin_error *error)
{
    (void)error;
    const weft_device_description *device = &driver->adapters[index].description;
    if (device->kind == WEFT_DEVICE_DISCRETE_GPU && device->memory_bytes) {
        sink->known(sink, WEFT_SENSOR_MEMORY_TOTAL, (double)device->memory_bytes, "DXGI");
        sink->unknown(sink, WEFT_SENSOR_MEMORY_USED, "DXGI tells a process only its own use");
    }
    return WEFT_OK;
}
