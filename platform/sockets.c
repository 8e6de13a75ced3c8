/* Winsock follows POSIX but for the few things in each system's sockets.h. */
#include "platform/sockets.h"

#include "platform/clock.h"

#include PLATFORM_PICK("platform/posix/sockets.h", "platform/posix/sockets.h", "platform/windows/sockets.h")

static const char *look_up(const char *host, const char *port, struct addrinfo **found)
{
    struct addrinfo hints = {.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    int error = sockets_start();
    error = error ? error : getaddrinfo(host, port, &hints, found);
    return error ? sockets_explain_lookup(error) : NULL;
}

static void spell(const struct sockaddr *address, socklen_t bytes, platform_address *spelled)
{
    *spelled = (platform_address){0};
    getnameinfo(address, bytes, spelled->host, sizeof spelled->host, spelled->port,
                sizeof spelled->port, NI_NUMERICHOST | NI_NUMERICSERV);
}

const char *platform_find_address(const char *host, const char *port, platform_address *found)
{
    struct addrinfo *first = NULL;
    const char *failure = look_up(host, port, &first);
    if (!first)
        return failure;
    spell(first->ai_addr, (socklen_t)first->ai_addrlen, found);
    freeaddrinfo(first);
    return NULL;
}

const char *platform_listen(platform_address *address, platform_socket *made)
{
    struct addrinfo *first = NULL;
    const char *failure = look_up(address->host, address->port, &first);
    if (!first)
        return failure;
    struct sockaddr_storage bound;
    socklen_t bytes = sizeof bound;
    native_socket own = sockets_open(first->ai_family);
    *made = (platform_socket)own;
    if (*made >= 0 && sockets_prepare_listener(own) &&
        bind(own, first->ai_addr, (socklen_t)first->ai_addrlen) == 0 &&
        listen(own, SOMAXCONN) == 0 && getsockname(own, (struct sockaddr *)&bound, &bytes) == 0)
        spell((struct sockaddr *)&bound, bytes, address);
    else
        failure = sockets_explain();
    if (failure && *made >= 0)
        sockets_close(own);
    freeaddrinfo(first);
    return failure;
}

bool platform_is_address(const char *host, bool *is_loopback)
{
    struct in_addr four;
    struct in6_addr six;
    if (inet_pton(AF_INET, host, &four) == 1)
        *is_loopback = ntohl(four.s_addr) >> 24 == 127;
    else if (inet_pton(AF_INET6, host, &six) == 1)
        *is_loopback = IN6_IS_ADDR_LOOPBACK(&six);
    else
        return false;
    return true;
}

void platform_linger(platform_socket socket, double seconds)
{
    char discarded[65536];
    for (double end = platform_seconds() + seconds, left; (left = end - platform_seconds()) > 0;)
        if (!sockets_wait((native_socket)socket, POLLIN, (int)(left * 1000)) ||
            recv((native_socket)socket, discarded, sizeof discarded, 0) <= 0)
            return;
}
