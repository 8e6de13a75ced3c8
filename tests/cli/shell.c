/* Criterion gives each test its own process, so each may have its own folder. */
#include "tests/cli/shell.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TEXT_BYTES = 16384 };

static char folder[] = TEST_BUILD_DIR "/tests/scratch-XXXXXX";

void enter_scratch_folder(void)
{
    cr_assert(mkdtemp(folder) && chdir(folder) == 0);
    setenv("SOURCE", TEST_SOURCE_DIR, 1);
    setenv("BUILD", TEST_BUILD_DIR, 1);
    setenv("WEFT_CACHE_DIR", TEST_BUILD_DIR "/test-cache", 0);
    setenv("WEFT_DEVICE", TEST_DEVICE, 0);
    cr_assert_eq(
        system(
            "mkdir work && cd work && ln -s \"$SOURCE\"/examples/*.cl \"$SOURCE\"/examples/*.json "
            "\"$SOURCE\"/tests/cli/*.cl \"$SOURCE/tests/cli/data\" ."),
        0);
}

void leave_scratch_folder(void)
{
    cr_expect_eq(system("rm -rf work output errors"), 0);
    cr_expect_eq(rmdir(folder), 0);
}

static void read_text(const char *path, char text[TEXT_BYTES])
{
    FILE *file = fopen(path, "r");
    cr_assert_not_null(file);
    text[fread(text, 1, TEXT_BYTES - 1, file)] = '\0';
    fclose(file);
}

void expect_command(const char *command, int status, const char *output, const char *errors)
{
    static char script[TEXT_BYTES];
    static char actual_output[TEXT_BYTES];
    static char actual_errors[TEXT_BYTES];
    snprintf(
        script, sizeof script,
        "weft() { \"$BUILD/" BY_SYSTEM(
            "weft", "tests/windows/weft") "\" \"$@\"; }; (cd work && { %s\n}) >output 2>errors",
        command);
    int result = system(script);
    read_text("output", actual_output);
    read_text("errors", actual_errors);
    cr_expect(WIFEXITED(result) && WEXITSTATUS(result) == status &&
                  fnmatch(output, actual_output, 0) == 0 && fnmatch(errors, actual_errors, 0) == 0,
              "%s\nstatus %d, expected %d\noutput:\n%s\nexpected:\n%s\nerrors:\n%s\nexpected:\n%s",
              command, WEXITSTATUS(result), status, actual_output, output, actual_errors, errors);
}

json_t *command_json(const char *command)
{
    expect_command(command, 0, "{*}\n", "");
    json_t *document = json_load_file("output", JSON_REJECT_DUPLICATES, NULL);
    cr_assert_not_null(document, "%s", command);
    return document;
}
