/* Chooses a launch's range. The runtime checks it against the kernel and the device. */
#include "api/cli/range.h"

#include "api/formats/grid.h"

const option option_global = {"--global", "X[,Y[,Z]]",
                              "Work-items (default: the shape of the first buffer written)",
                              OPTION_ONCE};
const option option_local = {"--local", "X[,Y[,Z]]", "Work-items in a group (default: chosen)",
                             OPTION_ONCE};
const option option_offset = {"--offset", "X[,Y[,Z]]", "The first global id", OPTION_ONCE};

static exit_status parse_sizes(const call *line, const option *which, arguments *all,
                               grid_sizes *sizes)
{
    const char *whole = call_option(line, which);
    const char *text = whole;
    if (!text)
        return EXIT_OK;
    do {
        const char *start = text;
        if (sizes->count < 3)
            TRY(arguments_parse_size(all, which->name, &text, &sizes->axes[sizes->count++]));
        if (text == start || (*text != ',' && *text != '\0'))
            return FAIL(EXIT_WRONG_CALL,
                        "%s takes one to three whole numbers, as in 1920,1080, not '%s'",
                        which->name, whole);
    } while (*text++ == ',');
    return EXIT_OK;
}

static const argument *find_model(const arguments *all)
{
    const argument *model = NULL;
    for (const argument *item = all->items; item < all->items + all->count; item++)
        if (argument_is_buffer(item) &&
            grid_prefers(item->parameter, model ? model->parameter : NULL))
            model = item;
    return model;
}

exit_status range_choose(const call *line, arguments *all, weft_range *range)
{
    grid_request request = {.prefix = "--"};
    TRY(parse_sizes(line, &option_global, all, &request.global));
    TRY(parse_sizes(line, &option_local, all, &request.local));
    TRY(parse_sizes(line, &option_offset, all, &request.offset));

    const argument *model = request.global.count ? NULL : find_model(all);
    report outcome = {0};
    if (!grid_choose(&request, all->kernel, model ? &model->values : NULL, range, &outcome))
        return FAIL(EXIT_WRONG_CALL, "%s", outcome.error);
    for (argument *item = all->items; item < all->items + all->count; item++)
        if (argument_is_buffer(item) && grid_guard(range, item->parameter, &item->values) && model)
            NOTICE("'%s' has %zu elements, fewer than the %zu work-items that the shape of '%s' "
                   "gives; if that is meant, give --global",
                   item->parameter->name, array_length(&item->values), grid_items(range),
                   model->parameter->name);
    return EXIT_OK;
}
