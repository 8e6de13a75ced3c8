/* Requests to the daemon, with no socket, database or second process. An input is a line such as
 * "POST /api/v1/jobs?limit=1" and then the body. It is routed, parsed and checked as by the server,
 * and a sound body goes on to the worker's code that reads it. No kernel runs. */
#include "tests/fuzz/api.h"

#include "api/rest/base/members.h"
#include "api/rest/http/router.h"
#include "api/rest/http/schema.h"
#include "api/rest/routes/routes.h"
#include "api/rest/worker/values.h"

#include <stdlib.h>

static const router *the_router(void)
{
    static router made;
    fault why;
    PROMISE(made.count || router_create(&made, &why), why.text);
    return &made;
}

static workshop *the_workshop(void)
{
    static workshop made = {.mutex = PTHREAD_MUTEX_INITIALIZER};
    if (!made.context) {
        made.context = fuzz_context();
        made.orders = json_pack("{si}", "max_job_memory", 100000);
    }
    return &made;
}

static bool load_job(json_t *body, fault *why)
{
    const char *routine = pipeline_routine_name(text_at(body, "source"));
    const weft_kernel *kernel;
    TRY(check_runtime(weft_program_find_kernel(routine ? fuzz_library() : fuzz_program(),
                                               routine ? routine : text_at(body, "kernel"),
                                               &kernel),
                      "kernel", why));
    /* The route refuses a job that lacks one. */
    for (size_t index = 0; !routine && index < kernel->parameter_count; index++)
        if (!json_object_get(json_object_get(body, "args"), kernel->parameters[index]->name))
            return true;
    values given;
    weft_range range;
    bool is_loaded =
        values_load(&given, the_workshop(), &(message){.body = body}, kernel, NULL, why) &&
        (routine || values_choose_range(&given, &range, why));
    values_free(&given);
    return is_loaded;
}

/* Takes the task. */
static bool ask(task_function *function, json_t *task, fault *why)
{
    message request = {.body = task}, reply = {0};
    bool is_done = function(the_workshop(), &request, &reply, why);
    message_free(&request);
    message_free(&reply);
    return is_done;
}

static bool use_body(const operation *found, json_t *body, fault *why)
{
    weft_optimizations flags;
    TRY(check_runtime(weft_optimizations_parse(text_at_or(body, "optimizations", "None"), &flags),
                      "optimizations", why));
    if (found->route->function == create_job)
        return load_job(body, why);
    if (found->route->function == check_source || found->route->function == put_source)
        return ask(task_describe_source,
                   json_pack("{s[{ss sO sO*}]}", "sources", "name", "source", "text",
                             json_object_get(body, "source"), "flags",
                             json_object_get(body, "flags")),
                   why);
    json_t *definition = json_object_get(body, "definition");
    if (found->route->function == put_pipeline && !json_object_get(definition, "sources"))
        return ask(task_describe_pipeline,
                   json_pack("{s{ss sO}}", "pipeline", "name", "name", "definition", definition),
                   why);
    return true;
}

/* libmicrohttpd does this for the server. */
static json_t *split_query(char *text)
{
    json_t *query = json_object();
    for (char *value; (value = strsep(&text, "&"));) {
        const char *key = strsep(&value, "=");
        member_set(query, key, value ? router_decode(value, strlen(value)) : json_string(""));
    }
    return query;
}

static bool serve(const char *method, char *target, exchange *call, fault *why)
{
    char allowed[40];
    call->path = strsep(&target, "?");
    const operation *found = router_find(the_router(), method, call->path, allowed);
    if (!found)
        return true;
    json_t *query = split_query(target);
    bool is_read = router_read_parameters(the_router(), found, query, call, why);
    json_decref(query);
    if (!is_read || !found->body_schema)
        return is_read;
    return (call->body = schema_parse(&call->upload, why)) &&
           schema_check(the_router()->document, found->body_schema, call->body, "", why) &&
           use_body(found, call->body, why);
}

void fuzz_rest(const uint8_t *data, size_t bytes)
{
    const uint8_t *line_end = memchr(data, '\n', bytes);
    if (!line_end)
        return;
    char *line = fuzz_text(data, (size_t)(line_end - data)), *target = line;
    const char *method = strsep(&target, " ");
    block body = fuzz_block(line_end + 1, (size_t)(data + bytes - line_end - 1));
    exchange call = {.upload = {.head = body.data, .head_bytes = body.bytes}};
    fault why;
    if (target && !serve(method, target, &call, &why)) {
        PROMISE(why.cause != CAUSE_INTERNAL && *why.text, why.text);
        json_t *view = fault_view(&why);
        PROMISE(view, why.text);
        json_decref(view);
    }
    json_decref(call.parameters);
    json_decref(call.body);
    block_free(&body);
    free(line);
}
