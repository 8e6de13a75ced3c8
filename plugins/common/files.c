/* Reads the small text files of /proc and /sys. A driver may refuse any read at any time, so a file
 * that exists is no promise of a value. */
#include "plugins/common/files.h"

#include "platform/environment.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *files_root(void)
{
    const char *root = platform_variable_or_empty("WEFT_SENSOR_ROOT");
    return root ? root : "";
}

/* A path that does not fit is empty, and so names no file. */
file_path files_join(const char *folder, const char *name)
{
    file_path path;
    if (snprintf(path.text, sizeof path.text, "%s%s%s", folder, *name ? "/" : "", name) >=
        (int)sizeof path.text)
        path.text[0] = '\0';
    return path;
}

/* systemd puts backslashes in the names of control groups. */
glob_t files_match(const char *folder, const char *pattern)
{
    char literal[2 * sizeof(file_path)];
    size_t length = 0;
    for (; *folder && length + 2 < sizeof literal; folder++) {
        if (strchr("\\*?[{}", *folder))
            literal[length++] = '\\';
        literal[length++] = *folder;
    }
    literal[length] = '\0';
    glob_t matches = {0};
    (void)glob(files_join(literal, pattern).text, GLOB_BRACE, NULL, &matches);
    return matches;
}

long files_read(const char *folder, const char *name, char *data, size_t capacity)
{
    data[0] = '\0';
    int file = open(files_join(folder, name).text, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return -1;
    /* These files give all that fits in one read. */
    ssize_t bytes = TEMP_FAILURE_RETRY(read(file, data, capacity - 1));
    int cause = errno;
    close(file);
    data[bytes > 0 ? bytes : 0] = '\0';
    errno = cause;
    return bytes;
}

bool files_say(const char *folder, const char *name, const char *line)
{
    char text[64];
    files_read(folder, name, text, sizeof text);
    text[strcspn(text, "\n")] = '\0';
    return strcmp(text, line) == 0;
}

bool files_find_named(const char *folder, const char *pattern, const char *name, file_path *found)
{
    glob_t matches = files_match(folder, pattern);
    size_t index = 0;
    while (index < matches.gl_pathc && !files_say(matches.gl_pathv[index], "name", name))
        index++;
    bool is_found = index < matches.gl_pathc;
    if (is_found)
        *found = files_join(matches.gl_pathv[index], "");
    globfree(&matches);
    return is_found;
}

const char *files_field(const char *text, const char *key)
{
    size_t length = strlen(key);
    while (strncmp(text, key, length) != 0) {
        text = strchr(text, '\n');
        if (!text++)
            return NULL;
    }
    return text + length + strspn(text + length, " \t");
}

static finding read_number(const char *path, const char *key)
{
    char text[8192];
    if (files_read(path, "", text, sizeof text) < 0)
        return finding_unknown("cannot read %s: %s", path, strerror(errno));
    const char *start = files_field(text, key);
    char *end = NULL;
    errno = 0;
    long long number = start ? strtoll(start, &end, 10) : 0;
    if (end == start || errno || !strchr(" \n", *end))
        return finding_unknown("%s does not hold the number that it should", path);
    return finding_known((double)number, "%s", path);
}

finding files_combine(const char *folder, const char *pattern, const char *key, combination how)
{
    glob_t matches = files_match(folder, pattern);
    finding whole = finding_unknown("there is no %s/%s", folder, pattern);
    whole.is_absent = matches.gl_pathc == 0;
    size_t count = 0;
    for (size_t index = 0; index < matches.gl_pathc; index++) {
        finding part = read_number(matches.gl_pathv[index], key);
        if (!finding_is_known(part) && how == COMBINE_SUM) {
            whole = part;
            break;
        }
        if (count == 0)
            whole = part;
        else if (finding_is_known(part))
            whole = finding_known(how != COMBINE_MOST        ? whole.value + part.value
                                  : whole.value > part.value ? whole.value
                                                             : part.value,
                                  "%s/%s", folder, pattern);
        count += finding_is_known(part);
    }
    globfree(&matches);
    return how == COMBINE_MEAN && count ? finding_over(whole, (double)count) : whole;
}

finding files_number(const char *folder, const char *pattern)
{
    return files_combine(folder, pattern, "", COMBINE_MOST);
}
