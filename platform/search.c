/* The search for a library, which differs between systems only in its places. */
#include "platform/search.h"

#include "platform/environment.h"
#include "platform/files.h"

#include <string.h>

static const platform_place library_path = {
    PLATFORM_PICK("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "PATH"), ""};
static const platform_place system_folders = {
    PLATFORM_PICK(NULL, NULL, "SystemRoot"),
    PLATFORM_PICK("/usr/{lib/*-linux-gnu,lib64,lib}", "/usr/{local/lib,lib}", "/System32")};

bool platform_examine_library(const char *path, platform_library_file *file)
{
    platform_facts facts;
    if (platform_real_path(path, file->path) != 0 || platform_examine(file->path, &facts) != 0)
        return false;
    file->bytes = facts.bytes;
    return facts.is_regular;
}

/* A relative folder is passed over, so that no code comes from the working directory. */
static bool find_under(const char *root, size_t root_length, const char *pattern,
                       const char *const *names, platform_library_file *file)
{
    if (!platform_is_absolute(root_length ? root : pattern))
        return false;
    for (; *names; names++) {
        char wanted[PLATFORM_PATH_BYTES];
        (void)snprintf(wanted, sizeof wanted, "%.*s%s/%s", (int)root_length, root, pattern, *names);
        if (search_pattern(wanted, file))
            return true;
    }
    return false;
}

static bool find_in(const platform_place *place, const char *const *names,
                    platform_library_file *file)
{
    const char *roots = place->variable ? platform_variable(place->variable) : "";
    while (roots) {
        size_t length = strcspn(roots, PLATFORM_LIST_SEPARATOR);
        if (find_under(roots, length, place->pattern, names, file))
            return true;
        roots = roots[length] ? roots + length + 1 : NULL;
    }
    return false;
}

bool platform_find_library(const platform_place *places, const char *const *names,
                           platform_library_file *file)
{
    bool found = find_in(&library_path, names, file);
    for (; !found && places->pattern; places++)
        found = find_in(places, names, file);
    found = found || find_in(&system_folders, names, file);
    for (; !found && *names; names++)
        found = search_with_loader(*names, file);
    return found;
}

bool platform_find_beside(const platform_library_file *neighbour, const char *name,
                          platform_library_file *file)
{
    char path[PLATFORM_PATH_BYTES];
    int folder = (int)platform_folder_length(neighbour->path);
    return snprintf(path, sizeof path, "%.*s%s", folder, neighbour->path, name) <
               PLATFORM_PATH_BYTES &&
           platform_examine_library(path, file);
}
