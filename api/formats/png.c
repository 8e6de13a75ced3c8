/* PNG pictures. Samples are taken as they are stored, with no gamma or colour correction, which is
 * why this uses libpng's row interface and not its simplified one. */
#include "api/formats/format.h"

#include <math.h>
#include <png.h>
#include <string.h>

/* A picture is an array of height x width vectors of uchar or ushort, with a lane for each channel
 * and no padding: grey, grey and alpha, RGB, or RGBA. */
static element pixel_element(bool deep, uint32_t channels)
{
    return (element){deep ? WEFT_TYPE_USHORT : WEFT_TYPE_UCHAR, channels,
                     (size_t)channels * (deep ? 2 : 1)};
}

static unsigned brightest(bool deep)
{
    return deep ? UINT16_MAX : UINT8_MAX;
}

static unsigned char *picture_row(const array *picture, size_t row)
{
    return picture->memory.data + row * picture->shape.axes[1] * picture->element.bytes;
}

/* The value of `type` that stands for full brightness. */
static double full_scale(weft_type type, bool deep)
{
    if (scalar_is_float(type))
        return 1;
    return brightest(type == WEFT_TYPE_USHORT || (deep && type != WEFT_TYPE_UCHAR));
}

static void on_error(png_structp png, png_const_charp message)
{
    report_error(png_get_error_ptr(png), "PNG error: %s", message);
    png_longjmp(png, 1);
}

/* libpng warns about chunks that do not affect the samples, and would print. */
static void on_warning(png_structp png, png_const_charp message)
{
    (void)png;
    (void)message;
}

/* ---- Decoding ---- */

static void read_bytes(png_structp png, png_bytep to, size_t bytes)
{
    block *rest = png_get_io_ptr(png);
    if (bytes > rest->bytes)
        png_error(png, "the file is cut short");
    memcpy(to, rest->data, bytes);
    rest->data += bytes;
    rest->bytes -= bytes;
}

static bool read_rows(png_structp png, png_infop info, array *picture, report *outcome)
{
    png_read_info(png, info);
    png_set_expand(png);
    png_set_swap(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);

    bool deep = png_get_bit_depth(png, info) == 16;
    shape extent = {2, {png_get_image_height(png, info), png_get_image_width(png, info)}};
    if (!array_create(picture, pixel_element(deep, png_get_channels(png, info)), &extent, outcome))
        return false;
    picture->style.deep = deep;
    for (int pass = 0; pass < passes; pass++)
        for (size_t row = 0; row < extent.axes[0]; row++)
            png_read_row(png, picture_row(picture, row), NULL);
    png_read_end(png, NULL);
    return true;
}

/* Runs a step that libpng may abandon. It has no locals for a longjmp to spoil. */
static bool guarded(bool (*step)(png_structp, png_infop, array *, report *), png_structp png,
                    png_infop info, array *picture, report *outcome)
{
    if (!info)
        return REPORT_FAILURE(outcome, "not enough memory for libpng");
    if (setjmp(png_jmpbuf(png)))
        return false;
    return step(png, info, picture, outcome);
}

static bool read_picture(const block *file, array *picture, report *outcome)
{
    if (file->bytes < 8 || png_sig_cmp(file->data, 0, 8) != 0)
        return REPORT_FAILURE(outcome, "this is not a PNG file");
    block rest = *file;
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, outcome, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    png_set_read_fn(png, &rest, read_bytes);
    bool read = guarded(read_rows, png, info, picture, outcome);
    png_destroy_read_struct(&png, &info, NULL);
    return read;
}

typedef struct losses {
    bool colour;
    bool alpha;
    bool depth;
} losses;

/* Gives one pixel as `channels` samples. */
static void remix(const array *picture, size_t pixel, uint32_t channels, double samples[4],
                  losses *lost)
{
    uint32_t stored = picture->element.lanes;
    const void *data = picture->memory.data + pixel * picture->element.bytes;
    for (uint32_t channel = 0; channel < stored; channel++)
        samples[channel] = picture->style.deep ? ((const uint16_t *)data)[channel]
                                               : ((const uint8_t *)data)[channel];
    double opaque = brightest(picture->style.deep);
    double alpha = stored % 2 == 0 ? samples[stored - 1] : opaque;
    if (stored < 3) {
        samples[1] = samples[2] = samples[0];
    } else if (channels < 3 && (samples[0] != samples[1] || samples[1] != samples[2])) {
        samples[0] = rint(0.299 * samples[0] + 0.587 * samples[1] + 0.114 * samples[2]);
        lost->colour = true;
    }
    if (channels % 2 == 0)
        samples[channels - 1] = alpha;
    else if (alpha != opaque)
        lost->alpha = true;
}

static bool convert_pixels(const array *picture, uint32_t channels, array *values, report *outcome)
{
    weft_type type = values->element.type;
    bool whole = !scalar_is_float(type);
    double from_scale = brightest(picture->style.deep);
    double to_scale = full_scale(type, picture->style.deep);
    losses lost = {0};
    for (size_t pixel = 0, count = array_length(picture); pixel < count; pixel++) {
        double samples[4] = {0};
        remix(picture, pixel, channels, samples, &lost);
        for (uint32_t channel = 0; channel < channels; channel++) {
            double exact = samples[channel] * to_scale / from_scale;
            double value = whole ? rint(exact) : exact;
            unsigned char *to = array_scalar(values, pixel * channels + channel);
            lost.depth |= value != exact;
            if (type == WEFT_TYPE_UCHAR) /* The usual case, and always in range. */
                *to = (unsigned char)value;
            else if (scalar_store(type, to, number_from_real(value)) == SCALAR_UNFIT)
                return REPORT_FAILURE(outcome, "pixel %s has the sample %g, which does not fit %s",
                                      shape_print_index(&picture->shape, pixel).text, value,
                                      scalar_name(type));
        }
    }
    if (lost.colour)
        report_notice(outcome, "the colour picture was made grey (a 3- or 4-vector keeps colour, "
                               "and so does rgb:@FILE for scalars)");
    if (lost.alpha)
        report_notice(outcome, "its transparency was dropped");
    if (lost.depth)
        report_notice(outcome, "its 16-bit samples were rounded to 8 bits");
    return true;
}

static bool fit_picture(array *picture, element kind, uint32_t channels, array *values,
                        report *outcome)
{
    shape extent = picture->shape;
    if (channels != kind.lanes)
        extent.axes[extent.rank++] = channels;
    if (!array_create(values, kind, &extent, outcome))
        return false;
    values->style = (array_style){.channels = extent.rank == 3, .deep = picture->style.deep};
    if (kind.type != picture->element.type || channels != picture->element.lanes || kind.lanes == 3)
        return convert_pixels(picture, channels, values, outcome);
    array_free(values);
    values->memory = block_take(&picture->memory);
    return true;
}

static bool decode_picture(block *file, element kind, uint32_t channels, array *values,
                           report *outcome)
{
    if (channels > 4)
        return REPORT_FAILURE(outcome, "a pixel has 1 to 4 channels, so it cannot fill a %s",
                              element_name(kind).text);
    array picture = {0};
    bool decoded = format_check_numbers(kind, outcome) && read_picture(file, &picture, outcome) &&
                   fit_picture(&picture, kind, channels, values, outcome);
    array_free(&picture);
    return decoded;
}

static bool png_decode(block *file, element kind, array *values, report *outcome)
{
    return decode_picture(file, kind, kind.lanes, values, outcome);
}

bool png_decode_channels(block *file, element kind, uint32_t channels, array *values,
                         report *outcome)
{
    if (kind.lanes > 1)
        return REPORT_FAILURE(outcome, "a %s takes its channels from a plain @FILE",
                              element_name(kind).text);
    return decode_picture(file, kind, channels, values, outcome);
}

/* ---- Encoding ---- */

static size_t channel_count(const array *values)
{
    bool own_axis = values->element.lanes == 1 && values->shape.rank == 3;
    return own_axis ? values->shape.axes[2] : values->element.lanes;
}

static bool png_accepts(const array *values, report *outcome)
{
    const shape *extent = &values->shape;
    if (!format_accepts_numbers(values, outcome))
        return false;
    if ((extent->rank != 2 && (extent->rank != 3 || values->element.lanes > 1)) ||
        channel_count(values) > 4 || array_length(values) == 0)
        return REPORT_FAILURE(outcome,
                              "a picture needs the shape HEIGHTxWIDTH and 1 to 4 channels, but "
                              "this is %s of %s",
                              shape_print(extent).text, element_name(values->element).text);
    if (extent->axes[0] > PNG_USER_HEIGHT_MAX || extent->axes[1] > PNG_USER_WIDTH_MAX)
        return REPORT_FAILURE(outcome, "a picture has at most %d pixels a side",
                              PNG_USER_WIDTH_MAX);
    return true;
}

static void quantise(const array *values, array *picture, report *outcome)
{
    weft_type type = values->element.type;
    double top = brightest(picture->style.deep);
    double scale = full_scale(type, picture->style.deep);
    size_t count = array_length(picture) * picture->element.lanes;
    size_t clamped = 0;
    void *data = picture->memory.data;
    for (size_t index = 0; index < count; index++) {
        double sample = rint(scalar_load(type, array_scalar(values, index)).real * top / scale);
        if (!(sample >= 0 && sample <= top)) {
            sample = sample > top ? top : 0;
            clamped++;
        }
        if (picture->style.deep)
            ((uint16_t *)data)[index] = (uint16_t)sample;
        else
            ((uint8_t *)data)[index] = (uint8_t)sample;
    }
    if (clamped > 0)
        report_notice(outcome, "%zu of %zu samples were not within 0 to %g, and were clamped",
                      clamped, count, scale);
}

static void write_bytes(png_structp png, png_bytep from, size_t bytes)
{
    if (!encoded_append(png_get_io_ptr(png), from, bytes, png_get_error_ptr(png)))
        png_longjmp(png, 1);
}

static void flush_nothing(png_structp png)
{
    (void)png;
}

static bool write_rows(png_structp png, png_infop info, array *picture, report *outcome)
{
    static const int colour_types[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA,
                                       PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA};
    (void)outcome;
    png_set_IHDR(png, info, picture->shape.axes[1], picture->shape.axes[0],
                 picture->style.deep ? 16 : 8, colour_types[picture->element.lanes - 1],
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    /* With libpng's defaults, saving takes far longer than most kernels. */
    png_set_compression_level(png, 2);
    png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_UP);
    png_write_info(png, info);
    png_set_swap(png);
    for (size_t row = 0; row < picture->shape.axes[0]; row++)
        png_write_row(png, picture_row(picture, row));
    png_write_end(png, NULL);
    return true;
}

static bool write_picture(array *picture, encoded *file, report *outcome)
{
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, outcome, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    png_set_write_fn(png, file, write_bytes, flush_nothing);
    bool written = guarded(write_rows, png, info, picture, outcome);
    png_destroy_write_struct(&png, &info);
    return written;
}

static bool png_encode(const array *values, encoded *file, report *outcome)
{
    weft_type type = values->element.type;
    bool deep = type == WEFT_TYPE_USHORT || (values->style.deep && type != WEFT_TYPE_UCHAR);
    array picture = {.element = pixel_element(deep, channel_count(values)),
                     .shape = {2, {values->shape.axes[0], values->shape.axes[1]}},
                     .style.deep = deep,
                     .memory = values->memory};
    if (type == picture.element.type && values->element.lanes != 3)
        return write_picture(&picture, file, outcome);

    if (!block_create(&picture.memory, array_length(&picture) * picture.element.bytes, outcome))
        return false;
    quantise(values, &picture, outcome);
    bool written = write_picture(&picture, file, outcome);
    array_free(&picture);
    return written;
}

const format format_png = {".png", png_decode, png_accepts, png_encode};
