void greet(constant char *name)
{
    printf("hello, %s\n", name);
}

/* `one` keeps the values from being known at compile time. */
kernel void formats(global int *result, int one)
{
    result[0] = printf("plain 100%%\n");
    printf("%d %i %u %o %x %X\n", -one, 42 * one, -one, 8 * one, 255 * one, 255 * one);
    printf("[%5d|%-5d|%05d|%+d|% d|%.3d|%#x|%#o|%.0d]\n", one, one, one, one, one, one, one, one,
           0);
    printf("%hhd %hhu %hd %hu %d\n", 200 * one, -one, 40000 * one, -one, (char)-one);
    printf("%ld %lu %lx %zu\n", LONG_MIN * one, ULONG_MAX * one, (ulong)one << 40,
           get_global_size(0));
    float x = 1.5f * one;
    printf("%f %.2e %E %g %G %a %A\n", x, x * 1000, x, x / 4, x * 1e-10f, x, x * 10);
    printf("[%8.3f|%-8.1f|%+08.2f|%#.0f]\n", x, x, x, x * 2);
    printf("%f %F %f %.1f\n", INFINITY * x, -INFINITY * x, -(NAN * x), -0.0f * x);
    printf("%2.2v4hlf\n", (float4)(1, 2, 3, 4) * one);
    printf("%#v4hhx\n", (uchar4)(0xfa, 0xfb, 0xfc, 0xfd) * (uchar)one);
    printf("%v2hd %v3hlu %v2ld %v2d\n", (short2)(-one, 2), (uint3)(one, 2, -1),
           (long2)(-one, 1L << 40), (int2)(one, -2));
    printf("%v16hhd\n", (char16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, -one));
    printf("[%c%3c|%s|%6s|%-6s|%.2s|%s]\n", 'a' * one, 'b', "café", "ab", "ab", "abcd", "");
    constant char *words[] = {"zero", "one", "two"};
    printf("%s %s %s\n", one ? "yes" : "no", words[one + 1], &"skipped"[4 * one]);
    greet("helper");
    printf("%p\n", (global int *)0);
    printf("");
}

kernel void doubles(int one)
{
    printf("%.17g %lf %v2lg %.3f\n", 0.1 * one, 1e10 * one, (double2)(one, 1e300), (half)one / 3);
}

kernel void each_item(void)
{
    int i = get_global_id(0);
    if (i % 3)
        printf("<%d %d>\n", i, i * i);
}

/* Each call takes 128 bytes. */
kernel void flood(volatile global int *refused)
{
    if (printf("%v8hld%v4hld%v3hld\n", (int8)0, (int4)0, (int3)0) != 0)
        atomic_inc(refused);
}

kernel void rounds(void)
{
    for (int round = 0; round < 3; round++) {
        printf("%d", round);
        grid_barrier();
    }
}

kernel void faulty(global int *x)
{
    printf("before\n");
    x[100] = 1;
}

kernel void from_buffer(constant char *text)
{
    printf("%s", text);
}

kernel void address(global int *x)
{
    printf("%p %lx", x + 1, (ulong)(x + 1));
}
