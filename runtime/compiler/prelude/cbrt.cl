/* Cube roots, by refining a guess at x^(-1/3), which needs no division. */

#each real
/* With e = 1 - a y^3, the true value is y (1 - e)^(-1/3). This takes four terms of that series. */
static type refine(type y, type a)
{
    type e = __weft_mad(-(a * y), y * y, K(1.0));
    type p = __weft_mad(K(14.0) / K(81.0), e, K(2.0) / K(9.0));
    return __weft_mad(y * e, __weft_mad(p, e, K(1.0) / K(3.0)), y);
}

type cbrt(type x)
{
    type size = __weft_fabs(x);
    bool is_small = size < K(1.0);
    type a = size * (is_small ? K(0x1p72) : K(0x1p-72));

    /* A real's bits are nearly its logarithm, which makes this good to 3.5%. */
    uint third = __weft_umul_high((uint)(AS_UTYPE(a) >> (WIDTH - 32)), 0x55555556U);
    type y = AS_TYPE((utype)(PICK(0x54a2339cU, 0x553ef11eU) - third) << (WIDTH - 32));
    y = refine(PICK(y, refine(y, a)), a);

    type root = a * y * y, square = root * root;
    type excess = __weft_mad(__weft_fma(root, root, -square), root, __weft_fma(square, root, -a));
    root = __weft_mad(excess, y * y * (K(-1.0) / K(3.0)), root);
    root = copysign(root * (is_small ? K(0x1p-24) : K(0x1p24)), x);
    return (size > K(0.0)) & (size < INFINITY) ? root : x;
}
#end
