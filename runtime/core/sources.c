/* Reads a program's source files. Those that it includes are remembered, so that every build sees
 * the same text. */
#include "core/program.h"
#include "platform/files.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct included_file {
    struct included_file *next;
    char *data; /* NULL if there is no such file. */
    size_t bytes;
    char path[];
};

static weft_status status_of_read(int cause)
{
    return cause == ENOMEM  ? WEFT_ERROR_MEMORY
           : cause == EFBIG ? WEFT_ERROR_COMPILE
                            : WEFT_ERROR_NOT_FOUND;
}

static const char *explain_read(int cause)
{
    _Static_assert(FRONT_MAX_SOURCE_BYTES == 16 << 20, "the message states the limit");
    return cause == EFBIG ? "it is over the limit of 16 MiB for a source file" : strerror(cause);
}

weft_status source_measure(const char *source, size_t *bytes)
{
    *bytes = strnlen(source, FRONT_MAX_SOURCE_BYTES + 1);
    if (*bytes > FRONT_MAX_SOURCE_BYTES)
        return FAIL(WEFT_ERROR_COMPILE, "cannot take the source: %s", explain_read(EFBIG));
    return WEFT_OK;
}

weft_status source_read(const char *path, char **source, size_t *bytes)
{
    int cause = platform_read_file(path, FRONT_MAX_SOURCE_BYTES, source, bytes);
    if (cause)
        return FAIL(status_of_read(cause), "cannot read %s: %s", path, explain_read(cause));
    return WEFT_OK;
}

static struct included_file *remember_file(weft_program *program, arena *memory, const char *path)
{
    size_t path_bytes = strlen(path) + 1;
    struct included_file *file = malloc(sizeof *file + path_bytes);
    int cause =
        file ? platform_read_file(path, FRONT_MAX_SOURCE_BYTES, &file->data, &file->bytes) : ENOMEM;
    if (cause && cause != ENOENT && cause != ENOTDIR && cause != EISDIR) {
        free(file);
        arena_fail(memory, status_of_read(cause), "cannot read the included file %s: %s", path,
                   explain_read(cause));
    }
    memcpy(file->path, path, path_bytes);
    file->next = program->files;
    program->files = file;
    return file;
}

bool program_read_include(void *user, arena *memory, const char *path, const char **data,
                          size_t *bytes)
{
    weft_program *program = user;
    const struct included_file *file = program->files;
    while (file && strcmp(file->path, path) != 0)
        file = file->next;
    if (!file)
        file = remember_file(program, memory, path);
    if (!file->data)
        return false;
    *data = arena_copy(memory, file->data, file->bytes);
    *bytes = file->bytes;
    return true;
}

const char *const *program_list_files(const weft_program *program, arena *memory)
{
    size_t count = 0;
    for (const struct included_file *file = program->files; file; file = file->next)
        count += file->data != NULL;
    const char **paths = ARENA_ARRAY(memory, const char *, count + 1);
    for (const struct included_file *file = program->files; file; file = file->next)
        if (file->data)
            paths[--count] = arena_copy(memory, file->path, strlen(file->path));
    return paths;
}

void program_forget_files(weft_program *program)
{
    for (struct included_file *file = program->files, *next; file; file = next) {
        next = file->next;
        free(file->data);
        free(file);
    }
}
