/* Powers, as e^(y log(x)). The exponential magnifies the error of that product several hundred
 * times, so the logarithm and the product are each kept as the sum of two reals. */

/* (2 atanh(s) - 2 s - 2/3 s^3) / s^5 in z = s^2, for |s| <= 0.1716. */
static float series(float z)
{
    float p = __weft_mad(0.23418596f, z, 0.28547135f);
    return __weft_mad(p, z, 0.40000153f);
}

static double series(double z)
{
    double p = __weft_mad(0.13196359277215433, z, 0.13256814482327386);
    p = __weft_mad(p, z, 0.15386757470532406);
    p = __weft_mad(p, z, 0.18181784364110312);
    p = __weft_mad(p, z, 0.22222222519957086);
    p = __weft_mad(p, z, 0.2857142857009939);
    return __weft_mad(p, z, 0.40000000000002256);
}

#each real
/* Adds a smaller number to `high`, and what rounding drops to `low`. */
static type add_smaller(type high, type smaller, type *low)
{
    type sum = high + smaller;
    *low += (high - sum) + smaller;
    return sum;
}

/* log(x) = n log(2) + 2 atanh(s), with s = f / (2 + f). Gives the larger part. */
type __weft_log_parts(type x, type *low)
{
    type n, f = __weft_log_reduce(x, &n);
    type divisor = K(2.0) + f, divisor_low = (K(2.0) - divisor) + f;
    type reciprocal = K(1.0) / divisor, s = f * reciprocal;
    type s_low = __weft_mad(-s, divisor_low, __weft_fma(-s, divisor, f)) * reciprocal;

    type z = s * s, cube = z * s;
    type cube_low = __weft_mad(__weft_fma(s, s, -z), s, __weft_fma(z, s, -cube));
    type two_thirds = PICK(0x1.555556p-1f, 0x1.5555555555555p-1), term = cube * two_thirds;
    type two_thirds_low = PICK(-0x1.555556p-26f, 0x1.5555555555555p-55);
    type rest = __weft_mad(cube_low, two_thirds, __weft_fma(cube, two_thirds, -term));
    rest = __weft_mad(s_low + s_low, __weft_mad(z, z, z) + K(1.0), rest);
    rest = __weft_mad(cube, __weft_mad(z, series(z), two_thirds_low), rest);
    rest = __weft_mad(n, LN2_LOW, rest);

    type high = add_smaller(n * LN2_HIGH, s + s, &rest);
    high = add_smaller(high, term, &rest);
    type sum = high + rest;
    *low = (high - sum) + rest;
    return __weft_fabs(n) < INFINITY ? sum : n;
}

static type power(type x, type y, type y_low)
{
    type log_low, log_high = __weft_log_parts(x, &log_low);
    type high = y * log_high;
    type low = __weft_mad(y, log_low, __weft_fma(y, log_high, -high));
    return __weft_exp_sum(high, __weft_mad(y_low, log_high, low), K(0.0));
}

type powr(type x, type y) { return power(x, y, K(0.0)); }

type pow(type x, type y)
{
    type a = __weft_fabs(x), result = power(a, y, K(0.0));
    result = (a == K(1.0)) | (y == K(0.0)) ? K(1.0) : result;
    bool is_whole = __weft_trunc(y) == y, is_even = __weft_trunc(K(0.5) * y) == K(0.5) * y;
    result = __weft_flip_sign(result, is_whole & !is_even ? AS_UTYPE(x) : 0);
    return (x < K(0.0)) & (a < INFINITY) & !is_whole ? (type)NAN : result;
}

type pown(type x, int n)
{
    type y = (type)n, y_low = ((type)(n & ~0xff) - y) + (type)(n & 0xff);
    type result = power(__weft_fabs(x), y, y_low);
    return n == 0 ? K(1.0) : __weft_flip_sign(result, n & 1 ? AS_UTYPE(x) : 0);
}

type rootn(type x, int n)
{
    type y = K(1.0) / (type)n, y_low = __weft_fma(-y, (type)n, K(1.0)) * y;
    type result = power(n & 1 ? __weft_fabs(x) : x, y, y_low);
    return n == 0 ? (type)NAN : __weft_flip_sign(result, n & 1 ? AS_UTYPE(x) : 0);
}
#end
