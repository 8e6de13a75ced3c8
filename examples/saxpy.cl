/* y = a * x + y
 *
 *     weft run saxpy.cl a=2.5 x=iota:1000 y=random:1000 n=x.length
 */
kernel void saxpy(float a, global const float *x, global float *y, int n)
{
    int i = get_global_id(0);
    if (i < n)
        y[i] = a * x[i] + y[i];
}
