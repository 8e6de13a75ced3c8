#include "platform/clock.h"

#include <time.h>

static uint64_t read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* On macOS, CLOCK_MONOTONIC counts whole microseconds. */
uint64_t platform_nanoseconds(void)
{
    return read_clock(PLATFORM_PICK(CLOCK_MONOTONIC, CLOCK_UPTIME_RAW, ));
}

double platform_seconds(void)
{
    return (double)platform_nanoseconds() * 1e-9;
}

double platform_time(void)
{
    return (double)read_clock(CLOCK_REALTIME) * 1e-9;
}
