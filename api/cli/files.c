/* The program's dealings with the file system. */
#include "api/cli/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SYSTEM_FAILURE(outcome, action) REPORT_FAILURE(outcome, action ": %s", strerror(errno))

/* ---- Reading ---- */

static bool grow(block *contents, size_t bytes, report *outcome)
{
    block larger;
    if (!block_create(&larger, bytes, outcome))
        return false;
    memcpy(larger.data, contents->data, contents->bytes);
    block_free(contents);
    *contents = larger;
    return true;
}

static bool read_all(int descriptor, size_t most, block *contents, report *outcome)
{
    struct stat facts;
    if (fstat(descriptor, &facts) != 0)
        return SYSTEM_FAILURE(outcome, "cannot read it");
    if (!block_create(contents, (size_t)facts.st_size < most ? (size_t)facts.st_size : most,
                      outcome))
        return false;
    size_t used = 0;
    while (used < most && (used < contents->bytes || !S_ISREG(facts.st_mode))) {
        if (used == contents->bytes && !grow(contents, 2 * used + BUFSIZ, outcome))
            return false;
        ssize_t got = read(descriptor, contents->data + used, contents->bytes - used);
        if (got < 0)
            return SYSTEM_FAILURE(outcome, "cannot read it");
        if (got == 0)
            break;
        used += got;
    }
    block_trim(contents, 0, used < most ? used : most);
    return true;
}

bool file_read(const char *path, block *contents, report *outcome)
{
    return file_read_at_most(path, SIZE_MAX, contents, outcome);
}

bool file_read_at_most(const char *path, size_t most, block *contents, report *outcome)
{
    *contents = (block){0};
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return SYSTEM_FAILURE(outcome, "cannot open it");
    bool complete = read_all(descriptor, most, contents, outcome);
    close(descriptor);
    return complete;
}

/* ---- Replacing ---- */

static char *last_part(char *path)
{
    char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* Unlike realpath(), this also follows a link to a file that does not exist yet. */
static bool follow_links(const char *path, char followed[PATH_MAX])
{
    enum { MOST_LINKS = 40 };
    char link[PATH_MAX];
    followed[0] = '\0';
    for (int depth = 0; depth < MOST_LINKS; depth++) {
        char *start = path[0] == '/' ? followed : last_part(followed);
        size_t room = followed + PATH_MAX - start;
        if ((size_t)snprintf(start, room, "%s", path) >= room) {
            errno = ENAMETOOLONG;
            return false;
        }
        ssize_t length = readlink(followed, link, sizeof link - 1);
        if (length < 0)
            return errno == EINVAL || errno == ENOENT;
        link[length] = '\0';
        path = link;
    }
    errno = ELOOP;
    return false;
}

static bool name_files(replacement *file, const char *folder, const char *name, report *outcome)
{
    if (asprintf(&file->target, "%s/%s", folder, name) < 0)
        file->target = NULL;
    if (asprintf(&file->temporary, "%s/.weft-XXXXXX", folder) < 0)
        file->temporary = NULL;
    return (file->target && file->temporary) || REPORT_FAILURE(outcome, "not enough memory");
}

bool replacement_plan(replacement *file, const char *path, report *outcome)
{
    *file = (replacement){0};
    struct stat facts;
    bool exists = stat(path, &facts) == 0;
    if (exists && !S_ISREG(facts.st_mode))
        return REPORT_FAILURE(outcome, "cannot write it: it is not a regular file");
    char followed[PATH_MAX];
    if ((exists && access(path, W_OK) != 0) || !follow_links(path, followed))
        return SYSTEM_FAILURE(outcome, "cannot write it");

    char *name = last_part(followed);
    const char *folder = name == followed ? "." : name == followed + 1 ? "/" : followed;
    if (name > followed)
        name[-1] = '\0';
    char absolute[PATH_MAX];
    if (!realpath(folder, absolute) || access(absolute, W_OK | X_OK) != 0)
        return SYSTEM_FAILURE(outcome, "cannot write in its folder");
    return name_files(file, absolute, name, outcome);
}

static bool write_all(int descriptor, const unsigned char *data, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        ssize_t written = write(descriptor, data + done, bytes - done);
        if (written < 0)
            return false;
        done += written;
    }
    return true;
}

static bool fill_temporary(int descriptor, const char *target, const encoded *contents)
{
    if (!write_all(descriptor, contents->head, contents->head_bytes) ||
        !write_all(descriptor, contents->tail, contents->tail_bytes))
        return false;
    struct stat old;
    mode_t mode;
    if (stat(target, &old) == 0) {
        /* Only some users may give a file away, and the others get to own the new one. */
        if (fchown(descriptor, old.st_uid, old.st_gid) != 0 && errno != EPERM && errno != EINVAL)
            return false;
        mode = old.st_mode & 0777;
    } else {
        mode_t mask = umask(0);
        umask(mask);
        mode = 0666 & ~mask;
    }
    /* Some file systems have no permissions to set. */
    return fchmod(descriptor, mode) == 0 || errno == EPERM || errno == ENOTSUP;
}

bool replacement_stage(replacement *file, const encoded *contents, report *outcome)
{
    int descriptor = mkstemp(file->temporary);
    if (descriptor < 0)
        return SYSTEM_FAILURE(outcome, "cannot write in its folder");
    file->staged = true;
    bool filled = fill_temporary(descriptor, file->target, contents) ||
                  SYSTEM_FAILURE(outcome, "cannot write it");
    return close(descriptor) == 0 ? filled : SYSTEM_FAILURE(outcome, "cannot write it");
}

bool replacement_commit(replacement *file, report *outcome)
{
    if (rename(file->temporary, file->target) != 0)
        return SYSTEM_FAILURE(outcome, "cannot replace it");
    file->staged = false;
    return true;
}

void replacement_abandon(replacement *file)
{
    if (file->staged)
        unlink(file->temporary);
    file->staged = false;
}

void replacement_free(replacement *file)
{
    replacement_abandon(file);
    free(file->target);
    free(file->temporary);
    *file = (replacement){0};
}
