/* The inputs are random picks of -1, 1, 2 and 3. Every sum of them in the benchmark is exact in a
 * float, in whatever order it is taken, so outputs must be equal to the scalar loop's, and an
 * element that is left out shows. */
#include "tuning/benchmark/trial.h"

#include "core/command.h"
#include "platform/clock.h"
#include "platform/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* ---- Venues ---- */

weft_status venue_open(venue *place, weft_context *context, const device *where)
{
    *place = (venue){.context = context, .device = where};
    return weft_queue_create(context, where->id, &place->queue);
}

void venue_close(venue *place)
{
    for (size_t id = 0; id < CEILING_COUNT; id++)
        weft_program_destroy(place->ceilings[id]);
    weft_program_destroy(place->library);
    weft_queue_destroy(place->queue);
}

bool venue_holds(const venue *place, const problem *posed)
{
    enum { MOST_COPIES = 6 };
    const device *where = place->device;
    size_t longest = posed->inputs[0] > posed->output ? posed->inputs[0] : posed->output;
    uint64_t largest = longest * sizeof(float), binding = where->target.max_binding_bytes;
    return largest <= where->info.max_buffer_bytes && (!binding || largest <= binding) &&
           MOST_COPIES * problem_footprint(posed) <= (double)where->info.memory_bytes;
}

static weft_status find_kernel(venue *place, task_id id, const weft_kernel **found)
{
    weft_program **program = id < CEILING_COUNT ? &place->ceilings[id] : &place->library;
    if (!*program && id < CEILING_COUNT)
        TRY(ceiling_compile(place->context, task_get(id), place->device, program));
    else if (!*program)
        TRY(weft_library_create(place->context, NULL, program));
    return weft_program_find_kernel(*program, task_get(id)->kernel, found);
}

/* ---- Data ---- */

static size_t count_inputs(const problem *posed)
{
    return posed->inputs[1] ? 2 : 1;
}

static void fill(float *values, size_t count, uint64_t state)
{
    static const float picks[] = {-1, 1, 2, 3};
    for (size_t i = 0; i < count; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        values[i] = picks[state >> 62];
    }
}

/* Nothing writes an input again, so its memory on the host stays current for the scalar loop. */
static weft_status make_input(trial *made, weft_context *context, size_t index)
{
    size_t length = made->problem.inputs[index];
    void *memory;
    TRY(weft_buffer_create(context, length * sizeof(float), &made->inputs[index]));
    TRY(weft_buffer_map(made->inputs[index], WEFT_ACCESS_WRITE, &memory));
    fill(memory, length, index + 1);
    made->operands[index] = memory;
    return weft_buffer_unmap(made->inputs[index]);
}

/* Fills the output with NaN, or with the values to update, whose result it then works out. */
static weft_status reset_output(trial *opened)
{
    void *memory;
    TRY(weft_buffer_map(opened->output, WEFT_ACCESS_WRITE, &memory));
    size_t bytes = weft_buffer_size(opened->output);
    if (opened->problem.updates) {
        fill(memory, opened->problem.output, PROBLEM_INPUTS + 1);
        memcpy(opened->expected, memory, bytes);
        trial_run_scalar(opened);
    } else {
        memset(memory, 0xff, bytes);
    }
    return weft_buffer_unmap(opened->output);
}

static weft_status make_data(trial *made, weft_context *context)
{
    for (size_t index = 0; index < count_inputs(&made->problem); index++)
        TRY(make_input(made, context, index));
    if (made->task->tabulate) {
        made->task->tabulate(made->table);
        made->operands[1] = made->table;
    }
    size_t bytes = made->problem.output * sizeof(float);
    TRY(weft_buffer_create(context, bytes, &made->output));
    made->expected = platform_allocate(bytes);
    if (!made->expected)
        return FAIL_MEMORY();
    TRY(trial_run_scalar(made));
    return reset_output(made);
}

static weft_status compare_output(trial *opened)
{
    void *memory;
    TRY(weft_buffer_map(opened->output, WEFT_ACCESS_READ, &memory));
    const float *actual = memory, *expected = opened->expected;
    size_t wrong = 0, first = 0;
    for (size_t i = 0; i < opened->problem.output; i++)
        if (!(fabsf(actual[i] - expected[i]) <= opened->task->tolerance) && wrong++ == 0)
            first = i;
    TRY(weft_buffer_unmap(opened->output));
    if (wrong == 0)
        return WEFT_OK;
    return FAIL(WEFT_ERROR_DEVICE, "wrong output from %s on %s: %zu of %zu values, first at %zu",
                opened->task->kernel, opened->problem.text, wrong, opened->problem.output, first);
}

/* ---- Trials ---- */

/* What a launch does with its buffers before it runs. */
static weft_status bring(const trial *opened, weft_buffer *buffer, intent purpose)
{
    PLUGIN_ERROR(error);
    weft_binding binding;
    weft_status status = storage_bring(&buffer->view, opened->device, purpose, &binding, &error);
    return status == WEFT_OK ? WEFT_OK : FAIL(status, "%s: %s", opened->device->id, error.message);
}

static weft_status create_launch(trial *made, venue *place, task_id id)
{
    const weft_kernel *entry;
    TRY(find_kernel(place, id, &entry));
    weft_arg args[PROBLEM_INPUTS + 1 + PROBLEM_MOST_VALUES];
    const problem *posed = &made->problem;
    size_t count = count_inputs(posed) + 1 + posed->value_count;
    for (size_t i = 0, inputs = 0, values = 0; i < count; i++) {
        const weft_parameter *parameter = entry->parameters[i];
        if (parameter->kind != WEFT_ARG_BUFFER)
            args[i] = posed->values[values++];
        else if (parameter->access & WEFT_ACCESS_WRITE)
            args[i] = weft_arg_buffer(made->output);
        else
            args[i] = weft_arg_buffer(made->inputs[inputs++]);
    }
    return weft_launch_create(place->queue, entry, entry->is_routine ? NULL : &posed->range, args,
                              count, &made->launch);
}

/* Moves the data first, so that `seconds` is that of the launch alone. */
static weft_status rehearse(trial *made, double *seconds)
{
    for (size_t index = 0; index < count_inputs(&made->problem); index++)
        TRY(bring(made, made->inputs[index], INTENT_READ));
    TRY(bring(made, made->output, INTENT_CHANGE));
    double began = platform_seconds();
    TRY(weft_launch_run(made->launch));
    *seconds = platform_seconds() - began;
    return WEFT_OK;
}

weft_status trial_open(trial *made, venue *place, task_id id, size_t scale)
{
    *made = (trial){.task = task_get(id), .device = place->device};
    made->problem = made->task->pose(scale, place->device);
    double began = platform_seconds();
    TRY(make_data(made, place->context));
    made->host_seconds = platform_seconds() - began;

    began = platform_seconds();
    TRY(create_launch(made, place, id));
    place->compile_seconds += platform_seconds() - began;

    double first_seconds, second_seconds;
    TRY(rehearse(made, &first_seconds));
    began = platform_seconds();
    TRY(compare_output(made));
    TRY(reset_output(made));
    made->host_seconds += platform_seconds() - began;
    TRY(rehearse(made, &second_seconds));
    /* Some drivers put off compiling until the first launch. */
    if (first_seconds > 2 * second_seconds)
        place->compile_seconds += first_seconds - second_seconds;
    return WEFT_OK;
}

void trial_close(trial *opened)
{
    weft_launch_destroy(opened->launch);
    for (size_t index = 0; index < PROBLEM_INPUTS; index++)
        weft_buffer_destroy(opened->inputs[index]);
    weft_buffer_destroy(opened->output);
    if (opened->expected)
        platform_free(opened->expected, opened->problem.output * sizeof(float));
    *opened = (trial){0};
}

weft_status trial_check(trial *opened)
{
    /* Repeated updates come to round, and only a kernel can tell what was uploaded. */
    if (opened->problem.updates)
        TRY(reset_output(opened));
    if (opened->problem.updates || opened->task->action == ACTION_UPLOAD)
        TRY(trial_run_resident(opened));
    return compare_output(opened);
}

/* ---- What is timed ---- */

weft_status trial_run_scalar(void *data)
{
    trial *opened = data;
    opened->task->solve(opened->problem.scale, opened->operands[0], opened->operands[1],
                        opened->expected);
    return WEFT_OK;
}

weft_status trial_run_resident(void *data)
{
    trial *opened = data;
    return weft_launch_run(opened->launch);
}

/* As an application does: after a write, the device's copy is stale. */
static weft_status visit(weft_buffer *buffer, weft_access access)
{
    void *memory;
    TRY(weft_buffer_map(buffer, access, &memory));
    return weft_buffer_unmap(buffer);
}

/* The buffers that a launch reads, one by one, and then NULL. */
static weft_buffer *read_buffer(const trial *opened, size_t index)
{
    size_t inputs = count_inputs(&opened->problem);
    if (index < inputs)
        return opened->inputs[index];
    return index == inputs && opened->problem.updates ? opened->output : NULL;
}

weft_status trial_run_with_transfers(void *data)
{
    trial *opened = data;
    weft_buffer *buffer;
    for (size_t index = 0; (buffer = read_buffer(opened, index)); index++)
        TRY(visit(buffer, WEFT_ACCESS_WRITE));
    TRY(weft_launch_run(opened->launch));
    return visit(opened->output, WEFT_ACCESS_READ);
}

weft_status trial_upload(void *data)
{
    trial *opened = data;
    weft_buffer *buffer;
    for (size_t index = 0; (buffer = read_buffer(opened, index)); index++) {
        TRY(visit(buffer, WEFT_ACCESS_WRITE));
        TRY(bring(opened, buffer, INTENT_READ));
    }
    return WEFT_OK;
}

weft_status trial_download(void *data)
{
    trial *opened = data;
    TRY(bring(opened, opened->output, INTENT_CHANGE));
    return visit(opened->output, WEFT_ACCESS_READ);
}

weft_status trial_upload_and_download(void *data)
{
    TRY(trial_upload(data));
    return trial_download(data);
}
