/* min, max and clamp, of integers and of reals. */

#each signed unsigned
type min(type x, type y) { return ORDERED(min)(x, y); }
type max(type x, type y) { return ORDERED(max)(x, y); }
type clamp(type x, type low, type high) { return min(max(x, low), high); }
#end

#each real
type min(type x, type y) { return y < x ? y : x; }
type max(type x, type y) { return x < y ? y : x; }
type clamp(type x, type low, type high) { return __weft_fmin(__weft_fmax(x, low), high); }
#end
