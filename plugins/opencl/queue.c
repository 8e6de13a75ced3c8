/* In-order queues. An event is a marker in one. */
#include "plugins/opencl/opencl.h"

#include <stdlib.h>

struct weft_plugin_event {
    cl_event marker;
};

weft_status opencl_queue_create(weft_plugin_device *device, weft_plugin_queue **queue,
                                weft_plugin_error *error)
{
    weft_plugin_queue *made = malloc(sizeof *made);
    if (!made)
        return opencl_out_of_memory(error);
    cl_int code = CL_SUCCESS;
    made->commands = device->api->clCreateCommandQueue(device->context, device->id,
                                                       CL_QUEUE_PROFILING_ENABLE, &code);
    if (code == CL_SUCCESS)
        *queue = made;
    else
        free(made);
    return opencl_check(code, "creating a queue", error);
}

void opencl_queue_destroy(weft_plugin_device *device, weft_plugin_queue *queue)
{
    device->api->clFinish(queue->commands);
    device->api->clReleaseCommandQueue(queue->commands);
    free(queue);
}

static cl_int mark(const opencl_api *api, cl_command_queue commands, cl_event *marker)
{
    cl_int code = api->clEnqueueMarkerWithWaitList(commands, 0, NULL, marker);
    if (code != CL_SUCCESS)
        return code;
    code = api->clFlush(commands);
    if (code != CL_SUCCESS)
        api->clReleaseEvent(*marker);
    return code;
}

weft_status opencl_event_record(weft_plugin_device *device, weft_plugin_queue *queue,
                                weft_plugin_event **event, weft_plugin_error *error)
{
    weft_plugin_event *made = malloc(sizeof *made);
    cl_int code = made ? mark(device->api, queue->commands, &made->marker) : CL_OUT_OF_HOST_MEMORY;
    if (code == CL_SUCCESS) {
        *event = made;
    } else {
        free(made);
        device->api->clFinish(queue->commands);
    }
    return opencl_check(code, "submitting commands", error);
}

weft_status opencl_event_poll(weft_plugin_device *device, weft_plugin_event *event, bool wait,
                              bool *done, weft_plugin_error *error)
{
    const opencl_api *api = device->api;
    cl_int state = CL_QUEUED;
    cl_int waited = wait ? api->clWaitForEvents(1, &event->marker) : CL_SUCCESS;
    cl_int code = api->clGetEventInfo(event->marker, CL_EVENT_COMMAND_EXECUTION_STATUS,
                                      sizeof state, &state, NULL);
    *done = state == CL_COMPLETE;
    /* A state below zero is an error, and says more than the wait's own. */
    if (code == CL_SUCCESS)
        code = state < 0 ? state : waited;
    return opencl_check(code, "running the queue's commands", error);
}

static cl_int read_time(const opencl_api *api, const weft_plugin_event *event, cl_ulong *time)
{
    return api->clGetEventProfilingInfo(event->marker, CL_PROFILING_COMMAND_END, sizeof *time, time,
                                        NULL);
}

weft_status opencl_event_elapsed(weft_plugin_device *device, weft_plugin_event *start,
                                 weft_plugin_event *end, double *seconds, weft_plugin_error *error)
{
    cl_ulong first = 0, last = 0;
    cl_int code = read_time(device->api, start, &first);
    if (code == CL_SUCCESS)
        code = read_time(device->api, end, &last);
    *seconds = last > first ? (double)(last - first) * 1e-9 : 0;
    return opencl_check(code, "reading the device's clock", error);
}

void opencl_event_destroy(weft_plugin_device *device, weft_plugin_event *event)
{
    device->api->clReleaseEvent(event->marker);
    free(event);
}
