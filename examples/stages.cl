/* The stages of chain.json. */

kernel void scale(global const float *in, global float *out, float by)
{
    size_t i = get_global_id(0);
    out[i] = in[i] * by;
}

kernel void square(global const float *in, global float *out)
{
    size_t i = get_global_id(0);
    out[i] = in[i] * in[i];
}
