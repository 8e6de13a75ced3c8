/* The reference plugin on IR text, for what OpenCL C cannot pin down. */
#include "compiler/ir/ir.h"

#include <weft/plugin.h>

#include <criterion/criterion.h>
#include <fenv.h>
#include <string.h>

enum { WORDS = 16 };

static const weft_plugin *plugin;
static weft_plugin_driver *driver;
static weft_plugin_device *device;
static weft_plugin_error error;
static arena memory;
static _Alignas(16) uint32_t words[WORDS];

static void open_device(void)
{
    plugin = weft_plugin_entry(WEFT_PLUGIN_ABI);
    weft_plugin_host host = {.size = sizeof host, .build_id = ir_build_id};
    uint32_t count = 0;
    cr_assert_eq(plugin->driver_open(&host, &driver, &count, &error), WEFT_OK);
    cr_assert_eq(count, 1);
    cr_assert_eq(plugin->device_open(driver, 0, &device, &error), WEFT_OK);
}

static void close_device(void)
{
    plugin->device_close(device);
    plugin->driver_close(driver);
    arena_free(&memory);
}

TestSuite(plugin, .init = open_device, .fini = close_device);

/* Runs two groups of `items`. @all is `words`, and @tail, which is only read, its second half. */
static weft_status run(unsigned items, const char *declarations, const char *body)
{
    const char *source = arena_format(&memory,
                                      "kernel @k group %u 1 1\nfile \"k.cl\"\nfile \"k.h\"\n"
                                      "binding @all global 0 align 4\n"
                                      "binding @tail global 1 align 4\n"
                                      "constants @constants read_only 4 bytes align 4\n"
                                      "%s\nfunction @k() {\n%s\n}\n",
                                      items, declarations, body);
    weft_compile_request request = {.size = sizeof request,
                                    .name = "k",
                                    .source = source,
                                    .bindings =
                                        (weft_access[]){WEFT_ACCESS_READ_WRITE, WEFT_ACCESS_READ},
                                    .binding_count = 2,
                                    .constant_bytes = 4};
    weft_dispatch dispatch = {
        .size = sizeof dispatch,
        .bindings = (weft_binding[]){{(void *)words, 0, sizeof words},
                                     {(void *)words, sizeof words / 2, sizeof words / 2}},
        .constants = &(uint32_t){77},
        .group_count = {2, 1, 1},
        .origin = {100, 20, 3}};
    cr_assert_eq(plugin->kernel_compile(device, &request, &dispatch.kernel, &error), WEFT_OK, "%s",
                 error.message);
    weft_status status = plugin->dispatch(device, NULL, &dispatch, &error);
    plugin->kernel_destroy(device, dispatch.kernel);
    return status;
}

static void expect_result(const char *declarations, const char *body, uint32_t first_word)
{
    cr_assert_eq(run(1, declarations, body), WEFT_OK, "%s", error.message);
    cr_expect_eq(words[0], first_word, "%u from:\n%s", words[0], body);
}

static void expect_fault(const char *declarations, const char *body, const char *message)
{
    cr_assert_eq(run(2, declarations, body), WEFT_ERROR_KERNEL, "no fault in:\n%s", body);
    cr_expect(strstr(error.message, message), "%s", error.message);
}

Test(plugin, refuses_another_build)
{
    weft_plugin_host host = {.size = sizeof host, .build_id = "another"};
    weft_plugin_driver *other = NULL;
    cr_expect_neq(plugin->driver_open(&host, &other, &(uint32_t){0}, &error), WEFT_OK);
    cr_expect(strstr(error.message, "another") && strstr(error.message, ir_build_id));
}

Test(plugin, refuses_unfinished_code)
{
    weft_compile_request request = {.name = "k", .source = "function @k() {}"};
    weft_plugin_kernel *kernel = NULL;
    cr_expect_eq(plugin->kernel_compile(device, &request, &kernel, &error), WEFT_ERROR_INTERNAL);
    cr_expect(strstr(error.message, "not finished"));
}

Test(plugin, loop_parameters_change_all_at_once)
{
    expect_result("",
                  "%r: i32 = loop $l (%i: i32 = 0, %a: i32 = 1, %b: i32 = 2, %c: i32 = 3) {\n"
                  "  %done = eq %i, 4\n"
                  "  if %done {\n %x = mul %a, 100\n %y = mul %b, 10\n %z = add %x, %y\n"
                  "    %w = add %z, %c\n break $l %w }\n"
                  "  %n = add %i, 1\n continue %n, %c, %a, %b\n"
                  "}\n store @all, %r",
                  312);
}

Test(plugin, nested_calls_keep_their_callers_values)
{
    expect_result("function @inner(%x: i32) -> (i32, i32) {\n %y = add %x, 1\n return %y, %x }\n"
                  "function @outer(%x: i32) -> (i32) {\n %a: i32, %b: i32 = call @inner(%x)\n"
                  "  %c: i32, %d: i32 = call @inner(%a)\n %e = mul %b, %c\n return %e }",
                  "%n: i32 = load @constants\n %a: i32 = call @outer(%n)\n"
                  "%b: i32 = call @outer(2)\n %c = add %a, %b\n store @all, %c",
                  77 * 79 + 2 * 4);
}

Test(plugin, pointers_survive_integers_and_memory)
{
    expect_result("variable @slot private 8 bytes align 8\n"
                  "table @t read_only 8 bytes align 4 { 01 00 00 00 05 01 00 00 }",
                  "%slot = variable @slot\n %before = offset @t, -400\n store %slot, %before\n"
                  "%bits: i64 = load %slot\n %moved = add %bits, 404\n"
                  "%p: read_only = bitcast %moved\n %v: i32 = load %p\n store @all, %v",
                  261);
}

Test(plugin, overlapping_bindings_subtract_as_their_memory_does)
{
    expect_result("",
                  "%a: i64 = bitcast @all\n %t: i64 = bitcast @tail\n %d = sub %t, %a\n"
                  "%n: i32 = narrow %d\n store @all, %n",
                  sizeof words / 2);
}

Test(plugin, rounds_to_nearest_whatever_the_application_does)
{
    cr_assert_eq(fesetround(FE_UPWARD), 0);
    expect_result("", "%s: f32 = fadd 1.0, 1e-10\n store @all, %s", 0x3f800000);
    cr_expect_eq(fegetround(), FE_UPWARD);
}

Test(plugin, a_fault_names_its_file_and_work_item)
{
    expect_fault("",
                 "%g = group_id x\n %l = local_id x\n %both = and %g, %l\n %n = mul %both, -4\n"
                 "%p = offset @tail, %n\n %v: i32 = load %p at 1:7:9",
                 "k.h:7:9: in work-item (103, 20, 3) with local id (1, 0, 0): out-of-bounds read "
                 "of 4 bytes at offset -4 of 'tail', which has 32 bytes");
}

Test(plugin, a_fault_in_a_built_in_is_placed_at_its_call)
{
    expect_fault("function @f(%c: bool) {\n if %c {}\n}", "call @f(undefined) at 4:2",
                 "k.cl:4:2: in work-item (100, 20, 3) with local id (0, 0, 0): an uninitialised "
                 "value decides a branch; it was read from a variable at k.cl:4:2");
}

Test(plugin, bad_pointers)
{
    expect_fault("", "%p = offset @all, 56\n %a: i32, %b: i32, %c: i32 = load_wide %p",
                 "read of 12 bytes at offset 56 of 'all'");
    expect_fault("", "%p = offset @all, i64 0x10000000000\n store %p, i8 1",
                 "write of 1 byte at offset 1099511627776 of 'all'");
    expect_fault("", "%p: global = offset null, 8\n %v: i32 = load %p", "through a null pointer");
    expect_fault("", "%p: global = bitcast i64 0x7f0012345678\n %v: i32 = load %p",
                 "through an invalid pointer");
    expect_fault("", "%p = offset @all, 4\n store %p, i32 1, 2 align 8", "misaligned write");
    expect_fault("", "store @tail, i32 1", "of 'tail', which is read-only");
    expect_fault("", "%i: i64 = bitcast @all\n %p: local = bitcast %i\n %v: i32 = load %p",
                 "in global memory, through a pointer to local memory");
}

Test(plugin, masked_unset_bits_do_not_count)
{
    expect_result("",
                  "%u: i32 = zext i8 undefined\n %high = shl %u, 8\n %mixed = or %high, 5\n"
                  "%low = and %mixed, 255\n %ones = or %u, 255\n %sum = add %low, %ones\n"
                  "%picked = select true, %sum, undefined\n"
                  "%same = select undefined, %picked, %sum\n store @all, %same",
                  260);
    expect_fault("", "%u: i32 = and undefined, 256 at 3:1\n store @all, %u at 4:1",
                 "is stored to 'all'; it was read from a variable at k.cl:3:1");
    expect_fault("", "%v: i32 = select undefined, 1, 2\n store @all, %v", "is stored to 'all'");
    expect_fault("", "%v: i32 = atomic add @all, undefined", "is stored to 'all'");
}

Test(plugin, a_variable_is_unset_each_time_it_is_made)
{
    expect_fault("variable @v private 4 bytes align 4",
                 "loop (%first: bool = true) {\n %v = variable @v\n"
                 "  if %first { store %v, i32 0 }\n %x: i32 = load %v at 6:1\n"
                 "  %p = offset @all, %x\n store %p, i32 1\n continue false }\n unreachable",
                 "forms an address; it was read from 'v' at k.cl:6:1");
}

Test(plugin, races_are_exact_to_the_byte)
{
    const char *own_byte = "%g = group_id x\n %l = local_id x\n %twice = add %g, %g\n"
                           "%id = add %twice, %l\n %p = offset @all, %id\n %v: i8 = narrow %id\n"
                           "%rest = offset @all, 4\n %unwritten: i32 = load %rest\n"
                           "store %p, %v at 2:1";
    cr_assert_eq(run(2, "", own_byte), WEFT_OK, "%s", error.message);
    cr_expect_eq(words[0], 0x03020100);
    expect_fault("", arena_format(&memory, "%%whole: i32 = load @all at 1:1\n%s", own_byte),
                 "the read at offset 0 of 'all' races with the write at k.cl:2:1");
    expect_fault("",
                 "%wide: i64 = load @tail at 1:1\n %l = local_id x\n %second = eq %l, 1\n"
                 "if %second {\n %p = offset @all, 39\n store %p, i8 0 at 2:1 }",
                 "the write at offset 39 of 'all' races with the read at k.cl:1:1");
}
