/* Made-up contents for an array of numbers. Both count through a vector's lanes. */
#ifndef API_FORMATS_FILL_H
#define API_FORMATS_FILL_H

#include "api/formats/array.h"

/* 0, 1, 2, ... An integer type wraps around, and a floating type rounds. */
void fill_iota(array *values);

/* Uniform over [0, 1) for a floating type, and over the whole range for an integer type. The values
 * depend only on the seed, the stream, the type and the position. */
void fill_random(array *values, uint64_t seed, uint64_t stream);

/* Output number `index` of the SplitMix64 generator. */
uint64_t fill_random_bits(uint64_t state, uint64_t index);

#endif
