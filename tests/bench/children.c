/* Starts contenders' processes, and waits for them. */
#include "contenders.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

pid_t fork_for(const contender *who)
{
    (void)fflush(stdout);
    pid_t child = fork();
    if (child < 0)
        err(1, "cannot start a process");
    if (child == 0 && who->driver_file) {
        unsetenv("OCL_ICD_FILENAMES");
        setenv("OCL_ICD_VENDORS", who->driver_file, 1);
    }
    return child;
}

bool await_child(pid_t child, struct rusage *usage)
{
    int status;
    return wait4(child, &status, 0, usage) == child && status == 0;
}
