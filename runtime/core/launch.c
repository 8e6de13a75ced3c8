/* A launch keeps a command that is ready to run, and rebuilds it when an argument or the range
 * changes. Running it lends that command to the queue, and submitting it queues a copy. */
#include "core/launch.h"

#include "core/argument.h"
#include "core/bundle.h"
#include "platform/clock.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct direct_launch {
    weft_launch base;
    kernel *kernel;
    kernel_build build;
    grouping groups;
    setting *settings;
    bool is_child;
    uint64_t *shape_arguments; /* Room for compiler_variant.arguments. */
    command command;
    size_t constant_capacity;
    compile_cost cost;
    weft_launch_info info;
    arena explanation;
} direct_launch;

static const device *device_of(const direct_launch *launch)
{
    return launch->command.queue->choice.device;
}

static bool writes_overlap(const direct_launch *launch, size_t index)
{
    const weft_parameter *parameters = launch->build.facts->signature.parameters;
    for (size_t i = 0; i < index; i++)
        if (launch->settings[i].view.storage &&
            ((parameters[i].access | parameters[index].access) & WEFT_ACCESS_WRITE) &&
            views_overlap(&launch->settings[i].view, &launch->settings[index].view))
            return true;
    return false;
}

/* A shader may know a pointer only by its binding, so equal ones must share that to compare as
 * equal. Direct3D can bind an allocation only once. */
static uint64_t find_way(const direct_launch *launch, size_t index, uint64_t displacement)
{
    const view *own = &launch->settings[index].view;
    weft_dialect dialect = device_of(launch)->target.dialect;
    bool is_shader = dialect == WEFT_DIALECT_GLSL || dialect == WEFT_DIALECT_HLSL;
    for (size_t i = 0; i < index && is_shader && !launch->is_child; i++) {
        const view *other = &launch->settings[i].view;
        if (other->storage == own->storage && other->offset == own->offset &&
            other->bytes >= own->bytes &&
            compiler_parameter_space(launch->build.facts, i) ==
                compiler_parameter_space(launch->build.facts, index))
            return COMPILER_BUFFER_REPEATS + i;
    }
    for (size_t i = 0; i < index && dialect == WEFT_DIALECT_HLSL; i++)
        if (launch->settings[i].view.storage == own->storage)
            return COMPILER_BUFFER_SHARES + i;
    return displacement || launch->is_child ? COMPILER_BUFFER_DISPLACED : COMPILER_BUFFER_PLAIN;
}

static bool is_small_range(const compiler_constants *range)
{
    for (unsigned axis = 0; axis < 3; axis++)
        if (range->global_offset[axis] + range->global_size[axis] > COMPILER_SMALL_RANGE)
            return false;
    return true;
}

static compiler_variant find_shape(const direct_launch *launch, const grouping *groups)
{
    const weft_kernel *info = &launch->kernel->info;
    compiler_variant shape = {
        .padded = groups->padded,
        .small_buffers = true,
        .disjoint_buffers = true,
        /* Vector code takes any alignment, so one variant serves all. */
        .aligned_buffers = !device_of(launch)->target.merges_groups,
        .small_range = is_small_range(&groups->constants),
        .arguments = launch->shape_arguments,
    };
    memcpy(shape.group_size, groups->group_size, sizeof shape.group_size);
    for (size_t i = 0; i < info->parameter_count; i++) {
        const setting *set = &launch->settings[i];
        bool is_buffer = info->parameters[i]->kind == WEFT_ARG_BUFFER;
        launch->shape_arguments[i] = is_buffer ? COMPILER_BUFFER_NULL : set->local_bytes;
        if (set->view.storage) {
            uint64_t displacement = view_displacement(&set->view, device_of(launch));
            launch->shape_arguments[i] = find_way(launch, i, displacement);
            shape.small_buffers &= displacement + set->view.bytes <= IR_SMALL_BUFFER_BYTES;
            shape.disjoint_buffers &= !writes_overlap(launch, i);
            uint64_t starts =
                (uintptr_t)view_address(&set->view) | set->view.offset | set->displacement;
            shape.aligned_buffers &= starts % COMPILER_WIDE_ALIGNMENT == 0;
        }
    }
    return shape;
}

static weft_status check_memory(const direct_launch *launch)
{
    const compiler_kernel *facts = launch->build.facts;
    const device *where = device_of(launch);
    uint64_t local_bytes = facts->local_memory_bytes;
    for (size_t i = 0; i < facts->signature.parameter_count; i++)
        if (__builtin_add_overflow(local_bytes, launch->settings[i].local_bytes, &local_bytes))
            local_bytes = UINT64_MAX;
    if (local_bytes > where->target.local_memory_bytes)
        return FAIL(WEFT_ERROR_UNSUPPORTED,
                    "kernel '%s' needs %" PRIu64 " bytes of local memory, but %s has %" PRIu64,
                    facts->signature.name, local_bytes, where->id,
                    where->target.local_memory_bytes);
    if (facts->private_memory_bytes > where->target.private_memory_bytes)
        return FAIL(WEFT_ERROR_UNSUPPORTED,
                    "kernel '%s' needs %" PRIu64 " bytes of private memory for each work-item, but "
                    "%s has %" PRIu64,
                    facts->signature.name, facts->private_memory_bytes, where->id,
                    where->target.private_memory_bytes);
    return WEFT_OK;
}

static void place_setting(direct_launch *launch, size_t index)
{
    command *prepared = &launch->command;
    const setting *set = &launch->settings[index];
    int32_t place = prepared->variant->places[index];
    if (place == COMPILER_NO_PLACE)
        return;
    const view nothing = {.storage = launch->kernel->program->nothing};
    if (set->value)
        memcpy((char *)prepared->data + place, set->value,
               launch->kernel->info.parameters[index]->bytes);
    else
        prepared->uses[place] = set->view.storage
                                    ? use_of(set->view, prepared->variant->bindings[place])
                                    : use_of(nothing, WEFT_ACCESS_NONE);
    uint32_t displacement_place = prepared->variant->displacement_places[index];
    if (displacement_place) {
        uint64_t displacement =
            set->view.storage ? view_displacement(&set->view, device_of(launch)) + set->displacement
                              : COMPILER_ABSENT;
        memcpy((char *)prepared->data + displacement_place, &displacement, sizeof displacement);
    }
}

/* How much a kernel keeps across a grid barrier is known only once it is compiled. */
static weft_status choose_variant(direct_launch *launch, const grouping *groups, variant **chosen)
{
    const device *where = device_of(launch);
    compiler_variant shape = find_shape(launch, groups);
    TRY(variant_get(launch->kernel, &launch->build, where, &shape, &launch->cost, chosen));
    uint64_t bytes = compiler_state_bytes(&(*chosen)->hidden, &groups->constants);
    uint64_t limit = where->info.max_buffer_bytes, binding_limit = where->target.max_binding_bytes;
    if (binding_limit && binding_limit < limit)
        limit = binding_limit;
    if (bytes > limit)
        return FAIL(WEFT_ERROR_UNSUPPORTED,
                    "kernel '%s' keeps %" PRIu64 " bytes across grid_barrier() for this range, but "
                    "%s allows %" PRIu64,
                    launch->kernel->info.name, bytes, where->id, limit);
    if (bytes <= IR_SMALL_BUFFER_BYTES)
        return WEFT_OK;
    shape.small_buffers = false;
    return variant_get(launch->kernel, &launch->build, where, &shape, &launch->cost, chosen);
}

/* Puts the kernel's place in the source before a device's refusal of it. A fused one has none. */
static weft_status blame_kernel(const direct_launch *launch, weft_status status)
{
    ir_location at = launch->build.facts->signature.location;
    if (status != WEFT_ERROR_UNSUPPORTED || !at.line)
        return status;
    weft_plugin_error cause;
    weft_plugin_fail(&cause, status, "%s", weft_error_message());
    return FAIL(status, "%s:%u:%u: %s", launch->build.unit->module->files.items[at.file], at.line,
                at.column, cause.message);
}

/* Makes the command match the settings and `groups`. A failure changes neither. */
static weft_status prepare(direct_launch *launch, const grouping *groups)
{
    TRY(blame_kernel(launch, check_memory(launch)));
    variant *chosen = NULL;
    TRY(choose_variant(launch, groups, &chosen));
    command *prepared = &launch->command;
    if (!prepared->data || chosen->constant_bytes > launch->constant_capacity) {
        void *grown = realloc(prepared->data, chosen->constant_bytes);
        if (!grown)
            return FAIL_MEMORY();
        prepared->data = grown;
        launch->constant_capacity = chosen->constant_bytes;
    }
    launch->groups = *groups;
    prepared->variant = chosen;
    prepared->use_count = chosen->hidden.first;
    prepared->data_bytes = chosen->constant_bytes;
    memset(prepared->data, 0, prepared->data_bytes);
    memcpy(prepared->data, &groups->constants, sizeof groups->constants);
    for (size_t i = 0; i < launch->kernel->info.parameter_count; i++)
        place_setting(launch, i);
    return WEFT_OK;
}

static weft_status prepare_range(direct_launch *launch, const weft_range *range)
{
    const device *where = device_of(launch);
    grouping groups;
    TRY(blame_kernel(launch,
                     range_divide(range, launch->build.facts, &where->target, where->id, &groups)));
    bundle_regroup(launch->kernel, where, &groups);
    return prepare(launch, &groups);
}

/* Takes a reference to a buffer's storage, and leaves the one that it replaces to the caller. */
static void store(direct_launch *launch, size_t index, const weft_arg *arg)
{
    setting *set = &launch->settings[index];
    if (set->value) {
        memcpy(set->value, arg->data ? arg->data : &arg->number, arg->bytes);
    } else if (arg->kind == WEFT_ARG_LOCAL) {
        set->local_bytes = arg->bytes;
    } else if (arg->buffer) {
        set->view = arg->buffer->view;
        reference_add(&set->view.storage->owners);
    } else {
        set->view = (view){0};
    }
}

static void close_launch(handle *closed)
{
    direct_launch *launch = (direct_launch *)closed;
    for (size_t i = 0; i < launch->kernel->info.parameter_count; i++)
        storage_release(launch->settings[i].view.storage);
    queue_release(launch->command.queue);
    program_release(launch->kernel->program);
    free(launch->command.data);
    arena_free(&launch->explanation);
    free(launch);
}

static void *carve(char **rest, size_t bytes)
{
    *rest += bytes;
    return *rest - bytes;
}

/* One allocation has the launch, then its arrays, then its values. */
static direct_launch *allocate(weft_queue *queue, kernel *owner)
{
    const weft_kernel *info = &owner->info;
    size_t count = info->parameter_count;
    size_t bytes = sizeof(direct_launch) + count * (sizeof(setting) + sizeof(uint64_t) +
                                                    sizeof(use) + sizeof(weft_binding));
    for (size_t i = 0; i < count; i++)
        bytes += info->parameters[i]->kind == WEFT_ARG_VALUE ? info->parameters[i]->bytes : 0;
    direct_launch *launch = calloc(1, bytes);
    if (!launch)
        return NULL;
    char *rest = (char *)(launch + 1);
    launch->settings = carve(&rest, count * sizeof(setting));
    launch->shape_arguments = carve(&rest, count * sizeof(uint64_t));
    launch->command.uses = carve(&rest, count * sizeof(use));
    launch->command.bindings = carve(&rest, count * sizeof(weft_binding));
    for (size_t i = 0; i < count; i++)
        if (info->parameters[i]->kind == WEFT_ARG_VALUE)
            launch->settings[i].value = carve(&rest, info->parameters[i]->bytes);
    launch->kernel = owner;
    launch->command.kind = COMMAND_LAUNCH;
    launch->command.queue = queue;
    return launch;
}

static weft_status check_call(const weft_queue *queue, const kernel *owner, const weft_arg *args,
                              size_t arg_count)
{
    /* Such a kernel's parameters cannot be given, so a complaint about them would mislead. */
    if (*owner->info.refusal)
        return FAIL(WEFT_ERROR_UNSUPPORTED, "%s", owner->info.refusal);
    if (arg_count != owner->info.parameter_count)
        return arguments_fail_count(&owner->info, "but was given", arg_count);
    for (size_t i = 0; i < arg_count; i++)
        TRY(argument_check(queue, &owner->info, i, &args[i]));
    return WEFT_OK;
}

/* Makes a launch that has its arguments, and no range or device code yet. */
static weft_status begin_launch(weft_queue *queue, const weft_kernel *info, const weft_range *range,
                                const weft_arg *args, size_t arg_count, direct_launch **launch)
{
    REQUIRE(range);
    kernel *owner = CONTAINER_OF(info, kernel, info);
    TRY(check_call(queue, owner, args, arg_count));
    const device *where = queue->choice.device;
    kernel_build build;
    double began = platform_seconds();
    TRY(kernel_build_to_launch(owner, where, &build));

    direct_launch *made = allocate(queue, owner);
    if (!made)
        return FAIL_MEMORY();
    reference_add(&owner->program->owners);
    reference_add(&queue->owners);
    made->build = build;
    made->cost.seconds = platform_seconds() - began;
    for (size_t i = 0; i < arg_count; i++)
        store(made, i, &args[i]);
    *launch = made;
    return WEFT_OK;
}

weft_status launch_create_child(weft_queue *queue, kernel *owner, const kernel_build *build,
                                const weft_range *range, const setting *settings, command **child)
{
    direct_launch *made = allocate(queue, owner);
    if (!made)
        return FAIL_MEMORY();
    made->build = *build;
    made->is_child = true;
    memcpy(made->settings, settings, owner->info.parameter_count * sizeof *settings);
    weft_status status = prepare_range(made, range);
    if (status == WEFT_OK)
        *child = &made->command;
    else
        launch_destroy_child(&made->command);
    return status;
}

void launch_destroy_child(command *child)
{
    if (!child)
        return;
    free(child->data);
    free(CONTAINER_OF(child, direct_launch, command));
}

static weft_status set_arg(weft_launch *base, size_t index, weft_arg arg)
{
    direct_launch *launch = (direct_launch *)base;
    const weft_kernel *info = &launch->kernel->info;
    if (index >= info->parameter_count)
        return arguments_fail_count(info, "so none has the index", index);
    TRY(argument_check(launch->command.queue, info, index, &arg));
    setting *set = &launch->settings[index];
    setting before = *set;
    store(launch, index, &arg);
    if (arg.kind == WEFT_ARG_VALUE) {
        place_setting(launch, index);
        return WEFT_OK;
    }
    weft_status status = prepare(launch, &launch->groups);
    storage_release(status == WEFT_OK ? before.view.storage : set->view.storage);
    if (status != WEFT_OK)
        *set = before;
    return status;
}

static weft_status set_range(weft_launch *base, const weft_range *range)
{
    direct_launch *launch = (direct_launch *)base;
    REQUIRE(range);
    return prepare_range(launch, range);
}

static weft_status submit(weft_launch *base, weft_event **event)
{
    direct_launch *launch = (direct_launch *)base;
    return schedule_submit(&launch->command, event);
}

static weft_status run(weft_launch *base)
{
    direct_launch *launch = (direct_launch *)base;
    return schedule_run(&launch->command);
}

weft_status launch_set_args(weft_launch *base, const weft_arg *args)
{
    direct_launch *launch = (direct_launch *)base;
    const weft_kernel *info = &launch->kernel->info;
    for (size_t i = 0; i < info->parameter_count; i++) {
        TRY(argument_check(launch->command.queue, info, i, &args[i]));
        storage *before = launch->settings[i].view.storage;
        store(launch, i, &args[i]);
        storage_release(before);
    }
    return prepare(launch, &launch->groups);
}

command *launch_command(weft_launch *base)
{
    return &((direct_launch *)base)->command;
}

static const char *line_end(const char *lines)
{
    return *lines && lines[strlen(lines) - 1] != '\n' ? "\n" : "";
}

void launch_explain_code(const weft_launch *base, text *out)
{
    const direct_launch *launch = (const direct_launch *)base;
    const device *where = device_of(launch);
    const variant *chosen = launch->command.variant;
    const grouping *groups = &launch->groups;
    text_print(out, "Work-groups: %ux%ux%u%s, because %s\n%s%s", groups->group_size[0],
               groups->group_size[1], groups->group_size[2],
               groups->padded ? " over a padded range" : "", groups->reason, chosen->report,
               line_end(chosen->report));
    const char *by_plugin = where->slots->kernel_explain
                                ? where->slots->kernel_explain(where->opened, chosen->code)
                                : NULL;
    if (by_plugin)
        text_print(out, "%s%s", by_plugin, line_end(by_plugin));
    if (where->info.kind == WEFT_DEVICE_CPU && !where->info.is_software &&
        !(launch->build.unit->optimizations & WEFT_OPT_VECTORIZATION))
        text_print(out, "Note: Vectorization is off, so work-items run one at a time, which is "
                        "several times slower\n");
}

static void describe(void *data)
{
    direct_launch *launch = data;
    const device *where = device_of(launch);
    text out = {.memory = &launch->explanation};
    text_print(&out, "Device: %s (%s), because %s\n", where->id, where->info.name,
               launch->command.queue->choice.reason);
    launch_explain_code(&launch->base, &out);
    launch->info = (weft_launch_info){
        .size = sizeof launch->info,
        .device = &where->info,
        .compile_seconds = launch->cost.seconds,
        .is_cached = !launch->cost.used_device_compiler,
        .explanation = out.data,
        .launches = 1,
        .vendor_library = "",
    };
}

static weft_status describe_launch(weft_launch *base, const weft_launch_info **info)
{
    direct_launch *launch = (direct_launch *)base;
    arena_free(&launch->explanation);
    if (arena_run(&launch->explanation, describe, launch) != WEFT_OK)
        return FAIL_MEMORY();
    *info = &launch->info;
    return WEFT_OK;
}

weft_status direct_launch_create(weft_queue *queue, const weft_kernel *info,
                                 const weft_range *range, const weft_arg *args, size_t arg_count,
                                 weft_launch **launch)
{
    static const launch_kind kind = {set_arg, set_range, submit, run, describe_launch};
    direct_launch *made = NULL;
    TRY(begin_launch(queue, info, range, args, arg_count, &made));
    weft_status status = prepare_range(made, range);
    if (status != WEFT_OK) {
        close_launch(&made->base.handle);
        return status;
    }
    made->base.kind = &kind;
    handle_open(&made->base.handle, queue->handle.context, close_launch);
    *launch = &made->base;
    return WEFT_OK;
}

static weft_status emit_range(direct_launch *launch, const weft_range *range, char **source)
{
    const device *where = device_of(launch);
    /* A bundle's own build has no code to translate. */
    TRY(kernel_build_for(launch->kernel, where->id, &where->target, &launch->build));
    grouping groups;
    TRY(range_divide(range, launch->build.facts, &where->target, where->id, &groups));
    compiler_variant shape = find_shape(launch, &groups);
    return variant_source(&launch->build, &where->target, &shape, source);
}

weft_status weft_queue_emit(weft_queue *queue, const weft_kernel *info, const weft_range *range,
                            const weft_arg *args, size_t arg_count, char **source)
{
    REQUIRE(source);
    *source = NULL;
    TRY(launch_check_call(queue, info, args, arg_count));
    if (queue->layer)
        TRY(queue->layer->place_launch(queue, info, range, args, arg_count, &queue));
    const routine_calls *routines = CONTAINER_OF(info, kernel, info)->program->routines;
    if (routines)
        return routines->emit_launch(queue, info, range, args, arg_count, source);
    direct_launch *launch = NULL;
    TRY(begin_launch(queue, info, range, args, arg_count, &launch));
    weft_status status = emit_range(launch, range, source);
    close_launch(&launch->base.handle);
    return status;
}
