/* Pipeline files: read, measured with and without data, built, and now and then planned. */
#include "tests/fuzz/api.h"

#include <stdlib.h>

static void build(pipeline_file *file, bool plans)
{
    weft_program *programs[PIPELINE_MAX_SOURCES + 1];
    for (size_t index = 0; index <= file->source_count; index++)
        programs[index] = index < file->source_count ? fuzz_program() : fuzz_library();
    weft_pipeline *pipeline;
    weft_plan *plan = NULL;
    report outcome = {0};
    PROMISE(weft_pipeline_create(fuzz_context(), &pipeline) == WEFT_OK, weft_error_message());
    if (!pipeline_file_build(file, programs, true, pipeline, &outcome))
        PROMISE(*outcome.error, "a refusal has no message");
    else if (plans)
        fuzz_accepted(weft_plan_create(pipeline, "reference", NULL, &plan));
    weft_plan_destroy(plan);
    weft_pipeline_destroy(pipeline);
}

/* Each input is a square, so that it suits most routines. The file must say how to make the rest.
 */
static void build_with_data(pipeline_file *file, bool plans)
{
    size_t count = file->signature.parameter_count;
    array *arrays = calloc(count + 1, sizeof *arrays);
    pipeline_value *given = calloc(count + 1, sizeof *given);
    PROMISE(arrays && given, "out of memory");
    report outcome = {0};
    for (size_t index = 0; index < count; index++) {
        const weft_parameter *parameter = file->signature.parameters[index];
        given[index].values = &arrays[index];
        if (parameter->kind == WEFT_ARG_BUFFER &&
            (index == 0 || parameter->access == WEFT_ACCESS_READ) &&
            !array_create(&arrays[index], element_of_parameter(parameter), &(shape){2, {4, 4}},
                          &outcome))
            array_free(&arrays[index]);
    }
    if (pipeline_file_measure(file, given, &outcome))
        build(file, plans);
    for (size_t index = 0; index < count; index++)
        array_free(&arrays[index]);
    free(given);
    free(arrays);
}

void fuzz_pipeline(const uint8_t *data, size_t bytes)
{
    /* Planning compiles kernels, which takes a hundred times as long as the rest. */
    bool plans = bytes % 32 == 0;
    block text = fuzz_block(data, bytes);
    pipeline_file file;
    report outcome = {0};
    if (pipeline_file_read(&file, "pipeline", &text, &outcome) &&
        pipeline_file_measure(&file, NULL, &outcome)) {
        build(&file, false);
        build_with_data(&file, plans);
    } else {
        PROMISE(*outcome.error, "a refusal has no message");
    }
    pipeline_file_free(&file);
    block_free(&text);
}
