/* A launch of a routine: its recipe, made ready to run as one command.
 *
 * Arguments are set one at a time, and need not agree until all are set, so they are checked
 * together when the launch is next used. The steps are then rebound, or made anew if the recipe
 * depends on what changed. Submitted commands hold on to their temporaries, and those that share
 * some are in one queue, which keeps them apart. */
#include "core/launch.h"
#include "library/library.h"
#include "platform/clock.h"

#include <stdlib.h>
#include <string.h>

typedef struct prepared_step {
    weft_launch *launch; /* Or NULL for a product. */
    vendor_product product;
} prepared_step;

/* All that depends on the recipe. */
typedef struct preparation {
    arena memory;
    written_recipe *recipe;
    weft_buffer **own;
    prepared_step *steps;
    command series;
    command *command; /* The series, or its only part. */
    double seconds;   /* Compiling sources. */
} preparation;

typedef struct routine_launch {
    weft_launch base;
    weft_queue *queue;
    routine_call call;
    weft_buffer held[ROUTINE_MAX_PARAMETERS]; /* The application may destroy its own handles. */
    preparation *prepared;
    bool is_stale;
    weft_launch_info info;
    arena explanation;
} routine_launch;

static void destroy_preparation(preparation *p)
{
    if (!p)
        return;
    for (size_t i = 0; p->steps && i < p->recipe->steps.count; i++)
        if (p->steps[i].launch)
            p->steps[i].launch->handle.close(&p->steps[i].launch->handle);
    for (size_t i = 0; p->own && i < p->recipe->buffers.count; i++)
        if (p->own[i])
            p->own[i]->handle.close(&p->own[i]->handle);
    arena_free(&p->memory);
    free(p);
}

static void gather(routine_launch *launch, const preparation *p, const recipe_step *step,
                   weft_arg *args)
{
    for (size_t i = 0; i < step->operand_count; i++) {
        const operand *each = &step->kernel.operands[i];
        if (each->kind == OPERAND_FIXED)
            args[i] = each->fixed;
        else if (each->kind == OPERAND_OWN)
            args[i] = weft_arg_buffer(p->own[each->index]);
        else if (launch->held[each->index].view.storage)
            args[i] = weft_arg_buffer(&launch->held[each->index]);
        else
            args[i] = call_value(&launch->call, each->index);
    }
}

static weft_status bind_step(routine_launch *launch, preparation *p, size_t index)
{
    const recipe_step *step = &p->recipe->steps.items[index];
    prepared_step *made = &p->steps[index];
    weft_arg args[RECIPE_MAX_OPERANDS];
    gather(launch, p, step, args);
    if (step->product)
        return vendor_product_bind(&made->product, launch->queue, step->product, args);
    if (made->launch)
        return launch_set_args(made->launch, args);
    kernel *found = NULL;
    double began = platform_seconds();
    TRY(library_find_kernel(library_of(launch->call.routine), &step->kernel, &found));
    p->seconds += platform_seconds() - began;
    TRY(direct_launch_create(launch->queue, &found->info, &step->kernel.range, args,
                             step->operand_count, &made->launch));
    handle_adopt(&made->launch->handle);
    return WEFT_OK;
}

static weft_status bind_steps(routine_launch *launch, preparation *p)
{
    command *series = &p->series;
    series->use_count = 0;
    for (size_t i = 0; i < series->part_count; i++) {
        TRY(bind_step(launch, p, i));
        prepared_step *step = &p->steps[i];
        command *part = step->launch ? launch_command(step->launch) : &step->product.command;
        memcpy(&series->uses[series->use_count], part->uses, part->use_count * sizeof(use));
        series->use_count += part->use_count;
        series->parts[i] = part;
    }
    p->command = series->part_count == 1 ? series->parts[0] : series;
    return WEFT_OK;
}

static void make_room(void *data)
{
    preparation *p = data;
    size_t count = p->recipe->steps.count, operands = 0;
    for (size_t i = 0; i < count; i++)
        operands += p->recipe->steps.items[i].operand_count;
    p->own = ARENA_ARRAY(&p->memory, weft_buffer *, p->recipe->buffers.count);
    p->steps = ARENA_ARRAY(&p->memory, prepared_step, count);
    p->series.uses = ARENA_ARRAY(&p->memory, use, operands);
    p->series.parts = ARENA_ARRAY(&p->memory, command *, count);
    p->series.part_count = count;
}

static weft_status write_recipe(const routine_launch *launch, preparation *p)
{
    weft_optimizations flags = launch->call.routine->program->optimizations;
    recipe_place place = recipe_place_on(launch->queue->choice.device, flags);
    p->series = (command){.kind = COMMAND_SERIES, .queue = launch->queue};
    TRY(recipe_write(&p->memory, &launch->call, place, &p->recipe));
    if (arena_run(&p->memory, make_room, p) != WEFT_OK)
        return FAIL_MEMORY();
    for (size_t i = 0; i < p->recipe->buffers.count; i++) {
        TRY(recipe_buffer_create(launch->queue->handle.context, &p->recipe->buffers.items[i],
                                 &p->own[i]));
        handle_adopt(&p->own[i]->handle);
    }
    return WEFT_OK;
}

static weft_status prepare(routine_launch *launch)
{
    destroy_preparation(launch->prepared);
    preparation *p = launch->prepared = calloc(1, sizeof *p);
    weft_status status = p ? write_recipe(launch, p) : FAIL_MEMORY();
    if (status == WEFT_OK)
        status = bind_steps(launch, p);
    if (status != WEFT_OK) {
        destroy_preparation(p);
        launch->prepared = NULL;
    }
    return status;
}

static weft_status refresh(routine_launch *launch)
{
    if (!launch->is_stale)
        return WEFT_OK;
    preparation *p = launch->prepared;
    TRY(call_check_overlap(&launch->call));
    /* A vendor's library may decline new buffers, which Weft's own kernels then take. */
    if (!p || !recipe_serves(p->recipe, &launch->call) || bind_steps(launch, p) != WEFT_OK)
        TRY(prepare(launch));
    launch->is_stale = false;
    return WEFT_OK;
}

/* ---- The launch's calls ---- */

static void hold(routine_launch *launch, size_t index, const weft_arg *arg)
{
    if (arg->kind != WEFT_ARG_BUFFER)
        return;
    weft_buffer *held = &launch->held[index];
    reference_add(&arg->buffer->view.storage->owners);
    storage_release(held->view.storage);
    held->handle.context = arg->buffer->handle.context;
    held->view = arg->buffer->view;
}

static weft_status set_arg(weft_launch *base, size_t index, weft_arg arg)
{
    routine_launch *launch = (routine_launch *)base;
    const weft_kernel *info = &launch->call.routine->info;
    if (index >= info->parameter_count)
        return arguments_fail_count(info, "so none has the index", index);
    if (arg.kind == WEFT_ARG_BUFFER)
        TRY(argument_check(launch->queue, info, index, &arg));
    TRY(argument_blame(info, index, call_set(&launch->call, index, &arg)));
    hold(launch, index, &arg);
    launch->is_stale = true;
    return WEFT_OK;
}

static weft_status set_range(weft_launch *base, const weft_range *range)
{
    return routine_check_range(&((routine_launch *)base)->call.routine->info, range);
}

static weft_status submit(weft_launch *base, weft_event **event)
{
    routine_launch *launch = (routine_launch *)base;
    TRY(refresh(launch));
    return schedule_submit(launch->prepared->command, event);
}

static weft_status run(weft_launch *base)
{
    routine_launch *launch = (routine_launch *)base;
    TRY(refresh(launch));
    return schedule_run(launch->prepared->command);
}

static void explain(void *data)
{
    routine_launch *launch = data;
    const preparation *p = launch->prepared;
    const device_choice *choice = &launch->queue->choice;
    text out = {.memory = &launch->explanation};
    text_print(&out, "Device: %s (%s), because %s\n%s", choice->device->id,
               choice->device->info.name, choice->reason,
               p->recipe->notes.data ? p->recipe->notes.data : "");
    for (size_t i = 0; i < p->recipe->steps.count; i++) {
        const recipe_step *step = &p->recipe->steps.items[i];
        text_print(&out, "Launch %zu: %s, from %s\n", i + 1, step->kernel.name,
                   step->product ? step->vendor : step->kernel.source);
        text code = {.memory = out.memory};
        if (!step->product)
            launch_explain_code(p->steps[i].launch, &code);
        routine_indent(&out, code.data);
    }
    launch->info.explanation = out.data;
}

static weft_status describe(weft_launch *base, const weft_launch_info **info)
{
    routine_launch *launch = (routine_launch *)base;
    TRY(refresh(launch));
    const preparation *p = launch->prepared;
    launch->info = (weft_launch_info){.size = sizeof launch->info,
                                      .device = &launch->queue->choice.device->info,
                                      .compile_seconds = p->seconds,
                                      .is_cached = true,
                                      .launches = p->recipe->steps.count,
                                      .vendor_library = ""};
    for (size_t i = 0; i < p->recipe->steps.count; i++) {
        const weft_launch_info *part = NULL;
        if (!p->steps[i].launch) {
            launch->info.vendor_library = p->recipe->steps.items[i].vendor;
            continue;
        }
        TRY(weft_launch_describe(p->steps[i].launch, &part));
        launch->info.compile_seconds += part->compile_seconds;
        launch->info.is_cached &= part->is_cached;
    }
    arena_free(&launch->explanation);
    if (arena_run(&launch->explanation, explain, launch) != WEFT_OK)
        return FAIL_MEMORY();
    *info = &launch->info;
    return WEFT_OK;
}

void routine_indent(text *out, const char *lines)
{
    for (size_t length; lines && *lines; lines += length + (lines[length] != '\0')) {
        length = strcspn(lines, "\n");
        text_print(out, "  %.*s\n", (int)length, lines);
    }
}

static void close_launch(handle *closed)
{
    routine_launch *launch = (routine_launch *)closed;
    destroy_preparation(launch->prepared);
    for (size_t i = 0; i < COUNT_OF(launch->held); i++)
        storage_release(launch->held[i].view.storage);
    queue_release(launch->queue);
    program_release(launch->call.routine->program);
    arena_free(&launch->explanation);
    free(launch);
}

/* Makes a launch that has its arguments, and no recipe yet. */
static weft_status begin_launch(weft_queue *queue, const weft_kernel *info, const weft_range *range,
                                const weft_arg *args, size_t arg_count, routine_launch **launch)
{
    routine_call call;
    TRY(routine_check_range(info, range));
    TRY(call_begin(&call, info, args, arg_count));
    TRY(routine_check_device(info, queue->choice.device));
    for (size_t i = 0; i < arg_count; i++)
        TRY(args[i].kind == WEFT_ARG_BUFFER ? argument_check(queue, info, i, &args[i]) : WEFT_OK);
    routine_launch *made = *launch = calloc(1, sizeof *made);
    if (!made)
        return FAIL_MEMORY();
    made->queue = queue;
    made->call = call;
    reference_add(&queue->owners);
    reference_add(&call.routine->program->owners);
    for (size_t i = 0; i < arg_count; i++)
        hold(made, i, &args[i]);
    return WEFT_OK;
}

weft_status routine_launch_create(weft_queue *queue, const weft_kernel *info,
                                  const weft_range *range, const weft_arg *args, size_t arg_count,
                                  weft_launch **launch)
{
    static const launch_kind kind = {.set_arg = set_arg,
                                     .set_range = set_range,
                                     .submit = submit,
                                     .run = run,
                                     .describe = describe};
    routine_launch *made = NULL;
    TRY(begin_launch(queue, info, range, args, arg_count, &made));
    weft_status status = prepare(made);
    if (status != WEFT_OK) {
        close_launch(&made->base.handle);
        return status;
    }
    made->base.kind = &kind;
    handle_open(&made->base.handle, queue->handle.context, close_launch);
    *launch = &made->base;
    return WEFT_OK;
}

/* ---- Showing the source ---- */

static weft_status emit_step(void *user, const written_recipe *written, size_t index, kernel *found,
                             char **source)
{
    routine_launch *launch = user;
    const recipe_step *step = &written->steps.items[index];
    weft_arg args[RECIPE_MAX_OPERANDS];
    gather(launch, launch->prepared, step, args);
    return weft_queue_emit(launch->queue, &found->info, &step->kernel.range, args,
                           step->operand_count, source);
}

weft_status routine_emit_launch(weft_queue *queue, const weft_kernel *info, const weft_range *range,
                                const weft_arg *args, size_t arg_count, char **source)
{
    routine_launch *made = NULL;
    TRY(begin_launch(queue, info, range, args, arg_count, &made));
    made->prepared = calloc(1, sizeof *made->prepared);
    weft_status status = made->prepared ? write_recipe(made, made->prepared) : FAIL_MEMORY();
    if (status == WEFT_OK)
        status = recipe_emit(made->prepared->recipe, emit_step, made, source);
    close_launch(&made->base.handle);
    return status;
}
