/* The selector "auto" where there is no work to judge by: a fixed ranking of the kinds of device,
 * with software below all hardware.
 *
 * A GPU's driver can take longer to start than the work takes to run. So plugins start in the order
 * of their routes, and only while they might have something better. */
#include "core/device.h"
#include "platform/machine.h"

#include <string.h>

device_class device_class_of(const weft_context *context, const device *asked)
{
    if (!asked || *asked->self_test.fault || device_hidden_by(context, asked))
        return CLASS_NONE;
    if (asked->lacks_compiler)
        return CLASS_NO_COMPILER;
    if (asked->info.is_software)
        return CLASS_SOFTWARE;
    switch (asked->info.kind) {
    case WEFT_DEVICE_DISCRETE_GPU:
        return CLASS_DISCRETE_GPU;
    case WEFT_DEVICE_ACCELERATOR:
        return CLASS_ACCELERATOR;
    case WEFT_DEVICE_INTEGRATED_GPU:
        return CLASS_INTEGRATED_GPU;
    default:
        return CLASS_CPU;
    }
}

bool plugin_needs_gpu(const plugin *asked)
{
    return route_order(asked->slots.backend) > route_order(WEFT_BACKEND_OTHER);
}

bool plugin_is_preferred(const weft_context *context, const plugin *asked)
{
    static const weft_backend backends[] = {
        [WEFT_PREFER_CPU] = WEFT_BACKEND_CPU,
        [WEFT_PREFER_CUDA] = WEFT_BACKEND_CUDA,
        [WEFT_PREFER_OPENCL] = WEFT_BACKEND_OPENCL,
        [WEFT_PREFER_DIRECTCOMPUTE] = WEFT_BACKEND_DIRECTCOMPUTE,
        [WEFT_PREFER_METAL] = WEFT_BACKEND_METAL,
        [WEFT_PREFER_VULKAN] = WEFT_BACKEND_VULKAN,
        [WEFT_PREFER_ROCM] = WEFT_BACKEND_ROCM,
    };
    return context->preference != WEFT_PREFER_AUTO &&
           asked->slots.backend == backends[context->preference];
}

typedef enum search { SEARCH_PREFERRED, SEARCH_WITHOUT_GPUS, SEARCH_ALL } search;

static weft_status find_best(weft_context *context, search among, device **best)
{
    for (size_t order = 0; order < ROUTE_ORDER_COUNT; order++) {
        for (size_t i = 0; i < context->plugin_count; i++) {
            plugin *each = context->plugins[i];
            if (route_order(each->slots.backend) != order ||
                device_class_of(context, *best) == CLASS_DISCRETE_GPU ||
                (among == SEARCH_PREFERRED && !plugin_is_preferred(context, each)))
                continue;
            if (among != SEARCH_WITHOUT_GPUS || !plugin_needs_gpu(each))
                TRY(plugin_start(context, each));
            for (uint32_t j = 0; j < each->device_count; j++)
                if (device_class_of(context, &each->devices[j]) > device_class_of(context, *best))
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
    if (device_class_of(context, first) >= CLASS_CPU)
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
        choice->device->info.is_software
            ? "found only software devices"
            : "takes a discrete GPU, else an accelerator, else an integrated GPU, else the CPU");
    for (size_t i = 0; i < context->plugin_count; i++) {
        for (uint32_t j = 0; j < context->plugins[i]->device_count; j++) {
            const device *passed = &context->plugins[i]->devices[j];
            const char *variable = device_hidden_by(context, passed);
            if (variable)
                add_reason(choice, passed->id, " is hidden by ", variable);
            else if (*passed->self_test.fault)
                add_reason(choice, passed->id, " is ruled out: ", passed->self_test.fault);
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
    device *best = NULL;
    TRY(find_best(context, SEARCH_PREFERRED, &best));
    if (device_class_of(context, best) >= CLASS_SOFTWARE) {
        *choice = (device_choice){best, "its backend is preferred"};
        return WEFT_OK;
    }
    bool has_gpu = platform_has_gpu();
    best = NULL;
    TRY(find_best(context, has_gpu ? SEARCH_ALL : SEARCH_WITHOUT_GPUS, &best));
    if (device_class_of(context, best) < CLASS_SOFTWARE) {
        TRY(devices_list(context));
        TRY(find_best(context, SEARCH_ALL, &best));
    }
    if (best)
        TRY(take_best_route(context, &best));
    choice->device = best;
    if (!best)
        return WEFT_OK;
    explain(context, has_gpu, choice);
    if (best->info.is_software)
        context_log(context, WEFT_LOG_WARNING, "using %s, which is slow, because %s", best->id,
                    choice->reason);
    return WEFT_OK;
}
