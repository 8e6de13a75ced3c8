/* The functions that are one operation of the IR, or nearly. */

#each real
type fabs(type x)
{
    return __weft_fabs(x);
}

type sqrt(type x)
{
    return __weft_sqrt(x);
}

type rsqrt(type x)
{
    return __weft_rsqrt(x);
}

type fma(type a, type b, type c)
{
    return __weft_fma(a, b, c);
}

type mad(type a, type b, type c)
{
    return __weft_mad(a, b, c);
}

type fmin(type x, type y)
{
    return __weft_fmin(x, y);
}

type fmax(type x, type y)
{
    return __weft_fmax(x, y);
}

type copysign(type x, type y)
{
    return AS_TYPE((AS_UTYPE(x) & ~SIGN_BIT) | (AS_UTYPE(y) & SIGN_BIT));
}
#end
