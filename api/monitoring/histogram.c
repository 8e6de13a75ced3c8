/* Histograms of durations. One is {"sum": SECONDS, BOUND: COUNT, ...}, where a missing key is zero.
 * The counts are cumulative, as the text format wants them. */
#include "api/monitoring/exposition.h"
#include "api/monitoring/monitoring.h"

#include <math.h>

#define BOUND(seconds)                                                                             \
    {                                                                                              \
#seconds, seconds                                                                          \
    }

/* From a small warm job to one that runs into its time limit. */
static const struct {
    const char *text;
    double seconds;
} bounds[] = {
    BOUND(0.001), BOUND(0.0025), BOUND(0.005), BOUND(0.01), BOUND(0.025), BOUND(0.05),
    BOUND(0.1),   BOUND(0.25),   BOUND(0.5),   BOUND(1),    BOUND(2.5),   BOUND(5),
    BOUND(10),    BOUND(30),     BOUND(60),    BOUND(300),  BOUND(1800),  {"+Inf", INFINITY},
};

static double part_of(const json_t *histogram, const char *key)
{
    return json_number_value(json_object_get(histogram, key));
}

bool metrics_observe(json_t *histogram, double seconds)
{
    seconds = fmax(seconds, 0); /* The time of day can step back. */
    /* Made apart, so that a lack of memory cannot leave the buckets at odds with each other. */
    json_t *next = json_pack("{sf}", "sum", part_of(histogram, "sum") + seconds);
    int failed = 0;
    for (size_t index = 0; index < sizeof bounds / sizeof *bounds; index++) {
        double count = part_of(histogram, bounds[index].text) + (seconds <= bounds[index].seconds);
        failed |= json_object_set_new(next, bounds[index].text, json_real(count));
    }
    failed = failed || json_object_update(histogram, next);
    json_decref(next);
    return !failed;
}

void expose_histogram(exposition *out, const char *name, const char *help, const json_t *histogram)
{
    expose_family(out, name, "histogram", help);
    for (size_t index = 0; index < sizeof bounds / sizeof *bounds; index++) {
        expose_text(out, name);
        expose_series(out, "_bucket", LABELS("le", bounds[index].text),
                      part_of(histogram, bounds[index].text));
    }
    expose_text(out, name);
    expose_series(out, "_sum", NULL, part_of(histogram, "sum"));
    expose_text(out, name);
    expose_series(out, "_count", NULL, part_of(histogram, "+Inf"));
}
