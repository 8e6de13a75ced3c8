/* Reads a device's sensors through each of its routes, best first, and merges the answers.
 *
 * A sensor keeps the first value that any route knows, or else the first reason. The processes are
 * those of the first route that lists any, or that says the list is whole. No device is opened. */
#include "core/device.h"
#include "platform/clock.h"

#include <math.h>
#include <stdlib.h>

static const char *const sensor_names[] = {
    [WEFT_SENSOR_UTILIZATION] = "utilization_ratio",
    [WEFT_SENSOR_MEMORY_USED] = "memory_used_bytes",
    [WEFT_SENSOR_MEMORY_TOTAL] = "memory_total_bytes",
    [WEFT_SENSOR_TEMPERATURE] = "temperature_celsius",
    [WEFT_SENSOR_POWER] = "power_watts",
    [WEFT_SENSOR_POWER_LIMIT] = "power_limit_watts",
    [WEFT_SENSOR_ENERGY] = "energy_joules",
    [WEFT_SENSOR_CORE_CLOCK] = "core_clock_hertz",
    [WEFT_SENSOR_MEMORY_CLOCK] = "memory_clock_hertz",
    [WEFT_SENSOR_FAN] = "fan_ratio",
    [WEFT_SENSOR_THROTTLED] = "throttled",
    [WEFT_SENSOR_ECC_CORRECTED] = "ecc_corrected_errors",
    [WEFT_SENSOR_ECC_UNCORRECTED] = "ecc_uncorrected_errors",
};

enum { SENSOR_COUNT = COUNT_OF(sensor_names), NOTE_BYTES = 384 };

typedef struct reading {
    weft_reading info;
    char note[NOTE_BYTES]; /* Its source, or its reason. */
} reading;

typedef struct listed_process {
    weft_process info;
    char name[64];
} listed_process;

typedef struct sample {
    handle handle;
    weft_sample info;
    reading readings[SENSOR_COUNT];
    const weft_reading *reading_list[SENSOR_COUNT];
    const weft_process **processes; /* Each is the start of a listed_process. */
    char process_reason[NOTE_BYTES], fault[NOTE_BYTES];

    /* While it is taken. */
    weft_sensor_sink sink;
    bool has_value, has_processes, lacks_memory;
} sample;

static void set_note(char *note, const char *words)
{
    (void)snprintf(note, NOTE_BYTES, "%s", words ? words : "");
}

/* ---- The sink ---- */

static sample *sample_of(weft_sensor_sink *sink)
{
    return CONTAINER_OF(sink, sample, sink);
}

/* NULL if it has a value already, or is a newer runtime's. */
static reading *open_reading(weft_sensor_sink *sink, weft_sensor sensor)
{
    reading *found = (size_t)sensor < SENSOR_COUNT ? &sample_of(sink)->readings[sensor] : NULL;
    return found && isnan(found->info.value) ? found : NULL;
}

static void take_unknown(weft_sensor_sink *sink, weft_sensor sensor, const char *reason)
{
    reading *found = open_reading(sink, sensor);
    if (found && !*found->note)
        set_note(found->note, reason);
}

static void take_known(weft_sensor_sink *sink, weft_sensor sensor, double value, const char *source)
{
    reading *found = open_reading(sink, sensor);
    if (!isfinite(value)) {
        take_unknown(sink, sensor, "the plugin gave a value that is not a number");
    } else if (found) {
        found->info.value = value;
        set_note(found->note, source);
        sample_of(sink)->has_value = true;
    }
}

static void take_process(weft_sensor_sink *sink, const weft_process *process)
{
    sample *taken = sample_of(sink);
    if (taken->has_processes)
        return;
    const weft_process **grown =
        realloc(taken->processes, (taken->info.process_count + 1) * sizeof *grown);
    if (grown)
        taken->processes = grown;
    listed_process *added = grown ? malloc(sizeof *added) : NULL;
    if (!added) {
        taken->lacks_memory = true;
        return;
    }
    sized_copy(&added->info, sizeof added->info, process);
    (void)snprintf(added->name, sizeof added->name, "%s", added->info.name ? added->info.name : "");
    added->info.size = sizeof added->info;
    added->info.name = added->name;
    grown[taken->info.process_count++] = &added->info;
}

static void end_processes(weft_sensor_sink *sink, const char *reason)
{
    sample *taken = sample_of(sink);
    if (taken->has_processes)
        return;
    taken->has_processes = !reason || taken->info.process_count;
    if (taken->has_processes || !*taken->process_reason)
        set_note(taken->process_reason, reason);
}

/* ---- Taking a sample ---- */

static void drop_processes(sample *taken)
{
    while (taken->info.process_count)
        free((void *)taken->processes[--taken->info.process_count]);
}

/* Makes every reading unknown. `reason` may be NULL. */
static void clear(sample *taken, const char *reason)
{
    for (size_t i = 0; i < SENSOR_COUNT; i++) {
        taken->readings[i].info.value = NAN;
        set_note(taken->readings[i].note, reason);
    }
    drop_processes(taken);
    taken->has_processes = false;
    set_note(taken->process_reason, reason);
}

/* What a lost device's other routes say is left over from before. */
static void lose(sample *taken, const char *cause)
{
    set_note(taken->fault, *cause ? cause : "its driver has lost the device");
    clear(taken, taken->fault);
}

static void ask_routes(sample *taken, const weft_device *hardware)
{
    for (size_t i = 0; i < hardware->route_count && !*taken->fault; i++) {
        const device *route = device_from_info(hardware->routes[i]);
        if (!route->slots->device_sense)
            continue;
        PLUGIN_ERROR(error);
        taken->sink.is_follow_up = taken->has_value;
        uint32_t index = (uint32_t)(route - route->plugin->devices);
        if (route->slots->device_sense(route->plugin->driver, index, &taken->sink, &error))
            lose(taken, error.message);
        else if (taken->info.process_count)
            end_processes(&taken->sink, "the plugin did not end its list");
    }
}

static void read_hardware(sample *taken, const weft_device *hardware)
{
    const char *address = "";
    for (size_t i = 0; i < hardware->route_count && !*address; i++)
        address = hardware->routes[i]->pci_address;
    presence *state = &device_from_info(hardware->routes[0])->presence;
    double now = platform_seconds();
    switch (presence_check(state, address, now)) {
    case PRESENCE_AWAKE:
        ask_routes(taken, hardware);
        presence_note_reading(state, taken->readings[WEFT_SENSOR_UTILIZATION].info.value, now);
        break;
    case PRESENCE_SUSPENDED:
        clear(taken, "the device is suspended, and reading it would wake it");
        break;
    case PRESENCE_RESTING:
        clear(taken, "the device is idle, and is left alone for a while so that it can suspend");
        break;
    case PRESENCE_GONE:
        lose(taken, "the device is no longer on the PCI bus");
        break;
    }
}

static void describe(sample *taken, const weft_device *hardware)
{
    const char *silence = hardware->is_software ? "a software device has no sensors of its own"
                                                : "none of the device's plugins reads this";
    for (size_t i = 0; i < SENSOR_COUNT; i++) {
        reading *each = &taken->readings[i];
        take_unknown(&taken->sink, (weft_sensor)i, silence);
        bool is_known = !isnan(each->info.value);
        each->info = (weft_reading){
            .size = sizeof each->info,
            .sensor = (weft_sensor)i,
            .name = sensor_names[i],
            .value = each->info.value,
            .source = is_known ? each->note : "",
            .reason = is_known ? "" : each->note,
        };
        taken->reading_list[i] = &each->info;
    }
    end_processes(&taken->sink, silence);
    taken->info = (weft_sample){
        .size = sizeof taken->info,
        .device = hardware,
        .time = platform_time(),
        .readings = taken->reading_list,
        .reading_count = SENSOR_COUNT,
        .processes = taken->processes,
        .process_count = taken->info.process_count,
        .process_reason = taken->process_reason,
        .fault = taken->fault,
    };
}

static void sample_free(handle *closed)
{
    sample *taken = CONTAINER_OF(closed, sample, handle);
    drop_processes(taken);
    free(taken->processes);
    free(taken);
}

weft_status weft_sample_create(weft_context *context, const char *selector,
                               const weft_sample **result)
{
    if (!result)
        return FAIL_NULL(sample);
    *result = NULL;
    REQUIRE_CONTEXT(context);
    /* It takes every driver to know a device's routes. */
    const weft_device *const *devices;
    size_t count;
    TRY(weft_context_devices(context, &devices, &count));
    device_choice choice = {0};
    TRY(device_look_up(context, selector, &choice));
    const weft_device *hardware = &choice.device->info;

    sample *taken = calloc(1, sizeof *taken);
    if (!taken)
        return FAIL_MEMORY();
    taken->sink = (weft_sensor_sink){
        .size = sizeof taken->sink,
        .known = take_known,
        .unknown = take_unknown,
        .process = take_process,
        .processes_end = end_processes,
    };
    clear(taken, NULL);
    pthread_mutex_lock(&context->sensor_lock);
    read_hardware(taken, hardware);
    pthread_mutex_unlock(&context->sensor_lock);
    if (taken->lacks_memory) {
        sample_free(&taken->handle);
        return FAIL_MEMORY();
    }
    describe(taken, hardware);
    handle_open(&taken->handle, context, sample_free);
    *result = &taken->info;
    return WEFT_OK;
}

void weft_sample_destroy(const weft_sample *destroyed)
{
    if (destroyed)
        handle_close(&CONTAINER_OF(destroyed, sample, info)->handle);
}
