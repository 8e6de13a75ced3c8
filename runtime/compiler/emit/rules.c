/* How most C-like languages write each operation. These rules convert nothing implicitly, and hold
 * whether or not the language promotes narrow integers. Library functions have OpenCL's names. */
#include "compiler/emit/emitter.h"

bool emit_has_fused_fma(const emitter *e, const ir_node *node)
{
    (void)node;
    return e->target->traits & WEFT_TARGET_FUSED_FMA;
}

static bool has_safe_divisor(const emitter *e, const ir_node *node)
{
    (void)e;
    const ir_node *divisor = ir_operand(node, 1);
    return divisor->op == IR_CONSTANT && ir_bits_to_signed(divisor->type, divisor->bits) > 0;
}

static bool is_negation(const emitter *e, const ir_node *node)
{
    (void)e;
    return ir_is_constant(ir_operand(node, 1), 1);
}

static bool adds_negative(const emitter *e, const ir_node *node)
{
    (void)e;
    const ir_node *addend = ir_operand(node, 1);
    return addend->op == IR_CONSTANT && ir_bits_to_signed(addend->type, addend->bits) < 0;
}

#define WRAPPING(op, sign)                                                                         \
    {op, ON_NARROW, .text = "$type($u32($0) " sign " $u32($1))"},                                  \
    {                                                                                              \
        op, ON_INTEGERS, .text = "$0 " sign " $1"                                                  \
    }

const emit_rule emit_common_rules[] = {
    {IR_ADD, ON_I32 | ON_I64, "$0 - $negated", .applies = adds_negative},
    WRAPPING(IR_ADD, "+"),
    WRAPPING(IR_SUB, "-"),
    WRAPPING(IR_MUL, "*"),
    WRAPPING(IR_AND, "&"),
    WRAPPING(IR_OR, "|"),
    WRAPPING(IR_XOR, "^"),
    {IR_AND, ON_BOOL, .text = "$0 && $1"},
    {IR_OR, ON_BOOL, .text = "$0 || $1"},
    {IR_XOR, ON_BOOL, "!$0", .applies = is_negation},
    {IR_XOR, ON_BOOL, .text = "$0 != $1"},
    {IR_SMUL_HIGH, ON_NARROW, .text = "$type(($s32($s0) * $s32($s1)) >> $bits)"},
    {IR_UMUL_HIGH, ON_NARROW, .text = "$type(($u32($0) * $u32($1)) >> $bits)"},
    {IR_SMUL_HIGH, ON_I32, .text = "$type(($s64($s0) * $s64($s1)) >> 32)"},
    {IR_UMUL_HIGH, ON_I32, .text = "$type(($u64($0) * $u64($1)) >> 32)"},

    {IR_SDIV, ON_INTEGERS, "$type($s0 / $s1)", .applies = has_safe_divisor},
    {IR_SREM, ON_INTEGERS, "$type($s0 % $s1)", .applies = has_safe_divisor},
    {IR_UDIV, ON_I32 | ON_I64, "$0 / $1", .applies = has_safe_divisor},
    {IR_UREM, ON_I32 | ON_I64, "$0 % $1", .applies = has_safe_divisor},
    {IR_SDIV, ON_INTEGERS,
     .text = "bool by_one = b == $type(0) || (a == $sign && $s1 == $signed(-1));\n"
             "return $type($s0 / (by_one ? $signed(1) : $s1));"},
    {IR_SREM, ON_INTEGERS,
     .text = "bool by_one = b == $type(0) || $s1 == $signed(-1);\n"
             "return $type($s0 % (by_one ? $signed(1) : $s1));"},
    {IR_UDIV, ON_INTEGERS, .text = "return $type(a / (b == $type(0) ? $type(1) : b));"},
    {IR_UREM, ON_INTEGERS, .text = "return $type(a % (b == $type(0) ? $type(1) : b));"},
    {IR_SMIN, ON_INTEGERS, .text = "return $s1 < $s0 ? b : a;"},
    {IR_SMAX, ON_INTEGERS, .text = "return $s1 > $s0 ? b : a;"},
    {IR_UMIN, ON_INTEGERS, .text = "return b < a ? b : a;"},
    {IR_UMAX, ON_INTEGERS, .text = "return b > a ? b : a;"},
    {IR_SHL, ON_NARROW, .text = "$type($u32($0) << $count)"},
    {IR_SHL, ON_INTEGERS, .text = "$0 << $count"},
    {IR_USHR, ON_NARROW, .text = "$type($u32($0) >> $count)"},
    {IR_USHR, ON_INTEGERS, .text = "$0 >> $count"},
    {IR_SSHR, ON_INTEGERS, .text = "$type($s0 >> $count)"},

    {IR_FADD, ON_FLOATS, .text = "$0 + $1"},
    {IR_FSUB, ON_FLOATS, .text = "$0 - $1"},
    {IR_FMUL, ON_FLOATS, .text = "$0 * $1"},
    {IR_FDIV, ON_FLOATS, .text = "$0 / $1"},
    /* The libraries' fmin and fmax may give either of two zeros. */
    {IR_FMIN, ON_FLOATS, .text = "return b < a || a != a ? b : a;"},
    {IR_FMAX, ON_FLOATS, .text = "return b > a || a != a ? b : a;"},
    {IR_FMA, ON_FLOATS, .text = "fma($0, $1, $2)"},
    {IR_MAD, ON_FLOATS, "fma($0, $1, $2)", .applies = emit_has_fused_fma},
    {IR_MAD, ON_FLOATS, .text = "$0 * $1 + $2"},
    {IR_FNEG, ON_FLOATS, .text = "-$0"},
    {IR_FABS, ON_FLOATS, .text = "fabs($0)"},
    {IR_SQRT, ON_FLOATS, .text = "sqrt($0)"},
    {IR_RSQRT, ON_FLOATS, .text = "rsqrt($0)"},
    {IR_FLOOR, ON_FLOATS, .text = "floor($0)"},
    {IR_CEIL, ON_FLOATS, .text = "ceil($0)"},
    {IR_TRUNC, ON_FLOATS, .text = "trunc($0)"},
    {IR_RINT, ON_FLOATS, .text = "rint($0)"},

    {IR_EQ, ON_ANY, .text = "$0 == $1"},
    {IR_NE, ON_ANY, .text = "$0 != $1"},
    {IR_SLT, ON_INTEGERS, .text = "$s0 < $s1"},
    {IR_SLE, ON_INTEGERS, .text = "$s0 <= $s1"},
    {IR_ULT, ON_INTEGERS, .text = "$0 < $1"},
    {IR_ULE, ON_INTEGERS, .text = "$0 <= $1"},
    {IR_FEQ, ON_FLOATS, .text = "$0 == $1"},
    {IR_FNE, ON_FLOATS, .text = "$0 != $1"},
    {IR_FLT, ON_FLOATS, .text = "$0 < $1"},
    {IR_FLE, ON_FLOATS, .text = "$0 <= $1"},

    {IR_SEXT, ON_BOOL, .text = "$result($0 ? -1 : 0)"},
    {IR_SEXT, ON_INTEGERS, .text = "$result($signed_result($s0))"},
    {IR_ZEXT, ON_ANY, .text = "$result($0)"},
    {IR_NARROW, ON_INTEGERS, .text = "$result($0)"},
    {IR_SINT_TO_FLOAT, ON_INTEGERS, .text = "$result($s0)"},
    {IR_UINT_TO_FLOAT, ON_INTEGERS, .text = "$result($0)"},
    {IR_FLOAT_TO_FLOAT, ON_FLOATS, .text = "$result($0)"},
    {IR_FLOAT_TO_SINT, ON_F32 | ON_F64,
     .text = "if (a >= $half_range)\n"
             "    return $result(~$sign);\n"
             "if (a > -$half_range)\n"
             "    return $result($signed_result(a));\n"
             "return a != a ? $result(0) : $sign;"},
    {IR_FLOAT_TO_UINT, ON_F32 | ON_F64,
     .text = "if (a >= $range)\n"
             "    return $result(~$result(0));\n"
             "return a > $type(0) ? $result(a) : $result(0);"},
    {IR_BITCAST, ON_POINTERS, .text = "$result($0)"},
    {IR_BITCAST, ON_I64, "$result($0)", .results = ON_POINTERS},

    {IR_SELECT, ON_NARROW, .text = "$type($0 ? $1 : $2)"},
    {IR_SELECT, ON_ANY, .text = "$0 ? $1 : $2"},
    {.text = NULL},
};
