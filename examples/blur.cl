/* A 5 x 5 Gaussian blur of any PNG. The pixels at the edges repeat.
 *
 *     weft run blur.cl in=@photo.png out=like:in width=in.width height=in.height \
 *         --out out=blurred.png
 */
constant float weights[5] = {1 / 16.0f, 4 / 16.0f, 6 / 16.0f, 4 / 16.0f, 1 / 16.0f};

kernel void blur(global const uchar4 *in, global uchar4 *out, int width, int height)
{
    int x = get_global_id(0);
    int y = get_global_id(1);
    if (x >= width || y >= height)
        return;

    float4 sum = 0.0f;
    for (int down = -2; down <= 2; down++) {
        int row = clamp(y + down, 0, height - 1);
        for (int across = -2; across <= 2; across++) {
            int column = clamp(x + across, 0, width - 1);
            float weight = weights[down + 2] * weights[across + 2];
            sum += weight * convert_float4(in[row * width + column]);
        }
    }
    out[y * width + x] = convert_uchar4(sum + 0.5f);
}
