extern "C" __global__ void __launch_bounds__(256) tree_sum(
    const float *__restrict__ values, float *__restrict__ sums, int count)
{
    __shared__ float partial[256];
    int i = blockIdx.x * 256 + threadIdx.x, lane = threadIdx.x;
    partial[lane] = i < count ? values[i] : 0.0f;
    __syncthreads();
    for (int stride = 128; stride > 0; stride /= 2) {
        if (lane < stride)
            partial[lane] += partial[lane + stride];
        __syncthreads();
    }
    if (lane == 0)
        sums[blockIdx.x] = partial[0];
}
