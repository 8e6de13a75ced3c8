/* What POSIX has no call for, on Linux. */
#include "platform/files.h"
#include "platform/machine.h"
#include "platform/posix/flavour.h"
#include "platform/threads.h"

#include <dlfcn.h>
#include <errno.h>
#include <glob.h>
#include <link.h>
#include <linux/futex.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MAX_PROCESSORS = 8192 };

/* ---- Threads ---- */

void platform_sleep(atomic_uint *word, unsigned value, uint32_t nanoseconds)
{
    struct timespec limit = {.tv_nsec = nanoseconds};
    syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, value, nanoseconds ? &limit : NULL, NULL, 0);
}

void platform_wake(atomic_uint *word, int count)
{
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, count, NULL, NULL, 0);
}

int platform_current_processor(void)
{
    return sched_getcpu();
}

void platform_leave_processor(int processor)
{
    cpu_set_t allowed[MAX_PROCESSORS / CPU_SETSIZE];
    if (processor < 0 || sched_getaffinity(0, sizeof allowed, allowed) != 0)
        return;
    CPU_CLR_S(processor, sizeof allowed, allowed);
    if (sched_setaffinity(0, sizeof allowed, allowed) != 0)
        return;
    CPU_SET_S(processor, sizeof allowed, allowed);
    sched_setaffinity(0, sizeof allowed, allowed);
}

/* ---- The machine ---- */

uint32_t platform_allowed_processors(void)
{
    cpu_set_t allowed[MAX_PROCESSORS / CPU_SETSIZE];
    return sched_getaffinity(0, sizeof allowed, allowed) == 0
               ? (uint32_t)CPU_COUNT_S(sizeof allowed, allowed)
               : platform_processors();
}

uint64_t platform_cache_bytes(void)
{
    long bytes = sysconf(_SC_LEVEL3_CACHE_SIZE);
    return bytes > 0 ? (uint64_t)bytes : 0;
}

bool platform_has_gpu(void)
{
    static const char *const nodes[] = {
        "/dev/dri/renderD*", "/dev/accel/*",
        "/dev/nvidiactl",    "/proc/driver/nvidia", /* The first is made on first use. */
        "/dev/kfd",                                 /* AMD */
        "/dev/dxg",                                 /* WSL */
        "/dev/nvgpu",        "/dev/nvhost-gpu",     /* Jetson */
        "/dev/mali0",        "/dev/kgsl-3d0",
        "/dev/galcore",
    };
    bool found = false;
    for (size_t i = 0; i < sizeof nodes / sizeof *nodes && !found; i++) {
        glob_t matches;
        found = glob(nodes[i], GLOB_NOSORT, NULL, &matches) != GLOB_NOMATCH;
        globfree(&matches);
    }
    return found;
}

bool platform_find_forbidden_gpu(char *path, size_t capacity)
{
    glob_t nodes = {0};
    bool found = false;
    (void)glob("/dev/{dri/renderD*,nvidiactl}", GLOB_BRACE, NULL, &nodes);
    for (size_t i = 0; i < nodes.gl_pathc && !found; i++) {
        found = access(nodes.gl_pathv[i], R_OK | W_OK) != 0 && errno != ENOENT;
        if (found)
            (void)snprintf(path, capacity, "%s", nodes.gl_pathv[i]);
    }
    globfree(&nodes);
    return found;
}

void flavour_advise_huge_pages(void *pages, size_t bytes)
{
    madvise(pages, bytes, MADV_HUGEPAGE);
}

/* ---- Libraries ---- */

typedef struct library_query {
    size_t skipped;
    char *path;
} library_query;

static int take_path(struct dl_phdr_info *library, size_t size, void *data)
{
    (void)size;
    library_query *query = data;
    if (query->skipped-- > 0)
        return 0;
    (void)snprintf(query->path, PLATFORM_PATH_BYTES, "%s", library->dlpi_name);
    return 1;
}

bool flavour_name_library(size_t index, char path[PLATFORM_PATH_BYTES])
{
    path[0] = '\0';
    return dl_iterate_phdr(take_path, &(library_query){index, path});
}

const char *flavour_locate_library(void *library)
{
    struct link_map *map = NULL;
    return dlinfo(library, RTLD_DI_LINKMAP, &map) == 0 ? map->l_name : NULL;
}

/* The process would die of SIGBUS. */
bool flavour_is_truncated(const char *path)
{
    platform_facts facts;
    FILE *file = platform_examine(path, &facts) == 0 ? fopen(path, "rbe") : NULL;
    if (!file)
        return false;
    bool truncated = false;
    ElfW(Ehdr) header;
    ElfW(Phdr) segment;
    if (fread(&header, sizeof header, 1, file) == 1 &&
        memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_phentsize == sizeof segment &&
        fseek(file, (long)header.e_phoff, SEEK_SET) == 0)
        for (unsigned i = 0; i < header.e_phnum && !truncated; i++)
            truncated = fread(&segment, sizeof segment, 1, file) != 1 ||
                        segment.p_offset + segment.p_filesz > facts.bytes;
    (void)fclose(file);
    return truncated;
}

bool flavour_locate_program(char path[PLATFORM_PATH_BYTES])
{
    (void)snprintf(path, PLATFORM_PATH_BYTES, "/proc/self/exe");
    return true;
}
