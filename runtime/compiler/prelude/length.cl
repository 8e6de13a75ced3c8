/* Lengths and distances. Where squares would overflow or lose bits, the vector is scaled first. */

#define LENGTHS(vector)                                                                            \
    type length(vector v)                                                                          \
    {                                                                                              \
        type undo;                                                                                 \
        v *= __weft_safe_scale(dot(v, v), &undo);                                                  \
        return __weft_sqrt(dot(v, v)) * undo;                                                      \
    }                                                                                              \
    type distance(vector a, vector b) { return length(a - b); }                                    \
    type fast_length(vector v) { return __weft_sqrt(dot(v, v)); }                                  \
    type fast_distance(vector a, vector b) { return fast_length(a - b); }

#each real
/* A power of two for a vector whose squares add up to `sum`, and its reciprocal. */
type __weft_safe_scale(type sum, type *undo)
{
    type up = PICK(0x1p100f, 0x1p600), down = PICK(0x1p-66f, 0x1p-514);
    bool is_small = sum < PICK(0x1p-100f, 0x1p-900), is_large = sum == INFINITY;
    *undo = is_small ? PICK(0x1p-100f, 0x1p-600) : is_large ? PICK(0x1p66f, 0x1p514) : K(1.0);
    return is_small ? up : is_large ? down : K(1.0);
}

type length(type x) { return __weft_fabs(x); }
type distance(type a, type b) { return __weft_fabs(a - b); }
type fast_length(type x) { return __weft_fabs(x); }
type fast_distance(type a, type b) { return __weft_fabs(a - b); }
LENGTHS(type2)
LENGTHS(type3)
LENGTHS(type4)

type hypot(type x, type y)
{
    type result = length((type2)(x, y));
    return __weft_fmax(__weft_fabs(x), __weft_fabs(y)) == INFINITY ? (type)INFINITY : result;
}
#end
