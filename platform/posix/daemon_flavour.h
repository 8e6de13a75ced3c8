/* What daemon.c and workers.c need from daemon_linux.c or daemon_macos.c. */
#ifndef PLATFORM_POSIX_DAEMON_FLAVOUR_H
#define PLATFORM_POSIX_DAEMON_FLAVOUR_H

#include "platform/system.h"

#include <spawn.h>

void flavour_prepare_daemon(void);
void flavour_prepare_worker(const char *name);

/* As posix_spawn() of this very program. Of its other files, the child gets standard error alone.
 */
int flavour_spawn_self(pid_t *id, posix_spawn_file_actions_t *files, posix_spawnattr_t *attributes,
                       char *const *words);

uint64_t flavour_resident_bytes(pid_t id);

/* Returns once the other end is closed, whatever is unread. */
void flavour_wait_for_hangup(int socket);

#endif
