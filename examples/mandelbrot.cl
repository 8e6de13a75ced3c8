/* A spiral in the Mandelbrot set's seahorse valley, lit as a relief.
 *
 *     weft run mandelbrot.cl out=zeros:1080x1920 width=out.width height=out.height \
 *         --out out=demo.png
 *
 * Look elsewhere with -DCENTRE_X=-0.6 -DCENTRE_Y=0 -DSPAN=2.4.
 */
#ifndef CENTRE_X
#define CENTRE_X -0.7614f
#endif
#ifndef CENTRE_Y
#define CENTRE_Y -0.08476f
#endif
#ifndef SPAN /* The picture's height, in the complex plane. */
#define SPAN 0.0022f
#endif
#ifndef STEPS
#define STEPS 1000
#endif
#ifndef SAMPLES /* Along each side of a pixel. */
#define SAMPLES 2
#endif

#define ESCAPED 10000.0f

float2 multiply(float2 a, float2 b)
{
    return (float2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

/* Night blue, through ice and gold, and back. */
float3 palette(float turns)
{
    float3 wave = 0.5f + 0.5f * cos(6.2831853f * (turns + (float3)(0.0f, 0.1f, 0.22f)));
    return wave * wave * 0.97f + (float3)(0.004f, 0.008f, 0.03f);
}

/* The light that comes from the point c. */
float3 shade(float2 c, float pixel)
{
    float2 z = c;
    float2 slope = (float2)(pixel, 0.0f); /* How far z moves when c moves by a pixel. */
    int step = 0;
    for (; step < STEPS && dot(z, z) < ESCAPED; step++) {
        slope = 2.0f * multiply(z, slope) + (float2)(pixel, 0.0f);
        z = multiply(z, z) + c;
    }
    if (step == STEPS)
        return (float3)(0.0f);

    float log_radius = 0.5f * log(dot(z, z));
    float smooth_steps = step + 4.0f - log2(log_radius);
    float pixels_to_set = length(z) * log_radius / length(slope);
    float2 downhill = normalize(multiply(z, (float2)(slope.x, -slope.y)));
    float light = 0.5f + 0.5f * dot(downhill, (float2)(-0.6f, 0.8f));

    float3 colour = palette(0.35f - 0.3f * log2(smooth_steps));
    colour *= 0.4f + 0.9f * light * light;
    return colour * (0.12f + 0.88f * smoothstep(0.0f, 0.25f, pixels_to_set));
}

kernel void mandelbrot(global uchar3 *out, int width, int height)
{
    int x = get_global_id(0);
    int y = get_global_id(1);
    float pixel = (float)SPAN / height;

    float3 sum = 0.0f;
    for (int sample = 0; sample < SAMPLES * SAMPLES; sample++) {
        float right = x - 0.5f * width + (sample % SAMPLES + 0.5f) / SAMPLES;
        float up = 0.5f * height - y - (sample / SAMPLES + 0.5f) / SAMPLES;
        float2 centre = (float2)((float)CENTRE_X, (float)CENTRE_Y);
        sum += shade(centre + pixel * (float2)(right, up), pixel);
    }
    /* Samples add as light does, and the square root encodes that for a screen. */
    float3 colour = sqrt(clamp(sum / (SAMPLES * SAMPLES), 0.0f, 1.0f));
    out[y * width + x] = convert_uchar3(colour * 255.0f + 0.5f);
}
