/* A body is its position and, in w, its mass. */
kernel void nbody(global const float4 *bodies, global float4 *acceleration, int count,
                  float softening)
{
    ID i = get_global_id(0);
    float4 self = bodies[i];
    float ax = 0.0f, ay = 0.0f, az = 0.0f;
    for (ID j = 0; j < count; j++) {
        float4 other = bodies[j];
        float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
        float inverse = rsqrt(dx * dx + dy * dy + dz * dz + softening);
        float pull = other.w * inverse * inverse * inverse;
        ax += dx * pull;
        ay += dy * pull;
        az += dz * pull;
    }
    acceleration[i] = (float4)(ax, ay, az, 0.0f);
}
