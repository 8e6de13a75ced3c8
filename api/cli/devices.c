/* weft devices */
#include "api/cli/command.h"
#include "api/monitoring/monitoring.h"
#include "api/views/views.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <time.h>

static const option option_sensors = {"--sensors", NULL, "Read each device's sensors", OPTION_ONCE};

/* ---- Descriptions ---- */

static void print_route(const weft_device *device, int indent)
{
    const int width = 14 - indent;
    if (device->driver[0])
        printf("%*s%-*s%s\n", indent, "", width, "driver", device->driver);
    printf("%*s%-*s", indent, "", width, "native");
    print_features(device->features & ~device->emulated_features);
    printf("\n%*s%-*s", indent, "", width, "emulated");
    print_features(device->emulated_features);
    if (device->warning[0])
        printf("\n%*s%-*s%s", indent, "", width, "warning", device->warning);
    putchar('\n');
}

static void print_device(const weft_device *device)
{
    printf("%-13s %s\n", device->id, device->name);
    printf("  kind        %s%s", view_device_kind_name(device->kind),
           device->is_software ? " (software)" : "");
    if (device->compute_units)
        printf(", %u compute unit%s", device->compute_units, device->compute_units == 1 ? "" : "s");
    printf(", %.1f GiB\n", (double)device->memory_bytes / (1 << 30));
    if (device->pci_address[0])
        printf("  address     %s\n", device->pci_address);
    if (device->uuid[0])
        printf("  uuid        %s\n", device->uuid);
    print_route(device, 2);
    for (size_t index = 1; index < device->route_count; index++) {
        printf("  route       %s\n", device->routes[index]->id);
        print_route(device->routes[index], 4);
    }
}

/* ---- Sensors ---- */

/* The unit is that of the value once it is multiplied. */
static const struct {
    const char *label, *unit;
    double factor;
    int decimals;
} sensor_rows[] = {
    [WEFT_SENSOR_UTILIZATION] = {"utilisation", "%", 100, 0},
    [WEFT_SENSOR_MEMORY_USED] = {"memory used", "MiB", 0x1p-20, 0},
    [WEFT_SENSOR_MEMORY_TOTAL] = {"memory total", "MiB", 0x1p-20, 0},
    [WEFT_SENSOR_TEMPERATURE] = {"temperature", "C", 1, 1},
    [WEFT_SENSOR_POWER] = {"power", "W", 1, 1},
    [WEFT_SENSOR_POWER_LIMIT] = {"power limit", "W", 1, 1},
    [WEFT_SENSOR_ENERGY] = {"energy", "kJ", 1e-3, 1},
    [WEFT_SENSOR_CORE_CLOCK] = {"core clock", "MHz", 1e-6, 0},
    [WEFT_SENSOR_MEMORY_CLOCK] = {"memory clock", "MHz", 1e-6, 0},
    [WEFT_SENSOR_FAN] = {"fan", "%", 100, 0},
    [WEFT_SENSOR_THROTTLED] = {"throttled", "", 1, 0},
    [WEFT_SENSOR_ECC_CORRECTED] = {"ECC corrected", "", 1, 0},
    [WEFT_SENSOR_ECC_UNCORRECTED] = {"ECC uncorrected", "", 1, 0},
};

static void print_row(const char *label, const char *value, const char *unit, const char *note)
{
    printf("  %-16s%10s %-5s%s\n", label, value, unit, note);
}

static void print_reading(const weft_reading *reading)
{
    const __typeof__(*sensor_rows) *row = &sensor_rows[reading->sensor];
    char digits[32];
    (void)snprintf(digits, sizeof digits, "%.*f", row->decimals, reading->value * row->factor);
    if (isnan(reading->value))
        print_row(row->label, "unknown", "", reading->reason);
    else if (reading->sensor == WEFT_SENSOR_THROTTLED)
        print_row(row->label, reading->value != 0 ? "yes" : "no", "", reading->source);
    else
        print_row(row->label, digits, row->unit, reading->source);
}

/* Any user can name a process, so its name must not reach the terminal as control codes. */
static void print_process(const weft_process *process)
{
    char label[32], memory[32], name[64];
    (void)snprintf(label, sizeof label, "process %" PRIu64, process->id);
    (void)snprintf(memory, sizeof memory, "%.0f", process->memory_bytes * 0x1p-20);
    (void)snprintf(name, sizeof name, "%s", process->name);
    for (char *each = name; *each; each++)
        if ((unsigned char)*each < ' ' || *each == 127)
            *each = '?';
    bool has_memory = !isnan(process->memory_bytes);
    print_row(label, has_memory ? memory : "unknown", has_memory ? "MiB" : "", name);
}

/* The one reason for which nothing is known, or NULL. */
static const char *find_common_reason(const weft_sample *sample)
{
    for (size_t index = 0; index < sample->reading_count; index++)
        if (strcmp(sample->readings[index]->reason, sample->process_reason) != 0)
            return NULL;
    return *sample->process_reason ? sample->process_reason : NULL;
}

static void print_sample(const weft_sample *sample)
{
    printf("%-13s %s\n", sample->device->id, sample->device->name);
    const char *reason = find_common_reason(sample);
    if (reason) {
        printf("  %s: %s\n", *sample->fault ? "down" : "no readings", reason);
        return;
    }
    for (size_t index = 0;
         index < sample->reading_count && index < sizeof sensor_rows / sizeof *sensor_rows; index++)
        print_reading(sample->readings[index]);
    for (size_t index = 0; index < sample->process_count; index++)
        print_process(sample->processes[index]);
    if (*sample->process_reason)
        print_row(sample->process_count ? "other processes" : "processes", "unknown", "",
                  sample->process_reason);
    else if (sample->process_count == 0)
        print_row("processes", "none", "", "");
}

/* Takes a sample of each piece of hardware, which the context will free. `views` is NULL, or a
 * view_devices() to add them to. */
static exit_status sample_devices(weft_context *context, const weft_device *const *devices,
                                  size_t count, bool prints, json_t *views)
{
    for (size_t index = 0, listed = 0; index < count; index++) {
        if (devices[index] != devices[index]->routes[0])
            continue;
        const weft_sample *sample;
        TRY(check_status(weft_sample_create(context, devices[index]->id, &sample)));
        json_t *view = json_array_get(json_object_get(views, "devices"), listed++);
        if (prints)
            print_sample(sample);
        else if (view && json_object_set_new(view, "sample", view_sample(sample)) != 0)
            return OUT_OF_MEMORY();
    }
    return EXIT_OK;
}

/* Some readings are rates, which take two samples. */
static exit_status show_sensors(weft_context *context, const weft_device *const *devices,
                                size_t count, bool as_json)
{
    TRY(sample_devices(context, devices, count, false, NULL));
    (void)nanosleep(&(struct timespec){.tv_nsec = 250000000}, NULL);
    json_t *views = as_json ? view_devices(devices, count) : NULL;
    exit_status status = sample_devices(context, devices, count, !as_json, views);
    if (status == EXIT_OK && as_json)
        return print_json(views);
    json_decref(views);
    return status;
}

static exit_status list_devices(const call *line, weft_context *context)
{
    const weft_device *const *devices;
    size_t count;
    TRY(check_status(weft_context_devices(context, &devices, &count)));
    if (count == 0)
        NOTICE("there are no devices; 'weft plugins' says why");
    if (call_option(line, &option_sensors))
        return show_sensors(context, devices, count, call_option(line, &option_json) != NULL);
    if (call_option(line, &option_json))
        return print_json(view_devices(devices, count));
    for (size_t index = 0; index < count; index++)
        if (devices[index] == devices[index]->routes[0])
            print_device(devices[index]);
    return EXIT_OK;
}

const command command_devices = {
    .name = "devices",
    .summary = "List the devices, with their memory and features",
    .options = (const option *const[]){&option_sensors, &option_json, NULL},
    .run = list_devices,
};
