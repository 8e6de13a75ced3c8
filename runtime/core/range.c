/* Divides a range into work-groups.
 *
 * A kernel that looks at its group must get groups that divide the range exactly. Any other kernel
 * cannot tell how it is grouped, so it gets what suits the device. */
#include "core/range.h"

#include <inttypes.h>
#include <string.h>

static uint64_t smaller(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* Fills in the dimensions that are not used. `local` stays all zeros if none is given. */
static weft_status read_range(const weft_range *given, compiler_constants *constants,
                              uint32_t local[3])
{
    weft_range range;
    TRY(sized_read(&range, sizeof range, given, "weft_range"));
    if (range.dimensions < 1 || range.dimensions > 3)
        return FAIL(WEFT_ERROR_ARGUMENT, "a range has 1 to 3 dimensions, not %u", range.dimensions);
    constants->dimensions = range.dimensions;
    uint64_t items = 1;
    for (uint32_t axis = 0; axis < 3; axis++) {
        bool used = axis < range.dimensions;
        uint64_t size = constants->global_size[axis] = used ? range.global[axis] : 1;
        uint64_t offset = constants->global_offset[axis] = used ? range.offset[axis] : 0;
        local[axis] = used ? range.local[axis] : range.local[0] != 0;
        if (!local[axis] != !range.local[0])
            return FAIL(WEFT_ERROR_ARGUMENT, "a local size must be given for every dimension of "
                                             "the range, or for none");
        if (size > INT64_MAX || offset > INT64_MAX - size || (size && items > INT64_MAX / size))
            return FAIL(WEFT_ERROR_ARGUMENT,
                        "the range is too large: its ids and its count of work-items must be below "
                        "2^63");
        items *= size;
    }
    return WEFT_OK;
}

static weft_status check_divides(const uint64_t global[3], const uint32_t size[3], const char *what)
{
    for (int axis = 0; axis < 3; axis++)
        if (global[axis] % size[axis] != 0)
            return FAIL(WEFT_ERROR_ARGUMENT,
                        "the global size %" PRIu64 " in dimension %d is not a multiple of %s, %u",
                        global[axis], axis, what, size[axis]);
    return WEFT_OK;
}

weft_status range_check_group(const uint32_t size[3], const weft_target *target,
                              const char *target_name)
{
    uint64_t items = 1;
    for (int axis = 0; axis < 3; axis++) {
        items *= size[axis];
        if (size[axis] > target->max_group_size[axis] || items > target->max_group_items)
            return FAIL(WEFT_ERROR_UNSUPPORTED,
                        "a work-group of %ux%ux%u is too large for %s, which allows %u work-items "
                        "within %ux%ux%u",
                        size[0], size[1], size[2], target_name, target->max_group_items,
                        target->max_group_size[0], target->max_group_size[1],
                        target->max_group_size[2]);
    }
    return WEFT_OK;
}

static uint32_t largest_divisor(uint64_t number, uint32_t limit)
{
    while (number % limit != 0)
        limit--;
    return limit;
}

/* Powers of two keep the number of variants small. */
static uint32_t covering_power_of_two(uint64_t number, uint32_t limit)
{
    uint64_t size = 1;
    while (size < number && size < limit)
        size *= 2;
    return (uint32_t)smaller(size, limit);
}

/* Spends the preferred number of items on x first, where neighbours touch neighbouring memory. */
static void choose_size(const weft_target *target, uint32_t (*fit)(uint64_t number, uint32_t limit),
                        grouping *result)
{
    uint64_t room = smaller(target->preferred_group_items, target->max_group_items);
    for (int axis = 0; axis < 3; axis++) {
        uint32_t limit = (uint32_t)smaller(room ? room : 1, target->max_group_size[axis]);
        uint64_t global = result->constants.global_size[axis];
        result->group_size[axis] = global ? fit(global, limit) : 1;
        room /= result->group_size[axis];
    }
}

static weft_status check_demands(const uint32_t local[3], const compiler_kernel *facts,
                                 const uint64_t global[3])
{
    const uint32_t *required = facts->signature.required_local;
    if (local[0] && required[0] && memcmp(local, required, 3 * sizeof *local) != 0)
        return FAIL(WEFT_ERROR_ARGUMENT,
                    "kernel '%s' requires a local size of %ux%ux%u, not %ux%ux%u",
                    facts->signature.name, required[0], required[1], required[2], local[0],
                    local[1], local[2]);
    if (local[0])
        return check_divides(global, local, "the local size");
    if (required[0] && facts->sees_group)
        return check_divides(global, required, "the kernel's reqd_work_group_size");
    return WEFT_OK;
}

void range_regroup(grouping *groups, const uint32_t size[3], const char *reason)
{
    const uint64_t *global = groups->constants.global_size;
    groups->reason = reason;
    groups->padded = false;
    for (int axis = 0; axis < 3; axis++) {
        groups->group_size[axis] = size[axis];
        groups->constants.group_count[axis] = (global[axis] + size[axis] - 1) / size[axis];
        groups->padded |= global[axis] % size[axis] != 0;
    }
}

weft_status range_divide(const weft_range *range, const compiler_kernel *facts,
                         const weft_target *target, const char *target_name, grouping *result)
{
    *result = (grouping){.group_size = {1, 1, 1}};
    const uint64_t *global = result->constants.global_size;
    uint32_t local[3];
    TRY(read_range(range, &result->constants, local));
    TRY(check_demands(local, facts, global));
    const uint32_t *demanded = local[0] ? local : facts->signature.required_local;
    TRY(range_check_group(demanded, target, target_name));
    result->is_open = !demanded[0];

    if (!facts->sees_group && target->merges_groups) {
        result->reason = "the kernel never looks at its group, and the device merges neighbours";
    } else if (demanded[0]) {
        memcpy(result->group_size, demanded, sizeof result->group_size);
        result->reason =
            local[0] ? "that is the local size given" : "that is the kernel's reqd_work_group_size";
    } else if (facts->sees_group) {
        choose_size(target, largest_divisor, result);
        result->reason = "the kernel looks at its group, so the size must divide the range";
    } else {
        choose_size(target, covering_power_of_two, result);
        result->reason = "that suits the device, and the kernel never looks at its group";
    }
    range_regroup(result, result->group_size, result->reason);
    return WEFT_OK;
}

weft_status range_divide_typical(const compiler_kernel *facts, const weft_target *target,
                                 const char *target_name, grouping *result)
{
    weft_range range = {.size = sizeof range, .dimensions = 3, .global = {1 << 20, 1, 1}};
    for (int axis = 0; axis < 3 && facts->signature.required_local[0]; axis++)
        range.global[axis] = facts->signature.required_local[axis];
    return range_divide(&range, facts, target, target_name, result);
}
