/* Makes room on a device that is full.
 *
 * The copy that has gone unused for longest goes first. If all are in use, waiting for a command
 * that the device already has will leave some idle. A command that is still being carried out is
 * never waited for, since it may be looking for room too. */
#include "core/command.h"

/* Under the context's lock: a command that has been given the storage's copy on `where`, or NULL.
 */
static const command *find_user(const storage *whole, const device *where)
{
    for (list *link = whole->uses.next; link != &whole->uses; link = link->next) {
        const command *user = CONTAINER_OF(link, use, link)->command;
        if (user->state != COMMAND_PENDING && user->queue && user->queue->choice.device == where)
            return user;
    }
    return NULL;
}

/* Memory that the application has taken back must not be written. */
static bool is_idle(const storage *whole, const device *where)
{
    return whole->last_use && !whole->is_withdrawn && !find_user(whole, where);
}

typedef struct survey {
    storage *victim;
    const command *issued;
} survey;

static survey look_at_copies(weft_context *context, const device *where)
{
    survey found = {0};
    for (list *link = context->copies.next; link != &context->copies; link = link->next) {
        const device_copy *each = CONTAINER_OF(link, device_copy, link);
        storage *whole = each->storage;
        if (each->device != where)
            continue;
        const command *user = find_user(whole, where);
        if (user && user->state == COMMAND_ISSUED)
            found.issued = user;
        if (is_idle(whole, where) && (!found.victim || whole->last_use < found.victim->last_use))
            found.victim = whole;
    }
    return found;
}

/* A command that starts after the check waits for the storage's lock, and makes a new copy. */
static weft_status evict_if_idle(storage *whole, const device *where, weft_plugin_error *error)
{
    pthread_mutex_lock(&whole->lock);
    pthread_mutex_lock(&whole->context->lock);
    bool idle = is_idle(whole, where);
    pthread_mutex_unlock(&whole->context->lock);
    weft_status status = idle ? storage_evict(whole, where, error) : WEFT_OK;
    pthread_mutex_unlock(&whole->lock);
    return status;
}

bool eviction_makes_room(weft_context *context, const device *where, attempts *made,
                         weft_plugin_error *error)
{
    if (made->status != WEFT_ERROR_MEMORY)
        return false;
    pthread_mutex_lock(&context->lock);
    survey found = look_at_copies(context, where);
    /* Another thread may have made room since the attempt. */
    bool has_changed = made->copies_freed != context->copies_freed;
    made->copies_freed = context->copies_freed;
    /* A victim with no owner left is being freed by another thread, which also makes room. */
    bool is_held = found.victim && reference_add_if_alive(&found.victim->owners);
    if (!found.victim && found.issued)
        schedule_advance(context, found.issued);
    pthread_mutex_unlock(&context->lock);
    if (!is_held)
        return found.victim || found.issued || has_changed;
    weft_status outcome = evict_if_idle(found.victim, where, error);
    storage_release(found.victim);
    if (outcome != WEFT_OK)
        made->status = outcome;
    return outcome == WEFT_OK;
}
