/* Saves buffers in three steps: check before the run, stage after it, and commit at the very end.
 */
#include "api/cli/outputs.h"

#include <stdlib.h>
#include <string.h>

const option option_out = {"--out", "ARG=FILE", "Save a buffer after the run", OPTION_REPEATED};

static exit_status check_output(bool succeeded, const report *outcome, const output *item)
{
    return check_report(succeeded, outcome, item->source->parameter->name, item->path);
}

static exit_status plan_output(outputs *all, const char *request, arguments *sources)
{
    const char *equals = strchr(request, '=');
    if (!equals)
        return WRONG_ARGUMENTS(sources, "--out takes ARG=FILE, not '%s'", request);
    argument *source = arguments_find(sources, request, equals - request);
    if (!source || source->parameter->kind != WEFT_ARG_BUFFER)
        return WRONG_ARGUMENTS(sources, "--out %s: '%.*s' is not one of the %s's %s", request,
                               (int)(equals - request), request, arguments_owner(sources),
                               sources->of_pipeline ? "inputs and outputs" : "buffers");
    report outcome = {0};
    output *item = &all->items[all->count++];
    *item = (output){source, equals + 1, format_for_path(equals + 1, &outcome), {0}};
    if (!item->type)
        return FAIL(EXIT_WRONG_CALL, "--out %s: %s", request, outcome.error);
    source->saved_as_picture |= item->type == &format_png;
    TRY(check_output(replacement_plan(&item->file, item->path, &outcome), &outcome, item));
    for (const output *earlier = all->items; earlier < item; earlier++)
        if (strcmp(earlier->file.target, item->file.target) == 0)
            return FAIL(EXIT_WRONG_CALL, "--out names the file %s twice", item->path);
    return EXIT_OK;
}

exit_status outputs_plan(outputs *all, const call *line, arguments *sources)
{
    *all = (outputs){calloc(line->option_count + 1, sizeof *all->items), 0};
    if (!all->items)
        return OUT_OF_MEMORY();
    for (size_t index = 0; index < line->option_count; index++)
        if (line->options[index].option == &option_out)
            TRY(plan_output(all, line->options[index].value, sources));
    return EXIT_OK;
}

exit_status outputs_check(const outputs *all)
{
    for (const output *item = all->items; item < all->items + all->count; item++) {
        const char *name = item->source->parameter->name;
        report outcome = {0};
        if (!argument_is_buffer(item->source))
            return FAIL(EXIT_WRONG_CALL, "--out %s=%s: the buffer is null", name, item->path);
        if (!item->type->accepts(&item->source->values, &outcome))
            return FAIL(EXIT_WRONG_CALL, "--out %s=%s: %s", name, item->path, outcome.error);
        if (!argument_is_written(item->source))
            NOTICE("the run does not write '%s', so %s gets it unchanged", name, item->path);
    }
    return EXIT_OK;
}

exit_status outputs_stage(outputs *all)
{
    for (output *item = all->items; item < all->items + all->count; item++) {
        report outcome = {0};
        encoded contents = {0};
        bool staged = item->type->encode(&item->source->values, &contents, &outcome) &&
                      replacement_stage(&item->file, &contents, &outcome);
        encoded_free(&contents);
        TRY(check_output(staged, &outcome, item));
    }
    return EXIT_OK;
}

exit_status outputs_commit(outputs *all)
{
    for (output *item = all->items; item < all->items + all->count; item++) {
        report outcome = {0};
        TRY(check_output(replacement_commit(&item->file, &outcome), &outcome, item));
    }
    return EXIT_OK;
}

void outputs_abandon(outputs *all)
{
    for (size_t index = 0; index < all->count; index++)
        replacement_abandon(&all->items[index].file);
}

void outputs_free(outputs *all)
{
    for (size_t index = 0; index < all->count; index++)
        replacement_free(&all->items[index].file);
    free(all->items);
    *all = (outputs){0};
}
