/* A minimal OpenCL host program, to set against `weft run`: one vector add, from source to a
 * checked result. */
#include "runtime.h"

#include <unistd.h>

int main(void)
{
    workload prepared = workload_prepare(&workloads[0]);
    runtime_start(&opencl_runtime, &prepared, "int");
    /* The driver is not charged for shutting down. */
    _exit(0);
}
