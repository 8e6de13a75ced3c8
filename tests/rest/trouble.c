/* A plugin that misbehaves on demand. A copy is named after its file, and does what the file
 * of its name and ".mode" says at that moment. It aborts if its device is ever opened. */
#include "platform/libraries.h"

#include <weft/plugin.h>

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *own_path(void)
{
    static const char anchor = 0;
    Dl_info found;
    return dladdr(&anchor, &found) ? found.dli_fname : "";
}

static bool has_mode(const char *mode)
{
    char line[4096];
    snprintf(line, sizeof line, "%s.mode", own_path());
    FILE *file = fopen(line, "r");
    bool is_found = false;
    while (file && !is_found && fgets(line, sizeof line, file))
        is_found = strstr(line, mode) != NULL;
    if (file)
        fclose(file);
    return is_found;
}

static void misbehave(const char *crash, const char *hang)
{
    if (has_mode(crash))
        abort();
    if (has_mode(hang))
        for (;;)
            sleep(1000);
}

static weft_status driver_open(const weft_plugin_host *host, weft_plugin_driver **driver,
                               uint32_t *device_count, weft_plugin_error *error)
{
    (void)host, (void)error;
    misbehave("crash-open", "hang-open");
    if (has_mode("crash-in-company") &&
        dlopen(TEST_BUILD_DIR "/.libs/weft/reference" PLATFORM_MODULE_SUFFIX,
               RTLD_NOW | RTLD_NOLOAD))
        abort();
    *driver = NULL;
    *device_count = !has_mode("empty");
    return WEFT_OK;
}

static void driver_close(weft_plugin_driver *driver)
{
    (void)driver;
}

static const weft_device_description *device_describe(weft_plugin_driver *driver, uint32_t index)
{
    (void)driver, (void)index;
    static const weft_target target = {.size = sizeof target,
                                       .dialect = WEFT_DIALECT_C,
                                       .max_group_items = 1,
                                       .max_group_size = {1, 1, 1},
                                       .max_group_count = {1, 1, 1}};
    static const uint8_t uuid[16] = {0x7e, 0x57};
    static const weft_device_description description = {.size = sizeof description,
                                                        .name = "<b>\"odd\\\n} 1",
                                                        .driver = "trouble",
                                                        .kind = WEFT_DEVICE_ACCELERATOR,
                                                        .uses_host_memory = true,
                                                        .target = &target,
                                                        .uuid = uuid};
    return &description;
}

static weft_status device_sense(weft_plugin_driver *driver, uint32_t index, weft_sensor_sink *sink,
                                weft_plugin_error *error)
{
    (void)driver, (void)index;
    misbehave("crash-sense", "hang-sense");
    if (has_mode("lost"))
        return weft_plugin_fail(error, WEFT_ERROR_DEVICE, "it has left the bus");
    sink->known(sink, WEFT_SENSOR_TEMPERATURE, 41.5, "trouble");
    return WEFT_OK;
}

const weft_plugin *weft_plugin_entry(uint32_t abi)
{
    (void)abi;
    misbehave("crash-load", "hang-load");
    static char name[32];
    const char *file = strrchr(own_path(), '/') + 1;
    snprintf(name, sizeof name, "%.*s", (int)strcspn(file, "."), file);
#define ABORTS(slot) .slot = (__typeof__(table.slot))(void (*)(void))abort
    static const weft_plugin table = {.size = sizeof table,
                                      .abi = WEFT_PLUGIN_ABI,
                                      .name = name,
                                      .backend = WEFT_BACKEND_OTHER,
                                      .driver_open = driver_open,
                                      .driver_close = driver_close,
                                      .device_describe = device_describe,
                                      .device_sense = device_sense,
                                      ABORTS(device_open),
                                      ABORTS(device_close),
                                      ABORTS(kernel_compile),
                                      ABORTS(kernel_destroy),
                                      ABORTS(dispatch)};
    return &table;
}
