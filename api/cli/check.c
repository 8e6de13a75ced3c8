/* weft check */
#include "api/cli/pipeline.h"
#include "api/cli/source.h"
#include "api/views/views.h"

#include <inttypes.h>

static void print_parameters(const weft_kernel *kernel)
{
    for (size_t index = 0; index < kernel->parameter_count; index++) {
        const weft_parameter *parameter = kernel->parameters[index];
        printf("  %-2zu %-12s %s", index, parameter->name, parameter->type_name);
        if (parameter->kind == WEFT_ARG_BUFFER)
            printf("  (access: %s)", view_access_name(parameter->access));
        if (parameter->type == WEFT_TYPE_BYTES && parameter->bytes > 1)
            printf("  (size: %zu bytes)", parameter->bytes);
        putchar('\n');
    }
}

static void print_kernel(const weft_kernel *kernel)
{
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

static exit_status check_pipeline(pipeline_source *source, const call *line, weft_context *context)
{
    TRY(pipeline_open(source, line, context));
    TRY(pipeline_check_flow(source));
    const pipeline_file *file = &source->file;
    if (call_option(line, &option_json))
        return print_json(view_pipeline(&file->signature, file->stage_count));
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
    for (size_t index = 0; index < count; index++)
        print_kernel(kernels[index]);
    return EXIT_OK;
}

const command command_check = {
    .name = "check",
    .file = "FILE.cl|FILE.json",
    .summary = "Check kernels or a pipeline, and list their arguments and what they need",
    .options = (const option *const[]){&option_kernel, SOURCE_OPTIONS, &option_json, NULL},
    .run = check_file,
};
