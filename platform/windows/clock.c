#include "platform/clock.h"

#include "platform/windows/win32.h"

uint64_t platform_nanoseconds(void)
{
    LARGE_INTEGER count, frequency;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&frequency);
    uint64_t ticks = (uint64_t)count.QuadPart, rate = (uint64_t)frequency.QuadPart;
    return ticks / rate * 1000000000 + ticks % rate * 1000000000 / rate;
}

double platform_seconds(void)
{
    return (double)platform_nanoseconds() * 1e-9;
}

double platform_time(void)
{
    FILETIME now;
    GetSystemTimePreciseAsFileTime(&now);
    return (double)win32_nanoseconds_since_1970(now) * 1e-9;
}
