/* Each step reads what other groups wrote in the one before. The two buffers change roles. */
kernel void prefix_sums(global int *a, global int *b, int n)
{
    int i = get_global_id(0);
    global int *from = a, *to = b;
    for (int step = 1; step < n; step *= 2) {
        to[i] = from[i] + (i >= step ? from[i - step] : 0);
        grid_barrier();
        global int *written = to;
        to = from;
        from = written;
    }
    a[i] = from[i];
}

int trade(global int *board, int own, int value, int n)
{
    board[own] = value;
    grid_barrier();
    int got = board[n - 1 - own];
    grid_barrier();
    return got;
}

/* Values of many types, private arrays, local memory and pointers into both live across. */
kernel void keeps(global int *board, global int *out, local int *given, int n)
{
    local int tile[4];
    int i = get_global_id(0), own = get_local_id(0);
    int history[8], spare[2] = {5, 6};
    for (int k = 0; k < 8; k++)
        history[k] = i * k;
    int *pick = i % 2 ? &history[i % 8] : spare;
    local int *near = tile, *far = given;
    float4 scaled = (float4)(1, 2, 3, 4) * out[i];
    uchar small = out[i] + 250;
    bool is_third = out[i] % 3 == 0;
    near[own] = i;
    for (int round = 0; round < n / 8; round++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        far[own] = trade(board, i, near[(own + 1) % 4], n);
        local int *written = far;
        far = near;
        near = written;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = near[3 - own] + 100 * *pick + 100000 * ((int)scaled.w + small + is_third);
}

/* Work-item i takes part in i % 5 rounds, and counts the arrivals that it sees in each. */
kernel void leaves_early(volatile global int *arrivals, global int *out)
{
    int i = get_global_id(0), seen = 0;
    for (int round = 0; round < i % 5; round++) {
        atomic_inc(&arrivals[round]);
        barrier(CLK_GLOBAL_MEM_FENCE);
        grid_barrier();
        seen += arrivals[round];
    }
    out[i] = seen;
}

kernel void mirror_3d(global int *x)
{
    size_t n = get_global_size(0) * get_global_size(1) * get_global_size(2), i = 0;
    for (int axis = 2; axis >= 0; axis--)
        i = i * get_global_size(axis) + get_global_id(axis) - get_global_offset(axis);
    int other = x[n - 1 - i];
    grid_barrier();
    x[i] = other;
}

kernel void hoards(global int *x)
{
    int kept[1024];
    for (int k = 0; k < 1024; k++)
        kept[k] = k;
    grid_barrier();
    x[0] = kept[x[1]];
}
