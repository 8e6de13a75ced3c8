/* Turns the pointers that a kernel hands to the core into numbers that the core can read.
 *
 * An address means nothing outside the dispatch, and does not even say which argument it came from,
 * since buffers may touch or overlap. So each pointer gets a key, which follows it through selects,
 * branches and loops: the number of its origin, less the origin's address. The key plus the address
 * is then what compiler/records.h describes. Only a pointer that was kept in memory has lost its
 * key, and takes that of the nearest origin below it. If it could be in several buffers, the kernel
 * is finished with addresses that keep them apart. */
#include "compiler/passes/passes.h"

#include "compiler/records.h"

/* An operand that is to be the key of `pointer`. */
typedef struct request {
    ir_node *user;
    size_t operand;
    ir_node *pointer;
} request;

typedef struct keeper {
    ir_function *kernel;
    arena *memory;
    const uint32_t *numbers;
    ir_nodes *breaks;
    ir_nodes stored; /* The origins of the pointers that are kept in memory. */
    ir_map keys;
    LIST(request) requests;
    unsigned doubtful_spaces;
} keeper;

static bool is_origin(const keeper *k, const ir_node *pointer)
{
    return ir_has(pointer, IR_FLOATING) ||
           (pointer->op == IR_PARAMETER && pointer->owner == k->kernel->body);
}

static ir_node *number_of(const keeper *k, const ir_node *origin)
{
    uint64_t number = RECORD_NULL;
    if (origin->op == IR_PARAMETER)
        number = RECORD_FIRST_PARAMETER + k->numbers[origin->index];
    else if (origin->op == IR_ADDRESS)
        number = RECORD_FIRST_TABLE + origin->object->id;
    return ir_constant(k->kernel, IR_I64, number << RECORD_OFFSET_BITS);
}

static ir_node *address_of(ir_builder *b, ir_node *pointer)
{
    return ir_build_convert(b, IR_BITCAST, IR_I64, pointer);
}

static ir_node *key_of_origin(const keeper *k, ir_builder *b, ir_node *origin)
{
    return ir_build_binary(b, IR_SUB, number_of(k, origin), address_of(b, origin));
}

static ir_nodes find_stored_origins(const keeper *k)
{
    ir_nodes pending = ir_escaping_pointers(k->kernel), found = {0};
    bool *is_seen = IR_TABLE(k->kernel, bool);
    while (pending.count) {
        ir_node *pointer = pending.items[--pending.count];
        if (is_seen[pointer->id])
            continue;
        is_seen[pointer->id] = true;
        if (is_origin(k, pointer) && pointer->op != IR_UNDEFINED)
            LIST_PUSH(k->memory, &found, pointer);
        ir_pointer_sources(k->memory, k->breaks, pointer, &pending);
    }
    return found;
}

static ir_node *key_of_nearest(keeper *k, ir_node *pointer)
{
    const ir_node *maker = pointer->op == IR_RESULT ? pointer->owner : pointer;
    ir_builder b = ir_builder_before(k->kernel, maker->next);
    ir_node *address = address_of(&b, pointer), *least = address;
    ir_node *key = ir_constant(k->kernel, IR_I64, 0);
    for (size_t i = 0, buffers = 0; i < k->stored.count; i++) {
        ir_node *origin = k->stored.items[i];
        if (origin->type != pointer->type)
            continue;
        if (origin->op == IR_PARAMETER && ++buffers > 1)
            k->doubtful_spaces |= 1U << pointer->type;
        ir_node *distance = ir_build_binary(&b, IR_SUB, address, address_of(&b, origin));
        ir_node *is_nearer = ir_build_binary(&b, IR_ULT, distance, least);
        key = ir_build_ternary(&b, IR_SELECT, is_nearer, key_of_origin(k, &b, origin), key);
        least = ir_build_ternary(&b, IR_SELECT, is_nearer, distance, least);
    }
    return key;
}

/* Chains of pointers may be too long to recurse along, so the operand is filled in later. */
static void add_key_operand(keeper *k, ir_node *user, ir_node *pointer)
{
    LIST_PUSH(k->memory, &k->requests, ((request){user, user->operands.count, pointer}));
    ir_add_operand(k->kernel, user, ir_undefined(k->kernel, IR_I64));
}

static ir_node *make_key(keeper *k, ir_node *pointer)
{
    if (is_origin(k, pointer)) {
        ir_builder top = ir_builder_before(k->kernel, k->kernel->body->body->first);
        return key_of_origin(k, &top, pointer);
    }
    if (pointer->op == IR_SELECT) {
        ir_builder b = ir_builder_before(k->kernel, pointer);
        ir_node *key = ir_build(&b, IR_SELECT, IR_I64, pointer->operands.items, 1);
        add_key_operand(k, key, ir_operand(pointer, 1));
        add_key_operand(k, key, ir_operand(pointer, 2));
        return key;
    }
    if (pointer->op == IR_PARAMETER) {
        ir_node *loop = pointer->owner, *last = loop->body->last;
        add_key_operand(k, loop, ir_operand(loop, pointer->index));
        if (last->op == IR_CONTINUE)
            add_key_operand(k, last, ir_operand(last, pointer->index));
        return ir_add_parameter(k->kernel, loop, IR_I64);
    }
    if (pointer->op == IR_RESULT && ir_has(pointer->owner, IR_CONSTRUCT)) {
        const ir_nodes *breaks = &k->breaks[pointer->owner->id];
        for (size_t i = 0; i < breaks->count; i++)
            add_key_operand(k, breaks->items[i], ir_operand(breaks->items[i], pointer->index));
        return ir_add_result(k->kernel, pointer->owner, IR_I64);
    }
    return key_of_nearest(k, pointer);
}

static void answer_requests(keeper *k)
{
    while (k->requests.count) {
        request next = k->requests.items[--k->requests.count];
        ir_node *base = ir_pointer_base(next.pointer);
        if (!ir_map_get(&k->keys, base))
            ir_map_set(&k->keys, base, make_key(k, base));
        next.user->operands.items[next.operand] = ir_map_get(&k->keys, base);
    }
}

static void resolve(keeper *k, ir_node *node)
{
    ir_node *pointer = ir_operand(node, 0);
    ir_builder b = ir_builder_before(k->kernel, node);
    node->op = IR_ADD;
    node->operands.count = 0;
    if (is_origin(k, pointer)) {
        ir_add_operand(k->kernel, node, number_of(k, pointer));
        ir_add_operand(k->kernel, node, ir_constant(k->kernel, IR_I64, 0));
    } else {
        ir_add_operand(k->kernel, node, address_of(&b, pointer));
        add_key_operand(k, node, pointer);
    }
}

ir_nodes pass_find_handovers(const ir_function *kernel)
{
    ir_nodes found = {0};
    IR_FOR_EACH (node, kernel->body) {
        if (node->op == IR_HAND_OVER)
            LIST_PUSH(kernel->module->memory, &found, node);
    }
    return found;
}

unsigned pass_resolve_handovers(ir_function *kernel, const uint32_t *numbers)
{
    ir_nodes handovers = pass_find_handovers(kernel);
    if (!handovers.count)
        return 0;
    arena *memory = kernel->module->memory;
    keeper k = {kernel, memory, numbers, ir_collect_breaks(kernel), .keys = {.memory = memory}};
    k.stored = find_stored_origins(&k);
    for (size_t i = 0; i < handovers.count; i++)
        resolve(&k, handovers.items[i]);
    answer_requests(&k);
    return k.doubtful_spaces;
}
