/* Testing masks, and keeping them from block to block. Only AVX-512 has registers for bools.
 * Elsewhere LLVM would pack them into bytes and unpack them for each use, so they are kept as the
 * signs of 32-bit lanes, which blends and tests take as they are. */
#include "plugins/cpu/codegen/emit.h"

enum { MAX_TRACED_DEPTH = 3 };

static bool keeps_signs(const emitter *e, unsigned lanes)
{
    return e->kernel->isa != CPU_ISA_AVX512 && lanes > 1;
}

LLVMTypeRef emit_kept_mask_type(const emitter *e, unsigned lanes)
{
    return emit_type(e, keeps_signs(e, lanes) ? IR_I32 : IR_BOOL, lanes);
}

/* No instruction, but it stops LLVM from turning the signs back into bools. */
static LLVMValueRef fence(const emitter *e, LLVMValueRef signs)
{
    LLVMTypeRef reals = emit_type(e, IR_F32, emit_lanes(signs));
    LLVMValueRef fenced = LLVMBuildBitCast(e->builder, signs, reals, "");
    fenced = emit_intrinsic(e, "llvm.arithmetic.fence", &reals, 1, &fenced, 1);
    return LLVMBuildBitCast(e->builder, fenced, LLVMTypeOf(signs), "");
}

/* Logic on bools is done again on their signs. */
static LLVMValueRef signs_of(const emitter *e, LLVMValueRef mask, unsigned depth)
{
    LLVMTypeRef words = emit_type(e, IR_I32, emit_lanes(mask));
    if (!LLVMIsAInstruction(mask))
        return LLVMBuildSExt(e->builder, mask, words, "");
    LLVMOpcode code = LLVMGetInstructionOpcode(mask);
    if (code == LLVMICmp && LLVMGetICmpPredicate(mask) == LLVMIntSLT &&
        LLVMGetOperand(mask, 1) == LLVMConstNull(words))
        return LLVMGetOperand(mask, 0);
    /* Only a splat inserts a bool. */
    if (code == LLVMShuffleVector && LLVMIsAInsertElementInst(LLVMGetOperand(mask, 0))) {
        LLVMValueRef uniform = LLVMGetOperand(LLVMGetOperand(mask, 0), 1);
        uniform = LLVMBuildSExt(e->builder, uniform, LLVMGetElementType(words), "");
        return fence(e, emit_splat(e, uniform, emit_lanes(mask)));
    }
    if (depth == MAX_TRACED_DEPTH || (code != LLVMAnd && code != LLVMOr && code != LLVMXor))
        return fence(e, LLVMBuildSExt(e->builder, mask, words, ""));
    LLVMValueRef first = signs_of(e, LLVMGetOperand(mask, 0), depth + 1);
    return LLVMBuildBinOp(e->builder, code, first, signs_of(e, LLVMGetOperand(mask, 1), depth + 1),
                          "");
}

LLVMValueRef emit_keep_mask(const emitter *e, LLVMValueRef mask)
{
    return keeps_signs(e, emit_lanes(mask)) ? signs_of(e, mask, 0) : mask;
}

LLVMValueRef emit_use_mask(const emitter *e, LLVMValueRef kept)
{
    if (!keeps_signs(e, emit_lanes(kept)))
        return kept;
    return LLVMBuildICmp(e->builder, LLVMIntSLT, fence(e, kept), LLVMConstNull(LLVMTypeOf(kept)),
                         "");
}

LLVMValueRef emit_slice_mask(const emitter *e, LLVMValueRef mask, unsigned first, unsigned count)
{
    return emit_use_mask(e, emit_slice(e, emit_keep_mask(e, mask), first, count));
}

LLVMValueRef emit_mask_bits(const emitter *e, LLVMValueRef mask)
{
    return LLVMBuildBitCast(e->builder, mask, LLVMIntTypeInContext(e->context, emit_lanes(mask)),
                            "");
}

/* Joins a gang's vectors into one, which is quicker than packing them. */
static LLVMValueRef fold(const emitter *e, LLVMValueRef mask, LLVMOpcode join)
{
    if (!keeps_signs(e, emit_lanes(mask)) || LLVMIsConstant(mask))
        return mask;
    LLVMValueRef signs = signs_of(e, mask, 0);
    for (unsigned half = emit_lanes(mask) / 2; half >= e->kernel->lanes; half /= 2) {
        LLVMValueRef low = emit_slice(e, signs, 0, half);
        signs = LLVMBuildBinOp(e->builder, join, low, emit_slice(e, signs, half, half), "");
    }
    return emit_use_mask(e, signs);
}

LLVMValueRef emit_any(const emitter *e, LLVMValueRef mask)
{
    return LLVMBuildIsNotNull(e->builder, emit_mask_bits(e, fold(e, mask, LLVMOr)), "");
}

LLVMValueRef emit_all(const emitter *e, LLVMValueRef mask)
{
    LLVMValueRef bits = emit_mask_bits(e, fold(e, mask, LLVMAnd));
    return LLVMBuildICmp(e->builder, LLVMIntEQ, bits, LLVMConstAllOnes(LLVMTypeOf(bits)), "");
}

lane_loop emit_begin_lanes(const emitter *e, LLVMValueRef mask)
{
    LLVMValueRef bits =
        LLVMBuildZExt(e->builder, emit_mask_bits(e, mask), emit_type(e, IR_I64, 0), "");
    lane_loop loop = {NULL, emit_spill(e, bits), emit_block(e), emit_block(e)};
    LLVMBuildBr(e->builder, loop.again);
    emit_enter(e, loop.again);
    bits = emit_read_slot(e, loop.waiting);
    emit_continue_if(e, LLVMBuildIsNotNull(e->builder, bits, ""), loop.done, false);
    loop.lane = emit_lowest_bit(e, bits);
    return loop;
}

void emit_end_lanes(const emitter *e, const lane_loop *loop)
{
    LLVMValueRef bits = emit_read_slot(e, loop->waiting);
    LLVMValueRef below = LLVMBuildSub(e->builder, bits, emit_integer(LLVMTypeOf(bits), 1), "");
    LLVMBuildStore(e->builder, LLVMBuildAnd(e->builder, bits, below, ""), loop->waiting);
    LLVMBuildBr(e->builder, loop->again);
    emit_enter(e, loop->done);
}
