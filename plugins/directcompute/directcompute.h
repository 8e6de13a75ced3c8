/* What the parts of the directcompute plugin share. */
#ifndef WEFT_DIRECTCOMPUTE_H
#define WEFT_DIRECTCOMPUTE_H

#include <weft/plugin.h>

#define COBJMACROS
#include <d3d11_3.h>
#include <d3dcompiler.h>
#include <dxgi.h>
#include <stdatomic.h>

enum {
    WORD_BYTES = 4,
    MAX_BUFFER_BYTES = WORD_BYTES << D3D11_REQ_BUFFER_RESOURCE_TEXEL_COUNT_2_TO_EXP,
    STAGE_COUNT = 2
};

/* Accepts NULL. */
static inline void release_object(void *object)
{
    if (object)
        IUnknown_Release((IUnknown *)object);
}

typedef struct directcompute_compiler {
    pD3DCompile compile;         /* NULL if the system has none. */
    atomic_int takes_attributes; /* 0 until that is known, and then 1 or -1. */
} directcompute_compiler;

typedef struct directcompute_adapter {
    IDXGIAdapter1 *handle;
    DXGI_ADAPTER_DESC1 facts;
    weft_device_description description;
    weft_target target;
    char name[3 * 128], driver[128];
} directcompute_adapter;

struct weft_plugin_driver {
    PFN_D3D11_CREATE_DEVICE create_device;
    directcompute_compiler compiler;
    const char *wine_version; /* NULL on Windows. */
    directcompute_adapter *adapters;
    uint32_t adapter_count;
};

/* Direct3D 11 runs all of a device's commands in order, on one context that is not thread-safe. */
struct weft_plugin_device {
    directcompute_compiler *compiler;
    ID3D11Device *handle;

    SRWLOCK stage_lock; /* Taken before the other. */
    ID3D11Buffer *stages[STAGE_COUNT];

    SRWLOCK lock; /* For the rest. */
    ID3D11DeviceContext *context;
    ID3D11Buffer *scratch;
    weft_plugin_event *spare_events;
};

/* A buffer of whole words, and its views. */
struct weft_plugin_memory {
    ID3D11Buffer *buffer;
    ID3D11UnorderedAccessView *writable;
    ID3D11ShaderResourceView *readable;
    uint64_t bytes; /* As asked for. The rest of the last word is nobody's. */
};

/* ---- adapter.c ---- */

/* Fills in the rest from `handle`, or says why the adapter is of no use. The adapter must then stay
 * where it is. */
weft_status directcompute_describe(const weft_plugin_driver *driver, directcompute_adapter *adapter,
                                   weft_plugin_error *error);
weft_status directcompute_device_sense(weft_plugin_driver *driver, uint32_t index,
                                       weft_sensor_sink *sink, weft_plugin_error *error);

/* ---- device.c ---- */

/* Gives DXGI_ERROR_UNSUPPORTED below feature level 11_0. */
HRESULT directcompute_create_device(const weft_plugin_driver *driver,
                                    const directcompute_adapter *adapter, ID3D11Device **device);
weft_status directcompute_device_open(weft_plugin_driver *driver, uint32_t index,
                                      weft_plugin_device **device, weft_plugin_error *error);
void directcompute_device_close(weft_plugin_device *device);

/* Gives S_FALSE if what it looks for has yet to happen. It is called under the device's lock. */
typedef HRESULT directcompute_probe(ID3D11DeviceContext *context, void *subject);

/* Probes once or, with `wait`, until there is an answer or the device is removed. Other threads may
 * use the device meanwhile. */
HRESULT directcompute_poll(weft_plugin_device *device, directcompute_probe *probe, void *subject,
                           bool wait);

/* ---- failure.c ---- */

/* Writes "cannot ACTION: CAUSE". */
weft_status directcompute_fail(HRESULT result, const char *action, weft_plugin_error *error);

/* WEFT_OK only if `result` is a success and the device has not been removed. */
weft_status directcompute_status(weft_plugin_device *device, HRESULT result, const char *action,
                                 weft_plugin_error *error);

/* ---- compiler.c ---- */

/* Gives DXBC. */
weft_status directcompute_compile(directcompute_compiler *compiler,
                                  const weft_compile_request *request, ID3DBlob **code,
                                  weft_plugin_error *error);

/* ---- kernel.c ---- */

weft_status directcompute_kernel_compile(weft_plugin_device *device,
                                         const weft_compile_request *request,
                                         weft_plugin_kernel **kernel, weft_plugin_error *error);
weft_status directcompute_kernel_load(weft_plugin_device *device,
                                      const weft_compile_request *request, const void *binary,
                                      size_t bytes, weft_plugin_kernel **kernel,
                                      weft_plugin_error *error);
weft_status directcompute_kernel_save(weft_plugin_device *device, weft_plugin_kernel *kernel,
                                      const void **binary, size_t *bytes, weft_plugin_error *error);
void directcompute_kernel_destroy(weft_plugin_device *device, weft_plugin_kernel *kernel);
weft_status directcompute_dispatch(weft_plugin_device *device, weft_plugin_queue *queue,
                                   const weft_dispatch *work, weft_plugin_error *error);

/* ---- memory.c ---- */

weft_status directcompute_memory_allocate(weft_plugin_device *device, uint64_t bytes,
                                          weft_plugin_memory **memory, weft_plugin_error *error);
void directcompute_memory_free(weft_plugin_device *device, weft_plugin_memory *memory);
weft_status directcompute_memory_write(weft_plugin_device *device, const weft_binding *to,
                                       const void *from, weft_plugin_error *error);
weft_status directcompute_memory_read(weft_plugin_device *device, const weft_binding *from,
                                      void *to, weft_plugin_error *error);
weft_status directcompute_memory_copy(weft_plugin_device *device, weft_plugin_queue *queue,
                                      const weft_binding *to, const weft_binding *from,
                                      weft_plugin_error *error);
weft_status directcompute_memory_fill(weft_plugin_device *device, weft_plugin_queue *queue,
                                      const weft_binding *to, const void *pattern,
                                      size_t pattern_bytes, weft_plugin_error *error);

/* ---- queue.c ---- */

weft_status directcompute_queue_create(weft_plugin_device *device, weft_plugin_queue **queue,
                                       weft_plugin_error *error);
void directcompute_queue_destroy(weft_plugin_device *device, weft_plugin_queue *queue);
weft_status directcompute_event_record(weft_plugin_device *device, weft_plugin_queue *queue,
                                       weft_plugin_event **event, weft_plugin_error *error);
weft_status directcompute_event_poll(weft_plugin_device *device, weft_plugin_event *event,
                                     bool wait, bool *done, weft_plugin_error *error);
weft_status directcompute_event_elapsed(weft_plugin_device *device, weft_plugin_event *start,
                                        weft_plugin_event *end, double *seconds,
                                        weft_plugin_error *error);
void directcompute_event_destroy(weft_plugin_device *device, weft_plugin_event *event);
void directcompute_free_spare_events(weft_plugin_device *device);

#endif
