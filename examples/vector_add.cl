/* c = a + b
 *
 *     weft run vector_add.cl a=iota:10000 b=random:10000 c=like:a
 */
kernel void vector_add(global const float *a, global const float *b, global float *c)
{
    size_t i = get_global_id(0);
    c[i] = a[i] + b[i];
}
