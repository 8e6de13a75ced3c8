/* The program around a sample that is only statements. Samples print an error and go on, so it also
 * fails if any call has failed. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <weft/weft.h>

weft_context *context;
weft_queue *queue;

void sample(void);

/* A buffer of the floats 0, 1, 2 and so on. */
weft_buffer *counting(size_t count)
{
    weft_buffer *buffer;
    assert(!weft_buffer_create(context, count * sizeof(float), &buffer));
    for (size_t index = 0; index < count; index++)
        assert(!weft_buffer_write(buffer, index * sizeof(float), &(float){index}, sizeof(float)));
    return buffer;
}

float float_at(weft_buffer *buffer, size_t index)
{
    float value;
    assert(!weft_buffer_read(buffer, index * sizeof value, &value, sizeof value));
    return value;
}

const weft_kernel *kernel_in(const char *path, const char *name)
{
    weft_program *program;
    const weft_kernel *kernel;
    assert(!weft_program_load(context, path, NULL, &program));
    assert(!weft_program_find_kernel(program, name, &kernel));
    return kernel;
}

int main(void)
{
    assert(!weft_context_create(NULL, &context) && !weft_queue_create(context, "cpu", &queue));
    sample();
    bool has_failed = *weft_error_message();
    weft_context_destroy(context);
    return has_failed;
}
