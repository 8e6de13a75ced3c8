/* The hyperbolic functions. */

/* (sinh(a) - a) / a^3 in z = a^2, for |a| <= 1. */
static float series(float z)
{
    float p = __weft_mad(0.00020372216f, z, 0.008330284f);
    return __weft_mad(p, z, 0.16666716f);
}

static double series(double z)
{
    double p = __weft_mad(7.758750731011112e-13, z, 1.6057259696268067e-10);
    p = __weft_mad(p, z, 2.5052123137811468e-08);
    p = __weft_mad(p, z, 2.755731915706363e-06);
    p = __weft_mad(p, z, 0.00019841269841431905);
    p = __weft_mad(p, z, 0.008333333333333148);
    return __weft_mad(p, z, 0.16666666666666669);
}

#each real
/* e^a / 2, which is finite a little further than e^a. */
static type halved_exp(type a) { return __weft_exp_sum(a, K(0.0), K(-1.0)); }

type sinh(type x)
{
    type a = __weft_fabs(x), z = a * a, rising = halved_exp(a);
    type small = __weft_mad(a * z, series(z), a), large = rising - K(0.25) / rising;
    return copysign(a < K(1.0) ? small : large, x);
}

type cosh(type x)
{
    type rising = halved_exp(__weft_fabs(x));
    return rising + K(0.25) / rising;
}

type tanh(type x)
{
    type a = __weft_fabs(x), t = expm1(K(2.0) * (a > K(20.0) ? K(20.0) : a));
    return copysign(t / (t + K(2.0)), x);
}
#end
