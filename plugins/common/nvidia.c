/* An NVIDIA GPU's sensors, through NVML, which comes with the driver and makes no context.
 *
 * The library is loaded at a GPU's first sample. It counts its users, so each GPU starts it. */
#include "platform/environment.h"
#include "platform/libraries.h"
#include "plugins/common/nvml.h"
#include "plugins/common/sources.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

typedef struct nvidia_session {
    monitor_api api;
    monitor_device card;
    monitor_device own;  /* The MIG partition that has the memory and processes, or the card. */
    monitor_result loss; /* In this sample. */
} session;

#define CALL(nvml, function, ...)                                                                  \
    ((nvml)->api.function ? (nvml)->api.function(__VA_ARGS__) : MONITOR_NO_FUNCTION)

static const struct {
    monitor_result result;
    bool is_loss;
    const char *words;
} failures[] = {
    {MONITOR_NOT_SUPPORTED, false, "NVML does not offer this for the GPU as it is set up"},
    {MONITOR_NO_PERMISSION, false, "NVML does not let this user read it"},
    {MONITOR_NOT_FOUND, false, "NVML does not know the GPU"},
    {MONITOR_NO_DRIVER, false, "NVML says that NVIDIA's driver is not loaded"},
    {MONITOR_NO_FUNCTION, false, "the driver's NVML lacks the function for this"},
    {MONITOR_BLOCKED, false, "the system or a control group keeps NVML from the GPU"},
    {MONITOR_MISMATCH, false, "NVML does not match the kernel's module: reboot after an upgrade"},
    {MONITOR_NO_POWER, true, "NVML says that the GPU's power cables are not attached"},
    {MONITOR_NO_INTERRUPTS, true, "NVML says that the GPU's interrupts do not work"},
    {MONITOR_LOST, true, "NVML says that the GPU has fallen off the bus"},
    {MONITOR_NEEDS_RESET, true, "NVML says that the GPU needs a reset"},
};

static finding explain(session *nvml, monitor_result result)
{
    for (size_t index = 0; index < sizeof failures / sizeof *failures; index++) {
        if (failures[index].result != result)
            continue;
        if (failures[index].is_loss)
            nvml->loss = result;
        return finding_unknown("%s", failures[index].words);
    }
    return finding_unknown("NVML failed with error %u", result);
}

/* ---- Sessions ---- */

static bool load(monitor_api *api, finding *reason)
{
    const char *chosen = platform_variable("WEFT_NVML"), *cause = NULL;
    void *library = platform_load(
        chosen ? chosen : PLATFORM_PICK("libnvidia-ml.so.1", "libnvidia-ml.dylib", "nvml.dll"),
        &cause);
    if (!library) {
        *reason = finding_unknown("there is no NVML (%s): it comes with NVIDIA's driver (Debian: "
                                  "libnvidia-ml1)",
                                  cause);
        return false;
    }
#define MONITOR(name, symbol, ...) platform_resolve(library, #symbol, &api->name);
#include "plugins/common/nvml.def"
    return true;
}

static monitor_result find_handles(session *nvml, const weft_device_description *device)
{
    monitor_result result = CALL(nvml, by_address, device->pci_address, &nvml->card);
    unsigned mode = 0, next_mode = 0;
    nvml->own = nvml->card;
    if (result != MONITOR_SUCCESS || !device->uuid ||
        CALL(nvml, partitioning, nvml->card, &mode, &next_mode) != MONITOR_SUCCESS ||
        mode != MONITOR_IS_PARTITIONED)
        return result;
    char name[48] = "MIG";
    for (size_t index = 0; index < 16; index++)
        (void)snprintf(strchr(name, '\0'), sizeof "-00", "%s%02x",
                       index % 2 == 0 && index != 2 && index <= 10 ? "-" : "", device->uuid[index]);
    /* Another API's UUID may be the whole card's. */
    if (CALL(nvml, by_uuid, name, &nvml->own) != MONITOR_SUCCESS)
        nvml->own = nvml->card;
    return MONITOR_SUCCESS;
}

/* A failure is not kept, since the operator may mend its cause. */
static weft_status open_session(gpu_sensors *kept, const weft_device_description *device,
                                finding *reason)
{
    session made = {0};
    if (!load(&made.api, reason))
        return WEFT_ERROR_UNSUPPORTED;
    monitor_result result =
        made.api.start && made.api.stop ? made.api.start() : MONITOR_NO_FUNCTION;
    bool is_started = result == MONITOR_SUCCESS;
    if (is_started)
        result = find_handles(&made, device);
    kept->nvidia = result == MONITOR_SUCCESS ? malloc(sizeof made) : NULL;
    if (kept->nvidia) {
        *kept->nvidia = made;
        return WEFT_OK;
    }
    if (is_started)
        made.api.stop();
    *reason = explain(&made, result ? result : MONITOR_OUT_OF_MEMORY);
    return made.loss ? WEFT_ERROR_DEVICE : WEFT_ERROR_UNSUPPORTED;
}

void gpu_sensors_close(gpu_sensors *kept)
{
    if (kept->nvidia)
        kept->nvidia->api.stop();
    free(kept->nvidia);
    kept->nvidia = NULL;
}

/* ---- Sensors ---- */

static finding judge(session *nvml, monitor_result result, double value)
{
    return result == MONITOR_SUCCESS ? finding_known(value, "NVML") : explain(nvml, result);
}

static finding ask(session *nvml, __typeof__(nvml->api.milliwatts) function)
{
    unsigned answer = 0;
    monitor_result result = function ? function(nvml->card, &answer) : MONITOR_NO_FUNCTION;
    return judge(nvml, result, answer);
}

static finding ask_about(session *nvml, __typeof__(nvml->api.megahertz) function, unsigned which)
{
    unsigned answer = 0;
    monitor_result result = function ? function(nvml->card, which, &answer) : MONITOR_NO_FUNCTION;
    return judge(nvml, result, answer);
}

static finding read_energy(session *nvml)
{
    unsigned long long count = 0;
    monitor_result result = CALL(nvml, millijoules, nvml->card, &count);
    return finding_over(judge(nvml, result, (double)count), 1e3);
}

static finding read_errors(session *nvml, unsigned kind)
{
    unsigned long long count = 0;
    monitor_result result =
        CALL(nvml, errors, nvml->card, kind, MONITOR_SINCE_DRIVER_START, &count);
    return judge(nvml, result, (double)count);
}

static finding read_utilization(session *nvml)
{
    monitor_utilization rates = {0};
    monitor_result result = CALL(nvml, utilization, nvml->card, &rates);
    return finding_over(judge(nvml, result, rates.core_percent), 100);
}

static void read_memory(session *nvml, weft_sensor_sink *sink)
{
    monitor_memory memory = {.version = MONITOR_MEMORY_VERSION};
    monitor_result result = CALL(nvml, memory, nvml->own, &memory);
    if (result == MONITOR_NO_FUNCTION) {
        monitor_old_memory old = {0};
        result = CALL(nvml, old_memory, nvml->own, &old);
        memory = (monitor_memory){.total = old.total, .used = old.used};
    }
    finding_report(sink, WEFT_SENSOR_MEMORY_USED, judge(nvml, result, (double)memory.used));
    finding_report(sink, WEFT_SENSOR_MEMORY_TOTAL, judge(nvml, result, (double)memory.total));
}

/* NVML's other reasons for a low clock are idleness and the operator's own settings. */
static finding read_throttling(session *nvml)
{
    unsigned long long causes = 0;
    monitor_result result = CALL(nvml, throttling, nvml->card, &causes);
    const char *cause = causes & (MONITOR_WARM | MONITOR_HOT) ? "heat"
                        : causes & MONITOR_POWER_BRAKE        ? "the power supply's brake"
                        : causes & MONITOR_SLOWDOWN           ? "a hardware slowdown"
                        : causes & MONITOR_POWER_CAP          ? "the power limit"
                                                              : NULL;
    return result == MONITOR_SUCCESS && cause ? finding_known(1, "NVML, which blames %s", cause)
                                              : judge(nvml, result, 0);
}

static void read_sensors(session *nvml, weft_sensor_sink *sink)
{
    const monitor_api *api = &nvml->api;
    finding_report(sink, WEFT_SENSOR_UTILIZATION, read_utilization(nvml));
    read_memory(nvml, sink);
    finding_report(sink, WEFT_SENSOR_TEMPERATURE,
                   ask_about(nvml, api->temperature, MONITOR_DIE_TEMPERATURE));
    finding_report(sink, WEFT_SENSOR_POWER, finding_over(ask(nvml, api->milliwatts), 1e3));
    finding_report(sink, WEFT_SENSOR_POWER_LIMIT,
                   finding_over(ask(nvml, api->most_milliwatts), 1e3));
    finding_report(sink, WEFT_SENSOR_ENERGY, read_energy(nvml));
    finding_report(sink, WEFT_SENSOR_CORE_CLOCK,
                   finding_times(ask_about(nvml, api->megahertz, MONITOR_CORE_CLOCK), 1e6));
    finding_report(sink, WEFT_SENSOR_MEMORY_CLOCK,
                   finding_times(ask_about(nvml, api->megahertz, MONITOR_MEMORY_CLOCK), 1e6));
    finding_report(sink, WEFT_SENSOR_FAN, finding_over(ask(nvml, api->fan_percent), 100));
    finding_report(sink, WEFT_SENSOR_THROTTLED, read_throttling(nvml));
    finding_report(sink, WEFT_SENSOR_ECC_CORRECTED, read_errors(nvml, MONITOR_CORRECTED));
    finding_report(sink, WEFT_SENSOR_ECC_UNCORRECTED, read_errors(nvml, MONITOR_UNCORRECTED));
}

/* ---- Processes ---- */

typedef struct process_list {
    monitor_process *items;
    unsigned count;
} process_list;

/* Processes may start between asking for the size and asking for the list. */
static monitor_result add_processes(const session *nvml, __typeof__(nvml->api.computing) function,
                                    process_list *list)
{
    enum { SPARE = 16, TRIES = 4 };
    monitor_result result = function ? MONITOR_TOO_SMALL : MONITOR_NO_FUNCTION;
    unsigned count = 0;
    for (int try = 0; try < TRIES && result == MONITOR_TOO_SMALL; try++) {
        count += SPARE;
        monitor_process *grown = realloc(list->items, (list->count + count) * sizeof *grown);
        if (!grown)
            return MONITOR_OUT_OF_MEMORY;
        list->items = grown;
        result = function(nvml->own, &count, grown + list->count);
    }
    if (result == MONITOR_SUCCESS)
        list->count += count;
    return result;
}

/* One that both computes and draws is in both lists, each time with all of its memory. */
static bool is_repeated(const process_list *list, unsigned index)
{
    for (unsigned earlier = 0; earlier < index; earlier++)
        if (list->items[earlier].id == list->items[index].id)
            return true;
    return false;
}

/* In a container the ids may be the host's, and would name the wrong processes there. */
static void read_processes(session *nvml, weft_sensor_sink *sink)
{
    process_list list = {0};
    monitor_result result = add_processes(nvml, nvml->api.computing, &list);
    if (result == MONITOR_SUCCESS) {
        result = add_processes(nvml, nvml->api.drawing, &list);
        if (result == MONITOR_NOT_SUPPORTED) /* It cannot draw. */
            result = MONITOR_SUCCESS;
    }
    bool are_visible = processes_are_all_visible();
    for (unsigned index = 0; index < list.count; index++) {
        unsigned long long bytes = list.items[index].memory_bytes;
        if (!is_repeated(&list, index))
            processes_report(sink, list.items[index].id, are_visible,
                             bytes == ULLONG_MAX ? NAN : (double)bytes);
    }
    free(list.items);
    finding outcome = judge(nvml, result, 0);
    sink->processes_end(sink, finding_is_known(outcome) ? NULL : outcome.note);
}

weft_status nvidia_sense(gpu_sensors *kept, const weft_device_description *device,
                         weft_sensor_sink *sink, weft_plugin_error *error)
{
    finding reason;
    weft_status status = kept->nvidia ? WEFT_OK : open_session(kept, device, &reason);
    if (status == WEFT_ERROR_UNSUPPORTED) {
        gpu_report_nothing(sink, reason.note);
        return WEFT_OK;
    }
    if (status == WEFT_OK) {
        session *nvml = kept->nvidia;
        read_sensors(nvml, sink);
        read_processes(nvml, sink);
        if (!nvml->loss)
            return WEFT_OK;
        reason = explain(nvml, nvml->loss);
        gpu_sensors_close(kept); /* Its handles do not survive a reset. */
    }
    return weft_plugin_fail(error, WEFT_ERROR_DEVICE, "%s", reason.note);
}
