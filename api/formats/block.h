/* Memory that a CPU device can use in place. It starts as zeros, costs nothing until it is touched,
 * and lies between inaccessible fences, so that a kernel that runs off it faults. */
#ifndef API_FORMATS_BLOCK_H
#define API_FORMATS_BLOCK_H

#include "api/formats/report.h"

#include <stddef.h>

enum { BLOCK_ALIGNMENT = 128 };

typedef struct block {
    unsigned char *data;
    size_t bytes;
    unsigned char *mapping; /* With the fences. */
    size_t mapping_bytes;
} block;

/* `data` is aligned to BLOCK_ALIGNMENT, and is not NULL even for 0 bytes. */
bool block_create(block *memory, size_t bytes, report *outcome);
bool block_copy(block *memory, const void *from, size_t bytes, report *outcome);

/* Frees the block and zeroes it. A zeroed block may be freed. */
void block_free(block *memory);

/* Moves the block out of `memory`, which is left zeroed. */
block block_take(block *memory);

/* Keeps only the given part of a block, still aligned. */
void block_trim(block *memory, size_t offset, size_t bytes);

/* Moves the contents up against the fence, so that even the first byte past them faults. They are
 * then aligned only as far as their size is. */
void block_tighten(block *memory);

/* Whether `address` is in the block or its fences. Safe in a signal handler. */
bool block_surrounds(const block *memory, const void *address);

#endif
