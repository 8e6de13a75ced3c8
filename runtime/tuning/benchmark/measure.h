/* Measures one task within its share of the time. */
#ifndef WEFT_TUNING_MEASURE_H
#define WEFT_TUNING_MEASURE_H

#include "tuning/benchmark/curve.h"
#include "tuning/benchmark/trial.h"

/* A measurement with all that it points to. */
typedef struct record {
    weft_measurement info;
    curve times;
    const weft_curve_point *points[CURVE_MOST_POINTS];
    char reason[512], problem[PROBLEM_TEXT_BYTES], vendor_library[32];
    bool is_representative; /* It was not cut short at a size that is too small to trust. */
    bool was_cached;        /* The device's compiler was not needed. */
} record;

typedef struct allowance {
    double seconds;       /* For the task, apart from compiling. */
    double deadline;      /* Of the whole benchmark, on the clock of platform_seconds(). */
    timed_function *tick; /* Called often. Its failure ends the measuring. */
    void *tick_data;
} allowance;

/* Gives a record its name, and no figures. */
void record_clear(record *result, task_id id);

/* Fills in a cleared record, of which a failure may leave a part filled in. `float_peak` is NaN if
 * it is not known. */
weft_status measure(venue *place, task_id id, const allowance *given, double float_peak,
                    record *result);

/* ---- refresh.c ---- */

/* Stores the ceilings in the device's profile, and says whether it did. */
bool refresh_profile(weft_context *context, const device *where, const record ceilings[]);

#endif
