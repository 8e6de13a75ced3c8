#include "platform/posix/flavour.h"
#include "platform/search.h"

#include <dlfcn.h>
#include <glob.h>
#include <string.h>

/* The loader of macOS would try a bare name in the working directory, so it is given a path. */
static void *open_library(const char *name, int flags)
{
    char path[PLATFORM_PATH_BYTES];
    if (PLATFORM_PICK(false, !strchr(name, '/'), )) {
        (void)snprintf(path, sizeof path, "/usr/local/lib/%s", name);
        name = path;
    }
    return dlopen(name, flags | RTLD_LOCAL);
}

void *platform_load(const char *name, const char **cause)
{
    void *library = open_library(name, RTLD_NOW | RTLD_NODELETE);
    *cause = library ? "" : dlerror();
    return library;
}

bool platform_resolve(void *library, const char *symbol, void *slot)
{
    void *address = dlsym(library, symbol);
    memcpy(slot, &address, sizeof address);
    return address != NULL;
}

void *platform_load_symbol(const char *name, const char *symbol, const char **cause)
{
    void *library = open_library(name, RTLD_LAZY);
    void *address = library ? dlsym(library, symbol) : NULL;
    *cause = address ? "" : dlerror();
    return address;
}

/* One path at a time, because opening a library during a walk of them could deadlock. */
void platform_keep_libraries(const char *symbol)
{
    char path[PLATFORM_PATH_BYTES];
    for (size_t index = 0; flavour_name_library(index, path); index++) {
        void *library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
        if (library && !dlsym(library, symbol))
            dlclose(library);
    }
}

bool search_pattern(const char *pattern, platform_library_file *file)
{
    bool found = false;
    glob_t matches = {0};
    if (glob(pattern, GLOB_BRACE, NULL, &matches) == 0)
        for (size_t i = 0; i < matches.gl_pathc && !found; i++)
            found = platform_examine_library(matches.gl_pathv[i], file);
    globfree(&matches);
    return found;
}

bool search_with_loader(const char *name, platform_library_file *file)
{
    const char *cause = NULL;
    void *library = platform_load(name, &cause);
    const char *path = library ? flavour_locate_library(library) : NULL;
    return path && platform_examine_library(path, file);
}
