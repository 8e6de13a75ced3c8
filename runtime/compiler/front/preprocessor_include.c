/* Finds the file of an #include: for "name" beside the includer, and then in each -I folder. */
#include "compiler/front/preprocessor.h"
#include "platform/paths.h"

#include <string.h>

/* The path with no "." or "folder/..", and a slash after each part. */
static const char *plain_path(arena *memory, const char *path)
{
    char *plain = arena_allocate(memory, strlen(path) + 2, 1);
    size_t length = 0;
    if (strspn(path, PLATFORM_SEPARATORS))
        plain[length++] = '/';
    size_t fixed = length; /* What ".." cannot take back. */
    for (path += strspn(path, PLATFORM_SEPARATORS); *path;
         path += strspn(path, PLATFORM_SEPARATORS)) {
        size_t part = strcspn(path, PLATFORM_SEPARATORS);
        bool goes_up = part == 2 && path[0] == '.' && path[1] == '.';
        if (goes_up && length > fixed) {
            for (length--; length > fixed && plain[length - 1] != '/';)
                length--;
        } else if (part != 1 || path[0] != '.') {
            memcpy(plain + length, path, part);
            length += part;
            plain[length++] = '/';
            fixed = goes_up ? length : fixed;
        }
        path += part;
    }
    plain[length] = '\0';
    return plain;
}

/* Interned, so that equal paths are the same pointer. */
static const char *path_key(preprocessor *self, const char *path)
{
    const char *plain = plain_path(self->memory, path);
    return compilation_intern(self->state, plain, strlen(plain))->text;
}

void include_mark_once(preprocessor *self, const included_file *file)
{
    once_file marked = {path_key(self, file->path), file};
    LIST_PUSH(self->memory, &self->once_files, marked);
}

/* Links can make one plain path mean two files, so the contents must agree too. */
static bool was_marked_once(preprocessor *self, const included_file *file)
{
    const char *key = path_key(self, file->path);
    for (size_t i = 0; i < self->once_files.count; i++) {
        const once_file *marked = &self->once_files.items[i];
        if (marked->plain_path == key && marked->file->bytes == file->bytes &&
            memcmp(marked->file->data, file->data, file->bytes) == 0)
            return true;
    }
    return false;
}

static bool try_folder(preprocessor *self, const char *folder, size_t folder_length,
                       const char *name, included_file *file)
{
    const front_request *request = self->state->request;
    bool needs_slash = folder_length > 0 && !strchr(PLATFORM_SEPARATORS, folder[folder_length - 1]);
    file->path = arena_format(self->memory, "%.*s%s%s", (int)folder_length, folder,
                              needs_slash ? "/" : "", name);
    return request->read(request->read_user, self->memory, file->path, &file->data, &file->bytes);
}

static bool search(preprocessor *self, const char *name, const char *includer, included_file *file)
{
    if (platform_is_rooted(name))
        return try_folder(self, "", 0, name, file);
    if (includer && try_folder(self, includer, platform_folder_length(includer), name, file))
        return true;
    const compilation_private *options = self->state->private_state;
    for (size_t i = 0; i < options->include_folders.count; i++) {
        const char *folder = options->include_folders.items[i];
        if (try_folder(self, folder, strlen(folder), name, file))
            return true;
    }
    return false;
}

const included_file *include_read(preprocessor *self, const token *name, const char *includer)
{
    if (!self->state->request->read)
        front_error(self->state, name->location, "this program is not allowed to use #include");
    if (name->length <= 2)
        front_error(self->state, name->location, "the file's name is empty");
    if (++self->include_count > PREPROCESSOR_MAX_INCLUDES)
        front_error(self->state, name->location, "too many files are included: the limit is %d",
                    PREPROCESSOR_MAX_INCLUDES);

    const char *inside = arena_copy(self->memory, name->text + 1, name->length - 2U);
    bool is_quoted = name->text[0] == '"';
    included_file *file = ARENA_NEW(self->memory, included_file);
    if (!search(self, inside, is_quoted ? includer : NULL, file))
        front_error(self->state, name->location, "cannot find '%s' %sin a folder given with -I",
                    inside, is_quoted ? "beside this file or " : "");
    self->total_bytes += file->bytes;
    if (self->total_bytes > PREPROCESSOR_MAX_TOTAL_BYTES)
        front_error(self->state, name->location,
                    "the included files are too large: the limit is %d MiB in all",
                    PREPROCESSOR_MAX_TOTAL_BYTES >> 20);
    return was_marked_once(self, file) ? NULL : file;
}
