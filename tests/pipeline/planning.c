/* What each of the planner's flags does, and what it must not do. Every plan is also held against
 * the stages run one by one. */
#include "tests/pipeline/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct comparison {
    outcome on, off;
} comparison;

static comparison compare(rig *r, const char *on, const char *off)
{
    outcome plain = rig_run(r, "reference", "None");
    comparison c = {rig_run(r, "reference", on), rig_run(r, "reference", off)};
    expect_same_outputs(&c.on, &plain);
    expect_same_outputs(&c.off, &plain);
    outcome fast = rig_run(r, TEST_DEVICE, on);
    expect_same_outputs(&fast, &plain);
    return c;
}

static comparison compare_stages(const char *stages, const char *on, const char *off)
{
    rig r;
    rig_open(&r);
    rig_add_all(&r, stages);
    comparison c = compare(&r, on, off);
    weft_context_destroy(r.context);
    return c;
}

enum { BUFFER = FLOATS * sizeof(float) };

Test(kernel_fusion, makes_one_launch_of_a_chain_and_no_temporaries)
{
    comparison c = compare_stages("scale x a 2.0; increment a; add a x b; both b y z", "default",
                                  "-KernelFusion");
    cr_expect_eq(c.on.y[5], 17);
    cr_expect_eq(c.on.info.launches, 1);
    cr_expect_eq(c.on.info.temporary_bytes, 0);
    cr_expect_eq(c.off.info.launches, 4);
    expect_text(c.on.explanation, "'b' stays in registers");
    expect_text(c.off.explanation, "stage 2 (increment) with stage 1 (scale): KernelFusion is off");
}

Test(kernel_fusion, puts_a_map_into_a_sum_or_a_permutation)
{
    static const char *const chains[] = {
        "scale x a s; tree_sum a y %64; scale x z 1.0",
        "both x a z; scale a b s; strided_sum b y 256 /16",
        "scale x a s; increment a; strided_sum a y 256 /16; scale x z 1.0 /16",
        "scale x a s; reverse a b; both b y z",
        "spread x a; gather a y; scale x z 1.0",
    };
    static const unsigned launches[] = {1, 2, 1, 1, 1}, buffers[] = {0, 1, 0, 0, 0};
    for (size_t i = 0; i < sizeof chains / sizeof *chains; i++) {
        comparison c = compare_stages(chains[i], "-StageReordering", "-KernelFusion");
        cr_expect_eq(c.on.info.launches, launches[i], "%s", c.on.explanation);
        cr_expect_eq(c.on.info.temporary_bytes, buffers[i] * BUFFER, "%s", c.on.explanation);
    }
}

Test(kernel_fusion, is_refused_without_proof)
{
    static const char *const cases[][2] = {
        {"scale x y s; rotate_left y z", "another's part of 'y'"},
        {"scale x y s /1024; rotate_left y z /1024; increment y /1024", "stage 3 (increment) with"},
        {"spread x y; scale y z s", "another's part of 'y'"},
        {"scale x y s; scale y z s /128", "their ranges differ"},
        {"in_sixteens x y; scale y z s %32", "different group sizes"},
        {"scale x y s; watched y z", "'y' has atomic or volatile accesses"},
        {"accumulate x y; scale y z s", "'y' has atomic or volatile accesses"},
        {"tree_sum x y %64; tree_sum x z %64", "both work with their groups"},
        {"scale x y s; grid y z", "grid_barrier"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        comparison c = compare_stages(cases[i][0], "default", "None");
        cr_expect_eq(c.on.info.launches, c.off.info.launches, "%s", c.on.explanation);
        expect_text(c.on.explanation, cases[i][1]);
    }
}

Test(kernel_fusion, does_not_recompute_from_an_input_that_has_changed)
{
    comparison c = compare_stages("scale x y 1.0 /512; scale y a s; increment y /512; reverse a z",
                                  "-StageReordering", "None");
    cr_expect_eq(c.on.z[255], 0);
    cr_expect_eq(c.on.info.temporary_bytes, BUFFER);
}

Test(kernel_fusion, stops_at_the_devices_limits)
{
    setenv("WEFT_LIMITS", "bindings=3", 1);
    comparison c = compare_stages("scale x y s; add x y a; add a y z", "default", "None");
    expect_text(c.on.explanation, "more buffers than the device allows");
}

Test(kernel_fusion, is_undone_when_buffers_overlap)
{
    rig r;
    rig_open(&r);
    rig_add_all(&r, "scale x y s; add x x z");
    cr_expect_eq(rig_run(&r, TEST_DEVICE, "default").info.launches, 1);
    weft_buffer *whole, *ahead, *behind;
    float values[FLOATS + 1];
    for (int i = 0; i <= FLOATS; i++)
        values[i] = 1;
    MUST(weft_buffer_wrap(r.context, values, sizeof values, &whole));
    MUST(weft_buffer_slice(whole, 0, BUFFER, &behind));
    MUST(weft_buffer_slice(whole, sizeof(float), BUFFER, &ahead));
    MUST(weft_plan_set(r.plan, "y", weft_arg_buffer(ahead)));
    MUST(weft_plan_set(r.plan, "z", weft_arg_buffer(behind)));
    outcome apart = rig_run_again(&r);
    cr_expect_eq(apart.info.launches, 2);
    expect_text(apart.explanation, "overlaps");
    MUST(weft_buffer_read(behind, 0, apart.z, BUFFER));
    for (int i = 0; i < ITEMS; i++)
        cr_assert_eq(apart.z[i], 2 * (i % 37));

    MUST(weft_plan_set(r.plan, "z", weft_arg_buffer(r.z)));
    cr_expect_eq(rig_run_again(&r).info.launches, 1);
    weft_context_destroy(r.context);
}

Test(parallel_merging, makes_one_launch_of_independent_stages)
{
    comparison c =
        compare_stages("reverse x y; rotate_left x z", "ParallelMerging", "KernelFusion");
    cr_expect_eq(c.on.info.launches, 1);
    cr_expect_eq(c.off.info.launches, 2);
}

Test(parallelization, gives_independent_stages_their_own_queues)
{
    rig r;
    rig_open(&r);
    rig_add_all(&r, "reverse x a; reverse x b /512; reverse a y; reverse b z /512");
    outcome on = rig_run(&r, "reference", "Parallelization"),
            off = rig_run(&r, "reference", "None");
    expect_same_outputs(&on, &off);
    cr_expect_eq(on.info.queues, 2);
    cr_expect_eq(off.info.queues, 1);
    weft_context_destroy(r.context);
}

Test(stage_reordering, brings_stages_together_and_lowers_the_peak)
{
    static const char stages[] = "scale x a s; scale x b s /512; scale a y s; scale b z s /512";
    comparison c = compare_stages(stages, "MemoryPooling,StageReordering", "MemoryPooling");
    cr_expect_eq(c.on.info.temporary_bytes, BUFFER);
    cr_expect_eq(c.off.info.temporary_bytes, 2 * BUFFER);
    c = compare_stages("scale x y s; scale x z s /512; increment y; increment z /512", "default",
                       "-StageReordering");
    cr_expect_eq(c.on.info.launches, 2);
    cr_expect_eq(c.off.info.launches, 4);
}

Test(memory_pooling, shares_memory_between_temporaries_that_do_not_meet)
{
    comparison c = compare_stages("reverse x a; reverse a b; reverse b c; reverse c d; both d y z",
                                  "MemoryPooling", "None");
    cr_expect_eq(c.on.info.temporary_bytes, 2 * BUFFER);
    cr_expect_eq(c.off.info.temporary_bytes, 4 * BUFFER);
}

Test(dead_code_elimination, drops_stages_buffers_and_arguments)
{
    comparison c = compare_stages("reverse x a; reverse a b; both x c y; reverse x z",
                                  "DeadCodeElimination", "None");
    cr_expect_eq(c.on.info.launches, 2);
    cr_expect_eq(c.on.info.temporary_bytes, 0);
    cr_expect_eq(c.off.info.launches, 4);
    expect_text(c.on.explanation, "unused arguments dropped: 1");
}

Test(data_layout, stores_a_temporary_as_an_array_for_each_field)
{
    comparison c = compare_stages("spread x a; gather a y; gather a z", "DataLayout", "None");
    expect_text(c.on.explanation, "'a' is 4 arrays");
    cr_expect_null(strstr(c.off.explanation, "DataLayout"));
    /* One user that sees plain floats pins the layout. */
    c = compare_stages("spread x a; gather a y; reverse a z /1024", "DataLayout", "None");
    cr_expect_null(strstr(c.on.explanation, "DataLayout"));
}

/* With the count built in and the guard gone, the argument is unused. */
Test(constant_folding, builds_in_fixed_arguments_and_the_range_proves_guards)
{
    static const char stages[] = "guarded x y 256; guarded x z 255";
    comparison c =
        compare_stages(stages, "ConstantFolding,DeadCodeElimination", "DeadCodeElimination");
    expect_text(c.on.explanation, "unused arguments dropped: 1");
    cr_expect_null(strstr(c.off.explanation, "unused arguments"));
    c = compare_stages(stages, "BranchOptimization", "None");
    expect_text(c.on.explanation, "stage 1 (guarded): guards that the range proves: 1");
    cr_expect_null(strstr(c.on.explanation, "stage 2 (guarded): guards"));
}

Test(repeats, swap_buffers_for_any_count)
{
    for (unsigned times = 0; times <= 4; times++) {
        rig r;
        rig_open(&r);
        rig_add_all(&r, "scale x y 1.0; rotate_left y a; increment a");
        MUST(weft_pipeline_repeat(r.pipeline, 2, times, (const char *[]){"y", "a"}, 1));
        rig_add_all(&r, "scale y z s");
        comparison c = compare(&r, "default", "MemoryPooling");
        for (unsigned i = 0; i < ITEMS; i++)
            cr_assert_eq(c.on.z[i], 3 * ((i + times) % ITEMS % 37 + times), "%u times", times);
        weft_context_destroy(r.context);
    }
}

Test(repeats, keep_what_an_earlier_time_left_in_a_temporary)
{
    rig r;
    rig_open(&r);
    rig_add_all(&r, "scale x y 1.0; if_odd y a; increment y; scale a z s");
    MUST(weft_pipeline_repeat(r.pipeline, 3, 2, NULL, 0));
    comparison c = compare(&r, "default", "None");
    cr_expect_eq(c.on.z[5], 15);
    weft_context_destroy(r.context);
}
