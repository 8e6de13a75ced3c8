/* Checks that data flows forwards: each temporary is written before it is read. */
#include "pipeline/pipeline.h"

static bool uses(const fusion_port *port, weft_access access)
{
    return port->parameter.kind == WEFT_ARG_BUFFER && port->name != FUSION_FIXED &&
           (port->parameter.access & access);
}

static void mark_written(const stage *writer, bool *marks)
{
    for (size_t i = 0; i < writer->kernel->info.parameter_count; i++) {
        if (uses(&writer->ports[i], WEFT_ACCESS_WRITE))
            marks[writer->ports[i].name] = true;
    }
}

static bool uses_marked(const stage *user, weft_access access, const bool *marks)
{
    for (size_t i = 0; i < user->kernel->info.parameter_count; i++) {
        if (uses(&user->ports[i], access) && marks[user->ports[i].name])
            return true;
    }
    return false;
}

static _Noreturn void fail_unwritten(arena *memory, const graph *g, size_t index,
                                     const fusion_port *port)
{
    const stage *reader = &g->stages.items[index];
    const char *start =
        arena_format(memory, "%s, argument '%s', reads the temporary '%s'", reader->label,
                     port->parameter.name, g->symbols.items[port->name].name);
    bool *is_wanted = ARENA_ARRAY(memory, bool, g->symbols.count);
    bool *follows = ARENA_ARRAY(memory, bool, g->symbols.count);
    is_wanted[port->name] = true;
    if (uses_marked(reader, WEFT_ACCESS_WRITE, is_wanted))
        arena_fail(memory, WEFT_ERROR_ARGUMENT,
                   "%s before it is written: to start from zeros, give it the role zeroed", start);
    mark_written(reader, follows);
    for (size_t i = index + 1; i < g->stages.count; i++) {
        const stage *later = &g->stages.items[i];
        bool depends = uses_marked(later, WEFT_ACCESS_READ, follows);
        if (uses_marked(later, WEFT_ACCESS_WRITE, is_wanted))
            arena_fail(memory, WEFT_ERROR_ARGUMENT, "%s before it is written by %s%s", start,
                       later->label,
                       depends ? ", which needs this stage's results: that is a cycle"
                               : ": put that stage first");
        if (depends)
            mark_written(later, follows);
    }
    arena_fail(memory, WEFT_ERROR_ARGUMENT,
               "%s before it is written, and no stage writes it: should it be an input?", start);
}

static void check_stages(arena *memory, const graph *g, size_t first, size_t end, bool *has_value)
{
    for (size_t index = first; index < end; index++) {
        const stage *each = &g->stages.items[index];
        for (size_t i = 0; i < each->kernel->info.parameter_count; i++) {
            const fusion_port *port = &each->ports[i];
            if (uses(port, WEFT_ACCESS_READ) && !has_value[port->name] &&
                g->symbols.items[port->name].role == WEFT_ROLE_TEMPORARY)
                fail_unwritten(memory, g, index, port);
        }
        mark_written(each, has_value);
    }
}

static void check_swaps(arena *memory, const graph *g, const repeat *loop, bool *has_value)
{
    for (size_t i = 0; i < 2 * loop->swap_count; i++) {
        const symbol *swapped = &g->symbols.items[loop->swaps[i]];
        if (swapped->role == WEFT_ROLE_TEMPORARY && !has_value[loop->swaps[i]])
            arena_fail(memory, WEFT_ERROR_ARGUMENT,
                       "the repeat from %s swaps the temporary '%s' before it is written",
                       g->stages.items[loop->first].label, swapped->name);
        has_value[loop->swaps[i]] = true;
    }
}

void pipeline_check_flow(arena *memory, const graph *checked)
{
    bool *has_value = ARENA_ARRAY(memory, bool, checked->symbols.count);
    size_t next = 0;
    for (size_t i = 0; i < checked->repeats.count; i++) {
        const repeat *loop = &checked->repeats.items[i];
        check_stages(memory, checked, next, loop->end, has_value);
        check_swaps(memory, checked, loop, has_value);
        next = loop->end;
    }
    check_stages(memory, checked, next, checked->stages.count, has_value);
    for (size_t i = 0; i < checked->symbols.count; i++) {
        const symbol *each = &checked->symbols.items[i];
        if (each->role == WEFT_ROLE_OUTPUT && !has_value[i])
            arena_fail(memory, WEFT_ERROR_ARGUMENT, "no stage writes the output '%s'", each->name);
    }
}
