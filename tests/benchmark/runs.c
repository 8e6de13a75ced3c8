/* weft_benchmark_run(). No test depends on how long anything takes: the budget is either none at
 * all or more than can be used, and the faulty device's small memory keeps the sizes down. */
#include <weft/weft.h>

#include "tests/cli/shell.h"

#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define NO_TIME 1e-9
#define AMPLE_TIME 1e6

static weft_context *context;

static void open_context(const char *cache_dir)
{
    weft_context_destroy(context);
    weft_context_options options = {.size = sizeof options,
                                    .plugin_path = TEST_BUILD_DIR "/tests/benchmark/.libs",
                                    .cache_dir = cache_dir};
    cr_assert_eq(weft_context_create(&options, &context), WEFT_OK);
}

/* A cache of its own keeps these profiles from other tests. */
static void set_up(void)
{
    enter_scratch_folder();
    open_context("work/cache");
}

static void tear_down(void)
{
    weft_context_destroy(context);
    leave_scratch_folder();
}

TestSuite(runs, .init = set_up, .fini = tear_down);

static const weft_benchmark *run_with(const char *device, weft_benchmark_options options)
{
    const weft_benchmark *result;
    options.size = sizeof options;
    cr_assert_eq(weft_benchmark_run(context, device, &options, &result), WEFT_OK, "%s",
                 weft_error_message());
    return result;
}

static const weft_benchmark *run(const char *device, const char *filter, double seconds)
{
    return run_with(device, (weft_benchmark_options){.filter = filter, .seconds = seconds});
}

static const weft_measurement *last_of(const weft_benchmark *result)
{
    return result->measurements[result->measurement_count - 1];
}

static void expect_outcome(const weft_measurement *measured, weft_outcome outcome,
                           const char *reason)
{
    cr_assert(measured->outcome == outcome && fnmatch(reason, measured->reason, 0) == 0,
              "%s: outcome %d, \"%s\"", measured->name, measured->outcome, measured->reason);
    if (outcome == WEFT_OUTCOME_MEASURED) {
        cr_expect(measured->value > 0 && measured->spread >= 0 && measured->samples >= 5);
        cr_expect_eq(measured->curve[measured->curve_count - 1]->resident, measured->seconds);
    } else {
        cr_expect(isnan(measured->value) && isnan(measured->seconds) && isnan(measured->speedup));
        cr_expect(measured->samples == 0 && measured->curve_count == 0);
    }
}

static const char *const names[] = {"launch_latency",
                                    "bandwidth_read",
                                    "bandwidth_copy",
                                    "transfer_upload",
                                    "transfer_download",
                                    "peak_float",
                                    "peak_double",
                                    "peak_half",
                                    "peak_bfloat16",
                                    "peak_int32",
                                    "peak_int8",
                                    "vector_add",
                                    "vector_multiply",
                                    "vector_scale",
                                    "vector_axpy",
                                    "vector_dot",
                                    "sum",
                                    "fft",
                                    "convolution",
                                    "matmul"};
enum { NAME_COUNT = sizeof names / sizeof *names, CEILING_COUNT = 11 };

Test(runs, every_measurement_passes_on_a_sound_device_and_fails_on_a_wrong_one)
{
    for (size_t index = 0; index < NAME_COUNT; index++) {
        unsetenv("FAULT");
        const weft_measurement *measured = last_of(run("faulty", names[index], NO_TIME));
        cr_expect_str_eq(measured->name, names[index]);
        expect_outcome(measured, WEFT_OUTCOME_MEASURED, "*");
        setenv("FAULT", measured->is_ceiling ? "wrong" : "wrong_in_library", 1);
        const weft_benchmark *result = run("faulty", names[index], NO_TIME);
        expect_outcome(last_of(result), WEFT_OUTCOME_FAILED, "wrong output from *");
        cr_expect_not(result->refreshed_profile);
        weft_benchmark_destroy(result);
    }
}

static void expect_measured_on(const char *selector, size_t count, const char *const filters[])
{
    const weft_device *device;
    if (weft_context_find_device(context, selector, &device) != WEFT_OK)
        cr_skip_test("%s", weft_error_message());
    for (size_t index = 0; index < count; index++) {
        const weft_measurement *measured = last_of(run(selector, filters[index], NO_TIME));
        if (measured->outcome != WEFT_OUTCOME_SKIPPED)
            expect_outcome(measured, WEFT_OUTCOME_MEASURED, "*");
        else
            cr_expect(measured->is_ceiling && (strstr(measured->reason, "emulated") ||
                                               strstr(measured->reason, "the device ")),
                      "%s: %s", measured->name, measured->reason);
    }
}

Test(runs, every_measurement_passes_on_the_cpu)
{
    expect_measured_on(TEST_DEVICE, NAME_COUNT, names);
}

Test(runs, the_ceilings_pass_on_vulkan)
{
    expect_measured_on("vulkan", CEILING_COUNT, names);
}

Test(runs, the_longest_kernels_pass_on_opencl)
{
    expect_measured_on("opencl", 2, (const char *const[]){"bandwidth_read", "peak_float"});
}

static void expect_fault(const char *fault, const char *filter, const char *reason)
{
    setenv("FAULT", fault, 1);
    open_context("work/cache");
    expect_outcome(last_of(run("faulty", filter, AMPLE_TIME)), WEFT_OUTCOME_FAILED, reason);
}

Test(runs, a_wrong_kernel_is_never_run_again)
{
    expect_fault("wrong_then_lost", "vector_add",
                 "wrong output from add on 16 floats: 1 of 16 values, first at 15");
}

Test(runs, faults_that_start_late_are_found)
{
    expect_fault("idle", "vector_add", "wrong output from add on 16 floats: 16 of 16 values*");
    expect_fault("wrong_when_large", "vector_add", "wrong output from add on 256 floats: 1 of*");
    expect_fault("late_uploads", "upload", "wrong output from copy on 16 bytes: 1 of 4 values*");
    expect_fault("late_downloads", "download", "wrong output from copy on 16 bytes: 4 of 4*");
    expect_fault("lost", "latency", "faulty:0: the device was lost");
}

static void expect_break_even(const weft_measurement *measured, bool with_transfers)
{
    double least = INFINITY;
    for (size_t index = 0; index < measured->curve_count; index++) {
        const weft_curve_point *point = measured->curve[index];
        bool wins = (with_transfers ? point->with_transfers : point->resident) < point->scalar;
        least = wins ? fmin(least, (double)point->elements) : INFINITY;
        cr_expect(index == 0 || point->elements > measured->curve[index - 1]->elements);
    }
    cr_expect_eq(with_transfers ? measured->break_even_with_transfers : measured->break_even,
                 least);
}

static void expect_consistent_add(const weft_measurement *add, uint64_t elements)
{
    const weft_curve_point *last = add->curve[add->curve_count - 1];
    cr_expect(add->curve[0]->elements == 16 && last->elements == elements);
    cr_expect_float_eq(add->value * add->seconds, 12.0 * (double)elements, 1e-3);
    cr_expect_str_eq(add->unit, "B/s");
    cr_expect_eq(add->speedup, last->scalar / last->resident);
    cr_expect_eq(add->speedup_with_transfers, last->scalar / last->with_transfers);
    cr_expect(fnmatch("bandwidth_*", add->ceiling, 0) == 0 && add->ceiling_share > 0);
    cr_expect_gt(add->compile_seconds, 0);
    expect_break_even(add, false);
    expect_break_even(add, true);
}

Test(runs, a_workload_reaches_its_full_size)
{
    if (strcmp(TEST_DEVICE, "cpu") != 0)
        cr_skip_test("the cpu plugin has no code generator");
    const weft_measurement *add = last_of(run("cpu", "vector_add", AMPLE_TIME));
    expect_outcome(add, WEFT_OUTCOME_MEASURED, "");
    cr_expect_str_eq(add->problem, "1048576 floats");
    cr_expect_eq(add->transfer_seconds, 0);
    expect_consistent_add(add, 1 << 20);
}

Test(runs, a_small_device_gets_a_smaller_problem)
{
    const weft_measurement *add = last_of(run("faulty", "vector_add", AMPLE_TIME));
    expect_outcome(add, WEFT_OUTCOME_MEASURED,
                   "scaled down from 1048576 floats, for lack of memory");
    cr_expect_str_eq(add->problem, "1024 floats");
    cr_expect_gt(add->transfer_seconds, 0);
    expect_consistent_add(add, 1024);
}

Test(runs, a_lack_of_time_is_stated)
{
    const weft_benchmark *result = run("reference", "matmul, convolution", NO_TIME);
    cr_assert_eq(result->measurement_count, 3);
    cr_expect_str_eq(result->measurements[0]->name, "peak_float", "it is their ceiling");
    const weft_measurement *convolution = result->measurements[1];
    expect_outcome(convolution, WEFT_OUTCOME_MEASURED,
                   "scaled down from 3840 x 2160, 5 x 5, for lack of time");
    cr_expect_float_eq(convolution->value * convolution->seconds, 16 * 9 * 25 * 2, 1e-6);
    expect_outcome(result->measurements[2], WEFT_OUTCOME_SKIPPED, "the time was spent");
}

Test(runs, what_a_device_lacks_is_skipped)
{
    const weft_benchmark *result = run("cpu", "transfer_upload,peak_half", NO_TIME);
    expect_outcome(result->measurements[0], WEFT_OUTCOME_SKIPPED, "*host memory in place");
    expect_outcome(result->measurements[1], WEFT_OUTCOME_SKIPPED, "Float16 is emulated");
    cr_expect_not(result->refreshed_profile);
}

typedef struct watcher {
    const char *cancels_at;
    double done;
    bool has_cancelled;
} watcher;

static bool watch(void *user, const char *name, double done)
{
    watcher *seen = user;
    cr_expect(done >= seen->done && done <= 1 && !seen->has_cancelled);
    seen->done = done;
    seen->has_cancelled = strcmp(name, seen->cancels_at) == 0;
    return !seen->has_cancelled;
}

Test(runs, cancelling_keeps_what_was_measured)
{
    watcher seen = {.cancels_at = "bandwidth_copy"};
    const weft_benchmark *result = run_with(
        "faulty",
        (weft_benchmark_options){.seconds = AMPLE_TIME, .progress = watch, .progress_user = &seen});
    cr_expect(result->is_cancelled && !result->refreshed_profile && seen.done > 0);
    cr_assert_eq(result->measurement_count, NAME_COUNT);
    expect_outcome(result->measurements[0], WEFT_OUTCOME_MEASURED, "");
    for (size_t index = 1; index < NAME_COUNT; index++) {
        cr_expect_str_eq(result->measurements[index]->name, names[index]);
        expect_outcome(result->measurements[index], WEFT_OUTCOME_SKIPPED, "cancelled");
    }
}

Test(runs, only_trustworthy_ceilings_reach_the_profile)
{
    cr_expect_not(run("faulty", "vector_add", NO_TIME)->refreshed_profile);
    expect_command("find . -name '*profile*'", 0, "", "");
    cr_expect(run("faulty", "launch_latency", NO_TIME)->refreshed_profile);
    expect_command("find . -name '*profile*'", 0, "./cache/*", "");
    open_context("");
    cr_expect_not(run("faulty", "launch_latency", NO_TIME)->refreshed_profile);
}

static void expect_refusal(const char *device, weft_benchmark_options options, weft_status status,
                           const char *message)
{
    const weft_benchmark *result = &(weft_benchmark){0};
    options.size = sizeof options;
    cr_expect_eq(weft_benchmark_run(context, device, &options, &result), status);
    cr_expect(!result && fnmatch(message, weft_error_message(), 0) == 0, "%s",
              weft_error_message());
}

Test(runs, wrong_calls_are_refused)
{
    expect_refusal(
        "cpu", (weft_benchmark_options){.filter = "sum,gemm"}, WEFT_ERROR_ARGUMENT,
        "no measurement's name contains 'gemm'; the names are launch_latency, *, matmul");
    expect_refusal("cpu", (weft_benchmark_options){.seconds = -1}, WEFT_ERROR_ARGUMENT,
                   "*seconds*");
    expect_refusal("cpu", (weft_benchmark_options){.seconds = NAN}, WEFT_ERROR_ARGUMENT,
                   "*seconds*");
    expect_refusal("cpu:7", (weft_benchmark_options){0}, WEFT_ERROR_NOT_FOUND, "*cpu:7*");
    cr_expect_eq(weft_benchmark_run(context, "cpu", NULL, NULL), WEFT_ERROR_ARGUMENT);
    weft_benchmark_destroy(NULL);
}
