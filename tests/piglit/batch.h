/* A batch of cases, in a file that a parent writes and its child rewrites after each case. */
#ifndef TESTS_PIGLIT_BATCH_H
#define TESTS_PIGLIT_BATCH_H

#include "tests/piglit/execute.h"

#include "platform/paths.h"

enum { EXIT_NO_DEVICE = 40, EXIT_TIMED_OUT };

/* Enough that starting a process and its driver costs little beside them. */
enum { MAX_TASKS = 64 };

typedef struct task {
    char path[PLATFORM_PATH_BYTES];
    size_t number; /* In its file, from 0. */
    repair repair;
    case_result result;
} task;

/* With no tasks, the child only opens the device. */
typedef struct batch {
    char device[128];
    unsigned timeout_seconds;
    size_t count;
    task tasks[MAX_TASKS];
} batch;

/* Gives 0 or an errno value. */
int batch_save(const batch *saved, const char *path);

/* Only its `count` tasks are there. To be freed with free(), or NULL. */
batch *batch_load(const char *path);

void record_failure(case_result *result, const char *message);

/* Runs `program` with WORKER_OPTION and `path`. Gives its exit status, or the negated number of a
 * signal. Threads may call it at once. */
long long run_child(const char *program, const char *path);

#endif
