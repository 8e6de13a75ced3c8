/* CSV files, as people and spreadsheets save them. Here a case's `file` is its contents. */
#include "api/formats/fill.h"
#include "tests/cli/decoding.h"

#include <string.h>

static void expect_tables(const decoding *cases, size_t count)
{
    for (const decoding *one = cases; one < cases + count; one++)
        expect_text(decoded(&format_csv, block_of_text(one->file), one->element), one->expected,
                    one->file);
}

Test(csv, one_table_in_many_spellings)
{
    static const char *const spellings[] = {
        "1.5,-2\n3,4000\n",
        "1.5,-2\r\n3,4000",
        "1.5,-2\r3,4000\r",
        "\ufeff1.5,-2\n3,4e3\n",
        "x,y\n1.5, -2\n+3 ,4000\n",
        "Results; first try\n\nx,y\n\n1.5,-2\n,\n3,4000\n\n\n",
        "\"a \"\"b\"\"\",\"two\nlines\"\n\"1.5\",\"-2\"\n\"3\",\"4,000\"\n",
        "12\" disks\n1.5,-2\n3,4000\n",
        "sep=;\nx;y\n1,5;-2\n3;4.000\n",
        "1,5;\u22122;\n3;4\u00a0000,0;\n",
        "\"1,5\",-2\n3,4000\n",
        "gr\366\337e\tb\n1,5\t-2\n3\t4'000\n",
        "# it's \"a comment, 1\n  1.5   -2\n3 4000\n",
        ",x,y\n,1.5,-2\n,3,4000\n",
        "x,y\n-,m/s\n1.5,-2\n3,4000\n",
        "1.5|-2\n3|4000\n",
    };
    for (size_t index = 0; index < COUNT_OF(spellings); index++) {
        const char *result = decoded(&format_csv, block_of_text(spellings[index]), "float");
        expect_text(result,
                    strchr(result, '|') ? "2x2: 1.5 -2 3 4000 | line 1 was skipped*"
                                        : "2x2: 1.5 -2 3 4000",
                    spellings[index]);
    }
}

Test(csv, shapes_and_types)
{
    static const decoding cases[] = {
        {"1\n2\n3\n", "int", "3: 1 2 3"},
        {"1,2,3\n", "float", "3: 1 2 3"},
        {"1,2,3\n4,5,6\n", "float3", "2: 1 2 3 4 5 6"},
        {"1,2\n3,4\n", "int", "2x2: 1 2 3 4"},
        {"NaN\n-Infinity\n", "double", "2: nan -inf"},
        {"18446744073709551615\n1.0e+01\n007\n", "ulong", "3: 18446744073709551615 10 7"},
        {"Title\n\"\"\n\"\"\ncount\n1\n2\n", "int", "2: 1 2"},
        {"1.234;0.125\n", "float", "2: 1.234 0.125"},
        {"Run 12\n5\n", "int", "1: 5 | line 1 was skipped as a heading: \"Run 12\""},
    };
    expect_tables(cases, COUNT_OF(cases));
}

Test(csv, never_drops_or_misreads_a_number_silently)
{
    static const decoding cases[] = {
        {"1,2\n3,x\n", "int", "error: line 2, column 2: \"x\" is not a number*"},
        {"1.2.3\n4\n", "float", "error: line 1, column 1: \"1.2.3\" is not a number*"},
        {"NA\n4\n", "float", "error: line 1, column 1: \"NA\"*"},
        {"1\n#DIV/0!\n", "float", "error: line 2, column 1: \"#DIV/0!\"*"},
        {"1\n#####\n", "float", "error: line 2, column 1*"},
        {"5%\n4\n", "float", "error: line 1, column 1: \"5%\"*"},
        {"a,1\nb,2\n", "int", "error: line 1, column 1: \"a\"*"},
        {"1\r\n\r\n2\r\nTotal\r\n", "int", "error: line 4, column 1: \"Total\"*"},
        {"1,,3\n", "int", "error: line 1, column 2 is empty*"},
        {"1\n\"\"\n2\n", "int", "error: line 2, column 1 is empty*"},
        {"1,2,3\n4,5\n", "int", "error: line 2 has 2 columns, but the rows above have 3*"},
        {"x,y,z\n1,2,\n3,4,\n", "int", "2x2: 1 2 3 4 | line 1 names 3 columns, but only 2*"},
        {",1\n2,3\n", "int", "error: line 2, column 1: \"2\" is below an empty cell*"},
        {",x\n0,1.5\n1,2.5\n", "float", "error: line 1 gives the first column no name*"},
        {"1\n256\n", "uchar", "error: line 2, column 1: \"256\" does not fit uchar*"},
        {"1.5\n", "int", "error: *\"1.5\" does not fit int*"},
        {"9.007199254740993e15\n", "long", "error: *does not fit long*"},
        {"1e39\n", "float", "error: *does not fit float*"},
        {"1,234;5\n", "float", "error: line 1, column 1: \"1,234\" may have a decimal comma or*"},
        {"1,5;2.5\n", "float", "error: *\"1,5\" has a decimal comma, but *\"2.5\" has a decimal*"},
        {"1.234;5\n", "float", "error: *\"1.234\" may have a decimal point or a thousands*"},
        {"4.000\n", "int", "error: *\"4.000\" may have a decimal point or a thousands*"},
        {"x\n\"\"\n2\n", "int", "error: line 2, column 1 is empty*"},
        {"\uff11\n2\n", "int", "1: 2 | line 1 was skipped as a heading*"},
        {"x\n1,5\n2,25\n", "float", "error: *commas may be decimal marks*"},
        {"1,5\n2,05\n", "float", "error: line 2, column 2: \"05\" may be the end of the number*"},
        {"1,5\n2,25\n", "float", "2x2: 1 5 2 25 | read as two columns*"},
        {"", "float", "error: the file has no rows of numbers"},
        {"x,y\n", "float", "error: the file has no rows of numbers"},
    };
    expect_tables(cases, COUNT_OF(cases));
}

Test(csv, refuses_utf16)
{
    block file = block_of_text("\377\3761?");
    file.data[3] = 0;
    expect_text(decoded(&format_csv, file, "int"), "error: *UTF-16*", "UTF-16");
}

Test(csv, every_type_round_trips_exactly)
{
    for (weft_type type = WEFT_TYPE_CHAR; type <= WEFT_TYPE_DOUBLE; type++) {
        array values;
        cr_assert(
            array_create(&values, element_of_scalar(type), &(shape){2, {50, 7}}, &(report){0}));
        fill_random(&values, 1, 0);
        array again = decode(&format_csv, encode(&format_csv, &values), scalar_name(type));
        cr_assert_str_eq(shape_print(&again.shape).text, "50x7");
        cr_expect_arr_eq(again.memory.data, values.memory.data, values.memory.bytes);
        array_free(&values);
        array_free(&again);
    }
}
