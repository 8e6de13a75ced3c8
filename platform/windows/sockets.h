/* The calls that POSIX spells in another way. */
#ifndef PLATFORM_WINDOWS_SOCKETS_H
#define PLATFORM_WINDOWS_SOCKETS_H

#include "platform/windows/win32.h"

#include <winsock2.h>
#include <ws2tcpip.h>

typedef SOCKET native_socket;

static inline int sockets_start(void)
{
    return WSAStartup(MAKEWORD(2, 2), &(WSADATA){0});
}

static inline native_socket sockets_open(int family)
{
    return WSASocketW(family, SOCK_STREAM, 0, NULL, 0,
                      WSA_FLAG_OVERLAPPED | WSA_FLAG_NO_HANDLE_INHERIT);
}

/* Otherwise another program could bind the same port, and receive the tokens. */
static inline bool sockets_prepare_listener(native_socket own)
{
    const BOOL yes = TRUE;
    return setsockopt(own, SOL_SOCKET, SO_EXCLUSIVEADDRUSE, (const char *)&yes, sizeof yes) == 0;
}

static inline bool sockets_wait(native_socket own, short events, int milliseconds)
{
    return WSAPoll(&(WSAPOLLFD){own, events, 0}, 1, milliseconds) > 0;
}

static inline void sockets_close(native_socket own)
{
    closesocket(own);
}

static inline const char *sockets_explain(void)
{
    int error = WSAGetLastError();
    return error == WSAEADDRINUSE ? "Address already in use" : win32_explain((DWORD)error);
}

static inline const char *sockets_explain_lookup(int error)
{
    return win32_explain((DWORD)error);
}

#endif
