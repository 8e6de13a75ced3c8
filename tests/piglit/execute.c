/* Each job is a thread that gives batches of cases to child processes. If a child dies, the case
 * that it was running fails, and a new child takes the rest. */
#include "tests/piglit/batch.h"

#include "platform/environment.h"
#include "platform/files.h"
#include "platform/program.h"
#include "platform/threads.h"

#include <stdlib.h>
#include <string.h>

static size_t size_of(size_t task_count)
{
    return offsetof(batch, tasks) + task_count * sizeof(task);
}

int batch_save(const batch *saved, const char *path)
{
    return platform_replace_file(path, "", 0, saved, size_of(saved->count));
}

batch *batch_load(const char *path)
{
    char *data = NULL;
    size_t bytes = 0;
    if (platform_read_file(path, sizeof(batch), &data, &bytes) != 0)
        return NULL;
    if (bytes >= size_of(0) && bytes == size_of(((batch *)data)->count))
        return (batch *)data;
    free(data);
    return NULL;
}

void record_failure(case_result *result, const char *message)
{
    (void)snprintf(result->message, sizeof result->message, "%.*s", (int)strcspn(message, "\n"),
                   message);
    result->verdict = VERDICT_FAILED;
}

typedef struct supply {
    outcome **cases;
    size_t count, batch_size;
    atomic_size_t taken;
} supply;

typedef struct job {
    pthread_t thread;
    supply *shared;
    char program[PLATFORM_PATH_BYTES];
    char *path; /* Of its batch. */
    batch given;
    char death[64];
} job;

static job *create_job(arena *memory, const execution *how)
{
    job *made = ARENA_NEW(memory, job);
    (void)snprintf(made->given.device, sizeof made->given.device, "%s", how->device);
    made->given.timeout_seconds = how->timeout_seconds;
    made->path = arena_format(memory, "%s/weft-piglit-XXXXXX", platform_temporary_folder());
    platform_file file;
    int cause = platform_program_path(made->program);
    if (cause || (cause = platform_create(made->path, NULL, &file)) ||
        (cause = platform_close(file)))
        arena_fail(memory, WEFT_ERROR_DEVICE, "cannot prepare %s: %s", made->path, strerror(cause));
    return made;
}

static long long run_batch(job *j)
{
    long long status =
        batch_save(&j->given, j->path) ? EXIT_FAILURE : run_child(j->program, j->path);
    if (status == EXIT_TIMED_OUT)
        (void)snprintf(j->death, sizeof j->death, "it did not finish in time");
    else if (status < 0)
        (void)snprintf(j->death, sizeof j->death, "the process ended with signal %lld", -status);
    else
        (void)snprintf(j->death, sizeof j->death, "the process ended with status %#llx", status);
    return status;
}

void require_device(arena *memory, const execution *how)
{
    job *probe = create_job(memory, how);
    long long status = run_batch(probe);
    (void)platform_remove(probe->path);
    if (status == EXIT_NO_DEVICE)
        arena_fail(memory, WEFT_ERROR_NOT_FOUND, "there is no device %s", how->device);
    if (status)
        arena_fail(memory, WEFT_ERROR_DEVICE, "%s: %s", how->device, probe->death);
}

/* Gives a verdict to the first of the cases at least, and says to how many. A death after the last
 * case, such as a sanitizer's report of a leak, counts against the first. */
static size_t run_some(job *j, outcome *const *cases, size_t count)
{
    j->given.count = count;
    for (size_t i = 0; i < count; i++) {
        const test_case *test = cases[i]->test;
        task *given = &j->given.tasks[i];
        *given = (task){.number = test - test->file->cases.items,
                        .repair = cases[i]->repair,
                        .result = cases[i]->result};
        (void)snprintf(given->path, sizeof given->path, "%s", test->file->path);
    }
    long long status = run_batch(j);
    batch *returned = batch_load(j->path);
    size_t done = 0;
    for (; returned && done < count && returned->tasks[done].result.verdict != VERDICT_WAITING;
         done++)
        cases[done]->result = returned->tasks[done].result;
    free(returned);
    if (done < count)
        record_failure(&cases[done++]->result, j->death);
    else if (status)
        record_failure(&cases[0]->result, j->death);
    return done;
}

static void *work(void *data)
{
    job *j = data;
    supply *shared = j->shared;
    for (size_t at; (at = atomic_fetch_add(&shared->taken, shared->batch_size)) < shared->count;) {
        size_t end =
            at + shared->batch_size < shared->count ? at + shared->batch_size : shared->count;
        while (at < end)
            at += run_some(j, shared->cases + at, end - at);
    }
    return NULL;
}

void execute_cases(arena *memory, const execution *how, outcome *outcomes, size_t count)
{
    supply shared = {.cases = ARENA_ARRAY(memory, outcome *, count)};
    for (outcome *o = outcomes; o < outcomes + count; o++)
        if (o->result.verdict == VERDICT_WAITING)
            shared.cases[shared.count++] = o;
    size_t share = shared.count / how->jobs + 1;
    shared.batch_size = share < MAX_TASKS ? share : MAX_TASKS;

    job **jobs = ARENA_ARRAY(memory, job *, how->jobs);
    for (unsigned i = 0; i < how->jobs; i++) {
        jobs[i] = create_job(memory, how);
        jobs[i]->shared = &shared;
    }
    unsigned started = 1;
    while (started < how->jobs &&
           platform_start_thread(&jobs[started]->thread, work, jobs[started]))
        started++;
    work(jobs[0]);
    for (unsigned i = 0; i < how->jobs; i++) {
        if (i > 0 && i < started)
            pthread_join(jobs[i]->thread, NULL);
        (void)platform_remove(jobs[i]->path);
    }
}
