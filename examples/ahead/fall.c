/* Drops particles with a kernel that `weft compile` has built into the program. The Makefile,
 * CMakeLists.txt and meson.build beside this file each build it. */
#include "kernels.h"

#include <stdio.h>

enum { COUNT = 1000 };
static kernels_particle particles[COUNT];

int main(void)
{
    for (int i = 0; i < COUNT; i++)
        particles[i].height = (float)(i + 1);

    weft_context *context;
    weft_queue *queue;
    kernels_program program;
    kernels_particle_buffer buffer;
    weft_range range = weft_range_1d(COUNT);
    bool failed = weft_context_create(NULL, &context) || weft_queue_create(context, NULL, &queue) ||
                  kernels_load(context, &program) ||
                  kernels_particle_buffer_wrap(context, particles, COUNT, &buffer) ||
                  kernels_launch_fall(program, queue, &range, buffer, 2.0F, NULL) ||
                  weft_queue_finish(queue);
    if (failed)
        (void)fprintf(stderr, "%s\n", weft_error_message());
    weft_context_destroy(context); /* Leaves the results in the wrapped array. */

    if (!failed)
        printf("After 2 s the highest is at %g m\n", particles[COUNT - 1].height);
    return failed;
}
