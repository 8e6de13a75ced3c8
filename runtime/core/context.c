/* Making a context from options and the environment, and taking it apart. */
#include "core/context.h"

#include "core/command.h"
#include "core/device.h"
#include "platform/environment.h"
#include "platform/modules.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

const char *weft_version(void)
{
    return PACKAGE_VERSION;
}

static void log_nothing(void *user, weft_log_level level, const char *message)
{
    (void)user, (void)level, (void)message;
}

void context_log(const weft_context *context, weft_log_level level, const char *format, ...)
{
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    context->log(context->log_user, level, message);
}

void handle_open(handle *opened, weft_context *context, void (*close)(handle *handle))
{
    opened->context = context;
    opened->close = close;
    pthread_mutex_lock(&context->lock);
    list_append(&context->handles, &opened->link);
    pthread_mutex_unlock(&context->lock);
}

void handle_adopt(handle *adopted)
{
    pthread_mutex_lock(&adopted->context->lock);
    list_remove(&adopted->link);
    pthread_mutex_unlock(&adopted->context->lock);
}

void handle_close(handle *closed)
{
    if (!closed || closed->context->generation != platform_generation())
        return;
    handle_adopt(closed);
    closed->close(closed);
}

weft_status context_read_number(const char *variable, const char *meaning, uint32_t *number)
{
    const char *value = platform_variable(variable);
    if (!value)
        return WEFT_OK;
    unsigned long long read = strtoull(value, NULL, 10);
    if (value[strspn(value, "0123456789")] || read > UINT32_MAX)
        return FAIL(WEFT_ERROR_ARGUMENT, "%s is '%s', but must be %s", variable, value, meaning);
    *number = (uint32_t)read;
    return WEFT_OK;
}

static weft_status choose_cache_folder(weft_context *context, const char *given)
{
    if (!given)
        given = platform_variable_or_empty("WEFT_CACHE_DIR");
    if (!given)
        return platform_user_folder(PLATFORM_CACHE, "weft", &context->cache_folder) == ENOMEM
                   ? FAIL_MEMORY()
                   : WEFT_OK;
    if (!*given)
        return WEFT_OK;
    context->cache_folder = strdup(given);
    return context->cache_folder ? WEFT_OK : FAIL_MEMORY();
}

weft_status weft_context_create(const weft_context_options *options, weft_context **context)
{
    REQUIRE(context);
    *context = NULL;
    weft_context_options known;
    TRY(sized_read(&known, sizeof known, options, "weft_context_options"));
    if (!known.threads)
        TRY(context_read_number("WEFT_THREADS", "a number of threads", &known.threads));
    if ((unsigned)known.preference > WEFT_PREFER_ROCM)
        return FAIL(WEFT_ERROR_ARGUMENT, "%d is not a weft_preference", (int)known.preference);
    limits lowered;
    TRY(limits_read(&lowered));
    weft_context *made = platform_prepare_modules() ? malloc(sizeof *made) : NULL;
    if (!made)
        return FAIL_MEMORY();
    *made = (weft_context){
        .generation = platform_generation(),
        .threads = known.threads,
        .limits = lowered,
        .log = known.log ? known.log : log_nothing,
        .log_user = known.log_user,
        .print = known.print,
        .print_user = known.print_user,
        .plugin_filter = known.plugin_filter,
        .plugin_filter_user = known.plugin_filter_user,
        .preference = known.preference,
        .driver_lock = PTHREAD_MUTEX_INITIALIZER,
        .sensor_lock = PTHREAD_MUTEX_INITIALIZER,
        .self_test_lock = PTHREAD_MUTEX_INITIALIZER,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .progress = PTHREAD_COND_INITIALIZER,
    };
    list_clear(&made->handles);
    list_clear(&made->copies);
    list_clear(&made->failures);

    weft_status status = choose_cache_folder(made, known.cache_dir);
    if (status == WEFT_OK)
        status = plugins_load(made, known.plugin_path ? known.plugin_path
                                                      : platform_variable("WEFT_PLUGIN_PATH"));
    if (status == WEFT_OK)
        *context = made;
    else
        weft_context_destroy(made);
    return status;
}

void weft_context_destroy(weft_context *context)
{
    if (!context || context->generation != platform_generation())
        return;
    /* Any order will do, because each thing holds on to what it needs. */
    while (!list_is_empty(&context->handles))
        handle_close(CONTAINER_OF(context->handles.previous, handle, link));
    handle_close(context->tuner);
    failures_forget(context);
    plugins_unload(context);
    pthread_cond_destroy(&context->progress);
    pthread_mutex_destroy(&context->lock);
    pthread_mutex_destroy(&context->self_test_lock);
    pthread_mutex_destroy(&context->sensor_lock);
    pthread_mutex_destroy(&context->driver_lock);
    free(context->devices);
    free(context->cache_folder);
    free(context);
}
