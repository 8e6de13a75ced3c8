/* Profiles are files named PLUGIN.HARDWARE, so that a plugin's can be found without its driver, and
 * so that one measured under a new driver replaces the old. */
#include "tuning/profile.h"

#include "core/stored.h"
#include "platform/files.h"
#include "platform/text.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FORMAT_VERSION = 1, FIGURE_COUNT = sizeof(profile) / sizeof(double) };

/* Copies the figures that were measured. */
static void overlay(profile *to, const profile *from)
{
    double kept[FIGURE_COUNT], given[FIGURE_COUNT];
    memcpy(kept, to, sizeof kept);
    memcpy(given, from, sizeof given);
    for (size_t i = 0; i < FIGURE_COUNT; i++)
        kept[i] = isfinite(given[i]) && given[i] > 0 ? given[i] : kept[i];
    memcpy(to, kept, sizeof kept);
}

/* The count of units is part of it, because a CPU's follows WEFT_THREADS and the affinity. */
static uint64_t hash_hardware(const device *named)
{
    const char *parts[] = {named->info.plugin, named->info.name, named->info.pci_address,
                           named->uuid};
    uint64_t hash = named->info.compute_units;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        hash = stored_hash_text(hash, parts[i]);
    return hash;
}

static char *make_path(const weft_context *context, const device *named)
{
    return platform_format("%s/profiles/%s.%016" PRIx64, context->cache_folder, named->info.plugin,
                           hash_hardware(named));
}

device_sketch profile_load(const weft_context *context, const device *wanted)
{
    const weft_device *info = &wanted->info;
    device_sketch sketch = {
        .identity = stored_hash_text(hash_hardware(wanted), info->driver),
        .features = info->features,
        .emulated_features = info->emulated_features,
        .memory_bytes = info->memory_bytes,
        .kind = info->kind,
        .compute_units = info->compute_units,
        .siblings = wanted->plugin->device_count,
        .is_software = info->is_software,
        .uses_host_memory = wanted->uses_host_memory,
    };
    (void)snprintf(sketch.name, sizeof sketch.name, "%s", info->name);
    char *path = context->cache_folder ? make_path(context, wanted) : NULL;
    device_sketch stored;
    if (path && stored_read(path, FORMAT_VERSION, &stored, sizeof stored) &&
        stored.identity == sketch.identity)
        sketch.measured = stored.measured;
    free(path);
    return sketch;
}

int profile_save(weft_context *context, const device *measured_on, const profile *measured)
{
    if (!context->cache_folder)
        return 0;
    device_sketch sketch = profile_load(context, measured_on);
    profile *figures = &sketch.measured;
    /* A driver that this process has started before starts much faster, so the longest counts. */
    pthread_mutex_lock(&context->driver_lock);
    figures->start_seconds = fmax(figures->start_seconds,
                                  measured_on->plugin->start_seconds + measured_on->open_seconds);
    pthread_mutex_unlock(&context->driver_lock);
    overlay(figures, measured);
    char *path = make_path(context, measured_on);
    int cause = path ? stored_write(path, FORMAT_VERSION, &sketch, sizeof sketch) : ENOMEM;
    free(path);
    context->device_changes++;
    return cause;
}

typedef struct listing {
    device_sketch *found;
    size_t count, room;
} listing;

static int add_stored(void *data, const char *path)
{
    listing *all = data;
    if (all->count < all->room &&
        stored_read(path, FORMAT_VERSION, &all->found[all->count], sizeof *all->found))
        all->count++;
    return 0;
}

size_t profile_list(const weft_context *context, const plugin *owner, device_sketch *found,
                    size_t room)
{
    char pattern[PLUGIN_MAX_NAME + sizeof ".0123456789abcdef"];
    (void)snprintf(pattern, sizeof pattern, "%s.????????????????", owner->info.name);
    char *folder =
        context->cache_folder ? platform_format("%s/profiles", context->cache_folder) : NULL;
    listing all = {found, .room = room};
    if (folder)
        (void)platform_list_folder(folder, pattern, add_stored, &all);
    free(folder);
    return all.count;
}

/* ---- Guesses: ordinary hardware of each kind, to within a factor of a few ---- */

static profile guess_cpu(double cores)
{
    return (profile){
        .start_seconds = 100e-6,
        .compile_seconds = 30e-3,
        .launch_seconds = 0.2e-6,
        .transfer_seconds = 1e-6,
        .upload_rate = 10e9,
        .download_rate = 10e9,
        .bandwidth = fmin(12e9 * cores, 30e9 + 2e9 * cores),
        .cache_bandwidth = 50e9 * cores,
        .cache_bytes = 1e6 * cores,
        .rates[PRECISION_FLOAT] = 60e9 * cores,
    };
}

/* Vendors mean different things by a unit, so its count moves the guess only within limits. */
static profile guess_gpu(bool is_integrated, double units)
{
    double rate = is_integrated ? 1e12 : units ? fmin(fmax(250e9 * units, 1e12), 40e12) : 8e12;
    double bandwidth = is_integrated ? 40e9 : rate / 30;
    return (profile){
        .start_seconds = 0.25,
        .compile_seconds = 0.1,
        .launch_seconds = is_integrated ? 40e-6 : 15e-6,
        .transfer_seconds = 15e-6,
        .upload_rate = 8e9,
        .download_rate = 8e9,
        .bandwidth = bandwidth,
        .cache_bandwidth = 2 * bandwidth,
        .cache_bytes = 2e6,
        .rates[PRECISION_FLOAT] = rate,
    };
}

profile profile_complete(const device_sketch *sketch)
{
    bool is_cpu = sketch->kind == WEFT_DEVICE_CPU || sketch->is_software;
    profile figures =
        is_cpu ? guess_cpu(fmax(sketch->compute_units, 1))
               : guess_gpu(sketch->kind == WEFT_DEVICE_INTEGRATED_GPU, sketch->compute_units);
    overlay(&figures, &sketch->measured);

    /* What follows from other figures is guessed after those are known. */
    double rate = figures.rates[PRECISION_FLOAT];
    figures.rates[PRECISION_INTEGER] = is_cpu ? 2 * rate : rate;
    figures.rates[PRECISION_HALF] =
        sketch->emulated_features & WEFT_FEATURE_FLOAT16 ? rate / 3 : rate;
    figures.rates[PRECISION_DOUBLE] = is_cpu ? rate / 2 : rate / 32;
    overlay(&figures, &sketch->measured);
    figures.cache_bandwidth = fmax(figures.cache_bandwidth, figures.bandwidth);
    return figures;
}
