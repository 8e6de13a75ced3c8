/* Programs, their kernels, and their builds for devices with fewer features. */
#include "tests/core/fixture.h"

#include <fenv.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

CORE_SUITE(program);

static weft_status run_once(const char *device, weft_program *program, const char *name,
                            int *result)
{
    const weft_kernel *kernel = NULL;
    weft_buffer *out = make_buffer(16);
    OK(weft_program_find_kernel(program, name, &kernel));
    weft_status status =
        weft_queue_launch(make_queue(device), kernel, RANGE(1), ARGS(weft_arg_buffer(out)), NULL);
    *result = read_int(out, 0);
    return status;
}

static int result_of(const char *device, weft_program *program)
{
    int result = 0;
    OK(run_once(device, program, NULL, &result));
    return result;
}

Test(program, kernels_are_described_in_source_order)
{
    weft_program *program = make_program(
        "kernel void zeta(global const float4 *in, global double *out, local int *t, short3 s)"
        "{ local int a[5]; a[s.x] = t[0]; *out = in->x + a[0]; }\n"
        "kernel __attribute__((reqd_work_group_size(8, 2, 1))) void alpha(void) {}");
    const weft_kernel *const *kernels = NULL;
    size_t count = 0;
    OK(weft_program_kernels(program, &kernels, &count));
    cr_assert(count == 2 && kernels[0]->parameter_count == 4 && kernels[1]->required_local[1] == 2);
    cr_assert_str_eq(kernels[0]->name, "zeta");
    cr_assert_str_empty(kernels[0]->refusal);
    cr_assert_eq(kernels[0]->features, WEFT_FEATURE_DOUBLE_PRECISION);
    cr_assert_eq(kernels[0]->local_memory_bytes, 20);
    const weft_parameter *const *each = kernels[0]->parameters;
    cr_assert_str_eq(each[0]->name, "in");
    cr_assert(each[0]->lanes == 4 && each[0]->access == WEFT_ACCESS_READ);
    cr_assert(each[1]->type == WEFT_TYPE_DOUBLE && each[1]->access == WEFT_ACCESS_WRITE);
    cr_assert(each[2]->kind == WEFT_ARG_LOCAL && each[3]->bytes == 8);
    cr_assert_str_empty(weft_program_warnings(program));

    const weft_kernel *found = NULL;
    OK(weft_program_find_kernel(program, "alpha", &found));
    cr_assert_eq(found, kernels[1]);
    FAILS(weft_program_find_kernel(program, "beta", &found), WEFT_ERROR_NOT_FOUND,
          "no kernel 'beta'; its kernels are zeta, alpha");
    FAILS(weft_program_find_kernel(program, NULL, &found), WEFT_ERROR_NOT_FOUND, "zeta, alpha");
    FAILS(weft_program_find_kernel(make_program(""), NULL, &found), WEFT_ERROR_NOT_FOUND,
          "has no kernel");
}

Test(program, errors_name_their_place)
{
    weft_program *program = make_program("#warning take care\n");
    CONTAINS(weft_program_warnings(program), "take care");
    write_text("bad.cl", "kernel void k(void)\n{ oops; }\n");
    FAILS(weft_program_load(context, scratch("bad.cl"), NULL, &program), WEFT_ERROR_COMPILE,
          "bad.cl:2:3: error");
    CONTAINS(weft_error_message(), "{ oops; }\n");
    CONTAINS(weft_error_message(), "^");
    cr_assert_null(program);
    weft_program_options options = {.size = sizeof options, .name = "mine"};
    FAILS(weft_program_create(context, "?", &options, &program), WEFT_ERROR_COMPILE, "mine:1:1");
    options.optimizations = "fast";
    FAILS(weft_program_create(context, "", &options, &program), WEFT_ERROR_ARGUMENT, "'fast'");
}

Test(program, an_unreadable_file_says_why)
{
    weft_program *program = NULL;
    FAILS(weft_program_load(context, scratch("none.cl"), NULL, &program), WEFT_ERROR_NOT_FOUND,
          "none.cl: No such file");
    FAILS(weft_program_load(context, scratch(""), NULL, &program), WEFT_ERROR_NOT_FOUND,
          "Is a directory");
    write_text("vast.cl", "");
    cr_assert_eq(truncate(scratch("vast.cl"), (16 << 20) + 1), 0);
    FAILS(weft_program_load(context, scratch("vast.cl"), NULL, &program), WEFT_ERROR_COMPILE,
          "16 MiB");
    write_text("main.cl", "#include \"vast.cl\"\n");
    FAILS(weft_program_load(context, scratch("main.cl"), NULL, &program), WEFT_ERROR_COMPILE,
          "16 MiB");
}

Test(program, a_later_build_sees_what_the_first_saw)
{
    gpu->target.features = 0;
    write_text("número.h", "\xEF\xBB\xBF#define BASE 10\r\n");
    write_text("main.cl", "#include \"número.h\"\n"
                          "kernel void k(global int *out) { *out = BASE + EXTRA + sizeof 0.5; }");
    char flag[] = "-DEXTRA=100";
    weft_program_options options = {.size = sizeof options, .flags = (const char *[]){flag, NULL}};
    weft_program *program = NULL;
    OK(weft_program_load(context, scratch("main.cl"), &options, &program));
    write_text("número.h", "#error changed\n");
    flag[8] = '2';
    cr_assert_eq(result_of("host", program), 118);
    cr_assert_eq(result_of("gpu", program), 114);

    write_text("número.h", "");
    options.forbids_includes = true;
    FAILS(weft_program_load(context, scratch("main.cl"), &options, &program), WEFT_ERROR_COMPILE,
          "main.cl:1");
}

Test(program, a_device_refuses_only_the_kernels_that_it_cannot_run)
{
    gpu->target.features = WEFT_FEATURE_LONG_INTEGER;
    weft_program *program = make_program("kernel void fine(global int *out) { *out = 1; }\n"
                                         "kernel void wide(global int *out)\n"
                                         "{ double d = out[1]; *out = d + 2; }\n"
                                         "kernel void picture(read_only image2d_t in) {}\n"
                                         "#ifdef cl_khr_fp64\n"
                                         "kernel void extra(global int *out) {}\n"
                                         "typedef double real;\n"
                                         "#else\n"
                                         "typedef float real;\n"
                                         "#endif\n"
                                         "kernel void either(global real *out) { *out = 0; }");
    int result = 0;
    OK(run_once("gpu", program, "fine", &result));
    OK(run_once("host", program, "wide", &result));
    cr_assert_eq(result, 2);
    FAILS(run_once("gpu", program, "wide", &result), WEFT_ERROR_UNSUPPORTED,
          "kernel 'wide' needs DoublePrecision, which gpu:0 does not have");
    CONTAINS(weft_error_message(), "<source>:3:");
    FAILS(run_once("host", program, "picture", &result), WEFT_ERROR_UNSUPPORTED, "image");
    FAILS(run_once("gpu", program, "extra", &result), WEFT_ERROR_UNSUPPORTED, "does not exist");
    FAILS(run_once("gpu", program, "either", &result), WEFT_ERROR_UNSUPPORTED, "other parameters");
}

Test(program, the_rounding_mode_of_the_caller_does_not_reach_the_compiler)
{
    const char *source = "kernel void k(global float *out)"
                         "{ float tiny = 1e-10f; out[0] = 1.0f + tiny; out[1] = 0.7f; }";
    char *nearest = NULL, *upward = NULL;
    OK(weft_kernel_emit(make_kernel(source), "ir", NULL, &nearest));
    fesetround(FE_UPWARD);
    OK(weft_kernel_emit(make_kernel(source), "ir", NULL, &upward));
    cr_assert_eq(fegetround(), FE_UPWARD);
    cr_assert_str_eq(nearest, upward);
    weft_text_destroy(nearest);
    weft_text_destroy(upward);
}

Test(program, a_kernel_is_emitted_for_a_target_or_a_device)
{
    const weft_kernel *kernel = make_kernel("kernel void k(global int *x, local int *t)"
                                            "{ t[get_local_id(0)] = 1; x[0] = t[0] + 12345; }");
    char *generic = NULL, *specific = NULL;
    OK(weft_kernel_emit(kernel, "ir", NULL, &generic));
    cr_assert_eq(gpu->opens, 0);
    OK(weft_kernel_emit(kernel, NULL, "gpu", &specific));
    CONTAINS(generic, "12345");
    CONTAINS(specific, "12345");
    cr_assert_str_neq(generic, specific);
    weft_text_destroy(generic);
    weft_text_destroy(specific);
    FAILS(weft_kernel_emit(kernel, "ada", NULL, &generic), WEFT_ERROR_NOT_FOUND, "targets are: ir");
    FAILS(weft_kernel_emit(kernel, NULL, "ada", &generic), WEFT_ERROR_NOT_FOUND, "devices are");
    FAILS(weft_kernel_emit(kernel, "ir", "gpu", &generic), WEFT_ERROR_ARGUMENT, "either");
    FAILS(weft_kernel_emit(kernel, NULL, NULL, &generic), WEFT_ERROR_ARGUMENT, "either");
    cr_assert_null(generic);
}

Test(program, a_macro_of_several_lines_leaves_only_its_meaning_in_each_language)
{
    static const char *const targets[] = {"opencl", "cuda", "hip", "glsl", "hlsl", "msl", "c"};
    const weft_kernel *kernel = make_kernel("#define LEAKED(place, by) \\\n"
                                            "    do { /* LEAKED \\\n */ \\\n"
                                            "        place += by * 617; \\\r\n"
                                            "    } while (0)\n"
                                            "kernel void k(global int *x) { LEAKED(*x,\n 2); }");
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        char *text = NULL;
        OK(weft_kernel_emit(kernel, targets[i], NULL, &text));
        cr_assert(strstr(text, "1234") && !strstr(text, "LEAKED") && !strstr(text, "617"), "%s",
                  text);
        weft_text_destroy(text);
    }
}
