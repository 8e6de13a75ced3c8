kernel void k(global float4 *p, global int4 *q, uint8 m, int n)
{
    int i = get_global_id(0);
    float4 v = select(p[i], p[n], q[i]);
    q[i] = bitselect(q[i], q[n], isgreater(v, p[0]));
    p[i] = shuffle(v, m.lo);
    p[n] = shuffle2(v, p[1], m).odd;
    q[1].x = any(q[2]) + all(isnan(v)) + signbit(v.w);
    q[2].yz = select(q[3].xy, q[3].zw, m.s01);
}
