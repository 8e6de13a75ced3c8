/* The error function. One formula, 1 - e^(a series(a)), serves until the result rounds to 1. */

/* log(erfc(a)) / a, from 0 to 3.92 for a float and to 5.93 for a double. The fit is weighted by its
 * effect on erf(a). */
static float series(float a)
{
    float p = __weft_mad(0.000108514825f, a, -0.0005617869f);
    p = __weft_mad(p, a, -0.0010371336f);
    p = __weft_mad(p, a, 0.019813307f);
    p = __weft_mad(p, a, -0.102946036f);
    p = __weft_mad(p, a, -0.636604f);
    return __weft_mad(p, a, -1.1283793f);
}

static double series(double a)
{
    double p = __weft_mad(1.7750588180164716e-14, a, -5.282346906135345e-13);
    p = __weft_mad(p, a, 5.649411289061053e-12);
    p = __weft_mad(p, a, -5.432594448904995e-12);
    p = __weft_mad(p, a, -5.457351775740701e-10);
    p = __weft_mad(p, a, 7.480003820034241e-09);
    p = __weft_mad(p, a, -5.6872380880016605e-08);
    p = __weft_mad(p, a, 2.9435522740371014e-07);
    p = __weft_mad(p, a, -1.0880478648595923e-06);
    p = __weft_mad(p, a, 2.7894816379302627e-06);
    p = __weft_mad(p, a, -3.998870407283914e-06);
    p = __weft_mad(p, a, -2.3859628964345353e-06);
    p = __weft_mad(p, a, 2.902381399189271e-05);
    p = __weft_mad(p, a, -6.412269869945525e-05);
    p = __weft_mad(p, a, -2.602506872254508e-05);
    p = __weft_mad(p, a, 0.0005901680239627251);
    p = __weft_mad(p, a, -0.0016962150303664561);
    p = __weft_mad(p, a, 0.0002091958604555745);
    p = __weft_mad(p, a, 0.0191284469097007);
    p = __weft_mad(p, a, -0.10277260329769754);
    p = __weft_mad(p, a, -0.6366197723676525);
    return __weft_mad(p, a, -1.1283791670955123);
}

#each real
type erf(type x)
{
    type a = __weft_fabs(x), result = expm1(a * series(a));
    return copysign(a > PICK(3.92f, 5.93) ? K(1.0) : result, x);
}
#end
