/* Turns a call's file and compiler options into a program. */
#include "api/cli/source.h"

#include "api/pipeline/file.h"

#include <stdlib.h>
#include <string.h>

const option option_define = {"-D", "NAME[=VALUE]", "Define a macro", OPTION_JOINED};
const option option_include = {"-I", "FOLDER", "Look for #include files there too", OPTION_JOINED};
const option option_opencl = {"-cl-", "OPTION", "An OpenCL option, as in -cl-fast-relaxed-math",
                              OPTION_JOINED};
const option option_optimizations = {
    "--opt", "LIST", "Optimisation flags or presets; -Name removes one", OPTION_ONCE};

/* Fills a zeroed list with the compiler's flags, each as one word. */
static exit_status collect_flags(const call *line, char **flags)
{
    for (size_t index = 0; index < line->option_count; index++) {
        given_option given = line->options[index];
        if (given.option != &option_define && given.option != &option_include &&
            given.option != &option_opencl)
            continue;
        *flags = malloc(strlen(given.option->name) + strlen(given.value) + 1);
        if (!*flags)
            return OUT_OF_MEMORY();
        sprintf(*flags++, "%s%s", given.option->name, given.value);
    }
    return EXIT_OK;
}

static exit_status compile(const call *line, weft_context *context, const char *optimizations,
                           weft_program **program)
{
    if (pipeline_routine_name(line->file))
        return check_status(weft_library_create(context, optimizations, program));
    char **flags = calloc(line->option_count + 1, sizeof *flags);
    if (!flags)
        return OUT_OF_MEMORY();
    exit_status status = collect_flags(line, flags);
    if (status == EXIT_OK) {
        weft_program_options options = {.size = sizeof options,
                                        .flags = (const char *const *)flags,
                                        .optimizations = optimizations};
        weft_status loaded = weft_program_load(context, line->file, &options, program);
        status = check_status(loaded);
        /* A file that cannot be read is a failure of the work, here as for data files. */
        if (loaded == WEFT_ERROR_NOT_FOUND)
            status = EXIT_FAILED;
    }
    for (char **flag = flags; *flag; flag++)
        free(*flag);
    free(flags);
    return status;
}

exit_status source_compile(const call *line, weft_context *context, weft_program **program)
{
    TRY(compile(line, context, call_option(line, &option_optimizations), program));
    const char *warnings = weft_program_warnings(*program);
    if (warnings[0])
        fprintf(stderr, "%s%s", warnings, warnings[strlen(warnings) - 1] == '\n' ? "" : "\n");
    return EXIT_OK;
}

exit_status source_compile_plain(const call *line, weft_context *context, weft_program **program)
{
    return compile(line, context, "None", program);
}

exit_status source_kernel_name(const call *line, const char **name)
{
    const char *routine = pipeline_routine_name(line->file);
    *name = routine && *routine ? routine : call_option(line, &option_kernel);
    if (!routine)
        return EXIT_OK;
    const option *refused[] = {&option_define, &option_include, &option_opencl,
                               *routine ? &option_kernel : NULL};
    for (size_t index = 0; index < sizeof refused / sizeof *refused; index++)
        if (refused[index] && call_option(line, refused[index]))
            return FAIL(EXIT_WRONG_CALL, "%s is for a file of kernels, not for %s",
                        refused[index]->name, line->file);
    return EXIT_OK;
}

exit_status source_find_kernel(weft_program *program, const call *line, const char *name,
                               const weft_kernel **kernel)
{
    exit_status status = check_status(weft_program_find_kernel(program, name, kernel));
    if (status != EXIT_OK && pipeline_routine_name(line->file))
        fputs("  'weft check lib:' lists the routines\n", stderr);
    else if (status != EXIT_OK && !name)
        fputs("  choose a kernel with --kernel NAME\n", stderr);
    return status;
}

exit_status source_kernels(const call *line, weft_program *program, const weft_kernel **named,
                           const weft_kernel *const **kernels, size_t *count)
{
    const char *name;
    TRY(source_kernel_name(line, &name));
    if (name) {
        *kernels = named;
        *count = 1;
        return source_find_kernel(program, line, name, named);
    }
    TRY(check_status(weft_program_kernels(program, kernels, count)));
    if (*count == 0)
        NOTICE("%s has no kernels", line->file);
    return EXIT_OK;
}

exit_status source_check_vectorization(const call *line, const weft_device *device)
{
    const char *list = call_option(line, &option_optimizations);
    if (!list || device->backend != WEFT_BACKEND_CPU || device->is_software)
        return EXIT_OK;
    weft_optimizations flags;
    TRY(check_status(weft_optimizations_parse(list, &flags)));
    if (!(flags & WEFT_OPT_VECTORIZATION))
        NOTICE("--opt %s leaves out Vectorization, so %s runs one work-item at a time on each "
               "thread; for speed, use --opt %s,Vectorization",
               list, device->id, list);
    return EXIT_OK;
}
