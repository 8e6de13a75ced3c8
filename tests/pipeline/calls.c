/* The pipeline's calls: running a plan again, pinning, and what is refused. */
#include "tests/pipeline/support.h"

#include <string.h>

Test(plans, run_again_with_new_scalars_and_buffers)
{
    rig r;
    rig_open(&r);
    MUST(weft_pipeline_add_buffer(r.pipeline, "total", WEFT_ROLE_ZEROED, WEFT_TYPE_FLOAT,
                                  ITEMS * sizeof(float)));
    rig_add_all(&r, "accumulate x total; scale total y s; scale x z 1.0");
    cr_expect_eq(rig_run(&r, TEST_DEVICE, NULL).y[2], 6);
    weft_pipeline_destroy(r.pipeline);
    weft_program_destroy(r.program);

    MUST(weft_plan_set(r.plan, "s", weft_arg_float(10)));
    MUST(weft_plan_set(r.plan, "y", weft_arg_buffer(r.z)));
    MUST(weft_plan_set(r.plan, "z", weft_arg_buffer(r.y)));
    weft_buffer_destroy(r.x);
    outcome second = rig_run_again(&r);
    cr_expect_eq(second.z[2], 20);
    cr_expect_eq(second.y[2], 2);
    weft_context_destroy(r.context);
}

Test(plans, run_a_pinned_stage_on_its_device)
{
    if (strcmp(TEST_DEVICE, "reference") == 0)
        cr_skip_test("there is no second device");
    rig r;
    rig_open(&r);
    rig_add_all(&r, "scale x a s; increment a @reference; both a y z");
    outcome result = rig_run(&r, TEST_DEVICE, NULL);
    cr_expect_eq(result.y[2], 8);
    expect_text(result.explanation, "Launch 2, on reference:0: stage 2 (increment)");
    expect_text(result.explanation, "they run on different devices");
    weft_context_destroy(r.context);
}

static void expect_refusal(weft_status status, const char *part)
{
    cr_expect_neq(status, WEFT_OK, "expected: %s", part);
    expect_text(weft_error_message(), part);
}

Test(pipelines, name_the_stage_and_the_argument_that_is_wrong)
{
    static const char *const cases[][2] = {
        {"scale x totl s", "stage 1 (scale), argument 'out' (global float *): the pipeline has no "
                           "buffer or scalar 'totl'; did you mean 'total'?"},
        {"whole_numbers x y",
         "argument 'in' (global const int *): the buffer 'x' holds float, not int"},
        {"scale x y 2", "argument 'by' (float): expected float, but got int"},
        {"scale x s s", "argument 'out' (global float *): expected a buffer, but got a value"},
        {"increment x", "'x' is an input"},
        {"scale x y", "stage 1 (scale): kernel 'scale' takes 3 arguments (in, out, by)"},
    };
    rig r;
    rig_open(&r);
    MUST(weft_pipeline_add_buffer(r.pipeline, "total", WEFT_ROLE_ZEROED, WEFT_TYPE_FLOAT, 4));
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        expect_refusal(rig_add(&r, cases[i][0]), cases[i][1]);
    expect_refusal(weft_pipeline_add_scalar(r.pipeline, "a", weft_arg_int(1)), "already has");
    expect_refusal(weft_pipeline_repeat(r.pipeline, 1, 2, NULL, 0), "cannot repeat 1 stages");
    rig_add_all(&r, "both x y z");
    expect_refusal(weft_pipeline_repeat(r.pipeline, 1, 2, (const char *[]){"y", "x"}, 1),
                   "an input");
    expect_refusal(weft_pipeline_repeat(r.pipeline, 1, 2, (const char *[]){"y", "total"}, 1),
                   "differ in type or size");
    cr_expect_eq(rig_run(&r, "reference", NULL).z[1], 3);
    weft_context_destroy(r.context);
}

Test(plans, refuse_data_that_flows_backwards_and_stages_that_cannot_run)
{
    static const char *const cases[][2] = {
        {"both a y z",
         "stage 1 (both), argument 'in', reads the temporary 'a' before it is written, "
         "and no stage writes it"},
        {"both a y z; reverse x a", "by stage 2 (reverse): put that stage first"},
        {"reverse a b; reverse b c; both c a y", "by stage 3 (both), which needs this stage's "
                                                 "results: that is a cycle"},
        {"increment a", "give it the role zeroed"},
        {"reverse x y", "no stage writes the output 'z'"},
        {"both x y z; reverse x a %7", "stage 2 (reverse): the global size 256"},
        {"both x y z @nowhere", "stage 1 (both): "},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        rig r;
        rig_open(&r);
        rig_add_all(&r, cases[i][0]);
        expect_refusal(weft_plan_create(r.pipeline, "reference", NULL, &r.plan), cases[i][1]);
        cr_expect_null(r.plan);
        weft_context_destroy(r.context);
    }
}

Test(plans, refuse_wrong_values_and_report_a_failing_stage)
{
    rig r;
    rig_open(&r);
    rig_add_all(&r, "reverse x y /8; past_the_end z");
    MUST(weft_plan_create(r.pipeline, "reference", NULL, &r.plan));
    weft_buffer *small;
    MUST(weft_buffer_create(r.context, 4, &small));
    expect_refusal(weft_plan_run(r.plan), "no buffer for 'x'");
    expect_refusal(weft_plan_set(r.plan, "x", weft_arg_buffer(small)), "4096 bytes");
    expect_refusal(weft_plan_set(r.plan, "a", weft_arg_buffer(r.x)), "is a temporary");
    expect_refusal(weft_plan_set(r.plan, "s", weft_arg_int(1)), "of type float");
    MUST(weft_plan_set(r.plan, "x", weft_arg_buffer(r.x)));
    MUST(weft_plan_set(r.plan, "y", weft_arg_buffer(r.y)));
    MUST(weft_plan_set(r.plan, "z", weft_arg_buffer(r.z)));
    for (int i = 0; i < 2; i++) {
        cr_expect_eq(weft_plan_run(r.plan), WEFT_ERROR_KERNEL);
        expect_text(weft_error_message(), "stages.cl:13:");
        expect_text(weft_error_message(), "in stage 2 (past_the_end)");
    }
    weft_context_destroy(r.context);
}
