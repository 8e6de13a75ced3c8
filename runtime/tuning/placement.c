/* Acts on forecasts: starts the driver or prepares the job that one calls for, and forecasts again
 * with what that showed. Between choices, a run costs a few comparisons. */
#include "tuning/placement.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A choice takes about a microsecond for each part of a job. With nothing changed, the next comes
 * after this much work for each, which keeps their cost under a hundredth. */
#define SECONDS_BETWEEN_CHOICES 200e-6

enum {
    RUNS_BETWEEN_GUESSES = 16,      /* The data may have made a run far longer than predicted. */
    LAUNCHES_BETWEEN_SAMPLES = 200, /* Timing a run may cost as much as one more launch. */
    LEAST_TELLING_LAUNCHES = 4      /* In a shorter time, the launch hides the work. */
};

static weft_status make_forecast(placement *p)
{
    tuner_learn(p->tuner);
    TRY(p->kind->describe(p, &p->job));
    /* Describing a pipeline starts the drivers of its pinned stages. */
    TRY(tuner_refresh(p->tuner));
    TRY(forecast_make(p->tuner, &p->job, p->current, p->refusals, &p->forecast));
    p->has_forecast = true;
    return WEFT_OK;
}

/* Under the tuner's lock. With no device, `next` has the plugin to start, or NULL. */
static weft_status find_next(placement *p, verdict *next)
{
    tuner *t = p->tuner;
    p->moves = t->handle.context->moves;
    TRY(tuner_refresh(t));
    p->device_changes = t->device_changes;
    p->has_rivals = !t->only || p->refusals;
    p->has_forecast = false;
    *next = (verdict){.device = t->only};
    if (!p->has_rivals)
        return WEFT_OK;
    TRY(make_forecast(p));
    *next = p->forecast.best ? *p->forecast.best : (verdict){0};
    /* A start comes in two halves: the driver's, then the device's. */
    t->forgone_seconds = fmax(t->forgone_seconds - next->start / (next->device ? 1 : 2), 0);
    return WEFT_OK;
}

static weft_status start_driver(weft_context *context, plugin *wanted)
{
    pthread_mutex_lock(&context->driver_lock);
    weft_status status = plugin_start(context, wanted);
    pthread_mutex_unlock(&context->driver_lock);
    return status;
}

/* Keeps the thread's message as the reason that a device is out. */
static weft_status add_refusal(placement *p, const device *refusing, weft_status status)
{
    const char *message = weft_error_message();
    size_t bytes = strlen(message) + 1;
    refusal *added = malloc(sizeof *added + bytes);
    if (!added)
        return FAIL_MEMORY();
    *added = (refusal){p->refusals, refusing, status};
    memcpy(added->message, message, bytes);
    p->refusals = added;
    if (status != WEFT_ERROR_UNSUPPORTED)
        context_log(p->tuner->handle.context, WEFT_LOG_WARNING, "auto does not use %s: %s",
                    refusing->id, message);
    return WEFT_OK;
}

static void note_compiled(placement *p)
{
    tuner *t = p->tuner;
    pthread_mutex_lock(&t->lock);
    kernel_history *known = history_find(t->handle.context, &t->history, p->job.key);
    if (known)
        history_add_device(known, tuner_find(t, p->current)->key);
    pthread_mutex_unlock(&t->lock);
}

/* A failure that is the device's rules it out. One that is the call's is returned, unless the job
 * is prepared elsewhere, which shows that the call is sound. */
static weft_status try_device(placement *p, device *wanted)
{
    bool is_usable = false;
    weft_status status = device_self_test(p->tuner->handle.context, wanted, &is_usable);
    if (status == WEFT_OK && !is_usable)
        return WEFT_OK; /* The next list of candidates rules it out. */
    if (status == WEFT_OK)
        status = p->kind->move(p, wanted);
    if (status == WEFT_OK) {
        p->current = wanted;
        if (p->has_rivals)
            note_compiled(p);
        return WEFT_OK;
    }
    if (p->current || status == WEFT_ERROR_UNSUPPORTED || status == WEFT_ERROR_DEVICE ||
        (status == WEFT_ERROR_COMPILE && wanted != p->tuner->home.device))
        return add_refusal(p, wanted, status);
    return status;
}

/* The device that is nearest to hand says best what is wrong with the job. If that lacks a
 * compiler, a software device is better than none. */
static weft_status fall_back(placement *p)
{
    device *home = p->tuner->home.device;
    if (p->current)
        return WEFT_OK;
    if (home->lacks_compiler) {
        device_choice other;
        TRY(device_select(p->tuner->handle.context, "auto", &other));
        home = other.device;
    }
    for (const refusal *each = p->refusals; each; each = each->next)
        if (each->device == home)
            return FAIL(each->status, "%s", each->message);
    TRY(p->kind->move(p, home));
    p->current = home;
    return WEFT_OK;
}

/* Under the tuner's lock, with a forecast whose best is the current device. */
static stopwatch *take_sample(placement *p)
{
    tuner *t = p->tuner;
    const verdict *best = p->forecast.best;
    const work *total = &p->forecast.total;
    double least = LEAST_TELLING_LAUNCHES * fmax(best->launch, 1e-6), size = work_size(total);
    uint64_t device_key = tuner_find(t, p->current)->key;
    kernel_history *known = history_find(t->handle.context, &t->history, p->job.key);
    if (!known || best->uncorrected_run == 0 ||
        (!total->is_guess && fmax(best->run, best->uncorrected_run) < least))
        return NULL;
    bool is_learning = history_count_runs(known, device_key, size) < HISTORY_RUNS;
    double interval = LAUNCHES_BETWEEN_SAMPLES * best->launch;
    known->untimed_seconds +=
        (double)p->runs * fmax(best->run, total->is_guess ? interval / RUNS_BETWEEN_GUESSES : 0);
    if (!is_learning && known->untimed_seconds < interval)
        return NULL;
    for (size_t i = 0; i < COUNT_OF(t->samples); i++) {
        sample *each = &t->samples[i];
        if (each->is_taken)
            continue;
        *each = (sample){{pthread_self(), .holds = 1}, true, p->job.key, device_key, size,
                         best->uncorrected_run,        least};
        p->patience = is_learning ? 0 : p->patience;
        known->untimed_seconds = 0;
        return &each->watch;
    }
    return NULL;
}

/* Under the tuner's lock. */
static stopwatch *account_for_runs(placement *p)
{
    const verdict *best = p->forecast.best;
    double each = best->launch + best->run;
    forecast_note_runs(p->tuner, &p->job, &p->forecast, p->runs);
    double patience = SECONDS_BETWEEN_CHOICES * (double)p->job.part_count / fmax(each, 1e-9);
    p->patience =
        (uint64_t)(p->forecast.total.is_guess ? fmin(patience, RUNS_BETWEEN_GUESSES) : patience);
    return take_sample(p);
}

/* `watch` is NULL unless the job is about to run. */
static weft_status choose(placement *p, stopwatch **watch)
{
    tuner *t = p->tuner;
    p->patience = 0;
    for (;;) {
        verdict next = {0};
        pthread_mutex_lock(&t->lock);
        weft_status status = find_next(p, &next);
        bool stays = status == WEFT_OK && next.device && next.device == p->current;
        if (stays && watch && p->has_rivals)
            *watch = account_for_runs(p);
        pthread_mutex_unlock(&t->lock);
        TRY(status);
        if (!next.device && !next.plugin)
            return fall_back(p);
        if (!stays)
            TRY(next.device ? try_device(p, next.device)
                            : start_driver(t->handle.context, next.plugin));
        if (!next.device || next.device != p->current)
            continue;
        if (!p->has_rivals)
            p->patience = UINT64_MAX;
        if (stays || !watch || !p->has_rivals)
            return WEFT_OK;
    }
}

weft_status placement_choose(placement *p)
{
    TRY(choose(p, NULL));
    p->is_stale = false;
    p->awaits_first_run = true;
    return WEFT_OK;
}

/* A launch that is made, run and destroyed needs only the one forecast. */
static bool has_fresh_choice(const placement *p)
{
    const weft_context *context = p->tuner->handle.context;
    return p->awaits_first_run && p->has_rivals && p->has_forecast && p->forecast.best &&
           p->forecast.best->device == p->current && p->device_changes == context->device_changes &&
           p->moves == context->moves;
}

weft_status placement_begin_run(placement *p, stopwatch **watch)
{
    *watch = NULL;
    pthread_mutex_lock(&p->tuner->lock);
    bool is_fresh = has_fresh_choice(p);
    if (is_fresh)
        *watch = account_for_runs(p);
    pthread_mutex_unlock(&p->tuner->lock);
    if (!is_fresh)
        TRY(choose(p, watch));
    p->is_stale = p->awaits_first_run = false;
    p->runs = 0;
    return WEFT_OK;
}

void placement_end_run(stopwatch *watch)
{
    watch->holds--;
}

static void forget_refusals(placement *p, bool forgets_all)
{
    for (refusal **link = &p->refusals, *each; (each = *link);) {
        if (forgets_all || each->status == WEFT_ERROR_UNSUPPORTED ||
            each->status == WEFT_ERROR_MEMORY) {
            *link = each->next;
            free(each);
        } else {
            link = &each->next;
        }
    }
}

void placement_unsettle(placement *p, bool may_fit)
{
    p->awaits_first_run = false;
    p->has_forecast &= p->has_rivals && !may_fit;
    if (!p->has_rivals)
        return;
    p->is_stale = true;
    p->patience = 0;
    if (may_fit)
        forget_refusals(p, false);
}

weft_status placement_prepare_explanation(placement *p)
{
    if (p->is_stale)
        TRY(placement_choose(p));
    if (p->has_forecast)
        return WEFT_OK;
    pthread_mutex_lock(&p->tuner->lock);
    weft_status status = make_forecast(p);
    pthread_mutex_unlock(&p->tuner->lock);
    return status;
}

void placement_explain(const placement *p, const char *rest, text *out)
{
    forecast_explain(p->tuner, &p->forecast, p->current, out);
    rest += strcspn(rest, "\n");
    text_print(out, "%s", rest + (*rest != '\0'));
}

void placement_close(placement *p)
{
    forget_refusals(p, true);
    free(p->forecast.verdicts);
}
