kernel void k(global float *p, global uchar4 *q, global half *h, global long *w, int n)
{
    float4 v = vload4(n, p);
    q[0] = convert_uchar4_sat_rte(v);
    p[1] = convert_float_rtz(w[0]);
    w[1] = convert_long_sat_rtn(p[2]);
    w[2] = as_long(v.xy);
    q[1] = as_uchar4(convert_uint_sat(w[3]));
    vstore_half4_rtp(v, n, h);
    vstore3(vloada_half3(1, h), 2, p);
    p[3] = convert_float_rtp(as_double(w[4]));
}
