/* A plan for the selector "auto". Its stages that are not pinned go together to the device that
 * suits their sum, since only on one device can they fuse and keep their temporaries in place. */
#include "pipeline/plan.h"

#include "core/stored.h"
#include "tuning/placement.h"

#include <stdlib.h>

/* What the steps do with one of the pipeline's symbols. */
typedef struct usage {
    weft_access access;        /* By steps that are free to move. */
    weft_access pinned_access; /* By the others, */
    const device *pinned_to;   /* the last of which is here. */
    uint64_t times;
    bool decides_work; /* For a scalar. */
} usage;

typedef struct guided_plan {
    plan_guide guide;
    weft_plan *plan;
    placement placement;
    bool has_run;
    arena memory;
    bool is_counted;       /* `job` has the work. */
    const layout *counted; /* While it is being counted: the steps, or NULL. */
    job job;
    usage *usages;
    job_buffer *buffers;
} guided_plan;

static guided_plan *guided(const weft_plan *plan)
{
    return (guided_plan *)plan->guide;
}

/* ---- Its work ---- */

static work count_code(guided_plan *g, const layout *l, const step *s)
{
    const fusion_kernel *code = s->code;
    weft_parameter *parameters = ARENA_ARRAY(&g->memory, weft_parameter, code->ports.count);
    weft_arg *args = ARENA_ARRAY(&g->memory, weft_arg, code->ports.count);
    for (size_t i = 0; i < code->ports.count; i++) {
        const fusion_port *port = &code->ports.items[i];
        parameters[i] = port->parameter;
        if (port->name == FUSION_FIXED)
            args[i] = port->fixed;
        else if (layout_symbol(l, port->name)->is_scalar)
            args[i] = g->plan->values[port->name];
    }
    if (!code->function)
        return work_of_kernel(s->origin->kernel, &code->range, args);
    front_kernel signature = {
        .parameters = parameters, .parameter_count = code->ports.count, .function = code->function};
    for (int axis = 0; axis < 3; axis++)
        signature.required_local[axis] = code->required_local[axis];
    return work_of_code(&signature, &code->range, args);
}

/* The code of a routine is full of tiles and edges, which a walk through it counts badly. 0 if its
 * recipe gives no figure, or if the application's own code is fused in. */
static double stated_operations(const step *s)
{
    double sum = 0;
    for (size_t i = 0; i < s->stages.count; i++) {
        if (!s->stages.items[i]->is_part_of_routine)
            return 0;
        sum += s->stages.items[i]->operations;
    }
    return sum;
}

static work count_step(guided_plan *g, const layout *l, const step *s)
{
    const weft_gemm *product = s->product ? s->product->product : NULL;
    work counted = product ? work_of_product(product) : count_code(g, l, s);
    work_reach reach = {0};
    weft_type type = WEFT_TYPE_BYTES;
    FOR_EACH_BUFFER (port, s) {
        work_reach_add(&reach, port->parameter.access, layout_symbol(l, port->name)->bytes);
        type = port->parameter.type > type ? port->parameter.type : type;
    }
    if (!product && stated_operations(s) > 0)
        work_restate(&counted, type, stated_operations(s));
    work_limit_traffic(&counted, reach);
    for (size_t i = 0; i < s->code->ports.count; i++) {
        uint32_t name = s->code->ports.items[i].name;
        if (name != FUSION_FIXED && (counted.deciding & work_parameter_bit(i)))
            g->usages[name].decides_work = true;
    }
    return counted;
}

static void note_usage(guided_plan *g, const segment *part, const step *s)
{
    FOR_EACH_BUFFER (port, s) {
        usage *used = &g->usages[port->name];
        if (!s->origin->device) {
            used->access |= port->parameter.access;
            continue;
        }
        used->pinned_access |= port->parameter.access;
        used->pinned_to = s->place->choice.device;
        used->times = part->repeat.times;
    }
}

static void count_steps(guided_plan *g, const layout *l)
{
    LIST(work) parts = {0};
    FOR_EACH_STEP (each, part, l) {
        note_usage(g, part, each);
        if (each->origin->device)
            continue;
        work counted = count_step(g, l, each);
        work_repeat(&counted, (double)part->repeat.times);
        LIST_PUSH(&g->memory, &parts, counted);
    }
    LIST(job_exchange) exchanges = {0};
    for (uint32_t name = 0; name < l->graph.symbols.count; name++) {
        const usage *used = &g->usages[name];
        int ways =
            !!(used->access & WEFT_ACCESS_WRITE) + !!(used->pinned_access & WEFT_ACCESS_WRITE);
        double bytes = (double)layout_symbol(l, name)->bytes * (double)used->times * ways;
        if (used->access && used->pinned_to && ways)
            LIST_PUSH(&g->memory, &exchanges, ((job_exchange){used->pinned_to, bytes}));
    }
    g->job.parts = parts.items;
    g->job.part_count = parts.count;
    g->job.exchanges = exchanges.items;
    g->job.exchange_count = exchanges.count;
    g->job.temporary_bytes = l->temporary_bytes;
}

static void list_kernels(guided_plan *g)
{
    const graph *stages = &g->plan->graph;
    LIST(job_kernel) kernels = {0};
    g->job.key = g->plan->flags;
    for (size_t i = 0; i < stages->stages.count; i++) {
        const stage *each = &stages->stages.items[i];
        if (each->device)
            continue;
        job_kernel added = job_kernel_of(each->kernel, &each->range);
        for (size_t j = 0; j < each->kernel->info.parameter_count; j++)
            if (each->ports[j].name == FUSION_FIXED && each->ports[j].fixed.kind == WEFT_ARG_LOCAL)
                added.local_bytes += each->ports[j].fixed.bytes;
        LIST_PUSH(&g->memory, &kernels, added);
        /* Sizes are built into a plan's code, so with others it has yet to be compiled. */
        g->job.key = stored_hash(job_hash_kernel(g->job.key, each->kernel), each->range.global,
                                 sizeof each->range.global);
    }
    g->job.kernels = kernels.items;
    g->job.kernel_count = kernels.count;
}

static void count(void *data)
{
    guided_plan *g = data;
    const graph *whole = g->counted ? &g->counted->graph : &g->plan->graph;
    g->job = (job){0};
    g->usages = ARENA_ARRAY(&g->memory, usage, whole->symbols.count);
    g->buffers = ARENA_ARRAY(&g->memory, job_buffer, g->plan->buffers.count);
    list_kernels(g);
    if (g->counted)
        count_steps(g, g->counted);
}

/* The steps on one device stand for those on any. If the first that is tried cannot run the
 * pipeline, the work stays unknown until some other has it. */
static weft_status count_if_stale(guided_plan *g)
{
    weft_plan *plan = g->plan;
    if (g->is_counted)
        return WEFT_OK;
    g->counted = NULL;
    weft_status status = plan_sketch(
        plan, plan->site ? &plan->site->choice : &g->placement.tuner->home, &g->counted);
    TRY(status == WEFT_ERROR_UNSUPPORTED ? WEFT_OK : status);
    arena_free(&g->memory);
    status = pipeline_attempt(&g->memory, count, g);
    g->is_counted = status == WEFT_OK && g->counted;
    return status;
}

static weft_status describe(placement *own, job *described)
{
    guided_plan *g = CONTAINER_OF(own, guided_plan, placement);
    const weft_plan *plan = g->plan;
    TRY(count_if_stale(g));
    *described = g->job;
    described->buffers = g->buffers;
    for (size_t i = 0; i < plan->buffers.count; i++) {
        uint32_t name = plan->buffers.items[i];
        view part = plan->values[name].buffer->view;
        part.bytes = plan->graph.symbols.items[name].bytes;
        if (g->usages[name].access)
            g->buffers[described->buffer_count++] = (job_buffer){part, g->usages[name].access};
    }
    return WEFT_OK;
}

/* ---- Guiding it ---- */

static weft_status move(placement *own, device *to)
{
    return plan_move(CONTAINER_OF(own, guided_plan, placement)->plan,
                     &(device_choice){to, "auto chose it"});
}

static void note_change(weft_plan *plan, uint32_t name)
{
    guided_plan *g = guided(plan);
    bool is_scalar = plan->graph.symbols.items[name].is_scalar;
    if (is_scalar && g->is_counted && !g->usages[name].decides_work)
        return;
    g->is_counted &= !is_scalar;
    placement_unsettle(&g->placement, false);
}

static void watch_queues(const layout *l, stopwatch *watch, bool begins)
{
    weft_queue *const *queues = l->places.items[0]->queues;
    for (size_t i = 0; i < MAX_LANES; i++) {
        if (queues[i] && begins)
            schedule_watch(queues[i], watch);
        else if (queues[i])
            schedule_unwatch(queues[i], watch);
    }
}

static weft_status run(weft_plan *plan)
{
    placement *p = &guided(plan)->placement;
    stopwatch *watch = NULL;
    if (!placement_is_settled(p))
        TRY(placement_begin_run(p, &watch));
    guided(plan)->has_run = true;
    weft_status status = plan_bind(plan);
    if (watch)
        watch_queues(plan->current, watch, true);
    if (status == WEFT_OK)
        status = layout_run(plan->current);
    if (watch) {
        watch_queues(plan->current, watch, false);
        placement_end_run(watch);
    }
    return status;
}

static void explain(weft_plan *plan, text *out)
{
    placement *p = &guided(plan)->placement;
    p->is_stale &= !guided(plan)->has_run; /* It then tells of the latest run, not of the next. */
    pipeline_require(out->memory, placement_prepare_explanation(p));
    text plain = {.memory = out->memory};
    layout_explain(plan->current, &plain);
    placement_explain(p, plain.data, out);
}

static void close_guide(weft_plan *plan)
{
    guided_plan *g = guided(plan);
    placement_close(&g->placement);
    arena_free(&g->memory);
    free(g);
}

static weft_status guide(weft_plan *plan)
{
    static const placement_kind placed = {describe, move};
    tuner *t = NULL;
    TRY(tuner_get(plan->handle.context, &t));
    guided_plan *g = malloc(sizeof *g);
    if (!g)
        return FAIL_MEMORY();
    *g = (guided_plan){
        {note_change, run, explain, close_guide}, plan, .placement = {.kind = &placed, .tuner = t}};
    plan->guide = &g->guide;
    return placement_choose(&g->placement);
}

static weft_status settle(weft_plan *plan, const char *selector)
{
    if (selector_is_auto(selector))
        return guide(plan);
    device_choice choice;
    TRY(device_select(plan->handle.context, selector, &choice));
    return plan_move(plan, &choice);
}

weft_status weft_plan_create(weft_pipeline *pipeline, const char *selector,
                             const char *optimizations, weft_plan **plan)
{
    REQUIRE(plan);
    *plan = NULL;
    REQUIRE_HANDLE(pipeline);
    weft_plan *made = NULL;
    TRY(plan_create(pipeline, optimizations, &made));
    weft_status status = settle(made, selector);
    if (status == WEFT_OK)
        *plan = made;
    else
        weft_plan_destroy(made);
    return status;
}
