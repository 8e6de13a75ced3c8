kernel void sum(global float *x, int n)
{
    for (int i = 0; i < n; i++)
        *x += 2 * x[i];
}
