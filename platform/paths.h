/* Paths as text. '/' separates their parts everywhere, and in every path that this layer gives.
 * Windows also has the backslash and drives. */
#ifndef PLATFORM_PATHS_H
#define PLATFORM_PATHS_H

#include "platform/system.h"

/* For strspn() and strcspn(). */
#define PLATFORM_SEPARATORS PLATFORM_PICK("/", "/", "/\\")
#define PLATFORM_LIST_SEPARATOR PLATFORM_PICK(":", ":", ";")

enum { PLATFORM_PATH_BYTES = 4096 };

/* Whether it means the same from every working directory. */
bool platform_is_absolute(const char *path);

/* Whether it starts with a separator or a drive, so that no folder can go before it. */
bool platform_is_rooted(const char *path);

/* The length of all before its last part, with the separator. */
size_t platform_folder_length(const char *path);

#endif
