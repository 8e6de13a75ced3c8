#include "tests/features/fixture.h"

#include <stdlib.h>
#include <string.h>

weft_queue *queue;
weft_program *program;
char *printed;
size_t printed_bytes, printed_pieces;

static void keep_printed(void *user, const char *text, size_t bytes)
{
    static char room[8 << 20];
    (void)user;
    if (printed_bytes + bytes >= sizeof room)
        abort();
    printed = room;
    memcpy(room + printed_bytes, text, bytes);
    printed_bytes += bytes;
    room[printed_bytes] = '\0';
    printed_pieces++;
}

void forget_printed(void)
{
    printed = "";
    printed_bytes = printed_pieces = 0;
}

void start_optimized(const char *device, const char *limits, const char *file,
                     const char *optimizations)
{
#ifndef HAVE_CODE_GENERATOR
    if (strcmp(device, "cpu") == 0)
        cr_skip_test("built without LLVM");
#endif
    end_context();
    forget_printed();
    setenv("WEFT_LIMITS", limits, 1);
    weft_context_options options = {.size = sizeof options, .print = keep_printed};
    OK(weft_context_create(&options, &context));
    bool is_optional = strcmp(device, "opencl") == 0 || strcmp(device, "vulkan") == 0;
    const weft_device *found = NULL;
    if (is_optional && weft_context_find_device(context, device, &found) != WEFT_OK)
        cr_skip_test("%s", weft_error_message());
    queue = make_queue(device);
    char path[1024];
    (void)snprintf(path, sizeof path, TEST_SOURCE_DIR "/tests/features/%s", file);
    weft_program_options how = {.size = sizeof how, .name = file, .optimizations = optimizations};
    OK(weft_program_load(context, path, &how, &program));
    cr_assert_str_empty(weft_program_warnings(program), "%s", weft_program_warnings(program));
}

void start(const char *device, const char *limits, const char *file)
{
    start_optimized(device, limits, file, NULL);
}

const weft_kernel *find(const char *name)
{
    const weft_kernel *kernel = NULL;
    OK(weft_program_find_kernel(program, name, &kernel));
    return kernel;
}

weft_status run(const char *name, weft_range range, const weft_arg *args, size_t count)
{
    weft_status status = weft_queue_launch(queue, find(name), &range, args, count, NULL);
    return status == WEFT_OK ? weft_queue_finish(queue) : status;
}

weft_range grouped(uint64_t items, uint32_t group_items)
{
    weft_range range = weft_range_1d(items);
    range.local[0] = group_items;
    return range;
}

void expect_values(weft_buffer *buffer, const int *expected, size_t count)
{
    const int *values = NULL;
    OK(weft_buffer_map(buffer, WEFT_ACCESS_READ, (void **)&values));
    cr_assert_eq(weft_buffer_size(buffer), count * sizeof *values);
    for (size_t i = 0; i < count; i++)
        if (values[i] != expected[i])
            cr_assert_fail("element %zu is %d, not %d", i, values[i], expected[i]);
    OK(weft_buffer_unmap(buffer));
}
