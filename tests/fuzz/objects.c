/* Cached objects. The input is what follows a sound checksum, so it reaches the cpu plugin's
 * loader, which maps it. Nothing here calls the code. */
#include "tests/fuzz/runtime.h"

#include "core/cache.h"
#include "core/stored.h"
#include "platform/files.h"
#include "plugins/cpu/loader.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct weft_plugin_device {
    const uint8_t *saved;
    size_t bytes;
};

static weft_status save(weft_plugin_device *self, weft_plugin_kernel *kernel, const void **binary,
                        size_t *bytes, weft_plugin_error *error)
{
    (void)kernel, (void)error;
    *binary = self->saved;
    *bytes = self->bytes;
    return WEFT_OK;
}

static weft_status load(weft_plugin_device *self, const weft_compile_request *request,
                        const void *binary, size_t bytes, weft_plugin_kernel **kernel,
                        weft_plugin_error *error)
{
    (void)request, (void)kernel, (void)error;
    PROMISE(bytes == self->bytes && memcmp(binary, self->saved, bytes) == 0,
            "the cache gave other bytes than were saved");
    return WEFT_OK;
}

/* Notes the path of the cache's only entry. */
static int find_entry(void *found, const char *path)
{
    if (!strstr(path, ".kernel"))
        return platform_list_folder(path, "*.kernel", find_entry, found);
    (void)snprintf(found, PLATFORM_PATH_BYTES, "%s", path);
    return 0;
}

/* The entry is read back whole, and no longer once it is cut or has a bit flipped. */
static void pass_through_cache(const uint8_t *data, size_t bytes, size_t choice)
{
    char *folder = getenv("FUZZ_SCRATCH"), path[PLATFORM_PATH_BYTES] = "";
    PROMISE(folder, "FUZZ_SCRATCH must name an empty folder");
    weft_context context = {.cache_folder = folder, .log = fuzz_context()->log};
    plugin owner = {.info.name = "cpu", .slots = {.kernel_save = save, .kernel_load = load}};
    weft_plugin_device opened = {data, bytes};
    device where = {.info = {.name = "", .driver = ""},
                    .plugin = &owner,
                    .slots = &owner.slots,
                    .opened = &opened};
    weft_compile_request request = {.name = "", .entry = "", .source = ""};
    weft_plugin_kernel *code = NULL;
    cache_save(&context, &where, &request, NULL);
    PROMISE(cache_load(&context, &where, &request, &code), "what was saved is not found");

    char *entry = NULL;
    size_t entry_bytes = 0;
    PROMISE(platform_list_folder(folder, "?", find_entry, path) == 0 &&
                platform_read_file(path, SIZE_MAX / 2, &entry, &entry_bytes) == 0,
            path);
    size_t place = choice / 16 % entry_bytes, header_bytes = entry_bytes - bytes;
    entry[place] = (char)(entry[place] ^ 1 << choice / 2 % 8);
    PROMISE(platform_replace_file(path, entry, choice % 2 ? place : entry_bytes, "", 0) == 0, path);
    PROMISE(!cache_load(&context, &where, &request, &code), "a damaged entry was loaded");
    free(entry);

    /* As a whole entry, the input may be sound: libFuzzer learns checksums from comparisons. */
    opened = (weft_plugin_device){bytes < header_bytes ? NULL : data + header_bytes,
                                  bytes - header_bytes};
    PROMISE(platform_replace_file(path, data, bytes, "", 0) == 0, path);
    (void)cache_load(&context, &where, &request, &code);
}

void fuzz_cache(const uint8_t *data, size_t bytes)
{
    cpu_code code;
    PLUGIN_ERROR(error);
    if (cpu_code_load(data, bytes, &code, &error) == WEFT_OK)
        PROMISE((uintptr_t)code.entry - (uintptr_t)code.pages < code.page_bytes,
                "the entry is outside the code");
    else
        PROMISE(*error.message && !code.pages, "a refusal has no message, or keeps memory");
    cpu_code_unload(&code);

    /* Files cost far more than the loader, so only some inputs go through one. */
    enum { ONE_IN = 16 };
    size_t choice = stored_hash(0, data, bytes);
    if (bytes < ONE_IN || choice % ONE_IN == 0)
        pass_through_cache(data, bytes, choice / ONE_IN);
}
