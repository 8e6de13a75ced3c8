#include "tests/faults/unreliable.h"

#include "tests/core/fixture.h"

#include <dlfcn.h>

#define CPU_PATH TEST_BUILD_DIR "/.libs/weft/cpu" MODULE

static const weft_plugin *real;
static mock *control;

#define UNRELIABLE(slot, call, ...)                                                                \
    static weft_status slot(__VA_ARGS__, weft_plugin_error *error)                                 \
    {                                                                                              \
        if (control->calls_until_fault > 0 && --control->calls_until_fault == 0)                   \
            return weft_plugin_fail(error, WEFT_ERROR_DEVICE, "a fault in " #slot);                \
        return real->call;                                                                         \
    }

/* The plugin finds its code generator from its own path. */
static const weft_plugin_host *with_real_path(const weft_plugin_host *given)
{
    static weft_plugin_host changed;
    changed = *given;
    changed.path = CPU_PATH;
    return &changed;
}

UNRELIABLE(driver_open, driver_open(with_real_path(given), driver, count, error),
           const weft_plugin_host *given, weft_plugin_driver **driver, uint32_t *count)
UNRELIABLE(device_open, device_open(driver, index, device, error), weft_plugin_driver *driver,
           uint32_t index, weft_plugin_device **device)
UNRELIABLE(device_sense, device_sense(driver, index, sink, error), weft_plugin_driver *driver,
           uint32_t index, weft_sensor_sink *sink)
UNRELIABLE(kernel_compile, kernel_compile(device, request, kernel, error),
           weft_plugin_device *device, const weft_compile_request *request,
           weft_plugin_kernel **kernel)
UNRELIABLE(kernel_save, kernel_save(device, kernel, binary, bytes, error),
           weft_plugin_device *device, weft_plugin_kernel *kernel, const void **binary,
           size_t *bytes)
UNRELIABLE(kernel_load, kernel_load(device, request, binary, bytes, kernel, error),
           weft_plugin_device *device, const weft_compile_request *request, const void *binary,
           size_t bytes, weft_plugin_kernel **kernel)
UNRELIABLE(dispatch, dispatch(device, queue, work, error), weft_plugin_device *device,
           weft_plugin_queue *queue, const weft_dispatch *work)
UNRELIABLE(compiler_open,
           bundler->compiler_open(with_real_path(given), name, compiler, target, error),
           const weft_plugin_host *given, const char *name, weft_plugin_compiler **compiler,
           const weft_target **target)
UNRELIABLE(compile, bundler->compile(compiler, request, binary, bytes, error),
           weft_plugin_compiler *compiler, const weft_compile_request *request, const void **binary,
           size_t *bytes)
UNRELIABLE(load, bundler->load(device, request, binary, bytes, kernel, error),
           weft_plugin_device *device, const weft_compile_request *request, const void *binary,
           size_t bytes, weft_plugin_kernel **kernel)

mock *add_unreliable_cpu(void)
{
    void *library = dlopen(CPU_PATH, RTLD_NOW);
    cr_assert(library, "%s", dlerror());
    real = ((const weft_plugin *(*)(uint32_t))dlsym(library, "weft_plugin_entry"))(WEFT_PLUGIN_ABI);

    static weft_plugin_bundler bundler;
    bundler = *real->bundler;
    bundler.compiler_open = compiler_open;
    bundler.compile = compile;
    bundler.load = load;

    control = add_mock("cpu");
    control->table = *real;
    control->table.driver_open = driver_open;
    control->table.device_open = device_open;
    control->table.device_sense = device_sense;
    control->table.kernel_compile = kernel_compile;
    control->table.kernel_save = kernel_save;
    control->table.kernel_load = kernel_load;
    control->table.dispatch = dispatch;
    control->table.bundler = &bundler;
    return control;
}
