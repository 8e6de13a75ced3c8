/* What the front end says about kernels, the IR that it writes, and how it lays types out. */
#include "tests/front/compile.h"
#include "tests/front/files.h"

#include <string.h>

TestSuite(kernels, .fini = release_memory);

static void compare_ir(const char *path)
{
    const char *expected_path = arena_format(&memory, "%.*s.ir", (int)strlen(path) - 3, path);
    const char *actual = ir_print(must_compile(read_file(path))->module, &memory);
    cr_expect_eq(strcmp(actual, read_file(expected_path)), 0, "%s gives:\n%s", path, actual);
}

Test(kernels, each_file_gives_its_ir)
{
    for_each_file(FRONT_TESTS "ir/*.cl", compare_ir);
}

Test(kernels, parameters)
{
    const front_kernel *kernel =
        must_compile("typedef struct { char a; double b; } pair;\n"
                     "kernel __attribute__((reqd_work_group_size(8, 2 * 2, 1))) void k(\n"
                     "const global float3 *restrict a, local void *b, uchar2 c, pair d,\n"
                     "constant half e[]) {}")
            ->kernels;
    static const weft_parameter expected[] = {
        {0, "a", "global const float3 *", WEFT_ARG_BUFFER, WEFT_TYPE_FLOAT, 3, 16, 16, .access = 0},
        {0, "b", "local void *", WEFT_ARG_LOCAL, WEFT_TYPE_BYTES, 1, 1, 1, .access = 0},
        {0, "c", "uchar2", WEFT_ARG_VALUE, WEFT_TYPE_UCHAR, 2, 2, 2, .access = 0},
        {0, "d", "pair", WEFT_ARG_VALUE, WEFT_TYPE_BYTES, 1, 16, 8, .access = 0},
        {0, "e", "constant half *", WEFT_ARG_BUFFER, WEFT_TYPE_HALF, 1, 2, 2, .access = 0},
    };
    cr_assert_eq(kernel->parameter_count, COUNT_OF(expected));
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        const weft_parameter *a = &kernel->parameters[i], *b = &expected[i];
        cr_expect_str_eq(a->name, b->name);
        cr_expect_str_eq(a->type_name, b->type_name);
        cr_expect(a->kind == b->kind && a->type == b->type && a->lanes == b->lanes &&
                      a->bytes == b->bytes && a->alignment == b->alignment,
                  "%s", b->name);
    }
    cr_expect_arr_eq(kernel->required_local, ((uint32_t[]){8, 4, 1}), 3 * sizeof(uint32_t));
    cr_expect_eq(kernel->function->body->parameters.count, 6);
}

static const char *with_body(const char *body)
{
    return arena_format(&memory,
                        "float wide(float x) { return x * 0.1; }\n"
                        "kernel void k(global float *f, global half *h, global long *l) { %s; }",
                        body);
}

Test(kernels, features)
{
    static const struct {
        const char *body;
        weft_features features;
    } cases[] = {
        {"size_t i = min(get_global_id(0) * 2, 9); f[i] = &f[i] - f + sizeof *l", 0},
        {"*f = 0.5; f[1] = sin(*f) + mul_hi((int)*f, 3) + (uchar)*f", 0},
        {"vstore_half(vload_half(0, h), 1, h)", 0},
        {"*f = wide(*f)", WEFT_FEATURE_DOUBLE_PRECISION},
        {"struct { int n; double d[40]; } a = {1}", WEFT_FEATURE_DOUBLE_PRECISION},
        {"global struct { double2 d; } *s = (global void *)f; s[1] = *s",
         WEFT_FEATURE_DOUBLE_PRECISION},
        {"global struct { double d; int n; } *s = (global void *)f; s[1].n = s->n", 0},
        {"*l = 0", WEFT_FEATURE_LONG_INTEGER},
        {"*f = *h", WEFT_FEATURE_FLOAT16},
        {"*f = (bfloat16)*f", WEFT_FEATURE_BFLOAT16},
        {"*f = (char)*f", WEFT_FEATURE_SIGNED_BYTE},
        {"*f = dot4((uchar4)*f, (uchar4)2, 0)", WEFT_FEATURE_SIGNED_BYTE},
        {"atomic_add(f, 1)", WEFT_FEATURE_ATOMIC_OPERATIONS},
        {"*h = *f + 1; h[1] += *h", WEFT_FEATURE_FLOAT16},
        {"*f += *h * h[1]", WEFT_FEATURE_FLOAT16 | WEFT_FEATURE_MIXED_PRECISION},
        {"float x = (bfloat16)*f; *f = fma(x, x, *f)",
         WEFT_FEATURE_BFLOAT16 | WEFT_FEATURE_MIXED_PRECISION},
        {"*f = dot(vload_half4(0, h), 1)", WEFT_FEATURE_MIXED_PRECISION},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cr_expect_eq(must_compile(with_body(cases[i].body))->kernels->features, cases[i].features,
                     "%s", cases[i].body);
    ir_location first =
        must_compile(with_body("wide(1)"))
            ->kernels->feature_locations[__builtin_ctz(WEFT_FEATURE_DOUBLE_PRECISION)];
    cr_expect(first.line == 1 && first.column == 30);
}

Test(kernels, constants_are_floats_without_double)
{
    const char *source = with_body("_Static_assert(sizeof 0.5 == 4); *f = wide(*f)");
    compiled *jobs[] = {compile_for(source, 0, NULL),
                        compile_for(source, UINT64_MAX, "-cl-single-precision-constant")};
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        cr_assert_null(jobs[i]->error, "%s", jobs[i]->error);
        cr_expect_eq(jobs[i]->result.kernels->features, 0);
    }
}

Test(kernels, images_refuse_only_their_kernels)
{
    const front_result *result =
        must_compile("constant sampler_t s = CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;\n"
                     "kernel void a(read_only image2d_t in) { read_imagef(in, s, (int2)0); }\n"
                     "void helper(int n) { again: for (;;) { int inner; use(s); } }\n"
                     "kernel void b(void) { helper(1); }\n"
                     "kernel void c(void) { sampler_t mine = 0; }\n"
                     "kernel void d(global int *s) { int inner = 1; again: *s = inner; }\n");
    static const char *const refusals[] = {"k.cl:2:35: error: kernel 'a' uses images or samplers",
                                           "k.cl:3:55: error: kernel 'b' uses images or samplers",
                                           "k.cl:5:23: error: kernel 'c' uses images or samplers"};
    cr_assert_eq(result->kernel_count, 4);
    for (size_t i = 0; i < COUNT_OF(refusals); i++) {
        cr_expect_null(result->kernels[i].function);
        cr_expect_not_null(strstr(result->kernels[i].refusal, refusals[i]), "%s",
                           result->kernels[i].refusal);
    }
    cr_expect(result->kernels[3].function && !result->kernels[3].refusal);
}

/* The host's names for OpenCL's types, so that both compilers can read the same declarations. */
typedef float float3 __attribute__((vector_size(16)));
typedef short short2 __attribute__((vector_size(4)));
typedef double double16 __attribute__((vector_size(128), aligned(128)));

static void compare_layout(const char *declaration, size_t bytes, size_t alignment, size_t offset)
{
    compiled *job = compile(arena_format(&memory,
                                         "%s;\n_Static_assert(sizeof(T) == %zu);\n"
                                         "_Static_assert(_Alignof(T) == %zu);\n"
                                         "_Static_assert((size_t)&((T *)0)->z == %zu);",
                                         declaration, bytes, alignment, offset));
    cr_expect_null(job->error, "%s\n%s", declaration, job->error);
}

#define COMPARE_LAYOUT(...)                                                                        \
    {                                                                                              \
        __VA_ARGS__;                                                                               \
        compare_layout(#__VA_ARGS__, sizeof(T), __alignof__(T), offsetof(T, z));                   \
    }

Test(kernels, layouts_match_the_host_compiler)
{
    /* NOLINTBEGIN(clang-analyzer-optin.performance.Padding) */
    /* clang-format off */
    COMPARE_LAYOUT(typedef struct { char a; double b; short z; } T)
    COMPARE_LAYOUT(typedef struct { bool a; short2 b; float3 c; char z; } T)
    COMPARE_LAYOUT(typedef struct { char a; double16 z; } T)
    COMPARE_LAYOUT(typedef struct { char a[3]; struct { short b; char c; } d[3]; char *z; } T)
    COMPARE_LAYOUT(typedef union { char a[9]; int z; } T)
    COMPARE_LAYOUT(typedef struct { char a; union { double b; struct { char c; int z; }; }; } T)
    COMPARE_LAYOUT(typedef struct { char a; int z[]; } T)
    COMPARE_LAYOUT(typedef struct __attribute__((packed)) { char a; float3 b; int z; } T)
    COMPARE_LAYOUT(typedef struct { char a; int z; } __attribute__((packed, aligned(2))) T)
    COMPARE_LAYOUT(typedef struct { short a; int b __attribute__((packed)); char z; } T)
    COMPARE_LAYOUT(typedef struct { char a; char z __attribute__((aligned(32))); } T)
    COMPARE_LAYOUT(typedef struct { char a; double z __attribute__((aligned(2))); } T)
    COMPARE_LAYOUT(typedef struct __attribute__((packed)) { char a; int z __attribute__((aligned(2))); } T)
    COMPARE_LAYOUT(typedef struct { char z[3]; } T __attribute__((aligned(8))))
    COMPARE_LAYOUT(typedef int loose __attribute__((aligned(1))); typedef struct { char a; loose z; } T)
    COMPARE_LAYOUT(typedef struct { enum __attribute__((packed)) { A = 200 } a; char z; } T)
    /* clang-format on */
    /* NOLINTEND(clang-analyzer-optin.performance.Padding) */
}
