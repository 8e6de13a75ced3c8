/* Kernels for the checks of what passes between the host and a kernel besides buffers. */

typedef struct shape {
    uchar tag;
    float2 corner;
    short sides[3];
    struct {
        char sign;
        int area;
    } inner;
} shape;

/* Small values lie between large ones, where padding must be right. A parameter is a copy that each
 * work-item may change. */
kernel void take_values(global int *all, char tiny, int3 three, short small, shape whole,
                        uchar2 pair, float real, local int *first, uint16 wide, local int4 *second,
                        constant int *table)
{
    size_t i = get_local_id(0);
    whole.sides[i] += 1000;
    small++;
    first[i] = table[i];
    second[i] = tiny;
    barrier(CLK_LOCAL_MEM_FENCE);
    int16 found = (int16)(second[2 - i].w, three, small, whole.tag, convert_int2(whole.corner),
                          whole.sides[0], whole.sides[2], whole.inner.sign, whole.inner.area,
                          pair.y, (int)real, (int)wide[13 + i], first[2 - i]);
    vstore16(found, i, all);
}

kernel void take_wide_values(global ulong *all, int narrow, long whole, uchar tiny, double2 reals)
{
    all[0] = narrow + whole + tiny;
    all[1] = as_ulong(reals.y);
}

kernel void print_lines(float scale)
{
    int i = get_global_id(0);
    if (i % 3 != 1)
        printf("%d|%04x|%-5s|%c|%.2f|%e|%v2d|%%\n", -i, i * 257, "ab", 'A' + i % 26, i * scale,
               scale, (int2)(i, 7));
}

kernel void add_index(global uint *words, uint factor)
{
    words[get_global_id(0)] += factor * get_global_id(0);
}

kernel void triple(global uint *words, uint count)
{
    *words *= 3;
    launch_kernel(add_index, count, 0, words + 1, *words);
}

/* Each work-item launches a child on its own row, which launches another. */
kernel void launch_rows(global uint *words, uint width)
{
    uint row = get_global_id(0);
    words[row * width] += row;
    if (row % 4 != 2)
        launch_kernel(triple, 1, 1, words + row * width, 1 + row % (width - 1));
}
