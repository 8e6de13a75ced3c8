/* Inverse sines and cosines. Above 1/2, acos(a) = 2 asin(sqrt((1 - a) / 2)). */

/* (asin(s) - s) / s^3 in z = s^2, for |s| <= 1/2. */
static float series(float z)
{
    float p = __weft_mad(0.04216551f, z, 0.024180083f);
    p = __weft_mad(p, z, 0.045470234f);
    p = __weft_mad(p, z, 0.07495299f);
    return __weft_mad(p, z, 0.16666752f);
}

static double series(double z)
{
    double p = __weft_mad(0.031910338434628295, z, -0.016221203186826454);
    p = __weft_mad(p, z, 0.019526166163202106);
    p = __weft_mad(p, z, 0.006528801526135309);
    p = __weft_mad(p, z, 0.01216900650753204);
    p = __weft_mad(p, z, 0.013885268883396765);
    p = __weft_mad(p, z, 0.01735970116046154);
    p = __weft_mad(p, z, 0.02237175830362807);
    p = __weft_mad(p, z, 0.03038195912583161);
    p = __weft_mad(p, z, 0.04464285682861195);
    p = __weft_mad(p, z, 0.07500000000336654);
    return __weft_mad(p, z, 0.1666666666666541);
}

#each real
/* asin(a) up to 1/2, and acos(a) above it. */
static type small_angle(type a)
{
    bool is_large = a > K(0.5);
    type z = is_large ? __weft_mad(a, K(-0.5), K(0.5)) : a * a, root = __weft_sqrt(z);
    type s = is_large ? root + root : a;
    return __weft_mad(s * z, series(z), s);
}

/* This and the next give their result in a unit with `per_radian` to a radian. */
static type inverse_sine(type x, type per_radian, type half_turn)
{
    type a = __weft_fabs(x), angle = small_angle(a) * per_radian;
    return copysign(a > K(0.5) ? K(0.5) * half_turn - angle : angle, x);
}

static type inverse_cosine(type x, type per_radian, type half_turn)
{
    type a = __weft_fabs(x), angle = small_angle(a) * per_radian;
    type near_middle = K(0.5) * half_turn - copysign(angle, x);
    type near_end = x < K(0.0) ? half_turn - angle : angle;
    return a > K(0.5) ? near_end : near_middle;
}

type asin(type x) { return inverse_sine(x, K(1.0), NAMED(M_PI)); }
type asinpi(type x) { return inverse_sine(x, NAMED(M_1_PI), K(1.0)); }
type acos(type x) { return inverse_cosine(x, K(1.0), NAMED(M_PI)); }
type acospi(type x) { return inverse_cosine(x, NAMED(M_1_PI), K(1.0)); }
#end
