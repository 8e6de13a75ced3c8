/* PNG files. The fixtures in data/ were not written by libpng. */
#include "tests/cli/decoding.h"

#include <png.h>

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

enum { SIDE = 11 }; /* Each of the seven passes then has pixels, and rows end within a byte. */

static void keep_bytes(png_structp png, png_bytep data, size_t bytes)
{
    cr_assert(encoded_append(png_get_io_ptr(png), data, bytes, &(report){0}));
}

/* Pixels take the four levels that any depth but one can hold, in each colour channel. */
static block write_picture(int colour, int depth, int interlace)
{
    static const png_color palette[] = {{0, 0, 0}, {85, 85, 85}, {170, 170, 170}, {255, 255, 255}};
    encoded file = {0};
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_set_write_fn(png, &file, keep_bytes, NULL);
    png_set_IHDR(png, info, SIDE, SIDE, depth, colour, interlace, 0, 0);
    if (colour == PNG_COLOR_TYPE_PALETTE)
        png_set_PLTE(png, info, palette, COUNT_OF(palette));
    png_write_info(png, info);
    png_set_packing(png);
    size_t sample_bytes = depth == 16 ? 2 : 1, bytes = png_get_channels(png, info) * sample_bytes;
    size_t step = colour == PNG_COLOR_TYPE_PALETTE ? 1 : depth < 8 ? ((1U << depth) - 1) / 3 : 85;
    png_byte pixels[SIDE][SIDE * 8];
    png_bytep rows[SIDE];
    for (size_t y = 0; y < SIDE; y++) {
        rows[y] = pixels[y];
        for (size_t at = 0; at < SIDE * bytes; at++) {
            bool is_alpha = colour & PNG_COLOR_MASK_ALPHA && at % bytes >= bytes - sample_bytes;
            pixels[y][at] = (png_byte)(is_alpha ? 255 : (at / bytes * (y + 1) + y) % 4 * step);
        }
    }
    png_write_image(png, rows);
    png_write_end(png, NULL);
    png_destroy_write_struct(&png, &info);
    block saved;
    cr_assert(block_copy(&saved, file.head, file.head_bytes, &(report){0}));
    encoded_free(&file);
    return saved;
}

Test(png, one_picture_is_the_same_however_it_was_saved)
{
    static const int kinds[][2] = {
        {PNG_COLOR_TYPE_GRAY, 2},    {PNG_COLOR_TYPE_GRAY, 4},    {PNG_COLOR_TYPE_GRAY, 8},
        {PNG_COLOR_TYPE_GRAY, 16},   {PNG_COLOR_TYPE_GA, 8},      {PNG_COLOR_TYPE_GA, 16},
        {PNG_COLOR_TYPE_PALETTE, 2}, {PNG_COLOR_TYPE_PALETTE, 4}, {PNG_COLOR_TYPE_PALETTE, 8},
        {PNG_COLOR_TYPE_RGB, 8},     {PNG_COLOR_TYPE_RGB, 16},    {PNG_COLOR_TYPE_RGBA, 8},
        {PNG_COLOR_TYPE_RGBA, 16}};
    static const char *const elements[] = {"uchar", "uchar3", "uchar4", "ushort2", "float4"};
    for (size_t index = 0; index < COUNT_OF(kinds) * 2 * COUNT_OF(elements); index++) {
        const int *kind = kinds[index / 2 % COUNT_OF(kinds)];
        const char *name = elements[index / 2 / COUNT_OF(kinds)];
        array plain = decode(&format_png, write_picture(PNG_COLOR_TYPE_RGBA, 8, 0), name);
        array other = decode(&format_png, write_picture(kind[0], kind[1], index % 2 != 0), name);
        cr_assert_eq(other.memory.bytes, plain.memory.bytes);
        cr_expect_arr_eq(other.memory.data, plain.memory.data, plain.memory.bytes,
                         "colour type %d of %d bits, interlaced %zu, as %s", kind[0], kind[1],
                         index % 2, name);
        array_free(&plain);
        array_free(&other);
    }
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
