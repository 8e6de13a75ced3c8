/* Chooses a hiprtc, loads it when there is something to compile, and runs it.
 *
 * hiprtc crashes the process on a chip that it does not know, and has no list of them. The library
 * that does its work, comgr, has one, so that is asked first. */
#include "plugins/rocm/compiler.h"

#include "platform/environment.h"
#include "platform/libraries.h"
#include "plugins/common/clash.h"

#include <string.h>

enum { FIRST_WITH_COMGR_3 = 60400000 };

/* Early releases of HIP 5 have no libhiprtc, and keep its functions in the runtime. */
weft_status compiler_find(compiler *found, const platform_library_file *runtime, int hip_version,
                          const char *chip, weft_plugin_error *error)
{
    *found =
        (compiler){.chip = chip, .hip_version = hip_version, .lock = PTHREAD_MUTEX_INITIALIZER};
    const char *chosen = platform_variable("WEFT_HIPRTC");
    if (chosen)
        return platform_examine_library(chosen, &found->file)
                   ? WEFT_OK
                   : UNAVAILABLE(error, "there is no hiprtc at WEFT_HIPRTC=%s", chosen);
    char name[32];
    if (PLATFORM_IS_WINDOWS) {
        /* There the runtime comes with the driver, and hiprtc with the SDK. */
        (void)snprintf(name, sizeof name, "hiprtc%02d%02d.dll", vendor_major(hip_version),
                       vendor_minor(hip_version));
        return vendor_find_library((const char *[]){name, NULL}, &found->file)
                   ? WEFT_OK
                   : UNAVAILABLE(error,
                                 "there is no %s: install AMD's HIP SDK, or set WEFT_HIPRTC to the "
                                 "path of its hiprtc",
                                 name);
    }
    (void)snprintf(name, sizeof name, "libhiprtc.so.%d", vendor_major(hip_version));
    if (!platform_find_beside(runtime, name, &found->file))
        found->file = *runtime;
    return WEFT_OK;
}

/* The comgr that hiprtc uses: one that it is linked to, or else the one that it opens by name.
 * `comgr` stays NULL if there is none. */
static weft_status load_comgr(const compiler *used, void *hiprtc, void **comgr,
                              weft_plugin_error *error)
{
    void (*linked)(void) = NULL;
    if (platform_resolve(hiprtc, "amd_comgr_get_isa_count", &linked)) {
        *comgr = hiprtc;
        return WEFT_OK;
    }
    const char *name =
        used->hip_version >= FIRST_WITH_COMGR_3 ? "libamd_comgr.so.3" : "libamd_comgr.so.2";
    platform_library_file file;
    if (!platform_find_beside(&used->file, name, &file) &&
        !vendor_find_library((const char *[]){name, NULL}, &file))
        return WEFT_OK;
    const char *cause = NULL;
    weft_status status = clash_check_comgr(file.path, error);
    if (status == WEFT_OK)
        *comgr = platform_load(file.path, &cause);
    return status;
}

/* comgr's names are such as "amdgcn-amd-amdhsa--gfx90a". */
static weft_status check_chip(const compiler *used, void *comgr, weft_plugin_error *error)
{
#define CATALOGUE(name, symbol, ...)                                                               \
    unsigned (*(name))(__VA_ARGS__) = NULL;                                                        \
    if (comgr)                                                                                     \
        platform_resolve(comgr, #symbol, &(name));
#include "plugins/rocm/vendor.def"
    size_t count = 0;
    if (!chip_count || !chip_name || chip_count(&count) != 0)
        return UNAVAILABLE(error, "hiprtc has no working libamd_comgr: install it (AMD's package "
                                  "comgr, or Debian's libamd-comgr2)");
    size_t length = strcspn(used->chip, ":");
    for (size_t i = 0; i < count; i++) {
        const char *name = "";
        const char *known = chip_name(i, &name) == 0 ? strstr(name, "--") : NULL;
        if (known && strlen(known + 2) == length && strncmp(known + 2, used->chip, length) == 0)
            return WEFT_OK;
    }
    return UNAVAILABLE(error,
                       "%s does not know the chip %.*s: install a newer ROCm, or use the "
                       "GPU through vulkan",
                       used->file.path, (int)length, used->chip);
}

static weft_status load(compiler *used, weft_plugin_error *error)
{
    const char *cause = NULL;
    void *library = platform_load(used->file.path, &cause);
    if (!library)
        return UNAVAILABLE(error, "hiprtc does not load (%s): install it again", cause);
    const char *missing = api_resolve_compiler(library, API_HIP, &used->api);
    if (missing)
        return UNAVAILABLE(error,
                           "%s lacks %s: install libhiprtc, and if it is in an unusual place set "
                           "WEFT_HIPRTC to its path",
                           used->file.path, missing);
    void *comgr = NULL;
    weft_status status = load_comgr(used, library, &comgr, error);
    if (status == WEFT_OK)
        status = check_chip(used, comgr, error);
    used->is_loaded = status == WEFT_OK;
    return status;
}

weft_status compiler_load(compiler *used, weft_plugin_error *error)
{
    pthread_mutex_lock(&used->lock);
    weft_status status = used->is_loaded ? WEFT_OK : load(used, error);
    pthread_mutex_unlock(&used->lock);
    return status;
}

weft_status compiler_run(compiler *used, const char *source, image *output,
                         weft_plugin_error *error)
{
    weft_status status = compiler_load(used, error);
    if (status != WEFT_OK)
        return status;

    char chip[96];
    (void)snprintf(chip, sizeof chip, "--offload-arch=%s", used->chip);
    /* The source says where to fuse a multiply and an add, and all else must round as written. The
     * chip's float atomics are unsafe only on fine-grained memory, and the plugin makes none. */
    const char *const options[] = {chip,
                                   "-O3",
                                   "-ffp-contract=off",
                                   "-fno-gpu-flush-denormals-to-zero",
                                   "-fhip-fp32-correctly-rounded-divide-sqrt",
                                   "-munsafe-fp-atomics",
                                   "-w",
                                   "-std=c++17"};
    int count = (int)(sizeof options / sizeof *options);
    return program_compile(
        &(program_job){&used->api, "hiprtc", "kernel.hip", source, options, count}, output, error);
}
