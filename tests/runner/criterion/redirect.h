/* Tests of what goes to standard output. */
#ifndef TESTS_RUNNER_CRITERION_REDIRECT_H
#define TESTS_RUNNER_CRITERION_REDIRECT_H

#include <criterion/criterion.h>

void cr_redirect_stdout(void);

/* The start of what has been written since then. */
const char *runner_read_output(void);

#define cr_assert_stdout_eq_str(text) cr_assert_str_eq(runner_read_output(), text)

#endif
