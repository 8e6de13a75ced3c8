/* weft conform */
#include "api/cli/command.h"
#include "api/cli/files.h"
#include "api/conform/suite.h"
#include "api/views/views.h"
#include "platform/files.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const option option_peer = {"--peer", "DEVICE", "The device that buffers move to and from",
                                   OPTION_ONCE};
static const option option_list = {"--list", NULL, "Name the checks, and run none", OPTION_ONCE};
static const option option_sources = {"--sources", "FOLDER",
                                      "Write the suite's kernels there, and run none", OPTION_ONCE};

static const char *const verdict_names[] = {"passed", "failed", "not_applicable"};
static const char *const verdict_labels[] = {"passed", "FAILED", "n/a"};

/* `part` ends at a comma. */
static bool has_part(const char *name, const char *part)
{
    return memmem(name, strlen(name), part, strcspn(part, ","));
}

/* NULL after the last. */
static const char *next_part(const char *part)
{
    part += strcspn(part, ",");
    part += strspn(part, ", ");
    return *part ? part : NULL;
}

static exit_status apply_filter(const char *filter, suite *chosen)
{
    for (const char *part = filter; part; part = next_part(part)) {
        size_t index = 0;
        while (index < chosen->count && !has_part(chosen->entries[index].name, part))
            index++;
        if (index == chosen->count)
            return FAIL(EXIT_WRONG_CALL,
                        "no check's name contains '%.*s'; see 'weft conform --list'",
                        (int)strcspn(part, ","), part);
    }
    size_t count = 0;
    for (size_t index = 0; index < chosen->count; index++) {
        const char *part = filter;
        while (part && !has_part(chosen->entries[index].name, part))
            part = next_part(part);
        if (part)
            chosen->entries[count++] = chosen->entries[index];
    }
    chosen->count = count;
    return EXIT_OK;
}

static exit_status choose_checks(const call *line, weft_context *context, suite *chosen)
{
    char *filter;
    TRY(check_status(suite_list(context, chosen)));
    TRY(call_list(line, &option_filter, &filter));
    exit_status status = filter ? apply_filter(filter, chosen) : EXIT_OK;
    free(filter);
    return status;
}

static exit_status list_checks(const call *line, const suite *chosen)
{
    if (!call_option(line, &option_json)) {
        for (size_t index = 0; index < chosen->count; index++)
            puts(chosen->entries[index].name);
        return EXIT_OK;
    }
    json_t *list = json_array();
    for (size_t index = 0; index < chosen->count; index++)
        list = view_append(list, json_pack("{ss}", "name", chosen->entries[index].name));
    return print_json(json_pack("{so}", "checks", list));
}

static exit_status write_source(const char *folder, const conform_source *source)
{
    char *path;
    if (asprintf(&path, "%s/%s.cl", folder, source->name) < 0)
        return OUT_OF_MEMORY();
    encoded contents = {.tail = (const unsigned char *)source->text,
                        .tail_bytes = strlen(source->text)};
    report outcome = {0};
    replacement file;
    bool is_written = replacement_plan(&file, path, &outcome) &&
                      replacement_stage(&file, &contents, &outcome) &&
                      replacement_commit(&file, &outcome);
    replacement_free(&file);
    exit_status status = is_written ? EXIT_OK : FAIL(EXIT_FAILED, "%s: %s", path, outcome.error);
    free(path);
    return status;
}

static exit_status write_sources(const call *line)
{
    const char *folder = call_option(line, &option_sources);
    int cause = platform_create_folder(folder, false);
    if (cause && cause != EEXIST)
        return FAIL(EXIT_FAILED, "cannot make the folder %s: %s", folder, strerror(cause));
    for (const conform_source *source = conform_sources; source->name; source++)
        TRY(write_source(folder, source));
    if (!call_option(line, &option_json))
        return EXIT_OK;
    json_t *names = json_array();
    for (const conform_source *source = conform_sources; source->name; source++)
        names = view_append(names, json_sprintf("%s.cl", source->name));
    return print_json(json_pack("{so}", "files", names));
}

/* The name comes first, so that a crash or a hang leaves it on the screen. */
static verdict run_printing(const suite_entry *entry, const suite_options *options)
{
    printf("%-40s", entry->name);
    fflush(stdout);
    suite_result result;
    suite_run(entry, options, &result);
    printf("%s%s%s\n", verdict_labels[result.verdict], result.detail[0] ? ": " : "", result.detail);
    if (result.source)
        printf("---- The source that %s was given ----\n%s---- End of the source ----\n",
               options->device, result.source);
    weft_text_destroy(result.source);
    return result.verdict;
}

static verdict run_recording(const suite_entry *entry, const suite_options *options, json_t **list)
{
    suite_result result;
    suite_run(entry, options, &result);
    *list = view_append(*list,
                        json_pack("{ss ss so so sf}", "name", entry->name, "outcome",
                                  verdict_names[result.verdict], "detail", view_text(result.detail),
                                  "source", result.source ? view_text(result.source) : json_null(),
                                  "seconds", result.seconds));
    weft_text_destroy(result.source);
    return result.verdict;
}

static exit_status run_checks(const call *line, const suite *chosen, const suite_options *options)
{
    bool as_json = call_option(line, &option_json);
    json_t *list = as_json ? json_array() : NULL;
    int counts[3] = {0};
    for (const suite_entry *entry = chosen->entries; entry < chosen->entries + chosen->count;
         entry++)
        counts[as_json ? run_recording(entry, options, &list) : run_printing(entry, options)]++;
    int passed = counts[VERDICT_PASSED];
    int failed = counts[VERDICT_FAILED];
    int others = counts[VERDICT_NOT_APPLICABLE];
    if (as_json)
        TRY(print_json(json_pack("{ss si si si so}", "device", options->device, "passed", passed,
                                 "failed", failed, "not_applicable", others, "checks", list)));
    else
        printf("%s: %d passed, %d failed, %d not applicable\n", options->device, passed, failed,
               others);
    TRY(flush_output());
    if (failed)
        return FAIL(EXIT_FAILED, "%s does not conform", options->device);
    return passed ? EXIT_OK : FAIL(EXIT_FAILED, "no check applied to %s", options->device);
}

/* A cpu device with a warning lacks its code generator. A device that is its own peer has none. */
static const char *choose_peer(weft_context *context, const weft_device *device)
{
    const weft_device *cpu;
    if (strcmp(device->plugin, "reference") != 0)
        return "reference";
    return weft_context_find_device(context, "cpu", &cpu) == WEFT_OK && *cpu->warning ? device->id
                                                                                      : "cpu";
}

static exit_status conform(const call *line, weft_context *context)
{
    if (call_option(line, &option_sources))
        return write_sources(line);
    suite chosen;
    TRY(choose_checks(line, context, &chosen));
    if (call_option(line, &option_list))
        return list_checks(line, &chosen);

    const weft_device *device;
    TRY(check_status(
        weft_context_find_device(context, call_option(line, &option_device), &device)));
    suite_options options = {device->id, call_option(line, &option_peer), print_log};
    const weft_device *peer;
    if (options.peer)
        TRY(check_status(weft_context_find_device(context, options.peer, &peer)));
    else
        options.peer = choose_peer(context, device);
    return run_checks(line, &chosen, &options);
}

const command command_conform = {
    .name = "conform",
    .summary = "Check that a device does all that it claims, and gets the right answers",
    .options = (const option *const[]){&option_device, &option_filter, &option_peer, &option_list,
                                       &option_sources, &option_json, NULL},
    .run = conform,
};
