/* Files and folders. Files are binary, and child processes do not inherit them. A private file is
 * one that only this user and the administrators can have written. */
#ifndef PLATFORM_FILES_H
#define PLATFORM_FILES_H

#include "platform/paths.h"

typedef struct platform_facts {
    uint64_t device, inode, bytes;
    uint64_t changed, used; /* In nanoseconds. Reading a file may take a day to show in `used`. */
    bool is_regular, is_folder;
} platform_facts;

/* Follows links. */
int platform_examine(const char *path, platform_facts *facts);
bool platform_exists(const char *path);

/* Whether the process may read and write it. */
int platform_try_access(const char *path);

/* The absolute path of something that exists, with no links. */
int platform_real_path(const char *path, char real[PLATFORM_PATH_BYTES]);

/* ---- Whole files ---- */

/* Also reads pipes. Gives EFBIG past `limit` bytes. Free `data` with free(). */
int platform_read_file(const char *path, size_t limit, char **data, size_t *bytes);

/* The same, but gives EPERM unless it is a private, regular file. */
int platform_read_private_file(const char *path, size_t limit, char **data, size_t *bytes);

/* Writes a file of two parts, which only this user may read. Others see all of it or none. */
int platform_replace_file(const char *path, const void *head, size_t head_bytes, const void *body,
                          size_t body_bytes);

/* ---- Open files ---- */

typedef intptr_t platform_file;

/* For reading. Unless `may_wait`, it does not wait for a pipe to get a writer. */
int platform_open(const char *path, bool may_wait, platform_file *file);

/* For writing. Fills in the "XXXXXX" that ends `path`, to make a name that nothing has. The file
 * has the permissions of `model`, or a new file's if that does not exist. With NULL, only this user
 * may read it. */
int platform_create(char *path, const char *model, platform_file *file);

/* A stream that adds to the end of a file, which it makes if need be. NULL and errno if it cannot.
 */
FILE *platform_open_log(const char *path);

int platform_examine_open(platform_file file, platform_facts *facts);
bool platform_is_private(platform_file file);

/* `bytes` is 0 only at the end. */
int platform_read(platform_file file, void *data, size_t capacity, size_t *bytes);
int platform_write(platform_file file, const void *data, size_t bytes);
int platform_close(platform_file file);

/* ---- Names ---- */

/* The absolute path of the file that writing to `path` would make or change, after any links. */
int platform_find_target(const char *path, char target[PLATFORM_PATH_BYTES]);

/* Whether the process may change a file, or make files in a folder. */
int platform_try_writing(const char *path);

/* Replaces any file at `to`. */
int platform_rename(const char *from, const char *to);

/* Takes a file, a link or an empty folder. Safe in a handler of signals.h. */
int platform_remove(const char *path);

/* ---- Folders ---- */

/* Gives EEXIST if the name is taken. */
int platform_create_folder(const char *path, bool is_private);

/* Makes a folder and its missing parents, for this user alone. */
int platform_make_folder(const char *path);

/* Makes a private folder, with a name as platform_create() makes them. */
int platform_make_unique_folder(char *path);

typedef int platform_visitor(void *data, const char *text);

/* Calls `visit` with the name of each entry but "." and "..", in any order, until it returns an
 * error. */
int platform_list_names(const char *folder, platform_visitor *visit, void *data);

/* Whether a name fits a pattern with '*' and '?'. */
bool platform_matches(const char *pattern, const char *name);

/* Removes a folder and all that is in it, following no link. */
int platform_remove_tree(const char *path);

/* As platform_list_names() with paths, in the order of their bytes, for the names that match a
 * pattern. Names that start with a dot are left out. */
int platform_list_folder(const char *folder, const char *pattern, platform_visitor *visit,
                         void *data);

#endif
