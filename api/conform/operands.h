/* The numbers that the language's checks compute with, laid out as kernels/results.h reads them. */
#ifndef API_CONFORM_OPERANDS_H
#define API_CONFORM_OPERANDS_H

#include "api/conform/check.h"

enum { ITEMS = 512, TABLE_LENGTH = 4 * ITEMS, OPERAND_BYTES = 32 * TABLE_LENGTH };

/* The first two operands run through every pair of special values, and then are random. */
const uint8_t *operands_create(check *self);

/* Where a work-item's first, second or third operand of a type is. */
size_t operand_offset(weft_type type, size_t which, size_t item);

#endif
