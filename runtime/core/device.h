/* Plugins, their devices, and how a selector finds one. */
#ifndef WEFT_CORE_DEVICE_H
#define WEFT_CORE_DEVICE_H

#include "core/context.h"
#include "core/presence.h"
#include "platform/files.h"

enum { PLUGIN_MAX_NAME = 32 };

typedef struct plugin {
    weft_plugin_info info; /* READY until starting it shows otherwise. */
    weft_plugin slots;     /* All zero if the file is not a usable plugin. */
    weft_plugin untraced;  /* The plugin's own table, once WEFT_TRACE has put wrappers in that. */
    weft_plugin_bundler traced_bundler;
    weft_plugin_host host;
    platform_facts file;
    weft_plugin_error reason;
    bool started;
    double start_seconds;
    weft_plugin_driver *driver;
    struct device *devices;
    uint32_t device_count;
} plugin;

typedef struct self_test_outcome {
    uint64_t software; /* A hash of the driver, the plugin and the build that it holds for. */
    char fault[512];   /* A clause on how the device failed, or "". */
} self_test_outcome;

typedef struct device {
    weft_device info;
    weft_target target;
    plugin *plugin;
    const weft_plugin *slots;
    bool uses_host_memory, lacks_compiler;
    uint32_t vendor_id;
    char uuid[sizeof "01234567-0123-0123-0123-0123456789ab"]; /* These two may be empty. */
    char luid[sizeof "01234567-0123-0123"];
    char id[PLUGIN_MAX_NAME + sizeof ":4294967295"];

    bool is_open;
    double open_seconds;
    weft_plugin_device *opened;
    uint64_t place; /* One bit that stands for its memory: PLACE_HOST, or one of its own. */

    bool is_tested; /* These two are set once, under both the self-test and the driver lock. */
    self_test_outcome self_test;

    presence presence; /* The best route's stands for the hardware. Under the sensor lock. */
} device;

enum { PLACE_HOST = 1 };

static inline device *device_from_info(const weft_device *info)
{
    return CONTAINER_OF(info, device, info);
}

/* Declares an error for a plugin to fill in, without the cost of clearing all of it. */
#define PLUGIN_ERROR(name)                                                                         \
    weft_plugin_error name;                                                                        \
    (name).message[0] = '\0'

static inline weft_status plugin_fail_memory(weft_plugin_error *error)
{
    weft_plugin_fail(error, WEFT_ERROR_MEMORY, "out of memory");
    return WEFT_ERROR_MEMORY;
}

/* ---- loader.c ---- */

/* Tries every plugin in the folders of `path`, which may be NULL, and in the installed folder. */
weft_status plugins_load(weft_context *context, const char *path);
void plugins_unload(weft_context *context);

/* ---- device.c ---- */

/* Under the driver lock. A driver that does not start only changes its plugin's status. */
weft_status plugin_start(weft_context *context, plugin *wanted);

/* Under the driver lock: starts every plugin, and sets the context's list and all routes. */
weft_status devices_list(weft_context *context);

/* Closes the plugin's devices and its driver, if they are open. It may then start again. */
void plugin_stop(plugin *stopped);

typedef struct device_choice {
    device *device;
    char reason[512]; /* Completes the sentence "It runs on this device because ...". */
} device_choice;

/* NULL means $WEFT_DEVICE. */
bool selector_is_auto(const char *selector);

/* For work: "auto" and "rank" pass over a device that fails its self-test. */
weft_status device_select(weft_context *context, const char *selector, device_choice *choice);

/* The same, but it tests and opens no device. */
weft_status device_look_up(weft_context *context, const char *selector, device_choice *choice);

/* Call before a device's first work. */
weft_status device_open(weft_context *context, device *wanted);

/* Waits for all that a queue of the plugin holds. */
weft_status device_wait(const device *where, weft_plugin_queue *queue, weft_plugin_error *error);

/* ---- trace.c ---- */

/* If WEFT_TRACE is set, has every call to a plugin that has not started written to that file. */
void plugin_trace(plugin *traced);

/* ---- self_test.c ---- */

/* Says whether Weft may choose a device by itself. One of an unproven plugin must pass a test,
 * which is run unless the cache has its outcome. Call it with no lock of the core held. */
weft_status device_self_test(weft_context *context, device *tested, bool *passed);

/* ---- choice.c ---- */

/* Whether the backend has only GPUs to offer, or software. */
bool plugin_needs_gpu(const plugin *asked);

bool plugin_is_preferred(const weft_context *context, const plugin *asked);

/* The rest are called under the driver lock. */

typedef enum device_class {
    CLASS_NONE, /* Or hidden, or it has failed its self-test. */
    CLASS_NO_COMPILER,
    CLASS_SOFTWARE,
    CLASS_CPU,
    CLASS_INTEGRATED_GPU,
    CLASS_ACCELERATOR,
    CLASS_DISCRETE_GPU
} device_class;

/* Accepts NULL. */
device_class device_class_of(const weft_context *context, const device *asked);

/* What "auto" means where there is no work to judge by: the device of the highest class. The device
 * is NULL if there is none at all. */
weft_status device_choose(weft_context *context, device_choice *choice);

/* ---- rank.c, visibility.c: under the driver lock ---- */

/* What "rank" means. The device is NULL if there is none at all. */
weft_status device_choose_by_rank(weft_context *context, device_choice *choice);

/* The name of the variable, such as CUDA_VISIBLE_DEVICES, that may mean this device to be spared
 * though its own driver shows it. NULL if there is none. */
const char *device_hidden_by(const weft_context *context, const device *asked);

/* ---- routes.c ---- */

/* Of two routes to one device, that with the lower number is better. */
size_t route_order(weft_backend backend);
enum { ROUTE_ORDER_COUNT = 8 };

/* Whether two devices are one piece of hardware. This needs no other driver to have started. */
bool routes_meet(const device *a, const device *b);

/* Of two routes to one device, whether the first is the better. */
bool route_precedes(const device *a, const device *b);

/* Sets the routes of `count` devices, which then point into `room`, an array as long. */
void routes_join(const weft_device *const *devices, size_t count, const weft_device **room);

#endif
