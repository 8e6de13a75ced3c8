/* Each worker has a pair of sockets and a process group. */
#include "platform/workers.h"

#include "platform/clock.h"
#include "platform/posix/daemon_flavour.h"
#include "platform/posix/sockets.h"
#include "platform/threads.h"

#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>

enum { WORKER_SOCKET = 3, WORKER_NICENESS = 5, KILL_SECONDS = 5 };

struct platform_peer {
    int socket;
    pid_t id;
};

/* ---- Both sides ---- */

static bool is_ready(const platform_peer *peer, short events, double seconds)
{
    return sockets_wait(peer->socket, events, isinf(seconds) ? -1 : (int)(seconds * 1000));
}

static bool count_moved(ssize_t result, size_t *moved)
{
    if (result > 0)
        *moved += result;
    return result > 0 || (result < 0 && (errno == EAGAIN || errno == EINTR));
}

bool platform_send(platform_peer *to, const void *data, size_t bytes, double seconds, size_t *moved)
{
    return !is_ready(to, POLLOUT, seconds) ||
           count_moved(send(to->socket, data, bytes, MSG_NOSIGNAL), moved);
}

bool platform_receive(platform_peer *from, void *data, size_t bytes, double seconds, size_t *moved)
{
    return !is_ready(from, POLLIN, seconds) ||
           count_moved(recv(from->socket, data, bytes, 0), moved);
}

/* ---- The daemon's side ---- */

/* A group of its own keeps a terminal's interrupt from a worker, so that its job can finish. */
static int spawn(const char *name, int socket, pid_t *id)
{
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    sigset_t none;
    sigemptyset(&none);
    posix_spawn_file_actions_init(&files);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);
    int cause = posix_spawn_file_actions_adddup2(&files, socket, WORKER_SOCKET);
    for (int file = STDIN_FILENO; file <= STDOUT_FILENO && !cause; file++)
        cause = posix_spawn_file_actions_addopen(&files, file, "/dev/null", O_RDWR, 0);
    char *words[] = {(char *)name, PLATFORM_WORKER_FLAG, NULL};
    cause = cause ? cause : flavour_spawn_self(id, &files, &attributes, words);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return cause;
}

int platform_start_worker(const char *name, platform_peer **worker)
{
    int sockets[2];
    *worker = NULL;
    if (socketpair(AF_UNIX, SOCK_STREAM | NOT_INHERITED, 0, sockets) != 0)
        return errno;
    platform_peer *made = malloc(sizeof *made);
    int cause = made ? spawn(name, sockets[1], &made->id) : ENOMEM;
    close(sockets[1]);
    if (cause) {
        close(sockets[0]);
        free(made);
        return cause;
    }
    made->socket = sockets[0];
    fcntl(made->socket, F_SETFL, O_NONBLOCK);
    *worker = made;
    return 0;
}

bool platform_worker_is_waiting(const platform_peer *worker)
{
    return !is_ready(worker, POLLIN, 0);
}

uint64_t platform_worker_resident_bytes(const platform_peer *worker)
{
    return flavour_resident_bytes(worker->id);
}

/* Leaves it unreaped, so that its id cannot yet pass to another process. */
static bool wait_for_end(pid_t id, double seconds, siginfo_t *end)
{
    for (double deadline = platform_seconds() + seconds;; poll(NULL, 0, 1)) {
        end->si_pid = 0;
        if (waitid(P_PID, id, end, WEXITED | WNOHANG | WNOWAIT) != 0 || end->si_pid)
            return true;
        if (platform_seconds() >= deadline)
            return false;
    }
}

platform_ending platform_end_worker(platform_peer *worker, double seconds)
{
    platform_ending how = {"it is stuck in a driver"};
    siginfo_t end = {0};
    wait_for_end(worker->id, seconds, &end);
    kill(-worker->id, SIGKILL);
    close(worker->socket);
    bool has_ended = wait_for_end(worker->id, KILL_SECONDS, &end);
    if (has_ended && end.si_code == CLD_EXITED)
        snprintf(how.text, sizeof how.text, "exit status %d", end.si_status);
    else if (has_ended)
        snprintf(how.text, sizeof how.text, "%s", strsignal(end.si_status));
    waitpid(worker->id, NULL, WNOHANG);
    free(worker);
    return how;
}

/* ---- The worker's side ---- */

static void *end_with_daemon(void *unused)
{
    (void)unused;
    flavour_wait_for_hangup(WORKER_SOCKET);
    kill(-getpid(), SIGKILL);
    _exit(EXIT_FAILURE);
}

platform_peer *platform_become_worker(const char *name)
{
    static platform_peer parent = {.socket = WORKER_SOCKET};
    if (fcntl(WORKER_SOCKET, F_SETFD, FD_CLOEXEC) != 0)
        return NULL;
    flavour_prepare_worker(name);
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + WORKER_NICENESS);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    pthread_t watcher;
    bool is_watching = platform_start_thread(&watcher, end_with_daemon, NULL);
    return is_watching && pthread_detach(watcher) == 0 ? &parent : NULL;
}
