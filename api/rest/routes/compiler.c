/* Routes that ask the compiler or the planner something, and store nothing. */
#include "api/rest/routes/routes.h"

#include "api/rest/base/diagnostics.h"
#include "api/rest/base/members.h"
#include "api/rest/routes/tasks.h"

bool list_library(exchange *call, fault *why)
{
    const json_t *routines = desk_library(&call->service->desk, why);
    return routines && answer_slice(call, "kernels", routines, why);
}

bool check_source(exchange *call, fault *why)
{
    json_t *task = json_pack("{ss}", "task", "describe_source"), *view = NULL;
    if (task_add_given_source(call, task, "source", why))
        view = desk_ask(&call->service->desk, json_incref(task), why);
    json_decref(task);
    TRY(view || why->cause == CAUSE_COMPILE);
    bool is_sound = view != NULL;
    if (!is_sound)
        view = json_pack("{s[] so}", "kernels", "diagnostics", diagnostics_view(why->text));
    member_set(view, "ok", json_boolean(is_sound));
    json_object_del(view, "flags");
    return answer_json(call, 200, view, why);
}

/* Takes the task. */
static bool answer_task(exchange *call, json_t *task, bool is_ready, fault *why)
{
    message request = {.body = task};
    json_t *view = is_ready && store_attach_data(call->service->store, &request, why)
                       ? desk_call(&call->service->desk, &request, why)
                       : NULL;
    message_free(&request);
    return view && answer_json(call, 200, view, why);
}

bool get_translation(exchange *call, fault *why)
{
    const char *target = text_at(call->parameters, "target");
    bool is_device = strchr(target, ':');
    TRY(task_check_optimizations(call->parameters, why));
    if (is_device)
        TRY(service_check_jobs(call->service, why) &&
            task_check_selector(call, target, "target", why));
    json_t *task = json_pack("{ss sb}", "task", "translate", "is_device", is_device);
    bool is_ready = MADE(json_object_update(task, call->parameters) == 0, why) &&
                    task_add_source(call, task, text_at(call->parameters, "name"), NULL, why);
    return answer_task(call, task, is_ready, why);
}

bool plan_pipeline(exchange *call, fault *why)
{
    json_t *task = json_pack("{ss}", "task", "plan"), *signature;
    bool is_ready =
        task_add_pipeline(call, task, text_at(call->parameters, "name"), &signature, why) &&
        task_add_request(call, task, signature, why);
    json_decref(signature);
    return answer_task(call, task, is_ready, why);
}
