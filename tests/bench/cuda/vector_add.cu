extern "C" __global__ void __launch_bounds__(256) vector_add(
    const float *__restrict__ a, const float *__restrict__ b, float *__restrict__ sum, int count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        sum[i] = a[i] + b[i];
}
