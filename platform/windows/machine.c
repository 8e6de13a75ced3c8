#include "platform/machine.h"

#include "platform/windows/win32.h"

#include <cfgmgr32.h>
#include <stdlib.h>
#include <wchar.h>

/* Unlike GetVersionEx(), it tells a program with no manifest the truth. */
LONG WINAPI RtlGetVersion(OSVERSIONINFOW *version);

uint32_t platform_processors(void)
{
    return GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}

static OSVERSIONINFOW read_version(void)
{
    OSVERSIONINFOW version = {.dwOSVersionInfoSize = sizeof version};
    RtlGetVersion(&version);
    return version;
}

/* The masks are those of one group of up to 64 processors. From Windows 11 and Server 2022 on, an
 * unrestricted process runs in every group. */
uint32_t platform_allowed_processors(void)
{
    enum { FIRST_BUILD_TO_SPAN_GROUPS = 20348 };
    DWORD_PTR allowed = 0, all = 0;
    GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all);
    bool spans = allowed == all && read_version().dwBuildNumber >= FIRST_BUILD_TO_SPAN_GROUPS;
    return spans || !allowed ? platform_processors() : (uint32_t)__builtin_popcountll(allowed);
}

uint64_t platform_memory_bytes(void)
{
    MEMORYSTATUSEX memory = {.dwLength = sizeof memory};
    GlobalMemoryStatusEx(&memory);
    return memory.ullTotalPhys;
}

bool platform_used_memory(uint64_t *bytes)
{
    MEMORYSTATUSEX memory = {.dwLength = sizeof memory};
    bool is_known = GlobalMemoryStatusEx(&memory);
    *bytes = memory.ullTotalPhys - memory.ullAvailPhys;
    return is_known;
}

/* The kernel's time includes the idle time. */
bool platform_processor_times(double *busy, double *all)
{
    FILETIME idle, kernel, user;
    if (!GetSystemTimes(&idle, &kernel, &user))
        return false;
    *all = (double)(win32_ticks(kernel) + win32_ticks(user));
    *busy = *all - (double)win32_ticks(idle);
    return true;
}

uint64_t platform_cache_bytes(void)
{
    DWORD bytes = 0;
    GetLogicalProcessorInformation(NULL, &bytes);
    SYSTEM_LOGICAL_PROCESSOR_INFORMATION *parts = malloc(bytes);
    uint64_t largest = 0;
    if (parts && GetLogicalProcessorInformation(parts, &bytes))
        for (size_t i = 0; i < bytes / sizeof *parts; i++)
            if (parts[i].Relationship == RelationCache && parts[i].Cache.Size > largest)
                largest = parts[i].Cache.Size;
    free(parts);
    return largest;
}

/* Remote desktops and Hyper-V have display adapters too, but on buses of their own. */
static bool has_adapter(const wchar_t *device_class)
{
    wchar_t ids[8192] = L"";
    if (CM_Get_Device_ID_ListW(device_class, ids, sizeof ids / sizeof *ids,
                               CM_GETIDLIST_FILTER_CLASS | CM_GETIDLIST_FILTER_PRESENT) !=
        CR_SUCCESS)
        return true;
    for (const wchar_t *id = ids; *id; id += wcslen(id) + 1)
        if (wcsncmp(id, L"PCI\\", 4) == 0 || wcsncmp(id, L"ACPI\\", 5) == 0)
            return true;
    return false;
}

bool platform_has_gpu(void)
{
    return has_adapter(L"{4d36e968-e325-11ce-bfc1-08002be10318}") || /* Display */
           has_adapter(L"{f01a9d53-3ff6-48d2-9f97-c8a7004be10c}");   /* ComputeAccelerator */
}

/* NOLINTNEXTLINE(readability-non-const-parameter): Linux writes it. */
bool platform_find_forbidden_gpu(char *path, size_t capacity)
{
    (void)path, (void)capacity;
    return false;
}

platform_names platform_name_machine(void)
{
    platform_names names = {.system = "Windows", .architecture = "x86_64"};
    wchar_t host[64];
    if (GetComputerNameExW(ComputerNameDnsHostname, host, &(DWORD){sizeof host / sizeof *host}))
        WideCharToMultiByte(CP_UTF8, 0, host, -1, names.host, sizeof names.host, NULL, NULL);
    OSVERSIONINFOW version = read_version();
    (void)snprintf(names.release, sizeof names.release, "%lu.%lu.%lu", version.dwMajorVersion,
                   version.dwMinorVersion, version.dwBuildNumber);
    return names;
}
