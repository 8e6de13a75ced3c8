/* Fenced memory from the operating system. The formats make no other system calls. */
#include "api/formats/block.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

enum {
    PAGE_MULTIPLE = 64 << 10, /* A multiple of every page size in use. */
    FENCE_BYTES = 1 << 20,
    HUGE_PAGE_THRESHOLD = 2 << 20
};

static size_t round_up(size_t bytes, size_t unit)
{
    return (bytes + unit - 1) / unit * unit;
}

static unsigned char *upper_fence(const block *memory)
{
    return memory->mapping + memory->mapping_bytes - FENCE_BYTES;
}

static bool map_fenced(block *memory, size_t inside)
{
    size_t total = inside + 2 * FENCE_BYTES;
    unsigned char *mapping = mmap(NULL, total, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return false;
    if (mprotect(mapping + FENCE_BYTES, inside, PROT_READ | PROT_WRITE) != 0) {
        munmap(mapping, total);
        return false;
    }
#ifdef MADV_HUGEPAGE
    /* Page faults are most of the cost of filling a large array. */
    if (inside >= HUGE_PAGE_THRESHOLD)
        madvise(mapping + FENCE_BYTES, inside, MADV_HUGEPAGE);
#endif
    memory->mapping = mapping;
    memory->mapping_bytes = total;
    return true;
}

bool block_create(block *memory, size_t bytes, report *outcome)
{
    *memory = (block){0};
    if (bytes > SIZE_MAX / 2 || !map_fenced(memory, round_up(bytes, PAGE_MULTIPLE)))
        return REPORT_FAILURE(outcome, "not enough memory for %zu bytes", bytes);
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
        munmap(memory->mapping, memory->mapping_bytes);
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
