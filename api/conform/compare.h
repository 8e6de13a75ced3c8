/* Checks that are kernels: each records results, as kernels/results.h describes. */
#ifndef API_CONFORM_COMPARE_H
#define API_CONFORM_COMPARE_H

#include "api/conform/check.h"

/* Runs the kernel that the check is named for ("FILE/KERNEL") and judges its results. */
void compare_named_kernel(check *self);

/* Returns false if the device has all that a kernel needs. Otherwise the launch must be refused
 * with the name of a flag that the device lacks. */
bool compare_is_refused(check *self, const weft_kernel *kernel, weft_range range, arg_list args);

#endif
