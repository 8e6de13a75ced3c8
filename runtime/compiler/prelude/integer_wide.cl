/* The integer functions whose exact result is wider than their type. None uses a wider type. */

#each signed unsigned
type hadd(type x, type y) { return (type)((x & y) + ((x ^ y) >> 1)); }
type rhadd(type x, type y) { return (type)((x | y) - ((x ^ y) >> 1)); }
type mad_hi(type x, type y, type z) { return (type)((utype)ORDERED(mul_high)(x, y) + (utype)z); }

utype abs_diff(type x, type y)
{
    return (utype)((utype)ORDERED(max)(x, y) - (utype)ORDERED(min)(x, y));
}
#end

#each unsigned
type add_sat(type x, type y) { return (type)(x + __weft_umin(y, (type)~x)); }
type sub_sat(type x, type y) { return (type)(x - __weft_umin(x, y)); }

type mad_sat(type x, type y, type z)
{
    type sum = add_sat((type)((utype)x * (utype)y), z);
    return __weft_umul_high(x, y) != 0 ? (type)-1 : sum;
}
#end

#each signed
/* The type's largest or smallest value, on the same side of zero as x. */
static type limit_towards(type x) { return (type)((x >> (WIDTH - 1)) ^ ((utype)-1 >> 1)); }

type add_sat(type x, type y)
{
    type sum = (type)((utype)x + (utype)y), limit = limit_towards(x);
    return ((sum ^ x) & (sum ^ y)) < 0 ? limit : sum;
}

type sub_sat(type x, type y)
{
    type difference = (type)((utype)x - (utype)y), limit = limit_towards(x);
    return ((x ^ y) & (x ^ difference)) < 0 ? limit : difference;
}

type mad_sat(type x, type y, type z)
{
    utype low = (utype)((utype)x * (utype)y + (utype)z);
    type high = (type)(__weft_smul_high(x, y) + (z >> (WIDTH - 1)) + (low < (utype)z));
    type limit = limit_towards(high);
    return high == (type)low >> (WIDTH - 1) ? (type)low : limit;
}
#end
