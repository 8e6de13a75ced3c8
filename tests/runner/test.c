/* The inside of a test's process: its fixtures, its failures and its end. */
#include "tests/runner/runner.h"

#include <criterion/redirect.h>

#include <stdarg.h>
#include <stdatomic.h>
#include <unistd.h>

static const runner_entry *current;
static atomic_bool has_failed, is_skipped;
static FILE *output;

/* Each is set once its init has returned, and only for the thread that runs the test. */
static _Thread_local void (*test_fini)(void), (*suite_fini)(void);
static _Thread_local bool is_test_thread;

static void end_line(const char *format, va_list values)
{
    vfprintf(stderr, format, values);
    fputc('\n', stderr);
}

void runner_fail(const char *file, int line, const char *condition, const char *format, ...)
{
    has_failed = true;
    fprintf(stderr, "[----] %s:%d: failed: %s", file, line, *format ? "" : condition);
    va_list values;
    va_start(values, format);
    end_line(format, values);
    va_end(values);
}

void runner_skip(const char *format, ...)
{
    is_skipped = true;
    fprintf(stderr, "[SKIP] %s::%s: ", current->suite, current->name);
    va_list values;
    va_start(values, format);
    end_line(format, values);
    va_end(values);
    runner_end_test();
}

/* An assertion that fails in a fini comes back to runner_end_test(). */
static void call_once(void (**slot)(void))
{
    void (*function)(void) = *slot;
    *slot = NULL;
    if (function)
        function();
}

void runner_end_test(void)
{
    call_once(&test_fini);
    call_once(&suite_fini);
    int status = has_failed ? TEST_FAILED : is_skipped ? TEST_SKIPPED : TEST_PASSED;
    fflush(NULL);
    if (!is_test_thread)
        _Exit(status);
    exit(status);
}

void test_run(const runner_entry *test, const runner_entry *suite)
{
    current = test;
    is_test_thread = true;
    if (suite->init)
        suite->init();
    suite_fini = suite->fini;
    if (test->init)
        test->init();
    test_fini = test->fini;
    test->body();
    runner_end_test();
}

int runner_compare_texts(const char *left, const char *right)
{
    return left && right ? strcmp(left, right) != 0 : -1;
}

bool runner_are_close(double left, double right, double distance)
{
    return left - right <= distance && right - left <= distance;
}

void cr_redirect_stdout(void)
{
    fflush(stdout);
    output = tmpfile();
    cr_assert(output && dup2(fileno(output), STDOUT_FILENO) >= 0);
}

const char *runner_read_output(void)
{
    static char text[4096];
    fflush(stdout);
    rewind(output);
    text[fread(text, 1, sizeof text - 1, output)] = '\0';
    return text;
}
