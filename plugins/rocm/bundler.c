/* Compiles ahead of time, to a code object for a chip such as "gfx90a" in any of its modes. */
#include "platform/environment.h"
#include "platform/libraries.h"
#include "plugins/rocm/device.h"

#include <stdlib.h>
#include <string.h>

enum { LARGEST_WAVE = 64 };

struct weft_plugin_compiler {
    compiler hiprtc;
    char chip[16];
    weft_target target;
    image latest;
};

static void compiler_close(weft_plugin_compiler *closed)
{
    free(closed->latest.data);
    free(closed);
}

/* Only a runtime that has started tells its version, so that is read from its file's name. */
static weft_status find_hiprtc(weft_plugin_compiler *made, weft_plugin_error *error)
{
    platform_library_file runtime = {0};
    if (!vendor_find_runtime(&runtime) && !platform_variable("WEFT_HIPRTC"))
        return UNAVAILABLE(error,
                           "there is no hiprtc: install HIP, or set WEFT_HIPRTC to its path");
    const char *suffix = strstr(runtime.path, "libamdhip64.so.");
    char *rest = NULL;
    long major = suffix ? strtol(suffix + strlen("libamdhip64.so."), &rest, 10) : 0;
    long minor = rest && *rest ? strtol(rest + 1, NULL, 10) : 0;
    int version = (int)(major % 100 * 10000000 + minor % 100 * 100000);
    return compiler_find(&made->hiprtc, &runtime, version, made->chip, error);
}

static weft_status compiler_open(const weft_plugin_host *host, const char *name,
                                 weft_plugin_compiler **opened, const weft_target **target,
                                 weft_plugin_error *error)
{
    (void)host;
    size_t digits = strncmp(name, "gfx", 3) == 0 ? strspn(name + 3, "0123456789abcdef") : 0;
    if (digits < 3 || digits > 4 || name[3 + digits])
        return weft_plugin_fail(error, WEFT_ERROR_NOT_FOUND, "name a chip, as in gfx90a");
    weft_plugin_compiler *made = calloc(1, sizeof *made);
    if (!made)
        return fail_memory(error);
    (void)snprintf(made->chip, sizeof made->chip, "%s", name);
    weft_status status = find_hiprtc(made, error);
    if (status == WEFT_OK)
        status = compiler_load(&made->hiprtc, error);
    if (status != WEFT_OK) {
        compiler_close(made);
        return status;
    }
    made->target = device_common_target();
    rocm_complete_target(&made->target, name, LARGEST_WAVE);
    *opened = made;
    *target = &made->target;
    return WEFT_OK;
}

static weft_status compile(weft_plugin_compiler *used, const weft_compile_request *request,
                           const void **binary, size_t *bytes, weft_plugin_error *error)
{
    free(used->latest.data);
    used->latest = (image){0};
    weft_status status = compiler_run(&used->hiprtc, request->source, &used->latest, error);
    *binary = used->latest.data;
    *bytes = used->latest.bytes;
    return status;
}

static uint32_t rank(weft_plugin_device *device, const char *name)
{
    size_t length = strcspn(device->chip, ":");
    return strncmp(device->chip, name, length) == 0 && !name[length];
}

const weft_plugin_bundler rocm_bundler = {
    .size = sizeof rocm_bundler,
    .usual_targets = (const char *const[]){"gfx90a", "gfx942", "gfx1030", "gfx1100", NULL},
    .compiler_open = compiler_open,
    .compiler_close = compiler_close,
    .compile = compile,
    .rank = rank,
    .load = kernel_load,
};
