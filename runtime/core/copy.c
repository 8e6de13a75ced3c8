/* The memory that storages hold on devices. The context lists all of it, for eviction. */
#include "core/storage.h"

#include <inttypes.h>
#include <stdlib.h>

device_copy *copy_find(const storage *whole, uint64_t places)
{
    device_copy *found = whole->copies;
    while (found && !(found->device->place & places))
        found = found->next;
    return found;
}

static weft_status check_limit(const storage *whole, const device *where, weft_plugin_error *error)
{
    weft_context *context = whole->context;
    uint64_t limit = context->limits.most[LIMIT_MEMORY_BYTES], needed = whole->bytes;
    if (!limit)
        return WEFT_OK;
    pthread_mutex_lock(&context->lock);
    for (list *link = context->copies.next; link != &context->copies; link = link->next) {
        const device_copy *held = CONTAINER_OF(link, device_copy, link);
        needed += held->device == where ? held->storage->bytes : 0;
    }
    pthread_mutex_unlock(&context->lock);
    if (needed <= limit)
        return WEFT_OK;
    return weft_plugin_fail(error, WEFT_ERROR_MEMORY,
                            "the buffers in use need %" PRIu64
                            " bytes, but WEFT_LIMITS allows %" PRIu64,
                            needed, limit);
}

weft_status copy_create(storage *whole, const device *where, weft_plugin_error *error)
{
    TRY(check_limit(whole, where, error));
    device_copy *made = malloc(sizeof *made);
    if (!made)
        return plugin_fail_memory(error);
    *made = (device_copy){.next = whole->copies, .storage = whole, .device = where};
    weft_status status = where->slots->memory_allocate(
        where->opened, whole->bytes ? whole->bytes : 1, &made->memory, error);
    if (status != WEFT_OK) {
        free(made);
        return status;
    }
    whole->copies = made;
    pthread_mutex_lock(&whole->context->lock);
    list_append(&whole->context->copies, &made->link);
    pthread_mutex_unlock(&whole->context->lock);
    return WEFT_OK;
}

void copy_destroy(device_copy *destroyed)
{
    storage *whole = destroyed->storage;
    device_copy **place = &whole->copies;
    while (*place != destroyed)
        place = &(*place)->next;
    *place = destroyed->next;
    destroyed->device->slots->memory_free(destroyed->device->opened, destroyed->memory);
    pthread_mutex_lock(&whole->context->lock);
    list_remove(&destroyed->link);
    whole->context->copies_freed++;
    pthread_mutex_unlock(&whole->context->lock);
    free(destroyed);
}

/* It takes a queue of its own, because any of the device's queues may read the zeros next. */
weft_status copy_clear(const device_copy *cleared, const weft_binding *part,
                       weft_plugin_error *error)
{
    const device *where = cleared->device;
    const weft_plugin *slots = where->slots;
    if (!slots->memory_fill)
        return WEFT_ERROR_UNSUPPORTED;
    const uint32_t zero = 0;
    size_t pattern_bytes = (part->offset | part->bytes) % sizeof zero ? 1 : sizeof zero;
    if (!slots->queue_create)
        return slots->memory_fill(where->opened, NULL, part, &zero, pattern_bytes, error);
    weft_plugin_queue *queue = NULL;
    TRY(slots->queue_create(where->opened, &queue, error));
    weft_status status =
        slots->memory_fill(where->opened, queue, part, &zero, pattern_bytes, error);
    if (status == WEFT_OK)
        status = device_wait(where, queue, error);
    slots->queue_destroy(where->opened, queue);
    return status;
}
