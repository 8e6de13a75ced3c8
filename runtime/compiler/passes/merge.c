/* Merges accesses of neighbouring memory into wide ones.
 *
 * Along straight code, accesses of one type that are known distances apart collect in a group,
 * until something comes that they may not pass. Merged loads take the place of their first, and
 * stores of their last. Loads and stores have a sweep each, so that they never move towards each
 * other.
 *
 * A GPU gains from an access of up to 16 bytes that is aligned to its size. SIMD lanes gain when
 * the work-items' accesses leave no gaps between them, or lie so far apart that each needs an
 * access of its own. They lose when they overlap, as in a stencil. */
#include "compiler/passes/alias.h"
#include "compiler/passes/neighbours.h"
#include "compiler/passes/passes.h"

#include <stdlib.h>

enum { WIDEST_BYTES = 16, MAX_GROUPS = 16, MAX_MEMBERS = 32 };

typedef struct member {
    ir_node *access;
    int64_t start, end; /* From the group's place. */
    size_t order;
} member;

typedef struct group {
    footprint place; /* Of the first to join. */
    member members[MAX_MEMBERS];
    size_t count;
    int64_t written_start, written_end; /* For loads: around what has been stored since. */
} group;

typedef struct merger {
    ir_function *function;
    pass_machine machine;
    bool merges_stores;
    const shape *shapes; /* For lanes. */
    bool is_flat;        /* The lanes are sure to run along x. */
    ir_map replacements;
    group *groups; /* MAX_GROUPS, of which those with members are open. */
    size_t next_group, merged;
} merger;

/* A local array is the compiler's to place, so it can be as aligned as its size allows. */
static ir_object *adjustable_object(const footprint *place)
{
    ir_object *object = place->root == place->object ? place->root->object : NULL;
    return object && object->kind == IR_OBJECT_SHARED && object->bytes % WIDEST_BYTES == 0 ? object
                                                                                           : NULL;
}

static unsigned alignment_of(const merger *m, const ir_node *access)
{
    footprint place = footprint_of(m->function->module, access);
    unsigned root = place.root == place.object ? place.root->object->alignment : 1;
    unsigned found = footprint_alignment(&place, adjustable_object(&place) ? WIDEST_BYTES : root);
    return found > access->alignment ? found : access->alignment;
}

static void set_alignment(const merger *m, ir_node *access, unsigned alignment)
{
    footprint place = footprint_of(m->function->module, access);
    ir_object *object = adjustable_object(&place);
    if (object && object->alignment < alignment)
        object->alignment = alignment;
    access->alignment = (uint16_t)alignment;
}

static bool lies_far_apart(const shape *pointer, int64_t element, int64_t bytes)
{
    /* Bytes and shorts travel as one integer. */
    if (element < 4 ? bytes != 4 && bytes != 8 : bytes > WIDEST_BYTES)
        return false;
    /* Two neighbours are often those of an interpolation, whose lanes turn out to be close. */
    if (pointer->lanes == LANES_VARYING)
        return bytes > 8;
    return pointer->lanes != LANES_UNIFORM && llabs(pointer->stride) > bytes &&
           llabs(pointer->stride) > 4 * element;
}

static bool pays(const merger *m, const member *first, int64_t bytes)
{
    const ir_node *access = first->access;
    if (m->machine != PASS_FOR_LANES)
        return bytes <= WIDEST_BYTES && (bytes & (bytes - 1)) == 0 &&
               bytes <= alignment_of(m, access);
    const shape *pointer = &m->shapes[ir_operand(access, 0)->id];
    if (m->is_flat && lies_far_apart(pointer, ir_type_bytes(ir_access_type(access)), bytes))
        return true;
    return (pointer->lanes == LANES_LINEAR || pointer->lanes == LANES_LIKELY) &&
           llabs(pointer->stride) == bytes;
}

/* How many of the sorted members, from the first on, should become one access. */
static size_t run_length(const merger *m, const member *run, size_t available)
{
    size_t best = 1, values = ir_access_count(run->access);
    for (size_t i = 1; i < available && run[i].start == run[i - 1].end; i++) {
        values += ir_access_count(run[i].access);
        ir_location at = run[i].access->location, first = run->access->location;
        bool is_elsewhere = at.line != first.line || at.file != first.file;
        if (values > IR_MAX_WIDE || (m->machine == PASS_FOR_CHECKS && is_elsewhere))
            break;
        if (pays(m, run, run[i].end - run->start))
            best = i + 1;
    }
    return best;
}

static void merge_run(merger *m, const member *run, size_t count)
{
    const member *anchor = run;
    for (size_t i = 1; i < count; i++)
        anchor = (run[i].order > anchor->order) == m->merges_stores ? &run[i] : anchor;
    ir_builder builder = ir_builder_before(m->function, anchor->access);
    ir_node *pointer = m->merges_stores
                           ? ir_operand(run->access, 0)
                           : ir_build_displaced(&builder, ir_operand(anchor->access, 0),
                                                run->start - anchor->start);
    ir_node *wide =
        ir_build(&builder, m->merges_stores ? IR_STORE : IR_LOAD_WIDE, IR_VOID, &pointer, 1);
    for (size_t i = 0; i < count; i++) {
        ir_node *access = run[i].access;
        for (size_t j = 0; j < ir_access_count(access); j++) {
            if (m->merges_stores)
                ir_add_operand(m->function, wide, ir_operand(access, 1 + j));
            else
                ir_map_set(&m->replacements, ir_access_output(access, j),
                           ir_add_result(m->function, wide, ir_access_type(access)));
        }
        ir_remove(access);
    }
    unsigned bytes = (unsigned)(run[count - 1].end - run->start);
    set_alignment(m, wide, m->machine == PASS_FOR_LANES ? run->access->alignment : bytes);
    m->merged += count;
}

/* A vload4() says nothing of its alignment, but its address may. */
static void raise_alignment(merger *m, const member *alone)
{
    if (m->machine == PASS_FOR_LANES || ir_access_count(alone->access) == 1)
        return;
    unsigned alignment = alignment_of(m, alone->access);
    while (alignment > WIDEST_BYTES || alignment > alone->end - alone->start)
        alignment /= 2;
    if (alignment > alone->access->alignment) {
        set_alignment(m, alone->access, alignment);
        m->merged++;
    }
}

static void close_group(merger *m, group *g)
{
    for (size_t i = 0, count; i < g->count; i += count) {
        count = run_length(m, &g->members[i], g->count - i);
        if (count > 1)
            merge_run(m, &g->members[i], count);
        else
            raise_alignment(m, &g->members[i]);
    }
    g->count = 0;
}

/* Whether the group can stay open across an access. */
static bool lets_pass(const merger *m, group *g, const ir_node *access, const footprint *place)
{
    int64_t start = 0;
    bool is_store = access->op == IR_STORE;
    if (!footprint_distance(&g->place, place, &start))
        return !(is_store || m->merges_stores) ||
               !footprints_may_meet(m->function->module, &g->place, place);
    int64_t end = start + place->bytes;
    if (m->merges_stores) {
        for (size_t i = 0; i < g->count; i++) {
            if (start < g->members[i].end && g->members[i].start < end)
                return false;
        }
    } else if (is_store) {
        g->written_start = start < g->written_start ? start : g->written_start;
        g->written_end = end > g->written_end ? end : g->written_end;
    } else {
        return end <= g->written_start || start >= g->written_end;
    }
    return true;
}

/* Finds or opens the group for an access, and gives the access's start in it. */
static group *group_for(merger *m, const ir_node *access, const footprint *place, int64_t *start)
{
    for (group *g = m->groups; g < m->groups + MAX_GROUPS; g++) {
        if (g->count && g->count < MAX_MEMBERS && footprint_distance(&g->place, place, start) &&
            ir_access_type(g->members->access) == ir_access_type(access))
            return g;
    }
    group *oldest = &m->groups[m->next_group++ % MAX_GROUPS];
    close_group(m, oldest);
    oldest->place = *place;
    oldest->written_start = INT64_MAX;
    oldest->written_end = INT64_MIN;
    *start = 0;
    return oldest;
}

static void join(merger *m, ir_node *access, const footprint *place)
{
    int64_t start = 0;
    group *g = group_for(m, access, place, &start);
    size_t at = g->count;
    for (; at > 0 && g->members[at - 1].start > start; at--)
        g->members[at] = g->members[at - 1];
    g->members[at] = (member){access, start, start + place->bytes, g->count};
    g->count++;
}

/* Private memory and arguments are mostly registers in the end. */
static bool is_candidate(const merger *m, const ir_node *access, const footprint *place)
{
    return (access->op == IR_STORE) == m->merges_stores && place->root->type != IR_PRIVATE &&
           !ir_is_pointer(ir_access_type(access)) &&
           !(place->object && place->object->object->kind == IR_OBJECT_CONSTANTS);
}

static bool uses_only_x(const ir_function *kernel)
{
    IR_FOR_EACH (node, kernel->body) {
        if ((node->op == IR_LOCAL_ID || node->op == IR_GROUP_ID) && node->index > 0)
            return false;
    }
    return true;
}

static void sweep(merger *m)
{
    const ir_module *module = m->function->module;
    if (m->machine == PASS_FOR_LANES) {
        m->shapes = neighbour_shapes(m->function);
        m->is_flat = uses_only_x(m->function);
    }
    IR_FOR_EACH (node, m->function->body) {
        bool ends_all = ir_has(node, IR_CONSTRUCT | IR_TERMINATOR) || ir_orders_memory(node);
        if (!ends_all && !ir_is_access(node))
            continue;
        footprint place = ends_all ? (footprint){0} : footprint_of(module, node);
        for (group *g = m->groups; g < m->groups + MAX_GROUPS; g++) {
            if (g->count && (ends_all || !lets_pass(m, g, node, &place)))
                close_group(m, g);
        }
        if (!ends_all && is_candidate(m, node, &place))
            join(m, node, &place);
    }
    IR_FOR_EACH (node, m->function->body)
        ir_map_replace_operands(&m->replacements, node);
}

size_t pass_merge_accesses(ir_function *kernel, pass_machine machine)
{
    arena *memory = kernel->module->memory;
    merger m = {kernel, machine, .replacements = {.memory = memory},
                .groups = ARENA_ARRAY(memory, group, MAX_GROUPS)};
    sweep(&m);
    m.merges_stores = true;
    sweep(&m);
    return m.merged;
}
