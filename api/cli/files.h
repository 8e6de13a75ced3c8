/* Reading whole files, and replacing files atomically. */
#ifndef API_CLI_FILES_H
#define API_CLI_FILES_H

#include "api/formats/format.h"

#include <signal.h>

/* Also reads pipes. Free the block whether or not this succeeds. */
bool file_read(const char *path, block *contents, report *outcome);

/* The same for no more than a file's first `most` bytes. */
bool file_read_at_most(const char *path, size_t most, block *contents, report *outcome);

/* A file to be written under a temporary name and then renamed. */
typedef struct replacement {
    char *target; /* Absolute, with symbolic links followed. */
    char *temporary;
    volatile sig_atomic_t staged; /* The temporary exists. */
} replacement;

/* Checks that the file could be replaced, and writes nothing. Free it in any case. */
bool replacement_plan(replacement *file, const char *path, report *outcome);

/* Writes the temporary, with the permissions of the file that it will replace. */
bool replacement_stage(replacement *file, const encoded *contents, report *outcome);
bool replacement_commit(replacement *file, report *outcome);

/* Removes the temporary, if there is one. Safe in a signal handler. */
void replacement_abandon(replacement *file);

/* Abandons it first. Accepts a zeroed one. */
void replacement_free(replacement *file);

#endif
