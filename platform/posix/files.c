#include "platform/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

_Static_assert(PLATFORM_PATH_BYTES >= PATH_MAX, "realpath() needs the room");

/* macOS refuses more than INT_MAX bytes in one call. */
enum { MOST_BYTES = 1 << 30 };

static int cause_of(int result)
{
    return result == 0 ? 0 : errno;
}

static uint64_t nanoseconds(struct timespec time)
{
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static platform_facts facts_of(const struct stat *status)
{
    return (platform_facts){
        .device = (uint64_t)status->st_dev,
        .inode = status->st_ino,
        .bytes = (uint64_t)status->st_size,
        .changed = nanoseconds(status->PLATFORM_PICK(st_mtim, st_mtimespec, )),
        .used = nanoseconds(status->PLATFORM_PICK(st_atim, st_atimespec, )),
        .is_regular = S_ISREG(status->st_mode),
        .is_folder = S_ISDIR(status->st_mode),
    };
}

int platform_examine(const char *path, platform_facts *facts)
{
    struct stat status = {0};
    int cause = cause_of(stat(path, &status));
    *facts = facts_of(&status);
    return cause;
}

int platform_try_access(const char *path)
{
    return cause_of(access(path, R_OK | W_OK));
}

int platform_real_path(const char *path, char real[PLATFORM_PATH_BYTES])
{
    return realpath(path, real) ? 0 : errno;
}

/* ---- Open files ---- */

int platform_open(const char *path, bool may_wait, platform_file *file)
{
    *file = open(path, O_RDONLY | O_CLOEXEC | (may_wait ? 0 : O_NONBLOCK));
    return *file < 0 ? errno : 0;
}

static int copy_permissions(int file, const char *model)
{
    struct stat old;
    mode_t mode;
    if (stat(model, &old) == 0) {
        /* Only some users may give a file away, and the others get to own the new one. */
        if (fchown(file, old.st_uid, old.st_gid) != 0 && errno != EPERM && errno != EINVAL)
            return errno;
        mode = old.st_mode & 0777;
    } else {
        mode_t mask = umask(0);
        umask(mask);
        mode = 0666 & ~mask;
    }
    /* Some file systems have no permissions to set. */
    return fchmod(file, mode) == 0 || errno == EPERM || errno == ENOTSUP ? 0 : errno;
}

int platform_create(char *path, const char *model, platform_file *file)
{
    *file = mkostemp(path, O_CLOEXEC);
    if (*file < 0)
        return errno;
    int cause = model ? copy_permissions((int)*file, model) : 0;
    if (cause) {
        close((int)*file);
        unlink(path);
    }
    return cause;
}

FILE *platform_open_log(const char *path)
{
    return fopen(path, "ae");
}

int platform_examine_open(platform_file file, platform_facts *facts)
{
    struct stat status = {0};
    int cause = cause_of(fstat((int)file, &status));
    *facts = facts_of(&status);
    return cause;
}

bool platform_is_private(platform_file file)
{
    struct stat status;
    return fstat((int)file, &status) == 0 && S_ISREG(status.st_mode) &&
           status.st_uid == geteuid() && !(status.st_mode & (S_IWGRP | S_IWOTH));
}

int platform_read(platform_file file, void *data, size_t capacity, size_t *bytes)
{
    ssize_t got;
    do
        got = read((int)file, data, capacity < MOST_BYTES ? capacity : MOST_BYTES);
    while (got < 0 && errno == EINTR);
    *bytes = got < 0 ? 0 : (size_t)got;
    return got < 0 ? errno : 0;
}

int platform_write(platform_file file, const void *data, size_t bytes)
{
    for (const char *next = data; bytes;) {
        ssize_t written = write((int)file, next, bytes < MOST_BYTES ? bytes : MOST_BYTES);
        if (written < 0)
            return errno;
        next += written;
        bytes -= (size_t)written;
    }
    return 0;
}

int platform_close(platform_file file)
{
    return cause_of(close((int)file));
}

/* ---- Names ---- */

/* Unlike realpath(), this also follows a link to a file that does not exist yet. */
static int follow_links(const char *path, char followed[PLATFORM_PATH_BYTES])
{
    enum { MOST_LINKS = 40 };
    char link[PLATFORM_PATH_BYTES];
    followed[0] = '\0';
    for (int depth = 0; depth < MOST_LINKS; depth++) {
        size_t start = *path == '/' ? 0 : platform_folder_length(followed);
        size_t room = PLATFORM_PATH_BYTES - start;
        if ((size_t)snprintf(followed + start, room, "%s", path) >= room)
            return ENAMETOOLONG;
        ssize_t length = readlink(followed, link, sizeof link - 1);
        if (length < 0)
            return errno == EINVAL || errno == ENOENT ? 0 : errno;
        link[length] = '\0';
        path = link;
    }
    return ELOOP;
}

int platform_find_target(const char *path, char target[PLATFORM_PATH_BYTES])
{
    char followed[PLATFORM_PATH_BYTES], folder[PLATFORM_PATH_BYTES + 1];
    int cause = follow_links(path, followed);
    if (cause)
        return cause;
    size_t length = platform_folder_length(followed);
    (void)snprintf(folder, sizeof folder, "%.*s.", (int)length, followed);
    if (!realpath(folder, target))
        return errno;
    size_t start = target[1] ? strlen(target) : 0, room = PLATFORM_PATH_BYTES - start;
    return (size_t)snprintf(target + start, room, "/%s", followed + length) < room ? 0
                                                                                   : ENAMETOOLONG;
}

int platform_try_writing(const char *path)
{
    struct stat status;
    return cause_of(stat(path, &status) || access(path, W_OK | (S_ISDIR(status.st_mode) * X_OK)));
}

int platform_rename(const char *from, const char *to)
{
    return cause_of(rename(from, to));
}

/* Linux refuses to unlink a folder with the first of these errors, and macOS with the second. */
int platform_remove(const char *path)
{
    int cause = cause_of(unlink(path));
    if (cause != EISDIR && cause != EPERM)
        return cause;
    return rmdir(path) == 0 ? 0 : errno == ENOTDIR ? cause : errno;
}

/* ---- Folders ---- */

int platform_create_folder(const char *path, bool is_private)
{
    return cause_of(mkdir(path, is_private ? 0700 : 0777));
}

int platform_make_unique_folder(char *path)
{
    return mkdtemp(path) ? 0 : errno;
}

int platform_list_names(const char *folder, platform_visitor *visit, void *data)
{
    DIR *entries = opendir(folder);
    if (!entries)
        return errno;
    int cause = 0;
    for (const struct dirent *entry; !cause && (entry = readdir(entries));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            cause = visit(data, entry->d_name);
    closedir(entries);
    return cause;
}
