/* What the machine has. Nothing here starts a driver. */
#ifndef PLATFORM_MACHINE_H
#define PLATFORM_MACHINE_H

#include "platform/system.h"

/* All the processors, and those that this thread's affinity allows. */
uint32_t platform_processors(void);
uint32_t platform_allowed_processors(void);

uint64_t platform_memory_bytes(void);

/* The size of the largest cache, or 0 if it is not known. */
uint64_t platform_cache_bytes(void);

/* Whether the system offers this process a GPU or an accelerator. True if it will not say. */
bool platform_has_gpu(void);

/* Says whether there is a GPU's device node that this process may not open, and names it. */
bool platform_find_forbidden_gpu(char *path, size_t capacity);

typedef struct platform_names {
    char host[256], system[256], release[256], architecture[256];
} platform_names;

/* What is not known is "". */
platform_names platform_name_machine(void);

/* The two below are not on Linux, whose files say much more. Each is false if the system refuses.
 */

/* The time of all processors since the machine started, in any one unit. */
bool platform_processor_times(double *busy, double *all);

/* Cached files that the system can drop do not count. */
bool platform_used_memory(uint64_t *bytes);

#endif
