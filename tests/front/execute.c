/* Runs the kernels in programs/, which check their own results; see programs/check.h. */
#include "tests/front/files.h"

#include <weft/weft.h>

#include <string.h>

#define MUST(call) cr_assert_eq(call, WEFT_OK, "%s", weft_error_message())

enum { WORK_ITEMS = 4, SCRATCH_BYTES = WORK_ITEMS * 64 * sizeof(int32_t) };

static weft_context *context;
static weft_queue *queue;
static weft_program_options options = {.size = sizeof options};

static void run_kernel(const char *path, const weft_kernel *kernel)
{
    struct {
        int32_t held, failed_line;
    } report;
    weft_buffer *results, *scratch;
    MUST(weft_buffer_create(context, sizeof report, &results));
    MUST(weft_buffer_create(context, SCRATCH_BYTES, &scratch));
    weft_range range = weft_range_1d(WORK_ITEMS);
    range.local[0] = WORK_ITEMS;
    weft_arg args[] = {weft_arg_buffer(results), weft_arg_buffer(scratch), weft_arg_int(0)};
    weft_status status = weft_queue_launch(queue, kernel, &range, args, 3, NULL);
    if (status == WEFT_OK)
        status = weft_buffer_read(results, 0, &report, sizeof report);
    if (status != WEFT_OK)
        cr_expect_fail("%s: %s: %s", path, kernel->name, weft_error_message());
    else if (report.failed_line)
        cr_expect_fail("%s:%d: the check failed", path, report.failed_line);
    else
        cr_expect_geq(report.held, WORK_ITEMS, "%s: %s checked nothing", path, kernel->name);
    weft_buffer_destroy(results);
    weft_buffer_destroy(scratch);
}

static void run_file(const char *path)
{
    weft_program *program;
    const weft_kernel *const *kernels;
    size_t count;
    MUST(weft_program_load(context, path, &options, &program));
    cr_expect_str_empty(weft_program_warnings(program));
    MUST(weft_program_kernels(program, &kernels, &count));
    cr_expect_gt(count, 0);
    for (size_t i = 0; i < count; i++)
        if (strcmp(kernels[i]->parameters[0]->name, "report") == 0)
            run_kernel(path, kernels[i]);
    weft_program_destroy(program);
}

static void run_programs(const char *device, const char *optimizations)
{
    options.optimizations = optimizations;
    MUST(weft_context_create(NULL, &context));
    MUST(weft_queue_create(context, device, &queue));
    for_each_file(FRONT_TESTS "programs/*.cl", run_file);
    weft_context_destroy(context);
}

Test(language, reference_unoptimized)
{
    run_programs("reference", "None");
}

Test(language, reference)
{
    run_programs("reference", "default");
}

Test(language, cpu)
{
#ifdef HAVE_CODE_GENERATOR
    run_programs("cpu", "default");
#else
    cr_skip_test("the cpu plugin was built without its code generator");
#endif
}
