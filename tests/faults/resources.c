/* Each replacement tells by its return address who called it. */
#undef _FORTIFY_SOURCE
#include "tests/faults/resources.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* A sanitizer allocates before it is ready to check anything. */
#define UNCHECKED __attribute__((no_sanitize("address", "undefined")))
#define REPLACEMENT __attribute__((visibility("default"))) UNCHECKED

enum { MAX_SEGMENTS = 64, MAX_BLOCKS = 4096, MAX_DESCRIPTORS = 64 };

static struct {
    uintptr_t start, bytes;
} segments[MAX_SEGMENTS];
static atomic_int segment_count;

static atomic_long requests_until_refusal, mapped_pages;
static atomic_bool keeps_refusing;
static _Atomic(const char *) first_refused;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *blocks[MAX_BLOCKS];
static long block_count;

#define ORIGINALS(X)                                                                               \
    X(free)                                                                                        \
    X(malloc)                                                                                      \
    X(calloc)                                                                                      \
    X(realloc)                                                                                     \
    X(posix_memalign)                                                                              \
    X(strdup)                                                                                      \
    X(strndup)                                                                                     \
    X(vasprintf)                                                                                   \
    X(fopen) X(open) X(mkostemp) X(opendir) X(mmap) X(mprotect) X(munmap) X(pthread_create)
#define DECLARE(name) __typeof__(name) *(name);
#define FIND(name) original.name = (__typeof__(original.name))dlsym(RTLD_NEXT, #name);

static struct {
    ORIGINALS(DECLARE)
} original;

/* Finds all the originals at once, because a later dlsym() may itself call free(). */
static UNCHECKED bool is_weft(const void *caller)
{
    if (!original.free) {
        ORIGINALS(FIND)
    }
    for (int i = 0; i < segment_count; i++)
        if ((uintptr_t)caller - segments[i].start < segments[i].bytes)
            return true;
    return false;
}

static UNCHECKED bool is_refused(const char *function)
{
    if (first_refused ? !keeps_refusing : atomic_fetch_sub(&requests_until_refusal, 1) != 1)
        return false;
    if (!first_refused)
        first_refused = function;
    errno = ENOMEM;
    return true;
}

#define FROM_WEFT is_weft(__builtin_return_address(0))
#define REFUSED (FROM_WEFT && is_refused(__func__))
#define ALLOCATE(call) (REFUSED ? NULL : remember(FROM_WEFT, original.call))

static UNCHECKED void *remember(bool is_wanted, void *block)
{
    if (is_wanted && block) {
        pthread_mutex_lock(&lock);
        if (block_count == MAX_BLOCKS)
            abort();
        blocks[block_count++] = block;
        pthread_mutex_unlock(&lock);
    }
    return block;
}

static UNCHECKED void forget(const void *block)
{
    pthread_mutex_lock(&lock);
    long index = block_count - 1;
    while (index >= 0 && blocks[index] != block)
        index--;
    if (index >= 0)
        blocks[index] = blocks[--block_count];
    pthread_mutex_unlock(&lock);
}

/* ---- The heap ---- */

REPLACEMENT void *malloc(size_t bytes)
{
    return ALLOCATE(malloc(bytes));
}

REPLACEMENT void *calloc(size_t count, size_t size)
{
    return ALLOCATE(calloc(count, size));
}

REPLACEMENT void *realloc(void *block, size_t bytes)
{
    if (REFUSED)
        return NULL;
    if (FROM_WEFT)
        forget(block);
    return remember(FROM_WEFT, original.realloc(block, bytes));
}

REPLACEMENT int posix_memalign(void **block, size_t alignment, size_t bytes)
{
    int cause = REFUSED ? ENOMEM : original.posix_memalign(block, alignment, bytes);
    remember(FROM_WEFT, cause ? NULL : *block);
    return cause;
}

REPLACEMENT char *strdup(const char *text)
{
    return ALLOCATE(strdup(text));
}

REPLACEMENT char *strndup(const char *text, size_t length)
{
    return ALLOCATE(strndup(text, length));
}

static UNCHECKED int print_for(const void *caller, char **text, const char *format, va_list values)
{
    if (is_weft(caller) && is_refused("vasprintf"))
        return -1;
    int length = original.vasprintf(text, format, values);
    remember(is_weft(caller), length < 0 ? NULL : *text);
    return length;
}

REPLACEMENT int vasprintf(char **text, const char *format, va_list values)
{
    return print_for(__builtin_return_address(0), text, format, values);
}

/* What a fortified build calls instead. */
REPLACEMENT int __vasprintf_chk(char **text, int level, const char *format, va_list values);
int __vasprintf_chk(char **text, int level, const char *format, va_list values)
{
    (void)level;
    return print_for(__builtin_return_address(0), text, format, values);
}

REPLACEMENT int asprintf(char **text, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    int length = print_for(__builtin_return_address(0), text, format, values);
    va_end(values);
    return length;
}

/* Whoever calls, since a call at a function's end may return straight to another library. */
REPLACEMENT void free(void *block)
{
    if (!block)
        return;
    if (segment_count)
        forget(block);
    original.free(block);
}

/* ---- Files, pages and threads ---- */

REPLACEMENT FILE *fopen(const char *path, const char *mode)
{
    return REFUSED ? NULL : original.fopen(path, mode);
}

REPLACEMENT int open(const char *path, int flags, ...)
{
    va_list values;
    va_start(values, flags);
    mode_t mode = flags & O_CREAT ? va_arg(values, mode_t) : 0;
    va_end(values);
    return REFUSED ? -1 : original.open(path, flags, mode);
}

REPLACEMENT int mkostemp(char *path, int flags)
{
    return REFUSED ? -1 : original.mkostemp(path, flags);
}

REPLACEMENT DIR *opendir(const char *path)
{
    return REFUSED ? NULL : original.opendir(path);
}

static UNCHECKED long pages_of(size_t bytes)
{
    return (long)(bytes + getpagesize() - 1) / getpagesize();
}

REPLACEMENT void *mmap(void *address, size_t bytes, int protection, int flags, int file, off_t at)
{
    void *pages = REFUSED ? MAP_FAILED : original.mmap(address, bytes, protection, flags, file, at);
    if (FROM_WEFT && pages != MAP_FAILED)
        mapped_pages += pages_of(bytes);
    return pages;
}

REPLACEMENT int mprotect(void *pages, size_t bytes, int protection)
{
    return REFUSED ? -1 : original.mprotect(pages, bytes, protection);
}

REPLACEMENT int munmap(void *pages, size_t bytes)
{
    if (FROM_WEFT)
        mapped_pages -= pages_of(bytes);
    return original.munmap(pages, bytes);
}

REPLACEMENT int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                               void *(*work)(void *), void *data)
{
    return REFUSED ? EAGAIN : original.pthread_create(thread, attributes, work, data);
}

/* ---- Control ---- */

static int note_library(struct dl_phdr_info *library, size_t size, void *data)
{
    (void)size, (void)data;
    const char *name = library->dlpi_name;
    if (!strstr(name, "libltdl") && !strstr(name, "/.libs/") && !strstr(name, "/scratch-"))
        return 0;
    for (int i = 0; i < library->dlpi_phnum && segment_count < MAX_SEGMENTS; i++) {
        if (library->dlpi_phdr[i].p_type == PT_LOAD && library->dlpi_phdr[i].p_flags & PF_X) {
            segments[segment_count].start = library->dlpi_addr + library->dlpi_phdr[i].p_vaddr;
            segments[segment_count].bytes = library->dlpi_phdr[i].p_memsz;
            segment_count++;
        }
    }
    return 0;
}

void resources_watch(void)
{
    segment_count = 0;
    dl_iterate_phdr(note_library, NULL);
}

void resources_refuse(long number, bool and_all_later)
{
    first_refused = NULL;
    keeps_refusing = and_all_later;
    requests_until_refusal = number;
}

const char *resources_allow(void)
{
    keeps_refusing = false;
    requests_until_refusal = 0;
    return first_refused;
}

resources resources_held(void)
{
    resources held = {block_count, mapped_pages, 0};
    for (int file = 0; file < MAX_DESCRIPTORS; file++)
        held.descriptors += fcntl(file, F_GETFD) >= 0;
    return held;
}
