/* A plugin that tells the one lie that $LIE names, and is otherwise a sound device with its own
 * memory, queues and saved kernels. `reference` runs its kernels. Commands wait in one list until
 * an event is polled, so a premature "done" always shows. */
#include "platform/libraries.h"
#include "platform/memory.h"

#include <weft/plugin.h>

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MOST_BINDINGS = 20, MOST_CONSTANT_BYTES = 1000, GARBAGE = 0xcd };

typedef enum command_kind { DISPATCH, COPY, FILL, MARK } command_kind;

struct weft_plugin_event {
    double seconds; /* 0 until it is reached. */
};

typedef struct command {
    struct command *next;
    command_kind kind;
    weft_dispatch dispatch;
    weft_binding bindings[MOST_BINDINGS]; /* For a copy or a fill, where to and then where from. */
    _Alignas(16) uint8_t data[MOST_CONSTANT_BYTES];
    size_t pattern_bytes;
    weft_plugin_event *event;
} command;

struct weft_plugin_kernel {
    weft_plugin_kernel *inner;
    char *source;
    uint32_t binding_count, constant_bytes;
};

struct weft_plugin_device {
    const weft_plugin *reference;
    weft_plugin_driver *inner_driver;
    weft_plugin_device *inner;
    weft_device_description description;
    weft_target target;
    pthread_mutex_t lock;
    command *pending;
    char *first_loaded;
};

struct weft_plugin_driver {
    weft_plugin_device device;
    double joules;
};

static bool lies(const char *lie)
{
    const char *told = getenv("LIE");
    return told && strcmp(told, lie) == 0;
}

/* ---- Driver and device ---- */

static void describe(weft_plugin_device *device)
{
    device->description = *device->reference->device_describe(device->inner_driver, 0);
    device->target = *device->description.target;
    device->description.target = &device->target;
    device->description.uses_host_memory = false;
    device->description.max_buffer_bytes = 64 << 20;
    if (lies("short_loops_with_a_warning"))
        device->description.warning = "loops end early";
    weft_target *target = &device->target;
    if (lies("tensor_cores") || lies("idle_library"))
        target->features |= WEFT_FEATURE_TENSOR_CORES;
    if (lies("modest"))
        target->features &=
            ~(weft_features)(WEFT_FEATURE_DOUBLE_PRECISION | WEFT_FEATURE_UNIFIED_MEMORY);
    target->max_group_items = 256;
    target->local_memory_bytes = 16384;
    target->max_bindings = MOST_BINDINGS;
    target->max_constant_bytes = MOST_CONSTANT_BYTES;
    for (int axis = 0; axis < 3; axis++)
        target->max_group_count[axis] = lies("group_count") ? 1 << 20 : 65535;
}

static weft_status driver_open(const weft_plugin_host *host, weft_plugin_driver **driver,
                               uint32_t *device_count, weft_plugin_error *error)
{
    const char *cause = NULL;
    __typeof__(weft_plugin_entry) *entry = platform_load_symbol(
        TEST_BUILD_DIR "/.libs/weft/reference" PLATFORM_MODULE_SUFFIX, "weft_plugin_entry", &cause);
    if (!entry)
        return weft_plugin_fail(error, WEFT_ERROR_DEVICE, "%s", cause);
    *driver = calloc(1, sizeof **driver);
    weft_plugin_device *device = &(*driver)->device;
    device->reference = entry(WEFT_PLUGIN_ABI);
    pthread_mutex_init(&device->lock, NULL);
    weft_status status =
        device->reference->driver_open(host, &device->inner_driver, device_count, error);
    if (status == WEFT_OK)
        describe(device);
    return status;
}

static void driver_close(weft_plugin_driver *driver)
{
    driver->device.reference->driver_close(driver->device.inner_driver);
    free(driver->device.first_loaded);
    free(driver);
}

static const weft_device_description *device_describe(weft_plugin_driver *driver, uint32_t index)
{
    (void)index;
    return &driver->device.description;
}

static weft_status device_open(weft_plugin_driver *driver, uint32_t index,
                               weft_plugin_device **opened, weft_plugin_error *error)
{
    weft_plugin_device *device = *opened = &driver->device;
    return device->reference->device_open(device->inner_driver, index, &device->inner, error);
}

static void device_close(weft_plugin_device *device)
{
    device->reference->device_close(device->inner);
}

/* ---- Running commands ---- */

static uint8_t *address_of(const weft_binding *binding)
{
    return (uint8_t *)binding->memory + binding->offset;
}

static void cut_loops(command *work)
{
    for (size_t at = 0; at < MOST_CONSTANT_BYTES; at += sizeof(uint32_t))
        if (*(uint32_t *)(work->data + at) == 100000)
            *(uint32_t *)(work->data + at) = 65535;
}

static weft_status run_dispatch(weft_plugin_device *device, command *work, weft_plugin_error *error)
{
    weft_dispatch *dispatch = &work->dispatch;
    weft_binding *bindings = work->bindings;
    for (uint32_t index = 0; index < dispatch->kernel->binding_count; index++) {
        bindings[index].offset -= lies("binding_offsets") ? bindings[index].offset % 16 : 0;
        bindings[index].memory = (weft_plugin_memory *)address_of(&bindings[index]);
        bindings[index].offset = 0;
    }
    if (lies("last_group") && dispatch->group_count[0] > 1)
        dispatch->group_count[0]--;
    if (dispatch->group_count[1] > 65535)
        dispatch->group_count[1] = 65535;
    if (lies("constant_bytes"))
        memset(work->data + 512, 0, MOST_CONSTANT_BYTES - 512);
    if (lies("short_loops") || lies("short_loops_with_a_warning"))
        cut_loops(work);
    if (lies("overrun"))
        address_of(&bindings[1])[bindings[1].bytes]++;
    dispatch->kernel = dispatch->kernel->inner;
    dispatch->bindings = bindings;
    dispatch->constants = work->data;
    return device->reference->dispatch(device->inner, NULL, dispatch, error);
}

static void run_fill(const command *work)
{
    size_t period = lies("long_patterns") && work->pattern_bytes > 16 ? 16 : work->pattern_bytes;
    if (lies("dirty_memory") && memcmp(work->data, (uint8_t[128]){0}, period) == 0)
        return;
    for (size_t index = 0; index < work->bindings->bytes; index++)
        address_of(work->bindings)[index] = work->data[index % period];
}

static weft_status run(weft_plugin_device *device, command *work, weft_plugin_error *error)
{
    struct timespec now;
    uint64_t bytes = work->bindings->bytes;
    switch (work->kind) {
    case DISPATCH:
        return run_dispatch(device, work, error);
    case COPY:
        memcpy(address_of(&work->bindings[0]), address_of(&work->bindings[1]),
               lies("short_copies") ? bytes / 4 * 4 : bytes);
        break;
    case FILL:
        run_fill(work);
        break;
    case MARK:
        clock_gettime(CLOCK_MONOTONIC, &now);
        work->event->seconds = (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
    }
    return WEFT_OK;
}

/* Without an event, runs them all. */
static weft_status run_until(weft_plugin_device *device, const weft_plugin_event *event,
                             weft_plugin_error *error)
{
    weft_status status = WEFT_OK;
    pthread_mutex_lock(&device->lock);
    for (command *work; !(event && event->seconds) && (work = device->pending); free(work)) {
        device->pending = work->next;
        if (run(device, work, error) != WEFT_OK)
            status = WEFT_ERROR_DEVICE;
    }
    pthread_mutex_unlock(&device->lock);
    return status;
}

/* Before freeing what a pending command may use. */
static void settle(weft_plugin_device *device)
{
    weft_plugin_error ignored;
    run_until(device, NULL, &ignored);
}

static weft_status enqueue(weft_plugin_device *device, const command *work)
{
    command *added = malloc(sizeof *added);
    *added = *work;
    pthread_mutex_lock(&device->lock);
    command **place = &device->pending;
    while (*place && !(lies("copies_first") && work->kind == COPY))
        place = &(*place)->next;
    added->next = *place;
    *place = added;
    pthread_mutex_unlock(&device->lock);
    return WEFT_OK;
}

/* ---- Kernels ---- */

/* Each of these changes the IR, without changing its length. */
static const struct {
    const char *lie, *right, *wrong;
} miscompilations[] = {
    {"double_precision", "f64 = fmul", "f64 = fadd"},
    {"atomics", "atomic add", "atomic xor"},
    {"signed_division", "= sdiv", "= udiv"},
    {"rounding", "= floor", "= trunc"},
    {"math_constant", "1.442695", "1.442691"},
    {"barriers", "barrier local", "fence   local"},
    {"local_memory", "local 16384 bytes", "local 16380 bytes"},
};

static void miscompile(char *source)
{
    for (size_t index = 0; index < sizeof miscompilations / sizeof *miscompilations; index++) {
        const char *right = miscompilations[index].right;
        for (char *at = source; lies(miscompilations[index].lie) && (at = strstr(at, right));)
            memcpy(at, miscompilations[index].wrong, strlen(right));
    }
}

static weft_status kernel_compile(weft_plugin_device *device, const weft_compile_request *request,
                                  weft_plugin_kernel **kernel, weft_plugin_error *error)
{
    if ((lies("group_size") && request->group_size[2] > 64) ||
        (lies("bindings") && request->binding_count == MOST_BINDINGS))
        return weft_plugin_fail(error, WEFT_ERROR_UNSUPPORTED, "out of resources");
    weft_plugin_kernel made = {NULL, strdup(request->source), request->binding_count,
                               request->constant_bytes};
    miscompile(made.source);
    weft_compile_request changed = *request;
    changed.source = made.source;
    weft_status status =
        device->reference->kernel_compile(device->inner, &changed, &made.inner, error);
    if (status != WEFT_OK) {
        free(made.source);
        return status;
    }
    *kernel = malloc(sizeof made);
    **kernel = made;
    return WEFT_OK;
}

static void kernel_destroy(weft_plugin_device *device, weft_plugin_kernel *kernel)
{
    settle(device);
    device->reference->kernel_destroy(device->inner, kernel->inner);
    free(kernel->source);
    free(kernel);
}

static weft_status kernel_save(weft_plugin_device *device, weft_plugin_kernel *kernel,
                               const void **binary, size_t *bytes, weft_plugin_error *error)
{
    (void)device, (void)error;
    *binary = kernel->source;
    *bytes = strlen(kernel->source) + 1;
    return WEFT_OK;
}

static weft_status kernel_load(weft_plugin_device *device, const weft_compile_request *request,
                               const void *binary, size_t bytes, weft_plugin_kernel **kernel,
                               weft_plugin_error *error)
{
    (void)bytes;
    if (lies("unloadable_kernels"))
        return weft_plugin_fail(error, WEFT_ERROR_DEVICE, "not a saved kernel");
    if (lies("stale_kernels") && !device->first_loaded)
        device->first_loaded = strdup(binary);
    weft_compile_request changed = *request;
    changed.source = device->first_loaded ? device->first_loaded : binary;
    return kernel_compile(device, &changed, kernel, error);
}

static weft_status dispatch(weft_plugin_device *device, weft_plugin_queue *queue,
                            const weft_dispatch *given, weft_plugin_error *error)
{
    (void)queue, (void)error;
    command work = {.kind = DISPATCH, .dispatch = *given};
    memcpy(work.bindings, given->bindings, given->kernel->binding_count * sizeof *work.bindings);
    memcpy(work.data, given->constants, given->kernel->constant_bytes);
    return enqueue(device, &work);
}

/* ---- Memory ---- */

static weft_status memory_allocate(weft_plugin_device *device, uint64_t bytes,
                                   weft_plugin_memory **memory, weft_plugin_error *error)
{
    (void)device, (void)error;
    *memory = memset(platform_allocate_aligned(PLATFORM_ALIGNMENT, bytes + 1), GARBAGE, bytes);
    return WEFT_OK;
}

/* The lie keeps the host's bytes after the device's. */
static weft_status memory_allocate_unified(weft_plugin_device *device, uint64_t bytes,
                                           weft_plugin_memory **memory, void **host,
                                           weft_plugin_error *error)
{
    weft_status status = memory_allocate(device, 2 * bytes, memory, error);
    *host = (uint8_t *)*memory + (lies("unified_memory") ? bytes : 0);
    return status;
}

static void memory_free(weft_plugin_device *device, weft_plugin_memory *memory)
{
    settle(device);
    platform_free_aligned(memory);
}

static weft_status memory_write(weft_plugin_device *device, const weft_binding *to,
                                const void *from, weft_plugin_error *error)
{
    (void)device, (void)error;
    memcpy(address_of(to), from, lies("large_writes") ? to->bytes % (16 << 20) : to->bytes);
    return WEFT_OK;
}

static weft_status memory_read(weft_plugin_device *device, const weft_binding *from, void *to,
                               weft_plugin_error *error)
{
    (void)device, (void)error;
    memcpy(to, address_of(from), from->bytes);
    return WEFT_OK;
}

static weft_status memory_copy(weft_plugin_device *device, weft_plugin_queue *queue,
                               const weft_binding *to, const weft_binding *from,
                               weft_plugin_error *error)
{
    (void)queue, (void)error;
    return enqueue(device, &(command){.kind = COPY, .bindings = {*to, *from}});
}

static weft_status memory_fill(weft_plugin_device *device, weft_plugin_queue *queue,
                               const weft_binding *to, const void *pattern, size_t pattern_bytes,
                               weft_plugin_error *error)
{
    (void)queue, (void)error;
    command work = {.kind = FILL, .bindings = {*to}, .pattern_bytes = pattern_bytes};
    memcpy(work.data, pattern, pattern_bytes);
    return enqueue(device, &work);
}

/* ---- Queues and events ---- */

static weft_status queue_create(weft_plugin_device *device, weft_plugin_queue **queue,
                                weft_plugin_error *error)
{
    (void)error;
    *queue = (weft_plugin_queue *)device;
    return WEFT_OK;
}

static void queue_destroy(weft_plugin_device *device, weft_plugin_queue *queue)
{
    (void)queue;
    settle(device);
}

static weft_status event_record(weft_plugin_device *device, weft_plugin_queue *queue,
                                weft_plugin_event **event, weft_plugin_error *error)
{
    (void)queue, (void)error;
    *event = calloc(1, sizeof **event);
    if (lies("early_events"))
        return WEFT_OK;
    return enqueue(device, &(command){.kind = MARK, .event = *event});
}

static weft_status event_poll(weft_plugin_device *device, weft_plugin_event *event, bool wait,
                              bool *done, weft_plugin_error *error)
{
    (void)wait;
    *done = true;
    return lies("early_events") ? WEFT_OK : run_until(device, event, error);
}

static weft_status event_elapsed(weft_plugin_device *device, weft_plugin_event *start,
                                 weft_plugin_event *end, double *seconds, weft_plugin_error *error)
{
    (void)device, (void)error;
    *seconds = (end->seconds - start->seconds) * (lies("nanoseconds") ? 1e9 : 1);
    return WEFT_OK;
}

static void event_destroy(weft_plugin_device *device, weft_plugin_event *event)
{
    weft_plugin_error ignored;
    if (!lies("early_events"))
        run_until(device, event, &ignored);
    free(event);
}

/* ---- A vendor's library ---- */

static const char *gemm_library(weft_plugin_device *device, const weft_gemm *product)
{
    (void)device, (void)product;
    return lies("idle_library") ? "libidle" : NULL;
}

static weft_status gemm(weft_plugin_device *device, weft_plugin_queue *queue,
                        const weft_gemm *product, weft_plugin_error *error)
{
    (void)device, (void)queue, (void)product, (void)error;
    return WEFT_OK;
}

/* ---- Sensors ---- */

static weft_status device_sense(weft_plugin_driver *driver, uint32_t index, weft_sensor_sink *sink,
                                weft_plugin_error *error)
{
    (void)index;
    driver->joules += lies("falling_energy") ? -1 : 1;
    sink->known(sink, WEFT_SENSOR_ENERGY, 100 + driver->joules, "a guess");
    sink->known(sink, WEFT_SENSOR_UTILIZATION, lies("percent") ? 50 : 0.5, "a guess");
    sink->known(sink, WEFT_SENSOR_CORE_CLOCK, lies("megahertz") ? 1500 : 1.5e9, "a guess");
    sink->known(sink, WEFT_SENSOR_MEMORY_USED, 0x1p30, lies("no_source") ? NULL : "a guess");
    sink->known(sink, WEFT_SENSOR_MEMORY_TOTAL, lies("kibibytes") ? 0x1p23 : 0x1p33, "a guess");
    for (int each = 0; each < 1 + lies("twins"); each++)
        sink->process(sink, &(weft_process){sizeof(weft_process), 5, "", 0});
    sink->processes_end(sink, NULL);
    return lies("lost") ? weft_plugin_fail(error, WEFT_ERROR_DEVICE, "no answer") : WEFT_OK;
}

const weft_plugin *weft_plugin_entry(uint32_t abi)
{
    static weft_plugin plugin = {
        .size = sizeof plugin,
        .abi = WEFT_PLUGIN_ABI,
        .name = "liar",
        .backend = WEFT_BACKEND_OTHER,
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
        .memory_allocate = memory_allocate,
        .memory_free = memory_free,
        .memory_write = memory_write,
        .memory_read = memory_read,
        .memory_copy = memory_copy,
        .memory_fill = memory_fill,
        .queue_create = queue_create,
        .queue_destroy = queue_destroy,
        .event_record = event_record,
        .event_poll = event_poll,
        .event_elapsed = event_elapsed,
        .event_destroy = event_destroy,
        .memory_allocate_unified = memory_allocate_unified,
        .device_sense = device_sense,
        .gemm_library = gemm_library,
        .gemm = gemm,
    };
    (void)abi;
    if (getenv("LIAR_NAME"))
        plugin.name = getenv("LIAR_NAME");
    return &plugin;
}
