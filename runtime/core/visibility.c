/* The variables with which users and schedulers hide GPUs.
 *
 * Each binds only some of its vendor's drivers, but whoever sets it means the GPUs that it leaves
 * out to be spared by every route. Its numbers are in the vendor's own order, so they are not read
 * here: a GPU is visible if a driver that obeys the variable shows it. */
#include "core/device.h"
#include "platform/environment.h"

#include <stdlib.h>
#include <string.h>

enum { NVIDIA = 0x10de, AMD = 0x1002, INTEL = 0x8086 };

static const char amd_opencl[] = "AMD Accelerated Parallel Processing";

typedef struct mask {
    const char *variable;
    uint32_t vendor_id;
    weft_backend backend;        /* That obeys it, if it is not OpenCL. */
    const char *opencl_platform; /* How the name of one that obeys it starts, or NULL. */
    bool ignores_empty;
} mask;

static const mask masks[] = {
    {"CUDA_VISIBLE_DEVICES", NVIDIA, WEFT_BACKEND_CUDA, NULL, false},
    {"CUDA_VISIBLE_DEVICES", AMD, WEFT_BACKEND_ROCM, NULL, false},
    {"HIP_VISIBLE_DEVICES", AMD, WEFT_BACKEND_ROCM, NULL, false},
    {"ROCR_VISIBLE_DEVICES", AMD, WEFT_BACKEND_ROCM, amd_opencl, false},
    {"GPU_DEVICE_ORDINAL", AMD, WEFT_BACKEND_ROCM, amd_opencl, false},
    {"ZE_AFFINITY_MASK", INTEL, WEFT_BACKEND_OPENCL, "Intel(R) OpenCL", true},
};

static bool obeys(const device *route, const mask *rule)
{
    if (route->info.backend != WEFT_BACKEND_OPENCL)
        return route->info.backend == rule->backend;
    const char *platform = rule->opencl_platform;
    return platform && strncmp(route->info.driver, platform, strlen(platform)) == 0;
}

static bool is_shown(const weft_context *context, const device *asked, const mask *rule)
{
    for (size_t i = 0; i < context->plugin_count; i++) {
        for (uint32_t j = 0; j < context->plugins[i]->device_count; j++) {
            const device *route = &context->plugins[i]->devices[j];
            if (obeys(route, rule) && (route == asked || routes_meet(route, asked)))
                return true;
        }
    }
    return false;
}

const char *device_hidden_by(const weft_context *context, const device *asked)
{
    for (size_t i = 0; i < COUNT_OF(masks) && asked->info.kind != WEFT_DEVICE_CPU; i++) {
        const mask *rule = &masks[i];
        const char *value =
            asked->vendor_id == rule->vendor_id ? platform_variable_or_empty(rule->variable) : NULL;
        if (value && (*value || !rule->ignores_empty) && !is_shown(context, asked, rule))
            return rule->variable;
    }
    return NULL;
}
