/* What is AMD's own about a GPU: its chip's abilities, making it current, and its errors. */
#include "plugins/rocm/device.h"

#include <stdlib.h>
#include <string.h>

enum {
    AMD_PCI_ID = 0x1002,
    WAVE_STACK_BYTES = 8191 << 10, /* The most that a wave's work-items have between them. */
    SPILL_BYTES = 4 << 10          /* Of a work-item's share, kept for the compiler's own use. */
};

/* A name ends with two hexadecimal digits, so its digits are in order if all are read as such:
 * gfx90a is 0x90a and gfx1030 is 0x1030. */
static unsigned long chip_number(const char *chip)
{
    return strncmp(chip, "gfx", 3) == 0 ? strtoul(chip + 3, NULL, 16) : 0;
}

/* An add that returns the old value. CDNA 2 and later have both, and RDNA 3 and later the float. */
static weft_target_traits atomic_adds_of(unsigned long chip)
{
    if (chip == 0x90a || (chip >= 0x940 && chip < 0x1000))
        return WEFT_TARGET_FLOAT_ATOMIC_ADD | WEFT_TARGET_DOUBLE_ATOMIC_ADD;
    return chip >= 0x1100 ? WEFT_TARGET_FLOAT_ATOMIC_ADD : 0;
}

void rocm_complete_target(weft_target *target, const char *chip_name, uint32_t wave_items)
{
    unsigned long chip = chip_number(chip_name);
    target->dialect = WEFT_DIALECT_HIP;
    target->traits |= atomic_adds_of(chip);
    if (chip >= 0x800)
        target->features |= WEFT_FEATURE_FLOAT16 | WEFT_FEATURE_MIXED_PRECISION;
    uint64_t stack_bytes = WAVE_STACK_BYTES / wave_items - SPILL_BYTES;
    if (target->private_memory_bytes > stack_bytes)
        target->private_memory_bytes = stack_bytes;
    /* A launch has fewer than 2^32 work-items on each axis, whatever the attributes say. */
    for (size_t i = 0; i < 3; i++)
        if ((uint64_t)target->max_group_count[i] * target->max_group_size[i] > UINT32_MAX)
            target->max_group_count[i] = UINT32_MAX / target->max_group_size[i];
}

/* It gives no UUID, because HIP's is the same placeholder on all cards without a serial number. */
static gpu_result describe(weft_plugin_device *device)
{
    vendor_device *own = device->own;
    device_reader from = {device, GPU_SUCCESS};
    own->wave_items = device_read_number(&from, HIP_WAVE_ITEMS) == 32 ? 32 : 64;
    GPU_TRY(from.result);
    GPU_TRY(vendor_read_chip(device));
    rocm_complete_target(&device->target, device->chip, own->wave_items);
    /* The name comes from libdrm's list, which may not have the card. */
    if (!*device->name)
        (void)snprintf(device->name, sizeof device->name, "AMD %.*s",
                       (int)strcspn(device->chip, ":"), device->chip);

    int version = device->driver->version;
    (void)snprintf(device->driver_text, sizeof device->driver_text, "HIP %d.%d.%d, %s, wave%u",
                   vendor_major(version), vendor_minor(version), version % 100000, device->chip,
                   own->wave_items);
    weft_status status = compiler_find(&own->compiler, &device->driver->own->file, version,
                                       device->chip, &device->no_compiler);
    device_note_compiler(device, status == WEFT_OK ? &own->compiler.file : NULL);
    return GPU_SUCCESS;
}

static gpu_result enter(const weft_plugin_device *device, int *previous)
{
    const vendor_driver *hip = device->driver->own;
    GPU_TRY(hip->get_device(previous));
    return *previous == device->index ? GPU_SUCCESS : hip->set_device(device->index);
}

static void leave(const weft_plugin_device *device, int previous)
{
    if (previous != device->index)
        device->driver->own->set_device(previous);
}

static weft_status compile(weft_plugin_device *device, const char *source, image *output,
                           weft_plugin_error *error)
{
    return compiler_run(&device->own->compiler, source, output, error);
}

/* hiprtc compiles for a chip's own wave size, which is the one that the runtime reports. */
static const char *name_image(const weft_plugin_device *device, const image *code)
{
    (void)code;
    return device->own->wave_items == 32 ? "a wave32 code object" : "a wave64 code object";
}

static bool name_error(const weft_plugin_driver *driver, gpu_result result, const char **name,
                       const char **text)
{
    *name = driver->own->error_name(result);
    *text = driver->own->error_text(result);
    /* Any error that HIP does not know gets that name, which would hide the number. */
    return *name && *text && (result == GPU_UNKNOWN || strcmp(*name, "hipErrorUnknown") != 0);
}

#define ADVISE_MATCH "check that hiprtc and the HIP runtime are from one release of ROCm"

static const gpu_meaning meanings[] = {
    {GPU_NO_BINARY, WEFT_ERROR_UNSUPPORTED, ADVISE_MATCH},
    {HIP_INVALID_IMAGE, WEFT_ERROR_UNSUPPORTED, ADVISE_MATCH},
    {HIP_INVALID_KERNEL_FILE, WEFT_ERROR_UNSUPPORTED, ADVISE_MATCH},
    {HIP_MODULE_DID_NOT_START, WEFT_ERROR_UNSUPPORTED, ADVISE_MATCH},
    {.result = GPU_SUCCESS},
};

/* Over PCIe, some atomics on coherent host memory silently do nothing. So unified memory is not
 * coherent, and events flush it for the host. Managed memory is coherent, and goes unused. */
const gpu_vendor rocm_vendor = {
    .plugin = "rocm",
    .family = API_HIP,
    .pci_id = AMD_PCI_ID,
    .driver_bytes = sizeof(vendor_driver),
    .device_bytes = sizeof(vendor_device),
    .event_flags = GPU_EVENT_TIMED | (unsigned)HIP_EVENT_RELEASES_TO_HOST,
    .unified_flags = GPU_PINNED_MAPPED | (unsigned)HIP_PINNED_NON_COHERENT,
    .meanings = meanings,
    .start = vendor_start,
    .name_error = name_error,
    .describe = describe,
    .enter = enter,
    .leave = leave,
    .compile = compile,
    .name_image = name_image,
};
