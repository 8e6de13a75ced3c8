/* The validator refuses each broken rule, and allows what only looks odd. */
#include "compiler/ir/ir.h"

#include <criterion/criterion.h>
#include <string.h>

static arena memory;

static void free_memory(void)
{
    arena_free(&memory);
}

TestSuite(validate, .fini = free_memory);

static void validate(void *module)
{
    ir_validate(module, "the test");
}

/* `rule` is NULL for a valid module. */
static void expect_module(ir_module *module, const char *rule)
{
    weft_status status = arena_run(&memory, validate, module);
    if (!rule) {
        cr_expect_eq(status, WEFT_OK, "%s", memory.message);
        return;
    }
    cr_assert_eq(status, WEFT_ERROR_INTERNAL, "not refused for '%s'", rule);
    cr_expect(strstr(memory.message, rule) && strstr(memory.message, "after the test"),
              "wanted '%s', got: %s", rule, memory.message);
}

static ir_module *parse_body(const char *body)
{
    return ir_parse(&memory, arena_format(&memory,
                                          "variable @v private 4 bytes align 4\n"
                                          "table @t read_only 1 bytes align 1 { 00 }\n"
                                          "function @f(%%i: i32, %%x: f32, %%c: bool, %%p: global) "
                                          "{\n%s\n}\nfunction @g(%%i: i32) -> (i32) { return %%i }",
                                          body));
}

Test(validate, rules_within_a_function)
{
    static const char *const cases[][2] = {
        {"%a = add %i, %x", "one type"},
        {"%a = add %c, %c", "operands of this type"},
        {"%a = xor %c, %c", NULL},
        {"%a = fadd %i, %i", "operands of this type"},
        {"%a = eq %p, %p", "operands of this type"},
        {"%a: i32 = eq %i, %i", "result has the wrong type"},
        {"%a = fma %x, %x", "number of operands"},
        {"%a: i32 = zext %i", "cannot convert"},
        {"%a: bool = narrow %i", "cannot convert"},
        {"%a: f64 = bitcast %i", "cannot convert"},
        {"%a: local = bitcast %p", "cannot convert"},
        {"%a: f64 = bitcast %p", "cannot convert"},
        {"%a = select %i, %x, %x", "no bool"},
        {"%a = offset %p, i16 1", "neither i32 nor i64"},
        {"%a: bool = load %p", "cannot hold"},
        {"%a: i32 = load %i", "no pointer"},
        {"%a: i32 = load %p align 3", "power of two"},
        {"%a: i32 = load @v", "address is of a variable"},
        {"%a: i32 = load_wide %p", "number of results"},
        {"%a: i32, %b: f32 = load_wide %p", "one type"},
        {"store %p, %i, %x", "one type"},
        {"store @t, i8 0", "read-only"},
        {"%a = atomic add %p, %x", "operands of this type"},
        {"%a = atomic compare_exchange %p, %i", "number of operands"},
        {"%a = variable @t", "no variable"},
        {"%a = query global_id i64 0", "no i32"},
        {"%a: i32 = call @g(%x)", "wrong type"},
        {"call @g(%i)", "number of values"},
        {"%a: i32 = constant", "cannot stand in a region"},
        {"barrier at 3:1:1", "no file"},
        {"if %i {}", "no bool"},
        {"if %c { %a = add %i, 1 }\n %b = add %a, 1", "not visible"},
        {"if %c { %a = add %i, 1 } else { %b = add %a, 1 }", "not visible"},
        {"loop (%n = %i) { break }\n %b = add %n, 1", "not visible"},
        {"block $b {}\n break $b", "does not enclose"},
        {"%a: i32 = block { break }", "number of values"},
        {"%a: i32 = block { barrier }", "one terminator"},
        {"return\n barrier", "one terminator"},
        {"loop {}", "empty"},
        {"loop $l { if %c { continue $l }\n break }", "own body"},
        {"block { continue }", "own body"},
        {"loop (%n = %i) { continue %x }", "wrong type"},
        {"block {}\n unreachable", "can be reached"},
        {"loop { continue }\n unreachable", NULL},
        {"%a: i32 = block { return }\n store %p, %a", NULL},
        {"call @f(%i, %x, %c, %p)", "recursive"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_module(parse_body(cases[i][0]), cases[i][1]);
}

Test(validate, rules_of_a_module)
{
    static const char *const cases[][2] = {
        {"shared @s global 4 bytes align 4", "wrong space"},
        {"shared @s local 4 bytes align 0", "power of two"},
        {"table @t read_only 4 bytes align 4", "have data"},
        {"function @a() { call @b() }\nfunction @b() { call @a() }", "recursive"},
        {"kernel @k group 1 1 1\nfunction @k(%i: i32) {}", "no parameters"},
        {"kernel @k group 1 0 1\nfunction @k() {}", "group is empty"},
        {"kernel @k group 1 1 1\nfunction @k() { %a = query global_id 0 }", "no queries"},
        {"kernel @k group 1 1 1\nfunction @k() { call @a() }\nfunction @b() { barrier }\n"
         "function @a() { call @b() }",
         "no memory but tables"},
        {"kernel @k group 1 1 1\nfunction @k() {}\nfunction @unused() { barrier }", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_module(ir_parse(&memory, cases[i][0]), cases[i][1]);
}

Test(validate, links_that_text_cannot_break)
{
    static const char *const rules[] = {"linked wrongly", "not visible", "not the function's own",
                                        "out of range or taken", "result or parameter is linked"};
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        ir_module *module = parse_body("%a = add %i, 1\n %b: i32 = call @g(%a)");
        ir_node *add = module->functions.items[0]->body->body->first, *call = add->next;
        if (i == 0)
            call->previous = NULL;
        else if (i == 1)
            ir_remove(add);
        else if (i == 2)
            add->operands.items[1] = ir_constant(module->functions.items[1], IR_I32, 1);
        else if (i == 3)
            call->id = add->id;
        else
            call->results.items[0]->owner = add;
        expect_module(module, rules[i]);
    }
}

Test(validate, depth_is_bounded)
{
    for (int depth = IR_MAX_DEPTH; depth <= IR_MAX_DEPTH + 1; depth++) {
        ir_module *module = ir_module_create(&memory);
        ir_function *function = ir_function_create(module, "f");
        ir_node *owner = function->body;
        for (int i = 0; i <= depth; i++) {
            ir_builder builder = {.function = function, .region = owner->body};
            ir_node *inner = i < depth ? ir_build(&builder, IR_BLOCK, IR_VOID, NULL, 0) : NULL;
            ir_build_jump(&builder, IR_BREAK, owner, NULL, 0);
            owner = inner;
        }
        expect_module(module, depth > IR_MAX_DEPTH ? "too deeply" : NULL);
        if (depth == IR_MAX_DEPTH)
            expect_module(ir_parse(&memory, ir_print(module, &memory)), NULL);
    }
}
