/* All that the vulkan plugin asks of the operating system. */
#ifndef WEFT_VULKAN_OS_H
#define WEFT_VULKAN_OS_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

#define VULKAN_LOADER_FILE "libvulkan.so.1"

/* Finds an export of a library, which then stays loaded. On failure, gives NULL and the cause. */
void *vulkan_os_library_symbol(const char *path, const char *name, const char **cause);

/* Makes each loaded library that exports `name` stay loaded for good. */
void vulkan_os_keep_libraries(const char *name);

bool vulkan_os_file_exists(const char *path);

/* Says whether there is a GPU's device node that this process may not open, and names it. */
bool vulkan_os_find_forbidden_node(char *path, size_t capacity);

/* Starts a thread that takes no signals. */
bool vulkan_os_thread_start(pthread_t *thread, void *(*function)(void *), void *argument);

/* A monotonic clock. */
double vulkan_os_seconds(void);

#endif
