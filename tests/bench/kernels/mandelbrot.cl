kernel void mandelbrot(global uint *steps, int side, int limit)
{
    ID column = get_global_id(0), row = get_global_id(1);
    float cx = -2.0f + 3.0f * column / side, cy = -1.5f + 3.0f * row / side;
    float x = 0.0f, y = 0.0f;
    int step = 0;
    while (step < limit && x * x + y * y <= 4.0f) {
        float next = x * x - y * y + cx;
        y = 2.0f * x * y + cy;
        x = next;
        step++;
    }
    steps[row * side + column] = step;
}
