/* The part of platform_find_library() that each system supplies. */
#ifndef PLATFORM_SEARCH_H
#define PLATFORM_SEARCH_H

#include "platform/libraries.h"

/* `pattern` is an absolute path, with what else a platform_place may have. */
bool search_pattern(const char *pattern, platform_library_file *file);

/* Loads the library to learn where it is. */
bool search_with_loader(const char *name, platform_library_file *file);

#endif
