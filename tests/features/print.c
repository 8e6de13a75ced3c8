/* printf, as an application sees it. */
#include "tests/features/fixture.h"

#include <criterion/redirect.h>
#include <fenv.h>
#include <stdlib.h>
#include <string.h>

CORE_SUITE(print);

static void check_formats(void)
{
    weft_buffer *result = make_ints(1, 7);
    OK(run("formats", weft_range_1d(1), ARGS(weft_arg_buffer(result), weft_arg_int(1))));
    cr_assert_str_eq(printed,
                     "plain 100%\n"
                     "-1 42 4294967295 10 ff FF\n"
                     "[    1|1    |00001|+1| 1|001|0x1|01|]\n"
                     "-56 255 -25536 65535 -1\n"
                     "-9223372036854775808 18446744073709551615 10000000000 1\n"
                     "1.500000 1.50e+03 1.500000E+00 0.375 1.5E-10 0x1.8p+0 0X1.EP+3\n"
                     "[   1.500|1.5     |+0001.50|3.]\n"
                     "inf -INF nan -0.0\n"
                     "1.00,2.00,3.00,4.00\n"
                     "0xfa,0xfb,0xfc,0xfd\n"
                     "-1,2 1,2,4294967295 -1,1099511627776 1,-2\n"
                     "0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,-1\n"
                     "[a  b|café|    ab|ab    |ab|]\n"
                     "yes two ped\n"
                     "hello, helper\n"
                     "0x0\n",
                     "%s", printed);
    cr_assert_eq(printed_pieces, 16);
    EXPECT_INTS(result, 0);
}

static void check_each_item(void)
{
    forget_printed();
    OK(run("each_item", weft_range_1d(3000), NULL, 0));
    cr_assert_eq(printed_pieces, 2000);
    for (int i = 1; i < 3000; i += 3) {
        char line[32];
        (void)snprintf(line, sizeof line, "<%d %d>\n", i, i * i);
        CONTAINS(printed, line);
    }
}

static void check_flood(void)
{
    enum { FITTING = (4 << 20) / 128 };
    weft_buffer *refused = make_ints(1, 0);
    forget_printed();
    OK(run("flood", weft_range_1d(FITTING + 500), ARGS(weft_arg_buffer(refused))));
    EXPECT_INTS(refused, 500);
    cr_assert_eq(printed_pieces, FITTING + 1);
    cr_assert_str_eq(strchr(printed, 'w'),
                     "weft: printf's buffer of 4 MiB was full, so 500 calls were dropped\n");
}

static void prints(void)
{
    check_formats();
    check_each_item();
    check_flood();
}

ON_EVERY_DEVICE(print, "print.cl", prints)

Test(print, needs_no_optimisation)
{
    start_optimized("reference", "", "print.cl", "none");
    check_formats();
}

Test(print, prints_doubles_halves_and_addresses)
{
    start("reference", "", "print.cl");
    OK(run("doubles", weft_range_1d(1), ARGS(weft_arg_int(1))));
    cr_assert_str_eq(printed, "0.10000000000000001 10000000000.000000 1,1e+300 0.333\n");
    forget_printed();
    OK(run("address", weft_range_1d(1), ARGS(weft_arg_buffer(make_ints(2, 0)))));
    char *rest = NULL;
    unsigned long long address = strtoull(printed, &rest, 0);
    cr_assert(address != 0 && address == strtoull(rest, NULL, 16), "%s", printed);
    cr_assert_eq(find("each_item")->features, 0);
}

Test(print, keeps_the_order_of_grid_barriers_and_starts_afresh_each_run)
{
    start("gpu", "", "print.cl");
    weft_launch *launch = NULL;
    OK(weft_launch_create(queue, find("rounds"), RANGE(2), NULL, 0, &launch));
    OK(weft_launch_run(launch));
    cr_assert_str_eq(printed, "001122");
    weft_event *event = NULL;
    OK(weft_launch_submit(launch, &event));
    OK(weft_event_wait(event, NULL));
    cr_assert_str_eq(printed, "001122001122");
    OK(weft_launch_set_range(launch, RANGE(0)));
    OK(weft_launch_run(launch));
    cr_assert_eq(printed_pieces, 12);
}

Test(print, shows_what_came_before_a_fault)
{
    start("gpu", "", "print.cl");
    FAILS(run("faulty", weft_range_1d(1), ARGS(weft_arg_buffer(make_ints(1, 0)))),
          WEFT_ERROR_KERNEL, "out-of-bounds");
    cr_assert_str_eq(printed, "before\n");
    FAILS(run("from_buffer", weft_range_1d(1), ARGS(weft_arg_buffer(make_ints(1, 'a')))),
          WEFT_ERROR_KERNEL, ":5: printf was given a '%s' that is not a string literal");
}

Test(print, goes_to_standard_output_without_a_function)
{
    cr_redirect_stdout();
    queue = make_queue("reference");
    program = make_program("kernel void k(void) { printf(\"%d\\n\", 6 * 7); }");
    OK(run("k", weft_range_1d(2), NULL, 0));
    cr_assert_stdout_eq_str("42\n42\n");
}

Test(print, ignores_the_rounding_mode)
{
    start("reference", "", "print.cl");
    program = make_program("kernel void k(float x) { printf(\"%.1f\", x); }");
    weft_launch *launch = NULL;
    OK(weft_launch_create(queue, find("k"), RANGE(1), ARGS(weft_arg_float(0.21F)), &launch));
    fesetround(FE_UPWARD);
    OK(weft_launch_run(launch));
    cr_assert_str_eq(printed, "0.2");
    cr_assert_eq(fegetround(), FE_UPWARD);
}
