/* PNG files. The fixtures were not written by libpng. */
#include "tests/cli/decoding.h"

Test(png, reads_every_kind_without_gamma_conversion)
{
    static const decoding cases[] = {
        {"grey.png", "uchar", "2x3: 0 51 102 153 204 255"},
        {"grey2bit.png", "uchar", "1x4: 0 85 170 255"},
        {"grey16.png", "ushort", "1x2: 4660 65535"},
        {"grey_alpha.png", "uchar2", "1x2: 10 255 20 128"},
        {"rgb.png", "uchar3", "1x2: 255 0 0 10 20 30"},
        {"palette.png", "uchar4", "1x2: 4 5 6 255 1 2 3 7"},
        {"interlaced.png", "uchar", "3x3: 0 1 2 3 4 5 6 7 8"},
    };
    expect_fixtures(&format_png, cases, COUNT_OF(cases));
}

Test(png, fits_the_element_and_says_what_is_lost)
{
    static const decoding cases[] = {
        {"grey.png", "float", "2x3: 0 0.2 0.4 0.6 0.8 1"},
        {"grey.png", "int", "2x3: 0 51 102 153 204 255"},
        {"grey2bit.png", "ushort", "1x4: 0 21845 43690 65535"},
        {"grey16.png", "uint", "1x2: 4660 65535"},
        {"grey16.png", "uchar4", "1x2: 18 18 18 255 255 255 255 255 | *rounded to 8 bits"},
        {"grey_alpha.png", "uchar4", "1x2: 10 10 10 255 20 20 20 128"},
        {"grey_alpha.png", "uchar", "1x2: 10 20 | its transparency was dropped"},
        {"rgb.png", "uchar", "1x2: 76 18 | the colour picture was made grey*"},
        {"rgb.png", "uchar4", "1x2: 255 0 0 255 10 20 30 255"},
        {"grey.png", "char", "error: pixel ?1, 0? has the sample 153, which does not fit char"},
        {"grey.png", "float8", "error: a pixel has 1 to 4 channels*"},
        {"grey.png", "12", "error: this format holds only numbers*"},
        {"bool.npy", "uchar", "error: this is not a PNG file"},
    };
    expect_fixtures(&format_png, cases, COUNT_OF(cases));
}

Test(png, round_trips)
{
    static const decoding cases[] = {
        {"grey.png", "uchar", "2x3: 0 51 102 153 204 255"},
        {"grey.png", "half", "2x3: 0 0.19995 0.3999 0.6001 0.7998 1"},
        {"grey16.png", "ushort", "1x2: 4660 65535"},
        {"grey16.png", "int", "1x2: 4660 65535"},
        {"grey16.png", "float", "1x2: 0.071107045 1"},
        {"rgb.png", "uchar3", "1x2: 255 0 0 10 20 30"},
        {"palette.png", "uint4", "1x2: 4 5 6 255 1 2 3 7"},
    };
    for (const decoding *one = cases; one < cases + COUNT_OF(cases); one++) {
        array values = decode(&format_png, fixture(one->file), one->element);
        expect_text(decoded(&format_png, encode(&format_png, &values), one->element), one->expected,
                    one->file);
        array_free(&values);
    }
}

Test(png, clamps_with_a_notice)
{
    array values = decode(&format_csv, block_of_text("-1,0.5\n2,nan\n"), "float");
    encoded file = {0};
    report outcome = {0};
    cr_assert(format_png.encode(&values, &file, &outcome));
    cr_expect_str_eq(outcome.notice, "3 of 4 samples were not within 0 to 1, and were clamped");
    expect_text(decoded(&format_png, encode(&format_png, &values), "uchar"), "2x2: 0 128 255 0",
                "");
    encoded_free(&file);
    array_free(&values);
}

Test(png, every_truncation_is_an_error)
{
    for (size_t missing = 1; missing < 60; missing++) {
        block file = fixture("interlaced.png");
        block_trim(&file, 0, file.bytes - missing);
        expect_text(decoded(&format_png, file, "uchar"), "error: *", "a truncated file");
    }
}
