/* A scan lists the plugin files, probes each in a worker of its own, and then has one worker load
 * all that survived, since it takes every driver to know which devices are the same hardware. */
#include "api/rest/state/inventory.h"

#include "api/rest/base/gate.h"
#include "api/rest/base/log.h"
#include "api/rest/base/members.h"
#include "api/views/views.h"

#include <math.h>
#include <stdlib.h>

/* How long a plugin that is slow to start may hold back the first news of the others. */
enum { EARLY_SECONDS = 3 };

struct inventory {
    crew *crew;
    store *store;
    events *events;
    pthread_t scanner;
    gate gate;
    json_t *snapshot;
    uint64_t requested, completed;
    bool has_failed; /* The latest scan, with `failure`. */
    fault failure;
    bool is_closed;
};

typedef struct probe {
    inventory *owner;
    pthread_t thread;
    bool has_thread;
    /* The owner's gate guards these. */
    json_t *plugin;
    bool is_done;
} probe;

/* ---- Surveys ---- */

/* Gives the "plugins" and "devices" of a new worker that loads these paths. */
static json_t *survey(inventory *self, json_t *paths, fault *why)
{
    if (!MADE(paths, why))
        return NULL;
    worker surveyor = {.crew = self->crew};
    worker_terms terms = {.plugins = paths, .seconds = self->crew->settings->probe_seconds};
    json_t *found = worker_ask(&surveyor, json_pack("{ss}", "task", "survey"), &terms, why);
    worker_stop(&surveyor);
    return found;
}

static json_t *with_status(const json_t *plugin, const char *status, json_t *reason)
{
    return json_pack("{ss ss ss so sb}", "name", text_at(plugin, "name"), "path",
                     text_at(plugin, "path"), "status", status, "reason", reason, "unproven",
                     flag_at(plugin, "unproven"));
}

static json_t *as_failed(const json_t *plugin, const char *when, const fault *why)
{
    return with_status(plugin, "failed", json_sprintf("%s, %s", when, why->text));
}

static json_t *find_in_survey(const json_t *found, const json_t *plugin)
{
    return list_find(json_object_get(found, "plugins"), "path", text_at(plugin, "path"));
}

/* One that is unavailable is loaded too, because it still holds its name against later files. */
static bool is_usable(const json_t *plugin)
{
    return member_is(plugin, "status", "ready") || member_is(plugin, "status", "unavailable");
}

/* ---- Probes ---- */

static void *run_probe(void *user)
{
    probe *self = user;
    fault why;
    json_t *paths = json_pack("[s]", text_at(self->plugin, "path"));
    json_t *found = survey(self->owner, paths, &why);
    json_t *verdict = found ? json_incref(find_in_survey(found, self->plugin))
                            : as_failed(self->plugin, "while it was probed", &why);
    json_decref(found);
    json_decref(paths);
    gate_lock(&self->owner->gate);
    json_decref(self->plugin);
    self->plugin = verdict;
    self->is_done = true;
    gate_wake(&self->owner->gate);
    gate_unlock(&self->owner->gate);
    return NULL;
}

static void start_probe(probe *self, json_t *file, const json_t *disabled)
{
    const char *path = text_at(file, "path");
    const char *name = text_at_or(disabled, path, NULL);
    if (name) {
        self->plugin = with_status(file, "disabled", json_string("an administrator disabled it"));
        member_set(self->plugin, "name", json_string(name));
        self->is_done = true;
        return;
    }
    self->plugin = json_incref(file);
    self->has_thread = pthread_create(&self->thread, NULL, run_probe, self) == 0;
    if (!self->has_thread)
        run_probe(self);
}

/* Waits for all probes or for the deadline, and gives {"plugins", "usable", "is_complete"}. */
static json_t *gather(inventory *self, const probe *probes, size_t count, double deadline)
{
    json_t *plugins = json_array(), *usable = json_array();
    bool is_complete = true;
    gate_lock(&self->gate);
    for (const probe *each = probes; each < probes + count; each++) {
        while (!each->is_done && gate_wait(&self->gate, deadline))
            continue;
        is_complete &= each->is_done;
        /* A file that was removed meanwhile has no verdict. */
        if (!each->is_done)
            plugins = view_append(plugins, with_status(each->plugin, "unavailable",
                                                       json_string("it is still being probed")));
        else if (each->plugin)
            plugins = view_append(plugins, json_incref(each->plugin));
        if (each->is_done && is_usable(each->plugin))
            usable = view_append(usable, json_string(text_at(each->plugin, "path")));
    }
    gate_unlock(&self->gate);
    return json_pack("{so so sb}", "plugins", plugins, "usable", usable, "is_complete",
                     is_complete);
}

/* ---- Snapshots ---- */

/* Plugins that start alone may still fail together. Adding them one by one finds which. */
static json_t *survey_in_turn(inventory *self, json_t *draft, fault *why)
{
    json_t *plugins = json_object_get(draft, "plugins"), *usable = json_array();
    json_t *found = survey(self, usable, why);
    FOR_EACH_ITEM (plugin, plugins) {
        const char *path = text_at(plugin, "path");
        if (!found || !list_has(json_object_get(draft, "usable"), path))
            continue;
        json_array_append_new(usable, json_string(path));
        json_t *more = survey(self, usable, why);
        if (more) {
            json_decref(found);
            found = more;
        } else {
            json_array_remove(usable, json_array_size(usable) - 1);
            json_array_set_new(plugins, plugin_index,
                               as_failed(plugin, "beside the plugins before it", why));
        }
    }
    member_set(draft, "usable", usable);
    return found;
}

static bool add_devices(inventory *self, json_t *draft, fault *why)
{
    json_t *found = survey(self, json_object_get(draft, "usable"), why);
    TRY(found || (found = survey_in_turn(self, draft, why)));
    json_t *plugins = json_object_get(draft, "plugins");
    FOR_EACH_ITEM (plugin, plugins)
        if (list_has(json_object_get(draft, "usable"), text_at(plugin, "path")))
            json_array_set(plugins, plugin_index, find_in_survey(found, plugin));
    json_object_del(found, "plugins");
    char *text = json_dumps(found, JSON_COMPACT);
    bool is_added = json_object_update_new(draft, found) == 0 &&
                    member_set(draft, "devices_text", json_string(text));
    free(text);
    return MADE(is_added, why);
}

static void announce(inventory *self, const json_t *before, const json_t *after)
{
    FOR_EACH_ITEM (plugin, json_object_get(after, "plugins"))
        if (member_is(plugin, "status", "failed") &&
            !json_equal(plugin, find_in_survey(before, plugin)))
            log_line("the plugin %s failed: %s", text_at(plugin, "path"),
                     text_at(plugin, "reason"));
    static const char *const lists[] = {"plugins", "devices"};
    for (size_t index = 0; index < sizeof lists / sizeof *lists; index++)
        events_publish(self->events, lists[index],
                       json_pack("{sO}", lists[index], json_object_get(after, lists[index])));
}

/* Takes what gather() gave. */
static bool publish(inventory *self, json_t *draft, fault *why)
{
    if (!MADE(draft, why) || !add_devices(self, draft, why)) {
        json_decref(draft);
        return false;
    }
    gate_lock(&self->gate);
    json_t *before = self->snapshot;
    self->snapshot = draft;
    gate_wake(&self->gate);
    gate_unlock(&self->gate);
    announce(self, before, draft);
    json_decref(before);
    return true;
}

static bool probe_all(inventory *self, const json_t *files, const json_t *disabled, fault *why)
{
    size_t count = json_array_size(files);
    probe *probes = calloc(count + 1, sizeof *probes);
    TRY(MADE(probes, why));
    FOR_EACH_ITEM (file, files) {
        probes[file_index].owner = self;
        start_probe(&probes[file_index], file, disabled);
    }
    json_t *draft =
        gather(self, probes, count, self->snapshot ? INFINITY : platform_seconds() + EARLY_SECONDS);
    if (!flag_at(draft, "is_complete")) {
        publish(self, draft, why);
        draft = gather(self, probes, count, INFINITY);
    }
    for (probe *each = probes; each < probes + count; each++) {
        if (each->has_thread)
            pthread_join(each->thread, NULL);
        json_decref(each->plugin);
    }
    free(probes);
    return publish(self, draft, why);
}

static bool scan(inventory *self, fault *why)
{
    json_t *none = json_array(), *disabled = NULL;
    json_t *found = survey(self, none, why);
    bool is_done = found && store_get_disabled(self->store, &disabled, why) &&
                   probe_all(self, json_object_get(found, "plugins"), disabled, why);
    json_decref(disabled);
    json_decref(found);
    json_decref(none);
    return is_done;
}

static void *run_scanner(void *user)
{
    enum { RETRY_SECONDS = 5 };
    inventory *self = user;
    gate_lock(&self->gate);
    while (!self->is_closed) {
        if (self->completed == self->requested &&
            gate_wait(&self->gate,
                      self->has_failed ? platform_seconds() + RETRY_SECONDS : INFINITY))
            continue;
        uint64_t serving = self->requested;
        gate_unlock(&self->gate);
        fault why = {0};
        bool is_done = scan(self, &why);
        if (!is_done && why.cause != CAUSE_INTERRUPTED)
            log_line("cannot scan the plugins: %s", why.text);
        gate_lock(&self->gate);
        self->completed = serving;
        self->has_failed = !is_done;
        self->failure = why;
        gate_wake(&self->gate);
    }
    gate_unlock(&self->gate);
    return NULL;
}

/* ---- For other threads ---- */

bool inventory_create(crew *workers, store *kept, events *news, inventory **made, fault *why)
{
    inventory *self = malloc(sizeof *self);
    TRY(MADE(self, why));
    *self = (inventory){.crew = workers, .store = kept, .events = news, .requested = 1};
    gate_create(&self->gate);
    if (pthread_create(&self->scanner, NULL, run_scanner, self) != 0) {
        free(self);
        return FAIL_MEMORY(why);
    }
    *made = self;
    return true;
}

void inventory_close(inventory *self)
{
    if (!self)
        return;
    gate_lock(&self->gate);
    self->is_closed = true;
    gate_wake(&self->gate);
    gate_unlock(&self->gate);
}

void inventory_destroy(inventory *self)
{
    if (!self)
        return;
    pthread_join(self->scanner, NULL);
    json_decref(self->snapshot);
    gate_destroy(&self->gate);
    free(self);
}

json_t *inventory_wait(inventory *self, const json_t *known, double deadline)
{
    gate_lock(&self->gate);
    while (self->snapshot == known && !self->is_closed && gate_wait(&self->gate, deadline))
        continue;
    json_t *snapshot = json_incref(self->snapshot);
    gate_unlock(&self->gate);
    return snapshot;
}

bool inventory_get(inventory *self, json_t **snapshot, fault *why)
{
    *snapshot = inventory_wait(
        self, NULL, platform_seconds() + EARLY_SECONDS + self->crew->settings->probe_seconds);
    return *snapshot || FAIL(why, CAUSE_INTERRUPTED, NULL, "the plugins are not probed yet");
}

static uint64_t request(inventory *self)
{
    gate_wake(&self->gate);
    return ++self->requested;
}

void inventory_request(inventory *self)
{
    gate_lock(&self->gate);
    request(self);
    gate_unlock(&self->gate);
}

bool inventory_rescan(inventory *self, json_t **snapshot, fault *why)
{
    gate_lock(&self->gate);
    for (uint64_t ticket = request(self); self->completed < ticket && !self->is_closed;)
        gate_wait(&self->gate, INFINITY);
    bool is_done = !self->is_closed && !self->has_failed;
    *snapshot = is_done ? json_incref(self->snapshot) : NULL;
    if (!is_done)
        fault_set(why, CAUSE_INTERRUPTED, NULL, "cannot scan the plugins: %s",
                  self->is_closed ? "the daemon is stopping" : self->failure.text);
    gate_unlock(&self->gate);
    return is_done;
}

json_t *snapshot_find_device(const json_t *snapshot, const char *id)
{
    FOR_EACH_ITEM (device, json_object_get(snapshot, "devices"))
        if (list_find(json_object_get(device, "routes"), "id", id))
            return device;
    return NULL;
}

bool snapshot_check_selector(const json_t *snapshot, const char *selector, const char *field,
                             fault *why)
{
    if (strcmp(selector, "auto") == 0 || strcmp(selector, "rank") == 0 ||
        snapshot_find_device(snapshot, selector))
        return true;
    fault_set(why, CAUSE_ARGUMENT, field, "there is no device '%s'", selector);
    size_t length = strcspn(selector, ":");
    FOR_EACH_ITEM (plugin, json_object_get(snapshot, "plugins")) {
        const char *name = text_at(plugin, "name");
        if (strlen(name) != length || strncmp(name, selector, length) != 0)
            continue;
        if (member_is(plugin, "status", "ready"))
            return selector[length] == '\0';
        fault_set(why, CAUSE_ARGUMENT, field,
                  "there is no device '%s': its plugin's status is %s: %s", selector,
                  text_at(plugin, "status"), text_at(plugin, "reason"));
    }
    return false;
}
