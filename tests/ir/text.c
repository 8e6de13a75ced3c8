/* Printing and parsing. */
#include "compiler/ir/ir.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

static arena memory;

static void free_memory(void)
{
    arena_free(&memory);
}

TestSuite(text, .fini = free_memory);

static void reprint(void *data)
{
    const char **source = (const char **)data;
    *source = ir_print(ir_parse(&memory, *source), &memory);
}

static void expect_printed(const char *source, const char *expected)
{
    cr_assert_eq(arena_run(&memory, reprint, (void *)&source), WEFT_OK, "%s", memory.message);
    cr_expect_str_eq(source, expected);
}

static const char everything[] =
    "kernel @k group 8 4 2 small_buffers disjoint_buffers\n"
    "file \"a \\22b\\22\\5c\\0a\xc3\xa9.cl\"\n"
    "file \"{//.h\"\n"
    "binding @data global 3 align 16\n"
    "constants @data.1 read_only 104 bytes align 8\n"
    "shared @\"a }\" local 256 bytes align 4\n"
    "variable @\"\" private 4 bytes align 4\n"
    "table @short read_only 2 bytes align 1 { 0a ff }\n"
    "table @long read_only 17 bytes align 1 {\n"
    "    00 01 02 03 04 05 06 07 08 09 0a 0b 0c 0d 0e 0f 10\n"
    "}\n"
    "\n"
    "function @k() at 1:1 {\n"
    "    %0: i32 = group_id z\n"
    "    %1: private = variable @\"\"\n"
    "    %2: f32, %3: bool = call @k.1(0.1, null) at 1:2:3\n"
    "    %4: i32 = loop $0 (%5: i32 = %0, %6: f64 = -0.0) {\n"
    "        block $1 {\n"
    "            if %3 at 5:1 {\n"
    "                break $0 -7\n"
    "            } else {\n"
    "                break $1\n"
    "            }\n"
    "            unreachable\n"
    "        }\n"
    "        %7: global = offset @data, i64 0xffffffff00000000\n"
    "        %8: f16, %9: f16 = load_wide %7 align 4 volatile\n"
    "        store @\"a }\", bf16 nan(0xffc1), nan, -inf, undefined align 1\n"
    "        %10: i64 = atomic compare_exchange %7, 0, 1\n"
    "        barrier local global\n"
    "        fence global\n"
    "        continue %5, 1e+300\n"
    "    }\n"
    "    if true at 9:1 {\n"
    "        break at 10:1\n"
    "    }\n"
    "}\n"
    "\n"
    "function @k.1(%0: f32, %1: local) -> (f32, bool) never_inline {\n"
    "    %2: i64 = query global_size 1\n"
    "    %3: f32 = fma %0, 2.0, 1.0000001 exact\n"
    "    %4: bool = slt i64 5, %2\n"
    "    return %3, %4\n"
    "}\n";

Test(text, everything_round_trips)
{
    expect_printed(everything, everything);
    const ir_module *module = ir_parse(&memory, everything);
    cr_expect_str_eq(module->files.items[0], "a \"b\"\\\n\xc3\xa9.cl");
    cr_expect_str_eq(module->objects.items[1]->name, "data");
    cr_expect_str_eq(module->objects.items[2]->name, "a }");
    cr_expect_eq(module->objects.items[4]->data[1], 0xff);
    const ir_node *call = module->kernel->body->body->first->next->next;
    cr_expect_eq(call->callee, module->functions.items[1]);
    cr_expect(call->location.file == 1 && call->location.line == 2 && call->location.column == 3);
}

Test(text, handwritten_text_may_be_loose)
{
    expect_printed("\xef\xbb\xbf// A comment {\r\n\r\n"
                   "function @f(%the.value: i8) {\r\n"
                   "\t%x = add %the.value, 255 // }\r\n"
                   "\t%x = eq %x, 0x7f\r\n"
                   "\tif $unused %x { return } else { break $unused }\r\n"
                   "\treturn\r\n}",
                   "function @f(%0: i8) {\n    %1: i8 = add %0, -1\n    %2: bool = eq %1, 127\n"
                   "    if %2 {\n        return\n    }\n}\n");
}

Test(text, constants_keep_every_bit)
{
    unsigned short seed[3] = {4, 5, 6};
    ir_module *module = ir_module_create(&memory);
    ir_function *function = ir_function_create(module, "f");
    ir_builder builder = {.function = function, .region = function->body->body};
    for (int i = 0; i < 20000; i++) {
        uint64_t bits = (uint64_t)jrand48(seed) << 32 ^ (uint32_t)jrand48(seed);
        ir_node *constant = ir_constant(function, IR_BOOL + i % IR_F64, bits >> i % 7 * 9);
        ir_build_unary(&builder, IR_BITCAST, constant);
    }
    const ir_module *read = ir_parse(&memory, ir_print(module, &memory));
    const ir_node *copy = read->functions.items[0]->body->body->first;
    IR_FOR_EACH (node, function->body) {
        if (ir_operand(copy, 0)->bits != ir_operand(node, 0)->bits ||
            ir_operand(copy, 0)->type != node->type)
            cr_assert_fail("%s %llx", ir_type_name(node->type),
                           (unsigned long long)ir_operand(node, 0)->bits);
        copy = copy->next;
    }
}

static void expect_error(const char *source, const char *message)
{
    cr_assert_neq(arena_run(&memory, reprint, (void *)&source), WEFT_OK, "%s", source);
    cr_expect(strstr(memory.message, message), "%s", memory.message);
}

Test(text, errors_name_their_place_and_cause)
{
    expect_error("function @f() {\n  %a = add %b, 1\n}",
                 "line 2, column 12 of the IR: %b is not defined\n  %a = add %b, 1");
    expect_error("function @f() { jump }", "expected an operation");
    expect_error("function @f() { %a = add 1, 2 }", "a constant after its type");
    expect_error("function @f() { %a = zext i8 1 }", "%a needs a type");
    expect_error("function @f() { %a: i8 = add 256, 1 }", "too large");
    expect_error("function @f() { %a: i8 = add 1.5, 1 }", "whole number");
    expect_error("function @f() { break $out }", "$out is not defined");
    expect_error("function @f() {}\nfunction @f() {}", "@f is defined twice");
    expect_error("table @t read_only 2 bytes align 1 { 00 }", "hexadecimal");
    expect_error("kernel @k group 1 1 1", "@k is not defined");
}

Test(text, deep_nesting_is_refused)
{
    text source = {.memory = &memory};
    text_print(&source, "function @f() {");
    for (int i = 0; i < 100000; i++)
        text_print(&source, "block {");
    for (int i = 0; i <= 100000; i++)
        text_print(&source, "}");
    expect_error(source.data, "nested over");
}

Test(text, text_that_stops_early_is_refused)
{
    size_t kernel_end = (size_t)(strstr(everything, "return %3") - everything);
    for (size_t length = 1; length < kernel_end; length++) {
        const char *source = arena_copy(&memory, everything, length);
        cr_assert_eq(arena_run(&memory, reprint, (void *)&source), WEFT_ERROR_COMPILE, "%zu",
                     length);
    }
}
