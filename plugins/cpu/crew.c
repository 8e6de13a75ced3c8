/* A worker that runs out of work spins briefly, then sleeps. A call wakes or starts only two, and
 * each that finds work calls two more: the caller's cost does not grow with the machine, and a
 * short job does not disturb threads that would come too late.
 *
 * While the crew is asked to watch, one sleeper looks for work every millisecond. It gives up a
 * tenth of a second after the last request, so an idle process has no wake-ups. */
#include "crew.h"

#include "platform/clock.h"
#include "platform/memory.h"
#include "platform/threads.h"
#include "processor.h"

#include <limits.h>
#include <stdalign.h>
#include <stdlib.h>

enum {
    SPIN_NANOSECONDS = 50000,
    WATCH_NANOSECONDS = 1000000,
    WATCH_ROUNDS = 100,
    WORKERS_PER_CALL = 2
};

typedef struct worker {
    cpu_crew *crew;
    pthread_t thread;
    bool running;
} worker;

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): it keeps cache lines apart. */
struct cpu_crew {
    cpu_crew_task *task;
    void *user;
    worker *workers;
    uint32_t worker_count;
    atomic_uint started, rounds_to_watch;
    atomic_bool stopping;

    alignas(CPU_LINE_BYTES) atomic_uint calls; /* Idle workers wait for this to change. */
    atomic_int calling_processor;
    atomic_uint sleepers;
    atomic_bool has_watcher;
};

bool cpu_spin_while(atomic_uint *word, unsigned value)
{
    uint64_t deadline = platform_nanoseconds() + SPIN_NANOSECONDS;
    do {
        for (int i = 0; i < 16; i++) {
            if (atomic_load(word) != value)
                return true;
            cpu_relax();
        }
    } while (platform_nanoseconds() < deadline);
    return false;
}

static void doze(cpu_crew *crew, unsigned calls)
{
    atomic_fetch_add(&crew->sleepers, 1);
    bool watching = atomic_load(&crew->rounds_to_watch) && !atomic_exchange(&crew->has_watcher, 1);
    platform_sleep(&crew->calls, calls, watching ? WATCH_NANOSECONDS : 0);
    if (watching) {
        /* Only the watcher counts down, but the last one may have reached zero meanwhile. */
        if (atomic_load(&crew->rounds_to_watch))
            atomic_fetch_sub(&crew->rounds_to_watch, 1);
        atomic_store(&crew->has_watcher, false);
    }
    atomic_fetch_sub(&crew->sleepers, 1);
}

/* The system often wakes a thread on its waker's processor, and then takes many milliseconds to
 * notice that another is idle. */
static void step_aside(cpu_crew *crew)
{
    int processor = platform_current_processor();
    if (processor == atomic_load_explicit(&crew->calling_processor, memory_order_relaxed))
        platform_leave_processor(processor);
}

static void *work(void *argument)
{
    const worker *self = argument;
    cpu_crew *crew = self->crew;
    uint32_t number = (uint32_t)(self - crew->workers) + 1;
    cpu_set_float_mode(CPU_FLOAT_DEFAULT);

    bool woken = true;
    for (unsigned earlier_calls = 0;;) {
        unsigned calls = atomic_load(&crew->calls);
        if (atomic_load(&crew->stopping))
            return NULL;
        if (woken && calls != earlier_calls)
            step_aside(crew);
        if (crew->task(crew->user, number, woken)) {
            woken = false;
            continue;
        }
        /* One who came too late spins too, to be in time for the next of a series of launches. */
        bool only_watching = woken && calls == earlier_calls;
        earlier_calls = calls;
        woken = only_watching || !cpu_spin_while(&crew->calls, calls);
        if (woken)
            doze(crew, calls);
    }
}

/* If the system refuses a thread, the others do its part. */
static void start_worker(cpu_crew *crew)
{
    unsigned index = atomic_load(&crew->started);
    do {
        if (index == crew->worker_count)
            return;
    } while (!atomic_compare_exchange_weak(&crew->started, &index, index + 1));
    worker *recruit = &crew->workers[index];
    recruit->crew = crew;
    recruit->running = platform_start_thread(&recruit->thread, work, recruit);
}

static void call(cpu_crew *crew, int count)
{
    atomic_store_explicit(&crew->calling_processor, platform_current_processor(),
                          memory_order_relaxed);
    atomic_fetch_add(&crew->calls, 1);
    if (atomic_load(&crew->sleepers))
        platform_wake(&crew->calls, count);
    else
        while (count--)
            start_worker(crew);
}

void cpu_crew_call(cpu_crew *crew)
{
    call(crew, WORKERS_PER_CALL);
}

void cpu_crew_watch(cpu_crew *crew)
{
    if (atomic_load(&crew->rounds_to_watch) != WATCH_ROUNDS &&
        atomic_exchange(&crew->rounds_to_watch, WATCH_ROUNDS) == 0)
        call(crew, 1);
}

cpu_crew *cpu_crew_create(uint32_t workers, cpu_crew_task *task, void *user)
{
    cpu_crew *crew = platform_allocate_aligned(alignof(cpu_crew), sizeof *crew);
    if (!crew)
        return NULL;
    *crew = (cpu_crew){.task = task, .user = user, .worker_count = workers};
    crew->workers = calloc(workers, sizeof *crew->workers);
    if (workers && !crew->workers) {
        platform_free_aligned(crew);
        return NULL;
    }
    return crew;
}

void cpu_crew_destroy(cpu_crew *crew)
{
    atomic_store(&crew->stopping, true);
    atomic_fetch_add(&crew->calls, 1);
    platform_wake(&crew->calls, INT_MAX);
    for (uint32_t i = 0; i < crew->worker_count; i++)
        if (crew->workers[i].running)
            pthread_join(crew->workers[i].thread, NULL);
    free(crew->workers);
    platform_free_aligned(crew);
}
