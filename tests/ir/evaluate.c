/* ir_evaluate() at the edges of each operation, and against the host's own arithmetic. */
#include "compiler/ir/ir.h"

#include <criterion/criterion.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#define TOP (UINT64_C(1) << 63)

Test(evaluate, edge_cases)
{
    static const struct {
        ir_op op;
        ir_type type, from;
        uint64_t operands[3], expected;
    } cases[] = {
        {IR_ADD, IR_I8, IR_I8, {200, 100}, 44},
        {IR_SUB, IR_I16, IR_I16, {0, 1}, 0xffff},
        {IR_SMUL_HIGH, IR_I8, IR_I8, {0x80, 0x7f}, 0xc0},
        {IR_SMUL_HIGH, IR_I64, IR_I64, {TOP, TOP}, TOP / 2},
        {IR_SMUL_HIGH, IR_I64, IR_I64, {UINT64_MAX, 5}, UINT64_MAX},
        {IR_UMUL_HIGH, IR_I64, IR_I64, {UINT64_MAX, UINT64_MAX}, UINT64_MAX - 1},
        {IR_SDIV, IR_I64, IR_I64, {TOP, UINT64_MAX}, TOP},
        {IR_SDIV, IR_I8, IR_I8, {0xf9, 2}, 0xfd},
        {IR_SDIV, IR_I32, IR_I32, {7, 0}, 7},
        {IR_UDIV, IR_I32, IR_I32, {7, 0}, 7},
        {IR_SREM, IR_I64, IR_I64, {TOP, UINT64_MAX}, 0},
        {IR_SREM, IR_I8, IR_I8, {0xf9, 2}, 0xff},
        {IR_UREM, IR_I32, IR_I32, {7, 0}, 0},
        {IR_SMIN, IR_I8, IR_I8, {0x80, 1}, 0x80},
        {IR_UMAX, IR_I8, IR_I8, {0x80, 1}, 0x80},
        {IR_SHL, IR_I8, IR_I8, {0x81, 9}, 2},
        {IR_SSHR, IR_I16, IR_I16, {0x8000, 31}, 0xffff},
        {IR_USHR, IR_I64, IR_I64, {TOP, 64}, TOP},
        {IR_XOR, IR_BOOL, IR_BOOL, {1, 1}, 0},
        {IR_CLZ, IR_I16, IR_I16, {0}, 16},
        {IR_CLZ, IR_I8, IR_I8, {3}, 6},
        {IR_POPCOUNT, IR_I64, IR_I64, {TOP + 3}, 3},
        {IR_SLT, IR_BOOL, IR_I8, {0xff, 0}, 1},
        {IR_ULE, IR_BOOL, IR_I8, {0xff, 0}, 0},
        {IR_FNEG, IR_F32, IR_F32, {0x7f800001}, 0xff800001},
        {IR_FABS, IR_F16, IR_F16, {0xfc01}, 0x7c01},
        {IR_FMIN, IR_F32, IR_F32, {0, 0x80000000}, 0},
        {IR_FMAX, IR_F16, IR_F16, {0x7e00, 0x3c00}, 0x3c00},
        {IR_FMAX, IR_F16, IR_F16, {0x3c00, 0x7e00}, 0x3c00},
        {IR_FNE, IR_BOOL, IR_F16, {0x7e00, 0x7e00}, 1},
        {IR_FLE, IR_BOOL, IR_F16, {0x7e00, 0x7e00}, 0},
        {IR_RINT, IR_F16, IR_F16, {0x4100}, 0x4000},
        {IR_CEIL, IR_F16, IR_F16, {0xb800}, 0x8000},
        {IR_RSQRT, IR_F32, IR_F32, {0x40800000}, 0x3f000000},
        {IR_RSQRT, IR_F32, IR_F32, {0x80000000}, 0xff800000},
        /* Products halfway between two results, which a tiny addend must tip. */
        {IR_FMA, IR_BF16, IR_BF16, {0x3f81, 0x3fc0, 0x8001}, 0x3fc1},
        {IR_FMA, IR_BF16, IR_BF16, {0x3f81, 0x3fc0, 0}, 0x3fc2},
        {IR_MAD, IR_F32, IR_F32, {0x3f800001, 0x3fc00000, 0x80000001}, 0x3fc00001},
        {IR_SEXT, IR_I16, IR_BOOL, {1}, 0xffff},
        {IR_NARROW, IR_I8, IR_I32, {0x1234}, 0x34},
        /* Just past halfway, by less than a double can hold. */
        {IR_UINT_TO_FLOAT, IR_BF16, IR_I64, {TOP + (TOP >> 8) + 1}, 0x5f01},
        {IR_UINT_TO_FLOAT, IR_F32, IR_I64, {TOP + (TOP >> 24) + 1}, 0x5f000001},
        {IR_SINT_TO_FLOAT, IR_F32, IR_I64, {TOP}, 0xdf000000},
        {IR_SINT_TO_FLOAT, IR_F16, IR_I32, {65520}, 0x7c00},
        {IR_FLOAT_TO_SINT, IR_I64, IR_F32, {0x5f000000}, TOP - 1},
        {IR_FLOAT_TO_SINT, IR_I8, IR_F32, {0xff800000}, 0x80},
        {IR_FLOAT_TO_SINT, IR_I32, IR_F32, {0xffc00000}, 0},
        {IR_FLOAT_TO_SINT, IR_I32, IR_F32, {0xbfc00000}, UINT32_MAX},
        {IR_FLOAT_TO_UINT, IR_I64, IR_F32, {0x5f800000}, UINT64_MAX},
        {IR_FLOAT_TO_UINT, IR_I32, IR_F32, {0xbfc00000}, 0},
        {IR_FLOAT_TO_FLOAT, IR_F16, IR_F64, {0x3ff0020000000001}, 0x3c01},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        uint64_t result = ir_evaluate(cases[i].op, cases[i].type, cases[i].from, cases[i].operands);
        cr_expect_eq(result, cases[i].expected, "case %zu, %s: 0x%" PRIx64, i,
                     ir_ops[cases[i].op].name, result);
    }
}

static void check_rounding(ir_type type, uint64_t infinity, double first_too_large)
{
    for (uint64_t bits = 0; bits < infinity; bits++) {
        double value = ir_bits_to_double(type, bits);
        double next = bits + 1 < infinity ? ir_bits_to_double(type, bits + 1) : first_too_large;
        double middle = (value + next) / 2;
        if (ir_bits_from_double(type, -value) != (bits | 0x8000) ||
            ir_bits_from_double(type, nextafter(middle, 0)) != bits ||
            ir_bits_from_double(type, middle) != bits + (bits & 1) ||
            ir_bits_from_double(type, nextafter(middle, next)) != bits + 1)
            cr_assert_fail("%s 0x%" PRIx64, ir_type_name(type), bits);
    }
    cr_expect_eq(ir_bits_from_double(type, 1e300), infinity);
    cr_expect(isnan(ir_bits_to_double(type, ir_bits_from_double(type, NAN))));
}

Test(evaluate, every_short_float_rounds_to_nearest_even)
{
    cr_expect_eq(ir_bits_to_double(IR_F16, 1), 0x1p-24);
    cr_expect_eq(ir_bits_to_double(IR_F16, 0x7bff), 65504);
    cr_expect_eq(ir_bits_to_double(IR_BF16, 0x1234), ir_bits_to_double(IR_F32, 0x12340000));
    check_rounding(IR_F16, 0x7c00, 0x1p16);
    check_rounding(IR_BF16, 0x7f80, 0x1p128);
}

Test(evaluate, f32_matches_the_host)
{
    static const ir_op ops[] = {IR_FADD, IR_FSUB, IR_FMUL, IR_FDIV, IR_SQRT, IR_FMA};
    unsigned short seed[3] = {1, 2, 3};
    for (int round = 0; round < 100000; round++) {
        uint64_t bits[3];
        float x[3];
        for (int i = 0; i < 3; i++) {
            /* Short fractions make ties likely. */
            bits[i] = (uint32_t)jrand48(seed) & (round % 2 ? UINT32_MAX : 0xbffff800);
            x[i] = (float)ir_bits_to_double(IR_F32, bits[i]);
        }
        float host[] = {x[0] + x[1], x[0] - x[1], x[0] * x[1],
                        x[0] / x[1], sqrtf(x[0]), fmaf(x[0], x[1], x[2])};
        for (size_t i = 0; i < COUNT_OF(ops); i++) {
            uint64_t result = ir_evaluate(ops[i], IR_F32, IR_F32, bits);
            if (isnan(host[i]) ? !isnan(ir_bits_to_double(IR_F32, result))
                               : result != ir_bits_from_double(IR_F32, host[i]))
                cr_assert_fail("%s %a %a %a", ir_ops[ops[i]].name, x[0], x[1], x[2]);
        }
    }
}

Test(evaluate, atomics)
{
    const uint64_t expected[IR_ATOMIC_FADD] = {
        4, 0xfffffff8, 6, 0xfffffffe, 0xfffffff8, 0xfffffffe, 6, 6, 0xfffffffe, 6, 0xfffffffe};
    for (ir_atomic atomic = 0; atomic < IR_ATOMIC_FADD; atomic++)
        cr_expect_eq(ir_evaluate_atomic(atomic, IR_I32, 0xfffffffe, (uint64_t[]){6, 9}),
                     expected[atomic], "atomic %d", atomic);
    cr_expect_eq(ir_evaluate_atomic(IR_ATOMIC_COMPARE_EXCHANGE, IR_I64, 6, (uint64_t[]){6, 9}), 9);
    cr_expect_eq(ir_evaluate_atomic(IR_ATOMIC_FADD, IR_F32, 0x3f800000, (uint64_t[]){0x3f800000}),
                 0x40000000);
}
