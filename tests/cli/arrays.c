/* Scalars, made-up arrays, summaries and comparisons. */
#include "api/formats/fill.h"
#include "api/formats/statistics.h"
#include "tests/cli/decoding.h"

#include <math.h>

Test(scalar, parses_within_the_range_of_its_type)
{
    static const char *const cases[][3] = {
        {"char", "-128", "-128"},
        {"char", "128", "unfit"},
        {"uint", "-1", "unfit"},
        {"uint", "-0", "0"},
        {"uint", "0xffffffff", "4294967295"},
        {"int", "010", "10"},
        {"int", "1e3", "1000"},
        {"int", "nan", "unfit"},
        {"long", "-9223372036854775808", "-9223372036854775808"},
        {"long", "9223372036854775807.00", "9223372036854775807"},
        {"ulong", "18446744073709551616", "unfit"},
        {"float", "1.00000005960464477539062500001", "1.0000001"},
        {"float", "-0", "-0"},
        {"float", "2.5x", "malformed"},
        {"float", "", "malformed"},
        {"double", "1e999", "unfit"},
        {"half", "65519", "65504"},
        {"half", "65520", "unfit"},
        {"half", "2049", "2048"},
        {"half", "2051", "2052"},
        {"bfloat16", "257", "256"},
    };
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        weft_type type = element_named(cases[index][0]).type;
        uint64_t word = 0;
        scalar_fit fit = scalar_parse(type, &word, cases[index][1]);
        const char *failure = fit == SCALAR_UNFIT ? "unfit" : "malformed";
        expect_text(fit <= SCALAR_ROUNDED ? scalar_print(type, &word).text : failure,
                    cases[index][2], cases[index][1]);
    }
}

Test(scalar, every_16_bit_float_survives_a_double)
{
    size_t wrong = 0;
    for (uint32_t bits = 0; bits <= UINT16_MAX; bits++) {
        for (weft_type type = WEFT_TYPE_HALF; type <= WEFT_TYPE_BFLOAT16; type++) {
            uint16_t again;
            number value = scalar_load(type, &bits);
            wrong += scalar_store(type, &again, value) != SCALAR_EXACT;
            wrong += isnan(value.real) ? !isnan(scalar_load(type, &again).real) : again != bits;
        }
        uint32_t wide = bits << 16;
        double expected = scalar_load(WEFT_TYPE_FLOAT, &wide).real;
        wrong += !isnan(expected) && scalar_load(WEFT_TYPE_BFLOAT16, &bits).real != expected;
    }
    cr_expect_eq(wrong, 0);
}

static array zeros(const char *name, size_t length)
{
    array values;
    cr_assert(array_create(&values, element_named(name), &(shape){1, {length}}, &(report){0}));
    return values;
}

Test(array, refuses_a_shape_that_overflows)
{
    array values;
    report outcome = {0};
    shape extent = {2, {SIZE_MAX / 2, 3}};
    cr_expect_not(array_create(&values, element_named("uchar"), &extent, &outcome));
    expect_text(outcome.error, "the shape * is too large", "overflow");
}

Test(fill, iota_and_its_summary_skip_padding)
{
    for (weft_type type = WEFT_TYPE_CHAR; type <= WEFT_TYPE_DOUBLE; type++) {
        array values = zeros(element_name((element){type, 3, 0}).text, 3);
        fill_iota(&values);
        expect_text(shown(&values), "3: 0 1 2 3 4 5 6 7 8", scalar_name(type));
        scalar_store(type, values.memory.data + 3 * scalar_bytes(type), number_from_count(99));
        summary facts = array_summarise(&values);
        cr_expect(facts.numbers == 9 && facts.mean == 4, "%s", scalar_name(type));
        cr_expect_eq(scalar_load(type, &facts.maximum).real, 8);
        array_free(&values);
    }
}

Test(fill, random_floats_are_uniform_below_one)
{
    for (weft_type type = WEFT_TYPE_HALF; type <= WEFT_TYPE_DOUBLE; type++) {
        array values = zeros(scalar_name(type), 20001);
        fill_random(&values, 0, 0);
        summary facts = array_summarise(&values);
        cr_expect(fabs(facts.mean - 0.5) < 0.01);
        cr_expect(scalar_load(type, &facts.minimum).real >= 0);
        cr_expect(scalar_load(type, &facts.maximum).real < 1);
        array_free(&values);
    }
}

Test(statistics, a_summary_leaves_out_nans)
{
    array values = decode(&format_csv, block_of_text("nan,-3,nan,1,5"), "float");
    summary facts = array_summarise(&values);
    cr_expect(facts.nans == 2 && facts.numbers == 3 && facts.mean == 1);
    cr_expect_eq(scalar_load(WEFT_TYPE_FLOAT, &facts.minimum).real, -3);
    array_free(&values);
}

static comparison compare(const char *name, const char *actual_text, const char *expected_text)
{
    array actual = decode(&format_csv, block_of_text(actual_text), name);
    array expected = decode(&format_csv, block_of_text(expected_text), name);
    comparison result = array_compare(&actual, &expected, default_tolerance(actual.element.type));
    array_free(&actual);
    array_free(&expected);
    return result;
}

Test(statistics, comparisons_allow_rounding_and_nothing_more)
{
    cr_expect_eq(compare("float", "1000.05,1e-5,nan,inf", "1000,0,nan,inf").different, 0);
    cr_expect_eq(compare("float", "1000.2,1e-3,0,nan,1", "1000,0,nan,0,inf").different, 5);
    cr_expect_eq(compare("float", "0,0,0", "1e-9,1e-9,1e-9").different, 3);
    comparison exact = compare("long", "1,9007199254740993,-1", "1,9007199254740992,1");
    cr_expect(exact.different == 2 && exact.first == 1);
}
