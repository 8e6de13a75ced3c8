/* A device like a Direct3D one, made of the vulkan plugin and shaderc's HLSL front end.
 *
 * It has the limits of feature level 11_1. With $WEFT_TEST_GLSL it takes GLSL instead, still with
 * no 64-bit types. Each source is also saved in $WEFT_TEST_SOURCES, for another compiler to judge.
 */
#undef shaderc_compile_into_spv

#include "plugins/vulkan/driver.h"
#include "plugins/vulkan/kernel.h"
#include "plugins/vulkan/pool.h"

#include <dlfcn.h>
#include <shaderc/shaderc.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_BINDINGS = 64, LINE_BYTES = 64, PATH_BYTES = 4096 };

static const weft_plugin *vulkan;
static weft_plugin plugin;

typedef struct own_host {
    weft_plugin_host host;
    char path[PATH_BYTES];
} own_host;

/* This module has a copy of the vulkan plugin's compiler, which a macro makes call this instead. */
__typeof__(shaderc_compile_into_spv) compile_as_hlsl;

shaderc_compilation_result_t compile_as_hlsl(shaderc_compiler_t compiler, const char *source,
                                             size_t bytes, shaderc_shader_kind kind,
                                             const char *name, const char *entry,
                                             shaderc_compile_options_t options)
{
    if (!getenv("WEFT_TEST_GLSL")) {
        shaderc_compile_options_set_source_language(options, shaderc_source_language_hlsl);
        /* The front end declares buffers in a way that later versions forbid. */
        shaderc_compile_options_set_target_env(options, shaderc_target_env_vulkan,
                                               shaderc_env_version_vulkan_1_1);
    }
    return shaderc_compile_into_spv(compiler, source, bytes, kind, name, entry, options);
}

static void pose_as_direct3d(vulkan_adapter *adapter)
{
    adapter->abilities &= ~(vulkan_abilities)(ABILITY_ADDRESSES | ABILITY_PUSH_CONSTANTS);
    const VkPhysicalDeviceLimits *limits = &adapter->properties.limits;
    weft_target *target = &adapter->target;
    target->dialect = getenv("WEFT_TEST_GLSL") ? WEFT_DIALECT_GLSL : WEFT_DIALECT_HLSL;
    target->dialect_version = 111;
    target->features = 0;
    target->traits &= WEFT_TARGET_FOLDS_FLOATS | WEFT_TARGET_IGNORES_NAN;
    target->max_push_constant_bytes = 0;
    target->max_group_items = smaller(target->max_group_items, 1024);
    target->max_group_size[2] = smaller(target->max_group_size[2], 64);
    target->local_memory_bytes = smaller(target->local_memory_bytes, 32 << 10);
    target->private_memory_bytes = 15 << 10;
    target->max_bindings = smaller(limits->maxPerStageDescriptorStorageBuffers - 1, MAX_BINDINGS);
    target->binding_alignment = UINT64_MAX;
    target->max_binding_bytes = smaller(limits->maxStorageBufferRange / 4 * 4, 2032 << 20);
    adapter->description.max_buffer_bytes = target->max_binding_bytes;
    adapter->description.lacks_compiler = false;
    /* Of the warnings, the one about lavapipe's loops holds. */
    if (adapter->description.warning && !strstr(adapter->description.warning, "loops"))
        adapter->description.warning = NULL;
    adapter->description.uuid = NULL;
    adapter->description.luid = NULL;
    adapter->description.pci_address = NULL;
}

/* The vulkan plugin looks for its compiler below its own folder. Told that this module's file is
 * that folder, it leaves a path that only needs cutting short. */
static weft_status open_driver(const weft_plugin_host *host, weft_plugin_driver **driver,
                               uint32_t *device_count, weft_plugin_error *error)
{
    own_host *own = malloc(sizeof *own);
    if (!own)
        return weft_plugin_fail(error, WEFT_ERROR_MEMORY, "out of memory");
    own->host = *host;
    own->host.path = own->path;
    (void)snprintf(own->path, sizeof own->path, "%s/vulkan", host->path);
    weft_status status = vulkan->driver_open(&own->host, driver, device_count, error);
    if (status != WEFT_OK) {
        free(own);
        return status;
    }
    (*driver)->compiler_path[strlen(host->path)] = '\0';
    for (uint32_t i = 0; i < *device_count; i++)
        pose_as_direct3d(&(*driver)->adapters[i]);
    return WEFT_OK;
}

static void close_driver(weft_plugin_driver *driver)
{
    own_host *own = (own_host *)driver->host;
    vulkan->driver_close(driver);
    free(own);
}

static bool save_source(const weft_compile_request *request, const char *folder)
{
    char path[PATH_BYTES];
    (void)snprintf(path, sizeof path, "%s/%.64s-XXXXXX", folder, request->name);
    int file = mkstemp(path);
    if (file < 0)
        return false;
    bool is_whole =
        write(file, request->source, request->source_bytes) == (ssize_t)request->source_bytes;
    return close(file) == 0 && is_whole;
}

/* Macros turn the registers that plugin.h promises into the vulkan plugin's bindings, and the
 * cbuffer into a storage buffer. The caller frees the text. */
static char *map_registers(const weft_compile_request *request)
{
    char *source =
        malloc((size_t)(request->binding_count + 1) * LINE_BYTES + request->source_bytes);
    if (!source)
        return NULL;
    char *end = source;
    int32_t written = 0, read = 0;
    for (uint32_t i = 0; i < request->binding_count; i++) {
        if (request->registers[i] == written)
            end += snprintf(end, LINE_BYTES, "#define u%d U%u\n", written++, i);
        else if (request->registers[i] == -1 - read)
            end += snprintf(end, LINE_BYTES, "#define t%d T%u\n", read++, i);
    }
    end += snprintf(end, LINE_BYTES, "#define b0 T%u\n#define cbuffer tbuffer\n",
                    request->binding_count);
    memcpy(end, request->source, request->source_bytes + 1);
    return source;
}

static weft_status compile_kernel(weft_plugin_device *device, const weft_compile_request *request,
                                  weft_plugin_kernel **kernel, weft_plugin_error *error)
{
    if (getenv("WEFT_TEST_GLSL"))
        return vulkan->kernel_compile(device, request, kernel, error);
    const char *folder = getenv("WEFT_TEST_SOURCES");
    if (folder && !save_source(request, folder))
        return weft_plugin_fail(error, WEFT_ERROR_DEVICE, "cannot save a source in %s", folder);
    char *source = map_registers(request);
    if (!source)
        return weft_plugin_fail(error, WEFT_ERROR_MEMORY, "out of memory");
    weft_compile_request mapped = *request;
    mapped.source = source;
    mapped.source_bytes = strlen(source);
    weft_status status = vulkan->kernel_compile(device, &mapped, kernel, error);
    free(source);
    return status;
}

/* A register holds a whole allocation. */
static weft_status dispatch(weft_plugin_device *device, weft_plugin_queue *queue,
                            const weft_dispatch *work, weft_plugin_error *error)
{
    weft_binding wholes[MAX_BINDINGS];
    for (uint32_t i = 0; i < work->kernel->binding_count; i++)
        wholes[i] = (weft_binding){work->bindings[i].memory, 0, work->bindings[i].memory->bytes};
    weft_dispatch widened = *work;
    widened.bindings = wholes;
    return vulkan->dispatch(device, queue, &widened, error);
}

const weft_plugin *weft_plugin_entry(uint32_t abi)
{
    if (vulkan)
        return &plugin;
    void *library = dlopen(TEST_BUILD_DIR "/plugins/vulkan/.libs/vulkan.so", RTLD_NOW);
    if (!library)
        return NULL;
    const weft_plugin *(*entry)(uint32_t) = NULL;
    *(void **)&entry = dlsym(library, "weft_plugin_entry");
    vulkan = entry(abi);
    plugin = *vulkan;
    plugin.name = "hlsl";
    plugin.backend = WEFT_BACKEND_OTHER;
    plugin.driver_open = open_driver;
    plugin.driver_close = close_driver;
    plugin.kernel_compile = compile_kernel;
    plugin.dispatch = dispatch;
    plugin.kernel_save = NULL;
    plugin.kernel_load = NULL;
    return &plugin;
}
