#include "platform/posix/daemon_flavour.h"

#include "platform/program.h"

#include <crt_externs.h>
#include <libproc.h>
#include <stdlib.h>
#include <sys/event.h>
#include <unistd.h>

void flavour_prepare_daemon(void)
{
}

void flavour_prepare_worker(const char *name)
{
    setprogname(name);
}

/* A socket here cannot be made close-on-exec at once, so the child closes all that is not named. */
int flavour_spawn_self(pid_t *id, posix_spawn_file_actions_t *files, posix_spawnattr_t *attributes,
                       char *const *words)
{
    short flags = 0;
    posix_spawnattr_getflags(attributes, &flags);
    posix_spawnattr_setflags(attributes, flags | POSIX_SPAWN_CLOEXEC_DEFAULT);
    char path[PLATFORM_PATH_BYTES];
    int cause = platform_program_path(path);
    cause = cause ? cause : posix_spawn_file_actions_addinherit_np(files, STDERR_FILENO);
    return cause ? cause : posix_spawn(id, path, files, attributes, words, *_NSGetEnviron());
}

uint64_t flavour_resident_bytes(pid_t id)
{
    struct proc_taskinfo task;
    return proc_pidinfo(id, PROC_PIDTASKINFO, 0, &task, sizeof task) == (int)sizeof task
               ? task.pti_resident_size
               : 0;
}

/* poll() here cannot wait for the end alone. */
void flavour_wait_for_hangup(int socket)
{
    int queue = kqueue();
    struct kevent wanted, seen = {0};
    EV_SET(&wanted, socket, EVFILT_READ, EV_ADD | EV_CLEAR, 0, 0, NULL);
    kevent(queue, &wanted, 1, NULL, 0, NULL);
    while (!(seen.flags & EV_EOF))
        kevent(queue, NULL, 0, &seen, 1, NULL);
}
