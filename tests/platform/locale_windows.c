/* Every Windows has this locale. Elsewhere, tests/front/locale.c has to make one. */
#include "platform/text.h"

#include <criterion/criterion.h>
#include <locale.h>

Test(numbers, decimal_commas_change_nothing)
{
    cr_assert(setlocale(LC_ALL, "German"));
    cr_assert_eq(*localeconv()->decimal_point, ',');
    char text[32], *end;
    cr_assert_eq(platform_print_real(text, sizeof text, "%8.2e", 1250.0), 8);
    cr_assert_str_eq(text, "1.25e+03");
    double value;
    cr_assert(platform_read_real("0.1f", true, &value, &end));
    cr_assert(value == 0.1F && *end == 'f');
    cr_assert(platform_read_real("1,5", false, &value, &end));
    cr_assert(value == 1 && *end == ',');
}
