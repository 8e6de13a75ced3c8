/* Routes about the daemon itself. */
#include "api/rest/routes/routes.h"

#include "api/monitoring/monitoring.h"
#include "api/rest/base/members.h"
#include "api/rest/built.h"
#include "api/views/views.h"

bool get_health(exchange *call, fault *why)
{
    return answer_json(call, 200, json_pack("{ss}", "status", "ok"), why);
}

bool get_readiness(exchange *call, fault *why)
{
    if (call->service->is_stopping)
        return FAIL(why, CAUSE_INTERRUPTED, NULL, "the daemon is stopping");
    if (!sensors_are_ready(call->service->sensors))
        return FAIL(why, CAUSE_INTERRUPTED, NULL, "the plugins are still being probed");
    return get_health(call, why);
}

bool get_metrics(exchange *call, fault *why)
{
    service *running = call->service;
    json_t *snapshot = inventory_wait(running->inventory, NULL, 0);
    json_t *plugins = snapshot ? json_incref(json_object_get(snapshot, "plugins")) : json_array();
    json_t *all = json_pack("{so so sI}", "devices", sensors_view_all(running->sensors), "plugins",
                            plugins, "worker_restarts", (json_int_t)running->crew.losses);
    bool is_whole = json_object_update_new(all, scheduler_view_metrics(running->scheduler)) == 0;
    char *text = is_whole ? metrics_print(all) : NULL;
    json_decref(all);
    json_decref(snapshot);
    return answer_bytes(call, METRICS_CONTENT_TYPE, text, text ? strlen(text) : 0, why);
}

bool get_document(exchange *call, fault *why)
{
    return answer_copy(call, "application/json", openapi_text, strlen(openapi_text), why);
}

static json_t *view_flags(void)
{
    json_t *list = json_array();
    for (weft_optimizations flag = 1; weft_optimization_name(flag); flag <<= 1)
        list =
            view_append(list, json_pack("{ss sI sb}", "name", weft_optimization_name(flag), "bit",
                                        (json_int_t)flag, "default", !!(flag & WEFT_OPT_DEFAULT)));
    return list;
}

bool get_status(exchange *call, fault *why)
{
    const service *running = call->service;
    int64_t stored_bytes;
    TRY(store_measure(running->store, &stored_bytes, why));
    /* clang-format off */
    json_t *presets = json_pack("{si si si si si si si}",
        "None", WEFT_OPT_NONE,
        "SizeFocused", WEFT_OPT_SIZE_FOCUSED,
        "Aggressive", WEFT_OPT_AGGRESSIVE,
        "MemoryFocused", WEFT_OPT_MEMORY_FOCUSED,
        "Conservative", WEFT_OPT_CONSERVATIVE,
        "PerformanceFocused", WEFT_OPT_PERFORMANCE_FOCUSED,
        "Comprehensive", WEFT_OPT_COMPREHENSIVE);
    json_t *view = json_pack("{ss so ss sb sf sI so s[ssssssss] so so so}",
        "version", weft_version(),
        "host", view_text(running->host),
        "role", call->role == ROLE_ADMIN ? "admin" : "viewer",
        "jobs_allowed", running->settings->allow_jobs,
        "started", running->started,
        "stored_bytes", (json_int_t)stored_bytes,
        "limits", settings_view_limits(running->settings),
        "targets", "opencl", "cuda", "hip", "glsl", "hlsl", "msl", "c", "ir",
        "features", view_features(~(weft_features)0),
        "optimizations", view_flags(),
        "presets", presets);
    /* clang-format on */
    return answer_json(call, 200, view, why);
}

static size_t read_events(void *reader, char *to, size_t room)
{
    return events_read(reader, to, room);
}

static void close_events(void *reader)
{
    events_unsubscribe(reader);
}

bool get_events(exchange *call, fault *why)
{
    subscription *reader = events_subscribe(call->service->events);
    TRY(MADE(reader, why));
    TRY(answer_stream(call, "text/event-stream",
                      (stream){read_events, close_events, reader, UINT64_MAX}, why));
    /* Or nginx would hold events back. */
    answer_header(call, "X-Accel-Buffering", "no");
    return true;
}
