/* Conversions between types. A float that is out of an integer's range saturates. */
#include "plugins/cpu/codegen/emit.h"

#include <math.h>

static const LLVMOpcode opcodes[IR_OP_COUNT] = {
    [IR_SEXT] = LLVMSExt,
    [IR_ZEXT] = LLVMZExt,
    [IR_NARROW] = LLVMTrunc,
    [IR_SINT_TO_FLOAT] = LLVMSIToFP,
    [IR_UINT_TO_FLOAT] = LLVMUIToFP,
    [IR_FLOAT_TO_SINT] = LLVMFPToSI,
    [IR_FLOAT_TO_UINT] = LLVMFPToUI,
};

/* LLVM's saturating conversions would go one lane at a time. */
static LLVMValueRef float_to_integer(const emitter *e, ir_op op, ir_type type, LLVMValueRef x)
{
    LLVMBuilderRef builder = e->builder;
    LLVMTypeRef real = LLVMTypeOf(x), integer = emit_type(e, type, emit_lanes(x));
    bool is_signed = op == IR_FLOAT_TO_SINT;
    unsigned digits = ir_type_bits(type) - is_signed;
    LLVMValueRef past_top = emit_real(real, ldexp(1, (int)digits));
    LLVMValueRef bottom = emit_real(real, is_signed ? -ldexp(1, (int)digits) : 0);

    LLVMValueRef above = LLVMBuildFCmp(builder, LLVMRealOGT, x, bottom, "");
    LLVMValueRef raised = LLVMBuildSelect(builder, above, x, bottom, "");
    /* Unsigned and narrow conversions are slow or missing, where a signed 32-bit one would do. */
    LLVMValueRef whole =
        type < IR_I32 ? LLVMBuildTrunc(builder,
                                       LLVMBuildFPToSI(builder, raised,
                                                       emit_type(e, IR_I32, emit_lanes(x)), ""),
                                       integer, "")
                      : LLVMBuildCast(builder, opcodes[op], raised, integer, "");
    LLVMValueRef too_large = LLVMBuildFCmp(builder, LLVMRealOGE, x, past_top, "");
    whole = LLVMBuildSelect(builder, too_large, emit_integer(integer, UINT64_MAX >> (64 - digits)),
                            whole, "");
    LLVMValueRef is_nan = LLVMBuildFCmp(builder, LLVMRealUNO, x, x, "");
    return is_signed ? LLVMBuildSelect(builder, is_nan, LLVMConstNull(integer), whole, "") : whole;
}

static LLVMValueRef convert(const emitter *e, ir_op op, ir_type type, ir_type from, LLVMValueRef x)
{
    LLVMTypeRef to = emit_type(e, type, emit_lanes(x));
    switch (op) {
    case IR_FLOAT_TO_SINT:
    case IR_FLOAT_TO_UINT:
        return float_to_integer(e, op, type, x);
    case IR_FLOAT_TO_FLOAT:
        return LLVMBuildFPCast(e->builder, x, to, "");
    case IR_BITCAST:
        return LLVMBuildCast(e->builder,
                             ir_is_pointer(type)   ? LLVMIntToPtr
                             : ir_is_pointer(from) ? LLVMPtrToInt
                                                   : LLVMBitCast,
                             x, to, "");
    default:
        return LLVMBuildCast(e->builder, opcodes[op], x, to, "");
    }
}

/* Which lanes hold a number that an int can, and that is not negative unless `is_signed`. */
static LLVMValueRef fits_int(const emitter *e, LLVMValueRef x, ir_type type, bool is_signed)
{
    LLVMBuilderRef builder = e->builder;
    LLVMTypeRef lanes = LLVMTypeOf(x);
    double least = is_signed ? INT32_MIN : 0;
    if (ir_is_float(type)) {
        LLVMValueRef above = LLVMBuildFCmp(builder, LLVMRealOGE, x, emit_real(lanes, least), "");
        LLVMValueRef below = LLVMBuildFCmp(builder, LLVMRealOLT, x, emit_real(lanes, 0x1p31), "");
        return LLVMBuildAnd(builder, above, below, "");
    }
    LLVMValueRef raised = LLVMBuildAdd(builder, x, emit_integer(lanes, (uint64_t)-least), "");
    LLVMValueRef excess = LLVMBuildLShr(builder, raised, emit_integer(lanes, 31 + is_signed), "");
    return LLVMBuildIsNull(builder, excess, "");
}

/* Before AVX-512, x86 converts between floats and longs a lane at a time. Most longs are ids or
 * indices, which fit an int. */
static LLVMValueRef convert_through_int(const emitter *e, ir_op op, ir_type type, ir_type from,
                                        LLVMValueRef x)
{
    LLVMBuilderRef builder = e->builder;
    LLVMTypeRef to = emit_type(e, type, emit_lanes(x)), ints = emit_type(e, IR_I32, emit_lanes(x));
    LLVMValueRef fits = fits_int(e, x, from, op == IR_SINT_TO_FLOAT || op == IR_FLOAT_TO_SINT);
    LLVMValueRef result = emit_slot(e, to);
    LLVMBasicBlockRef in_full = emit_block(e), done = emit_block(e);
    emit_continue_if(e, emit_all(e, fits), in_full, true);
    LLVMBuildStore(builder,
                   ir_is_float(from)
                       ? LLVMBuildSExt(builder, LLVMBuildFPToSI(builder, x, ints, ""), to, "")
                       : LLVMBuildSIToFP(builder, LLVMBuildTrunc(builder, x, ints, ""), to, ""),
                   result);
    LLVMBuildBr(builder, done);
    emit_enter(e, in_full);
    /* Or LLVM does both, and selects. */
    emit_obstacle(e);
    LLVMBuildStore(builder, convert(e, op, type, from, x), result);
    LLVMBuildBr(builder, done);
    emit_enter(e, done);
    return emit_read_slot(e, result);
}

LLVMValueRef emit_conversion(const emitter *e, ir_op op, ir_type type, ir_type from, LLVMValueRef x)
{
    bool is_slow = e->kernel->isa == CPU_ISA_SSE4 || e->kernel->isa == CPU_ISA_AVX2;
    bool joins_long_and_float =
        op != IR_BITCAST &&
        (type == IR_I64 ? ir_is_float(from) : from == IR_I64 && ir_is_float(type));
    return is_slow && joins_long_and_float && emit_lanes(x)
               ? convert_through_int(e, op, type, from, x)
               : convert(e, op, type, from, x);
}
