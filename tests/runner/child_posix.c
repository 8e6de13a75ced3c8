/* A test's process is a fork with no exec, which also works under qemu-user. */
#include "tests/runner/runner.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

long child_run(const runner_entry *test, const runner_entry *suite, unsigned seconds)
{
    pid_t child = fork();
    if (child == 0) {
        alarm(seconds);
        test_run(test, suite);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) != child) {
        perror("cannot run a test");
        return TEST_FAILED;
    }
    if (WIFEXITED(status))
        return WEXITSTATUS(status);
    return WTERMSIG(status) == SIGALRM ? TEST_TIMED_OUT : -WTERMSIG(status);
}
