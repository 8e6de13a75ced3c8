#include "platform/machine.h"

#include "platform/memory.h"

#include <sys/utsname.h>
#include <unistd.h>

uint32_t platform_processors(void)
{
    return (uint32_t)sysconf(_SC_NPROCESSORS_ONLN);
}

uint64_t platform_memory_bytes(void)
{
    return (uint64_t)sysconf(_SC_PHYS_PAGES) * platform_page_bytes();
}

platform_names platform_name_machine(void)
{
    struct utsname told = {0};
    uname(&told);
    platform_names names;
    (void)snprintf(names.host, sizeof names.host, "%s", told.nodename);
    (void)snprintf(names.system, sizeof names.system, "%s", told.sysname);
    (void)snprintf(names.release, sizeof names.release, "%s", told.release);
    (void)snprintf(names.architecture, sizeof names.architecture, "%s", told.machine);
    return names;
}
