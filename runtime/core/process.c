/* The two things that belong to the process and not to a context: its loaded libraries, and whether
 * it has forked. */
#include "core/system.h"

#include <dlfcn.h>
#include <link.h>
#include <ltdl.h>
#include <stdlib.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* libltdl is not safe for threads. */
static bool loader_started, watching_forks;
static unsigned generation; /* Changes only while a new child has one thread. */

static void take_lock(void)
{
    pthread_mutex_lock(&lock);
}

static void drop_lock(void)
{
    pthread_mutex_unlock(&lock);
}

static void enter_child(void)
{
    generation++;
    drop_lock();
}

bool process_prepare(void)
{
    take_lock();
    watching_forks = watching_forks || pthread_atfork(take_lock, drop_lock, enter_child) == 0;
    loader_started = loader_started || lt_dlinit() == 0;
    bool ready = watching_forks && loader_started;
    drop_lock();
    return ready;
}

unsigned process_generation(void)
{
    return generation;
}

char *process_library_folder(void)
{
    Dl_info library;
    char *path = dladdr(&generation, &library) ? realpath(library.dli_fname, NULL) : NULL;
    if (path)
        *strrchr(path, '/') = '\0';
    return path;
}

/* The system's loader maps a half-copied library without looking, and then dies of SIGBUS. */
static bool is_truncated(const char *path, uint64_t bytes)
{
    FILE *file = fopen(path, "rbe");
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
                        segment.p_offset + segment.p_filesz > bytes;
    (void)fclose(file);
    return truncated;
}

static weft_status fail_loading(weft_plugin_error *error, const char *cause)
{
    return weft_plugin_fail(error, WEFT_ERROR_DEVICE, "it cannot be loaded: %s", cause);
}

/* libltdl says "file not found" whatever went wrong, so ask the system's loader. If that has no
 * objection, memory must have run out. */
static weft_status explain_failure(const char *path, weft_plugin_error *error)
{
    void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    if (!library)
        return fail_loading(error, dlerror());
    dlclose(library);
    return WEFT_ERROR_MEMORY;
}

static lt_dlhandle open_library(const char *path)
{
    lt_dladvise advice = NULL;
    if (lt_dladvise_init(&advice) != 0)
        return NULL;
    lt_dladvise_local(&advice);
    lt_dladvise_resident(&advice);
    lt_dlhandle library = lt_dlopenadvise(path, advice);
    lt_dladvise_destroy(&advice);
    return library;
}

weft_status process_load(const char *path, const char *symbol, void **address,
                         weft_plugin_error *error)
{
    file_facts facts;
    int cause = system_examine(path, &facts);
    if (cause)
        return fail_loading(error, strerror(cause));
    if (!facts.is_regular)
        return fail_loading(error, "it is not a regular file");
    if (is_truncated(path, facts.bytes))
        return fail_loading(error, "the file is truncated");
    take_lock();
    lt_dlhandle library = open_library(path);
    *address = library ? lt_dlsym(library, symbol) : NULL;
    drop_lock();
    if (!library)
        return explain_failure(path, error);
    if (!*address)
        return weft_plugin_fail(error, WEFT_ERROR_DEVICE, "it has no entry point %s()", symbol);
    return WEFT_OK;
}
