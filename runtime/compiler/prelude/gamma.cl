/* The gamma function and its logarithm. A small argument is stepped down to between 1 and 2, which
 * keeps factorials exact. A large one takes Stirling's series, and a negative one the reflection
 * gamma(-a) = -pi / (a sinpi(a) gamma(a)). */

#define STIRLING_FROM K(24.0)

/* (1 / gamma(1 + u) - 1) / (u (u - 1)), for u from 0 to 1. */
static float series(float u)
{
    float p = __weft_mad(-0.001083712f, u, 0.005472203f);
    p = __weft_mad(p, u, -0.0032845687f);
    p = __weft_mad(p, u, -0.046025563f);
    p = __weft_mad(p, u, 0.12069236f);
    p = __weft_mad(p, u, 0.078660585f);
    return __weft_mad(p, u, -0.5772157f);
}

static double series(double u)
{
    double p = __weft_mad(1.672826173296354e-08, u, -1.988601808646274e-07);
    p = __weft_mad(p, u, 9.292995529734771e-07);
    p = __weft_mad(p, u, -2.938697130541088e-07);
    p = __weft_mad(p, u, -2.0468696188440543e-05);
    p = __weft_mad(p, u, 0.00010761643789270733);
    p = __weft_mad(p, u, -0.00010764566973853043);
    p = __weft_mad(p, u, -0.0012728049360783624);
    p = __weft_mad(p, u, 0.005946135952154609);
    p = __weft_mad(p, u, -0.0036758351209666036);
    p = __weft_mad(p, u, -0.04587356973363499);
    p = __weft_mad(p, u, 0.12066504165298625);
    p = __weft_mad(p, u, 0.07866240661871829);
    return __weft_mad(p, u, -0.5772156649015329);
}

#each real
/* 1 / gamma(1 + u) - 1, for the fraction u of a. */
static type excess(type a)
{
    type u = a - __weft_floor(a);
    return u * (u - K(1.0)) * series(u);
}

/* (a - 1) (a - 2) and so on, down to between 1 and 2. */
static type falling_product(type a)
{
    type high = K(1.0), low = K(0.0);
    for (type factor = a - K(1.0); factor >= K(1.0); factor -= K(1.0)) {
        type product = high * factor;
        low = __weft_mad(low, factor, __weft_fma(high, factor, -product));
        high = product;
    }
    return high + low;
}

/* log(gamma(a)) - (a - 1/2) log(a) + a */
static type stirling_rest(type a)
{
    type r = K(1.0) / a, z = r * r;
    type p = __weft_mad(K(1.0) / K(1188.0), z, K(-1.0) / K(1680.0));
    p = __weft_mad(p, z, K(1.0) / K(1260.0));
    p = __weft_mad(p, z, K(-1.0) / K(360.0));
    p = __weft_mad(p, z, K(1.0) / K(12.0));
    return __weft_mad(p, r, K(0.91893853320467274178));
}

/* log(gamma(a)) for a large argument, as the sum of the result and `low`. */
static type stirling_parts(type a, type *low)
{
    type log_low, log_high = __weft_log_parts(a, &log_low);
    type factor = a - K(0.5), product = factor * log_high, difference = product - a;
    type rest = stirling_rest(a), sum = difference + rest;
    *low = __weft_mad(factor, log_low, __weft_fma(factor, log_high, -product)) +
           ((product - difference) - a) + ((difference - sum) + rest);
    return sum;
}

type tgamma(type x)
{
    type a = __weft_fabs(x), reflection = -NAMED(M_PI) / sinpi(a);
    if ((x < K(0.0)) & (a == __weft_floor(a)))
        return (type)NAN;
    if (a < K(1.0))
        return x < K(0.0) ? reflection * (K(1.0) + excess(a)) : K(1.0) / (K(1.0) + excess(a)) / x;
    if (a < STIRLING_FROM) {
        type value = falling_product(a) / (K(1.0) + excess(a));
        return x < K(0.0) ? reflection / (a * value) : value;
    }
    type low, high = stirling_parts(a > K(200.0) ? K(200.0) : a, &low);
    if (x > K(0.0))
        return __weft_exp_sum(high, low, K(0.0));
    /* Scaled, because 1 / gamma(a) underflows before the result does. */
    return __weft_exp_sum(-high, -low, K(64.0)) * (reflection / a) * K(0x1p-64);
}

type lgamma(type x)
{
    type a = __weft_fabs(x), log_a = log(a), result;
    if (a < STIRLING_FROM)
        result = (a < K(1.0) ? -log_a : log(falling_product(a))) - log1p(excess(a));
    else
        result = __weft_mad(a - K(0.5), log_a - K(1.0), stirling_rest(a) - K(0.5));
    if (x < K(0.0)) {
        type sine = __weft_fabs(sinpi(a)) * NAMED(M_1_PI);
        result = a == __weft_floor(a) ? (type)INFINITY : -log(sine) - (result + log_a);
    }
    return result;
}

type lgamma_r(type x, int *sign)
{
    type sine = x > K(0.0) ? K(1.0) : sinpi(x);
    *sign = (sine > K(0.0)) - (sine < K(0.0));
    return lgamma(x);
}
#end
