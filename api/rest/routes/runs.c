/* Routes for jobs and benchmarks. */
#include "api/rest/routes/routes.h"

#include "api/benchmark/comparison.h"
#include "api/pipeline/file.h"
#include "api/rest/base/members.h"
#include "api/rest/routes/tasks.h"

#include <stdio.h>

static bool submit(exchange *call, json_t *summary, const json_t *task, fault *why)
{
    TRY(MADE(summary, why) && scheduler_submit(call->service->scheduler, summary, task, why));
    TRY(answer_json(call, 202, json_incref(summary), why));
    char id[24];
    snprintf(id, sizeof id, "%lld", integer_at(summary, "id"));
    answer_location(call, id);
    return true;
}

/* ---- New jobs ---- */

static bool refuse_members(const exchange *call, const char *const *keys, const char *owner,
                           fault *why)
{
    for (; *keys; keys++)
        if (json_object_get(call->body, *keys))
            return FAIL(why, CAUSE_ARGUMENT, *keys, "%s takes no %s", owner, *keys);
    return true;
}

static bool choose_kernel(const exchange *call, const json_t *source, json_t **kernel, fault *why)
{
    const json_t *kernels = json_object_get(source, "kernels");
    const char *name = text_at_or(call->body, "kernel", NULL);
    if (!name && json_array_size(kernels) != 1)
        return FAIL(why, CAUSE_ARGUMENT, "kernel", "'%s' has %zu kernels, so kernel must name one",
                    text_at(source, "name"), json_array_size(kernels));
    *kernel = json_incref(name ? list_find(kernels, "name", name) : json_array_get(kernels, 0));
    if (!*kernel)
        return FAIL(why, CAUSE_ARGUMENT, "kernel", "'%s' has no kernel '%s'",
                    text_at(source, "name"), name);
    return member_is(*kernel, "refusal", "") ||
           FAIL(why, CAUSE_UNSUPPORTED, "kernel", "kernel '%s' cannot run: %s",
                text_at(*kernel, "name"), text_at(*kernel, "refusal"));
}

static bool add_kernel(exchange *call, json_t *task, const char *name, json_t **kernel, fault *why)
{
    json_t *source;
    bool is_added =
        (task_add_source(call, task, name, &source, why) || task_blame(why, "source")) &&
        choose_kernel(call, source, kernel, why);
    json_decref(source);
    return is_added;
}

static bool find_routine(exchange *call, const char *name, json_t **routine, fault *why)
{
    static const char *const refused[] = {"global", "local", "offset", NULL};
    const json_t *routines = desk_library(&call->service->desk, why);
    TRY(routines && refuse_members(call, refused, "a routine of the library", why));
    if (json_object_get(call->body, "kernel") && !member_is(call->body, "kernel", name))
        return FAIL(why, CAUSE_ARGUMENT, "kernel", "the only kernel of lib:%s is '%s'", name, name);
    *routine = json_incref(list_find(routines, "name", name));
    return *routine || FAIL(why, CAUSE_ARGUMENT, "source", "the library has no routine '%s'", name);
}

/* Gives the view of the kernel, routine or pipeline. Free it in any case. */
static bool add_work(exchange *call, json_t *task, json_t **signature, fault *why)
{
    static const char *const refused[] = {"source", "kernel", "global", "local", "offset", NULL};
    const char *pipeline = text_at_or(call->body, "pipeline", NULL);
    const char *source = text_at_or(call->body, "source", NULL);
    if (pipeline)
        return refuse_members(call, refused, "a pipeline", why) &&
               (task_add_pipeline(call, task, pipeline, signature, why) ||
                task_blame(why, "pipeline"));
    if (!source)
        return FAIL(why, CAUSE_ARGUMENT, "source", "a job needs a source or a pipeline");
    const char *routine = pipeline_routine_name(source);
    TRY(routine ? find_routine(call, routine, signature, why)
                : add_kernel(call, task, source, signature, why));
    return MADE(json_object_set(task, "kernel", json_object_get(*signature, "name")) == 0, why);
}

static bool check_outputs(const exchange *call, const json_t *signature, fault *why)
{
    FOR_EACH_ITEM (output, json_object_get(call->body, "outputs")) {
        const char *name = json_string_value(output);
        if (!member_is(list_find(json_object_get(signature, "arguments"), "name", name), "kind",
                       "buffer"))
            return FAIL(why, CAUSE_ARGUMENT, "outputs", "'%s' has no buffer '%s'",
                        text_at(signature, "name"), name);
    }
    return true;
}

bool create_job(exchange *call, fault *why)
{
    double most = call->service->settings->max_job_seconds;
    double seconds = number_at(call->body, "timeout_seconds");
    if (seconds > most)
        return FAIL(why, CAUSE_ARGUMENT, "timeout_seconds",
                    "timeout_seconds must be at most %g, which is max-job-seconds", most);
    json_t *task = json_pack("{ss}", "task", "job"), *signature = NULL;
    bool is_ready = add_work(call, task, &signature, why) && check_outputs(call, signature, why) &&
                    task_add_request(call, task, signature, why);
    /* clang-format off */
    json_t *summary = json_pack("{sO* sO* sO* ss sn sf}",
        "source", json_object_get(call->body, "source"),
        "kernel", json_object_get(task, "kernel"),
        "pipeline", json_object_get(call->body, "pipeline"),
        "selector", text_at(task, "device"),
        "device",
        "timeout_seconds", seconds > 0 ? seconds : most);
    /* clang-format on */
    bool is_queued = is_ready && submit(call, summary, task, why);
    json_decref(summary);
    json_decref(signature);
    json_decref(task);
    return is_queued;
}

/* ---- New benchmarks ---- */

static bool choose_devices(exchange *call, const json_t *snapshot, json_t **chosen, fault *why)
{
    *chosen = json_incref(json_object_get(call->body, "devices"));
    FOR_EACH_ITEM (selector, *chosen)
        TRY(snapshot_check_selector(snapshot, json_string_value(selector), "devices", why));
    if (*chosen)
        return true;
    *chosen = json_array();
    FOR_EACH_ITEM (device, json_object_get(snapshot, "devices"))
        if (!flag_at(device, "software"))
            json_array_append(*chosen, json_object_get(device, "id"));
    return json_array_size(*chosen) > 0 ||
           FAIL(why, CAUSE_ARGUMENT, "devices", "there are only software devices, so name one");
}

bool create_benchmark(exchange *call, fault *why)
{
    /* The budget is not a bound: a run ends the measurement that it is in, and compiles too. */
    enum { USUAL_SECONDS = 40, OVERRUN = 3 };
    json_t *snapshot, *devices = NULL;
    bool is_ready = inventory_get(call->service->inventory, &snapshot, why) &&
                    choose_devices(call, snapshot, &devices, why);
    double budget = number_at(call->body, "seconds");
    double each =
        OVERRUN * (budget > 0 ? budget : USUAL_SECONDS) + call->service->settings->max_job_seconds;
    json_t *filter = json_object_get(call->body, "filter");
    json_t *task = json_pack("{ss sO sO* sf}", "task", "benchmark", "devices", devices, "filter",
                             filter, "seconds", budget);
    json_t *summary = json_pack("{sO sO* sf}", "devices", devices, "filter", filter,
                                "timeout_seconds", each * (double)json_array_size(devices));
    bool is_queued = is_ready && MADE(task, why) && submit(call, summary, task, why);
    json_decref(summary);
    json_decref(task);
    json_decref(devices);
    json_decref(snapshot);
    return is_queued;
}

/* ---- Runs that exist ---- */

/* Gives NULL for a failure. */
static json_t *find_run(exchange *call, const char *parameter, fault *why)
{
    json_t *view;
    if (store_get_run(call->service->store, call->kind, integer_at(call->parameters, parameter),
                      &view, why)) {
        scheduler_annotate(call->service->scheduler, view);
        return view;
    }
    json_decref(view);
    if (why->cause == CAUSE_NOT_FOUND)
        snprintf(why->field, sizeof why->field, "%s", parameter);
    return NULL;
}

static bool wrong_state(const exchange *call, const json_t *view, const char *advice, fault *why)
{
    return FAIL(why, CAUSE_CONFLICT, NULL, "the state of %s %lld is %s%s", call->kind,
                integer_at(view, "id"), text_at(view, "state"), advice);
}

static bool is_finished(const json_t *view)
{
    return json_is_number(json_object_get(view, "finished"));
}

bool runs_get_done(exchange *call, const char *parameter, json_t **view, fault *why)
{
    return (*view = find_run(call, parameter, why)) &&
           (member_is(*view, "state", "done") ||
            wrong_state(call, *view, ", so it has no results", why));
}

bool list_runs(exchange *call, fault *why)
{
    int64_t before = INT64_MAX;
    json_t *items = NULL;
    if (!page_read_number(call, &before, why) ||
        !store_list_runs(call->service->store, call->kind,
                         text_at_or(call->parameters, "state", NULL), before,
                         page_fetch_count(call), &items, why)) {
        json_decref(items);
        return false;
    }
    FOR_EACH_ITEM (view, items)
        scheduler_annotate(call->service->scheduler, view);
    char key[16];
    snprintf(key, sizeof key, "%ss", call->kind);
    return answer_page(call, key, items, "id", why);
}

bool get_run(exchange *call, fault *why)
{
    scheduler_wait(call->service->scheduler, integer_at(call->parameters, "id"),
                   number_at(call->parameters, "wait"));
    json_t *view = find_run(call, "id", why);
    return view && answer_json(call, 200, view, why);
}

bool cancel_run(exchange *call, fault *why)
{
    /* This shows that the id is of the route's kind. */
    json_t *view = find_run(call, "id", why);
    TRY(view);
    json_decref(view);
    scheduler_cancel(call->service->scheduler, integer_at(call->parameters, "id"));
    TRY(view = find_run(call, "id", why));
    bool is_answered = member_is(view, "state", "cancelled")
                           ? answer_json(call, 200, json_incref(view), why)
                           : wrong_state(call, view, " already", why);
    json_decref(view);
    return is_answered;
}

bool delete_run(exchange *call, fault *why)
{
    json_t *view = find_run(call, "id", why);
    bool is_deleted = view &&
                      (is_finished(view) || wrong_state(call, view, "; cancel it first", why)) &&
                      store_delete_run(call->service->store, integer_at(view, "id"), why);
    json_decref(view);
    return is_deleted && answer_empty(call, why);
}

bool compare_benchmarks(exchange *call, fault *why)
{
    json_t *before = NULL, *after = NULL;
    bool is_answered = runs_get_done(call, "id", &after, why) &&
                       runs_get_done(call, "baseline", &before, why) &&
                       answer_json(call, 200,
                                   benchmark_compare(json_object_get(before, "result"),
                                                     json_object_get(after, "result")),
                                   why);
    json_decref(before);
    json_decref(after);
    return is_answered;
}
