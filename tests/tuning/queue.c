/* A queue's promises hold when its commands go to different devices. */
#include "tests/tuning/machine.h"

#include <string.h>

static void set_up_warm(void)
{
    set_up_machine();
    warm_up();
}

TestSuite(queue, .init = set_up_warm, .fini = tear_down, .timeout = 120);

static weft_launch *make_light(void)
{
    return make_churn(make_ints(4, 0), 1);
}

static weft_launch *make_heavy(void)
{
    return make_churn(make_ints(256, 0), 60);
}

Test(queue, commands_that_share_no_buffer_keep_their_order)
{
    weft_event *events[6];
    for (size_t i = 0; i < COUNT_OF(events); i++)
        OK(weft_launch_submit(i % 2 ? make_light() : make_heavy(), &events[i]));
    for (size_t i = 0; i < COUNT_OF(events); i += 3) {
        const weft_event_info *info = NULL;
        OK(weft_event_wait(events[i + 2], &info));
        cr_assert_str_eq(info->device->id, i % 2 ? "cpu:0" : "gpu:0");
        cr_assert(weft_event_is_done(events[i]) && weft_event_is_done(events[i + 1]));
    }
}

Test(queue, finishing_reports_the_first_failure_of_any_device_once)
{
    weft_launch *heavy = make_heavy(), *light = make_light();
    OK(weft_launch_set_range(heavy, RANGE(257)));
    OK(weft_launch_set_range(light, RANGE(5)));
    weft_event *last = NULL;
    OK(weft_launch_submit(heavy, NULL));
    OK(weft_launch_submit(light, NULL));
    OK(weft_launch_submit(make_heavy(), &last));
    FAILS(weft_queue_finish(automatic), WEFT_ERROR_KERNEL, "1024");
    cr_assert(weft_event_is_done(last));
    cr_assert(cpu->dispatches == 1 && gpu->dispatches == 2);
    OK(weft_queue_finish(automatic));
    FAILS(weft_launch_run(light), WEFT_ERROR_KERNEL, "16");
    OK(weft_queue_finish(automatic));
    end_context();
    cr_assert_null(strstr(logged, "nothing asked"));
}

static const char *device_of(weft_event *event)
{
    const weft_event_info *info = NULL;
    OK(weft_event_wait(event, &info));
    return info->device->id;
}

Test(queue, fills_and_copies_go_to_their_data)
{
    weft_buffer *resident = make_ints(256, 0), *other = make_ints(256, 0),
                *copy = make_buffer(1024);
    RUNS_ON(make_churn(resident, 60), "gpu:0");
    weft_event *event = NULL;
    OK(weft_queue_fill(automatic, resident, 0, 4, &(int){7}, 4, &event));
    cr_assert_str_eq(device_of(event), "gpu:0");
    OK(weft_queue_copy(automatic, copy, 0, resident, 0, 1024, &event));
    cr_assert_str_eq(device_of(event), "gpu:0");
    OK(weft_queue_fill(automatic, other, 0, 4, &(int){8}, 4, &event));
    cr_assert_str_eq(device_of(event), "cpu:0");
    cr_assert(gpu->uploaded == 1024 && gpu->downloaded == 0);
    cr_assert(read_int(copy, 0) == 7 && read_int(copy, 1) == 61 && read_int(other, 0) == 8);
    FAILS(weft_queue_fill(automatic, other, 1024, 4, &(int){8}, 4, NULL), WEFT_ERROR_ARGUMENT,
          "the buffer");
}

Test(queue, a_launch_outlives_its_queue_program_and_buffer)
{
    weft_program *program = make_program(churn_source);
    OK(weft_program_find_kernel(program, NULL, &churn));
    weft_buffer *whole = make_ints(1024, 0), *slice = slice_ints(whole, 0, 1024);
    weft_launch *launch = make_churn(slice, 1);
    weft_queue_destroy(automatic);
    weft_program_destroy(program);
    weft_buffer_destroy(slice);
    RUNS_ON(launch, "cpu:0");
    OK(weft_launch_set_arg(launch, 1, weft_arg_int(100)));
    RUNS_ON(launch, "gpu:0");
    expect_ints(whole, 101);
    cr_assert_not(describe(launch)->is_cached && describe(launch)->compile_seconds == 0);
}

Test(queue, wrong_calls_fail_as_on_any_queue)
{
    weft_launch *launch = NULL;
    weft_arg buffer = weft_arg_buffer(make_ints(4, 0)), one = weft_arg_int(1);
    FAILS(weft_launch_create(automatic, churn, RANGE(4), ARGS(buffer), &launch),
          WEFT_ERROR_ARGUMENT, "takes 2 arguments (x, rounds), but was given 1");
    FAILS(weft_launch_create(automatic, churn, RANGE(4), ARGS(buffer, one, one), &launch),
          WEFT_ERROR_ARGUMENT, "but was given 3");
    FAILS(weft_launch_create(automatic, churn, RANGE(4), ARGS(one, one), &launch),
          WEFT_ERROR_ARGUMENT, "expected a buffer");
    FAILS(weft_launch_create(automatic, churn, RANGE(4), ARGS(buffer, weft_arg_float(1)), &launch),
          WEFT_ERROR_ARGUMENT, "expected int, but got float");
    FAILS(weft_launch_create(automatic, churn, NULL, ARGS(buffer, one), &launch),
          WEFT_ERROR_ARGUMENT, "`range` is NULL");
    weft_range range = weft_range_1d(4);
    range.dimensions = 9;
    FAILS(weft_launch_create(automatic, churn, &range, ARGS(buffer, one), &launch),
          WEFT_ERROR_ARGUMENT, "1 to 3 dimensions");
    launch = make_churn(buffer.buffer, 1);
    FAILS(weft_launch_set_range(launch, &range), WEFT_ERROR_ARGUMENT, "1 to 3 dimensions");
    FAILS(weft_launch_set_arg(launch, 2, one), WEFT_ERROR_ARGUMENT, "none has the index 2");
    FAILS(weft_launch_set_arg(launch, 1, weft_arg_value(WEFT_TYPE_INT, "0123456789ab", 12)),
          WEFT_ERROR_ARGUMENT, "expected 4 bytes");
    OK(weft_launch_run(launch));
    expect_ints(buffer.buffer, 1);
}

Test(queue, emitting_gives_the_source_of_the_device_that_would_run)
{
    weft_arg buffer = weft_arg_buffer(make_ints(1024, 0));
    int compiles = cpu->compiles + gpu->compiles;
    for (int rounds = 1; rounds <= 1000; rounds *= 1000) {
        char *source = NULL;
        OK(weft_queue_emit(automatic, churn, RANGE(1024), ARGS(buffer, weft_arg_int(rounds)),
                           &source));
        CONTAINS(source, rounds == 1 ? "group 1 1 1" : "group 32 1 1");
        weft_text_destroy(source);
    }
    cr_assert_eq(cpu->compiles + gpu->compiles, compiles);
}

enum { THREAD_LAUNCHES = 40 };

static void *launch_many(void *buffer)
{
    bool is_sound = true;
    for (int i = 0; i < THREAD_LAUNCHES; i++)
        is_sound &= weft_queue_launch(automatic, churn, RANGE(i % 2 ? 1 : 64),
                                      ARGS(weft_arg_buffer(buffer), weft_arg_int(i % 2 ? 0 : 60)),
                                      NULL) == WEFT_OK;
    return is_sound ? buffer : NULL;
}

Test(queue, threads_share_one)
{
    restart_machine();
    expect_rounds(60);
    pthread_t threads[4];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        cr_assert_eq(pthread_create(&threads[i], NULL, launch_many, make_ints(64, 0)), 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        void *buffer = NULL;
        cr_assert(pthread_join(threads[i], &buffer) == 0 && buffer);
        expect_ints(buffer, 60 * THREAD_LAUNCHES / 2);
    }
    OK(weft_queue_finish(automatic));
    cr_assert(cpu->dispatches && gpu->dispatches);
}
