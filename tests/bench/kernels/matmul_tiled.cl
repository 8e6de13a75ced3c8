#define TILE 16

kernel void matmul_tiled(global const float *a, global const float *b, global float *c, int side)
{
    local float a_tile[TILE][TILE], b_tile[TILE][TILE];
    ID column = get_global_id(0), row = get_global_id(1);
    ID x = get_local_id(0), y = get_local_id(1);
    float sum = 0.0f;
    for (ID start = 0; start < side; start += TILE) {
        a_tile[y][x] = a[row * side + start + x];
        b_tile[y][x] = b[(start + y) * side + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (ID k = 0; k < TILE; k++)
            sum += a_tile[y][k] * b_tile[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * side + column] = sum;
}
