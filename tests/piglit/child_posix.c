#include "tests/piglit/batch.h"

#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>

extern char **environ; /* NOLINT(readability-redundant-declaration): only some systems declare it */

/* The caller's thread may block signals, which must still reach the child. */
long long run_child(const char *program, const char *path)
{
    posix_spawnattr_t attributes;
    if (posix_spawnattr_init(&attributes) != 0)
        return EXIT_FAILURE;
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    char *words[] = {(char *)program, WORKER_OPTION, (char *)path, NULL};
    pid_t child;
    int cause = posix_spawn(&child, program, NULL, &attributes, words, environ), status;
    posix_spawnattr_destroy(&attributes);
    if (cause || waitpid(child, &status, 0) != child)
        return EXIT_FAILURE;
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}
