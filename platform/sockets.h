/* Listening for TCP. A function that returns text gives NULL, or else the system's words for a
 * failure, which last until the thread's next call. */
#ifndef PLATFORM_SOCKETS_H
#define PLATFORM_SOCKETS_H

#include "platform/system.h"

typedef intptr_t platform_socket;

/* Both are numbers. */
typedef struct platform_address {
    char host[64], port[8];
} platform_address;

/* The first address of a host's name or number. */
const char *platform_find_address(const char *host, const char *port, platform_address *found);

/* No other socket can then take the address. Port 0 is any, and is replaced with the one it got. */
const char *platform_listen(platform_address *address, platform_socket *made);

/* Whether the text is an IPv4 or IPv6 address, and if so, whether a loopback one. */
bool platform_is_address(const char *host, bool *is_loopback);

/* Discards what the peer still sends. Closing with bytes unread would reset the connection, and the
 * peer could lose the answer. */
void platform_linger(platform_socket socket, double seconds);

#endif
