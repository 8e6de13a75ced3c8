/* Checks of ranges: that each work-item runs once, and knows its place. */
#include "api/conform/ranges.h"

#include "api/conform/region.h"

#include <inttypes.h>

/* In the order of kernels/ranges.cl. */
static const char *const queries[] = {"get_global_id",  "get_global_size", "get_global_offset",
                                      "get_local_id",   "get_local_size",  "get_group_id",
                                      "get_num_groups", "get_work_dim"};
enum { GLOBAL_QUERIES = 3, QUERIES = COUNT_OF(queries), AXES = 4 };

typedef struct shape {
    uint64_t global[AXES], offset[AXES], local[AXES], items;
    uint32_t dimensions;
} shape;

/* The queries are defined for the axes past the last, too. */
static shape shape_of(const weft_range *range)
{
    shape made = {.items = 1, .dimensions = range->dimensions};
    for (uint32_t axis = 0; axis < AXES; axis++) {
        bool used = axis < range->dimensions;
        made.global[axis] = used ? range->global[axis] : 1;
        made.offset[axis] = used ? range->offset[axis] : 0;
        made.local[axis] = used && range->local[axis] ? range->local[axis] : 1;
        made.items *= made.global[axis];
    }
    return made;
}

static uint64_t answer(const shape *range, uint64_t item, size_t query, size_t axis)
{
    for (size_t inner = 0; inner < axis; inner++)
        item /= range->global[inner];
    uint64_t place = item % range->global[axis];
    uint64_t local = range->local[axis];
    const uint64_t answers[QUERIES] = {place + range->offset[axis],
                                       range->global[axis],
                                       range->offset[axis],
                                       place % local,
                                       local,
                                       place / local,
                                       range->global[axis] / local,
                                       range->dimensions};
    return answers[query];
}

static void expect_answers(check *self, weft_range range)
{
    shape expected = shape_of(&range);
    size_t query_count = range.local[0] ? QUERIES : GLOBAL_QUERIES;
    size_t count = expected.items * query_count * AXES;
    region answers = region_create(self, count * sizeof(uint64_t));
    check_run(self, check_kernel(self, "ranges", range.local[0] ? "ask_all" : "ask_global"), range,
              ARGS(region_arg(answers)));
    MUST(weft_buffer_read(answers.buffer, 0, answers.expected, answers.bytes));
    const uint64_t *actual = (const uint64_t *)answers.expected;
    for (size_t index = 0; index < count; index++) {
        size_t item = index / AXES / query_count;
        size_t query = index / AXES % query_count;
        uint64_t wanted = answer(&expected, item, query, index % AXES);
        EXPECT(actual[index] == wanted,
               "in a range of %u dimensions, work-item %zu has %s(%zu) = %" PRIu64 ", not %" PRIu64,
               range.dimensions, item, queries[query], index % AXES, actual[index], wanted);
    }
    region_verify(self, answers, "after each work-item wrote its place");
}

void ranges_expect_visits(check *self, const weft_kernel *kernel, weft_range range)
{
    shape expected = shape_of(&range);
    region visits = region_create(self, expected.items * sizeof(uint32_t));
    check_run(self, kernel, range, ARGS(region_arg(visits)));
    for (uint64_t item = 0; item < expected.items; item++)
        region_words(visits)[item] += item + 1;
    region_verify(self, visits,
                  "after a range of %" PRIu64 "x%" PRIu64 "x%" PRIu64 " counted its work-items",
                  expected.global[0], expected.global[1], expected.global[2]);
}

static void queries_in_groups(check *self)
{
    expect_answers(self, (weft_range){sizeof(weft_range), 1, {21}, {7}, {0}});
    expect_answers(self, (weft_range){sizeof(weft_range), 2, {16, 6}, {8, 2}, {5, 1000}});
    expect_answers(self, (weft_range){sizeof(weft_range), 3, {6, 10, 8}, {3, 5, 2}, {1, 2, 3}});
}

static void large_offsets(check *self)
{
    const uint64_t far = UINT64_C(1) << 32;
    expect_answers(self, (weft_range){sizeof(weft_range), 2, {16, 6}, {8, 2}, {far - 5, far << 8}});
    expect_answers(self, (weft_range){sizeof(weft_range), 1, {77}, {0}, {far / 2 - 30}});
}

/* Weft pads a range that its choice of group does not divide, and the padding must not run. */
static void padding(check *self)
{
    expect_answers(self, (weft_range){sizeof(weft_range), 3, {13, 5, 3}, {0}, {9, 8, 7}});
    const weft_kernel *kernel = check_kernel(self, "ranges", "visit");
    static const uint64_t counts[] = {1, 1009, 1024, 4099};
    for (size_t index = 0; index < COUNT_OF(counts); index++)
        ranges_expect_visits(self, kernel, weft_range_1d(counts[index]));
    ranges_expect_visits(self, kernel, weft_range_2d(263, 7));
}

static void chosen_groups(check *self)
{
    const weft_kernel *kernel = check_kernel(self, "ranges", "visit_by_group");
    ranges_expect_visits(self, kernel, weft_range_1d(1009));
    ranges_expect_visits(self, kernel, weft_range_2d(30, 35));
}

static void empty(check *self)
{
    region untouched = region_create(self, 64);
    check_run(self, check_kernel(self, "ranges", "visit"), weft_range_2d(16, 0),
              ARGS(region_arg(untouched)));
    region_verify(self, untouched, "after an empty range");
}

const suite_entry range_checks[] = {
    {"ranges/queries", queries_in_groups},
    {"ranges/large_offsets", large_offsets},
    {"ranges/padding", padding},
    {"ranges/chosen_groups", chosen_groups},
    {"ranges/empty", empty},
    {"", NULL},
};
