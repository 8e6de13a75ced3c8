/* Runs piglit's cases on a device, in child processes. */
#ifndef TESTS_PIGLIT_EXECUTE_H
#define TESTS_PIGLIT_EXECUTE_H

#include "tests/piglit/suite.h"

typedef enum verdict {
    VERDICT_NOT_CHOSEN,
    VERDICT_WAITING,
    VERDICT_PASSED,
    VERDICT_FAILED,
    VERDICT_REPAIRED /* It failed as written, and passed with its repair. */
} verdict;

/* A change to the launch of a case that has undefined behaviour as written. The kernel, the inputs
 * and the expected values stay the same. */
typedef enum repair {
    REPAIR_NONE,
    REPAIR_LONGER_BUFFERS,
    REPAIR_GROUPS_OF_ONE,
    REPAIR_COUNT
} repair;

typedef struct case_result {
    verdict verdict;
    size_t unjudged;   /* Elements. */
    char message[512]; /* What went wrong. */
} case_result;

typedef struct outcome {
    const test_case *test;
    repair repair; /* To try if it fails. */
    case_result result;
} outcome;

typedef struct execution {
    const char *device;
    unsigned jobs;
    unsigned timeout_seconds; /* For one case. */
} execution;

/* Fails with WEFT_ERROR_NOT_FOUND if the device is not there. Starts no driver in this process. */
void require_device(arena *memory, const execution *how);

/* Gives a verdict to each outcome that is waiting. */
void execute_cases(arena *memory, const execution *how, outcome *outcomes, size_t count);

/* A child is this program again, given this option and a file. The result is its exit status. */
#define WORKER_OPTION "--worker"
int work_on_batch(const char *path);

#endif
