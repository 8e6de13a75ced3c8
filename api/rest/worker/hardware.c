/* The tasks that are about devices. */
#include "api/rest/worker/workshop.h"

#include "api/benchmark/document.h"
#include "api/monitoring/monitoring.h"
#include "api/rest/base/members.h"
#include "api/views/views.h"
#include "platform/clock.h"

#include <stdlib.h>

bool task_survey(workshop *self, const message *request, message *reply, fault *why)
{
    (void)request;
    const weft_plugin_info *const *plugins;
    const weft_device *const *devices;
    size_t plugin_count, device_count;
    TRY(check_runtime(weft_context_plugins(self->context, &plugins, &plugin_count), NULL, why));
    TRY(check_runtime(weft_context_devices(self->context, &devices, &device_count), NULL, why));
    reply->body = view_plugins(plugins, plugin_count);
    return MADE(json_object_update_new(reply->body, view_devices(devices, device_count)) == 0, why);
}

bool task_sample(workshop *self, const message *request, message *reply, fault *why)
{
    const weft_sample *sample;
    TRY(check_runtime(weft_sample_create(self->context, text_at(request->body, "device"), &sample),
                      NULL, why));
    reply->body = view_sample(sample);
    weft_sample_destroy(sample);
    return MADE(reply->body, why);
}

/* ---- Benchmarks ---- */

typedef struct series {
    workshop *workshop;
    const json_t *devices;
    size_t done;
    double told; /* When progress last was. */
} series;

static bool tell_progress(void *user, const char *name, double done)
{
    series *self = user;
    if (platform_seconds() - self->told < 0.25)
        return true;
    self->told = platform_seconds();
    json_t *phase =
        json_sprintf("%s: %s", json_string_value(json_array_get(self->devices, self->done)), name);
    if (phase)
        workshop_progress(self->workshop, json_string_value(phase),
                          ((double)self->done + done) / (double)json_array_size(self->devices),
                          NULL);
    json_decref(phase);
    return true;
}

static bool run_series(series *self, const json_t *task, const weft_benchmark **runs, fault *why)
{
    weft_benchmark_options options = {.size = sizeof options,
                                      .filter = text_at_or(task, "filter", NULL),
                                      .seconds = number_at(task, "seconds"),
                                      .progress = tell_progress,
                                      .progress_user = self};
    FOR_EACH_ITEM (selector, self->devices) {
        weft_status status = weft_benchmark_run(
            self->workshop->context, json_string_value(selector), &options, &runs[self->done]);
        TRY(check_runtime(status, status == WEFT_ERROR_ARGUMENT ? "filter" : NULL, why));
        self->done++;
    }
    return true;
}

bool task_benchmark(workshop *self, const message *request, message *reply, fault *why)
{
    series all = {.workshop = self, .devices = json_object_get(request->body, "devices")};
    const weft_benchmark **runs = calloc(json_array_size(all.devices) + 1, sizeof *runs);
    bool is_done = MADE(runs, why) && run_series(&all, request->body, runs, why) &&
                   MADE(reply->body = json_pack("{s{so}}", "details", "result",
                                                benchmark_document(runs, all.done)),
                        why);
    for (size_t index = 0; index < all.done; index++)
        weft_benchmark_destroy(runs[index]);
    free(runs);
    return is_done;
}
