/* Finds a bundle's code for a launch. */
#include "core/bundle.h"

#include <string.h>

/* Groups this many times smaller than Weft would choose are slow enough to repay compiling. */
enum { TOLERATED_SHRINKING = 8 };

/* A feature set has a bit for each. */
static const weft_features macro_features[] = {
    WEFT_FEATURE_DOUBLE_PRECISION, WEFT_FEATURE_FLOAT16, WEFT_FEATURE_ATOMIC_OPERATIONS,
    FRONT_FEATURE_LONG_ATOMICS | WEFT_FEATURE_LONG_INTEGER};

weft_features bundle_features_of_set(unsigned set)
{
    weft_features features = ~(weft_features)0;
    for (size_t bit = 0; bit < COUNT_OF(macro_features); bit++)
        features &= set >> bit & 1 ? features : ~macro_features[bit];
    return features;
}

const char *bundle_source(const bundle *all, weft_features features)
{
    unsigned set = 0;
    for (size_t bit = 0; bit < COUNT_OF(macro_features); bit++)
        set |= (unsigned)!(macro_features[bit] & ~features) << bit;
    return all->sources.items[all->source_numbers[set]];
}

static size_t index_of(const kernel *owner)
{
    return (size_t)(owner - owner->program->kernels);
}

/* The code is from a build with every feature, so it stands only for one that would be the same. */
static bool shares_build(const kernel *owner, const device *where)
{
    const bundle *all = owner->program->bundle;
    weft_features features = target_usable_features(&where->target);
    weft_features needed =
        all->unit.kernels[index_of(owner)].features | WEFT_FEATURE_DOUBLE_PRECISION;
    return !(needed & ~features) &&
           bundle_source(all, features) == bundle_source(all, ~(weft_features)0);
}

/* The codes of one kernel for one target follow each other. */
static const bundle_code *next_code(const bundle *all, const bundle_code *code)
{
    const bundle_code *next = code + 1;
    bool goes_on = next < all->codes.items + all->codes.count && next->kernel == code->kernel &&
                   next->target == code->target;
    return goes_on ? next : NULL;
}

/* The kernel's first code for the target that suits the device best, or NULL. */
static const bundle_code *first_code(const kernel *owner, const device *where)
{
    const bundle *all = owner->program->bundle;
    if (!all || !where->slots->bundler || !shares_build(owner, where))
        return NULL;
    const bundle_code *best = NULL;
    uint32_t best_rank = 0, last_target = UINT32_MAX;
    for (size_t i = 0; i < all->codes.count; i++) {
        const bundle_code *each = &all->codes.items[i];
        const bundle_target *target = &all->targets.items[each->target];
        if (each->kernel != index_of(owner) || each->target == last_target ||
            strcmp(target->plugin, where->info.plugin) != 0)
            continue;
        last_target = each->target;
        uint32_t rank = where->slots->bundler->rank(where->opened, target->name);
        if (rank > best_rank) {
            best_rank = rank;
            best = each;
        }
    }
    return best;
}

weft_status kernel_build_to_launch(kernel *wanted, const device *where, kernel_build *result)
{
    if (!first_code(wanted, where))
        return kernel_build_for(wanted, where->id, &where->target, result);
    const compiler_unit *unit = &wanted->program->bundle->unit;
    *result = (kernel_build){unit, index_of(wanted), &unit->kernels[index_of(wanted)]};
    return WEFT_OK;
}

static uint64_t count_items(const uint32_t size[3])
{
    return (uint64_t)size[0] * size[1] * size[2];
}

static bool may_take(const bundle_code *code, const device *where, const grouping *groups)
{
    const uint32_t *size = code->shape.group_size;
    const uint64_t *global = groups->constants.global_size;
    if (count_items(size) > where->target.preferred_group_items ||
        range_check_group(size, &where->target, where->id) != WEFT_OK)
        return false;
    if (code->shape.padded)
        return global[0] * TOLERATED_SHRINKING >= size[0] || global[1] * global[2] == 1;
    return global[0] % size[0] == 0 && global[1] % size[1] == 0 && global[2] % size[2] == 0 &&
           (where->lacks_compiler ||
            count_items(size) * TOLERATED_SHRINKING >= count_items(groups->group_size));
}

void bundle_regroup(const kernel *owner, const device *where, grouping *groups)
{
    if (!groups->is_open)
        return;
    const uint32_t *best = NULL;
    for (const bundle_code *each = first_code(owner, where); each;
         each = next_code(owner->program->bundle, each)) {
        const uint32_t *size = each->shape.group_size;
        if (may_take(each, where, groups) && (!best || count_items(size) > count_items(best)))
            best = size;
    }
    if (!best || memcmp(best, groups->group_size, sizeof groups->group_size) == 0)
        return;
    if (count_items(best) == 1)
        context_log(owner->program->handle.context, WEFT_LOG_WARNING,
                    "kernel '%s' runs in groups of one, which is slow, because its bundle has no "
                    "other local size that divides the range",
                    owner->info.name);
    range_regroup(groups, best, "that is the largest size that fits and is in the bundle");
}

static const bundle_code *find_code(const kernel *owner, const device *where,
                                    const compiler_variant *shape, weft_plugin_error *cause)
{
    const bundle *all = owner->program->bundle;
    const bundle_code *first = first_code(owner, where);
    const uint32_t *size = shape->group_size;
    bool has_size = false;
    for (const bundle_code *each = first; each; each = next_code(all, each)) {
        if (bundle_shape_serves(&all->unit.kernels[each->kernel], &each->shape, shape))
            return each;
        has_size |= memcmp(each->shape.group_size, size, sizeof shape->group_size) == 0;
    }
    if (!first)
        weft_plugin_fail(cause, WEFT_OK, "the bundle has no code for %s", where->id);
    else if (has_size)
        weft_plugin_fail(cause, WEFT_OK,
                         "the bundle has no code for such arguments or so large a range");
    else
        weft_plugin_fail(
            cause, WEFT_OK,
            "the bundle has no code for that local size (weft compile --local %u,%u,%u)", size[0],
            size[1], size[2]);
    return NULL;
}

const bundle_code *bundle_load_code(const kernel *owner, const device *where,
                                    const compiler_variant *shape, weft_plugin_kernel **loaded,
                                    weft_plugin_error *cause)
{
    const bundle_code *code = find_code(owner, where, shape, cause);
    if (!code)
        return NULL;
    const char *binary = owner->program->bundle->binaries + code->offset;
    const weft_compile_request *request = &code->output.request;
    PLUGIN_ERROR(error);
    if (bundle_checksum(binary, code->bytes) != code->checksum)
        weft_plugin_fail(&error, WEFT_OK, "its checksum is wrong");
    else if (variant_check_limits(request, where) != WEFT_OK)
        weft_plugin_fail(&error, WEFT_OK, "%s", weft_error_message());
    else if (where->slots->bundler->load(where->opened, request, binary, code->bytes, loaded,
                                         &error) == WEFT_OK)
        return code;
    weft_plugin_fail(cause, WEFT_OK, "the bundle's code does not load: %.1024s", error.message);
    return NULL;
}
