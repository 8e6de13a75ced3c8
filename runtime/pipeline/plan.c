/* A plan: a layout for a pipeline, and the buffers and scalars that it is given.
 *
 * The layout assumes that different names are different memory. That is checked whenever buffers
 * change, and if it is false the plan runs a second layout, which leaves the stages as they are.
 * A plan that is moved keeps its layouts for each device, in case it comes back. */
#include "pipeline/plan.h"

#include "compiler/passes/passes.h"
#include "platform/clock.h"

#include <stdlib.h>
#include <string.h>

static const weft_optimizations unsafe_with_overlap =
    WEFT_OPT_KERNEL_FUSION | WEFT_OPT_PARALLEL_MERGING | WEFT_OPT_STAGE_REORDERING;

static void destroy_layout(layout *l)
{
    if (!l)
        return;
    while (l->handles.count)
        handle_close(l->handles.items[--l->handles.count]);
    arena_free(&l->memory);
    free(l);
}

typedef struct planning {
    const weft_plan *plan;
    const device_choice *choice;
    layout *layout;
} planning;

/* Code is made for buffers that do not overlap, which these stand in for. Their pages are never
 * touched. */
static const weft_arg *stand_in_for_unset(const weft_plan *plan, layout *l)
{
    weft_arg *values =
        arena_copy(&l->memory, plan->values, plan->graph.symbols.count * sizeof *values);
    for (size_t i = 0; i < plan->buffers.count; i++) {
        uint32_t name = plan->buffers.items[i];
        weft_buffer **made = &values[name].buffer;
        if ((*made)->view.storage)
            continue;
        layout_expect_handle(l);
        weft_status status = weft_buffer_create(l->context, layout_symbol(l, name)->bytes, made);
        layout_keep(l, status, *made);
    }
    return values;
}

static void arrange_steps(void *data)
{
    const device_choice *choice = ((planning *)data)->choice;
    layout *l = ((planning *)data)->layout;
    l->module = ir_module_create(&l->memory);
    l->notes.memory = &l->memory;
    pipeline_check_flow(&l->memory, &l->graph);

    layout_make_steps(l, choice->device->id);
    l->places.items[0]->choice = *choice;
    if (l->flags & WEFT_OPT_DEAD_CODE_ELIMINATION)
        layout_drop_dead_stages(l);
    layout_order_and_join(l);
    if (l->flags & WEFT_OPT_KERNEL_FUSION)
        layout_recompute(l);
    if (l->flags & WEFT_OPT_DATA_LAYOUT)
        layout_split_fields(l);
    if (l->flags & WEFT_OPT_DEAD_CODE_ELIMINATION)
        layout_drop_dead_arguments(l);
    pass_check(l->module, "planning");
}

static void make_ready(void *data)
{
    const weft_plan *plan = ((planning *)data)->plan;
    layout *l = ((planning *)data)->layout;
    layout_allocate(l);
    layout_assign_queues(l);
    layout_create_launches(l, stand_in_for_unset(plan, l));
}

/* A failure destroys the layout. */
static weft_status work_on(weft_plan *plan, const device_choice *choice, void (*work)(void *data),
                           layout **l)
{
    double began = platform_seconds();
    fenv_t saved = use_default_arithmetic();
    weft_status status = pipeline_attempt(&(*l)->memory, work, &(planning){plan, choice, *l});
    fesetenv(&saved);
    plan->info.compile_seconds += platform_seconds() - began;
    if (status != WEFT_OK) {
        destroy_layout(*l);
        *l = NULL;
    }
    return status;
}

static weft_status find_site(weft_plan *plan, const device_choice *choice, plan_site **found)
{
    plan_site *site = plan->sites;
    while (site && site->choice.device != choice->device)
        site = site->next;
    if (!site) {
        site = malloc(sizeof *site);
        if (!site)
            return FAIL_MEMORY();
        *site = (plan_site){plan->sites, .choice = *choice};
        plan->sites = site;
    }
    *found = site;
    return WEFT_OK;
}

static weft_status begin_layout(weft_plan *plan, plan_site *site, bool is_apart)
{
    layout **made = &site->layouts[is_apart];
    if (*made)
        return WEFT_OK;
    *made = malloc(sizeof **made);
    if (!*made)
        return FAIL_MEMORY();
    **made = (layout){.context = plan->handle.context,
                      .graph = plan->graph,
                      .flags = plan->flags & ~(is_apart ? unsafe_with_overlap : 0)};
    return work_on(plan, &site->choice, arrange_steps, made);
}

static weft_status use_layout(weft_plan *plan, plan_site *site, bool is_apart)
{
    TRY(begin_layout(plan, site, is_apart));
    if (!site->is_ready[is_apart])
        TRY(work_on(plan, &site->choice, make_ready, &site->layouts[is_apart]));
    site->is_ready[is_apart] = true;
    plan->site = site;
    plan->current = site->layouts[is_apart];
    return WEFT_OK;
}

weft_status plan_sketch(weft_plan *plan, const device_choice *choice, const layout **sketch)
{
    plan_site *site = NULL;
    TRY(find_site(plan, choice, &site));
    bool has_pins = false;
    for (size_t i = 0; i < plan->graph.stages.count; i++)
        has_pins |= plan->graph.stages.items[i].device != NULL;
    TRY(begin_layout(plan, site, has_pins));
    *sketch = site->layouts[has_pins];
    return WEFT_OK;
}

weft_status plan_move(weft_plan *plan, const device_choice *choice)
{
    plan_site *site = NULL;
    TRY(find_site(plan, choice, &site));
    TRY(use_layout(plan, site, false));
    plan->is_stale = plan->buffers_moved = true;
    return WEFT_OK;
}

static void create_values(void *data)
{
    weft_plan *plan = data;
    plan->values = ARENA_ARRAY(&plan->memory, weft_arg, plan->graph.symbols.count);
    for (uint32_t name = 0; name < plan->graph.symbols.count; name++) {
        const symbol *each = &plan->graph.symbols.items[name];
        if (each->is_scalar) {
            void *value = arena_copy(&plan->memory, each->value, each->bytes);
            plan->values[name] = weft_arg_value(each->type, value, each->bytes);
        } else if (!is_temporary(each)) {
            weft_buffer *held = ARENA_NEW(&plan->memory, weft_buffer);
            held->handle.context = plan->handle.context;
            plan->values[name] = weft_arg_buffer(held);
            LIST_PUSH(&plan->memory, &plan->buffers, name);
        }
    }
}

static const view *view_of(const weft_plan *plan, size_t buffer_index)
{
    return &plan->values[plan->buffers.items[buffer_index]].buffer->view;
}

static void close_plan(handle *closed)
{
    weft_plan *plan = (weft_plan *)closed;
    if (plan->guide)
        plan->guide->close(plan);
    for (plan_site *site = plan->sites, *next; site; site = next) {
        next = site->next;
        destroy_layout(site->layouts[false]);
        destroy_layout(site->layouts[true]);
        free(site);
    }
    for (size_t i = 0; i < plan->buffers.count; i++)
        storage_release(view_of(plan, i)->storage);
    pipeline_release(plan->pipeline);
    arena_free(&plan->memory);
    arena_free(&plan->report);
    free(plan);
}

weft_status plan_create(weft_pipeline *pipeline, const char *optimizations, weft_plan **plan)
{
    weft_optimizations flags = WEFT_OPT_DEFAULT;
    if (optimizations)
        TRY(weft_optimizations_parse(optimizations, &flags));
    weft_plan *made = malloc(sizeof *made);
    if (!made)
        return FAIL_MEMORY();
    *made = (weft_plan){
        {.context = pipeline->handle.context}, pipeline, pipeline->graph, .flags = flags};
    reference_add(&pipeline->owners);
    weft_status status = pipeline_attempt(&made->memory, create_values, made);
    if (status != WEFT_OK) {
        close_plan(&made->handle);
        return status;
    }
    handle_open(&made->handle, pipeline->handle.context, close_plan);
    *plan = made;
    return WEFT_OK;
}

static weft_status set_buffer(weft_plan *plan, const symbol *named, weft_buffer *held,
                              const weft_buffer *given)
{
    if (!given || given->handle.context != plan->handle.context)
        return FAIL(WEFT_ERROR_ARGUMENT, "'%s' needs a buffer of the plan's context", named->name);
    if (given->view.bytes != named->bytes)
        return FAIL(WEFT_ERROR_ARGUMENT, "'%s' needs a buffer of %zu bytes, but this one has %zu",
                    named->name, named->bytes, (size_t)given->view.bytes);
    reference_add(&given->view.storage->owners);
    storage_release(held->view.storage);
    held->view = given->view;
    plan->is_stale = plan->buffers_moved = true;
    return WEFT_OK;
}

weft_status weft_plan_set(weft_plan *plan, const char *name, weft_arg arg)
{
    REQUIRE_HANDLE(plan);
    REQUIRE(name);
    uint32_t index = 0;
    TRY(pipeline_find(plan->pipeline, plan->graph.symbols.count, name, &index));
    const symbol *named = &plan->graph.symbols.items[index];
    if (is_temporary(named))
        return FAIL(WEFT_ERROR_ARGUMENT, "'%s' is a temporary, which the plan provides", name);
    if (plan->guide)
        plan->guide->note_change(plan, index);
    if (!named->is_scalar)
        return set_buffer(plan, named, plan->values[index].buffer,
                          arg.kind == WEFT_ARG_BUFFER ? arg.buffer : NULL);
    if (arg.kind != WEFT_ARG_VALUE || arg.type != named->type || arg.bytes != named->bytes ||
        (!arg.data && arg.bytes > sizeof arg.number))
        return FAIL(WEFT_ERROR_ARGUMENT, "'%s' needs a value of %zu bytes, of type %s", name,
                    named->bytes, argument_type_name(named->type));
    memcpy((void *)plan->values[index].data, arg.data ? arg.data : &arg.number, arg.bytes);
    plan->is_stale = true;
    return WEFT_OK;
}

static bool outputs_overlap(const weft_plan *plan)
{
    for (size_t i = 0; i < plan->buffers.count; i++) {
        bool is_output = plan->graph.symbols.items[plan->buffers.items[i]].role == WEFT_ROLE_OUTPUT;
        for (size_t j = 0; j < plan->buffers.count && is_output; j++) {
            if (i != j && views_overlap(view_of(plan, i), view_of(plan, j)))
                return true;
        }
    }
    return false;
}

weft_status plan_bind(weft_plan *plan)
{
    if (plan->buffers_moved)
        TRY(use_layout(plan, plan->site,
                       (plan->flags & unsafe_with_overlap) && outputs_overlap(plan)));
    if (plan->is_stale)
        TRY(layout_bind(plan->current, plan->values));
    plan->is_stale = plan->buffers_moved = false;
    return WEFT_OK;
}

weft_status weft_plan_run(weft_plan *plan)
{
    REQUIRE_HANDLE(plan);
    for (size_t i = 0; i < plan->buffers.count && plan->buffers_moved; i++) {
        if (!view_of(plan, i)->storage)
            return FAIL(WEFT_ERROR_ARGUMENT, "the plan was given no buffer for '%s'",
                        plan->graph.symbols.items[plan->buffers.items[i]].name);
    }
    if (plan->guide)
        return plan->guide->run(plan);
    TRY(plan_bind(plan));
    return layout_run(plan->current);
}

static void explain(void *data)
{
    weft_plan *plan = data;
    text out = {.memory = &plan->report};
    if (plan->guide)
        plan->guide->explain(plan, &out);
    else
        layout_explain(plan->current, &out);
    if (plan->current == plan->site->layouts[true])
        text_print(&out,
                   "Not fused: an output overlaps another buffer, so stages run one by one\n");
    plan->info.explanation = out.data;
    layout_describe(plan->current, &plan->report, &plan->info);
}

weft_status weft_plan_describe(weft_plan *plan, const weft_plan_info **info)
{
    REQUIRE(info);
    *info = NULL;
    REQUIRE_HANDLE(plan);
    arena_free(&plan->report);
    TRY(pipeline_attempt(&plan->report, explain, plan));
    *info = &plan->info;
    return WEFT_OK;
}

void weft_plan_destroy(weft_plan *plan)
{
    handle_close((handle *)plan);
}
