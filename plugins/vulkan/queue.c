/* Queues and events: decides when a batch is submitted.
 *
 * Commands gather in the open batch, and an event makes it due. A batch that is due is submitted at
 * once, unless the device already has two of this queue's to work on. Then it gathers more until
 * one of those ends, which the queue's feeder thread waits for. So a lone command starts at once,
 * and a stream of them costs a submit for each batch. An event is reached when its batch ends.
 *
 * The static functions are called under the queue's lock. wait_for_oldest() lets go of it. */
#include "queue.h"

#include "platform/clock.h"
#include "platform/threads.h"
#include "slots.h"

#include <stdlib.h>

/* The second bounds a queue's memory when one launch is split into very many dispatches. */
enum { ENOUGH_RUNNING = 2, MAX_RUNNING = 32 };

struct weft_plugin_queue {
    weft_plugin_device *device;
    pthread_mutex_t lock;
    vulkan_batch *open;
    bool is_due;
    vulkan_batch *oldest, *newest; /* Those that are running. */
    uint32_t running_count;
    vulkan_batch *spares;

    /* Commands since the last event, and why some of them never ran. The next event reports it. */
    bool has_unmarked_commands;
    VkResult unreported;

    pthread_t feeder;
    pthread_cond_t wake;
    bool has_feeder, is_closing;
};

/* A batch is owned by its events, by its waiters, and by the queue until it ends. */
struct weft_plugin_event {
    weft_plugin_queue *queue;
    vulkan_batch *batch;
    uint32_t mark;
};

static void release(weft_plugin_queue *queue, vulkan_batch *batch)
{
    if (--batch->owners == 0) {
        batch->next = queue->spares;
        queue->spares = batch;
    }
}

static void end_oldest(weft_plugin_queue *queue, VkResult result)
{
    vulkan_batch *batch = queue->oldest;
    queue->oldest = batch->next;
    queue->running_count--;
    batch->result = result;
    batch->ended_at = platform_seconds();
    release(queue, batch);
}

static void collect_ended(weft_plugin_queue *queue)
{
    while (queue->oldest) {
        VkResult result = vulkan_submission_poll(queue->device, &queue->oldest->submission, false);
        if (result == VK_NOT_READY)
            return;
        end_oldest(queue, result);
    }
}

static void wait_for_oldest(weft_plugin_queue *queue)
{
    vulkan_batch *batch = queue->oldest;
    batch->owners++;
    pthread_mutex_unlock(&queue->lock);
    VkResult result = vulkan_submission_poll(queue->device, &batch->submission, true);
    pthread_mutex_lock(&queue->lock);
    if (queue->oldest == batch)
        end_oldest(queue, result);
    release(queue, batch);
}

static void submit_open(weft_plugin_queue *queue)
{
    vulkan_batch *batch = queue->open;
    queue->open = NULL;
    queue->is_due = false;
    batch->submitted_at = platform_seconds();
    VkResult result = vulkan_submission_submit(queue->device, &batch->submission);
    if (vulkan_notice(queue->device, result) != VK_SUCCESS) {
        batch->result = result;
        if (queue->has_unmarked_commands)
            queue->unreported = result;
        release(queue, batch);
        return;
    }
    batch->next = NULL;
    *(queue->oldest ? &queue->newest->next : &queue->oldest) = batch;
    queue->newest = batch;
    queue->running_count++;
}

/* The runtime frees what earlier commands use when it hears of a failure, so they must end first.
 */
static void drain(weft_plugin_queue *queue)
{
    if (queue->open)
        submit_open(queue);
    while (queue->oldest)
        wait_for_oldest(queue);
}

static void *feed(void *argument)
{
    weft_plugin_queue *queue = argument;
    pthread_mutex_lock(&queue->lock);
    while (!queue->is_closing) {
        if (!queue->is_due)
            pthread_cond_wait(&queue->wake, &queue->lock);
        else if (queue->running_count >= ENOUGH_RUNNING)
            wait_for_oldest(queue);
        else
            submit_open(queue);
    }
    pthread_mutex_unlock(&queue->lock);
    return NULL;
}

static void make_due(weft_plugin_queue *queue)
{
    if (queue->is_due)
        return;
    collect_ended(queue);
    bool gathers =
        queue->running_count >= ENOUGH_RUNNING && vulkan_has(queue->device, ABILITY_BATCHING);
    if (gathers && !queue->has_feeder)
        queue->has_feeder = platform_start_thread(&queue->feeder, feed, queue);
    if (gathers && queue->has_feeder) {
        queue->is_due = true;
        pthread_cond_signal(&queue->wake);
    } else {
        submit_open(queue);
    }
}

/* Leaves a batch open that has room for `load`. */
static VkResult make_room(weft_plugin_queue *queue, const vulkan_load *load)
{
    VULKAN_TRY(vulkan_health(queue->device));
    if (queue->open && !vulkan_batch_has_room(queue->open, load))
        submit_open(queue);
    if (queue->open)
        return VK_SUCCESS;
    if (!queue->spares)
        collect_ended(queue);
    while (queue->running_count >= MAX_RUNNING)
        wait_for_oldest(queue);
    if (!queue->spares)
        queue->spares = calloc(1, sizeof *queue->spares);
    vulkan_batch *batch = queue->spares;
    if (!batch)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    VULKAN_TRY(vulkan_batch_begin(queue->device, batch));
    queue->spares = batch->next;
    batch->owners = 1;
    batch->result = VK_NOT_READY;
    queue->open = batch;
    return VK_SUCCESS;
}

VkResult vulkan_queue_add(weft_plugin_queue *queue, vulkan_load load, vulkan_recorder *record,
                          const void *command)
{
    load.commands = 1;
    pthread_mutex_lock(&queue->lock);
    VkResult result = make_room(queue, &load);
    if (result == VK_SUCCESS) {
        vulkan_batch *batch = queue->open;
        vulkan_submission_order(queue->device, &batch->submission);
        result = record(queue->device, batch, command);
        batch->load.commands++;
        batch->load.work += load.work;
        queue->has_unmarked_commands = true;
    }
    pthread_mutex_unlock(&queue->lock);
    return result;
}

weft_status vulkan_queue_create(weft_plugin_device *device, weft_plugin_queue **result,
                                weft_plugin_error *error)
{
    weft_plugin_queue *queue = malloc(sizeof *queue);
    if (!queue)
        return vulkan_fail(error, VK_ERROR_OUT_OF_HOST_MEMORY, "create a queue");
    *queue = (weft_plugin_queue){
        .device = device, .lock = PTHREAD_MUTEX_INITIALIZER, .wake = PTHREAD_COND_INITIALIZER};
    *result = queue;
    return WEFT_OK;
}

void vulkan_queue_destroy(weft_plugin_device *device, weft_plugin_queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    drain(queue);
    queue->is_closing = true;
    pthread_cond_signal(&queue->wake);
    pthread_mutex_unlock(&queue->lock);
    if (queue->has_feeder)
        pthread_join(queue->feeder, NULL);
    while (queue->spares) {
        vulkan_batch *batch = queue->spares;
        queue->spares = batch->next;
        vulkan_batch_destroy(device, batch);
        free(batch);
    }
    pthread_cond_destroy(&queue->wake);
    pthread_mutex_destroy(&queue->lock);
    free(queue);
}

/* A mark with no command before it waits for one, so that a command shares a batch with the marks
 * that time it. */
static VkResult add_event(weft_plugin_queue *queue, weft_plugin_event *event)
{
    VULKAN_TRY(make_room(queue, &(vulkan_load){.events = 1}));
    VULKAN_TRY(queue->unreported);
    vulkan_batch *batch = queue->open;
    *event = (weft_plugin_event){queue, batch, vulkan_batch_add_mark(queue->device, batch)};
    batch->owners++;
    queue->has_unmarked_commands = false;
    if (batch->load.commands)
        make_due(queue);
    return VK_SUCCESS;
}

weft_status vulkan_event_record(weft_plugin_device *device, weft_plugin_queue *queue,
                                weft_plugin_event **result, weft_plugin_error *error)
{
    weft_plugin_event *event = malloc(sizeof *event);
    pthread_mutex_lock(&queue->lock);
    VkResult added = event ? add_event(queue, event) : VK_ERROR_OUT_OF_HOST_MEMORY;
    if (added == VK_SUCCESS) {
        *result = event;
    } else {
        free(event);
        drain(queue);
        queue->has_unmarked_commands = false;
        queue->unreported = VK_SUCCESS;
    }
    pthread_mutex_unlock(&queue->lock);
    return VULKAN_STATUS(device, error, added, "start a command");
}

static VkResult poll_batch(weft_plugin_queue *queue, const vulkan_batch *batch, bool wait)
{
    if (batch == queue->open && wait)
        submit_open(queue);
    else if (batch == queue->open)
        make_due(queue);
    else if (batch->result == VK_NOT_READY && !wait)
        collect_ended(queue);
    while (wait && batch->result == VK_NOT_READY)
        wait_for_oldest(queue);
    if (batch->result != VK_SUCCESS && batch->result != VK_NOT_READY)
        drain(queue);
    return batch->result;
}

weft_status vulkan_event_poll(weft_plugin_device *device, weft_plugin_event *event, bool wait,
                              bool *done, weft_plugin_error *error)
{
    pthread_mutex_lock(&event->queue->lock);
    VkResult result = poll_batch(event->queue, event->batch, wait);
    pthread_mutex_unlock(&event->queue->lock);
    *done = result == VK_SUCCESS;
    return result == VK_NOT_READY ? WEFT_OK
                                  : VULKAN_STATUS(device, error, result, "finish a command");
}

static VkResult measure(weft_plugin_device *device, const weft_plugin_event *start,
                        const weft_plugin_event *end, double *seconds)
{
    /* The runtime asks once the end is reached, and the start's batch may have failed unseen. */
    VULKAN_TRY(start->batch->result);
    if (!vulkan_has(device, ABILITY_TIMESTAMPS)) {
        *seconds = end->batch->ended_at - start->batch->submitted_at;
        return VK_SUCCESS;
    }
    uint64_t first, last;
    VULKAN_TRY(vulkan_batch_read_mark(device, start->batch, start->mark, &first));
    VULKAN_TRY(vulkan_batch_read_mark(device, end->batch, end->mark, &last));
    /* The clock may have wrapped between the two. */
    uint64_t ticks = (last - first) & (UINT64_MAX >> (64 - device->adapter->timestamp_bits));
    *seconds = (double)ticks * device->adapter->properties.limits.timestampPeriod * 1e-9;
    return VK_SUCCESS;
}

weft_status vulkan_event_elapsed(weft_plugin_device *device, weft_plugin_event *start,
                                 weft_plugin_event *end, double *seconds, weft_plugin_error *error)
{
    VkResult result = measure(device, start, end, seconds);
    return VULKAN_STATUS(device, error, result, "time a command");
}

void vulkan_event_destroy(weft_plugin_device *device, weft_plugin_event *event)
{
    (void)device;
    pthread_mutex_lock(&event->queue->lock);
    release(event->queue, event->batch);
    pthread_mutex_unlock(&event->queue->lock);
    free(event);
}
