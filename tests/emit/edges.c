/* Runs the kernels of edges.cl as plain C and on OpenCL, and compares them with the reference. */
#include "compiler/compiler.h"
#include "tests/differential/runner.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

enum { ROW = 72, MAX_NESTING = 40 };

/* Limits, zeros, infinities, NaNs and subnormals of each width. */
static const uint64_t patterns[] = {0,
                                    1,
                                    33,
                                    0x80,
                                    0x7c00,
                                    0x8000,
                                    0x3c01,
                                    0x7f800000,
                                    0x80000000,
                                    0x3f800801,
                                    0x4f000000,
                                    0x43e000004f800000,
                                    0xc3e00000cf000001,
                                    0x3ff0000002000001,
                                    0x41dfffffffe0c100,
                                    0xfff00000bf00b800,
                                    0x7fffffffffffffff,
                                    0x8000000000000000,
                                    UINT64_MAX};
enum { COUNT = COUNT_OF(patterns), ITEMS = COUNT * COUNT };

static const char *const kernels[] = {"integers", "reals",   "halves", "memory",
                                      "atomics",  "control", "chains"};

static arena memory;
static weft_context *context;

static void set_up(void)
{
    setenv("WEFT_PLUGIN_PATH", TEST_BUILD_DIR "/tests/emit/.libs", 1);
    context = create_uncached_context();
    cr_assert_not_null(context, "%s", weft_error_message());
}

static void tear_down(void)
{
    weft_context_destroy(context);
    arena_free(&memory);
}

TestSuite(edges, .init = set_up, .fini = tear_down);

static test_case make_case(const char *kernel)
{
    test_case test = {.source = arena_format(&memory,
                                             "#define COUNT %d\n#define ROW %d\n#include \"%s\"\n",
                                             COUNT, ROW, TEST_SOURCE_DIR "/tests/emit/edges.cl"),
                      .kernel = kernel,
                      .range = weft_range_1d(ITEMS),
                      .optimizations = WEFT_OPT_DEFAULT};
    test_argument in = {"in", WEFT_ARG_BUFFER, WEFT_TYPE_ULONG, 8, COUNT, .data = patterns};
    test_argument out = {
        "out", WEFT_ARG_BUFFER,     WEFT_TYPE_ULONG,
        8,     (size_t)ITEMS * ROW, .data = ARENA_ARRAY(&memory, uint64_t, (size_t)ITEMS * ROW)};
    LIST_PUSH(&memory, &test.arguments, in);
    LIST_PUSH(&memory, &test.arguments, out);
    return test;
}

static void compare_all(const char *device)
{
    for (size_t i = 0; i < COUNT_OF(kernels); i++) {
        test_case test = make_case(kernels[i]);
        const char *detail = NULL;
        verdict result = judge_case(&memory, context, device, &test, &detail);
        cr_expect_eq(result, VERDICT_SAME, "%s: %s", kernels[i], detail);
    }
}

Test(edges, plain_c_is_exact_and_defined)
{
    setenv("WEFT_TEST_CC",
           "cc -O1 -fsanitize=undefined,float-cast-overflow -fsanitize-undefined-trap-on-error", 1);
    compare_all("plain-c");
}

Test(edges, plain_c_survives_an_eager_optimiser)
{
    setenv("WEFT_TEST_CC", "cc -O2 -march=native -ffp-contract=fast -pedantic-errors", 1);
    compare_all("plain-c");
}

/* Only a CPU is sure to have doubles, subnormals and exact division. */
Test(edges, opencl_is_exact)
{
    const weft_device *device = NULL;
    if (weft_context_find_device(context, "opencl", &device) != WEFT_OK || !device->is_software)
        cr_skip_test("the first OpenCL device is not a CPU, or there is none");
    compare_all("opencl");
}

static const char *translate(const test_case *test, const char *target)
{
    weft_program *program = NULL;
    const weft_kernel *kernel = NULL;
    char *source = NULL;
    cr_assert(weft_program_create(context, test->source, NULL, &program) == WEFT_OK &&
                  weft_program_find_kernel(program, test->kernel, &kernel) == WEFT_OK &&
                  weft_kernel_emit(kernel, target, NULL, &source) == WEFT_OK,
              "%s", weft_error_message());
    const char *copy = arena_format(&memory, "%s", source);
    weft_text_destroy(source);
    return copy;
}

/* The translation is OpenCL C itself, so the reference can stand for a device that has half. */
Test(edges, native_half_is_exact)
{
    test_case original = make_case("halves"), translated = make_case(NULL);
    translated.source = translate(&original, "opencl");
    cr_expect_not_null(strstr(translated.source, "    half v"));
    translated.range.global[0] = original.range.global[0] = translated.range.local[0] = 256;
    test_argument constants = {"arguments",
                               WEFT_ARG_VALUE,
                               WEFT_TYPE_BYTES,
                               sizeof(compiler_constants),
                               1,
                               .data = ARENA_NEW(&memory, compiler_constants)};
    LIST_PUSH(&memory, &translated.arguments, constants);
    run_result expected = run_case(&memory, context, "reference", WEFT_OPT_NONE, &original);
    run_result actual = run_case(&memory, context, "reference", WEFT_OPT_NONE, &translated);
    cr_assert_null(expected.error, "%s", expected.error);
    cr_assert_null(actual.error, "%s", actual.error);
    const char *difference = first_difference(&memory, &original, expected, actual);
    cr_expect_null(difference, "%s", difference);
}

Test(edges, long_chains_do_not_nest_deeply)
{
    static const char *const targets[] = {"opencl", "cuda", "c", "glsl", "hlsl"};
    test_case test = make_case("chains");
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        int depth = 0, deepest = 0;
        for (const char *c = translate(&test, targets[i]); *c; c++) {
            depth += (*c == '{' || *c == '(') - (*c == '}' || *c == ')');
            deepest = depth > deepest ? depth : deepest;
        }
        cr_expect_leq(deepest, MAX_NESTING, "%s nests %d deep", targets[i], deepest);
    }
}
