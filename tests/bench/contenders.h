/* Who takes part: Weft, then each OpenCL driver that has a CPU device. */
#ifndef WEFT_BENCH_CONTENDERS_H
#define WEFT_BENCH_CONTENDERS_H

#include "runtime.h"
#include "support.h"

#include <sys/resource.h>
#include <sys/types.h>

enum { MAX_CONTENDERS = 8, MAX_ROUNDS = 1000 };

typedef struct contender {
    char name[32];
    const runtime *runtime;
    char *driver_file; /* A peer's .icd file. */
} contender;

typedef struct field {
    contender contenders[MAX_CONTENDERS];
    size_t count;
} field;

/* Looks in the system's folder of drivers and in those of $WEFT_BENCH_ICD, and prints what it
 * finds. */
field find_contenders(void);

/* fork(), after which the child sees no OpenCL driver but the contender's. Drivers never share a
 * process, so that their libraries cannot clash. */
pid_t fork_for(const contender *who);

/* Waits for a child, and says whether it succeeded. `usage` may be NULL. */
bool await_child(pid_t child, struct rusage *usage);

/* A contender's time in seconds. The median is infinite if it failed. */
typedef struct result {
    summary time;
    size_t rounds;
} result;

/* 0 unless it is a number from 1 to MAX_ROUNDS. */
size_t read_rounds(const char *text);

/* Times launches of a workload, and gives each contender's result. */
void race_launches(const field *all, const workload *original, size_t rounds, result *results);

typedef struct warm_start {
    result result;
    double resident_bytes; /* The highest peak. */
} warm_start;

/* Times whole processes with empty caches, and Weft's with a warm one too. `command` is the weft
 * program. Call this while the benchmark itself is small: a child's peak memory starts at its
 * parent's. */
void race_processes(const field *all, const char *command, size_t rounds, result *results,
                    warm_start *warm);

#endif
