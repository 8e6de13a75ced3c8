/* Linux's /proc and /sys, as sources of sensor readings.
 *
 * A `pattern` is a shell pattern with braces, below a `folder` that is taken literally. */
#ifndef WEFT_COMMON_FILES_H
#define WEFT_COMMON_FILES_H

#include "plugins/common/finding.h"

#include <glob.h>

typedef struct file_path {
    char text[4096];
} file_path;

/* The folder that stands for "/": $WEFT_SENSOR_ROOT, or "". */
const char *files_root(void);

file_path files_join(const char *folder, const char *name);

/* In the order of their names. Free them with globfree(). */
glob_t files_match(const char *folder, const char *pattern);

/* Reads the start of a file, and puts a zero byte after it. Gives the bytes read, or -1 and errno.
 */
long files_read(const char *folder, const char *name, char *data, size_t capacity);

/* Says whether a file's first line is `line`. */
bool files_say(const char *folder, const char *name, const char *line);

/* Finds the first folder that matches and whose file "name" says `name`, as those of hwmon do. */
bool files_find_named(const char *folder, const char *pattern, const char *name, file_path *found);

/* What follows `key` and any blanks, in the first line of `text` that starts with it; or NULL. */
const char *files_field(const char *text, const char *key);

typedef enum combination { COMBINE_SUM, COMBINE_MEAN, COMBINE_MOST } combination;

/* The integer after `key`, which may be "", from each file that matches. A sum is unknown unless
 * every file can be read, and the others unless one can. */
finding files_combine(const char *folder, const char *pattern, const char *key, combination how);

/* The integer in one file. */
finding files_number(const char *folder, const char *pattern);

#endif
