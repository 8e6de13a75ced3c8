/* Joins the pipeline file reader to the command line: its files, options, words and messages. */
#include "api/cli/pipeline.h"

#include "api/cli/files.h"
#include "api/cli/range.h"
#include "api/cli/source.h"
#include "platform/paths.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

bool pipeline_is_named(const call *line)
{
    const char *ending = strrchr(line->file, '.');
    return ending && strcasecmp(ending, ".json") == 0;
}

static exit_status check_file(const pipeline_source *source, bool succeeded, const report *outcome)
{
    return succeeded ? EXIT_OK : FAIL(EXIT_FAILED, "%s: %s", source->line->file, outcome->error);
}

static exit_status refuse_kernel_options(const call *line)
{
    const option *refused[] = {&option_kernel, &option_global, &option_local, &option_offset};
    for (size_t index = 0; index < sizeof refused / sizeof *refused; index++)
        if (call_option(line, refused[index]))
            return FAIL(EXIT_WRONG_CALL, "%s is for one kernel; in a pipeline, a stage has \"%s\"",
                        refused[index]->name, refused[index]->name + 2);
    return EXIT_OK;
}

static exit_status compile_sources(const pipeline_source *source, source_compiler *compile,
                                   weft_program **programs)
{
    const char *path = source->line->file;
    for (size_t index = 0; index < source->file.source_count; index++) {
        const char *name = source->file.sources[index];
        int folder_length = platform_is_rooted(name) ? 0 : (int)platform_folder_length(path);
        char *joined;
        if (asprintf(&joined, "%.*s%s", folder_length, path, name) < 0)
            return OUT_OF_MEMORY();
        call for_source = *source->line;
        for_source.file = joined;
        exit_status status = compile(&for_source, source->context, &programs[index]);
        free(joined);
        TRY(status);
    }
    call for_library = *source->line;
    for_library.file = PIPELINE_LIBRARY_PREFIX;
    return compile(&for_library, source->context, &programs[source->file.source_count]);
}

static exit_status create_plan(const pipeline_source *source, weft_pipeline *pipeline,
                               bool is_reference, weft_plan **plan)
{
    const call *line = source->line;
    weft_status status =
        weft_plan_create(pipeline, is_reference ? "reference" : call_option(line, &option_device),
                         is_reference ? "None" : call_option(line, &option_optimizations), plan);
    /* What the runtime takes for a wrong call is here a fault in the file. */
    if (status == WEFT_ERROR_ARGUMENT)
        return FAIL(EXIT_FAILED, "%s: %s", line->file, weft_error_message());
    return check_status(status);
}

/* Also plans it, unless `plan` is NULL. */
static exit_status build(pipeline_source *source, weft_program *const *programs, bool is_reference,
                         weft_plan **plan)
{
    weft_pipeline *pipeline;
    report outcome = {0};
    TRY(check_status(weft_pipeline_create(source->context, &pipeline)));
    bool built = pipeline_file_build(&source->file, programs, !is_reference, pipeline, &outcome);
    exit_status status = check_file(source, built, &outcome);
    if (outcome.notice[0] && !is_reference)
        NOTICE("%s: %s", source->line->file, outcome.notice);
    if (built && plan)
        status = create_plan(source, pipeline, is_reference, plan);
    weft_pipeline_destroy(pipeline);
    return status;
}

exit_status pipeline_open(pipeline_source *source, const call *line, weft_context *context)
{
    *source = (pipeline_source){.line = line, .context = context};
    TRY(refuse_kernel_options(line));
    report outcome = {0};
    block text;
    bool is_read = file_read_at_most(line->file, PIPELINE_MAX_BYTES + 1, &text, &outcome) &&
                   pipeline_file_read(&source->file, line->file, &text, &outcome) &&
                   pipeline_file_measure(&source->file, NULL, &outcome);
    block_free(&text);
    TRY(check_file(source, is_read, &outcome));
    TRY(compile_sources(source, source_compile, source->programs));
    return build(source, source->programs, false, NULL);
}

exit_status pipeline_check_flow(pipeline_source *source)
{
    weft_plan *plan = NULL;
    exit_status status = build(source, source->programs, true, &plan);
    weft_plan_destroy(plan);
    return status;
}

exit_status pipeline_plan(pipeline_source *source, weft_plan **plan)
{
    return build(source, source->programs, false, plan);
}

exit_status pipeline_run_reference(pipeline_source *source, const arguments *all)
{
    weft_program *programs[PIPELINE_MAX_SOURCES + 1];
    weft_plan *plan = NULL;
    TRY(compile_sources(source, source_compile_plain, programs));
    TRY(build(source, programs, true, &plan));
    exit_status status = check_status(arguments_set(all, plan));
    if (status == EXIT_OK)
        status = check_status(weft_plan_run(plan));
    weft_plan_destroy(plan);
    return status;
}
