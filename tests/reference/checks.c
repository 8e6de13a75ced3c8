/* Each of the reference plugin's checks through the public API: it fires on the right line, and
 * stays quiet on the corrected kernel, with and without optimisations. */
#include <weft/weft.h>

#include <criterion/criterion.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>

enum { ITEMS = 8, GROUP_ITEMS = 4, FIRST_ID = 100 };

static weft_context *context;
static weft_queue *queue;
static bool shares_buffer; /* `in` is the same buffer as `out`. */

static void set_up(void)
{
    weft_context_options options = {.size = sizeof options, .cache_dir = ""};
    cr_assert_eq(weft_context_create(&options, &context), WEFT_OK, "%s", weft_error_message());
    cr_assert_eq(weft_queue_create(context, "reference", &queue), WEFT_OK, "%s",
                 weft_error_message());
}

static void tear_down(void)
{
    weft_context_destroy(context);
}

TestSuite(checks, .init = set_up, .fini = tear_down);

/* `body` starts on line 2, and BAD is 1 or 0 in it. */
static weft_status run(const char *body, bool is_bad, const char *optimizations)
{
    char *source = NULL;
    cr_assert_gt(asprintf(&source,
                          "kernel void k(global int *out, global int *in, global int *none) { "
                          "int id = get_global_id(0) - %d, lid = get_local_id(0); "
                          "local int tile[%d];\n%s\n}\n",
                          FIRST_ID, GROUP_ITEMS, body),
                 0);
    weft_program_options options = {.size = sizeof options,
                                    .name = "k.cl",
                                    .flags = (const char *[]){is_bad ? "-DBAD=1" : "-DBAD=0", NULL},
                                    .optimizations = optimizations};
    weft_program *program = NULL;
    weft_status status = weft_program_create(context, source, &options, &program);
    free(source);
    const weft_kernel *kernel = NULL;
    weft_buffer *out = NULL, *in = NULL;
    weft_range range = {sizeof range, 1, {ITEMS}, {GROUP_ITEMS}, {FIRST_ID}};
    weft_launch *launch = NULL;
    cr_assert(status == WEFT_OK && weft_program_find_kernel(program, NULL, &kernel) == WEFT_OK &&
                  weft_buffer_create(context, 64 * ITEMS * sizeof(int), &out) == WEFT_OK &&
                  weft_buffer_create(context, ITEMS * sizeof(int), &in) == WEFT_OK,
              "%s", weft_error_message());
    weft_arg args[] = {weft_arg_buffer(out), weft_arg_buffer(shares_buffer ? out : in),
                       weft_arg_buffer(NULL)};
    cr_assert_eq(weft_launch_create(queue, kernel, &range, args, 3, &launch), WEFT_OK, "%s",
                 weft_error_message());
    return weft_launch_run(launch);
}

static void expect_quiet(const char *body)
{
    cr_expect_eq(run(body, false, "None"), WEFT_OK, "%s\n%s", body, weft_error_message());
    cr_expect_eq(run(body, false, NULL), WEFT_OK, "%s\n%s", body, weft_error_message());
}

/* Optimisations may remove a fault with the code that has it, so it is looked for without them. */
static void expect_fault(const char *body, const char *pattern)
{
    expect_quiet(body);
    cr_assert_eq(run(body, true, "None"), WEFT_ERROR_KERNEL, "no fault in:\n%s", body);
    cr_expect_eq(fnmatch(pattern, weft_error_message(), 0), 0, "%s\n%s", body,
                 weft_error_message());
}

Test(checks, out_of_bounds)
{
    expect_fault("out[id] = 1;\nout[id] += in[id + BAD];",
                 "*k.cl:3:*work-item (107, 0, 0) with local id (3, 0, 0): out-of-bounds read of 4 "
                 "bytes at offset 32 of 'in', which has 32 bytes");
    expect_fault("tile[lid - BAD] = 1;", "*k.cl:2:*write of 4 bytes at offset -4 of 'tile'*");
    expect_fault(
        "int a[3] = {0}, b[3] = {0};\na[id % (3 + BAD)] = 1;\nout[id] = a[lid / 2] + b[lid / 2];",
        "*k.cl:3:*(103, 0, 0)*offset 12 of 'a', which has 12 bytes");
    expect_fault("int a[2] = {1, 2};\nout[id] = a[1 + BAD];", "*k.cl:3:*offset 8 of 'a'*");
    expect_fault("out[id] = vload3(0, in + 5 + BAD).x;", "*k.cl:2:*of 'in', which has 32 bytes");
}

Test(checks, null_misaligned_and_read_only)
{
    expect_fault("if (BAD || none)\nout[id] = none[id];", "*k.cl:3:*read through a null pointer*");
    expect_fault("out[id] = *(global int *)((global char *)in + 4 - 2 * BAD);",
                 "*k.cl:2:*misaligned read of 4 bytes at offset 2 of 'in'*multiple of 4");
    expect_fault("constant int table[2] = {1, 2};\n"
                 "*(global int *)(BAD ? (size_t)table : (size_t)(out + id)) = 1;",
                 "*k.cl:3:*of 'table', which is read-only");
}

Test(checks, pointers_survive_integers_and_memory)
{
    expect_fault("global int *both[2] = {out, in - 100};\nsize_t address = (size_t)both[lid & 1];\n"
                 "if (lid & 1) out[id] = *(global int *)(address + 400 + 28 + 4 * BAD);",
                 "*k.cl:4:*offset 32 of 'in'*");
}

Test(checks, uninitialised_values)
{
    expect_fault("int x;\nif (!BAD || id) x = 1;\nif (x > 0) out[id] = 1;",
                 "*k.cl:4:*(100, 0, 0)*uninitialised value decides a branch*at k.cl:4:*");
    expect_fault("int a[4];\na[lid ^ BAD] = 0;\nint i = a[lid];\nout[id] = in[i];",
                 "*k.cl:5:*forms an address; it was read from 'a' at k.cl:4:*");
    expect_fault("int x;\nif (!BAD) x = 1;\nout[id] = x;", "*k.cl:4:*is stored to 'out'*");
    expect_fault("float sum;\nif (!BAD) sum = 0;\nfor (int i = 0; i <= id; i++) sum += in[i];\n"
                 "vstore2((int2)(as_int(sum), 1), id, out);",
                 "*k.cl:5:*is stored to 'out'*at k.cl:4:*");
    expect_fault("if (!BAD || id < 4) tile[lid] = 1;\nint x = tile[lid];\nout[id] = x;",
                 "*k.cl:4:*(104, 0, 0)*it was read from 'tile' at k.cl:3:*");
    expect_fault(
        "if (!BAD && !lid) tile[0] = 0;\nbarrier(CLK_LOCAL_MEM_FENCE);\natomic_inc(tile);\n"
        "barrier(CLK_LOCAL_MEM_FENCE);\nout[id] = tile[0];",
        "*k.cl:6:*it was read from 'tile' at k.cl:4:*");
}

Test(checks, unset_parts_of_aggregates_may_be_copied)
{
    expect_quiet("struct s { char c; long l; int unused; } a, b;\na.c = 1; a.l = id; b = a;\n"
                 "((global struct s *)out)[id] = b;");
    expect_quiet("struct s { char c; short h; } a;\na.c = 1; a.h = id;\n"
                 "((global struct s *)out)[id] = a;");
    expect_quiet("struct s { int count, items[60]; } a;\na.count = 1; a.items[lid] = id;\n"
                 "((global struct s *)out)[id] = a;");
    expect_quiet("struct s { int items[60], unused; } a;\na.items[lid] = id;\n"
                 "((global struct s *)out)[id] = a;");
    expect_quiet("int3 v; v.x = v.y = v.z = id;\n((global int3 *)out)[id] = v;");
    expect_quiet("int4 v; v.x = id;\nv += 1;\nout[id] = v.x;");
}

Test(checks, races_within_a_group)
{
    expect_fault(
        "tile[lid] = id;\nif (!BAD) barrier(CLK_LOCAL_MEM_FENCE);\nif (lid) out[id] = tile[0];",
        "*k.cl:4:*work-item (101, 0, 0)*data race: the read at offset 0 of 'tile' races "
        "with the write at k.cl:2:* by work-item (100, 0, 0)*no barrier between them");
    expect_fault("tile[lid] = id;\nbarrier(CLK_LOCAL_MEM_FENCE);\nout[id] = tile[3];\n"
                 "if (!BAD) barrier(CLK_LOCAL_MEM_FENCE);\ntile[lid] = 0;",
                 "*k.cl:6:*(103, 0, 0)*the write*races with the read at k.cl:4:*(100, 0, 0)*");
    expect_fault("out[id] = id;\nif (!BAD) barrier(CLK_LOCAL_MEM_FENCE);\nin[id] = out[id ^ 1];",
                 "*k.cl:2:*of 'out' races with the read at k.cl:4:*");
}

Test(checks, races_across_groups)
{
    expect_fault("out[id] = 1;\nbarrier(CLK_GLOBAL_MEM_FENCE);\nin[id] = out[BAD ? 0 : id - lid];",
                 "*k.cl:4:*(104, 0, 0)*write at k.cl:2:*(100, 0, 0)*in another group");
    expect_fault("out[0] = BAD ? id : 7;", "*k.cl:2:*the write*races with the write at k.cl:2:*");
    expect_fault("atomic_add(out, id);\nif (id == 7) in[0] = out[!BAD];",
                 "*k.cl:3:*races with the atomic update at k.cl:2:*");
    expect_quiet("volatile global int *p = out;\nint old;\n"
                 "do old = *p; while (atomic_cmpxchg(p, old, old + id) != old);");
}

Test(checks, races_through_two_names_for_one_buffer)
{
    shares_buffer = true;
    expect_fault("int x = in[id + BAD];\nout[id] = x + 1;",
                 "*k.cl:3:*offset 4 of 'out' races with the read at k.cl:2:*");
}

Test(checks, divergent_barriers)
{
    expect_fault("if (BAD ? lid < 2 : id < 4)\nbarrier(CLK_LOCAL_MEM_FENCE);\nelse\n"
                 "barrier(CLK_LOCAL_MEM_FENCE);",
                 "*k.cl:5:*(102, 0, 0)*divergent barrier: work-item (100, 0, 0)*at k.cl:3:*");
    expect_fault("for (int i = 0; i < 2; i++)\nfor (int j = 0; j < 2; j++)\n"
                 "if (i == (BAD & lid))\nbarrier(CLK_LOCAL_MEM_FENCE);",
                 "*k.cl:5:*(101, 0, 0)*divergent barrier*iteration 1 *(100, 0, 0)*iteration 0");
    expect_quiet("tile[lid] = id;\nif (lid == 1) return;\nbarrier(CLK_LOCAL_MEM_FENCE);\n"
                 "out[id] = tile[1];");
}
