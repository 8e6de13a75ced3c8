#include "harness.h"

#include <weft/weft.h>

#include <criterion/criterion.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(call) cr_assert_eq(call, WEFT_OK, "%s", weft_error_message())

static weft_context *context;
static weft_queue *queue;

uint64_t random_bits(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    uint64_t mixed = (*state ^ *state >> 32) * 0xd6e8feb86659fd93U;
    return mixed ^ mixed >> 32;
}

static void *allocate(size_t count, size_t bytes)
{
    void *memory = calloc(count, bytes);
    cr_assert_not_null(memory);
    return memory;
}

columns columns_create(const char *type, size_t type_bytes, size_t count)
{
    return (columns){.type = type,
                     .type_bytes = type_bytes,
                     .count = count,
                     .x = allocate(count, type_bytes),
                     .y = allocate(count, type_bytes),
                     .z = allocate(count, type_bytes),
                     .n = allocate(count, sizeof(int32_t)),
                     .result = allocate(count, type_bytes)};
}

void columns_destroy(columns *data)
{
    free(data->x);
    free(data->y);
    free(data->z);
    free(data->n);
    free(data->result);
}

void device_open(const char *selector)
{
#ifndef HAVE_CODE_GENERATOR
    if (strcmp(selector, "cpu") == 0)
        cr_skip_test("this build has no code generator");
#endif
    CHECK(weft_context_create(NULL, &context));
    CHECK(weft_queue_create(context, selector, &queue));
}

void device_close(void)
{
    weft_context_destroy(context);
}

static weft_program *build(const char *expression, const char *type)
{
    char source[1024];
    int length = snprintf(
        source, sizeof source,
        "typedef %s type; typedef %s2 type2; typedef %s3 type3; typedef %s4 type4;\n"
        "kernel void evaluate(global type *xs, global type *ys, global type *zs, global int *ns,\n"
        "                     global type *results) {\n"
        "    size_t i = get_global_id(0);\n"
        "    type x = xs[i], y = ys[i], z = zs[i], other;\n"
        "    int n = ns[i], whole;\n"
        "    results[i] = (%s);\n"
        "}\n",
        type, type, type, type, expression);
    cr_assert_lt((size_t)length, sizeof source);
    weft_program *program = NULL;
    CHECK(weft_program_create(context, source, NULL, &program));
    return program;
}

void device_evaluate(const char *expression, const columns *data)
{
    weft_program *program = build(expression, data->type);
    const weft_kernel *kernel = NULL;
    CHECK(weft_program_find_kernel(program, NULL, &kernel));

    void *arrays[] = {data->x, data->y, data->z, data->n, data->result};
    weft_arg args[COUNT_OF(arrays)];
    for (size_t i = 0; i < COUNT_OF(arrays); i++) {
        size_t item_bytes = arrays[i] == data->n ? sizeof(int32_t) : data->type_bytes;
        weft_buffer *buffer = NULL;
        CHECK(weft_buffer_wrap(context, arrays[i], data->count * item_bytes, &buffer));
        args[i] = weft_arg_buffer(buffer);
    }
    weft_range range = weft_range_1d(data->count);
    CHECK(weft_queue_launch(queue, kernel, &range, args, COUNT_OF(args), NULL));
    CHECK(weft_queue_finish(queue));
    for (size_t i = 0; i < COUNT_OF(args); i++)
        weft_buffer_destroy(args[i].buffer);
    weft_program_destroy(program);
}

bool device_code_has(const char *expression, const char *type, const char *word)
{
    weft_program *program = build(expression, type);
    const weft_kernel *kernel = NULL;
    char *code = NULL;
    CHECK(weft_program_find_kernel(program, NULL, &kernel));
    CHECK(weft_kernel_emit(kernel, "ir", NULL, &code));
    bool found = strstr(code, word) != NULL;
    weft_text_destroy(code);
    weft_program_destroy(program);
    return found;
}
