/* Lowered accesses must leave memory as the originals do, and keep pass_lower_accesses()'s
 * promises.
 */
#include "machine.h"

#include "compiler/ir/syntax.h"

#include <criterion/criterion.h>
#include <string.h>

static const weft_target_traits narrow_types = WEFT_TARGET_INT8 | WEFT_TARGET_INT16;

static const char objects[] = "binding @buffer global 0 align 16\n"
                              "shared @tile local 256 bytes align 16\n"
                              "variable @own private 256 bytes align 16\n";

static ir_module *parse(arena *memory, const char *code)
{
    return ir_parse(memory, arena_format(memory,
                                         "%sfunction @f(%%i: i32) {\n"
                                         "%%own: private = variable @own\n%s}\n",
                                         objects, code));
}

static void check_promises(const ir_module *module, weft_target_traits traits)
{
    ir_type elements[MACHINE_OBJECTS] = {0};
    IR_FOR_EACH (node, module->functions.items[0]->body) {
        if (!ir_is_access(node))
            continue;
        const ir_object *object = ir_pointer_base(ir_operand(node, 0))->object;
        ir_type type = ir_access_type(node);
        size_t count = ir_access_count(node);
        cr_assert(node->alignment == count * ir_type_bytes(type) && node->alignment <= 16);
        cr_assert(type >= IR_I32 || (count == 1 && (traits & narrow_types)));
        cr_assert(node->op != IR_ATOMIC || node->index != IR_ATOMIC_FADD);
        if (object->kind == IR_OBJECT_BINDING)
            continue;
        cr_assert(count == 1 && (!elements[object->id] || elements[object->id] == type));
        elements[object->id] = type;
    }
}

/* Gives the lowered code as text. */
static const char *compare(arena *memory, const char *code, weft_target_traits traits)
{
    ir_module *original = parse(memory, code), *lowered = parse(memory, code);
    pass_lower_accesses(lowered, traits);
    pass_simplify(lowered->functions.items[0], true);
    pass_widen_integers(lowered->functions.items[0]);
    ir_validate(lowered, "lowering");
    check_promises(lowered, traits);

    machine wanted = {WEFT_TARGET_SUBNORMALS, .seed = 1};
    for (size_t i = 0; i < sizeof wanted.memory; i++)
        wanted.memory[i] = (uint8_t)random_bits(&wanted.seed) & 0xbf; /* No NaN. */
    machine found = wanted;
    machine_run(&wanted, original->functions.items[0], &(uint64_t){16});
    machine_run(&found, lowered->functions.items[0], &(uint64_t){16});
    cr_assert_arr_eq(found.memory, wanted.memory, sizeof found.memory, "%s", code);
    return ir_print(lowered, memory);
}

/* Names a random place %NAME_STEP, and gives its alignment. */
static unsigned write_pointer(text *code, uint64_t *seed, const char *name, unsigned least)
{
    static const char *const bases[] = {"@buffer", "@tile", "%own"};
    unsigned alignment = least << random_bits(seed) % 5;
    alignment = alignment > 16 ? 16 : alignment;
    text_print(code, "%%%s_at = add %%i, %u\n", name,
               (unsigned)(random_bits(seed) % 6) * alignment);
    text_print(code, "%%%s = offset %s, %%%s_at\n", name,
               bases[random_bits(seed) % (least > 1 ? 2 : 3)], name);
    return alignment;
}

static void write_copy(text *code, uint64_t *seed, unsigned step)
{
    static const char *const types[] = {"i8", "i16", "i32", "i64", "f32", "f64"};
    static const unsigned counts[] = {1, 1, 2, 3, 4, 8, 16};
    const char *type = types[random_bits(seed) % COUNT_OF(types)];
    unsigned count = counts[random_bits(seed) % COUNT_OF(counts)];
    unsigned from = write_pointer(code, seed, arena_format(code->memory, "from%u", step), 1);
    unsigned to = write_pointer(code, seed, arena_format(code->memory, "to%u", step), 1);
    for (unsigned i = 0; i < count; i++)
        text_print(code, "%s%%v%u_%u: %s", i ? ", " : "", step, i, type);
    text_print(code, " = %s %%from%u align %u\nstore %%to%u", count > 1 ? "load_wide" : "load",
               step, from, step);
    for (unsigned i = 0; i < count; i++)
        text_print(code, ", %%v%u_%u", step, i);
    text_print(code, " align %u\n", to);
}

static void write_atomic(text *code, uint64_t *seed, unsigned step)
{
    ir_atomic kind = (ir_atomic)(random_bits(seed) % IR_ATOMIC_COUNT);
    unsigned bytes = random_bits(seed) % 2 ? 4 : 8;
    char letter = kind == IR_ATOMIC_FADD ? 'f' : 'i';
    write_pointer(code, seed, arena_format(code->memory, "at%u", step), bytes);
    text_print(code, "%%now%u: %c%u = load %%at%u\n", step, letter, bytes * 8, step);
    text_print(code, "%%old%u: %c%u = atomic %s %%at%u, %%now%u", step, letter, bytes * 8,
               ir_index_words(IR_ATOMIC)[kind], step, step);
    text_print(code, "%s\nstore %%own, %%old%u\n", kind == IR_ATOMIC_COMPARE_EXCHANGE ? ", 77" : "",
               step);
}

static void check_random_code(void *memory)
{
    for (uint64_t trial = 0, seed = 0; trial < 600; trial++) {
        text code = {.memory = memory};
        for (unsigned step = 0; step <= trial % 3; step++)
            (random_bits(&seed) % 3 ? write_copy : write_atomic)(&code, &seed, step);
        compare(memory, code.data,
                (trial & 1 ? narrow_types : 0) | (trial & 4 ? WEFT_TARGET_BUFFER_ADDRESSES : 0));
    }
}

Test(accesses, any_mix_of_widths_and_alignments_keeps_its_meaning)
{
    with_arena(check_random_code);
}

static void check_shapes(void *memory)
{
    const char *code = compare(memory,
                               "%a: f32, %b: f32, %c: f32, %d: f32 = load_wide @buffer align 16\n"
                               "store @tile, %a, %b, %c, %d align 16\n",
                               0);
    cr_assert(strstr(code, "load_wide @buffer align 16") && !strstr(code, "bitcast"), "%s", code);

    const char *byte = "%p = offset @tile, %i\n%v: i8 = load @buffer\nstore %p, %v\n";
    cr_assert_null(strstr(compare(memory, byte, narrow_types), "atomic"));
    code = compare(memory, byte, 0);
    cr_assert(strstr(code, "atomic and") && strstr(code, "atomic or") && !strstr(code, "loop"));
}

Test(accesses, plain_code_stays_plain_and_shared_words_change_by_atomics)
{
    with_arena(check_shapes);
}
