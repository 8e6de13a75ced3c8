#include "platform/posix/daemon_flavour.h"

#include <fcntl.h>
#include <malloc.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

void flavour_prepare_daemon(void)
{
#ifdef __GLIBC__
    /* Left to itself, glibc raises this after each large body, and then keeps that memory. */
    mallopt(M_MMAP_THRESHOLD, 256 << 10);
    mallopt(M_ARENA_MAX, 4);
#endif
}

void flavour_prepare_worker(const char *name)
{
    prctl(PR_SET_NAME, name);
    FILE *score = fopen("/proc/self/oom_score_adj", "we");
    if (score) {
        fputs("1000", score);
        fclose(score);
    }
}

/* The link names the very file that is running, even after an upgrade has replaced it. */
int flavour_spawn_self(pid_t *id, posix_spawn_file_actions_t *files, posix_spawnattr_t *attributes,
                       char *const *words)
{
    return posix_spawn(id, "/proc/self/exe", files, attributes, words, environ);
}

uint64_t flavour_resident_bytes(pid_t id)
{
    char path[48], text[64] = "";
    snprintf(path, sizeof path, "/proc/%d/statm", id);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    const char *second = read(file, text, sizeof text - 1) > 0 ? strchr(text, ' ') : NULL;
    close(file);
    return second ? strtoull(second, NULL, 10) * (uint64_t)sysconf(_SC_PAGESIZE) : 0;
}

void flavour_wait_for_hangup(int socket)
{
    while (poll(&(struct pollfd){.fd = socket}, 1, -1) <= 0)
        continue;
}
