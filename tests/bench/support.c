/* Memory, text, files, the clock and medians. */
#include "support.h"

#include <err.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

void *allocate(size_t bytes)
{
    void *memory = calloc(1, bytes);
    if (!memory)
        err(1, "cannot allocate %zu bytes", bytes);
    return memory;
}

char *format(const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    char *text;
    int length = vasprintf(&text, pattern, arguments);
    va_end(arguments);
    if (length < 0)
        err(1, "cannot format text");
    return text;
}

void *read_file(const char *path, size_t *bytes)
{
    FILE *file = fopen(path, "rb");
    struct stat status;
    if (!file || fstat(fileno(file), &status) != 0)
        err(1, "cannot read %s", path);
    char *contents = allocate(status.st_size + 1);
    size_t count = fread(contents, 1, status.st_size, file);
    (void)fclose(file);
    if (bytes)
        *bytes = count;
    return contents;
}

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static int compare(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

summary summarise(double *samples, size_t count)
{
    qsort(samples, count, sizeof *samples, compare);
    double median = (samples[(count - 1) / 2] + samples[count / 2]) / 2;
    return (summary){median, (samples[count - 1 - count / 4] - samples[count / 4]) / 2 / median};
}
