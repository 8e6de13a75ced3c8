/* Reads Linux's runtime power management, in /sys/bus/pci/devices/ADDRESS/power. */
#include "core/presence.h"

#include "platform/environment.h"
#include "platform/files.h"
#include "platform/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* In seconds. A rest that did not end in suspension, as when the device drives a display, only made
 * a gap in the readings, so the next one is far off. */
enum { IDLE_BEFORE_REST = 10, REST = 30, BETWEEN_FRUITLESS_RESTS = 600 };

#define IDLE_UTILIZATION 0.02

/* Gives 0 if the file starts with `start`, and otherwise -1 or why it cannot be read. */
static int compare_file(const char *pci_address, const char *name, const char *start)
{
    const char *root = platform_variable("WEFT_SENSOR_ROOT");
    char *path =
        platform_format("%s/sys/bus/pci/devices/%s/power/%s", root ? root : "", pci_address, name);
    char *data = NULL;
    size_t bytes = 0;
    int result = path ? platform_read_file(path, 4096, &data, &bytes) : ENOMEM;
    if (result == 0 && (bytes < strlen(start) || memcmp(data, start, strlen(start)) != 0))
        result = -1;
    free(data);
    free(path);
    return result;
}

static bool needs_rest(const presence *device, const char *pci_address, double now)
{
    return device->is_idle && now - device->idle_since >= IDLE_BEFORE_REST &&
           now - device->last_read < REST && now >= device->next_rest &&
           compare_file(pci_address, "control", "auto") == 0 &&
           compare_file(pci_address, "runtime_suspended_time", "0\n") == -1;
}

presence_state presence_check(presence *device, const char *pci_address, double now)
{
    if (PLATFORM_PICK(!*pci_address, true, true))
        return PRESENCE_AWAKE;
    /* This matches "suspending" too. */
    int status = compare_file(pci_address, "runtime_status", "suspend");
    if (status > 0)
        return status == ENOENT && device->was_seen ? PRESENCE_GONE : PRESENCE_AWAKE;
    if (status == 0) {
        *device = (presence){.was_seen = true};
        return PRESENCE_SUSPENDED;
    }
    device->was_seen = true;
    if (needs_rest(device, pci_address, now)) {
        device->rest_end = now + REST;
        device->next_rest = now + BETWEEN_FRUITLESS_RESTS;
    }
    return now < device->rest_end ? PRESENCE_RESTING : PRESENCE_AWAKE;
}

void presence_note_reading(presence *device, double utilization, double now)
{
    if (!device->is_idle)
        device->idle_since = now;
    device->is_idle = !(utilization > IDLE_UTILIZATION);
    device->last_read = now;
}
