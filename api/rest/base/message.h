/* What the daemon and a worker say to each other: a JSON object, and any number of parts that are
 * plain bytes. The daemon sends a request with a "task". The worker answers with any number of
 * {"progress"}, and then with the result or {"failure"}. */
#ifndef API_REST_BASE_MESSAGE_H
#define API_REST_BASE_MESSAGE_H

#include "api/formats/array.h"
#include "api/rest/base/fault.h"
#include "platform/workers.h"

/* Start it as {0}, or with a body. It owns all that it holds. */
typedef struct message {
    json_t *body;
    block *parts;
    size_t part_count;
} message;

/* Takes the block in any case. */
bool message_attach(message *self, block *part, fault *why);
void message_free(message *self);

/* Is asked many times a second during a transfer whether it may go on. */
typedef struct patience {
    bool (*goes_on)(void *user, fault *why);
    void *user;
} patience;

/* These fail with CAUSE_CRASH if the other end has gone. With no `waiting`, they wait for ever. */
bool message_send(const message *self, platform_peer *line, const patience *waiting, fault *why);

/* Refuses parts of more than `most` bytes in all. Free the message in any case. */
bool message_receive(message *self, platform_peer *line, uint64_t most, const patience *waiting,
                     fault *why);

/* All of an array but its memory, as it travels with a part and is stored. Reading it checks that
 * it fits the memory that `values` already has. */
json_t *layout_view(const array *values);
bool layout_read(const json_t *layout, array *values, fault *why);

#endif
