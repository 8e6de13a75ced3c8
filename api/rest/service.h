/* All the parts of a running daemon, as its routes see them. */
#ifndef API_REST_SERVICE_H
#define API_REST_SERVICE_H

#include "api/rest/state/desk.h"
#include "api/rest/state/scheduler.h"
#include "api/rest/state/sensors.h"
#include "api/rest/state/tokens.h"

typedef struct service {
    const settings *settings;
    double started;
    char host[256];
    char *web_folder;
    atomic_bool is_stopping;
    atomic_uint_least64_t download_bytes; /* In memory now. */
    tokens tokens;
    crew crew;
    desk desk;
    store *store;
    events *events;
    inventory *inventory;
    sensors *sensors;
    scheduler *scheduler;
} service;

/* Close and destroy it in any case. */
bool service_create(service *self, const settings *given, fault *why);

/* Ends all work and all waiting. Requests may still come, and get quick answers. */
void service_close(service *self);

/* No request may be left. */
void service_destroy(service *self);

/* Reloads the tokens, and rescans the plugins. */
void service_reload(service *self);

/* Fails unless the operator allows jobs. */
bool service_check_jobs(const service *self, fault *why);

#endif
