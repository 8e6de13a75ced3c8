/* The program's dealings with the file system. */
#include "api/cli/files.h"

#include "platform/files.h"
#include "platform/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Reports an errno value, unless it is 0. */
static bool succeeded(int cause, const char *failure, report *outcome)
{
    return !cause || REPORT_FAILURE(outcome, "%s: %s", failure, strerror(cause));
}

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

static bool read_all(platform_file file, size_t most, block *contents, report *outcome)
{
    platform_facts facts;
    if (!succeeded(platform_examine_open(file, &facts), "cannot read it", outcome) ||
        !block_create(contents, facts.bytes < most ? facts.bytes : most, outcome))
        return false;
    size_t used = 0;
    while (used < most && (used < contents->bytes || !facts.is_regular)) {
        if (used == contents->bytes && !grow(contents, 2 * used + BUFSIZ, outcome))
            return false;
        size_t got;
        if (!succeeded(platform_read(file, contents->data + used, contents->bytes - used, &got),
                       "cannot read it", outcome))
            return false;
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
    platform_file file;
    if (!succeeded(platform_open(path, true, &file), "cannot open it", outcome))
        return false;
    bool complete = read_all(file, most, contents, outcome);
    platform_close(file);
    return complete;
}

/* ---- Replacing ---- */

bool replacement_plan(replacement *file, const char *path, report *outcome)
{
    *file = (replacement){0};
    platform_facts facts;
    bool exists = platform_examine(path, &facts) == 0;
    if (exists && !facts.is_regular)
        return REPORT_FAILURE(outcome, "cannot write it: it is not a regular file");
    if (exists && !succeeded(platform_try_writing(path), "cannot write it", outcome))
        return false;
    char target[PLATFORM_PATH_BYTES];
    int cause = platform_find_target(path, target);
    bool is_folder_at_fault = cause == ENOENT || cause == EACCES;
    if (!succeeded(cause, is_folder_at_fault ? "cannot write in its folder" : "cannot write it",
                   outcome))
        return false;
    file->target = strdup(target);
    target[platform_folder_length(target)] = '\0';
    file->temporary = platform_format("%s.weft-XXXXXX", target);
    if (!file->target || !file->temporary)
        return REPORT_FAILURE(outcome, "not enough memory");
    return succeeded(platform_try_writing(target), "cannot write in its folder", outcome);
}

bool replacement_stage(replacement *file, const encoded *contents, report *outcome)
{
    platform_file made;
    if (!succeeded(platform_create(file->temporary, file->target, &made),
                   "cannot write in its folder", outcome))
        return false;
    file->staged = true;
    int cause = platform_write(made, contents->head, contents->head_bytes);
    cause = cause ? cause : platform_write(made, contents->tail, contents->tail_bytes);
    int closing = platform_close(made);
    return succeeded(cause ? cause : closing, "cannot write it", outcome);
}

bool replacement_commit(replacement *file, report *outcome)
{
    if (!succeeded(platform_rename(file->temporary, file->target), "cannot replace it", outcome))
        return false;
    file->staged = false;
    return true;
}

void replacement_abandon(replacement *file)
{
    if (file->staged)
        platform_remove(file->temporary);
    file->staged = false;
}

void replacement_free(replacement *file)
{
    replacement_abandon(file);
    free(file->target);
    free(file->temporary);
    *file = (replacement){0};
}
