/* Checks of arguments passed by value and of printf. */
#include "api/conform/region.h"

#include <stdio.h>
#include <string.h>

/* As in kernels/calls.cl. */
typedef struct shape {
    uint8_t tag;
    _Alignas(8) float corner[2];
    int16_t sides[3];
    struct {
        int8_t sign;
        int32_t area;
    } inner;
} shape;

#define VALUE(type, object) weft_arg_value(WEFT_TYPE_##type, &(object), sizeof(object))

static void values(check *self)
{
    enum { ITEMS = 3, FOUND = 16 };
    static const int8_t tiny = -100;
    static const int32_t three[4] = {11, -12, 13};
    static const int16_t small = -30000;
    static const shape whole = {200, {21, -22}, {-31, 32, 33}, {-41, 0x12345678}};
    static const uint8_t pair[2] = {1, 250};
    const uint32_t(*wide)[16] = check_random_bytes(self, sizeof *wide);
    region table = region_create(self, ITEMS * sizeof(int32_t));
    region all = region_create(self, ITEMS * FOUND * sizeof(int32_t));
    check_run(self, check_kernel(self, "calls", "take_values"), range_in_groups(1, ITEMS),
              ARGS(region_arg(all), VALUE(CHAR, tiny), VALUE(INT, three), VALUE(SHORT, small),
                   VALUE(BYTES, whole), VALUE(UCHAR, pair), weft_arg_float(-77),
                   weft_arg_local(ITEMS * 4), VALUE(UINT, *wide), weft_arg_local(ITEMS * 16),
                   region_arg(table)));
    for (int item = 0; item < ITEMS; item++) {
        const int32_t found[FOUND] = {tiny,
                                      11,
                                      -12,
                                      13,
                                      small + 1,
                                      200,
                                      21,
                                      -22,
                                      item == 0 ? 969 : -31,
                                      item == 2 ? 1033 : 33,
                                      -41,
                                      0x12345678,
                                      250,
                                      -77,
                                      (*wide)[13 + item],
                                      region_words(table)[2 - item]};
        memcpy(region_words(all) + FOUND * item, found, sizeof found);
    }
    region_verify(self, all, "after a kernel stored each of its arguments as an int");
}

static void wide_values(check *self)
{
    static const uint8_t tiny = 200;
    static const double reals[2] = {1, 0.1};
    const int64_t whole = INT64_C(-0x123456789abcdef);
    const weft_kernel *kernel = check_kernel(self, "calls", "take_wide_values");
    check_needs(self, kernel->features);
    region all = region_create(self, 2 * sizeof whole);
    check_run(self, kernel, weft_range_1d(1),
              ARGS(region_arg(all), weft_arg_int(-5), weft_arg_long(whole), VALUE(UCHAR, tiny),
                   VALUE(DOUBLE, reals)));
    *(int64_t *)all.expected = whole + tiny - 5;
    memcpy(all.expected + sizeof whole, &reals[1], sizeof(double));
    region_verify(self, all, "after a kernel stored a long and a double that it was given");
}

/* Work-items print in any order, but each call's text is whole. */
static void print(check *self)
{
    enum { ITEMS = 100 };
    check_run(self, check_kernel(self, "calls", "print_lines"), weft_range_1d(ITEMS),
              ARGS(weft_arg_float(0.25f)));
    const char *printed = check_printed(self);
    size_t bytes = 0;
    for (int item = 0; item < ITEMS; item++) {
        if (item % 3 == 1)
            continue;
        char line[128];
        bytes += snprintf(line, sizeof line, "%d|%04x|ab   |%c|%d.%02d|2.500000e-01|%d,7|%%\n",
                          -item, item * 257, 'A' + item % 26, item / 4, item % 4 * 25, item);
        EXPECT(strstr(printed, line), "this line was not printed:\n%sThe text starts:\n%.200s",
               line, printed);
    }
    EXPECT(strlen(printed) == bytes, "%zu bytes were printed, not %zu", strlen(printed), bytes);
}

const suite_entry call_checks[] = {
    {"calls/values", values},
    {"calls/wide_values", wide_values},
    {"calls/printf", print},
    {"", NULL},
};
