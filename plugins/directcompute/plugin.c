/* The plugin's table, and the search for adapters. */
#include <initguid.h> /* This file defines the ids of the interfaces. */

#include "plugins/directcompute/directcompute.h"

#include "platform/libraries.h"

#include <stdlib.h>

enum { MAX_ADAPTERS = 32 };

static bool find_function(const char *library, const char *name, void *slot)
{
    const char *cause = NULL;
    void *loaded = platform_load(library, &cause);
    return loaded && platform_resolve(loaded, name, slot);
}

static weft_status open_libraries(weft_plugin_driver *driver, IDXGIFactory1 **factory,
                                  weft_plugin_error *error)
{
    __typeof__(CreateDXGIFactory1) *create_factory = NULL;
    if (!find_function("dxgi.dll", "CreateDXGIFactory1", &create_factory) ||
        !find_function("d3d11.dll", "D3D11CreateDevice", &driver->create_device))
        return weft_plugin_fail(error, WEFT_ERROR_UNSUPPORTED,
                                "this Windows has no Direct3D 11 (d3d11.dll and dxgi.dll)");
    find_function("d3dcompiler_47.dll", "D3DCompile", &driver->compiler.compile);
    const char *(*wine_version)(void) = NULL;
    if (find_function("ntdll.dll", "wine_get_version", &wine_version))
        driver->wine_version = wine_version();

    HRESULT result = create_factory(&IID_IDXGIFactory1, (void **)factory);
    if (result == DXGI_ERROR_UNSUPPORTED && driver->wine_version)
        return weft_plugin_fail(error, WEFT_ERROR_UNSUPPORTED,
                                "Wine's Direct3D did not start: it needs a display, and a Vulkan "
                                "or OpenGL driver");
    return FAILED(result) ? directcompute_fail(result, "start DXGI", error) : WEFT_OK;
}

/* The reason for the last adapter that is left out stays in `error`, in case there is no other. */
static weft_status find_adapters(weft_plugin_driver *driver, IDXGIFactory1 *factory,
                                 const weft_plugin_host *host, weft_plugin_error *error)
{
    weft_status reason = weft_plugin_fail(error, WEFT_ERROR_UNSUPPORTED, "DXGI lists no adapter");
    for (UINT i = 0; driver->adapter_count < MAX_ADAPTERS; i++) {
        directcompute_adapter *adapter = &driver->adapters[driver->adapter_count];
        if (FAILED(IDXGIFactory1_EnumAdapters1(factory, i, &adapter->handle)))
            break;
        weft_status status = directcompute_describe(driver, adapter, error);
        if (status == WEFT_OK) {
            driver->adapter_count++;
            continue;
        }
        release_object(adapter->handle);
        if (status == WEFT_ERROR_MEMORY)
            return status;
        reason = status;
        host->log(host->log_user, WEFT_LOG_WARNING, error->message);
    }
    return driver->adapter_count ? WEFT_OK : reason;
}

static void driver_close(weft_plugin_driver *driver)
{
    for (uint32_t i = 0; i < driver->adapter_count; i++)
        release_object(driver->adapters[i].handle);
    free(driver);
}

static weft_status driver_open(const weft_plugin_host *host, weft_plugin_driver **driver,
                               uint32_t *device_count, weft_plugin_error *error)
{
    weft_plugin_driver *made = calloc(1, sizeof *made + MAX_ADAPTERS * sizeof *made->adapters);
    if (!made)
        return directcompute_fail(E_OUTOFMEMORY, "start Direct3D", error);
    made->adapters = (directcompute_adapter *)(made + 1);
    IDXGIFactory1 *factory = NULL;
    weft_status status = open_libraries(made, &factory, error);
    if (factory)
        status = find_adapters(made, factory, host, error);
    release_object(factory);
    if (status != WEFT_OK) {
        driver_close(made);
        return status;
    }
    *driver = made;
    *device_count = made->adapter_count;
    return WEFT_OK;
}

static const weft_device_description *device_describe(weft_plugin_driver *driver, uint32_t index)
{
    return &driver->adapters[index].description;
}

const weft_plugin *weft_plugin_entry(uint32_t abi)
{
    static const weft_plugin plugin = {
        .size = sizeof plugin,
        .abi = WEFT_PLUGIN_ABI,
        .name = "directcompute",
        .backend = WEFT_BACKEND_DIRECTCOMPUTE,
        .driver_open = driver_open,
        .driver_close = driver_close,
        .device_describe = device_describe,
        .device_open = directcompute_device_open,
        .device_close = directcompute_device_close,
        .kernel_compile = directcompute_kernel_compile,
        .kernel_destroy = directcompute_kernel_destroy,
        .dispatch = directcompute_dispatch,
        .kernel_save = directcompute_kernel_save,
        .kernel_load = directcompute_kernel_load,
        .memory_allocate = directcompute_memory_allocate,
        .memory_free = directcompute_memory_free,
        .memory_write = directcompute_memory_write,
        .memory_read = directcompute_memory_read,
        .memory_copy = directcompute_memory_copy,
        .memory_fill = directcompute_memory_fill,
        .queue_create = directcompute_queue_create,
        .queue_destroy = directcompute_queue_destroy,
        .event_record = directcompute_event_record,
        .event_poll = directcompute_event_poll,
        .event_elapsed = directcompute_event_elapsed,
        .event_destroy = directcompute_event_destroy,
        .device_sense = directcompute_device_sense,
        .is_unproven = true,
    };
    (void)abi;
    return &plugin;
}
