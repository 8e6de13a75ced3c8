/* Queues and events. Every queue is the device's one context, and an event is three queries. */
#include "plugins/directcompute/directcompute.h"

#include "platform/clock.h"

#include <stdlib.h>

struct weft_plugin_event {
    ID3D11Query *end, *stamp;
    ID3D11Query *clock;       /* Gives the stamp's frequency, if the clock kept steady. */
    double recorded, reached; /* By the host's clock. */
    weft_plugin_event *next;  /* Among the spare ones. */
};

weft_status directcompute_queue_create(weft_plugin_device *device, weft_plugin_queue **queue,
                                       weft_plugin_error *error)
{
    *queue = (weft_plugin_queue *)device;
    return directcompute_status(device, S_OK, "create a queue", error);
}

void directcompute_queue_destroy(weft_plugin_device *device, weft_plugin_queue *queue)
{
    (void)device, (void)queue;
}

static void free_event(weft_plugin_event *event)
{
    release_object(event->end);
    release_object(event->stamp);
    release_object(event->clock);
    free(event);
}

static HRESULT create_query(ID3D11Device *device, D3D11_QUERY kind, ID3D11Query **query)
{
    D3D11_QUERY_DESC shape = {.Query = kind};
    return ID3D11Device_CreateQuery(device, &shape, query);
}

/* Under the lock. */
static HRESULT take_event(weft_plugin_device *device, weft_plugin_event **event)
{
    if ((*event = device->spare_events)) {
        device->spare_events = (*event)->next;
        return S_OK;
    }
    weft_plugin_event *made = calloc(1, sizeof *made);
    if (!made)
        return E_OUTOFMEMORY;
    HRESULT result = create_query(device->handle, D3D11_QUERY_EVENT, &made->end);
    if (SUCCEEDED(result))
        result = create_query(device->handle, D3D11_QUERY_TIMESTAMP, &made->stamp);
    if (SUCCEEDED(result))
        result = create_query(device->handle, D3D11_QUERY_TIMESTAMP_DISJOINT, &made->clock);
    if (SUCCEEDED(result))
        *event = made;
    else
        free_event(made);
    return result;
}

/* After a failure the commands need not be stopped: Direct3D keeps what they use until they end. */
weft_status directcompute_event_record(weft_plugin_device *device, weft_plugin_queue *queue,
                                       weft_plugin_event **event, weft_plugin_error *error)
{
    (void)queue;
    ID3D11DeviceContext *context = device->context;
    weft_plugin_event *made = NULL;
    AcquireSRWLockExclusive(&device->lock);
    HRESULT result = take_event(device, &made);
    if (made) {
        made->recorded = platform_seconds();
        ID3D11DeviceContext_Begin(context, (ID3D11Asynchronous *)made->clock);
        ID3D11DeviceContext_End(context, (ID3D11Asynchronous *)made->stamp);
        ID3D11DeviceContext_End(context, (ID3D11Asynchronous *)made->clock);
        ID3D11DeviceContext_End(context, (ID3D11Asynchronous *)made->end);
        ID3D11DeviceContext_Flush(context);
    }
    ReleaseSRWLockExclusive(&device->lock);
    *event = made;
    return made ? WEFT_OK : directcompute_status(device, result, "record an event", error);
}

typedef struct question {
    ID3D11Query *query;
    void *answer;
    UINT bytes;
} question;

static HRESULT ask(ID3D11DeviceContext *context, void *subject)
{
    const question *asked = subject;
    return ID3D11DeviceContext_GetData(context, (ID3D11Asynchronous *)asked->query, asked->answer,
                                       asked->bytes, 0);
}

weft_status directcompute_event_poll(weft_plugin_device *device, weft_plugin_event *event,
                                     bool wait, bool *done, weft_plugin_error *error)
{
    HRESULT result = directcompute_poll(device, ask, &(question){.query = event->end}, wait);
    *done = result == S_OK;
    if (*done && event->reached < event->recorded)
        event->reached = platform_seconds();
    return directcompute_status(device, result, "finish the work", error);
}

typedef struct stamp {
    UINT64 ticks;
    D3D11_QUERY_DATA_TIMESTAMP_DISJOINT clock;
} stamp;

static HRESULT read_stamp(weft_plugin_device *device, const weft_plugin_event *event, stamp *read)
{
    question ticks = {event->stamp, &read->ticks, sizeof read->ticks};
    question clock = {event->clock, &read->clock, sizeof read->clock};
    HRESULT result = directcompute_poll(device, ask, &clock, true);
    return FAILED(result) ? result : directcompute_poll(device, ask, &ticks, true);
}

/* A GPU's clock may jump, as when a laptop is unplugged. Then the host's time stands in, from the
 * record of the start until it saw the end, which is longer. */
weft_status directcompute_event_elapsed(weft_plugin_device *device, weft_plugin_event *start,
                                        weft_plugin_event *end, double *seconds,
                                        weft_plugin_error *error)
{
    stamp first = {0}, last = {0};
    HRESULT result = read_stamp(device, start, &first);
    if (SUCCEEDED(result))
        result = read_stamp(device, end, &last);
    bool is_steady = !first.clock.Disjoint && !last.clock.Disjoint && last.clock.Frequency &&
                     first.clock.Frequency == last.clock.Frequency && first.ticks <= last.ticks;
    *seconds = is_steady ? (double)(last.ticks - first.ticks) / (double)last.clock.Frequency
                         : end->reached - start->recorded;
    return directcompute_status(device, result, "time the work", error);
}

void directcompute_event_destroy(weft_plugin_device *device, weft_plugin_event *event)
{
    AcquireSRWLockExclusive(&device->lock);
    event->next = device->spare_events;
    device->spare_events = event;
    ReleaseSRWLockExclusive(&device->lock);
}

void directcompute_free_spare_events(weft_plugin_device *device)
{
    for (weft_plugin_event *event; (event = device->spare_events); free_event(event))
        device->spare_events = event->next;
}
