/* Dot and cross products. */

#each real
type dot(type a, type b) { return a * b; }
type dot(type2 a, type2 b) { return __weft_mad(a.y, b.y, a.x * b.x); }
type dot(type3 a, type3 b) { return __weft_mad(a.z, b.z, dot(a.xy, b.xy)); }
type dot(type4 a, type4 b) { return __weft_mad(a.w, b.w, dot(a.xyz, b.xyz)); }

/* Nothing is fused, so that a vector crossed with itself is exactly zero. */
type3 cross(type3 a, type3 b) { return a.yzx * b.zxy - a.zxy * b.yzx; }
type4 cross(type4 a, type4 b) { return (type4)(cross(a.xyz, b.xyz), K(0.0)); }
#end

static int add_products(int4 a, int4 b, int sum)
{
    int4 products = a * b;
    return sum + ((products.x + products.y) + (products.z + products.w));
}

int dot4(char4 a, char4 b, int sum) { return add_products(convert_int4(a), convert_int4(b), sum); }
int dot4(char4 a, uchar4 b, int sum) { return add_products(convert_int4(a), convert_int4(b), sum); }
int dot4(uchar4 a, char4 b, int sum) { return dot4(b, a, sum); }
int dot4(uchar4 a, uchar4 b, int sum) { return add_products(convert_int4(a), convert_int4(b), sum); }
