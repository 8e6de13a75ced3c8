/* Operations of the IR on bfloat16 for targets that flush subnormal floats, which are its
 * subnormals too. Each is named after its operation. */

static int magnitude(bfloat16 x) { return as_ushort(x) & 0x7fff; }
static bfloat16 from_bits(int bits) { return as_bfloat16((ushort)bits); }

/* Neither a number from here up nor a product of two is subnormal, nor is a sum that is not 0. */
static bool is_safe(bfloat16 x) { return (magnitude(x) == 0) | (magnitude(x) >= 64 << 7); }

/* A float with the same order among its kind, and the same floor and ceiling, but not subnormal. */
static float lift(float x)
{
    uint bits = as_uint(x), size = (bits >> 16) & 0x7fff;
    return (size > 0) & (size <= 0x80) ? as_float((bits & 0x80000000U) | 0x800000 | size) : x;
}

static bool is_less(bfloat16 a, bfloat16 b) { return lift((float)a) < lift((float)b); }

bfloat16 __weft_soft_fadd(bfloat16 a, bfloat16 b)
{
    if (is_safe(a) & is_safe(b))
        return a + b;
    return __weft_soft_fma(a, from_bits(0x3f80), b);
}

bfloat16 __weft_soft_fmul(bfloat16 a, bfloat16 b)
{
    if (is_safe(a) & is_safe(b))
        return a * b;
    return __weft_soft_fma(a, b, from_bits(0x8000));
}

bfloat16 __weft_soft_fsub(bfloat16 a, bfloat16 b) { return __weft_soft_fadd(a, -b); }
bfloat16 __weft_soft_floor(bfloat16 x) { return (bfloat16)__weft_floor(lift((float)x)); }
bfloat16 __weft_soft_ceil(bfloat16 x) { return (bfloat16)__weft_ceil(lift((float)x)); }
bfloat16 __weft_soft_fmin(bfloat16 a, bfloat16 b) { return is_less(b, a) | (a != a) ? b : a; }
bfloat16 __weft_soft_fmax(bfloat16 a, bfloat16 b) { return is_less(a, b) | (a != a) ? b : a; }
int __weft_soft_feq(bfloat16 a, bfloat16 b) { return lift((float)a) == lift((float)b); }
int __weft_soft_fne(bfloat16 a, bfloat16 b) { return lift((float)a) != lift((float)b); }
int __weft_soft_flt(bfloat16 a, bfloat16 b) { return is_less(a, b); }
int __weft_soft_fle(bfloat16 a, bfloat16 b) { return lift((float)a) <= lift((float)b); }

double __weft_soft_float_to_float(bfloat16 x)
{
    double tiny = copysign(magnitude(x) * 0x1p-133, (double)lift((float)x));
    return magnitude(x) < 0x80 ? tiny : (double)x;
}

bfloat16 __weft_soft_float_to_float(double x)
{
    int sign = (int)(as_ulong(x) >> 48) & 0x8000;
    double a = __weft_fabs(x);
    return a < 0x1p-126 ? from_bits(sign | (int)__weft_rint(a * 0x1p133)) : (bfloat16)x;
}
