/* The arithmetic that the compiler takes from the C library. */
#include <criterion/criterion.h>
#include <fenv.h>
#include <float.h>
#include <math.h>

/* Keeps the compiler from working the result out itself. */
static double hide(double value)
{
    volatile double hidden = value;
    return hidden;
}

Test(numbers, fma_rounds_once)
{
    static const double cases[][4] = {
        {1 + 0x1p-52, 1 - 0x1p-52, -1, -0x1p-104},
        /* The product is halfway between two doubles, and far more than the addend. */
        {1 + 0x1p-27, 1 + 0x1p-26, 0x1p-900, 1 + 0x1p-26 + 0x1p-27 + 0x1p-52},
        {1 + 0x1p-27, 1 + 0x1p-26, -0x1p-900, 1 + 0x1p-26 + 0x1p-27},
        {-1 - 0x1p-27, 1 + 0x1p-26, -0x1p-900, -1 - 0x1p-26 - 0x1p-27 - 0x1p-52},
        {DBL_MAX, 2, -DBL_MAX, DBL_MAX},
        {0x1p-1074, 0.5, 0x1p-1074, 0x1p-1073},
        {INFINITY, 1, 1, INFINITY},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        cr_expect(fma(hide(cases[i][0]), cases[i][1], cases[i][2]) == cases[i][3], "case %zu", i);
    cr_expect(signbit(fma(hide(-0.0), 1, -0.0)));
    cr_expect(fmaf((float)hide(1 + 0x1p-12), 1 + 0x1p-12F, 0x1p-100F) == 1 + 0x1p-11F + 0x1p-23F);
}

Test(numbers, sqrt_and_round_are_exact)
{
    cr_expect(sqrt(hide(1 - 0x1p-53)) == 1 - 0x1p-53);
    cr_expect(round(hide(0.5 - 0x1p-54)) == 0);
    cr_expect(round(hide(-2.5)) == -3);
}

Test(numbers, the_environment_holds_the_rounding_mode)
{
    fenv_t saved;
    fesetround(FE_UPWARD);
    fegetenv(&saved);
    fesetenv(FE_DFL_ENV);
    cr_expect(hide(hide(1) + hide(0x1p-60)) == 1);
    fesetenv(&saved);
    cr_expect(hide(hide(1) + hide(0x1p-60)) > 1);
    fesetenv(FE_DFL_ENV);
}
