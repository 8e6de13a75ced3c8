#include "platform/threads.h"

#include <signal.h>

bool platform_start_thread(pthread_t *thread, void *(*work)(void *data), void *data)
{
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    pthread_attr_setstacksize(&attributes, PLATFORM_STACK_BYTES);

    /* A thread inherits its creator's mask. Faults stay unblocked, or a bad access would kill the
     * process without running its crash handler. */
    sigset_t blocked, saved;
    sigfillset(&blocked);
    static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE};
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &saved);
    bool started = pthread_create(thread, &attributes, work, data) == 0;
    pthread_sigmask(SIG_SETMASK, &saved, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}
