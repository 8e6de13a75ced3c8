/* All readers share one ring of text, and each has only its place in it. */
#include "api/rest/state/events.h"

#include "api/rest/base/gate.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { RING_BYTES = 512 << 10, QUIET_SECONDS = 10 };

struct events {
    gate gate;
    uint64_t written; /* In all. */
    uint64_t dismissals;
    size_t reader_count;
    bool is_closed;
    char ring[RING_BYTES];
};

struct subscription {
    events *source;
    const char *own; /* What is left of a text for this reader alone. */
    uint64_t read;
    uint64_t dismissals;
};

events *events_create(void)
{
    events *self = calloc(1, sizeof *self);
    if (self)
        gate_create(&self->gate);
    return self;
}

void events_destroy(events *self)
{
    if (self)
        gate_destroy(&self->gate);
    free(self);
}

static void append(events *self, const char *text)
{
    for (; *text; text++)
        self->ring[self->written++ % RING_BYTES] = *text;
}

void events_publish(events *self, const char *name, json_t *data)
{
    gate_lock(&self->gate);
    char *text = self->reader_count > 0 ? json_dumps(data, JSON_COMPACT) : NULL;
    if (text) {
        const char *pieces[] = {"event: ", name, "\ndata: ", text, "\n\n"};
        for (size_t index = 0; index < sizeof pieces / sizeof *pieces; index++)
            append(self, pieces[index]);
    } else {
        /* A reader that has missed an event must start again. */
        self->dismissals++;
    }
    gate_wake(&self->gate);
    gate_unlock(&self->gate);
    free(text);
    json_decref(data);
}

void events_dismiss(events *self, bool for_good)
{
    gate_lock(&self->gate);
    self->dismissals++;
    self->is_closed |= for_good;
    gate_wake(&self->gate);
    gate_unlock(&self->gate);
}

subscription *events_subscribe(events *self)
{
    subscription *reader = malloc(sizeof *reader);
    if (!reader)
        return NULL;
    gate_lock(&self->gate);
    *reader = (subscription){self, "event: hello\ndata: {}\n\n", self->written, self->dismissals};
    self->reader_count++;
    gate_unlock(&self->gate);
    return reader;
}

void events_unsubscribe(subscription *reader)
{
    gate_lock(&reader->source->gate);
    reader->source->reader_count--;
    gate_unlock(&reader->source->gate);
    free(reader);
}

size_t events_read(subscription *reader, char *to, size_t room)
{
    events *self = reader->source;
    double deadline = platform_seconds() + QUIET_SECONDS;
    size_t bytes = 0;
    gate_lock(&self->gate);
    while (!*reader->own && reader->read == self->written && !self->is_closed &&
           reader->dismissals == self->dismissals)
        if (!gate_wait(&self->gate, deadline))
            reader->own = ":\n\n";
    while (bytes < room && *reader->own)
        to[bytes++] = *reader->own++;
    if (self->written - reader->read <= RING_BYTES)
        while (bytes < room && reader->read < self->written)
            to[bytes++] = self->ring[reader->read++ % RING_BYTES];
    gate_unlock(&self->gate);
    return bytes;
}
