/* A worker is this same program, started again, with a stream of bytes to the daemon that started
 * it. It keeps standard error, and the operator's requests do not reach it. */
#ifndef PLATFORM_WORKERS_H
#define PLATFORM_WORKERS_H

#include "platform/system.h"

/* A worker's only argument. */
#define PLATFORM_WORKER_FLAG "--worker"

/* A worker as the daemon has it, or the daemon as a worker has it. */
typedef struct platform_peer platform_peer;

/* Each moves what it can of `bytes`, waiting up to `seconds` (which may be infinite) for the first,
 * and adds that to `*moved`. Is false if the peer has gone. */
bool platform_send(platform_peer *to, const void *data, size_t bytes, double seconds,
                   size_t *moved);
bool platform_receive(platform_peer *from, void *data, size_t bytes, double seconds, size_t *moved);

/* `name` is the program's, for lists of processes. */
int platform_start_worker(const char *name, platform_peer **worker);

/* Whether a worker that has nothing to say is still there. */
bool platform_worker_is_waiting(const platform_peer *worker);

uint64_t platform_worker_resident_bytes(const platform_peer *worker);

typedef struct platform_ending {
    char text[64]; /* As in "Segmentation fault" or "exit status 1". */
} platform_ending;

/* Gives it `seconds` to end by itself, kills it with all that it started, and frees it. */
platform_ending platform_end_worker(platform_peer *worker, double seconds);

/* Called in a worker, and gives NULL in any other process. From then on it ends whenever the daemon
 * does, whatever it is doing, and it yields to the daemon when the machine is busy. */
platform_peer *platform_become_worker(const char *name);

#endif
