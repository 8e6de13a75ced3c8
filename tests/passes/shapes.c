/* What the analysis of work-items proves, and what the lowering of barriers makes of it. */
#include "compiler/passes/shapes.h"
#include "compiler/passes/phases.h"

#include <criterion/criterion.h>

typedef struct study {
    arena memory;
    const char *code;
    void (*check)(ir_module *module, const void *expected);
    const void *expected;
} study;

static void run_study(void *data)
{
    study *s = data;
    ir_module *module = ir_parse(
        &s->memory, arena_format(&s->memory,
                                 "kernel @f group 64 4 1 small_buffers\n"
                                 "binding @data global 0 align 4\n"
                                 "function @f() {\n %%x: i32 = local_id x\n %%y: i32 = local_id y\n"
                                 " %%n: i32 = load @data\n %s\n store @data, %%v\n return\n}",
                                 s->code));
    ir_validate(module, "parsing");
    s->check(module, s->expected);
}

/* The code has the ids %x and %y and a uniform %n, and makes %v. */
static void examine(const char *code, void (*check)(ir_module *, const void *),
                    const void *expected)
{
    study s = {.code = code, .check = check, .expected = expected};
    cr_assert_eq(arena_run(&s.memory, run_study, &s), WEFT_OK, "%s", s.memory.message);
    arena_free(&s.memory);
}

typedef struct shape_case {
    const char *code;
    lane_kind lanes;
    int stride;
    bool is_speculated, is_by_row;
} shape_case;

static void check_shape(ir_module *module, const void *data)
{
    const shape_case *expected = data;
    const shape *shapes =
        shapes_analyze(module->kernel, (gang_form){IR_LOCAL_ID, 16, 2, true, false});
    const shape *s = &shapes[ir_operand(module->kernel->body->body->last->previous, 1)->id];
    cr_expect_eq(s->lanes, expected->lanes, "%s", expected->code);
    cr_expect(s->lanes == LANES_VARYING || s->stride == expected->stride, "%s", expected->code);
    cr_expect_eq(s->is_speculated, expected->is_speculated, "%s", expected->code);
    cr_expect_eq(s->rows != ROWS_SAME, expected->is_by_row, "%s", expected->code);
}

#define COUNT(first, bound)                                                                        \
    "%v: i32 = loop $l (%i: i32 = " first ") {\n %done = sle " bound ", %i\n"                      \
    " if %done { break $l %i }\n %next = add %i, 1\n continue %next\n }"

Test(shapes, follow_strides_and_bet_only_before_an_effect)
{
    static const shape_case cases[] = {
        {"%a = mul %x, 12\n %v = sub %n, %a", LANES_LINEAR, -12, false, false},
        {"%a = mul %y, %n\n %v = add %a, %x", LANES_LINEAR, 1, false, true},
        {"%v = sub %x, %x", LANES_UNIFORM, 0, false, false},
        {"%v = mul %x, %n", LANES_VARYING, 0, false, false},
        {"%a = shl %x, 8\n %v: i8 = narrow %a", LANES_UNIFORM, 0, false, false},
        {"%v = smin %x, %n", LANES_LINEAR, 1, true, false},
        {"store @data, %n\n %v = smin %x, %n", LANES_LIKELY, 1, false, false},
        {"%v = sdiv %x, %n", LANES_UNIFORM, 0, true, false},
        {"%v = and %x, 3", LANES_VARYING, 0, false, false},
        {"%c = slt %x, %n\n %v: i32 = if %c { break 1 } else { break 2 }", LANES_UNIFORM, 0, false,
         false},
        {"store @data, %n\n %c = slt %x, %n\n %v: i32 = if %c { break 1 } else { break 2 }",
         LANES_VARYING, 0, false, true},
        {COUNT("0", "%n"), LANES_UNIFORM, 0, false, false},
        {COUNT("0", "%x"), LANES_VARYING, 0, false, true},
        {"%v: i32 = atomic add @data, 1", LANES_VARYING, 0, false, true},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        examine(cases[i].code, check_shape, &cases[i]);
}

static size_t count_ops(const ir_function *function, ir_op op)
{
    size_t count = 0;
    IR_FOR_EACH (node, function->body)
        count += node->op == op;
    return count;
}

static void check_alignment(ir_module *module, const void *is_rebuilt)
{
    const ir_function *before = module->kernel;
    pass_align_barriers(module, false);
    ir_validate(module, "aligning barriers");
    cr_expect_eq(module->kernel != before, *(const bool *)is_rebuilt);
    const shape *shapes = shapes_in_group(module->kernel);
    IR_FOR_EACH (node, module->kernel->body)
        cr_expect_not(node->op == IR_BARRIER && shapes[node->id].is_masked);
    cr_expect_gt(count_ops(module->kernel, IR_BARRIER), 0);
}

Test(barriers, are_rebuilt_only_if_a_work_item_may_miss_one)
{
    examine("%c = slt %n, 5\n if %c { barrier local }\n %v = add %x, 1", check_alignment,
            &(bool){false});
    examine("barrier local\n %c = slt %x, %n\n if %c { return }\n %v = add %x, 1", check_alignment,
            &(bool){false});
    examine("%c = slt %x, %n\n if %c { return }\n barrier local\n %v = add %x, 1", check_alignment,
            &(bool){true});
}

static void check_kept(ir_module *module, const void *expected)
{
    size_t objects = module->objects.count, arrays = 0;
    phase_list phases = phases_for_group(module);
    ir_validate(module, "splitting phases");
    for (size_t i = objects; i < module->objects.count; i++)
        arrays += module->objects.items[i]->bytes > 8;
    cr_expect_geq(phases.functions.count, 2);
    cr_expect_eq(arrays, *(const size_t *)expected);
}

Test(phases, keep_an_array_only_for_what_differs_and_cannot_be_made_again)
{
    examine("%v = add %x, %n\n barrier local", check_kept, &(size_t){0});
    examine("%v: i32 = loop $l (%i: i32 = %x) {\n barrier local\n store @data, %i\n"
            " %done = eq %n, 0\n if %done { break $l 0 }\n %next = add %i, %n\n continue %next\n }",
            check_kept, &(size_t){0});
    examine("%p = offset @data, %x\n %v: i32 = load %p\n barrier local", check_kept, &(size_t){1});
}
