/* The statistics on a clock that the tests move, the search for a break-even, and the scalar loops,
 * which are the benchmark's measure of what is right. */
#include "platform/clock.h"
#include "tuning/benchmark/curve.h"
#include "tuning/benchmark/scalar.h"
#include "tuning/benchmark/timing.h"

#include <criterion/criterion.h>
#include <math.h>

static double now;

double platform_seconds(void)
{
    return now;
}

/* Its runs take these times, over and over. */
typedef struct script {
    double seconds[5];
    size_t length, runs;
} script;

static weft_status play(void *data)
{
    script *played = data;
    now += played->seconds[played->runs++ % played->length];
    return WEFT_OK;
}

static weft_status allow(void *data)
{
    int *left = data;
    return !left || (*left)-- > 0 ? WEFT_OK : WEFT_ERROR_STATE;
}

Test(timing, gives_the_median_and_the_middle_half)
{
    contender timed = {play, .data = &(script){{5, 100, 2, 4, 3}, 5, 0}};
    cr_assert_eq(timing_race(&timed, 1, &(effort){5, 5, 0, 0}, allow, NULL), WEFT_OK);
    cr_expect_eq(timing_median(&timed), 4);
    cr_expect_eq(timing_spread(&timed), (5.0 - 3) / 4);
    cr_assert_eq(timing_race(&timed, 1, &(effort){6, 6, 0, 0}, allow, NULL), WEFT_OK);
    cr_expect_eq(timing_median(&timed), 4.5);
}

Test(timing, batches_quick_runs_after_one_that_is_not_counted)
{
    script quick = {{0x1p-20}, 1, 0};
    contender timed = {play, .data = &quick};
    cr_assert_eq(timing_race(&timed, 1, &(effort){3, 3, 0, 0x1p-10}, allow, NULL), WEFT_OK);
    cr_expect_eq(quick.runs, 3 * (1 + 1025));
    cr_expect_eq(timing_median(&timed), 0x1p-20);
}

Test(timing, gives_each_contender_its_own_time)
{
    contender timed[] = {{play, .data = &(script){{100}, 1, 0}},
                         {play, .data = &(script){{1}, 1, 0}},
                         {play, .data = &(script){{0.125}, 1, 0}}};
    cr_assert_eq(timing_race(timed, 3, &(effort){3, 20, 10, 0}, allow, NULL), WEFT_OK);
    cr_expect(timed[0].count == 3 && timed[1].count == 10 && timed[2].count == 20);
}

Test(timing, takes_turns_and_stops_when_told)
{
    contender timed[] = {{play, .data = &(script){{1}, 1, 0}},
                         {play, .data = &(script){{1}, 1, 0}}};
    cr_expect_eq(timing_race(timed, 2, &(effort){9, 9, 0, 0}, allow, &(int){5}), WEFT_ERROR_STATE);
    cr_expect(timed[0].count == 3 && timed[1].count == 2);
}

/* The loop takes 1 an element. The device takes 1000 to start, and transfers 2 an element. */
static void add_modelled(curve *times, size_t scale)
{
    double resident = 1000 + (double)scale / 2;
    curve_add(times, scale,
              (weft_curve_point){0, scale, (double)scale, resident, resident + 2.0 * scale});
}

Test(curve, closes_in_on_the_break_even)
{
    curve times = {0};
    for (size_t scale = 16; scale <= 1 << 20; scale *= 4)
        add_modelled(&times, scale);
    cr_expect_eq(curve_break_even(&times, false), 4096);
    for (size_t scale; (scale = curve_next_scale(&times, false));)
        add_modelled(&times, scale);
    cr_expect_eq(curve_break_even(&times, false), 2048);
    cr_expect_eq(times.count, 11);
    cr_expect_eq(curve_break_even(&times, true), INFINITY);
    cr_expect_eq(curve_next_scale(&times, true), 0);
}

Test(curve, counts_only_wins_that_last)
{
    static const double device[] = {0.5, 1, 0.5, 0.5};
    curve times = {0};
    for (size_t scale = 1; scale <= 4; scale++)
        curve_add(&times, scale, (weft_curve_point){0, scale * scale, 1, device[scale - 1], 0.9});
    cr_expect_eq(curve_break_even(&times, false), 9);
    cr_expect_eq(curve_next_scale(&times, false), 0, "no scale lies between 2 and 3");
    cr_expect_eq(curve_break_even(&times, true), 1);
    cr_expect_eq(curve_next_scale(&times, true), 0);
}

static void expect_loop(scalar_loop *loop, size_t scale, const float expected[4])
{
    float out[4] = {10, 20, 30, 40};
    loop(scale, (const float[]){1, 2, 3, 4}, (const float[]){5, 6, 7, 8}, out);
    for (size_t index = 0; index < 4; index++)
        cr_expect_eq(out[index], expected[index]);
}

Test(scalar, vectors_and_matrices)
{
    expect_loop(scalar_add, 3, (const float[4]){6, 8, 10, 40});
    expect_loop(scalar_multiply, 3, (const float[4]){5, 12, 21, 40});
    expect_loop(scalar_scale, 3, (const float[4]){2.5f, 5, 7.5f, 40});
    expect_loop(scalar_axpy, 3, (const float[4]){12.5f, 25, 37.5f, 40});
    expect_loop(scalar_dot, 3, (const float[4]){38, 20, 30, 40});
    expect_loop(scalar_sum, 3, (const float[4]){6, 20, 30, 40});
    expect_loop(scalar_matmul, 2, (const float[4]){19, 22, 43, 50});
}

Test(scalar, convolution_of_a_point_is_the_filter)
{
    float in[PICTURE_UNIT_HEIGHT][PICTURE_UNIT_WIDTH] = {[0][0] = 1, [4][8] = 1};
    float out[PICTURE_UNIT_HEIGHT][PICTURE_UNIT_WIDTH], filter[FILTER_SIDE * FILTER_SIDE];
    for (int index = 0; index < FILTER_SIDE * FILTER_SIDE; index++)
        filter[index] = (float)index;
    scalar_convolve(1, (float *)in, filter, (float *)out);
    for (int index = 0; index < FILTER_SIDE * FILTER_SIDE; index++)
        cr_expect_eq(out[2 + index / FILTER_SIDE][6 + index % FILTER_SIDE], index);
    cr_expect_eq(out[0][0], 12 + 13 + 14 + 17 + 18 + 19 + 22 + 23 + 24, "the corner is clamped");
}

Test(scalar, fft_of_a_point_is_a_wave)
{
    static float in[2][FFT_LENGTH][2] = {[0][0][0] = 1, [1][37][1] = 1};
    static float out[2][FFT_LENGTH][2], twiddles[FFT_LENGTH];
    scalar_twiddles(twiddles);
    scalar_fft(2, (float *)in, twiddles, (float *)out);
    double error = 0;
    for (int k = 0; k < FFT_LENGTH; k++) {
        double angle = M_PI / 2 - 2 * M_PI * 37 * k / FFT_LENGTH;
        error += hypot(out[0][k][0] - 1.0, out[0][k][1]);
        error += hypot(out[1][k][0] - cos(angle), out[1][k][1] - sin(angle));
    }
    cr_expect_lt(error / FFT_LENGTH, 1e-6);
}
