/* Every operation on 8 or 16 bits must give the same bits when it is done in 32. */
#include "machine.h"

#include <criterion/criterion.h>
#include <inttypes.h>

static void check(arena *memory, ir_op op, ir_type type, ir_type from)
{
    ir_module *module = module_of_operation(memory, op, type, from);
    ir_function *function = module->functions.items[0];
    pass_widen_integers(function);
    ir_validate(module, "widening");
    IR_FOR_EACH (node, function->body)
        cr_assert(node->type != IR_I8 && node->type != IR_I16);

    machine m = {WEFT_TARGET_SUBNORMALS, .seed = op};
    for (unsigned trial = 0; trial < 2000; trial++) {
        uint64_t in[2] = {random_value(&m.seed, from), 0};
        in[1] = random_value(&m.seed, from);
        uint64_t found = machine_run(&m, function, in), wanted = ir_evaluate(op, type, from, in);
        if (found != wanted)
            cr_assert_fail("%s %s to %s of %" PRIx64 " %" PRIx64 " is %" PRIx64 ", not %" PRIx64,
                           ir_ops[op].name, ir_type_name(from), ir_type_name(type), in[0], in[1],
                           found, wanted);
    }
}

static void check_conversions(arena *memory, ir_type narrow)
{
    for (ir_op op = IR_SEXT; op <= IR_ZEXT; op++) {
        check(memory, op, narrow, IR_BOOL);
        for (ir_type wide = narrow + 1; wide <= IR_I64; wide++)
            check(memory, op, wide, narrow);
    }
    for (ir_type wide = narrow + 1; wide <= IR_I64; wide++)
        check(memory, IR_NARROW, narrow, wide);
    for (ir_type real = IR_F32; real <= IR_F64; real++) {
        check(memory, IR_SINT_TO_FLOAT, real, narrow);
        check(memory, IR_UINT_TO_FLOAT, real, narrow);
        check(memory, IR_FLOAT_TO_SINT, narrow, real);
        check(memory, IR_FLOAT_TO_UINT, narrow, real);
    }
}

static void check_all(void *memory)
{
    for (ir_type narrow = IR_I8; narrow <= IR_I16; narrow++) {
        for (ir_op op = 0; op < IR_OP_COUNT; op++) {
            ir_signature signature = ir_ops[op].signature;
            if (signature >= IR_SIGNATURE_INT_UNARY && signature <= IR_SIGNATURE_INT_COMPARE)
                check(memory, op, signature == IR_SIGNATURE_INT_COMPARE ? IR_BOOL : narrow, narrow);
        }
        check_conversions(memory, narrow);
    }
}

Test(integers, narrow_operations_keep_their_meaning)
{
    with_arena(check_all);
}
