/* The shapes of launch that a bundle has code for.
 *
 * A GPU gets only the usual one, since its compiler is at hand when the program runs. A CPU's may
 * not be, so it gets up to three for each group size, and the last of them assumes nothing. */
#include "core/bundle.h"

#include <string.h>

/* The room for each local argument. */
enum {
    USUAL_LOCAL_BYTES = 64 << 10, /* On a CPU, what a launch does not use costs nothing. */
    MOST_SAVED_ELEMENTS = 16,     /* For each work-item, across a grid barrier. */
    LOCAL_ALIGNMENT = 128
};

typedef enum generality { FOR_SEPARATE_BUFFERS, FOR_SHARED_BUFFERS, FOR_ANYTHING } generality;

typedef struct lister {
    arena *memory;
    const compiler_unit *unit;
    const compiler_kernel *facts;
    const weft_target *target;
    bundle_shapes shapes;
} lister;

static size_t count_parameters(const compiler_kernel *facts, weft_arg_kind kind, weft_access access)
{
    size_t count = 0;
    for (size_t i = 0; i < facts->signature.parameter_count; i++) {
        const weft_parameter *each = &facts->signature.parameters[i];
        count += each->kind == kind && (each->access & access) == access;
    }
    return count;
}

/* A child's pointers are displaced, as only code for shared buffers allows. */
static bool may_share_buffers(const lister *l)
{
    for (size_t i = 0; i < l->unit->site_count; i++) {
        const char *child = l->unit->sites[i].child;
        if (child && strcmp(child, l->facts->signature.name) == 0)
            return true;
    }
    return count_parameters(l->facts, WEFT_ARG_BUFFER, WEFT_ACCESS_NONE) > 1 &&
           count_parameters(l->facts, WEFT_ARG_BUFFER, WEFT_ACCESS_WRITE) > 0;
}

/* On a GPU, spare local memory keeps other groups out. A grid barrier saves all of it. */
static uint64_t local_room(const lister *l, const weft_parameter *parameter, const uint32_t size[3],
                           generality level)
{
    uint64_t limit = l->target->local_memory_bytes, taken = l->facts->local_memory_bytes;
    uint64_t share = (limit > taken ? limit - taken : 0) /
                     count_parameters(l->facts, WEFT_ARG_LOCAL, WEFT_ACCESS_NONE);
    uint64_t wanted = parameter->bytes * size[0] * size[1] * size[2];
    if (l->facts->features & WEFT_FEATURE_COOPERATIVE_GROUPS)
        wanted *= level == FOR_ANYTHING ? MOST_SAVED_ELEMENTS : 1;
    else if (l->target->merges_groups)
        wanted = level == FOR_ANYTHING ? share : USUAL_LOCAL_BYTES;
    uint64_t room = wanted < share ? wanted : share / LOCAL_ALIGNMENT * LOCAL_ALIGNMENT;
    return room ? room : parameter->bytes;
}

static void add_shape(lister *l, const uint32_t size[3], generality level)
{
    static const compiler_buffer ways[] = {COMPILER_BUFFER_PLAIN, COMPILER_BUFFER_DISPLACED,
                                           COMPILER_BUFFER_OPTIONAL};
    const front_kernel *signature = &l->facts->signature;
    uint64_t *arguments = ARENA_ARRAY(l->memory, uint64_t, signature->parameter_count + 1);
    for (size_t i = 0; i < signature->parameter_count; i++) {
        if (signature->parameters[i].kind == WEFT_ARG_BUFFER)
            arguments[i] = ways[level];
        else if (signature->parameters[i].kind == WEFT_ARG_LOCAL)
            arguments[i] = local_room(l, &signature->parameters[i], size, level);
    }
    compiler_variant shape = {
        .group_size = {size[0], size[1], size[2]},
        .padded = !l->facts->sees_group && !l->target->merges_groups,
        .small_buffers = level != FOR_ANYTHING,
        .disjoint_buffers = level == FOR_SEPARATE_BUFFERS,
        .aligned_buffers = !l->target->merges_groups,
        .small_range = level != FOR_ANYTHING,
        .arguments = arguments,
    };
    LIST_PUSH(l->memory, &l->shapes, shape);
}

static bool is_wanted(const lister *l, const uint32_t size[3])
{
    for (size_t i = 0; i < l->shapes.count; i++)
        if (memcmp(l->shapes.items[i].group_size, size, 3 * sizeof *size) == 0)
            return false;
    return range_check_group(size, l->target, "") == WEFT_OK;
}

static void add_size(lister *l, const uint32_t size[3])
{
    if (!is_wanted(l, size))
        return;
    add_shape(l, size, FOR_SEPARATE_BUFFERS);
    if (l->target->merges_groups && may_share_buffers(l))
        add_shape(l, size, FOR_SHARED_BUFFERS);
    if (l->target->merges_groups)
        add_shape(l, size, FOR_ANYTHING);
}

/* A kernel gets no code for groups that reach into a dimension which it never asks about. */
static void add_given_sizes(lister *l, const weft_bundle_options *options)
{
    for (size_t i = 0; i < options->local_size_count; i++) {
        const uint32_t *size = &options->local_sizes[3 * i];
        if ((l->facts->dimensions > 1 || size[1] == 1) &&
            (l->facts->dimensions > 2 || size[2] == 1))
            add_size(l, size);
    }
}

static void add_usual_sizes(lister *l)
{
    static const uint32_t usual[3][5][3] = {
        {{256, 1, 1}, {128, 1, 1}, {64, 1, 1}, {32, 1, 1}, {8, 1, 1}},
        {{16, 16, 1}, {32, 8, 1}, {8, 8, 1}, {8, 1, 1}},
        {{8, 8, 4}, {4, 4, 4}, {8, 1, 1}},
    };
    const uint32_t(*sizes)[3] = usual[l->facts->dimensions ? l->facts->dimensions - 1 : 0];
    size_t count = l->target->merges_groups ? COUNT_OF(*usual) : 1;
    for (size_t i = 0; i < count && sizes[i][0]; i++)
        add_size(l, sizes[i]);
}

bundle_shapes bundle_list_shapes(arena *memory, const compiler_unit *unit, size_t index,
                                 const weft_target *target, const weft_bundle_options *options)
{
    static const uint32_t single[3] = {1, 1, 1};
    lister l = {memory, unit, &unit->kernels[index], target, .shapes = {0}};
    bool is_required = l.facts->signature.required_local[0] != 0;
    grouping typical;
    if ((is_required || !l.facts->sees_group) &&
        range_divide_typical(l.facts, target, "", &typical) == WEFT_OK)
        add_size(&l, typical.group_size);
    if (is_required || (!l.facts->sees_group && target->merges_groups))
        return l.shapes;
    add_given_sizes(&l, options);
    if (!l.shapes.count)
        add_usual_sizes(&l);
    /* This divides any range. */
    if (target->merges_groups && is_wanted(&l, single))
        add_shape(&l, single, FOR_ANYTHING);
    return l.shapes;
}

static bool argument_serves(weft_arg_kind kind, uint64_t made, uint64_t wanted)
{
    if (kind != WEFT_ARG_BUFFER)
        return wanted <= made;
    return made == wanted || made == COMPILER_BUFFER_OPTIONAL ||
           (made == COMPILER_BUFFER_DISPLACED && wanted == COMPILER_BUFFER_PLAIN);
}

bool bundle_shape_serves(const compiler_kernel *facts, const compiler_variant *made,
                         const compiler_variant *wanted)
{
    for (size_t i = 0; i < facts->signature.parameter_count; i++)
        if (!argument_serves(facts->signature.parameters[i].kind, made->arguments[i],
                             wanted->arguments[i]))
            return false;
    return memcmp(made->group_size, wanted->group_size, sizeof made->group_size) == 0 &&
           made->padded >= wanted->padded && made->small_buffers <= wanted->small_buffers &&
           made->disjoint_buffers <= wanted->disjoint_buffers &&
           made->aligned_buffers <= wanted->aligned_buffers &&
           made->small_range <= wanted->small_range;
}
