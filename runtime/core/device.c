/* Starts drivers when their devices are asked for, and finds a device by its selector. */
#include "core/device.h"

#include "compiler/compiler.h"
#include "platform/clock.h"
#include "platform/environment.h"
#include "platform/memory.h"

#include <stdlib.h>
#include <string.h>

/* Says what is wrong with a description, or gives NULL. */
static const char *find_flaw(const weft_device_description *description, const weft_target *target,
                             const weft_plugin *slots)
{
    if (!description->name || !description->driver || !description->target)
        return "has no name, driver or target, or a description whose size is not set";
    if (!description->target->size)
        return "has a target whose size is not set";
    if ((unsigned)target->dialect > WEFT_DIALECT_MSL)
        return "takes a dialect that this version of Weft cannot write";
    for (int axis = 0; axis < 3; axis++)
        if (!target->max_group_items || !target->max_group_size[axis] ||
            !target->max_group_count[axis])
            return "has a limit of zero on its work-groups";
    uint64_t alignment = target->binding_alignment;
    if (description->uses_host_memory ? alignment != 0
                                      : alignment != UINT64_MAX && (alignment & (alignment - 1)))
        return "has a binding alignment that cannot be kept";
    if (!description->uses_host_memory && (!slots->memory_allocate || !slots->memory_free ||
                                           !slots->memory_write || !slots->memory_read))
        return "has memory of its own, but the plugin lacks a memory slot";
    return NULL;
}

/* Drivers give all zeros for an id that they do not have, which leaves `out` empty. */
static void spell_id(const uint8_t *id, size_t bytes, char *out)
{
    static const uint8_t zeros[16];
    if (!id || memcmp(id, zeros, bytes) == 0)
        return;
    for (size_t i = 0; i < bytes; i++)
        out += snprintf(out, sizeof "-00", "%s%02x", i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "",
                        id[i]);
}

static weft_status describe(const weft_context *context, plugin *owner, uint32_t index,
                            device *made)
{
    weft_device_description description = {0};
    const weft_device_description *given = owner->slots.device_describe(owner->driver, index);
    if (given)
        sized_copy(&description, sizeof description, given);
    if (description.target)
        sized_copy(&made->target, sizeof made->target, description.target);
    const char *flaw = find_flaw(&description, &made->target, &owner->slots);
    if (flaw)
        return weft_plugin_fail(&owner->reason, WEFT_ERROR_DEVICE, "its device %u %s", index, flaw);

    (void)snprintf(made->id, sizeof made->id, "%s:%u", owner->info.name, index);
    made->target.size = sizeof made->target;
    limits_apply(&context->limits, &made->target);
    made->plugin = owner;
    made->slots = &owner->slots;
    made->uses_host_memory = description.uses_host_memory;
    made->lacks_compiler = description.lacks_compiler;
    made->vendor_id = description.vendor_id;
    spell_id(description.uuid, 16, made->uuid);
    spell_id(description.luid, 8, made->luid);
    made->info = (weft_device){
        .size = sizeof made->info,
        .id = made->id,
        .plugin = owner->info.name,
        .name = description.name,
        .driver = description.driver,
        .warning = description.warning ? description.warning : "",
        .backend = owner->slots.backend,
        .kind = description.kind,
        .is_software = description.is_software,
        .compute_units = description.compute_units,
        .memory_bytes = description.memory_bytes,
        .max_buffer_bytes = description.max_buffer_bytes,
        .local_memory_bytes = made->target.local_memory_bytes,
        .max_group_items = made->target.max_group_items,
        .features = made->target.features | compiler_emulated_features(&made->target),
        .emulated_features = compiler_emulated_features(&made->target),
        .pci_address = description.pci_address ? description.pci_address : "",
        .uuid = made->uuid,
    };
    memcpy(made->info.max_group_size, made->target.max_group_size,
           sizeof made->info.max_group_size);
    return WEFT_OK;
}

static weft_status describe_all(const weft_context *context, plugin *owner, uint32_t count)
{
    if (count == 0)
        return weft_plugin_fail(&owner->reason, WEFT_ERROR_UNSUPPORTED, "it found no device");
    device *devices = calloc(count, sizeof *devices);
    if (!devices)
        return weft_plugin_fail(&owner->reason, WEFT_ERROR_MEMORY, "out of memory");
    for (uint32_t i = 0; i < count; i++) {
        if (describe(context, owner, i, &devices[i]) != WEFT_OK) {
            free(devices);
            return WEFT_ERROR_DEVICE;
        }
    }
    owner->devices = devices;
    owner->device_count = count;
    return WEFT_OK;
}

/* A vendor's driver keeps state for the whole process. A forked child inherits that but not the
 * threads behind it, and would hang. */
static weft_status claim_backend(const weft_context *context, plugin *wanted)
{
    static atomic_uint first_users[WEFT_BACKEND_OTHER]; /* Generations, counting from 1. */
    unsigned backend = wanted->slots.backend, user = 0, own = context->generation + 1;
    if (backend == WEFT_BACKEND_CPU || backend >= WEFT_BACKEND_OTHER ||
        atomic_compare_exchange_strong(&first_users[backend], &user, own) || user == own)
        return WEFT_OK;
    return weft_plugin_fail(&wanted->reason, WEFT_ERROR_UNSUPPORTED,
                            "this process was forked from one that had started the driver: fork "
                            "before using Weft, or start a new program");
}

static weft_status open_driver(const weft_context *context, plugin *wanted)
{
    uint32_t count = 0;
    weft_plugin_fail(&wanted->reason, WEFT_OK, "its driver did not start");
    TRY(claim_backend(context, wanted));
    TRY(wanted->slots.driver_open(&wanted->host, &wanted->driver, &count, &wanted->reason));
    weft_status status = describe_all(context, wanted, count);
    if (status != WEFT_OK)
        wanted->slots.driver_close(wanted->driver);
    return status;
}

static bool has_spare_memory(void)
{
    enum { BYTES = 16 << 20 };
    void *pages = platform_map(BYTES);
    if (pages)
        platform_unmap(pages, BYTES);
    return pages != NULL;
}

/* Only the process's lack of memory is an error: it may pass, and must not send work to a worse
 * device for the rest of the context's life. A driver that asks twice for memory that is there has
 * failed, and must not hide the others. */
weft_status plugin_start(weft_context *context, plugin *wanted)
{
    if (wanted->started)
        return WEFT_OK;
    plugin_trace(wanted);
    double began = platform_seconds();
    weft_status status = open_driver(context, wanted);
    if (status == WEFT_ERROR_MEMORY)
        status = open_driver(context, wanted);
    if (status == WEFT_ERROR_MEMORY && !has_spare_memory())
        return FAIL(status, "cannot start the plugin '%s': %s", wanted->info.name,
                    wanted->info.reason);
    wanted->started = true;
    wanted->start_seconds = platform_seconds() - began;
    context->device_changes++;
    if (status == WEFT_OK)
        wanted->reason.message[0] = '\0';
    else
        wanted->info.status =
            status == WEFT_ERROR_UNSUPPORTED ? WEFT_PLUGIN_UNAVAILABLE : WEFT_PLUGIN_FAILED;
    return WEFT_OK;
}

void plugin_stop(plugin *stopped)
{
    for (uint32_t i = 0; i < stopped->device_count; i++)
        if (stopped->devices[i].is_open)
            stopped->slots.device_close(stopped->devices[i].opened);
    if (stopped->device_count)
        stopped->slots.driver_close(stopped->driver);
    free(stopped->devices);
    stopped->devices = NULL;
    stopped->device_count = 0;
    stopped->started = false;
}

weft_status devices_list(weft_context *context)
{
    if (context->devices)
        return WEFT_OK;
    size_t count = 0;
    for (size_t i = 0; i < context->plugin_count; i++) {
        TRY(plugin_start(context, context->plugins[i]));
        count += context->plugins[i]->device_count;
    }
    /* The second half has the same devices, with the routes to each one together. */
    context->devices = calloc(2 * count + 1, sizeof *context->devices);
    if (!context->devices)
        return FAIL_MEMORY();
    for (size_t i = 0; i < context->plugin_count; i++)
        for (uint32_t j = 0; j < context->plugins[i]->device_count; j++)
            context->devices[context->device_count++] = &context->plugins[i]->devices[j].info;
    routes_join(context->devices, count, context->devices + count);
    return WEFT_OK;
}

static weft_status start_all(weft_context *context)
{
    pthread_mutex_lock(&context->driver_lock);
    weft_status status = devices_list(context);
    pthread_mutex_unlock(&context->driver_lock);
    return status;
}

weft_status weft_context_plugins(weft_context *context, const weft_plugin_info *const **plugins,
                                 size_t *count)
{
    REQUIRE(plugins);
    REQUIRE(count);
    *plugins = NULL;
    *count = 0;
    REQUIRE_CONTEXT(context);
    TRY(start_all(context));
    *plugins = context->plugin_infos;
    *count = context->plugin_count;
    return WEFT_OK;
}

weft_status weft_context_devices(weft_context *context, const weft_device *const **devices,
                                 size_t *count)
{
    REQUIRE(devices);
    REQUIRE(count);
    *devices = NULL;
    *count = 0;
    REQUIRE_CONTEXT(context);
    TRY(start_all(context));
    *devices = context->devices;
    *count = context->device_count;
    return WEFT_OK;
}

/* Ends an error message with the devices there are, or with why there are none. */
static weft_status append_devices(const weft_context *context)
{
    for (size_t i = 0; i < context->device_count; i++)
        error_append("%s %s", i ? "," : "; the devices are", context->devices[i]->id);
    if (context->plugin_count == 0)
        error_append("; no plugin was found beside libweft or in WEFT_PLUGIN_PATH");
    for (size_t i = 0; i < context->plugin_count && context->device_count == 0; i++)
        error_append("; %s: %s", context->plugins[i]->info.name, context->plugins[i]->info.reason);
    return WEFT_ERROR_NOT_FOUND;
}

/* A plugin with that name goes before a broken file with it. */
static plugin *find_plugin(const weft_context *context, const char *name, size_t length)
{
    plugin *found = NULL;
    for (size_t i = 0; i < context->plugin_count; i++) {
        plugin *each = context->plugins[i];
        if (strncmp(each->info.name, name, length) == 0 && each->info.name[length] == '\0' &&
            (!found || each->slots.name))
            found = each;
    }
    return found;
}

static weft_status find_named(weft_context *context, const char *selector, device **found)
{
    size_t length = strcspn(selector, ":");
    plugin *named = find_plugin(context, selector, length);
    if (named) {
        pthread_mutex_lock(&context->driver_lock);
        weft_status status = plugin_start(context, named);
        pthread_mutex_unlock(&context->driver_lock);
        TRY(status);
        for (uint32_t i = 0; i < named->device_count; i++) {
            *found = &named->devices[i];
            if (!selector[length] || strcmp((*found)->id, selector) == 0)
                return WEFT_OK;
        }
    }
    TRY(start_all(context));
    error_set("there is no device '%s'", selector);
    if (named && named->info.status != WEFT_PLUGIN_READY)
        error_append(", because its plugin %s: %s",
                     named->info.status == WEFT_PLUGIN_FAILED ? "failed" : "is unavailable",
                     named->info.reason);
    return append_devices(context);
}

bool selector_is_auto(const char *selector)
{
    if (!selector)
        selector = platform_variable("WEFT_DEVICE");
    return !selector || strcmp(selector, "auto") == 0;
}

static bool selector_is_rank(const char *selector)
{
    if (!selector)
        selector = platform_variable("WEFT_DEVICE");
    return selector && strcmp(selector, "rank") == 0;
}

/* Under the driver lock. */
static void append_faults(const weft_context *context)
{
    for (size_t i = 0; i < context->device_count; i++) {
        const device *each = device_from_info(context->devices[i]);
        if (*each->self_test.fault)
            error_append("; %s is ruled out: %s", each->id, each->self_test.fault);
    }
}

weft_status device_look_up(weft_context *context, const char *selector, device_choice *choice)
{
    const char *source = selector ? "the selector" : "WEFT_DEVICE";
    if (!selector)
        selector = platform_variable("WEFT_DEVICE");
    bool is_rank = selector_is_rank(selector);
    if (selector && !is_rank && !selector_is_auto(selector)) {
        (void)snprintf(choice->reason, sizeof choice->reason, "%s is '%s'", source, selector);
        return find_named(context, selector, &choice->device);
    }
    pthread_mutex_lock(&context->driver_lock);
    weft_status status = (is_rank ? device_choose_by_rank : device_choose)(context, choice);
    if (status == WEFT_OK && !choice->device) {
        error_set("there is no device that %s may take", is_rank ? "rank" : "auto");
        append_faults(context);
        status = append_devices(context);
    }
    pthread_mutex_unlock(&context->driver_lock);
    return status;
}

weft_status device_select(weft_context *context, const char *selector, device_choice *choice)
{
    bool is_usable = false;
    while (!is_usable) {
        TRY(device_look_up(context, selector, choice));
        if (!selector_is_auto(selector) && !selector_is_rank(selector))
            break;
        TRY(device_self_test(context, choice->device, &is_usable));
    }
    return WEFT_OK;
}

weft_status weft_context_find_device(weft_context *context, const char *selector,
                                     const weft_device **found)
{
    REQUIRE(found);
    *found = NULL;
    REQUIRE_CONTEXT(context);
    device_choice choice = {0};
    TRY(device_select(context, selector, &choice));
    *found = &choice.device->info;
    return WEFT_OK;
}

static weft_status open_once(weft_context *context, device *wanted)
{
    enum { MAX_MEMORIES = 63 }; /* The bits of a place, less the host's. */
    if (wanted->is_open)
        return WEFT_OK;
    if (!wanted->uses_host_memory && context->memory_count == MAX_MEMORIES)
        return FAIL(WEFT_ERROR_UNSUPPORTED, "cannot open %s: a context uses at most %d devices",
                    wanted->id, MAX_MEMORIES);
    PLUGIN_ERROR(error);
    uint32_t index = (uint32_t)(wanted - wanted->plugin->devices);
    double began = platform_seconds();
    weft_status status =
        wanted->slots->device_open(wanted->plugin->driver, index, &wanted->opened, &error);
    if (status != WEFT_OK)
        return FAIL(status, "cannot open %s: %s", wanted->id, error.message);
    wanted->place = wanted->uses_host_memory ? PLACE_HOST : UINT64_C(1) << ++context->memory_count;
    wanted->is_open = true;
    wanted->open_seconds = platform_seconds() - began;
    context->device_changes++;
    return WEFT_OK;
}

weft_status device_open(weft_context *context, device *wanted)
{
    pthread_mutex_lock(&context->driver_lock);
    weft_status status = open_once(context, wanted);
    pthread_mutex_unlock(&context->driver_lock);
    return status;
}

weft_status device_wait(const device *where, weft_plugin_queue *queue, weft_plugin_error *error)
{
    weft_plugin_event *point = NULL;
    bool done = false;
    TRY(where->slots->event_record(where->opened, queue, &point, error));
    weft_status status = where->slots->event_poll(where->opened, point, true, &done, error);
    where->slots->event_destroy(where->opened, point);
    return status;
}
