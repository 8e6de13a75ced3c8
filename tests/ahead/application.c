/* An application of kernels.cl, as a user would write it. It checks each kernel's results on the
 * device that its argument names, and prints the log and the explanations for scripts to judge. */
#include "tests/ahead/parts/shared.h"

#define WEFT_OWN_kernels_particle struct particle
#ifndef KERNELS_HEADER
#define KERNELS_HEADER "tests/ahead/version1/header.inc"
#endif
#include KERNELS_HEADER

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COUNT = 1024, PRIME = 1009, GROUP = 64 };

typedef struct application {
    weft_context *context;
    weft_queue *queue;
    kernels_program program;
    char printed[64];
} application;

#define OK(call) require_ok(call, __LINE__)
#define EXPECT(truth) require(truth, #truth, __LINE__)

static void require(bool holds, const char *what, int line)
{
    if (holds)
        return;
    printf("line %d: %s\n", line, what);
    exit(1);
}

static void require_ok(weft_status status, int line)
{
    require(status == WEFT_OK, weft_error_message(), line);
}

static void print_log(void *user, weft_log_level level, const char *message)
{
    (void)user;
    if (level == WEFT_LOG_WARNING)
        printf("warning: %s\n", message);
}

static void keep_printed(void *user, const char *text, size_t bytes)
{
    application *app = user;
    (void)snprintf(app->printed, sizeof app->printed, "%.*s", (int)bytes, text);
}

static void run(const char *title, weft_launch *launch)
{
    const weft_launch_info *info = NULL;
    OK(weft_launch_run(launch));
    OK(weft_launch_describe(launch, &info));
    printf("%s: ", title);
    for (const char *next = info->explanation; *next; next++)
        putchar(*next == '\n' ? '|' : *next);
    putchar('\n');
    weft_launch_destroy(launch);
}

static weft_int_buffer count_up(const application *app)
{
    int32_t values[COUNT];
    for (int i = 0; i < COUNT; i++)
        values[i] = i;
    weft_int_buffer made;
    OK(weft_int_buffer_create(app->context, COUNT, &made));
    OK(weft_buffer_write(made.buffer, 0, values, sizeof values));
    return made;
}

static int32_t read_int(weft_int_buffer from, size_t index)
{
    int32_t value = 0;
    OK(weft_buffer_read(from.buffer, index * sizeof value, &value, sizeof value));
    return value;
}

/* Each step leaves a multiple of the index in `out`. */
static void check_saxpy(const application *app)
{
    float values[PRIME];
    for (int i = 0; i < PRIME; i++)
        values[i] = (float)i;
    weft_float_buffer x, y, out, none = {NULL};
    OK(weft_float_buffer_create(app->context, PRIME, &y));
    OK(weft_buffer_write(y.buffer, 0, values, sizeof values));
    OK(weft_float_buffer_create(app->context, PRIME, &x));
    OK(weft_float_buffer_create(app->context, PRIME, &out));
    OK(weft_buffer_write(x.buffer, 0, values, sizeof values));
    const struct {
        const char *title;
        weft_float_buffer y;
        int multiple;
    } steps[] = {{"separate", y, 3}, {"in place", out, 5}, {"null", none, 2}};
    weft_range range = weft_range_1d(PRIME);
    for (size_t step = 0; step < sizeof steps / sizeof *steps; step++) {
        weft_launch *launch = NULL;
        OK(kernels_prepare_saxpy(app->program, app->queue, &range, 2, x, steps[step].y, out,
                                 &launch));
        run(steps[step].title, launch);
        OK(weft_buffer_read(out.buffer, 0, values, sizeof values));
        for (int i = 0; i < PRIME; i++)
            EXPECT(values[i] == (float)(steps[step].multiple * i));
    }
}

static void check_aliases(const application *app)
{
    weft_int_buffer first = count_up(app), second = count_up(app);
    weft_range range = weft_range_1d(COUNT - 3);
    range.offset[0] = 3;
    OK(kernels_launch_reread(app->program, app->queue, &range, first, second, NULL));
    EXPECT(read_int(first, 2) == 2 && read_int(first, 3) == 11 && read_int(first, COUNT - 1) == 11);
    OK(kernels_launch_reread(app->program, app->queue, &range, first, first, NULL));
    EXPECT(read_int(first, 3) == 12 && read_int(first, COUNT - 1) == 12);
}

static void check_groups(const application *app, const char *title, uint32_t count, uint32_t local,
                         size_t local_bytes)
{
    weft_int_buffer in = count_up(app), sum = count_up(app);
    weft_range range = weft_range_1d(count);
    range.local[0] = local;
    weft_launch *launch = NULL;
    OK(kernels_prepare_sum_groups(app->program, app->queue, &range, in, sum,
                                  (weft_local){local_bytes}, &launch));
    run(title, launch);
    EXPECT(read_int(sum, 0) == (int32_t)(count * (count - 1) / 2));
}

static void check_structs(const application *app)
{
    struct particle all[6] = {[5] = {{1, 2, 3}, 40}};
    kernels_particle_buffer particles;
    OK(kernels_particle_buffer_wrap(app->context, all, 6, &particles));
    weft_range range = weft_range_2d(3, 2);
    OK(kernels_launch_advance(app->program, app->queue, &range, particles,
                              (struct particle){{0, 0, 4}, 2}, (weft_float4){{0, 0, 0, 0.5F}},
                              NULL));
    weft_buffer_destroy(particles.buffer);
    EXPECT(all[5].position[1] == 2 && all[5].position[2] == 5 && all[5].id == 42 && all[0].id == 2);
}

static void check_imports(const application *app)
{
    double values[5] = {[4] = -1};
    weft_double_buffer data;
    OK(weft_double_buffer_wrap(app->context, values, 5, &data));
    weft_range range = weft_range_1d(5);
    OK(kernels_launch_fuse(app->program, app->queue, &range, data, 1 + 0x1p-30, 1 - 0x1p-30, NULL));
    weft_buffer_destroy(data.buffer);
    EXPECT(values[0] == 1 && values[4] == -0x1p-60);
}

static void check_sequences(const application *app)
{
    weft_range one = weft_range_1d(1), all = weft_range_1d(COUNT);
    OK(kernels_launch_say(app->program, app->queue, &one, -3, NULL));
    OK(weft_queue_finish(app->queue));
    EXPECT(strcmp(app->printed, "some -3 0.5,-3\n") == 0);

    weft_int_buffer data = count_up(app);
    OK(kernels_launch_rotate_all(app->program, app->queue, &all, data, NULL));
    EXPECT(read_int(data, 0) == 1 && read_int(data, COUNT - 1) == 0);
    OK(kernels_launch_parent(app->program, app->queue, &one, data, (weft_int_buffer){NULL}, NULL));
    EXPECT(read_int(data, 1) == 2 && read_int(data, 2) == 7 && read_int(data, 6) == 7);
    OK(kernels_launch_parent(app->program, app->queue, &one, data, count_up(app), NULL));
    EXPECT(read_int(data, 5) == 1 && read_int(data, 6) == 7);
}

/* A second argument is a local size to try as well. */
int main(int argc, char **argv)
{
    application app = {0};
    weft_context_options options = {
        .size = sizeof options, .log = print_log, .print = keep_printed, .print_user = &app};
    OK(weft_context_create(&options, &app.context));
    OK(weft_queue_create(app.context, argc > 1 ? argv[1] : NULL, &app.queue));
    OK(kernels_load(app.context, &app.program));
    check_saxpy(&app);
    check_aliases(&app);
    check_groups(&app, "given groups", COUNT, GROUP, GROUP * sizeof(int));
    check_groups(&app, "chosen groups", 3 * GROUP, 0, 256 * sizeof(int));
    check_structs(&app);
    check_imports(&app);
    check_sequences(&app);
    if (argc > 2) {
        uint32_t local = (uint32_t)strtoul(argv[2], NULL, 10);
        check_groups(&app, "other groups", local ? 2 * local : PRIME, local, COUNT * sizeof(int));
    }
    weft_context_destroy(app.context);
    puts("all results are right");
    return 0;
}
