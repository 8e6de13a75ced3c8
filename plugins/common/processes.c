/* The processes on a GPU, from /proc/PID/fdinfo as the kernel's drm-usage-stats describes it.
 *
 * Only descriptors of this GPU's nodes are read, because reading one can wake its device. */
#include "plugins/common/linux.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_CLIENTS = 256 };

/* What one process holds. A client is one opening of a node, which descriptors may share. */
typedef struct holdings {
    bool uses_gpu;
    double memory_bytes;
    uint64_t clients[MAX_CLIENTS];
    size_t client_count;
} holdings;

/* Process 2 starts the kernel's threads, and only the first namespace has it. */
bool processes_are_all_visible(void)
{
    return files_say(files_root(), "proc/2/comm", "kthreadd");
}

void processes_report(weft_sensor_sink *sink, uint64_t id, bool is_visible, double memory_bytes)
{
    char path[64], name[64] = "";
    (void)snprintf(path, sizeof path, "proc/%" PRIu64 "/comm", id);
    long bytes = is_visible ? files_read(files_root(), path, name, sizeof name) : 0;
    if (bytes > 0 && name[bytes - 1] == '\n')
        name[bytes - 1] = '\0';
    sink->process(sink, &(weft_process){sizeof(weft_process), id, name, memory_bytes});
}

/* Each driver has its own name for the card's memory. An integrated Intel GPU has none. */
static double read_memory(const char *info)
{
    static const char *const keys[] = {
        "drm-resident-vram:", "drm-memory-vram:", "drm-resident-vram0:", "drm-resident-local0:"};
    for (size_t index = 0; index < sizeof keys / sizeof *keys; index++) {
        const char *start = files_field(info, keys[index]);
        char *unit = NULL;
        double count = start ? (double)strtoull(start, &unit, 10) : 0;
        if (unit != start)
            return count * (strncmp(unit, " KiB", 4) == 0   ? 1 << 10
                            : strncmp(unit, " MiB", 4) == 0 ? 1 << 20
                                                            : 1);
    }
    return NAN;
}

static bool is_new_client(holdings *held, const char *info)
{
    const char *field = files_field(info, "drm-client-id:");
    if (!field)
        return true;
    uint64_t client = strtoull(field, NULL, 10);
    for (size_t index = 0; index < held->client_count; index++)
        if (held->clients[index] == client)
            return false;
    if (held->client_count < MAX_CLIENTS)
        held->clients[held->client_count++] = client;
    return true;
}

static bool is_node_of(const pci_gpu *gpu, DIR *descriptors, const char *number)
{
    static const char nodes[] = "/dev/dri/";
    char target[64] = "";
    if (readlinkat(dirfd(descriptors), number, target, sizeof target - 1) < 0 ||
        strncmp(target, nodes, strlen(nodes)) != 0)
        return false;
    file_path own_nodes = files_join(gpu->folder.text, "drm");
    return access(files_join(own_nodes.text, target + strlen(nodes)).text, F_OK) == 0;
}

static void add_descriptor(const pci_gpu *gpu, const char *process, const char *number,
                           holdings *held)
{
    char info[4096];
    if (files_read(files_join(process, "fdinfo").text, number, info, sizeof info) < 0)
        return;
    /* A container may give another GPU's node this name. */
    const char *address = files_field(info, "drm-pdev:");
    if (address && strncmp(address, gpu->address, strlen(gpu->address)) != 0)
        return;
    held->uses_gpu = true;
    if (is_new_client(held, info))
        held->memory_bytes += read_memory(info);
}

/* False if this user may not look. A process that has just ended is no failure. */
static bool examine(const pci_gpu *gpu, const char *process, weft_sensor_sink *sink)
{
    DIR *descriptors = opendir(files_join(process, "fd").text);
    if (!descriptors)
        return errno == ENOENT || errno == ESRCH;
    holdings held = {0};
    for (const struct dirent *entry; (entry = readdir(descriptors));)
        if (is_node_of(gpu, descriptors, entry->d_name))
            add_descriptor(gpu, process, entry->d_name, &held);
    closedir(descriptors);
    if (held.uses_gpu)
        processes_report(sink, strtoull(strrchr(process, '/') + 1, NULL, 10), true,
                         held.memory_bytes);
    return true;
}

void processes_list(const pci_gpu *gpu, weft_sensor_sink *sink)
{
    const char *gap = processes_are_all_visible() ? NULL : "/proc does not show every process";
    glob_t processes = files_match(files_root(), "proc/[1-9]*");
    for (size_t index = 0; index < processes.gl_pathc; index++)
        if (!examine(gpu, processes.gl_pathv[index], sink))
            gap = "only root can see which GPUs other users' processes have open";
    globfree(&processes);
    sink->processes_end(sink, gap);
}
