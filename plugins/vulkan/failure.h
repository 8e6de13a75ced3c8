/* Turns a VkResult into a status and a message. */
#ifndef WEFT_VULKAN_FAILURE_H
#define WEFT_VULKAN_FAILURE_H

#include "api.h"
#include "platform/system.h"

#include <weft/plugin.h>

/* Writes "cannot ACTION: CAUSE", and gives the status that fits a failed `result`. */
PLATFORM_PRINTF(3, 4)
weft_status vulkan_fail(weft_plugin_error *error, VkResult result, const char *action, ...);

#endif
