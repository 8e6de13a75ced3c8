/* What the emitted HLSL must and must not hold for Microsoft's compiler to take it, and what Weft
 * refuses in that compiler's place. */
#include "compiler/compiler.h"

#include <criterion/criterion.h>
#include <string.h>

static arena memory;
static weft_target target;
static uint32_t group_items;
static const uint64_t *ways; /* Of the arguments, or NULL if all are plain. */

static void set_up(void)
{
    target = (weft_target){
        .dialect = WEFT_DIALECT_HLSL, .dialect_version = 111, .binding_alignment = UINT64_MAX};
    group_items = 64;
}

static void tear_down(void)
{
    arena_free(&memory);
}

TestSuite(source, .init = set_up, .fini = tear_down);

/* The HLSL, or the message of a refusal. */
static const char *translate(const char *source, weft_status expected)
{
    front_request request = {"k.cl", source, strlen(source), .features = ~(weft_features)0};
    compiler_unit unit;
    cr_assert_eq(compiler_build(&memory, &request, WEFT_OPT_DEFAULT, &unit), WEFT_OK, "%s",
                 memory.message);
    compiler_variant variant = {
        .group_size = {group_items, 1, 1},
        .small_buffers = true,
        .disjoint_buffers = true,
        .small_range = true,
        .arguments = ARENA_ARRAY(&memory, uint64_t, unit.kernels[0].signature.parameter_count)};
    if (ways)
        variant.arguments = ways;
    compiler_output output;
    weft_status status = compiler_finish(&memory, &unit, 0, &target, &variant, &output);
    cr_assert_eq(status, expected, "%s", status ? memory.message : output.request.source);
    return status ? memory.message : output.request.source;
}

static void expect_has(const char *result, const char *part)
{
    cr_expect(strstr(result, part), "no \"%s\" in:\n%s", part, result);
}

static void expect_lacks(const char *result, const char *part)
{
    cr_expect_not(strstr(result, part), "\"%s\" in:\n%s", part, result);
}

static void expect_refusal(const char *source, const char *place, const char *cause)
{
    const char *message = translate(source, WEFT_ERROR_UNSUPPORTED);
    expect_has(message, place);
    expect_has(message, cause);
}

/* `pattern` with each number below `count` in the place of every #. */
static const char *repeated(const char *pattern, unsigned count)
{
    text out = {.memory = &memory};
    for (unsigned i = 0; i < count; i++) {
        for (const char *c = pattern; *c; c++) {
            if (*c == '#')
                text_print(&out, "%u", i);
            else
                text_append(&out, c, 1);
        }
    }
    return out.data;
}

Test(source, ids_and_offsets_stay_in_one_word)
{
    const char *hlsl = translate("kernel void k(global const float *x, global float *y, uint n) {\n"
                                 "    size_t i = get_global_id(0), width = get_global_size(0);\n"
                                 "    if (i < n) y[i] = x[i / width * n + i % width];\n"
                                 "}",
                                 WEFT_OK);
    expect_has(hlsl, "\nStructuredBuffer<uint> b0_x : register(t0);");
    expect_has(hlsl, "\nRWStructuredBuffer<uint> b1_y : register(u0);");
    expect_lacks(hlsl, "divide_long");
    expect_lacks(hlsl, "umul_high");
    /* The high words of the offset and of the first group. */
    expect_lacks(hlsl, "arguments[1].w");
    expect_lacks(hlsl, "arguments[4].w");
}

static const char *loop_of_barriers(const char *count)
{
    return translate(arena_format(&memory,
                                  "kernel void k(global const int *in, global int *out, int n) {\n"
                                  "    local int tile[64];\n"
                                  "    int own = get_local_id(0);\n"
                                  "    tile[own] = in[own];\n"
                                  "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                                  "    for (int i = %s; i > 0; i--) {\n"
                                  "        out[own] += tile[i & 63];\n"
                                  "        barrier(CLK_LOCAL_MEM_FENCE);\n"
                                  "    }\n"
                                  "}",
                                  count),
                     WEFT_OK);
}

Test(source, barriers_that_can_be_proved_stay_where_they_are)
{
    const char *const counts[] = {"n", "in[n]", "get_group_id(0)"};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        const char *hlsl = loop_of_barriers(counts[i]);
        expect_lacks(hlsl, "votes");
        expect_has(hlsl, "[loop] for");
    }
}

Test(source, a_barrier_follows_the_load_that_steers_the_others)
{
    const char *const counts[] = {"tile[0]", "out[64]"};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        const char *load = strstr(loop_of_barriers(counts[i]), "AllMemoryBarrierWithGroupSync();\n"
                                                               "        uint");
        cr_assert(load && (load = strstr(load, "_votes[")));
        const char *barrier = strstr(load, "WithGroupSync();"), *exit = strstr(load, "if (");
        cr_expect(barrier && exit && barrier < exit);
    }
}

Test(source, a_loop_may_end_on_what_a_buffer_holds)
{
    expect_has(translate("kernel void k(global int *p) {\n"
                         "    for (int i = get_global_id(0); p[i]; i += 64) p[i] = 0;\n"
                         "}",
                         WEFT_OK),
               "[loop] WEFT_UAV_LOOP for");
}

static const char *statement(const char *code)
{
    return translate(arena_format(&memory, "kernel void k(global int *p, int n) { %s; }", code),
                     WEFT_OK);
}

Test(source, only_stores_that_look_like_races_are_exchanges)
{
    expect_has(statement("p[n] = get_global_id(0)"), "InterlockedExchange");
    expect_has(statement("p[0] += 1"), "InterlockedExchange");
    expect_lacks(statement("p[0] = n"), "Interlocked");
    expect_lacks(statement("p[get_global_id(0)] += n"), "Interlocked");
    expect_lacks(statement("if (get_local_id(0) == 0) p[0] += 1"), "Interlocked");
}

Test(source, watched_accesses_are_atomic)
{
    expect_has(statement("while (*(volatile global int *)p) p[get_global_id(0)]++"),
               "InterlockedOr");
    expect_has(statement("p[get_global_id(0)] = n; mem_fence(CLK_GLOBAL_MEM_FENCE)"),
               "InterlockedExchange");
}

static const char *writing_buffers(unsigned count)
{
    return arena_format(&memory, "kernel void k(%sint n) {\n%s}",
                        repeated("global int *p#, ", count), repeated("p#[n] = 1;\n", count));
}

Test(source, written_buffers_are_limited_by_the_feature_level)
{
    expect_has(translate(writing_buffers(64), WEFT_OK), "register(u63)");
    expect_refusal(writing_buffers(65), "k.cl:66:", "65 buffers that it writes");
    target.dialect_version = 110;
    expect_has(translate(writing_buffers(8), WEFT_OK), "register(u7)");
    expect_refusal(writing_buffers(9), "k.cl:10:", "with 'p8', kernel 'k' needs 9 buffers");
}

Test(source, an_allocation_has_one_register)
{
    const char *source = "kernel void k(global const int *a, global const int *b, global int *c,\n"
                         "              constant int *d, global const int *e) {\n"
                         "    c[get_global_id(0)] = *a + *b + *d + *e;\n"
                         "}";
    ways = (uint64_t[]){COMPILER_BUFFER_PLAIN, COMPILER_BUFFER_PLAIN, COMPILER_BUFFER_SHARES + 1,
                        COMPILER_BUFFER_SHARES + 1, COMPILER_BUFFER_SHARES + 0};
    const char *hlsl = translate(source, WEFT_OK);
    expect_has(hlsl, "\nStructuredBuffer<uint> b0_a : register(t0);\n"
                     "RWStructuredBuffer<uint> b1_b : register(u0);\n\n");
    expect_lacks(hlsl, "b2_c");
    expect_lacks(hlsl, "b3_d");
    expect_lacks(hlsl, "b4_e");
    target.binding_alignment = 16;
    expect_refusal(source, "", "must bind whole allocations");
}

Test(source, a_buffer_in_a_written_allocation_proves_no_barrier)
{
    ways = (uint64_t[]){COMPILER_BUFFER_PLAIN, COMPILER_BUFFER_SHARES + 0, 0};
    expect_has(loop_of_barriers("in[n]"), "votes");
}

static const char *two_arrays(const char *space, unsigned words)
{
    return arena_format(&memory,
                        "kernel void k(global int *p) {\n"
                        "    %s int a[96], b[%u];\n"
                        "    a[p[0]] = 1, b[p[1]] = 2, p[4] = a[p[2]] + b[p[3]];\n"
                        "}",
                        space, words - 96);
}

static const char *table(unsigned words)
{
    return arena_format(
        &memory, "constant int t[%u] = {1};\nkernel void k(global int *p) { *p = t[*p]; }", words);
}

Test(source, arrays_are_limited_in_sum)
{
    translate(two_arrays("local", 8192), WEFT_OK);
    expect_refusal(two_arrays("local", 8193), "k.cl:3:", "8193 words of local memory");
    translate(two_arrays("private", 3840), WEFT_OK);
    expect_refusal(two_arrays("private", 3841), "k.cl:3:", "3841 words of private arrays");
    translate(table(16384), WEFT_OK);
    expect_refusal(table(16385), "k.cl:2:", "words of constant arrays");
}

static const char *nested_loops(unsigned in_kernel, unsigned in_helper)
{
    return arena_format(&memory,
                        "__attribute__((noinline)) int f(int n) {\n%s n ^= n >> 3; return n; }\n"
                        "kernel void k(global int *p) {\n%s p[0] = f(p[1]); }",
                        repeated("for (int i# = 0; i# < n; i#++)", in_helper),
                        repeated("while (p[#]--)", in_kernel));
}

Test(source, nesting_is_limited_through_calls)
{
    translate(nested_loops(20, 20), WEFT_OK);
    expect_refusal(nested_loops(1, 70), "k.cl:2:", "nests its loops and branches");
    expect_refusal(nested_loops(35, 35), "k.cl:4:", "nests its loops and branches");
}

Test(source, what_direct3d_lacks_is_refused)
{
    expect_refusal("kernel void k(global int *p) {\n    for (;;)\n        atomic_inc(p);\n}",
                   "k.cl:", "never ends");
    expect_refusal("kernel void k(global double *p) {\n    *p += 1;\n}",
                   "k.cl:2:", "DoublePrecision");
    group_items = 1025;
    expect_refusal("kernel void k(void) {}", "kernel 'k'", "1024 work-items");
}

Test(source, long_integers_are_emulated_only_where_nothing_else_needs_them)
{
    cr_expect(compiler_emulated_features(&target) & WEFT_FEATURE_LONG_INTEGER);
    target.dialect = WEFT_DIALECT_OPENCL;
    cr_expect_not(compiler_emulated_features(&target) & WEFT_FEATURE_LONG_INTEGER);
}
