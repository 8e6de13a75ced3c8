/* Prints contenders' times side by side. */
#ifndef WEFT_BENCH_TABLE_H
#define WEFT_BENCH_TABLE_H

#include "contenders.h"

void print_heading(const field *all);
void print_result(result measured);

/* Gives the speed-up, or NaN unless Weft and at least one peer ran. */
double print_row(const field *all, const char *name, double target, const result *results);

#endif
