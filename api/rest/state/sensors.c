/* One thread samples each device in turn. A record follows its hardware and not its id, because ids
 * shift when a device vanishes. */
#include "api/rest/state/sensors.h"

#include "api/rest/base/gate.h"
#include "api/rest/base/log.h"
#include "api/rest/base/members.h"
#include "api/rest/state/history.h"
#include "api/views/views.h"

#include <math.h>
#include <stdlib.h>

enum {
    SAMPLE_SECONDS = 5, /* For one device to answer. */
    /* Rounds for which to leave alone what has cost a worker, so that the rest still get read. */
    REST_ROUNDS = 30,
    SCAN_PAUSE_SECONDS = 60
};

typedef struct record {
    struct record *next;
    json_t *device;
    bool is_listed; /* In the latest snapshot. */
    bool is_tried;  /* Since it was listed. */
    json_t *sample; /* NULL while it is down. */
    json_t *reason; /* Why it is down. */
    double taken;   /* By platform_seconds(). */
    unsigned rests;
    history history;
} record;

struct sensors {
    inventory *inventory;
    events *events;
    pthread_t thread;
    /* The thread's own. */
    worker worker;
    json_t *survey; /* The worker's devices, or NULL if it could not list them. */
    unsigned rests;
    double next_scan;
    /* Only the thread changes these, and does so under the gate. */
    gate gate;
    record *records;
    bool is_ready;
};

/* ---- Views ---- */

static bool is_fresh(const sensors *self, const record *each)
{
    double life = 3 * self->worker.crew->settings->sample_seconds + 2 * SAMPLE_SECONDS;
    return each->sample && platform_seconds() - each->taken < life;
}

static json_t *view_latest(const sensors *self, const json_t *device, const record *each)
{
    const char *reason = "it has not been sampled yet";
    if (each && is_fresh(self, each))
        reason = text_at(each->sample, "reason");
    else if (each && each->is_tried)
        reason = each->sample ? "its latest sample is too old" : json_string_value(each->reason);
    json_t *view = json_pack("{ss sb ss sn s{} s[] ss}", "device", text_at(device, "id"), "up",
                             reason && !*reason, "reason", reason, "time", "readings", "processes",
                             "process_reason", reason);
    if (each && is_fresh(self, each))
        json_object_update_existing(view, each->sample);
    return view;
}

static bool is_same_hardware(const json_t *left, const json_t *right)
{
    const char *uuid = text_at(left, "uuid"), *address = text_at(left, "pci_address");
    return member_is(right, "uuid", uuid) && member_is(right, "pci_address", address) &&
           (*uuid || *address || member_is(right, "id", text_at(left, "id")));
}

static record *find_listed(const sensors *self, const json_t *device)
{
    record *each = self->records;
    while (each && !(each->is_listed && is_same_hardware(each->device, device) &&
                     member_is(each->device, "id", text_at(device, "id"))))
        each = each->next;
    return each;
}

/* Locks the gate too. */
static const record *await_first_sample(sensors *self, const json_t *device)
{
    double deadline = platform_seconds() + SAMPLE_SECONDS;
    const record *found;
    gate_lock(&self->gate);
    while (!((found = find_listed(self, device)) && found->is_tried))
        if (!gate_wait(&self->gate, deadline))
            return find_listed(self, device);
    return found;
}

json_t *sensors_view_latest(sensors *self, const json_t *device)
{
    json_t *view = view_latest(self, device, await_first_sample(self, device));
    gate_unlock(&self->gate);
    return view;
}

json_t *sensors_view_history(sensors *self, const json_t *device, double since)
{
    const record *found = await_first_sample(self, device);
    json_t *view =
        found ? history_view(&found->history, since) : json_pack("{s[] s{}}", "times", "series");
    gate_unlock(&self->gate);
    json_object_set(view, "device", json_object_get(device, "id"));
    return view;
}

json_t *sensors_view_all(sensors *self)
{
    json_t *list = json_array();
    gate_lock(&self->gate);
    for (const record *each = self->records; each; each = each->next) {
        bool is_up = is_fresh(self, each);
        if (each->is_tried)
            list = view_append(list, json_pack("{sO sb sO?}", "device", each->device, "up", is_up,
                                               "sample", is_up ? each->sample : NULL));
    }
    gate_unlock(&self->gate);
    return list;
}

bool sensors_are_ready(sensors *self)
{
    gate_lock(&self->gate);
    bool is_ready = self->is_ready;
    gate_unlock(&self->gate);
    return is_ready;
}

/* ---- Records ---- */

/* Takes a sample, or else NULL and the reason. */
static void set_state(record *each, json_t *sample, const char *reason)
{
    json_decref(each->sample);
    json_decref(each->reason);
    each->sample = sample;
    each->reason = sample ? NULL : view_text(reason);
    each->taken = platform_seconds();
    each->is_tried = true;
}

static void free_record(record *each)
{
    history_free(&each->history);
    json_decref(each->device);
    json_decref(each->sample);
    json_decref(each->reason);
    free(each);
}

static void list_device(sensors *self, json_t *device)
{
    record **link = &self->records;
    while (*link && ((*link)->is_listed || !is_same_hardware((*link)->device, device)))
        link = &(*link)->next;
    if (!*link && !(*link = calloc(1, sizeof **link)))
        return;
    json_decref((*link)->device);
    (*link)->device = json_incref(device);
    (*link)->is_listed = true;
    (*link)->rests = 0;
}

static bool is_disabled(const json_t *snapshot, const json_t *device)
{
    const json_t *plugins = json_object_get(snapshot, "plugins");
    return member_is(list_find(plugins, "name", text_at(device, "backend")), "status", "disabled");
}

/* A device that has gone stays, as down, unless an administrator meant it to go. */
static void follow(sensors *self, const json_t *snapshot)
{
    gate_lock(&self->gate);
    for (record *each = self->records; each; each = each->next)
        each->is_listed = false;
    FOR_EACH_ITEM (device, json_object_get(snapshot, "devices"))
        list_device(self, device);
    for (record **link = &self->records, *each; (each = *link);) {
        if (!each->is_listed && is_disabled(snapshot, each->device)) {
            *link = each->next;
            free_record(each);
            continue;
        }
        if (!each->is_listed)
            set_state(each, NULL, "it has vanished");
        link = &each->next;
    }
    gate_unlock(&self->gate);
    self->rests = 0;
}

static void note(sensors *self, record *each, json_t *sample, const char *reason)
{
    if (!sample && (each->sample || !each->is_tried) && !self->worker.crew->is_dismissed)
        log_line("the device %s is down: %s", text_at(each->device, "id"), reason);
    gate_lock(&self->gate);
    set_state(each, sample, reason);
    history_add(&each->history, sample ? number_at(sample, "time") : platform_time(),
                json_object_get(sample, "readings"));
    gate_wake(&self->gate);
    gate_unlock(&self->gate);
    events_publish(self->events, "sensors", view_latest(self, each->device, each));
}

/* ---- Sampling ---- */

/* The pause keeps a fault that a scan does not cure from causing one scan after another. */
static void ask_for_scan(sensors *self)
{
    if (platform_seconds() < self->next_scan)
        return;
    self->next_scan = platform_seconds() + SCAN_PAUSE_SECONDS;
    inventory_request(self->inventory);
}

/* A new worker numbers the devices anew, so its ids must be seen to mean the same hardware. */
static bool warm_up(sensors *self, const json_t *device, const worker_terms *terms, fault *why)
{
    if (!worker_is_warm(&self->worker, terms->plugins)) {
        json_decref(self->survey);
        self->survey = worker_ask(&self->worker, json_pack("{ss}", "task", "survey"), terms, why);
        self->rests = self->survey ? 0 : REST_ROUNDS;
    }
    TRY(self->survey);
    const json_t *found = snapshot_find_device(self->survey, text_at(device, "id"));
    return is_same_hardware(device, found) ||
           FAIL(why, CAUSE_DEVICE, NULL, "it has changed or gone since the latest scan");
}

static void sample_device(sensors *self, const json_t *snapshot, record *each)
{
    fault why = {0};
    worker_terms terms = {.plugins = json_object_get(snapshot, "usable"),
                          .seconds = self->worker.crew->settings->probe_seconds};
    if (!warm_up(self, each->device, &terms, &why)) {
        ask_for_scan(self);
        note(self, each, NULL, why.text);
        return;
    }
    terms.seconds = fmin(terms.seconds, SAMPLE_SECONDS);
    json_t *request = json_pack("{ss ss}", "task", "sample", "device", text_at(each->device, "id"));
    json_t *sample = worker_ask(&self->worker, request, &terms, &why);
    if (!sample && !worker_is_warm(&self->worker, terms.plugins))
        each->rests = REST_ROUNDS;
    note(self, each, sample, why.text);
}

static void sample_all(sensors *self, const json_t *snapshot)
{
    self->rests -= self->rests > 0;
    for (record *each = self->records; each && self->rests == 0; each = each->next) {
        each->rests -= each->rests > 0;
        if (each->is_listed && each->rests == 0)
            sample_device(self, snapshot, each);
    }
    gate_lock(&self->gate);
    self->is_ready = flag_at(snapshot, "is_complete");
    gate_unlock(&self->gate);
}

static void *run_sampler(void *user)
{
    sensors *self = user;
    const crew *workers = self->worker.crew;
    json_t *known = NULL;
    for (double next = INFINITY; !workers->is_dismissed;) {
        json_t *snapshot = inventory_wait(self->inventory, known, next);
        next = platform_seconds() + workers->settings->sample_seconds;
        if (snapshot != known)
            follow(self, snapshot);
        json_decref(known);
        known = snapshot;
        if (!workers->is_dismissed)
            sample_all(self, snapshot);
    }
    json_decref(known);
    json_decref(self->survey);
    worker_stop(&self->worker);
    return NULL;
}

bool sensors_create(crew *workers, inventory *hardware, events *news, sensors **made, fault *why)
{
    sensors *self = malloc(sizeof *self);
    TRY(MADE(self, why));
    *self = (sensors){.inventory = hardware, .events = news, .worker = {.crew = workers}};
    gate_create(&self->gate);
    if (pthread_create(&self->thread, NULL, run_sampler, self) != 0) {
        free(self);
        return FAIL_MEMORY(why);
    }
    *made = self;
    return true;
}

void sensors_destroy(sensors *self)
{
    if (!self)
        return;
    pthread_join(self->thread, NULL);
    for (record *each; (each = self->records); free_record(each))
        self->records = each->next;
    gate_destroy(&self->gate);
    free(self);
}
