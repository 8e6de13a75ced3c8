/* weft check */
#include "api/cli/pipeline.h"
#include "api/cli/source.h"
#include "api/hints/hint.h"
#include "api/views/views.h"

#include <inttypes.h>
#include <string.h>

static void print_usual(const weft_parameter *parameter)
{
    const weft_arg *usual = parameter->default_arg;
    if (parameter->choices)
        printf("  (%s)", hint_print_choices(parameter).text);
    if (!parameter_is_optional(parameter))
        return;
    printf("  (default: %s)", *parameter->hint ? parameter->hint
                              : parameter->choices
                                  ? parameter->choices[usual->number.u32]
                                  : scalar_print(usual->type, &usual->number).text);
}

static void print_parameters(const weft_kernel *kernel)
{
    for (size_t index = 0; index < kernel->parameter_count; index++) {
        const weft_parameter *parameter = kernel->parameters[index];
        printf("  %-2zu %-12s %s", index, parameter->name, parameter->type_name);
        if (parameter->kind == WEFT_ARG_BUFFER)
            printf("  (access: %s)", view_access_name(parameter->access));
        print_usual(parameter);
        if (parameter->type == WEFT_TYPE_BYTES && parameter->bytes > 1)
            printf("  (size: %zu bytes)", parameter->bytes);
        putchar('\n');
    }
}

static void print_kernel(const weft_kernel *kernel)
{
    if (kernel->is_routine)
        printf("routine %s: %s\n", kernel->name, kernel->summary);
    else
        printf("kernel %s\n", kernel->name);
    print_parameters(kernel);
    fputs("  needs features: ", stdout);
    print_features(kernel->features);
    putchar('\n');
    const uint32_t *local = kernel->required_local;
    if (local[0])
        printf("  needs local size: %u,%u,%u\n", local[0], local[1], local[2]);
    if (kernel->local_memory_bytes)
        printf("  needs local memory: %" PRIu64 " bytes\n", kernel->local_memory_bytes);
    if (kernel->refusal[0])
        printf("  cannot run: %s\n", kernel->refusal);
}

/* A routine's other types follow it and share its summary, so they take one line together. */
static void print_library(const weft_kernel *const *routines, size_t count)
{
    for (size_t first = 0, end; first < count; first = end) {
        printf("%-20s %s\n", routines[first]->name, routines[first]->summary);
        for (end = first + 1;
             end < count && strcmp(routines[end]->summary, routines[first]->summary) == 0; end++)
            printf("%s%s", end == first + 1 ? "    also " : ", ", routines[end]->name);
        if (end > first + 1)
            putchar('\n');
    }
    puts("\n'weft check lib:NAME' shows a routine's arguments.");
}

static exit_status check_pipeline(pipeline_source *source, const call *line, weft_context *context)
{
    TRY(pipeline_open(source, line, context));
    TRY(pipeline_check_flow(source));
    const pipeline_file *file = &source->file;
    if (call_option(line, &option_json))
        return print_json(json_pack("{so so sI}", "pipeline", view_text(line->file), "arguments",
                                    view_pipeline_arguments(file), "stage_count",
                                    (json_int_t)file->stage_count));
    printf("pipeline %s\n", line->file);
    print_parameters(&file->signature);
    printf("  stages: %zu\n", file->stage_count);
    return EXIT_OK;
}

static exit_status check_file(const call *line, weft_context *context)
{
    if (pipeline_is_named(line)) {
        pipeline_source source;
        exit_status status = check_pipeline(&source, line, context);
        pipeline_file_free(&source.file);
        return status;
    }
    weft_program *program;
    const weft_kernel *named;
    const weft_kernel *const *kernels;
    size_t count;
    TRY(source_compile(line, context, &program));
    TRY(source_kernels(line, program, &named, &kernels, &count));
    if (call_option(line, &option_json))
        return print_json(view_kernels(kernels, count));
    if (count > 1 && kernels[0]->is_routine) {
        print_library(kernels, count);
        return EXIT_OK;
    }
    for (size_t index = 0; index < count; index++)
        print_kernel(kernels[index]);
    return EXIT_OK;
}

const command command_check = {
    .name = "check",
    .file = "FILE.cl|FILE.json|lib:[NAME]",
    .summary = "Check kernels or a pipeline and list their arguments, or list the library",
    .options = (const option *const[]){&option_kernel, SOURCE_OPTIONS, &option_json, NULL},
    .run = check_file,
};
