/* What the plugin asks of the operating system: finding and loading the vendor's libraries. */
#ifndef WEFT_CUDA_OS_H
#define WEFT_CUDA_OS_H

#include <weft/plugin.h>

enum { OS_PATH_BYTES = 4096 };

typedef struct os_file {
    char path[OS_PATH_BYTES]; /* Absolute, with no links. */
    uint64_t bytes;
} os_file;

/* NULL if it is unset or empty. */
const char *os_variable(const char *name);

/* Says whether `path` is a regular file, and describes it. */
bool os_examine(const char *path, os_file *file);

/* Looks where toolkits are installed for a library with any of `names`, which end with NULL. It
 * loads the library only if nothing but the system's loader knows where it is. */
bool os_find_library(const char *const *names, os_file *file);

/* Loads a library for the rest of the process. Gives NULL and the loader's words if it cannot. */
void *os_load(const char *name, const char **cause);

/* Stores the address of a function in the pointer at `slot`, and says whether there is one. */
bool os_resolve(void *library, const char *symbol, void *slot);

#endif
