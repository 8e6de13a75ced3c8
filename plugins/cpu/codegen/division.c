/* Integer division. No CPU has it for vectors, so there it is a product with the divisor's
 * reciprocal. That comes first, so that one which a loop does not change is found only once. */
#include "plugins/cpu/codegen/emit.h"

static LLVMValueRef equals(const emitter *e, LLVMValueRef value, uint64_t bits)
{
    return LLVMBuildICmp(e->builder, LLVMIntEQ, value, emit_integer(LLVMTypeOf(value), bits), "");
}

static LLVMValueRef to_real(const emitter *e, LLVMValueRef x, bool is_signed)
{
    return LLVMBuildCast(e->builder, is_signed ? LLVMSIToFP : LLVMUIToFP, x,
                         emit_type(e, IR_F64, emit_lanes(x)), "");
}

/* `b` may be one scalar for all the lanes of `a`. */
static LLVMValueRef spread(const emitter *e, LLVMValueRef b, LLVMValueRef a)
{
    return emit_lanes(b) == emit_lanes(a) ? b : emit_splat(e, b, emit_lanes(a));
}

static LLVMValueRef reciprocal(const emitter *e, LLVMValueRef b, bool is_signed, double bias)
{
    LLVMValueRef real = to_real(e, b, is_signed);
    return LLVMBuildFDiv(e->builder, emit_real(LLVMTypeOf(real), 1 + bias), real, "");
}

static LLVMValueRef real_product(const emitter *e, LLVMValueRef a, LLVMValueRef factor,
                                 bool is_signed)
{
    return LLVMBuildFMul(e->builder, to_real(e, a, is_signed), spread(e, factor, a), "");
}

static LLVMValueRef remainder_of(const emitter *e, LLVMValueRef a, LLVMValueRef b,
                                 LLVMValueRef quotient)
{
    return LLVMBuildSub(e->builder, a, LLVMBuildMul(e->builder, quotient, spread(e, b, a), ""), "");
}

/* The bias outweighs the rounding, and is too small to reach the next whole number. */
static LLVMValueRef divide_short(const emitter *e, LLVMValueRef a, LLVMValueRef b, bool is_signed,
                                 bool wants_quotient)
{
    LLVMValueRef product = real_product(e, a, reciprocal(e, b, is_signed, 0x1p-40), is_signed);
    /* Unsigned conversions are slow before AVX-512. Only a division by one needs the top bit. */
    bool avoids_top =
        !is_signed && (e->kernel->isa == CPU_ISA_SSE4 || e->kernel->isa == CPU_ISA_AVX2);
    LLVMValueRef quotient = LLVMBuildCast(
        e->builder, is_signed || avoids_top ? LLVMFPToSI : LLVMFPToUI, product, LLVMTypeOf(a), "");
    if (avoids_top)
        quotient = LLVMBuildSelect(e->builder, equals(e, b, 1), a, quotient, "");
    return wants_quotient ? quotient : remainder_of(e, a, b, quotient);
}

/* These two give the quotient or one less, and leave the rest in `a`. With this bias no estimate is
 * too large. The first leaves under 2^16 divisors, and the second under two. */
static LLVMValueRef estimate_by_doubles(const emitter *e, LLVMValueRef *a, LLVMValueRef b)
{
    LLVMTypeRef type = LLVMTypeOf(*a);
    LLVMValueRef factor = reciprocal(e, b, false, -0x1p-50), quotient = LLVMConstNull(type);
    for (int round = 0; round < 2; round++) {
        LLVMValueRef estimate =
            LLVMBuildFPToUI(e->builder, real_product(e, *a, factor, false), type, "");
        quotient = LLVMBuildAdd(e->builder, quotient, estimate, "");
        *a = remainder_of(e, *a, b, estimate);
    }
    return quotient;
}

/* For a scalar divisor. The factor is at most one short of 2^64 / b. */
static LLVMValueRef estimate_by_longs(const emitter *e, LLVMValueRef *a, LLVMValueRef b)
{
    LLVMValueRef factor = LLVMBuildUDiv(e->builder, LLVMConstAllOnes(LLVMTypeOf(b)), b, "");
    LLVMValueRef quotient = emit_operation(e, IR_UMUL_HIGH, IR_I64, IR_I64,
                                           (LLVMValueRef[]){*a, spread(e, factor, *a)});
    *a = remainder_of(e, *a, b, quotient);
    return quotient;
}

static LLVMValueRef divide_unsigned_long(const emitter *e, LLVMValueRef a, LLVMValueRef b,
                                         bool wants_quotient)
{
    LLVMBuilderRef builder = e->builder;
    LLVMValueRef quotient = e->kernel->isa == CPU_ISA_AVX512 ? estimate_by_doubles(e, &a, b)
                                                             : estimate_by_longs(e, &a, b);
    b = spread(e, b, a);
    LLVMValueRef is_short = LLVMBuildICmp(builder, LLVMIntUGE, a, b, "");
    if (wants_quotient)
        return LLVMBuildAdd(builder, quotient, LLVMBuildZExt(builder, is_short, LLVMTypeOf(a), ""),
                            "");
    return LLVMBuildSelect(builder, is_short, LLVMBuildSub(builder, a, b, ""), a, "");
}

static LLVMValueRef negate_by(const emitter *e, LLVMValueRef value, LLVMValueRef sign)
{
    LLVMValueRef is_negative =
        LLVMBuildICmp(e->builder, LLVMIntSLT, sign, LLVMConstNull(LLVMTypeOf(sign)), "");
    return LLVMBuildSelect(e->builder, is_negative, LLVMBuildNeg(e->builder, value, ""), value, "");
}

static LLVMValueRef divide_signed_long(const emitter *e, LLVMValueRef a, LLVMValueRef b,
                                       bool wants_quotient)
{
    LLVMValueRef size =
        divide_unsigned_long(e, negate_by(e, a, a), negate_by(e, b, b), wants_quotient);
    return negate_by(e, size,
                     wants_quotient ? LLVMBuildXor(e->builder, a, spread(e, b, a), "") : a);
}

static bool is_power_of_two(const emitter *e, LLVMValueRef constant)
{
    LLVMValueRef below =
        LLVMBuildSub(e->builder, constant, emit_integer(LLVMTypeOf(constant), 1), "");
    return LLVMIsNull(LLVMBuildAnd(e->builder, constant, below, ""));
}

/* Only AVX-512 converts between vectors of longs and of doubles. */
static bool divides_longs_together(const emitter *e, LLVMValueRef divisor)
{
    cpu_isa isa = e->kernel->isa;
    return isa == CPU_ISA_AVX512 || (isa == CPU_ISA_AVX2 && !emit_lanes(divisor));
}

LLVMValueRef emit_division(const emitter *e, ir_op op, ir_type type, LLVMValueRef a, LLVMValueRef b)
{
    LLVMBuilderRef builder = e->builder;
    bool is_signed = op == IR_SDIV || op == IR_SREM,
         wants_quotient = op == IR_SDIV || op == IR_UDIV;
    LLVMValueRef one = emit_integer(LLVMTypeOf(b), 1), is_bad = equals(e, b, 0);
    LLVMValueRef negates = equals(e, b, UINT64_MAX);
    is_bad = is_signed ? LLVMBuildOr(builder, is_bad, negates, "") : is_bad;
    b = LLVMBuildSelect(builder, is_bad, one, b, "");

    bool by_constant = LLVMIsConstant(b);
    LLVMValueRef result;
    if (emit_lanes(a) > 1 && type < IR_I64 && !by_constant)
        result = divide_short(e, a, b, is_signed, wants_quotient);
    else if (emit_lanes(a) > 1 && type == IR_I64 && divides_longs_together(e, b) &&
             !(by_constant && is_power_of_two(e, b)))
        result = (is_signed ? divide_signed_long : divide_unsigned_long)(e, a, b, wants_quotient);
    else if (wants_quotient)
        result = LLVMBuildBinOp(builder, is_signed ? LLVMSDiv : LLVMUDiv, a, spread(e, b, a), "");
    else
        result = LLVMBuildBinOp(builder, is_signed ? LLVMSRem : LLVMURem, a, spread(e, b, a), "");
    return op == IR_SDIV
               ? LLVMBuildSelect(builder, negates, LLVMBuildNeg(builder, a, ""), result, "")
               : result;
}
