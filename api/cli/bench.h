/* The parts of weft bench. */
#ifndef API_CLI_BENCH_H
#define API_CLI_BENCH_H

#include "api/cli/command.h"

/* ---- bench_progress.c ---- */

typedef struct progress {
    const char *device; /* The one being measured. */
    bool is_shown;      /* Standard error is a terminal. */
    /* What the bar says now. */
    const char *name;
    int percent, width;
} progress;

/* From now on, Ctrl-C cancels the benchmark, and a second one ends the program. */
progress progress_begin(void);

/* Takes a progress. */
weft_progress_function progress_update;

/* Takes the bar off the screen, until the next update. */
void progress_erase(progress *bar);

bool progress_was_interrupted(void);

/* Ends the program by the signal that interrupted it, if one did, so that a script stops too. */
void progress_end(void);

/* ---- bench_table.c ---- */

void bench_print_results(const weft_benchmark *run);

/* Takes what benchmark_compare() gives. */
void bench_print_comparison(const json_t *comparison);

#endif
