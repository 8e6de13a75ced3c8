/* Buffers. Reads and writes go through a queue of their own, so they wait for no kernel. */
#include "plugins/opencl/opencl.h"

#include <stdlib.h>

/* `shared` may be NULL. */
static weft_status create(weft_plugin_device *device, uint64_t bytes, void *shared,
                          weft_plugin_memory **memory, weft_plugin_error *error)
{
    weft_plugin_memory *made = malloc(sizeof *made);
    if (!made)
        return opencl_out_of_memory(error);
    cl_int code = CL_SUCCESS;
    cl_mem_flags flags = CL_MEM_READ_WRITE | (shared ? CL_MEM_USE_HOST_PTR : 0);
    *made = (weft_plugin_memory){
        device->api->clCreateBuffer(device->context, flags, bytes, shared, &code), shared};
    if (code != CL_SUCCESS) {
        free(made);
        weft_status status = opencl_check(code, "allocating a buffer", error);
        return code == CL_OUT_OF_RESOURCES ? WEFT_ERROR_MEMORY : status;
    }
    *memory = made;
    return WEFT_OK;
}

weft_status opencl_memory_allocate(weft_plugin_device *device, uint64_t bytes,
                                   weft_plugin_memory **memory, weft_plugin_error *error)
{
    return create(device, bytes, NULL, memory, error);
}

/* A buffer that is made over shared virtual memory is that memory, not a copy of it. */
weft_status opencl_memory_allocate_unified(weft_plugin_device *device, uint64_t bytes,
                                           weft_plugin_memory **memory, void **host,
                                           weft_plugin_error *error)
{
    void *shared = device->api->clSVMAlloc(
        device->context, CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER, bytes, 0);
    if (!shared)
        return weft_plugin_fail(error, WEFT_ERROR_MEMORY, "allocating shared memory failed");
    weft_status status = create(device, bytes, shared, memory, error);
    if (status == WEFT_OK)
        *host = shared;
    else
        device->api->clSVMFree(device->context, shared);
    return status;
}

void opencl_memory_free(weft_plugin_device *device, weft_plugin_memory *memory)
{
    device->api->clReleaseMemObject(memory->buffer);
    if (memory->shared)
        device->api->clSVMFree(device->context, memory->shared);
    free(memory);
}

/* A blocking write only promises that the host's bytes have been taken, not that they arrived. */
weft_status opencl_memory_write(weft_plugin_device *device, const weft_binding *to,
                                const void *from, weft_plugin_error *error)
{
    cl_int code = device->api->clEnqueueWriteBuffer(device->transfers, to->memory->buffer, CL_TRUE,
                                                    to->offset, to->bytes, from, 0, NULL, NULL);
    if (code == CL_SUCCESS)
        code = device->api->clFinish(device->transfers);
    return opencl_check(code, "writing a buffer", error);
}

weft_status opencl_memory_read(weft_plugin_device *device, const weft_binding *from, void *to,
                               weft_plugin_error *error)
{
    cl_int code = device->api->clEnqueueReadBuffer(device->transfers, from->memory->buffer, CL_TRUE,
                                                   from->offset, from->bytes, to, 0, NULL, NULL);
    return opencl_check(code, "reading a buffer", error);
}

weft_status opencl_memory_copy(weft_plugin_device *device, weft_plugin_queue *queue,
                               const weft_binding *to, const weft_binding *from,
                               weft_plugin_error *error)
{
    cl_int code =
        device->api->clEnqueueCopyBuffer(queue->commands, from->memory->buffer, to->memory->buffer,
                                         from->offset, to->offset, to->bytes, 0, NULL, NULL);
    weft_status status = opencl_check(code, "copying a buffer", error);
    return code == CL_MEM_COPY_OVERLAP ? WEFT_ERROR_UNSUPPORTED : status;
}

weft_status opencl_memory_fill(weft_plugin_device *device, weft_plugin_queue *queue,
                               const weft_binding *to, const void *pattern, size_t pattern_bytes,
                               weft_plugin_error *error)
{
    if ((pattern_bytes & (pattern_bytes - 1)) || to->offset % pattern_bytes)
        return weft_plugin_fail(error, WEFT_ERROR_UNSUPPORTED,
                                "OpenCL fills only with aligned patterns of 2^n bytes");
    cl_int code =
        device->api->clEnqueueFillBuffer(queue->commands, to->memory->buffer, pattern,
                                         pattern_bytes, to->offset, to->bytes, 0, NULL, NULL);
    return opencl_check(code, "filling a buffer", error);
}
