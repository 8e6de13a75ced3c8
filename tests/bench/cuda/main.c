/* Compares Weft's first cuda device with the same algorithms in CUDA, and prints a table. */
#include "tests/bench/table.h"

#include <err.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define KERNEL_TARGET 0.95
/* A launch may take 1.2 times as long as the driver's. */
#define LAUNCH_TARGET 0.83
enum { MOST_ITEMS_OF_A_LAUNCH_ROW = 10000 };

static bool has_twin(const workload *row)
{
    char *path = format(CUDA_KERNEL_FOLDER "/%s.cu", row->kernel);
    bool found = access(path, R_OK) == 0;
    free(path);
    return found;
}

static bool times_only_a_launch(const workload *row)
{
    return row->arguments[0].bytes <= MOST_ITEMS_OF_A_LAUNCH_ROW * sizeof(float);
}

/* The arguments are the rounds and the filter. */
int main(int argc, char **argv)
{
    size_t rounds = argc == 3 ? read_rounds(argv[1]) : 0, rows = 0;
    if (!rounds)
        errx(2, "usage: make bench-cuda [FILTER=TEXT] [ROUNDS=1..%d]", MAX_ROUNDS);
    setenv("WEFT_DEVICE", "cuda:0", 1);
    const field both = {{{"weft", &weft_runtime, NULL}, {"CUDA", &cuda_runtime, NULL}}, 2};
    print_heading(&both);
    bool succeeded = true;
    for (const workload *each = workloads; each->name; each++) {
        if (!strstr(each->name, argv[2]) || !has_twin(each))
            continue;
        result results[MAX_CONTENDERS];
        race_launches(&both, each, rounds, results);
        double target = times_only_a_launch(each) ? LAUNCH_TARGET : KERNEL_TARGET;
        succeeded &= !isnan(print_row(&both, each->name, target, results));
        rows++;
    }
    if (!rows)
        errx(2, "no row with a twin in " CUDA_KERNEL_FOLDER " has '%s' in its name", argv[2]);
    return !succeeded;
}
