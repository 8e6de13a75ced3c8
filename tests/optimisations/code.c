/* What each flag does to a single kernel's code, and what it must leave alone. */
#include <weft/weft.h>

#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

#define MUST(call) cr_assert_eq(call, WEFT_OK, "%s", weft_error_message())

enum { ITEMS = 64, FLOATS = 8 * ITEMS };

static weft_context *context;

static void set_up(void)
{
    MUST(weft_context_create(NULL, &context));
}

static void tear_down(void)
{
    weft_context_destroy(context);
}

TestSuite(code, .init = set_up, .fini = tear_down);

static const weft_kernel *build(const char *body, const char *optimizations)
{
    char source[1024];
    (void)snprintf(source, sizeof source,
                   "float twice(float x) { return x + x; }\n"
                   "kernel void k(global const float *in, global float *out, int n) {\n"
                   "int i = get_global_id(0); %s }",
                   body);
    weft_program_options options = {sizeof options, .optimizations = optimizations};
    weft_program *program = NULL;
    const weft_kernel *kernel = NULL;
    MUST(weft_program_create(context, source, &options, &program));
    MUST(weft_program_find_kernel(program, NULL, &kernel));
    return kernel;
}

typedef struct code {
    char text[32768];
} code;

static code keep(char *text)
{
    code kept;
    cr_assert_lt(snprintf(kept.text, sizeof kept.text, "%s", text), (int)sizeof kept.text);
    weft_text_destroy(text);
    return kept;
}

static code emit(const char *body, const char *optimizations, const char *target)
{
    char *text = NULL;
    MUST(weft_kernel_emit(build(body, optimizations), target, NULL, &text));
    return keep(text);
}

static int count(const char *text, const char *part)
{
    int found = 0;
    for (; (text = strstr(text, part)); text++)
        found++;
    return found;
}

/* How often `part` is in a target's code with a flag, and without it. */
static void expect_counts(const char *flag, const char *target, const char *body, const char *part,
                          int with, int without)
{
    for (int is_on = 0; is_on < 2; is_on++) {
        char flags[64];
        (void)snprintf(flags, sizeof flags, "default,%s%s", is_on ? "" : "-", flag);
        code made = emit(body, flags, target);
        cr_expect_eq(count(made.text, part), is_on ? with : without, "\"%s\" with %s in\n%s", part,
                     flags, made.text);
    }
}

/* How often `part` is in the IR from the first loop's start until its `continue`. */
static int count_in_loop(const char *body, const char *optimizations, const char *part)
{
    code made = emit(body, optimizations, "ir");
    char *start = strstr(made.text, "loop "), *end = strstr(made.text, "continue");
    cr_assert(start && end, "no loop in\n%s", made.text);
    *end = 0;
    return count(start, part);
}

/* `in` starts `shift` floats into its memory, which is that of `out` too if `overlaps`. */
typedef struct placing {
    size_t shift;
    bool overlaps;
    uint64_t offset;
    int n;
} placing;

typedef struct outcome {
    code given;
    float out[FLOATS];
} outcome;

/* Runs on the reference device, where any fault fails the test. Float number j starts as j. */
static outcome run(const char *body, const char *optimizations, placing how)
{
    outcome result;
    for (int j = 0; j < FLOATS; j++)
        result.out[j] = (float)j;
    weft_buffer *whole, *in, *out;
    MUST(weft_buffer_create(context, sizeof result.out, &whole));
    MUST(weft_buffer_create(context, sizeof result.out, &out));
    MUST(weft_buffer_write(whole, 0, result.out, sizeof result.out));
    MUST(weft_buffer_write(out, 0, result.out, sizeof result.out));
    size_t skipped = how.shift * sizeof(float);
    MUST(weft_buffer_slice(how.overlaps ? out : whole, skipped, sizeof result.out - skipped, &in));
    weft_arg args[] = {weft_arg_buffer(in), weft_arg_buffer(out), weft_arg_int(how.n)};
    weft_range range = weft_range_1d(ITEMS);
    range.offset[0] = how.offset;
    const weft_kernel *kernel = build(body, optimizations);
    weft_queue *queue = NULL;
    char *text = NULL;
    MUST(weft_queue_create(context, "reference", &queue));
    MUST(weft_queue_emit(queue, kernel, &range, args, 3, &text));
    MUST(weft_queue_launch(queue, kernel, &range, args, 3, NULL));
    MUST(weft_queue_finish(queue));
    MUST(weft_buffer_read(out, 0, result.out, sizeof result.out));
    result.given = keep(text);
    return result;
}

#define FOUR_FIELDS "for (int f = 0; f < 4; f++) out[4 * i + f] = in[4 * i + 3 - f];"

Test(code, memory_access_merges_neighbours)
{
    expect_counts("MemoryAccess", "cuda", FOUR_FIELDS, "__ldg((const float4 *)", 1, 0);
    expect_counts("MemoryAccess", "cuda", FOUR_FIELDS, "any_f32x4{{", 1, 0);
    expect_counts("MemoryAccess", "opencl", "out[i] = vload4(i, in).z;", "any_f32x4 *", 1, 0);
    expect_counts("MemoryAccess", "ir", "out[i] = in[i] + in[i + 1];", "load_wide", 0, 0);
}

Test(code, memory_access_claims_only_the_alignment_that_buffers_have)
{
    for (size_t shift = 0; shift <= 4; shift++) {
        outcome result = run(FOUR_FIELDS, NULL, (placing){.shift = shift});
        cr_expect_eq(count(result.given.text, "load_wide"), shift % 4 == 0, "%s",
                     result.given.text);
        cr_expect_eq(result.out[8], 11 + shift);
    }
}

Test(code, memory_access_removes_repeated_loads_and_dead_stores)
{
    static const char body[] = "out[i] = in[i]; out[i] = in[i] + 1;";
    expect_counts("MemoryAccess", "ir", body, "f32 = load", 1, 2);
    expect_counts("MemoryAccess", "ir", body, "store", 1, 2);
    cr_expect_eq(
        run("out[i] = in[i] + 1; out[i] = in[i] * 2;", NULL, (placing){.overlaps = true}).out[5],
        12);
}

#define ACCUMULATE "for (int k = 0; k < n; k++) out[i] += in[i] * (n * 0.5f);"

Test(code, loop_optimization_unrolls_hoists_and_keeps_accumulators)
{
    expect_counts("LoopOptimization", "ir", FOUR_FIELDS, "loop ", 0, 1);
    static const char *const parts[] = {"load", "store", "sint_to_float"};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        cr_expect_eq(count_in_loop(ACCUMULATE, "default", parts[i]), 0, "%s", parts[i]);
        cr_expect_gt(count_in_loop(ACCUMULATE, "-LoopOptimization", parts[i]), 0, "%s", parts[i]);
    }
    cr_expect_eq(run(ACCUMULATE, NULL, (placing){.n = 2}).out[5], 15);
    cr_expect_eq(run(ACCUMULATE, NULL, (placing){.n = 2, .overlaps = true}).out[5], 20);
}

Test(code, a_nest_is_unrolled_if_that_makes_its_inner_counts_known)
{
    const char *triangle = "float v[4] = {in[3], in[1], in[7], in[2]};"
                           "for (int a = 0; a < 3; a++) for (int b = a + 1; b < 4; b++) {"
                           "  float low = min(v[a], v[b]); v[b] = max(v[a], v[b]); v[a] = low; }"
                           "out[i] = ((v[0] * 10 + v[1]) * 10 + v[2]) * 10 + v[3];";
    expect_counts("LoopOptimization", "ir", triangle, "loop ", 0, 2);
    cr_expect_eq(run(triangle, NULL, (placing){0}).out[5], 1237);

    const char *pyramid =
        "float s = 0; for (int a = 0; a < 4; a++) if (a != n)"
        "  for (int b = 0; b < a; b++) for (int c = b; c < a; c++) s += in[c + 1];"
        "out[i] = s;";
    expect_counts("LoopOptimization", "ir", pyramid, "loop ", 0, 3);
    cr_expect_eq(run(pyramid, NULL, (placing){.n = 2}).out[5], 1 + 14);

    static const char *const kept[] = {
        "for (int a = 0; a < 3; a++) for (int b = a; b < n; b++) out[i] += in[b];",
        "for (int a = 0; a < 40; a++) for (int b = a; b < 40; b++) out[i] += in[b];",
    };
    for (size_t i = 0; i < sizeof kept / sizeof *kept; i++)
        expect_counts("LoopOptimization", "ir", kept[i], "loop ", 2, 2);
}

Test(code, a_loop_that_never_runs_touches_nothing)
{
    static const char *const bodies[] = {
        "for (int k = 0; k < n; k++) out[i + 100000] += in[n - 1];",
        "for (int k = 0; k < n; k++) out[0] += 1;",
        "for (int k = 0; k < n + 2; k++) if (n) out[i] += in[-1];",
        "for (int k = 0; k < n + 2; k++) { out[i] = i; if (k == n) break; out[i] = in[-1]; }",
        "local int unset[1]; int m = unset[0]; for (int k = 0; k < n; k++) if (m) out[i] += k;",
    };
    for (size_t i = 0; i < sizeof bodies / sizeof *bodies; i++)
        cr_expect_eq(run(bodies[i], NULL, (placing){0}).out[5], 5, "%s", bodies[i]);
}

Test(code, instruction_scheduling_issues_loads_early)
{
    static const char body[] = "out[i] = sqrt(in[i]); out[i + n] = in[i + n];";
    code on = emit(body, "default", "cuda"), off = emit(body, "-InstructionScheduling", "cuda");
    cr_expect_eq(count(strstr(on.text, "__fsqrt_rn"), "__ldg"), 0, "%s", on.text);
    cr_expect_eq(count(strstr(off.text, "__fsqrt_rn"), "__ldg"), 1, "%s", off.text);
    placing in_place = {.overlaps = true};
    cr_expect_eq(run("out[i] = 3; out[i + 64] = in[i + n];", NULL, in_place).out[69], 3);
}

Test(code, branch_optimization_selects_and_unswitches)
{
    expect_counts("BranchOptimization", "ir", "float x = in[i]; if (x < 0) x = 1 - x; out[i] = x;",
                  "select", 1, 0);
    expect_counts("BranchOptimization", "ir",
                  "for (int k = 0; k < n; k++) if (n & 1) out[k] = in[k];", "loop ", 2, 1);
    /* Neighbours would run both copies. */
    expect_counts("BranchOptimization", "ir",
                  "for (int k = 0; k < n; k++) if (i & 1) out[k] = in[k];", "loop ", 1, 1);
}

Test(code, branch_optimization_removes_guards_that_the_launch_proves)
{
    static const struct {
        const char *condition;
        int branches;
    } guards[] = {{"i >= 0", 0},
                  {"i + 1 > 0", 0},
                  {"get_local_id(0) < get_local_size(0)", 0},
                  {"(int)get_local_id(0) - 1 < 255", 0},
                  {"get_local_id(0) < 255", 1},
                  {"i - 1 >= 0", 1},
                  {"i * 4 >= 0", 1}};
    for (size_t i = 0; i < sizeof guards / sizeof *guards; i++) {
        char body[128];
        (void)snprintf(body, sizeof body, "if (%s) out[i] = 1;", guards[i].condition);
        expect_counts("BranchOptimization", "ir", body, "if ", guards[i].branches, 1);
    }
    expect_counts("BranchOptimization", "ir", "out[i] = in[max(i, 0)];", "smax", 0, 1);
    outcome wrapped =
        run("if (i >= 0) out[i & 63] = -1;", NULL, (placing){.offset = INT32_MAX - 31});
    cr_expect(wrapped.out[63] == -1 && wrapped.out[1] == 1);
}

Test(code, constant_folding_folds_sizes)
{
    expect_counts("ConstantFolding", "ir", "out[i] = get_local_size(0) * 3 + 0.5f;", "768.5", 1, 0);
}

Test(code, dead_code_elimination_drops_unused_values)
{
    expect_counts("DeadCodeElimination", "ir", "float unused = in[i] / n; out[i] = 1;", "fdiv", 0,
                  1);
}

Test(code, inlining_removes_calls)
{
    expect_counts("Inlining", "ir", "out[i] = twice(in[i]);", "call", 0, 1);
}

Test(code, backend_specific_loads_unwritten_buffers_through_the_read_only_cache)
{
    expect_counts("BackendSpecific", "cuda", "out[i] += in[i];", "__ldg(&b0_in[", 1, 0);
    expect_counts("BackendSpecific", "cuda", "out[i] += in[i];", "__ldg", 1, 0);
    expect_counts("BackendSpecific", "cuda", "out[i] = ((global volatile float *)in)[i];", "__ldg",
                  0, 0);
    expect_counts("BackendSpecific", "cuda", "out[i] = in[i]; ((global float *)in)[n] = 0;",
                  "__ldg", 0, 0);
}

Test(code, math_optimization_multiplies_by_reciprocals)
{
    expect_counts("MathOptimization", "ir", "out[i] = in[i] / 3;", "fdiv", 0, 1);
    expect_counts("MathOptimization", "ir", "out[i] = in[i] / 1e-40f;", "fdiv", 1, 1);
    expect_counts("MathOptimization", "ir", "out[i] = in[i] / in[0]; out[n] = in[n] / in[0];",
                  "fdiv", 1, 2);
    expect_counts("MathOptimization", "ir", "out[i] = in[i] / sqrt(in[n]);", "rsqrt", 1, 0);
    static const char in_loop[] = "for (int k = 0; k < n; k++) out[k] = in[k] / n;";
    cr_expect_eq(count_in_loop(in_loop, "Comprehensive", "fdiv"), 0);
    cr_expect_eq(count_in_loop(in_loop, "default", "fdiv"), 1);
}

Test(code, math_optimization_regroups_sums)
{
    expect_counts("MathOptimization", "ir", "out[i] = in[i] + 1 - 3 + 7;", "fadd", 1, 2);
    static const char dot[] =
        "float sum = 1; for (int k = 0; k < 16; k++) sum += in[i + k] * in[k];"
        "out[i] = sum - in[1] - 2 - in[2] - 3;";
    expect_counts("MathOptimization", "ir", dot, "fmul", 3, 0);
    /* Small whole numbers add up exactly in any order. */
    cr_expect_eq(run(dot, "Comprehensive", (placing){0}).out[5], 1 + 5 * 120 + 1240 - 8);
}

Test(code, math_optimization_uses_quick_built_ins_and_spares_the_others)
{
    expect_counts("MathOptimization", "ir", "out[i] = sin(in[i]);", "reduce_huge(", 0, 2);
    static const char body[] = "out[i] = tgamma(in[i]) * erf(in[i]);";
    code relaxed = emit(body, "Comprehensive", "ir"), strict = emit(body, "default", "ir");
    cr_expect_str_eq(relaxed.text, strict.text);
}
