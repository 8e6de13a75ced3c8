/* A child runs the chosen cases of one file in order. If it dies, the case that it was running
 * fails, and a new child takes the rest. */
#include "tests/piglit/execute.h"

#include "tests/piglit/values.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* What an output holds beforehand, so that a kernel cannot pass by writing nothing. */
enum { UNWRITTEN_BYTE = 0xa5 };
/* Lies behind every buffer, so that the cases that overrun theirs harm no other. */
enum { SPARE_BYTES = 256 };
enum { EXIT_NO_DEVICE = 3 };

/* ---- In a child ---- */

typedef struct worker {
    arena memory;
    const execution *how;
    weft_context *context;
    weft_queue *queue;
    weft_program *program;
    outcome *current;
    repair repair; /* Of this attempt. */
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
        check(w, weft_queue_create(w->context, w->how->device, &w->queue));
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
            judge_output(&w->memory, test, &arguments, v, result, &w->current->unjudged);
        if (fault)
            arena_fail(&w->memory, WEFT_ERROR_KERNEL, "%s", fault);
    }
}

static void run_case(void *data)
{
    worker *w = data;
    const test_case *test = w->current->test;
    open_device(w);
    if (!w->program)
        build(w, test->file);
    if (test->kernel)
        launch(w, test);
}

static void record_failure(outcome *o, const char *message)
{
    (void)snprintf(o->message, sizeof o->message, "%.*s", (int)strcspn(message, "\n"), message);
    o->verdict = VERDICT_FAILED;
}

static bool attempt(worker *w, repair change)
{
    w->repair = change;
    w->current->unjudged = 0;
    alarm(w->how->timeout_seconds);
    bool has_passed = arena_run(&w->memory, run_case, w) == WEFT_OK;
    if (!has_passed)
        record_failure(w->current, w->memory.message);
    arena_free(&w->memory);
    return has_passed;
}

static _Noreturn void work(const execution *how, outcome *first, const outcome *end)
{
    worker w = {.how = how};
    for (w.current = first; w.current < end; w.current++) {
        if (w.current->verdict != VERDICT_WAITING)
            continue;
        if (attempt(&w, REPAIR_NONE))
            w.current->verdict = VERDICT_PASSED;
        else if (w.current->repair && attempt(&w, w.current->repair))
            w.current->verdict = VERDICT_REPAIRED;
    }
    weft_context_destroy(w.context);
    exit(EXIT_SUCCESS);
}

static _Noreturn void probe(const execution *how)
{
    worker w = {.how = how};
    alarm(how->timeout_seconds);
    weft_status status = arena_run(&w.memory, open_device, &w);
    if (status != WEFT_OK)
        (void)fprintf(stderr, "%s\n", w.memory.message);
    weft_context_destroy(w.context);
    exit(status == WEFT_OK ? EXIT_SUCCESS : EXIT_NO_DEVICE);
}

/* ---- In the parent ---- */

typedef struct job {
    pid_t child; /* 0 if the job is free. */
    outcome *first, *end;
} job;

outcome *create_outcomes(arena *memory, size_t count)
{
    void *outcomes = mmap(NULL, count * sizeof(outcome), PROT_READ | PROT_WRITE,
                          MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (outcomes == MAP_FAILED)
        arena_fail(memory, WEFT_ERROR_MEMORY, "mmap: %s", strerror(errno));
    return outcomes;
}

static pid_t start_process(arena *memory)
{
    (void)fflush(stdout);
    pid_t child = fork();
    if (child < 0)
        arena_fail(memory, WEFT_ERROR_MEMORY, "fork: %s", strerror(errno));
    return child;
}

static const char *describe_death(arena *memory, int status)
{
    if (WIFEXITED(status))
        return arena_format(memory, "the process ended with status %d", WEXITSTATUS(status));
    if (WTERMSIG(status) == SIGALRM)
        return "it did not finish in time";
    return arena_format(memory, "the process ended with: %s", strsignal(WTERMSIG(status)));
}

void require_device(arena *memory, const execution *how)
{
    pid_t child = start_process(memory);
    if (!child)
        probe(how);
    int status = 0;
    waitpid(child, &status, 0);
    if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_NO_DEVICE)
        arena_fail(memory, WEFT_ERROR_NOT_FOUND, "there is no device %s", how->device);
    if (status)
        arena_fail(memory, WEFT_ERROR_DEVICE, "%s: %s", how->device,
                   describe_death(memory, status));
}

/* Moves `first` to the job's first waiting case, and starts a child if there is one. */
static void start_job(arena *memory, const execution *how, job *j)
{
    while (j->first < j->end && j->first->verdict != VERDICT_WAITING)
        j->first++;
    j->child = 0;
    if (j->first < j->end && !(j->child = start_process(memory)))
        work(how, j->first, j->end);
}

/* A death after the last case, such as a sanitizer's report of a leak, counts against the first. */
static outcome *case_to_blame(const job *j)
{
    for (outcome *o = j->first; o < j->end; o++)
        if (o->verdict == VERDICT_WAITING)
            return o;
    return j->first;
}

void execute_cases(arena *memory, const execution *how, outcome *outcomes, size_t count)
{
    job *jobs = ARENA_ARRAY(memory, job, how->jobs);
    outcome *next = outcomes;
    for (;;) {
        for (job *j = jobs; j < jobs + how->jobs; j++) {
            while (!j->child && next < outcomes + count) {
                *j = (job){.first = next, .end = next + next->test->file->cases.count};
                next = j->end;
                start_job(memory, how, j);
            }
        }
        int status;
        pid_t child = wait(&status);
        if (child < 0)
            return;
        for (job *j = jobs; j < jobs + how->jobs; j++) {
            if (j->child != child)
                continue;
            if (status)
                record_failure(case_to_blame(j), describe_death(memory, status));
            start_job(memory, how, j);
        }
    }
}
