/* Runs a workload through weft.h. */
#include "chains.h"
#include "runtime.h"
#include "support.h"

typedef struct weft_run {
    weft_launch *launch;
    weft_plan *plan; /* Instead, for stages. */
    weft_buffer *buffers[MAX_ARGUMENTS];
} weft_run;

static weft_arg make_arg(weft_context *context, const argument *from, weft_buffer **buffer)
{
    if (from->kind == ARGUMENT_INT)
        return weft_arg_int(from->integer);
    if (from->kind == ARGUMENT_FLOAT)
        return weft_arg_float(from->real);
    if (from->kind == ARGUMENT_LOCAL)
        return weft_arg_local(from->bytes);
    check(weft_buffer_create(context, from->bytes, buffer));
    if (from->kind < ARGUMENT_FLOATS_OUT)
        check(weft_buffer_write(*buffer, 0, from->data, from->bytes));
    return weft_arg_buffer(*buffer);
}

static void *prepare(const workload *prepared, const char *source, const char *flag)
{
    weft_context *context;
    weft_queue *queue;
    weft_program *program;
    weft_program_options options = {sizeof options, .flags = (const char *[]){flag, NULL}};
    check(weft_context_create(NULL, &context));
    check(weft_queue_create(context, NULL, &queue));
    check(weft_program_create(context, source, &options, &program));

    weft_run *run = allocate(sizeof *run);
    weft_arg args[MAX_ARGUMENTS];
    size_t count = 0;
    for (; prepared->arguments[count].kind; count++)
        args[count] = make_arg(context, &prepared->arguments[count], &run->buffers[count]);
    weft_range range = {
        .size = sizeof range,
        .dimensions = workload_dimensions(prepared),
        .global = {prepared->global[0], prepared->global[1], prepared->global[2]},
        .local = {prepared->local[0], prepared->local[1], prepared->local[2]},
    };
    if (prepared->stages)
        run->plan =
            chain_plan(chain_create(context, program, prepared->stages, 0, prepared->global[0]),
                       run->buffers[0], run->buffers[1]);
    else
        check(weft_launch_create(queue, find_kernel(program, prepared->kernel), &range, args, count,
                                 &run->launch));
    return run;
}

static void launch(void *state)
{
    const weft_run *run = state;
    check(run->plan ? weft_plan_run(run->plan) : weft_launch_run(run->launch));
}

static void read_buffer(void *run, size_t index, void *to, size_t bytes)
{
    check(weft_buffer_read(((weft_run *)run)->buffers[index], 0, to, bytes));
}

const runtime weft_runtime = {prepare, launch, read_buffer};
