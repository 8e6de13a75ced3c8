#ifndef TESTS_WINDOWS_POSIX_DLFCN_H
#define TESTS_WINDOWS_POSIX_DLFCN_H

enum { RTLD_NOW, RTLD_NOLOAD };

typedef struct Dl_info {
    const char *dli_fname; /* With forward slashes, and valid until the next call. */
} Dl_info;

void *dlopen(const char *path, int flags);
void *dlsym(void *library, const char *name);
const char *dlerror(void);
int dladdr(const void *address, Dl_info *found);

#endif
