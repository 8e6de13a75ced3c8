/* The complementary error function, as e^(-a^2) times a factor that changes slowly. */

/* (1 + 2 a) e^(a^2) erfc(a) in t = (a - 3) / (a + 3), for a from 0 to 10.1 for a float and to 27.3
 * for a double. */
static float series(float t)
{
    float p = __weft_mad(0.0025438701f, t, 0.0022644273f);
    p = __weft_mad(p, t, -0.024207922f);
    p = __weft_mad(p, t, 0.06829624f);
    p = __weft_mad(p, t, -0.11918224f);
    p = __weft_mad(p, t, 0.129654f);
    p = __weft_mad(p, t, -0.047568772f);
    p = __weft_mad(p, t, -0.13562152f);
    return __weft_mad(p, t, 1.2530081f);
}

static double series(double t)
{
    double p = __weft_mad(2.2036967603162097e-08, t, 6.191873397012917e-08);
    p = __weft_mad(p, t, -1.220612129545117e-07);
    p = __weft_mad(p, t, -5.595730912549918e-07);
    p = __weft_mad(p, t, 3.492108027186876e-07);
    p = __weft_mad(p, t, 3.4251737817219333e-06);
    p = __weft_mad(p, t, -7.329929803466143e-07);
    p = __weft_mad(p, t, -2.0076127491884643e-05);
    p = __weft_mad(p, t, 4.9522372945488915e-06);
    p = __weft_mad(p, t, 0.00012509124745443587);
    p = __weft_mad(p, t, -0.00010516099472445145);
    p = __weft_mad(p, t, -0.0007798305636484926);
    p = __weft_mad(p, t, 0.0018886906194262218);
    p = __weft_mad(p, t, 0.002529391596471985);
    p = __weft_mad(p, t, -0.0237705149485781);
    p = __weft_mad(p, t, 0.06830802735972441);
    p = __weft_mad(p, t, -0.11927366341364552);
    p = __weft_mad(p, t, 0.12964515870223509);
    p = __weft_mad(p, t, -0.047562294353485246);
    p = __weft_mad(p, t, -0.13562110612457592);
    return __weft_mad(p, t, 1.2530080582697298);
}

#each real
type erfc(type x)
{
    type a = __weft_fabs(x), limit = PICK(10.1f, 27.3);
    type factor = series((a - K(3.0)) / (a + K(3.0))) / __weft_mad(a, K(2.0), K(1.0));
    type square = a * a;
    type result = factor * __weft_exp_sum(-square, __weft_fma(-a, a, square), K(0.0));
    result = a > limit ? K(0.0) : a < PICK(0x1p-26f, 0x1p-55) ? K(1.0) : result;
    return x < K(0.0) ? K(2.0) - result : result;
}
#end
