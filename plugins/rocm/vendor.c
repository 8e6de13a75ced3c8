/* Finds and starts AMD's HIP runtime, or says what is missing. */
#include "plugins/rocm/vendor.h"

#include "platform/environment.h"
#include "platform/libraries.h"
#include "plugins/common/clash.h"
#include "plugins/common/gpu.h"

#include <string.h>

#define HIP_5 PLATFORM_PICK("libamdhip64.so.5", "libamdhip64.5.dylib", "amdhip64.dll")
#define HIP_6 PLATFORM_PICK("libamdhip64.so.6", "libamdhip64.6.dylib", "amdhip64_6.dll")
#define HIP_PACKAGES "AMD's package hip-runtime-amd, or Debian's libamdhip64-5"
#define INSTALL_HIP                                                                                \
    "install HIP 5 or 6 (" PLATFORM_PICK(HIP_PACKAGES, "AMD has none for macOS",                   \
                                         "AMD's HIP SDK") ")"

enum { MAX_PROPERTY_BYTES = 2048 };

static const platform_place linux_places[] = {
    {"ROCM_PATH", "/lib"},        {"HIP_PATH", "/lib"}, {"CONDA_PREFIX", "/lib"},
    {NULL, "/opt/rocm{,-*}/lib"}, {NULL, NULL},
};

static const platform_place windows_places[] = {{"HIP_PATH", "/bin"}, {NULL, NULL}};

static const struct layout {
    int major;
    const char *symbol;
    size_t chip_offset;
} layouts[] = {
#define PROPERTIES(major, symbol, bytes, offset) {major, #symbol, offset},
#include "plugins/rocm/vendor.def"
};

#define PROPERTIES(major, symbol, bytes, offset)                                                   \
    _Static_assert((bytes) <= MAX_PROPERTY_BYTES, "the runtime writes them all");
#include "plugins/rocm/vendor.def"

bool vendor_find_library(const char *const *names, platform_library_file *file)
{
    return platform_find_library(PLATFORM_IS_WINDOWS ? windows_places : linux_places, names, file);
}

gpu_result vendor_read_chip(weft_plugin_device *device)
{
    const vendor_driver *own = device->driver->own;
    _Alignas(max_align_t) char properties[MAX_PROPERTY_BYTES] = {0};
    GPU_TRY(own->properties(properties, device->index));
    memcpy(device->chip, properties + own->chip_offset, sizeof device->chip - 1);
    return GPU_SUCCESS;
}

bool vendor_find_runtime(platform_library_file *file)
{
    const char *chosen = platform_variable("WEFT_HIP");
    return chosen ? platform_examine_library(chosen, file)
                  : vendor_find_library((const char *[]){HIP_6, HIP_5, NULL}, file);
}

static weft_status find_runtime(platform_library_file *file, weft_plugin_error *error)
{
    const char *chosen = platform_variable("WEFT_HIP");
    weft_status status = chosen ? WEFT_OK : gpu_check_amd_driver(error);
    if (status != WEFT_OK || vendor_find_runtime(file))
        return status;
    if (chosen)
        return UNAVAILABLE(error, "there is no HIP runtime at WEFT_HIP=%s", chosen);
    return UNAVAILABLE(error, "there is no " HIP_6 " or " HIP_5 ": " INSTALL_HIP
                              ", and if it is in an unusual place set WEFT_HIP to its path");
}

/* The runtime loads comgr, and does not say which until then. */
static weft_status check_comgr(const platform_library_file *runtime, weft_plugin_error *error)
{
    platform_library_file comgr;
    return platform_find_beside(runtime, "libamd_comgr.so.2", &comgr) ||
                   platform_find_beside(runtime, "libamd_comgr.so.3", &comgr)
               ? clash_check_comgr(comgr.path, error)
               : WEFT_OK;
}

/* With no GPU, HIP 5 says that the device is invalid. */
static weft_status explain_start(const weft_plugin_driver *driver, gpu_result result,
                                 weft_plugin_error *error)
{
    static const char *const filters[] = {"HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES",
                                          "CUDA_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL"};
    if (result != GPU_NO_DEVICE && result != HIP_INVALID_DEVICE)
        return driver_fail(driver, result, "start HIP", "AMD_LOG_LEVEL=1 makes it say more",
                           WEFT_ERROR_UNSUPPORTED, error);
    for (size_t i = 0; i < sizeof filters / sizeof *filters; i++)
        if (platform_variable(filters[i]))
            return UNAVAILABLE(error, "HIP found no GPU among %s=%s", filters[i],
                               platform_variable(filters[i]));
    return UNAVAILABLE(error, "HIP found no GPU: if there is one, check that rocminfo lists it, "
                              "and that you may open /dev/kfd and /dev/dri/renderD*");
}

/* Another major version may number or lay out things differently, which no call would report. */
static weft_status choose_layout(void *library, weft_plugin_driver *driver,
                                 weft_plugin_error *error)
{
    vendor_driver *own = driver->own;
    for (size_t i = 0; i < sizeof layouts / sizeof *layouts; i++) {
        if (layouts[i].major == vendor_major(driver->version) &&
            platform_resolve(library, layouts[i].symbol, &own->properties)) {
            own->chip_offset = layouts[i].chip_offset;
            return WEFT_OK;
        }
    }
    return UNAVAILABLE(error, "%s is HIP %d.%d, which Weft does not know: " INSTALL_HIP,
                       own->file.path, vendor_major(driver->version),
                       vendor_minor(driver->version));
}

weft_status vendor_start(weft_plugin_driver *driver, weft_plugin_error *error)
{
    vendor_driver *own = driver->own;
    weft_status status = find_runtime(&own->file, error);
    if (status == WEFT_OK)
        status = check_comgr(&own->file, error);
    if (status != WEFT_OK)
        return status;
    const char *cause = NULL;
    void *library = platform_load(own->file.path, &cause);
    if (!library)
        return UNAVAILABLE(error, "HIP does not load (%s): install it again", cause);
    const char *missing = api_resolve_driver(library, API_HIP, &driver->api);
#define RUNTIME(name, symbol, ...) api_resolve(library, #symbol, &own->name, &missing);
#include "plugins/rocm/vendor.def"
    if (missing)
        return UNAVAILABLE(error, "%s lacks %s: " INSTALL_HIP, own->file.path, missing);

    gpu_result result = driver->api.version(&driver->version);
    if (result != GPU_SUCCESS)
        return explain_start(driver, result, error);
    status = choose_layout(library, driver, error);
    if (status != WEFT_OK)
        return status;
    result = driver_initialize(driver);
    return result == GPU_SUCCESS ? WEFT_OK : explain_start(driver, result, error);
}
