/* weft run: everything that can be checked is checked before the launch, and output files change
 * only after everything else has succeeded. */
#include "api/cli/range.h"
#include "api/cli/results.h"
#include "api/cli/signals.h"
#include "api/cli/source.h"
#include "platform/clock.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_REPEATS = 100000000 };

static const option option_repeat = {"--repeat", "N", "Time N more launches", OPTION_ONCE};
static const option option_seed = {"--seed", "N", "The seed of random: (default: 0)", OPTION_ONCE};
static const option option_explain = {
    "--explain", NULL, "Say why this device, and what each optimisation did", OPTION_ONCE};

typedef struct job {
    const call *line;
    weft_context *context;
    arguments arguments;
    outputs outputs;
    weft_range range;
    verification check;
    pipeline_source pipeline;
    weft_launch *launch; /* For a kernel. */
    weft_plan *plan;     /* For a pipeline. */
    results results;
} job;

static exit_status find_kernel(job *work, const weft_kernel **kernel)
{
    const char *name;
    weft_program *program;
    TRY(source_kernel_name(work->line, &name));
    TRY(source_compile(work->line, work->context, &program));
    TRY(source_find_kernel(program, work->line, name, kernel));
    if ((*kernel)->refusal[0])
        return FAIL(EXIT_FAILED, "kernel '%s' cannot run: %s", (*kernel)->name, (*kernel)->refusal);
    return EXIT_OK;
}

static exit_status match_arguments(job *work, const weft_kernel *kernel, bool of_pipeline)
{
    TRY(arguments_match(&work->arguments, kernel, of_pipeline, work->line));
    TRY(call_count(work->line, &option_seed, UINT64_MAX, &work->arguments.seed));
    return outputs_plan(&work->outputs, work->line, &work->arguments);
}

static exit_status prepare_kernel(job *work)
{
    const call *line = work->line;
    arguments *all = &work->arguments;
    const weft_kernel *kernel;
    weft_queue *queue;
    TRY(find_kernel(work, &kernel));
    TRY(match_arguments(work, kernel, false));
    TRY(check_status(weft_queue_create(work->context, call_option(line, &option_device), &queue)));
    TRY(check_arguments(all, arguments_load(all)));
    TRY(outputs_check(&work->outputs));
    TRY(range_choose(line, all, &work->range));
    const weft_range *range = work->results.range = kernel->is_routine ? NULL : &work->range;
    TRY(verify_run_reference(&work->check, line, work->context, all, range, NULL));
    TRY(check_status(arguments_bind(all, work->context)));
    return check_status(
        weft_launch_create(queue, kernel, range, all->bound, all->count, &work->launch));
}

static exit_status prepare_pipeline(job *work)
{
    pipeline_source *source = &work->pipeline;
    arguments *all = &work->arguments;
    TRY(pipeline_open(source, work->line, work->context));
    TRY(match_arguments(work, &source->file.signature, true));
    TRY(check_arguments(all, arguments_load(all)));
    TRY(check_arguments(all, arguments_complete(all, &source->file)));
    TRY(outputs_check(&work->outputs));
    TRY(pipeline_plan(source, &work->plan));
    TRY(verify_run_reference(&work->check, work->line, work->context, all, NULL, source));
    TRY(check_status(arguments_bind(all, work->context)));
    return check_status(arguments_set(all, work->plan));
}

static exit_status describe(job *work)
{
    results *run = &work->results;
    if (work->plan) {
        TRY(check_status(weft_plan_describe(work->plan, &run->plan)));
        run->device = run->plan->device;
        run->compile_seconds = run->plan->compile_seconds;
        run->explanation = run->plan->explanation;
    } else {
        TRY(check_status(weft_launch_describe(work->launch, &run->launch)));
        run->device = run->launch->device;
        run->compile_seconds = run->launch->compile_seconds;
        run->explanation = run->launch->explanation;
    }
    return EXIT_OK;
}

static exit_status prepare(job *work)
{
    TRY(call_count(work->line, &option_repeat, MOST_REPEATS, &work->results.repeats));
    TRY(pipeline_is_named(work->line) ? prepare_pipeline(work) : prepare_kernel(work));
    TRY(describe(work));
    return source_check_vectorization(work->line, work->results.device);
}

/* A kernel's first launch has an event, which tells transfers from the run. */
static exit_status launch_first(job *work)
{
    results *run = &work->results;
    double start = platform_seconds(), end;
    if (work->plan) {
        TRY(check_status(weft_plan_run(work->plan)));
        end = platform_seconds();
        TRY(describe(work));
        run->transfer_seconds = run->plan->transfer_seconds;
    } else {
        weft_event *event;
        const weft_event_info *info;
        TRY(check_status(weft_launch_submit(work->launch, &event)));
        TRY(check_status(weft_event_wait(event, &info)));
        end = platform_seconds();
        run->transfer_seconds = info->transfer_seconds;
    }
    run->min_seconds = run->median_seconds = fmax(0, end - start - run->transfer_seconds);
    return EXIT_OK;
}

/* Only the first launch's text is shown. */
static exit_status launch_printing(job *work)
{
    printed *text = work->line->kernel_text;
    if (call_option(work->line, &option_json))
        text->is_kept = true;
    else
        text->stream = stdout;
    TRY(launch_first(work));
    if (text->is_kept)
        TRY(printed_view(text, &work->results.printed));
    printed_end(text, NULL);
    return EXIT_OK;
}

static int compare_seconds(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

static exit_status launch_repeats(job *work)
{
    size_t count = work->results.repeats;
    if (count == 0)
        return EXIT_OK;
    double *seconds = calloc(count, sizeof *seconds);
    if (!seconds)
        return OUT_OF_MEMORY();
    weft_status status = WEFT_OK;
    for (size_t index = 0; index < count && status == WEFT_OK; index++) {
        double start = platform_seconds();
        status = work->plan ? weft_plan_run(work->plan) : weft_launch_run(work->launch);
        seconds[index] = platform_seconds() - start;
    }
    qsort(seconds, count, sizeof *seconds, compare_seconds);
    work->results.min_seconds = seconds[0];
    work->results.median_seconds = (seconds[(count - 1) / 2] + seconds[count / 2]) / 2;
    free(seconds);
    return check_status(status);
}

static exit_status watch(job *work, exit_status (*launches)(job *))
{
    signals_watch_kernel(&work->arguments);
    exit_status status = launches(work);
    signals_watch_kernel(NULL);
    return status;
}

/* Verifies, saves and sums up the mapped buffers, before any repeat changes them. */
static exit_status use_buffers(job *work, const weft_device *device)
{
    TRY(verify_compare(&work->check, &work->arguments, device));
    if (work->outputs.count > 0)
        return outputs_stage(&work->outputs);
    if (!call_option(work->line, &option_json)) {
        results_print_buffers(&work->arguments);
        return EXIT_OK;
    }
    work->results.summaries = results_view_buffers(&work->arguments);
    return work->results.summaries ? EXIT_OK : OUT_OF_MEMORY();
}

static exit_status perform(job *work)
{
    TRY(prepare(work));
    const weft_device *device = work->results.device;
    signals_watch_outputs(&work->outputs);
    TRY(watch(work, launch_printing));
    TRY(check_status(arguments_map(&work->arguments)));
    exit_status used = use_buffers(work, device);
    TRY(check_status(arguments_unmap(&work->arguments)));
    TRY(used);
    TRY(watch(work, launch_repeats));

    TRY(describe(work));
    if (call_option(work->line, &option_json))
        TRY(print_json(results_view(&work->results)));
    else
        results_print(&work->results);
    TRY(flush_output());
    return outputs_commit(&work->outputs);
}

static exit_status run_file(const call *line, weft_context *context)
{
    job work = {.line = line, .context = context};
    work.results = (results){.arguments = &work.arguments,
                             .check = &work.check,
                             .explain = call_option(line, &option_explain)};
    exit_status status = perform(&work);
    outputs_abandon(&work.outputs);
    signals_watch_outputs(NULL);
    outputs_free(&work.outputs);
    json_decref(work.results.summaries);
    json_decref(work.results.printed);
    weft_launch_destroy(work.launch);
    weft_plan_destroy(work.plan);
    arguments_free(&work.check.expected);
    arguments_free(&work.arguments);
    pipeline_file_free(&work.pipeline.file);
    return status;
}

const command command_run = {
    .name = "run",
    .file = "FILE.cl|FILE.json|lib:NAME",
    .words = "[NAME=VALUE...]",
    .summary =
        "Run a kernel, a pipeline or a routine, and save or sum up the buffers that it writes",
    .details = "Give each argument as NAME=VALUE, or as INDEX=VALUE counting from 0. Values:\n"
               "  2.5                   A number\n"
               "  1,2,3,4               A vector, or a short buffer\n"
               "  @FILE                 A .npy, .png, .csv or .bin file\n"
               "  rgb:@FILE rgba:@FILE  A picture's channels, for a buffer of scalars\n"
               "  zeros:SHAPE           Zeros; a shape is 1024, or 1080x1920 (height first)\n"
               "  iota:SHAPE            0, 1, 2, ...\n"
               "  random:SHAPE          Random numbers, the same on every run\n"
               "  like:ARG              Zeros in the shape of another argument\n"
               "  ARG.length            Another argument's size; also .width, .height, .depth\n"
               "                        and .channels\n"
               "  local:BYTES           Local memory\n"
               "  null                  A null pointer\n"
               "\nA pipeline's arguments are its inputs, and any scalars and outputs to be set.\n"
               "A routine works out its results' shapes and its sizes; see 'weft check lib:'.\n"
               "\nExamples:\n"
               "  weft run saxpy.cl a=2.5 x=@x.npy y=@y.npy n=x.length --out y=result.npy\n"
               "  weft run chain.json x=@x.npy --out y=y.npy\n"
               "  weft run lib:gemm a=@a.npy b=@b.npy --out c=c.npy\n",
    .options = (const option *const[]){&option_kernel, &option_device, &option_out, &option_global,
                                       &option_local, &option_offset, SOURCE_OPTIONS, &option_seed,
                                       &option_repeat, &option_explain, &option_verify,
                                       &option_tolerance, &option_json, NULL},
    .run = run_file,
};
