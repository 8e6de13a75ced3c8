/* Usage: time_starts ROUNDS PROGRAM...
 * Runs the programs in turn, and prints how long each takes from its spawning to its exit. */
#include "platform/clock.h"

#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_ROUNDS = 1000, MAX_PROGRAMS = 4 };

/* Negative if it fails. */
static double time_run(char *path)
{
    pid_t child = 0;
    int status = 0;
    double began = platform_seconds();
    if (posix_spawn(&child, path, NULL, NULL, (char *[]){path, NULL}, environ) != 0 ||
        waitpid(child, &status, 0) != child || status != 0)
        return -1;
    return platform_seconds() - began;
}

static int least_first(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(int argc, char **argv)
{
    static double seconds[MAX_PROGRAMS][MAX_ROUNDS];
    long rounds = argc > 2 ? strtol(argv[1], NULL, 10) : 0;
    int count = argc - 2;
    if (rounds < 1 || rounds > MAX_ROUNDS || count > MAX_PROGRAMS) {
        (void)fprintf(stderr, "give 1 to %d rounds and 1 to %d programs\n", MAX_ROUNDS,
                      MAX_PROGRAMS);
        return 2;
    }
    for (long round = 0; round < rounds; round++) {
        for (int i = 0; i < count; i++) {
            seconds[i][round] = time_run(argv[2 + i]);
            if (seconds[i][round] < 0) {
                (void)fprintf(stderr, "%s failed\n", argv[2 + i]);
                return 1;
            }
        }
    }
    printf("%-36s %10s %10s %10s\n", "Whole process, in ms", "least", "median", "9 in 10");
    for (int i = 0; i < count; i++) {
        qsort(seconds[i], (size_t)rounds, sizeof **seconds, least_first);
        printf("%-36s %10.2f %10.2f %10.2f\n", argv[2 + i], 1e3 * seconds[i][0],
               1e3 * seconds[i][rounds / 2], 1e3 * seconds[i][rounds * 9 / 10]);
    }
    return 0;
}
