kernel void convolution(global const float *in, constant float *weights, global float *out,
                        int width, int height)
{
    ID x = get_global_id(0), y = get_global_id(1);
    float sum = 0.0f;
    for (int dy = -2; dy <= 2; dy++) {
        for (int dx = -2; dx <= 2; dx++) {
            ID column = clamp((int)x + dx, 0, width - 1), row = clamp((int)y + dy, 0, height - 1);
            sum += weights[(dy + 2) * 5 + dx + 2] * in[row * width + column];
        }
    }
    out[y * width + x] = sum;
}
