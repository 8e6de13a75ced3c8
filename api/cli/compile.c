/* weft compile */
#include "api/cli/files.h"
#include "api/cli/pipeline.h"
#include "api/cli/source.h"
#include "api/compile/files.h"
#include "api/pipeline/file.h"
#include "api/views/views.h"
#include "platform/paths.h"
#include "platform/text.h"

#include <stdlib.h>
#include <string.h>

static const option option_name = {"-o", "NAME", "Write NAME.h and NAME.c", OPTION_ONCE};
static const option option_prefix = {"--prefix", "NAME",
                                     "Start the C names with this (default: from -o)", OPTION_ONCE};
static const option option_target = {
    "--target", "TARGET", "cpu, cuda:sm_90, ... or source (default: all)", OPTION_REPEATED};
static const option option_size = {"--local", "X[,Y[,Z]]", "A local size to make code for",
                                   OPTION_REPEATED};
static const option option_depfile = {"--depfile", "FILE", "Write a rule for Make or Ninja",
                                      OPTION_ONCE};
static const option option_quiet = {"--quiet", NULL, "Do not say what was embedded", OPTION_ONCE};

/* NAME.c is the depfile's target, so it is replaced last. */
enum { DEPFILE, HEADER, SOURCE, FILE_COUNT };

typedef struct job {
    const call *line;
    char *prefix;
    const char **targets;
    uint32_t *local_sizes;
    weft_bundle_options options;
    char *paths[FILE_COUNT]; /* That of the depfile may be NULL. */
    replacement files[FILE_COUNT];
    generated texts[FILE_COUNT];
} job;

static exit_status choose_prefix(job *work, const char *name)
{
    const char *given = call_option(work->line, &option_prefix);
    name += platform_folder_length(name);
    if (!*name)
        return FAIL(EXIT_WRONG_CALL, "-o takes a name for two files, not a folder");
    work->prefix = strdup(given ? given : name);
    if (!work->prefix)
        return OUT_OF_MEMORY();
    for (char *next = work->prefix; !given && (next = strpbrk(next, "-. "));)
        *next = '_';
    if (!name_is_identifier(work->prefix) || strcmp(work->prefix, "weft") == 0)
        return FAIL(EXIT_WRONG_CALL, "C names cannot start with '%s': choose another with --prefix",
                    work->prefix);
    return EXIT_OK;
}

static exit_status parse_size(const char *whole, uint32_t size[3])
{
    const char *text = whole;
    size[0] = size[1] = size[2] = 1;
    for (int axis = 0; axis < 3; axis++, text++) {
        size_t digits = strspn(text, "0123456789");
        size[axis] = digits && digits < 10 ? (uint32_t)strtoul(text, NULL, 10) : 0;
        text += digits;
        if (size[axis] && !*text)
            return EXIT_OK;
        if (!size[axis] || *text != ',')
            break;
    }
    return FAIL(EXIT_WRONG_CALL,
                "--local takes one to three whole numbers above 0, as in 16,16, not '%s'", whole);
}

static exit_status read_lists(job *work)
{
    const call *line = work->line;
    work->targets = calloc(line->option_count + 1, sizeof *work->targets);
    work->local_sizes = calloc(line->option_count + 1, 3 * sizeof *work->local_sizes);
    if (!work->targets || !work->local_sizes)
        return OUT_OF_MEMORY();
    weft_bundle_options *options = &work->options;
    *options = (weft_bundle_options){.size = sizeof *options, .local_sizes = work->local_sizes};
    size_t target_count = 0;
    for (size_t index = 0; index < line->option_count; index++) {
        given_option given = line->options[index];
        if (given.option == &option_size)
            TRY(parse_size(given.value, &work->local_sizes[3 * options->local_size_count++]));
        if (given.option == &option_target)
            options->targets = work->targets;
        if (given.option == &option_target && strcmp(given.value, "source") != 0)
            work->targets[target_count++] = given.value;
    }
    return EXIT_OK;
}

static exit_status check_file(bool succeeded, const report *outcome, const char *path)
{
    return succeeded ? EXIT_OK : FAIL(EXIT_FAILED, "%s: %s", path, outcome->error);
}

static exit_status plan_file(job *work, int which, const char *stem, const char *extension)
{
    work->paths[which] = platform_format("%s%s", stem, extension);
    if (!work->paths[which])
        return OUT_OF_MEMORY();
    report outcome = {0};
    const char *path = work->paths[which];
    TRY(check_file(replacement_plan(&work->files[which], path, &outcome), &outcome, path));
    for (int other = 0; other < which; other++)
        if (work->paths[other] && strcmp(work->files[other].target, work->files[which].target) == 0)
            return FAIL(EXIT_WRONG_CALL, "%s would be written twice", path);
    return EXIT_OK;
}

/* "shapes.cl" may well include "shapes.h". */
static exit_status check_spared(const job *work, const char *input)
{
    replacement same = {0};
    exit_status status = EXIT_OK;
    bool is_known = replacement_plan(&same, input, &(report){0});
    for (int which = 0; which < FILE_COUNT && is_known && status == EXIT_OK; which++)
        if (work->paths[which] && strcmp(work->files[which].target, same.target) == 0)
            status = FAIL(EXIT_WRONG_CALL, "%s would overwrite the source %s: choose another name",
                          work->paths[which], input);
    replacement_free(&same);
    return status;
}

static exit_status write_files(job *work)
{
    report outcome = {0};
    for (int which = 0; which < FILE_COUNT; which++) {
        if (work->texts[which].has_failed)
            return OUT_OF_MEMORY();
        if (work->paths[which])
            TRY(check_file(
                replacement_stage(&work->files[which], &work->texts[which].file, &outcome),
                &outcome, work->paths[which]));
    }
    for (int which = 0; which < FILE_COUNT; which++)
        if (work->paths[which])
            TRY(check_file(replacement_commit(&work->files[which], &outcome), &outcome,
                           work->paths[which]));
    return EXIT_OK;
}

static exit_status list_kernels(const call *line, weft_program *program,
                                const weft_kernel *const **kernels, size_t *count)
{
    TRY(check_status(weft_program_kernels(program, kernels, count)));
    if (*count == 0)
        return FAIL(EXIT_FAILED, "%s has no kernels", line->file);
    for (size_t index = 0; index < *count; index++)
        if ((*kernels)[index]->refusal[0])
            NOTICE("kernel '%s' gets no function: %s", (*kernels)[index]->name,
                   (*kernels)[index]->refusal);
    return EXIT_OK;
}

static exit_status generate(job *work, weft_context *context)
{
    const call *line = work->line;
    weft_program *program;
    const weft_kernel *const *kernels;
    size_t count;
    const weft_bundle *bundle;
    TRY(source_compile(line, context, &program));
    TRY(list_kernels(line, program, &kernels, &count));
    TRY(check_status(weft_bundle_create(program, &work->options, &bundle)));
    TRY(check_spared(work, line->file));
    for (const char *const *path = bundle->files; *path; path++)
        TRY(check_spared(work, *path));

    generate_header(&work->texts[HEADER], work->prefix, bundle, kernels, count);
    generate_source(&work->texts[SOURCE], work->prefix, bundle);
    if (work->paths[DEPFILE] &&
        !generate_depfile(&work->texts[DEPFILE], work->paths[SOURCE], line->file, bundle->files))
        return FAIL(EXIT_FAILED, "a depfile cannot hold a path that has a line break");
    TRY(write_files(work));
    if (call_option(line, &option_json))
        return print_json(json_pack("{so so so}", "header", view_text(work->paths[HEADER]),
                                    "source", view_text(work->paths[SOURCE]), "report",
                                    view_text(bundle->report)));
    if (!call_option(line, &option_quiet))
        fputs(bundle->report, stdout);
    return EXIT_OK;
}

static exit_status plan(job *work)
{
    const char *name = call_option(work->line, &option_name);
    const char *depfile = call_option(work->line, &option_depfile);
    if (!name)
        return FAIL(EXIT_WRONG_CALL, "compile needs -o NAME, to write NAME.h and NAME.c");
    if (pipeline_routine_name(work->line->file) || pipeline_is_named(work->line))
        return FAIL(EXIT_WRONG_CALL, "compile takes a file of kernels, not %s", work->line->file);
    TRY(choose_prefix(work, name));
    TRY(read_lists(work));
    if (depfile)
        TRY(plan_file(work, DEPFILE, depfile, ""));
    TRY(plan_file(work, HEADER, name, ".h"));
    return plan_file(work, SOURCE, name, ".c");
}

static exit_status compile_file(const call *line, weft_context *context)
{
    job work = {.line = line};
    exit_status status = plan(&work);
    if (status == EXIT_OK)
        status = generate(&work, context);
    for (int which = 0; which < FILE_COUNT; which++) {
        replacement_free(&work.files[which]);
        encoded_free(&work.texts[which].file);
        free(work.paths[which]);
    }
    free(work.prefix);
    free(work.targets);
    free(work.local_sizes);
    return status;
}

const command command_compile = {
    .name = "compile",
    .file = "FILE.cl",
    .summary = "Compile kernels ahead of time, to a C header and source with typed functions",
    .options =
        (const option *const[]){&option_name, &option_prefix, &option_target, &option_size,
                                &option_depfile, SOURCE_OPTIONS, &option_quiet, &option_json, NULL},
    .run = compile_file,
};
