/* Steps as launches on queues. The core orders launches of different queues by the buffers that
 * they share, and moves buffers between devices, so neither needs planning here. */
#include "pipeline/layout.h"

#include "core/launch.h"

#include <inttypes.h>
#include <string.h>

/* ---- Queues ---- */

typedef struct lanes {
    const step *tails[MAX_LANES];
    double loads[MAX_LANES];
} lanes;

/* A step follows the one that it depends on, if nothing else has. Otherwise it goes where the least
 * work is. Steps that may print keep to one queue, and so to their order. */
static uint32_t choose_lane(const step *s, const step *const *last_writers, lanes *state)
{
    uint32_t best = 0;
    for (uint32_t lane = 1; lane < MAX_LANES && s->code->function; lane++)
        best = state->loads[lane] < state->loads[best] ? lane : best;
    FOR_EACH_BUFFER (port, s) {
        const step *writer = last_writers[port->name];
        if (writer && state->tails[writer->lane] == writer && s->code->function)
            best = writer->lane;
    }
    state->tails[best] = s;
    state->loads[best] += (double)step_items(s) * (double)(s->code->size + 1);
    return best;
}

void layout_assign_queues(layout *l)
{
    const step **last_writers = ARENA_ARRAY(&l->memory, const step *, l->graph->symbols.count);
    lanes *states = ARENA_ARRAY(&l->memory, lanes, l->places.count);
    FOR_EACH_STEP (each, part, l) {
        size_t index = 0;
        while (l->places.items[index] != each->place)
            index++;
        if (l->flags & WEFT_OPT_PARALLELIZATION)
            each->lane = choose_lane(each, last_writers, &states[index]);
        if (each->lane)
            text_print(&each->notes, "Parallelization: runs on queue %u, beside other stages\n",
                       each->lane + 1);
        FOR_EACH_BUFFER (port, each)
            last_writers[port->name] = port_writes(port) ? each : last_writers[port->name];
        weft_queue **queue = &each->place->queues[each->lane];
        if (!*queue) {
            layout_expect_handle(l);
            weft_status status =
                weft_queue_create(l->context, each->place->choice.device->id, queue);
            layout_keep(l, status, *queue);
            l->queue_count++;
        }
    }
}

/* ---- Launches ---- */

static unsigned turns(const segment *part)
{
    return part->repeat.swap_count && part->repeat.times > 1 ? 2 : 1;
}

static void gather_args(const layout *l, const segment *part, const step *s, unsigned turn,
                        const weft_arg *values)
{
    for (size_t i = 0; i < s->code->ports.count; i++) {
        const fusion_port *port = &s->code->ports.items[i];
        uint32_t name = port->name;
        for (size_t j = 0; j < 2 * part->repeat.swap_count && turn; j++)
            name = part->repeat.swaps[j] == port->name ? part->repeat.swaps[j ^ 1] : name;
        if (name == FUSION_FIXED)
            s->args[i] = port->fixed;
        else if (is_temporary(layout_symbol(l, name)))
            s->args[i] = weft_arg_buffer(l->holdings[name].buffer);
        else
            s->args[i] = values[name];
    }
}

/* One program holds the kernels of all the steps that were rewritten, in order. */
static weft_program *create_program(layout *l)
{
    LIST(compiler_kernel) kernels = {0};
    compiler_unit *unit = ARENA_NEW(&l->memory, compiler_unit);
    *unit = (compiler_unit){.module = l->module, .warnings = "", .optimizations = l->flags};
    FOR_EACH_STEP (each, part, l) {
        if (!each->code->function)
            continue;
        compiler_kernel facts = fusion_describe(each->code);
        LIST_PUSH(&l->memory, &kernels, facts);
        /* The other stages' arithmetic is marked as exact. */
        if (each->code->has_relaxed_math)
            unit->optimizations |= WEFT_OPT_MATH_OPTIMIZATION;
    }
    unit->kernels = kernels.items;
    unit->kernel_count = kernels.count;
    weft_program *program = NULL;
    layout_expect_handle(l);
    weft_status status = program_from_unit(l->context, unit, &program);
    layout_keep(l, status, program);
    return program;
}

void layout_create_launches(layout *l, const weft_arg *values)
{
    const kernel *next = create_program(l)->kernels;
    FOR_EACH_STEP (each, part, l) {
        const kernel *launched = each->code->function ? next++ : each->origin->kernel;
        each->args = ARENA_ARRAY(&l->memory, weft_arg, each->code->ports.count);
        for (unsigned turn = 0; turn < turns(part); turn++) {
            gather_args(l, part, each, turn, values);
            layout_expect_handle(l);
            weft_status status = weft_launch_create(each->place->queues[each->lane],
                                                    &launched->info, &each->code->range, each->args,
                                                    each->code->ports.count, &each->launches[turn]);
            if (status != WEFT_OK)
                arena_fail(&l->memory, status, "%s: %s", each->origin->label, weft_error_message());
            layout_keep(l, status, each->launches[turn]);
        }
    }
}

static weft_status blame(const step *s, weft_status status)
{
    if (status != WEFT_OK)
        error_append("\nin %s%s", s->labels.items[0],
                     s->labels.count > 1 ? ", or one fused with it" : "");
    return status;
}

weft_status layout_bind(layout *l, const weft_arg *values)
{
    FOR_EACH_STEP (each, part, l) {
        for (unsigned turn = 0; turn < turns(part); turn++) {
            gather_args(l, part, each, turn, values);
            TRY(blame(each, launch_set_args(each->launches[turn], each->args)));
        }
    }
    return WEFT_OK;
}

static weft_status start_all(layout *l)
{
    for (size_t i = 0; i < l->segments.count; i++) {
        const segment *part = &l->segments.items[i];
        for (uint64_t time = 0; time < part->repeat.times && part->steps.count; time++) {
            for (size_t j = 0; j < part->steps.count; j++) {
                const step *each = part->steps.items[j];
                weft_launch *launch = each->launches[time % turns(part)];
                /* With one queue and no driver to keep busy, the caller is the best worker. */
                bool waits = l->queue_count == 1 && !each->place->queues[0]->native;
                TRY(blame(each, waits ? weft_launch_run(launch) : launch_start(launch)));
            }
        }
    }
    return WEFT_OK;
}

weft_status layout_run(layout *l)
{
    weft_status status = start_all(l);
    FOR_EACH_STEP (each, part, l) {
        for (unsigned turn = 0; turn < turns(part); turn++) {
            if (status == WEFT_OK)
                status = blame(each, launch_await(each->launches[turn]));
            else
                launch_abandon(each->launches[turn]);
        }
    }
    return status;
}

/* ---- The report ---- */

uint64_t layout_count_launches(const layout *l)
{
    uint64_t count = 0;
    for (size_t i = 0; i < l->segments.count; i++)
        count += l->segments.items[i].steps.count * l->segments.items[i].repeat.times;
    return count;
}

static void indent(text *out, const char *lines)
{
    for (size_t length; lines && *lines; lines += length + (lines[length] != '\0')) {
        length = strcspn(lines, "\n");
        text_print(out, "  %.*s\n", (int)length, lines);
    }
}

void layout_explain(const layout *l, text *out)
{
    const device_choice *own = &l->places.items[0]->choice;
    text_print(out, "Device: %s (%s), because %s\n", own->device->id, own->device->info.name,
               own->reason);
    size_t number = 0;
    FOR_EACH_STEP (each, part, l) {
        text_print(out, "Launch %zu, on %s", ++number, each->place->choice.device->id);
        if (part->repeat.times > 1)
            text_print(out, ", %" PRIu64 " times", part->repeat.times);
        for (size_t i = 0; i < each->labels.count; i++)
            text_print(out, "%s %s", i ? "," : ":", each->labels.items[i]);
        text_print(out, "\n");
        indent(out, each->notes.data);
        text code = {.memory = out->memory};
        launch_explain_code(each->launches[0], &code);
        indent(out, code.data);
    }
    text_print(out, "%sTemporaries take %" PRIu64 " bytes\n", l->notes.data ? l->notes.data : "",
               l->temporary_bytes);
}
