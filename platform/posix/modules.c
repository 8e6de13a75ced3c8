/* Modules, through libltdl. They belong to the process, as does whether it has forked, hence the
 * global variables. */
#include "platform/modules.h"

#include "platform/files.h"
#include "platform/posix/flavour.h"

#include <dlfcn.h>
#include <errno.h>
#include <ltdl.h>
#include <pthread.h>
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

bool platform_prepare_modules(void)
{
    take_lock();
    watching_forks = watching_forks || pthread_atfork(take_lock, drop_lock, enter_child) == 0;
    loader_started = loader_started || lt_dlinit() == 0;
    bool ready = watching_forks && loader_started;
    drop_lock();
    return ready;
}

unsigned platform_generation(void)
{
    return generation;
}

int platform_library_folder(char folder[PLATFORM_PATH_BYTES])
{
    Dl_info library;
    int cause =
        dladdr(&generation, &library) ? platform_real_path(library.dli_fname, folder) : ENOENT;
    if (!cause)
        *strrchr(folder, '/') = '\0';
    return cause;
}

/* libltdl says "file not found" whatever went wrong, so ask the system's loader. If that has no
 * objection, memory must have run out. */
static int explain_failure(const char *path, const char **cause)
{
    void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    if (!library) {
        *cause = dlerror();
        return ENOEXEC;
    }
    dlclose(library);
    return ENOMEM;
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

int platform_load_module(const char *path, const char *symbol, void **address, const char **cause)
{
    if (flavour_is_truncated(path)) {
        *cause = "the file is truncated";
        return ENOEXEC;
    }
    take_lock();
    lt_dlhandle library = open_library(path);
    *address = library ? lt_dlsym(library, symbol) : NULL;
    drop_lock();
    return library ? 0 : explain_failure(path, cause);
}
