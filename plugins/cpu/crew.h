/* The worker threads: when they start, spin, sleep and wake. What they do is up to the pool. */
#ifndef WEFT_CPU_CREW_H
#define WEFT_CPU_CREW_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Data that different threads write is kept this far apart. Processors fetch lines in pairs. */
enum { CPU_LINE_BYTES = 128 };

typedef struct cpu_crew cpu_crew;

/* Does whatever work is on offer, and says whether there was any. Workers count from 1. A worker
 * that has just `woken` must call cpu_crew_call() once it has found work, and before doing it. */
typedef bool cpu_crew_task(void *user, uint32_t worker, bool woken);

/* Starts no thread yet. NULL if memory ran out. */
cpu_crew *cpu_crew_create(uint32_t workers, cpu_crew_task *task, void *user);

/* No work may be on offer or unfinished. */
void cpu_crew_destroy(cpu_crew *crew);

/* Brings workers to work that is already on offer, and never waits for them. */
void cpu_crew_call(cpu_crew *crew);

/* Makes sure that a worker comes by within about a millisecond. When this is called often, it
 * only reads one word. */
void cpu_crew_watch(cpu_crew *crew);

/* Spins briefly while `word` holds `value`, and says whether it changed. */
bool cpu_spin_while(atomic_uint *word, unsigned value);

#endif
