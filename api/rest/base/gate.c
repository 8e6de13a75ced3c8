/* It has no condition variable, whose waits end by the time of day on macOS and Windows. */
#include "api/rest/base/gate.h"

#include <limits.h>
#include <math.h>

void gate_create(gate *self)
{
    *self = (gate){0};
    pthread_mutex_init(&self->mutex, NULL);
}

void gate_destroy(gate *self)
{
    pthread_mutex_destroy(&self->mutex);
}

void gate_lock(gate *self)
{
    pthread_mutex_lock(&self->mutex);
}

void gate_unlock(gate *self)
{
    pthread_mutex_unlock(&self->mutex);
}

void gate_wake(gate *self)
{
    self->changes++;
    if (self->waiters)
        platform_wake(&self->changes, INT_MAX);
}

bool gate_wait(gate *self, double deadline)
{
    double left = deadline - platform_seconds();
    if (left <= 0)
        return false;
    unsigned seen = self->changes;
    self->waiters++;
    gate_unlock(self);
    platform_sleep(&self->changes, seen, isinf(left) ? 0 : 1 + (uint32_t)(fmin(left, 0.99) * 1e9));
    gate_lock(self);
    self->waiters--;
    return true;
}
