/* A test for each way to end. outcomes.sh checks what the runner makes of them. */
#include <criterion/criterion.h>

#include <pthread.h>
#include <unistd.h>

static void announce_end(void)
{
    fputs("fini\n", stderr);
}

TestSuite(ends, .fini = announce_end);

Test(ends, assertion)
{
    cr_assert_eq(1, 2, "the number %d", 7);
    fputs("unreachable\n", stderr);
}

Test(ends, crash)
{
    abort();
}

Test(ends, exit)
{
    exit(EXIT_SUCCESS);
}

Test(ends, expectation)
{
    cr_expect_str_eq(NULL, NULL);
    fputs("went on\n", stderr);
}

Test(ends, hang, .timeout = 0.01)
{
    sleep(600);
}

Test(ends, pass)
{
    cr_assert_float_eq(1, 1.25, 0.5);
}

Test(ends, skip)
{
    cr_skip_test("for %s", "a reason");
}

static void *fail(void *unused)
{
    cr_assert_not_null(unused);
    return NULL;
}

Test(ends, thread)
{
    pthread_t thread;
    pthread_create(&thread, NULL, fail, NULL);
    pthread_join(thread, NULL);
}
