/* The calls that Winsock spells in another way. */
#ifndef PLATFORM_POSIX_SOCKETS_H
#define PLATFORM_POSIX_SOCKETS_H

#include "platform/system.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netdb.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* On macOS, flavour_spawn_self() sees to it. */
enum { NOT_INHERITED = PLATFORM_PICK(SOCK_CLOEXEC, 0, ) };

typedef int native_socket;

static inline int sockets_start(void)
{
    return 0;
}

static inline native_socket sockets_open(int family)
{
    return socket(family, SOCK_STREAM | NOT_INHERITED, 0);
}

/* A restart need not wait for old connections to time out. */
static inline bool sockets_prepare_listener(native_socket own)
{
    return setsockopt(own, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0;
}

static inline bool sockets_wait(native_socket own, short events, int milliseconds)
{
    return poll(&(struct pollfd){own, events, 0}, 1, milliseconds) > 0;
}

static inline void sockets_close(native_socket own)
{
    close(own);
}

static inline const char *sockets_explain(void)
{
    return strerror(errno);
}

static inline const char *sockets_explain_lookup(int error)
{
    return gai_strerror(error);
}

#endif
