/* The common functions, and the math functions that only compare. */

#each real
type degrees(type x) { return x * K(57.2957795130823208768); }
type radians(type x) { return x * K(0.0174532925199432957692); }
type mix(type x, type y, type share) { return __weft_mad(y - x, share, x); }
type step(type edge, type x) { return x < edge ? K(0.0) : K(1.0); }
type fdim(type x, type y) { return x <= y ? K(0.0) : x - y; }

type smoothstep(type low, type high, type x)
{
    type t = __weft_fmin(__weft_fmax((x - low) / (high - low), K(0.0)), K(1.0));
    return t * t * __weft_mad(t, K(-2.0), K(3.0));
}

type sign(type x)
{
    type zero = x == K(0.0) ? x : K(0.0);
    return x > K(0.0) ? K(1.0) : x < K(0.0) ? K(-1.0) : zero;
}

type maxmag(type x, type y)
{
    type a = __weft_fabs(x), b = __weft_fabs(y), on_tie = __weft_fmax(x, y);
    return a > b ? x : b > a ? y : on_tie;
}

type minmag(type x, type y)
{
    type a = __weft_fabs(x), b = __weft_fabs(y), on_tie = __weft_fmin(x, y);
    return a < b ? x : b < a ? y : on_tie;
}
#end
