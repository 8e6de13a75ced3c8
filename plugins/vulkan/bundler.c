/* Compiles ahead of time, to SPIR-V for the one target "spirv": Vulkan 1.2 with what desktop GPUs
 * have in common. Its code makes up for every fault that a driver may have. */
#include "kernel.h"

#include "shaderc/compiler.h"
#include "slots.h"

#include "platform/libraries.h"
#include "platform/text.h"

#include <stdlib.h>
#include <string.h>

#define TARGET_NAME "spirv"

enum {
    TRAITS = WEFT_TARGET_BUFFER_ADDRESSES | WEFT_TARGET_INT8 | WEFT_TARGET_INT16,
    ALL_WIDTHS = 16 | 32 | 64,
    PUSH_CONSTANT_BYTES = 128 /* The least that Vulkan allows. */
};

static const vulkan_float_controls controls = {.keeps_special_values = ALL_WIDTHS,
                                               .rounds_to_even = ALL_WIDTHS};

static const weft_target common_target = {
    .size = sizeof common_target,
    .dialect = WEFT_DIALECT_GLSL,
    .dialect_version = 450,
    .features =
        WEFT_FEATURE_LONG_INTEGER | WEFT_FEATURE_DOUBLE_PRECISION | WEFT_FEATURE_SIGNED_BYTE,
    .traits = TRAITS | WEFT_TARGET_FOLDS_FLOATS,
    .max_group_items = 1024,
    .max_group_size = {1024, 1024, 64},
    .max_group_count = {UINT16_MAX, UINT16_MAX, UINT16_MAX},
    .preferred_group_items = 256,
    .local_memory_bytes = 32 << 10,
    .private_memory_bytes = 64 << 10,
    .max_bindings = VULKAN_MAX_BINDINGS,
    .max_constant_bytes = VULKAN_MAX_CONSTANT_BYTES,
    .max_push_constant_bytes = PUSH_CONSTANT_BYTES,
};

struct weft_plugin_compiler {
    vulkan_compile_function *compile;
    uint32_t *latest;
};

static weft_status compiler_open(const weft_plugin_host *host, const char *name,
                                 weft_plugin_compiler **compiler, const weft_target **target,
                                 weft_plugin_error *error)
{
    if (strcmp(name, TARGET_NAME) != 0)
        return weft_plugin_fail(error, WEFT_ERROR_NOT_FOUND, "its one target is " TARGET_NAME);
    char *path = platform_format("%.*s" VULKAN_COMPILER_FILE,
                                 (int)platform_folder_length(host->path), host->path);
    weft_plugin_compiler *made = path ? calloc(1, sizeof *made) : NULL;
    const char *cause = NULL;
    if (made)
        made->compile =
            (vulkan_compile_function *)platform_load_symbol(path, VULKAN_COMPILE, &cause);
    free(path);
    if (!made)
        return weft_plugin_fail(error, WEFT_ERROR_MEMORY, "out of memory");
    if (!made->compile) {
        free(made);
        return weft_plugin_fail(error, WEFT_ERROR_UNSUPPORTED,
                                "the vulkan plugin's compiler does not load (%s)", cause);
    }
    *compiler = made;
    *target = &common_target;
    return WEFT_OK;
}

static void compiler_close(weft_plugin_compiler *compiler)
{
    free(compiler->latest);
    free(compiler);
}

static weft_status compile(weft_plugin_compiler *compiler, const weft_compile_request *request,
                           const void **binary, size_t *bytes, weft_plugin_error *error)
{
    free(compiler->latest);
    compiler->latest = NULL;
    weft_status status = compiler->compile(request, &controls, &compiler->latest, bytes, error);
    *binary = compiler->latest;
    return status;
}

static uint32_t rank(weft_plugin_device *device, const char *name)
{
    const vulkan_adapter *adapter = device->adapter;
    return strcmp(name, TARGET_NAME) == 0 && (adapter->target.traits & TRAITS) == TRAITS &&
           (adapter->target.features & common_target.features) == common_target.features &&
           adapter->target.max_push_constant_bytes >= PUSH_CONSTANT_BYTES &&
           adapter->float_controls.keeps_special_values == ALL_WIDTHS &&
           adapter->float_controls.rounds_to_even == ALL_WIDTHS;
}

static weft_status load(weft_plugin_device *device, const weft_compile_request *request,
                        const void *binary, size_t bytes, weft_plugin_kernel **kernel,
                        weft_plugin_error *error)
{
    return vulkan_kernel_create(device, request, binary, bytes, PUSH_CONSTANT_BYTES, kernel, error);
}

const weft_plugin_bundler vulkan_bundler = {
    .size = sizeof vulkan_bundler,
    .usual_targets = (const char *const[]){TARGET_NAME, NULL},
    .compiler_open = compiler_open,
    .compiler_close = compiler_close,
    .compile = compile,
    .rank = rank,
    .load = load,
};
