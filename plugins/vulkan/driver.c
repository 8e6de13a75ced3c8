/* Starts Vulkan and finds its devices, or says what the user must do to get one. */
#include "driver.h"

#include "failure.h"
#include "platform/environment.h"
#include "platform/files.h"
#include "platform/libraries.h"
#include "platform/machine.h"
#include "shaderc/compiler.h"
#include "slots.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_DEVICES = 64 };

/* Drivers silently leave out a GPU that they cannot open. */
static bool explain_forbidden_gpu(weft_plugin_error *reason)
{
    char node[64];
    if (!platform_find_forbidden_gpu(node, sizeof node))
        return false;
    weft_plugin_fail(reason, WEFT_ERROR_UNSUPPORTED,
                     "this user may not open the GPU at %s: join the group that owns it (often "
                     "'render' or 'video') and log in again",
                     node);
    return true;
}

static weft_status fail_without_devices(const char *cause, weft_plugin_error *error)
{
    if (explain_forbidden_gpu(error))
        return WEFT_ERROR_UNSUPPORTED;
    return weft_plugin_fail(error, WEFT_ERROR_UNSUPPORTED,
                            "%s: install the Vulkan driver for your GPU (Debian: "
                            "mesa-vulkan-drivers or nvidia-vulkan-icd)",
                            cause);
}

static weft_status check_loader(PFN_vkGetInstanceProcAddr find, weft_plugin_error *error)
{
    uint32_t version = VK_API_VERSION_1_0;
    PFN_vkEnumerateInstanceVersion ask =
        (PFN_vkEnumerateInstanceVersion)find(NULL, "vkEnumerateInstanceVersion");
    VkResult result = ask ? ask(&version) : VK_SUCCESS;
    if (result != VK_SUCCESS)
        return vulkan_fail(error, result, "start Vulkan");
    if (version < VULKAN_VERSION)
        return weft_plugin_fail(error, WEFT_ERROR_UNSUPPORTED,
                                "the Vulkan loader is version %u.%u, and Weft needs 1.2: update it "
                                "(Debian: libvulkan1)",
                                VK_API_VERSION_MAJOR(version), VK_API_VERSION_MINOR(version));
    return WEFT_OK;
}

static weft_status create_instance(weft_plugin_driver *driver, weft_plugin_error *error)
{
    const char *cause;
    PFN_vkGetInstanceProcAddr find = (PFN_vkGetInstanceProcAddr)platform_load_symbol(
        PLATFORM_PICK("libvulkan.so.1", "libvulkan.1.dylib", "vulkan-1.dll"),
        "vkGetInstanceProcAddr", &cause);
    if (!find)
        return weft_plugin_fail(error, WEFT_ERROR_UNSUPPORTED,
                                "there is no Vulkan loader (%s): install it (Debian: libvulkan1)",
                                cause);
    weft_status status = check_loader(find, error);
    if (status != WEFT_OK)
        return status;

    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .pEngineName = "Weft",
                                     .apiVersion = VULKAN_VERSION};
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .pApplicationInfo = &application};
    VkInstance instance;
    VkResult result =
        ((PFN_vkCreateInstance)find(NULL, "vkCreateInstance"))(&info, NULL, &instance);
    if (result == VK_ERROR_INCOMPATIBLE_DRIVER)
        return fail_without_devices("the Vulkan loader found no driver", error);
    if (result != VK_SUCCESS)
        return vulkan_fail(error, result, "start Vulkan");
    driver->instance = instance;
    /* The loader would unload its drivers with the instance, and not all survive that cleanly. */
    platform_keep_libraries("vk_icdGetInstanceProcAddr");
#define FIND(name) driver->vk.name = (PFN_vk##name)find(instance, "vk" #name);
    VULKAN_INSTANCE_FUNCTIONS(FIND)
    return WEFT_OK;
}

static void warn(const weft_plugin_driver *driver, const weft_plugin_error *reason)
{
    driver->host->log(driver->host->log_user, WEFT_LOG_WARNING, reason->message);
}

/* Keeps the devices that will do. If none will, `error` has the reason of the first. */
static weft_status examine_devices(weft_plugin_driver *driver, const VkPhysicalDevice *handles,
                                   uint32_t count, vulkan_abilities disabled,
                                   weft_plugin_error *error)
{
    driver->adapters = malloc(count * sizeof *driver->adapters);
    if (!driver->adapters)
        return vulkan_fail(error, VK_ERROR_OUT_OF_HOST_MEMORY, "list Vulkan's devices");
    weft_plugin_error reason;
    for (uint32_t i = 0; i < count; i++) {
        vulkan_adapter *adapter =
            memset(&driver->adapters[driver->adapter_count], 0, sizeof *adapter);
        weft_status status =
            vulkan_adapter_examine(&driver->vk, handles[i], disabled, adapter, &reason);
        if (status == WEFT_OK) {
            driver->adapter_count++;
            continue;
        }
        if (i == 0 || status == WEFT_ERROR_MEMORY)
            *error = reason;
        if (status == WEFT_ERROR_MEMORY)
            return status;
        warn(driver, &reason);
    }
    if (driver->adapter_count && explain_forbidden_gpu(&reason))
        warn(driver, &reason);
    return driver->adapter_count ? WEFT_OK : WEFT_ERROR_UNSUPPORTED;
}

static weft_status find_devices(weft_plugin_driver *driver, weft_plugin_error *error)
{
    vulkan_abilities disabled;
    weft_status status =
        vulkan_abilities_parse(platform_variable("WEFT_VULKAN_DISABLE"), &disabled, error);
    if (status == WEFT_OK)
        status = create_instance(driver, error);
    if (!driver->instance)
        return status;

    VkPhysicalDevice handles[MAX_DEVICES];
    uint32_t count = MAX_DEVICES;
    VkResult result = driver->vk.EnumeratePhysicalDevices(driver->instance, &count, handles);
    /* The loader gives this error when each of its drivers finds nothing. */
    if (result == VK_ERROR_INITIALIZATION_FAILED || (result == VK_SUCCESS && count == 0))
        return fail_without_devices("no Vulkan driver found a device", error);
    if (result != VK_SUCCESS && result != VK_INCOMPLETE)
        return vulkan_fail(error, result, "list Vulkan's devices");
    return examine_devices(driver, handles, count, disabled, error);
}

static void note_missing_compiler(weft_plugin_driver *driver)
{
    for (uint32_t i = 0; i < driver->adapter_count; i++) {
        weft_device_description *description = &driver->adapters[i].description;
        description->lacks_compiler = true;
        if (!description->warning)
            description->warning =
                "only cached kernels can run, because the compiler (" VULKAN_COMPILER_FILE
                ") is missing: install Weft again";
    }
}

weft_status vulkan_driver_open(const weft_plugin_host *host, weft_plugin_driver **result,
                               uint32_t *device_count, weft_plugin_error *error)
{
    size_t folder_bytes = strrchr(host->path, '/') + 1 - host->path;
    weft_plugin_driver *driver =
        calloc(1, sizeof *driver + folder_bytes + sizeof VULKAN_COMPILER_FILE);
    if (!driver)
        return vulkan_fail(error, VK_ERROR_OUT_OF_HOST_MEMORY, "start Vulkan");
    driver->host = host;
    memcpy(driver->compiler_path, host->path, folder_bytes);
    memcpy(driver->compiler_path + folder_bytes, VULKAN_COMPILER_FILE, sizeof VULKAN_COMPILER_FILE);
    weft_status status = find_devices(driver, error);
    if (status != WEFT_OK) {
        vulkan_driver_close(driver);
        return status;
    }
    if (!platform_exists(driver->compiler_path))
        note_missing_compiler(driver);
    *result = driver;
    *device_count = driver->adapter_count;
    return WEFT_OK;
}

void vulkan_driver_close(weft_plugin_driver *driver)
{
    for (uint32_t i = 0; i < driver->adapter_count; i++)
        gpu_sensors_close(&driver->adapters[i].sensors);
    if (driver->instance)
        driver->vk.DestroyInstance(driver->instance, NULL);
    free(driver->adapters);
    free(driver);
}

const weft_device_description *vulkan_device_describe(weft_plugin_driver *driver, uint32_t index)
{
    return &driver->adapters[index].description;
}
