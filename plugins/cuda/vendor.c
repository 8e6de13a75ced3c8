/* Finds the toolkit's libraries, and starts NVIDIA's driver or says what is missing. */
#include "plugins/cuda/vendor.h"

#include "platform/environment.h"
#include "platform/libraries.h"

#define INSTALL_DRIVER "install NVIDIA's driver, release 470 or newer"

enum { OLDEST_DRIVER = 11040, OLDEST_MAJOR = 11, MAX_MAJORS = 8 };

static const platform_place linux_places[] = {
    {"CUDA_HOME", "/lib{64,}"},
    {"CUDA_PATH", "/lib{64,}"},
    {"CONDA_PREFIX", "/lib"},
    {"VIRTUAL_ENV", "/lib/python*/site-packages/nvidia/*/lib"},
    {NULL, "/usr/local/cuda{,-*}/lib{64,}"},
    {NULL, "/opt/cuda/lib64"},
    {NULL, NULL},
};

static const platform_place windows_places[] = {
    {"CUDA_PATH", "/bin/x64"},
    {"CUDA_PATH", "/bin"},
    {"CONDA_PREFIX", "/Library/bin"},
    {NULL, NULL},
};

/* CUDA 12 dropped the chips before sm_50, and CUDA 13 those before sm_75. */
int vendor_newest_major(int driver_version, int chip)
{
    int driver_major = driver_version / 1000;
    int last = chip < 50 ? 11 : chip < 75 ? 12 : driver_major;
    return last < driver_major ? last : driver_major;
}

bool vendor_find_library(const char *pattern, const char *oldest, int driver_version, int chip,
                         platform_library_file *file)
{
    char texts[MAX_MAJORS][40];
    const char *names[MAX_MAJORS + 1] = {0};
    int major = vendor_newest_major(driver_version, chip);
    for (int i = 0; i < MAX_MAJORS && major >= OLDEST_MAJOR; i++, major--) {
        (void)snprintf(texts[i], sizeof texts[i], pattern, major);
        names[i] = major == OLDEST_MAJOR ? oldest : texts[i];
    }
    return platform_find_library(PLATFORM_IS_WINDOWS ? windows_places : linux_places, names, file);
}

static const char *advise_on_start(gpu_result result)
{
    switch (result) {
    case GPU_OUT_OF_MEMORY:
        return "the driver reserves much address space, so lift any limit on it (ulimit -v)";
    case GPU_NOT_INITIALIZED:
        return "a process cannot use CUDA if it was forked from one that did";
    case GPU_SYSTEM_NOT_READY:
        return "check that NVIDIA's fabric manager is running";
    case GPU_DRIVER_MISMATCH:
    case GPU_NO_FORWARD_COMPATIBILITY:
        return "the driver's library does not match its kernel module: reboot after a driver "
               "upgrade, and take any cuda-compat folder off the library path";
    case GPU_OPERATING_SYSTEM:
    case GPU_UNKNOWN:
        return "check that the nvidia-uvm module is loaded, and that you may open /dev/nvidia*";
    default:
        return "";
    }
}

static weft_status explain_start(const weft_plugin_driver *driver, gpu_result result,
                                 weft_plugin_error *error)
{
    const char *visible = platform_variable("CUDA_VISIBLE_DEVICES");
    if (result == GPU_NO_DEVICE && visible)
        return UNAVAILABLE(error, "the NVIDIA driver found no GPU among CUDA_VISIBLE_DEVICES=%s",
                           visible);
    if (result == GPU_NO_DEVICE)
        return UNAVAILABLE(error, "the NVIDIA driver found no GPU: if there is one, check "
                                  "nvidia-smi, CUDA_VISIBLE_DEVICES and access to /dev/nvidia*");
    return driver_fail(driver, result, "start the NVIDIA driver", advise_on_start(result),
                       WEFT_ERROR_UNSUPPORTED, error);
}

/* Gives the first symbol that is missing, or NULL. */
static const char *resolve(void *library, weft_plugin_driver *driver)
{
    const char *missing = api_resolve_driver(library, API_CUDA, &driver->api);
#define DRIVER(name, symbol, ...) api_resolve(library, #symbol, &driver->own->name, &missing);
#include "plugins/cuda/vendor.def"
    return missing;
}

weft_status vendor_start(weft_plugin_driver *driver, weft_plugin_error *error)
{
    const char *chosen = platform_variable("WEFT_CUDA_DRIVER");
    const char *name =
        chosen ? chosen : PLATFORM_PICK("libcuda.so.1", "libcuda.dylib", "nvcuda.dll");
    const char *cause = NULL;
    void *library = platform_load(name, &cause);
    if (!library)
        return UNAVAILABLE(error, "there is no NVIDIA driver (%s): " INSTALL_DRIVER, cause);

    /* An old driver lacks symbols, but its version says more. */
    const char *missing = resolve(library, driver);
    gpu_result result = driver->api.version ? driver->api.version(&driver->version) : GPU_UNKNOWN;
    if (result == GPU_SUCCESS && driver->version < OLDEST_DRIVER)
        return UNAVAILABLE(error, "the NVIDIA driver is for CUDA %d.%d, which is too old: %s",
                           driver->version / 1000, driver->version % 1000 / 10, INSTALL_DRIVER);
    if (missing && result != GPU_STUB_LIBRARY)
        return UNAVAILABLE(error, "%s lacks %s: " INSTALL_DRIVER, name, missing);

    if (result == GPU_SUCCESS)
        result = driver_initialize(driver);
    if (result == GPU_STUB_LIBRARY)
        return UNAVAILABLE(error,
                           "%s is the CUDA toolkit's stub and not a driver: take its folder off "
                           "the library path, and " INSTALL_DRIVER,
                           name);
    return result == GPU_SUCCESS ? WEFT_OK : explain_start(driver, result, error);
}
