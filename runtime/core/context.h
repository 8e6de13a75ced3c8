/* A context, and the handles that it frees if the application does not. */
#ifndef WEFT_CORE_CONTEXT_H
#define WEFT_CORE_CONTEXT_H

#include "core/error.h"
#include "core/limits.h"
#include "core/list.h"
#include "platform/modules.h"

#include <weft/plugin.h>

#include <pthread.h>
#include <stdatomic.h>

struct weft_context {
    unsigned generation; /* Of the process that made it. */
    char *cache_folder;  /* NULL if there is no cache. */
    uint32_t threads;
    limits limits;
    weft_log_function *log; /* Never NULL. */
    void *log_user;
    weft_print_function *print; /* May be NULL. */
    void *print_user;
    weft_plugin_filter *plugin_filter; /* May be NULL. */
    void *plugin_filter_user;
    weft_preference preference;
    atomic_uint_fast64_t storage_count;
    atomic_uint moves;              /* Counts changes in where buffers are current, or will be. */
    _Atomic(struct handle *) tuner; /* Of the layer that serves "auto". It is closed last. */

    /* The plugins are fixed at creation. The lock guards starting them and opening devices. */
    struct plugin **plugins;
    const weft_plugin_info **plugin_infos;
    size_t plugin_count;
    pthread_mutex_t driver_lock;
    const weft_device **devices; /* Of all plugins; NULL until they are first listed. */
    size_t device_count;
    atomic_uint memory_count; /* Open devices that have memory of their own. */
    /* Counts drivers started, devices opened or tested, and profiles saved. */
    atomic_uint device_changes;

    pthread_mutex_t sensor_lock;    /* Held while a sample is taken. */
    pthread_mutex_t self_test_lock; /* Held while a device is tested, so before any other here. */

    /* Guards the handles and all that decides when a command runs. It is never held during a call
     * to a plugin. */
    pthread_mutex_t lock;
    pthread_cond_t progress; /* A command changed its state. */
    list handles;
    list copies;   /* Of storages, on all devices. */
    list failures; /* Commands whose failure nothing has reported yet. */
    uint64_t command_count, copies_freed;
};

/* The first member of everything that the application destroys. */
typedef struct handle {
    list link;
    weft_context *context;
    void (*close)(struct handle *handle); /* Gives up the application's share of the thing. */
} handle;

/* How a layer above the core serves weft_launch_create(). The queue and the kernel are valid and of
 * one context, and the rest is as the application gave it. */
typedef weft_status launch_maker(weft_queue *queue, const weft_kernel *info,
                                 const weft_range *range, const weft_arg *args, size_t arg_count,
                                 weft_launch **launch);

/* Fails in a forked child. */
static inline weft_status context_check(const weft_context *context)
{
    if (context->generation == platform_generation())
        return WEFT_OK;
    return FAIL(WEFT_ERROR_STATE, "this handle was made before a fork: a child process must create "
                                  "a context of its own");
}

/* These return from a public function if what it was given cannot be used. */
#define REQUIRE(parameter) TRY((parameter) ? WEFT_OK : FAIL_NULL(parameter))
#define REQUIRE_CONTEXT(context) TRY((context) ? context_check(context) : FAIL_NULL(context))
#define REQUIRE_HANDLE(thing)                                                                      \
    TRY((thing) ? context_check((thing)->handle.context) : FAIL_NULL(thing))

void context_log(const weft_context *context, weft_log_level level, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Reads a variable of the environment, and leaves `number` alone if it is not set. */
weft_status context_read_number(const char *variable, const char *meaning, uint32_t *number);

void handle_open(handle *opened, weft_context *context, void (*close)(handle *handle));

/* Takes a handle from the context, for an owner that will close it. */
void handle_adopt(handle *adopted);

/* Does nothing for NULL, or in a forked child. */
void handle_close(handle *closed);

/* Counts the owners of a shared thing. */
typedef atomic_size_t references;

static inline void reference_add(references *count)
{
    atomic_fetch_add_explicit(count, 1, memory_order_relaxed);
}

/* For a thing that was found without owning it: false if its last owner has let go. */
static inline bool reference_add_if_alive(references *count)
{
    size_t seen = atomic_load(count);
    while (seen && !atomic_compare_exchange_weak(count, &seen, seen + 1))
        continue;
    return seen != 0;
}

/* True for the last owner, who frees the thing. */
static inline bool reference_drop(references *count)
{
    return atomic_fetch_sub_explicit(count, 1, memory_order_acq_rel) == 1;
}

#endif
