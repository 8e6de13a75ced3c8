/* Operations of the IR for targets whose own are not exact. Each is named after its operation.
 *
 * They work on significands as integers, so subnormals survive. Floats only estimate digits, which
 * an exact remainder then corrects, and give the results for zeros, infinities and NaN. */

#define ONE ((utype)1 << FRACTION_BITS)
#define INFINITE_BITS ((utype)(2 * EXPONENT_BIAS + 1) << FRACTION_BITS)
#define pair PICK(uint2, ulong2) /* An integer of twice the width. */

#each real
static bool is_zero(type x) { return (AS_UTYPE(x) & ~SIGN_BIT) == 0; }
static bool is_ordinary(type x) { return (AS_UTYPE(x) & ~SIGN_BIT) - 1 < INFINITE_BITS - 1; }

/* A number that acts like x beside a zero, an infinity or NaN, and is never subnormal. */
static type stand_in(type x) { return is_ordinary(x) ? copysign(K(1.0), x) : x; }

/* The significand of an ordinary x, from ONE to below twice that, and its biased exponent. */
static utype unpack(type x, int *exponent)
{
    utype bits = AS_UTYPE(x) & ~SIGN_BIT;
    int shift = __weft_smax((int)__weft_clz(bits) - (WIDTH - 1 - FRACTION_BITS), 0);
    bits <<= shift;
    *exponent = (int)(bits >> FRACTION_BITS) - shift;
    return (bits & (ONE - 1)) | ONE;
}

/* Sets the last bit if any that is shifted out was set. */
static utype shift_down(utype x, int count)
{
    count = __weft_smin(count, WIDTH - 1);
    return x >> count | (x >> count << count != x);
}

static pair shift_down(pair x, int count)
{
    bool is_far = count >= WIDTH;
    x = (pair)(is_far ? x.hi | (x.lo != 0) : x.lo, is_far ? 0 : x.hi);
    count = __weft_smin(is_far ? count - WIDTH : count, WIDTH - 1);
    return (pair)(x.hi << 1 << (WIDTH - 1 - count) | shift_down(x.lo, count), x.hi >> count);
}

static pair negate_if(bool negates, pair x)
{
    return (pair)(negates ? -x.lo : x.lo, negates ? -x.hi - (x.lo != 0) : x.hi);
}

/* Rounds a significand whose leading bit is the second highest. Rounding to odd keeps what a later
 * rounding to a narrower type needs. */
static type pack(utype sign, int exponent, utype significand, bool to_odd)
{
    int spare = WIDTH - 2 - FRACTION_BITS;
    significand = shift_down(significand, __weft_smax(1 - exponent, 0));
    utype below_half = ((utype)1 << (spare - 1)) - 1;
    utype nearest = (significand + below_half + (significand >> spare & 1)) >> spare;
    utype base = __weft_smin(__weft_smax(exponent - 1, 0), 2 * EXPONENT_BIAS);
    utype bits = base * ONE + (to_odd ? shift_down(significand, spare) : nearest);
    return AS_TYPE((sign & SIGN_BIT) | __weft_umin(bits, INFINITE_BITS));
}

/* The product and the addend are lined up at the fourth highest bit of a pair. */
static type fuse(type a, type b, type c, bool to_odd)
{
    int exponent_a, exponent_b, exponent_c;
    utype x = unpack(a, &exponent_a) << (WIDTH - 1 - FRACTION_BITS);
    utype y = unpack(b, &exponent_b) << (WIDTH - 3 - FRACTION_BITS);
    utype z = unpack(c, &exponent_c) << (WIDTH - 4 - FRACTION_BITS);
    int exponent_product = exponent_a + exponent_b - EXPONENT_BIAS;
    exponent_c = is_zero(c) ? exponent_product : exponent_c;
    int exponent = __weft_smax(exponent_product, exponent_c);
    pair product = shift_down((pair)(x * y, __weft_umul_high(x, y)), exponent - exponent_product);
    pair addend = shift_down((pair)(0, is_zero(c) ? 0 : z), exponent - exponent_c);

    utype sign = AS_UTYPE(a) ^ AS_UTYPE(b);
    pair sum = product + negate_if((itype)(sign ^ AS_UTYPE(c)) < 0, addend);
    sum.hi += sum.lo < product.lo;
    sign ^= sum.hi;
    sum = negate_if((itype)sum.hi < 0, sum);
    int length = 2 * WIDTH - (int)(sum.hi ? __weft_clz(sum.hi) : WIDTH + __weft_clz(sum.lo));
    int excess = length - (WIDTH - 1);
    utype significand = excess > 0 ? shift_down(sum, excess).lo : sum.lo << -excess;
    type result = pack(sign, exponent + length - (2 * WIDTH - 3), significand, to_odd);

    type special = stand_in(a) * stand_in(b);
    special = (special == K(0.0)) & is_ordinary(c) ? c : special + stand_in(c);
    bool is_finite = is_ordinary(a) & is_ordinary(b) & (is_ordinary(c) | is_zero(c));
    return !is_finite ? special : length ? result : K(0.0);
}

type __weft_soft_fma(type a, type b, type c) { return fuse(a, b, c, false); }

/* A step of long division. The remainder is small, so its low bits are all of it. */
static utype divide_further(utype quotient, utype *rest, utype divisor, int bits)
{
    float reciprocal = (float)(1 << bits) / (float)(itype)divisor;
    utype digit = (int)__weft_rint((float)(itype)*rest * reciprocal);
    *rest = (*rest << bits) - digit * divisor;
    return (quotient << bits) + digit;
}

type __weft_soft_fdiv(type a, type b)
{
    int exponent_a, exponent_b, step = PICK(13, 19), bits = PICK(2, 3) * step;
    utype rest = unpack(a, &exponent_a), divisor = unpack(b, &exponent_b);
    int exponent = exponent_a - exponent_b + EXPONENT_BIAS - (rest < divisor);
    rest <<= rest < divisor;
    utype quotient = divide_further(0, &rest, divisor, step);
    quotient = divide_further(quotient, &rest, divisor, step);
    quotient = PICK(quotient, divide_further(quotient, &rest, divisor, step));
    quotient = (quotient - ((itype)rest < 0)) << (WIDTH - 2 - bits) | (rest != 0);
    type result = pack(AS_UTYPE(a) ^ AS_UTYPE(b), exponent, quotient, false);

    type reciprocal = is_zero(b) ? (type)INFINITY : is_ordinary(b) ? K(1.0) : K(0.0);
    type special = stand_in(a) * (b == b ? copysign(reciprocal, b) : b);
    return is_ordinary(a) & is_ordinary(b) ? result : special;
}

/* What the square of a root with `bits` of fraction falls short by, in its own last place. */
static itype shortfall(utype square, utype root, int bits)
{
    int shift = 2 * bits - FRACTION_BITS;
    return (shift < 0 ? square >> -shift : square << shift) - root * root;
}

/* A Newton step from `bits` of fraction to `wanted`, given an estimate of 1 / root. */
static utype root_further(utype square, utype root, int bits, int wanted, float reciprocal)
{
    float scale = as_float((126 + wanted - 2 * bits) << 23);
    float digit = __weft_rint((float)shortfall(square, root, bits) * reciprocal * scale);
    return (root << (wanted - bits)) + (int)digit;
}

type __weft_soft_sqrt(type x)
{
    int exponent, bits = FRACTION_BITS + 1;
    utype square = unpack(x, &exponent);
    square <<= ~exponent & 1;
    float estimate = (float)(itype)square * PICK(0x1p-23f, 0x1p-52f);
    float reciprocal = __weft_rsqrt(estimate);
    utype root = (int)__weft_rint(estimate * reciprocal * 0x1p19f);
    root = root_further(square, root, 19, PICK(bits, 36), reciprocal);
    root = PICK(root, root_further(square, root, 36, bits, reciprocal));
    itype rest = shortfall(square, root, bits);
    root = (root - (rest < 0)) << (WIDTH - 2 - bits) | (rest != 0);
    type result = pack(0, (exponent + EXPONENT_BIAS) >> 1, root, false);
    return (AS_ITYPE(x) < 0) & !is_zero(x) ? (type)NAN : is_ordinary(x) ? result : x;
}
#end

#each narrow
type __weft_soft_fma(type a, type b, type c)
{
    return (type)fuse((float)a, (float)b, (float)c, true);
}

type __weft_soft_fdiv(type a, type b) { return (type)__weft_soft_fdiv((float)a, (float)b); }
type __weft_soft_sqrt(type x) { return (type)__weft_soft_sqrt((float)x); }
#end

double __weft_soft_rsqrt(double x) { return __weft_soft_fdiv(1.0, __weft_soft_sqrt(x)); }
