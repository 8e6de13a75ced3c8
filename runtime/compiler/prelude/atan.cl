/* Inverse tangents: the angle in the first octant, mirrored into the point's own. */

/* (atan(t) - t) / t^3 in z = t^2, for |t| <= 1. */
static float series(float z)
{
    float p = __weft_mad(-0.004822608f, z, 0.024734301f);
    p = __weft_mad(p, z, -0.060203437f);
    p = __weft_mad(p, z, 0.09968494f);
    p = __weft_mad(p, z, -0.14041336f);
    p = __weft_mad(p, z, 0.19974215f);
    return __weft_mad(p, z, -0.33332393f);
}

static double series(double z)
{
    double p = __weft_mad(3.1111460716378555e-05, z, -0.00032706550870951096);
    p = __weft_mad(p, z, 0.0016276032063312904);
    p = __weft_mad(p, z, -0.005136405595382738);
    p = __weft_mad(p, z, 0.01166428876035683);
    p = __weft_mad(p, z, -0.02062078991484159);
    p = __weft_mad(p, z, 0.030190167875114686);
    p = __weft_mad(p, z, -0.03871039714808364);
    p = __weft_mad(p, z, 0.045765822730550756);
    p = __weft_mad(p, z, -0.05206473730654646);
    p = __weft_mad(p, z, 0.0586895433296939);
    p = __weft_mad(p, z, -0.06664273698289486);
    p = __weft_mad(p, z, 0.07691994258219145);
    p = __weft_mad(p, z, -0.09090880200234805);
    p = __weft_mad(p, z, 0.11111109346351064);
    p = __weft_mad(p, z, -0.14285714220668977);
    p = __weft_mad(p, z, 0.19999999998773074);
    return __weft_mad(p, z, -0.3333333333332516);
}

#each real
static type octant_angle(type t)
{
    type z = t * t;
    return __weft_mad(t * z, series(z), t);
}

/* This and the next give their result in a unit with `per_radian` to a radian. */
static type slope_angle(type x, type per_radian, type half_turn)
{
    type a = __weft_fabs(x), reciprocal = K(1.0) / a;
    type angle = octant_angle(a > K(1.0) ? reciprocal : a) * per_radian;
    angle = a == K(1.0) ? K(0.25) * half_turn : angle;
    return copysign(a > K(1.0) ? K(0.5) * half_turn - angle : angle, x);
}

static type point_angle(type y, type x, type per_radian, type half_turn)
{
    type up = __weft_fabs(y), across = __weft_fabs(x);
    bool is_steep = up > across;
    type angle = octant_angle((is_steep ? across : up) / (is_steep ? up : across)) * per_radian;
    type on_diagonal = up == K(0.0) ? K(0.0) : K(0.25) * half_turn;
    angle = up == across ? on_diagonal : angle;
    angle = is_steep ? K(0.5) * half_turn - angle : angle;
    return copysign(AS_ITYPE(x) < 0 ? half_turn - angle : angle, y);
}

type atan(type x) { return slope_angle(x, K(1.0), NAMED(M_PI)); }
type atanpi(type x) { return slope_angle(x, NAMED(M_1_PI), K(1.0)); }
type atan2(type y, type x) { return point_angle(y, x, K(1.0), NAMED(M_PI)); }
type atan2pi(type y, type x) { return point_angle(y, x, NAMED(M_1_PI), K(1.0)); }
#end
