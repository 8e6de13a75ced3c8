/* A task climbs its ladder of sizes, with a few samples at each. What one size cost predicts the
 * next, so the climb stops short on a slow device and never starts a run that it cannot afford. The
 * last size gets many samples, beside the ceilings that it is held against. Then a workload's curve
 * is bisected around its break-even sizes. */
#include "tuning/benchmark/measure.h"

#include "platform/clock.h"

#include <math.h>
#include <stdio.h>

/* In a run this long, launching and ramping up no longer count. */
#define STEADY_SECONDS 0.01

/* A ceiling has only the first contender, and a size on the way up at most the first three. */
enum { RESIDENT, SCALAR, WITH_TRANSFERS, READING, COPYING, TRANSFERS, CONTENDER_COUNT };
enum { LEAST_SAMPLES = 3, LEAST_FINAL_SAMPLES = 5 };

typedef struct climb {
    venue *place;
    task_id id;
    const task *task;
    const allowance *given;
    double began, compile_seconds_before;
    record *result;

    /* At the present size. */
    trial subject, reading, copying;
    contender contenders[CONTENDER_COUNT];
} climb;

static bool is_workload(const climb *state)
{
    return state->id >= CEILING_COUNT;
}

static double compile_seconds(const climb *state)
{
    return state->place->compile_seconds - state->compile_seconds_before;
}

static double seconds_left(const climb *state)
{
    double end = state->began + state->given->seconds + compile_seconds(state);
    return fmin(end, state->given->deadline) - platform_seconds();
}

static weft_status race(climb *state, size_t count, const effort *wanted)
{
    return timing_race(state->contenders, count, wanted, state->given->tick,
                       state->given->tick_data);
}

static double median(const climb *state, size_t which)
{
    return state->contenders[which].count ? timing_median(&state->contenders[which]) : NAN;
}

/* ---- One size ---- */

static void leave_size(climb *state)
{
    trial_close(&state->subject);
    trial_close(&state->reading);
    trial_close(&state->copying);
}

static weft_status enter_size(climb *state, size_t scale)
{
    static timed_function *const actions[] = {[ACTION_LAUNCH] = trial_run_resident,
                                              [ACTION_UPLOAD] = trial_upload,
                                              [ACTION_DOWNLOAD] = trial_download};
    leave_size(state);
    TRY(state->given->tick(state->given->tick_data));
    trial *subject = &state->subject;
    TRY(trial_open(subject, state->place, state->id, scale));
    contender *all = state->contenders;
    all[RESIDENT] = (contender){actions[state->task->action], .data = subject};
    all[SCALAR] = (contender){trial_run_scalar, .data = subject};
    all[WITH_TRANSFERS] = (contender){trial_run_with_transfers, .data = subject};

    double seconds = state->given->seconds / 200;
    effort brief = {LEAST_SAMPLES, 9, seconds, fmin(seconds / 9, 0.5e-3)};
    TRY(race(state, is_workload(state) ? WITH_TRANSFERS + 1 : 1, &brief));
    return trial_check(subject);
}

static void add_point(climb *state)
{
    const problem *posed = &state->subject.problem;
    weft_curve_point point = {sizeof point, posed->elements, median(state, SCALAR),
                              median(state, RESIDENT), median(state, WITH_TRANSFERS)};
    curve_add(&state->result->times, posed->scale, point);
}

/* ---- The climb ---- */

/* The least that it would take to end the climb at another size. */
static double predict_seconds(const climb *state, const problem *next)
{
    /* A trial runs twice before it is timed, and a workload's ceilings take about as long as it. */
    double runs = (LEAST_FINAL_SAMPLES + 2) * median(state, RESIDENT);
    double seconds = state->subject.host_seconds + runs;
    if (is_workload(state))
        seconds += (state->task->unit == UNIT_BYTES ? 2 * runs : 0) +
                   LEAST_FINAL_SAMPLES * (median(state, SCALAR) + median(state, WITH_TRANSFERS));
    const problem *now = &state->subject.problem;
    return seconds * (now->operations ? next->operations / now->operations
                                      : problem_bytes(next) / problem_bytes(now));
}

/* The kernel that reads for a workload's ceiling has all of its bytes in one buffer. */
static bool has_room(const climb *state, const problem *next)
{
    size_t scale = ceiling_scale_for(TASK_BANDWIDTH_READ, problem_footprint(next));
    problem reading = task_get(TASK_BANDWIDTH_READ)->pose(scale, state->place->device);
    return venue_holds(state->place, is_workload(state) ? &reading : next);
}

/* The next scale, or 0 with the reason in the record if that is not simply the end. */
static size_t choose_next(climb *state)
{
    const ladder *scales = &state->task->scales;
    record *result = state->result;
    size_t scale = state->subject.problem.scale;
    bool is_steady = median(state, RESIDENT) >= STEADY_SECONDS;
    result->is_representative = is_steady || scale == scales->full;
    if (scale == scales->full || (state->task->type && is_steady))
        return 0;
    scale = scale * scales->growth < scales->full ? scale * scales->growth : scales->full;
    problem next = state->task->pose(scale, state->place->device);
    const char *lack = "time";
    if (!has_room(state, &next)) {
        lack = "memory";
        result->is_representative = true;
    } else if (predict_seconds(state, &next) <= seconds_left(state)) {
        return scale;
    }
    if (state->task->type)
        snprintf(result->reason, sizeof result->reason,
                 "too short to reach the peak, for lack of %s", lack);
    else
        snprintf(result->reason, sizeof result->reason, "scaled down from %s, for lack of %s",
                 state->task->pose(scales->full, state->place->device).text, lack);
    return 0;
}

/* ---- The last size ---- */

/* Bandwidth depends on which cache the data fits in, so it is measured on as much data. */
static weft_status open_ceiling(climb *state, trial *ceiling, task_id id, size_t which)
{
    size_t scale = ceiling_scale_for(id, problem_footprint(&state->subject.problem));
    TRY(trial_open(ceiling, state->place, id, scale));
    state->contenders[which] = (contender){trial_run_resident, .data = ceiling};
    return WEFT_OK;
}

static weft_status sample_fully(climb *state)
{
    size_t count = 1;
    if (is_workload(state)) {
        TRY(open_ceiling(state, &state->reading, TASK_BANDWIDTH_READ, READING));
        TRY(open_ceiling(state, &state->copying, TASK_BANDWIDTH_COPY, COPYING));
        state->contenders[TRANSFERS] =
            (contender){trial_upload_and_download, .data = &state->subject};
        count = state->place->device->uses_host_memory ? TRANSFERS : TRANSFERS + 1;
    }
    /* The rest is for the bisection, and for the tasks that follow. */
    double seconds = fmax(seconds_left(state), 0) * 0.6 / (double)count;
    effort full = {LEAST_FINAL_SAMPLES, TIMING_MOST_SAMPLES, seconds,
                   fmin(seconds / TIMING_MOST_SAMPLES, 1e-3)};
    TRY(race(state, count, &full));
    if (is_workload(state)) {
        TRY(trial_check(&state->reading));
        TRY(trial_check(&state->copying));
    }
    return trial_check(&state->subject);
}

static double value_of(const climb *state, double seconds)
{
    const problem *posed = &state->subject.problem;
    if (state->task->action != ACTION_LAUNCH)
        return (double)posed->output * sizeof(float) / seconds;
    if (state->task->unit == UNIT_SECONDS)
        return seconds;
    return (state->task->unit == UNIT_BYTES ? problem_bytes(posed) : posed->operations) / seconds;
}

static weft_status record_figures(climb *state)
{
    record *result = state->result;
    weft_measurement *info = &result->info;
    const weft_launch_info *launch;
    TRY(weft_launch_describe(state->subject.launch, &launch));
    result->was_cached = launch->is_cached;
    snprintf(result->vendor_library, sizeof result->vendor_library, "%s", launch->vendor_library);
    /* Any steady run finds the same peak, however many work-items that takes. */
    bool is_peak = state->task->type && result->is_representative;
    snprintf(result->problem, sizeof result->problem, "%s",
             is_peak ? "multiply-adds" : state->subject.problem.text);
    info->seconds = median(state, RESIDENT);
    info->value = value_of(state, info->seconds);
    info->spread = timing_spread(&state->contenders[RESIDENT]);
    info->samples = state->contenders[RESIDENT].count;
    return WEFT_OK;
}

/* The roofline: a run takes at least as long as one pass through its memory, and as its arithmetic.
 * What only reads is held against reading, and the rest against the faster of reading and copying.
 */
static void record_share(climb *state, double float_peak)
{
    const problem *posed = &state->subject.problem;
    if (state->task->unit == UNIT_FLOPS && isnan(float_peak))
        return;
    double reading = problem_bytes(&state->reading.problem) / median(state, READING);
    double copying = problem_bytes(&state->copying.problem) / median(state, COPYING);
    bool copies = posed->output > 1 && copying > reading;
    task_id bound = copies ? TASK_BANDWIDTH_COPY : TASK_BANDWIDTH_READ;
    double least_seconds = problem_footprint(posed) / (copies ? copying : reading);
    if (state->task->unit == UNIT_FLOPS && posed->operations / float_peak > least_seconds) {
        bound = TASK_PEAK_FLOAT;
        least_seconds = posed->operations / float_peak;
    }
    state->result->info.ceiling = task_get(bound)->name;
    state->result->info.ceiling_share = least_seconds / median(state, RESIDENT);
}

static weft_status bisect(climb *state, bool with_transfers)
{
    size_t scale;
    while ((scale = curve_next_scale(&state->result->times, with_transfers))) {
        problem next = state->task->pose(scale, state->place->device);
        if (predict_seconds(state, &next) > seconds_left(state))
            break;
        TRY(enter_size(state, scale));
        add_point(state);
    }
    return WEFT_OK;
}

static weft_status finish_workload(climb *state, double float_peak)
{
    weft_measurement *info = &state->result->info;
    record_share(state, float_peak);
    info->transfer_seconds = state->place->device->uses_host_memory ? 0 : median(state, TRANSFERS);
    info->speedup = median(state, SCALAR) / median(state, RESIDENT);
    info->speedup_with_transfers = median(state, SCALAR) / median(state, WITH_TRANSFERS);
    TRY(bisect(state, false));
    TRY(bisect(state, true));
    info->break_even = curve_break_even(&state->result->times, false);
    info->break_even_with_transfers = curve_break_even(&state->result->times, true);
    return WEFT_OK;
}

static weft_status run_climb(climb *state, double float_peak)
{
    TRY(enter_size(state, state->task->scales.first));
    for (size_t scale; (scale = choose_next(state));) {
        add_point(state);
        TRY(enter_size(state, scale));
    }
    state->result->info.compile_seconds = compile_seconds(state);
    TRY(sample_fully(state));
    add_point(state);
    TRY(record_figures(state));
    return is_workload(state) ? finish_workload(state, float_peak) : WEFT_OK;
}

weft_status measure(venue *place, task_id id, const allowance *given, double float_peak,
                    record *result)
{
    climb state = {
        place,           id, task_get(id), given, platform_seconds(), place->compile_seconds,
        .result = result};
    weft_status status = run_climb(&state, float_peak);
    leave_size(&state);
    result->info.curve_count = result->times.count;
    return status;
}

void record_clear(record *result, task_id id)
{
    static const char *const units[] = {"s", "B/s", "FLOP/s", "OP/s"};
    *result = (record){.info = {
                           .size = sizeof result->info,
                           .name = task_get(id)->name,
                           .is_ceiling = id < CEILING_COUNT,
                           .reason = result->reason,
                           .problem = result->problem,
                           .value = NAN,
                           .unit = units[task_get(id)->unit],
                           .seconds = NAN,
                           .spread = NAN,
                           .compile_seconds = NAN,
                           .curve = result->points,
                           .transfer_seconds = NAN,
                           .ceiling = "",
                           .ceiling_share = NAN,
                           .speedup = NAN,
                           .speedup_with_transfers = NAN,
                           .break_even = NAN,
                           .break_even_with_transfers = NAN,
                           .vendor_library = result->vendor_library,
                       }};
    for (size_t index = 0; index < CURVE_MOST_POINTS; index++)
        result->points[index] = &result->times.points[index];
}
