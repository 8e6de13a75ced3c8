/* For a library that has modules of its own: where it is, loading them, and whether the process has
 * forked. */
#ifndef PLATFORM_MODULES_H
#define PLATFORM_MODULES_H

#include "platform/libraries.h"

/* Call before the rest. False if memory ran out. */
bool platform_prepare_modules(void);

/* A number that is different in a forked child. Makes no system call. */
unsigned platform_generation(void);

/* The absolute path of the folder that holds the caller's own library. */
int platform_library_folder(char folder[PLATFORM_PATH_BYTES]);

/* Loads a regular file for good, and finds a symbol in it or gives NULL in `address`. It gives
 * ENOMEM, or else ENOEXEC and a `cause` as platform_load() does. */
int platform_load_module(const char *path, const char *symbol, void **address, const char **cause);

#endif
