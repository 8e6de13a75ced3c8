#include "platform/memory.h"

#include "platform/posix/flavour.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE_BYTES = 2 << 20 };

size_t platform_page_bytes(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

static void *map(size_t bytes, int protection)
{
    void *pages = mmap(NULL, bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

void *platform_map(size_t bytes)
{
    return map(bytes, PROT_READ | PROT_WRITE);
}

void *platform_map_fenced(size_t bytes, size_t fence_bytes)
{
    char *pages = map(bytes + 2 * fence_bytes, PROT_NONE);
    if (!pages)
        return NULL;
    if (mprotect(pages + fence_bytes, bytes, PROT_READ | PROT_WRITE) != 0) {
        munmap(pages, bytes + 2 * fence_bytes);
        return NULL;
    }
    if (bytes >= HUGE_PAGE_BYTES)
        flavour_advise_huge_pages(pages + fence_bytes, bytes);
    return pages;
}

bool platform_seal(void *pages, size_t bytes, bool executable)
{
    if (executable)
        __builtin___clear_cache((char *)pages, (char *)pages + bytes);
    return mprotect(pages, bytes, executable ? PROT_READ | PROT_EXEC : PROT_READ) == 0;
}

void platform_unmap(void *pages, size_t bytes)
{
    munmap(pages, bytes);
}

void *platform_allocate_aligned(size_t alignment, size_t bytes)
{
    void *memory = NULL;
    return posix_memalign(&memory, alignment, bytes ? bytes : 1) == 0 ? memory : NULL;
}

void platform_free_aligned(void *memory)
{
    free(memory);
}

/* Maps more than is needed and trims it, because only aligned ranges get huge pages. */
static void *map_huge_pages(size_t bytes)
{
    if (bytes > SIZE_MAX / 2)
        return NULL;
    size_t page = platform_page_bytes();
    bytes = (bytes + page - 1) & ~(page - 1);
    char *mapped = platform_map(bytes + HUGE_PAGE_BYTES);
    if (!mapped)
        return NULL;
    size_t lead = -(uintptr_t)mapped % HUGE_PAGE_BYTES;
    if (lead)
        munmap(mapped, lead);
    munmap(mapped + lead + bytes, HUGE_PAGE_BYTES - lead);
    flavour_advise_huge_pages(mapped + lead, bytes);
    return mapped + lead;
}

void *platform_allocate(size_t bytes)
{
    if (bytes >= HUGE_PAGE_BYTES)
        return map_huge_pages(bytes);
    void *memory = platform_allocate_aligned(PLATFORM_ALIGNMENT, bytes);
    return memory ? memset(memory, 0, bytes) : NULL;
}

void platform_free(void *memory, size_t bytes)
{
    if (bytes >= HUGE_PAGE_BYTES)
        munmap(memory, bytes);
    else
        free(memory);
}
