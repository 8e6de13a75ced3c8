/* weft bench. All that can be wrong with the call is found before the first measurement. */
#include "api/cli/bench.h"

#include "api/benchmark/comparison.h"
#include "api/benchmark/document.h"
#include "api/cli/files.h"
#include "api/formats/scalar.h"
#include "platform/environment.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const option option_devices = {"--device", "DEVICE", "A plugin (cpu) or a device id (cpu:0)",
                                      OPTION_REPEATED};
static const option option_all = {"--all", NULL,
                                  "Every route to each device, and software ones too", OPTION_ONCE};
static const option option_seconds = {
    "--seconds", "N", "About the most to spend on a device (default: 40)", OPTION_ONCE};
static const option option_save = {"--save", "FILE", "Save the results as JSON", OPTION_ONCE};
static const option option_compare = {"--compare", "FILE", "Compare with results that were saved",
                                      OPTION_ONCE};

typedef struct session {
    const call *line;
    weft_context *context;
    weft_benchmark_options options;
    json_t *earlier; /* Or NULL. */
    replacement saved;
    const weft_device *devices[BENCHMARK_MOST_ITEMS];
    size_t device_count;
    const weft_benchmark *runs[BENCHMARK_MOST_ITEMS]; /* The context frees them. */
    size_t run_count;
    bool has_failed;
} session;

/* ---- The call ---- */

static exit_status fail_on_file(const session *work, const option *named, const report *outcome)
{
    return FAIL(EXIT_FAILED, "%s %s: %s", named->name, call_option(work->line, named),
                outcome->error);
}

static exit_status read_seconds(const call *line, double *seconds)
{
    const char *text = call_option(line, &option_seconds);
    if (text && (scalar_parse(WEFT_TYPE_DOUBLE, seconds, text) > SCALAR_ROUNDED ||
                 !isfinite(*seconds) || *seconds <= 0))
        return FAIL(EXIT_WRONG_CALL, "--seconds takes a number above 0, not '%s'", text);
    return EXIT_OK;
}

static exit_status prepare_files(session *work)
{
    const char *earlier = call_option(work->line, &option_compare);
    const char *saved = call_option(work->line, &option_save);
    report outcome = {0};
    if (earlier) {
        block contents;
        if (file_read_at_most(earlier, BENCHMARK_MOST_BYTES + 1, &contents, &outcome))
            work->earlier = benchmark_parse((const char *)contents.data, contents.bytes, &outcome);
        block_free(&contents);
        if (!work->earlier)
            return fail_on_file(work, &option_compare, &outcome);
    }
    if (saved && !replacement_plan(&work->saved, saved, &outcome))
        return fail_on_file(work, &option_save, &outcome);
    return EXIT_OK;
}

static exit_status add_device(session *work, const weft_device *device)
{
    for (size_t index = 0; index < work->device_count; index++)
        if (work->devices[index] == device)
            return EXIT_OK;
    if (work->device_count == BENCHMARK_MOST_ITEMS)
        return FAIL(EXIT_WRONG_CALL, "one run takes at most %d devices", BENCHMARK_MOST_ITEMS);
    work->devices[work->device_count++] = device;
    return EXIT_OK;
}

static exit_status add_named_device(session *work, const char *selector)
{
    const weft_device *device;
    TRY(check_status(weft_context_find_device(work->context, selector, &device)));
    return add_device(work, device);
}

static exit_status add_listed_devices(session *work, bool takes_all)
{
    const weft_device *const *devices;
    size_t count;
    TRY(check_status(weft_context_devices(work->context, &devices, &count)));
    for (size_t index = 0; index < count; index++)
        if (takes_all ||
            (!devices[index]->is_software && devices[index]->routes[0] == devices[index]))
            TRY(add_device(work, devices[index]));
    if (work->device_count == 0)
        return FAIL(EXIT_FAILED, "there is no %sdevice; see 'weft plugins'",
                    takes_all ? "" : "hardware ");
    return EXIT_OK;
}

static exit_status choose_devices(session *work)
{
    const call *line = work->line;
    bool takes_all = call_option(line, &option_all);
    if (takes_all && call_option(line, &option_devices))
        return FAIL(EXIT_WRONG_CALL, "give --all or --device, not both");
    for (size_t index = 0; index < line->option_count; index++)
        if (line->options[index].option == &option_devices)
            TRY(add_named_device(work, line->options[index].value));
    if (work->device_count)
        return EXIT_OK;
    const char *usual = platform_variable("WEFT_DEVICE");
    if (!takes_all && usual && *usual && strcmp(usual, "auto") != 0)
        return add_named_device(work, usual);
    return add_listed_devices(work, takes_all);
}

/* ---- The runs ---- */

static void report_failures(session *work, const weft_benchmark *run)
{
    for (size_t index = 0; index < run->measurement_count; index++) {
        const weft_measurement *measured = run->measurements[index];
        if (measured->outcome != WEFT_OUTCOME_FAILED)
            continue;
        print_message("error", "%s failed on %s: %s", measured->name, run->device->id,
                      measured->reason);
        work->has_failed = true;
    }
}

/* A device that cannot start does not cost the others their turn. */
static exit_status run_device(session *work, const weft_device *device, progress *bar)
{
    const weft_benchmark *run;
    bar->device = device->id;
    weft_status status = weft_benchmark_run(work->context, device->id, &work->options, &run);
    progress_erase(bar);
    if (status != WEFT_OK) {
        work->has_failed = true;
        return check_status(status) == EXIT_WRONG_CALL ? EXIT_WRONG_CALL : EXIT_OK;
    }
    work->runs[work->run_count++] = run;
    if (!call_option(work->line, &option_json)) {
        if (work->run_count > 1)
            putchar('\n');
        bench_print_results(run);
        fflush(stdout);
    }
    report_failures(work, run);
    return EXIT_OK;
}

/* ---- The results ---- */

static exit_status save(session *work, const json_t *document)
{
    char *text = json_dumps(document, JSON_INDENT(2));
    if (!text)
        return OUT_OF_MEMORY();
    encoded contents = {.head = (unsigned char *)text,
                        .head_bytes = strlen(text),
                        .tail = (const unsigned char *)"\n",
                        .tail_bytes = 1};
    report outcome = {0};
    bool is_saved = replacement_stage(&work->saved, &contents, &outcome) &&
                    replacement_commit(&work->saved, &outcome);
    free(text);
    return is_saved ? EXIT_OK : fail_on_file(work, &option_save, &outcome);
}

static exit_status show(const session *work, json_t *document)
{
    if (work->earlier &&
        json_object_set_new(document, "comparison", benchmark_compare(work->earlier, document)))
        return OUT_OF_MEMORY();
    if (call_option(work->line, &option_json))
        TRY(print_json(json_incref(document)));
    else if (work->earlier)
        bench_print_comparison(json_object_get(document, "comparison"));
    return flush_output();
}

/* Results that cannot be saved are still shown. Part of a run never replaces a file. */
static exit_status conclude(session *work)
{
    json_t *document = benchmark_document(work->runs, work->run_count);
    if (!document)
        return OUT_OF_MEMORY();
    if (work->saved.target && progress_was_interrupted())
        NOTICE("interrupted, so %s was not written", call_option(work->line, &option_save));
    else if (work->saved.target)
        work->has_failed |= save(work, document) != EXIT_OK;
    exit_status status = show(work, document);
    json_decref(document);
    return work->has_failed ? EXIT_FAILED : status;
}

static exit_status run_session(session *work, progress *bar)
{
    TRY(read_seconds(work->line, &work->options.seconds));
    TRY(prepare_files(work));
    TRY(choose_devices(work));
    *bar = progress_begin();
    for (size_t index = 0; index < work->device_count && !progress_was_interrupted(); index++)
        TRY(run_device(work, work->devices[index], bar));
    return work->run_count ? conclude(work) : EXIT_FAILED;
}

static exit_status bench(const call *line, weft_context *context)
{
    progress bar;
    char *filter;
    TRY(call_list(line, &option_filter, &filter));
    session work = {line, context,
                    .options = {.size = sizeof work.options,
                                .filter = filter,
                                .progress = progress_update,
                                .progress_user = &bar}};
    exit_status status = run_session(&work, &bar);
    json_decref(work.earlier);
    replacement_free(&work.saved);
    progress_end();
    free(filter);
    return status;
}

const command command_bench = {
    .name = "bench",
    .summary = "Measure each device's ceilings, and what it gains over plain C",
    .details =
        "It measures every hardware device, or $WEFT_DEVICE, checks each output, and\n"
        "refreshes the profiles that auto chooses by. Ctrl-C shows what was measured so far.\n\n"
        "Ceilings:  launch_latency, bandwidth_*, transfer_*, peak_*\n"
        "Workloads: vector_*, sum, fft, convolution, matmul\n",
    .options =
        (const option *const[]){&option_devices, &option_all, &option_filter, &option_seconds,
                                &option_save, &option_compare, &option_json, NULL},
    .run = bench,
};
