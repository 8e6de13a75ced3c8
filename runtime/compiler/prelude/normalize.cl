/* Vectors of unit length. */

#define NORMALIZE(vector, lanes)                                                                   \
    vector normalize(vector v)                                                                     \
    {                                                                                              \
        type sum = dot(v, v);                                                                      \
        vector result = v * __weft_rsqrt(sum);                                                     \
        if ((sum < PICK(0x1p-100f, 0x1p-900)) | (sum == INFINITY)) {                               \
            type4 wide = (type4)(K(0.0));                                                          \
            wide.lanes = v;                                                                        \
            result = normalize_extreme(wide).lanes;                                                \
        }                                                                                          \
        return result;                                                                             \
    }                                                                                              \
    vector fast_normalize(vector v) { return v * reciprocal_length(dot(v, v)); }

#each real
/* A vector of zeros stays as it is. */
static type reciprocal_length(type sum) { return __weft_rsqrt(sum == K(0.0) ? K(1.0) : sum); }

static type infinite_part(type x)
{
    return copysign(__weft_fabs(x) == INFINITY ? K(1.0) : K(0.0), x);
}

__attribute__((noinline)) static type4 normalize_extreme(type4 v)
{
    type undo;
    v *= __weft_safe_scale(dot(v, v), &undo);
    if (dot(v, v) == INFINITY)
        v = (type4)(infinite_part(v.x), infinite_part(v.y), infinite_part(v.z), infinite_part(v.w));
    return v * reciprocal_length(dot(v, v));
}

type normalize(type x) { return x > K(0.0) ? K(1.0) : x < K(0.0) ? K(-1.0) : x; }
type fast_normalize(type x) { return normalize(x); }
NORMALIZE(type2, xy)
NORMALIZE(type3, xyz)
NORMALIZE(type4, xyzw)
#end
