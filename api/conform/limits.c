/* Checks that what a device promises works in full, and that a little more is refused. */
#include "api/conform/ranges.h"
#include "api/conform/region.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static weft_range two_groups(uint32_t x, uint32_t y, uint32_t z)
{
    return (weft_range){sizeof(weft_range), 3, {2 * (uint64_t)x, y, z}, {x, y, z}, {0}};
}

static uint32_t at_most(uint32_t value, uint32_t limit)
{
    return value < limit ? value : limit;
}

static void expect_unsupported(check *self, const weft_kernel *kernel, weft_range range,
                               arg_list args, const char *what)
{
    weft_launch *launch;
    check_refused(self, check_try_prepare(self, kernel, range, args, &launch),
                  WEFT_ERROR_UNSUPPORTED, what);
}

/* As long as it may be along `axis`, with the rest of the work-items on the next axis. */
static void run_largest_group(check *self, const weft_kernel *kernel, int axis)
{
    const weft_device *device = self->device;
    uint32_t size[3] = {1, 1, 1};
    int next = (axis + 1) % 3;
    size[axis] = at_most(device->max_group_size[axis], device->max_group_items);
    size[next] = at_most(device->max_group_size[next], device->max_group_items / size[axis]);
    size_t items = (size_t)size[0] * size[1] * size[2];
    region words = region_create(self, 2 * items * sizeof(uint32_t));
    region before = region_from(self, words.expected, words.bytes);
    check_run(self, kernel, two_groups(size[0], size[1], size[2]), ARGS(region_arg(words)));
    for (size_t index = 0; index < 2 * items; index++)
        region_words(words)[index] =
            region_words(before)[index / items * items * 2 + items - 1 - index];
    region_verify(self, words, "after groups of %ux%ux%u each reversed their words", size[0],
                  size[1], size[2]);

    size[next] = 1;
    size[axis]++;
    expect_unsupported(self, kernel, two_groups(size[0], size[1], size[2]), ARGS(region_arg(words)),
                       "a group that is one work-item too long");
}

static void largest_group(check *self)
{
    const weft_kernel *kernel = check_kernel(self, "limits", "reverse_group");
    for (int axis = 0; axis < 3; axis++)
        run_largest_group(self, kernel, axis);
    uint32_t width = at_most(self->device->max_group_size[0], self->device->max_group_items);
    expect_unsupported(self, kernel,
                       two_groups(width, self->device->max_group_items / width + 1, 1),
                       ARGS(weft_arg_buffer(NULL)), "a group with too many work-items");
    check_note(self, "%u work-items", self->device->max_group_items);
}

static void all_local_memory(check *self)
{
    enum { ITEMS = 64, GROUPS = 2 };
    const weft_kernel *kernel = check_kernel(self, "limits", "use_local_memory");
    uint64_t bytes = self->device->local_memory_bytes;
    uint32_t count = bytes / sizeof(uint32_t);
    uint32_t items = at_most(ITEMS, self->device->max_group_items);
    region sums = region_create(self, GROUPS * items * sizeof(uint32_t));
    weft_range range = range_in_groups(GROUPS, items);
    check_run(self, kernel, range,
              ARGS(region_arg(sums), weft_arg_local(bytes), weft_arg_uint(count)));
    for (uint32_t group = 0; group < GROUPS; group++)
        for (uint32_t index = 0; index < count; index++)
            region_words(sums)[group * items + index % items] +=
                (count - 1 - index + group) * 0x9e3779b1 ^ index;
    region_verify(self, sums, "after groups summed %" PRIu64 " bytes of local memory", bytes);
    expect_unsupported(self, kernel, range,
                       ARGS(region_arg(sums), weft_arg_local(bytes + 1), weft_arg_uint(count)),
                       "one byte too many of local memory");
    check_note(self, "%" PRIu64 " bytes", bytes);
}

/* 65,535 is the most that Vulkan promises on any axis, and that CUDA takes on y and z. */
static void many_groups(check *self)
{
    const weft_kernel *kernel = check_kernel(self, "ranges", "visit_by_group");
    for (int axis = 0; axis < 3; axis++) {
        weft_range range = {sizeof range, 3, {2, 1, 1}, {2, 1, 1}, {0}};
        range.global[axis] *= 65535 + 7;
        ranges_expect_visits(self, kernel, range);
    }
}

/* Tries a launch of some size, and says whether it was accepted. One that is accepted must work. */
typedef bool size_trial(check *self, size_t size);

/* The API does not state these limits. A refusal is quick and a compilation is not, so this comes
 * down on them from above: in long steps, then from the last refusal in short ones. */
static size_t find_largest(check *self, size_trial *accepts, size_t most)
{
    size_t refused = most + 1;
    size_t size = most;
    for (; size > 0 && !accepts(self, size); size -= size / 8 + 1)
        refused = size;
    while (--refused > size && !accepts(self, refused))
        continue;
    EXPECT(refused > 0, "not even the smallest is accepted: %s", weft_error_message());
    return refused;
}

static bool run_if_accepted(check *self, const weft_kernel *kernel, weft_range range, arg_list args)
{
    weft_launch *launch;
    weft_status status = check_try_prepare(self, kernel, range, args, &launch);
    /* The runtime's own refusal states the limit. The plugin's means that it overstated it. */
    if (status == WEFT_ERROR_UNSUPPORTED && strstr(weft_error_message(), " allows "))
        return false;
    EXPECT(status == WEFT_OK, "%s", weft_error_message());
    MUST(weft_launch_run(launch));
    return true;
}

static const char *list_flag(check *self, size_t count)
{
    char *flag = check_allocate(self, 32 + 16 * count);
    char *end = flag + sprintf(flag, "-DBUFFERS(EACH)=");
    for (size_t index = 1; index < count; index++)
        end += sprintf(end, "EACH(%zu)", index);
    return flag;
}

static bool accepts_buffers(check *self, size_t count)
{
    weft_program *program = check_program(self, "limits", list_flag(self, count), NULL);
    region words = region_create(self, count * sizeof(uint32_t));
    weft_arg *args = check_allocate(self, count * sizeof *args);
    for (size_t index = 0; index < count; index++) {
        args[index] = region_arg(region_slice(self, words, 4 * index, 4));
        region_words(words)[index] += index + 1;
    }
    bool accepted = run_if_accepted(self, check_find_kernel(self, program, "take_buffers"),
                                    weft_range_1d(1), (arg_list){args, count});
    if (accepted)
        region_verify(self, words, "after a kernel was given each word as a buffer");
    weft_program_destroy(program);
    return accepted;
}

static void most_buffers(check *self)
{
    enum { MOST = 512 };
    size_t count = find_largest(self, accepts_buffers, MOST);
    check_note(self, "%s%zu buffers", count == MOST ? "at least " : "", count);
}

static bool accepts_value(check *self, size_t pairs)
{
    char flag[32];
    snprintf(flag, sizeof flag, "-DVALUE_WORDS=%zu", 2 * pairs);
    weft_program *program = check_program(self, "limits", flag, NULL);
    region copy = region_create(self, 8 * pairs);
    memcpy(copy.expected, check_random_bytes(self, copy.bytes), copy.bytes);
    bool accepted = run_if_accepted(
        self, check_find_kernel(self, program, "take_value"), weft_range_1d(1),
        ARGS(region_arg(copy), weft_arg_value(WEFT_TYPE_BYTES, copy.expected, copy.bytes)));
    if (accepted)
        region_verify(self, copy, "after a kernel copied a struct that it was given by value");
    weft_program_destroy(program);
    return accepted;
}

static void largest_value(check *self)
{
    enum { MOST = 512 };
    size_t pairs = find_largest(self, accepts_value, MOST);
    check_note(self, "%s%zu bytes", pairs == MOST ? "at least " : "", 8 * pairs);
}

/* The buffer is never touched, so it takes no memory. */
static void oversized_buffer(check *self)
{
    weft_buffer *buffer;
    if (weft_buffer_create(self->context, self->device->max_buffer_bytes + 1, &buffer) != WEFT_OK)
        check_not_applicable(self, "the host cannot hold a buffer larger than the device can");
    expect_unsupported(self, check_kernel(self, "ranges", "visit"), weft_range_1d(1),
                       ARGS(weft_arg_buffer(buffer)), "a buffer that is one byte too large");
}

static void long_loop(check *self)
{
    enum { ITEMS = 4, ROUNDS = 100000 };
    region counts = region_from(self, (uint32_t[2 * ITEMS]){0}, 2 * ITEMS * sizeof(uint32_t));
    check_run(self, check_kernel(self, "limits", "count_rounds"), weft_range_1d(ITEMS),
              ARGS(region_arg(counts), weft_arg_uint(ROUNDS)));
    uint32_t rounds;
    MUST(weft_buffer_read(counts.buffer, 0, &rounds, sizeof rounds));
    if (rounds < ROUNDS && strstr(self->device->warning, "loop"))
        check_not_applicable(self, "a loop ended after %u rounds, as the device warns: %s", rounds,
                             self->device->warning);
    EXPECT(rounds == ROUNDS,
           "a loop of %d rounds ended after %u, and the device has no warning "
           "about loops",
           ROUNDS, rounds);
    for (uint32_t item = 0; item < ITEMS; item++) {
        uint32_t *own = region_words(counts) + 2 * item;
        for (own[1] = item; own[0] < ROUNDS + item; own[0]++)
            own[1] = own[1] * own[1] + own[0];
    }
    region_verify(self, counts, "after loops of %d rounds", ROUNDS);
}

const suite_entry limit_checks[] = {
    {"limits/largest_group", largest_group}, {"limits/local_memory", all_local_memory},
    {"limits/many_groups", many_groups},     {"limits/most_buffers", most_buffers},
    {"limits/largest_value", largest_value}, {"limits/oversized_buffer", oversized_buffer},
    {"limits/long_loop", long_loop},         {"", NULL},
};
