/* The kernels in use are in memory, and the rest in the cache. A kernel's key picks one of a fixed
 * number of files there, so the cache needs no trimming: a newcomer replaces whatever was in it. */
#include "tuning/history.h"

#include "core/stored.h"
#include "platform/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FORMAT_VERSION = 1, FILE_COUNT = 4096 };

static char *make_path(const weft_context *context, uint64_t key)
{
    if (!context->cache_folder)
        return NULL;
    return platform_format("%s/runs/%03x", context->cache_folder, (unsigned)(key % FILE_COUNT));
}

static void save(const weft_context *context, const kernel_history *known)
{
    char *path = known && known->is_changed ? make_path(context, known->kept.key) : NULL;
    int cause = path ? stored_write(path, FORMAT_VERSION, &known->kept, sizeof known->kept) : 0;
    if (cause)
        context_log(context, WEFT_LOG_INFO, "a kernel's run times were not saved in %s: %s", path,
                    strerror(cause));
    free(path);
}

static void load(const weft_context *context, uint64_t key, kernel_history *known)
{
    *known = (kernel_history){0};
    char *path = make_path(context, key);
    if (!path || !stored_read(path, FORMAT_VERSION, &known->kept, sizeof known->kept) ||
        known->kept.key != key)
        *known = (kernel_history){.kept.key = key};
    free(path);
}

kernel_history *history_find(const weft_context *context, history *all, uint64_t key)
{
    kernel_history **slot = &all->kernels[0];
    for (size_t i = 0; i < HISTORY_KERNELS && *slot; i++) {
        kernel_history *each = all->kernels[i];
        if (each && each->kept.key == key) {
            each->last_use = ++all->uses;
            return each;
        }
        if (!each || each->last_use < (*slot)->last_use)
            slot = &all->kernels[i];
    }
    save(context, *slot);
    if (!*slot)
        *slot = malloc(sizeof **slot);
    if (*slot) {
        load(context, key, *slot);
        (*slot)->last_use = ++all->uses;
    }
    return *slot;
}

void history_close(const weft_context *context, history *all)
{
    for (size_t i = 0; i < HISTORY_KERNELS; i++) {
        save(context, all->kernels[i]);
        free(all->kernels[i]);
    }
}

/* HISTORY_DEVICES if it has no record. */
static size_t find_device(const kernel_history *known, uint64_t device_key)
{
    size_t i = 0;
    while (i < HISTORY_DEVICES && known->kept.devices[i].device != device_key)
        i++;
    return i;
}

bool history_has_device(const kernel_history *known, uint64_t device_key)
{
    return find_device(known, device_key) < HISTORY_DEVICES;
}

void history_add_device(kernel_history *known, uint64_t device_key)
{
    if (history_has_device(known, device_key))
        return;
    device_record *records = known->kept.devices;
    memmove(records + 1, records, (HISTORY_DEVICES - 1) * sizeof *records);
    records[0] = (device_record){.device = device_key};
    known->forgone_seconds = 0;
    known->is_changed = true;
}

/* Each class is four times the one before. */
static int class_of(double size)
{
    int class = (ilogb(fmax(size, 1)) - 10) / 2;
    return class < 0 ? 0 : class < HISTORY_SIZES ? class : HISTORY_SIZES - 1;
}

/* Interference only ever slows a run, so the fastest counts. A first run also pays for cold caches
 * and fresh pages, and alone it must not turn the work away for good. */
static double summarize(const float ratios[HISTORY_RUNS])
{
    double least = ratios[0];
    for (size_t i = 1; i < HISTORY_RUNS && ratios[i] > 0; i++)
        least = fmin(least, ratios[i]);
    return ratios[1] == 0 && least > 1 ? fmax(least / 2, 1) : least;
}

void history_add_run(kernel_history *known, uint64_t device_key, double size, double ratio)
{
    history_add_device(known, device_key);
    float *ratios = known->kept.devices[find_device(known, device_key)].ratios[class_of(size)];
    double before = summarize(ratios);
    known->is_changed |= ratios[HISTORY_RUNS - 1] == 0 || fabs(ratio - before) > before / 4;
    memmove(ratios + 1, ratios, (HISTORY_RUNS - 1) * sizeof *ratios);
    ratios[0] = (float)fmin(fmax(ratio, 1e-12), 1e12);
}

unsigned history_count_runs(const kernel_history *known, uint64_t device_key, double size)
{
    size_t index = find_device(known, device_key);
    unsigned count = 0;
    while (index < HISTORY_DEVICES && count < HISTORY_RUNS &&
           known->kept.devices[index].ratios[class_of(size)][count] > 0)
        count++;
    return count;
}

static double nearest_correction(const device_record *record, int class)
{
    for (int distance = 0; distance < HISTORY_SIZES; distance++) {
        if (class + distance < HISTORY_SIZES && record->ratios[class + distance][0] > 0)
            return summarize(record->ratios[class + distance]);
        if (class >= distance && record->ratios[class - distance][0] > 0)
            return summarize(record->ratios[class - distance]);
    }
    return 0;
}

double history_correction(const kernel_history *known, uint64_t device_key, double size,
                          bool is_guess)
{
    size_t index = find_device(known, device_key);
    int class = class_of(size);
    double found =
        index < HISTORY_DEVICES ? nearest_correction(&known->kept.devices[index], class) : 0;
    if (found > 0)
        return found;
    for (size_t i = 0; i < HISTORY_DEVICES && found == 0; i++)
        found = nearest_correction(&known->kept.devices[i], class);
    return is_guess || found < 1 ? found : 0;
}
