/* Runs the built weft program as a user would: from a shell, in a fresh folder. */
#ifndef TESTS_CLI_SHELL_H
#define TESTS_CLI_SHELL_H

#include "tests/system.h"

#include <jansson.h>

/* Ends a command: saves a buffer as CSV, and prints only that. */
#define SHOW(name) " --out " name "=shown.csv >/dev/null && cat shown.csv"

/* For a suite's .init and .fini. The folder has the examples, the tests' kernels and data/. */
void enter_scratch_folder(void);
void leave_scratch_folder(void);

/* Runs a shell command, in which `weft` is the built program. `output` and `errors` are patterns
 * for fnmatch(), which all of standard output and standard error must match. */
void expect_command(const char *command, int status, const char *output, const char *errors);

/* Runs a command that must succeed and print one JSON document. */
json_t *command_json(const char *command);

#endif
