/* Every metric that Weft exports. Alert rules rely on the names and labels, so those never change.
 */
#include "api/monitoring/exposition.h"
#include "api/monitoring/monitoring.h"
#include "api/views/views.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *text_of(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static double number_of(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

/* ---- Devices ---- */

#define DEVICE_LABELS(device)                                                                      \
    "device", text_of(device, "id"), "uuid", text_of(device, "uuid"), "pci_address",               \
        text_of(device, "pci_address")

/* NULL for a software device, which runs on hardware that has series of its own. */
static const json_t *hardware_of(const json_t *entry)
{
    const json_t *device = json_object_get(entry, "device");
    return json_is_true(json_object_get(device, "software")) ? NULL : device;
}

static bool is_up(const json_t *entry)
{
    return json_is_true(json_object_get(entry, "up")) &&
           !json_is_false(json_object_get(json_object_get(entry, "sample"), "up"));
}

static const json_t *sample_of(const json_t *entry)
{
    return is_up(entry) ? json_object_get(entry, "sample") : NULL;
}

/* Gives a device's value in one family, or NaN. */
typedef double measure(const json_t *entry, const char *key);

static double measure_up(const json_t *entry, const char *key)
{
    (void)key;
    return is_up(entry);
}

static double measure_time(const json_t *entry, const char *key)
{
    return number_of(sample_of(entry), key);
}

static double measure_processes(const json_t *entry, const char *key)
{
    const json_t *list = json_object_get(sample_of(entry), key);
    return list && !*text_of(sample_of(entry), "process_reason") ? (double)json_array_size(list)
                                                                 : NAN;
}

static double measure_sensor(const json_t *entry, const char *key)
{
    return number_of(json_object_get(json_object_get(sample_of(entry), "readings"), key), "value");
}

/* clang-format off */
#define GAUGE(key, help) {"weft_device_" key, "gauge", help, measure_sensor, key}
#define COUNTER(key, help) {"weft_device_" key "_total", "counter", help, measure_sensor, key}
/* clang-format on */

static const struct device_family {
    const char *name, *type, *help;
    measure *value;
    const char *key;
} device_families[] = {
    {"weft_device_up", "gauge", "0 if the device has vanished, or its driver has lost it.",
     measure_up, NULL},
    {"weft_device_sample_timestamp_seconds", "gauge",
     "When the device's sensors were read. It is left out once that sample has expired.",
     measure_time, "time"},
    {"weft_device_processes", "gauge", "The processes that use the device, if all can be seen.",
     measure_processes, "processes"},
    GAUGE("utilization_ratio", "The share of recent time in which the device was busy."),
    GAUGE("memory_used_bytes", "The device's memory that is in use, by any process."),
    GAUGE("memory_total_bytes", "All of the device's memory."),
    GAUGE("temperature_celsius", "The temperature of the chip."),
    GAUGE("power_watts", "The power that the device draws."),
    GAUGE("power_limit_watts", "The power above which the device slows down."),
    COUNTER("energy_joules", "The energy that the device has used."),
    GAUGE("core_clock_hertz", "The clock of the compute units."),
    GAUGE("memory_clock_hertz", "The clock of the memory."),
    GAUGE("fan_ratio", "The fan's share of its full speed."),
    GAUGE("throttled", "1 while heat, power or a quota holds the device back."),
    COUNTER("ecc_corrected_errors", "Memory errors that were corrected."),
    COUNTER("ecc_uncorrected_errors", "Memory errors that could not be corrected."),
};

static void expose_devices(exposition *out, const json_t *entries,
                           const struct device_family *family)
{
    expose_family(out, family->name, family->type, family->help);
    for (size_t index = 0; index < json_array_size(entries); index++) {
        const json_t *entry = json_array_get(entries, index), *device = hardware_of(entry);
        double value = family->value(entry, family->key);
        if (device && !isnan(value))
            expose_series(out, family->name, LABELS(DEVICE_LABELS(device)), value);
    }
}

static void expose_descriptions(exposition *out, const json_t *entries)
{
    const char *name = "weft_device_info";
    expose_family(out, name, "gauge", "Always 1. Its labels describe the device.");
    for (size_t index = 0; index < json_array_size(entries); index++) {
        const json_t *device = hardware_of(json_array_get(entries, index));
        if (device)
            expose_series(out, name,
                          LABELS(DEVICE_LABELS(device), "name", text_of(device, "name"), "backend",
                                 text_of(device, "backend"), "kind", text_of(device, "kind"),
                                 "driver", text_of(device, "driver")),
                          1);
    }
}

/* ---- The rest ---- */

/* Two files may have one name, so the path is a label too. */
static void expose_plugins(exposition *out, const json_t *plugins)
{
    const char *name = "weft_plugin_status";
    expose_family(out, name, "gauge", "1 for the status that the plugin has, and 0 for the rest.");
    for (size_t index = 0; index < json_array_size(plugins); index++) {
        const json_t *plugin = json_array_get(plugins, index);
        for (weft_plugin_status each = WEFT_PLUGIN_READY; each <= WEFT_PLUGIN_DISABLED; each++) {
            const char *status = view_plugin_status_name(each);
            expose_series(out, name,
                          LABELS("plugin", text_of(plugin, "name"), "path", text_of(plugin, "path"),
                                 "status", status),
                          strcmp(text_of(plugin, "status"), status) == 0);
        }
    }
}

static void expose_states(exposition *out, const char *name, const json_t *jobs,
                          const char *const *states)
{
    for (; *states; states++)
        expose_series(out, name, LABELS("state", *states),
                      json_number_value(json_object_get(jobs, *states)));
}

static void expose_work(exposition *out, const json_t *snapshot)
{
    const json_t *jobs = json_object_get(snapshot, "jobs");
    const char *name = "weft_jobs";
    expose_family(out, name, "gauge", "The jobs that have not ended.");
    expose_states(out, name, jobs, (const char *const[]){"queued", "running", NULL});
    name = "weft_jobs_ended_total";
    expose_family(out, name, "counter", "The jobs that have ended, by how they did.");
    expose_states(out, name, jobs, (const char *const[]){"done", "failed", "cancelled", NULL});
    expose_histogram(out, "weft_job_duration_seconds", "The time that jobs took.",
                     json_object_get(snapshot, "job_seconds"));
    expose_histogram(out, "weft_compile_duration_seconds",
                     "The time that making or loading device code took.",
                     json_object_get(snapshot, "compile_seconds"));
    name = "weft_worker_restarts_total";
    expose_family(out, name, "counter", "Worker processes that had to be replaced.");
    expose_series(out, name, NULL, json_number_value(json_object_get(snapshot, "worker_restarts")));
}

char *metrics_print(const json_t *snapshot)
{
    exposition *out = &(exposition){0};
    const char *name = "weft_build_info";
    expose_family(out, name, "gauge", "Always 1. Its label is Weft's version.");
    expose_series(out, name, LABELS("version", PACKAGE_VERSION), 1);
    expose_plugins(out, json_object_get(snapshot, "plugins"));
    const json_t *entries = json_object_get(snapshot, "devices");
    expose_descriptions(out, entries);
    for (size_t index = 0; index < sizeof device_families / sizeof *device_families; index++)
        expose_devices(out, entries, &device_families[index]);
    expose_work(out, snapshot);
    return expose_end(out);
}
