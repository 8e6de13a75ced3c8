/* Another site can point a name of its own at this machine, so a name must be known. It cannot do
 * that with a bare address. The port is not checked, because tunnels change it. */
#include "api/rest/http/guard.h"

#include "api/rest/base/members.h"

#include <strings.h>

typedef struct host_name {
    char text[256];
} host_name;

/* Leaves out the port and an address's brackets. Is empty unless `authority` is well formed. */
static host_name name_of(const char *authority)
{
    host_name name = {""};
    size_t bracket = *authority == '[', length = strcspn(authority + bracket, bracket ? "]" : ":");
    const char *rest = authority + bracket + length;
    if (bracket && *rest++ != ']')
        return name;
    if (*rest == ':')
        rest += 1 + strspn(rest + 1, "0123456789");
    if (!*rest && length < sizeof name.text)
        memcpy(name.text, authority + bracket, length);
    return name;
}

static bool is_listed(const service *running, const char *name)
{
    FOR_EACH_ITEM (allowed, running->settings->allowed_hosts)
        if (strcasecmp(json_string_value(allowed), name) == 0)
            return true;
    return false;
}

static bool is_own(const service *running, const listener *where, const char *name)
{
    bool is_loopback;
    if (platform_is_address(name, &is_loopback))
        return is_loopback || !where->is_loopback;
    return strcasecmp(name, "localhost") == 0 ||
           (!where->is_loopback && *name && strcasecmp(name, running->host) == 0);
}

bool guard_check(const service *running, const listener *where, const char *host,
                 const char *origin, fault *why)
{
    if (!host)
        return FAIL(why, CAUSE_MALFORMED, "Host", "the request has no Host header");
    host_name name = name_of(host);
    if (!is_own(running, where, name.text) && !is_listed(running, name.text))
        return FAIL(why, CAUSE_FORBIDDEN, "Host",
                    "the host '%s' is not allowed; if it is this daemon's, give --allow-host",
                    host);
    if (!origin)
        return true;
    const char *authority = strstr(origin, "://");
    return (authority && (strcasecmp(authority + 3, host) == 0 ||
                          is_listed(running, name_of(authority + 3).text))) ||
           FAIL(why, CAUSE_FORBIDDEN, "Origin",
                "pages from '%s' may not use this daemon; for a proxy, give --allow-host", origin);
}
