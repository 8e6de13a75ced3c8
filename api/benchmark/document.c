/* Writes and reads the JSON of a benchmark. Files outlive releases, so within one format version
 * objects only gain keys, and the reader ignores those that it does not know. */
#include "api/benchmark/document.h"

#include "api/views/views.h"
#include "platform/machine.h"

#include <math.h>
#include <string.h>
#include <time.h>

#define FORMAT_NAME "weft-benchmark"

static const char *const outcome_names[] = {"measured", "skipped", "failed"};

const char *member_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

double member_number(const json_t *object, const char *key)
{
    const json_t *member = json_object_get(object, key);
    return json_is_number(member) ? json_number_value(member) : NAN;
}

json_t *benchmark_figure(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

/* ---- Writing ---- */

static json_t *view_count(double count)
{
    return isfinite(count) ? json_integer((json_int_t)count) : json_null();
}

/* clang-format off */

static json_t *view_point(const weft_curve_point *point)
{
    return json_pack("{sI so so so}",
        "elements", (json_int_t)point->elements,
        "scalar", benchmark_figure(point->scalar),
        "resident", benchmark_figure(point->resident),
        "with_transfers", benchmark_figure(point->with_transfers));
}

static json_t *view_measurement(const weft_measurement *measured)
{
    json_t *curve = json_array();
    for (size_t index = 0; index < measured->curve_count; index++)
        curve = view_append(curve, view_point(measured->curve[index]));
    return json_pack("{ss ss ss so ss so ss so so sI so so ss so so so so so so so}",
        "name", measured->name,
        "kind", measured->is_ceiling ? "ceiling" : "workload",
        "outcome", outcome_names[measured->outcome],
        "reason", view_text(measured->reason),
        "problem", measured->problem,
        "value", benchmark_figure(measured->value),
        "unit", measured->unit,
        "seconds", benchmark_figure(measured->seconds),
        "spread", benchmark_figure(measured->spread),
        "samples", (json_int_t)measured->samples,
        "compile_seconds", benchmark_figure(measured->compile_seconds),
        "transfer_seconds", benchmark_figure(measured->transfer_seconds),
        "ceiling", measured->ceiling,
        "ceiling_share", benchmark_figure(measured->ceiling_share),
        "speedup", benchmark_figure(measured->speedup),
        "speedup_with_transfers", benchmark_figure(measured->speedup_with_transfers),
        "break_even", view_count(measured->break_even),
        "break_even_with_transfers", view_count(measured->break_even_with_transfers),
        "vendor_library", view_text(measured->vendor_library),
        "curve", curve);
}

static json_t *view_run(const weft_benchmark *run)
{
    json_t *measurements = json_array();
    for (size_t index = 0; index < run->measurement_count; index++)
        measurements = view_append(measurements, view_measurement(run->measurements[index]));
    const weft_device *device = run->device;
    return json_pack("{so so so so ss sb so so so sb sb so}",
        "id", view_text(device->id),
        "backend", view_text(device->plugin),
        "name", view_text(device->name),
        "driver", view_text(device->driver),
        "kind", view_device_kind_name(device->kind),
        "software", device->is_software,
        "compute_units", device->compute_units ? json_integer(device->compute_units) : json_null(),
        "uuid", view_text(device->uuid),
        "seconds", benchmark_figure(run->seconds),
        "cancelled", run->is_cancelled,
        "refreshed_profile", run->refreshed_profile,
        "measurements", measurements);
}

static json_t *view_machine(void)
{
    platform_names names = platform_name_machine();
    return json_pack("{so so so so}",
        "host", view_text(names.host),
        "system", view_text(names.system),
        "release", view_text(names.release),
        "architecture", view_text(names.architecture));
}

json_t *benchmark_document(const weft_benchmark *const *runs, size_t count)
{
    json_t *devices = json_array();
    for (size_t index = 0; index < count; index++)
        devices = view_append(devices, view_run(runs[index]));
    char now[sizeof "2000-01-01T00:00:00Z"] = "";
    strftime(now, sizeof now, "%Y-%m-%dT%H:%M:%SZ",
             gmtime_r(&(time_t){time(NULL)}, &(struct tm){0}));
    return json_pack("{ss si ss ss so so}",
        "format", FORMAT_NAME,
        "version", BENCHMARK_FORMAT_VERSION,
        "weft", weft_version(),
        "time", now,
        "machine", view_machine(),
        "devices", devices);
}

/* clang-format on */

/* ---- Reading ---- */

/* The first of `keys` that is not a string with something in it, or NULL. */
static const char *missing_text(const json_t *object, const char *const *keys)
{
    while (*keys && member_text(object, *keys)[0])
        keys++;
    return *keys;
}

static bool is_outcome(const char *name)
{
    for (size_t index = 0; index < sizeof outcome_names / sizeof *outcome_names; index++)
        if (strcmp(name, outcome_names[index]) == 0)
            return true;
    return false;
}

/* The key that is wrong, or NULL. */
static const char *wrong_in_measurement(const json_t *measured)
{
    if (!member_text(measured, "name")[0])
        return "name";
    if (!is_outcome(member_text(measured, "outcome")))
        return "outcome";
    if (strcmp(member_text(measured, "outcome"), outcome_names[WEFT_OUTCOME_MEASURED]) != 0)
        return NULL;
    if (!(member_number(measured, "value") > 0))
        return "value";
    if (!(member_number(measured, "spread") >= 0))
        return "spread";
    return missing_text(measured, (const char *const[]){"problem", "unit", NULL});
}

static bool is_list(const json_t *list)
{
    return json_is_array(list) && json_array_size(list) <= BENCHMARK_MOST_ITEMS;
}

static bool check_device(const json_t *device, size_t position, report *outcome)
{
    const char *key = missing_text(device, (const char *const[]){"id", "backend", NULL});
    if (key)
        return REPORT_FAILURE(outcome, "devices[%zu].%s is missing or wrong", position, key);
    const json_t *measurements = json_object_get(device, "measurements");
    if (!is_list(measurements))
        return REPORT_FAILURE(outcome, "devices[%zu].measurements is not a list of at most %d",
                              position, BENCHMARK_MOST_ITEMS);
    for (size_t index = 0; index < json_array_size(measurements); index++) {
        key = wrong_in_measurement(json_array_get(measurements, index));
        if (key)
            return REPORT_FAILURE(outcome, "devices[%zu].measurements[%zu].%s is missing or wrong",
                                  position, index, key);
    }
    return true;
}

static bool check_document(const json_t *document, report *outcome)
{
    if (strcmp(member_text(document, "format"), FORMAT_NAME) != 0)
        return REPORT_FAILURE(outcome, "it is not a saved benchmark: it lacks \"format\": \"%s\"",
                              FORMAT_NAME);
    double version = member_number(document, "version");
    if (isnan(version))
        return REPORT_FAILURE(outcome, "version is missing or wrong");
    if (version != BENCHMARK_FORMAT_VERSION)
        return REPORT_FAILURE(outcome, "its format has version %g, but Weft %s reads version %d",
                              version, weft_version(), BENCHMARK_FORMAT_VERSION);
    const json_t *devices = json_object_get(document, "devices");
    if (!is_list(devices) || json_array_size(devices) == 0)
        return REPORT_FAILURE(outcome, "devices is not a list of 1 to %d", BENCHMARK_MOST_ITEMS);
    for (size_t index = 0; index < json_array_size(devices); index++)
        if (!check_device(json_array_get(devices, index), index, outcome))
            return false;
    return true;
}

static bool starts_with(const char *text, size_t bytes, const char *start)
{
    return bytes >= strlen(start) && memcmp(text, start, strlen(start)) == 0;
}

static bool load(const char *text, size_t bytes, json_t **document, report *outcome)
{
    static const char mark[] = "\xef\xbb\xbf";
    if (bytes > BENCHMARK_MOST_BYTES)
        return REPORT_FAILURE(outcome, "it is larger than a saved benchmark may be, %d MiB",
                              BENCHMARK_MOST_BYTES >> 20);
    if (bytes == 0)
        return REPORT_FAILURE(outcome, "it is empty");
    if (starts_with(text, bytes, "\xff\xfe") || starts_with(text, bytes, "\xfe\xff"))
        return REPORT_FAILURE(outcome, "it is in UTF-16; save it as UTF-8");
    size_t skipped = starts_with(text, bytes, mark) ? strlen(mark) : 0;
    json_error_t error;
    *document = json_loadb(text + skipped, bytes - skipped, JSON_REJECT_DUPLICATES, &error);
    return *document || REPORT_FAILURE(outcome, "it is not JSON: line %d, column %d: %s",
                                       error.line, error.column, error.text);
}

json_t *benchmark_parse(const char *text, size_t bytes, report *outcome)
{
    json_t *document = NULL;
    if (load(text, bytes, &document, outcome) && check_document(document, outcome))
        return document;
    json_decref(document);
    return NULL;
}
