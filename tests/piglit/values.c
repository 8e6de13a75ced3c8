/* An argument is written as
 *
 *     INDEX TYPE NUMBER...
 *     INDEX buffer TYPE[LENGTH] (NULL | [repeat] NUMBER...) [tolerance NUMBER [ulp]]
 */
#include "tests/piglit/values.h"

#include "api/formats/scalar.h"
#include "platform/files.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Where piglit expects a NaN or an infinity and C99, which OpenCL C follows, gives something else.
 * Each is the elements of one file at which one input has one value. */
static const struct {
    const char *file;
    size_t input;
    double value;
} mistakes[] = {
    {"builtin-float-copysign-*", 1, -4},   /* copysign(-4, NaN) is 4 or -4. */
    {"builtin-float-fmod-*", 2, INFINITY}, /* fmod(3, inf) is 3. */
    {"builtin-float-pow-*", 2, -INFINITY}, /* pow(2147483647, -inf) is 0. */
    {"builtin-float-lgamma-*", 1, 0},      /* lgamma(0) is inf. */
    {"builtin-float-lgamma_r-*", 2, 0},    /* The same. */
    {"builtin-float-tgamma-*", 1, 0},      /* tgamma(0) is inf. */
    {"fdiv-modifiers-f64.cl", 1, 0},       /* 4 / 0 is inf. */
};

static size_t offset_of(const values *v, size_t element)
{
    return (v->lanes == 3 ? element / 3 * 4 + element % 3 : element) * scalar_bytes(v->type);
}

static number element_of(const values *v, size_t element)
{
    return scalar_load(v->type, v->data + offset_of(v, element));
}

static bool read_type(const char *word, values *v)
{
    size_t letters = strcspn(word, "0123456789[");
    for (weft_type type = WEFT_TYPE_CHAR; type <= WEFT_TYPE_DOUBLE; type++)
        if (strlen(scalar_name(type)) == letters && !strncmp(word, scalar_name(type), letters))
            v->type = type;
    char *end;
    v->lanes = strtoul(word + letters, &end, 10);
    v->lanes += !v->lanes;
    v->count = v->lanes * (*end == '[' ? strtoul(end + 1, NULL, 10) : 1);
    if (v->type == WEFT_TYPE_BYTES)
        return false;
    v->bytes = offset_of(v, v->count);
    return true;
}

static bool read_number(weft_type type, void *to, const char *word)
{
    if (scalar_is_float(type))
        return scalar_parse(type, to, word) != SCALAR_MALFORMED;
    /* Integers wrap: the files write 0xffffffff for an int and -1 for a uint. */
    char *end;
    uint64_t bits = strtoull(word, &end, 0);
    memcpy(to, &bits, scalar_bytes(type));
    return !*end;
}

/* Takes the tolerance off the end of the words. */
static void read_tolerance(word_list *words, values *v)
{
    v->is_tolerance_in_ulp = !strcmp(words->items[words->count - 1], "ulp");
    words->count -= v->is_tolerance_in_ulp;
    if (!strcmp(words->items[words->count - 2], "tolerance")) {
        v->tolerance = strtod(words->items[words->count - 1], NULL);
        words->count -= 2;
    }
}

static bool read_argument(arena *memory, const char *line, values *v)
{
    word_list words = split_words(memory, line);
    if (words.count < 3)
        return false;
    read_tolerance(&words, v);
    v->index = strtoul(words.items[0], NULL, 10);
    v->is_buffer = !strcmp(words.items[1], "buffer");
    size_t first = 2 + v->is_buffer;
    if (first >= words.count || !read_type(words.items[first - 1], v))
        return false;
    if (!strcmp(words.items[first], "NULL"))
        return v->is_buffer && !v->is_output;

    bool repeats = !strcmp(words.items[first], "repeat");
    first += repeats;
    size_t given = words.count - first;
    if (!given || (!repeats && given != v->count))
        return false;
    v->data = arena_allocate(memory, v->bytes, 1);
    for (size_t i = 0; i < v->count; i++) {
        unsigned char *to = v->data + offset_of(v, i);
        if (i >= given)
            memcpy(to, v->data + offset_of(v, i - given), scalar_bytes(v->type));
        else if (!read_number(v->type, to, words.items[first + i]))
            return false;
    }
    return true;
}

values_list read_arguments(arena *memory, const test_case *test)
{
    values_list arguments = {0};
    for (size_t i = 0; i < test->arguments.count; i++) {
        const argument_line *line = &test->arguments.items[i];
        values v = {.is_output = line->is_output};
        if (!read_argument(memory, line->text, &v))
            arena_fail(memory, WEFT_ERROR_ARGUMENT, "cannot read the argument \"%s\"", line->text);
        LIST_PUSH(memory, &arguments, v);
    }
    return arguments;
}

/* The distance between the values of a floating type that lie at and just beyond `value`. */
static double ulp_at(weft_type type, double value)
{
    static const struct {
        int digits, least_exponent;
    } formats[] = {
        [WEFT_TYPE_HALF] = {11, -13},
        [WEFT_TYPE_FLOAT] = {FLT_MANT_DIG, FLT_MIN_EXP},
        [WEFT_TYPE_DOUBLE] = {DBL_MANT_DIG, DBL_MIN_EXP},
    };
    return ldexp(1,
                 (int)fmax(logb(value) + 1, formats[type].least_exponent) - formats[type].digits);
}

static bool is_close(const values *v, number result, number expected)
{
    if (!scalar_is_float(v->type) && v->tolerance == 0)
        return result.negative == expected.negative && result.magnitude == expected.magnitude;
    if (!isfinite(expected.real))
        return isnan(expected.real) ? isnan(result.real) : result.real == expected.real;
    double unit = v->is_tolerance_in_ulp ? ulp_at(v->type, expected.real) : 1;
    return fabs(result.real - expected.real) <= v->tolerance * unit;
}

static bool is_mistake(const test_case *test, const values_list *arguments, const values *expected,
                       size_t element)
{
    if (isfinite(element_of(expected, element).real))
        return false;
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        if (!platform_matches(mistakes[i].file, test->file->name))
            continue;
        for (size_t j = 0; j < arguments->count; j++) {
            const values *input = &arguments->items[j];
            if (input->index == mistakes[i].input && element < input->count)
                return element_of(input, element).real == mistakes[i].value;
        }
    }
    return false;
}

const char *judge_output(arena *memory, const test_case *test, const values_list *arguments,
                         const values *expected, const unsigned char *result, size_t *unjudged)
{
    size_t wrong = 0, first = 0;
    for (size_t i = 0; i < expected->count; i++) {
        number value = scalar_load(expected->type, result + offset_of(expected, i));
        if (is_mistake(test, arguments, expected, i))
            ++*unjudged;
        else if (!is_close(expected, value, element_of(expected, i)) && !wrong++)
            first = i;
    }
    if (!wrong)
        return NULL;
    size_t offset = offset_of(expected, first);
    return arena_format(memory, "argument %zu, element %zu is %s, not %s within %g%s (%zu of %zu)",
                        expected->index, first, scalar_print(expected->type, result + offset).text,
                        scalar_print(expected->type, expected->data + offset).text,
                        expected->tolerance, expected->is_tolerance_in_ulp ? " ulp" : "", wrong,
                        expected->count);
}
