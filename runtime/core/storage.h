/* The bytes behind a buffer and its slices: a copy on the host, one on each device that has used
 * them, and a record of which copies are current where. */
#ifndef WEFT_CORE_STORAGE_H
#define WEFT_CORE_STORAGE_H

#include "core/device.h"

typedef struct storage {
    references owners;
    uint64_t id; /* Never used again in this context. */
    char *host;
    size_t bytes;
    bool is_wrapped;

    /* Under the context's lock. */
    list uses;         /* Of unfinished commands, oldest first. */
    list mappings;     /* Of buffers that are mapped. */
    bool is_withdrawn; /* The application has taken its wrapped memory back. */

    /* Until a device has a copy, the host's is current and the rest is unused. */
    atomic_bool has_copies;
    pthread_mutex_t lock;
    struct copy *copies;
    struct span *spans;
    size_t span_count, span_capacity;
} storage;

typedef struct view {
    storage *storage;
    size_t offset, bytes;
} view;

static inline char *view_address(const view *part)
{
    return part->storage->host + part->offset;
}

static inline bool ranges_overlap(uintptr_t a, size_t a_bytes, uintptr_t b, size_t b_bytes)
{
    return a_bytes && b_bytes && a < b + b_bytes && b < a + a_bytes;
}

/* Compares addresses, so that it also sees memory that was wrapped twice. */
static inline bool views_overlap(const view *a, const view *b)
{
    return ranges_overlap((uintptr_t)view_address(a), a->bytes, (uintptr_t)view_address(b),
                          b->bytes);
}

/* How far before a view its binding starts in a dispatch. */
static inline uint64_t view_displacement(const view *part, const device *where)
{
    uint64_t alignment = where->target.binding_alignment;
    return alignment && part->bytes ? part->offset % alignment : 0;
}

/* Wraps `memory`, or makes zeros if that is NULL. Gives NULL if memory ran out. */
storage *storage_create(weft_context *context, void *memory, size_t bytes);

/* Accepts NULL. */
void storage_release(storage *released);

typedef enum intent {
    INTENT_NONE = WEFT_ACCESS_NONE,
    INTENT_READ = WEFT_ACCESS_READ,
    INTENT_CHANGE = WEFT_ACCESS_READ_WRITE,
    INTENT_REPLACE /* Every byte will be written, so the old ones need not move. */
} intent;

/* A write may leave some bytes as they were. */
static inline intent intent_of(weft_access access)
{
    return access & WEFT_ACCESS_WRITE ? INTENT_CHANGE : (intent)access;
}

/* Makes a view current in the memory of `where`, or on the host if that is NULL, and says where it
 * is. No command that conflicts with this may be unfinished, other than on the same device. */
weft_status storage_bring(const view *part, const device *where, intent purpose,
                          weft_binding *binding, weft_plugin_error *error);

#endif
