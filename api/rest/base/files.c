#include "api/rest/base/files.h"

#include "platform/daemon.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static bool check(int cause, const char *action, const char *path, fault *why)
{
    return !cause ||
           FAIL(why, CAUSE_INTERNAL, NULL, "cannot %s %s: %s", action, path, strerror(cause));
}

bool folder_claim(const char *path, fault *why)
{
    TRY(check(platform_make_folder(path), "make the folder", path, why));
    int cause = platform_lock_folder(path);
    return cause == EBUSY
               ? FAIL(why, CAUSE_CONFLICT, NULL, "another weftd is using the folder %s", path)
               : check(cause, "lock the folder", path, why);
}

bool file_read(const char *path, size_t most, encoded *contents, fault *why)
{
    *contents = (encoded){0};
    platform_facts facts;
    TRY(check(platform_examine(path, &facts), "read", path, why));
    if (!facts.is_regular)
        return FAIL(why, CAUSE_NOT_FOUND, NULL, "%s is not a file", path);
    char *data;
    size_t bytes;
    int cause = platform_read_file(path, most, &data, &bytes);
    if (cause == EFBIG)
        return FAIL(why, CAUSE_TOO_LARGE, NULL, "%s has more than %zu bytes", path, most);
    TRY(check(cause, "read", path, why));
    report outcome = {0};
    bool is_kept = encoded_append(contents, data, bytes, &outcome) &&
                   encoded_append(contents, "", 1, &outcome);
    contents->head_bytes -= is_kept;
    free(data);
    return MADE(is_kept, why);
}

bool file_write_secret(const char *path, const char *text, fault *why)
{
    char *draft = platform_format("%s.new", path);
    TRY(MADE(draft, why));
    int cause = platform_replace_file(draft, text, strlen(text), "", 0);
    cause = cause ? cause : platform_flush_file(draft);
    cause = cause ? cause : platform_rename(draft, path);
    platform_remove(draft);
    free(draft);
    return check(cause, "write", path, why);
}
