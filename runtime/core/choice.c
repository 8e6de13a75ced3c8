/* The selector "auto": a fixed ranking of the kinds of device, with software below all hardware.
 *
 * A GPU's driver can take longer to start than the work takes to run. So plugins start in the order
 * of their routes, and only while they might have something better. */
#include "core/device.h"

#include <stdlib.h>
#include <string.h>

typedef enum rank {
    RANK_NONE,
    RANK_NO_COMPILER,
    RANK_SOFTWARE,
    RANK_CPU,
    RANK_INTEGRATED_GPU,
    RANK_ACCELERATOR,
    RANK_DISCRETE_GPU
} rank;

/* The variable binds only CUDA, but whoever sets it means the GPUs that it leaves out to be spared.
 */
static bool is_hidden(const device *candidate)
{
    enum { NVIDIA = 0x10de };
    return candidate->vendor_id == NVIDIA && candidate->info.backend != WEFT_BACKEND_CUDA &&
           secure_getenv("CUDA_VISIBLE_DEVICES");
}

static rank rank_of(const device *candidate)
{
    if (!candidate || is_hidden(candidate))
        return RANK_NONE;
    if (candidate->lacks_compiler)
        return RANK_NO_COMPILER;
    if (candidate->info.software)
        return RANK_SOFTWARE;
    switch (candidate->info.kind) {
    case WEFT_DEVICE_DISCRETE_GPU:
        return RANK_DISCRETE_GPU;
    case WEFT_DEVICE_ACCELERATOR:
        return RANK_ACCELERATOR;
    case WEFT_DEVICE_INTEGRATED_GPU:
        return RANK_INTEGRATED_GPU;
    default:
        return RANK_CPU;
    }
}

static bool needs_gpu(const plugin *asked)
{
    return route_order(asked->slots.backend) > route_order(WEFT_BACKEND_OTHER);
}

static weft_status find_best(weft_context *context, bool starts_gpus, device **best)
{
    for (size_t order = 0; order < ROUTE_ORDER_COUNT; order++) {
        for (size_t i = 0; i < context->plugin_count && rank_of(*best) < RANK_DISCRETE_GPU; i++) {
            plugin *each = context->plugins[i];
            if (route_order(each->slots.backend) != order)
                continue;
            if (starts_gpus || !needs_gpu(each))
                TRY(plugin_start(context, each));
            for (uint32_t j = 0; j < each->device_count; j++)
                if (rank_of(&each->devices[j]) > rank_of(*best))
                    *best = &each->devices[j];
        }
    }
    return WEFT_OK;
}

/* Two drivers may disagree on the kind of one device, and then the route decides. */
static weft_status take_best_route(weft_context *context, device **best)
{
    for (size_t i = 0; i < context->plugin_count; i++)
        if (!context->plugins[i]->started)
            return WEFT_OK;
    TRY(devices_list(context));
    device *first = device_from_info((*best)->info.routes[0]);
    if (rank_of(first) >= RANK_CPU)
        *best = first;
    return WEFT_OK;
}

static void add_reason(device_choice *choice, const char *name, const char *link, const char *cause)
{
    size_t length = strlen(choice->reason);
    (void)snprintf(choice->reason + length, sizeof choice->reason - length, "%s%s%s%s",
                   length ? "; " : "", name, link, cause);
}

/* Says first what kept better devices out, since a long reason loses its end. */
static void explain(const weft_context *context, bool has_gpu, device_choice *choice)
{
    choice->reason[0] = '\0';
    add_reason(
        choice, "auto ", "",
        choice->device->info.software
            ? "found only software devices"
            : "takes a discrete GPU, else an accelerator, else an integrated GPU, else the CPU");
    for (size_t i = 0; i < context->plugin_count; i++) {
        for (uint32_t j = 0; j < context->plugins[i]->device_count; j++) {
            const device *passed = &context->plugins[i]->devices[j];
            if (is_hidden(passed))
                add_reason(choice, passed->id, " is left out: ", "CUDA_VISIBLE_DEVICES is set");
            else if (passed->lacks_compiler)
                add_reason(choice, passed->id, " cannot compile: ", passed->info.warning);
        }
    }
    if (!has_gpu)
        add_reason(choice, "the system shows no GPU", "", "");
    for (size_t i = 0; i < context->plugin_count; i++) {
        const weft_plugin_info *passed = context->plugin_infos[i];
        if (passed->status != WEFT_PLUGIN_READY)
            add_reason(choice, passed->name, " has no device: ", passed->reason);
    }
}

weft_status device_choose(weft_context *context, device_choice *choice)
{
    bool has_gpu = system_has_gpu();
    device *best = NULL;
    TRY(find_best(context, has_gpu, &best));
    if (rank_of(best) < RANK_SOFTWARE) {
        TRY(devices_list(context));
        TRY(find_best(context, true, &best));
    }
    if (best)
        TRY(take_best_route(context, &best));
    choice->device = best;
    if (!best)
        return WEFT_OK;
    explain(context, has_gpu, choice);
    if (best->info.software)
        context_log(context, WEFT_LOG_WARNING, "using %s, which is slow, because %s", best->id,
                    choice->reason);
    return WEFT_OK;
}
