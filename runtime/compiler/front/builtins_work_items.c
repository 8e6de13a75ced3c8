/* Built-ins about work-items: their ids, barriers and fences, atomics, and copies by a group. */
#include "compiler/front/builtins.h"

#include <string.h>

static ir_node *emit_query(lowering *l, ir_query query, ir_node *dimension)
{
    ir_node *node = ir_build(&l->builder, IR_QUERY, IR_I64, &dimension, 1);
    node->index = query;
    return node;
}

static ir_node **lower_query(lowering *l, const expression *call, ir_node ***arguments)
{
    ir_node *dimension = call->operand_count ? arguments[0][0] : emit_constant(l, IR_I32, 0);
    ir_node *answer = emit_query(l, call->builtin.variant, dimension);
    return one_lane(l, emit_resize(l, answer, false, type_ir(call->type)));
}

static expression *check_query(builtin_call *call)
{
    if (call->variant == IR_QUERY_WORK_DIM)
        return builtin_finish(call, type_scalar(SCALAR_UINT), lower_query);
    builtin_convert(call, 0, type_scalar(SCALAR_UINT));
    return builtin_finish(call, &type_size, lower_query);
}

static void emit_ordering(lowering *l, ir_op op, uint64_t fences)
{
    ir_build(&l->builder, op, IR_VOID, NULL, 0)->index =
        fences & (IR_FENCE_LOCAL | IR_FENCE_GLOBAL);
}

/* Flags that are not known until the kernel runs order both kinds of memory. */
static ir_node **lower_fence(lowering *l, const expression *call, ir_node ***arguments)
{
    const ir_node *flags = arguments[0][0];
    emit_ordering(l, call->builtin.variant, flags->op == IR_CONSTANT ? flags->bits : UINT64_MAX);
    return NULL;
}

static expression *check_fence(builtin_call *call)
{
    builtin_convert(call, 0, type_scalar(SCALAR_UINT));
    return builtin_finish(call, &type_void, lower_fence);
}

static ir_node **lower_grid_barrier(lowering *l, const expression *call, ir_node ***arguments)
{
    (void)arguments;
    note_feature(l, WEFT_FEATURE_COOPERATIVE_GROUPS, call->location);
    emit_ordering(l, IR_GRID_BARRIER, 0);
    return NULL;
}

static expression *check_grid_barrier(builtin_call *call)
{
    return builtin_finish(call, &type_void, lower_grid_barrier);
}

static ir_node **lower_atomic(lowering *l, const expression *call, ir_node ***arguments)
{
    ir_atomic kind = call->builtin.variant;
    ir_type t = type_ir(call->type);
    ir_node *operands[3] = {arguments[0][0], emit_constant(l, t, 1)};
    size_t count = call->operand_count;
    for (size_t i = 1; i < count; i++)
        operands[i] = kind == IR_ATOMIC_FADD ? arguments[i][0] : emit_bits(l, arguments[i][0]);
    count += count == 1; /* inc and dec keep the 1. */
    ir_node *atomic = ir_build(&l->builder, IR_ATOMIC, operands[1]->type, operands, count);
    atomic->index = kind;
    atomic->alignment = (uint16_t)ir_type_bytes(t);
    note_feature(l, WEFT_FEATURE_ATOMIC_OPERATIONS, call->location);
    if (kind == IR_ATOMIC_FADD && t == IR_F32)
        note_feature(l, FEATURE_ADDS_FLOATS, call->location);
    if (ir_type_bytes(t) == 8)
        note_feature(l, FRONT_FEATURE_LONG_ATOMICS, call->location);
    return one_lane(l, emit_convert(l, IR_BITCAST, t, atomic));
}

static const struct atomic_function {
    const char *name;
    size_t argument_count;
    ir_atomic kinds[3]; /* For unsigned, signed and float. IR_ATOMIC_COUNT if there is none. */
} atomics[] = {
    {"add", 2, {IR_ATOMIC_ADD, IR_ATOMIC_ADD, IR_ATOMIC_FADD}},
    {"sub", 2, {IR_ATOMIC_SUB, IR_ATOMIC_SUB, IR_ATOMIC_COUNT}},
    {"inc", 1, {IR_ATOMIC_ADD, IR_ATOMIC_ADD, IR_ATOMIC_COUNT}},
    {"dec", 1, {IR_ATOMIC_SUB, IR_ATOMIC_SUB, IR_ATOMIC_COUNT}},
    {"and", 2, {IR_ATOMIC_AND, IR_ATOMIC_AND, IR_ATOMIC_COUNT}},
    {"or", 2, {IR_ATOMIC_OR, IR_ATOMIC_OR, IR_ATOMIC_COUNT}},
    {"xor", 2, {IR_ATOMIC_XOR, IR_ATOMIC_XOR, IR_ATOMIC_COUNT}},
    {"min", 2, {IR_ATOMIC_UMIN, IR_ATOMIC_SMIN, IR_ATOMIC_COUNT}},
    {"max", 2, {IR_ATOMIC_UMAX, IR_ATOMIC_SMAX, IR_ATOMIC_COUNT}},
    {"xchg", 2, {IR_ATOMIC_EXCHANGE, IR_ATOMIC_EXCHANGE, IR_ATOMIC_EXCHANGE}},
    {"cmpxchg", 3, {IR_ATOMIC_COMPARE_EXCHANGE, IR_ATOMIC_COMPARE_EXCHANGE, IR_ATOMIC_COUNT}},
};

static bool points_into(const type *t, ir_type space)
{
    return t->kind == TYPE_POINTER && type_ir(t) == space;
}

static expression *check_atomic(builtin_call *call)
{
    const struct atomic_function *entry = atomics;
    while (strcmp(entry->name, call->suffix) != 0)
        if (++entry == atomics + COUNT_OF(atomics))
            return NULL;
    builtin_count(call, entry->argument_count);
    const type *pointer = builtin_argument(call, 0);
    builtin_require(call, points_into(pointer, IR_GLOBAL) || points_into(pointer, IR_LOCAL));
    const type *t = type_plain(pointer->base);
    builtin_require(call, type_is_scalar_number(t) && type_bytes(t) >= 4 &&
                              !pointer->base->qualifiers.is_const);
    call->variant = entry->kinds[type_is_float(t) ? 2 : type_is_signed(t)];
    builtin_require(call, call->variant != IR_ATOMIC_COUNT);
    for (size_t i = 1; i < entry->argument_count; i++)
        builtin_convert(call, i, t);
    return builtin_finish(call, type_scalar(t->scalar), lower_atomic);
}

/* The work-item's place in its group, counted through all dimensions, and the group's size. */
static ir_node *emit_place_in_group(lowering *l, ir_node **size)
{
    ir_node *rank = emit_constant(l, IR_I64, 0);
    *size = emit_constant(l, IR_I64, 1);
    for (unsigned i = 0; i < 3; i++) {
        ir_node *dimension = emit_constant(l, IR_I32, i);
        ir_node *id = emit_query(l, IR_QUERY_LOCAL_ID, dimension);
        rank = emit_binary(l, IR_ADD, rank, emit_binary(l, IR_MUL, id, *size));
        *size = emit_binary(l, IR_MUL, *size, emit_query(l, IR_QUERY_LOCAL_SIZE, dimension));
    }
    return rank;
}

/* The work-items share the elements out and copy them at once. Waiting is then a barrier. */
static ir_node **lower_group_copy(lowering *l, const expression *call, ir_node ***arguments)
{
    ir_node *size, *first = emit_place_in_group(l, &size);
    construct *loop;
    ir_node *index = open_counted_loop(l, first, arguments[2][0], &loop);
    ir_node *strided =
        call->builtin.variant ? emit_binary(l, IR_MUL, index, arguments[3][0]) : index;
    const type *element = type_plain(call->operands[0]->type->base);
    if (element->lanes == 3)
        element = type_number(element->scalar, 4);
    place ends[2];
    for (size_t i = 0; i < 2; i++) {
        ir_node *pointer = arguments[i][0];
        ends[i] = element_place(l, make_place(element, pointer),
                                pointer->type == IR_LOCAL ? index : strided);
    }
    copy(l, ends[0], ends[1]);
    close_counted_loop(l, loop, size);
    return arguments[call->operand_count - 1];
}

static expression *check_group_copy(builtin_call *call)
{
    const type *to = builtin_argument(call, 0), *from = builtin_argument(call, 1);
    builtin_require(call, (points_into(to, IR_LOCAL) && points_into(from, IR_GLOBAL)) ||
                              (points_into(to, IR_GLOBAL) && points_into(from, IR_LOCAL)));
    builtin_require(call, type_same(to->base, from->base) && type_is_complete(to->base) &&
                              !to->base->qualifiers.is_const);
    for (size_t i = 2; i < call->arguments.count; i++)
        builtin_convert(call, i, &type_size);
    return builtin_finish(call, &type_size, lower_group_copy);
}

/* A prefetch is only a hint, and is dropped. */
static ir_node **lower_events(lowering *l, const expression *call, ir_node ***arguments)
{
    (void)arguments;
    if (call->builtin.variant)
        emit_ordering(l, IR_BARRIER, UINT64_MAX);
    return NULL;
}

/* wait_group_events(count, pointer) and prefetch(pointer, count). `variant` is the pointer's index.
 */
static expression *check_events(builtin_call *call)
{
    builtin_require(call, builtin_argument(call, call->variant)->kind == TYPE_POINTER);
    builtin_convert(call, !call->variant, &type_size);
    return builtin_finish(call, &type_void, lower_events);
}

const builtin builtins_of_work_items[] = {
    {"get_work_dim", 0, IR_QUERY_WORK_DIM, check_query},
    {"get_global_id", 1, IR_QUERY_GLOBAL_ID, check_query},
    {"get_global_size", 1, IR_QUERY_GLOBAL_SIZE, check_query},
    {"get_global_offset", 1, IR_QUERY_GLOBAL_OFFSET, check_query},
    {"get_local_id", 1, IR_QUERY_LOCAL_ID, check_query},
    {"get_local_size", 1, IR_QUERY_LOCAL_SIZE, check_query},
    {"get_group_id", 1, IR_QUERY_GROUP_ID, check_query},
    {"get_num_groups", 1, IR_QUERY_GROUP_COUNT, check_query},
    {"barrier", 1, IR_BARRIER, check_fence},
    {"grid_barrier", 0, 0, check_grid_barrier},
    {"mem_fence", 1, IR_FENCE, check_fence},
    {"read_mem_fence", 1, IR_FENCE, check_fence},
    {"write_mem_fence", 1, IR_FENCE, check_fence},
    {"atomic_", BUILTIN_FAMILY, 0, check_atomic},
    {"atom_", BUILTIN_FAMILY, 0, check_atomic},
    {"async_work_group_copy", 4, false, check_group_copy},
    {"async_work_group_strided_copy", 5, true, check_group_copy},
    {"wait_group_events", 2, 1, check_events},
    {"prefetch", 2, 0, check_events},
    {0},
};
