/* The cpu plugin: one device, which runs images (see image.h) on a pool of threads. */
#include "bundler.h"
#include "generator.h"
#include "loader.h"
#include "pool.h"
#include "processor.h"
#include "sensors.h"

#include "compiler/ir/ir.h"
#include "platform/clock.h"
#include "platform/environment.h"
#include "platform/files.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_THREADS = 8192 };

struct weft_plugin_driver {
    weft_device_description description;
    weft_target target;
    cpu_isa isa;
    char name[CPU_NAME_BYTES];
    char version[128];
    cpu_sensors sensors;
    char *generator_path;
};

struct weft_plugin_device {
    const weft_plugin_driver *driver;
    cpu_pool *pool;
};

struct weft_plugin_kernel {
    cpu_routine routine;
    uint32_t binding_count;
    cpu_code code;
    char explanation[sizeof(cpu_image_info) + 32];
    size_t image_bytes;
    uint8_t image[];
};

/* ---- The driver and its device ---- */

static void describe(weft_plugin_driver *driver, uint32_t threads)
{
    cpu_processor_name(driver->name);
    (void)snprintf(driver->version, sizeof driver->version, "Weft %s, %s", ir_build_id,
                   cpu_isa_name(driver->isa));
    driver->target = cpu_target(driver->isa);
    uint64_t memory_bytes = cpu_usable_memory_bytes();
    driver->description = (weft_device_description){
        .size = sizeof driver->description,
        .name = driver->name,
        .driver = driver->version,
        .kind = WEFT_DEVICE_CPU,
        .uses_host_memory = true,
        .compute_units = threads ? threads : cpu_usable_processors(""),
        .memory_bytes = memory_bytes,
        .max_buffer_bytes = memory_bytes,
        .target = &driver->target,
    };
    driver->description.lacks_compiler = !platform_exists(driver->generator_path);
    if (driver->description.lacks_compiler)
        driver->description.warning =
            "only bundled and cached kernels can run, because the code generator "
            "(" CPU_GENERATOR_FILE ") is missing: " CPU_GENERATOR_ADVICE;
}

static weft_status driver_open(const weft_plugin_host *host, weft_plugin_driver **result,
                               uint32_t *device_count, weft_plugin_error *error)
{
    weft_status status = cpu_check_build(host, error);
    if (status != WEFT_OK)
        return status;
    if (host->threads > MAX_THREADS)
        return weft_plugin_fail(error, WEFT_ERROR_UNSUPPORTED,
                                "%u threads were asked for, and the most is %d", host->threads,
                                MAX_THREADS);
    cpu_isa isa;
    status = cpu_choose_isa(cpu_supported_isas(), platform_variable("WEFT_CPU_ISA"), &isa, error);
    if (status != WEFT_OK)
        return status;

    char *generator_path = cpu_generator_path(host);
    weft_plugin_driver *driver = generator_path ? malloc(sizeof *driver) : NULL;
    if (!driver) {
        free(generator_path);
        return cpu_out_of_memory(error);
    }
    *driver = (weft_plugin_driver){.isa = isa, .generator_path = generator_path};
    describe(driver, host->threads);
    *result = driver;
    *device_count = 1;
    return WEFT_OK;
}

static void driver_close(weft_plugin_driver *driver)
{
    free(driver->generator_path);
    free(driver);
}

static const weft_device_description *device_describe(weft_plugin_driver *driver, uint32_t index)
{
    (void)index;
    return &driver->description;
}

static weft_status device_sense(weft_plugin_driver *driver, uint32_t index, weft_sensor_sink *sink,
                                weft_plugin_error *error)
{
    (void)index;
    (void)error;
    cpu_sense(&driver->sensors, platform_seconds(), sink);
    return WEFT_OK;
}

static weft_status device_open(weft_plugin_driver *driver, uint32_t index,
                               weft_plugin_device **result, weft_plugin_error *error)
{
    (void)index;
    weft_plugin_device *device = malloc(sizeof *device);
    cpu_pool *pool = device ? cpu_pool_create(driver->description.compute_units) : NULL;
    if (!pool) {
        free(device);
        return cpu_out_of_memory(error);
    }
    *device = (weft_plugin_device){driver, pool};
    *result = device;
    return WEFT_OK;
}

static void device_close(weft_plugin_device *device)
{
    cpu_pool_destroy(device->pool);
    free(device);
}

/* ---- Kernels ---- */

static weft_status kernel_load(weft_plugin_device *device, const weft_compile_request *request,
                               const void *image, size_t bytes, weft_plugin_kernel **result,
                               weft_plugin_error *error)
{
    weft_plugin_kernel *kernel = malloc(sizeof *kernel + bytes);
    if (!kernel)
        return cpu_out_of_memory(error);
    weft_status status = cpu_code_load(image, bytes, &kernel->code, error);
    if (status == WEFT_OK && kernel->code.info.binding_count > request->binding_count) {
        cpu_code_unload(&kernel->code);
        status = weft_plugin_fail(error, WEFT_ERROR_DEVICE, "the image takes other buffers");
    }
    if (status != WEFT_OK) {
        free(kernel);
        return status;
    }
    cpu_routine_init(&kernel->routine, kernel->code.entry, &kernel->code.info);
    kernel->binding_count = request->binding_count;
    uint32_t threads = device->driver->description.compute_units;
    (void)snprintf(kernel->explanation, sizeof kernel->explanation,
                   threads == 1 ? "%s; %u thread" : "%s; up to %u threads",
                   kernel->code.info.explanation, threads);
    kernel->image_bytes = bytes;
    memcpy(kernel->image, image, bytes);
    *result = kernel;
    return WEFT_OK;
}

static weft_status kernel_compile(weft_plugin_device *device, const weft_compile_request *request,
                                  weft_plugin_kernel **kernel, weft_plugin_error *error)
{
    void *image;
    size_t bytes;
    weft_status status = cpu_generate(device->driver->generator_path, request, device->driver->isa,
                                      &image, &bytes, error);
    if (status != WEFT_OK)
        return status;
    status = kernel_load(device, request, image, bytes, kernel, error);
    free(image);
    return status;
}

static void kernel_destroy(weft_plugin_device *device, weft_plugin_kernel *kernel)
{
    (void)device;
    cpu_code_unload(&kernel->code);
    free(kernel);
}

static weft_status kernel_save(weft_plugin_device *device, weft_plugin_kernel *kernel,
                               const void **binary, size_t *bytes, weft_plugin_error *error)
{
    (void)device;
    (void)error;
    *binary = kernel->image;
    *bytes = kernel->image_bytes;
    return WEFT_OK;
}

static const char *kernel_explain(weft_plugin_device *device, weft_plugin_kernel *kernel)
{
    (void)device;
    return kernel->explanation;
}

static weft_status dispatch(weft_plugin_device *device, weft_plugin_queue *queue,
                            const weft_dispatch *work, weft_plugin_error *error)
{
    (void)queue;
    cpu_buffer buffers[CPU_MAX_BINDINGS];
    for (uint32_t i = 0; i < work->kernel->binding_count; i++) {
        const weft_binding *each = &work->bindings[i];
        buffers[i] = (cpu_buffer){(void *)((uintptr_t)each->memory + each->offset), each->bytes};
    }
    return cpu_pool_run(device->pool, &work->kernel->routine, buffers, work->constants,
                        work->group_count, error);
}

/* ---- Bundles ---- */

static uint32_t rank_target(weft_plugin_device *device, const char *name)
{
    return cpu_rank_target(device->driver->isa, name);
}

static weft_status load_bundled(weft_plugin_device *device, const weft_compile_request *request,
                                const void *binary, size_t bytes, weft_plugin_kernel **kernel,
                                weft_plugin_error *error)
{
    weft_status status = cpu_unwrap_image(&binary, &bytes, error);
    return status == WEFT_OK ? kernel_load(device, request, binary, bytes, kernel, error) : status;
}

static const weft_plugin_bundler bundler = {
    .size = sizeof bundler,
    .usual_targets = cpu_usual_targets,
    .compiler_open = cpu_compiler_open,
    .compiler_close = cpu_compiler_close,
    .compile = cpu_compile,
    .rank = rank_target,
    .load = load_bundled,
};

const weft_plugin *weft_plugin_entry(uint32_t abi)
{
    (void)abi;
    static const weft_plugin plugin = {
        .size = sizeof plugin,
        .abi = WEFT_PLUGIN_ABI,
        .name = "cpu",
        .backend = WEFT_BACKEND_CPU,
#if !defined(__x86_64__)
        .is_unproven = true,
#endif
        .driver_open = driver_open,
        .driver_close = driver_close,
        .device_describe = device_describe,
        .device_open = device_open,
        .device_close = device_close,
        .kernel_compile = kernel_compile,
        .kernel_destroy = kernel_destroy,
        .dispatch = dispatch,
        .kernel_save = kernel_save,
        .kernel_load = kernel_load,
        .kernel_explain = kernel_explain,
        .device_sense = device_sense,
        .bundler = &bundler,
    };
    return &plugin;
}
