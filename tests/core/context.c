/* Contexts, plugins, devices and flags. */
#include "tests/core/fixture.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

CORE_SUITE(context);

static const weft_plugin_info *find_plugin(const char *file_name)
{
    const weft_plugin_info *const *plugins = NULL, *found = NULL;
    size_t count = 0;
    OK(weft_context_plugins(context, &plugins, &count));
    for (size_t i = 0; i < count; i++) {
        if (strcmp(strrchr(plugins[i]->path, '/') + 1, file_name) == 0) {
            cr_assert_null(found, "%s is listed twice", file_name);
            found = plugins[i];
        }
    }
    return found;
}

static void expect_plugin(const char *file_name, weft_plugin_status status, const char *reason)
{
    const weft_plugin_info *found = find_plugin(file_name);
    cr_assert(found && found->status == status, "%s", file_name);
    CONTAINS(found->reason, reason);
}

static const char *find_id(const char *selector)
{
    return find_device(selector)->id;
}

Test(context, broken_files_are_listed_with_their_reasons)
{
    write_text("junk" MODULE,
               "These words are not a shared library, though there are enough of them to "
               "fill the header of one.");
    write_text("empty" MODULE, "");
    write_text("notes.txt", "Not looked at");
    copy_library("mock", "half" MODULE, 6000);
    copy_library("no_entry", "other" MODULE, SIZE_MAX);
    new_context();
    expect_plugin("junk" MODULE, WEFT_PLUGIN_FAILED,
                  BY_SYSTEM("invalid ELF header", "not a whole DLL"));
    expect_plugin("empty" MODULE, WEFT_PLUGIN_FAILED, BY_SYSTEM("too short", "not a whole DLL"));
    expect_plugin("half" MODULE, WEFT_PLUGIN_FAILED, BY_SYSTEM("truncated", "not a whole DLL"));
    expect_plugin("other" MODULE, WEFT_PLUGIN_FAILED, "no entry point weft_plugin_entry()");
    cr_assert_null(find_plugin("notes.txt"));
    cr_assert_str_eq(find_plugin("junk" MODULE)->name, "junk");
    cr_assert_str_empty(find_plugin("gpu" MODULE)->reason);
    OK(weft_launch_run(make_add(make_queue("gpu"), make_ints(4, 0), 1)));
}

Test(context, unusable_tables_are_listed_with_their_reasons)
{
    add_mock("future")->table.abi = WEFT_PLUGIN_ABI + 1;
    add_mock("nothing")->entry_result = NULL;
    add_mock("short")->table.size = offsetof(weft_plugin, dispatch);
    add_mock("idle")->table.dispatch = NULL;
    add_mock("saver")->table.kernel_load = NULL;
    add_mock("eventless")->table.event_poll = NULL;
    add_mock("forgetful")->table.memory_read = NULL;
    add_mock("nameless")->table.name = NULL;
    add_mock("twin")->table.name = "gpu";
    add_mock("Loud");
    add_mock("auto");
    add_mock("foreign")->target.dialect = (weft_dialect)99;
    add_mock("tiny")->target.max_group_count[2] = 0;
    add_mock("vague")->description.size = offsetof(weft_device_description, target);
    new_context();
    static const char *const expected[][2] = {
        {"future" MODULE, "ABI version 2"},
        {"nothing" MODULE, "no table"},
        {"short" MODULE, "at least"},
        {"idle" MODULE, "slot dispatch"},
        {"saver" MODULE, "slot kernel_load"},
        {"eventless" MODULE, "slot event_poll"},
        {"forgetful" MODULE, "lacks a memory"},
        {"nameless" MODULE, "no name"},
        {"twin" MODULE, "'gpu' is already taken"},
        {"Loud" MODULE, "lower-case"},
        {"auto" MODULE, "reserved"},
        {"foreign" MODULE, "dialect"},
        {"tiny" MODULE, "limit of zero"},
        {"vague" MODULE, "or target"},
    };
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        expect_plugin(expected[i][0], WEFT_PLUGIN_FAILED, expected[i][1]);
    expect_plugin("gpu" MODULE, WEFT_PLUGIN_READY, "");
}

Test(context, a_newer_plugin_may_have_longer_structs)
{
    gpu->table.size += 64;
    gpu->description.size += 64;
    gpu->target.size += 8;
    new_context();
    OK(weft_launch_run(make_add(make_queue("gpu"), make_ints(4, 0), 1)));
}

Test(context, a_driver_that_always_lacks_memory_hides_no_other)
{
    gpu->open_status = WEFT_ERROR_MEMORY;
    expect_plugin("gpu" MODULE, WEFT_PLUGIN_FAILED, "install the mock driver");
    expect_plugin("host" MODULE, WEFT_PLUGIN_READY, "");
}

Test(context, a_driver_that_does_not_start_says_why)
{
    gpu->open_status = WEFT_ERROR_UNSUPPORTED;
    plain->open_status = WEFT_ERROR_DEVICE;
    host->device_count = 0;
    expect_plugin("gpu" MODULE, WEFT_PLUGIN_UNAVAILABLE, "install the mock driver");
    expect_plugin("plain" MODULE, WEFT_PLUGIN_FAILED, "install the mock driver");
    expect_plugin("host" MODULE, WEFT_PLUGIN_UNAVAILABLE, "no device");
    weft_queue *queue = NULL;
    FAILS(weft_queue_create(context, "gpu:0", &queue), WEFT_ERROR_NOT_FOUND,
          "is unavailable: install the mock driver");
    cr_assert_eq(gpu->opens, 1);
}

Test(context, only_the_drivers_asked_for_start)
{
    make_kernel(add_source);
    make_buffer(4);
    cr_assert_eq(gpu->opens + host->opens + plain->opens, 0);
    cr_assert_str_eq(find_id("gpu:1"), "gpu:1");
    cr_assert_str_eq(find_id("gpu"), "gpu:0");
    cr_assert(gpu->opens == 1 && host->opens + plain->opens == 0);
}

Test(context, devices_are_described)
{
    const weft_device *const *devices = NULL;
    size_t count = 0;
    OK(weft_context_devices(context, &devices, &count));
    cr_assert_geq(count, 7);
    const weft_device *second = devices[1];
    cr_assert_str_eq(second->id, "gpu:1");
    cr_assert_str_eq(second->plugin, "gpu");
    cr_assert_str_eq(second->name, "Mock device");
    cr_assert_str_empty(second->warning);
    cr_assert(second->size == sizeof *second && second->backend == WEFT_BACKEND_OTHER &&
              second->memory_bytes == 1 << 30 && second->local_memory_bytes == 1024 &&
              second->max_group_size[2] == 16 &&
              (second->features & gpu->target.features) == gpu->target.features);
}

Test(context, an_unknown_device_lists_those_that_exist)
{
    const char *const selectors[] = {"gp", "gpu:2", "gpu:", "gpu:00", ":0", ""};
    for (size_t i = 0; i < COUNT_OF(selectors); i++) {
        const weft_device *device = &(weft_device){0};
        FAILS(weft_context_find_device(context, selectors[i], &device), WEFT_ERROR_NOT_FOUND,
              "the devices are gpu:0, gpu:1, host:0");
        cr_assert_null(device);
    }
}

Test(context, the_working_directory_is_never_searched)
{
    cr_assert_eq(chdir(scratch("")), 0);
    setenv("WEFT_PLUGIN_PATH", BY_SYSTEM(":.::./", ";.;;./;.\\;Z:."), 1);
    new_context();
    cr_assert_null(find_plugin("gpu" MODULE));
    CONTAINS(logged, "warning: the plugin folder '.' is ignored");
    expect_plugin("reference" MODULE, WEFT_PLUGIN_READY, "");
}

Test(context, options_go_before_the_environment)
{
    char path[2100];
    (void)snprintf(path, sizeof path, BY_SYSTEM("%s:%s:%s", "%s;%s;%s"), scratch("missing"),
                   scratch(""), scratch("."));
    setenv("WEFT_PLUGIN_PATH", "", 1);
    setenv("WEFT_THREADS", "5", 1);
    end_context();
    weft_context_options options = {.size = sizeof options, .plugin_path = path, .threads = 3};
    OK(weft_context_create(&options, &context));
    expect_plugin("gpu" MODULE, WEFT_PLUGIN_READY, "");
    cr_assert_eq(gpu->threads, 3);

    end_context();
    options.size = offsetof(weft_context_options, threads);
    OK(weft_context_create(&options, &context));
    find_id("gpu");
    cr_assert_eq(gpu->threads, 5);
}

Test(context, bad_options_are_refused)
{
    weft_context *made = context;
    struct {
        weft_context_options known;
        uint64_t later;
    } options = {0};
    FAILS(weft_context_create(&options.known, &made), WEFT_ERROR_ARGUMENT, "sizeof");
    cr_assert_null(made);
    options.known.size = sizeof options;
    OK(weft_context_create(&options.known, &made));
    weft_context_destroy(made);
    options.later = 1;
    FAILS(weft_context_create(&options.known, &made), WEFT_ERROR_ARGUMENT, "does not have");
    setenv("WEFT_THREADS", "-2", 1);
    FAILS(weft_context_create(NULL, &made), WEFT_ERROR_ARGUMENT, "WEFT_THREADS is '-2'");
}

Test(context, the_version_is_the_same_everywhere)
{
    char start[32];
    int length = snprintf(start, sizeof start, "%d.%d.", WEFT_VERSION_MAJOR, WEFT_VERSION_MINOR);
    cr_assert_str_eq(weft_version(), PACKAGE_VERSION);
    cr_assert_eq(strncmp(weft_version(), start, length), 0);
}

Test(context, flags_have_names)
{
    cr_assert_str_eq(weft_feature_name(WEFT_FEATURE_FLOAT16), "Float16");
    cr_assert_str_eq(weft_feature_name(WEFT_FEATURE_MIXED_PRECISION), "MixedPrecision");
    cr_assert_str_eq(weft_optimization_name(WEFT_OPT_MATH_OPTIMIZATION), "MathOptimization");
    cr_assert_str_eq(weft_optimization_name(WEFT_OPT_PARALLEL_MERGING), "ParallelMerging");
    cr_assert(!weft_feature_name(0) && !weft_feature_name(3) && !weft_feature_name(2048));
    cr_assert_null(weft_optimization_name(WEFT_OPT_AGGRESSIVE));
}

Test(context, optimization_lists_are_parsed)
{
    static const struct {
        const char *list;
        weft_optimizations flags;
    } cases[] = {
        {"none", 0},
        {"default", WEFT_OPT_DEFAULT},
        {"kernel-fusion, INLINING", WEFT_OPT_KERNEL_FUSION | WEFT_OPT_INLINING},
        {"size_focused,-Inlining,-memory_pooling", 384},
        {"-Vectorization", WEFT_OPT_DEFAULT & ~WEFT_OPT_VECTORIZATION},
        {"Comprehensive,-Aggressive", WEFT_OPT_COMPREHENSIVE & ~WEFT_OPT_AGGRESSIVE},
    };
    weft_optimizations flags = 1;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        OK(weft_optimizations_parse(cases[i].list, &flags));
        cr_assert_eq(flags, cases[i].flags, "%s", cases[i].list);
    }
    const char *const wrong[] = {"", "Inlining,", "Inline", "Inlinings", "-"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        FAILS(weft_optimizations_parse(wrong[i], &flags), WEFT_ERROR_ARGUMENT,
              "the flags are KernelFusion");
}

#ifndef _WIN32
#include <sys/wait.h>

Test(context, pipes_and_broken_links_are_listed_with_their_reasons)
{
    cr_assert(mkfifo(scratch("pipe.so"), 0600) == 0 && symlink("gone", scratch("link.so")) == 0);
    new_context();
    expect_plugin("pipe.so", WEFT_PLUGIN_FAILED, "not a regular file");
    expect_plugin("link.so", WEFT_PLUGIN_FAILED, "No such file");
}

Test(context, a_forked_child_gets_errors_and_may_start_again)
{
    weft_queue *queue = make_queue("host");
    weft_buffer *buffer = make_ints(4, 0);
    weft_launch *launch = make_add(queue, buffer, 1);
    weft_event *event = NULL;
    pthread_mutex_lock(&host->gate);
    OK(weft_launch_submit(launch, &event));
    while (!host->dispatches)
        sched_yield();
    pid_t child = fork();
    if (child == 0) {
        int value = 0;
        bool right = weft_queue_finish(queue) == WEFT_ERROR_STATE &&
                     weft_event_wait(event, NULL) == WEFT_ERROR_STATE &&
                     weft_event_is_done(event) && weft_launch_run(launch) == WEFT_ERROR_STATE &&
                     weft_buffer_read(buffer, 0, &value, sizeof value) == WEFT_ERROR_STATE &&
                     weft_buffer_create(context, 4, &buffer) == WEFT_ERROR_STATE &&
                     strstr(weft_error_message(), "fork");
        weft_queue_destroy(queue);
        weft_context_destroy(context);
        right = right && weft_context_create(NULL, &context) == WEFT_OK &&
                weft_queue_create(context, "gpu", &queue) == WEFT_OK;
        _exit(right ? 0 : 1);
    }
    int status = -1;
    cr_assert(waitpid(child, &status, 0) == child && status == 0);
    pthread_mutex_unlock(&host->gate);
    expect_ints(buffer, 1);
}
#endif
