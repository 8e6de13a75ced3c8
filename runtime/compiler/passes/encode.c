/* Pointers as numbers, for targets where an access must name its object.
 *
 * An encoded pointer is its object's number times 2^48, plus its offset; null is zero. Splitting
 * the pointers first leaves few that need this: those that really may be in more than one object.
 * An access through one tests the number against each object that can flow there. */
#include "compiler/passes/encode.h"

enum { OFFSET_BITS = 48 };

typedef struct encoder {
    ir_function *kernel;
    arena *memory;
    unsigned spaces;
    /* An access that is in no object goes to `stray`, or through null, or else does nothing. */
    ir_object *stray;
    bool keeps_faults;
    ir_nodes *breaks;
    ir_nodes escaped; /* Pointers that are stored, or turned into integers. */
    uint32_t *visits; /* For each node, the last search that reached it. */
    uint32_t searches;
    ir_nodes *candidates; /* For each access whose object is not known. */
    ir_map numbers;       /* For each object's pointer. */
    uint64_t objects;
    ir_map replacements;
    ir_builder builder;
} encoder;

static bool is_encoded(const encoder *e, const ir_node *value)
{
    return ir_is_pointer(value->type) && (e->spaces >> value->type & 1);
}

static bool is_object(const ir_node *pointer)
{
    return pointer->op == IR_ADDRESS || pointer->op == IR_VARIABLE;
}

/* So that any access can name any of them. */
static void hoist_variables(ir_function *kernel)
{
    ir_region *top = kernel->body->body;
    for (ir_node *node = top->first, *next; node; node = next) {
        next = ir_walk(kernel->body, node);
        if (node->op == IR_VARIABLE) {
            ir_remove(node);
            ir_insert(top, top->first, node);
        }
    }
}

/* ---- Which objects an access may reach ---- */

static void reach(encoder *e, ir_nodes *pending, ir_node *pointer)
{
    if (e->visits[pointer->id] != e->searches) {
        e->visits[pointer->id] = e->searches;
        LIST_PUSH(e->memory, pending, pointer);
    }
}

static ir_nodes find_objects(encoder *e, ir_node *start)
{
    ir_nodes pending = {0}, sources = {0}, found = {0};
    e->searches++;
    reach(e, &pending, start);
    while (pending.count) {
        ir_node *pointer = pending.items[--pending.count];
        sources.count = 0;
        if (is_object(pointer))
            LIST_PUSH(e->memory, &found, pointer);
        const ir_nodes *from =
            ir_pointer_sources(e->memory, e->breaks, pointer, &sources) ? &sources : &e->escaped;
        for (size_t i = 0; i < from->count; i++) {
            if (from->items[i]->type == start->type)
                reach(e, &pending, from->items[i]);
        }
    }
    return found;
}

static void find_candidates(encoder *e)
{
    IR_FOR_EACH (node, e->kernel->body) {
        if (ir_is_access(node) && is_encoded(e, ir_operand(node, 0)) &&
            !is_object(ir_pointer_base(ir_operand(node, 0))))
            e->candidates[node->id] = find_objects(e, ir_operand(node, 0));
    }
}

/* ---- Rewriting ---- */

static ir_node *resize(encoder *e, ir_type type, ir_node *amount)
{
    if (amount->type == type)
        return amount;
    return ir_build_convert(&e->builder, type == IR_I64 ? IR_SEXT : IR_NARROW, type, amount);
}

/* The sum of the offsets from a pointer's base. */
static ir_node *amount_of(encoder *e, ir_type type, const ir_node *pointer)
{
    ir_node *sum = ir_constant(e->kernel, type, 0);
    for (; pointer->op == IR_OFFSET; pointer = ir_operand(pointer, 0))
        sum = ir_build_binary(&e->builder, IR_ADD, resize(e, type, ir_operand(pointer, 1)), sum);
    return sum;
}

/* Selects, results, parameters and loads have been made i64 already, where they stand. */
static ir_node *encode_base(encoder *e, ir_node *base)
{
    if (base->type == IR_I64)
        return base;
    if (!is_object(base))
        return ir_constant(e->kernel, IR_I64, 0);
    if (!ir_map_get(&e->numbers, base))
        ir_map_set(&e->numbers, base, ir_constant(e->kernel, IR_I64, ++e->objects << OFFSET_BITS));
    return ir_map_get(&e->numbers, base);
}

static ir_node *encode(encoder *e, ir_node *pointer)
{
    return ir_build_binary(&e->builder, IR_ADD, encode_base(e, ir_pointer_base(pointer)),
                           amount_of(e, IR_I64, pointer));
}

static void access_object(encoder *e, const ir_node *access, ir_node *object, ir_node *amount,
                          ir_node *block)
{
    ir_node *pointer = ir_build_binary(&e->builder, IR_OFFSET, object, amount);
    ir_node *copy = ir_build(&e->builder, access->op, access->type, access->operands.items,
                             access->operands.count);
    copy->operands.items[0] = pointer;
    copy->index = access->index;
    copy->alignment = access->alignment;
    copy->is_volatile = access->is_volatile;
    for (size_t i = 0; i < access->results.count; i++)
        ir_add_result(e->kernel, copy, access->results.items[i]->type);
    ir_build_jump(&e->builder, IR_BREAK, block, copy->results.count ? copy->results.items : &copy,
                  block->results.count);
}

static void choose_object(encoder *e, ir_node *access, ir_type space, ir_type amount_type)
{
    ir_builder *b = &e->builder;
    ir_node *encoded = encode(e, ir_operand(access, 0));
    ir_node *number = ir_build_with(b, IR_AND, encoded, UINT64_MAX << OFFSET_BITS);
    ir_node *amount = resize(e, amount_type, ir_build_binary(b, IR_XOR, encoded, number));
    ir_node *block = ir_build(b, IR_BLOCK, IR_VOID, NULL, 0);
    ir_node *zeros[IR_MAX_WIDE];
    for (size_t i = 0; access->op != IR_STORE && i < ir_access_count(access); i++) {
        const ir_node *output = ir_access_output(access, i);
        ir_map_set(&e->replacements, output, ir_add_result(e->kernel, block, output->type));
        zeros[i] = ir_constant(e->kernel, output->type, 0);
    }
    ir_enter(b, block->body);
    const ir_nodes *objects = &e->candidates[access->id];
    for (size_t i = 0; i < objects->count; i++) {
        ir_node *matches = ir_build_binary(b, IR_EQ, number, encode_base(e, objects->items[i]));
        ir_node *branch = ir_begin_if(b, matches);
        access_object(e, access, objects->items[i], amount, block);
        ir_end_if(b, branch, NULL);
    }
    if (e->stray)
        access_object(e, access, ir_address(e->kernel, e->stray), amount, block);
    else if (e->keeps_faults)
        access_object(e, access, ir_constant(e->kernel, space, 0), amount, block);
    else
        ir_build_jump(b, IR_BREAK, block, zeros, block->results.count);
    ir_remove(access);
}

static void rewrite_address(encoder *e, ir_node *access, ir_type space)
{
    bool is_small = e->kernel->module->small_buffers || space == IR_PRIVATE || space == IR_LOCAL;
    ir_type amount_type = is_small ? IR_I32 : IR_I64;
    ir_node *pointer = ir_operand(access, 0);
    if (!is_object(ir_pointer_base(pointer)))
        choose_object(e, access, space, amount_type);
    else if (pointer->op == IR_OFFSET)
        access->operands.items[0] = ir_build_binary(
            &e->builder, IR_OFFSET, ir_pointer_base(pointer), amount_of(e, amount_type, pointer));
}

static void retype(const encoder *e, ir_node *const *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (is_encoded(e, values[i]))
            values[i]->type = IR_I64;
    }
}

/* Offsets keep their types while they are read, and end as dead code. */
static void rewrite(encoder *e, ir_node *node, ir_type first_operand_type)
{
    bool is_access = ir_is_access(node);
    for (size_t i = is_access; i < node->operands.count; i++) {
        if (is_encoded(e, ir_operand(node, i)))
            node->operands.items[i] = encode(e, ir_operand(node, i));
    }
    retype(e, &node, 1);
    retype(e, node->parameters.items, node->parameters.count);
    retype(e, node->results.items, node->results.count);
    if (node->op == IR_BITCAST && node->type == ir_operand(node, 0)->type) {
        ir_map_set(&e->replacements, node, ir_operand(node, 0));
        ir_remove(node);
    } else if (is_access && (e->spaces >> first_operand_type & 1)) {
        rewrite_address(e, node, first_operand_type);
    }
}

static void encode_all(ir_function *kernel, unsigned spaces, ir_object *stray, bool keeps_faults)
{
    hoist_variables(kernel);
    pass_split_pointers(kernel);
    pass_tidy(kernel);

    arena *memory = kernel->module->memory;
    encoder e = {kernel,
                 memory,
                 spaces,
                 stray,
                 keeps_faults,
                 ir_collect_breaks(kernel),
                 ir_escaping_pointers(kernel),
                 IR_TABLE(kernel, uint32_t),
                 .candidates = IR_TABLE(kernel, ir_nodes),
                 .numbers = {.memory = memory},
                 .replacements = {.memory = memory}};
    find_candidates(&e);
    ir_type *spaces_accessed = IR_TABLE(kernel, ir_type);
    IR_FOR_EACH (node, kernel->body)
        spaces_accessed[node->id] = ir_is_access(node) ? ir_operand(node, 0)->type : IR_VOID;
    for (ir_node *node = kernel->body->body->first, *next; node; node = next) {
        next = ir_walk(kernel->body, node);
        ir_map_replace_operands(&e.replacements, node);
        e.builder = ir_builder_before(kernel, node);
        if (node->op != IR_VARIABLE && (node->op != IR_OFFSET || !is_encoded(&e, node)))
            rewrite(&e, node, spaces_accessed[node->id]);
    }
    pass_drop_dead_code(kernel);
    pass_tidy(kernel);
}

void pass_encode_pointers(ir_function *kernel, unsigned spaces)
{
    encode_all(kernel, spaces, NULL, false);
}

void pass_part_objects(ir_function *kernel, unsigned spaces)
{
    encode_all(kernel, spaces, NULL, true);
}

void pass_name_objects(ir_function *kernel, ir_object *stray)
{
    encode_all(kernel, UINT32_MAX, stray, false);
}
