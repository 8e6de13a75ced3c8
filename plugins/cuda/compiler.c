/* Chooses an NVRTC, loads it when there is something to compile, and runs it.
 *
 * A driver loads cubins from any toolkit of its own major version or an older one, but PTX only
 * from a toolkit no newer than itself. So PTX is kept for chips that NVRTC does not know yet. */
#include "plugins/cuda/compiler.h"

#include "platform/environment.h"
#include "platform/libraries.h"

#include <stdlib.h>

enum { FIRST_WITH_MINIMAL = 1204 };

weft_status compiler_find(compiler *found, int driver_version, int chip, weft_plugin_error *error)
{
    *found = (compiler){
        .chip = chip,
        .driver_major = driver_version / 1000,
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    const char *chosen = platform_variable("WEFT_NVRTC");
    if (chosen ? platform_examine_library(chosen, &found->file)
               : vendor_find_library(PLATFORM_IS_WINDOWS ? "nvrtc64_%d0_0.dll" : "libnvrtc.so.%d",
                                     PLATFORM_IS_WINDOWS ? "nvrtc64_112_0.dll" : "libnvrtc.so.11.2",
                                     driver_version, chip, &found->file))
        return WEFT_OK;
    return weft_plugin_fail(error, WEFT_ERROR_UNSUPPORTED,
                            "there is no NVRTC for this driver and sm_%d%s%s: install libnvrtc "
                            "from CUDA %d (NVIDIA's package cuda-nvrtc), and if it is in an "
                            "unusual place set WEFT_NVRTC to its path",
                            chip, chosen ? " at WEFT_NVRTC=" : "", chosen ? chosen : "",
                            vendor_newest_major(driver_version, chip));
}

/* NVRTC opens this companion by its bare name, which fails outside the loader's own folders unless
 * it is loaded already. If it is elsewhere, NVRTC finds it or reports that. */
static void load_builtins(const compiler *used)
{
    char name[64];
    (void)snprintf(name, sizeof name,
                   PLATFORM_IS_WINDOWS ? "nvrtc-builtins64_%d%d.dll" : "libnvrtc-builtins.so.%d.%d",
                   used->version / 100, used->version % 100);
    platform_library_file builtins;
    const char *cause = NULL;
    if (platform_find_beside(&used->file, name, &builtins))
        platform_load(builtins.path, &cause);
}

/* Reads the version, and gives the newest known chip that is no newer than ours, or 0. */
static gpu_result examine(compiler *used, int *target)
{
    int major = 0;
    int minor = 0;
    int count = 0;
    GPU_TRY(used->api.version(&major, &minor));
    used->version = major * 100 + minor;
    GPU_TRY(used->api.chip_count(&count));
    int *chips = calloc((size_t)count + 1, sizeof *chips);
    gpu_result result = chips ? used->api.chips(chips) : GPU_COMPILER_OUT_OF_MEMORY;
    for (int i = 0; result == GPU_SUCCESS && i < count; i++)
        if (chips[i] <= used->chip && chips[i] > *target)
            *target = chips[i];
    free(chips);
    return result;
}

static weft_status load(compiler *used, weft_plugin_error *error)
{
    const char *path = used->file.path;
    const char *cause = NULL;
    void *library = platform_load(path, &cause);
    if (!library)
        return weft_plugin_fail(error, WEFT_ERROR_UNSUPPORTED,
                                "NVRTC does not load (%s): install it again", cause);
    const char *missing = api_resolve_compiler(library, API_CUDA, &used->shared);
#define COMPILER(name, symbol, ...) api_resolve(library, #symbol, &used->api.name, &missing);
#include "plugins/cuda/vendor.def"
    if (missing)
        return UNAVAILABLE(error, "%s lacks %s: install NVRTC 11.2 or newer", path, missing);

    int target = 0;
    gpu_result result = examine(used, &target);
    if (result != GPU_SUCCESS)
        return program_fail("NVRTC", result, "", error);
    if (!target || used->version / 100 > used->driver_major)
        return weft_plugin_fail(
            error, WEFT_ERROR_UNSUPPORTED,
            "%s is NVRTC %d.%d, which is too new for this %s: install NVRTC from CUDA %d", path,
            used->version / 100, used->version % 100, target ? "driver" : "GPU",
            vendor_newest_major(used->driver_major * 1000, used->chip));
    load_builtins(used);
    used->target = target;
    return WEFT_OK;
}

static weft_status translate(const compiler *used, const char *source, image *output,
                             weft_plugin_error *error)
{
    bool exact = used->target == used->chip;
    char chip[48];
    (void)snprintf(chip, sizeof chip, "--gpu-architecture=%s_%d", exact ? "sm" : "compute",
                   used->target);
    /* The source says where to fuse a multiply and an add, and all else must round as written. The
     * last option only saves time. */
    const char *const options[] = {chip,
                                   "--fmad=false",
                                   "--ftz=false",
                                   "--prec-div=true",
                                   "--prec-sqrt=true",
                                   "--disable-warnings",
                                   "--std=c++17",
                                   "--minimal"};
    int count = (int)(sizeof options / sizeof *options) - (used->version < FIRST_WITH_MINIMAL);
    compiler_api api = used->shared;
    if (!exact) {
        api.binary_size = used->api.assembly_size;
        api.binary = used->api.assembly;
    }
    return program_compile(&(program_job){&api, "NVRTC", "kernel.cu", source, options, count},
                           output, error);
}

weft_status compiler_load(compiler *used, weft_plugin_error *error)
{
    pthread_mutex_lock(&used->lock);
    weft_status status = used->target ? WEFT_OK : load(used, error);
    pthread_mutex_unlock(&used->lock);
    return status;
}

weft_status compiler_run(compiler *used, const char *source, image *output,
                         weft_plugin_error *error)
{
    weft_status status = compiler_load(used, error);
    return status == WEFT_OK ? translate(used, source, output, error) : status;
}
