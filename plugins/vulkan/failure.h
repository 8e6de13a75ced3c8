/* Turns a VkResult into a status and a message. */
#ifndef WEFT_VULKAN_FAILURE_H
#define WEFT_VULKAN_FAILURE_H

#include "api.h"

#include <weft/plugin.h>

/* Writes "cannot ACTION: CAUSE", and gives the status that fits a failed `result`. */
__attribute__((format(printf, 3, 4))) weft_status
vulkan_fail(weft_plugin_error *error, VkResult result, const char *action, ...);

#endif
