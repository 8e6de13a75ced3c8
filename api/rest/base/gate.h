/* A lock, with a way to wait for a change in what it guards. */
#ifndef API_REST_BASE_GATE_H
#define API_REST_BASE_GATE_H

#include "platform/clock.h"
#include "platform/threads.h"

typedef struct gate {
    pthread_mutex_t mutex;
    atomic_uint changes, waiters;
} gate;

void gate_create(gate *self);
void gate_destroy(gate *self);
void gate_lock(gate *self);
void gate_unlock(gate *self);
void gate_wake(gate *self);

/* Takes a locked gate, and may return early. Is false once platform_seconds() has passed
 * `deadline`, which may be infinite. */
bool gate_wait(gate *self, double deadline);

#endif
