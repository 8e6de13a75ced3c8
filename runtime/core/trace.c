/* WEFT_TRACE: writes a line before and after each call to a plugin.
 *
 * The plugin's table is swapped for one of wrappers, so that nothing else knows of tracing and it
 * costs nothing when it is off. The runtime then holds stand-ins for the driver, its devices and
 * their kernels, through which a wrapper finds the real table. Other handles pass as they are. */
#include "core/device.h"

#include "platform/clock.h"
#include "platform/environment.h"
#include "platform/files.h"
#include "platform/text.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { LINE_BYTES = 4000 };

struct weft_plugin_driver {
    weft_plugin_driver *real;
    const plugin *owner;
    const weft_plugin *slots;
    weft_plugin_host host; /* The runtime's, but with a log that is traced too. */
    FILE *file;
    atomic_uint_fast64_t call_count;
};

struct weft_plugin_device {
    weft_plugin_device *real;
    weft_plugin_driver *driver;
    const weft_plugin *slots;
    const char *id;
};

struct weft_plugin_kernel {
    weft_plugin_kernel *real;
    uint32_t binding_count;
    char name[];
};

/* ---- Lines ---- */

typedef struct call {
    weft_plugin_driver *driver;
    const char *subject, *slot;
    uint64_t number;
    double began;
    weft_status status;
    size_t length;
    char line[LINE_BYTES + 1];
} call;

/* What does not fit is dropped. */
static void add_list(call *traced, const char *format, va_list arguments)
{
    (void)vsnprintf(traced->line + traced->length, LINE_BYTES - traced->length, format, arguments);
    traced->length += strlen(traced->line + traced->length);
}

PRINTF_LIKE(2, 3) static void add(call *traced, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_list(traced, format, arguments);
    va_end(arguments);
}

static void add_binding(call *traced, const char *name, const weft_binding *binding)
{
    add(traced, " %s=%p+%" PRIu64 ":%" PRIu64, name, (void *)binding->memory, binding->offset,
        binding->bytes);
}

static void add_real(call *traced, const char *name, double number)
{
    char digits[32];
    if (platform_print_real(digits, sizeof digits, "%g", number) >= 0)
        add(traced, " %s=%s", name, digits);
}

static void start_line(call *traced)
{
    traced->length = 0;
    add(traced, "%u #%" PRIu64 " %s %s", platform_process_id(), traced->number, traced->subject,
        traced->slot);
}

/* One unbuffered write, so that a crash loses nothing and processes can share the file. */
static void write_line(call *traced)
{
    for (char *end = traced->line; (end = strpbrk(end, "\r\n"));)
        *end = ' ';
    traced->line[traced->length] = '\n';
    (void)fwrite(traced->line, 1, traced->length + 1, traced->driver->file);
}

/* ---- Calls: begin one, add its arguments, make it with CALL(), add its results, and end it ----
 */

static call begin(weft_plugin_driver *driver, const char *subject, const char *slot)
{
    call traced = {driver, subject, slot, .number = ++driver->call_count};
    start_line(&traced);
    return traced;
}

/* Each wrapper has the name of its slot. */
#define BEGIN_ON_DRIVER() begin(driver, driver->owner->info.name, __func__)
#define BEGIN() begin(opened->driver, opened->id, __func__)

static void enter(call *traced)
{
    write_line(traced);
    traced->began = platform_seconds();
}

static bool leave(call *traced, weft_status status, const weft_plugin_error *error)
{
    static const char *const names[] = {"OK",     "ARGUMENT", "NOT_FOUND", "COMPILE", "UNSUPPORTED",
                                        "MEMORY", "KERNEL",   "DEVICE",    "STATE",   "INTERNAL"};
    double seconds = platform_seconds() - traced->began;
    traced->status = status;
    start_line(traced);
    add(traced, " = %s in %.0f us", (size_t)status < COUNT_OF(names) ? names[status] : "UNKNOWN",
        seconds * 1e6);
    if (status != WEFT_OK)
        add(traced, ": %s", error->message);
    return status == WEFT_OK;
}

/* The first is true if the slot succeeds. The second is for one that cannot fail. */
#define CALL(traced, slot_call) (enter(traced), leave(traced, slot_call, error))
#define CALL_PLAIN(traced, slot_call) (enter(traced), (slot_call), leave(traced, WEFT_OK, NULL))

static weft_status end(call *traced)
{
    write_line(traced);
    return traced->status;
}

/* ---- Drivers and devices ---- */

static void log_too(void *user, weft_log_level level, const char *message)
{
    weft_plugin_driver *driver = user;
    call traced = begin(driver, driver->owner->info.name, "logs:");
    add(&traced, " %s", message);
    write_line(&traced);
    driver->owner->host.log(driver->owner->host.log_user, level, message);
}

static weft_status open_file(weft_plugin_driver *driver, weft_plugin_error *error)
{
    const char *path = platform_variable("WEFT_TRACE");
    driver->file = !path || strcmp(path, "-") == 0 ? stderr : platform_open_log(path);
    if (!driver->file)
        return weft_plugin_fail(error, errno == ENOMEM ? WEFT_ERROR_MEMORY : WEFT_ERROR_ARGUMENT,
                                "cannot write to %s, which WEFT_TRACE names: %s", path,
                                strerror(errno));
    if (driver->file != stderr)
        (void)setvbuf(driver->file, NULL, _IONBF, 0);
    return WEFT_OK;
}

static void free_driver(weft_plugin_driver *driver)
{
    if (driver->file && driver->file != stderr)
        (void)fclose(driver->file);
    free(driver);
}

static weft_status driver_open(const weft_plugin_host *host, weft_plugin_driver **made,
                               uint32_t *device_count, weft_plugin_error *error)
{
    const plugin *owner = CONTAINER_OF(host, plugin, host);
    weft_plugin_driver *driver = malloc(sizeof *driver);
    if (!driver)
        return plugin_fail_memory(error);
    *driver = (weft_plugin_driver){.owner = owner, .slots = &owner->untraced, .host = *host};
    driver->host.log = log_too;
    driver->host.log_user = driver;
    weft_status status = open_file(driver, error);
    if (status == WEFT_OK) {
        call traced = BEGIN_ON_DRIVER();
        add(&traced, " path=%s threads=%u", host->path, host->threads);
        if (CALL(&traced,
                 driver->slots->driver_open(&driver->host, &driver->real, device_count, error)))
            add(&traced, " device_count=%u", *device_count);
        status = end(&traced);
    }
    if (status == WEFT_OK)
        *made = driver;
    else
        free_driver(driver);
    return status;
}

static void driver_close(weft_plugin_driver *driver)
{
    call traced = BEGIN_ON_DRIVER();
    CALL_PLAIN(&traced, driver->slots->driver_close(driver->real));
    end(&traced);
    free_driver(driver);
}

static const weft_device_description *device_describe(weft_plugin_driver *driver, uint32_t index)
{
    const weft_device_description *description;
    call traced = BEGIN_ON_DRIVER();
    add(&traced, " index=%u", index);
    CALL_PLAIN(&traced, description = driver->slots->device_describe(driver->real, index));
    end(&traced);
    return description;
}

static weft_status device_sense(weft_plugin_driver *driver, uint32_t index, weft_sensor_sink *sink,
                                weft_plugin_error *error)
{
    call traced = BEGIN_ON_DRIVER();
    add(&traced, " index=%u", index);
    CALL(&traced, driver->slots->device_sense(driver->real, index, sink, error));
    return end(&traced);
}

/* The core has a device_open() of its own. */
static weft_status open_device(weft_plugin_driver *driver, uint32_t index,
                               weft_plugin_device **made, weft_plugin_error *error)
{
    weft_plugin_device *opened = malloc(sizeof *opened);
    if (!opened)
        return plugin_fail_memory(error);
    *opened = (weft_plugin_device){NULL, driver, driver->slots, driver->owner->devices[index].id};
    call traced = begin(driver, opened->id, "device_open");
    if (CALL(&traced, driver->slots->device_open(driver->real, index, &opened->real, error)))
        *made = opened;
    else
        free(opened);
    return end(&traced);
}

static void device_close(weft_plugin_device *opened)
{
    call traced = BEGIN();
    CALL_PLAIN(&traced, opened->slots->device_close(opened->real));
    end(&traced);
    free(opened);
}

/* ---- Kernels ---- */

static void add_kernel(call *traced, const weft_plugin_kernel *kernel)
{
    add(traced, " kernel=%s@%p", kernel->name, (void *)kernel->real);
}

static weft_plugin_kernel *create_kernel(call *traced, const weft_compile_request *request)
{
    add(traced, " name=%s source_bytes=%zu group_size=%ux%ux%u bindings=%u constant_bytes=%u",
        request->name, request->source_bytes, request->group_size[0], request->group_size[1],
        request->group_size[2], request->binding_count, request->constant_bytes);
    add(traced, " scratch_bytes=%" PRIu64 " optimizations=%" PRIu64, request->scratch_bytes,
        request->optimizations);
    size_t name_bytes = strlen(request->name) + 1;
    weft_plugin_kernel *kernel = malloc(sizeof *kernel + name_bytes);
    if (kernel) {
        kernel->binding_count = request->binding_count;
        memcpy(kernel->name, request->name, name_bytes);
    }
    return kernel;
}

static weft_status end_with_kernel(call *traced, weft_plugin_kernel *kernel,
                                   weft_plugin_kernel **made)
{
    if (traced->status == WEFT_OK) {
        add_kernel(traced, kernel);
        *made = kernel;
    } else {
        free(kernel);
    }
    return end(traced);
}

static weft_status kernel_compile(weft_plugin_device *opened, const weft_compile_request *request,
                                  weft_plugin_kernel **made, weft_plugin_error *error)
{
    call traced = BEGIN();
    weft_plugin_kernel *kernel = create_kernel(&traced, request);
    if (!kernel)
        return plugin_fail_memory(error);
    CALL(&traced, opened->slots->kernel_compile(opened->real, request, &kernel->real, error));
    return end_with_kernel(&traced, kernel, made);
}

typedef weft_status loader(weft_plugin_device *opened, const weft_compile_request *request,
                           const void *binary, size_t bytes, weft_plugin_kernel **made,
                           weft_plugin_error *error);

static weft_status load_with(loader *load, const char *slot, weft_plugin_device *opened,
                             const weft_compile_request *request, const void *binary, size_t bytes,
                             weft_plugin_kernel **made, weft_plugin_error *error)
{
    call traced = begin(opened->driver, opened->id, slot);
    weft_plugin_kernel *kernel = create_kernel(&traced, request);
    if (!kernel)
        return plugin_fail_memory(error);
    add(&traced, " bytes=%zu", bytes);
    CALL(&traced, load(opened->real, request, binary, bytes, &kernel->real, error));
    return end_with_kernel(&traced, kernel, made);
}

static weft_status kernel_load(weft_plugin_device *opened, const weft_compile_request *request,
                               const void *binary, size_t bytes, weft_plugin_kernel **made,
                               weft_plugin_error *error)
{
    return load_with(opened->slots->kernel_load, __func__, opened, request, binary, bytes, made,
                     error);
}

static weft_status bundler_load(weft_plugin_device *opened, const weft_compile_request *request,
                                const void *binary, size_t bytes, weft_plugin_kernel **made,
                                weft_plugin_error *error)
{
    return load_with(opened->slots->bundler->load, __func__, opened, request, binary, bytes, made,
                     error);
}

static uint32_t bundler_rank(weft_plugin_device *opened, const char *name)
{
    uint32_t rank;
    call traced = BEGIN();
    add(&traced, " name=%s", name);
    CALL_PLAIN(&traced, rank = opened->slots->bundler->rank(opened->real, name));
    add(&traced, " rank=%u", rank);
    end(&traced);
    return rank;
}

static weft_status kernel_save(weft_plugin_device *opened, weft_plugin_kernel *kernel,
                               const void **binary, size_t *bytes, weft_plugin_error *error)
{
    call traced = BEGIN();
    add_kernel(&traced, kernel);
    if (CALL(&traced, opened->slots->kernel_save(opened->real, kernel->real, binary, bytes, error)))
        add(&traced, " bytes=%zu", *bytes);
    return end(&traced);
}

static const char *kernel_explain(weft_plugin_device *opened, weft_plugin_kernel *kernel)
{
    const char *explanation;
    call traced = BEGIN();
    add_kernel(&traced, kernel);
    CALL_PLAIN(&traced, explanation = opened->slots->kernel_explain(opened->real, kernel->real));
    end(&traced);
    return explanation;
}

static void kernel_destroy(weft_plugin_device *opened, weft_plugin_kernel *kernel)
{
    call traced = BEGIN();
    add_kernel(&traced, kernel);
    CALL_PLAIN(&traced, opened->slots->kernel_destroy(opened->real, kernel->real));
    end(&traced);
    free(kernel);
}

/* ---- Memory ---- */

static weft_status memory_allocate(weft_plugin_device *opened, uint64_t bytes,
                                   weft_plugin_memory **memory, weft_plugin_error *error)
{
    call traced = BEGIN();
    add(&traced, " bytes=%" PRIu64, bytes);
    if (CALL(&traced, opened->slots->memory_allocate(opened->real, bytes, memory, error)))
        add(&traced, " memory=%p", (void *)*memory);
    return end(&traced);
}

static weft_status memory_allocate_unified(weft_plugin_device *opened, uint64_t bytes,
                                           weft_plugin_memory **memory, void **host,
                                           weft_plugin_error *error)
{
    call traced = BEGIN();
    add(&traced, " bytes=%" PRIu64, bytes);
    if (CALL(&traced,
             opened->slots->memory_allocate_unified(opened->real, bytes, memory, host, error)))
        add(&traced, " memory=%p host=%p", (void *)*memory, *host);
    return end(&traced);
}

static void memory_free(weft_plugin_device *opened, weft_plugin_memory *memory)
{
    call traced = BEGIN();
    add(&traced, " memory=%p", (void *)memory);
    CALL_PLAIN(&traced, opened->slots->memory_free(opened->real, memory));
    end(&traced);
}

static weft_status memory_write(weft_plugin_device *opened, const weft_binding *to,
                                const void *from, weft_plugin_error *error)
{
    call traced = BEGIN();
    add_binding(&traced, "to", to);
    add(&traced, " from=%p", from);
    CALL(&traced, opened->slots->memory_write(opened->real, to, from, error));
    return end(&traced);
}

static weft_status memory_read(weft_plugin_device *opened, const weft_binding *from, void *to,
                               weft_plugin_error *error)
{
    call traced = BEGIN();
    add_binding(&traced, "from", from);
    add(&traced, " to=%p", to);
    CALL(&traced, opened->slots->memory_read(opened->real, from, to, error));
    return end(&traced);
}

/* ---- Commands ---- */

static void add_queue(call *traced, const weft_plugin_queue *queue)
{
    if (queue)
        add(traced, " queue=%p", (const void *)queue);
}

static weft_status dispatch(weft_plugin_device *opened, weft_plugin_queue *queue,
                            const weft_dispatch *work, weft_plugin_error *error)
{
    call traced = BEGIN();
    add_queue(&traced, queue);
    add_kernel(&traced, work->kernel);
    add(&traced, " group_count=%ux%ux%u origin=%" PRIu64 ",%" PRIu64 ",%" PRIu64,
        work->group_count[0], work->group_count[1], work->group_count[2], work->origin[0],
        work->origin[1], work->origin[2]);
    for (uint32_t i = 0; i < work->kernel->binding_count; i++)
        add_binding(&traced, "binding", &work->bindings[i]);
    weft_dispatch real = *work;
    real.kernel = work->kernel->real;
    CALL(&traced, opened->slots->dispatch(opened->real, queue, &real, error));
    return end(&traced);
}

static weft_status memory_copy(weft_plugin_device *opened, weft_plugin_queue *queue,
                               const weft_binding *to, const weft_binding *from,
                               weft_plugin_error *error)
{
    call traced = BEGIN();
    add_queue(&traced, queue);
    add_binding(&traced, "to", to);
    add_binding(&traced, "from", from);
    CALL(&traced, opened->slots->memory_copy(opened->real, queue, to, from, error));
    return end(&traced);
}

static weft_status memory_fill(weft_plugin_device *opened, weft_plugin_queue *queue,
                               const weft_binding *to, const void *pattern, size_t pattern_bytes,
                               weft_plugin_error *error)
{
    call traced = BEGIN();
    add_queue(&traced, queue);
    add_binding(&traced, "to", to);
    add(&traced, " pattern_bytes=%zu", pattern_bytes);
    CALL(&traced,
         opened->slots->memory_fill(opened->real, queue, to, pattern, pattern_bytes, error));
    return end(&traced);
}

static void add_product(call *traced, const weft_gemm *product)
{
    add(traced, " type=%d result_type=%d transposes=%d,%d", (int)product->type,
        (int)product->result_type, product->transposes_a, product->transposes_b);
    add(traced, " m=%" PRIu64 " n=%" PRIu64 " k=%" PRIu64 " batches=%" PRIu64, product->m,
        product->n, product->k, product->batches);
    add_real(traced, "alpha", product->alpha);
    add_real(traced, "beta", product->beta);
    add_binding(traced, "a", &product->a);
    add_binding(traced, "b", &product->b);
    add_binding(traced, "c", &product->c);
}

static const char *gemm_library(weft_plugin_device *opened, const weft_gemm *product)
{
    const char *library;
    call traced = BEGIN();
    add_product(&traced, product);
    CALL_PLAIN(&traced, library = opened->slots->gemm_library(opened->real, product));
    add(&traced, " library=%s", library ? library : "none");
    end(&traced);
    return library;
}

static weft_status gemm(weft_plugin_device *opened, weft_plugin_queue *queue,
                        const weft_gemm *product, weft_plugin_error *error)
{
    call traced = BEGIN();
    add_queue(&traced, queue);
    add_product(&traced, product);
    CALL(&traced, opened->slots->gemm(opened->real, queue, product, error));
    return end(&traced);
}

/* ---- Queues and events ---- */

static weft_status queue_create(weft_plugin_device *opened, weft_plugin_queue **queue,
                                weft_plugin_error *error)
{
    call traced = BEGIN();
    if (CALL(&traced, opened->slots->queue_create(opened->real, queue, error)))
        add_queue(&traced, *queue);
    return end(&traced);
}

static void queue_destroy(weft_plugin_device *opened, weft_plugin_queue *queue)
{
    call traced = BEGIN();
    add_queue(&traced, queue);
    CALL_PLAIN(&traced, opened->slots->queue_destroy(opened->real, queue));
    end(&traced);
}

static weft_status event_record(weft_plugin_device *opened, weft_plugin_queue *queue,
                                weft_plugin_event **event, weft_plugin_error *error)
{
    call traced = BEGIN();
    add_queue(&traced, queue);
    if (CALL(&traced, opened->slots->event_record(opened->real, queue, event, error)))
        add(&traced, " event=%p", (void *)*event);
    return end(&traced);
}

static weft_status event_poll(weft_plugin_device *opened, weft_plugin_event *event, bool wait,
                              bool *done, weft_plugin_error *error)
{
    call traced = BEGIN();
    add(&traced, " event=%p wait=%d", (void *)event, wait);
    if (CALL(&traced, opened->slots->event_poll(opened->real, event, wait, done, error)))
        add(&traced, " done=%d", *done);
    return end(&traced);
}

static weft_status event_elapsed(weft_plugin_device *opened, weft_plugin_event *first,
                                 weft_plugin_event *last, double *seconds, weft_plugin_error *error)
{
    call traced = BEGIN();
    add(&traced, " start=%p end=%p", (void *)first, (void *)last);
    if (CALL(&traced, opened->slots->event_elapsed(opened->real, first, last, seconds, error)))
        add_real(&traced, "seconds", *seconds);
    return end(&traced);
}

static void event_destroy(weft_plugin_device *opened, weft_plugin_event *event)
{
    call traced = BEGIN();
    add(&traced, " event=%p", (void *)event);
    CALL_PLAIN(&traced, opened->slots->event_destroy(opened->real, event));
    end(&traced);
}

/* ---- The table ---- */

_Static_assert(offsetof(weft_plugin, bundler) + sizeof(void *) == sizeof(weft_plugin) &&
                   offsetof(weft_plugin_bundler, load) + sizeof(void *) ==
                       sizeof(weft_plugin_bundler),
               "a new slot needs a wrapper, or the plugin would be given the stand-ins");

/* An empty slot stays empty, because the runtime goes by which ones there are. */
#define WRAP(slot) (slots->slot = slots->slot ? (slot) : NULL)

void plugin_trace(plugin *traced)
{
    if (traced->untraced.driver_open || !platform_variable("WEFT_TRACE"))
        return;
    weft_plugin *slots = &traced->slots;
    traced->untraced = *slots;
    slots->device_open = open_device;
    WRAP(driver_open), WRAP(driver_close);
    WRAP(device_describe), WRAP(device_sense), WRAP(device_close);
    WRAP(kernel_compile), WRAP(kernel_load), WRAP(kernel_save), WRAP(kernel_explain);
    WRAP(kernel_destroy);
    WRAP(memory_allocate), WRAP(memory_allocate_unified), WRAP(memory_free);
    WRAP(memory_write), WRAP(memory_read), WRAP(memory_copy), WRAP(memory_fill);
    WRAP(dispatch), WRAP(gemm_library), WRAP(gemm);
    WRAP(queue_create), WRAP(queue_destroy);
    WRAP(event_record), WRAP(event_poll), WRAP(event_elapsed), WRAP(event_destroy);
    if (slots->bundler) {
        weft_plugin_bundler *bundler = &traced->traced_bundler;
        sized_copy(bundler, sizeof *bundler, slots->bundler);
        bundler->size = sizeof *bundler;
        bundler->rank = bundler->rank ? bundler_rank : NULL;
        bundler->load = bundler->load ? bundler_load : NULL;
        slots->bundler = bundler;
    }
}
