/* Runs piglit's cases on a device, each file in a child process. */
#ifndef TESTS_PIGLIT_EXECUTE_H
#define TESTS_PIGLIT_EXECUTE_H

#include "tests/piglit/suite.h"

typedef enum verdict {
    VERDICT_NOT_CHOSEN,
    VERDICT_WAITING,
    VERDICT_PASSED,
    VERDICT_FAILED
} verdict;

typedef struct outcome {
    const test_case *test;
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

/* Gives a verdict to each outcome that is waiting. The cases of one file must be adjacent. */
void execute_cases(arena *memory, const execution *how, outcome *outcomes, size_t count);

#endif
