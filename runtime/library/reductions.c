/* sum, dot, min, max and argmax: passes of reduce.cl, until one value is left.
 *
 * No pass uses atomics, and how the work is divided depends only on the length and the device, so
 * the same input always gives the same bits there. */
#include "library/reductions.h"

#include <string.h>

enum {
    /* Enough for a group's own folding not to show. More would add to the rounding error. */
    ROUNDS_ON_PROCESSOR = 256,
    MAX_SPAN_ON_GPU = 16384,
    GROUPS_PER_UNIT = 8 /* To keep a GPU's unit busy. */
};

typedef struct tiling {
    uint32_t items, width, unroll, fan;
} tiling;

static tiling choose_tiling(const recipe *r, weft_type type)
{
    uint32_t bytes = (uint32_t)recipe_type_bytes(type), width = RECIPE_WIDE_BYTES / bytes;
    /* Four vectors of floats run interleaved, and the processor reads ahead in each stretch by
     * itself. Single bytes are bound by widening them, which needs the registers. */
    if (r->target->vector_bytes)
        return (tiling){recipe_group_items(r, r->target->vector_bytes), 1, bytes > 1 ? 4 : 1, 8};
    return (tiling){recipe_group_items(r, 256), width, width > 4 ? 2 : 4, 16};
}

static weft_type folding_type(weft_type type)
{
    return type == WEFT_TYPE_HALF || type == WEFT_TYPE_BFLOAT16 ? WEFT_TYPE_FLOAT
           : type == WEFT_TYPE_UCHAR                            ? WEFT_TYPE_UINT
                                                                : type;
}

static const char *neutral_value(const char *operation, weft_type type)
{
    static const char *const extremes[][2] = {
        [WEFT_TYPE_INT] = {"INT_MIN", "INT_MAX"},
        [WEFT_TYPE_UINT] = {"0", "UINT_MAX"},
        [WEFT_TYPE_LONG] = {"LONG_MIN", "LONG_MAX"},
        [WEFT_TYPE_FLOAT] = {"-INFINITY", "INFINITY"},
        [WEFT_TYPE_DOUBLE] = {"-INFINITY", "INFINITY"},
    };
    if (strcmp(operation, "SUM") == 0 || strcmp(operation, "DOT") == 0)
        return "0";
    return extremes[type][strcmp(operation, "MIN") == 0];
}

void reduction_add_pass(recipe *r, const reduction_pass *pass)
{
    tiling tiles = choose_tiling(r, pass->type);
    weft_type fold = folding_type(pass->out_type);
    const char *flags = arena_format(
        r->memory,
        "-D%s -DT=%s -DFOLD=%s -DOUT=%s -DNEUTRAL=%s -DITEMS=%u -DWIDTH=%u -DUNROLL=%u -DFAN=%u",
        pass->operation, recipe_type_name(pass->type), recipe_type_name(fold),
        recipe_type_name(pass->out_type), neutral_value(pass->operation, fold), tiles.items,
        tiles.width, tiles.unroll, tiles.fan);
    /* Even the sum of nothing is written. */
    uint64_t groups = pass->length ? divide_up(pass->length, pass->span) : 1;
    recipe_launch(r, &(recipe_kernel){"reduce.cl",
                                      "reduce",
                                      flags,
                                      recipe_groups(groups, tiles.items),
                                      {pass->x, pass->out, operand_uint(pass->length),
                                       operand_uint(pass->span), pass->more[0], pass->more[1]},
                                      .loads_once = 1 << 0 | 1 << 4});
}

static uint32_t choose_span(const recipe *r, weft_type type, uint32_t length)
{
    tiling tiles = choose_tiling(r, type);
    uint32_t span = MAX_SPAN_ON_GPU, round = tiles.items * tiles.width * tiles.unroll;
    if (r->target->vector_bytes)
        return ROUNDS_ON_PROCESSOR * round;
    while (length > MAX_SPAN_ON_GPU && span > round &&
           length / span < GROUPS_PER_UNIT * r->compute_units)
        span /= 2;
    return span;
}

/* `pass` has the first pass's operation, input and `more[0]`. */
static void reduce(recipe *r, reduction_pass pass, size_t out)
{
    bool finds_place = strcmp(pass.operation, "ARGMAX") == 0;
    recipe_require(r, out, 1, "the length of the result");
    pass.x = operand_parameter(0);
    pass.type = recipe_type(r, 0);
    pass.length = recipe_length(r, 0);
    pass.out_type = finds_place ? pass.type : recipe_type(r, out);
    for (bool is_last = false; !is_last;) {
        pass.span = choose_span(r, pass.type, pass.length);
        is_last = pass.length <= pass.span;
        uint32_t left = is_last ? 1 : (uint32_t)divide_up(pass.length, pass.span);
        pass.out = is_last && !finds_place
                       ? operand_parameter(out)
                       : recipe_temporary(r, "partial results", pass.out_type, left);
        if (finds_place)
            pass.more[1] = is_last ? operand_parameter(out)
                                   : recipe_temporary(r, "places", WEFT_TYPE_UINT, left);
        reduction_add_pass(r, &pass);
        pass = (reduction_pass){strcmp(pass.operation, "DOT") == 0 ? "SUM" : pass.operation,
                                pass.out_type,
                                pass.out_type,
                                pass.out,
                                .more = {pass.more[1]},
                                .length = left};
    }
}

static void write_sum(recipe *r)
{
    reduce(r, (reduction_pass){.operation = "SUM"}, 1);
}

static void write_dot(recipe *r)
{
    recipe_require(r, 1, recipe_length(r, 0), "the length of 'a'");
    reduce(r, (reduction_pass){"DOT", .more = {operand_parameter(1)}}, 2);
}

static void find_extreme(recipe *r, reduction_pass pass)
{
    if (recipe_length(r, 0) == 0)
        recipe_refuse(r, "'x' is empty, so there is no such element");
    reduce(r, pass, 1);
}

static void write_min(recipe *r)
{
    find_extreme(r, (reduction_pass){.operation = "MIN"});
}

static void write_max(recipe *r)
{
    find_extreme(r, (reduction_pass){.operation = "MAX"});
}

static void write_argmax(recipe *r)
{
    find_extreme(r, (reduction_pass){"ARGMAX", .more = {operand_fixed(weft_arg_buffer(NULL))}});
}

/* The second type is that of a sum. */
static const routine_typing reals[] = {ROUTINE_REAL_TYPINGS, {0}};

static const routine_typing numbers[] = {
    ROUTINE_REAL_TYPINGS,
    {"_int", {WEFT_TYPE_INT, WEFT_TYPE_LONG}},
    {"_uint", {WEFT_TYPE_UINT, WEFT_TYPE_ULONG}},
    {"_long", {WEFT_TYPE_LONG, WEFT_TYPE_LONG}},
    {"_uchar", {WEFT_TYPE_UCHAR, WEFT_TYPE_ULONG}},
    {0},
};

static const routine_parameter sum[] = {
    {.name = "x", ROUTINE_INPUT, ROUTINE_FIRST_TYPE},
    {"out", ROUTINE_OUTPUT, ROUTINE_SECOND_TYPE, .hint = "zeros:1"},
    {0},
};

static const routine_parameter dot[] = {
    {.name = "a", ROUTINE_INPUT, ROUTINE_FIRST_TYPE},
    {.name = "b", ROUTINE_INPUT, ROUTINE_FIRST_TYPE},
    {"out", ROUTINE_OUTPUT, ROUTINE_SECOND_TYPE, .hint = "zeros:1"},
    {0},
};

static const routine_parameter extreme[] = {
    {.name = "x", ROUTINE_INPUT, ROUTINE_FIRST_TYPE},
    {"out", ROUTINE_OUTPUT, ROUTINE_FIRST_TYPE, .hint = "zeros:1"},
    {0},
};

static const routine_parameter place[] = {
    {.name = "x", ROUTINE_INPUT, ROUTINE_FIRST_TYPE},
    {"out", ROUTINE_OUTPUT, WEFT_TYPE_UINT, .hint = "zeros:1"},
    {0},
};

const routine reduction_routines[] = {
    {"dot", "out = the sum of a * b", dot, reals, write_dot},
    {"sum", "out = the sum of x", sum, numbers, write_sum},
    {"min", "out = the least element of x", extreme, numbers, write_min},
    {"max", "out = the greatest element of x", extreme, numbers, write_max},
    {"argmax", "out = the index of the first greatest element of x", place, numbers, write_argmax},
    {0},
};
