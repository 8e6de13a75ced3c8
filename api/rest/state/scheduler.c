/* Each worker has a thread here. A run is in the list from when it is stored until its end is, and
 * its task waits on disk, so a long queue costs little memory. */
#include "api/rest/state/scheduler.h"

#include "api/monitoring/monitoring.h"
#include "api/rest/base/gate.h"
#include "api/rest/base/log.h"
#include "api/rest/base/members.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* How soon an idle worker that has died, or whose plugins are out of date, is replaced. */
enum { IDLE_SECONDS = 1 };

typedef struct run {
    struct run *next;
    scheduler *owner;
    int64_t id;
    bool is_benchmark;
    bool is_taken; /* By the one thread that may then use `summary`, and that will finish it. */
    json_t *summary;
    json_t *progress; /* Or NULL. */
    atomic_bool is_cancelled;
} run;

typedef struct lane {
    scheduler *owner;
    pthread_t thread;
    worker worker;
} lane;

struct scheduler {
    crew *crew;
    inventory *inventory;
    store *store;
    events *events;
    lane *lanes;
    size_t lane_count;

    gate gate;
    run *runs;
    bool is_draining, is_closed;
    json_t *unrecorded; /* By id: the summaries of runs whose ends could not be stored. */
    json_t *metrics;
};

typedef struct id_text {
    char text[24];
} id_text;

static id_text print_id(int64_t id)
{
    id_text printed;
    snprintf(printed.text, sizeof printed.text, "%" PRId64, id);
    return printed;
}

static const char *kind_of(const run *each)
{
    return each->is_benchmark ? "benchmark" : "job";
}

static run *find(const scheduler *self, int64_t id)
{
    run *each = self->runs;
    while (each && each->id != id)
        each = each->next;
    return each;
}

static void announce(const run *each)
{
    json_t *view = json_copy(each->summary);
    if (each->progress)
        json_object_set(view, "progress", each->progress);
    events_publish(each->owner->events, kind_of(each), view);
}

/* ---- The end of a run ---- */

static void mark_ended(run *each, const fault *why)
{
    bool is_cancelled = why && why->cause == CAUSE_INTERRUPTED && each->is_cancelled;
    const char *state = is_cancelled ? "cancelled" : why ? "failed" : "done";
    member_set(each->summary, "state", json_string(state));
    member_set(each->summary, "finished", json_real(platform_time()));
    if (why && !is_cancelled)
        json_object_update_new(each->summary, fault_view(why));
}

/* `why` is NULL if it succeeded. */
static bool record_end(run *each, const message *result, const fault *why)
{
    store *kept = each->owner->store;
    fault refusal;
    json_object_update(each->summary, json_object_get(result->body, "summary"));
    mark_ended(each, why);
    if (store_finish_run(kept, each->summary, result, &refusal))
        return true;
    if (!why)
        mark_ended(each, &refusal);
    if (store_finish_run(kept, each->summary, &(message){0}, &refusal))
        return true;
    log_line("cannot record the end of %s %" PRId64 ": %s", kind_of(each), each->id, refusal.text);
    return false;
}

static void count_job(scheduler *self, const json_t *summary)
{
    json_t *counter =
        json_object_get(json_object_get(self->metrics, "jobs"), text_at(summary, "state"));
    json_integer_set(counter, json_integer_value(counter) + 1);
    const json_t *seconds = json_object_get(summary, "seconds");
    double started = number_at(summary, "started");
    if (started > 0)
        metrics_observe(json_object_get(self->metrics, "job_seconds"),
                        fmax(0, number_at(summary, "finished") - started));
    if (seconds)
        metrics_observe(json_object_get(self->metrics, "compile_seconds"),
                        number_at(seconds, "compile"));
}

static void free_run(run *each)
{
    json_decref(each->summary);
    json_decref(each->progress);
    free(each);
}

static void finish(run *each, const message *result, const fault *why)
{
    scheduler *self = each->owner;
    bool is_recorded = record_end(each, result, why);
    if (why && why->cause != CAUSE_INTERRUPTED)
        log_line("%s %" PRId64 " failed: %s", kind_of(each), each->id, why->text);
    gate_lock(&self->gate);
    run **link = &self->runs;
    while (*link != each)
        link = &(*link)->next;
    *link = each->next;
    if (!is_recorded)
        json_object_set(self->unrecorded, print_id(each->id).text, each->summary);
    if (!each->is_benchmark)
        count_job(self, each->summary);
    events_publish(self->events, kind_of(each), json_incref(each->summary));
    gate_wake(&self->gate);
    gate_unlock(&self->gate);
    free_run(each);
}

/* ---- Running ---- */

static void note_progress(void *user, const json_t *news)
{
    run *each = user;
    gate_lock(&each->owner->gate);
    json_decref(each->progress);
    each->progress = json_incref(json_object_get(news, "progress"));
    gate_unlock(&each->owner->gate);
    json_object_update(each->summary, json_object_get(news, "summary"));
    announce(each);
}

static void perform(lane *self, run *each)
{
    scheduler *owner = self->owner;
    message task = {0}, result = {0};
    json_t *snapshot = inventory_wait(owner->inventory, NULL, INFINITY);
    worker_terms terms = {.plugins = json_object_get(snapshot, "usable"),
                          .seconds = number_at(each->summary, "timeout_seconds"),
                          .is_cancelled = &each->is_cancelled,
                          .progress = note_progress,
                          .user = each};
    member_set(each->summary, "state", json_string("running"));
    member_set(each->summary, "started", json_real(platform_time()));
    fault why;
    bool is_started = store_start_run(owner->store, each->summary, &task.body, &why);
    if (is_started)
        announce(each);
    bool is_done = is_started && store_attach_data(owner->store, &task, &why) &&
                   worker_call(&self->worker, &task, &terms, &result, &why);
    message_free(&task);
    /* Only a worker that has named its fault has said anything whole. */
    if (!is_done && !json_object_get(result.body, "failure"))
        message_free(&result);
    finish(each, &result, is_done ? NULL : &why);
    message_free(&result);
    json_decref(snapshot);
}

static void keep_warm(lane *self)
{
    json_t *snapshot = inventory_wait(self->owner->inventory, NULL, INFINITY);
    worker_terms terms = {.plugins = json_object_get(snapshot, "usable"),
                          .seconds = self->owner->crew->settings->probe_seconds};
    if (!worker_is_warm(&self->worker, terms.plugins)) {
        fault why;
        json_t *answer = worker_ask(&self->worker, json_pack("{ss}", "task", "wake"), &terms, &why);
        /* A plugin's file may have been replaced by one that does not load. */
        if (!answer && (why.cause == CAUSE_CRASH || why.cause == CAUSE_TIMEOUT))
            inventory_request(self->owner->inventory);
        json_decref(answer);
    }
    json_decref(snapshot);
}

/* The first run that waits, unless it or a run before it must be alone. */
static run *find_next(const scheduler *self)
{
    for (run *each = self->runs; each; each = each->next) {
        if (!each->is_taken)
            return each->is_benchmark && each != self->runs ? NULL : each;
        if (each->is_benchmark)
            break;
    }
    return NULL;
}

static void *run_lane(void *user)
{
    lane *self = user;
    scheduler *owner = self->owner;
    for (bool is_closed = false; !is_closed;) {
        keep_warm(self);
        double deadline = platform_seconds() + IDLE_SECONDS;
        run *next;
        gate_lock(&owner->gate);
        while (!(next = find_next(owner)) && !owner->is_closed && gate_wait(&owner->gate, deadline))
            continue;
        is_closed = owner->is_closed;
        if (next && !is_closed)
            next->is_taken = true;
        gate_unlock(&owner->gate);
        if (next && !is_closed)
            perform(self, next);
    }
    worker_stop(&self->worker);
    return NULL;
}

/* ---- For other threads ---- */

static size_t count_runs(const scheduler *self, bool is_taken, bool with_benchmarks)
{
    size_t count = 0;
    for (const run *each = self->runs; each; each = each->next)
        count += each->is_taken == is_taken && (with_benchmarks || !each->is_benchmark);
    return count;
}

static bool enqueue(scheduler *self, run *made, json_t *summary, const json_t *task, fault *why)
{
    uint64_t most = self->crew->settings->max_queue;
    if (self->is_draining)
        return FAIL(why, CAUSE_INTERRUPTED, NULL, "the daemon is stopping");
    if (count_runs(self, false, true) >= most)
        return FAIL(why, CAUSE_BUSY, NULL, "the queue is full: max-queue is %" PRIu64, most);
    json_t *common = json_pack("{ss sf sn sn}", "state", "queued", "created", platform_time(),
                               "started", "finished");
    TRY(MADE(json_object_update_new(summary, common) == 0, why));
    TRY(MADE(made->summary = json_copy(summary), why));
    TRY(store_add_run(self->store, kind_of(made), made->summary, task, why));
    made->id = integer_at(made->summary, "id");
    json_object_update(summary, made->summary);
    run **link = &self->runs;
    while (*link)
        link = &(*link)->next;
    *link = made;
    announce(made);
    gate_wake(&self->gate);
    return true;
}

bool scheduler_submit(scheduler *self, json_t *summary, const json_t *task, fault *why)
{
    run *made = calloc(1, sizeof *made);
    TRY(MADE(made, why));
    made->owner = self;
    made->is_benchmark = member_is(task, "task", "benchmark");
    gate_lock(&self->gate);
    bool is_queued = enqueue(self, made, summary, task, why);
    gate_unlock(&self->gate);
    if (!is_queued)
        free_run(made);
    return is_queued;
}

void scheduler_wait(scheduler *self, int64_t id, double seconds)
{
    double deadline = platform_seconds() + seconds;
    gate_lock(&self->gate);
    while (find(self, id) && gate_wait(&self->gate, deadline))
        continue;
    gate_unlock(&self->gate);
}

static void abandon(run *each)
{
    fault why;
    fault_set(&why, CAUSE_INTERRUPTED, NULL, "the daemon stopped before it ran");
    finish(each, &(message){0}, &why);
}

void scheduler_cancel(scheduler *self, int64_t id)
{
    gate_lock(&self->gate);
    run *found = find(self, id);
    bool is_waiting = found && !found->is_taken;
    if (found)
        found->is_cancelled = found->is_taken = true;
    gate_unlock(&self->gate);
    if (is_waiting)
        abandon(found);
    scheduler_wait(self, id, INFINITY);
}

void scheduler_annotate(scheduler *self, json_t *view)
{
    int64_t id = integer_at(view, "id");
    gate_lock(&self->gate);
    const run *found = find(self, id);
    if (found && found->progress && member_is(view, "state", "running"))
        json_object_set(view, "progress", found->progress);
    json_object_update(view, json_object_get(self->unrecorded, print_id(id).text));
    gate_unlock(&self->gate);
}

json_t *scheduler_view_metrics(scheduler *self)
{
    gate_lock(&self->gate);
    json_t *view = json_deep_copy(self->metrics), *jobs = json_object_get(view, "jobs");
    member_set(jobs, "queued", json_integer((json_int_t)count_runs(self, false, false)));
    member_set(jobs, "running", json_integer((json_int_t)count_runs(self, true, false)));
    gate_unlock(&self->gate);
    return view;
}

bool scheduler_create(crew *workers, inventory *hardware, store *kept, events *news,
                      scheduler **made, fault *why)
{
    scheduler *self = *made = malloc(sizeof *self);
    TRY(MADE(self, why));
    size_t wanted = workers->settings->allow_jobs ? workers->settings->workers : 0;
    *self = (scheduler){
        .crew = workers,
        .inventory = hardware,
        .store = kept,
        .events = news,
        .lanes = calloc(wanted + 1, sizeof *self->lanes),
        .unrecorded = json_object(),
        .metrics = json_pack("{s{si si si} s{} s{}}", "jobs", "done", 0, "failed", 0, "cancelled",
                             0, "job_seconds", "compile_seconds"),
    };
    gate_create(&self->gate);
    TRY(MADE(self->lanes && self->unrecorded && self->metrics, why));
    for (; self->lane_count < wanted; self->lane_count++) {
        lane *each = &self->lanes[self->lane_count];
        *each = (lane){.owner = self, .worker = {.crew = workers}};
        TRY(MADE(pthread_create(&each->thread, NULL, run_lane, each) == 0, why));
    }
    return true;
}

bool scheduler_drain(scheduler *self)
{
    gate_lock(&self->gate);
    self->is_draining = true;
    bool is_empty = !self->runs;
    gate_unlock(&self->gate);
    return is_empty;
}

static run *take_waiting(scheduler *self)
{
    gate_lock(&self->gate);
    self->is_draining = self->is_closed = true;
    run *each = self->runs;
    while (each && each->is_taken)
        each = each->next;
    if (each)
        each->is_taken = true;
    gate_wake(&self->gate);
    gate_unlock(&self->gate);
    return each;
}

void scheduler_close(scheduler *self)
{
    if (!self)
        return;
    for (run *each; (each = take_waiting(self));)
        abandon(each);
    for (size_t index = 0; index < self->lane_count; index++)
        pthread_join(self->lanes[index].thread, NULL);
}

void scheduler_destroy(scheduler *self)
{
    if (!self)
        return;
    json_decref(self->unrecorded);
    json_decref(self->metrics);
    gate_destroy(&self->gate);
    free(self->lanes);
    free(self);
}
