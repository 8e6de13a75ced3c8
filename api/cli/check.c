/* weft check */
#include "api/cli/source.h"
#include "api/views/views.h"

#include <inttypes.h>

static void print_kernel(const weft_kernel *kernel)
{
    printf("kernel %s\n", kernel->name);
    for (size_t index = 0; index < kernel->parameter_count; index++) {
        const weft_parameter *parameter = kernel->parameters[index];
        printf("  %-2zu %-12s %s", index, parameter->name, parameter->type_name);
        if (parameter->kind == WEFT_ARG_BUFFER)
            printf("  (access: %s)", view_access_name(parameter->access));
        if (parameter->type == WEFT_TYPE_BYTES && parameter->bytes > 1)
            printf("  (size: %zu bytes)", parameter->bytes);
        putchar('\n');
    }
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

static exit_status check_file(const call *line, weft_context *context)
{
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
    .file = "FILE.cl",
    .summary = "Compile a file, and list its kernels, their arguments and what they need",
    .options = (const option *const[]){&option_kernel, SOURCE_OPTIONS, &option_json, NULL},
    .run = check_file,
};
