/* What C says that some expressions of the kernels come to, which owes nothing to Weft's compiler
 * and so can judge `reference` too. */
#ifndef API_CONFORM_KNOWN_H
#define API_CONFORM_KNOWN_H

#include <weft/weft.h>

/* Stores the value of `expression` as a scalar of `type`, or returns false if it is not known. In
 * an expression, a, b and c or x, y and z are the work-item's operands of that same type. */
bool known_value(const char *expression, weft_type type, const uint8_t *operands, size_t item,
                 void *value);

#endif
