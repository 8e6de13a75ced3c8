/* Moves bytes to where they are needed.
 *
 * A storage is cut into spans, each with the set of places whose copy of it is current. A read adds
 * its place to the set, and a write leaves only its own. So slices of one buffer can live on
 * different devices, and only stale bytes move. Bytes go between devices through the host. */
#include "core/storage.h"

#include <stdlib.h>
#include <string.h>

struct copy {
    struct copy *next;
    const device *device;
    weft_plugin_memory *memory;
};

/* It starts where the one before it ends. */
struct span {
    size_t end;
    uint64_t places;
};

storage *storage_create(weft_context *context, void *memory, size_t bytes)
{
    storage *made = malloc(sizeof *made);
    if (!made)
        return NULL;
    *made = (storage){
        .owners = 1,
        .id = ++context->storage_count,
        .host = memory ? memory : system_allocate(bytes),
        .bytes = bytes,
        .is_wrapped = memory != NULL,
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    if (!made->host) {
        free(made);
        return NULL;
    }
    list_clear(&made->uses);
    list_clear(&made->mappings);
    return made;
}

void storage_release(storage *released)
{
    if (!released || !reference_drop(&released->owners))
        return;
    while (released->copies) {
        struct copy *copy = released->copies;
        released->copies = copy->next;
        copy->device->slots->memory_free(copy->device->opened, copy->memory);
        free(copy);
    }
    if (!released->is_wrapped)
        system_free(released->host, released->bytes);
    pthread_mutex_destroy(&released->lock);
    free(released->spans);
    free(released);
}

static weft_status fail_memory(weft_plugin_error *error)
{
    weft_plugin_fail(error, WEFT_ERROR_MEMORY, "out of memory");
    return WEFT_ERROR_MEMORY;
}

static struct copy *find_copy(const storage *whole, uint64_t places)
{
    struct copy *copy = whole->copies;
    while (copy && !(copy->device->place & places))
        copy = copy->next;
    return copy;
}

static weft_status add_copy(storage *whole, const device *where, weft_plugin_error *error)
{
    struct copy *copy = malloc(sizeof *copy);
    if (!copy)
        return fail_memory(error);
    *copy = (struct copy){.next = whole->copies, .device = where};
    weft_status status = where->slots->memory_allocate(
        where->opened, whole->bytes ? whole->bytes : 1, &copy->memory, error);
    if (status != WEFT_OK) {
        free(copy);
        return status;
    }
    whole->copies = copy;
    whole->has_copies = true;
    return WEFT_OK;
}

/* Makes room for the two cuts that one view can add. */
static weft_status reserve_spans(storage *whole, weft_plugin_error *error)
{
    if (whole->span_count + 2 <= whole->span_capacity)
        return WEFT_OK;
    size_t capacity = 2 * whole->span_count + 4;
    struct span *grown = realloc(whole->spans, capacity * sizeof *grown);
    if (!grown)
        return fail_memory(error);
    if (whole->span_count == 0)
        grown[whole->span_count++] = (struct span){whole->bytes, PLACE_HOST};
    whole->spans = grown;
    whole->span_capacity = capacity;
    return WEFT_OK;
}

/* Makes a span start at `offset`, and gives its index. */
static size_t cut(storage *whole, size_t offset)
{
    if (offset == 0)
        return 0;
    size_t i = 0;
    while (whole->spans[i].end < offset)
        i++;
    if (whole->spans[i].end > offset) {
        memmove(&whole->spans[i + 1], &whole->spans[i],
                (whole->span_count++ - i) * sizeof *whole->spans);
        whole->spans[i].end = offset;
    }
    return i + 1;
}

static void join_equal_spans(storage *whole)
{
    size_t last = 0;
    for (size_t i = 1; i < whole->span_count; i++) {
        last += whole->spans[i].places != whole->spans[last].places;
        whole->spans[last] = whole->spans[i];
    }
    whole->span_count = last + 1;
}

static weft_status refresh(storage *whole, size_t index, uint64_t place, weft_plugin_error *error)
{
    struct span *span = &whole->spans[index];
    if (span->places & place)
        return WEFT_OK;
    if (place != PLACE_HOST)
        TRY(refresh(whole, index, PLACE_HOST, error));
    const struct copy *copy = find_copy(whole, place == PLACE_HOST ? span->places : place);
    const device *owner = copy->device;
    size_t start = index ? span[-1].end : 0;
    weft_binding part = {copy->memory, start, span->end - start};
    if (place == PLACE_HOST)
        TRY(owner->slots->memory_read(owner->opened, &part, whole->host + start, error));
    else
        TRY(owner->slots->memory_write(owner->opened, &part, whole->host + start, error));
    span->places |= place;
    return WEFT_OK;
}

static weft_status update_spans(const view *part, uint64_t place, intent purpose,
                                weft_plugin_error *error)
{
    if (purpose == INTENT_NONE || part->bytes == 0)
        return WEFT_OK;
    storage *whole = part->storage;
    TRY(reserve_spans(whole, error));
    size_t first = cut(whole, part->offset);
    size_t end = cut(whole, part->offset + part->bytes);
    weft_status status = WEFT_OK;
    for (size_t i = first; i < end && status == WEFT_OK && purpose != INTENT_REPLACE; i++)
        status = refresh(whole, i, place, error);
    for (size_t i = first; i < end && status == WEFT_OK && purpose != INTENT_READ; i++)
        whole->spans[i].places = place;
    join_equal_spans(whole);
    return status;
}

weft_status storage_bring(const view *part, const device *where, intent purpose,
                          weft_binding *binding, weft_plugin_error *error)
{
    storage *whole = part->storage;
    bool on_host = !where || where->uses_host_memory;
    *binding = (weft_binding){(weft_plugin_memory *)view_address(part), 0, part->bytes};
    if (on_host && !whole->has_copies)
        return WEFT_OK;

    pthread_mutex_lock(&whole->lock);
    weft_status status = WEFT_OK;
    if (!on_host && !find_copy(whole, where->place))
        status = add_copy(whole, where, error);
    if (!on_host && status == WEFT_OK)
        *binding =
            (weft_binding){find_copy(whole, where->place)->memory, part->offset, part->bytes};
    if (status == WEFT_OK)
        status = update_spans(part, on_host ? PLACE_HOST : where->place, purpose, error);
    pthread_mutex_unlock(&whole->lock);
    return status;
}
