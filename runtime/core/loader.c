/* Finds plugin files, loads them and checks their tables. A file that is no usable plugin is kept
 * with the reason, so that the user can read it. */
#include "core/device.h"

#include "compiler/ir/ir.h"
#include "platform/files.h"
#include "platform/modules.h"
#include "platform/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define ENTRY_POINT "weft_plugin_entry"
#define REFUSE(error, ...) weft_plugin_fail(error, WEFT_ERROR_DEVICE, __VA_ARGS__)

static weft_status check_slots(const weft_plugin *slots, weft_plugin_error *error)
{
    bool saves = slots->kernel_save || slots->kernel_load;
    bool queues = slots->queue_create || slots->queue_destroy || slots->event_record ||
                  slots->event_poll || slots->event_elapsed || slots->event_destroy;
#define SLOT(name, needed)                                                                         \
    {                                                                                              \
#name, (needed) && !slots->name                                                            \
    }
    const struct {
        const char *name;
        bool missing;
    } checks[] = {
        SLOT(driver_open, true),         SLOT(driver_close, true),
        SLOT(device_describe, true),     SLOT(device_open, true),
        SLOT(device_close, true),        SLOT(kernel_compile, true),
        SLOT(kernel_destroy, true),      SLOT(dispatch, true),
        SLOT(kernel_save, saves),        SLOT(kernel_load, saves),
        SLOT(queue_create, queues),      SLOT(queue_destroy, queues),
        SLOT(event_record, queues),      SLOT(event_poll, queues),
        SLOT(event_elapsed, queues),     SLOT(event_destroy, queues),
        SLOT(gemm_library, slots->gemm), SLOT(gemm, slots->gemm_library),
    };
#undef SLOT
    for (size_t i = 0; i < COUNT_OF(checks); i++)
        if (checks[i].missing)
            return REFUSE(error, "its table lacks the slot %s", checks[i].name);
    return WEFT_OK;
}

static weft_status check_name(const weft_context *context, const char *name,
                              weft_plugin_error *error)
{
    if (!name || !*name)
        return REFUSE(error, "it has no name");
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-");
    if (name[length] || length > PLUGIN_MAX_NAME)
        return REFUSE(error, "its name '%s' is not up to %d lower-case letters, digits and '-'",
                      name, PLUGIN_MAX_NAME);
    if (strcmp(name, "auto") == 0 || strcmp(name, "rank") == 0)
        return REFUSE(error, "its name '%s' is reserved for a device selector", name);
    for (size_t i = 0; i < context->plugin_count; i++) {
        const plugin *other = context->plugins[i];
        if (other->slots.name && strcmp(other->slots.name, name) == 0)
            return REFUSE(error, "its name '%s' is already taken by %s", name, other->info.path);
    }
    return WEFT_OK;
}

static weft_status find_entry(const char *path, void **address, weft_plugin_error *error)
{
    platform_facts file;
    int cause = platform_examine(path, &file);
    const char *words = cause ? strerror(cause) : "it is not a regular file";
    if (!cause)
        cause =
            file.is_regular ? platform_load_module(path, ENTRY_POINT, address, &words) : ENOEXEC;
    if (cause == ENOMEM)
        return WEFT_ERROR_MEMORY;
    if (cause)
        return REFUSE(error, "it cannot be loaded: %s", words);
    return WEFT_OK;
}

static weft_status read_table(const weft_context *context, const char *path, weft_plugin *slots,
                              weft_plugin_error *error)
{
    void *symbol = NULL;
    TRY(find_entry(path, &symbol, error));
    if (!symbol)
        return REFUSE(error, "it has no entry point " ENTRY_POINT "()");
    const weft_plugin *table = ((const weft_plugin *(*)(uint32_t))symbol)(WEFT_PLUGIN_ABI);
    if (!table)
        return REFUSE(error, "its entry point returned no table");
    sized_copy(slots, sizeof *slots, table);
    if (table->size >= offsetof(weft_plugin, name) && slots->abi != WEFT_PLUGIN_ABI)
        return REFUSE(error, "it is built for plugin ABI version %u, but Weft %s has version %d",
                      slots->abi, weft_version(), WEFT_PLUGIN_ABI);
    size_t least = offsetof(weft_plugin, dispatch) + sizeof slots->dispatch;
    if (table->size < least || table->size % sizeof slots->dispatch != 0)
        return REFUSE(error, "its table has %zu bytes, but needs whole slots and at least %zu",
                      table->size, least);
    TRY(check_name(context, slots->name, error));
    return check_slots(slots, error);
}

/* The plugin is named after its file until its table says better. */
static plugin *create_plugin(const weft_context *context, const char *path)
{
    size_t path_bytes = strlen(path) + 1;
    plugin *made = calloc(1, sizeof *made + 2 * path_bytes);
    if (!made)
        return NULL;
    char *strings = (char *)(made + 1);
    char *stem = memcpy(strings + path_bytes, path, path_bytes - sizeof PLATFORM_MODULE_SUFFIX);
    made->info = (weft_plugin_info){
        .size = sizeof made->info,
        .name = strrchr(stem, '/') + 1,
        .path = memcpy(strings, path, path_bytes),
        .reason = made->reason.message,
    };
    made->host = (weft_plugin_host){
        .size = sizeof made->host,
        .path = made->info.path,
        .build_id = ir_build_id,
        .threads = context->threads,
        .log = context->log,
        .log_user = context->log_user,
    };
    return made;
}

static bool was_tried(const weft_context *context, const platform_facts *file)
{
    for (size_t i = 0; i < context->plugin_count; i++)
        if (context->plugins[i]->file.device == file->device &&
            context->plugins[i]->file.inode == file->inode)
            return true;
    return false;
}

static int try_file(void *data, const char *path)
{
    weft_context *context = data;
    platform_facts file;
    if (platform_examine(path, &file) == 0 && was_tried(context, &file))
        return 0;
    plugin **grown = realloc(context->plugins, (context->plugin_count + 1) * sizeof *grown);
    if (!grown)
        return ENOMEM;
    context->plugins = grown;
    plugin *tried = create_plugin(context, path);
    if (!tried)
        return ENOMEM;
    tried->file = file;
    if (context->plugin_filter && !context->plugin_filter(context->plugin_filter_user, path)) {
        weft_plugin_fail(&tried->reason, WEFT_OK, "the application has disabled it");
        tried->info.status = WEFT_PLUGIN_DISABLED;
        tried->started = true;
        context->plugins[context->plugin_count++] = tried;
        return 0;
    }
    weft_plugin slots = {0};
    weft_status status = read_table(context, path, &slots, &tried->reason);
    if (status == WEFT_ERROR_MEMORY) {
        free(tried);
        return ENOMEM;
    }
    if (status == WEFT_OK) {
        tried->slots = slots;
        tried->info.name = slots.name;
        tried->info.is_unproven = slots.is_unproven;
    } else {
        tried->info.status = WEFT_PLUGIN_FAILED;
        tried->started = true;
        context_log(context, WEFT_LOG_INFO, "%s is not used: %s", path, tried->info.reason);
    }
    context->plugins[context->plugin_count++] = tried;
    return 0;
}

/* Frees `folder`, which is NULL if memory ran out. */
static weft_status try_folder(weft_context *context, char *folder)
{
    if (!folder)
        return FAIL_MEMORY();
    int cause = 0;
    if (platform_is_absolute(folder))
        cause = platform_list_folder(folder, "*" PLATFORM_MODULE_SUFFIX, try_file, context);
    else if (*folder)
        context_log(context, WEFT_LOG_WARNING,
                    "the plugin folder '%s' is ignored: its path must be absolute", folder);
    if (cause && cause != ENOMEM)
        context_log(context, WEFT_LOG_WARNING, "cannot read the plugin folder %s: %s", folder,
                    strerror(cause));
    free(folder);
    return cause == ENOMEM ? FAIL_MEMORY() : WEFT_OK;
}

weft_status plugins_load(weft_context *context, const char *path)
{
    while (path && *path) {
        size_t length = strcspn(path, PLATFORM_LIST_SEPARATOR);
        TRY(try_folder(context, strndup(path, length)));
        path += length + (path[length] != '\0');
    }
    char library_folder[PLATFORM_PATH_BYTES];
    int cause = platform_library_folder(library_folder);
    if (cause == ENOMEM)
        return FAIL_MEMORY();
    if (cause)
        context_log(context, WEFT_LOG_WARNING, "cannot find the folder of libweft and its plugins");
    else
        TRY(try_folder(context, platform_format("%s/weft", library_folder)));

    context->plugin_infos = calloc(context->plugin_count + 1, sizeof *context->plugin_infos);
    if (!context->plugin_infos)
        return FAIL_MEMORY();
    for (size_t i = 0; i < context->plugin_count; i++)
        context->plugin_infos[i] = &context->plugins[i]->info;
    return WEFT_OK;
}

void plugins_unload(weft_context *context)
{
    for (size_t i = 0; i < context->plugin_count; i++) {
        plugin_stop(context->plugins[i]);
        free(context->plugins[i]);
    }
    free(context->plugins);
    free(context->plugin_infos);
}
