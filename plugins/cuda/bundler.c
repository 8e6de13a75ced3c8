/* Compiles ahead of time, to a cubin for a chip such as "sm_90". */
#include "plugins/cuda/device.h"

#include <stdlib.h>
#include <string.h>

/* With no driver to suit, this stands for one that takes the newest NVRTC. */
enum { NEWEST_DRIVER = 15000, OLDEST_CHIP = 50 };

struct weft_plugin_compiler {
    compiler nvrtc;
    weft_target target;
    image latest;
};

/* 0 if it names none. */
static int read_chip(const char *name)
{
    size_t digits = strncmp(name, "sm_", 3) == 0 ? strspn(name + 3, "0123456789") : 0;
    return (digits == 2 || digits == 3) && !name[3 + digits] ? (int)strtol(name + 3, NULL, 10) : 0;
}

static void compiler_close(weft_plugin_compiler *closed)
{
    free(closed->latest.data);
    free(closed);
}

static weft_status compiler_open(const weft_plugin_host *host, const char *name,
                                 weft_plugin_compiler **opened, const weft_target **target,
                                 weft_plugin_error *error)
{
    (void)host;
    int chip = read_chip(name);
    if (chip < OLDEST_CHIP)
        return weft_plugin_fail(error, WEFT_ERROR_NOT_FOUND,
                                "name a chip from sm_50 on, as in sm_90");
    weft_plugin_compiler *made = calloc(1, sizeof *made);
    if (!made)
        return fail_memory(error);
    weft_status status = compiler_find(&made->nvrtc, NEWEST_DRIVER, chip, error);
    if (status == WEFT_OK)
        status = compiler_load(&made->nvrtc, error);
    else
        UNAVAILABLE(error,
                    "there is no NVRTC for it: install libnvrtc, or set WEFT_NVRTC to its path");
    int version = made->nvrtc.version;
    if (version && made->nvrtc.target != chip)
        status =
            UNAVAILABLE(error, "NVRTC %d.%d does not know that chip", version / 100, version % 100);
    if (status != WEFT_OK) {
        compiler_close(made);
        return status;
    }
    made->target = device_common_target();
    cuda_complete_target(&made->target, (uint32_t)chip, false);
    *opened = made;
    *target = &made->target;
    return WEFT_OK;
}

static weft_status compile(weft_plugin_compiler *used, const weft_compile_request *request,
                           const void **binary, size_t *bytes, weft_plugin_error *error)
{
    free(used->latest.data);
    used->latest = (image){0};
    weft_status status = compiler_run(&used->nvrtc, request->source, &used->latest, error);
    *binary = used->latest.data;
    *bytes = used->latest.bytes;
    return status;
}

/* A cubin runs on later chips of its own major version. */
static uint32_t rank(weft_plugin_device *device, const char *name)
{
    uint32_t chip = (uint32_t)read_chip(name), own = device->target.dialect_version;
    return chip / 10 == own / 10 && chip <= own ? chip : 0;
}

const weft_plugin_bundler cuda_bundler = {
    .size = sizeof cuda_bundler,
    .usual_targets = (const char *const[]){"sm_75", "sm_80", "sm_90", "sm_100", "sm_120", NULL},
    .compiler_open = compiler_open,
    .compiler_close = compiler_close,
    .compile = compile,
    .rank = rank,
    .load = kernel_load,
};
