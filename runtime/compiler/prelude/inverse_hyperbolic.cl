/* The inverse hyperbolic functions, each written as log(1 + t) with no cancellation in t. */

#each real
/* Where a is so large that t might overflow, log(1 + t) is log(a) + log(2). */
static type logarithm(type t, type a)
{
    bool is_huge = a > K(0x1p55);
    return log1p(is_huge ? a : t) + (is_huge ? NAMED(M_LN2) : K(0.0));
}

type asinh(type x)
{
    type a = __weft_fabs(x), z = a * a;
    return copysign(logarithm(a + z / (K(1.0) + __weft_sqrt(K(1.0) + z)), a), x);
}

type acosh(type x)
{
    type t = x - K(1.0), result = logarithm(t + __weft_sqrt(__weft_mad(t, t, t + t)), x);
    return x < K(1.0) ? (type)NAN : result;
}

type atanh(type x)
{
    type a = __weft_fabs(x);
    return copysign(K(0.5) * log1p((a + a) / (K(1.0) - a)), x);
}
#end
