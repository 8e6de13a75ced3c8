#include "platform/daemon.h"

#include "platform/environment.h"
#include "platform/posix/daemon_flavour.h"
#include "platform/posix/sockets.h"
#include "platform/threads.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/un.h>

static sigset_t operator_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGHUP);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    return signals;
}

static void *pass_signals_on(void *unused)
{
    sigset_t signals = operator_signals();
    for (int caught; sigwait(&signals, &caught) == 0;)
        platform_post_request(caught == SIGHUP ? PLATFORM_RELOAD : PLATFORM_STOP);
    return unused;
}

int platform_prepare_daemon(void)
{
    sigset_t signals = operator_signals();
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    /* If the parent ignored it, workers would be reaped before they could be asked how they ended.
     */
    signal(SIGCHLD, SIG_DFL);
    umask(077);
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = PLATFORM_PICK(files.rlim_max, OPEN_MAX, );
        setrlimit(RLIMIT_NOFILE, &files);
    }
    flavour_prepare_daemon();
    pthread_t waiter;
    return platform_start_thread(&waiter, pass_signals_on, NULL) ? pthread_detach(waiter) : EAGAIN;
}

/* systemd's protocol is one datagram. A name that starts with '@' is an abstract one. */
void platform_announce_ready(void)
{
    static const char message[] = "READY=1";
    const char *path = platform_variable("NOTIFY_SOCKET");
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    size_t length = path ? strlen(path) : 0;
    if (!length || length >= sizeof address.sun_path)
        return;
    int line = socket(AF_UNIX, SOCK_DGRAM | NOT_INHERITED, 0);
    if (line < 0)
        return;
    memcpy(address.sun_path, path, length);
    if (*path == '@')
        address.sun_path[0] = '\0';
    (void)sendto(line, message, strlen(message), 0, (const struct sockaddr *)&address,
                 offsetof(struct sockaddr_un, sun_path) + length);
    close(line);
}

/* It stays open for good, since closing it would end the lock. */
int platform_lock_folder(const char *path)
{
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0 && flock(folder, LOCK_EX | LOCK_NB) == 0)
        return 0;
    int cause = errno == EWOULDBLOCK ? EBUSY : errno;
    if (folder >= 0)
        close(folder);
    return cause;
}

int platform_flush_file(const char *path)
{
    int file = open(path, O_WRONLY | O_CLOEXEC);
    if (file < 0)
        return errno;
    int cause = fsync(file) == 0 ? 0 : errno;
    close(file);
    return cause;
}

bool platform_means_full(int error)
{
    return error == ENOSPC || error == EDQUOT || error == EFBIG;
}

int platform_random(void *to, size_t bytes)
{
    return getentropy(to, bytes) == 0 ? 0 : errno;
}
