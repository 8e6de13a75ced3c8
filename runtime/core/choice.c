/* The selector "auto": a fixed ranking of the kinds of device, with software below all hardware. */
#include "core/device.h"

#include <string.h>

static const weft_device_kind worst_first[] = {WEFT_DEVICE_CPU, WEFT_DEVICE_INTEGRATED_GPU,
                                               WEFT_DEVICE_ACCELERATOR, WEFT_DEVICE_DISCRETE_GPU};

static size_t rank(const weft_device *candidate)
{
    size_t place = 0;
    for (size_t i = 0; i < COUNT_OF(worst_first); i++)
        if (candidate->kind == worst_first[i])
            place = i;
    return candidate->software ? place : place + COUNT_OF(worst_first);
}

void device_choose(const weft_context *context, device_choice *choice)
{
    const weft_device *best = context->devices[0];
    for (size_t i = 1; i < context->device_count; i++)
        if (rank(context->devices[i]) > rank(best))
            best = context->devices[i];
    choice->device = CONTAINER_OF(best, device, info);
    (void)snprintf(choice->reason, sizeof choice->reason, "%s",
                   best->software ? "auto found only software devices"
                                  : "auto takes a discrete GPU, else an accelerator, else an "
                                    "integrated GPU, else the CPU");
    for (size_t i = 0; i < context->plugin_count; i++) {
        const weft_plugin_info *passed = context->plugin_infos[i];
        size_t length = strlen(choice->reason);
        if (passed->status != WEFT_PLUGIN_READY)
            (void)snprintf(choice->reason + length, sizeof choice->reason - length,
                           "; %s has no device: %s", passed->name, passed->reason);
    }
    if (best->software)
        context_log(context, WEFT_LOG_WARNING, "using %s, which is slow, because %s", best->id,
                    choice->reason);
}
