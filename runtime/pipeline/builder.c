/* The calls that describe a pipeline. Each checks what it adds, and adds nothing if it fails. */
#include "pipeline/pipeline.h"

#include "compiler/support/spelling.h"

#include <stdlib.h>
#include <string.h>

void pipeline_require(arena *memory, weft_status status)
{
    if (status != WEFT_OK)
        arena_fail(memory, status, "%s", weft_error_message());
}

weft_status pipeline_attempt(arena *memory, void (*work)(void *data), void *data)
{
    weft_status status = arena_run(memory, work, data);
    return status == WEFT_OK ? WEFT_OK : FAIL(status, "%s", memory->message);
}

void pipeline_release(weft_pipeline *pipeline)
{
    if (!reference_drop(&pipeline->owners))
        return;
    for (size_t i = 0; i < pipeline->graph.stages.count; i++)
        program_release(pipeline->graph.stages.items[i].kernel->program);
    arena_free(&pipeline->memory);
    free(pipeline);
}

static void close_pipeline(handle *closed)
{
    pipeline_release((weft_pipeline *)closed);
}

weft_status weft_pipeline_create(weft_context *context, weft_pipeline **pipeline)
{
    REQUIRE(pipeline);
    *pipeline = NULL;
    REQUIRE_CONTEXT(context);
    weft_pipeline *made = malloc(sizeof *made);
    if (!made)
        return FAIL_MEMORY();
    *made = (weft_pipeline){.owners = 1};
    handle_open(&made->handle, context, close_pipeline);
    *pipeline = made;
    return WEFT_OK;
}

void weft_pipeline_destroy(weft_pipeline *pipeline)
{
    handle_close((handle *)pipeline);
}

/* ---- Symbols ---- */

static uint32_t *find_bucket(const weft_pipeline *pipeline, const char *name)
{
    size_t at = 5381;
    for (const char *c = name; *c; c++)
        at = (at ^ (unsigned char)*c) * 16777619;
    for (;; at++) {
        uint32_t *bucket = &pipeline->buckets[at & (pipeline->bucket_count - 1)];
        if (!*bucket || strcmp(pipeline->graph.symbols.items[*bucket - 1].name, name) == 0)
            return bucket;
    }
}

weft_status pipeline_find(const weft_pipeline *pipeline, size_t count, const char *name,
                          uint32_t *found)
{
    *found = (count ? *find_bucket(pipeline, name) : 0) - 1;
    if (*found < count)
        return WEFT_OK;
    suggestion nearest = {.wrong = name};
    for (size_t i = 0; i < count; i++)
        suggest(&nearest, pipeline->graph.symbols.items[i].name);
    error_set("the pipeline has no buffer or scalar '%s'", name);
    if (nearest.best)
        error_append("; did you mean '%s'?", nearest.best);
    return WEFT_ERROR_ARGUMENT;
}

typedef struct addition {
    weft_pipeline *pipeline;
    const void *item;
} addition;

static void add_symbol(void *data)
{
    weft_pipeline *pipeline = ((addition *)data)->pipeline;
    arena *memory = &pipeline->memory;
    symbol added = *(const symbol *)((addition *)data)->item;
    size_t count = pipeline->graph.symbols.count;
    if (2 * count >= pipeline->bucket_count) {
        size_t larger = count ? 4 * pipeline->bucket_count : 16;
        pipeline->buckets = ARENA_ARRAY(memory, uint32_t, larger);
        pipeline->bucket_count = larger;
        for (uint32_t i = 0; i < count; i++)
            *find_bucket(pipeline, pipeline->graph.symbols.items[i].name) = i + 1;
    }
    uint32_t *bucket = find_bucket(pipeline, added.name);
    if (*bucket)
        arena_fail(memory, WEFT_ERROR_ARGUMENT, "the pipeline already has a buffer or scalar '%s'",
                   added.name);
    if ((unsigned)added.type > WEFT_TYPE_DOUBLE || (unsigned)added.role > WEFT_ROLE_ZEROED)
        arena_fail(memory, WEFT_ERROR_ARGUMENT, "'%s' has an unknown type or role", added.name);
    added.name = arena_copy(memory, added.name, strlen(added.name));
    added.value = added.value ? arena_copy(memory, added.value, added.bytes) : NULL;
    LIST_PUSH(memory, &pipeline->graph.symbols, added);
    *bucket = (uint32_t)count + 1;
}

weft_status weft_pipeline_add_buffer(weft_pipeline *pipeline, const char *name, weft_role role,
                                     weft_type type, size_t bytes)
{
    REQUIRE_HANDLE(pipeline);
    REQUIRE(name);
    symbol added = {name, false, role, type, bytes, NULL};
    return pipeline_attempt(&pipeline->memory, add_symbol, &(addition){pipeline, &added});
}

weft_status weft_pipeline_add_scalar(weft_pipeline *pipeline, const char *name, weft_arg first)
{
    REQUIRE_HANDLE(pipeline);
    REQUIRE(name);
    if (first.kind != WEFT_ARG_VALUE || (!first.data && first.bytes > sizeof first.number))
        return FAIL(WEFT_ERROR_ARGUMENT, "the scalar '%s' must be given a value", name);
    symbol added = {name, true, .type = first.type, first.bytes,
                    first.data ? first.data : &first.number};
    return pipeline_attempt(&pipeline->memory, add_symbol, &(addition){pipeline, &added});
}

/* ---- Stages ---- */

static weft_status check_buffer_use(const symbol *buffer, const weft_parameter *parameter)
{
    if (buffer->type != parameter->type && buffer->type != WEFT_TYPE_BYTES &&
        parameter->type != WEFT_TYPE_BYTES)
        return FAIL(WEFT_ERROR_ARGUMENT, "the buffer '%s' holds %s, not %s", buffer->name,
                    argument_type_name(buffer->type), argument_type_name(parameter->type));
    if (buffer->role == WEFT_ROLE_INPUT && (parameter->access & WEFT_ACCESS_WRITE))
        return FAIL(WEFT_ERROR_ARGUMENT,
                    "the kernel writes it, but '%s' is an input: make it an output", buffer->name);
    return WEFT_OK;
}

static weft_status resolve(const weft_pipeline *pipeline, const weft_stage_arg *arg,
                           fusion_port *port)
{
    const weft_parameter *parameter = &port->parameter;
    if (!arg->name) {
        port->name = FUSION_FIXED;
        port->fixed = arg->fixed;
        if (arg->fixed.kind == WEFT_ARG_BUFFER && arg->fixed.buffer)
            return FAIL(WEFT_ERROR_ARGUMENT, "a buffer must be given by its name in the pipeline");
        return argument_check_against(NULL, parameter, &arg->fixed);
    }
    TRY(pipeline_find(pipeline, pipeline->graph.symbols.count, arg->name, &port->name));
    const symbol *named = &pipeline->graph.symbols.items[port->name];
    weft_arg like = named->is_scalar ? weft_arg_value(named->type, named->value, named->bytes)
                                     : weft_arg_buffer(NULL);
    TRY(argument_check_against(NULL, parameter, &like));
    return named->is_scalar ? WEFT_OK : check_buffer_use(named, parameter);
}

weft_arg pipeline_keep_value(arena *memory, const weft_parameter *parameter, const weft_arg *value)
{
    void *whole = arena_allocate(memory, parameter->bytes, 1);
    memcpy(whole, value->data ? value->data : &value->number, value->bytes);
    return weft_arg_value(parameter->type, whole, parameter->bytes);
}

static void require_of_argument(weft_pipeline *pipeline, const char *label,
                                const weft_parameter *parameter, weft_status status)
{
    if (status != WEFT_OK)
        arena_fail(&pipeline->memory, status, "%s, argument '%s' (%s): %s", label, parameter->name,
                   parameter->type_name, weft_error_message());
}

static fusion_port make_port(weft_pipeline *pipeline, const char *label,
                             const weft_parameter *parameter, const weft_stage_arg *arg)
{
    fusion_port port = {.parameter = *parameter};
    require_of_argument(pipeline, label, parameter, resolve(pipeline, arg, &port));
    if (port.name == FUSION_FIXED && parameter->kind == WEFT_ARG_VALUE)
        port.fixed = pipeline_keep_value(&pipeline->memory, parameter, &arg->fixed);
    return port;
}

static fusion_port make_routine_port(weft_pipeline *pipeline, const char *label, routine_call *call,
                                     size_t index, weft_stage_arg arg)
{
    const weft_parameter *parameter = call->routine->info.parameters[index];
    if (!arg.name) {
        require_of_argument(pipeline, label, parameter, call_set(call, index, &arg.fixed));
        arg.fixed = parameter->kind == WEFT_ARG_VALUE ? call_value(call, index) : arg.fixed;
        return make_port(pipeline, label, parameter, &arg);
    }
    if (call_parameter(call, index)->role == ROUTINE_SIZE)
        require_of_argument(pipeline, label, parameter,
                            FAIL(WEFT_ERROR_ARGUMENT,
                                 "the plan depends on it, so it must be a fixed value, not '%s'",
                                 arg.name));
    fusion_port port = make_port(pipeline, label, parameter, &arg);
    const symbol *named = &pipeline->graph.symbols.items[port.name];
    weft_arg first = weft_arg_value(named->type, named->value, named->bytes);
    call->arguments[index] =
        named->is_scalar ? (routine_argument){.value = call_read_number(&first), .may_change = true}
                         : (routine_argument){.bytes = named->bytes, .home = port.name + 1};
    return port;
}

/* The recipe for a typical device finds the faults of the call, and what it does not read. */
static weft_status check_call(stage *made)
{
    arena memory = {0};
    weft_target typical = target_typical();
    written_recipe *written = NULL;
    weft_status status =
        made->call ? recipe_write(&memory, made->call, (recipe_place){.target = &typical}, &written)
                   : WEFT_OK;
    for (size_t i = 0; i < made->kernel->info.parameter_count && status == WEFT_OK; i++) {
        weft_access *access = &made->ports[i].parameter.access;
        if ((*access & WEFT_ACCESS_WRITE) && (!written || written->overwritten >> i & 1))
            *access = WEFT_ACCESS_WRITE;
    }
    arena_free(&memory);
    return status;
}

static void connect_routine(weft_pipeline *pipeline, const weft_stage *given, stage *made)
{
    const weft_kernel *info = &made->kernel->info;
    routine_call *call = ARENA_NEW(&pipeline->memory, routine_call);
    call->routine = made->kernel;
    for (size_t i = 0; i < info->parameter_count; i++) {
        weft_stage_arg arg = i < given->arg_count
                                 ? given->args[i]
                                 : (weft_stage_arg){NULL, *info->parameters[i]->default_arg};
        made->ports[i] = make_routine_port(pipeline, made->label, call, i, arg);
        if (call->arguments[i].bytes)
            made->call = call;
    }
    weft_status status = check_call(made);
    if (status != WEFT_OK)
        arena_fail(&pipeline->memory, status, "%s: %s", made->label, weft_error_message());
}

void pipeline_complete_range(weft_range *range)
{
    range->size = sizeof *range;
    for (uint32_t axis = range->dimensions; axis < 3; axis++) {
        range->global[axis] = 1;
        range->offset[axis] = 0;
        range->local[axis] = range->local[0] != 0;
    }
}

static weft_status check_stage(const weft_pipeline *pipeline, const weft_stage *given, stage *made)
{
    TRY(kernel_from_info(given->kernel, &made->kernel));
    if (made->kernel->program->handle.context != pipeline->handle.context)
        return FAIL(WEFT_ERROR_ARGUMENT, "its kernel belongs to another context");
    if (given->arg_count && !given->args)
        return FAIL(WEFT_ERROR_ARGUMENT, "`args` is NULL");
    const weft_kernel *info = &made->kernel->info;
    if (*info->refusal)
        return FAIL(WEFT_ERROR_UNSUPPORTED, "%s", info->refusal);
    if (info->is_routine) {
        TRY(routine_check_range(info, given->range));
        return call_check_count(info, given->arg_count);
    }
    if (given->arg_count != info->parameter_count)
        return arguments_fail_count(info, "but was given", given->arg_count);
    if (!given->range)
        return FAIL(WEFT_ERROR_ARGUMENT, "it has no range");
    TRY(sized_read(&made->range, sizeof made->range, given->range, "weft_range"));
    pipeline_complete_range(&made->range);
    return WEFT_OK;
}

static void add_stage(void *data)
{
    weft_pipeline *pipeline = ((addition *)data)->pipeline;
    const weft_stage *given = ((addition *)data)->item;
    arena *memory = &pipeline->memory;
    const char *name = given->name     ? given->name
                       : given->kernel ? given->kernel->name
                                       : "no kernel";
    stage made = {.number = pipeline->graph.stages.count + 1};
    made.label = arena_format(memory, "stage %zu (%s)", made.number, name);
    weft_status status = check_stage(pipeline, given, &made);
    if (status != WEFT_OK)
        arena_fail(memory, status, "%s: %s", made.label, weft_error_message());
    made.device = given->device ? arena_copy(memory, given->device, strlen(given->device)) : NULL;
    const weft_kernel *info = &made.kernel->info;
    made.ports = ARENA_ARRAY(memory, fusion_port, info->parameter_count);
    if (info->is_routine)
        connect_routine(pipeline, given, &made);
    for (size_t i = 0; i < given->arg_count && !info->is_routine; i++)
        made.ports[i] = make_port(pipeline, made.label, info->parameters[i], &given->args[i]);
    LIST_PUSH(memory, &pipeline->graph.stages, made);
    reference_add(&made.kernel->program->owners);
}

weft_status weft_pipeline_add_stage(weft_pipeline *pipeline, const weft_stage *added)
{
    REQUIRE_HANDLE(pipeline);
    REQUIRE(added);
    weft_stage known;
    TRY(sized_read(&known, sizeof known, added, "weft_stage"));
    return pipeline_attempt(&pipeline->memory, add_stage, &(addition){pipeline, &known});
}

/* ---- Repeats ---- */

typedef struct repeat_request {
    repeat repeat;
    const char *const *names;
} repeat_request;

static weft_status check_swapped(const weft_pipeline *pipeline, const char *name, uint32_t *swaps,
                                 size_t index)
{
    const symbol *symbols = pipeline->graph.symbols.items;
    TRY(pipeline_find(pipeline, pipeline->graph.symbols.count, name ? name : "", &swaps[index]));
    const symbol *swapped = &symbols[swaps[index]], *first = &symbols[swaps[index & ~1U]];
    if (swapped->is_scalar || swapped->role == WEFT_ROLE_INPUT)
        return FAIL(WEFT_ERROR_ARGUMENT, "'%s' is %s", name,
                    swapped->is_scalar ? "a scalar"
                                       : "an input, which must not change: make it an output");
    if (swapped->bytes != first->bytes || swapped->type != first->type)
        return FAIL(WEFT_ERROR_ARGUMENT, "'%s' and '%s' differ in type or size", first->name, name);
    for (size_t i = 0; i < index; i++) {
        if (swaps[i] == swaps[index])
            return FAIL(WEFT_ERROR_ARGUMENT, "'%s' is named twice", name);
    }
    return WEFT_OK;
}

static void add_repeat(void *data)
{
    weft_pipeline *pipeline = ((addition *)data)->pipeline;
    const repeat_request *request = ((addition *)data)->item;
    repeat made = request->repeat;
    uint32_t *swaps = arena_allocate(&pipeline->memory, made.swap_count, 2 * sizeof *swaps);
    for (size_t i = 0; i < 2 * made.swap_count; i++) {
        weft_status status = check_swapped(pipeline, request->names[i], swaps, i);
        if (status != WEFT_OK)
            arena_fail(&pipeline->memory, status, "the repeat from %s cannot swap: %s",
                       pipeline->graph.stages.items[made.first].label, weft_error_message());
    }
    made.swaps = swaps;
    LIST_PUSH(&pipeline->memory, &pipeline->graph.repeats, made);
}

weft_status weft_pipeline_repeat(weft_pipeline *pipeline, size_t stage_count, uint64_t times,
                                 const char *const *swaps, size_t swap_count)
{
    REQUIRE_HANDLE(pipeline);
    if (swap_count)
        REQUIRE(swaps);
    const graph *so_far = &pipeline->graph;
    size_t end = so_far->stages.count;
    size_t free_stages =
        end - (so_far->repeats.count ? so_far->repeats.items[so_far->repeats.count - 1].end : 0);
    if (stage_count == 0 || stage_count > free_stages)
        return FAIL(WEFT_ERROR_ARGUMENT,
                    "cannot repeat %zu stages: %zu were added since the start or the last repeat",
                    stage_count, free_stages);
    repeat_request request = {{end - stage_count, end, times, NULL, swap_count}, swaps};
    return pipeline_attempt(&pipeline->memory, add_repeat, &(addition){pipeline, &request});
}
