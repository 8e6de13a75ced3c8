/* The reference runs first, so that a kernel which would crash a CPU device gets a diagnosis. */
#include "api/cli/verify.h"

#include "api/cli/source.h"
#include "api/formats/statistics.h"

#include <math.h>

const option option_verify = {"--verify", NULL, "Also run on the reference device, and compare",
                              OPTION_ONCE};
const option option_tolerance = {
    "--tolerance", "X", "The relative difference that --verify allows (float: 1e-4)", OPTION_ONCE};

static exit_status parse_options(verification *check, const call *line)
{
    const char *text = call_option(line, &option_tolerance);
    *check = (verification){.wanted = call_option(line, &option_verify), .tolerance = -1};
    if (!text)
        return EXIT_OK;
    if (!check->wanted)
        return FAIL(EXIT_WRONG_CALL, "--tolerance needs --verify");
    if (scalar_parse(WEFT_TYPE_DOUBLE, &check->tolerance, text) > SCALAR_ROUNDED ||
        !isfinite(check->tolerance) || check->tolerance < 0)
        return FAIL(EXIT_WRONG_CALL, "--tolerance takes a number from 0 up, not '%s'", text);
    return EXIT_OK;
}

static exit_status run_kernel(const call *line, weft_context *context, const arguments *all,
                              const weft_range *range)
{
    weft_program *program;
    const weft_kernel *kernel;
    weft_queue *queue;
    TRY(source_compile_plain(line, context, &program));
    TRY(check_status(weft_program_find_kernel(program, all->kernel->name, &kernel)));
    TRY(check_status(weft_queue_create(context, "reference", &queue)));
    TRY(check_status(weft_queue_launch(queue, kernel, range, all->bound, all->count, NULL)));
    return check_status(weft_queue_finish(queue));
}

exit_status verify_run_reference(verification *check, const call *line, weft_context *context,
                                 const arguments *inputs, const weft_range *range,
                                 pipeline_source *source)
{
    TRY(parse_options(check, line));
    if (!check->wanted)
        return EXIT_OK;
    arguments *copies = &check->expected;
    TRY(check_arguments(copies, arguments_copy(copies, inputs)));
    TRY(check_status(arguments_bind(copies, context)));
    line->kernel_text->is_kept = true;
    TRY(inputs->of_pipeline ? pipeline_run_reference(source, copies)
                            : run_kernel(line, context, copies, range));
    printed_end(line->kernel_text, NULL);
    TRY(check_status(arguments_map(copies)));
    /* No device writes the copies again, so they stay readable. */
    return check_status(arguments_unmap(copies));
}

double verify_tolerance(const verification *check, const argument *item)
{
    weft_type type = item->parameter->type;
    return check->tolerance >= 0 && type != WEFT_TYPE_BYTES ? check->tolerance
                                                            : default_tolerance(type);
}

static exit_status compare_buffer(const argument *item, const array *expected, double tolerance,
                                  const weft_device *device)
{
    comparison result = array_compare(&item->values, expected, tolerance);
    if (result.different == 0)
        return EXIT_OK;
    weft_type type = expected->element.type;
    shape extent = array_scalar_shape(expected);
    print_message("error",
                  "--verify: %zu of %zu values of '%s' differ by more than the tolerance of %g; "
                  "the first is at %s",
                  result.different, result.compared, item->parameter->name, tolerance,
                  shape_print_index(&extent, result.first).text);
    if (type != WEFT_TYPE_BYTES)
        fprintf(stderr, "  it is %s on %s, and %s on the reference device\n",
                scalar_print(type, array_scalar(&item->values, result.first)).text, device->id,
                scalar_print(type, array_scalar(expected, result.first)).text);
    return EXIT_FAILED;
}

exit_status verify_compare(const verification *check, const arguments *results,
                           const weft_device *device)
{
    exit_status status = EXIT_OK;
    for (size_t index = 0; check->wanted && index < results->count; index++) {
        const argument *item = &results->items[index];
        if (argument_is_written(item) &&
            compare_buffer(item, &check->expected.items[index].values,
                           verify_tolerance(check, item), device) != EXIT_OK)
            status = EXIT_FAILED;
    }
    return status;
}
