/* The JSON view of a sample, and the text of /metrics. That text is made from a JSON snapshot
 * alone, so a scrape never waits on a driver. */
#ifndef API_MONITORING_MONITORING_H
#define API_MONITORING_MONITORING_H

#include <jansson.h>
#include <weft/weft.h>

#define METRICS_CONTENT_TYPE "text/plain; version=0.0.4; charset=utf-8"

/* A new reference, or NULL if memory ran out. Scripts rely on the shape, so it only gains keys.
 *
 *     {"device": "cuda:0", "up": true, "reason": "", "time": 1700000000.25,
 *      "readings": {"power_watts": {"value": 71.5, "source": "NVML", "reason": ""},
 *                   "fan_ratio": {"value": null, "source": "", "reason": "..."}, ...},
 *      "processes": [{"id": 4242, "name": "python3", "memory_bytes": 1048576 or null}],
 *      "process_reason": ""} */
json_t *view_sample(const weft_sample *sample);

/* Counts a duration in a histogram, which starts as an empty object. False if memory ran out. */
bool metrics_observe(json_t *histogram, double seconds);

/* Prometheus text to be freed with free(), or NULL if memory ran out.
 *
 *     {"devices": [{"device": an item of view_devices(),
 *                   "up": false once it has vanished,
 *                   "sample": a view_sample(), or null if there is none or it has expired}],
 *      "plugins": [the items of view_plugins()],
 *      "jobs": {"queued", "running": the numbers now; "done", "failed", "cancelled": so far},
 *      "job_seconds", "compile_seconds": histograms,
 *      "worker_restarts": a count}
 *
 * A device whose sample is not up is down too. Software devices are left out. */
char *metrics_print(const json_t *snapshot);

#endif
