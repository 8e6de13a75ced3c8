kernel void add(global int *x, int amount)
{
    x[get_global_id(0)] += amount;
}

/* Work-item i has a child add to i elements, at an offset that no device could bind. */
kernel void fan_out(global int *x)
{
    int i = get_global_id(0);
    x[15] = launch_kernel(add, i, 0, x + 1 + i * (i - 1) / 2, 100 * i);
}

typedef struct {
    char tag;
    float3 v;
    short pair[2];
} parcel;

kernel void receive(global int *out, char c, parcel p, int3 v, local int *shared, constant int *in,
                    global int *none, long big)
{
    int own = get_local_id(0) + 2 * get_local_id(1);
    shared[own] = own + 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_global_id(0) || get_global_id(1))
        return;
    out[-1] = c;
    out[0] = p.tag + p.v.z + p.pair[1];
    out[1] = v.x + v.y + v.z;
    out[2] = shared[5];
    out[3] = in[0] + 100 * in[-1];
    out[4] = none == 0;
    out[5] = big >> 33;
    out[6] = get_work_dim() * 1000 + get_global_size(0) * 100 + get_global_size(1) * 10 +
             get_local_size(1);
}

void send(global int *out, constant int *in, global int *none)
{
    parcel p = {1, (float3)(0, 0, 20), {0, 300}};
    launch_kernel(receive, (int2)(4, 9), (uint2)(2, 3), out + 1, -3.0f, p, (int3)(1, 2, 3),
                  6 * sizeof(int), in + 2, none, 5L << 33);
}

kernel void passes(global int *out, constant int *in, global int *none)
{
    send(out, in, none);
}

/* Reverses by halves, with each level's pointer taken from the one before. */
kernel void reverse(global int *x, int n)
{
    int i = get_global_id(0), first = x[i];
    x[i] = x[i + n / 2];
    x[i + n / 2] = first;
    if (i == 0 && n > 2) {
        launch_kernel(reverse, n / 4, 1, x, n / 2);
        launch_kernel(reverse, n / 4, 1, x + n / 2, n / 2);
    }
}

kernel void add_before(global int *end, int amount)
{
    end[-1] += amount;
}

/* Which buffer a pointer is in is known only as the kernel runs. */
kernel void chooses(global int *a, global int *b, int n)
{
    global int *front = a, *back = b;
    for (int i = 0; i < n; i++) {
        global int *next = back;
        back = front + 1;
        front = next;
    }
    launch_kernel(add_before, 1, 0, front, 100);
    launch_kernel(add_before, 1, 0, back, 200);
    launch_kernel(add, 1, 0, n > 5 ? a : b, 400);
    global int *kept[] = {a, 0, b + 1, a + 1};
    launch_kernel(add, 1, 0, kept[n - 1], 800);
}

kernel void say(int level);

kernel void rotate(global int *x)
{
    int i = get_global_id(0), next = x[(i + 1) % get_global_size(0)];
    if (i == 0)
        launch_kernel(say, 1, 0, x[0]);
    grid_barrier();
    x[i] = next;
}

kernel void say(int level)
{
    printf("<%d>", level);
}

kernel void all_three(global int *x)
{
    launch_kernel(rotate, 8, 2, x);
    grid_barrier();
    launch_kernel(rotate, 8, 2, x);
    printf("parent");
}

kernel void nest(global int *deepest, int levels)
{
    ++*deepest;
    if (levels)
        launch_kernel(nest, 1, 0, deepest, levels - 1);
}

kernel void nothing(void)
{
}

/* Each launch takes 24 bytes. */
kernel void overflows(volatile global int *refused)
{
    if (launch_kernel(nothing, 0, 0))
        atomic_inc(refused);
}

kernel void with_local(global int *x, local int *shared)
{
    shared[0] = 1;
    x[0] = shared[0];
}

kernel void asks_for(global int *x, int global_size, int local_size, int offset, int bytes)
{
    launch_kernel(with_local, global_size, local_size, x + offset, bytes);
}

kernel void copy(global int *to, constant int *from, global int *unused)
{
    to[0] = from[0];
}

constant int table[] = {1, 2};

kernel void passes_table(global int *x)
{
    launch_kernel(copy, 1, 0, x, table, 0);
}

kernel void ping(global int *a, global int *b, constant int *c, global int *d, int n);

kernel void pong(global int *a, global int *b, constant int *c, global int *d, int n)
{
    if (n * 0.1 > 1)
        launch_kernel(ping, 1, 0, b, a, c, d, n - 1);
    else
        launch_kernel(copy, 1, 0, a, c, d);
}

kernel void ping(global int *a, global int *b, constant int *c, global int *d, int n)
{
    launch_kernel(pong, 1, 0, a, b, c, d, n);
}

/* Swaps the element before a pointer with the first of a buffer, and adds 100 to both. */
kernel void swap_before(global int *end, global int *start)
{
    int first = start[0];
    start[0] = end[-1] + 100;
    end[-1] = first + 100;
    start[0] += 1000;
}

/* The pointers go through memory, where nothing but their bits says which buffer they are in. */
kernel void keeps(global int *a, global int *b, int place, int which)
{
    struct {
        global int *pointer;
    } kept[] = {{a + place}, {b}, {0}}, taken = kept[which];
    taken.pointer[-1] += 10;
    launch_kernel(swap_before, 1, 0, taken.pointer, a);
}
