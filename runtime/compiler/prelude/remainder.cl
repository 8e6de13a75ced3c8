/* Remainders, which are exact. */

#each real
/* The remainder and the quotient, if that is small enough to be held exactly. Division may round it
 * up to the next whole number, but never down past one. */
static type divide(type a, type b, type *quotient)
{
    type q = __weft_trunc(a / b), r = __weft_fma(-q, b, a);
    *quotient = r < K(0.0) ? q - K(1.0) : q;
    return a < b ? a : r < K(0.0) ? r + b : r;
}

/* Takes multiples of 128 b off a, since remquo() needs the quotient's seven low bits. */
__attribute__((noinline)) static type shrink(type a, type b)
{
    if ((b == K(0.0)) | (a == INFINITY))
        return (type)NAN;
    while (a >= b * PICK(0x1p22f, 0x1p51)) {
        type quotient;
        int shift = ilogb(a) - ilogb(b) - (FRACTION_BITS - 2);
        a = divide(a, ldexp(b, __weft_smax(shift, 7)), &quotient);
    }
    return a;
}

static type divide_any(type a, type b, type *quotient)
{
    if (a >= b * PICK(0x1p22f, 0x1p51))
        a = shrink(a, b);
    return divide(a, b, quotient);
}

type fmod(type x, type y)
{
    type quotient;
    return copysign(divide_any(__weft_fabs(x), __weft_fabs(y), &quotient), x);
}

type remquo(type x, type y, int *low_bits)
{
    type b = __weft_fabs(y), quotient, r = divide_any(__weft_fabs(x), b, &quotient);
    int count = (int)(AS_UTYPE(quotient + ROUNDER) & 0x7f);
    bool rounds_up = (r > b - r) | ((r == b - r) & count);
    count = r == r ? (count + rounds_up) & 0x7f : 0;
    *low_bits = (AS_ITYPE(x) ^ AS_ITYPE(y)) < 0 ? -count : count;
    return __weft_flip_sign(rounds_up ? r - b : r, AS_UTYPE(x));
}

type remainder(type x, type y)
{
    int low_bits;
    return remquo(x, y, &low_bits);
}
#end
