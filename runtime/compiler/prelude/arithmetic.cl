/* The functions of reals that are one operation of the IR, or nearly. */

#each real
type fabs(type x) { return __weft_fabs(x); }
type sqrt(type x) { return __weft_sqrt(x); }
type rsqrt(type x) { return __weft_rsqrt(x); }
type mad(type a, type b, type c) { return __weft_mad(a, b, c); }
type fmin(type x, type y) { return __weft_fmin(x, y); }
type fmax(type x, type y) { return __weft_fmax(x, y); }
type floor(type x) { return __weft_floor(x); }
type ceil(type x) { return __weft_ceil(x); }
type trunc(type x) { return __weft_trunc(x); }
type rint(type x) { return __weft_rint(x); }

type copysign(type x, type y)
{
    return AS_TYPE((AS_UTYPE(x) & ~SIGN_BIT) | (AS_UTYPE(y) & SIGN_BIT));
}

/* Adding a whole half would round the number just below one half up to 1. */
type round(type x)
{
    return __weft_trunc(x + copysign(PICK(0x1.fffffep-2f, 0x1.fffffffffffffp-2), x));
}

/* Negates x if the top bit of `sign` is set. */
type __weft_flip_sign(type x, utype sign) { return AS_TYPE(AS_UTYPE(x) ^ (sign & SIGN_BIT)); }
#end

/* Through float, the narrow types would be rounded twice. */
#each real narrow
type fma(type a, type b, type c) { return __weft_fma(a, b, c); }
#end

float native_sqrt(float x) { return __weft_sqrt(x); }
float native_rsqrt(float x) { return __weft_rsqrt(x); }
float native_recip(float x) { return 1.0f / x; }
float native_divide(float x, float y) { return x / y; }
float half_sqrt(float x) { return __weft_sqrt(x); }
float half_rsqrt(float x) { return __weft_rsqrt(x); }
float half_recip(float x) { return 1.0f / x; }
float half_divide(float x, float y) { return x / y; }
