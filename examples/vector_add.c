/* Adds two vectors on the best device, and checks the result. */
#include <weft/weft.h>

#include <stdio.h>

enum { N = 10000 };
static float a[N], b[N], sum[N];
static const char source[] = "kernel void add(global float *a, global float *b, global float *sum)"
                             "{ size_t i = get_global_id(0); sum[i] = a[i] + b[i]; }";

int main(void)
{
    for (int i = 0; i < N; i++)
        a[i] = (float)i, b[i] = 2.0F * (float)i;

    weft_context *context;
    weft_queue *queue;
    weft_program *program;
    const weft_kernel *add;
    weft_buffer *x, *y, *z;
    weft_range range = weft_range_1d(N);
    bool failed =
        weft_context_create(NULL, &context) || weft_queue_create(context, NULL, &queue) ||
        weft_program_create(context, source, NULL, &program) ||
        weft_program_find_kernel(program, "add", &add) ||
        weft_buffer_wrap(context, a, sizeof a, &x) || weft_buffer_wrap(context, b, sizeof b, &y) ||
        weft_buffer_create(context, sizeof sum, &z) ||
        weft_queue_launch(queue, add, &range,
                          (weft_arg[]){weft_arg_buffer(x), weft_arg_buffer(y), weft_arg_buffer(z)},
                          3, NULL) ||
        weft_buffer_read(z, 0, sum, sizeof sum);
    if (failed)
        (void)fprintf(stderr, "%s\n", weft_error_message());
    weft_context_destroy(context); /* Frees all that was made from it. */

    int right = 0;
    for (int i = 0; i < N && !failed; i++)
        right += sum[i] == a[i] + b[i];
    printf("%d sums are right\n", right);
    return right != N;
}
