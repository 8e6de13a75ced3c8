/* Decides whether a PCI device's sensors may be read, from files that do not wake it.
 *
 * Leaving a suspended device alone is not enough: each reading restarts the driver's idle timer, so
 * a device that is polled never suspends. One that is idle, and has suspended before, gets a rest.
 */
#ifndef WEFT_CORE_PRESENCE_H
#define WEFT_CORE_PRESENCE_H

#include <stdbool.h>

typedef enum presence_state {
    PRESENCE_AWAKE,
    PRESENCE_SUSPENDED,
    PRESENCE_RESTING,
    PRESENCE_GONE
} presence_state;

/* Starts as zeros. Times are those of platform_seconds(). */
typedef struct presence {
    bool was_seen, is_idle;
    double idle_since, last_read;
    double rest_end, next_rest;
} presence;

/* A device that the system does not show, as in some containers, counts as awake. */
presence_state presence_check(presence *device, const char *pci_address, double now);

/* Call when its sensors have been read. `utilization` is NaN if it is not known. */
void presence_note_reading(presence *device, double utilization, double now);

#endif
