/* Clocks. */
#ifndef PLATFORM_CLOCK_H
#define PLATFORM_CLOCK_H

#include "platform/system.h"

/* One clock that only goes forward, in two units. */
uint64_t platform_nanoseconds(void);
double platform_seconds(void);

/* Seconds since 1970. */
double platform_time(void);

#endif
