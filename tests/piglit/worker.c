/* A child process runs the cases of a batch in order, with a context for each file. */
#include "tests/piglit/batch.h"

#include "platform/clock.h"
#include "platform/files.h"
#include "platform/signals.h"
#include "platform/threads.h"
#include "tests/piglit/values.h"

#include <stdlib.h>
#include <string.h>

/* What an output holds beforehand, so that a kernel cannot pass by writing nothing. */
enum { UNWRITTEN_BYTE = 0xa5 };
/* Lies behind every buffer, so that the cases that overrun theirs harm no other. */
enum { SPARE_BYTES = 256 };

typedef struct worker {
    batch *all;
    arena file_memory, memory; /* The second lasts for an attempt. */
    const test_file *file;
    weft_context *context;
    weft_queue *queue;
    weft_program *program;
    task *current;
    repair repair; /* Of this attempt. */

    pthread_t watchdog;
    _Atomic double deadline;
    atomic_uint is_over;
} worker;

static void check(worker *w, weft_status status)
{
    if (status != WEFT_OK)
        arena_fail(&w->memory, status, "%s", weft_error_message());
}

static void open_device(void *data)
{
    worker *w = data;
    weft_context_options options = {.size = sizeof options, .cache_dir = ""};
    if (!w->context)
        check(w, weft_context_create(&options, &w->context));
    if (!w->queue)
        check(w, weft_queue_create(w->context, w->all->device, &w->queue));
}

static void build(worker *w, const test_file *file)
{
    weft_program_options options = {
        .size = sizeof options, .name = file->source_path, .flags = file->flags.items};
    weft_status status = weft_program_create(w->context, file->source, &options, &w->program);
    if (status == WEFT_OK && file->must_not_build)
        arena_fail(&w->memory, WEFT_ERROR_COMPILE, "it builds, and must not");
    if (!file->must_not_build || (status != WEFT_ERROR_COMPILE && status != WEFT_ERROR_ARGUMENT))
        check(w, status);
}

static weft_buffer *create_buffer(worker *w, size_t bytes)
{
    weft_buffer *buffer;
    size_t room = bytes + SPARE_BYTES;
    void *fill = memset(arena_allocate(&w->memory, room, 1), UNWRITTEN_BYTE, room);
    check(w, weft_buffer_create(w->context, room, &buffer));
    check(w, weft_buffer_write(buffer, 0, fill, room));
    if (w->repair != REPAIR_LONGER_BUFFERS)
        check(w, weft_buffer_slice(buffer, 0, bytes, &buffer));
    return buffer;
}

/* A parameter may have both an input and an output, in either order. */
static void bind_argument(worker *w, const weft_parameter *parameter, const values *v,
                          weft_arg *arg)
{
    if (!v->is_buffer) {
        *arg = weft_arg_value(parameter->type, v->data, v->bytes);
    } else if (!v->data) {
        *arg = parameter->kind == WEFT_ARG_LOCAL ? weft_arg_local(v->bytes) : weft_arg_buffer(NULL);
    } else {
        if (!arg->buffer)
            *arg = weft_arg_buffer(create_buffer(w, v->bytes));
        if (!v->is_output)
            check(w, weft_buffer_write(arg->buffer, 0, v->data, v->bytes));
    }
}

static void launch(worker *w, const test_case *test)
{
    const weft_kernel *kernel;
    check(w, weft_program_find_kernel(w->program, test->kernel, &kernel));
    values_list arguments = read_arguments(&w->memory, test);
    weft_arg *args = ARENA_ARRAY(&w->memory, weft_arg, kernel->parameter_count);
    for (size_t i = 0; i < arguments.count; i++) {
        const values *v = &arguments.items[i];
        if (v->index >= kernel->parameter_count)
            arena_fail(&w->memory, WEFT_ERROR_ARGUMENT, "there is no parameter %zu", v->index);
        bind_argument(w, kernel->parameters[v->index], v, &args[v->index]);
    }
    weft_range range = test->range;
    if (w->repair == REPAIR_GROUPS_OF_ONE)
        range.local[0] = range.local[1] = range.local[2] = 1;
    check(w, weft_queue_launch(w->queue, kernel, &range, args, kernel->parameter_count, NULL));
    check(w, weft_queue_finish(w->queue));

    for (size_t i = 0; i < arguments.count; i++) {
        const values *v = &arguments.items[i];
        if (!v->is_output)
            continue;
        unsigned char *result = arena_allocate(&w->memory, v->bytes, 1);
        check(w, weft_buffer_read(args[v->index].buffer, 0, result, v->bytes));
        const char *fault =
            judge_output(&w->memory, test, &arguments, v, result, &w->current->result.unjudged);
        if (fault)
            arena_fail(&w->memory, WEFT_ERROR_KERNEL, "%s", fault);
    }
}

static void read_file(void *data)
{
    worker *w = data;
    w->file = read_test_file(&w->file_memory, w->current->path);
}

static void close_file(worker *w)
{
    weft_context_destroy(w->context);
    arena_free(&w->file_memory);
    w->file = NULL;
    w->context = NULL;
    w->queue = NULL;
    w->program = NULL;
}

static void run_case(void *data)
{
    worker *w = data;
    if (w->file && strcmp(w->file->path, w->current->path) != 0)
        close_file(w);
    if (!w->file && arena_run(&w->file_memory, read_file, w) != WEFT_OK)
        arena_fail(&w->memory, WEFT_ERROR_ARGUMENT, "%s", w->file_memory.message);
    const test_case *test = &w->file->cases.items[w->current->number];
    open_device(w);
    if (!w->program)
        build(w, w->file);
    if (test->kernel)
        launch(w, test);
}

static bool attempt(worker *w, repair change)
{
    w->repair = change;
    w->current->result.unjudged = 0;
    w->deadline = platform_seconds() + w->all->timeout_seconds;
    weft_status status = arena_run(&w->memory, run_case, w);
    if (status != WEFT_OK)
        record_failure(&w->current->result, w->memory.message);
    arena_free(&w->memory);
    if (status == WEFT_ERROR_DEVICE)
        close_file(w);
    return status == WEFT_OK;
}

static int run_tasks(worker *w, const char *path)
{
    for (w->current = w->all->tasks; w->current < w->all->tasks + w->all->count; w->current++) {
        case_result *result = &w->current->result;
        if (attempt(w, REPAIR_NONE))
            result->verdict = VERDICT_PASSED;
        else if (w->current->repair && attempt(w, w->current->repair))
            result->verdict = VERDICT_REPAIRED;
        if (batch_save(w->all, path) != 0)
            return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}

static int probe(worker *w)
{
    weft_status status = arena_run(&w->memory, open_device, w);
    if (status != WEFT_OK)
        (void)fprintf(stderr, "%s\n", w->memory.message);
    arena_free(&w->memory);
    return status == WEFT_OK ? EXIT_SUCCESS : EXIT_NO_DEVICE;
}

static void *watch(void *data)
{
    enum { INTERVAL_NANOSECONDS = 250000000 };
    worker *w = data;
    for (; !w->is_over; platform_sleep(&w->is_over, false, INTERVAL_NANOSECONDS))
        if (platform_seconds() > w->deadline)
            platform_exit(EXIT_TIMED_OUT);
    return NULL;
}

int work_on_batch(const char *path)
{
    worker w = {.all = batch_load(path)};
    if (!w.all)
        return EXIT_FAILURE;
    w.deadline = platform_seconds() + w.all->timeout_seconds;
    int status = EXIT_FAILURE;
    if (platform_start_thread(&w.watchdog, watch, &w)) {
        status = w.all->count ? run_tasks(&w, path) : probe(&w);
        close_file(&w);
        w.is_over = true;
        platform_wake(&w.is_over, 1);
        pthread_join(w.watchdog, NULL);
    }
    free(w.all);
    return status;
}
