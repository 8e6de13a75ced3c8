/* The lowered forms of 16-bit arithmetic and of fma must give the bits that the IR defines. Each is
 * built on constants, lowered, and folded back to one. */
#include "compiler/passes/passes.h"

#include <criterion/criterion.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

typedef struct trial {
    arena memory;
    ir_op op;
    ir_type type, from;
    size_t count;
    uint64_t operands[3], result;
} trial;

static void lower_and_fold(void *data)
{
    trial *t = data;
    ir_function *function = ir_function_create(ir_module_create(&t->memory), "f");
    ir_builder builder = {function, .region = function->body->body};
    ir_node *operands[3];
    for (size_t i = 0; i < t->count; i++)
        operands[i] = ir_constant(function, t->from, t->operands[i]);
    ir_node *value = ir_build(&builder, t->op, t->type, operands, t->count);
    ir_add_result(function, function->body, t->type);
    const ir_node *end = ir_build_jump(&builder, IR_BREAK, function->body, &value, 1);

    pass_lower_small_floats(function);
    pass_lower_float_fma(function, true);
    ir_validate(function->module, "lowering");
    IR_FOR_EACH (node, function->body)
        cr_assert(node->type != IR_F16 && node->type != IR_BF16 && node->op != IR_FMA);
    pass_tidy(function);
    cr_assert_eq(ir_operand(end, 0)->op, IR_CONSTANT);
    t->result = ir_operand(end, 0)->bits;
}

static void check(ir_op op, ir_type type, ir_type from, size_t count, const uint64_t *operands)
{
    trial t = {.op = op, .type = type, .from = from, .count = count};
    memcpy(t.operands, operands, count * sizeof *operands);
    cr_assert_eq(arena_run(&t.memory, lower_and_fold, &t), WEFT_OK, "%s", t.memory.message);
    arena_free(&t.memory);
    uint64_t expected = ir_evaluate(op, type, from, t.operands);
    bool both_nan = ir_is_float(type) && isnan(ir_bits_to_double(type, expected)) &&
                    isnan(ir_bits_to_double(type, t.result));
    cr_assert(both_nan || t.result == expected,
              "%s %s to %s of %" PRIx64 " %" PRIx64 " %" PRIx64 " is %" PRIx64 ", not %" PRIx64,
              ir_ops[op].name, ir_type_name(from), ir_type_name(type), t.operands[0], t.operands[1],
              t.operands[2], t.result, expected);
}

/* Random bits with a run of zeros in them, which makes ties and near-ties common. */
static uint64_t draw(uint64_t *seed, ir_type type)
{
    uint64_t words[2];
    for (size_t i = 0; i < 2; i++) {
        *seed = *seed * 6364136223846793005U + 1442695040888963407U;
        words[i] = *seed ^ *seed >> 29;
    }
    unsigned width = ir_type_bits(type);
    uint64_t run = ((UINT64_C(1) << (words[1] >> 8) % width) - 1) & ~(words[1] >> 20 & 3);
    return words[0] & ~run & UINT64_MAX >> (64 - width);
}

static void sweep(ir_op op, ir_type type, ir_type from, size_t count)
{
    uint64_t seed = op * 1000U + type * 20U + from;
    for (unsigned i = 0; i < 1500; i++) {
        uint64_t operands[3];
        for (size_t j = 0; j < count; j++)
            operands[j] = draw(&seed, from);
        /* Few random doubles are within a small float's range. */
        if (from == IR_F64 && i % 4)
            operands[0] = (operands[0] & ~(UINT64_C(0x7ff) << 52)) | (995 + i % 48ULL) << 52;
        check(op, type, from, count, operands);
    }
}

Test(small_floats, arithmetic_and_conversions_match_the_definition)
{
    static const ir_op binary[] = {IR_FADD, IR_FSUB, IR_FMUL, IR_FDIV, IR_FMIN, IR_FMAX};
    static const ir_op unary[] = {IR_FNEG, IR_FABS, IR_SQRT, IR_FLOOR, IR_RINT};
    for (ir_type small = IR_F16; small <= IR_BF16; small++) {
        for (size_t i = 0; i < COUNT_OF(binary); i++)
            sweep(binary[i], small, small, 2);
        for (size_t i = 0; i < COUNT_OF(unary); i++)
            sweep(unary[i], small, small, 1);
        sweep(IR_FMA, small, small, 3);
        sweep(IR_FLT, IR_BOOL, small, 2);
        sweep(IR_FLOAT_TO_FLOAT, small == IR_F16 ? IR_BF16 : IR_F16, small, 1);
        for (ir_type wide = IR_F32; wide <= IR_F64; wide++) {
            sweep(IR_FLOAT_TO_FLOAT, small, wide, 1);
            sweep(IR_FLOAT_TO_FLOAT, wide, small, 1);
        }
        for (ir_type integer = IR_I16; integer <= IR_I64; integer++) {
            sweep(IR_SINT_TO_FLOAT, small, integer, 1);
            sweep(IR_UINT_TO_FLOAT, small, integer, 1);
            sweep(IR_FLOAT_TO_SINT, integer, small, 1);
        }
    }
}

Test(small_floats, float_fma_rounds_once)
{
    sweep(IR_FMA, IR_F32, IR_F32, 3);
    /* The product is a tie between two floats, and the addend is lost in a double. */
    check(IR_FMA, IR_F32, IR_F32, 3, (uint64_t[]){0x3f800800, 0x3f800800, 0x00000001});
    check(IR_FMA, IR_F32, IR_F32, 3, (uint64_t[]){0x3f800800, 0x3f801800, 0x80000001});
}
