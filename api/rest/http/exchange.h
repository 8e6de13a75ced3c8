/* One request and its answer, as a route sees them. */
#ifndef API_REST_HTTP_EXCHANGE_H
#define API_REST_HTTP_EXCHANGE_H

#include "api/formats/format.h"
#include "api/rest/service.h"

struct MHD_Response;

typedef struct exchange {
    service *service;
    role role;
    const char *kind;   /* Of the items or runs that the route is about. */
    const char *path;   /* As it was sent. */
    const char *accept; /* The header, or "". */
    /* These two are as the OpenAPI document says. Parameters have their defaults. */
    json_t *parameters;
    json_t *body;
    encoded upload; /* A body that is not JSON. */

    unsigned status;
    struct MHD_Response *response;
} exchange;

/* Sets the answer, or else the fault. It runs on its connection's own thread, so it may wait. */
typedef bool route_function(exchange *call, fault *why);

/* Each takes what it is given, which is NULL if memory ran out. */
bool answer_json(exchange *call, unsigned status, json_t *view, fault *why);
bool answer_bytes(exchange *call, const char *type, void *data, size_t bytes, fault *why);

bool answer_copy(exchange *call, const char *type, const void *data, size_t bytes, fault *why);
bool answer_empty(exchange *call, fault *why);
bool answer_problem(exchange *call, const fault *problem);

typedef struct stream {
    size_t (*read)(void *user, char *to, size_t room); /* Gives 0 at the end. */
    void (*close)(void *user);                         /* Is called in any case. */
    void *user;
    uint64_t bytes; /* UINT64_MAX if that is not known. */
} stream;

bool answer_stream(exchange *call, const char *type, stream source, fault *why);

/* Adds to an answer that is set. */
void answer_header(exchange *call, const char *name, const char *value);

/* Says that what was made is at this name, within the request's path. */
void answer_location(exchange *call, const char *name);

/* ---- Pages ---- */

/* How many items to fetch for a page: one more than it shows, to learn if there is a next. */
int64_t page_fetch_count(const exchange *call);

/* Reads a cursor that is a number. `*place` stays if there is none. */
bool page_read_number(const exchange *call, int64_t *place, fault *why);

/* Takes fetched items. The member `order` of the last that is shown is the next cursor. */
bool answer_page(exchange *call, const char *key, json_t *items, const char *order, fault *why);

/* For a list that is all in memory. */
bool answer_slice(exchange *call, const char *key, const json_t *list, fault *why);

/* To be freed; NULL if memory ran out. */
char *percent_encode(const char *text);

#endif
