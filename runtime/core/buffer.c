/* Buffers, and the application's access to their contents. */
#include "core/command.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

weft_status buffer_part(const weft_buffer *buffer, const char *what, size_t offset, size_t bytes,
                        view *part)
{
    const view *whole = &buffer->view;
    if (offset > whole->bytes || bytes > whole->bytes - offset)
        return FAIL(WEFT_ERROR_ARGUMENT, "%zu bytes at offset %zu are outside %s, which has %zu",
                    bytes, offset, what, whole->bytes);
    *part = (view){whole->storage, whole->offset + offset, bytes};
    return WEFT_OK;
}

/* The time during which the host works on a view, and no command that conflicts with that runs. */
typedef struct visit {
    use use;
    command command;
} visit;

static bool begin_visit(visit *begun, weft_context *context, view part, weft_access access)
{
    begun->use = use_of(part, access);
    begun->command = (command){.kind = COMMAND_HOST, .uses = &begun->use, .use_count = 1};
    return schedule_begin_access(context, &begun->command);
}

/* Reports a failure that spoiled the contents, or else brings them to the host. */
static weft_status fetch(visit *current, weft_context *context, intent purpose)
{
    pthread_mutex_lock(&context->lock);
    failure_inherit(context, &current->command);
    weft_status status = failure_report(context, &current->command);
    pthread_mutex_unlock(&context->lock);
    TRY(status);
    PLUGIN_ERROR(error);
    weft_binding binding;
    status = storage_bring(&current->use.view, NULL, purpose, &binding, &error);
    if (status != WEFT_OK)
        return FAIL(status, "cannot bring a buffer to the host: %s", error.message);
    return WEFT_OK;
}

/* Leaves the final contents in wrapped memory. Slices and launches may outlive the buffer, so they
 * are refused from here on. */
static void give_back(weft_buffer *buffer)
{
    weft_context *context = buffer->handle.context;
    visit last;
    PLUGIN_ERROR(error);
    weft_binding binding;
    pthread_mutex_lock(&context->lock);
    buffer->view.storage->is_withdrawn = true;
    pthread_mutex_unlock(&context->lock);
    begin_visit(&last, context, buffer->view, WEFT_ACCESS_READ_WRITE);
    if (storage_bring(&buffer->view, NULL, INTENT_READ, &binding, &error) != WEFT_OK)
        context_log(context, WEFT_LOG_WARNING, "wrapped memory lacks its final contents: %s",
                    error.message);
    schedule_end_access(context, &last.command);
}

static void close_buffer(handle *closed)
{
    weft_buffer *buffer = (weft_buffer *)closed;
    pthread_mutex_lock(&closed->context->lock);
    if (buffer->map_count)
        list_remove(&buffer->mapping.link);
    pthread_mutex_unlock(&closed->context->lock);
    if (buffer->view.storage->is_wrapped && !buffer->is_slice)
        give_back(buffer);
    storage_release(buffer->view.storage);
    free(buffer);
}

/* Takes over a reference to the view's storage. */
static weft_status open_buffer(weft_context *context, view part, bool is_slice,
                               weft_buffer **buffer)
{
    weft_buffer *made = malloc(sizeof *made);
    if (!made) {
        storage_release(part.storage);
        return FAIL_MEMORY();
    }
    *made = (weft_buffer){.view = part, .is_slice = is_slice};
    handle_open(&made->handle, context, close_buffer);
    *buffer = made;
    return WEFT_OK;
}

static weft_status open_whole(weft_context *context, void *memory, size_t bytes,
                              weft_buffer **buffer)
{
    storage *whole = storage_create(context, memory, bytes);
    if (!whole)
        return FAIL(WEFT_ERROR_MEMORY, "out of memory for a buffer of %zu bytes", bytes);
    return open_buffer(context, (view){whole, 0, bytes}, false, buffer);
}

weft_status weft_buffer_create(weft_context *context, size_t bytes, weft_buffer **buffer)
{
    REQUIRE(buffer);
    *buffer = NULL;
    REQUIRE_CONTEXT(context);
    return open_whole(context, NULL, bytes, buffer);
}

static weft_status check_unified(const device *where, size_t bytes)
{
    if (!(where->info.features & WEFT_FEATURE_UNIFIED_MEMORY))
        return FAIL(WEFT_ERROR_UNSUPPORTED,
                    "a unified buffer needs UnifiedMemory, which %s does not have", where->id);
    if (!where->uses_host_memory && !where->slots->memory_allocate_unified)
        return FAIL(
            WEFT_ERROR_DEVICE,
            "%s claims UnifiedMemory, but its plugin lacks the slot memory_allocate_unified",
            where->id);
    if (bytes > where->info.max_buffer_bytes)
        return FAIL(WEFT_ERROR_UNSUPPORTED,
                    "a unified buffer of %zu bytes is too large for %s, which allows %" PRIu64,
                    bytes, where->id, where->info.max_buffer_bytes);
    return WEFT_OK;
}

weft_status weft_buffer_create_unified(weft_context *context, const char *selector, size_t bytes,
                                       weft_buffer **buffer)
{
    REQUIRE(buffer);
    *buffer = NULL;
    REQUIRE_CONTEXT(context);
    device_choice choice;
    TRY(device_select(context, selector, &choice));
    device *where = choice.device;
    TRY(check_unified(where, bytes));
    if (where->uses_host_memory)
        return open_whole(context, NULL, bytes, buffer);
    TRY(device_open(context, where));
    PLUGIN_ERROR(error);
    storage *whole = NULL;
    weft_status status = storage_create_unified(context, where, bytes, &whole, &error);
    if (status != WEFT_OK)
        return FAIL(status, "cannot make a unified buffer of %zu bytes on %s: %s", bytes, where->id,
                    error.message);
    return open_buffer(context, (view){whole, 0, bytes}, false, buffer);
}

weft_status weft_buffer_wrap(weft_context *context, void *memory, size_t bytes,
                             weft_buffer **buffer)
{
    REQUIRE(buffer);
    *buffer = NULL;
    REQUIRE_CONTEXT(context);
    if (bytes)
        REQUIRE(memory);
    if (bytes > UINTPTR_MAX - (uintptr_t)memory)
        return FAIL(WEFT_ERROR_ARGUMENT, "%zu bytes at %p pass the end of memory", bytes, memory);
    return open_whole(context, memory, bytes, buffer);
}

weft_status weft_buffer_slice(weft_buffer *parent, size_t offset, size_t bytes,
                              weft_buffer **buffer)
{
    REQUIRE(buffer);
    *buffer = NULL;
    REQUIRE_HANDLE(parent);
    view part;
    TRY(buffer_part(parent, "the parent buffer", offset, bytes, &part));
    reference_add(&part.storage->owners);
    return open_buffer(parent->handle.context, part, true, buffer);
}

size_t weft_buffer_size(const weft_buffer *buffer)
{
    return buffer ? buffer->view.bytes : 0;
}

static void add_mapping(weft_buffer *buffer, weft_access access)
{
    pthread_mutex_lock(&buffer->handle.context->lock);
    if (buffer->map_count++ == 0) {
        buffer->mapping = use_of(buffer->view, access);
        list_append(&buffer->view.storage->mappings, &buffer->mapping.link);
    }
    buffer->mapping.access |= access;
    pthread_mutex_unlock(&buffer->handle.context->lock);
}

static bool remove_mapping(weft_buffer *buffer)
{
    pthread_mutex_lock(&buffer->handle.context->lock);
    bool was_mapped = buffer->map_count > 0;
    if (was_mapped && --buffer->map_count == 0)
        list_remove(&buffer->mapping.link);
    pthread_mutex_unlock(&buffer->handle.context->lock);
    return was_mapped;
}

weft_status weft_buffer_map(weft_buffer *buffer, weft_access access, void **memory)
{
    REQUIRE(memory);
    *memory = NULL;
    REQUIRE_HANDLE(buffer);
    if (access < WEFT_ACCESS_READ || access > WEFT_ACCESS_READ_WRITE)
        return FAIL(WEFT_ERROR_ARGUMENT, "a buffer is mapped to read, to write or for both");
    /* The mapping comes first, so that no command slips in during the wait. */
    add_mapping(buffer, access);
    weft_context *context = buffer->handle.context;
    visit current;
    weft_status status = begin_visit(&current, context, buffer->view, access)
                             ? fetch(&current, context, intent_of(access))
                             : FAIL_WITHDRAWN();
    schedule_end_access(context, &current.command);
    if (status == WEFT_OK)
        *memory = view_address(&buffer->view);
    else
        remove_mapping(buffer);
    return status;
}

weft_status weft_buffer_unmap(weft_buffer *buffer)
{
    REQUIRE_HANDLE(buffer);
    return remove_mapping(buffer) ? WEFT_OK : FAIL(WEFT_ERROR_STATE, "the buffer is not mapped");
}

/* Copies into the buffer if `from` is given, and else out of it. */
static weft_status exchange(weft_buffer *buffer, size_t offset, void *to, const void *from,
                            size_t bytes)
{
    view part;
    TRY(buffer_part(buffer, "the buffer", offset, bytes, &part));
    if (bytes == 0)
        return WEFT_OK;
    weft_context *context = buffer->handle.context;
    visit current;
    weft_status status =
        begin_visit(&current, context, part, from ? WEFT_ACCESS_WRITE : WEFT_ACCESS_READ)
            ? fetch(&current, context, from ? INTENT_REPLACE : INTENT_READ)
            : FAIL_WITHDRAWN();
    if (status == WEFT_OK)
        memmove(from ? view_address(&part) : to, from ? from : view_address(&part), bytes);
    schedule_end_access(context, &current.command);
    return status;
}

weft_status weft_buffer_read(weft_buffer *buffer, size_t offset, void *to, size_t bytes)
{
    REQUIRE_HANDLE(buffer);
    if (bytes)
        REQUIRE(to);
    return exchange(buffer, offset, to, NULL, bytes);
}

weft_status weft_buffer_write(weft_buffer *buffer, size_t offset, const void *from, size_t bytes)
{
    REQUIRE_HANDLE(buffer);
    if (bytes)
        REQUIRE(from);
    return exchange(buffer, offset, NULL, from, bytes);
}

void weft_buffer_destroy(weft_buffer *buffer)
{
    handle_close((handle *)buffer);
}
