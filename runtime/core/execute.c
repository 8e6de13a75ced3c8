/* Carries out a command that is ready: brings its buffers to the device, and calls the plugin. */
#include "core/command.h"

#include "core/sequence.h"
#include "platform/clock.h"

#include <string.h>
#include <xxhash.h>

/* Waking another thread takes about this long, and a copy moves about this much meanwhile. */
#define QUICK_SECONDS 10e-6
enum { QUICK_BYTES = 64 << 10 };

static const device *device_of(const command *asked)
{
    return asked->queue->choice.device;
}

static bool has_queues(const device *asked)
{
    return asked->slots->queue_create != NULL;
}

static bool is_transfer(const command *asked)
{
    return asked->kind == COMMAND_FILL || asked->kind == COMMAND_COPY;
}

/* Says whether the plugin has a slot for a fill or a copy. */
static bool has_slot(const command *transfer)
{
    const device *where = device_of(transfer);
    return !where->uses_host_memory &&
           (transfer->kind == COMMAND_FILL ? where->slots->memory_fill != NULL
                                           : where->slots->memory_copy != NULL);
}

/* The constants hold the range and every value, so they tell one amount of work from another. */
static atomic_uint_fast64_t *find_history(const command *launch, uint64_t *work)
{
    *work = XXH3_64bits(launch->data, launch->data_bytes);
    return &launch->variant->quick_work[*work % COUNT_OF(launch->variant->quick_work)];
}

bool command_is_quick(const command *candidate)
{
    if (candidate->kind == COMMAND_SERIES) {
        bool is_quick = true;
        for (size_t i = 0; i < candidate->part_count; i++)
            is_quick &= command_is_quick(candidate->parts[i]);
        return is_quick;
    }
    if (candidate->kind == COMMAND_GEMM)
        return has_queues(device_of(candidate));
    if (candidate->kind == COMMAND_LAUNCH && candidate->variant->hidden.count)
        return false;
    if (has_queues(device_of(candidate)))
        return candidate->kind == COMMAND_LAUNCH || has_slot(candidate);
    if (candidate->kind != COMMAND_LAUNCH)
        return candidate->uses[0].view.bytes <= QUICK_BYTES;
    uint64_t work = 0;
    const atomic_uint_fast64_t *history = find_history(candidate, &work);
    return atomic_load_explicit(history, memory_order_relaxed) == work;
}

static void remember_duration(const command *launch, double seconds)
{
    uint64_t work = 0;
    atomic_uint_fast64_t *history = find_history(launch, &work);
    atomic_store_explicit(history, seconds < QUICK_SECONDS ? work : 0, memory_order_relaxed);
}

/* An empty view may lie at the very end of its memory, where no binding can start. */
static void align_binding(const view *part, const device *where, weft_binding *binding)
{
    uint64_t displacement = view_displacement(part, where);
    binding->offset = part->bytes ? binding->offset - displacement : 0;
    binding->bytes += displacement;
}

weft_status command_bring_buffers(command *ready, const device *where, weft_plugin_error *error)
{
    if (ready->kind == COMMAND_SERIES) {
        for (size_t i = 0; i < ready->part_count; i++)
            TRY(command_bring_buffers(ready->parts[i], where, error));
        return WEFT_OK;
    }
    /* Backwards, so that a copy that cannot get its source leaves its destination as it was. */
    for (size_t i = ready->use_count; i-- > 0;) {
        const use *each = &ready->uses[i];
        bool replaces = is_transfer(ready) && i == 0;
        TRY(storage_bring(&each->view, where, replaces ? INTENT_REPLACE : intent_of(each->access),
                          &ready->bindings[i], error));
        if (ready->kind == COMMAND_LAUNCH && where->target.binding_alignment)
            align_binding(&each->view, where, &ready->bindings[i]);
    }
    return WEFT_OK;
}

/* Cuts the range into as many dispatches as the device's limits demand. */
weft_status command_dispatch(command *launch, const weft_binding *bindings,
                             weft_plugin_error *error)
{
    const device *where = device_of(launch);
    const uint32_t *limit = where->target.max_group_count;
    compiler_constants *constants = launch->data;
    const uint64_t *total = constants->group_count;
    uint64_t *first = constants->first_group;
    weft_dispatch dispatch = {
        .size = sizeof dispatch,
        .kernel = launch->variant->code,
        .bindings = bindings,
        .constants = constants,
    };
    /* Most ranges are neither empty nor too large, and small launches feel the general case. */
    if (total[0] - 1 < limit[0] && total[1] - 1 < limit[1] && total[2] - 1 < limit[2]) {
        for (int axis = 0; axis < 3; axis++)
            dispatch.group_count[axis] = (uint32_t)total[axis];
        memcpy(dispatch.origin, constants->global_offset, sizeof dispatch.origin);
        return where->slots->dispatch(where->opened, launch->queue->native, &dispatch, error);
    }
    weft_status status = WEFT_OK;
    bool more = total[0] && total[1] && total[2];
    while (more && status == WEFT_OK) {
        for (int axis = 0; axis < 3; axis++) {
            uint64_t left = total[axis] - first[axis];
            dispatch.group_count[axis] = left < limit[axis] ? (uint32_t)left : limit[axis];
            dispatch.origin[axis] = constants->global_offset[axis] +
                                    first[axis] * launch->variant->shape.group_size[axis];
        }
        status = where->slots->dispatch(where->opened, launch->queue->native, &dispatch, error);
        more = false;
        for (int axis = 0; axis < 3 && !more; axis++) {
            more = total[axis] - first[axis] > limit[axis];
            first[axis] = more ? first[axis] + limit[axis] : 0;
        }
    }
    memset(first, 0, sizeof constants->first_group);
    return status;
}

/* Doubles what is written until a block is as large as stays in the cache, then repeats that. */
static void fill_host(char *to, size_t bytes, const void *pattern, size_t pattern_bytes)
{
    enum { BLOCK_BYTES = 16 << 10 };
    memcpy(to, pattern, pattern_bytes);
    for (size_t done = pattern_bytes, block = done; done < bytes;) {
        size_t step = block < bytes - done ? block : bytes - done;
        memcpy(to + done, to, step);
        done += step;
        if (block < BLOCK_BYTES)
            block = done;
    }
}

weft_status queue_wait_for_device(const weft_queue *queue, weft_plugin_error *error)
{
    const device *where = queue->choice.device;
    if (!has_queues(where))
        return WEFT_OK;
    return device_wait(where, queue->native, error);
}

static double read_clock(const command *timed)
{
    return timed->is_timed ? platform_seconds() : 0;
}

/* Moves the buffers, and adds the time that it took to the event. Nothing can move while no device
 * has memory of its own, which spares a launch the clock. */
static weft_status prepare(command *ready, const device *where, weft_plugin_error *error)
{
    if (!ready->queue->handle.context->memory_count)
        return command_bring_buffers(ready, where, error);
    double began = platform_seconds();
    TRY(command_bring_buffers(ready, where, error));
    ready->event.info.transfer_seconds += platform_seconds() - began;
    return WEFT_OK;
}

static weft_status transfer_on_host(command *transfer, weft_plugin_error *error)
{
    TRY(queue_wait_for_device(transfer->queue, error));
    TRY(prepare(transfer, NULL, error));
    const view *to = &transfer->uses[0].view;
    double began = read_clock(transfer);
    if (transfer->kind == COMMAND_FILL)
        fill_host(view_address(to), to->bytes, transfer->data, transfer->data_bytes);
    else
        memcpy(view_address(to), view_address(&transfer->uses[1].view), to->bytes);
    transfer->event.info.run_seconds = read_clock(transfer) - began;
    return WEFT_OK;
}

static weft_status call_vendor(const command *product, weft_plugin_error *error)
{
    const device *where = device_of(product);
    weft_gemm bound = *(const weft_gemm *)product->data;
    bound.a = product->bindings[0];
    bound.b = product->bindings[1];
    bound.c = product->bindings[2];
    return where->slots->gemm(where->opened, product->queue->native, &bound, error);
}

static weft_status call_and_time(command *ready, weft_plugin_error *error);

static weft_status call_plugin(command *ready, weft_plugin_error *error)
{
    if (ready->kind == COMMAND_SERIES) {
        for (size_t i = 0; i < ready->part_count; i++)
            TRY(call_and_time(ready->parts[i], error));
        return WEFT_OK;
    }
    if (ready->kind == COMMAND_GEMM)
        return call_vendor(ready, error);
    const device *where = device_of(ready);
    weft_plugin_queue *native = ready->queue->native;
    const weft_binding *bindings = ready->bindings;
    if (ready->kind == COMMAND_LAUNCH)
        return ready->variant->hidden.count ? sequence_run(ready, error)
                                            : command_dispatch(ready, bindings, error);
    if (ready->kind == COMMAND_COPY)
        return where->slots->memory_copy(where->opened, native, &bindings[0], &bindings[1], error);
    return where->slots->memory_fill(where->opened, native, &bindings[0], ready->data,
                                     ready->data_bytes, error);
}

/* Without queues, the work is done when the call returns, so the host's clock can time it. */
static weft_status call_and_time(command *ready, weft_plugin_error *error)
{
    if ((!ready->is_clone && !ready->is_timed) || has_queues(device_of(ready)))
        return call_plugin(ready, error);
    double began = platform_seconds();
    TRY(call_plugin(ready, error));
    ready->event.info.run_seconds = platform_seconds() - began;
    if (ready->kind == COMMAND_LAUNCH)
        remember_duration(ready, ready->event.info.run_seconds);
    return WEFT_OK;
}

static void destroy_events(command *over)
{
    const device *where = device_of(over);
    if (over->start)
        where->slots->event_destroy(where->opened, over->start);
    if (over->end)
        where->slots->event_destroy(where->opened, over->end);
    over->start = over->end = NULL;
}

static weft_status issue(command *ready, weft_plugin_error *error)
{
    const device *where = device_of(ready);
    weft_plugin_queue *native = ready->queue->native;
    weft_plugin_event *point = NULL;
    if (ready->is_timed) {
        TRY(where->slots->event_record(where->opened, native, &point, error));
        ready->start = point;
    }
    /* Even after a failure, the dispatches before it may still be using the buffers. */
    weft_status status = call_plugin(ready, error);
    PLUGIN_ERROR(later);
    weft_status recorded = where->slots->event_record(where->opened, native, &point,
                                                      status == WEFT_OK ? error : &later);
    if (recorded == WEFT_OK)
        ready->end = point;
    else
        destroy_events(ready);
    return status == WEFT_OK ? recorded : status;
}

static weft_status run_on_device(command *ready, weft_plugin_error *error)
{
    TRY(prepare(ready, device_of(ready), error));
    return has_queues(device_of(ready)) ? issue(ready, error) : call_and_time(ready, error);
}

static weft_status run_transfer(command *transfer, weft_plugin_error *error)
{
    if (transfer->uses[0].view.bytes == 0)
        return WEFT_OK;
    if (has_slot(transfer)) {
        weft_status status = run_on_device(transfer, error);
        if (status != WEFT_ERROR_UNSUPPORTED)
            return status;
        destroy_events(transfer);
    }
    return transfer_on_host(transfer, error);
}

/* A kernel's own fault starts with its place in the source, as a compiler's error does. */
static void take_failure(command *failed, weft_status status, const weft_plugin_error *error)
{
    weft_plugin_error named;
    weft_plugin_fail(&named, status, "%s: %s", device_of(failed)->id, error->message);
    command_fail(failed, status, status == WEFT_ERROR_KERNEL ? error->message : named.message);
}

void command_execute(command *ready)
{
    PLUGIN_ERROR(error);
    ready->event.info.queued_seconds = read_clock(ready) - ready->submitted;
    weft_status status =
        is_transfer(ready) ? run_transfer(ready, &error) : run_on_device(ready, &error);
    if (status != WEFT_OK)
        take_failure(ready, status, &error);
}

bool command_poll(command *issued, bool wait)
{
    if (!issued->end)
        return true;
    const device *where = device_of(issued);
    PLUGIN_ERROR(error);
    bool done = false;
    weft_status status = where->slots->event_poll(where->opened, issued->end, wait, &done, &error);
    if (status == WEFT_OK && !done)
        return false;
    if (status == WEFT_OK && issued->start)
        status = where->slots->event_elapsed(where->opened, issued->start, issued->end,
                                             &issued->event.info.run_seconds, &error);
    if (status != WEFT_OK)
        take_failure(issued, status, &error);
    destroy_events(issued);
    return true;
}
