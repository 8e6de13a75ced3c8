/* Finds a request's operation in the OpenAPI document, which is the only list of the routes. */
#ifndef API_REST_HTTP_ROUTER_H
#define API_REST_HTTP_ROUTER_H

#include "api/rest/http/exchange.h"

typedef struct route {
    const char *operation; /* Its operationId. */
    route_function *function;
    const char *kind; /* For a function that serves several kinds of item or run. */
    bool needs_jobs;
} route;

/* The program defines them, and ends the list with a zeroed one. */
extern const route routes[];

typedef struct operation {
    const char *path; /* "/api/v1/jobs/{id}" */
    const char *method;
    const route *route;
    json_t *description;
    bool is_public;
    bool takes_body;
    json_t *body_schema; /* NULL unless the body is JSON. */
} operation;

/* It never changes. */
typedef struct router {
    json_t *document;
    operation *operations;
    size_t count;
} router;

/* Fails if an operation has no function. Destroy it in any case. */
bool router_create(router *self, fault *why);
void router_destroy(router *self);

/* Gives NULL if there is none. `allowed` then lists the path's methods, or is "". */
const operation *router_find(const router *self, const char *method, const char *path,
                             char allowed[static 40]);

/* Fills the call's parameters from its path, and from `query`, whose values are decoded texts. */
bool router_read_parameters(const router *self, const operation *found, json_t *query,
                            exchange *call, fault *why);

/* Undoes percent-encoding. Gives NULL unless the result is UTF-8 with no zero byte. */
json_t *router_decode(const char *text, size_t bytes);

#endif
