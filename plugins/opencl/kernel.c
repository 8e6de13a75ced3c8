/* Building, saving and dispatching kernels. */
#include "plugins/opencl/opencl.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>

/* A CPU driver keeps a group's private memory on one thread's stack, and crashes past its end. This
 * is half of the usual stack. */
enum { MAX_CPU_GROUP_BYTES = 4 << 20 };

struct weft_plugin_kernel {
    cl_program program;
    cl_kernel entry;
    pthread_mutex_t lock; /* A cl_kernel holds its arguments from being set until it is enqueued. */
    size_t group_size[3];
    uint32_t binding_count, constant_bytes;
    unsigned char *binary;
};

void opencl_kernel_destroy(weft_plugin_device *device, weft_plugin_kernel *kernel)
{
    if (kernel->entry)
        device->api->clReleaseKernel(kernel->entry);
    device->api->clReleaseProgram(kernel->program);
    pthread_mutex_destroy(&kernel->lock);
    free(kernel->binary);
    free(kernel);
}

static weft_status report_log(const weft_plugin_device *device, cl_program program, cl_int code,
                              weft_plugin_error *error)
{
    const opencl_api *api = device->api;
    weft_plugin_error cause;
    weft_status status = opencl_check(code, "the driver's compiler", &cause);
    size_t bytes = 0;
    api->clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes);
    char *log = calloc(bytes + 1, 1);
    if (log)
        api->clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, bytes, log, NULL);
    weft_plugin_fail(error, status, "%s:\n%s", cause.message, log ? log : "");
    free(log);
    return status;
}

static weft_status build(const weft_plugin_device *device, const weft_compile_request *request,
                         weft_plugin_kernel *kernel, weft_plugin_error *error)
{
    const char *options = device->target.traits & WEFT_TARGET_EXACT_DIVISION
                              ? "-cl-std=CL1.2 -w -cl-fp32-correctly-rounded-divide-sqrt"
                              : "-cl-std=CL1.2 -w";
    cl_int code = device->api->clBuildProgram(kernel->program, 1, &device->id, options, NULL, NULL);
    if (code != CL_SUCCESS)
        return report_log(device, kernel->program, code, error);
    kernel->entry = device->api->clCreateKernel(kernel->program, request->entry, &code);
    return opencl_check(code, "finding the kernel in its program", error);
}

/* Takes over `program`. */
static weft_status create(weft_plugin_device *device, const weft_compile_request *request,
                          cl_program program, weft_plugin_kernel **kernel, weft_plugin_error *error)
{
    weft_plugin_kernel *made = malloc(sizeof *made);
    if (!made) {
        device->api->clReleaseProgram(program);
        return opencl_out_of_memory(error);
    }
    const uint32_t *size = request->group_size;
    *made = (weft_plugin_kernel){.program = program,
                                 .lock = PTHREAD_MUTEX_INITIALIZER,
                                 .group_size = {size[0], size[1], size[2]},
                                 .binding_count = request->binding_count,
                                 .constant_bytes = request->constant_bytes};
    weft_status status = build(device, request, made, error);
    if (status == WEFT_OK)
        *kernel = made;
    else
        opencl_kernel_destroy(device, made);
    return status;
}

weft_status opencl_kernel_compile(weft_plugin_device *device, const weft_compile_request *request,
                                  weft_plugin_kernel **kernel, weft_plugin_error *error)
{
    size_t bytes = request->binding_count * sizeof(uint64_t) + request->constant_bytes;
    if (bytes > device->target.max_constant_bytes)
        return weft_plugin_fail(error, WEFT_ERROR_UNSUPPORTED,
                                "its range and arguments take %zu bytes, but the device allows %u",
                                bytes, device->target.max_constant_bytes);
    if (device->description.is_software && request->scratch_bytes > MAX_CPU_GROUP_BYTES)
        return weft_plugin_fail(error, WEFT_ERROR_UNSUPPORTED,
                                "one group's private arrays take %" PRIu64 " bytes, but a CPU "
                                "device allows %d: give a smaller local size",
                                request->scratch_bytes, MAX_CPU_GROUP_BYTES);
    cl_int code = CL_SUCCESS;
    const char *source = request->source;
    cl_program program =
        device->api->clCreateProgramWithSource(device->context, 1, &source, NULL, &code);
    if (code != CL_SUCCESS)
        return opencl_check(code, "creating a program", error);
    return create(device, request, program, kernel, error);
}

weft_status opencl_kernel_load(weft_plugin_device *device, const weft_compile_request *request,
                               const void *binary, size_t bytes, weft_plugin_kernel **kernel,
                               weft_plugin_error *error)
{
    cl_int code = CL_SUCCESS;
    const unsigned char *data = binary;
    cl_program program = device->api->clCreateProgramWithBinary(device->context, 1, &device->id,
                                                                &bytes, &data, NULL, &code);
    if (code != CL_SUCCESS)
        return opencl_check(code, "loading a saved program", error);
    return create(device, request, program, kernel, error);
}

weft_status opencl_kernel_save(weft_plugin_device *device, weft_plugin_kernel *kernel,
                               const void **binary, size_t *bytes, weft_plugin_error *error)
{
    const opencl_api *api = device->api;
    cl_int code =
        api->clGetProgramInfo(kernel->program, CL_PROGRAM_BINARY_SIZES, sizeof *bytes, bytes, NULL);
    if (code != CL_SUCCESS)
        return opencl_check(code, "saving a program", error);
    if (!*bytes)
        return weft_plugin_fail(error, WEFT_ERROR_UNSUPPORTED, "the driver gives no binaries");
    free(kernel->binary);
    *binary = kernel->binary = malloc(*bytes);
    if (!kernel->binary)
        return opencl_out_of_memory(error);
    code = api->clGetProgramInfo(kernel->program, CL_PROGRAM_BINARIES, sizeof kernel->binary,
                                 &kernel->binary, NULL);
    return opencl_check(code, "saving a program", error);
}

static cl_int enqueue(const opencl_api *api, const weft_plugin_queue *queue,
                      const weft_dispatch *work)
{
    const weft_plugin_kernel *kernel = work->kernel;
    for (uint32_t i = 0; i < kernel->binding_count; i++) {
        const weft_plugin_memory *memory = work->bindings[i].memory;
        cl_int code =
            api->clSetKernelArg(kernel->entry, i, sizeof(cl_mem), memory ? &memory->buffer : NULL);
        if (code != CL_SUCCESS)
            return code;
    }
    cl_int code = api->clSetKernelArg(kernel->entry, kernel->binding_count, kernel->constant_bytes,
                                      work->constants);
    if (code != CL_SUCCESS)
        return code;
    size_t items[3];
    for (int axis = 0; axis < 3; axis++)
        items[axis] = kernel->group_size[axis] * work->group_count[axis];
    return api->clEnqueueNDRangeKernel(queue->commands, kernel->entry, 3, NULL, items,
                                       kernel->group_size, 0, NULL, NULL);
}

/* The kernel's own limit on a group is looked at only after a failure, because some drivers give
 * one far below what they can run. */
weft_status opencl_dispatch(weft_plugin_device *device, weft_plugin_queue *queue,
                            const weft_dispatch *work, weft_plugin_error *error)
{
    weft_plugin_kernel *kernel = work->kernel;
    pthread_mutex_lock(&kernel->lock);
    cl_int code = enqueue(device->api, queue, work);
    pthread_mutex_unlock(&kernel->lock);
    size_t items = kernel->group_size[0] * kernel->group_size[1] * kernel->group_size[2];
    size_t limit = items;
    if (code == CL_INVALID_WORK_GROUP_SIZE || code == CL_OUT_OF_RESOURCES)
        device->api->clGetKernelWorkGroupInfo(kernel->entry, device->id, CL_KERNEL_WORK_GROUP_SIZE,
                                              sizeof limit, &limit, NULL);
    if (limit < items)
        return weft_plugin_fail(error, WEFT_ERROR_UNSUPPORTED,
                                "the device can run this kernel in groups of at most %zu "
                                "work-items, not %zu: give a smaller local size",
                                limit, items);
    return opencl_check(code, "launching the kernel", error);
}
