/* Reads what a device is and can do. */
#include "plugins/opencl/opencl.h"

#include <stdlib.h>
#include <string.h>

enum {
    GROUP_ITEMS = 256,
    /* OpenCL has no query for these. */
    MAX_GROUPS_IN_Y_AND_Z = 65535,
    PRIVATE_BYTES = 128 << 10
};

static bool ask(const weft_plugin_device *device, cl_device_info what, void *answer, size_t bytes)
{
    return device->api->clGetDeviceInfo(device->id, what, bytes, answer, NULL) == CL_SUCCESS;
}

/* An answer of any integer type, or 0. */
static uint64_t number(const weft_plugin_device *device, cl_device_info what)
{
    union {
        uint32_t narrow;
        uint64_t wide;
    } answer = {.wide = 0};
    size_t bytes = 0;
    if (device->api->clGetDeviceInfo(device->id, what, sizeof answer, &answer, &bytes) !=
        CL_SUCCESS)
        return 0;
    return bytes == sizeof answer.narrow ? answer.narrow : answer.wide;
}

static uint32_t at_most(uint64_t value, uint32_t limit)
{
    return value < limit ? (uint32_t)value : limit;
}

static bool has_word(const char *list, const char *word)
{
    size_t length = strlen(word);
    for (const char *at = list; (at = strstr(at, word)); at += length) {
        if ((at == list || at[-1] == ' ') && (!at[length] || at[length] == ' '))
            return true;
    }
    return false;
}

/* From "OpenCL 3.0 ...", gives 300. */
static uint32_t read_version(const char *version)
{
    char *end = NULL;
    unsigned long major = strtoul(version + strcspn(version, "0123456789"), &end, 10);
    return (uint32_t)(major * 100 + (*end == '.' ? strtoul(end + 1, NULL, 10) * 10 : 0));
}

static const char *find_flaw(const weft_plugin_device *device, const char *extensions)
{
    char profile[32] = "";
    ask(device, CL_DEVICE_PROFILE, profile, sizeof profile - 1);
    if (!number(device, CL_DEVICE_AVAILABLE))
        return "is not available";
    if (device->target.dialect_version < 120)
        return "is older than OpenCL 1.2";
    if (!number(device, CL_DEVICE_COMPILER_AVAILABLE))
        return "has no compiler";
    if (!number(device, CL_DEVICE_ENDIAN_LITTLE))
        return "is big-endian";
    if (strcmp(profile, "FULL_PROFILE") != 0 && !has_word(extensions, "cles_khr_int64"))
        return "has no 64-bit integers";
    const uint32_t *size = device->target.max_group_size;
    if (!device->target.max_group_items || !size[0] || !size[1] || !size[2])
        return "does not give the limits of its work-groups";
    return NULL;
}

static void read_abilities(weft_plugin_device *device, const char *extensions)
{
    weft_target *target = &device->target;
    target->features = WEFT_FEATURE_LONG_INTEGER | WEFT_FEATURE_ATOMIC_OPERATIONS;
    target->traits = WEFT_TARGET_INT8 | WEFT_TARGET_INT16;
    /* Half without subnormals or rounding to nearest is worse than the emulation. */
    const uint64_t exact = CL_FP_DENORM | CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN;
    if (has_word(extensions, "cl_khr_fp16") &&
        (number(device, CL_DEVICE_HALF_FP_CONFIG) & exact) == exact)
        target->features |= WEFT_FEATURE_FLOAT16 | WEFT_FEATURE_MIXED_PRECISION;
    if (has_word(extensions, "cl_khr_fp64"))
        target->features |= WEFT_FEATURE_DOUBLE_PRECISION;
    if (device->api->clSVMAlloc && target->dialect_version >= 200 &&
        (number(device, CL_DEVICE_SVM_CAPABILITIES) & CL_DEVICE_SVM_FINE_GRAIN_BUFFER))
        target->features |= WEFT_FEATURE_UNIFIED_MEMORY;
    if (has_word(extensions, "cl_khr_int64_base_atomics") &&
        has_word(extensions, "cl_khr_int64_extended_atomics"))
        target->traits |= WEFT_TARGET_LONG_ATOMICS;
    uint64_t floats = number(device, CL_DEVICE_SINGLE_FP_CONFIG);
    if (floats & CL_FP_FMA)
        target->traits |= WEFT_TARGET_FUSED_FMA;
    if (floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT)
        target->traits |= WEFT_TARGET_EXACT_DIVISION;
    if (floats & CL_FP_DENORM)
        target->traits |= WEFT_TARGET_SUBNORMALS;
}

static void read_limits(weft_plugin_device *device)
{
    weft_target *target = &device->target;
    size_t sizes[16] = {0};
    ask(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizes, sizeof sizes);
    target->max_group_items = at_most(number(device, CL_DEVICE_MAX_WORK_GROUP_SIZE), 1 << 16);
    for (int axis = 0; axis < 3; axis++) {
        target->max_group_size[axis] = at_most(sizes[axis], target->max_group_items);
        target->max_group_count[axis] = MAX_GROUPS_IN_Y_AND_Z;
    }
    /* Drivers count a dispatch's work-items in 32 bits. */
    if (target->max_group_size[0])
        target->max_group_count[0] = INT32_MAX / target->max_group_size[0];
    target->preferred_group_items = at_most(target->max_group_items, GROUP_ITEMS);
    target->local_memory_bytes = number(device, CL_DEVICE_LOCAL_MEM_SIZE);
    target->private_memory_bytes = PRIVATE_BYTES;
    /* Pointers and constants share these bytes, which the compile checks. */
    target->max_constant_bytes = at_most(number(device, CL_DEVICE_MAX_PARAMETER_SIZE), 1 << 16);
    target->max_bindings = target->max_constant_bytes / sizeof(uint64_t);
    /* A sub-buffer would cost a call for each launch, and may not overlap another. */
    target->binding_alignment = UINT64_MAX;
}

static void read_identity(weft_plugin_device *device, const char *extensions)
{
    weft_device_description *description = &device->description;
    cl_device_pci_bus_info_khr bus;
    if (has_word(extensions, "cl_khr_pci_bus_info") &&
        ask(device, CL_DEVICE_PCI_BUS_INFO_KHR, &bus, sizeof bus)) {
        (void)snprintf(device->pci_address, sizeof device->pci_address, "%04x:%02x:%02x.%x",
                       bus.pci_domain, bus.pci_bus & 0xff, bus.pci_device & 0x1f,
                       bus.pci_function & 7);
        description->pci_address = device->pci_address;
    }
    if (!has_word(extensions, "cl_khr_device_uuid"))
        return;
    if (ask(device, CL_DEVICE_UUID_KHR, device->uuid, sizeof device->uuid))
        description->uuid = device->uuid;
    if (number(device, CL_DEVICE_LUID_VALID_KHR) &&
        ask(device, CL_DEVICE_LUID_KHR, device->luid, sizeof device->luid))
        description->luid = device->luid;
}

static weft_device_kind read_kind(const weft_plugin_device *device)
{
    uint64_t type = number(device, CL_DEVICE_TYPE);
    if (type & CL_DEVICE_TYPE_CPU)
        return WEFT_DEVICE_CPU;
    if (!(type & CL_DEVICE_TYPE_GPU))
        return WEFT_DEVICE_ACCELERATOR;
    return number(device, CL_DEVICE_HOST_UNIFIED_MEMORY) ? WEFT_DEVICE_INTEGRATED_GPU
                                                         : WEFT_DEVICE_DISCRETE_GPU;
}

static void read_description(weft_plugin_device *device)
{
    char platform[256] = "", version[256] = "", driver[128] = "";
    device->api->clGetPlatformInfo(device->platform, CL_PLATFORM_NAME, sizeof platform - 1,
                                   platform, NULL);
    ask(device, CL_DEVICE_NAME, device->name, sizeof device->name - 1);
    ask(device, CL_DEVICE_VERSION, version, sizeof version - 1);
    ask(device, CL_DRIVER_VERSION, driver, sizeof driver - 1);
    (void)snprintf(device->driver, sizeof device->driver, "%s %s (%s)", platform, driver, version);
    weft_device_kind kind = read_kind(device);
    uint32_t vendor = (uint32_t)number(device, CL_DEVICE_VENDOR_ID);
    device->description = (weft_device_description){
        .size = sizeof device->description,
        .name = device->name,
        .driver = device->driver,
        .kind = kind,
        .is_software = kind == WEFT_DEVICE_CPU,
        .compute_units = (uint32_t)number(device, CL_DEVICE_MAX_COMPUTE_UNITS),
        .memory_bytes = number(device, CL_DEVICE_GLOBAL_MEM_SIZE),
        .max_buffer_bytes = number(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
        .target = &device->target,
        .vendor_id = vendor <= UINT16_MAX ? vendor : 0, /* Larger ones are not PCI ids. */
    };
    device->target = (weft_target){.size = sizeof device->target,
                                   .dialect = WEFT_DIALECT_OPENCL,
                                   .dialect_version = read_version(version)};
}

weft_status opencl_describe(weft_plugin_device *device, weft_plugin_error *error)
{
    size_t bytes = 0;
    cl_int code = device->api->clGetDeviceInfo(device->id, CL_DEVICE_EXTENSIONS, 0, NULL, &bytes);
    if (code != CL_SUCCESS)
        return opencl_check(code, "asking about a device", error);
    char *extensions = calloc(bytes + 1, 1);
    if (!extensions)
        return opencl_out_of_memory(error);
    ask(device, CL_DEVICE_EXTENSIONS, extensions, bytes);
    read_description(device);
    read_abilities(device, extensions);
    read_limits(device);
    read_identity(device, extensions);
    const char *flaw = find_flaw(device, extensions);
    free(extensions);
    return flaw ? weft_plugin_fail(error, WEFT_ERROR_UNSUPPORTED, "the device '%s' %s",
                                   device->name, flaw)
                : WEFT_OK;
}

weft_status opencl_device_start(weft_plugin_device *device, weft_plugin_error *error)
{
    const opencl_api *api = device->api;
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                          (cl_context_properties)device->platform, 0};
    cl_int code = CL_SUCCESS;
    device->context = api->clCreateContext(properties, 1, &device->id, NULL, NULL, &code);
    if (code != CL_SUCCESS)
        return opencl_check(code, "creating a context", error);
    device->transfers = api->clCreateCommandQueue(device->context, device->id, 0, &code);
    if (code != CL_SUCCESS)
        api->clReleaseContext(device->context);
    return opencl_check(code, "creating a queue", error);
}

void opencl_device_close(weft_plugin_device *device)
{
    device->api->clReleaseCommandQueue(device->transfers);
    device->api->clReleaseContext(device->context);
}
