/* WEFT_TRACE, and what the runtime tells a plugin's author about a description. */
#include "tests/core/fixture.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

CORE_SUITE(trace);

static char text[1 << 20];

static void start_tracing(void)
{
    setenv("WEFT_TRACE", scratch("trace"), 1);
    new_context();
}

static void read_trace(void)
{
    FILE *file = fopen(scratch("trace"), "r");
    cr_assert(file);
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
}

static size_t count_lines(const char *pattern)
{
    regex_t compiled;
    cr_assert_eq(regcomp(&compiled, pattern, REG_EXTENDED | REG_NEWLINE), 0);
    size_t count = 0;
    regmatch_t match;
    for (const char *rest = text; *rest && regexec(&compiled, rest, 1, &match, 0) == 0; count++)
        rest = strchr(rest + match.rm_so, '\n') + 1;
    regfree(&compiled);
    return count;
}

#define HAS_LINE(pattern) cr_assert(count_lines(pattern), "no line is '%s':\n%s", pattern, text)

/* Copies, fills, launches and reads, which between them use most slots. */
static void work_on(const char *selector)
{
    weft_queue *queue = make_queue(selector);
    weft_buffer *from = make_ints(64, 5), *to = make_buffer(64 * sizeof(int));
    OK(weft_launch_run(make_add(queue, from, 2)));
    OK(weft_queue_fill(queue, to, 0, 64 * sizeof(int), "abcd", 4, NULL));
    weft_event *copied;
    const weft_event_info *info;
    OK(weft_queue_copy(queue, to, 0, from, 0, 64 * sizeof(int), &copied));
    OK(weft_event_wait(copied, &info));
    expect_ints(to, 7);
}

Test(trace, calls_have_their_arguments_results_and_times)
{
    start_tracing();
    work_on("gpu:1");
    end_context();
    read_trace();
    HAS_LINE("^[0-9]+ #1 gpu driver_open path=/.*/gpu.so threads=[0-9]+$");
    HAS_LINE("^[0-9]+ #1 gpu driver_open = OK in [0-9]+ us device_count=2$");
    HAS_LINE(" gpu:1 kernel_compile name=add source_bytes=[0-9]+ group_size=32x1x1 bindings=1 ");
    HAS_LINE(" gpu:1 memory_allocate bytes=256$");
    HAS_LINE(" gpu:1 dispatch queue=0x.* kernel=add@0x.* group_count=2x1x1 origin=0,0,0 "
             "binding=0x[0-9a-f]+\\+0:256$");
    HAS_LINE(" gpu:1 memory_fill .* pattern_bytes=4$");
    HAS_LINE(" gpu:1 event_poll = OK in [0-9]+ us done=1$");
    HAS_LINE(" gpu:1 event_elapsed = OK in [0-9]+ us seconds=0\\.25$");
    HAS_LINE(" gpu driver_close = OK");
    cr_assert_eq(strtol(text, NULL, 10), getpid());
    cr_assert_eq(count_lines(" dispatch = OK"), (size_t)gpu->dispatches);
    cr_assert_eq(2 * count_lines(" = OK in "), count_lines("^[0-9]+ #[0-9]+ gpu"));
    cr_assert_eq(count_lines(" (host|plain)"), 0, "a driver that was not asked for started");
}

Test(trace, plugins_with_few_slots_and_saved_kernels_work_as_before)
{
    setenv("WEFT_CACHE_DIR", scratch("cache"), 1);
    for (int round = 0; round < 2; round++) {
        start_tracing();
        for (size_t i = 0; i < COUNT_OF(every_device); i++)
            work_on(every_device[i]);
    }
    read_trace();
    HAS_LINE(" plain:0 kernel_save = OK in [0-9]+ us bytes=[1-9]");
    HAS_LINE(" plain:0 kernel_load = OK in [0-9]+ us kernel=add@");
    cr_assert_eq(count_lines(" (host|plain):0 (queue_|event_|memory_fill|memory_copy)"), 0);
}

/* end_context() checks that the plugin has been given back all that it made. */
Test(trace, a_failure_of_any_call_has_its_status_and_message)
{
    bool has_failed = true;
    for (int call = 1; has_failed; call++) {
        start_tracing();
        const weft_kernel *add = make_kernel(add_source);
        weft_buffer *buffer = make_ints(4, 0);
        weft_queue *queue;
        gpu->calls_until_fault = call;
        if (weft_queue_create(context, "gpu", &queue) == WEFT_OK &&
            weft_queue_launch(queue, add, RANGE(4), ARGS(weft_arg_buffer(buffer), weft_arg_int(1)),
                              NULL) == WEFT_OK)
            weft_queue_destroy(queue);
        has_failed = gpu->calls_until_fault == 0;
        gpu->calls_until_fault = 0;
        end_context();
    }
    read_trace();
    HAS_LINE(" gpu driver_open = DEVICE in [0-9]+ us: a fault in driver_open$");
    HAS_LINE(" gpu:0 device_open = DEVICE in [0-9]+ us: a fault in device_open$");
    HAS_LINE(" gpu:0 dispatch = DEVICE in [0-9]+ us: a fault in ");
}

Test(trace, a_call_that_has_not_returned_is_already_in_the_file)
{
    start_tracing();
    weft_launch *launch = make_add(make_queue("host"), make_ints(4, 0), 1);
    pthread_mutex_lock(&host->gate);
    OK(weft_launch_submit(launch, NULL));
    for (read_trace(); !count_lines(" host:0 dispatch kernel="); read_trace())
        usleep(1000);
    size_t returned = count_lines(" dispatch = ");
    pthread_mutex_unlock(&host->gate);
    cr_assert_eq(returned, 0);
}

static weft_status open_noisily(const weft_plugin_host *given, weft_plugin_driver **driver,
                                uint32_t *device_count, weft_plugin_error *error)
{
    *driver = NULL;
    *device_count = 0;
    given->log(given->log_user, WEFT_LOG_WARNING, "the fan is loose");
    return weft_plugin_fail(error, WEFT_ERROR_UNSUPPORTED, "one\ntwo");
}

Test(trace, what_a_plugin_logs_goes_to_both_and_each_entry_is_one_line)
{
    gpu->table.driver_open = open_noisily;
    start_tracing();
    const weft_device *device;
    FAILS(weft_context_find_device(context, "gpu", &device), WEFT_ERROR_NOT_FOUND, "one\ntwo");
    CONTAINS(logged, "the fan is loose");
    read_trace();
    HAS_LINE(" gpu logs: the fan is loose$");
    HAS_LINE(" gpu driver_open = UNSUPPORTED in [0-9]+ us: one two$");
}

Test(trace, a_file_that_cannot_be_written_is_named)
{
    setenv("WEFT_TRACE", scratch("missing/trace"), 1);
    new_context();
    weft_queue *queue;
    FAILS(weft_queue_create(context, "gpu", &queue), WEFT_ERROR_NOT_FOUND,
          "missing/trace, which WEFT_TRACE names: No such file");
}

Test(trace, a_target_without_its_size_is_named)
{
    gpu->target.size = 0;
    new_context();
    weft_queue *queue;
    FAILS(weft_queue_create(context, "gpu", &queue), WEFT_ERROR_NOT_FOUND,
          "has a target whose size is not set");
}
