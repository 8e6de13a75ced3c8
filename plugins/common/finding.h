/* A finding is a value with its source, or the reason that there is none. Arithmetic on an unknown
 * one keeps the reason, so no failure can turn into a number. */
#ifndef WEFT_COMMON_FINDING_H
#define WEFT_COMMON_FINDING_H

#include "platform/system.h"

#include <weft/plugin.h>

#include <math.h>

typedef struct finding {
    double value;   /* NaN if it is not known. */
    bool is_absent; /* The source does not exist, as opposed to having failed. */
    char note[384];
} finding;

PLATFORM_PRINTF(2, 3) finding finding_known(double value, const char *source, ...);
#define finding_unknown(...) finding_known(NAN, __VA_ARGS__)

static inline bool finding_is_known(finding found)
{
    return !isnan(found.value);
}

/* The first that is known. Failing that, the first whose source exists. */
finding finding_or(finding first, finding second);

finding finding_times(finding found, double factor);
finding finding_over(finding found, double divisor);

/* Limits a share to the range from 0 to 1, which counters that are read apart can overstep. */
finding finding_share(finding found);

/* 1 if it is above zero, and otherwise 0. */
finding finding_flag(finding found);

/* A limit of zero means that none is set. */
finding finding_limit(finding found);

void finding_report(weft_sensor_sink *sink, weft_sensor sensor, finding found);

/* What is kept of a counter between samples. It starts as zeros. */
typedef struct rate {
    bool has_start, has_value;
    double count, basis, time, value;
} rate;

/* The growth of `count` over that of `basis`, since the last call that was long enough ago. `now`
 * is in seconds, and is the usual basis. */
finding finding_rate(rate *kept, finding count, double basis, double now);

#endif
