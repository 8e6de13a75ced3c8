/* Finds the OpenCL peers. */
#include "contenders.h"

#include <err.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void consider_driver(field *all, const char *path)
{
    if (all->count == MAX_CONTENDERS)
        errx(1, "there are more than %d contenders", MAX_CONTENDERS);
    contender peer = {.runtime = &opencl_runtime, .driver_file = realpath(path, NULL)};
    if (!peer.driver_file)
        err(1, "cannot read %s", path);
    const char *file = strrchr(path, '/') + 1;
    (void)snprintf(peer.name, sizeof peer.name, "%.*s", (int)strcspn(file, "."), file);

    pid_t child = fork_for(&peer);
    if (child == 0) {
        char *description = opencl_describe();
        printf("%-16s%s\n", peer.name, description ? description : "left out: no CPU device");
        (void)fflush(stdout);
        _exit(!description);
    }
    if (await_child(child, NULL))
        all->contenders[all->count++] = peer;
    else
        free(peer.driver_file);
}

static bool search_folder(field *all, const char *folder)
{
    char *pattern = format("%s/*.icd", folder);
    glob_t files;
    bool found = glob(pattern, 0, NULL, &files) == 0;
    for (size_t i = 0; found && i < files.gl_pathc; i++)
        consider_driver(all, files.gl_pathv[i]);
    globfree(&files);
    free(pattern);
    return found;
}

field find_contenders(void)
{
    field all = {{{"weft", &weft_runtime, NULL}}, 1};
    search_folder(&all, "/etc/OpenCL/vendors");
    const char *more = getenv("WEFT_BENCH_ICD");
    char *folders = format("%s", more ? more : "");
    for (char *rest = folders, *folder; (folder = strsep(&rest, ":"));)
        if (*folder && !search_folder(&all, folder))
            errx(1, "WEFT_BENCH_ICD names %s, which has no .icd file", folder);
    free(folders);
    if (all.count == 1)
        errx(1, "no OpenCL driver has a CPU device to compare with (Debian: pocl-opencl-icd)");
    return all;
}
