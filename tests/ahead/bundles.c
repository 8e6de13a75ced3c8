/* Bundles through the C API: what they keep of a program, and what damage does to them. */
#include <weft/weft.h>

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#define OK(call) cr_assert_eq(call, WEFT_OK, "%s", weft_error_message())
#define CONTAINS(whole, part) cr_assert(strstr(whole, part), "'%s' is not in: %s", part, whole)
#define FAILS(call, status, words)                                                                 \
    do {                                                                                           \
        cr_assert_eq(call, status, "%s", weft_error_message());                                    \
        CONTAINS(weft_error_message(), words);                                                     \
    } while (0)

/* Places in the header, as docs/ahead-of-time.md gives them. */
enum { VERSION_AT = 8, INDEX_BYTES_AT = 16, CHECKSUM_AT = 32, HEADER_BYTES = 40 };

static const char *const no_targets[] = {NULL};
#if defined(__x86_64__)
static const char *const one_target[] = {"cpu:sse4", NULL};
#else
static const char *const one_target[] = {"cpu:neon", NULL};
#endif

static weft_context *context;
static char warnings[4096];

static void keep_warning(void *user, weft_log_level level, const char *message)
{
    (void)user;
    if (level == WEFT_LOG_WARNING)
        (void)snprintf(warnings, sizeof warnings, "%s", message);
}

static void set_up(void)
{
    weft_context_options options = {.size = sizeof options, .cache_dir = "", .log = keep_warning};
    OK(weft_context_create(&options, &context));
}

static void tear_down(void)
{
    weft_context_destroy(context);
}

TestSuite(bundles, .init = set_up, .fini = tear_down, .timeout = 120);

static weft_program *build(const char *source, const char *const *flags)
{
    weft_program *program = NULL;
    weft_program_options options = {
        .size = sizeof options, .name = "/some/where/k.cl", .flags = flags};
    OK(weft_program_create(context, source, &options, &program));
    return program;
}

static const weft_bundle *bundle_up(weft_program *program, const char *const *targets)
{
    const weft_bundle *bundle = NULL;
    weft_bundle_options options = {.size = sizeof options, .targets = targets};
    OK(weft_bundle_create(program, &options, &bundle));
    return bundle;
}

static const weft_kernel *find(weft_program *program, const char *name)
{
    const weft_kernel *kernel = NULL;
    OK(weft_program_find_kernel(program, name, &kernel));
    return kernel;
}

static weft_program *unbundle(const weft_bundle *bundle)
{
    weft_program *program = NULL;
    OK(weft_program_unbundle(context, bundle->data, bundle->bytes, &program));
    return program;
}

static unsigned char *copy_of(const weft_bundle *bundle)
{
    unsigned char *copy = malloc(bundle->bytes);
    cr_assert(copy);
    return memcpy(copy, bundle->data, bundle->bytes);
}

/* Runs a kernel that takes one buffer of four ints. */
static const char *run(const weft_kernel *kernel, weft_range range, int32_t values[4])
{
    weft_queue *queue = NULL;
    weft_buffer *buffer = NULL;
    weft_launch *launch = NULL;
    const weft_launch_info *info = NULL;
    OK(weft_queue_create(context, "cpu", &queue));
    OK(weft_buffer_create(context, 4 * sizeof *values, &buffer));
    OK(weft_launch_create(queue, kernel, &range, (weft_arg[]){weft_arg_buffer(buffer)}, 1,
                          &launch));
    OK(weft_launch_run(launch));
    OK(weft_buffer_read(buffer, 0, values, 4 * sizeof *values));
    OK(weft_launch_describe(launch, &info));
    return info->explanation;
}

static void expect_same_translation(const weft_kernel *first, const weft_kernel *second,
                                    const char *target)
{
    char *texts[2] = {NULL, NULL};
    weft_status status = weft_kernel_emit(first, target, NULL, &texts[0]);
    cr_assert_eq(weft_kernel_emit(second, target, NULL, &texts[1]), status, "%s: %s", first->name,
                 weft_error_message());
    if (status == WEFT_OK)
        cr_assert_str_eq(texts[0], texts[1]);
    weft_text_destroy(texts[0]);
    weft_text_destroy(texts[1]);
}

/* HLSL's target lacks double, so it has other macros and another 0.1. */
Test(bundles, the_source_means_what_it_did)
{
    weft_program *program =
        build("#define MINUS -1\n#define ID(x) x\n#undef M_PI\n"
              "#pragma pack(1)\nstruct s { char c; int i; };\n#pragma pack()\n"
              "struct t { char c; int i; };\n"
              "kernel void k(global int *o, global float *f) {\n"
              "  int M_PI = -MINUS, e = ID(0xe)+1; ID(int)ID(z) = __LINE__;\n"
              "  o[0] = M_PI + e + z + sizeof(struct s) + 16 * sizeof(struct t) + GIVEN;\n"
              "  o[1] = ID(\n\n o[2] /ID(*)o) + 'x' + sizeof \"a\" \"b\";\n"
              "#ifdef cl_khr_fp64\n  o[3] = 64;\n#else\n  o[3] = 32;\n#endif\n"
              "  f[0] = f[1] * 0.1 + __FAST_RELAXED_MATH__;\n"
              "  {\n#pragma OPENCL FP_CONTRACT OFF\n  f[2] = f[3] * f[4] + f[5]; }\n}\n",
              (const char *[]){"-DGIVEN=5", "-D__FAST_RELAXED_MATH__=0",
                               "-cl-single-precision-constant", NULL});
    weft_program *again = unbundle(bundle_up(program, no_targets));
    expect_same_translation(find(program, "k"), find(again, "k"), "opencl");
    expect_same_translation(find(program, "k"), find(again, "k"), "hlsl");
}

Test(bundles, real_sources_translate_as_they_did)
{
    static const char *const paths[] = {TEST_SOURCE_DIR "/api/conform/kernels/data.cl",
                                        TEST_SOURCE_DIR "/api/conform/kernels/control.cl",
                                        TEST_SOURCE_DIR "/tests/ahead/kernels.cl"};
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        weft_program *program = NULL;
        const weft_kernel *const *kernels = NULL;
        size_t count = 0;
        OK(weft_program_load(context, paths[i], NULL, &program));
        OK(weft_program_kernels(program, &kernels, &count));
        weft_program *again = unbundle(bundle_up(program, no_targets));
        cr_assert_gt(count, 0);
        for (size_t j = 0; j < count; j++)
            expect_same_translation(kernels[j], find(again, kernels[j]->name), "opencl");
    }
}

Test(bundles, a_source_still_refuses_a_device)
{
    weft_program *program =
        build("#ifndef cl_khr_fp64\n#error it's for doubles\n#endif\nkernel void k(void) {}", NULL);
    char *text = NULL;
    FAILS(
        weft_kernel_emit(find(unbundle(bundle_up(program, no_targets)), "k"), "hlsl", NULL, &text),
        WEFT_ERROR_COMPILE, "#error it's for doubles");
}

Test(bundles, kernels_are_described)
{
    weft_program *program = build(
        "struct in { half h[2][3]; }; typedef union { struct in a, b; int4 v; } out;\n"
        "__attribute__((reqd_work_group_size(4, 2, 1)))\n"
        "kernel void k(constant out *p, struct in q) { local int l[8]; l[get_local_id(1)] = 1; }",
        NULL);
    const weft_kernel *kernel = find(unbundle(bundle_up(program, no_targets)), "k");
    cr_assert(kernel->parameter_count == 2 && kernel->required_local[1] == 2 && !*kernel->refusal);
    cr_assert_str_eq(kernel->parameters[0]->type_name,
                     find(program, "k")->parameters[0]->type_name);
    const weft_record *outer = kernel->parameters[0]->record,
                      *inner = kernel->parameters[1]->record;
    cr_assert_str_eq(outer->name, "out");
    cr_assert(outer->is_union && outer->bytes == 16 && outer->field_count == 3);
    cr_assert(outer->fields[0]->record == inner && outer->fields[1]->record == inner);
    cr_assert(outer->fields[2]->type == WEFT_TYPE_INT && outer->fields[2]->lanes == 4);
    cr_assert(inner->fields[0]->length_count == 2 && inner->fields[0]->lengths[1] == 3);
}

Test(bundles, a_range_past_32_bits_needs_no_compiler)
{
    weft_program *program = build("kernel void k(global int *o)\n"
                                  "{ o[get_global_id(0) % 4] = get_global_id(0) >> 31; }",
                                  NULL);
    weft_range range = weft_range_1d(4);
    range.offset[0] = (UINT64_C(1) << 32) - 2;
    int32_t values[4];
    const char *explanation =
        run(find(unbundle(bundle_up(program, one_target)), "k"), range, values);
    CONTAINS(explanation, "for any arguments");
    CONTAINS(explanation, "4 work-items in each vector");
    cr_assert(values[0] == 2 && values[3] == 1 && !*warnings);
}

Test(bundles, pipelines_take_the_source)
{
    weft_program *program = unbundle(bundle_up(
        build("kernel void k(global int *o) { o[get_global_id(0)] += 3; }", NULL), one_target));
    weft_pipeline *pipeline = NULL;
    weft_range range = weft_range_1d(4);
    weft_stage stage = {
        sizeof stage, NULL, find(program, "k"), &range, &(weft_stage_arg){.name = "o"}, 1, NULL};
    int32_t values[4] = {0, 0, 0, 1};
    OK(weft_pipeline_create(context, &pipeline));
    OK(weft_pipeline_add_buffer(pipeline, "o", WEFT_ROLE_OUTPUT, WEFT_TYPE_INT, sizeof values));
    OK(weft_pipeline_add_stage(pipeline, &stage));
    OK(weft_pipeline_add_stage(pipeline, &stage));
    weft_plan *plan = NULL;
    weft_buffer *buffer = NULL;
    const weft_plan_info *info = NULL;
    OK(weft_buffer_create(context, sizeof values, &buffer));
    OK(weft_buffer_write(buffer, 0, values, sizeof values));
    OK(weft_plan_create(pipeline, "auto", NULL, &plan));
    OK(weft_plan_set(plan, "o", weft_arg_buffer(buffer)));
    OK(weft_plan_run(plan));
    OK(weft_plan_describe(plan, &info));
    OK(weft_buffer_read(buffer, 0, values, sizeof values));
    cr_assert(values[3] == 7 && info->launches == 1);
}

Test(bundles, damaged_code_is_not_run)
{
    const weft_bundle *bundle = bundle_up(
        build("kernel void k(global int *o) { o[get_global_id(0)] = 5; }", NULL), one_target);
    unsigned char *copy = copy_of(bundle);
    uint64_t index_bytes = 0;
    memcpy(&index_bytes, copy + INDEX_BYTES_AT, sizeof index_bytes);
    copy[HEADER_BYTES + index_bytes + 100] ^= 1;
    weft_program *program = NULL;
    int32_t values[4];
    OK(weft_program_unbundle(context, copy, bundle->bytes, &program));
    const char *explanation = run(find(program, "k"), weft_range_1d(4), values);
    CONTAINS(explanation, "Ahead of time: no");
    CONTAINS(warnings, "its checksum is wrong");
    cr_assert_eq(values[3], 5);
    weft_context_destroy(context);
    context = NULL;
    free(copy);
}

Test(bundles, a_damaged_header_or_index_is_refused)
{
    const weft_bundle *bundle = bundle_up(build("kernel void k(void) {}", NULL), no_targets);
    unsigned char *copy = copy_of(bundle);
    weft_program *program = NULL;
    for (size_t i = 0; i < bundle->bytes; i++) {
        cr_assert_eq(weft_program_unbundle(context, copy, i, &program), WEFT_ERROR_ARGUMENT);
        copy[i] ^= 0x10;
        cr_assert_neq(weft_program_unbundle(context, copy, bundle->bytes, &program), WEFT_OK);
        copy[i] ^= 0x10;
    }
    copy[VERSION_AT] = 2;
    FAILS(weft_program_unbundle(context, copy, bundle->bytes, &program), WEFT_ERROR_UNSUPPORTED,
          "format 2");
    cr_assert_null(program);
    free(copy);
}

/* With the checksum made right again, only the reader's own checks are left. */
Test(bundles, no_index_is_read_out_of_bounds)
{
    weft_program *program =
        build("struct s { int a[2]; struct { char c; } b; };\nkernel void child(struct s v) {}\n"
              "kernel void k(global struct s *p, local int *l, float f)\n"
              "{ printf(\"%s %f\", \"x\", f); launch_kernel(child, 1, 0, *p); }",
              NULL);
    const weft_bundle *bundle = bundle_up(program, one_target);
    unsigned char *copy = copy_of(bundle), *index = copy + HEADER_BYTES;
    uint64_t index_bytes = 0;
    memcpy(&index_bytes, copy + INDEX_BYTES_AT, sizeof index_bytes);
    static const unsigned char values[] = {0, 1, 2, 0x7f, 0xff};
    size_t refused = 0;
    for (size_t i = 0; i < index_bytes * sizeof values; i++) {
        unsigned char before = index[i / sizeof values];
        index[i / sizeof values] = values[i % sizeof values];
        uint64_t checksum = XXH3_64bits(index, index_bytes);
        memcpy(copy + CHECKSUM_AT, &checksum, sizeof checksum);
        weft_status status = weft_program_unbundle(context, copy, bundle->bytes, &program);
        cr_assert(status == WEFT_OK || strstr(weft_error_message(), "the bundle is damaged"));
        refused += status != WEFT_OK;
        weft_program_destroy(program);
        index[i / sizeof values] = before;
    }
    cr_assert(refused > 0 && refused < index_bytes * sizeof values);
    free(copy);
}

Test(bundles, wrong_calls_are_refused)
{
    const weft_bundle *bundle = NULL;
    weft_program *program = build("kernel void k(void) {}", NULL), *other = NULL;
    weft_bundle_options options = {
        .size = sizeof options, .local_sizes = (uint32_t[]){4, 0, 1}, .local_size_count = 1};
    FAILS(weft_bundle_create(program, &options, &bundle), WEFT_ERROR_ARGUMENT, "1 or more");
    FAILS(weft_bundle_create(unbundle(bundle_up(program, no_targets)), NULL, &bundle),
          WEFT_ERROR_ARGUMENT, "made from source");
    OK(weft_library_create(context, NULL, &other));
    FAILS(weft_bundle_create(other, NULL, &bundle), WEFT_ERROR_ARGUMENT, "made from source");
    weft_program_options checked = {.size = sizeof checked, .checks_bounds = true};
    OK(weft_program_create(context, "kernel void k(void) {}", &checked, &other));
    FAILS(weft_bundle_create(other, NULL, &bundle), WEFT_ERROR_ARGUMENT, "checks bounds");
    cr_assert_null(bundle);
    weft_bundle_destroy(bundle_up(program, no_targets));
}
