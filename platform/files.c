/* The part of files.h that is built from the rest, and so is the same everywhere. */
#include "platform/files.h"

#include "platform/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

bool platform_exists(const char *path)
{
    platform_facts facts;
    return platform_examine(path, &facts) == 0;
}

/* Reads to the end instead of asking for the size, which a pipe does not have. */
static int read_all(platform_file file, size_t limit, char **data, size_t *bytes)
{
    size_t capacity = 0;
    while (*bytes <= limit) {
        if (*bytes == capacity) {
            capacity = 2 * capacity + (16 << 10);
            char *grown = realloc(*data, capacity);
            if (!grown)
                return ENOMEM;
            *data = grown;
        }
        size_t got = 0;
        int cause = platform_read(file, *data + *bytes, capacity - *bytes, &got);
        if (cause || !got)
            return cause;
        *bytes += got;
    }
    return EFBIG;
}

/* Asks about the open file, because its path could be given to another meanwhile. */
static int read_file(const char *path, bool only_private, size_t limit, char **data, size_t *bytes)
{
    *data = NULL;
    *bytes = 0;
    platform_file file;
    int cause = platform_open(path, !only_private, &file);
    if (cause)
        return cause;
    cause = only_private && !platform_is_private(file) ? EPERM : read_all(file, limit, data, bytes);
    platform_close(file);
    if (cause) {
        free(*data);
        *data = NULL;
    }
    return cause;
}

int platform_read_file(const char *path, size_t limit, char **data, size_t *bytes)
{
    return read_file(path, false, limit, data, bytes);
}

int platform_read_private_file(const char *path, size_t limit, char **data, size_t *bytes)
{
    return read_file(path, true, limit, data, bytes);
}

int platform_replace_file(const char *path, const void *head, size_t head_bytes, const void *body,
                          size_t body_bytes)
{
    char *temporary = platform_format("%s.XXXXXX", path);
    platform_file file;
    int cause = temporary ? platform_create(temporary, NULL, &file) : ENOMEM;
    if (!cause) {
        cause = platform_write(file, head, head_bytes);
        cause = cause ? cause : platform_write(file, body, body_bytes);
        int closing = platform_close(file);
        cause = cause ? cause : closing;
        cause = cause ? cause : platform_rename(temporary, path);
        if (cause)
            platform_remove(temporary);
    }
    free(temporary);
    return cause;
}

int platform_make_folder(const char *path)
{
    int cause = platform_create_folder(path, true);
    size_t length = platform_folder_length(path);
    if (cause == ENOENT && length > 1) {
        char *parent = strndup(path, length - 1);
        cause = parent ? platform_make_folder(parent) : ENOMEM;
        free(parent);
        cause = cause ? cause : platform_create_folder(path, true);
    }
    return cause == EEXIST ? 0 : cause;
}

bool platform_matches(const char *pattern, const char *name)
{
    if (*pattern == '*')
        return platform_matches(pattern + 1, name) ||
               (*name && platform_matches(pattern, name + 1));
    if (!*name)
        return !*pattern;
    return (*pattern == '?' || *pattern == *name) && platform_matches(pattern + 1, name + 1);
}

static int remove_entry(void *folder, const char *name)
{
    char *path = platform_format("%s/%s", (const char *)folder, name);
    int cause = path ? platform_remove_tree(path) : ENOMEM;
    free(path);
    return cause;
}

int platform_remove_tree(const char *path)
{
    int cause = platform_remove(path);
    if (cause != ENOTEMPTY)
        return cause;
    cause = platform_list_names(path, remove_entry, (void *)path);
    return cause ? cause : platform_remove(path);
}

typedef struct listing {
    const char *folder, *pattern;
    char **paths;
    size_t count, capacity;
} listing;

static int note_name(void *data, const char *name)
{
    listing *all = data;
    if (*name == '.' || !platform_matches(all->pattern, name))
        return 0;
    if (all->count == all->capacity) {
        all->capacity = 2 * all->capacity + 16;
        char **grown = realloc(all->paths, all->capacity * sizeof *grown);
        if (!grown)
            return ENOMEM;
        all->paths = grown;
    }
    char *path = platform_format("%s/%s", all->folder, name);
    if (!path)
        return ENOMEM;
    all->paths[all->count++] = path;
    return 0;
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

int platform_list_folder(const char *folder, const char *pattern, platform_visitor *visit,
                         void *data)
{
    listing all = {folder, .pattern = pattern};
    int cause = platform_list_names(folder, note_name, &all);
    if (all.count)
        qsort(all.paths, all.count, sizeof *all.paths, compare_paths);
    for (size_t i = 0; i < all.count; i++) {
        cause = cause ? cause : visit(data, all.paths[i]);
        free(all.paths[i]);
    }
    free(all.paths);
    return cause;
}
