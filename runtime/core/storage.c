/* Moves bytes to where they are needed.
 *
 * A storage is cut into spans, each with the set of places whose copy of it is current. A read adds
 * its place to the set, and a write leaves only its own. So slices of one buffer can live on
 * different devices, and only stale bytes move. Bytes go between devices through the host. */
#include "core/storage.h"

#include "platform/memory.h"

#include <stdlib.h>
#include <string.h>

/* It starts where the one before it ends. */
struct span {
    size_t end;
    uint64_t places;
    bool is_zeros; /* Nothing has written it yet. */
};

storage *storage_create(weft_context *context, void *memory, size_t bytes)
{
    storage *made = malloc(sizeof *made);
    if (!made)
        return NULL;
    *made = (storage){
        .owners = 1,
        .context = context,
        .id = ++context->storage_count,
        .host = memory ? memory : platform_allocate(bytes),
        .bytes = bytes,
        .is_wrapped = memory != NULL,
        .is_host_only = memory != NULL,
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

weft_status storage_create_unified(weft_context *context, const device *where, size_t bytes,
                                   storage **made, weft_plugin_error *error)
{
    weft_plugin_memory *memory = NULL;
    void *host = NULL;
    attempts so_far = {0};
    do
        so_far.status = where->slots->memory_allocate_unified(where->opened, bytes ? bytes : 1,
                                                              &memory, &host, error);
    while (eviction_makes_room(context, where, &so_far, error));
    TRY(so_far.status);
    *made = storage_create(context, memset(host, 0, bytes), bytes);
    if (!*made) {
        where->slots->memory_free(where->opened, memory);
        return plugin_fail_memory(error);
    }
    (*made)->is_wrapped = false;
    (*made)->unified_device = where;
    (*made)->unified_memory = memory;
    return WEFT_OK;
}

void storage_release(storage *released)
{
    if (!released || !reference_drop(&released->owners))
        return;
    while (released->copies)
        copy_destroy(released->copies);
    const device *sharer = released->unified_device;
    if (sharer)
        sharer->slots->memory_free(sharer->opened, released->unified_memory);
    else if (!released->is_wrapped)
        platform_free(released->host, released->bytes);
    pthread_mutex_destroy(&released->lock);
    free(released->spans);
    free(released);
}

/* Makes room for the two cuts that one view can add. */
static weft_status reserve_spans(storage *whole, weft_plugin_error *error)
{
    if (whole->span_count + 2 <= whole->span_capacity)
        return WEFT_OK;
    size_t capacity = 2 * whole->span_count + 4;
    struct span *grown = realloc(whole->spans, capacity * sizeof *grown);
    if (!grown)
        return plugin_fail_memory(error);
    if (whole->span_count == 0)
        grown[whole->span_count++] =
            (struct span){whole->bytes, PLACE_HOST, .is_zeros = !whole->is_host_only};
    whole->is_host_only = false;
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
        last += whole->spans[i].places != whole->spans[last].places ||
                whole->spans[i].is_zeros != whole->spans[last].is_zeros;
        whole->spans[last] = whole->spans[i];
    }
    whole->span_count = last + 1;
}

static weft_status upload(const device_copy *to, const weft_binding *part, bool is_zeros,
                          weft_plugin_error *error)
{
    /* Sending less than this is quicker than a round trip through a queue. */
    enum { LEAST_CLEARED_BYTES = 256 << 10 };
    if (is_zeros && part->bytes >= LEAST_CLEARED_BYTES) {
        weft_status status = copy_clear(to, part, error);
        if (status != WEFT_ERROR_UNSUPPORTED)
            return status;
    }
    const device *owner = to->device;
    return owner->slots->memory_write(owner->opened, part, to->storage->host + part->offset, error);
}

static weft_status refresh(storage *whole, size_t index, uint64_t place, weft_plugin_error *error)
{
    struct span *span = &whole->spans[index];
    if (span->places & place)
        return WEFT_OK;
    if (place != PLACE_HOST)
        TRY(refresh(whole, index, PLACE_HOST, error));
    const device_copy *remote = copy_find(whole, place == PLACE_HOST ? span->places : place);
    const device *owner = remote->device;
    size_t start = index ? span[-1].end : 0;
    weft_binding part = {remote->memory, start, span->end - start};
    if (place == PLACE_HOST)
        TRY(owner->slots->memory_read(owner->opened, &part, whole->host + start, error));
    else
        TRY(upload(remote, &part, span->is_zeros, error));
    span->places |= place;
    whole->is_disturbed = true;
    whole->context->moves++;
    return WEFT_OK;
}

static weft_status update_spans(const view *part, uint64_t place, intent purpose,
                                weft_plugin_error *error)
{
    if (purpose == INTENT_NONE || part->bytes == 0)
        return WEFT_OK;
    storage *whole = part->storage;
    size_t first = cut(whole, part->offset);
    size_t end = cut(whole, part->offset + part->bytes);
    weft_status status = WEFT_OK;
    for (size_t i = first; i < end && status == WEFT_OK && purpose != INTENT_REPLACE; i++)
        status = refresh(whole, i, place, error);
    for (size_t i = first; i < end && status == WEFT_OK && purpose != INTENT_READ; i++) {
        if (whole->spans[i].places != place)
            whole->context->moves++;
        whole->spans[i] = (struct span){whole->spans[i].end, place, .is_zeros = false};
    }
    join_equal_spans(whole);
    return status;
}

/* `where` is NULL for the host's memory. */
static weft_status bring_locked(const view *part, const device *where, intent purpose,
                                weft_binding *binding, weft_plugin_error *error)
{
    storage *whole = part->storage;
    if (!where && !whole->spans) {
        whole->is_host_only = true;
        return WEFT_OK;
    }
    TRY(reserve_spans(whole, error));
    if (!where)
        return update_spans(part, PLACE_HOST, purpose, error);
    if (!copy_find(whole, where->place))
        TRY(copy_create(whole, where, error));
    *binding = (weft_binding){copy_find(whole, where->place)->memory, part->offset, part->bytes};
    return update_spans(part, where->place, purpose, error);
}

weft_status storage_bring(const view *part, const device *where, intent purpose,
                          weft_binding *binding, weft_plugin_error *error)
{
    storage *whole = part->storage;
    bool is_unified = where && where == whole->unified_device;
    *binding = is_unified
                   ? (weft_binding){whole->unified_memory, part->offset, part->bytes}
                   : (weft_binding){(weft_plugin_memory *)view_address(part), 0, part->bytes};
    if (is_unified || (where && where->uses_host_memory))
        where = NULL;
    if (!where && whole->is_host_only)
        return WEFT_OK;
    attempts so_far = {0};
    do {
        pthread_mutex_lock(&whole->lock);
        so_far.status = bring_locked(part, where, purpose, binding, error);
        pthread_mutex_unlock(&whole->lock);
    } while (where && eviction_makes_room(whole->context, where, &so_far, error));
    return so_far.status;
}

journey journey_from(uint64_t places, size_t bytes, uint64_t place)
{
    bool is_fetched = !(places & (place | PLACE_HOST));
    return (journey){
        .fetched = is_fetched ? bytes : 0,
        .from = is_fetched ? places : 0,
        .sent = places & place || place == PLACE_HOST ? 0 : bytes,
        .on_host = places & PLACE_HOST ? bytes : 0,
    };
}

static void add_span(journey *sum, const struct span *span, size_t bytes, uint64_t place)
{
    journey added = journey_from(span->places, bytes, place);
    sum->fetched += added.fetched;
    sum->from |= added.from;
    sum->sent += span->is_zeros ? 0 : added.sent;
    sum->on_host += added.on_host;
}

journey storage_survey(const view *part, uint64_t place)
{
    storage *whole = part->storage;
    journey sum = {0};
    pthread_mutex_lock(&whole->lock);
    if (!whole->spans)
        add_span(&sum, &(struct span){0, PLACE_HOST, !whole->is_host_only}, part->bytes, place);
    size_t start = part->offset, end = part->offset + part->bytes;
    for (size_t i = 0; whole->spans && start < end; i++) {
        size_t stop = whole->spans[i].end < end ? whole->spans[i].end : end;
        if (stop > start) {
            add_span(&sum, &whole->spans[i], stop - start, place);
            start = stop;
        }
    }
    pthread_mutex_unlock(&whole->lock);
    return sum;
}

weft_status storage_evict(storage *whole, const device *where, weft_plugin_error *error)
{
    device_copy *evicted = copy_find(whole, where->place);
    if (!evicted)
        return WEFT_OK;
    for (size_t i = 0; i < whole->span_count; i++) {
        if (whole->spans[i].places == where->place)
            TRY(refresh(whole, i, PLACE_HOST, error));
        whole->spans[i].places &= ~where->place;
    }
    join_equal_spans(whole);
    copy_destroy(evicted);
    whole->context->moves++;
    return WEFT_OK;
}
