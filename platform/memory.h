/* Memory that malloc() cannot give. Each kind has its own way to be freed, and NULL means that
 * there is not enough. */
#ifndef PLATFORM_MEMORY_H
#define PLATFORM_MEMORY_H

#include "platform/system.h"

enum { PLATFORM_ALIGNMENT = 128 };

/* Zeros, aligned to PLATFORM_ALIGNMENT. Large blocks take no physical memory until they are
 * touched. */
void *platform_allocate(size_t bytes);
void platform_free(void *memory, size_t bytes);

/* Not cleared. `alignment` is a power of two, and at least the size of a pointer. */
void *platform_allocate_aligned(size_t alignment, size_t bytes);
void platform_free_aligned(void *memory);

size_t platform_page_bytes(void);

/* Writable pages of zeros, or NULL with errno set. */
void *platform_map(size_t bytes);

/* The same between two inaccessible fences. Both sizes are whole pages, and the result is the start
 * of the first fence. */
void *platform_map_fenced(size_t bytes, size_t fence_bytes);

/* Makes mapped pages read-only, and executable if asked. A failure sets errno. */
bool platform_seal(void *pages, size_t bytes, bool executable);

/* Takes a whole mapping, with any fences. */
void platform_unmap(void *pages, size_t bytes);

#endif
