/* The IR's arithmetic in LLVM's terms. The IR defines every result, so each case that LLVM leaves
 * undefined (a wide shift, a zero divisor) is guarded here. */
#include "plugins/cpu/codegen/emit.h"

static const LLVMOpcode opcodes[IR_OP_COUNT] = {
    [IR_ADD] = LLVMAdd,   [IR_SUB] = LLVMSub,   [IR_MUL] = LLVMMul,   [IR_SHL] = LLVMShl,
    [IR_SSHR] = LLVMAShr, [IR_USHR] = LLVMLShr, [IR_AND] = LLVMAnd,   [IR_OR] = LLVMOr,
    [IR_XOR] = LLVMXor,   [IR_FADD] = LLVMFAdd, [IR_FSUB] = LLVMFSub, [IR_FMUL] = LLVMFMul,
    [IR_FDIV] = LLVMFDiv,
};

static const char *const intrinsics[IR_OP_COUNT] = {
    [IR_SMIN] = "llvm.smin",   [IR_SMAX] = "llvm.smax",      [IR_UMIN] = "llvm.umin",
    [IR_UMAX] = "llvm.umax",   [IR_POPCOUNT] = "llvm.ctpop", [IR_FMA] = "llvm.fma",
    [IR_MAD] = "llvm.fma",     [IR_FABS] = "llvm.fabs",      [IR_SQRT] = "llvm.sqrt",
    [IR_FLOOR] = "llvm.floor", [IR_CEIL] = "llvm.ceil",      [IR_TRUNC] = "llvm.trunc",
    [IR_RINT] = "llvm.rint",
};

static const LLVMIntPredicate integer_tests[IR_OP_COUNT] = {
    [IR_EQ] = LLVMIntEQ,   [IR_NE] = LLVMIntNE,   [IR_SLT] = LLVMIntSLT,
    [IR_SLE] = LLVMIntSLE, [IR_ULT] = LLVMIntULT, [IR_ULE] = LLVMIntULE,
};

static const LLVMRealPredicate float_tests[IR_OP_COUNT] = {
    [IR_FEQ] = LLVMRealOEQ, [IR_FNE] = LLVMRealUNE, [IR_FLT] = LLVMRealOLT, [IR_FLE] = LLVMRealOLE};

static LLVMValueRef call(const emitter *e, const char *name, LLVMValueRef *operands, unsigned count)
{
    LLVMTypeRef type = LLVMTypeOf(operands[0]);
    return emit_intrinsic(e, name, &type, 1, operands, count);
}

static LLVMValueRef is_nan(const emitter *e, LLVMValueRef value)
{
    return LLVMBuildFCmp(e->builder, LLVMRealUNO, value, value, "");
}

/* From the four products of the halves, which vector units have. */
static LLVMValueRef multiply_high_longs(const emitter *e, ir_op op, LLVMValueRef *in)
{
    LLVMBuilderRef builder = e->builder;
    LLVMTypeRef type = LLVMTypeOf(in[0]);
    LLVMValueRef bits = emit_integer(type, 32), mask = emit_integer(type, UINT32_MAX), low[2],
                 high[2];
    for (unsigned i = 0; i < 2; i++) {
        low[i] = LLVMBuildAnd(builder, in[i], mask, "");
        high[i] = LLVMBuildLShr(builder, in[i], bits, "");
    }
    LLVMValueRef carry =
        LLVMBuildLShr(builder, LLVMBuildMul(builder, low[0], low[1], ""), bits, "");
    LLVMValueRef sum = LLVMBuildMul(builder, high[0], high[1], "");
    for (unsigned i = 0; i < 2; i++) {
        LLVMValueRef middle =
            LLVMBuildAdd(builder, LLVMBuildMul(builder, low[i], high[!i], ""), carry, "");
        sum = LLVMBuildAdd(builder, sum, LLVMBuildLShr(builder, middle, bits, ""), "");
        carry = LLVMBuildAnd(builder, middle, mask, "");
    }
    for (unsigned i = 0; i < 2 && op == IR_SMUL_HIGH; i++) {
        LLVMValueRef signs = LLVMBuildAShr(builder, in[i], emit_integer(type, 63), "");
        sum = LLVMBuildSub(builder, sum, LLVMBuildAnd(builder, signs, in[!i], ""), "");
    }
    return sum;
}

static LLVMValueRef multiply_high(const emitter *e, ir_op op, ir_type type, LLVMValueRef *in)
{
    if (type == IR_I64 && emit_lanes(in[0]))
        return multiply_high_longs(e, op, in);
    unsigned bits = ir_type_bits(type), lanes = emit_lanes(in[0]);
    LLVMTypeRef wide = LLVMIntTypeInContext(e->context, 2 * bits);
    wide = lanes ? LLVMVectorType(wide, lanes) : wide;
    LLVMValueRef a = LLVMBuildIntCast2(e->builder, in[0], wide, op == IR_SMUL_HIGH, "");
    LLVMValueRef b = LLVMBuildIntCast2(e->builder, in[1], wide, op == IR_SMUL_HIGH, "");
    LLVMValueRef product = LLVMBuildMul(e->builder, a, b, "");
    LLVMValueRef high = LLVMBuildLShr(e->builder, product, emit_integer(wide, bits), "");
    return LLVMBuildTrunc(e->builder, high, LLVMTypeOf(in[0]), "");
}

static LLVMValueRef float_extreme(const emitter *e, ir_op op, LLVMValueRef a, LLVMValueRef b)
{
    LLVMRealPredicate test = op == IR_FMIN ? LLVMRealOLT : LLVMRealOGT;
    /* Against a constant, one ordered test does it all, and that is one instruction. */
    if (LLVMIsConstant(b) && LLVMIsNull(is_nan(e, b))) {
        test = op == IR_FMIN ? LLVMRealOLE : LLVMRealOGE;
        return LLVMBuildSelect(e->builder, LLVMBuildFCmp(e->builder, test, a, b, ""), a, b, "");
    }
    LLVMValueRef ordered =
        LLVMBuildSelect(e->builder, LLVMBuildFCmp(e->builder, test, b, a, ""), b, a, "");
    return LLVMBuildSelect(e->builder, is_nan(e, a), b, ordered, "");
}

/* AVX-512's estimate is good to 14 bits, subnormals included. Every width uses the same
 * instruction, so that a result does not depend on how the kernel was vectorised. */
static LLVMValueRef estimate_rsqrt(const emitter *e, LLVMValueRef x)
{
    enum { WIDTH = 16 };
    unsigned lanes = emit_lanes(x), count = 0;
    if (!lanes)
        return LLVMBuildExtractElement(e->builder, estimate_rsqrt(e, emit_splat(e, x, WIDTH)),
                                       emit_i32(e, 0), "");
    LLVMValueRef parts[GANG_MAX_LANES / WIDTH];
    for (unsigned first = 0; first < lanes; first += WIDTH) {
        LLVMValueRef part = emit_slice(e, x, first, WIDTH);
        LLVMValueRef arguments[] = {part, part, LLVMConstAllOnes(emit_type(e, IR_I16, 0))};
        parts[count++] = emit_intrinsic(e, "llvm.x86.avx512.rsqrt14.ps.512", NULL, 0, arguments, 3);
    }
    return emit_slice(e, emit_concatenate(e, parts, count), 0, lanes);
}

/* Both ways round once. The second is the prelude's, which LLVM can vectorise along a loop. */
static LLVMValueRef scale(const emitter *e, LLVMValueRef x, LLVMValueRef n)
{
    enum { WIDTH = 16, CURRENT_ROUNDING = 4, TWO_BIASES = 254, FRACTION_BITS = 23 };
    LLVMBuilderRef builder = e->builder;
    unsigned lanes = emit_lanes(x), count = 0;
    if (lanes >= WIDTH) {
        LLVMValueRef parts[GANG_MAX_LANES / WIDTH];
        for (unsigned first = 0; first < lanes; first += WIDTH) {
            LLVMValueRef part = emit_slice(e, x, first, WIDTH);
            LLVMValueRef arguments[] = {part, emit_slice(e, n, first, WIDTH), part,
                                        LLVMConstAllOnes(emit_type(e, IR_I16, 0)),
                                        emit_i32(e, CURRENT_ROUNDING)};
            parts[count++] =
                emit_intrinsic(e, "llvm.x86.avx512.mask.scalef.ps.512", NULL, 0, arguments, 5);
        }
        return emit_concatenate(e, parts, count);
    }
    LLVMTypeRef real = LLVMTypeOf(x), integer = emit_type(e, IR_I32, lanes);
    LLVMValueRef power = LLVMBuildFAdd(builder, n, emit_real(real, 0x1.8p23 + TWO_BIASES), "");
    power = LLVMBuildBitCast(builder, power, integer, "");
    LLVMValueRef halves[] = {LLVMBuildLShr(builder, power, emit_integer(integer, 1), ""), NULL};
    halves[1] = LLVMBuildSub(builder, power, halves[0], "");
    for (unsigned i = 0; i < 2; i++) {
        LLVMValueRef bits =
            LLVMBuildShl(builder, halves[i], emit_integer(integer, FRACTION_BITS), "");
        x = LLVMBuildFMul(builder, x, LLVMBuildBitCast(builder, bits, real, ""), "");
    }
    return x;
}

static LLVMValueRef rsqrt(const emitter *e, ir_type type, LLVMValueRef x)
{
    LLVMBuilderRef builder = e->builder;
    LLVMValueRef one = emit_real(LLVMTypeOf(x), 1);
    if (type != IR_F32 || e->kernel->isa != CPU_ISA_AVX512)
        return LLVMBuildFDiv(builder, one, call(e, "llvm.sqrt", &x, 1), "");
    /* One Newton step. For zero and infinity the error is NaN, and any finite one keeps them. */
    LLVMValueRef y = estimate_rsqrt(e, x);
    LLVMValueRef root = LLVMBuildFNeg(builder, LLVMBuildFMul(builder, x, y, ""), "");
    LLVMValueRef error = call(e, "llvm.fma", (LLVMValueRef[]){root, y, one}, 3);
    error = LLVMBuildSelect(builder, LLVMBuildFCmp(builder, LLVMRealOLT, error, one, ""), error,
                            one, "");
    LLVMValueRef half = LLVMBuildFMul(builder, y, emit_real(LLVMTypeOf(x), 0.5), "");
    return call(e, "llvm.fma", (LLVMValueRef[]){half, error, y}, 3);
}

LLVMValueRef emit_operation(const emitter *e, ir_op op, ir_type type, ir_type operand_type,
                            LLVMValueRef *operands)
{
    LLVMValueRef a = operands[0];
    ir_signature signature = ir_ops[op].signature;
    if (signature == IR_SIGNATURE_CONVERT)
        return emit_conversion(e, op, type, operand_type, a);
    if (signature == IR_SIGNATURE_INT_COMPARE)
        return LLVMBuildICmp(e->builder, integer_tests[op], a, operands[1], "");
    if (signature == IR_SIGNATURE_FLOAT_COMPARE)
        return LLVMBuildFCmp(e->builder, float_tests[op], a, operands[1], "");
    if (intrinsics[op])
        return call(e, intrinsics[op], operands,
                    signature == IR_SIGNATURE_FLOAT_TERNARY ? 3
                    : signature == IR_SIGNATURE_INT_BINARY  ? 2
                                                            : 1);
    switch (op) {
    case IR_SMUL_HIGH:
    case IR_UMUL_HIGH:
        return multiply_high(e, op, type, operands);
    case IR_SDIV:
    case IR_UDIV:
    case IR_SREM:
    case IR_UREM:
        return emit_division(e, op, type, a, operands[1]);
    case IR_SHL:
    case IR_SSHR:
    case IR_USHR: {
        LLVMValueRef most = emit_integer(LLVMTypeOf(a), ir_type_bits(type) - 1);
        return LLVMBuildBinOp(e->builder, opcodes[op], a,
                              LLVMBuildAnd(e->builder, operands[1], most, ""), "");
    }
    case IR_CLZ:
        return call(e, "llvm.ctlz", (LLVMValueRef[]){a, LLVMConstNull(emit_type(e, IR_BOOL, 0))},
                    2);
    case IR_FMIN:
    case IR_FMAX:
        return float_extreme(e, op, a, operands[1]);
    case IR_FNEG:
        return LLVMBuildFNeg(e->builder, a, "");
    case IR_SCALE:
        return scale(e, a, operands[1]);
    case IR_RSQRT:
        return rsqrt(e, type, a);
    default:
        return LLVMBuildBinOp(e->builder, opcodes[op], a, operands[1], "");
    }
}
