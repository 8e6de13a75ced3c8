/* Takes quarter turns off an angle, which leaves r between -pi/4 and pi/4. */

/* The bits of 2/pi, after one word of zeros. */
static constant uint float_bits[] = {
    0x00000000, 0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041, 0xfe5163ab};
static constant ulong double_bits[] = {
    0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041,
    0xfe5163abdebbc561, 0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e,
    0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b,
    0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
    0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab};

#each real
static utype bits_from(utype word, uint shift, utype next)
{
    return word << shift | next >> 1 >> (WIDTH - 1 - shift);
}

/* Payne and Hanek's method: multiplies by just those bits of 2/pi that neither give whole turns nor
 * are too small to matter. Gives r, and the count of quarter turns as a real. */
__attribute__((noinline)) static type2 reduce_huge(type a)
{
    int exponent = (int)(AS_UTYPE(a) >> FRACTION_BITS) - EXPONENT_BIAS - FRACTION_BITS;
    uint first_bit = (uint)(exponent - 2 + WIDTH), shift = first_bit % WIDTH;
    constant utype *words = PICK(float_bits, double_bits) + first_bit / WIDTH;
    utype top = bits_from(words[0], shift, words[1]);
    utype middle = bits_from(words[1], shift, words[2]);
    utype bottom = bits_from(words[2], shift, words[3]);

    /* The product has two bits before the point. */
    utype one = (utype)1 << FRACTION_BITS, digits = (AS_UTYPE(a) & (one - 1)) | one;
    utype carried = __weft_umul_high(digits, bottom), low = digits * middle + carried;
    utype high = digits * top + __weft_umul_high(digits, middle) + (low < carried);
    uint quarters = (uint)((high + (SIGN_BIT >> 2)) >> (WIDTH - 2));
    utype negative = (utype)((itype)(high << 2) >> (WIDTH - 1));
    high = bits_from(high, 2, low) ^ negative;
    low = low << 2 ^ negative;

    /* The head converts exactly. pi/2 is in two parts. */
    type unit = PICK(0x1p-32f, 0x1p-64), head = (type)(high & ~(utype)0xfff);
    type quarter = PICK(0x1.921fb6p0f, 0x1.921fb54442d18p0);
    type r = head * PICK(-0x1.777a5cp-25f, 0x1.1a62633145c07p-54);
    r = __weft_mad((type)low * unit + (type)(high & 0xfff), quarter, r);
    r = __weft_flip_sign(__weft_fma(head, quarter, r) * unit, negative);
    return (type2)(a < INFINITY ? r : (type)NAN, (type)quarters);
}

/* For an angle that is not negative. The count is right in its two low bits. pi/2 is taken off in
 * three parts, which is enough for the angles that come nearest to its multiples. */
type __weft_reduce_angle(type a, utype *quarters)
{
    type rounded = __weft_mad(a, NAMED(M_2_PI), ROUNDER), n = rounded - ROUNDER;
    type r = __weft_fma(n, PICK(-0x1.921fb6p0f, -0x1.921fb54442d18p0), a);
    r = __weft_fma(n, PICK(0x1.777a5cp-25f, -0x1.1a62633145c07p-54), r);
    r = __weft_mad(n, PICK(0x1.ee59dap-50f, 0x1.f1976b7ed8fbcp-110), r);
    if (a >= PICK(0x1p16f, 0x1p40)) {
        type2 reduced = reduce_huge(a);
        r = reduced.x;
        rounded = reduced.y + ROUNDER;
    }
    *quarters = AS_UTYPE(rounded);
    return r;
}

/* The same for an angle in half turns, which is exact until r is turned into radians. */
type __weft_reduce_half_turns(type a, utype *quarters)
{
    a = __weft_mad(__weft_rint(K(0.5) * a), K(-2.0), a);
    type rounded = __weft_mad(a, K(2.0), ROUNDER);
    type r = __weft_mad(rounded - ROUNDER, K(-0.5), a);
    *quarters = AS_UTYPE(rounded);
    type low = r * PICK(-0x1.777a5cp-24f, 0x1.1a62633145c07p-53);
    return __weft_fma(r, NAMED(M_PI), low);
}
#end
