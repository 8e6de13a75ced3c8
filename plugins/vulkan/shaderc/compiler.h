/* The vulkan plugin's compiler. It holds shaderc, which is large, so it is a module of its own that
 * is loaded only when there is something to compile. */
#ifndef WEFT_VULKAN_COMPILER_H
#define WEFT_VULKAN_COMPILER_H

#include "../adapter.h"
#include "platform/libraries.h"

/* From the plugin's folder. */
#define VULKAN_COMPILER_FILE "vulkan/shaderc" PLATFORM_MODULE_SUFFIX
#define VULKAN_COMPILE "weft_vulkan_compile"

/* Turns GLSL into SPIR-V whose entry, "main", has the given controls. The caller frees `code`. */
typedef weft_status vulkan_compile_function(const weft_compile_request *request,
                                            const vulkan_float_controls *controls, uint32_t **code,
                                            size_t *bytes, weft_plugin_error *error);

WEFT_PLUGIN_EXPORT vulkan_compile_function weft_vulkan_compile;

#endif
