/* Float division and sqrt within OpenCL's bounds, from what Vulkan and Direct3D promise: a quotient
 * within 2.5 ulp if the divisor's reciprocal is normal, and an rsqrt within 2 ulp. */

float __weft_close_fdiv(float a, float b)
{
    float scale = __weft_fabs(b) > 0x1p96f ? 0x1p-32f : __weft_fabs(b) < 0x1p-96f ? 0x1p32f : 1.0f;
    return a / (b * scale) * scale;
}

/* One Newton step. The residual is halved first, since the root's square may overflow. */
float __weft_close_sqrt(float x)
{
    bool is_tiny = x < 0x1p-96f;
    float a = is_tiny ? x * 0x1p64f : x, reciprocal = __weft_rsqrt(a), root = a * reciprocal;
    root = __weft_mad(__weft_mad(-0.5f * root, root, 0.5f * a), reciprocal, root);
    root = is_tiny ? root * 0x1p-32f : root;
    return (x == 0.0f) | (x == INFINITY) ? x : x < 0.0f ? NAN : root;
}
