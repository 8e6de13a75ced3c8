/* The operator's requests, on their way to the thread that acts on them. */
#include "platform/daemon.h"

#include "platform/threads.h"

static atomic_uint posted, stops;
static atomic_bool wants_reload;

void platform_post_request(platform_request request)
{
    if (request == PLATFORM_STOP)
        stops++;
    else
        wants_reload = true;
    posted++;
    platform_wake(&posted, 1);
}

platform_request platform_take_request(double seconds)
{
    unsigned seen = posted;
    if (!stops && !wants_reload)
        platform_sleep(&posted, seen, (uint32_t)(seconds * 1e9));
    if (stops) {
        stops--;
        return PLATFORM_STOP;
    }
    return atomic_exchange(&wants_reload, false) ? PLATFORM_RELOAD : PLATFORM_NO_REQUEST;
}
