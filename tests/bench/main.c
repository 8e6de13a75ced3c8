/* Compares Weft's cpu device with the OpenCL CPU runtimes on this machine, and prints a table. */
#include "table.h"

#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "Usage: make bench-kernels [FILTER=TEXT] [ROUNDS=N]\n"
    "\n"
    "Runs the rows whose names contain TEXT, for N rounds (1 to 1000). $WEFT_BENCH_ICD lists more\n"
    "folders of OpenCL .icd files, as in PATH. Fails if Weft fails or a result cannot be "
    "compared,\n"
    "but not for a missed target.\n";

#define PROCESS_ROW "process-cold"
#define PROCESS_TARGET 6.0
#define EVERYDAY_TARGET 0.9
#define EVERYDAY_MEAN_TARGET 1.5
#define RESIDENT_TARGET_MIB 20.0

static bool report_processes(const field *all, const char *command, size_t rounds)
{
    result results[MAX_CONTENDERS];
    warm_start warm;
    race_processes(all, command, rounds, results, &warm);
    bool compared = !isnan(print_row(all, PROCESS_ROW, PROCESS_TARGET, results));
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

/* Gives the geometric mean of the speed-ups, or NaN if a row failed. */
static double report_launches(const field *all, const workload *list, const char *filter,
                              size_t rounds)
{
    double logarithms = 0, count = 0;
    for (const workload *each = list; each->name; each++) {
        if (!strstr(each->name, filter))
            continue;
        result results[MAX_CONTENDERS];
        race_launches(all, each, rounds, results);
        logarithms +=
            log(print_row(all, each->name, each->target ? each->target : EVERYDAY_TARGET, results));
        count++;
    }
    return exp(logarithms / fmax(count, 1));
}

static bool has_row(const workload *list, const char *filter)
{
    while (list->name && !strstr(list->name, filter))
        list++;
    return list->name;
}

/* The arguments are the weft program's absolute path, the rounds and the filter. */
int main(int argc, char **argv)
{
    size_t rounds = argc == 4 ? read_rounds(argv[2]) : 0;
    if (!rounds) {
        (void)fputs(usage, stderr);
        return 2;
    }
    const char *filter = argv[3];
    bool with_processes = strstr(PROCESS_ROW " process-warm", filter);
    if (!with_processes && !has_row(workloads, filter) && !has_row(everyday_workloads, filter))
        errx(2, "no row's name contains '%s'", filter);

    setenv("WEFT_DEVICE", "cpu", 1);
    field all = find_contenders();
    print_heading(&all);
    bool succeeded = !with_processes || report_processes(&all, argv[1], rounds);
    succeeded &= !isnan(report_launches(&all, workloads, filter, rounds));
    double mean = report_launches(&all, everyday_workloads, filter, rounds);
    if (!*filter)
        printf("%-*s%9.2fx  %gx %s\n", 21 + 22 * (int)all.count, "everyday-geometric-mean", mean,
               EVERYDAY_MEAN_TARGET, mean >= EVERYDAY_MEAN_TARGET ? "met" : "MISSED");
    succeeded &= !isnan(mean);
    for (size_t i = 0; i < all.count; i++)
        free(all.contenders[i].driver_file);
    return !succeeded;
}
