/* Taking reals apart and putting them together. */

#each real
static type scale(type x, int n)
{
    return x * AS_TYPE((utype)(n + EXPONENT_BIAS) << FRACTION_BITS);
}

type frexp(type x, int *exponent)
{
    type a = __weft_fabs(x);
    bool is_tiny = a < SMALLEST_NORMAL, is_ordinary = (a > K(0.0)) & (a < INFINITY);
    utype bits = AS_UTYPE(is_tiny ? x * K(0x1p60) : x);
    int n = (int)((bits & ~SIGN_BIT) >> FRACTION_BITS) - (EXPONENT_BIAS - 1);
    *exponent = is_ordinary ? n - (is_tiny ? 60 : 0) : 0;
    return is_ordinary ? AS_TYPE(bits - ((utype)n << FRACTION_BITS)) : x;
}

/* The first product is exact, so a subnormal result is rounded only once. */
type ldexp(type x, int n)
{
    int exponent, limit = EXPONENT_BIAS + 64;
    type fraction = frexp(x, &exponent);
    exponent += __weft_smax(__weft_smin(n, 4096), -4096);
    exponent = __weft_smax(__weft_smin(exponent, limit), -limit);
    return scale(scale(fraction, exponent >> 1), exponent - (exponent >> 1));
}

int ilogb(type x)
{
    int exponent;
    type fraction = __weft_fabs(frexp(x, &exponent));
    return x == K(0.0) ? FP_ILOGB0 : fraction < K(1.0) ? exponent - 1 : FP_ILOGBNAN;
}

type logb(type x)
{
    type a = __weft_fabs(x), exponent = (type)ilogb(x);
    return a == K(0.0) ? (type)-INFINITY : a < INFINITY ? exponent : a;
}

type modf(type x, type *whole)
{
    *whole = __weft_trunc(x);
    return copysign(x == *whole ? K(0.0) : x - *whole, x);
}

type nan(utype code)
{
    return AS_TYPE((code & ~SIGN_BIT) | PICK(0x7fc00000U, 0x7ff8000000000000UL));
}
#end

/* These depend on the type's own spacing, so the narrow types cannot borrow them from float. */
#each real narrow
type fract(type x, type *whole)
{
    type below_one = AS_TYPE((utype)(AS_UTYPE((type)1) - 1));
    type zero = AS_TYPE((utype)(AS_UTYPE(x) & SIGN_BIT));
    *whole = __weft_floor(x);
    type fraction = x - *whole;
    fraction = fraction > below_one ? below_one : fraction;
    return (x == zero) | (__weft_fabs(x) == (type)INFINITY) ? zero : fraction;
}

type nextafter(type x, type y)
{
    utype bits = (y > x) == (x > (type)0) ? AS_UTYPE(x) + 1 : AS_UTYPE(x) - 1;
    bits = x == (type)0 ? (AS_UTYPE(y) & SIGN_BIT) | 1 : bits;
    return (x < y) | (x > y) ? AS_TYPE(bits) : x == y ? y : x + y;
}
#end

half nan(ushort code) { return as_half((ushort)((code & 0x7fff) | 0x7e00)); }
