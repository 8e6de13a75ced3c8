/* Summing up an array, and comparing two. */
#ifndef API_FORMATS_STATISTICS_H
#define API_FORMATS_STATISTICS_H

#include "api/formats/array.h"

/* Of all lanes together. NaNs are counted and otherwise left out. */
typedef struct summary {
    size_t numbers; /* If 0, as for structs, the last three mean nothing. */
    size_t nans;
    uint64_t minimum; /* Holds a scalar of the array's type. */
    uint64_t maximum;
    double mean;
} summary;

summary array_summarise(const array *values);

/* The relative difference that two sound devices may show. 0 for integers and structs. */
double default_tolerance(weft_type type);

typedef struct comparison {
    size_t compared; /* Scalars, or structs. */
    size_t different;
    size_t first; /* The flat index of the first that differs. */
} comparison;

/* Compares arrays of one shape and element. Values agree when they differ by at most `tolerance`
 * times the larger of the expected magnitude and a floor; the floor is the expected array's mean
 * magnitude, but at most 1. NaN agrees with NaN. Structs must have the same bytes. */
comparison array_compare(const array *actual, const array *expected, double tolerance);

#endif
