extern "C" __global__ void __launch_bounds__(256) convolution(
    const float *__restrict__ in, const float *__restrict__ weights, float *__restrict__ out,
    int width, int height)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float sum = 0.0f;
    for (int dy = -2; dy <= 2; dy++) {
        for (int dx = -2; dx <= 2; dx++) {
            int column = min(max(x + dx, 0), width - 1), row = min(max(y + dy, 0), height - 1);
            sum += weights[(dy + 2) * 5 + dx + 2] * in[row * width + column];
        }
    }
    out[y * width + x] = sum;
}
