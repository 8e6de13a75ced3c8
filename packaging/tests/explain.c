/* Prints how the kernel of examples/ahead would run, with the default selector. */
#include "kernels.h"

#include <stdio.h>

enum { COUNT = 1000 };

int main(void)
{
    weft_context *context;
    weft_queue *queue;
    kernels_program program;
    kernels_particle_buffer particles;
    weft_launch *launch;
    const weft_launch_info *info;
    weft_range range = weft_range_1d(COUNT);
    bool failed = weft_context_create(NULL, &context) || weft_queue_create(context, NULL, &queue) ||
                  kernels_load(context, &program) ||
                  kernels_particle_buffer_create(context, COUNT, &particles) ||
                  kernels_prepare_fall(program, queue, &range, particles, 1, &launch) ||
                  weft_launch_describe(launch, &info);
    puts(failed ? weft_error_message() : info->explanation);
    weft_context_destroy(context);
    return failed;
}
