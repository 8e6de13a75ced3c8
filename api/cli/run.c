/* weft run: everything that can be checked is checked before the launch, and output files change
 * only after everything else has succeeded. */
#include "api/cli/range.h"
#include "api/cli/results.h"
#include "api/cli/signals.h"
#include "api/cli/source.h"

#include <stdlib.h>
#include <time.h>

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
    weft_launch *launch;
    results results;
} job;

static exit_status find_kernel(job *work, const weft_kernel **kernel)
{
    const char *name = call_option(work->line, &option_kernel);
    weft_program *program;
    TRY(source_compile(work->line, work->context, &program));
    exit_status status = check_status(weft_program_find_kernel(program, name, kernel));
    if (status != EXIT_OK && !name)
        fputs("  choose a kernel with --kernel NAME\n", stderr);
    TRY(status);
    if ((*kernel)->refusal[0])
        return FAIL(EXIT_FAILED, "kernel '%s' cannot run: %s", (*kernel)->name, (*kernel)->refusal);
    return EXIT_OK;
}

static exit_status prepare(job *work)
{
    const call *line = work->line;
    arguments *all = &work->arguments;
    const weft_kernel *kernel;
    weft_queue *queue;
    TRY(call_count(line, &option_repeat, MOST_REPEATS, &work->results.repeats));
    TRY(find_kernel(work, &kernel));
    TRY(arguments_match(all, kernel, line));
    TRY(call_count(line, &option_seed, UINT64_MAX, &all->seed));
    TRY(outputs_plan(&work->outputs, line, all));
    TRY(check_status(weft_queue_create(work->context, call_option(line, &option_device), &queue)));
    TRY(arguments_load(all));
    TRY(outputs_check(&work->outputs));
    TRY(range_choose(line, all, &work->range));
    TRY(verify_run_reference(&work->check, line, work->context, all, &work->range));
    TRY(arguments_bind(all, work->context));
    TRY(check_status(
        weft_launch_create(queue, kernel, &work->range, all->bound, all->count, &work->launch)));
    TRY(check_status(weft_launch_describe(work->launch, &work->results.launch)));
    return source_check_vectorization(line, work->results.launch->device);
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

/* The first launch has an event, which tells transfers from the run. */
static exit_status launch_first(job *work)
{
    weft_event *event;
    const weft_event_info *info;
    double start = now();
    TRY(check_status(weft_launch_submit(work->launch, &event)));
    TRY(check_status(weft_event_wait(event, &info)));
    results *run = &work->results;
    run->transfer_seconds = info->transfer_seconds;
    run->min_seconds = run->median_seconds = now() - start - info->transfer_seconds;
    return EXIT_OK;
}

/* Only the first launch's text is shown. */
static exit_status launch_printing(job *work)
{
    printed *text = work->line->kernel_text;
    if (call_option(work->line, &option_json))
        TRY(printed_keep(text));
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
        double start = now();
        status = weft_launch_run(work->launch);
        seconds[index] = now() - start;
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
    const weft_device *device = work->results.launch->device;
    signals_watch_outputs(&work->outputs);
    TRY(watch(work, launch_printing));
    TRY(arguments_map(&work->arguments));
    exit_status used = use_buffers(work, device);
    TRY(arguments_unmap(&work->arguments));
    TRY(used);
    TRY(watch(work, launch_repeats));

    TRY(check_status(weft_launch_describe(work->launch, &work->results.launch)));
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
                             .range = &work.range,
                             .check = &work.check,
                             .explain = call_option(line, &option_explain)};
    exit_status status = perform(&work);
    outputs_abandon(&work.outputs);
    signals_watch_outputs(NULL);
    outputs_free(&work.outputs);
    json_decref(work.results.summaries);
    json_decref(work.results.printed);
    weft_launch_destroy(work.launch);
    arguments_free(&work.check.expected);
    arguments_free(&work.arguments);
    return status;
}

const command command_run = {
    .name = "run",
    .file = "FILE.cl",
    .words = "[NAME=VALUE...]",
    .summary = "Run a kernel, and save or sum up the buffers that it writes",
    .details = "Give each argument as NAME=VALUE, or as INDEX=VALUE counting from 0. Values:\n"
               "  2.5                   A number\n"
               "  1,2,3,4               A vector, or a short buffer\n"
               "  @FILE                 A .npy, .png, .csv or .bin file\n"
               "  rgb:@FILE rgba:@FILE  A picture's channels, for a buffer of scalars\n"
               "  zeros:SHAPE           Zeros; a shape is 1024, or 1080x1920 (height first)\n"
               "  iota:SHAPE            0, 1, 2, ...\n"
               "  random:SHAPE          Random numbers, the same on every run\n"
               "  like:ARG              Zeros in the shape of another argument\n"
               "  ARG.length            Another argument's size; also .width and .height\n"
               "  local:BYTES           Local memory\n"
               "  null                  A null pointer\n"
               "\nExample:\n"
               "  weft run saxpy.cl a=2.5 x=@x.npy y=@y.npy n=x.length --out y=result.npy\n",
    .options = (const option *const[]){&option_kernel, &option_device, &option_out, &option_global,
                                       &option_local, &option_offset, SOURCE_OPTIONS, &option_seed,
                                       &option_repeat, &option_explain, &option_verify,
                                       &option_tolerance, &option_json, NULL},
    .run = run_file,
};
