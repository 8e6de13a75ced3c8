#include "api/formats/block.h"

#include "platform/memory.h"

#include <stdint.h>
#include <string.h>

enum {
    PAGE_MULTIPLE = 64 << 10, /* A multiple of every page size in use. */
    FENCE_BYTES = 1 << 20
};

static size_t round_up(size_t bytes, size_t unit)
{
    return (bytes + unit - 1) / unit * unit;
}

static unsigned char *upper_fence(const block *memory)
{
    return memory->mapping + memory->mapping_bytes - FENCE_BYTES;
}

bool block_create(block *memory, size_t bytes, report *outcome)
{
    *memory = (block){0};
    size_t inside = round_up(bytes, PAGE_MULTIPLE);
    memory->mapping = bytes <= SIZE_MAX / 2 ? platform_map_fenced(inside, FENCE_BYTES) : NULL;
    if (!memory->mapping)
        return REPORT_FAILURE(outcome, "not enough memory for %zu bytes", bytes);
    memory->mapping_bytes = inside + 2 * FENCE_BYTES;
    memory->data = upper_fence(memory) - round_up(bytes, BLOCK_ALIGNMENT);
    memory->bytes = bytes;
    return true;
}

bool block_copy(block *memory, const void *from, size_t bytes, report *outcome)
{
    if (!block_create(memory, bytes, outcome))
        return false;
    memcpy(memory->data, from, bytes);
    return true;
}

void block_free(block *memory)
{
    if (memory->mapping)
        platform_unmap(memory->mapping, memory->mapping_bytes);
    *memory = (block){0};
}

block block_take(block *memory)
{
    block taken = *memory;
    *memory = (block){0};
    return taken;
}

void block_trim(block *memory, size_t offset, size_t bytes)
{
    unsigned char *start = memory->data + offset;
    memory->data = start - offset % BLOCK_ALIGNMENT;
    memory->bytes = bytes;
    if (memory->data != start)
        memmove(memory->data, start, bytes);
}

void block_tighten(block *memory)
{
    unsigned char *start = upper_fence(memory) - memory->bytes;
    if (start != memory->data)
        memory->data = memmove(start, memory->data, memory->bytes);
}

bool block_surrounds(const block *memory, const void *address)
{
    return (uintptr_t)address - (uintptr_t)memory->mapping < memory->mapping_bytes;
}
