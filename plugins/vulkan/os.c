/* os.h on Linux. */
#include "os.h"

#include <dlfcn.h>
#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <link.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

void *vulkan_os_library_symbol(const char *path, const char *name, const char **cause)
{
    void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    void *symbol = library ? dlsym(library, name) : NULL;
    *cause = symbol ? NULL : dlerror();
    return symbol;
}

typedef struct library_query {
    size_t skipped;
    char path[PATH_MAX];
} library_query;

static int take_path(struct dl_phdr_info *library, size_t size, void *data)
{
    (void)size;
    library_query *query = data;
    if (query->skipped-- > 0)
        return 0;
    (void)snprintf(query->path, sizeof query->path, "%s", library->dlpi_name);
    return 1;
}

/* One path at a time, because opening a library during the walk could deadlock. */
void vulkan_os_keep_libraries(const char *name)
{
    library_query query;
    for (size_t index = 0; query.skipped = index, dl_iterate_phdr(take_path, &query); index++) {
        void *library = dlopen(query.path, RTLD_LAZY | RTLD_NOLOAD);
        if (library && !dlsym(library, name))
            dlclose(library);
    }
}

bool vulkan_os_file_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool vulkan_os_find_forbidden_node(char *path, size_t capacity)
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

bool vulkan_os_thread_start(pthread_t *thread, void *(*function)(void *), void *argument)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool started = pthread_create(thread, NULL, function, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

double vulkan_os_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}
