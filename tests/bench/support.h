/* Small things that all of the benchmark uses. Any failure here ends the process. */
#ifndef WEFT_BENCH_SUPPORT_H
#define WEFT_BENCH_SUPPORT_H

#include <stddef.h>

/* Zeros. */
void *allocate(size_t bytes);

/* Text from malloc(). */
__attribute__((format(printf, 1, 2))) char *format(const char *pattern, ...);

/* Contents from malloc(), followed by a zero byte. `bytes` may be NULL. */
void *read_file(const char *path, size_t *bytes);

double seconds_now(void);

typedef struct summary {
    double median;
    double spread; /* Half the interquartile range, as a fraction of the median. */
} summary;

/* Sorts the samples, of which there must be at least one. */
summary summarise(double *samples, size_t count);

#endif
