/* Runs piglit's cases on a device, each file in a child process. */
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

typedef struct outcome {
    const test_case *test;
    repair repair; /* To try if it fails. */
    verdict verdict;
    size_t unjudged;   /* Elements. */
    char message[512]; /* What went wrong. */
} outcome;

typedef struct execution {
    const char *device;
    unsigned jobs;
    unsigned timeout_seconds; /* For one case. */
} execution;

/* Zeroed outcomes that child processes can write. They last as long as the process. */
outcome *create_outcomes(arena *memory, size_t count);

/* Fails with WEFT_ERROR_NOT_FOUND if the device is not there. Starts no driver in this process. */
void require_device(arena *memory, const execution *how);

/* Gives a verdict to each outcome that is waiting. All the cases of a file are there, in a row. */
void execute_cases(arena *memory, const execution *how, outcome *outcomes, size_t count);

#endif
