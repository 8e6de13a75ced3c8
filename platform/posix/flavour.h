/* What the sources in this folder need from linux.c or macos.c. Those two also supply the parts of
 * the public headers for which POSIX has no call. */
#ifndef PLATFORM_POSIX_FLAVOUR_H
#define PLATFORM_POSIX_FLAVOUR_H

#include "platform/paths.h"

/* Page faults are most of the cost of filling a large array. */
void flavour_advise_huge_pages(void *pages, size_t bytes);

/* Gives the path of one of the process's loaded libraries, or false if it has fewer. */
bool flavour_name_library(size_t index, char path[PLATFORM_PATH_BYTES]);

/* The path of a library from dlopen(), or NULL. */
const char *flavour_locate_library(void *library);

/* Whether it is a half-copied library that the loader would map without looking. */
bool flavour_is_truncated(const char *path);

/* Gives a path of the running program, which may have links. */
bool flavour_locate_program(char path[PLATFORM_PATH_BYTES]);

#endif
