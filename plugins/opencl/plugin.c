/* The plugin's table, and the search for devices. A platform or a device that fails is left out,
 * with a line in the log, and hides no other. */
#include "plugins/opencl/opencl.h"

#include <pthread.h>
#include <stdlib.h>

enum { MAX_PLATFORMS = 32, MAX_DEVICES = 64 };

struct weft_plugin_driver {
    const weft_plugin_host *host;
    opencl_api api;
    weft_plugin_device devices[MAX_DEVICES];
    uint32_t device_count;
};

/* The message also stays in `error`, as the reason in case no device is found. */
static void leave_out(const weft_plugin_driver *driver, cl_platform_id platform,
                      const weft_plugin_error *cause, weft_plugin_error *error)
{
    char name[256] = "";
    driver->api.clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name - 1, name, NULL);
    weft_plugin_fail(error, WEFT_OK, "on the OpenCL platform '%s', %s", name, cause->message);
    driver->host->log(driver->host->log_user, WEFT_LOG_INFO, error->message);
}

/* False if memory ran out, which may pass and so must not cost the context a device. */
static bool add_platform(weft_plugin_driver *driver, cl_platform_id platform,
                         weft_plugin_error *error)
{
    cl_device_id ids[MAX_DEVICES];
    cl_uint count = 0;
    weft_plugin_error cause;
    cl_int code =
        driver->api.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MAX_DEVICES, ids, &count);
    if (code == CL_DEVICE_NOT_FOUND)
        return true;
    if (opencl_check(code, "listing the devices", &cause) != WEFT_OK) {
        leave_out(driver, platform, &cause, error);
        return true;
    }
    for (cl_uint i = 0; i < count && i < MAX_DEVICES && driver->device_count < MAX_DEVICES; i++) {
        weft_plugin_device *device = &driver->devices[driver->device_count];
        *device = (weft_plugin_device){&driver->api, platform, .id = ids[i]};
        weft_status status = opencl_describe(device, &cause);
        if (status == WEFT_ERROR_MEMORY)
            return false;
        if (status == WEFT_OK)
            driver->device_count++;
        else
            leave_out(driver, platform, &cause, error);
    }
    return true;
}

static weft_status find_devices(weft_plugin_driver *driver, weft_plugin_error *error)
{
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    cl_int code = driver->api.clGetPlatformIDs(MAX_PLATFORMS, platforms, &count);
    if (code == CL_PLATFORM_NOT_FOUND_KHR || (code == CL_SUCCESS && !count))
        return weft_plugin_fail(error, WEFT_ERROR_UNSUPPORTED,
                                "the OpenCL loader found no platform: install your device's OpenCL "
                                "driver (Debian, for the CPU: pocl-opencl-icd)");
    if (code != CL_SUCCESS)
        return opencl_check(code, "listing the OpenCL platforms", error);
    weft_plugin_fail(error, WEFT_OK,
                     "no OpenCL platform has a device: check that the device's own driver is "
                     "loaded, and that you may open the device");
    for (cl_uint i = 0; i < count && i < MAX_PLATFORMS; i++)
        if (!add_platform(driver, platforms[i], error))
            return opencl_out_of_memory(error);
    return driver->device_count ? WEFT_OK : WEFT_ERROR_UNSUPPORTED;
}

static weft_status driver_open(const weft_plugin_host *host, weft_plugin_driver **driver,
                               uint32_t *device_count, weft_plugin_error *error)
{
    /* Loaders and drivers set themselves up on first use, and some do not lock while they do. */
    static pthread_mutex_t starting = PTHREAD_MUTEX_INITIALIZER;
    weft_plugin_driver *made = calloc(1, sizeof *made);
    if (!made)
        return opencl_out_of_memory(error);
    made->host = host;
    pthread_mutex_lock(&starting);
    weft_status status = opencl_load(&made->api, error);
    if (status == WEFT_OK)
        status = find_devices(made, error);
    pthread_mutex_unlock(&starting);
    if (status != WEFT_OK) {
        free(made);
        return status;
    }
    *driver = made;
    *device_count = made->device_count;
    return WEFT_OK;
}

static void driver_close(weft_plugin_driver *driver)
{
    for (uint32_t i = 0; i < driver->device_count; i++)
        gpu_sensors_close(&driver->devices[i].sensors);
    free(driver);
}

static const weft_device_description *device_describe(weft_plugin_driver *driver, uint32_t index)
{
    return &driver->devices[index].description;
}

static weft_status device_open(weft_plugin_driver *driver, uint32_t index,
                               weft_plugin_device **device, weft_plugin_error *error)
{
    *device = &driver->devices[index];
    return opencl_device_start(*device, error);
}

static weft_status device_sense(weft_plugin_driver *driver, uint32_t index, weft_sensor_sink *sink,
                                weft_plugin_error *error)
{
    weft_plugin_device *device = &driver->devices[index];
    return gpu_sense(&device->sensors, &device->description, sink, error);
}

const weft_plugin *weft_plugin_entry(uint32_t abi)
{
    static const weft_plugin plugin = {
        .size = sizeof plugin,
        .abi = WEFT_PLUGIN_ABI,
        .name = "opencl",
        .backend = WEFT_BACKEND_OPENCL,
        .is_unproven = true,
        .driver_open = driver_open,
        .driver_close = driver_close,
        .device_describe = device_describe,
        .device_open = device_open,
        .device_close = opencl_device_close,
        .kernel_compile = opencl_kernel_compile,
        .kernel_destroy = opencl_kernel_destroy,
        .dispatch = opencl_dispatch,
        .kernel_save = opencl_kernel_save,
        .kernel_load = opencl_kernel_load,
        .memory_allocate = opencl_memory_allocate,
        .memory_free = opencl_memory_free,
        .memory_write = opencl_memory_write,
        .memory_read = opencl_memory_read,
        .memory_copy = opencl_memory_copy,
        .memory_fill = opencl_memory_fill,
        .queue_create = opencl_queue_create,
        .queue_destroy = opencl_queue_destroy,
        .event_record = opencl_event_record,
        .event_poll = opencl_event_poll,
        .event_elapsed = opencl_event_elapsed,
        .event_destroy = opencl_event_destroy,
        .memory_allocate_unified = opencl_memory_allocate_unified,
        .device_sense = device_sense,
    };
    (void)abi;
    return &plugin;
}
