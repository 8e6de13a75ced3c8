/* The worker for tasks that a request waits on: checks, translations and plans. It is apart from
 * those of jobs, so that no job holds these up. Any thread may use it, and each waits its turn. */
#ifndef API_REST_STATE_DESK_H
#define API_REST_STATE_DESK_H

#include "api/rest/base/gate.h"
#include "api/rest/state/inventory.h"

typedef struct desk {
    inventory *inventory; /* Set it before the first call. */
    worker worker;
    gate gate;
    size_t callers;
    bool is_taken;
    json_t *library;
} desk;

void desk_create(desk *self, crew *workers);
void desk_destroy(desk *self);

/* Gives the body of the reply, or NULL. */
json_t *desk_call(desk *self, const message *request, fault *why);

/* The same for a request with no parts. Takes it; it may be NULL if memory ran out. */
json_t *desk_ask(desk *self, json_t *request, fault *why);

/* The library's routines. The list lives as long as the desk. */
const json_t *desk_library(desk *self, fault *why);

/* Stops an idle worker whose plugins are out of date, since it may be holding a device. */
void desk_tidy(desk *self);

#endif
