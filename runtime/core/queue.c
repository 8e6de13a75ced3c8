/* Queues, and the commands that need no kernel. */
#include "core/command.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MAX_PATTERN_BYTES = 128 };

void queue_release(weft_queue *queue)
{
    if (!reference_drop(&queue->owners))
        return;
    schedule_drain(queue);
    schedule_stop(queue);
    const device *where = queue->choice.device;
    if (where->slots->queue_destroy)
        where->slots->queue_destroy(where->opened, queue->native);
    pthread_cond_destroy(&queue->wake);
    free(queue);
}

static void close_queue(handle *closed)
{
    schedule_drain((weft_queue *)closed);
    queue_release((weft_queue *)closed);
}

weft_status weft_queue_create(weft_context *context, const char *selector, weft_queue **queue)
{
    REQUIRE(queue);
    *queue = NULL;
    REQUIRE_CONTEXT(context);
    device_choice choice;
    TRY(device_select(context, selector, &choice));
    device *where = choice.device;
    TRY(device_open(context, where));
    weft_queue *made = malloc(sizeof *made);
    if (!made)
        return FAIL_MEMORY();
    *made = (weft_queue){.owners = 1, .choice = choice, .wake = PTHREAD_COND_INITIALIZER};
    list_clear(&made->commands);
    if (where->slots->queue_create) {
        PLUGIN_ERROR(error);
        weft_status status = where->slots->queue_create(where->opened, &made->native, &error);
        if (status != WEFT_OK) {
            free(made);
            return FAIL(status, "cannot make a queue on %s: %s", where->id, error.message);
        }
    }
    handle_open(&made->handle, context, close_queue);
    *queue = made;
    return WEFT_OK;
}

weft_status weft_queue_finish(weft_queue *queue)
{
    REQUIRE_HANDLE(queue);
    schedule_drain(queue);
    pthread_mutex_lock(&queue->handle.context->lock);
    weft_status status = failure_report_queue(queue);
    pthread_mutex_unlock(&queue->handle.context->lock);
    return status;
}

void weft_queue_destroy(weft_queue *queue)
{
    handle_close((handle *)queue);
}

weft_status queue_check_buffer(const weft_queue *queue, const weft_buffer *buffer, const char *what)
{
    if (buffer->handle.context != queue->handle.context)
        return FAIL(WEFT_ERROR_ARGUMENT, "%s belongs to another context than the queue", what);
    /* A device with its own memory holds the whole of a slice's parent. */
    const device *where = queue->choice.device;
    size_t bytes = where->uses_host_memory ? buffer->view.bytes : buffer->view.storage->bytes;
    if (bytes > where->info.max_buffer_bytes)
        return FAIL(WEFT_ERROR_UNSUPPORTED,
                    "%s needs %zu bytes, but a buffer on %s has at most %" PRIu64, what, bytes,
                    where->id, where->info.max_buffer_bytes);
    return WEFT_OK;
}

static weft_status use_buffer(const weft_queue *queue, const weft_buffer *buffer, const char *what,
                              size_t offset, size_t bytes, weft_access access, use *made)
{
    view part;
    TRY(queue_check_buffer(queue, buffer, what));
    TRY(buffer_part(buffer, what, offset, bytes, &part));
    *made = use_of(part, access);
    return WEFT_OK;
}

weft_status weft_queue_fill(weft_queue *queue, weft_buffer *buffer, size_t offset, size_t bytes,
                            const void *pattern, size_t pattern_bytes, weft_event **event)
{
    if (event)
        *event = NULL;
    REQUIRE_HANDLE(queue);
    REQUIRE(buffer);
    REQUIRE(pattern);
    if (pattern_bytes < 1 || pattern_bytes > MAX_PATTERN_BYTES)
        return FAIL(WEFT_ERROR_ARGUMENT, "a pattern has 1 to %d bytes, not %zu", MAX_PATTERN_BYTES,
                    pattern_bytes);
    if (bytes % pattern_bytes != 0)
        return FAIL(WEFT_ERROR_ARGUMENT, "%zu bytes are not a multiple of the pattern's %zu", bytes,
                    pattern_bytes);
    use filled;
    TRY(use_buffer(queue, buffer, "the buffer", offset, bytes, WEFT_ACCESS_WRITE, &filled));
    command fill = {
        .kind = COMMAND_FILL,
        .queue = queue,
        .uses = &filled,
        .use_count = 1,
        .data = (void *)pattern,
        .data_bytes = pattern_bytes,
    };
    return schedule_submit(&fill, event);
}

weft_status weft_queue_copy(weft_queue *queue, weft_buffer *to, size_t to_offset, weft_buffer *from,
                            size_t from_offset, size_t bytes, weft_event **event)
{
    if (event)
        *event = NULL;
    REQUIRE_HANDLE(queue);
    REQUIRE(to);
    REQUIRE(from);
    use uses[2];
    TRY(use_buffer(queue, to, "the destination", to_offset, bytes, WEFT_ACCESS_WRITE, &uses[0]));
    TRY(use_buffer(queue, from, "the source", from_offset, bytes, WEFT_ACCESS_READ, &uses[1]));
    if (views_overlap(&uses[0].view, &uses[1].view))
        return FAIL(WEFT_ERROR_ARGUMENT, "the source and the destination of a copy overlap");
    command copy = {.kind = COMMAND_COPY, .queue = queue, .uses = uses, .use_count = 2};
    return schedule_submit(&copy, event);
}
