/* Runs the tasks that a filter chooses, and shares the time among them. */
#include "platform/clock.h"
#include "tuning/benchmark/measure.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_SECONDS 40

/* A slow compiler may use up the time, so those that say least about a device run last. */
static const task_id running_order[] = {
    TASK_LAUNCH_LATENCY,
    TASK_BANDWIDTH_COPY,
    TASK_BANDWIDTH_READ,
    TASK_UPLOAD,
    TASK_DOWNLOAD,
    TASK_PEAK_FLOAT,
    TASK_VECTOR_ADD,
    TASK_SUM,
    TASK_CONVOLUTION,
    TASK_MATMUL,
    TASK_FFT,
    TASK_PEAK_DOUBLE,
    TASK_PEAK_HALF,
    TASK_PEAK_INT32,
    TASK_PEAK_BFLOAT16,
    TASK_PEAK_INT8,
    TASK_VECTOR_DOT,
    TASK_VECTOR_AXPY,
    TASK_VECTOR_SCALE,
    TASK_VECTOR_MULTIPLY,
};
_Static_assert(COUNT_OF(running_order) == TASK_COUNT, "every task has its turn");

typedef struct benchmark {
    handle handle;
    weft_benchmark info;
    const weft_measurement *listed[TASK_COUNT];
    record records[TASK_COUNT];
} benchmark;

typedef struct agenda {
    weft_benchmark_options options;
    bool is_asked[TASK_COUNT];  /* By the filter. */
    bool is_listed[TASK_COUNT]; /* Those, and the ceilings that they are held against. */
    double deadline;
    unsigned weight, weight_done; /* Of the listed tasks that the device can run. */
    bool has_answered;            /* One of the asked has been tried. */
    bool is_cancelled;

    /* The task at hand. */
    const task *task;
    double task_began, task_seconds;
} agenda;

/* ---- The filter ---- */

static weft_status refuse_part(const char *part, size_t length)
{
    error_set("no measurement's name contains '%.*s'; the names are", (int)length, part);
    for (task_id id = 0; id < TASK_COUNT; id++)
        error_append("%s %s", id ? "," : "", task_get(id)->name);
    return WEFT_ERROR_ARGUMENT;
}

static weft_status apply_part(agenda *work, const char *part, size_t length)
{
    bool matches = false;
    for (task_id id = 0; id < TASK_COUNT; id++) {
        const task *each = task_get(id);
        if (!memmem(each->name, strlen(each->name), part, length))
            continue;
        matches = work->is_asked[id] = work->is_listed[id] = true;
        work->is_listed[TASK_PEAK_FLOAT] |= id >= CEILING_COUNT && each->unit == UNIT_FLOPS;
    }
    return matches ? WEFT_OK : refuse_part(part, length);
}

static weft_status apply_filter(agenda *work, const char *filter)
{
    const char *separators = ", ", *part = filter + strspn(filter, separators);
    do {
        size_t length = strcspn(part, separators);
        TRY(apply_part(work, part, length));
        part += length + strspn(part + length, separators);
    } while (*part);
    return WEFT_OK;
}

/* ---- The tasks ---- */

/* Fails if a task makes no sense on a device. */
static weft_status check_applies(const task *wanted, const device *where)
{
    if (wanted->action != ACTION_LAUNCH && where->uses_host_memory)
        return FAIL(WEFT_ERROR_UNSUPPORTED, "the device works on host memory in place");
    if (wanted->needs & ~where->info.features)
        return FAIL(WEFT_ERROR_UNSUPPORTED, "the device lacks %s",
                    weft_feature_name(wanted->needs));
    if (wanted->needs & where->info.emulated_features)
        return FAIL(WEFT_ERROR_UNSUPPORTED, "%s is emulated", weft_feature_name(wanted->needs));
    return WEFT_OK;
}

static weft_status tick(void *data)
{
    agenda *work = data;
    if (work->options.progress && !work->is_cancelled) {
        double part = fmin((platform_seconds() - work->task_began) / work->task_seconds, 1);
        double done = (work->weight_done + part * work->task->weight) / work->weight;
        work->is_cancelled =
            !work->options.progress(work->options.progress_user, work->task->name, done);
    }
    return work->is_cancelled ? FAIL(WEFT_ERROR_UNSUPPORTED, "cancelled") : WEFT_OK;
}

/* However short the time, the first task that was asked for runs at its smallest size. */
static weft_status attempt(agenda *work, venue *place, task_id id, record records[])
{
    TRY(check_applies(task_get(id), place->device));
    work->task = task_get(id);
    work->task_began = platform_seconds();
    double left = work->deadline - work->task_began;
    work->task_seconds = fmax(left * work->task->weight / (work->weight - work->weight_done), 1e-6);
    allowance given = {work->task_seconds, work->deadline, tick, work};
    weft_status status = tick(work);
    if (status == WEFT_OK && left <= 0 && work->has_answered)
        status = FAIL(WEFT_ERROR_UNSUPPORTED, "the time was spent");
    if (status == WEFT_OK)
        status = measure(place, id, &given, records[TASK_PEAK_FLOAT].info.value, &records[id]);
    work->weight_done += work->task->weight;
    work->has_answered |= work->is_asked[id];
    return status;
}

static void record_failure(record *result, task_id id, weft_status status)
{
    record_clear(result, id);
    result->info.outcome =
        status == WEFT_ERROR_UNSUPPORTED ? WEFT_OUTCOME_SKIPPED : WEFT_OUTCOME_FAILED;
    snprintf(result->reason, sizeof result->reason, "%s", weft_error_message());
}

static void run_tasks(agenda *work, venue *place, benchmark *made)
{
    for (task_id id = 0; id < TASK_COUNT; id++) {
        record_clear(&made->records[id], id);
        if (!work->is_listed[id])
            continue;
        made->listed[made->info.measurement_count++] = &made->records[id].info;
        if (check_applies(task_get(id), place->device) == WEFT_OK)
            work->weight += task_get(id)->weight;
    }
    bool has_failed = false;
    for (size_t turn = 0; turn < TASK_COUNT; turn++) {
        task_id id = running_order[turn];
        weft_status status =
            work->is_listed[id] ? attempt(work, place, id, made->records) : WEFT_OK;
        if (status != WEFT_OK)
            record_failure(&made->records[id], id, status);
        has_failed |= made->records[id].info.outcome == WEFT_OUTCOME_FAILED;
    }
    made->info.is_cancelled = work->is_cancelled;
    /* Good figures would draw work to a device that gets it wrong. */
    if (!work->is_cancelled && !has_failed)
        made->info.refreshed_profile =
            refresh_profile(place->context, place->device, made->records);
}

/* ---- The calls ---- */

static weft_status read_options(agenda *work, const weft_benchmark_options *options)
{
    weft_benchmark_options *known = &work->options;
    TRY(sized_read(known, sizeof *known, options, "weft_benchmark_options"));
    if (!isfinite(known->seconds) || known->seconds < 0)
        return FAIL(WEFT_ERROR_ARGUMENT, "a benchmark's seconds must be finite and not negative");
    if (known->seconds == 0)
        known->seconds = DEFAULT_SECONDS;
    return apply_filter(work, known->filter ? known->filter : "");
}

static void close_benchmark(handle *closed)
{
    free(closed);
}

weft_status weft_benchmark_run(weft_context *context, const char *selector,
                               const weft_benchmark_options *options, const weft_benchmark **result)
{
    REQUIRE(result);
    *result = NULL;
    REQUIRE_CONTEXT(context);
    double began = platform_seconds();
    agenda work = {0};
    TRY(read_options(&work, options));
    work.deadline = began + work.options.seconds;
    device_choice choice;
    TRY(device_select(context, selector, &choice));
    venue place;
    TRY(venue_open(&place, context, choice.device));
    benchmark *made = malloc(sizeof *made);
    if (made) {
        made->info =
            (weft_benchmark){sizeof made->info, &choice.device->info, .measurements = made->listed};
        run_tasks(&work, &place, made);
        made->info.seconds = platform_seconds() - began;
        handle_open(&made->handle, context, close_benchmark);
        *result = &made->info;
    }
    venue_close(&place);
    return made ? WEFT_OK : FAIL_MEMORY();
}

void weft_benchmark_destroy(const weft_benchmark *result)
{
    if (result)
        handle_close(&CONTAINER_OF(result, benchmark, info)->handle);
}
