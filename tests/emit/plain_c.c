/* A plugin for tests: it takes plain C, builds it with the system's compiler, and runs one group
 * after another on the caller's thread. The compiler's command is $WEFT_TEST_CC, or `cc -O1`.
 *
 * To use its device, `plain-c`, put the folder tests/emit/.libs on WEFT_PLUGIN_PATH. */
#include <weft/plugin.h>

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_BINDINGS = 256, SCRATCH_ALIGNMENT = 128 };

static const weft_target target = {
    .size = sizeof target,
    .dialect = WEFT_DIALECT_C,
    .features = WEFT_FEATURE_DOUBLE_PRECISION | WEFT_FEATURE_LONG_INTEGER |
                WEFT_FEATURE_UNIFIED_MEMORY | WEFT_FEATURE_ATOMIC_OPERATIONS |
                WEFT_FEATURE_SIGNED_BYTE,
    .max_group_items = 1024,
    .max_group_size = {1024, 1024, 1024},
    .max_group_count = {INT32_MAX, INT32_MAX, INT32_MAX},
    .preferred_group_items = 64,
    .local_memory_bytes = 1 << 20,
    .private_memory_bytes = 64 << 10,
    .max_bindings = MAX_BINDINGS,
    .max_constant_bytes = 64 << 10,
    .traits = WEFT_TARGET_INT8 | WEFT_TARGET_INT16 | WEFT_TARGET_LONG_ATOMICS |
              WEFT_TARGET_FUSED_FMA | WEFT_TARGET_EXACT_DIVISION | WEFT_TARGET_SUBNORMALS,
};

static const weft_device_description description = {
    .size = sizeof description,
    .name = "The system's C compiler",
    .driver = "plain-c",
    .kind = WEFT_DEVICE_CPU,
    .is_software = true,
    .uses_host_memory = true,
    .compute_units = 1,
    .memory_bytes = UINT64_C(1) << 32,
    .max_buffer_bytes = UINT64_C(1) << 32,
    .target = &target,
};

/* Neither has any state, but each needs an address. */
struct weft_plugin_device {
    char unused;
};

struct weft_plugin_driver {
    weft_plugin_device device;
};

struct weft_plugin_kernel {
    void *library;
    void (*entry)(void *const *bindings, const void *constants, const uint32_t group[3],
                  void *scratch);
    uint32_t binding_count;
    size_t scratch_bytes;
};

static weft_status driver_open(const weft_plugin_host *host, weft_plugin_driver **driver,
                               uint32_t *device_count, weft_plugin_error *error)
{
    (void)host;
    *device_count = 1;
    *driver = malloc(sizeof **driver);
    return *driver ? WEFT_OK : weft_plugin_fail(error, WEFT_ERROR_MEMORY, "out of memory");
}

static void driver_close(weft_plugin_driver *driver)
{
    free(driver);
}

static const weft_device_description *device_describe(weft_plugin_driver *driver, uint32_t index)
{
    (void)driver;
    (void)index;
    return &description;
}

static weft_status device_open(weft_plugin_driver *driver, uint32_t index,
                               weft_plugin_device **device, weft_plugin_error *error)
{
    (void)index;
    (void)error;
    *device = &driver->device;
    return WEFT_OK;
}

static void device_close(weft_plugin_device *device)
{
    (void)device;
}

/* The compiler's messages go to the test's own error stream. */
static bool compile(const char *source, const char *library)
{
    char command[256];
    (void)snprintf(command, sizeof command,
                   "${WEFT_TEST_CC:-cc -O1} -std=c11 -shared -fPIC -o %s -x c - -lm", library);
    FILE *compiler = popen(command, "w"); // NOLINT(cert-env33-c): the shell splits the variable.
    if (!compiler)
        return false;
    bool is_written = fputs(source, compiler) >= 0;
    return pclose(compiler) == 0 && is_written;
}

static weft_status kernel_compile(weft_plugin_device *device, const weft_compile_request *request,
                                  weft_plugin_kernel **kernel, weft_plugin_error *error)
{
    (void)device;
    char path[] = "/tmp/weft-plain-c-XXXXXX";
    int file = mkstemp(path);
    if (file < 0)
        return weft_plugin_fail(error, WEFT_ERROR_DEVICE, "cannot create %s", path);
    close(file);
    bool is_built = compile(request->source, path);
    void *library = is_built ? dlopen(path, RTLD_NOW) : NULL;
    unlink(path);
    if (!library)
        return weft_plugin_fail(error, WEFT_ERROR_DEVICE, "%s",
                                is_built ? dlerror() : "the C compiler failed");
    void *entry = dlsym(library, request->entry);
    weft_plugin_kernel *made = entry ? malloc(sizeof *made) : NULL;
    if (!made) {
        dlclose(library);
        return weft_plugin_fail(error, WEFT_ERROR_DEVICE, "cannot load %s", request->entry);
    }
    *made = (weft_plugin_kernel){library, .binding_count = request->binding_count,
                                 .scratch_bytes = request->scratch_bytes};
    memcpy(&made->entry, &entry, sizeof entry);
    *kernel = made;
    return WEFT_OK;
}

static void kernel_destroy(weft_plugin_device *device, weft_plugin_kernel *kernel)
{
    (void)device;
    dlclose(kernel->library);
    free(kernel);
}

static weft_status dispatch(weft_plugin_device *device, weft_plugin_queue *queue,
                            const weft_dispatch *work, weft_plugin_error *error)
{
    (void)device;
    (void)queue;
    const weft_plugin_kernel *kernel = work->kernel;
    void *bindings[MAX_BINDINGS], *scratch = NULL;
    for (uint32_t i = 0; i < kernel->binding_count; i++)
        bindings[i] = (char *)work->bindings[i].memory + work->bindings[i].offset;
    if (posix_memalign(&scratch, SCRATCH_ALIGNMENT, kernel->scratch_bytes))
        return weft_plugin_fail(error, WEFT_ERROR_MEMORY, "out of memory");
    for (uint32_t z = 0; z < work->group_count[2]; z++) {
        for (uint32_t y = 0; y < work->group_count[1]; y++) {
            for (uint32_t x = 0; x < work->group_count[0]; x++)
                kernel->entry(bindings, work->constants, (uint32_t[]){x, y, z}, scratch);
        }
    }
    free(scratch);
    return WEFT_OK;
}

const weft_plugin *weft_plugin_entry(uint32_t abi)
{
    static const weft_plugin plugin = {
        .size = sizeof plugin,
        .abi = WEFT_PLUGIN_ABI,
        .name = "plain-c",
        .backend = WEFT_BACKEND_CPU,
        .driver_open = driver_open,
        .driver_close = driver_close,
        .device_describe = device_describe,
        .device_open = device_open,
        .device_close = device_close,
        .kernel_compile = kernel_compile,
        .kernel_destroy = kernel_destroy,
        .dispatch = dispatch,
    };
    (void)abi;
    return &plugin;
}
