#include "table.h"

#include <math.h>
#include <stdio.h>

void print_heading(const field *all)
{
    printf(
        "\nMedian of the rounds, half their interquartile range, and their number. With int and\n"
        "size_t ids, a peer shows its better time and Weft its worse.\n\n%-21s",
        "");
    for (size_t i = 0; i < all->count; i++)
        printf("%22s", all->contenders[i].name);
    printf("%10s  %s\n", "speed-up", "target");
}

void print_result(result measured)
{
    double seconds = measured.time.median;
    bool brief = seconds < 1e-3;
    if (isinf(seconds))
        printf("%22s", "FAILED");
    else
        printf("%10.2f %s %3.0f%% /%-2zu", seconds * (brief ? 1e6 : 1e3), brief ? "us" : "ms",
               100 * measured.time.spread, measured.rounds);
}

double print_row(const field *all, const char *name, double target, const result *results)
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
    return compared ? ratio : NAN;
}
