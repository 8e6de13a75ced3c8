/* A dispatch takes one of three paths, by the time that it is expected to take.
 *
 * - Short, and the kernel has no loops: one call on the caller.
 * - Long: its cells are dealt into a contiguous share for each thread. A thread takes chunks from
 *   the front of its own share, then from the back of the others'.
 * - Short last time, but loops make that no promise: the caller starts alone with an eye on the
 *   clock, and deals out the rest if it proves long. As even one chunk may be long, the cells are
 *   on offer all the while to the worker that keeps watch.
 *
 * The caller waits for cells, never for workers. That is safe because shares live as long as the
 * pool, and a worker reads the rest of a job only while it holds unfinished cells of it. */
#include "pool.h"

#include "crew.h"
#include "grid.h"
#include "platform/clock.h"
#include "platform/machine.h"
#include "platform/memory.h"
#include "platform/threads.h"
#include "processor.h"
#include "tally.h"

#include <inttypes.h>
#include <math.h>
#include <stdalign.h>
#include <stdlib.h>

/* Below this, calling workers costs about as much as they save. */
#define SHORT_NANOSECONDS 15000.0F
/* A chunk should take long enough to hide the cost of claiming it. */
#define CHUNK_NANOSECONDS 2000.0F
/* Only a first guess: a dispatch that it calls long is then measured. */
#define INSTRUCTION_NANOSECONDS 0.25F

/* A system may not know its cache's size, or may count parts that only other cores reach. */
enum { MIN_CACHE_BYTES = 8 << 20, MAX_CACHE_BYTES = 32 << 20, CACHE_BYTES_A_THREAD = 4 << 20 };
/* A work-item seldom touches more of one buffer, unless it loops. */
#define ITEM_BYTES 64.0F
#define LONG_ROW_ITEMS 1024.0F

/* Set in `unfinished` while the caller sleeps. */
#define CALLER_ASLEEP 0x80000000U

typedef struct scratch {
    void *memory;
    uint64_t bytes;
} scratch;

typedef struct span {
    uint32_t begin, end;
} span;

/* Cells that nobody has claimed: a span, packed so that one exchange claims some. */
typedef struct share {
    alignas(CPU_LINE_BYTES) _Atomic uint64_t cells;
} share;

typedef struct job {
    cpu_routine *routine;
    const cpu_buffer *buffers;
    const void *constants;
    cpu_grid grid;
    uint32_t modes;
    uint64_t tally_bytes; /* Of each thread's copies, which follow its scratch; or 0. */
} job;

/* What a caller needs for one dispatch. There are as many as have ever dispatched at once. */
typedef struct station {
    struct station *next;
    job job;
    atomic_uint least_chunk, most_chunk;
    atomic_bool lacked_scratch;
    pthread_mutex_t tally_lock;

    alignas(CPU_LINE_BYTES) atomic_bool taken;
    scratch scratch;

    alignas(CPU_LINE_BYTES) atomic_uint unfinished;
    share shares[]; /* One for each thread. The first is the caller's. */
} station;

struct cpu_pool {
    uint32_t threads;
    float cache_bytes;
    cpu_crew *crew;
    _Atomic(station *) stations;
    scratch worker_scratch[];
};

/* One thread's part in a job. */
typedef struct hand {
    uint32_t number; /* 0 for the caller. */
    scratch *scratch;
    cpu_crew *crew_to_call;   /* On finding work; or NULL. */
    const cpu_buffer *copies; /* With its tallies, until they are merged; or NULL. */
} hand;

static uint32_t clamp(uint32_t value, uint32_t low, uint32_t high)
{
    value = value > low ? value : low;
    return value < high ? value : high;
}

static float volume(const uint32_t groups[3])
{
    return (float)groups[0] * (float)groups[1] * (float)groups[2];
}

static uint64_t whole_lines(uint64_t bytes)
{
    return (bytes + CPU_SCRATCH_ALIGNMENT - 1) & -(uint64_t)CPU_SCRATCH_ALIGNMENT;
}

static bool reserve(scratch *space, uint64_t bytes)
{
    if (bytes <= space->bytes)
        return true;
    platform_free_aligned(space->memory);
    size_t rounded = whole_lines(bytes);
    space->memory =
        rounded >= bytes ? platform_allocate_aligned(CPU_SCRATCH_ALIGNMENT, rounded) : NULL;
    space->bytes = space->memory ? rounded : 0;
    return space->memory;
}

/* ---- Stations ---- */

static station *add_station(cpu_pool *pool)
{
    station *added =
        platform_allocate_aligned(alignof(station), sizeof *added + pool->threads * sizeof(share));
    if (!added)
        return NULL;
    *added = (station){.taken = true,
                       .tally_lock = PTHREAD_MUTEX_INITIALIZER,
                       .next = atomic_load(&pool->stations)};
    for (uint32_t i = 0; i < pool->threads; i++)
        atomic_init(&added->shares[i].cells, 0);
    while (!atomic_compare_exchange_weak(&pool->stations, &added->next, added))
        continue;
    return added;
}

static station *take_station(cpu_pool *pool)
{
    for (station *each = atomic_load(&pool->stations); each; each = each->next)
        if (!atomic_load_explicit(&each->taken, memory_order_relaxed) &&
            !atomic_exchange_explicit(&each->taken, true, memory_order_acquire))
            return each;
    return add_station(pool);
}

/* ---- Shares ---- */

static uint64_t pack(span cells)
{
    return (uint64_t)cells.end << 32 | cells.begin;
}

static span unpack(uint64_t packed)
{
    return (span){(uint32_t)packed, (uint32_t)(packed >> 32)};
}

static void set_chunks(station *post, uint32_t least, uint32_t most)
{
    atomic_store_explicit(&post->least_chunk, least, memory_order_relaxed);
    atomic_store_explicit(&post->most_chunk, most, memory_order_relaxed);
}

/* Chunks shrink from `most` to `least` as a share runs out, so that threads finish together. */
static bool claim(share *from, bool front, uint32_t least, uint32_t most, span *chunk)
{
    uint64_t seen = atomic_load(&from->cells);
    span rest;
    do {
        rest = *chunk = unpack(seen);
        uint32_t left = rest.end - rest.begin;
        if (left == 0)
            return false;
        uint32_t count = clamp(clamp(left / 4, least, most), 1, left);
        if (front)
            chunk->end = rest.begin += count;
        else
            chunk->begin = rest.end -= count;
    } while (!atomic_compare_exchange_weak(&from->cells, &seen, pack(rest)));
    return true;
}

/* A worker may size a chunk by the station's previous job. The cells are still the current one's.
 */
static bool claim_next(station *post, uint32_t owner, bool front, span *chunk)
{
    return claim(&post->shares[owner], front,
                 atomic_load_explicit(&post->least_chunk, memory_order_relaxed),
                 atomic_load_explicit(&post->most_chunk, memory_order_relaxed), chunk);
}

/* Offers cells to all the threads. Every share must be empty. */
static void deal(cpu_pool *pool, station *post, span cells, float cell_nanoseconds)
{
    uint64_t count = cells.end - cells.begin;
    uint32_t each = (uint32_t)(count / pool->threads) + 1;
    /* However cheap cells seem, some may not be, so a share is always several chunks. */
    uint32_t least = each / 8 + 1;
    if (cell_nanoseconds * (float)least > CHUNK_NANOSECONDS)
        least = (uint32_t)(CHUNK_NANOSECONDS / cell_nanoseconds) + 1;
    set_chunks(post, least, clamp(each / 32, least, UINT32_MAX));

    uint32_t begin = cells.begin;
    for (uint32_t i = 0; i < pool->threads; i++) {
        uint32_t end = cells.begin + (uint32_t)((count * (i + 1) - 1) / pool->threads) + 1;
        atomic_store_explicit(&post->shares[i].cells, pack((span){begin, end}),
                              memory_order_release);
        begin = end;
    }
    cpu_crew_call(pool->crew);
}

/* ---- Doing the work ---- */

static uint32_t run_chunk(station *post, span chunk, hand *self)
{
    const job *current = &post->job;
    const cpu_image_info *info = current->routine->info;
    uint64_t own_bytes = whole_lines(info->scratch_bytes);
    if (!reserve(self->scratch, own_bytes + current->tally_bytes)) {
        atomic_store(&post->lacked_scratch, true);
        return chunk.end - chunk.begin;
    }
    char *memory = self->scratch->memory;
    if (current->tally_bytes && !self->copies)
        self->copies = cpu_tallies_begin(info, current->buffers, memory + own_bytes);
    const cpu_buffer *buffers = self->copies ? self->copies : current->buffers;
    for (uint32_t cell = chunk.begin; cell < chunk.end;) {
        cpu_box box = {.modes = current->modes};
        cell = cpu_grid_box(&current->grid, cell, chunk.end, &box);
        current->routine->entry(buffers, current->constants, memory, &box);
    }
    return chunk.end - chunk.begin;
}

static void report(station *post, hand *self, uint32_t cells)
{
    if (self->copies) {
        pthread_mutex_lock(&post->tally_lock);
        cpu_tallies_merge(post->job.routine->info, post->job.buffers, self->copies);
        pthread_mutex_unlock(&post->tally_lock);
        self->copies = NULL;
    }
    if (cells && atomic_fetch_sub(&post->unfinished, cells) == (CALLER_ASLEEP | cells))
        platform_wake(&post->unfinished, 1);
}

/* Works until no share has cells left, and returns how many it ran. */
static uint32_t take_part(const cpu_pool *pool, station *post, hand *self)
{
    uint32_t total = 0, done = 0, owner = self->number;
    do {
        for (span chunk; claim_next(post, owner, owner == self->number, &chunk);) {
            if (self->crew_to_call)
                cpu_crew_call(self->crew_to_call);
            self->crew_to_call = NULL;
            done += run_chunk(post, chunk, self);
        }
        owner = owner + 1 < pool->threads ? owner + 1 : 0;
        /* An early report frees the caller sooner, but tallies are merged only once. */
        if (!self->copies || owner == self->number) {
            report(post, self, done);
            total += done;
            done = 0;
        }
    } while (owner != self->number);
    return total;
}

static bool help(void *user, uint32_t worker, bool woken)
{
    cpu_pool *pool = user;
    hand self = {worker, &pool->worker_scratch[worker - 1], woken ? pool->crew : NULL, NULL};
    bool helped = false;
    for (station *each = atomic_load(&pool->stations); each; each = each->next)
        helped |= take_part(pool, each, &self) > 0;
    return helped;
}

static void await_cells(station *post)
{
    for (unsigned left; (left = atomic_load(&post->unfinished)) & ~CALLER_ASLEEP;)
        if (!cpu_spin_while(&post->unfinished, left) &&
            atomic_compare_exchange_strong(&post->unfinished, &left, left | CALLER_ASLEEP))
            platform_sleep(&post->unfinished, left | CALLER_ASLEEP, 0);
}

/* Runs the job's cells for as long as it looks short, and returns how many that was. `start` is
 * when it began. */
static uint32_t start_alone(cpu_pool *pool, station *post, uint64_t *start)
{
    uint32_t total = post->job.grid.total, done = 0;
    span chunk = {0, total / 64 + 1};
    hand self = {.scratch = &post->scratch};
    set_chunks(post, 1, total / (8 * pool->threads) + 1);
    atomic_store(&post->shares[0].cells, pack((span){chunk.end, total}));
    cpu_crew_watch(pool->crew);

    *start = platform_nanoseconds();
    for (;;) {
        done += run_chunk(post, chunk, &self);
        span rest = unpack(atomic_load(&post->shares[0].cells));
        if (rest.begin == rest.end)
            break;
        float cell_nanoseconds = (float)(platform_nanoseconds() - *start) / (float)done;
        if (cell_nanoseconds * (float)(rest.end - rest.begin) >= SHORT_NANOSECONDS) {
            rest = unpack(atomic_exchange(&post->shares[0].cells, 0));
            if (rest.begin != rest.end)
                deal(pool, post, rest, cell_nanoseconds);
            break;
        }
        /* Cheap first cells say little about the last, so the rest is still taken in parts. */
        uint32_t quarter = (total + 3) / 4;
        if (!claim(&post->shares[0], true, quarter, quarter, &chunk))
            break;
    }
    report(post, &self, done);
    return done;
}

static void run_shared(cpu_pool *pool, station *post, float expected_nanoseconds)
{
    const cpu_grid *grid = &post->job.grid;
    atomic_store_explicit(&post->unfinished, grid->total, memory_order_relaxed);
    uint64_t start;
    uint32_t done = 0;
    if (expected_nanoseconds < SHORT_NANOSECONDS) {
        done = start_alone(pool, post, &start);
    } else {
        deal(pool, post, (span){0, grid->total}, expected_nanoseconds / (float)grid->total);
        start = platform_nanoseconds();
    }
    if (done < grid->total)
        done += take_part(pool, post, &(hand){.scratch = &post->scratch});

    /* One thread would have needed what the caller's pace says, and no less than all of them did.
     */
    float alone = (float)(platform_nanoseconds() - start);
    if (done < grid->total) {
        alone *= (float)grid->total / (float)(done ? done : grid->total);
        await_cells(post);
        alone = fmaxf(alone, (float)(platform_nanoseconds() - start));
    }
    atomic_store_explicit(&post->job.routine->group_nanoseconds, alone / volume(grid->groups),
                          memory_order_relaxed);
}

static bool outgrows_cache(const cpu_pool *pool, const cpu_image_info *info,
                           const cpu_buffer *buffers, float items)
{
    float most = items * ITEM_BYTES, bytes = 0;
    if (!info->can_stream || most * (float)info->binding_count <= pool->cache_bytes)
        return false;
    for (uint32_t i = 0; i < info->binding_count; i++)
        bytes += fminf((float)buffers[i].bytes, most);
    return bytes > pool->cache_bytes;
}

/* False if memory ran out. */
static bool run(cpu_pool *pool, cpu_routine *routine, const cpu_buffer *buffers,
                const void *constants, const uint32_t groups[3])
{
    const cpu_image_info *info = routine->info;
    float items = volume(groups) * (float)info->group_items;
    /* The ends of rows are often stored the ordinary way, and short rows would mix the two. */
    bool has_long_rows = (float)groups[0] * (float)info->group_items >= LONG_ROW_ITEMS;
    uint32_t modes =
        has_long_rows && outgrows_cache(pool, info, buffers, items) ? CPU_MODE_STREAMS : 0;
    const cpu_box whole = {
        {0, 0, 0}, {groups[0], groups[1], groups[2]}, modes | CPU_MODE_OWNS_TALLIES};
    float expected =
        atomic_load_explicit(&routine->group_nanoseconds, memory_order_relaxed) * volume(groups);
    bool one_call =
        (info->group_cost && expected < SHORT_NANOSECONDS) || pool->threads == 1 ||
        (groups[0] <= info->grain[0] && groups[1] <= info->grain[1] && groups[2] <= info->grain[2]);
    if (one_call && info->scratch_bytes == 0) {
        routine->entry(buffers, constants, NULL, &whole);
        return true;
    }

    station *post = take_station(pool);
    if (!post)
        return false;
    bool ran = reserve(&post->scratch, info->scratch_bytes);
    if (ran && one_call) {
        routine->entry(buffers, constants, post->scratch.memory, &whole);
    } else if (ran) {
        uint64_t tally_bytes = cpu_tallies_bytes(info, buffers, items / (float)pool->threads);
        modes |= tally_bytes ? CPU_MODE_OWNS_TALLIES : 0;
        post->job = (job){routine, buffers, constants, .modes = modes, .tally_bytes = tally_bytes};
        cpu_grid_init(&post->job.grid, groups, info->grain);
        atomic_store_explicit(&post->lacked_scratch, false, memory_order_relaxed);
        run_shared(pool, post, expected);
        ran = !atomic_load(&post->lacked_scratch);
    }
    atomic_store_explicit(&post->taken, false, memory_order_release);
    return ran;
}

weft_status cpu_pool_run(cpu_pool *pool, cpu_routine *routine, const cpu_buffer *buffers,
                         const void *constants, const uint32_t groups[3], weft_plugin_error *error)
{
    /* Reading the mode is cheap, and setting it is not. */
    uint64_t mode = cpu_float_mode();
    bool unusual = (mode & ~(uint64_t)CPU_FLOAT_STATUS) != CPU_FLOAT_DEFAULT;
    if (unusual)
        cpu_set_float_mode(CPU_FLOAT_DEFAULT);
    uint32_t turned[3] = {groups[0], groups[1], groups[2]};
    turned[routine->info->first_axis] = groups[0];
    turned[0] = groups[routine->info->first_axis];
    bool ran = run(pool, routine, buffers, constants, turned);
    if (unusual)
        cpu_set_float_mode(mode);
    if (ran)
        return WEFT_OK;
    return weft_plugin_fail(error, WEFT_ERROR_MEMORY,
                            "no memory for the kernel's local and private variables, which take "
                            "%" PRIu64 " bytes on each thread",
                            routine->info->scratch_bytes);
}

void cpu_routine_init(cpu_routine *routine, cpu_image_entry *entry, const cpu_image_info *info)
{
    routine->entry = entry;
    routine->info = info;
    atomic_init(&routine->group_nanoseconds, (float)info->group_cost * INSTRUCTION_NANOSECONDS);
}

cpu_pool *cpu_pool_create(uint32_t threads)
{
    cpu_pool *pool = calloc(1, sizeof *pool + (threads - 1) * sizeof(scratch));
    if (!pool)
        return NULL;
    pool->threads = threads;
    pool->cache_bytes = fminf(fmaxf((float)platform_cache_bytes(), MIN_CACHE_BYTES),
                              fmaxf(MAX_CACHE_BYTES, (float)threads * CACHE_BYTES_A_THREAD));
    pool->crew = cpu_crew_create(threads - 1, help, pool);
    if (!pool->crew) {
        free(pool);
        return NULL;
    }
    return pool;
}

void cpu_pool_destroy(cpu_pool *pool)
{
    cpu_crew_destroy(pool->crew);
    for (uint32_t i = 0; i + 1 < pool->threads; i++)
        platform_free_aligned(pool->worker_scratch[i].memory);
    for (station *each = atomic_load(&pool->stations), *next; each; each = next) {
        next = each->next;
        platform_free_aligned(each->scratch.memory);
        platform_free_aligned(each);
    }
    free(pool);
}
