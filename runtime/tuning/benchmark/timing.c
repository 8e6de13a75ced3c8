/* Samples and their statistics. */
#include "tuning/benchmark/timing.h"

#include "core/error.h"
#include "platform/clock.h"

#include <math.h>

/* A run this long does not depend on what the one before left in the caches. */
#define LONG_RUN_SECONDS 0.02
/* What a run that the clock cannot see is taken to last. */
#define LEAST_SECONDS 1e-9

static weft_status time_batch(contender *timed, uint64_t runs, double *each)
{
    double began = platform_seconds();
    for (uint64_t run = 0; run < runs; run++)
        TRY(timed->run(timed->data));
    double seconds = platform_seconds() - began;
    timed->spent += seconds;
    *each = fmax(seconds / (double)runs, LEAST_SECONDS);
    timed->fastest = timed->fastest ? fmin(timed->fastest, *each) : *each;
    return WEFT_OK;
}

static void add_sample(contender *timed, double seconds)
{
    uint32_t place = timed->count++;
    for (; place > 0 && timed->samples[place - 1] > seconds; place--)
        timed->samples[place] = timed->samples[place - 1];
    timed->samples[place] = seconds;
}

/* The first run brings back the data and the threads that other contenders drove out. */
static weft_status take_sample(contender *timed, double sample_seconds)
{
    double each;
    TRY(time_batch(timed, 1, &each));
    if (timed->fastest < LONG_RUN_SECONDS)
        TRY(time_batch(timed, (uint64_t)(sample_seconds / timed->fastest) + 1, &each));
    add_sample(timed, each);
    return WEFT_OK;
}

weft_status timing_race(contender *contenders, size_t count, const effort *wanted,
                        timed_function *between, void *between_data)
{
    for (bool goes_on = true; goes_on;) {
        goes_on = false;
        for (contender *timed = contenders; timed < contenders + count; timed++) {
            if (timed->count >= (timed->spent < wanted->seconds ? wanted->most : wanted->least))
                continue;
            TRY(between(between_data));
            TRY(take_sample(timed, wanted->sample_seconds));
            goes_on = true;
        }
    }
    return WEFT_OK;
}

static double quantile(const contender *timed, double share)
{
    double place = share * (timed->count - 1);
    double below = timed->samples[(size_t)place], above = timed->samples[(size_t)ceil(place)];
    return below + (above - below) * (place - floor(place));
}

double timing_median(const contender *timed)
{
    return quantile(timed, 0.5);
}

double timing_spread(const contender *timed)
{
    return (quantile(timed, 0.75) - quantile(timed, 0.25)) / timing_median(timed);
}
