/* What the parts of the runner ask of each other. */
#ifndef TESTS_RUNNER_RUNNER_H
#define TESTS_RUNNER_RUNNER_H

#include <criterion/criterion.h>

/* The exit statuses of a test's process. None is 0, so a stray exit() cannot pass a test. */
enum { TEST_PASSED = 40, TEST_FAILED, TEST_SKIPPED, TEST_TIMED_OUT };

/* Followed by SUITE/NAME, it makes the program run that test in its own process. */
#define IN_PROCESS_FLAG "--in-process"

/* Runs a test in this process, and exits with its status. */
_Noreturn void test_run(const runner_entry *test, const runner_entry *suite);

/* Runs it in a new process, and gives its exit status, or the negated number of a signal. */
long child_run(const runner_entry *test, const runner_entry *suite, unsigned seconds);

#endif
