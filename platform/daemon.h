/* For a program that serves until its operator stops it. */
#ifndef PLATFORM_DAEMON_H
#define PLATFORM_DAEMON_H

#include "platform/system.h"

/* Call it before any thread starts. The operator's requests then wait to be taken. On POSIX systems
 * those are SIGHUP, SIGINT and SIGTERM; on Windows, Ctrl+Break, Ctrl+C and a closed console. */
int platform_prepare_daemon(void);

typedef enum platform_request {
    PLATFORM_NO_REQUEST,
    PLATFORM_RELOAD,
    PLATFORM_STOP
} platform_request;

#define PLATFORM_RELOAD_NAME PLATFORM_PICK("SIGHUP", "SIGHUP", "Ctrl+Break")
#define PLATFORM_STOP_NAME PLATFORM_PICK("SIGTERM", "SIGTERM", "Ctrl+C")

/* Waits for one for up to `seconds`, which is under 1. Only one thread may call it. */
platform_request platform_take_request(double seconds);

/* For the layer itself: how each system passes a request on. */
void platform_post_request(platform_request request);

/* Tells a service manager that waits for it. */
void platform_announce_ready(void);

/* Keeps the folder until this process ends. Gives EBUSY if another process has it. */
int platform_lock_folder(const char *path);

/* Returns once a file's contents would survive a power cut. */
int platform_flush_file(const char *path);

/* Whether the system's own error code says that a file could not grow. */
bool platform_means_full(int error);

/* Up to 256 bytes that are fit for a secret. */
int platform_random(void *to, size_t bytes);

#endif
