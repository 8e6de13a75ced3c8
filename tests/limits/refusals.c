/* Sources past the limits are refused by name, and ones that only seem to explode are compiled.
 * `make bench-limits` times these, and the costly ones too. */
#include "tests/limits/shapes.h"

#include <criterion/criterion.h>

#include <stdlib.h>
#include <string.h>

static weft_context *context;

static void create_context(void)
{
    weft_context_options options = {.size = sizeof options, .cache_dir = ""};
    cr_assert_eq(weft_context_create(&options, &context), WEFT_OK);
}

static void destroy_context(void)
{
    weft_context_destroy(context);
}

TestSuite(limits, .init = create_context, .fini = destroy_context);

Test(limits, what_is_past_them_is_refused)
{
    for (const shape *each = refused_shapes; each->name; each++) {
        if (each->is_costly)
            continue;
        char *source = shape_source(each, each->count);
        weft_status status = shape_compile(context, source, "reference:0");
        if (each->refusal)
            cr_expect(status != WEFT_OK && status != WEFT_ERROR_INTERNAL &&
                          strstr(weft_error_message(), each->refusal),
                      "%s: %.200s", each->name, status ? weft_error_message() : "it compiles");
        else
            cr_expect_eq(status, WEFT_OK, "%s: %.200s", each->name, weft_error_message());
        free(source);
    }
}

static char *translate(const shape *wanted, size_t count)
{
    char *source = shape_source(wanted, count), *text = NULL;
    weft_program *program = NULL;
    const weft_kernel *kernel = NULL;
    cr_assert(weft_program_create(context, source, NULL, &program) == WEFT_OK &&
                  weft_program_find_kernel(program, "k", &kernel) == WEFT_OK &&
                  weft_kernel_emit(kernel, "ir", NULL, &text) == WEFT_OK,
              "%s: %.200s", wanted->name, weft_error_message());
    weft_program_destroy(program);
    free(source);
    return text;
}

/* Each operation has a line. */
static size_t count_in_translation(const shape *wanted, size_t count, const char *part)
{
    char *text = translate(wanted, count);
    size_t found = 0;
    for (const char *next = text; *next; next++)
        found += *next == *part && strncmp(next, part, strlen(part)) == 0;
    weft_text_destroy(text);
    return found;
}

Test(limits, ten_times_the_source_gives_a_device_at_most_fifteen_times_the_code)
{
    for (const shape *each = growing_shapes; each->name; each++) {
        size_t small = count_in_translation(each, 12, "\n");
        size_t large = count_in_translation(each, 120, "\n");
        cr_expect_leq(large, 15 * small, "%s: %zu, then %zu", each->name, small, large);
    }
}

Test(limits, inlining_does_not_make_one_huge_function)
{
    const shape *helpers = growing_shapes;
    while (strcmp(helpers->name, "helpers with gotos") != 0)
        helpers++;
    cr_expect_eq(count_in_translation(helpers, 30, "call @"), 0);
    cr_expect_gt(count_in_translation(helpers, 300, "call @"), 50);
}

#ifdef HAVE_CODE_GENERATOR
/* Runs a kernel of one buffer, and gives what the launch says of itself. */
static const char *run_on_cpu(const char *pattern, size_t count, size_t items, int *results,
                              size_t bytes)
{
    char *source = shape_source(&(shape){.pattern = pattern}, count);
    weft_range range = weft_range_1d(items);
    weft_program *program;
    const weft_kernel *kernel;
    weft_queue *queue;
    weft_buffer *buffer;
    weft_launch *launch;
    const weft_launch_info *info = NULL;
    cr_assert(weft_program_create(context, source, NULL, &program) == WEFT_OK &&
                  weft_program_find_kernel(program, "k", &kernel) == WEFT_OK &&
                  weft_queue_create(context, "cpu", &queue) == WEFT_OK &&
                  weft_buffer_create(context, bytes, &buffer) == WEFT_OK &&
                  weft_launch_create(queue, kernel, &range, (weft_arg[]){weft_arg_buffer(buffer)},
                                     1, &launch) == WEFT_OK &&
                  weft_launch_run(launch) == WEFT_OK &&
                  weft_buffer_read(buffer, 0, results, bytes) == WEFT_OK &&
                  weft_launch_describe(launch, &info) == WEFT_OK,
              "%s", weft_error_message());
    free(source);
    return info->explanation;
}

Test(limits, a_huge_kernel_is_right_on_cpu_and_says_that_it_is_slower)
{
    enum { ITEMS = 70, STORES = 1600, STRIDE = 2048 };
    static int results[ITEMS][STRIDE];
    const char *explanation = run_on_cpu("kernel void k(global int *p) { int i = get_global_id(0);"
                                         "`p[i * 2048 + @] = i + @;`}",
                                         STORES, ITEMS, *results, sizeof results);
    cr_expect(strstr(explanation, "too large for LLVM"), "%s", explanation);
    size_t wrong = 0;
    for (int item = 0; item < ITEMS; item++)
        for (int place = 0; place < STRIDE; place++)
            wrong += results[item][place] != (place < STORES ? item + place : 0);
    cr_expect_eq(wrong, 0);
}

Test(limits, long_blocks_and_chains_of_loops_are_right_on_cpu)
{
    enum { ITEMS = 70, STEPS = 300, LOOPS = 20 };
    int results[ITEMS];
    run_on_cpu("kernel void k(global uint *p) { uint i = get_global_id(0), x = i;"
               "`x = (x ^ x >> 3) * 5 + @;` p[i] = x; }",
               STEPS, ITEMS, results, sizeof results);
    for (unsigned item = 0; item < ITEMS; item++) {
        unsigned value = item;
        for (unsigned step = 0; step < STEPS; step++)
            value = (value ^ value >> 3) * 5 + step;
        cr_expect_eq((unsigned)results[item], value);
    }
    run_on_cpu("kernel void k(global uint *p) { uint i = get_global_id(0), x = i;"
               "`for (uint j = 0; j < (i + @) % 5; j++) x = x * 3 + j;` p[i] = x; }",
               LOOPS, ITEMS, results, sizeof results);
    for (unsigned item = 0; item < ITEMS; item++) {
        unsigned value = item;
        for (unsigned loop = 0; loop < LOOPS; loop++)
            for (unsigned trip = 0; trip < (item + loop) % 5; trip++)
                value = value * 3 + trip;
        cr_expect_eq((unsigned)results[item], value);
    }
}

Test(limits, a_long_chain_of_masks_is_right_on_cpu)
{
    enum { ITEMS = 70, ARMS = 40 };
    int results[ITEMS];
    run_on_cpu("kernel void k(global int *p) { int i = get_global_id(0);"
               "`if (i * 7 % 50 == @) p[i] += $ * i; else `p[i] = -1; }",
               ARMS, ITEMS, results, sizeof results);
    for (int item = 0; item < ITEMS; item++)
        cr_expect_eq(results[item], item * 7 % 50 < ARMS ? (item * 7 % 50 + 1) * item : -1);
}
#endif
