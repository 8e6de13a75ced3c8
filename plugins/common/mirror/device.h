/* The part of a plugin that is the same for CUDA and HIP, whose APIs mirror each other. A plugin
 * supplies the rest as a gpu_vendor. A function named after a slot of weft_plugin is that slot. */
#ifndef WEFT_MIRROR_DEVICE_H
#define WEFT_MIRROR_DEVICE_H

#include "platform/libraries.h"
#include "plugins/common/gpu.h"
#include "plugins/common/mirror/program.h"

#include <pthread.h>
#include <stdatomic.h>

/* A kernel's parameters may take 4096 bytes in all. */
enum { MAX_BINDINGS = 128, MAX_CONSTANT_BYTES = 4096 - MAX_BINDINGS * sizeof(gpu_address) };

#define ADVISE_RESTART "the process must restart to use this GPU again"

/* Each plugin defines these for itself. They start as zeros. */
typedef struct vendor_driver vendor_driver;
typedef struct vendor_device vendor_device;

/* What an error becomes. WEFT_ERROR_KERNEL marks a kernel's fault, which needs no advice. */
typedef struct gpu_meaning {
    gpu_result result;
    weft_status status;
    const char *advice;
} gpu_meaning;

/* Reads attributes until one fails. */
typedef struct device_reader {
    const weft_plugin_device *device;
    gpu_result result;
} device_reader;

typedef struct gpu_vendor {
    const char *plugin;
    api_family family;
    uint32_t pci_id;
    size_t driver_bytes, device_bytes; /* Of its vendor_driver and vendor_device. */
    unsigned event_flags;
    unsigned unified_flags;      /* For pinned memory that kernels use. */
    const gpu_meaning *meanings; /* Of its own errors. The list ends with GPU_SUCCESS. */

    /* Loads and starts the driver, and sets its api, version and device_count, which is not 0. A
     * failure is WEFT_ERROR_UNSUPPORTED, with what to do about it. */
    weft_status (*start)(weft_plugin_driver *driver, weft_plugin_error *error);
    /* Says whether the driver knows an error, and gives its words. */
    bool (*name_error)(const weft_plugin_driver *driver, gpu_result result, const char **name,
                       const char **text);
    /* Completes a device's description, target, chip and driver_text, without opening it. */
    gpu_result (*describe)(weft_plugin_device *device);
    /* These two may be NULL. */
    weft_status (*open)(weft_plugin_device *device, weft_plugin_error *error);
    void (*close)(weft_plugin_device *device);
    /* See device_enter(). */
    gpu_result (*enter)(const weft_plugin_device *device, int *previous);
    void (*leave)(const weft_plugin_device *device, int previous);
    weft_status (*compile)(weft_plugin_device *device, const char *source, image *output,
                           weft_plugin_error *error);
    /* Static words, such as "a cubin". */
    const char *(*name_image)(const weft_plugin_device *device, const image *code);
} gpu_vendor;

struct weft_plugin_driver {
    const gpu_vendor *vendor;
    const weft_plugin_host *host;
    vendor_driver *own;
    driver_api api;
    int version; /* In the vendor's form. */
    int device_count;
    weft_plugin_device *devices;
};

/* Pinned memory on the way to or from a device, with the stream that moves it. */
typedef struct stage {
    gpu_stream stream;
    void *memory;
} stage;

struct weft_plugin_device {
    const weft_plugin_driver *driver;
    const gpu_vendor *vendor; /* These two are the driver's. */
    const driver_api *api;
    vendor_device *own;
    int index;
    gpu_device handle;
    bool has_managed_memory; /* That the host may touch while any kernel runs. */

    weft_device_description description;
    weft_target target;
    char name[256];
    char chip[64]; /* As its compiler names it. */
    char driver_text[384];
    char pci_address[32];
    weft_plugin_error no_compiler; /* Why, if it lacks one. */
    gpu_sensors sensors;

    /* While it is open. */
    atomic_bool is_lost;
    pthread_mutex_t stage_lock;
    stage stages[2];
};

struct weft_plugin_memory {
    gpu_address address;
    void *host; /* Of unified memory. */
};

static inline gpu_address binding_address(const weft_binding *binding)
{
    return binding->memory->address + binding->offset;
}

/* A queue is its stream. */
static inline gpu_stream queue_stream(weft_plugin_queue *queue)
{
    return (gpu_stream)queue;
}

/* All but driver_open, which calls driver_start(). */
#define MIRROR_SLOTS                                                                               \
    .driver_close = driver_close, .device_describe = device_describe, .device_open = device_open,  \
    .device_close = device_close, .kernel_compile = kernel_compile,                                \
    .kernel_destroy = kernel_destroy, .dispatch = kernel_dispatch, .kernel_save = kernel_save,     \
    .kernel_load = kernel_load, .kernel_explain = kernel_explain,                                  \
    .memory_allocate = memory_allocate, .memory_free = memory_free, .memory_write = memory_write,  \
    .memory_read = memory_read, .memory_copy = memory_copy, .memory_fill = memory_fill,            \
    .queue_create = queue_create, .queue_destroy = queue_destroy, .event_record = event_record,    \
    .event_poll = event_poll, .event_elapsed = event_elapsed, .event_destroy = event_destroy,      \
    .memory_allocate_unified = memory_allocate_unified, .device_sense = device_sense

/* ---- driver.c ---- */

weft_status driver_start(const gpu_vendor *vendor, const weft_plugin_host *host,
                         weft_plugin_driver **driver, uint32_t *device_count,
                         weft_plugin_error *error);
void driver_close(weft_plugin_driver *driver);
const weft_device_description *device_describe(weft_plugin_driver *driver, uint32_t index);
weft_status device_sense(weft_plugin_driver *driver, uint32_t index, weft_sensor_sink *sink,
                         weft_plugin_error *error);

/* Initialises a driver whose calls have been found, and counts its devices. None is an error. */
gpu_result driver_initialize(weft_plugin_driver *driver);

/* Writes "cannot ACTION: the driver's words (ITS_NAME)", then any `advice`. Returns `status`. */
weft_status driver_fail(const weft_plugin_driver *driver, gpu_result result, const char *action,
                        const char *advice, weft_status status, weft_plugin_error *error);

/* ---- device.c ---- */

/* What every GPU of either vendor can do. */
weft_target device_common_target(void);

/* Fills in a device that knows only its driver and its index, without opening it. */
gpu_result device_read(weft_plugin_device *device);

/* An attribute by the vendor's number for it, or 0 once one has failed. */
uint32_t device_read_number(device_reader *from, unsigned number);

/* Adds a compiler's file to driver_text. With NULL, the device lacks one, as no_compiler says. */
void device_note_compiler(weft_plugin_device *device, const platform_library_file *file);

weft_status device_open(weft_plugin_driver *driver, uint32_t index, weft_plugin_device **device,
                        weft_plugin_error *error);
void device_close(weft_plugin_device *device);

/* Makes the device current on this thread. If that succeeds, call device_leave() with `previous`,
 * which puts back the application's own choice and passes `result` on. */
gpu_result device_enter(const weft_plugin_device *device, int *previous);
gpu_result device_leave(const weft_plugin_device *device, int previous, gpu_result result);

/* Turns the result of an `action` ("allocate memory") into a status and a message. */
weft_status device_check(weft_plugin_device *device, gpu_result result, const char *action,
                         weft_plugin_error *error);

/* The same for a wait on commands, any of which may be the kernel that faulted. */
weft_status device_check_commands(weft_plugin_device *device, gpu_result result,
                                  weft_plugin_error *error);

/* ---- memory.c ---- */

weft_status memory_allocate(weft_plugin_device *device, uint64_t bytes, weft_plugin_memory **memory,
                            weft_plugin_error *error);
weft_status memory_allocate_unified(weft_plugin_device *device, uint64_t bytes,
                                    weft_plugin_memory **memory, void **host,
                                    weft_plugin_error *error);
void memory_free(weft_plugin_device *device, weft_plugin_memory *memory);
weft_status memory_write(weft_plugin_device *device, const weft_binding *to, const void *from,
                         weft_plugin_error *error);
weft_status memory_read(weft_plugin_device *device, const weft_binding *from, void *to,
                        weft_plugin_error *error);
weft_status memory_copy(weft_plugin_device *device, weft_plugin_queue *queue,
                        const weft_binding *to, const weft_binding *from, weft_plugin_error *error);
weft_status memory_fill(weft_plugin_device *device, weft_plugin_queue *queue,
                        const weft_binding *to, const void *pattern, size_t pattern_bytes,
                        weft_plugin_error *error);

/* ---- queue.c ---- */

weft_status queue_create(weft_plugin_device *device, weft_plugin_queue **queue,
                         weft_plugin_error *error);
void queue_destroy(weft_plugin_device *device, weft_plugin_queue *queue);
weft_status event_record(weft_plugin_device *device, weft_plugin_queue *queue,
                         weft_plugin_event **event, weft_plugin_error *error);
weft_status event_poll(weft_plugin_device *device, weft_plugin_event *event, bool wait, bool *done,
                       weft_plugin_error *error);
weft_status event_elapsed(weft_plugin_device *device, weft_plugin_event *start,
                          weft_plugin_event *end, double *seconds, weft_plugin_error *error);
void event_destroy(weft_plugin_device *device, weft_plugin_event *event);

/* ---- kernel.c ---- */

weft_status kernel_compile(weft_plugin_device *device, const weft_compile_request *request,
                           weft_plugin_kernel **kernel, weft_plugin_error *error);
weft_status kernel_load(weft_plugin_device *device, const weft_compile_request *request,
                        const void *binary, size_t bytes, weft_plugin_kernel **kernel,
                        weft_plugin_error *error);
weft_status kernel_save(weft_plugin_device *device, weft_plugin_kernel *kernel, const void **binary,
                        size_t *bytes, weft_plugin_error *error);
const char *kernel_explain(weft_plugin_device *device, weft_plugin_kernel *kernel);
void kernel_destroy(weft_plugin_device *device, weft_plugin_kernel *kernel);
weft_status kernel_dispatch(weft_plugin_device *device, weft_plugin_queue *queue,
                            const weft_dispatch *dispatch, weft_plugin_error *error);

#endif
