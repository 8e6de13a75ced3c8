/* The daemon's hold on one worker process, which is started when it is needed and kept until it
 * fails. One thread at a time may use it. */
#ifndef API_REST_STATE_WORKER_H
#define API_REST_STATE_WORKER_H

#include "api/rest/base/message.h"
#include "api/rest/base/settings.h"

#include <stdatomic.h>

/* What all workers share. */
typedef struct crew {
    const settings *settings;
    atomic_bool is_dismissed; /* Ends every call, now and later. */
    atomic_ulong losses;      /* Workers that crashed or passed a limit. */
} crew;

/* Start it as {crew}. */
typedef struct worker {
    crew *crew;
    platform_peer *process; /* NULL while there is none. */
    json_t *plugins;        /* The list that it was started with. */
} worker;

typedef struct worker_terms {
    json_t *plugins; /* Paths. A worker that has another list, even an equal one, is replaced. */
    double seconds;
    const atomic_bool *is_cancelled;                  /* May be NULL. */
    void (*progress)(void *user, const json_t *news); /* May be NULL. */
    void *user;
} worker_terms;

/* Has the worker do a task. Whatever happens to the worker, this returns soon after the time is up.
 * Free `reply` in any case. */
bool worker_call(worker *self, const message *request, const worker_terms *terms, message *reply,
                 fault *why);

/* The same, for a request and a reply with no parts. Takes the request, which may be NULL if memory
 * ran out. Gives NULL for a failure. */
json_t *worker_ask(worker *self, json_t *request, const worker_terms *terms, fault *why);

/* Whether it is running, and with this very list. */
bool worker_is_warm(const worker *self, const json_t *plugins);

void worker_stop(worker *self);

#endif
