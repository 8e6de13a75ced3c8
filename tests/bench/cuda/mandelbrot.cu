extern "C" __global__ void __launch_bounds__(256) mandelbrot(unsigned *steps, int side, int limit)
{
    int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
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
