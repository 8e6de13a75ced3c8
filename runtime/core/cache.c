/* The disk cache: a file for each kernel, named by a hash of all that decides its code.
 *
 * The files are spread over sixteen folders, each with its share of the size limit, so that saving
 * a kernel looks at only a few of them. The file system's access times say which were used least
 * recently, so a hit writes nothing. Processes share the cache without locks, because a file is
 * only ever replaced whole. */
#include "core/cache.h"

#include "compiler/ir/ir.h"
#include "platform/files.h"
#include "platform/text.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum {
    FORMAT_VERSION = 1,
    FOLDER_BYTES = 16 << 20,
    BLOCK_BYTES = 4096 /* What even the smallest file takes. */
};

typedef struct header {
    char magic[4];
    uint32_t version;
    XXH128_hash_t key;
    uint64_t checksum; /* Of the rest of the file. */
} header;

/* Hashes the key so far with the next part's hash, so that no two lists of parts run together. */
static void mix(XXH128_hash_t *key, const void *data, size_t bytes)
{
    XXH128_hash_t pair[] = {*key, XXH3_128bits(data, bytes)};
    *key = XXH3_128bits(pair, sizeof pair);
}

static XXH128_hash_t make_key(const device *where, const weft_compile_request *request)
{
    const plugin *owner = where->plugin;
    const char *strings[] = {ir_build_id,        owner->info.name, where->info.name,
                             where->info.driver, request->name,    request->entry};
    const uint64_t numbers[] = {owner->file.bytes,      owner->file.changed,
                                request->group_size[0], request->group_size[1],
                                request->group_size[2], request->constant_bytes,
                                request->optimizations};
    XXH128_hash_t key = {0, 0};
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        mix(&key, strings[i], strlen(strings[i]));
    mix(&key, numbers, sizeof numbers);
    mix(&key, request->bindings, request->binding_count * sizeof *request->bindings);
    mix(&key, request->source, request->source_bytes);
    return key;
}

static header make_header(XXH128_hash_t key, const void *binary, size_t bytes)
{
    return (header){{'W', 'E', 'F', 'T'}, FORMAT_VERSION, key, XXH3_64bits(binary, bytes)};
}

static char *make_path(const weft_context *context, XXH128_hash_t key)
{
    return platform_format("%s/%x/%016" PRIx64 "%016" PRIx64 ".kernel", context->cache_folder,
                           (unsigned)(key.high64 >> 60), key.high64, key.low64);
}

/* The file holds code that this process will run, so another user's is not trusted. */
static bool read_entry(const char *path, XXH128_hash_t key, char **data, size_t *bytes)
{
    if (platform_read_private_file(path, FOLDER_BYTES, data, bytes) != 0 || *bytes < sizeof(header))
        return false;
    header expected = make_header(key, *data + sizeof expected, *bytes - sizeof expected);
    return memcmp(*data, &expected, sizeof expected) == 0;
}

bool cache_load(const weft_context *context, const device *where,
                const weft_compile_request *request, weft_plugin_kernel **code)
{
    if (!context->cache_folder || !where->slots->kernel_load)
        return false;
    XXH128_hash_t key = make_key(where, request);
    char *path = make_path(context, key);
    char *data = NULL;
    size_t bytes = 0;
    PLUGIN_ERROR(error);
    bool hit = path && read_entry(path, key, &data, &bytes) &&
               where->slots->kernel_load(where->opened, request, data + sizeof(header),
                                         bytes - sizeof(header), code, &error) == WEFT_OK;
    context_log(context, WEFT_LOG_DEBUG, "kernel '%s' for %s %s the cache%s%s", request->name,
                where->id, hit ? "came from" : "is not in", *error.message ? ": " : "",
                error.message);
    free(data);
    free(path);
    return hit;
}

typedef struct entry {
    char *path;
    uint64_t bytes, used;
} entry;

typedef struct entries {
    entry *items;
    size_t count, capacity;
} entries;

static int note_entry(void *data, const char *path)
{
    entries *all = data;
    platform_facts file;
    if (platform_examine(path, &file) != 0 || !file.is_regular)
        return 0;
    if (all->count == all->capacity) {
        all->capacity = 2 * all->capacity + 64;
        entry *grown = realloc(all->items, all->capacity * sizeof *grown);
        if (!grown)
            return ENOMEM;
        all->items = grown;
    }
    entry noted = {strdup(path), file.bytes > BLOCK_BYTES ? file.bytes : BLOCK_BYTES,
                   file.used > file.changed ? file.used : file.changed};
    if (!noted.path)
        return ENOMEM;
    all->items[all->count++] = noted;
    return 0;
}

static int newest_first(const void *a, const void *b)
{
    uint64_t a_used = ((const entry *)a)->used, b_used = ((const entry *)b)->used;
    return (a_used < b_used) - (a_used > b_used);
}

/* The pattern also matches what a killed process left half written, and no file of the user's. */
static int make_room(const char *folder, uint64_t bytes)
{
    entries all = {0};
    int cause =
        platform_list_folder(folder, "????????????????????????????????.kernel*", note_entry, &all);
    if (all.count)
        qsort(all.items, all.count, sizeof *all.items, newest_first);
    for (size_t i = 0; i < all.count; i++) {
        bytes += all.items[i].bytes;
        if (bytes > FOLDER_BYTES)
            (void)platform_remove(all.items[i].path);
        free(all.items[i].path);
    }
    free(all.items);
    return cause;
}

static int write_entry(char *path, XXH128_hash_t key, const void *binary, size_t bytes)
{
    header head = make_header(key, binary, bytes);
    if (bytes > FOLDER_BYTES - sizeof head)
        return EFBIG;
    char *slash = strrchr(path, '/');
    *slash = '\0';
    int cause = platform_make_folder(path);
    if (!cause)
        cause = make_room(path, sizeof head + bytes);
    *slash = '/';
    return cause ? cause : platform_replace_file(path, &head, sizeof head, binary, bytes);
}

void cache_save(const weft_context *context, const device *where,
                const weft_compile_request *request, weft_plugin_kernel *code)
{
    if (!context->cache_folder || !where->slots->kernel_save)
        return;
    const void *binary = NULL;
    size_t bytes = 0;
    PLUGIN_ERROR(error);
    const char *problem = error.message;
    if (where->slots->kernel_save(where->opened, code, &binary, &bytes, &error) == WEFT_OK) {
        XXH128_hash_t key = make_key(where, request);
        char *path = make_path(context, key);
        int cause = path ? write_entry(path, key, binary, bytes) : ENOMEM;
        free(path);
        problem = cause ? strerror(cause) : NULL;
    }
    if (problem)
        context_log(context, WEFT_LOG_INFO, "kernel '%s' was not saved in %s: %s", request->name,
                    context->cache_folder, problem);
}
