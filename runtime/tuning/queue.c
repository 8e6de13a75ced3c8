/* The queue of the selector "auto". Each of its launches keeps an ordinary one on the lane of the
 * device that suits it, and replaces that when another does. */
#include "core/launch.h"
#include "tuning/call.h"
#include "tuning/placement.h"

#include <stdlib.h>

typedef struct auto_launch {
    weft_launch base;
    weft_queue *queue, *lane;
    weft_launch *inner;
    placement placement;
    kernel_call call;
    bool is_dry;               /* It only finds the lane. */
    compile_cost earlier_cost; /* Of the inner launches that it has had before. */
    weft_launch_info info;
    arena explanation;
} auto_launch;

static weft_status describe_job(placement *own, job *described)
{
    auto_launch *launch = CONTAINER_OF(own, auto_launch, placement);
    return kernel_call_describe(&launch->call, own->tuner, described);
}

static void drop_inner(auto_launch *launch)
{
    const weft_launch_info *info = NULL;
    if (launch->inner && weft_launch_describe(launch->inner, &info) == WEFT_OK) {
        launch->earlier_cost.seconds += info->compile_seconds;
        launch->earlier_cost.used_device_compiler |= !info->is_cached;
    }
    weft_launch_destroy(launch->inner);
}

static weft_status move(placement *own, device *to)
{
    auto_launch *launch = CONTAINER_OF(own, auto_launch, placement);
    const kernel_call *call = &launch->call;
    const weft_kernel *info = &call->launched.kernel->info;
    weft_queue *lane = NULL;
    weft_launch *made = NULL;
    TRY(queue_find_lane(launch->queue, to, &lane));
    if (!launch->is_dry) {
        TRY(weft_launch_create(lane, info, call->has_range ? &call->range : NULL, call->args,
                               info->parameter_count, &made));
        handle_adopt(&made->handle);
    }
    drop_inner(launch);
    launch->inner = made;
    launch->lane = lane;
    return WEFT_OK;
}

/* For a change that the present device cannot take. A failure leaves the launch on that. */
static weft_status start_afresh(auto_launch *launch)
{
    placement *p = &launch->placement;
    device *before = p->current;
    p->current = NULL;
    placement_unsettle(p, true);
    weft_status status = placement_choose(p);
    if (status != WEFT_OK) {
        p->current = before;
        placement_unsettle(p, true);
    }
    return status;
}

static weft_status set_arg(weft_launch *base, size_t index, weft_arg arg)
{
    auto_launch *launch = (auto_launch *)base;
    kernel_call *call = &launch->call;
    TRY(kernel_call_check_arg(call, launch->queue, index, &arg));
    weft_status status = launch->inner->kind->set_arg(launch->inner, index, arg);
    if (status == WEFT_ERROR_UNSUPPORTED) {
        weft_arg before = call->args[index];
        call->args[index] = arg;
        status = start_afresh(launch);
        call->args[index] = before;
    }
    TRY(status);
    kernel_call_set_arg(call, index, &arg);
    if (arg.kind != WEFT_ARG_VALUE || (call->work.deciding & work_parameter_bit(index)))
        placement_unsettle(&launch->placement, true);
    return WEFT_OK;
}

static weft_status set_range(weft_launch *base, const weft_range *range)
{
    auto_launch *launch = (auto_launch *)base;
    weft_range *own = &launch->call.range, before = *own;
    weft_status status = launch->inner->kind->set_range(launch->inner, range);
    if (!range || (status != WEFT_OK && status != WEFT_ERROR_UNSUPPORTED))
        return status;
    sized_copy(own, sizeof *own, range);
    own->size = sizeof *own;
    if (status == WEFT_OK)
        placement_unsettle(&launch->placement, true);
    else
        status = start_afresh(launch);
    if (status != WEFT_OK)
        *own = before;
    return status;
}

/* Buffers will move for work on another lane, which launches that were settled must know now. */
static inline weft_status pass_on(auto_launch *launch, bool waits, weft_event **event)
{
    weft_queue *queue = launch->queue;
    if (queue->latest != launch->placement.current) {
        queue->latest = launch->placement.current;
        queue->handle.context->moves++;
    }
    weft_launch *inner = launch->inner;
    return waits ? inner->kind->run(inner) : inner->kind->submit(inner, event);
}

static weft_status choose_and_pass_on(auto_launch *launch, bool waits, weft_event **event)
{
    stopwatch *watch = NULL;
    TRY(placement_begin_run(&launch->placement, &watch));
    if (!watch)
        return pass_on(launch, waits, event);
    schedule_watch(launch->lane, watch);
    weft_status status = pass_on(launch, waits, event);
    schedule_unwatch(launch->lane, watch);
    placement_end_run(watch);
    return status;
}

static weft_status submit(weft_launch *base, weft_event **event)
{
    auto_launch *launch = (auto_launch *)base;
    return placement_is_settled(&launch->placement) ? pass_on(launch, false, event)
                                                    : choose_and_pass_on(launch, false, event);
}

static weft_status run(weft_launch *base)
{
    auto_launch *launch = (auto_launch *)base;
    return placement_is_settled(&launch->placement) ? pass_on(launch, true, NULL)
                                                    : choose_and_pass_on(launch, true, NULL);
}

static void explain(void *data)
{
    auto_launch *launch = data;
    text out = {.memory = &launch->explanation};
    placement_explain(&launch->placement, launch->info.explanation, &out);
    launch->info.explanation = out.data;
}

static weft_status describe(weft_launch *base, const weft_launch_info **info)
{
    auto_launch *launch = (auto_launch *)base;
    const weft_launch_info *inner = NULL;
    TRY(placement_prepare_explanation(&launch->placement));
    TRY(weft_launch_describe(launch->inner, &inner));
    launch->info = *inner;
    launch->info.compile_seconds += launch->earlier_cost.seconds;
    launch->info.is_cached &= !launch->earlier_cost.used_device_compiler;
    arena_free(&launch->explanation);
    if (arena_run(&launch->explanation, explain, launch) != WEFT_OK)
        return FAIL_MEMORY();
    *info = &launch->info;
    return WEFT_OK;
}

static void close_launch(handle *closed)
{
    auto_launch *launch = (auto_launch *)closed;
    weft_launch_destroy(launch->inner);
    placement_close(&launch->placement);
    kernel_call_close(&launch->call);
    queue_release(launch->queue);
    arena_free(&launch->explanation);
    free(launch);
}

static weft_status create(weft_queue *queue, const weft_kernel *info, const weft_range *range,
                          const weft_arg *args, size_t arg_count, bool is_dry, auto_launch **launch)
{
    static const launch_kind kind = {set_arg, set_range, submit, run, describe};
    static const placement_kind placed = {describe_job, move};
    auto_launch *made = calloc(1, sizeof *made);
    if (!made)
        return FAIL_MEMORY();
    made->base.kind = &kind;
    made->queue = queue;
    made->is_dry = is_dry;
    made->placement.kind = &placed;
    made->placement.tuner = (tuner *)queue->handle.context->tuner;
    reference_add(&queue->owners);
    weft_status status = kernel_call_open(&made->call, queue, info, range, args, arg_count);
    if (status == WEFT_OK)
        status = placement_choose(&made->placement);
    if (status == WEFT_OK)
        *launch = made;
    else
        close_launch(&made->base.handle);
    return status;
}

static weft_status make_launch(weft_queue *queue, const weft_kernel *info, const weft_range *range,
                               const weft_arg *args, size_t arg_count, weft_launch **launch)
{
    auto_launch *made = NULL;
    TRY(create(queue, info, range, args, arg_count, false, &made));
    handle_open(&made->base.handle, queue->handle.context, close_launch);
    *launch = &made->base;
    return WEFT_OK;
}

static weft_status place_launch(weft_queue *queue, const weft_kernel *info, const weft_range *range,
                                const weft_arg *args, size_t arg_count, weft_queue **lane)
{
    auto_launch *made = NULL;
    TRY(create(queue, info, range, args, arg_count, true, &made));
    *lane = made->lane;
    close_launch(&made->base.handle);
    return WEFT_OK;
}

/* No device fills or copies so much faster that it pays to move the bytes there first. If they are
 * both on the host and on a device, the next launch is likely to go where the last did. */
static weft_status place_transfer(weft_queue *queue, const view *part, weft_queue **lane)
{
    for (*lane = queue->lanes; *lane; *lane = (*lane)->next_lane) {
        const device *where = (*lane)->choice.device;
        if (where->uses_host_memory)
            continue;
        journey way = schedule_survey(part, where->place);
        if (!way.fetched && !way.sent && part->bytes &&
            (way.on_host < part->bytes || where == queue->latest))
            return WEFT_OK;
    }
    return queue_find_lane(queue, queue->choice.device, lane);
}

weft_status weft_queue_create(weft_context *context, const char *selector, weft_queue **queue)
{
    static const queue_layer layer = {make_launch, place_launch, place_transfer};
    REQUIRE(queue);
    *queue = NULL;
    REQUIRE_CONTEXT(context);
    if (selector_is_auto(selector)) {
        tuner *t = NULL;
        TRY(tuner_get(context, &t));
        return queue_create(context, &t->home, &layer, queue);
    }
    device_choice choice;
    TRY(device_select(context, selector, &choice));
    return queue_create(context, &choice, NULL, queue);
}
