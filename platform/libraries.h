/* Finds and loads other makers' shared libraries. A library that is loaded stays for the rest of
 * the process, and no search looks in the working directory. */
#ifndef PLATFORM_LIBRARIES_H
#define PLATFORM_LIBRARIES_H

#include "platform/paths.h"

/* What libtool gives a module. */
#define PLATFORM_MODULE_SUFFIX PLATFORM_PICK(".so", ".so", ".dll")

/* `name` is a path, or a bare name for the system's loader to find. Gives NULL and the loader's
 * words if it cannot. Those last until the thread's next call. */
void *platform_load(const char *name, const char **cause);

/* Stores the address of a function in the pointer at `slot`, and says whether there is one. */
bool platform_resolve(void *library, const char *symbol, void *slot);

/* Both at once, for a library with one entry. It starts sooner, since its imports may be bound as
 * they are first called. */
void *platform_load_symbol(const char *name, const char *symbol, const char **cause);

/* Makes each loaded library that exports `symbol` stay loaded. */
void platform_keep_libraries(const char *symbol);

typedef struct platform_library_file {
    char path[PLATFORM_PATH_BYTES]; /* Absolute, with no links. */
    uint64_t bytes;
} platform_library_file;

/* Says whether `path` is a regular file, and describes it. */
bool platform_examine_library(const char *path, platform_library_file *file);

/* A folder, under each one that the variable lists if it has one. On Linux it is a shell pattern
 * with braces. */
typedef struct platform_place {
    const char *variable;
    const char *pattern;
} platform_place;

/* Looks for a library with any of `names` on the library path, in `places`, and in the system's
 * folders. Both lists end with zeros. It loads the library only if nothing but the system's loader
 * knows where it is. */
bool platform_find_library(const platform_place *places, const char *const *names,
                           platform_library_file *file);

/* Looks in the folder of another file. */
bool platform_find_beside(const platform_library_file *neighbour, const char *name,
                          platform_library_file *file);

#endif
