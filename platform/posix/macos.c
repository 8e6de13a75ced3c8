/* What POSIX has no call for, on macOS 14.4 and newer. */
#include "platform/machine.h"
#include "platform/memory.h"
#include "platform/posix/flavour.h"
#include "platform/threads.h"

#include <mach-o/dyld.h>
#include <mach/mach.h>
#include <os/os_sync_wait_on_address.h>
#include <sys/sysctl.h>

/* ---- Threads ---- */

void platform_sleep(atomic_uint *word, unsigned value, uint32_t nanoseconds)
{
    if (nanoseconds)
        os_sync_wait_on_address_with_timeout(word, value, sizeof *word,
                                             OS_SYNC_WAIT_ON_ADDRESS_NONE,
                                             OS_CLOCK_MACH_ABSOLUTE_TIME, nanoseconds);
    else
        os_sync_wait_on_address(word, value, sizeof *word, OS_SYNC_WAIT_ON_ADDRESS_NONE);
}

void platform_wake(atomic_uint *word, int count)
{
    if (count >= (int)platform_processors()) {
        os_sync_wake_by_address_all(word, sizeof *word, OS_SYNC_WAKE_BY_ADDRESS_NONE);
        return;
    }
    while (count-- > 0)
        if (os_sync_wake_by_address_any(word, sizeof *word, OS_SYNC_WAKE_BY_ADDRESS_NONE) != 0)
            return;
}

/* macOS has no affinity. */
int platform_current_processor(void)
{
    return -1;
}

void platform_leave_processor(int processor)
{
    (void)processor;
}

/* ---- The machine ---- */

uint32_t platform_allowed_processors(void)
{
    return platform_processors();
}

/* Apple's own processors report no third level. */
uint64_t platform_cache_bytes(void)
{
    static const char *const names[] = {"hw.l3cachesize", "hw.perflevel0.l2cachesize",
                                        "hw.l2cachesize"};
    uint64_t bytes = 0;
    for (size_t i = 0; i < sizeof names / sizeof *names && !bytes; i++)
        sysctlbyname(names[i], &bytes, &(size_t){sizeof bytes}, NULL, 0);
    return bytes;
}

bool platform_has_gpu(void)
{
    return true;
}

bool platform_find_forbidden_gpu(char *path, size_t capacity)
{
    (void)path, (void)capacity;
    return false;
}

static bool read_statistics(host_flavor_t kind, void *facts, mach_msg_type_number_t count)
{
    host_t host = mach_host_self();
    kern_return_t result = host_statistics64(host, kind, facts, &count);
    mach_port_deallocate(mach_task_self(), host);
    return result == KERN_SUCCESS;
}

bool platform_processor_times(double *busy, double *all)
{
    host_cpu_load_info_data_t load;
    if (!read_statistics(HOST_CPU_LOAD_INFO, &load, HOST_CPU_LOAD_INFO_COUNT))
        return false;
    *busy = (double)load.cpu_ticks[CPU_STATE_USER] + load.cpu_ticks[CPU_STATE_SYSTEM] +
            load.cpu_ticks[CPU_STATE_NICE];
    *all = *busy + load.cpu_ticks[CPU_STATE_IDLE];
    return true;
}

bool platform_used_memory(uint64_t *bytes)
{
    vm_statistics64_data_t pages;
    if (!read_statistics(HOST_VM_INFO64, &pages, HOST_VM_INFO64_COUNT))
        return false;
    *bytes = ((uint64_t)pages.internal_page_count - pages.purgeable_count + pages.wire_count +
              pages.compressor_page_count) *
             platform_page_bytes();
    return true;
}

void flavour_advise_huge_pages(void *pages, size_t bytes)
{
    (void)pages, (void)bytes;
}

/* ---- Libraries ---- */

bool flavour_name_library(size_t index, char path[PLATFORM_PATH_BYTES])
{
    const char *name = _dyld_get_image_name((uint32_t)index);
    return name && snprintf(path, PLATFORM_PATH_BYTES, "%s", name) >= 0;
}

/* The loader is only ever given places that have already been searched. */
const char *flavour_locate_library(void *library)
{
    (void)library;
    return NULL;
}

/* This loader checks for itself. */
bool flavour_is_truncated(const char *path)
{
    (void)path;
    return false;
}

bool flavour_locate_program(char path[PLATFORM_PATH_BYTES])
{
    return _NSGetExecutablePath(path, &(uint32_t){PLATFORM_PATH_BYTES}) == 0;
}
