/* Calls to a worker, under watch. Memory is limited by what is resident and not by address space,
 * which GPU drivers reserve in bulk. */
#include "api/rest/state/worker.h"

#include "api/rest/base/members.h"
#include "platform/clock.h"

#include <inttypes.h>

/* For a worker to close its drivers. */
static const double parting_seconds = 1;

typedef struct watch {
    const worker *worker;
    const worker_terms *terms;
    double deadline;
} watch;

static uint64_t resident_bytes(const worker *self)
{
    return self->process ? platform_worker_resident_bytes(self->process) : 0;
}

static bool is_waiting(const worker *self)
{
    return self->process && platform_worker_is_waiting(self->process);
}

static bool goes_on(void *user, fault *why)
{
    const watch *self = user;
    const crew *all = self->worker->crew;
    if (all->is_dismissed)
        return FAIL(why, CAUSE_INTERRUPTED, NULL, "the daemon stopped before it was done");
    if (self->terms->is_cancelled && *self->terms->is_cancelled)
        return FAIL(why, CAUSE_INTERRUPTED, NULL, "it was cancelled");
    if (platform_seconds() > self->deadline)
        return FAIL(why, CAUSE_TIMEOUT, NULL, "it timed out: the time limit is %g seconds",
                    self->terms->seconds);
    if (resident_bytes(self->worker) > all->settings->max_job_memory)
        return FAIL(why, CAUSE_MEMORY, NULL,
                    "it passed the memory limit: max-job-memory is %" PRIu64 " bytes",
                    all->settings->max_job_memory);
    return true;
}

bool worker_is_warm(const worker *self, const json_t *plugins)
{
    return self->plugins == plugins && is_waiting(self);
}

static platform_ending end(worker *self, double seconds)
{
    json_decref(self->plugins);
    self->plugins = NULL;
    platform_peer *process = self->process;
    self->process = NULL;
    return process ? platform_end_worker(process, seconds) : (platform_ending){""};
}

void worker_stop(worker *self)
{
    message request = {.body = json_pack("{ss}", "task", "stop")};
    fault ignored;
    bool is_told = is_waiting(self) && message_send(&request, self->process, NULL, &ignored);
    message_free(&request);
    end(self, is_told ? parting_seconds : 0);
}

/* A worker's first message tells it what it may load and use. */
static bool start(worker *self, json_t *plugins, const patience *waiting, fault *why)
{
    const settings *given = self->crew->settings;
    int cause = platform_start_worker("weftd", &self->process);
    if (cause)
        return FAIL(why, CAUSE_INTERNAL, NULL, "cannot start a worker: %s", strerror(cause));
    self->plugins = json_incref(plugins);
    message first = {.body = json_pack("{sO sI sI}", "plugins", plugins, "max_job_memory",
                                       (json_int_t)given->max_job_memory, "max_data",
                                       (json_int_t)given->max_data)};
    bool is_sent = message_send(&first, self->process, waiting, why);
    message_free(&first);
    return is_sent;
}

static bool converse(worker *self, const message *request, const worker_terms *terms,
                     message *reply, fault *why)
{
    watch watching = {self, terms, platform_seconds() + terms->seconds};
    patience waiting = {goes_on, &watching};
    TRY(goes_on(&watching, why));
    TRY(self->plugins || start(self, terms->plugins, &waiting, why));
    TRY(message_send(request, self->process, &waiting, why));
    for (;;) {
        TRY(message_receive(reply, self->process, self->crew->settings->max_data, &waiting, why));
        if (!json_object_get(reply->body, "progress"))
            return true;
        if (terms->progress)
            terms->progress(terms->user, reply->body);
        message_free(reply);
        TRY(goes_on(&watching, why));
    }
}

static void lose(worker *self, fault *why)
{
    bool has_gone = why->cause == CAUSE_CRASH;
    platform_ending how = end(self, has_gone ? parting_seconds : 0);
    if (has_gone)
        fault_set(why, CAUSE_CRASH, NULL, "its worker process crashed (%s)", how.text);
    if (why->cause != CAUSE_INTERRUPTED)
        self->crew->losses++;
}

bool worker_call(worker *self, const message *request, const worker_terms *terms, message *reply,
                 fault *why)
{
    *reply = (message){0};
    if (!worker_is_warm(self, terms->plugins))
        worker_stop(self);
    if (!converse(self, request, terms, reply, why)) {
        lose(self, why);
        return false;
    }
    const json_t *failure = json_object_get(reply->body, "failure");
    if (failure)
        fault_read(why, failure);
    /* A driver may not recover from an error, and what one task leaves must not fail the next. */
    if ((failure && why->cause == CAUSE_DEVICE) ||
        resident_bytes(self) > self->crew->settings->max_job_memory / 2)
        worker_stop(self);
    return !failure;
}

json_t *worker_ask(worker *self, json_t *request, const worker_terms *terms, fault *why)
{
    message asked = {.body = request}, reply = {0};
    bool is_answered = MADE(request, why) && worker_call(self, &asked, terms, &reply, why);
    json_t *answer = is_answered ? json_incref(reply.body) : NULL;
    message_free(&asked);
    message_free(&reply);
    return answer;
}
