/* Keeps other sites' pages from using a browser to reach the daemon. */
#ifndef API_REST_HTTP_GUARD_H
#define API_REST_HTTP_GUARD_H

#include "api/rest/http/listener.h"
#include "api/rest/service.h"

/* Takes the two headers, either of which may be NULL. */
bool guard_check(const service *running, const listener *where, const char *host,
                 const char *origin, fault *why);

#endif
