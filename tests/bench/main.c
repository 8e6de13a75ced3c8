/* Compares Weft's cpu device with the OpenCL CPU runtimes on this machine, and prints a table. */
#include "contenders.h"

#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "Usage: make bench [FILTER=TEXT] [ROUNDS=N]\n"
    "\n"
    "Runs the rows whose names contain TEXT, for N rounds (1 to 1000). $WEFT_BENCH_ICD lists more\n"
    "folders of OpenCL .icd files, as in PATH. Fails if Weft fails or a result cannot be "
    "compared,\n"
    "but not for a missed target.\n";

#define PROCESS_ROW "process-cold"
#define PROCESS_TARGET 4.0
#define RESIDENT_TARGET_MIB 20.0

static void print_heading(const field *all)
{
    printf(
        "\nMedian of the rounds, half their interquartile range, and their number. With int and\n"
        "size_t ids, a peer shows its better time and Weft its worse.\n\n%-21s",
        "");
    for (size_t i = 0; i < all->count; i++)
        printf("%22s", all->contenders[i].name);
    printf("%10s  %s\n", "speed-up", "target");
}

static void print_result(result measured)
{
    double seconds = measured.time.median;
    bool brief = seconds < 1e-3;
    if (isinf(seconds))
        printf("%22s", "FAILED");
    else
        printf("%10.2f %s %3.0f%% /%-2zu", seconds * (brief ? 1e6 : 1e3), brief ? "us" : "ms",
               100 * measured.time.spread, measured.rounds);
}

/* Says whether Weft and at least one peer ran. */
static bool print_row(const field *all, const char *name, double target, const result *results)
{
    double fastest_peer = INFINITY;
    printf("%-21s", name);
    for (size_t i = 0; i < all->count; i++) {
        print_result(results[i]);
        if (i > 0)
            fastest_peer = fmin(fastest_peer, results[i].time.median);
    }
    bool compared = isfinite(results[0].time.median) && isfinite(fastest_peer);
    double ratio = fastest_peer / results[0].time.median;
    if (compared)
        printf("%9.2fx", ratio);
    if (compared && target > 0)
        printf("  %gx %s", target, ratio >= target ? "met" : "MISSED");
    printf("\n");
    return compared;
}

static bool report_processes(const field *all, const char *command, size_t rounds)
{
    result results[MAX_CONTENDERS];
    warm_start warm;
    race_processes(all, command, rounds, results, &warm);
    bool compared = print_row(all, PROCESS_ROW, PROCESS_TARGET, results);
    bool ran = isfinite(warm.result.time.median);
    printf("%-21s", "process-warm");
    print_result(warm.result);
    double mebibytes = warm.resident_bytes / (1 << 20);
    if (ran)
        printf("    %.1f MiB resident; under %g MiB %s", mebibytes, RESIDENT_TARGET_MIB,
               mebibytes < RESIDENT_TARGET_MIB ? "met" : "MISSED");
    printf("\n");
    return compared && ran;
}

/* The arguments are the weft program's absolute path, the rounds and the filter. */
int main(int argc, char **argv)
{
    char *end = NULL;
    size_t rounds = argc == 4 ? strtoul(argv[2], &end, 10) : 0;
    if (rounds < 1 || rounds > MAX_ROUNDS || *end) {
        (void)fputs(usage, stderr);
        return 2;
    }
    const char *filter = argv[3];
    bool with_processes = strstr(PROCESS_ROW " process-warm", filter), any = with_processes;
    for (const workload *each = workloads; each->name; each++)
        any |= strstr(each->name, filter) != NULL;
    if (!any)
        errx(2, "no row's name contains '%s'", filter);

    field all = find_contenders();
    print_heading(&all);
    bool succeeded = !with_processes || report_processes(&all, argv[1], rounds);
    for (const workload *each = workloads; each->name; each++) {
        if (!strstr(each->name, filter))
            continue;
        result results[MAX_CONTENDERS];
        race_launches(&all, each, rounds, results);
        succeeded &= print_row(&all, each->name, each->target, results);
    }
    for (size_t i = 0; i < all.count; i++)
        free(all.contenders[i].driver_file);
    return !succeeded;
}
