/* Chooses a launch's range. The runtime checks it against the kernel and the device. */
#include "api/cli/range.h"

#include <string.h>

const option option_global = {"--global", "X[,Y[,Z]]",
                              "Work-items (default: the shape of the first buffer written)",
                              OPTION_ONCE};
const option option_local = {"--local", "X[,Y[,Z]]", "Work-items in a group (default: chosen)",
                             OPTION_ONCE};
const option option_offset = {"--offset", "X[,Y[,Z]]", "The first global id", OPTION_ONCE};

/* Leaves `sizes` as it is past those given, and gives a count of 0 if the option is absent. */
static exit_status parse_sizes(const call *line, const option *which, arguments *all,
                               size_t sizes[3], uint32_t *count)
{
    const char *whole = call_option(line, which);
    const char *text = whole;
    *count = 0;
    if (!text)
        return EXIT_OK;
    do {
        const char *start = text;
        if (*count < 3)
            TRY(arguments_parse_size(all, which->name, &text, &sizes[(*count)++]));
        if (text == start || (*text != ',' && *text != '\0'))
            return FAIL(EXIT_WRONG_CALL,
                        "%s takes one to three whole numbers, as in 1920,1080, not '%s'",
                        which->name, whole);
    } while (*text++ == ',');
    return EXIT_OK;
}

/* The first buffer that is written, or else the first buffer, or else NULL. */
static const argument *find_model(const arguments *all)
{
    const argument *first = NULL;
    for (const argument *item = all->items; item < all->items + all->count; item++) {
        if (argument_is_written(item))
            return item;
        if (!first && argument_is_buffer(item))
            first = item;
    }
    return first;
}

/* The last axis is x. Axes that the kernel does not ask about all go into its highest dimension. */
static uint32_t sizes_from_shape(const array *values, const weft_kernel *kernel, size_t sizes[3])
{
    uint32_t most = kernel->dimensions >= 3 ? 3 : kernel->dimensions == 2 ? 2 : 1;
    shape grid = array_grid(values);
    for (size_t steps = 0; steps < grid.rank; steps++)
        sizes[steps < most ? steps : most - 1] *= grid.axes[grid.rank - 1 - steps];
    return grid.rank == 0 ? 1 : grid.rank < most ? grid.rank : most;
}

/* `model` gave the range, unless it is NULL. */
static void watch_short_buffers(arguments *all, const size_t global[3], const argument *model)
{
    size_t items = shape_count(&(shape){3, {global[0], global[1], global[2]}});
    for (argument *item = all->items; item < all->items + all->count; item++) {
        if (!argument_is_buffer(item) || array_length(&item->values) >= items)
            continue;
        if (item->values.memory.bytes % item->parameter->bytes == 0)
            block_tighten(&item->values.memory);
        /* Constant memory is for small tables, which work-items share. */
        if (model && strncmp(item->parameter->type_name, "constant ", 9) != 0)
            NOTICE("'%s' has %zu elements, fewer than the %zu work-items that the shape of '%s' "
                   "gives; if that is meant, give --global",
                   item->parameter->name, array_length(&item->values), items,
                   model->parameter->name);
    }
}

exit_status range_choose(const call *line, arguments *all, weft_range *range)
{
    size_t global[3] = {1, 1, 1};
    size_t local[3] = {1, 1, 1};
    size_t offset[3] = {0, 0, 0};
    uint32_t dimensions;
    uint32_t local_count;
    uint32_t offset_count;
    TRY(parse_sizes(line, &option_global, all, global, &dimensions));
    TRY(parse_sizes(line, &option_local, all, local, &local_count));
    TRY(parse_sizes(line, &option_offset, all, offset, &offset_count));

    const argument *model = NULL;
    if (dimensions == 0) {
        model = find_model(all);
        if (!model)
            return FAIL(EXIT_WRONG_CALL, "no buffer gives the range its shape; give --global");
        dimensions = sizes_from_shape(&model->values, all->kernel, global);
    }

    *range = (weft_range){.size = sizeof *range, .dimensions = dimensions};
    for (uint32_t axis = 0; axis < 3; axis++) {
        if (local[axis] == 0 || local[axis] > UINT32_MAX)
            return FAIL(EXIT_WRONG_CALL, "--local takes sizes from 1 to %u", UINT32_MAX);
        if (axis >= dimensions && (local[axis] != 1 || offset[axis] != 0))
            return FAIL(EXIT_WRONG_CALL,
                        "%s has more dimensions than the global size, which has %u",
                        local[axis] != 1 ? "--local" : "--offset", dimensions);
        range->global[axis] = global[axis];
        range->local[axis] = local_count ? local[axis] : 0;
        range->offset[axis] = offset[axis];
    }
    watch_short_buffers(all, global, model);
    return EXIT_OK;
}
