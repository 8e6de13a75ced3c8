#include "tests/core/mock.h"

#include "platform/libraries.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

WEFT_PLUGIN_EXPORT mock mock_state;

/* Serves as both the driver and its devices. */
typedef struct backend {
    const weft_plugin *slots;
    weft_plugin_driver *driver;
    weft_plugin_device *device;
} backend;

struct weft_plugin_kernel {
    weft_plugin_kernel *inner;
    uint32_t binding_count, constant_bytes, group_items;
    char source[];
};

typedef enum step_kind { STEP_DISPATCH, STEP_COPY, STEP_FILL, STEP_EVENT } step_kind;

/* An entry of a queue, followed by its bindings and its data. */
typedef struct step {
    struct step *next;
    step_kind kind;
    weft_dispatch dispatch;
    size_t data_bytes;
    weft_plugin_event *event;
    _Alignas(16) char data[];
} step;

struct weft_plugin_queue {
    pthread_mutex_t lock;
    step *first, **last;
    double seconds;     /* That its kernels have run. */
    weft_status status; /* Of the steps since the latest event. */
    weft_plugin_error error;
};

struct weft_plugin_event {
    weft_plugin_queue *queue;
    bool reached;
    double seconds;
    weft_status status;
    weft_plugin_error error;
};

static bool is_due_to_fail(void)
{
    return mock_state.calls_until_fault > 0 && --mock_state.calls_until_fault == 0;
}

#define FAULT(error) weft_plugin_fail(error, WEFT_ERROR_DEVICE, "a fault in %s", __func__)
#define NO_MEMORY(error) weft_plugin_fail(error, WEFT_ERROR_MEMORY, "out of memory")

static void spend(double seconds)
{
    mock_state.nanoseconds += (uint64_t)(seconds * 1e9);
}

static void spend_on_transfer(uint64_t bytes)
{
    const mock_speeds *speeds = &mock_state.speeds;
    if (speeds->transfer_rate)
        spend(speeds->transfer_seconds + (double)bytes / speeds->transfer_rate);
}

static double run_seconds(const weft_dispatch *work)
{
    const mock_speeds *speeds = &mock_state.speeds;
    double items = work->kernel->group_items;
    for (int axis = 0; axis < 3; axis++)
        items *= work->group_count[axis];
    return speeds->operation_rate ? items * speeds->item_operations / speeds->operation_rate : 0;
}

static void *create(size_t bytes)
{
    void *object = calloc(1, bytes);
    mock_state.objects += object != NULL;
    return object;
}

static void destroy(void *object)
{
    mock_state.objects--;
    free(object);
}

static backend *backend_of(void *driver_or_device)
{
    return driver_or_device;
}

static weft_status open_reference(const weft_plugin_host *host, backend *opened,
                                  weft_plugin_error *error)
{
    void *library = dlopen(TEST_BUILD_DIR "/.libs/weft/reference" PLATFORM_MODULE_SUFFIX, RTLD_NOW);
    if (!library)
        return weft_plugin_fail(error, WEFT_ERROR_DEVICE, "%s", dlerror());
    opened->slots =
        ((const weft_plugin *(*)(uint32_t))dlsym(library, "weft_plugin_entry"))(WEFT_PLUGIN_ABI);
    uint32_t count = 0;
    weft_status status = opened->slots->driver_open(host, &opened->driver, &count, error);
    if (status != WEFT_OK)
        return status;
    status = opened->slots->device_open(opened->driver, 0, &opened->device, error);
    if (status != WEFT_OK)
        opened->slots->driver_close(opened->driver);
    return status;
}

static weft_status driver_open(const weft_plugin_host *host, weft_plugin_driver **driver,
                               uint32_t *device_count, weft_plugin_error *error)
{
    mock_state.opens++;
    spend(mock_state.speeds.start_seconds);
    mock_state.threads = host->threads;
    if (mock_state.open_status != WEFT_OK)
        return weft_plugin_fail(error, mock_state.open_status, "install the mock driver");
    if (is_due_to_fail())
        return FAULT(error);
    backend *made = create(sizeof *made);
    if (!made)
        return NO_MEMORY(error);
    weft_status status = open_reference(host, made, error);
    if (status != WEFT_OK) {
        destroy(made);
        return status;
    }
    *driver = (weft_plugin_driver *)made;
    *device_count = mock_state.device_count;
    return WEFT_OK;
}

static void driver_close(weft_plugin_driver *driver)
{
    backend *inner = backend_of(driver);
    inner->slots->device_close(inner->device);
    inner->slots->driver_close(inner->driver);
    destroy(inner);
}

static const weft_device_description *device_describe(weft_plugin_driver *driver, uint32_t index)
{
    (void)driver;
    return index == 1 && mock_state.second ? mock_state.second : &mock_state.description;
}

static weft_status device_open(weft_plugin_driver *driver, uint32_t index,
                               weft_plugin_device **device, weft_plugin_error *error)
{
    (void)index;
    if (is_due_to_fail())
        return FAULT(error);
    mock_state.objects++;
    *device = (weft_plugin_device *)driver;
    return WEFT_OK;
}

static void device_close(weft_plugin_device *device)
{
    (void)device;
    mock_state.objects--;
}

static weft_status make_kernel(backend *inner, const weft_compile_request *request,
                               weft_plugin_kernel **kernel, weft_plugin_error *error)
{
    if (is_due_to_fail())
        return FAULT(error);
    weft_plugin_kernel *made = create(sizeof *made + request->source_bytes + 1);
    if (!made)
        return NO_MEMORY(error);
    weft_compile_request changed = *request;
    changed.source = memcpy(made->source, request->source, request->source_bytes);
    const char *right = mock_state.right_text;
    for (char *at = made->source; right && (at = strstr(at, right)); at += strlen(right))
        memcpy(at, mock_state.wrong_text, strlen(right));
    weft_status status = inner->slots->kernel_compile(inner->device, &changed, &made->inner, error);
    if (status != WEFT_OK) {
        destroy(made);
        return status;
    }
    made->binding_count = request->binding_count;
    made->constant_bytes = request->constant_bytes;
    made->group_items = request->group_size[0] * request->group_size[1] * request->group_size[2];
    for (int axis = 0; axis < 3; axis++)
        mock_state.group_size[axis] = request->group_size[axis];
    mock_state.compiled_small_buffers = strstr(request->source, "small_buffers") != NULL;
    *kernel = made;
    return WEFT_OK;
}

static weft_status kernel_compile(weft_plugin_device *device, const weft_compile_request *request,
                                  weft_plugin_kernel **kernel, weft_plugin_error *error)
{
    mock_state.compiles++;
    spend(mock_state.speeds.compile_seconds);
    return make_kernel(backend_of(device), request, kernel, error);
}

static weft_status kernel_save(weft_plugin_device *device, weft_plugin_kernel *kernel,
                               const void **binary, size_t *bytes, weft_plugin_error *error)
{
    (void)device;
    *binary = kernel->source;
    *bytes = strlen(kernel->source) + 1;
    return is_due_to_fail() ? FAULT(error) : WEFT_OK;
}

/* Runs what was saved, so a cache that hands over the wrong bytes gives a wrong result. */
static weft_status kernel_load(weft_plugin_device *device, const weft_compile_request *request,
                               const void *binary, size_t bytes, weft_plugin_kernel **kernel,
                               weft_plugin_error *error)
{
    mock_state.loads++;
    if (mock_state.refuses_saved)
        return FAULT(error);
    weft_compile_request saved = *request;
    saved.source = binary;
    saved.source_bytes = bytes - 1;
    return make_kernel(backend_of(device), &saved, kernel, error);
}

static const char *kernel_explain(weft_plugin_device *device, weft_plugin_kernel *kernel)
{
    (void)device, (void)kernel;
    return "The mock changed nothing";
}

static void kernel_destroy(weft_plugin_device *device, weft_plugin_kernel *kernel)
{
    backend_of(device)->slots->kernel_destroy(backend_of(device)->device, kernel->inner);
    destroy(kernel);
}

static char *address_of(const weft_binding *binding)
{
    return (char *)binding->memory + binding->offset;
}

static weft_status memory_allocate(weft_plugin_device *device, uint64_t bytes,
                                   weft_plugin_memory **memory, weft_plugin_error *error)
{
    (void)device;
    if (is_due_to_fail())
        return FAULT(error);
    if (mock_state.max_allocations && mock_state.allocations >= mock_state.max_allocations)
        return weft_plugin_fail(error, WEFT_ERROR_MEMORY, "the device is full");
    void *made = create(bytes);
    if (!made)
        return NO_MEMORY(error);
    mock_state.allocations++;
    *memory = memset(made, 0xAB, bytes);
    return WEFT_OK;
}

static weft_status memory_allocate_unified(weft_plugin_device *device, uint64_t bytes,
                                           weft_plugin_memory **memory, void **host,
                                           weft_plugin_error *error)
{
    weft_status status = memory_allocate(device, bytes, memory, error);
    *host = *memory;
    return status;
}

static void memory_free(weft_plugin_device *device, weft_plugin_memory *memory)
{
    (void)device;
    mock_state.allocations--;
    destroy(memory);
}

static weft_status memory_write(weft_plugin_device *device, const weft_binding *to,
                                const void *from, weft_plugin_error *error)
{
    (void)device;
    if (is_due_to_fail())
        return FAULT(error);
    mock_state.uploaded += to->bytes;
    spend_on_transfer(to->bytes);
    memcpy(address_of(to), from, to->bytes);
    return WEFT_OK;
}

static weft_status memory_read(weft_plugin_device *device, const weft_binding *from, void *to,
                               weft_plugin_error *error)
{
    (void)device;
    if (is_due_to_fail())
        return FAULT(error);
    mock_state.downloaded += from->bytes;
    spend_on_transfer(from->bytes);
    memcpy(to, address_of(from), from->bytes);
    return WEFT_OK;
}

static weft_status run(const backend *inner, step_kind kind, const weft_dispatch *work,
                       size_t data_bytes, weft_plugin_error *error)
{
    const weft_binding *to = work->bindings;
    if (kind == STEP_COPY)
        memcpy(address_of(to), address_of(to + 1), to->bytes);
    for (uint64_t done = 0; kind == STEP_FILL && done < to->bytes; done += data_bytes)
        memcpy(address_of(to) + done, work->constants, data_bytes);
    if (kind != STEP_DISPATCH)
        return WEFT_OK;
    pthread_mutex_lock(&mock_state.gate);
    pthread_mutex_unlock(&mock_state.gate);
    if (mock_state.skips_kernels)
        return WEFT_OK;
    weft_dispatch unwrapped = *work;
    unwrapped.kernel = work->kernel->inner;
    return inner->slots->dispatch(inner->device, NULL, &unwrapped, error);
}

static void enqueue(weft_plugin_queue *queue, step *added)
{
    pthread_mutex_lock(&queue->lock);
    *queue->last = added;
    queue->last = &added->next;
    pthread_mutex_unlock(&queue->lock);
}

/* A fill's pattern and a copy's two ranges travel as the constants and bindings of `work`. */
static weft_status submit(weft_plugin_device *device, weft_plugin_queue *queue, step_kind kind,
                          const weft_dispatch *work, size_t binding_count, size_t data_bytes,
                          weft_plugin_error *error)
{
    if (is_due_to_fail())
        return FAULT(error);
    if (!queue)
        return run(backend_of(device), kind, work, data_bytes, error);
    size_t padded_bytes = (data_bytes + 15) & ~(size_t)15;
    size_t binding_bytes = binding_count * sizeof *work->bindings;
    step *added = create(sizeof *added + padded_bytes + binding_bytes);
    if (!added)
        return NO_MEMORY(error);
    *added = (step){.kind = kind, .dispatch = *work, .data_bytes = data_bytes};
    added->dispatch.constants = memcpy(added->data, work->constants, data_bytes);
    added->dispatch.bindings = memcpy(added->data + padded_bytes, work->bindings, binding_bytes);
    enqueue(queue, added);
    return WEFT_OK;
}

static weft_status dispatch(weft_plugin_device *device, weft_plugin_queue *queue,
                            const weft_dispatch *work, weft_plugin_error *error)
{
    mock_state.dispatcher = pthread_self();
    mock_state.dispatches++;
    spend(mock_state.speeds.launch_seconds + run_seconds(work));
    for (int axis = 0; axis < 3; axis++)
        if (!work->group_count[axis] ||
            work->group_count[axis] > mock_state.target.max_group_count[axis])
            return weft_plugin_fail(error, WEFT_ERROR_INTERNAL, "a group count is out of range");
    for (uint32_t i = 0; i < work->kernel->binding_count; i++) {
        const weft_target *target = &mock_state.target;
        const weft_binding *binding = &work->bindings[i];
        if ((target->binding_alignment && binding->offset % target->binding_alignment) ||
            (target->max_binding_bytes && binding->bytes > target->max_binding_bytes))
            return weft_plugin_fail(error, WEFT_ERROR_INTERNAL, "a binding breaks a limit");
    }
    return submit(device, queue, STEP_DISPATCH, work, work->kernel->binding_count,
                  work->kernel->constant_bytes, error);
}

static weft_status memory_copy(weft_plugin_device *device, weft_plugin_queue *queue,
                               const weft_binding *to, const weft_binding *from,
                               weft_plugin_error *error)
{
    if (mock_state.refuses_transfers)
        return weft_plugin_fail(error, WEFT_ERROR_UNSUPPORTED, "no copies");
    mock_state.copies++;
    weft_binding both[] = {*to, *from};
    weft_dispatch work = {.bindings = both, .constants = ""};
    return submit(device, queue, STEP_COPY, &work, 2, 0, error);
}

static weft_status memory_fill(weft_plugin_device *device, weft_plugin_queue *queue,
                               const weft_binding *to, const void *pattern, size_t pattern_bytes,
                               weft_plugin_error *error)
{
    if (mock_state.refuses_transfers)
        return weft_plugin_fail(error, WEFT_ERROR_UNSUPPORTED, "no fills");
    mock_state.fills++;
    weft_dispatch work = {.bindings = to, .constants = pattern};
    return submit(device, queue, STEP_FILL, &work, 1, pattern_bytes, error);
}

/* Runs the queue until `goal` is reached, or to its end if that is NULL. */
static void run_until(const backend *inner, weft_plugin_queue *queue, const weft_plugin_event *goal)
{
    pthread_mutex_lock(&queue->lock);
    while (queue->first && !(goal && goal->reached)) {
        step *next = queue->first;
        queue->first = next->next;
        if (next->kind == STEP_EVENT) {
            next->event->reached = true;
            next->event->seconds = queue->seconds;
            next->event->status = queue->status;
            next->event->error = queue->error;
            queue->status = WEFT_OK;
        } else if (queue->status == WEFT_OK) {
            queue->seconds += next->kind == STEP_DISPATCH ? run_seconds(&next->dispatch) : 0;
            queue->status =
                run(inner, next->kind, &next->dispatch, next->data_bytes, &queue->error);
        }
        destroy(next);
    }
    if (!queue->first)
        queue->last = &queue->first;
    pthread_mutex_unlock(&queue->lock);
}

static weft_status queue_create(weft_plugin_device *device, weft_plugin_queue **queue,
                                weft_plugin_error *error)
{
    (void)device;
    if (is_due_to_fail())
        return FAULT(error);
    *queue = create(sizeof **queue);
    if (!*queue)
        return NO_MEMORY(error);
    pthread_mutex_init(&(*queue)->lock, NULL);
    (*queue)->last = &(*queue)->first;
    return WEFT_OK;
}

/* Steps that were never waited for stay in the count of objects. */
static void queue_destroy(weft_plugin_device *device, weft_plugin_queue *queue)
{
    (void)device;
    pthread_mutex_destroy(&queue->lock);
    destroy(queue);
}

static weft_status event_record(weft_plugin_device *device, weft_plugin_queue *queue,
                                weft_plugin_event **event, weft_plugin_error *error)
{
    bool faults = is_due_to_fail();
    step *added = faults ? NULL : create(sizeof *added);
    weft_plugin_event *made = added ? create(sizeof *made) : NULL;
    if (!made) {
        if (added)
            destroy(added);
        run_until(backend_of(device), queue, NULL);
        queue->status = WEFT_OK; /* This failure stands for those of the steps before it. */
        return faults ? FAULT(error) : NO_MEMORY(error);
    }
    made->queue = queue;
    *added = (step){.kind = STEP_EVENT, .event = made};
    enqueue(queue, added);
    *event = made;
    return WEFT_OK;
}

static weft_status event_poll(weft_plugin_device *device, weft_plugin_event *event, bool wait,
                              bool *done, weft_plugin_error *error)
{
    bool faults = is_due_to_fail();
    if (wait || faults || mock_state.runs_when_polled)
        run_until(backend_of(device), event->queue, event);
    if (faults)
        return FAULT(error);
    pthread_mutex_lock(&event->queue->lock);
    *done = event->reached;
    pthread_mutex_unlock(&event->queue->lock);
    if (!*done)
        return WEFT_OK;
    *error = event->error;
    return event->status;
}

static weft_status event_elapsed(weft_plugin_device *device, weft_plugin_event *start,
                                 weft_plugin_event *end, double *seconds, weft_plugin_error *error)
{
    (void)device;
    if (is_due_to_fail() || !start->reached || !end->reached)
        return FAULT(error);
    *seconds =
        mock_state.speeds.operation_rate ? end->seconds - start->seconds : MOCK_ELAPSED_SECONDS;
    return WEFT_OK;
}

static void event_destroy(weft_plugin_device *device, weft_plugin_event *event)
{
    run_until(backend_of(device), event->queue, event);
    destroy(event);
}

mock mock_state = {
    .table = {.size = sizeof(weft_plugin),
              .abi = WEFT_PLUGIN_ABI,
              .name = "mock",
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
              .kernel_explain = kernel_explain,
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
              .memory_allocate_unified = memory_allocate_unified},
    .description = {.size = sizeof(weft_device_description),
                    .name = "Mock device",
                    .driver = "1",
                    .kind = WEFT_DEVICE_DISCRETE_GPU,
                    .compute_units = 4,
                    .memory_bytes = 1 << 30,
                    .max_buffer_bytes = 1 << 24,
                    .target = &mock_state.target},
    .target = {.size = sizeof(weft_target),
               .dialect = WEFT_DIALECT_IR,
               .features = WEFT_FEATURE_DOUBLE_PRECISION | WEFT_FEATURE_LONG_INTEGER |
                           WEFT_FEATURE_ATOMIC_OPERATIONS | WEFT_FEATURE_SIGNED_BYTE,
               .max_group_items = 128,
               .max_group_size = {128, 128, 16},
               .max_group_count = {65535, 65535, 65535},
               .preferred_group_items = 32,
               .local_memory_bytes = 1024,
               .private_memory_bytes = 1024,
               .max_bindings = 8,
               .max_constant_bytes = 256},
    .entry_result = &mock_state.table,
    .device_count = 2,
    .gate = PTHREAD_MUTEX_INITIALIZER,
};

const weft_plugin *weft_plugin_entry(uint32_t abi)
{
    (void)abi;
    return mock_state.entry_result;
}
