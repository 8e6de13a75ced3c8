/* What `make bench-ahead` times: a whole program that runs one kernel with the default selector,
 * and fails unless the result is right. With EMPTY, a program that does nothing. */
#ifdef EMPTY

int main(void)
{
    return 0;
}

#else

#ifndef KERNELS_HEADER
#define KERNELS_HEADER "tests/ahead/version1/header.inc"
#endif
#include KERNELS_HEADER

#include <stdio.h>

enum { COUNT = 4096 };

int main(void)
{
    static float in[COUNT], out[COUNT];
    for (int i = 0; i < COUNT; i++)
        in[i] = (float)i;
    weft_context *context = NULL;
    weft_queue *queue = NULL;
    kernels_program program;
    weft_float_buffer x, y;
    weft_range range = weft_range_1d(COUNT);
    if (weft_context_create(NULL, &context) || weft_queue_create(context, NULL, &queue) ||
        kernels_load(context, &program) || weft_float_buffer_wrap(context, in, COUNT, &x) ||
        weft_float_buffer_wrap(context, out, COUNT, &y) ||
        kernels_launch_saxpy(program, queue, &range, 2, x, x, y, NULL) ||
        weft_queue_finish(queue)) {
        (void)fprintf(stderr, "%s\n", weft_error_message());
        return 1;
    }
    weft_context_destroy(context);
    for (int i = 0; i < COUNT; i++)
        if (out[i] != (float)(3 * i))
            return 1;
    return 0;
}

#endif
