/* Makes pipelines, from GLSL or from their saved form. */
#include "kernel.h"

#include "platform/libraries.h"
#include "shaderc/compiler.h"
#include "slots.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

/* A saved kernel. Drivers trust what they are given, so nothing that fails its checksum gets there.
 */
typedef struct vulkan_binary {
    uint64_t checksum; /* Of the rest, and of what it was made from and for. */
    uint64_t code_bytes;
    uint64_t cache_bytes;
    uint32_t
        contents[]; /* SPIR-V, then the data of a pipeline cache that holds only this kernel. */
} vulkan_binary;

static size_t measure_binary(const vulkan_binary *binary)
{
    return sizeof *binary + binary->code_bytes + binary->cache_bytes;
}

static uint64_t compute_checksum(const vulkan_adapter *adapter, const weft_compile_request *request,
                                 const vulkan_binary *binary, size_t bytes)
{
    const VkPhysicalDeviceProperties *device = &adapter->properties;
    uint32_t numbers[] = {device->vendorID, device->deviceID, device->driverVersion,
                          adapter->abilities};
    uint64_t sum = XXH3_64bits(numbers, sizeof numbers);
    sum = XXH3_64bits_withSeed(device->pipelineCacheUUID, VK_UUID_SIZE, sum);
    sum = XXH3_64bits_withSeed(request->source, request->source_bytes, sum);
    return XXH3_64bits_withSeed(&binary->code_bytes, bytes - sizeof binary->checksum, sum);
}

static void plan_arguments(const weft_plugin_device *device, const weft_compile_request *request,
                           uint32_t push_bytes, weft_plugin_kernel *kernel)
{
    bool has_addresses = vulkan_has(device, ABILITY_ADDRESSES);
    kernel->group_items = request->group_size[0] * request->group_size[1] * request->group_size[2];
    kernel->binding_count = request->binding_count;
    kernel->constant_bytes = request->constant_bytes;
    kernel->block_bytes =
        request->constant_bytes + (has_addresses ? 8 * request->binding_count : 0);
    kernel->pushes_block = kernel->block_bytes <= push_bytes;
    kernel->descriptor_count =
        (has_addresses ? 0 : request->binding_count) + (kernel->pushes_block ? 0 : 1);
    (void)snprintf(kernel->explanation, sizeof kernel->explanation,
                   "buffers by %s; %u bytes of constants %s",
                   has_addresses ? "address" : "descriptor", kernel->block_bytes,
                   kernel->pushes_block ? "pushed" : "in a buffer");
}

static VkResult create_layouts(weft_plugin_device *device, weft_plugin_kernel *kernel)
{
    VkDescriptorSetLayoutBinding bindings[VULKAN_MAX_BINDINGS + 1];
    for (uint32_t i = 0; i < kernel->descriptor_count; i++)
        bindings[i] = (VkDescriptorSetLayoutBinding){i, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1,
                                                     VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    VkDescriptorSetLayoutCreateInfo set = {.sType =
                                               VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                           .bindingCount = kernel->descriptor_count,
                                           .pBindings = bindings};
    VULKAN_CREATE(kernel->set_layout, device->vk.CreateDescriptorSetLayout, device->handle, &set,
                  NULL);
    VkPipelineLayoutCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = kernel->descriptor_count ? 1 : 0,
        .pSetLayouts = &kernel->set_layout,
        .pushConstantRangeCount = kernel->pushes_block && kernel->block_bytes ? 1 : 0,
        .pPushConstantRanges =
            &(VkPushConstantRange){VK_SHADER_STAGE_COMPUTE_BIT, 0, kernel->block_bytes},
    };
    VULKAN_CREATE(kernel->layout, device->vk.CreatePipelineLayout, device->handle, &info, NULL);
    return VK_SUCCESS;
}

/* What is needed only while a pipeline is made. */
typedef struct scaffold {
    VkShaderModule module;
    VkPipelineCache cache;
} scaffold;

static VkResult create_pipeline(weft_plugin_device *device, weft_plugin_kernel *kernel,
                                scaffold *parts)
{
    const vulkan_device_functions *vk = &device->vk;
    const vulkan_binary *binary = kernel->binary;
    VULKAN_TRY(vulkan_health(device));
    VULKAN_TRY(create_layouts(device, kernel));
    VkShaderModuleCreateInfo module = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                       .codeSize = binary->code_bytes,
                                       .pCode = binary->contents};
    VULKAN_CREATE(parts->module, vk->CreateShaderModule, device->handle, &module, NULL);
    VkPipelineCacheCreateInfo cache = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO,
        .initialDataSize = binary->cache_bytes,
        .pInitialData =
            binary->cache_bytes ? (const char *)binary->contents + binary->code_bytes : NULL,
    };
    if (vulkan_has(device, ABILITY_PIPELINE_CACHE))
        VULKAN_CREATE(parts->cache, vk->CreatePipelineCache, device->handle, &cache, NULL);
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .module = parts->module,
                  .pName = "main"},
        .layout = kernel->layout,
    };
    VULKAN_CREATE(kernel->pipeline, vk->CreateComputePipelines, device->handle, parts->cache, 1,
                  &info, NULL);
    return VK_SUCCESS;
}

/* The data only saves time, so the kernel does without if it cannot be had. */
static void append_cache_data(weft_plugin_device *device, weft_plugin_kernel *kernel,
                              VkPipelineCache cache)
{
    size_t bytes;
    if (device->vk.GetPipelineCacheData(device->handle, cache, &bytes, NULL) != VK_SUCCESS)
        return;
    vulkan_binary *grown = realloc(kernel->binary, measure_binary(kernel->binary) + bytes);
    if (!grown)
        return;
    kernel->binary = grown;
    char *data = (char *)grown->contents + grown->code_bytes;
    if (device->vk.GetPipelineCacheData(device->handle, cache, &bytes, data) == VK_SUCCESS)
        grown->cache_bytes = bytes;
}

/* Takes over `binary`, which is NULL if there was no memory for it. */
static weft_status create_kernel(weft_plugin_device *device, const weft_compile_request *request,
                                 vulkan_binary *binary, uint32_t push_bytes,
                                 weft_plugin_kernel **result, weft_plugin_error *error)
{
    weft_plugin_kernel *kernel = binary ? calloc(1, sizeof *kernel) : NULL;
    if (!kernel) {
        free(binary);
        return vulkan_fail(error, VK_ERROR_OUT_OF_HOST_MEMORY, "build '%s'", request->name);
    }
    kernel->binary = binary;
    plan_arguments(device, request, push_bytes, kernel);
    scaffold parts = {0};
    VkResult created = create_pipeline(device, kernel, &parts);
    if (created == VK_SUCCESS) {
        if (parts.cache && !binary->cache_bytes)
            append_cache_data(device, kernel, parts.cache);
        kernel->binary->checksum = compute_checksum(device->adapter, request, kernel->binary,
                                                    measure_binary(kernel->binary));
        *result = kernel;
    } else {
        vulkan_kernel_destroy(device, kernel);
    }
    device->vk.DestroyPipelineCache(device->handle, parts.cache, NULL);
    device->vk.DestroyShaderModule(device->handle, parts.module, NULL);
    return VULKAN_STATUS(device, error, created, "build '%s'", request->name);
}

weft_status vulkan_kernel_create(weft_plugin_device *device, const weft_compile_request *request,
                                 const void *code, size_t bytes, uint32_t push_bytes,
                                 weft_plugin_kernel **result, weft_plugin_error *error)
{
    vulkan_binary *binary = malloc(sizeof *binary + bytes);
    if (binary) {
        *binary = (vulkan_binary){.code_bytes = bytes};
        memcpy(binary->contents, code, bytes);
    }
    return create_kernel(device, request, binary, push_bytes, result, error);
}

weft_status vulkan_kernel_compile(weft_plugin_device *device, const weft_compile_request *request,
                                  weft_plugin_kernel **result, weft_plugin_error *error)
{
    const char *cause;
    vulkan_compile_function *compile = (vulkan_compile_function *)platform_load_symbol(
        device->driver->compiler_path, VULKAN_COMPILE, &cause);
    if (!compile)
        return weft_plugin_fail(error, WEFT_ERROR_UNSUPPORTED,
                                "compiling '%s' needs the vulkan plugin's compiler (%s): install "
                                "Weft again",
                                request->name, cause);
    uint32_t *code;
    size_t bytes;
    weft_status status = compile(request, &device->adapter->float_controls, &code, &bytes, error);
    if (status != WEFT_OK)
        return status;
    status = vulkan_kernel_create(device, request, code, bytes,
                                  device->adapter->target.max_push_constant_bytes, result, error);
    free(code);
    return status;
}

weft_status vulkan_kernel_load(weft_plugin_device *device, const weft_compile_request *request,
                               const void *binary, size_t bytes, weft_plugin_kernel **result,
                               weft_plugin_error *error)
{
    vulkan_binary *copy = calloc(1, sizeof *copy + bytes);
    if (copy) {
        memcpy(copy, binary, bytes);
        if (measure_binary(copy) != bytes || bytes < sizeof *copy ||
            copy->checksum != compute_checksum(device->adapter, request, copy, bytes)) {
            free(copy);
            return weft_plugin_fail(error, WEFT_ERROR_ARGUMENT,
                                    "the saved form of '%s' is damaged, or is for another kernel, "
                                    "device or driver",
                                    request->name);
        }
    }
    return create_kernel(device, request, copy, device->adapter->target.max_push_constant_bytes,
                         result, error);
}

weft_status vulkan_kernel_save(weft_plugin_device *device, weft_plugin_kernel *kernel,
                               const void **binary, size_t *bytes, weft_plugin_error *error)
{
    (void)device;
    (void)error;
    *binary = kernel->binary;
    *bytes = measure_binary(kernel->binary);
    return WEFT_OK;
}

const char *vulkan_kernel_explain(weft_plugin_device *device, weft_plugin_kernel *kernel)
{
    (void)device;
    return kernel->explanation;
}

void vulkan_kernel_destroy(weft_plugin_device *device, weft_plugin_kernel *kernel)
{
    device->vk.DestroyPipeline(device->handle, kernel->pipeline, NULL);
    device->vk.DestroyPipelineLayout(device->handle, kernel->layout, NULL);
    device->vk.DestroyDescriptorSetLayout(device->handle, kernel->set_layout, NULL);
    free(kernel->binary);
    free(kernel);
}
