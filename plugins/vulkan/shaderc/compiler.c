/* Runs shaderc, then adds the float controls that GLSL has no words for. Without them a driver may
 * assume that there is no NaN, infinity or negative zero, and may round towards zero. */
#include "compiler.h"

#include <pthread.h>
#include <shaderc/shaderc.h>
#include <spirv/unified1/spirv.h>
#include <stdlib.h>
#include <string.h>

enum { HEADER_WORDS = 5, CONTROL_COUNT = 3, MAX_ADDED_WORDS = CONTROL_COUNT * (2 + 3 * 4) };

typedef struct control {
    SpvCapability capability;
    SpvExecutionMode mode;
    uint32_t widths;
} control;

static uint32_t *append(uint32_t *to, const uint32_t *from, size_t words)
{
    memcpy(to, from, words * sizeof *to);
    return to + words;
}

static uint32_t *append_capability(uint32_t *to, const control *wanted)
{
    uint32_t instruction[] = {2U << SpvWordCountShift | SpvOpCapability, wanted->capability};
    return wanted->widths ? append(to, instruction, COUNT_OF(instruction)) : to;
}

static uint32_t *append_modes(uint32_t *to, const control *wanted, uint32_t entry)
{
    for (uint32_t width = 16; width <= 64; width *= 2) {
        uint32_t instruction[] = {4U << SpvWordCountShift | SpvOpExecutionMode, entry, wanted->mode,
                                  width};
        if (wanted->widths & width)
            to = append(to, instruction, COUNT_OF(instruction));
    }
    return to;
}

/* Capabilities come first in a module, and execution modes follow its entry point. Gives the end.
 */
static uint32_t *copy_with_controls(uint32_t *to, const uint32_t *from, size_t words,
                                    const vulkan_float_controls *asked)
{
    const control controls[CONTROL_COUNT] = {
        {SpvCapabilitySignedZeroInfNanPreserve, SpvExecutionModeSignedZeroInfNanPreserve,
         asked->keeps_special_values},
        {SpvCapabilityDenormPreserve, SpvExecutionModeDenormPreserve, asked->keeps_subnormals},
        {SpvCapabilityRoundingModeRTE, SpvExecutionModeRoundingModeRTE, asked->rounds_to_even},
    };
    const uint32_t *entry = from + HEADER_WORDS;
    while ((*entry & SpvOpCodeMask) != SpvOpEntryPoint)
        entry += *entry >> SpvWordCountShift;
    const uint32_t *rest = entry + (*entry >> SpvWordCountShift);

    to = append(to, from, HEADER_WORDS);
    for (size_t i = 0; i < CONTROL_COUNT; i++)
        to = append_capability(to, &controls[i]);
    to = append(to, from + HEADER_WORDS, rest - from - HEADER_WORDS);
    for (size_t i = 0; i < CONTROL_COUNT; i++)
        to = append_modes(to, &controls[i], entry[2]);
    return append(to, rest, from + words - rest);
}

/* SPIR-V is not optimised here: Weft has done that before, and the driver does it after. */
static shaderc_compilation_result_t run_shaderc(shaderc_compiler_t compiler,
                                                const weft_compile_request *request)
{
    shaderc_compile_options_t options = shaderc_compile_options_initialize();
    if (!options)
        return NULL;
    shaderc_compile_options_set_target_env(options, shaderc_target_env_vulkan,
                                           shaderc_env_version_vulkan_1_2);
    /* The runtime has checked the group against the device, which may allow more than shaderc. */
    shaderc_compile_options_set_limit(options, shaderc_limit_max_compute_work_group_size_x,
                                      INT32_MAX);
    shaderc_compile_options_set_limit(options, shaderc_limit_max_compute_work_group_size_y,
                                      INT32_MAX);
    shaderc_compile_options_set_limit(options, shaderc_limit_max_compute_work_group_size_z,
                                      INT32_MAX);
    shaderc_compilation_result_t result =
        shaderc_compile_into_spv(compiler, request->source, strlen(request->source),
                                 shaderc_compute_shader, request->name, "main", options);
    shaderc_compile_options_release(options);
    return result;
}

static weft_status take_result(shaderc_compilation_result_t result, const char *name,
                               const vulkan_float_controls *controls, uint32_t **code,
                               size_t *bytes, weft_plugin_error *error)
{
    if (result &&
        shaderc_result_get_compilation_status(result) != shaderc_compilation_status_success)
        return weft_plugin_fail(error, WEFT_ERROR_INTERNAL,
                                "shaderc refused the GLSL for '%s':\n%s", name,
                                shaderc_result_get_error_message(result));
    size_t words = result ? shaderc_result_get_length(result) / sizeof **code : 0;
    *code = result ? malloc((words + MAX_ADDED_WORDS) * sizeof **code) : NULL;
    if (!*code)
        return weft_plugin_fail(error, WEFT_ERROR_MEMORY, "out of memory while compiling '%s'",
                                name);
    const uint32_t *end = copy_with_controls(
        *code, (const uint32_t *)shaderc_result_get_bytes(result), words, controls);
    *bytes = (end - *code) * sizeof **code;
    return WEFT_OK;
}

/* glslang takes long to build its tables of built-ins, and drops them with its last compiler. So
 * one compiler, which threads may share, lasts as long as the module. */
static shaderc_compiler_t shared_compiler;

static void create_compiler(void)
{
    shared_compiler = shaderc_compiler_initialize();
}

weft_status weft_vulkan_compile(const weft_compile_request *request,
                                const vulkan_float_controls *controls, uint32_t **code,
                                size_t *bytes, weft_plugin_error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_compiler);
    shaderc_compilation_result_t result =
        shared_compiler ? run_shaderc(shared_compiler, request) : NULL;
    weft_status status = take_result(result, request->name, controls, code, bytes, error);
    shaderc_result_release(result);
    return status;
}
