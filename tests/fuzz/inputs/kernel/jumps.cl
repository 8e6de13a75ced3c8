kernel void k(global int *p, local int *shared, int n)
{
    int i = get_local_id(0), a[4] = {1, 2};
again:
    switch (p[i] & 3) {
    case 0:
        shared[i] = a[n & 3];
    case 1:
        if (--n > 0)
            goto again;
        break;
    default:
        for (int j = 0; j < 4; j++)
            a[j] += p[j];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    p[i] = shared[i ^ 1] + a[i & 3];
}
