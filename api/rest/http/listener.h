/* A socket that waits for clients. */
#ifndef API_REST_HTTP_LISTENER_H
#define API_REST_HTTP_LISTENER_H

#include "api/rest/base/fault.h"
#include "platform/sockets.h"

typedef struct listener {
    platform_socket socket;
    bool is_loopback;
    char address[80]; /* "127.0.0.1:7470" or "[::1]:7470", with the port that it got. */
} listener;

/* `address` is HOST:PORT, where port 0 is any. Unless `may_expose`, it must be loopback. */
bool listener_open(listener *self, const char *address, bool may_expose, fault *why);

#endif
