/* The selector "rank": deals a machine's best devices out to the processes that a launcher has
 * started on it. The processes never talk, so each must come to the same list by itself. */
#include "core/device.h"
#include "platform/environment.h"
#include "platform/machine.h"

typedef struct launcher {
    const char *rank, *count; /* The variables for this machine's processes. */
} launcher;

/* Slurm is last, because an MPI launcher inside a Slurm job inherits its variables. */
static const launcher launchers[] = {
    {"OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE"},
    {"MV2_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_SIZE"},
    {"MVP_COMM_WORLD_LOCAL_RANK", "MVP_COMM_WORLD_LOCAL_SIZE"},
    {"MPI_LOCALRANKID", "MPI_LOCALNRANKS"}, /* MPICH and Intel MPI */
    {"PALS_LOCAL_RANKID", "PALS_LOCAL_SIZE"},
    {"SLURM_LOCALID", NULL},
};

typedef struct seat {
    const char *variable; /* NULL if no launcher started the process. */
    uint32_t rank, count;
} seat;

static weft_status read_seat(seat *own)
{
    *own = (seat){.count = 1};
    for (size_t i = 0; i < COUNT_OF(launchers); i++) {
        if (!platform_variable(launchers[i].rank))
            continue;
        own->variable = launchers[i].rank;
        if (launchers[i].count)
            TRY(context_read_number(launchers[i].count, "a number of processes", &own->count));
        return context_read_number(own->variable, "a rank", &own->rank);
    }
    return WEFT_OK;
}

/* Processes that nothing has bound to cores would each start a thread for every one. Only a driver
 * that has started can say if that is so, and nothing else has seen it yet. */
static weft_status start_with_share(weft_context *context, plugin *cpu, uint32_t processes)
{
    TRY(plugin_start(context, cpu));
    uint32_t all = platform_processors();
    if (context->threads || processes < 2 || cpu->device_count != 1 ||
        cpu->devices[0].info.is_software || cpu->devices[0].info.compute_units != all)
        return WEFT_OK;
    plugin_stop(cpu);
    cpu->host.threads = all > processes ? all / processes : 1;
    return plugin_start(context, cpu);
}

/* Any preferred backend's device goes before all others. */
static unsigned standing_of(const weft_context *context, const device *asked)
{
    device_class class = device_class_of(context, asked);
    bool is_preferred = class >= CLASS_SOFTWARE && plugin_is_preferred(context, asked->plugin);
    return class + (is_preferred ? CLASS_DISCRETE_GPU : 0);
}

/* Its hardware's standing, or 0 unless it is the route to take to that. Two drivers may disagree on
 * the kind of one device, and then the route decides. */
static unsigned standing_as_route(const weft_context *context, const device *asked)
{
    unsigned own = standing_of(context, asked);
    bool is_preferred = own > CLASS_DISCRETE_GPU;
    for (size_t i = 0; i < context->plugin_count; i++) {
        for (uint32_t j = 0; j < context->plugins[i]->device_count; j++) {
            const device *other = &context->plugins[i]->devices[j];
            unsigned theirs = routes_meet(other, asked) ? standing_of(context, other) : 0;
            if (theirs >= CLASS_CPU && is_preferred == (theirs > CLASS_DISCRETE_GPU) &&
                route_precedes(other, asked))
                return 0;
        }
    }
    return own;
}

/* Counts the devices of the highest standing, and gives the one at `index`. */
static uint32_t count_best(const weft_context *context, uint32_t index, device **found)
{
    unsigned best = CLASS_SOFTWARE;
    uint32_t count = 0;
    for (size_t i = 0; i < context->plugin_count; i++) {
        for (uint32_t j = 0; j < context->plugins[i]->device_count; j++) {
            device *each = &context->plugins[i]->devices[j];
            unsigned standing = standing_as_route(context, each);
            if (standing > best) {
                best = standing;
                count = 0;
            }
            if (standing == best && count++ == index)
                *found = each;
        }
    }
    return count;
}

weft_status device_choose_by_rank(weft_context *context, device_choice *choice)
{
    seat own;
    TRY(read_seat(&own));
    bool has_gpu = platform_has_gpu();
    for (size_t i = 0; i < context->plugin_count; i++) {
        plugin *each = context->plugins[i];
        if (!each->started && each->slots.backend == WEFT_BACKEND_CPU)
            TRY(start_with_share(context, each, own.count));
        else if (has_gpu || !plugin_needs_gpu(each) || plugin_is_preferred(context, each))
            TRY(plugin_start(context, each));
    }
    uint32_t count = count_best(context, 0, &choice->device);
    if (count == 0 || (choice->device->info.is_software && !context->preference))
        return device_choose(context, choice);
    count_best(context, own.rank % count, &choice->device);
    if (own.variable)
        (void)snprintf(choice->reason, sizeof choice->reason,
                       "%s is %u, and this machine's ranks share %u device%s", own.variable,
                       own.rank, count, count == 1 ? "" : "s");
    else
        (void)snprintf(choice->reason, sizeof choice->reason,
                       "no launcher has set a local rank, so it is taken as 0");
    return WEFT_OK;
}
