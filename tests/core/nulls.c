/* Every call takes NULL for every pointer: as an error, unless weft.h gives it a meaning. */
#include "tests/core/fixture.h"

CORE_SUITE(nulls);

#define REFUSED(call) FAILS(call, WEFT_ERROR_ARGUMENT, "NULL")

/* The call must also clear the handle that it would have made. */
#define MAKES_NONE(handle, call)                                                                   \
    do {                                                                                           \
        (handle) = (void *)&context;                                                               \
        REFUSED(call);                                                                             \
        cr_assert_null(handle, "%s", #call);                                                       \
    } while (0)

Test(nulls, contexts_and_devices)
{
    const weft_plugin_info *const *plugins;
    const weft_device *const *devices, *device;
    const weft_sample *sample;
    const weft_benchmark *benchmark;
    weft_optimizations flags;
    size_t count;
    REFUSED(weft_optimizations_parse(NULL, &flags));
    REFUSED(weft_optimizations_parse("none", NULL));
    REFUSED(weft_context_create(NULL, NULL));
    REFUSED(weft_context_plugins(NULL, &plugins, &count));
    REFUSED(weft_context_plugins(context, NULL, &count));
    REFUSED(weft_context_plugins(context, &plugins, NULL));
    REFUSED(weft_context_devices(NULL, &devices, &count));
    REFUSED(weft_context_devices(context, NULL, &count));
    REFUSED(weft_context_devices(context, &devices, NULL));
    MAKES_NONE(device, weft_context_find_device(NULL, "host", &device));
    REFUSED(weft_context_find_device(context, "host", NULL));
    MAKES_NONE(sample, weft_sample_create(NULL, "host", &sample));
    REFUSED(weft_sample_create(context, "host", NULL));
    MAKES_NONE(benchmark, weft_benchmark_run(NULL, "host", NULL, &benchmark));
    REFUSED(weft_benchmark_run(context, "host", NULL, NULL));
}

Test(nulls, queues_and_buffers)
{
    weft_queue *queue = make_queue("host"), *no_queue;
    weft_buffer *buffer = make_buffer(8), *no_buffer;
    weft_event *event;
    void *memory;
    int word = 0;
    MAKES_NONE(no_queue, weft_queue_create(NULL, "host", &no_queue));
    REFUSED(weft_queue_create(context, "host", NULL));
    REFUSED(weft_queue_finish(NULL));
    REFUSED(weft_event_wait(NULL, NULL));
    MAKES_NONE(no_buffer, weft_buffer_create(NULL, 4, &no_buffer));
    REFUSED(weft_buffer_create(context, 4, NULL));
    MAKES_NONE(no_buffer, weft_buffer_create_unified(NULL, "host", 4, &no_buffer));
    REFUSED(weft_buffer_create_unified(context, "host", 4, NULL));
    MAKES_NONE(no_buffer, weft_buffer_wrap(NULL, &word, 4, &no_buffer));
    MAKES_NONE(no_buffer, weft_buffer_wrap(context, NULL, 4, &no_buffer));
    REFUSED(weft_buffer_wrap(context, &word, 4, NULL));
    MAKES_NONE(no_buffer, weft_buffer_slice(NULL, 0, 4, &no_buffer));
    REFUSED(weft_buffer_slice(buffer, 0, 4, NULL));
    MAKES_NONE(memory, weft_buffer_map(NULL, WEFT_ACCESS_READ, &memory));
    REFUSED(weft_buffer_map(buffer, WEFT_ACCESS_READ, NULL));
    REFUSED(weft_buffer_unmap(NULL));
    REFUSED(weft_buffer_read(NULL, 0, &word, 4));
    REFUSED(weft_buffer_read(buffer, 0, NULL, 4));
    REFUSED(weft_buffer_write(NULL, 0, &word, 4));
    REFUSED(weft_buffer_write(buffer, 0, NULL, 4));
    MAKES_NONE(event, weft_queue_fill(NULL, buffer, 0, 4, &word, 4, &event));
    MAKES_NONE(event, weft_queue_fill(queue, NULL, 0, 4, &word, 4, &event));
    MAKES_NONE(event, weft_queue_fill(queue, buffer, 0, 4, NULL, 4, &event));
    MAKES_NONE(event, weft_queue_copy(NULL, buffer, 0, buffer, 4, 4, &event));
    MAKES_NONE(event, weft_queue_copy(queue, NULL, 0, buffer, 4, 4, &event));
    MAKES_NONE(event, weft_queue_copy(queue, buffer, 0, NULL, 4, 4, &event));
}

Test(nulls, programs_and_bundles)
{
    weft_program *program = make_program(add_source), *none;
    const weft_kernel *const *kernels, *kernel;
    const weft_bundle *bundle;
    size_t count;
    char *text;
    MAKES_NONE(none, weft_program_create(NULL, add_source, NULL, &none));
    MAKES_NONE(none, weft_program_create(context, NULL, NULL, &none));
    REFUSED(weft_program_create(context, add_source, NULL, NULL));
    MAKES_NONE(none, weft_program_load(NULL, "a.cl", NULL, &none));
    MAKES_NONE(none, weft_program_load(context, NULL, NULL, &none));
    REFUSED(weft_program_load(context, "a.cl", NULL, NULL));
    MAKES_NONE(none, weft_library_create(NULL, NULL, &none));
    REFUSED(weft_library_create(context, NULL, NULL));
    MAKES_NONE(none, weft_program_unbundle(NULL, "", 1, &none));
    MAKES_NONE(none, weft_program_unbundle(context, NULL, 1, &none));
    REFUSED(weft_program_unbundle(context, "", 1, NULL));
    REFUSED(weft_program_kernels(NULL, &kernels, &count));
    REFUSED(weft_program_kernels(program, NULL, &count));
    REFUSED(weft_program_kernels(program, &kernels, NULL));
    MAKES_NONE(kernel, weft_program_find_kernel(NULL, "add", &kernel));
    REFUSED(weft_program_find_kernel(program, "add", NULL));
    MAKES_NONE(text, weft_kernel_emit(NULL, "c", NULL, &text));
    REFUSED(weft_kernel_emit(make_kernel(add_source), "c", NULL, NULL));
    MAKES_NONE(bundle, weft_bundle_create(NULL, NULL, &bundle));
    REFUSED(weft_bundle_create(program, NULL, NULL));
}

Test(nulls, launches)
{
    const char *const selectors[] = {"host", "auto"};
    for (size_t i = 0; i < COUNT_OF(selectors); i++) {
        weft_queue *queue = make_queue(selectors[i]);
        const weft_kernel *kernel = make_kernel(add_source);
        weft_arg args[] = {weft_arg_buffer(make_buffer(4)), weft_arg_int(1)};
        weft_launch *launch;
        const weft_launch_info *info;
        weft_event *event;
        char *text;
        MAKES_NONE(launch, weft_launch_create(NULL, kernel, RANGE(1), args, 2, &launch));
        MAKES_NONE(launch, weft_launch_create(queue, NULL, RANGE(1), args, 2, &launch));
        MAKES_NONE(launch, weft_launch_create(queue, kernel, NULL, args, 2, &launch));
        MAKES_NONE(launch, weft_launch_create(queue, kernel, RANGE(1), NULL, 2, &launch));
        REFUSED(weft_launch_create(queue, kernel, RANGE(1), args, 2, NULL));
        MAKES_NONE(event, weft_queue_launch(NULL, kernel, RANGE(1), args, 2, &event));
        MAKES_NONE(event, weft_queue_launch(queue, NULL, RANGE(1), args, 2, &event));
        MAKES_NONE(event, weft_queue_launch(queue, kernel, NULL, args, 2, &event));
        MAKES_NONE(event, weft_queue_launch(queue, kernel, RANGE(1), NULL, 2, &event));
        MAKES_NONE(text, weft_queue_emit(NULL, kernel, RANGE(1), args, 2, &text));
        MAKES_NONE(text, weft_queue_emit(queue, NULL, RANGE(1), args, 2, &text));
        MAKES_NONE(text, weft_queue_emit(queue, kernel, NULL, args, 2, &text));
        MAKES_NONE(text, weft_queue_emit(queue, kernel, RANGE(1), NULL, 2, &text));
        REFUSED(weft_queue_emit(queue, kernel, RANGE(1), args, 2, NULL));

        OK(weft_launch_create(queue, kernel, RANGE(1), args, 2, &launch));
        REFUSED(weft_launch_set_arg(NULL, 1, args[1]));
        REFUSED(weft_launch_set_range(NULL, RANGE(1)));
        REFUSED(weft_launch_set_range(launch, NULL));
        MAKES_NONE(event, weft_launch_submit(NULL, &event));
        REFUSED(weft_launch_run(NULL));
        MAKES_NONE(info, weft_launch_describe(NULL, &info));
        REFUSED(weft_launch_describe(launch, NULL));
    }
}

Test(nulls, pipelines)
{
    weft_pipeline *pipeline;
    weft_plan *plan;
    const weft_plan_info *info;
    MAKES_NONE(pipeline, weft_pipeline_create(NULL, &pipeline));
    REFUSED(weft_pipeline_create(context, NULL));
    OK(weft_pipeline_create(context, &pipeline));
    REFUSED(weft_pipeline_add_buffer(NULL, "x", WEFT_ROLE_OUTPUT, WEFT_TYPE_INT, 4));
    REFUSED(weft_pipeline_add_buffer(pipeline, NULL, WEFT_ROLE_OUTPUT, WEFT_TYPE_INT, 4));
    REFUSED(weft_pipeline_add_scalar(NULL, "n", weft_arg_int(1)));
    REFUSED(weft_pipeline_add_scalar(pipeline, NULL, weft_arg_int(1)));
    OK(weft_pipeline_add_buffer(pipeline, "x", WEFT_ROLE_OUTPUT, WEFT_TYPE_INT, 4));

    const weft_kernel *kernel = make_kernel(add_source);
    const weft_range *range = RANGE(1);
    weft_stage_arg args[] = {{.name = "x"}, {.fixed = weft_arg_int(1)}};
    weft_stage stages[] = {{sizeof *stages, NULL, kernel, range, args, 2, NULL},
                           {sizeof *stages, NULL, NULL, range, args, 2, NULL},
                           {sizeof *stages, NULL, kernel, NULL, args, 2, NULL},
                           {sizeof *stages, NULL, kernel, range, NULL, 2, NULL}};
    REFUSED(weft_pipeline_add_stage(NULL, stages));
    REFUSED(weft_pipeline_add_stage(pipeline, NULL));
    REFUSED(weft_pipeline_add_stage(pipeline, &stages[1]));
    FAILS(weft_pipeline_add_stage(pipeline, &stages[2]), WEFT_ERROR_ARGUMENT, "no range");
    REFUSED(weft_pipeline_add_stage(pipeline, &stages[3]));
    OK(weft_pipeline_add_stage(pipeline, stages));
    REFUSED(weft_pipeline_repeat(NULL, 1, 2, NULL, 0));
    REFUSED(weft_pipeline_repeat(pipeline, 1, 2, NULL, 1));
    FAILS(weft_pipeline_repeat(pipeline, 1, 2, (const char *[]){"x", NULL}, 1), WEFT_ERROR_ARGUMENT,
          "cannot swap");

    MAKES_NONE(plan, weft_plan_create(NULL, "host", NULL, &plan));
    REFUSED(weft_plan_create(pipeline, "host", NULL, NULL));
    OK(weft_plan_create(pipeline, "host", NULL, &plan));
    REFUSED(weft_plan_set(NULL, "x", weft_arg_int(1)));
    REFUSED(weft_plan_set(plan, NULL, weft_arg_int(1)));
    REFUSED(weft_plan_run(NULL));
    MAKES_NONE(info, weft_plan_describe(NULL, &info));
    REFUSED(weft_plan_describe(plan, NULL));
}

Test(nulls, calls_that_cannot_fail_give_nothing)
{
    weft_context_destroy(NULL);
    weft_sample_destroy(NULL);
    weft_queue_destroy(NULL);
    weft_event_destroy(NULL);
    weft_buffer_destroy(NULL);
    weft_program_destroy(NULL);
    weft_text_destroy(NULL);
    weft_bundle_destroy(NULL);
    weft_launch_destroy(NULL);
    weft_pipeline_destroy(NULL);
    weft_plan_destroy(NULL);
    weft_benchmark_destroy(NULL);
    cr_assert(weft_event_is_done(NULL));
    cr_assert_eq(weft_buffer_size(NULL), 0);
    cr_assert_str_eq(weft_program_warnings(NULL), "");
}
