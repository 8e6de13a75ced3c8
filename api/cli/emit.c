/* weft emit */
#include "api/cli/pipeline.h"
#include "api/cli/source.h"
#include "api/views/views.h"

static const option option_target = {"--target", "TARGET",
                                     "ir, opencl, cuda, hip, glsl, hlsl, msl or c", OPTION_ONCE};

/* Adds the kernel's translation to a JSON list, or prints it if `list` is NULL. */
static exit_status emit_kernel(const call *line, const weft_kernel *kernel, json_t *list)
{
    char *text;
    const char *device = call_option(line, &option_device);
    const char *target = device ? NULL : call_option(line, &option_target);
    TRY(check_status(weft_kernel_emit(kernel, target, device, &text)));
    int failed = 0;
    if (list)
        failed = json_array_append_new(
            list, json_pack("{so so}", "name", view_text(kernel->name), "source", view_text(text)));
    else
        fputs(text, stdout);
    weft_text_destroy(text);
    return failed ? OUT_OF_MEMORY() : EXIT_OK;
}

static exit_status emit_kernels(const call *line, weft_program *program, json_t *list)
{
    const weft_kernel *named;
    const weft_kernel *const *kernels;
    size_t count;
    TRY(source_kernels(line, program, &named, &kernels, &count));
    for (size_t index = 0; index < count; index++) {
        if (count > 1 && kernels[index]->refusal[0])
            NOTICE("kernel '%s' is left out: %s", kernels[index]->name, kernels[index]->refusal);
        else
            TRY(emit_kernel(line, kernels[index], list));
    }
    return list ? print_json(json_pack("{sO}", "kernels", list)) : EXIT_OK;
}

static exit_status emit_file(const call *line, weft_context *context)
{
    if (pipeline_is_named(line))
        return FAIL(EXIT_WRONG_CALL, "emit takes a file of kernels, not %s", line->file);
    if (!call_option(line, &option_target) && !call_option(line, &option_device))
        return FAIL(EXIT_WRONG_CALL, "emit needs --target (such as cuda) or --device");
    if (call_option(line, &option_target) && call_option(line, &option_device))
        NOTICE("the device decides the language, so --target has no effect");
    weft_program *program;
    TRY(source_compile(line, context, &program));
    if (!call_option(line, &option_json))
        return emit_kernels(line, program, NULL);
    json_t *list = json_array();
    exit_status status = list ? emit_kernels(line, program, list) : OUT_OF_MEMORY();
    json_decref(list);
    return status;
}

const command command_emit = {
    .name = "emit",
    .file = "FILE.cl|lib:NAME",
    .summary = "Print the kernels translated for a target, or as a device is given them",
    .options = (const option *const[]){&option_target, &option_device, &option_kernel,
                                       SOURCE_OPTIONS, &option_json, NULL},
    .run = emit_file,
};
