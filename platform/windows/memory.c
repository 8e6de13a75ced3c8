#include "platform/memory.h"

#include "platform/windows/win32.h"

#include <errno.h>
#include <malloc.h>
#include <string.h>

enum { LEAST_MAPPED_BYTES = 2 << 20 };

size_t platform_page_bytes(void)
{
    SYSTEM_INFO system;
    GetSystemInfo(&system);
    return system.dwPageSize;
}

static void *map(void *at, size_t bytes, DWORD kind, DWORD access)
{
    void *pages = VirtualAlloc(at, bytes, kind, access);
    if (!pages)
        errno = ENOMEM;
    return pages;
}

void *platform_map(size_t bytes)
{
    return map(NULL, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

void *platform_map_fenced(size_t bytes, size_t fence_bytes)
{
    char *pages = map(NULL, bytes + 2 * fence_bytes, MEM_RESERVE, PAGE_NOACCESS);
    if (!pages || !bytes || map(pages + fence_bytes, bytes, MEM_COMMIT, PAGE_READWRITE))
        return pages;
    VirtualFree(pages, 0, MEM_RELEASE);
    return NULL;
}

bool platform_seal(void *pages, size_t bytes, bool executable)
{
    DWORD old;
    if (bytes &&
        !VirtualProtect(pages, bytes, executable ? PAGE_EXECUTE_READ : PAGE_READONLY, &old)) {
        errno = win32_last_cause();
        return false;
    }
    if (executable)
        FlushInstructionCache(GetCurrentProcess(), pages, bytes);
    return true;
}

void platform_unmap(void *pages, size_t bytes)
{
    (void)bytes;
    VirtualFree(pages, 0, MEM_RELEASE);
}

void *platform_allocate_aligned(size_t alignment, size_t bytes)
{
    return bytes <= SIZE_MAX / 2 ? _aligned_malloc(bytes ? bytes : 1, alignment) : NULL;
}

void platform_free_aligned(void *memory)
{
    _aligned_free(memory);
}

void *platform_allocate(size_t bytes)
{
    if (bytes >= LEAST_MAPPED_BYTES)
        return platform_map(bytes);
    void *memory = platform_allocate_aligned(PLATFORM_ALIGNMENT, bytes);
    return memory ? memset(memory, 0, bytes) : NULL;
}

void platform_free(void *memory, size_t bytes)
{
    if (bytes >= LEAST_MAPPED_BYTES)
        platform_unmap(memory, bytes);
    else
        _aligned_free(memory);
}
