/* sum, dot, min, max and argmax. */
#include "tests/library/typings.h"

#include <math.h>

/* Around a group, a round and a span. The longest takes two passes. */
static const size_t lengths[] = {1, 2, 63, 257, 4097, 16384, 16385, 40009, 65537};

static void check_sum(rig *r, const weft_kernel *routine, size_t length)
{
    bool is_dot = routine->parameter_count == 3;
    weft_type type = type_of(routine, 0), out_type = type_of(routine, 1 + is_dot);
    array *a = array_varied(r, type, length), *b = array_varied(r, type, is_dot ? length : 0);
    array *out = array_unset(r, out_type, 1);
    weft_arg args[] = {array_arg(a), array_arg(is_dot ? b : out), array_arg(out)};
    MUST(rig_call(r, routine->name, args, routine->parameter_count));
    long double sum = 0, magnitude = 0;
    for (size_t i = 0; i < length; i++) {
        long double term = (long double)a->values[i] * (is_dot ? b->values[i] : 1);
        sum += term;
        magnitude += fabsl(term);
    }
    /* Far tighter than the worst case, so that one element too few would show. */
    expect_values(out, &(double){(double)sum}, (double)magnitude * epsilon_of(out_type),
                  "%s of %zu", routine->name, length);
}

TEST_EVERYWHERE(reductions, sum_and_dot)
{
    for (size_t i = 0; i <= COUNT_OF(lengths); i++) {
        FOR_EACH_TYPING (routine, r, "sum")
            check_sum(r, routine, i ? lengths[i - 1] : 0);
        FOR_EACH_TYPING (routine, r, "dot")
            check_sum(r, routine, i ? lengths[i - 1] : 0);
    }
}

/* The first greatest, where a NaN is greater than all. */
static size_t find_greatest(const array *x, double sign)
{
    size_t best = 0;
    for (size_t i = 1; i < x->length && !isnan(x->values[best]); i++)
        best = sign * x->values[i] <= sign * x->values[best] ? best : i;
    return best;
}

static void check_extreme(rig *r, const weft_kernel *routine, const array *x)
{
    array *out = array_unset(r, type_of(routine, 1), 1);
    /* It must not be a NaN already. */
    MUST(weft_queue_fill(r->queue, out->buffer, 0, weft_buffer_size(out->buffer), "x", 1, NULL));
    RUN_ROUTINE(r, routine->name, array_arg(x), array_arg(out));
    size_t best = find_greatest(x, strncmp(routine->name, "min", 3) == 0 ? -1 : 1);
    double expected = routine->name[0] == 'a' ? (double)best : x->values[best];
    expect_values(out, &expected, 0, "%s of %zu", routine->name, x->length);
}

static const char *const extremes[] = {"min", "max", "argmax"};

TEST_WIDELY(reductions, extremes)
{
    for (size_t i = 0; i < COUNT_OF(extremes); i++) {
        FOR_EACH_TYPING (routine, r, extremes[i]) {
            for (size_t j = 0; j < COUNT_OF(lengths); j++)
                check_extreme(r, routine, array_varied(r, type_of(routine, 0), lengths[j]));
        }
    }
}

/* An array of `rest`, with `special` at two places. */
static array *with_two(rig *r, double rest, double special, size_t first, size_t second)
{
    static double values[20011];
    for (size_t i = 0; i < COUNT_OF(values); i++)
        values[i] = i == first || i == second ? special : rest;
    return array_of(r, WEFT_TYPE_FLOAT, values, COUNT_OF(values));
}

TEST_WIDELY(reductions, nans_win_and_ties_go_to_the_first)
{
    const array *cases[] = {
        with_two(r, 1, NAN, 700, 20010),         with_two(r, INFINITY, NAN, 20009, 20010),
        with_two(r, -1, 5, 1025, 16384),         with_two(r, -1, 5, 66, 129),
        with_two(r, -INFINITY, -INFINITY, 0, 0), with_two(r, INFINITY, INFINITY, 0, 0),
        with_two(r, -1, 5, 4096, 4992), /* On cpu, one work-item meets the second first. */
    };
    for (size_t i = 0; i < COUNT_OF(extremes); i++)
        for (size_t j = 0; j < COUNT_OF(cases); j++)
            check_extreme(r, rig_find(r, extremes[i]), cases[j]);
}

TEST_ON(reference, reductions, nothing_has_no_extreme)
{
    array *x = array_unset(r, WEFT_TYPE_FLOAT, 0), *out = array_unset(r, WEFT_TYPE_FLOAT, 1);
    for (size_t i = 0; i < COUNT_OF(extremes); i++)
        expect_refusal(TRY_ROUTINE(r, extremes[i], array_arg(x), array_arg(out)), "'x' is empty");
}

TEST_ON(cpu, reductions, a_long_sum_keeps_its_accuracy)
{
    /* A plain loop in float is out by a seventh at this length. */
    enum { VERY_LONG = (1 << 24) + 1 };
    weft_buffer *x = NULL;
    const float tenth = 0.1F;
    MUST(weft_buffer_create(r->context, VERY_LONG * sizeof tenth, &x));
    MUST(weft_queue_fill(r->queue, x, 0, VERY_LONG * sizeof tenth, &tenth, sizeof tenth, NULL));
    array *out = array_unset(r, WEFT_TYPE_FLOAT, 1);
    RUN_ROUTINE(r, "sum", weft_arg_buffer(x), array_arg(out));
    double sum = VERY_LONG * (double)tenth;
    expect_values(out, &sum, 128 * epsilon_of(WEFT_TYPE_FLOAT) * sum, "sum");
}

TEST_WIDELY(reductions, where_the_data_lies_changes_no_bit)
{
    enum { LENGTH = 70001 };
    array *x = array_varied(r, WEFT_TYPE_FLOAT, LENGTH);
    array *room = array_unset(r, WEFT_TYPE_FLOAT, LENGTH + 1);
    array *first = array_unset(r, WEFT_TYPE_FLOAT, 1), *second = array_unset(r, WEFT_TYPE_FLOAT, 1);
    weft_buffer *shifted = NULL;
    MUST(weft_buffer_slice(room->buffer, sizeof(float), LENGTH * sizeof(float), &shifted));
    MUST(weft_queue_copy(r->queue, shifted, 0, x->buffer, 0, LENGTH * sizeof(float), NULL));
    RUN_ROUTINE(r, "sum", array_arg(x), array_arg(first));
    RUN_ROUTINE(r, "sum", weft_arg_buffer(shifted), array_arg(second));
    expect_values(second, array_read(first), 0, "sum");
}
