/* Kernels whose translation is easy to get wrong. `in` holds COUNT awkward 64-bit patterns, and
 * each pair of them has a work-item, which fills its own ROW of `out`. */
#define KERNEL(name) kernel void name(global const ulong *in, global ulong *out)
#define START \
    uint id = get_global_id(0); \
    ulong x = in[id % COUNT], y = in[id / COUNT]; \
    global ulong *row = out + id * ROW
#define PUT(value) *row++ = (ulong)(value)

#define INTEGER(T) \
    { \
        T a = (T)x, b = (T)y; \
        PUT(a * b + a - b); \
        PUT(a / b); \
        PUT(a % b); \
        PUT(a / (T)7 + a % (T)7); \
        PUT((a << b) ^ (a >> b)); \
        PUT(mul_hi(a, b)); \
        PUT(min(a, b) - max(a, b)); \
        PUT(clz(a) * 128 + popcount(b)); \
        T##2 u = (T##2)(a, b), v = u.yx; \
        T##2 w = u * v + u / v + u % v + (u << v) + (u >> v); \
        PUT(w.x); \
    }

KERNEL(integers)
{
    START;
    INTEGER(char) INTEGER(uchar) INTEGER(short) INTEGER(ushort)
    INTEGER(int) INTEGER(uint) INTEGER(long) INTEGER(ulong)
}

/* Which NaN results is not defined. */
#define BITS(value) (isnan(value) ? 1 : as_ulong((double)(value)))
#define REAL(T, a, b) \
    PUT(BITS(fmin(a, b))); \
    PUT(BITS(fmax(a, b))); \
    PUT(BITS(fma(a, b, b))); \
    PUT(BITS(a / b)); \
    PUT(BITS(sqrt(a))); \
    PUT(BITS(rint(a) - floor(b))); \
    PUT((a < b) + 2 * (a <= b) + 4 * (a != b)); \
    PUT((char)a + (ushort)b); \
    PUT((int)a); \
    PUT((uint)a); \
    PUT((long)a); \
    PUT((ulong)a); \
    PUT(BITS((T)x)); \
    PUT(BITS((T)(int)y)); \
    PUT(BITS((half)a)); \
    PUT(BITS(-fabs(a))); \
    { \
        T product = a * a; \
        PUT(BITS(product - (T)1)); \
    }

KERNEL(reals)
{
    START;
    float a = as_float((uint)x), b = as_float((uint)y);
    double c = as_double(x), d = as_double(y);
    REAL(float, a, b)
    REAL(double, c, d)
    PUT(BITS(a * 0x1p-149f + 0.1f));
    PUT(BITS(c * 0x1p-1074 - 0.1));
    PUT((a < INFINITY) + BITS(b * -0.0f));
}

KERNEL(halves)
{
    START;
    half a = as_half((ushort)x), b = as_half((ushort)y);
    REAL(half, a, b)
    PUT(BITS((half)as_double(x) + (half)as_float((uint)y)));
}

typedef struct __attribute__((packed)) {
    char tag;
    ulong whole;
    short part;
} packed;

constant float specials[] = {1.5f, INFINITY, 0x1p-140f, -0.0f};
constant short primes[] = {2, 3, 5, -7};

KERNEL(memory)
{
    START;
    global packed *loose = (global packed *)row;
    loose->whole = x;
    loose->part = (short)(loose->whole + y);
    row += 2;

    *(global float *)row = 1.0f;
    *(global uint *)row += (uint)x & 0xffff;
    row[1] = as_uint(*(global float *)row);
    row += 2;
    *(global uchar16 *)row = as_uchar16((ulong2)(x, y)).sfedcba9876543210;
    vstore3(vload3(1, (global ushort *)row), 0, (global ushort *)(row + 2) + 1);
    row += 3;

    uint words[4] = {x, x >> 32, y, y >> 32};
    ((uchar *)words)[x % 16] = 7;
    uint *places[2] = {words, words + 3};
    *places[y % 2] += 1;
    volatile uint kept = words[y % 4];
    PUT(kept + ((ushort *)words)[x % 8]);
    PUT(as_uint(specials[x % 4]) + primes[y % 4]);
    constant uchar *table = x & 1 ? (constant uchar *)specials : (constant uchar *)primes;
    PUT(table[y % 8]);
}

KERNEL(atomics)
{
    START;
    global uint *word = (global uint *)row++;
    global long *wide = (global long *)row++;
    *word = x;
    *wide = x;
    PUT(atomic_min((global int *)word, (int)y));
    PUT(atomic_max(word, (uint)y >> 1));
    PUT(atomic_cmpxchg(word, (uint)x, 5));
    PUT(atomic_sub(word, (uint)y));
    PUT(atom_max(wide, (long)y));
    PUT(atom_xor(wide, (long)x));
    *(global float *)row = (char)x;
    atomic_add((global float *)row, (float)(short)y);
}

__attribute__((noinline)) uint2 step_pair(uint a, uint b)
{
    return a & 1 ? (uint2)(b, a + b) : (uint2)(a / 2, b);
}

KERNEL(control)
{
    START;
    uint a = x, b = y, c = id;
    for (uint i = 0; i < id % 7; i++) {
        uint first = a;
        a = b;
        b = c;
        c = first;
        for (uint j = 0; j < id % 5; j++) {
            if ((a + j) % 11 == 0)
                goto done;
            if ((b + j) % 3 == 0)
                goto next;
            row[4] += j;
        }
        row[5] += i;
    next:
        row[6] += a;
    }
    c++;
done:
    PUT(as_ulong(step_pair(a, b)));
    PUT(c);
}

#define TIMES_8(X, n) X(n * 8) X(n * 8 + 1) X(n * 8 + 2) X(n * 8 + 3) \
    X(n * 8 + 4) X(n * 8 + 5) X(n * 8 + 6) X(n * 8 + 7)
#define TIMES_40(X, n) TIMES_8(X, (n * 5)) TIMES_8(X, (n * 5 + 1)) TIMES_8(X, (n * 5 + 2)) \
    TIMES_8(X, (n * 5 + 3)) TIMES_8(X, (n * 5 + 4))
#define TIMES_120(X) TIMES_40(X, 0) TIMES_40(X, 1) TIMES_40(X, 2)
#define CASE(n) case n: row[(n) % 4] += n;
#define ELSE_IF(n) else if (id == n) row[4] = x + n;
#define LEAVE(n) if (id == n) goto left; row[5] += n;

KERNEL(chains)
{
    START;
    switch (id) { TIMES_120(CASE) }
    if (x == y)
        row[4] = 1;
    TIMES_120(ELSE_IF)
    TIMES_120(LEAVE)
left:
    row[6] = 1;
}
