/* What is NVIDIA's own about a GPU: its chip's abilities, its primary context, and its errors. */
#include "plugins/cuda/device.h"

#include <string.h>

enum { MAX_STACK_BYTES = 500 << 10, NVIDIA_PCI_ID = 0x10de };

/* Newer chips have bfloat16 too, but the dialect makes no use of it. */
void cuda_complete_target(weft_target *target, uint32_t chip, bool has_managed_memory)
{
    target->dialect = WEFT_DIALECT_CUDA;
    target->dialect_version = chip;
    target->features |= (chip >= 53 ? WEFT_FEATURE_FLOAT16 | WEFT_FEATURE_MIXED_PRECISION : 0) |
                        (has_managed_memory ? WEFT_FEATURE_UNIFIED_MEMORY : 0);
    target->traits |=
        WEFT_TARGET_FLOAT_ATOMIC_ADD | (chip >= 60 ? WEFT_TARGET_DOUBLE_ATOMIC_ADD : 0);
    if (target->private_memory_bytes > MAX_STACK_BYTES)
        target->private_memory_bytes = MAX_STACK_BYTES;
}

/* They came with sm_70. The smaller chips of sm_75 lack them, and only the name tells: those are
 * the GTX 16 series, the MX and the T400 to T2000. */
static bool has_matrix_units(const weft_plugin_device *device)
{
    uint32_t chip = device->target.dialect_version;
    if (chip != 75)
        return chip >= 70;
    return strstr(device->name, "RTX") || strstr(device->name, "Tesla T") ||
           strstr(device->name, "T4G");
}

static void find_libraries(weft_plugin_device *device, int chip)
{
    vendor_device *own = device->own;
    int version = device->driver->version;
    (void)snprintf(device->chip, sizeof device->chip, "sm_%d", chip);
    (void)snprintf(device->driver_text, sizeof device->driver_text, "CUDA %d.%d, %s",
                   version / 1000, version % 1000 / 10, device->chip);
    weft_status status = compiler_find(&own->compiler, version, chip, &device->no_compiler);
    device_note_compiler(device, status == WEFT_OK ? &own->compiler.file : NULL);
    blas_find(&own->blas, version, chip);
    if (own->blas.is_usable && has_matrix_units(device))
        device->target.features |= WEFT_FEATURE_TENSOR_CORES;
}

static gpu_result describe(weft_plugin_device *device)
{
    device_reader from = {device, GPU_SUCCESS};
    uint32_t chip =
        10 * device_read_number(&from, GPU_CHIP_MAJOR) + device_read_number(&from, GPU_CHIP_MINOR);
    /* Where access is not concurrent, the host faults on any managed memory while any kernel runs,
     * even one that does not use it. */
    device->has_managed_memory = device_read_number(&from, GPU_MANAGES_CONCURRENTLY);
    if (device_read_number(&from, GPU_HAS_WATCHDOG))
        device->description.warning =
            "it drives a display, so the driver stops kernels after a few seconds";
    GPU_TRY(from.result);
    cuda_complete_target(&device->target, chip, device->has_managed_memory);
    uint8_t *uuid = device->own->uuid;
    if (device->driver->own->device_uuid((gpu_uuid *)uuid, device->handle) == GPU_SUCCESS)
        device->description.uuid = uuid;
    find_libraries(device, (int)chip);
    return GPU_SUCCESS;
}

static weft_status retain(weft_plugin_device *device, weft_plugin_error *error)
{
    gpu_result result = device->driver->own->context_retain(&device->own->context, device->handle);
    if (result == GPU_SUCCESS)
        return WEFT_OK;
    return driver_fail(device->driver, result, "make a context",
                       result == GPU_DEVICE_UNAVAILABLE ? "see the GPU's compute mode in nvidia-smi"
                                                        : "",
                       result == GPU_OUT_OF_MEMORY ? WEFT_ERROR_MEMORY : WEFT_ERROR_DEVICE, error);
}

/* The driver keeps a stack of contexts, so there is nothing to remember. */
static gpu_result enter(const weft_plugin_device *device, int *previous)
{
    *previous = 0;
    return device->driver->own->context_push(device->own->context);
}

static void leave(const weft_plugin_device *device, int previous)
{
    (void)previous;
    gpu_context popped = NULL;
    device->driver->own->context_pop(&popped);
}

static void release(weft_plugin_device *device)
{
    int previous = 0;
    if (enter(device, &previous) == GPU_SUCCESS) {
        blas_close(&device->own->blas);
        leave(device, previous);
    }
    device->driver->own->context_release(device->handle);
}

static weft_status compile(weft_plugin_device *device, const char *source, image *output,
                           weft_plugin_error *error)
{
    return compiler_run(&device->own->compiler, source, output, error);
}

static const char *name_image(const weft_plugin_device *device, const image *code)
{
    (void)device;
    return strncmp(code->data, "\177ELF", 4) == 0 ? "a cubin" : "PTX that the driver compiled";
}

static bool name_error(const weft_plugin_driver *driver, gpu_result result, const char **name,
                       const char **text)
{
    return driver->own->error_name(result, name) == GPU_SUCCESS &&
           driver->own->error_text(result, text) == GPU_SUCCESS;
}

#define ADVISE_UPDATE "install an NVRTC that knows this GPU, or a newer driver"

static const gpu_meaning meanings[] = {
    {GPU_STACK_ERROR, WEFT_ERROR_KERNEL, ""},
    {GPU_ILLEGAL_INSTRUCTION, WEFT_ERROR_KERNEL, ""},
    {GPU_MISALIGNED_ADDRESS, WEFT_ERROR_KERNEL, ""},
    {GPU_WRONG_ADDRESS_SPACE, WEFT_ERROR_KERNEL, ""},
    {GPU_INVALID_JUMP, WEFT_ERROR_KERNEL, ""},
    {GPU_LINK_CORRUPT, WEFT_ERROR_DEVICE, ADVISE_RESTART},
    {GPU_NO_BINARY, WEFT_ERROR_UNSUPPORTED, ADVISE_UPDATE},
    {GPU_NO_JIT, WEFT_ERROR_UNSUPPORTED, ADVISE_UPDATE},
    {GPU_ASSEMBLY_TOO_NEW, WEFT_ERROR_UNSUPPORTED, ADVISE_UPDATE},
    {.result = GPU_SUCCESS},
};

const gpu_vendor cuda_vendor = {
    .plugin = "cuda",
    .family = API_CUDA,
    .pci_id = NVIDIA_PCI_ID,
    .driver_bytes = sizeof(vendor_driver),
    .device_bytes = sizeof(vendor_device),
    .event_flags = GPU_EVENT_TIMED,
    .unified_flags = GPU_PINNED_MAPPED,
    .meanings = meanings,
    .start = vendor_start,
    .name_error = name_error,
    .describe = describe,
    .open = retain,
    .close = release,
    .enter = enter,
    .leave = leave,
    .compile = compile,
    .name_image = name_image,
};
