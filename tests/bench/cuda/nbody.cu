extern "C" __global__ void __launch_bounds__(256) nbody(
    const float4 *__restrict__ bodies, float4 *__restrict__ acceleration, int count, float softening)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float4 self = bodies[i], total = {0.0f, 0.0f, 0.0f, 0.0f};
    for (int j = 0; j < count; j++) {
        float4 other = bodies[j];
        float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
        float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + softening);
        float pull = other.w * inverse * inverse * inverse;
        total.x += dx * pull;
        total.y += dy * pull;
        total.z += dz * pull;
    }
    acceleration[i] = total;
}
