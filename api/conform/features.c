/* Probes of the flags that take more than one kernel. The rest are in kernels/features.cl. */
#include "api/conform/compare.h"
#include "api/conform/region.h"

static void tensor_cores(check *self)
{
    check_needs(self, WEFT_FEATURE_TENSOR_CORES);
    check_fail(self, "the device claims TensorCores, which promises the library's gemm on matrix "
                     "units, and this version of Weft has no gemm");
}

const suite_entry feature_checks[] = {
    {"features/TensorCores", tensor_cores},
    {"", NULL},
};
