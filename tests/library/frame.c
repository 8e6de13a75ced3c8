/* What all routines share: their descriptions, their arguments, and their launches. */
#include "tests/library/typings.h"

#include <stdlib.h>
#include <string.h>

enum { LONG = 70001 }; /* A sum of this many takes two launches. */

static array *floats(rig *r, size_t length, double value)
{
    return array_random(r, WEFT_TYPE_FLOAT, length, value, value);
}

static weft_launch *prepare(const rig *r, const char *routine, const weft_arg *args, size_t count)
{
    weft_launch *launch = NULL;
    MUST(weft_launch_create(r->queue, rig_find(r, routine), NULL, args, count, &launch));
    return launch;
}

static const weft_parameter *find_parameter(const weft_kernel *routine, const char *name,
                                            size_t length)
{
    for (size_t i = 0; i < routine->parameter_count; i++)
        if (strlen(routine->parameters[i]->name) == length &&
            strncmp(routine->parameters[i]->name, name, length) == 0)
            return routine->parameters[i];
    return NULL;
}

/* Moves past one size of a hint, and says whether it is well formed. */
static bool skip_size(const weft_kernel *routine, const char **text)
{
    static const char *const properties[] = {".length", ".width", ".height", ".depth", ".channels"};
    size_t digits = strspn(*text, "0123456789");
    bool is_bracketed = **text == '(';
    *text += digits + is_bracketed;
    if (digits)
        return true;
    size_t length = strcspn(*text, ".?)");
    const weft_parameter *named = find_parameter(routine, *text, length);
    *text += length;
    if (!named || named->kind != (is_bracketed ? WEFT_ARG_VALUE : WEFT_ARG_BUFFER))
        return false;
    for (size_t i = 0; i < COUNT_OF(properties) && !is_bracketed; i++) {
        if (strncmp(*text, properties[i], strlen(properties[i])) == 0) {
            *text += strlen(properties[i]);
            return true;
        }
    }
    for (const char *mark = **text == '?' ? "?:" : ""; *mark; mark++)
        if (*(*text)++ != *mark || !skip_size(routine, text))
            return false;
    return is_bracketed && *(*text)++ == ')';
}

static bool has_sound_hint(const weft_kernel *routine, const weft_parameter *parameter)
{
    const char *text = parameter->hint;
    if (!*text)
        return true;
    if (parameter->kind == WEFT_ARG_VALUE)
        return skip_size(routine, &text) && !*text;
    if (strncmp(text, "like:", 5) == 0)
        return find_parameter(routine, text + 5, strlen(text + 5));
    if (strncmp(text, "zeros:", 6) != 0)
        return false;
    for (text += 6; skip_size(routine, &text); text++)
        if (*text != 'x')
            return !*text;
    return false;
}

TEST_ON(reference, frame, every_routine_is_described_and_translates)
{
    const weft_kernel *const *routines = NULL;
    size_t count = 0;
    MUST(weft_program_kernels(r->library, &routines, &count));
    cr_assert_gt(count, 50);
    for (size_t i = 0; i < count; i++) {
        const weft_kernel *each = routines[i];
        cr_assert(each->is_routine && *each->summary && rig_find(r, each->name) == each, "%s",
                  each->name);
        for (size_t j = 0; j < each->parameter_count; j++) {
            const weft_parameter *parameter = each->parameters[j];
            cr_assert(has_sound_hint(each, parameter), "%s: %s", each->name, parameter->hint);
            cr_assert(parameter->default_arg || !j || !each->parameters[j - 1]->default_arg,
                      "%s: '%s' follows an optional parameter", each->name, parameter->name);
        }
        if (i && strcmp(each->summary, routines[i - 1]->summary) == 0)
            continue;
        char *text = NULL;
        MUST(weft_kernel_emit(each, "cuda", NULL, &text));
        cr_assert(strstr(text, "// Launch 1 of") && strstr(text, "__global__"), "%s", each->name);
        weft_text_destroy(text);
    }
}

TEST_ON(reference, frame, wrong_arguments_are_named)
{
    weft_arg four = array_arg(floats(r, 4, 1)), other = array_arg(floats(r, 4, 1));
    weft_arg odd = array_arg(array_unset(r, WEFT_TYPE_UCHAR, 7)), two = weft_arg_int(2);
    expect_refusal(TRY_ROUTINE(r, "add", four, four), "takes 3 arguments (a, b, out), but was");
    expect_refusal(TRY_ROUTINE(r, "transpose", four, other, two), "the last 1 optional");
    expect_refusal(TRY_ROUTINE(r, "add", four, array_arg(floats(r, 5, 1)), other),
                   "add: 'b' has 5 elements, but the length of 'a' is 4");
    expect_refusal(TRY_ROUTINE(r, "add", odd, odd, odd), "not a whole number of 4-byte elements");
    expect_refusal(TRY_ROUTINE(r, "sum", four, weft_arg_buffer(NULL)), "cannot be null");
    expect_refusal(TRY_ROUTINE(r, "sum", four, two), "expected a buffer");
    expect_refusal(TRY_ROUTINE(r, "scale", four, other, two), "'alpha' (float): expected float");
    expect_refusal(TRY_ROUTINE(r, "transpose", four, other, weft_arg_float(2), two),
                   "'rows' (uint): expected an integer");
    expect_refusal(TRY_ROUTINE(r, "transpose", four, other, weft_arg_long(-2), weft_arg_int(-2)),
                   "must not be negative");
    expect_refusal(
        TRY_ROUTINE(r, "transpose", four, other, weft_arg_ulong((UINT64_C(1) << 32) + 2), two),
        "expected at most 2147483647");
    expect_refusal(TRY_ROUTINE(r, "prefix_sum", four, other, two), "0 is no, 1 is yes");

    /* The product is 2^64, which must not pass for the length of an empty buffer. */
    weft_arg none = array_arg(floats(r, 0, 0)), large = weft_arg_uint(1 << 30);
    expect_refusal(TRY_ROUTINE(r, "transpose", none, none, large, large, weft_arg_uint(16)),
                   "batches * rows * columns is more than");

    weft_range range = weft_range_1d(4);
    expect_refusal(weft_queue_launch(r->queue, rig_find(r, "add"), &range,
                                     (weft_arg[]){four, four, other}, 3, NULL),
                   "chooses its own range");
}

TEST_ON(reference, frame, overlap_is_refused_unless_it_is_in_place)
{
    array *whole = floats(r, 8, 1);
    weft_buffer *low = NULL, *high = NULL, *one = NULL;
    MUST(weft_buffer_slice(whole->buffer, 0, 16, &low));
    MUST(weft_buffer_slice(whole->buffer, 4, 16, &high));
    MUST(weft_buffer_slice(whole->buffer, 12, 4, &one));
    weft_arg a = weft_arg_buffer(low), b = weft_arg_buffer(high), two = weft_arg_int(2);
    expect_refusal(TRY_ROUTINE(r, "add", a, b, b),
                   "'out' overlaps 'a': they must be the very same");
    expect_refusal(TRY_ROUTINE(r, "transpose", a, a, two, two), "needs memory of its own");
    expect_refusal(TRY_ROUTINE(r, "sum", a, weft_arg_buffer(one)), "needs memory of its own");
    RUN_ROUTINE(r, "dot", a, b, array_arg(floats(r, 1, 0)));
}

TEST_WIDELY(frame, submitted_launches_keep_their_own_arguments)
{
    enum { COUNT = 6 };
    array *outs[COUNT];
    double sums[COUNT];
    weft_launch *launch = prepare(
        r, "sum", (weft_arg[]){array_arg(floats(r, LONG, 0)), array_arg(floats(r, 1, 0))}, 2);
    for (size_t i = 0; i < COUNT; i++) {
        /* Every other one needs a new recipe, while the old one's temporaries are still in use. */
        size_t length = LONG + i / 2;
        sums[i] = (double)(length * (i + 1));
        outs[i] = floats(r, 1, -1);
        MUST(weft_launch_set_arg(launch, 0, array_arg(floats(r, length, (double)i + 1))));
        MUST(weft_launch_set_arg(launch, 1, array_arg(outs[i])));
        MUST(weft_launch_submit(launch, NULL));
    }
    weft_launch_destroy(launch);
    weft_program_destroy(r->library);
    for (size_t i = 0; i < COUNT; i++)
        expect_values(outs[i], &sums[i], 0, "launch %zu", i);
}

TEST_ON(reference, frame, arguments_are_checked_together_when_the_launch_is_used)
{
    array *first = floats(r, 4, 1), *second = floats(r, 4, 0), *longer = floats(r, 5, 2);
    weft_launch *launch = prepare(
        r, "scale", (weft_arg[]){array_arg(first), array_arg(second), weft_arg_float(3)}, 3);
    MUST(weft_launch_set_arg(launch, 0, array_arg(longer)));
    expect_refusal(weft_launch_run(launch), "'out' has 4 elements");
    expect_refusal(weft_launch_submit(launch, NULL), "'out' has 4 elements");
    MUST(weft_launch_set_arg(launch, 1, array_arg(longer)));
    MUST(weft_launch_run(launch));
    MUST(weft_launch_set_arg(launch, 2, weft_arg_float(-1)));
    expect_refusal(weft_launch_set_arg(launch, 2, weft_arg_double(7)), "expected float");
    expect_refusal(weft_launch_set_arg(launch, 3, weft_arg_float(7)), "none has the index 3");
    MUST(weft_launch_run(launch));
    expect_values(longer, (double[]){-6, -6, -6, -6, -6}, 0, "scale");
}

TEST_ON(reference, frame, a_number_that_the_recipe_looked_at_can_change)
{
    array *a = floats(r, 1, 3), *c = floats(r, 1, 100);
    weft_arg one = weft_arg_int(1);
    weft_launch *launch = prepare(
        r, "gemm", (weft_arg[]){array_arg(a), array_arg(a), array_arg(c), one, one, one}, 6);
    MUST(weft_launch_run(launch));
    MUST(weft_launch_set_arg(launch, 7, weft_arg_float(2)));
    MUST(weft_launch_run(launch));
    expect_values(c, &(double){27}, 0, "gemm");
}

TEST_ON_EACH_DEVICE(frame, several_launches_are_one_command)
{
    array *x = floats(r, LONG, 1), *out = floats(r, 1, 0);
    weft_launch *launch = prepare(r, "sum", (weft_arg[]){array_arg(x), array_arg(out)}, 2);
    const weft_launch_info *info = NULL;
    MUST(weft_launch_describe(launch, &info));
    cr_assert_eq(info->launches, 2);
    cr_assert_str_empty(info->vendor_library);
    cr_assert(strstr(info->explanation, "Launch 2: reduce"), "%s", info->explanation);

    /* Only the last step writes `out`, but none is queued. */
    void *memory = NULL;
    MUST(weft_buffer_map(out->buffer, WEFT_ACCESS_READ, &memory));
    cr_assert_eq(weft_launch_submit(launch, NULL), WEFT_ERROR_STATE);
    MUST(weft_buffer_unmap(out->buffer));

    weft_event *event = NULL;
    const weft_event_info *outcome = NULL;
    MUST(weft_launch_submit(launch, &event));
    MUST(weft_event_wait(event, &outcome));
    cr_assert_eq(outcome->device, info->device);
    expect_values(out, &(double){LONG}, 0, "sum");

    char *text = NULL;
    MUST(weft_queue_emit(r->queue, rig_find(r, "sum"), NULL,
                         (weft_arg[]){array_arg(x), array_arg(out)}, 2, &text));
    cr_assert(strstr(text, "// Launch 2 of 2"));
    weft_text_destroy(text);
}

TEST_ON(reference, frame, a_call_with_nothing_to_do_still_has_an_event)
{
    weft_arg none = array_arg(floats(r, 0, 0));
    weft_event *event = NULL;
    MUST(weft_queue_launch(r->queue, rig_find(r, "add"), NULL, (weft_arg[]){none, none, none}, 3,
                           &event));
    MUST(weft_event_wait(event, NULL));
}

/* Tiles must fit a small device, and ranges survive being split. */
Test(frame, a_small_device)
{
    setenv("WEFT_LIMITS", "group_items=8,local_bytes=1024,groups=2", 1);
    rig r = rig_open("reference");
    array *x = floats(&r, 20000, 1), *y = floats(&r, 20000, 0), *sum = floats(&r, 1, 0);
    array *counts = array_unset(&r, WEFT_TYPE_UINT, 2);
    RUN_ROUTINE(&r, "prefix_sum", array_arg(x), array_arg(x));
    RUN_ROUTINE(&r, "transpose", array_arg(x), array_arg(y), weft_arg_int(100), weft_arg_int(200));
    RUN_ROUTINE(&r, "max", array_arg(y), array_arg(sum));
    RUN_ROUTINE(&r, "histogram", array_arg(y), array_arg(counts), weft_arg_float(0),
                weft_arg_float(30000), weft_arg_int(2));
    cr_assert_eq(array_read(y)[1], 201);
    expect_values(sum, &(double){20000}, 0, "max");
    expect_values(counts, (double[]){14999, 5001}, 0, "histogram");
    rig_close(&r);
}
