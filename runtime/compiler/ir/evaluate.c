/* What each operation computes. Constant folding and the reference plugin both use this.
 *
 * Narrow floats are computed in double and rounded again. That is exact for +, -, *, / and sqrt,
 * since double has over twice their precision. Where it would not be, the first rounding is to odd,
 * which keeps in its last bit all that the second one needs. */
#include "compiler/ir/ir.h"

#include <math.h>
#include <string.h>

static uint64_t all_ones(unsigned bits)
{
    return bits < 64 ? (UINT64_C(1) << bits) - 1 : UINT64_MAX;
}

static uint64_t sign_bit(ir_type type)
{
    return all_ones(ir_type_bits(type)) / 2 + 1;
}

int64_t ir_bits_to_signed(ir_type type, uint64_t bits)
{
    uint64_t sign = sign_bit(type);
    return (int64_t)((bits ^ sign) - sign);
}

/* ---- Float formats ---- */

typedef struct short_format {
    int fraction_bits;
    int least_exponent; /* Of a normal number. */
    uint64_t infinity;
} short_format;

static short_format short_format_of(ir_type type)
{
    return type == IR_F16 ? (short_format){10, -14, 0x7c00} : (short_format){7, -126, 0x7f80};
}

static double short_to_double(short_format format, uint64_t magnitude)
{
    if (magnitude >= format.infinity)
        return magnitude == format.infinity ? INFINITY : NAN;
    uint64_t binade = magnitude >> format.fraction_bits;
    binade -= binade != 0;
    return ldexp((double)(magnitude - (binade << format.fraction_bits)),
                 (int)binade + format.least_exponent - format.fraction_bits);
}

static uint64_t short_from_double(short_format format, double magnitude)
{
    if (isnan(magnitude))
        return format.infinity | UINT64_C(1) << (format.fraction_bits - 1);
    if (isinf(magnitude))
        return format.infinity;
    int exponent = ilogb(fmax(magnitude, ldexp(1, format.least_exponent)));
    /* The leading one, and any carry from rounding, spill into the exponent's field. */
    uint64_t bits = ((uint64_t)(exponent - format.least_exponent) << format.fraction_bits) +
                    (uint64_t)rint(ldexp(magnitude, format.fraction_bits - exponent));
    return bits < format.infinity ? bits : format.infinity;
}

double ir_bits_to_double(ir_type type, uint64_t bits)
{
    if (type == IR_F32) {
        float value;
        memcpy(&value, &(uint32_t){(uint32_t)bits}, sizeof value);
        return value;
    }
    if (type == IR_F64) {
        double value;
        memcpy(&value, &bits, sizeof value);
        return value;
    }
    double magnitude = short_to_double(short_format_of(type), bits & 0x7fff);
    return bits & 0x8000 ? -magnitude : magnitude;
}

uint64_t ir_bits_from_double(ir_type type, double value)
{
    if (type == IR_F32) {
        uint32_t bits;
        memcpy(&bits, &(float){(float)value}, sizeof bits);
        return bits;
    }
    if (type == IR_F64) {
        uint64_t bits;
        memcpy(&bits, &value, sizeof bits);
        return bits;
    }
    return short_from_double(short_format_of(type), fabs(value)) | (signbit(value) ? 0x8000 : 0);
}

/* ---- Integers ---- */

static uint64_t unsigned_high_product(unsigned width, uint64_t a, uint64_t b)
{
    if (width < 64)
        return a * b >> width;
    uint64_t low = (a & UINT32_MAX) * (b & UINT32_MAX);
    uint64_t first = (a >> 32) * (b & UINT32_MAX) + (low >> 32);
    uint64_t second = (a & UINT32_MAX) * (b >> 32) + (first & UINT32_MAX);
    return (a >> 32) * (b >> 32) + (first >> 32) + (second >> 32);
}

/* The result may have excess bits. */
static uint64_t integer_binary(ir_op op, ir_type type, uint64_t a, uint64_t b)
{
    unsigned width = ir_type_bits(type);
    unsigned shift = b & (width - 1);
    int64_t x = ir_bits_to_signed(type, a), y = ir_bits_to_signed(type, b);
    switch (op) {
    case IR_ADD:
        return a + b;
    case IR_SUB:
        return a - b;
    case IR_MUL:
        return a * b;
    case IR_SMUL_HIGH:
        return unsigned_high_product(width, a, b) - (x < 0 ? b : 0) - (y < 0 ? a : 0);
    case IR_UMUL_HIGH:
        return unsigned_high_product(width, a, b);
    case IR_SDIV:
        return y == -1 ? -a : (uint64_t)(x / (y ? y : 1));
    case IR_UDIV:
        return a / (b ? b : 1);
    case IR_SREM:
        return y == -1 || y == 0 ? 0 : (uint64_t)(x % y);
    case IR_UREM:
        return b ? a % b : 0;
    case IR_SMIN:
        return x < y ? a : b;
    case IR_SMAX:
        return x > y ? a : b;
    case IR_UMIN:
        return a < b ? a : b;
    case IR_UMAX:
        return a > b ? a : b;
    case IR_SHL:
        return a << shift;
    case IR_SSHR:
        return x < 0 ? ~(~(uint64_t)x >> shift) : a >> shift;
    case IR_USHR:
        return a >> shift;
    case IR_AND:
        return a & b;
    case IR_OR:
        return a | b;
    case IR_XOR:
        return a ^ b;
    case IR_EQ:
        return a == b;
    case IR_NE:
        return a != b;
    case IR_SLT:
        return x < y;
    case IR_SLE:
        return x <= y;
    case IR_ULT:
        return a < b;
    default:
        return a <= b;
    }
}

static uint64_t integer_unary(ir_op op, ir_type type, uint64_t a)
{
    if (op == IR_POPCOUNT)
        return (uint64_t)__builtin_popcountll(a);
    return ir_type_bits(type) - (a ? 64 - __builtin_clzll(a) : 0);
}

/* ---- Floats ---- */

static uint64_t float_unary(ir_op op, ir_type type, uint64_t a)
{
    double x = ir_bits_to_double(type, a);
    switch (op) {
    case IR_FNEG:
        return a ^ sign_bit(type);
    case IR_FABS:
        return a & ~sign_bit(type);
    case IR_SQRT:
        return ir_bits_from_double(type, sqrt(x));
    case IR_RSQRT:
        return ir_bits_from_double(type, (double)(1 / sqrtl(x)));
    case IR_FLOOR:
        return ir_bits_from_double(type, floor(x));
    case IR_CEIL:
        return ir_bits_from_double(type, ceil(x));
    case IR_TRUNC:
        return ir_bits_from_double(type, trunc(x));
    default:
        return ir_bits_from_double(type, rint(x));
    }
}

static uint64_t float_binary(ir_op op, ir_type type, uint64_t a, uint64_t b)
{
    double x = ir_bits_to_double(type, a), y = ir_bits_to_double(type, b);
    switch (op) {
    case IR_FADD:
        return ir_bits_from_double(type, x + y);
    case IR_FSUB:
        return ir_bits_from_double(type, x - y);
    case IR_FMUL:
        return ir_bits_from_double(type, x * y);
    case IR_FDIV:
        return ir_bits_from_double(type, x / y);
    case IR_FMIN:
        return y < x || isnan(x) ? b : a;
    case IR_FMAX:
        return y > x || isnan(x) ? b : a;
    case IR_FEQ:
        return x == y;
    case IR_FNE:
        return x != y;
    case IR_FLT:
        return x < y;
    default:
        return x <= y;
    }
}

static double add_rounding_to_odd(double x, double y)
{
    double sum = x + y;
    if (!isfinite(sum) || ir_bits_from_double(IR_F64, sum) & 1)
        return sum;
    double y_part = sum - x;
    double error = (x - (sum - y_part)) + (y - y_part);
    return error == 0 ? sum : nextafter(sum, copysign(INFINITY, error));
}

static uint64_t multiply_add(ir_type type, const uint64_t *operands)
{
    double x = ir_bits_to_double(type, operands[0]), y = ir_bits_to_double(type, operands[1]);
    double z = ir_bits_to_double(type, operands[2]);
    /* The product of two narrow floats is exact in double. */
    return ir_bits_from_double(type, type == IR_F64 ? fma(x, y, z) : add_rounding_to_odd(x * y, z));
}

/* ---- Conversions ---- */

static uint64_t unsigned_to_float(ir_type type, uint64_t value)
{
    const uint64_t beyond_double = 0x7ff;
    if (type != IR_F64 && value >> 53 && value & beyond_double)
        value = (value & ~beyond_double) | (beyond_double + 1);
    return ir_bits_from_double(type, (double)value);
}

static uint64_t saturate(double value, uint64_t largest)
{
    if (!(value > 0))
        return 0;
    return value >= (double)largest ? largest : (uint64_t)value;
}

/* The result may have excess bits. */
static uint64_t convert(ir_op op, ir_type to, ir_type from, uint64_t a)
{
    switch (op) {
    case IR_SEXT:
        return (uint64_t)ir_bits_to_signed(from, a);
    case IR_SINT_TO_FLOAT:
        if (a & sign_bit(from))
            return unsigned_to_float(to, -(uint64_t)ir_bits_to_signed(from, a)) | sign_bit(to);
        return unsigned_to_float(to, a);
    case IR_UINT_TO_FLOAT:
        return unsigned_to_float(to, a);
    case IR_FLOAT_TO_SINT: {
        double x = ir_bits_to_double(from, a);
        return x < 0 ? -saturate(-x, sign_bit(to)) : saturate(x, sign_bit(to) - 1);
    }
    case IR_FLOAT_TO_UINT:
        return saturate(ir_bits_to_double(from, a), all_ones(ir_type_bits(to)));
    case IR_FLOAT_TO_FLOAT:
        return ir_bits_from_double(to, ir_bits_to_double(from, a));
    default:
        return a;
    }
}

uint64_t ir_evaluate(ir_op op, ir_type type, ir_type operand_type, const uint64_t *operands)
{
    switch (ir_ops[op].signature) {
    case IR_SIGNATURE_INT_UNARY:
        return integer_unary(op, operand_type, operands[0]);
    case IR_SIGNATURE_FLOAT_UNARY:
        return float_unary(op, operand_type, operands[0]);
    case IR_SIGNATURE_FLOAT_BINARY:
    case IR_SIGNATURE_FLOAT_COMPARE:
        return float_binary(op, operand_type, operands[0], operands[1]);
    case IR_SIGNATURE_FLOAT_TERNARY:
        return multiply_add(operand_type, operands);
    case IR_SIGNATURE_CONVERT:
        return convert(op, type, operand_type, operands[0]) & all_ones(ir_type_bits(type));
    default:
        return integer_binary(op, operand_type, operands[0], operands[1]) &
               all_ones(ir_type_bits(type));
    }
}

uint64_t ir_evaluate_atomic(ir_atomic atomic, ir_type type, uint64_t old, const uint64_t *operands)
{
    static const ir_op arithmetic[IR_ATOMIC_COUNT] = {
        [IR_ATOMIC_ADD] = IR_ADD,   [IR_ATOMIC_SUB] = IR_SUB,   [IR_ATOMIC_AND] = IR_AND,
        [IR_ATOMIC_OR] = IR_OR,     [IR_ATOMIC_XOR] = IR_XOR,   [IR_ATOMIC_SMIN] = IR_SMIN,
        [IR_ATOMIC_SMAX] = IR_SMAX, [IR_ATOMIC_UMIN] = IR_UMIN, [IR_ATOMIC_UMAX] = IR_UMAX,
        [IR_ATOMIC_FADD] = IR_FADD,
    };
    if (atomic == IR_ATOMIC_EXCHANGE)
        return operands[0];
    if (atomic == IR_ATOMIC_COMPARE_EXCHANGE)
        return old == operands[0] ? operands[1] : old;
    return ir_evaluate(arithmetic[atomic], type, type, (uint64_t[3]){old, operands[0]});
}
