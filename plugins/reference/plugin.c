/* The reference plugin: an interpreter that checks all that a kernel does. */
#include "platform/machine.h"
#include "plugins/reference/machine.h"

#include <stdlib.h>
#include <string.h>

static const weft_target target = {
    .size = sizeof target,
    .dialect = WEFT_DIALECT_IR,
    .features = WEFT_FEATURE_FLOAT16 | WEFT_FEATURE_DOUBLE_PRECISION | WEFT_FEATURE_LONG_INTEGER |
                WEFT_FEATURE_UNIFIED_MEMORY | WEFT_FEATURE_ATOMIC_OPERATIONS |
                WEFT_FEATURE_BFLOAT16 | WEFT_FEATURE_SIGNED_BYTE | WEFT_FEATURE_MIXED_PRECISION,
    .max_group_items = 4096,
    .max_group_size = {4096, 4096, 4096},
    .max_group_count = {INT32_MAX, INT32_MAX, INT32_MAX},
    .preferred_group_items = 64,
    .local_memory_bytes = 1 << 20,
    .private_memory_bytes = 1 << 20,
    .max_bindings = 1024,
    .max_constant_bytes = 64 << 10,
    .traits = WEFT_TARGET_INT8 | WEFT_TARGET_INT16 | WEFT_TARGET_LONG_ATOMICS |
              WEFT_TARGET_FLOAT_ATOMIC_ADD | WEFT_TARGET_DOUBLE_ATOMIC_ADD | WEFT_TARGET_FUSED_FMA |
              WEFT_TARGET_EXACT_DIVISION | WEFT_TARGET_SUBNORMALS,
};

/* A dispatch keeps all its own state, so the one device is no more than its description. */
struct weft_plugin_device {
    weft_device_description description;
};

struct weft_plugin_driver {
    weft_plugin_device device;
};

struct weft_plugin_kernel {
    arena memory;
    weft_compile_request request;
    const program *program;
};

static weft_status driver_open(const weft_plugin_host *host, weft_plugin_driver **driver,
                               uint32_t *device_count, weft_plugin_error *error)
{
    if (strcmp(host->build_id, ir_build_id) != 0)
        return weft_plugin_fail(error, WEFT_ERROR_DEVICE,
                                "it is from build %s of Weft, but the library is from build %s: "
                                "install both from one build",
                                ir_build_id, host->build_id);
    *driver = malloc(sizeof **driver);
    if (!*driver)
        return weft_plugin_fail(error, WEFT_ERROR_MEMORY, "out of memory");
    uint64_t memory_bytes = platform_memory_bytes();
    (*driver)->device.description = (weft_device_description){
        .size = sizeof(weft_device_description),
        .name = "Reference interpreter",
        .driver = ir_build_id,
        .kind = WEFT_DEVICE_CPU,
        .is_software = true,
        .uses_host_memory = true,
        .compute_units = 1,
        .memory_bytes = memory_bytes,
        .max_buffer_bytes = memory_bytes < MAX_OBJECT_BYTES ? memory_bytes : MAX_OBJECT_BYTES,
        .target = &target,
    };
    *device_count = 1;
    return WEFT_OK;
}

static void driver_close(weft_plugin_driver *driver)
{
    free(driver);
}

static const weft_device_description *device_describe(weft_plugin_driver *driver, uint32_t index)
{
    (void)index;
    return &driver->device.description;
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

static void kernel_destroy(weft_plugin_device *device, weft_plugin_kernel *kernel)
{
    (void)device;
    arena_free(&kernel->memory);
    free(kernel);
}

static void prepare_kernel(void *data)
{
    weft_plugin_kernel *kernel = data;
    arena *memory = &kernel->memory;
    weft_compile_request *request = &kernel->request;
    const ir_module *module = ir_parse(memory, request->source);
    ir_validate(module, "reaching the reference plugin");
    if (!module->kernel)
        arena_fail(memory, WEFT_ERROR_INTERNAL, "the IR of '%s' is not finished", request->name);
    kernel->program = program_create(module);
    *request =
        (weft_compile_request){.name = arena_format(memory, "%s", request->name),
                               .bindings = arena_copy(memory, request->bindings,
                                                      request->binding_count * sizeof(weft_access)),
                               .constant_bytes = request->constant_bytes};
}

static weft_status kernel_compile(weft_plugin_device *device, const weft_compile_request *request,
                                  weft_plugin_kernel **kernel, weft_plugin_error *error)
{
    weft_plugin_kernel *made = calloc(1, sizeof *made);
    if (!made)
        return weft_plugin_fail(error, WEFT_ERROR_MEMORY, "out of memory");
    made->request = *request;
    weft_status status = arena_run(&made->memory, prepare_kernel, made);
    if (status != WEFT_OK) {
        weft_plugin_fail(error, status, "%s", made->memory.message);
        kernel_destroy(device, made);
        return status;
    }
    *kernel = made;
    return WEFT_OK;
}

static weft_status dispatch(weft_plugin_device *device, weft_plugin_queue *queue,
                            const weft_dispatch *work, weft_plugin_error *error)
{
    (void)device;
    (void)queue;
    return machine_dispatch(work->kernel->program, &work->kernel->request, work, error);
}

const weft_plugin *weft_plugin_entry(uint32_t abi)
{
    static const weft_plugin plugin = {
        .size = sizeof plugin,
        .abi = WEFT_PLUGIN_ABI,
        .name = "reference",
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
