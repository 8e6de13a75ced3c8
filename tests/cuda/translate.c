/* Usage: translate PLUGIN DRIVER VERSION CHIP STEM...
 * Has a plugin compile each STEM.cu with the installed compiler, for a chip of a stand-in driver,
 * which checks what the code is for. Writes the code to STEM.CHIP. Exits with 77 if the plugin
 * finds no compiler. */
#include "tests/cuda/stand_in.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_SKIP = 77, FIRST_STEM = 5 };

typedef struct translator {
    const weft_plugin *slots;
    weft_plugin_device *device;
    const char *chip;
    weft_plugin_error error;
} translator;

static weft_status save(translator *t, weft_plugin_kernel *kernel, const char *stem)
{
    const void *code = NULL;
    size_t bytes = 0;
    t->slots->kernel_save(t->device, kernel, &code, &bytes, &t->error);
    if (strncmp(code, "\177ELF", 4) != 0)
        bytes = strlen(code);
    char path[PLATFORM_PATH_BYTES];
    (void)snprintf(path, sizeof path, "%s.%s", stem, t->chip);
    FILE *file = fopen(path, "w");
    bool is_written = file && fwrite(code, bytes, 1, file) == 1;
    return file && fclose(file) == 0 && is_written
               ? WEFT_OK
               : weft_plugin_fail(&t->error, WEFT_ERROR_NOT_FOUND, "cannot write its code");
}

static weft_status translate(translator *t, const char *stem)
{
    char path[PLATFORM_PATH_BYTES];
    char *source = NULL;
    size_t capacity = 0;
    (void)snprintf(path, sizeof path, "%s.cu", stem);
    FILE *file = fopen(path, "r");
    bool is_read = file && getdelim(&source, &capacity, '\0', file) > 0;
    if (file)
        (void)fclose(file);
    if (!is_read) {
        free(source);
        return weft_plugin_fail(&t->error, WEFT_ERROR_NOT_FOUND, "cannot read it");
    }
    weft_compile_request request = {.source = source, .entry = "", .group_size = {1, 1, 1}};
    weft_plugin_kernel *kernel = NULL;
    weft_status status = t->slots->kernel_compile(t->device, &request, &kernel, &t->error);
    free(source);
    if (status != WEFT_OK)
        return status;
    status = save(t, kernel, stem);
    t->slots->kernel_destroy(t->device, kernel);
    return status;
}

static void *find_symbol(const char *path, const char *symbol)
{
    void *library = dlopen(path, RTLD_NOW);
    return library ? dlsym(library, symbol) : NULL;
}

static int translate_all(translator *t, weft_plugin_driver *driver, char **stems)
{
    if (t->slots->device_open(driver, 0, &t->device, &t->error) != WEFT_OK) {
        (void)fprintf(stderr, "%s\n", t->error.message);
        return EXIT_FAILURE;
    }
    int result = EXIT_SUCCESS;
    for (; *stems; stems++) {
        if (translate(t, *stems) != WEFT_OK) {
            (void)fprintf(stderr, "%s.cu: %s\n", *stems, t->error.message);
            result = EXIT_FAILURE;
        }
    }
    t->slots->device_close(t->device);
    return result;
}

int main(int count, char **arguments)
{
    if (count <= FIRST_STEM)
        return EXIT_FAILURE;
    const weft_plugin *(*entry)(uint32_t) = find_symbol(arguments[1], "weft_plugin_entry");
    driver_controls *controls = find_symbol(arguments[2], "stand_in_driver");
    if (!entry || !controls) {
        (void)fprintf(stderr, "the plugin or the stand-in does not load\n");
        return EXIT_FAILURE;
    }
    translator t = {entry(WEFT_PLUGIN_ABI), .chip = arguments[4]};
    controls->version = (int)strtol(arguments[3], NULL, 10);
    controls->chips[0] = (int)strtol(t.chip, NULL, 0);
    controls->device_count = 1;

    const weft_plugin_host host = {0};
    weft_plugin_driver *driver = NULL;
    uint32_t devices = 0;
    if (t.slots->driver_open(&host, &driver, &devices, &t.error) != WEFT_OK) {
        (void)fprintf(stderr, "%s\n", t.error.message);
        return EXIT_SKIP;
    }
    int result = translate_all(&t, driver, arguments + FIRST_STEM);
    t.slots->driver_close(driver);
    return result;
}
