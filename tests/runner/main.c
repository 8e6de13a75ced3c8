/* Runs a program's tests one after another, in the order of their names, and reports in Criterion's
 * words. docs/testing.md has the options. */
#include "tests/runner/runner.h"

#include <fnmatch.h>

enum { USUAL_SECONDS = 300, EXIT_WRONG_CALL = 2 };

static runner_entry *tests, *suites;

static bool comes_before(const runner_entry *left, const runner_entry *right)
{
    int order = strcmp(left->suite, right->suite);
    return order < 0 || (order == 0 && left->name && strcmp(left->name, right->name) < 0);
}

void runner_add(runner_entry *entry)
{
    runner_entry **place = entry->body ? &tests : &suites;
    while (*place && comes_before(*place, entry))
        place = &(*place)->next;
    entry->next = *place;
    *place = entry;
}

static const runner_entry *find_suite(const runner_entry *test)
{
    static const runner_entry undeclared;
    for (const runner_entry *suite = suites; suite; suite = suite->next)
        if (strcmp(suite->suite, test->suite) == 0)
            return suite;
    return &undeclared;
}

/* The first test from there on whose SUITE/NAME matches. */
static const runner_entry *find_test(const runner_entry *from, const char *pattern)
{
    for (; from; from = from->next) {
        char name[256];
        snprintf(name, sizeof name, "%s/%s", from->suite, from->name);
        if (fnmatch(pattern, name, 0) == 0)
            break;
    }
    return from;
}

static unsigned time_limit(const runner_entry *test, const runner_entry *suite)
{
    const char *slowdown = getenv("TEST_SLOWDOWN");
    double seconds = test->timeout ? test->timeout : suite->timeout;
    return 1 + (unsigned)((seconds ? seconds : USUAL_SECONDS) *
                          (slowdown ? strtod(slowdown, NULL) : 1));
}

static long run_and_report(const runner_entry *test)
{
    const runner_entry *suite = find_suite(test);
    long status = child_run(test, suite, time_limit(test, suite));
    if (status == TEST_SKIPPED)
        return status;
    fprintf(stderr, "[%s] %s::%s", status == TEST_PASSED ? "PASS" : "FAIL", test->suite,
            test->name);
    if (status == TEST_TIMED_OUT)
        fputs(": it timed out", stderr);
    else if (status != TEST_PASSED && status != TEST_FAILED)
        fprintf(stderr, ": it crashed, with status %ld (%#lx)", status, status);
    fputc('\n', stderr);
    return status;
}

static int run_all(const char *pattern)
{
    int passed = 0, failed = 0, crashed = 0;
    for (const runner_entry *test = tests; (test = find_test(test, pattern)); test = test->next) {
        fflush(NULL);
        long status = run_and_report(test);
        passed += status == TEST_PASSED;
        failed += status != TEST_PASSED && status != TEST_SKIPPED;
        crashed += status < TEST_PASSED || status > TEST_TIMED_OUT;
    }
    fprintf(stderr, "[====] Synthesis: Tested: %d | Passing: %d | Failing: %d | Crashing: %d\n",
            passed + failed, passed, failed, crashed);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

int main(int count, char **words)
{
    bool is_in_process = count == 3 && strcmp(words[1], IN_PROCESS_FLAG) == 0;
    if (count != 1 && !is_in_process && (count != 3 || strcmp(words[1], "--filter") != 0)) {
        fputs("The options are --filter SUITE/NAME and " IN_PROCESS_FLAG " SUITE/NAME\n", stderr);
        return EXIT_WRONG_CALL;
    }
    const char *pattern = count == 3 ? words[2] : "*";
    const runner_entry *first = find_test(tests, pattern);
    if (!first) {
        fprintf(stderr, "No test matches %s\n", pattern);
        return EXIT_WRONG_CALL;
    }
    if (is_in_process)
        test_run(first, find_suite(first));
    return run_all(pattern);
}
