/* /proc/self/cgroup names the process's group in each hierarchy, and /proc/self/mountinfo says
 * where a hierarchy, or in a container just a branch of it, can be read. Limits are collected from
 * the group's folder up to the mount point. */
#include "cgroup.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define UNLIMITED UINT64_MAX

typedef struct controller {
    const char *name;
    uint64_t (*read_limit)(const char *folder, bool version2);
} controller;

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static FILE *open_in(const char *folder, const char *name)
{
    char path[PATH_MAX];
    int length = snprintf(path, sizeof path, "%s/%s", folder, name);
    return length < (int)sizeof path ? fopen(path, "re") : NULL;
}

/* A file's word number `index`. "max", "-1" and a missing file all mean no limit. */
static uint64_t read_number(const char *folder, const char *name, int index)
{
    FILE *file = open_in(folder, name);
    if (!file)
        return UNLIMITED;
    char words[2][32] = {"", ""};
    int count = fscanf(file, "%31s %31s", words[0], words[1]);
    (void)fclose(file);
    long long number = index < count ? strtoll(words[index], NULL, 10) : 0;
    return number > 0 ? (uint64_t)number : UNLIMITED;
}

static uint64_t read_processors(const char *folder, bool version2)
{
    uint64_t quota = read_number(folder, version2 ? "cpu.max" : "cpu.cfs_quota_us", 0);
    if (quota == UNLIMITED)
        return UNLIMITED;
    uint64_t period =
        version2 ? read_number(folder, "cpu.max", 1) : read_number(folder, "cpu.cfs_period_us", 0);
    return period == UNLIMITED ? UNLIMITED : (quota + period - 1) / period;
}

static uint64_t read_memory(const char *folder, bool version2)
{
    return read_number(folder, version2 ? "memory.max" : "memory.limit_in_bytes", 0);
}

static bool list_has(char *list, const char *name)
{
    for (const char *item; (item = strsep(&list, ","));)
        if (strcmp(item, name) == 0)
            return true;
    return false;
}

/* The process's group, from malloc(), or NULL. Lines are "ID:CONTROLLERS:GROUP", and version 2
 * has an empty list of controllers. */
static char *find_group(const char *root, const char *controller_name)
{
    FILE *file = open_in(root, "proc/self/cgroup");
    if (!file)
        return NULL;
    char *line = NULL, *group = NULL;
    size_t capacity = 0;
    while (!group && getline(&line, &capacity, file) > 0) {
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":");
        if (rest && list_has(controllers, controller_name))
            group = strdup(strsep(&rest, "\n"));
    }
    free(line);
    (void)fclose(file);
    return group;
}

/* Paths in mountinfo spell a space or a backslash as a backslash and three octal digits. */
static void unescape(char *path)
{
    char *to = path;
    for (const char *from = path; *from; from++) {
        if (*from == '\\' && strspn(from + 1, "01234567") >= 3) {
            *to++ = (char)((from[1] - '0') * 64 + (from[2] - '0') * 8 + (from[3] - '0'));
            from += 3;
        } else {
            *to++ = *from;
        }
    }
    *to = '\0';
}

/* The part of `group` below `branch`, or NULL if the group is elsewhere. */
static const char *below(const char *group, const char *branch)
{
    size_t length = strcmp(branch, "/") == 0 ? 0 : strlen(branch);
    if (strncmp(group, branch, length) != 0 || (group[length] && group[length] != '/'))
        return NULL;
    return strncmp(group + length, "/../", 4) == 0 ? NULL : group + length;
}

static uint64_t limit_in_mount(const char *root, const controller *wanted, bool version2,
                               const char *branch, const char *mount_point)
{
    char *group = find_group(root, version2 ? "" : wanted->name);
    const char *inner = group ? below(group, branch) : NULL;
    char folder[PATH_MAX];
    uint64_t limit = UNLIMITED;
    if (inner &&
        snprintf(folder, sizeof folder, "%s%s%s", root, mount_point, inner) < (int)sizeof folder) {
        char *levels = folder + strlen(root) + strlen(mount_point);
        for (char *end = strchr(levels, '\0'); end; end = strrchr(levels, '/')) {
            *end = '\0';
            limit = least(limit, wanted->read_limit(folder, version2));
        }
    }
    free(group);
    return limit;
}

/* A line is "ID PARENT DEVICE BRANCH MOUNT_POINT ... - TYPE SOURCE OPTIONS". */
static uint64_t limit_in_line(const char *root, const controller *wanted, char *line)
{
    char *tail = strstr(line, " - ");
    if (!tail)
        return UNLIMITED;
    *tail = '\0';
    tail += 3;
    const char *type = strsep(&tail, " ");
    strsep(&tail, " ");
    bool version2 = strcmp(type, "cgroup2") == 0;
    if (!version2 && (strcmp(type, "cgroup") != 0 || !list_has(strsep(&tail, "\n"), wanted->name)))
        return UNLIMITED;

    for (int field = 0; field < 3; field++)
        strsep(&line, " ");
    char *branch = strsep(&line, " "), *mount_point = strsep(&line, " ");
    if (!mount_point)
        return UNLIMITED;
    unescape(branch);
    unescape(mount_point);
    return limit_in_mount(root, wanted, version2, branch, mount_point);
}

static uint64_t find_limit(const char *root, const controller *wanted)
{
    FILE *mounts = open_in(root, "proc/self/mountinfo");
    if (!mounts)
        return UNLIMITED;
    uint64_t limit = UNLIMITED;
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, mounts) > 0)
        limit = least(limit, limit_in_line(root, wanted, line));
    free(line);
    (void)fclose(mounts);
    return limit;
}

uint64_t cpu_cgroup_processors(const char *root)
{
    return find_limit(root, &(controller){"cpu", read_processors});
}

uint64_t cpu_cgroup_memory_bytes(const char *root)
{
    return find_limit(root, &(controller){"memory", read_memory});
}
