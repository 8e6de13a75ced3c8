/* Lists the candidates, again whenever a driver starts, a device opens or is tested, or a profile
 * is saved. */
#include "tuning/tuner.h"

#include "core/stored.h"
#include "platform/machine.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_STORED = 8, /* Profiles read for a driver that has not started. */
    /* Profiles may be of hardware that has since changed. So even where they show nothing worth a
     * start, work that takes this many times as long as one has a look. */
    PATIENCE_WITH_PROFILES = 20
};

typedef struct roster {
    const tuner *tuner;
    candidate *items;
    size_t count;
    bool has_discrete_gpu;
} roster;

static candidate *add(roster *all, plugin *owner, const device_sketch *sketch)
{
    candidate *added = &all->items[all->count++];
    *added = (candidate){
        .plugin = owner,
        .is_preferred = plugin_is_preferred(all->tuner->handle.context, owner),
        .is_measured = sketch->measured.launch_seconds > 0 || sketch->measured.bandwidth > 0 ||
                       sketch->measured.rates[PRECISION_FLOAT] > 0,
        .is_cpu = sketch->kind == WEFT_DEVICE_CPU,
        .uses_host_memory = sketch->uses_host_memory,
        /* Corrections to one profile do not apply to the next. */
        .key = stored_hash(sketch->identity, &sketch->measured, sizeof sketch->measured),
        .place = sketch->uses_host_memory ? PLACE_HOST : 0,
        .features = sketch->features,
        .memory_bytes = sketch->memory_bytes,
        .figures = profile_complete(sketch),
    };
    return added;
}

static objection object_to_device(const tuner *t, const device *asked)
{
    const char *variable = device_hidden_by(t->handle.context, asked);
    if (variable)
        return (objection){"it is hidden by ", variable};
    if (*asked->self_test.fault)
        return (objection){"", asked->self_test.fault};
    if (asked == t->home.device)
        return (objection){0};
    if (asked->lacks_compiler)
        return (objection){"it has no compiler: ", asked->info.warning};
    return (objection){asked->info.is_software ? "it is a software device" : NULL, ""};
}

static void add_device(roster *all, device *started)
{
    device_sketch sketch = profile_load(all->tuner->handle.context, started);
    candidate *added = add(all, started->plugin, &sketch);
    added->device = started;
    added->objection = object_to_device(all->tuner, started);
    added->is_open = started->is_open;
    added->place = started->is_open ? started->place : added->place;
    added->figures.start_seconds *= started->is_open ? 0 : 0.5;
}

static void add_unstarted(roster *all, plugin *owner)
{
    static const device_sketch unknown = {
        .features = UINT64_MAX, .memory_bytes = UINT64_MAX, .kind = WEFT_DEVICE_DISCRETE_GPU};
    if (owner->started || (plugin_needs_gpu(owner) && !all->tuner->has_gpu)) {
        add(all, owner, &unknown)->objection =
            owner->started ? (objection){"", owner->info.reason}
                           : (objection){"the system shows no GPU, so it was not started", ""};
        return;
    }
    device_sketch stored[MAX_STORED];
    size_t count = profile_list(all->tuner->handle.context, owner, stored, MAX_STORED);
    for (size_t i = 0; i < count; i++)
        if (!stored[i].is_software)
            add(all, owner, &stored[i]);
    candidate *rest = add(all, owner, &unknown);
    rest->is_unknown = true;
    if (count && count >= stored[0].siblings)
        rest->figures.start_seconds =
            PATIENCE_WITH_PROFILES *
            fmax(rest->figures.start_seconds, stored[0].measured.start_seconds);
    if (all->has_discrete_gpu)
        rest->objection =
            (objection){"another driver has a discrete GPU, so it was not started", ""};
}

static device *find_only(const roster *all)
{
    size_t counts[2] = {0};
    device *found[2] = {0};
    for (size_t i = 0; i < all->count; i++) {
        const candidate *each = &all->items[i];
        if (!each->objection.words)
            found[each->is_preferred] = counts[each->is_preferred]++ ? NULL : each->device;
    }
    return found[counts[true] != 0];
}

/* Under the driver lock. */
static weft_status list_candidates(tuner *t)
{
    weft_context *context = t->handle.context;
    roster all = {.tuner = t};
    size_t room = 1;
    for (size_t i = 0; i < context->plugin_count; i++) {
        plugin *each = context->plugins[i];
        if (each->slots.backend == WEFT_BACKEND_CPU)
            TRY(plugin_start(context, each));
        room += each->started ? each->device_count + 1 : MAX_STORED + 1;
        for (uint32_t j = 0; j < each->device_count; j++)
            all.has_discrete_gpu |=
                device_class_of(context, &each->devices[j]) == CLASS_DISCRETE_GPU;
    }
    unsigned changes = context->device_changes;
    all.items = malloc(room * sizeof *all.items);
    if (!all.items)
        return FAIL_MEMORY();
    for (size_t order = 0; order < ROUTE_ORDER_COUNT; order++) {
        for (size_t i = 0; i < context->plugin_count; i++) {
            plugin *each = context->plugins[i];
            if (route_order(each->slots.backend) != order)
                continue;
            for (uint32_t j = 0; j < each->device_count; j++)
                add_device(&all, &each->devices[j]);
            if (each->device_count == 0)
                add_unstarted(&all, each);
        }
    }
    free(t->candidates);
    t->candidates = all.items;
    t->count = all.count;
    t->only = find_only(&all);
    t->device_changes = changes;
    return WEFT_OK;
}

weft_status tuner_refresh(tuner *t)
{
    weft_context *context = t->handle.context;
    if (t->candidates && t->device_changes == context->device_changes)
        return WEFT_OK;
    pthread_mutex_lock(&context->driver_lock);
    weft_status status = list_candidates(t);
    pthread_mutex_unlock(&context->driver_lock);
    return status;
}

const candidate *tuner_find(const tuner *t, const device *wanted)
{
    const candidate *found = t->candidates;
    while (found->device != wanted)
        found++;
    return found;
}

void tuner_learn(tuner *t)
{
    for (size_t i = 0; i < COUNT_OF(t->samples); i++) {
        sample *each = &t->samples[i];
        if (!each->is_taken || each->watch.holds)
            continue;
        each->is_taken = false;
        double seconds = each->watch.seconds;
        kernel_history *known =
            seconds > 0 ? history_find(t->handle.context, &t->history, each->kernel_key) : NULL;
        bool tells = fmax(seconds, each->predicted_seconds) > each->least_seconds;
        if (known)
            history_add_run(known, each->device_key, each->size,
                            tells ? seconds / each->predicted_seconds : 1);
    }
}

static void close_tuner(handle *closed)
{
    tuner *t = (tuner *)closed;
    tuner_learn(t);
    history_close(closed->context, &t->history);
    pthread_mutex_destroy(&t->lock);
    free(t->candidates);
    free(t);
}

/* Under the driver lock. */
static weft_status find_cpu(weft_context *context, device **found)
{
    for (size_t i = 0; i < context->plugin_count && !*found; i++) {
        plugin *each = context->plugins[i];
        if (each->slots.backend != WEFT_BACKEND_CPU)
            continue;
        TRY(plugin_start(context, each));
        /* One with no compiler still runs bundles, and they must not wait for other drivers. */
        device_class class = device_class_of(context, each->devices);
        if (class == CLASS_CPU || (class == CLASS_NO_COMPILER && !each->devices->info.is_software))
            *found = each->devices;
    }
    return WEFT_OK;
}

static weft_status find_home(weft_context *context, device_choice *home)
{
    if (context->preference == WEFT_PREFER_AUTO) {
        pthread_mutex_lock(&context->driver_lock);
        weft_status status = find_cpu(context, &home->device);
        pthread_mutex_unlock(&context->driver_lock);
        TRY(status);
    }
    bool is_usable = false;
    if (home->device)
        TRY(device_self_test(context, home->device, &is_usable));
    return is_usable ? WEFT_OK : device_select(context, "auto", home);
}

weft_status tuner_get(weft_context *context, tuner **found)
{
    *found = (tuner *)context->tuner;
    if (*found)
        return WEFT_OK;
    device_choice home = {0};
    TRY(find_home(context, &home));
    tuner *made = malloc(sizeof *made);
    if (!made)
        return FAIL_MEMORY();
    *made = (tuner){
        .handle = {.context = context, .close = close_tuner},
        .has_gpu = platform_has_gpu(),
        .home = home,
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    list_clear(&made->handle.link);
    handle *other = NULL;
    if (!atomic_compare_exchange_strong(&context->tuner, &other, &made->handle))
        close_tuner(&made->handle);
    *found = (tuner *)context->tuner;
    return WEFT_OK;
}
