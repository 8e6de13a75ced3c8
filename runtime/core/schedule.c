/* Decides when each command runs, and on which thread.
 *
 * Each storage lists the uses of unfinished commands in the order of submission. A command is ready
 * when it is next in its queue and no earlier use from elsewhere conflicts with one of its own.
 * Lanes count as one queue for that. Commands only ever wait for earlier ones, so there is no
 * cycle.
 *
 * No thread owns a queue. Whoever wants a command done calls advance(), which does the next thing
 * that this takes, on whichever queue. So waiting for an idle queue runs the command on the spot,
 * and a queue's worker is only a waiter that stands in while the application goes on.
 *
 * The static functions are called under the context's lock. Some let go of it for a while. */
#include "core/command.h"
#include "platform/clock.h"
#include "platform/modules.h"
#include "platform/threads.h"

#include <fenv.h>
#include <math.h>
#include <stdlib.h>

/* Past this, submitting waits, which bounds a queue's memory and the length of each list of uses.
 */
enum { MAX_QUEUED_COMMANDS = 1024 };

static bool conflict(const use *a, const use *b)
{
    return a->access && b->access && ((a->access | b->access) & WEFT_ACCESS_WRITE) &&
           uses_overlap(a, b);
}

static command *oldest(const weft_queue *queue)
{
    return list_is_empty(&queue->commands) ? NULL
                                           : CONTAINER_OF(queue->commands.next, command, link);
}

/* An earlier command from elsewhere that must finish first, or NULL. */
static command *find_blocker(const command *blocked)
{
    for (weft_queue *lane = blocked->queue ? blocked->queue->front->lanes : NULL; lane;
         lane = lane->next_lane) {
        command *first = lane != blocked->queue ? oldest(lane) : NULL;
        if (first && first->number < blocked->number)
            return first;
    }
    for (size_t i = 0; i < blocked->use_count; i++) {
        const use *own = &blocked->uses[i];
        for (list *link = own->view.storage->uses.next; link != &own->link; link = link->next) {
            const use *other = CONTAINER_OF(link, use, link);
            if ((!blocked->queue || other->command->queue != blocked->queue) &&
                conflict(own, other))
                return other->command;
        }
    }
    return NULL;
}

static weft_status check_uses(const command *candidate)
{
    for (size_t i = 0; i < candidate->use_count; i++) {
        const use *own = &candidate->uses[i];
        const storage *whole = own->view.storage;
        if (whole->is_withdrawn)
            return FAIL_WITHDRAWN();
        for (list *link = whole->mappings.next; link != &whole->mappings; link = link->next)
            if (conflict(own, CONTAINER_OF(link, use, link)))
                return FAIL(WEFT_ERROR_STATE, "a buffer that the command %s is mapped: unmap it",
                            own->access & WEFT_ACCESS_WRITE ? "writes" : "reads");
    }
    return WEFT_OK;
}

static void add_uses(weft_context *context, command *added)
{
    added->number = ++context->command_count;
    added->status = WEFT_OK;
    for (size_t i = 0; i < added->use_count; i++) {
        added->uses[i].command = added;
        added->uses[i].view.storage->last_use = added->number;
        list_append(&added->uses[i].view.storage->uses, &added->uses[i].link);
    }
}

static void remove_uses(weft_context *context, command *over)
{
    for (size_t i = 0; i < over->use_count; i++)
        list_remove(&over->uses[i].link);
    over->state = COMMAND_DONE;
    pthread_cond_broadcast(&context->progress);
}

static void enqueue(weft_context *context, command *added)
{
    weft_queue *queue = added->queue;
    add_uses(context, added);
    added->state = COMMAND_PENDING;
    list_append(&queue->commands, &added->link);
    queue->command_count++;
    if (!queue->first_pending)
        queue->first_pending = added;
    bool is_watched = queue->watch && pthread_equal(queue->watch->thread, pthread_self());
    added->watch = is_watched ? queue->watch : NULL;
    added->is_timed = is_watched || (added->is_clone && added->is_timed);
    if (is_watched)
        added->watch->holds++;
}

static void add_time(const command *over)
{
    if (!over->watch)
        return;
    over->watch->seconds += over->status == WEFT_OK ? over->event.info.run_seconds : NAN;
    over->watch->holds--;
}

/* The command and its queue may be gone when this returns. */
static void finish(weft_context *context, command *over)
{
    list_remove(&over->link);
    over->queue->command_count--;
    add_time(over);
    if (!list_is_empty(&context->failures))
        failure_inherit(context, over);
    remove_uses(context, over);
    if (!over->is_clone)
        return;
    if (over->status != WEFT_OK)
        failure_record(context, over);
    pthread_mutex_unlock(&context->lock);
    command_drop_resources(over);
    command_release(over);
    pthread_mutex_lock(&context->lock);
}

static void run_first_pending(weft_context *context, weft_queue *queue)
{
    command *ready = queue->first_pending;
    list *next = ready->link.next;
    queue->first_pending = next == &queue->commands ? NULL : CONTAINER_OF(next, command, link);
    queue->is_running = true;
    ready->state = COMMAND_RUNNING;
    pthread_mutex_unlock(&context->lock);
    command_execute(ready);
    pthread_mutex_lock(&context->lock);
    queue->is_running = false;
    if (!ready->end && ready == oldest(queue)) {
        finish(context, ready);
    } else {
        ready->state = COMMAND_ISSUED;
        pthread_cond_broadcast(&context->progress);
    }
}

/* Finishes the queue's oldest command if the plugin is done with it, and says whether it did. */
static bool poll_oldest(weft_context *context, weft_queue *queue, bool wait)
{
    command *issued = oldest(queue);
    if (!issued || issued->state != COMMAND_ISSUED || queue->is_polling)
        return false;
    queue->is_polling = true;
    pthread_mutex_unlock(&context->lock);
    bool over = command_poll(issued, wait);
    pthread_mutex_lock(&context->lock);
    queue->is_polling = false;
    if (over)
        finish(context, issued);
    else
        pthread_cond_broadcast(&context->progress);
    return over;
}

/* Takes one step towards the end of an unfinished command, or waits while another thread does. */
static void advance(weft_context *context, const command *wanted)
{
    while (wanted->state == COMMAND_PENDING && !wanted->queue->is_running) {
        const command *blocker = find_blocker(wanted->queue->first_pending);
        if (!blocker) {
            run_first_pending(context, wanted->queue);
            return;
        }
        wanted = blocker;
    }
    if (wanted->state == COMMAND_ISSUED && !wanted->queue->is_polling)
        poll_oldest(context, wanted->queue, true);
    else
        pthread_cond_wait(&context->progress, &context->lock);
}

void schedule_advance(weft_context *context, const command *wanted)
{
    advance(context, wanted);
}

static weft_status await(weft_context *context, command *wanted)
{
    while (wanted->state != COMMAND_DONE)
        advance(context, wanted);
    return failure_report(context, wanted);
}

static void *work(void *data)
{
    weft_queue *queue = data;
    weft_context *context = queue->handle.context;
    fesetenv(FE_DFL_ENV); /* A thread inherits the rounding mode of the one that started it. */
    pthread_mutex_lock(&context->lock);
    while (!queue->is_closing) {
        if (queue->first_pending)
            advance(context, queue->first_pending);
        else
            pthread_cond_wait(&queue->wake, &context->lock);
    }
    pthread_mutex_unlock(&context->lock);
    return NULL;
}

/* Takes back the newest command of a queue, before the lock was let go. */
static void withdraw(weft_context *context, command *newest)
{
    list_remove(&newest->link);
    newest->queue->command_count--;
    newest->status = WEFT_ERROR_MEMORY;
    add_time(newest);
    if (newest->queue->first_pending == newest)
        newest->queue->first_pending = NULL;
    remove_uses(context, newest);
}

static weft_status submit(weft_context *context, command *clone, bool is_quick)
{
    weft_queue *queue = clone->queue;
    while (poll_oldest(context, queue, false))
        continue;
    while (queue->command_count >= MAX_QUEUED_COMMANDS)
        advance(context, oldest(queue));
    TRY(check_uses(clone));
    enqueue(context, clone);
    if (is_quick && queue->first_pending == clone && !queue->is_running && !find_blocker(clone)) {
        run_first_pending(context, queue);
        return WEFT_OK;
    }
    queue->has_worker = queue->has_worker || platform_start_thread(&queue->worker, work, queue);
    if (!queue->has_worker) {
        withdraw(context, clone);
        return FAIL(WEFT_ERROR_MEMORY, "cannot start a thread for the queue");
    }
    pthread_cond_signal(&queue->wake);
    return WEFT_OK;
}

static command *command_of(weft_event *event)
{
    return CONTAINER_OF(event, command, event);
}

static void close_event(handle *closed)
{
    command_release(command_of((weft_event *)closed));
}

weft_status schedule_submit(const command *model, weft_event **event)
{
    weft_context *context = model->queue->handle.context;
    command *clone = command_clone(model);
    if (!clone)
        return FAIL_MEMORY();
    if (event) {
        clone->owners = 2;
        clone->is_timed = true;
        clone->submitted = platform_seconds();
        clone->event.info.size = sizeof clone->event.info;
        clone->event.info.device = &model->queue->choice.device->info;
    }
    bool is_quick = command_is_quick(clone);
    pthread_mutex_lock(&context->lock);
    weft_status status = submit(context, clone, is_quick);
    pthread_mutex_unlock(&context->lock);
    if (status != WEFT_OK) {
        command_drop_resources(clone);
        free(clone);
    } else if (event) {
        *event = &clone->event;
        handle_open(&clone->event.handle, context, close_event);
    }
    return status;
}

static void drop_message(command *lent)
{
    if (lent->message) {
        free(lent->message);
        lent->message = NULL;
    }
}

weft_status schedule_run(command *lent)
{
    weft_context *context = lent->queue->handle.context;
    pthread_mutex_lock(&context->lock);
    weft_status status = check_uses(lent);
    if (status == WEFT_OK) {
        enqueue(context, lent);
        status = await(context, lent);
    }
    pthread_mutex_unlock(&context->lock);
    drop_message(lent);
    return status;
}

weft_status schedule_lend(command *lent)
{
    weft_context *context = lent->queue->handle.context;
    bool is_quick = command_is_quick(lent);
    pthread_mutex_lock(&context->lock);
    weft_status status = submit(context, lent, is_quick);
    pthread_mutex_unlock(&context->lock);
    return status;
}

weft_status schedule_reclaim(command *lent)
{
    weft_context *context = lent->queue->handle.context;
    pthread_mutex_lock(&context->lock);
    weft_status status = await(context, lent);
    pthread_mutex_unlock(&context->lock);
    drop_message(lent);
    return status;
}

bool schedule_begin_access(weft_context *context, command *access)
{
    pthread_mutex_lock(&context->lock);
    bool is_withdrawn = access->uses[0].view.storage->is_withdrawn;
    access->uses[0].view.storage->is_disturbed = true;
    add_uses(context, access);
    access->state = COMMAND_RUNNING;
    for (const command *blocker; (blocker = find_blocker(access));)
        advance(context, blocker);
    pthread_mutex_unlock(&context->lock);
    return !is_withdrawn;
}

void schedule_end_access(weft_context *context, command *access)
{
    pthread_mutex_lock(&context->lock);
    remove_uses(context, access);
    pthread_mutex_unlock(&context->lock);
    drop_message(access);
}

static void drain(weft_context *context, const weft_queue *queue, uint64_t last)
{
    for (const command *next; (next = oldest(queue)) && next->number <= last;)
        advance(context, next);
}

void schedule_drain(weft_queue *queue)
{
    weft_context *context = queue->handle.context;
    pthread_mutex_lock(&context->lock);
    uint64_t last = context->command_count;
    drain(context, queue, last);
    for (const weft_queue *lane = queue->lanes; lane; lane = lane->next_lane)
        drain(context, lane, last);
    pthread_mutex_unlock(&context->lock);
}

void schedule_watch(weft_queue *queue, stopwatch *watch)
{
    pthread_mutex_lock(&queue->handle.context->lock);
    queue->watch = queue->watch ? queue->watch : watch;
    pthread_mutex_unlock(&queue->handle.context->lock);
}

void schedule_unwatch(weft_queue *queue, const stopwatch *watch)
{
    pthread_mutex_lock(&queue->handle.context->lock);
    queue->watch = queue->watch == watch ? NULL : queue->watch;
    pthread_mutex_unlock(&queue->handle.context->lock);
}

/* The places where the unfinished commands leave all of a view, as far as they tell. Sets
 * `is_written` if it is then nowhere else. */
static uint64_t find_future_places(const view *part, bool *is_written)
{
    const storage *whole = part->storage;
    uint64_t places = 0;
    for (list *link = whole->uses.previous; link != &whole->uses && !*is_written;
         link = link->previous) {
        const use *each = CONTAINER_OF(link, use, link);
        if (!each->access || each->view.offset > part->offset ||
            each->view.offset + each->view.bytes < part->offset + part->bytes)
            continue;
        const device *where = each->command->queue ? each->command->queue->choice.device : NULL;
        places |= where && where != whole->unified_device ? where->place : PLACE_HOST;
        *is_written = each->access & WEFT_ACCESS_WRITE;
    }
    return places;
}

journey schedule_survey(const view *part, uint64_t place)
{
    weft_context *context = part->storage->context;
    bool is_written = false;
    pthread_mutex_lock(&context->lock);
    uint64_t places = find_future_places(part, &is_written);
    pthread_mutex_unlock(&context->lock);
    if (!is_written && !(places & place))
        return storage_survey(part, place);
    return journey_from(places, part->bytes, place);
}

void schedule_stop(weft_queue *queue)
{
    weft_context *context = queue->handle.context;
    pthread_mutex_lock(&context->lock);
    failures_disown(queue);
    queue->is_closing = true;
    pthread_cond_signal(&queue->wake);
    pthread_mutex_unlock(&context->lock);
    if (queue->has_worker)
        pthread_join(queue->worker, NULL);
}

weft_status weft_event_wait(weft_event *event, const weft_event_info **info)
{
    if (info)
        *info = NULL;
    REQUIRE_HANDLE(event);
    weft_context *context = event->handle.context;
    pthread_mutex_lock(&context->lock);
    weft_status status = await(context, command_of(event));
    pthread_mutex_unlock(&context->lock);
    if (info && status == WEFT_OK)
        *info = &event->info;
    return status;
}

bool weft_event_is_done(weft_event *event)
{
    if (!event || event->handle.context->generation != platform_generation())
        return true;
    weft_context *context = event->handle.context;
    const command *asked = command_of(event);
    pthread_mutex_lock(&context->lock);
    while (asked->state == COMMAND_ISSUED && poll_oldest(context, asked->queue, false))
        continue;
    bool done = asked->state == COMMAND_DONE;
    pthread_mutex_unlock(&context->lock);
    return done;
}

void weft_event_destroy(weft_event *event)
{
    handle_close((handle *)event);
}
