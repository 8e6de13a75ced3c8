/* An OpenCL driver for the real loader to open, with what PoCL cannot show: a platform that is
 * broken, one that is empty, a device that is too old, and a GPU that runs nothing. That GPU builds
 * no source with "unbuildable" in it, and refuses every group as too large.
 *
 * If $STAND_IN_BROKEN is set, only the broken platform is there. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

// OpenCL sets the signatures. NOLINTBEGIN(misc-unused-parameters,readability-non-const-parameter)
#pragma GCC diagnostic ignored "-Wunused-parameter"
#define EXPORT __attribute__((visibility("default")))

/* Every handle is one of these. */
typedef struct object {
    const cl_icd_dispatch *dispatch;
    const char *name, *version;
} object;

static const cl_icd_dispatch dispatch;
static object broken = {&dispatch, "Broken", NULL}, empty = {&dispatch, "Empty", NULL},
              working = {&dispatch, "Working", NULL};
static object old_gpu = {&dispatch, "Old GPU", "OpenCL 1.1 stand-in"},
              gpu = {&dispatch, "New GPU", "OpenCL 3.0 stand-in"};
static object handle = {.dispatch = &dispatch}, unbuildable = {.dispatch = &dispatch};

typedef struct answer {
    size_t room;
    void *to;
    size_t *bytes;
} answer;

static cl_int give(answer a, const void *data, size_t bytes)
{
    if (a.to && a.room < bytes)
        return CL_INVALID_VALUE;
    if (a.to)
        memcpy(a.to, data, bytes);
    if (a.bytes)
        *a.bytes = bytes;
    return CL_SUCCESS;
}

static cl_int give_text(answer a, const char *string)
{
    return give(a, string, strlen(string) + 1);
}

#define GIVE(a, type, ...) give(a, (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}))

static cl_int give_list(object *const *items, cl_uint count, cl_uint room, void *to, cl_uint *given)
{
    if (to)
        memcpy(to, items, (count < room ? count : room) * sizeof(void *));
    if (given)
        *given = count;
    return CL_SUCCESS;
}

static cl_int list_platforms(cl_uint room, cl_platform_id *to, cl_uint *count)
{
    return give_list((object *[]){&broken, &empty, &working}, getenv("STAND_IN_BROKEN") ? 1 : 3,
                     room, to, count);
}

static cl_int platform_info(cl_platform_id platform, cl_platform_info what, size_t room, void *to,
                            size_t *bytes)
{
    return give_text((answer){room, to, bytes}, what == CL_PLATFORM_EXTENSIONS ? "cl_khr_icd"
                                                : what == CL_PLATFORM_VERSION
                                                    ? gpu.version
                                                    : ((object *)platform)->name);
}

static cl_int list_devices(cl_platform_id platform, cl_device_type type, cl_uint room,
                           cl_device_id *to, cl_uint *count)
{
    if ((object *)platform != &working)
        return (object *)platform == &broken ? CL_OUT_OF_RESOURCES : CL_DEVICE_NOT_FOUND;
    return give_list((object *[]){&old_gpu, &gpu}, 2, room, to, count);
}

static cl_int device_info(cl_device_id device, cl_device_info what, size_t room, void *to,
                          size_t *bytes)
{
    answer a = {room, to, bytes};
    switch (what) {
    case CL_DEVICE_NAME:
        return give_text(a, ((object *)device)->name);
    case CL_DEVICE_VERSION:
        return give_text(a, ((object *)device)->version);
    case CL_DEVICE_PROFILE:
        return give_text(a, "FULL_PROFILE");
    case CL_DEVICE_EXTENSIONS:
        return give_text(a, "cl_khr_fp16 cl_khr_fp64_not cl_khr_int64_base_atomics "
                            "cl_khr_pci_bus_info cl_khr_device_uuid");
    case CL_DEVICE_TYPE:
        return GIVE(a, cl_ulong, CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_AVAILABLE:
    case CL_DEVICE_COMPILER_AVAILABLE:
    case CL_DEVICE_ENDIAN_LITTLE:
        return GIVE(a, cl_bool, CL_TRUE);
    case CL_DEVICE_VENDOR_ID:
        return GIVE(a, cl_uint, 0x1002);
    case CL_DEVICE_HALF_FP_CONFIG:
    case CL_DEVICE_SINGLE_FP_CONFIG:
        return GIVE(a, cl_ulong, CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
    case CL_DEVICE_MAX_PARAMETER_SIZE:
        return GIVE(a, size_t, 1024);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
        return GIVE(a, size_t, 1024, 512, 64);
    case CL_DEVICE_PCI_BUS_INFO_KHR:
        return GIVE(a, cl_uint, 1, 0xab, 2, 3);
    case CL_DEVICE_UUID_KHR:
        return give(a, "0123456789abcdef", CL_UUID_SIZE_KHR);
    default:
        return CL_INVALID_VALUE;
    }
}

static void *made(object *result, cl_int *code)
{
    *code = CL_SUCCESS;
    return result;
}

static cl_context create_context(const cl_context_properties *properties, cl_uint count,
                                 const cl_device_id *devices,
                                 void (*notify)(const char *, const void *, size_t, void *),
                                 void *user, cl_int *code)
{
    return made(&handle, code);
}

static cl_command_queue create_queue(cl_context context, cl_device_id device,
                                     cl_command_queue_properties properties, cl_int *code)
{
    return made(&handle, code);
}

static cl_program create_program(cl_context context, cl_uint count, const char **sources,
                                 const size_t *lengths, cl_int *code)
{
    return made(strstr(sources[0], "unbuildable") ? &unbuildable : &handle, code);
}

static cl_int build(cl_program program, cl_uint count, const cl_device_id *devices,
                    const char *options, void (*notify)(cl_program, void *), void *user)
{
    return (object *)program == &unbuildable ? CL_BUILD_PROGRAM_FAILURE : CL_SUCCESS;
}

static cl_int build_log(cl_program program, cl_device_id device, cl_program_build_info what,
                        size_t room, void *to, size_t *bytes)
{
    return give_text((answer){room, to, bytes}, "line 1: out of registers");
}

static cl_kernel create_kernel(cl_program program, const char *name, cl_int *code)
{
    return made(&handle, code);
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, size_t bytes, const void *value)
{
    return CL_SUCCESS;
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                     const size_t *offset, const size_t *global, const size_t *local, cl_uint count,
                     const cl_event *waits, cl_event *event)
{
    return CL_INVALID_WORK_GROUP_SIZE;
}

static cl_int group_limit(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info what,
                          size_t room, void *to, size_t *bytes)
{
    return GIVE(((answer){room, to, bytes}), size_t, 32);
}

#define SUCCEEDS_ON(type)                                                                          \
    static cl_int on_##type(type unused)                                                           \
    {                                                                                              \
        return CL_SUCCESS;                                                                         \
    }
SUCCEEDS_ON(cl_context)
SUCCEEDS_ON(cl_command_queue)
SUCCEEDS_ON(cl_program)
SUCCEEDS_ON(cl_kernel)
// NOLINTEND(misc-unused-parameters,readability-non-const-parameter)

static const cl_icd_dispatch dispatch = {
    .clGetPlatformInfo = platform_info,
    .clGetDeviceIDs = list_devices,
    .clGetDeviceInfo = device_info,
    .clCreateContext = create_context,
    .clReleaseContext = on_cl_context,
    .clCreateCommandQueue = create_queue,
    .clReleaseCommandQueue = on_cl_command_queue,
    .clFinish = on_cl_command_queue,
    .clCreateProgramWithSource = create_program,
    .clBuildProgram = build,
    .clGetProgramBuildInfo = build_log,
    .clReleaseProgram = on_cl_program,
    .clCreateKernel = create_kernel,
    .clReleaseKernel = on_cl_kernel,
    .clSetKernelArg = set_argument,
    .clEnqueueNDRangeKernel = launch,
    .clGetKernelWorkGroupInfo = group_limit,
};

EXPORT void *clGetExtensionFunctionAddress(const char *name)
{
    if (strcmp(name, "clGetPlatformInfo") == 0)
        return (void *)platform_info;
    return strcmp(name, "clIcdGetPlatformIDsKHR") == 0 ? (void *)list_platforms : NULL;
}
