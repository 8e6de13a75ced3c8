/* What each of Vulkan's errors means to the user. */
#include "failure.h"

#define CAUSE(result, status, text)                                                                \
    {                                                                                              \
        result, status, text " (" #result ")"                                                      \
    }

static const struct {
    VkResult result;
    weft_status status;
    const char *text;
} causes[] = {
    CAUSE(VK_ERROR_OUT_OF_HOST_MEMORY, WEFT_ERROR_MEMORY, "the host is out of memory"),
    CAUSE(VK_ERROR_OUT_OF_DEVICE_MEMORY, WEFT_ERROR_MEMORY, "the device is out of memory"),
    CAUSE(VK_ERROR_MEMORY_MAP_FAILED, WEFT_ERROR_MEMORY, "memory could not be mapped"),
    CAUSE(VK_ERROR_TOO_MANY_OBJECTS, WEFT_ERROR_MEMORY, "the driver has too many objects"),
    CAUSE(VK_ERROR_DEVICE_LOST, WEFT_ERROR_DEVICE,
          "the device was lost, perhaps to a kernel that ran too long or out of bounds, and only "
          "a new context can use it again"),
    CAUSE(VK_ERROR_INITIALIZATION_FAILED, WEFT_ERROR_DEVICE, "the driver failed to set it up"),
    CAUSE(VK_ERROR_LAYER_NOT_PRESENT, WEFT_ERROR_DEVICE, "a layer that was asked for is missing"),
    CAUSE(VK_ERROR_FEATURE_NOT_PRESENT, WEFT_ERROR_DEVICE, "the driver lacks a feature"),
    CAUSE(VK_ERROR_UNKNOWN, WEFT_ERROR_DEVICE, "the driver failed and gave no reason"),
};

weft_status vulkan_fail(weft_plugin_error *error, VkResult result, const char *action, ...)
{
    char text[512];
    va_list arguments;
    va_start(arguments, action);
    (void)vsnprintf(text, sizeof text, action, arguments);
    va_end(arguments);
    for (size_t i = 0; i < COUNT_OF(causes); i++)
        if (causes[i].result == result)
            return weft_plugin_fail(error, causes[i].status, "cannot %s: %s", text, causes[i].text);
    return weft_plugin_fail(error, WEFT_ERROR_DEVICE, "cannot %s: the driver gave VkResult %d",
                            text, result);
}
