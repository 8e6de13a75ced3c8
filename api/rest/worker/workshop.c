/* A worker's life, and what its tasks share. */
#include "api/rest/worker/workshop.h"

#include "api/rest/base/members.h"
#include "api/views/views.h"

#include <stdlib.h>

enum { MOST_PRINTED_BYTES = 64 << 10, MOST_NOTICES = 32 };

bool check_runtime(weft_status status, const char *field, fault *why)
{
    static const fault_cause causes[] = {
        [WEFT_ERROR_ARGUMENT] = CAUSE_ARGUMENT, [WEFT_ERROR_NOT_FOUND] = CAUSE_ARGUMENT,
        [WEFT_ERROR_COMPILE] = CAUSE_COMPILE,   [WEFT_ERROR_UNSUPPORTED] = CAUSE_UNSUPPORTED,
        [WEFT_ERROR_MEMORY] = CAUSE_MEMORY,     [WEFT_ERROR_KERNEL] = CAUSE_KERNEL,
        [WEFT_ERROR_DEVICE] = CAUSE_DEVICE,
    };
    return status == WEFT_OK ||
           FAIL(why, status <= WEFT_ERROR_DEVICE ? causes[status] : CAUSE_INTERNAL, field, "%s",
                weft_error_message());
}

/* ---- What there is to tell ---- */

void workshop_progress(workshop *self, const char *phase, double done, json_t *summary)
{
    message news = {.body = json_pack("{s{so so?} sO*}", "progress", "phase", view_text(phase),
                                      "done", json_real(done), "summary", summary)};
    fault ignored; /* The reply meets it too. */
    message_send(&news, self->line, NULL, &ignored);
    message_free(&news);
}

void workshop_notice(workshop *self, const char *text)
{
    pthread_mutex_lock(&self->mutex);
    if (json_array_size(self->notices) < MOST_NOTICES && !list_has(self->notices, text))
        json_array_append_new(self->notices, view_text(text));
    pthread_mutex_unlock(&self->mutex);
}

static void keep_warning(void *user, weft_log_level level, const char *text)
{
    if (level == WEFT_LOG_WARNING)
        workshop_notice(user, text);
}

static void keep_printed(void *user, const char *text, size_t bytes)
{
    workshop *self = user;
    report outcome = {0};
    pthread_mutex_lock(&self->mutex);
    size_t room = MOST_PRINTED_BYTES - self->printed.head_bytes;
    bool is_whole = encoded_append(&self->printed, text, bytes < room ? bytes : room, &outcome) &&
                    bytes <= room;
    pthread_mutex_unlock(&self->mutex);
    if (!is_whole)
        workshop_notice(self, "only the start of what the kernel printed is kept");
}

json_t *workshop_view_notices(workshop *self)
{
    pthread_mutex_lock(&self->mutex);
    json_t *view = json_copy(self->notices);
    pthread_mutex_unlock(&self->mutex);
    return view;
}

json_t *workshop_view_printed(workshop *self)
{
    pthread_mutex_lock(&self->mutex);
    const char *text = (const char *)self->printed.head;
    json_t *view = view_bytes(text ? text : "", self->printed.head_bytes);
    pthread_mutex_unlock(&self->mutex);
    return view;
}

static void forget_news(workshop *self)
{
    pthread_mutex_lock(&self->mutex);
    encoded_free(&self->printed);
    json_array_clear(self->notices);
    pthread_mutex_unlock(&self->mutex);
}

/* ---- Tasks ---- */

static bool task_wake(workshop *self, const message *request, message *reply, fault *why)
{
    (void)self, (void)request;
    return MADE(reply->body = json_object(), why);
}

static bool is_allowed(void *user, const char *path)
{
    const workshop *self = user;
    json_t *text = view_text(path);
    bool is_listed =
        text && list_has(json_object_get(self->orders, "plugins"), json_string_value(text));
    json_decref(text);
    return is_listed;
}

static bool perform(workshop *self, const message *request, message *reply, fault *why)
{
    static const struct {
        const char *name;
        task_function *function;
    } tasks[] = {
        {"wake", task_wake},
        {"survey", task_survey},
        {"sample", task_sample},
        {"benchmark", task_benchmark},
        {"describe_source", task_describe_source},
        {"describe_pipeline", task_describe_pipeline},
        {"describe_data", task_describe_data},
        {"library", task_library},
        {"translate", task_translate},
        {"plan", task_plan},
        {"job", task_job},
    };
    weft_context_options options = {.size = sizeof options,
                                    .log = keep_warning,
                                    .log_user = self,
                                    .print = keep_printed,
                                    .print_user = self,
                                    .plugin_filter = is_allowed,
                                    .plugin_filter_user = self};
    TRY(self->context || check_runtime(weft_context_create(&options, &self->context), NULL, why));
    for (size_t index = 0; index < sizeof tasks / sizeof *tasks; index++)
        if (member_is(request->body, "task", tasks[index].name))
            return tasks[index].function(self, request, reply, why);
    return FAIL(why, CAUSE_INTERNAL, NULL, "a worker has no such task");
}

static bool answer(workshop *self, const message *request)
{
    message reply = {0};
    fault why;
    bool is_done = perform(self, request, &reply, &why);
    if (!reply.body)
        reply.body = json_object();
    bool is_sent = (is_done || member_set(reply.body, "failure", fault_view(&why))) &&
                   message_send(&reply, self->line, NULL, &why);
    message_free(&reply);
    forget_news(self);
    return is_sent;
}

int workshop_run(void)
{
    workshop self = {.mutex = PTHREAD_MUTEX_INITIALIZER,
                     .line = platform_become_worker("weftd-worker")};
    if (!self.line)
        return EXIT_FAILURE;
    self.notices = json_array();
    bool is_sound = true, is_stopped = false;
    while (is_sound && !is_stopped) {
        message request;
        fault why;
        is_sound = message_receive(&request, self.line, UINT64_MAX, NULL, &why);
        is_stopped = member_is(request.body, "task", "stop");
        if (!self.orders)
            self.orders = json_incref(request.body);
        else if (is_sound && !is_stopped)
            is_sound = answer(&self, &request);
        message_free(&request);
    }
    weft_context_destroy(self.context);
    for (size_t index = 0; index < KEPT_PROGRAMS; index++)
        json_decref(self.programs[index].key);
    json_decref(self.notices);
    json_decref(self.orders);
    return is_sound ? EXIT_SUCCESS : EXIT_FAILURE;
}
