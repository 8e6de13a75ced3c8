/* What the checks of ranges share with those of limits. */
#ifndef API_CONFORM_RANGES_H
#define API_CONFORM_RANGES_H

#include "api/conform/check.h"

/* Runs one of the visiting kernels of ranges.cl, and fails unless each work-item ran once. */
void ranges_expect_visits(check *self, const weft_kernel *kernel, weft_range range);

#endif
