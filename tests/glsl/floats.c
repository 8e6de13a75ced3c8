/* What replaces a float operation must give the IR's result, on a machine that is as loose as the
 * target's traits allow. */
#include "machine.h"

#include "compiler/soft_floats.h"

#include <criterion/criterion.h>
#include <inttypes.h>
#include <math.h>

enum { TRIALS = 4000 };

typedef struct sweep {
    ir_op op;
    ir_type type, from;
    bool has_double, is_exact;
    weft_target_traits traits;
    unsigned ulps; /* How far from the rounded result it may be. */
} sweep;

static void check_what_remains(const sweep *s, const ir_module *module)
{
    ir_validate(module, "lowering");
    bool needs_double = s->has_double || s->from == IR_F64 || s->type == IR_F64;
    for (size_t i = 0; i < module->functions.count; i++) {
        IR_FOR_EACH (node, module->functions.items[i]->body) {
            cr_assert(node->op != IR_FMA && node->op != IR_LOOP);
            cr_assert(node->type != IR_F16 && node->type != IR_BF16);
            cr_assert(node->type != IR_F64 || (needs_double && !ir_has(node, IR_COSTLY)));
        }
    }
}

/* Independent operands hardly ever cancel, or have an exact quotient or root. */
static void relate(const sweep *s, uint64_t *seed, uint64_t *in)
{
    uint64_t product =
        ir_evaluate(IR_FMUL, s->from, s->from, (uint64_t[]){in[0], in[s->op != IR_SQRT]});
    uint64_t near = product ^ random_bits(seed) % 4;
    if (s->op == IR_FMA)
        in[2] = ir_evaluate(IR_FNEG, s->from, s->from, &near);
    else
        in[0] = near;
}

static void run_sweep(arena *memory, sweep s)
{
    ir_module *module = module_of_operation(memory, s.op, s.type, s.from);
    const ir_function *function = module->functions.items[0];
    function->body->body->first->is_exact = s.is_exact;
    module->exact_division = s.is_exact && s.op == IR_SQRT;
    weft_target target = {.features = s.has_double ? WEFT_FEATURE_DOUBLE_PRECISION : 0,
                          .traits = s.traits};
    lower_floats(module, &target, WEFT_OPT_DEFAULT);
    check_what_remains(&s, module);

    machine m = {s.traits, .seed = s.op * 100U + s.from};
    for (unsigned trial = 0; trial < TRIALS; trial++) {
        uint64_t in[3];
        for (size_t i = 0; i < COUNT_OF(in); i++)
            in[i] = random_value(&m.seed, s.from);
        if (trial % 3 == 0 && ir_is_float(s.from))
            relate(&s, &m.seed, in);
        uint64_t found = machine_run(&m, function, in),
                 wanted = ir_evaluate(s.op, s.type, s.from, in);
        bool both_nan = ir_is_float(s.type) && isnan(ir_bits_to_double(s.type, wanted)) &&
                        isnan(ir_bits_to_double(s.type, found));
        if (!both_nan && found - wanted + s.ulps > 2 * (uint64_t)s.ulps)
            cr_assert_fail(
                "%s %s of %" PRIx64 " %" PRIx64 " %" PRIx64 " is %" PRIx64 ", not %" PRIx64,
                ir_type_name(s.from), ir_ops[s.op].name, in[0], in[1], in[2], found, wanted);
    }
}

static void check_fma(void *memory)
{
    for (ir_type type = IR_F16; type <= IR_F64; type++) {
        run_sweep(memory, (sweep){IR_FMA, type, type, .has_double = false});
        run_sweep(memory, (sweep){IR_FMA, type, type, .has_double = true,
                                  .traits = type == IR_F32 ? WEFT_TARGET_SUBNORMALS : 0});
    }
}

Test(floats, fma_rounds_once)
{
    with_arena(check_fma);
}

static void check_exact_division(void *memory)
{
    for (ir_type type = IR_F16; type <= IR_F64; type++) {
        run_sweep(memory, (sweep){IR_FDIV, type, type, .is_exact = type == IR_F32});
        run_sweep(memory, (sweep){IR_SQRT, type, type, .is_exact = type == IR_F32});
    }
    run_sweep(memory, (sweep){IR_RSQRT, IR_F64, IR_F64, .ulps = 1});
}

Test(floats, division_and_roots_are_exact_where_they_must_be)
{
    with_arena(check_exact_division);
}

static void check_float_division(void *memory)
{
    run_sweep(memory,
              (sweep){IR_FDIV, IR_F32, IR_F32, .traits = WEFT_TARGET_SUBNORMALS, .ulps = 2});
    run_sweep(memory,
              (sweep){IR_SQRT, IR_F32, IR_F32, .traits = WEFT_TARGET_SUBNORMALS, .ulps = 1});
}

Test(floats, float_division_and_roots_are_close_for_every_operand)
{
    with_arena(check_float_division);
}

static void check_small_floats(void *memory)
{
    static const ir_op operations[] = {IR_FADD,  IR_FSUB, IR_FMUL,  IR_FMIN, IR_FMAX,
                                       IR_FLOOR, IR_CEIL, IR_TRUNC, IR_RINT, IR_FEQ,
                                       IR_FNE,   IR_FLT,  IR_FLE};
    for (ir_type small = IR_F16; small <= IR_BF16; small++) {
        for (size_t i = 0; i < COUNT_OF(operations); i++) {
            bool compares = ir_ops[operations[i]].signature == IR_SIGNATURE_FLOAT_COMPARE;
            run_sweep(memory, (sweep){operations[i], compares ? IR_BOOL : small, .from = small});
        }
        for (ir_type integer = IR_I32; integer <= IR_I64; integer++) {
            run_sweep(memory, (sweep){IR_SINT_TO_FLOAT, small, .from = integer});
            run_sweep(memory, (sweep){IR_UINT_TO_FLOAT, small, .from = integer});
        }
        for (ir_type wide = IR_F32; wide <= IR_F64; wide++) {
            run_sweep(memory, (sweep){IR_FLOAT_TO_FLOAT, small, .from = wide});
            run_sweep(memory, (sweep){IR_FLOAT_TO_FLOAT, wide, .from = small});
        }
    }
}

Test(floats, small_floats_keep_their_subnormals)
{
    with_arena(check_small_floats);
}
