kernel void jumps(global int *p)
{
again:
    if (*p)
        goto done;
    if (--*p)
        goto again;
    *p = 1;
done:;
}
