/* Tangents. */

/* (tan(r) - r) / r^3 in z = r^2, for |r| <= 0.79. */
static float series(float z)
{
    float p = __weft_mad(0.009504979f, z, 0.0029203158f);
    p = __weft_mad(p, z, 0.024552956f);
    p = __weft_mad(p, z, 0.053377356f);
    p = __weft_mad(p, z, 0.13339202f);
    return __weft_mad(p, z, 0.3333314f);
}

static double series(double z)
{
    double p = __weft_mad(2.142696250965592e-05, z, -4.722558233205609e-05);
    p = __weft_mad(p, z, 9.381339748552971e-05);
    p = __weft_mad(p, z, -3.1142429229718704e-05);
    p = __weft_mad(p, z, 0.00013990842622640267);
    p = __weft_mad(p, z, 0.0002207328354643086);
    p = __weft_mad(p, z, 0.0005956252202681261);
    p = __weft_mad(p, z, 0.0014546242332917597);
    p = __weft_mad(p, z, 0.003592311186232441);
    p = __weft_mad(p, z, 0.008863216702942857);
    p = __weft_mad(p, z, 0.02186948978452117);
    p = __weft_mad(p, z, 0.05396825391931112);
    p = __weft_mad(p, z, 0.13333333333430092);
    return __weft_mad(p, z, 0.33333333333332665);
}

#each real
/* tan(r + quarters pi/2) */
static type tangent(type r, utype quarters)
{
    type z = r * r, even = __weft_mad(r * z, series(z), r), odd = K(-1.0) / even;
    return quarters & 1 ? odd : even;
}

type tan(type x)
{
    utype quarters;
    type r = __weft_reduce_angle(__weft_fabs(x), &quarters);
    return __weft_flip_sign(tangent(r, quarters), AS_UTYPE(x));
}

/* OpenCL makes it +0 at 0, +infinity at 1/2, -0 at 1 and -infinity at 3/2. */
type tanpi(type x)
{
    utype quarters;
    type r = __weft_reduce_half_turns(__weft_fabs(x), &quarters), result = tangent(r, quarters);
    type exact = __weft_flip_sign(__weft_fabs(result), quarters << (WIDTH - 2));
    return __weft_flip_sign(r == K(0.0) ? exact : result, AS_UTYPE(x));
}
#end

float native_tan(float x) { return tan(x); }
float half_tan(float x) { return tan(x); }
