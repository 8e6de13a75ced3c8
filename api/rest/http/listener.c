#include "api/rest/http/listener.h"

#include <stdlib.h>
#include <string.h>

static bool resolve(const char *address, platform_address *found, fault *why)
{
    const char *colon = strrchr(address, ':');
    size_t digits = colon ? strspn(colon + 1, "0123456789") : 0;
    if (digits == 0 || colon == address || colon[1 + digits] || strtol(colon + 1, NULL, 10) > 65535)
        return FAIL(why, CAUSE_ARGUMENT, NULL,
                    "'%s' is not HOST:PORT, as 127.0.0.1:7470 and [::1]:7470 are", address);
    size_t brackets = address[0] == '[' && colon[-1] == ']';
    char *host = strndup(address + brackets, colon - address - 2 * brackets);
    TRY(MADE(host, why));
    const char *failure = platform_find_address(host, colon + 1, found);
    free(host);
    return !failure || FAIL(why, CAUSE_ARGUMENT, NULL, "cannot listen on %s: %s", address, failure);
}

bool listener_open(listener *self, const char *address, bool may_expose, fault *why)
{
    platform_address found;
    *self = (listener){0};
    TRY(resolve(address, &found, why));
    platform_is_address(found.host, &self->is_loopback);
    if (!self->is_loopback && !may_expose)
        return FAIL(why, CAUSE_ARGUMENT, NULL,
                    "other machines can reach %s, so give --tls-certificate and --tls-key, or else "
                    "--allow-plain-http",
                    address);
    const char *failure = platform_listen(&found, &self->socket);
    snprintf(self->address, sizeof self->address, strchr(found.host, ':') ? "[%s]:%s" : "%s:%s",
             found.host, found.port);
    return !failure ||
           FAIL(why, CAUSE_INTERNAL, NULL, "cannot listen on %s: %s", self->address, failure);
}
