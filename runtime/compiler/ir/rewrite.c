#include "compiler/ir/rewrite.h"

#include <string.h>

ir_node *ir_map_get(const ir_map *map, const ir_node *key)
{
    return key->id < map->capacity ? map->items[key->id] : NULL;
}

void ir_map_set(ir_map *map, const ir_node *key, ir_node *value)
{
    if (key->id >= map->capacity) {
        size_t capacity = 2 * (size_t)key->id + 16;
        ir_node **items = ARENA_ARRAY(map->memory, ir_node *, capacity);
        if (map->capacity)
            memcpy(items, map->items, map->capacity * sizeof *items);
        map->items = items;
        map->capacity = capacity;
    }
    map->items[key->id] = value;
}

void ir_map_replace_operands(const ir_map *map, ir_node *node)
{
    for (size_t i = 0; i < node->operands.count; i++) {
        for (ir_node *next; (next = ir_map_get(map, ir_operand(node, i)));)
            node->operands.items[i] = next;
    }
}

static const char *copy_name(arena *memory, const char *name)
{
    return arena_copy(memory, name, strlen(name));
}

static ir_object *clone_object(ir_cloner *cloner, ir_object *object)
{
    if (!cloner->objects)
        return object;
    ir_object **copy = &cloner->objects[object->id];
    if (!*copy) {
        ir_module *module = cloner->builder.function->module;
        *copy = ir_object_create(module, object->kind, object->space,
                                 copy_name(module->memory, object->name), object->bytes,
                                 object->alignment);
        (*copy)->binding = object->binding;
        (*copy)->data = object->data;
    }
    return *copy;
}

ir_function *ir_clone_callee(ir_cloner *cloner, ir_function *callee)
{
    if (!cloner->functions)
        return callee;
    if (cloner->functions[callee->id])
        return cloner->functions[callee->id];
    ir_module *module = cloner->builder.function->module;
    ir_function *copy = ir_function_create(module, copy_name(module->memory, callee->name));
    copy->never_inline = callee->never_inline;
    ir_cloner inner = {
        {.function = copy}, {.memory = module->memory}, cloner->objects, cloner->functions};
    const ir_node *body = callee->body;
    for (size_t i = 0; i < body->parameters.count; i++) {
        const ir_node *parameter = body->parameters.items[i];
        ir_map_set(&inner.map, parameter, ir_add_parameter(copy, copy->body, parameter->type));
    }
    for (size_t i = 0; i < body->results.count; i++)
        ir_add_result(copy, copy->body, body->results.items[i]->type);
    ir_clone_body(&inner, callee, copy->body);
    return cloner->functions[callee->id] = copy;
}

ir_node *ir_clone_value(ir_cloner *cloner, ir_node *value)
{
    ir_function *function = cloner->builder.function;
    switch (value->op) {
    case IR_CONSTANT:
        return ir_constant(function, value->type, value->bits);
    case IR_UNDEFINED:
        return ir_undefined(function, value->type);
    case IR_ADDRESS:
        return ir_address(function, clone_object(cloner, value->object));
    default: {
        ir_node *copy = ir_map_get(&cloner->map, value);
        return copy ? copy : value;
    }
    }
}

ir_node *ir_clone_shallow(ir_cloner *cloner, const ir_node *node)
{
    ir_function *function = cloner->builder.function;
    ir_node *copy = ir_build(&cloner->builder, node->op, node->type, NULL, 0);
    copy->alignment = node->alignment;
    copy->is_volatile = node->is_volatile;
    copy->is_exact = node->is_exact;
    copy->bits = node->bits;
    if (node->location.line)
        copy->location = node->location;
    if (node->op == IR_VARIABLE)
        copy->object = clone_object(cloner, node->object);
    else if (node->op == IR_CALL)
        copy->callee = ir_clone_callee(cloner, node->callee);
    else if (node->op == IR_BREAK || node->op == IR_CONTINUE)
        copy->target = ir_clone_value(cloner, node->target);
    for (size_t i = 0; i < node->operands.count; i++)
        ir_add_operand(function, copy, ir_clone_value(cloner, ir_operand(node, i)));
    for (size_t i = 0; i < node->parameters.count; i++) {
        const ir_node *parameter = node->parameters.items[i];
        ir_map_set(&cloner->map, parameter, ir_add_parameter(function, copy, parameter->type));
    }
    for (size_t i = 0; i < node->results.count; i++) {
        const ir_node *result = node->results.items[i];
        ir_map_set(&cloner->map, result, ir_add_result(function, copy, result->type));
    }
    ir_map_set(&cloner->map, node, copy);
    return copy;
}

static void clone_region(ir_cloner *cloner, const ir_region *from, ir_region *to)
{
    ir_builder outer = cloner->builder;
    cloner->builder.region = to;
    cloner->builder.before = NULL;
    for (const ir_node *node = from->first; node; node = node->next)
        ir_clone(cloner, node);
    cloner->builder = outer;
}

ir_node *ir_clone(ir_cloner *cloner, const ir_node *node)
{
    ir_node *copy = ir_clone_shallow(cloner, node);
    if (node->body)
        clone_region(cloner, node->body, copy->body);
    if (node->otherwise)
        clone_region(cloner, node->otherwise, copy->otherwise);
    return copy;
}

void ir_clone_body(ir_cloner *cloner, const ir_function *function, ir_node *block)
{
    ir_map_set(&cloner->map, function->body, block);
    clone_region(cloner, function->body->body, block->body);
}

void ir_move(ir_node *first, const ir_node *end, ir_region *to, ir_node *before)
{
    for (ir_node *node = first, *next; node != end; node = next) {
        next = node->next;
        ir_remove(node);
        ir_insert(to, before, node);
    }
}

void ir_truncate(ir_node *last)
{
    last->next = NULL;
    last->region->last = last;
}

void ir_become_block(ir_node *construct, ir_region *region)
{
    construct->op = IR_BLOCK;
    construct->body = region;
    construct->otherwise = NULL;
    construct->operands.count = 0;
    construct->parameters.count = 0;
}

size_t ir_size(const ir_node *construct, size_t limit)
{
    size_t size = 0;
    IR_FOR_EACH (node, construct) {
        if (++size > limit)
            break;
    }
    return size;
}

bool ir_is_inside(const ir_node *construct, const ir_node *value)
{
    if (value->op == IR_PARAMETER || value->op == IR_RESULT)
        value = value->owner;
    while (value != construct && value->region)
        value = value->region->owner;
    return value == construct;
}

ir_nodes *ir_collect_breaks(ir_function *function)
{
    ir_nodes *breaks = IR_TABLE(function, ir_nodes);
    IR_FOR_EACH (node, function->body) {
        if (node->op == IR_BREAK)
            LIST_PUSH(function->module->memory, &breaks[node->target->id], node);
    }
    return breaks;
}

/* A depth-first search with its own stack, since a chain of calls may be as long as the source. */
ir_function **ir_callees_first(const ir_module *module)
{
    size_t count = module->functions.count, done = 0, depth = 0;
    ir_function **order = ARENA_ARRAY(module->memory, ir_function *, count);
    ir_function **stack = ARENA_ARRAY(module->memory, ir_function *, count);
    const ir_node **reached = ARENA_ARRAY(module->memory, const ir_node *, count);
    for (size_t i = 0; i < count; i++) {
        if (!reached[i])
            stack[depth++] = module->functions.items[i];
        while (depth) {
            ir_function *function = stack[depth - 1];
            const ir_node **at = &reached[function->id];
            const ir_node *node = ir_walk(function->body, *at ? *at : function->body);
            *at = node ? node : function->body;
            if (!node)
                order[done++] = stack[--depth];
            else if (node->op == IR_CALL && !reached[node->callee->id])
                stack[depth++] = node->callee;
        }
    }
    return order;
}

ir_type ir_access_type(const ir_node *access)
{
    if (access->op == IR_STORE)
        return ir_operand(access, 1)->type;
    return access->op == IR_LOAD_WIDE ? access->results.items[0]->type : access->type;
}

size_t ir_access_count(const ir_node *access)
{
    if (access->op == IR_STORE)
        return access->operands.count - 1;
    return access->op == IR_LOAD_WIDE ? access->results.count : 1;
}

const ir_node *ir_access_output(const ir_node *access, size_t index)
{
    return access->op == IR_LOAD_WIDE ? access->results.items[index] : access;
}

bool ir_has_effect(const ir_node *node)
{
    /* Calls that touch memory are always inlined, before any pass that asks this. */
    return node->is_volatile || (ir_has(node, IR_WRITES) && node->op != IR_CALL);
}

ir_node *ir_pointer_base(ir_node *pointer)
{
    while (pointer->op == IR_OFFSET)
        pointer = ir_operand(pointer, 0);
    return pointer;
}

bool ir_pointer_sources(arena *memory, const ir_nodes *breaks, const ir_node *pointer,
                        ir_nodes *sources)
{
    if (pointer->op == IR_OFFSET) {
        LIST_PUSH(memory, sources, ir_operand(pointer, 0));
    } else if (pointer->op == IR_SELECT) {
        LIST_PUSH(memory, sources, ir_operand(pointer, 1));
        LIST_PUSH(memory, sources, ir_operand(pointer, 2));
    } else if (pointer->op == IR_RESULT && ir_has(pointer->owner, IR_CONSTRUCT)) {
        const ir_nodes *leaving = &breaks[pointer->owner->id];
        for (size_t i = 0; i < leaving->count; i++)
            LIST_PUSH(memory, sources, ir_operand(leaving->items[i], pointer->index));
    } else if (pointer->op == IR_PARAMETER && pointer->owner->op == IR_LOOP) {
        const ir_node *last = pointer->owner->body->last;
        LIST_PUSH(memory, sources, ir_operand(pointer->owner, pointer->index));
        if (last->op == IR_CONTINUE)
            LIST_PUSH(memory, sources, ir_operand(last, pointer->index));
    } else {
        return pointer->op != IR_LOAD && pointer->op != IR_RESULT && pointer->op != IR_BITCAST;
    }
    return true;
}

ir_nodes ir_escaping_pointers(const ir_function *function)
{
    ir_nodes escaping = {0};
    IR_FOR_EACH (node, function->body) {
        if (node->op != IR_STORE && node->op != IR_BITCAST)
            continue;
        for (size_t i = node->op == IR_STORE; i < node->operands.count; i++) {
            if (ir_is_pointer(ir_operand(node, i)->type))
                LIST_PUSH(function->module->memory, &escaping, ir_operand(node, i));
        }
    }
    return escaping;
}

ir_node *ir_build_with(ir_builder *builder, ir_op op, ir_node *a, uint64_t bits)
{
    return ir_build_binary(builder, op, a, ir_constant(builder->function, a->type, bits));
}

ir_node *ir_build_displaced(ir_builder *builder, ir_node *pointer, int64_t bytes)
{
    if (!bytes)
        return pointer;
    ir_node *amount = ir_constant(builder->function, IR_I64, (uint64_t)bytes);
    return ir_build_binary(builder, IR_OFFSET, pointer, amount);
}

void ir_enter(ir_builder *builder, ir_region *region)
{
    builder->region = region;
    builder->before = NULL;
}

void ir_leave(ir_builder *builder, ir_node *construct)
{
    builder->region = construct->region;
    builder->before = construct->next;
}

ir_node *ir_begin_if(ir_builder *builder, ir_node *condition)
{
    ir_node *branch = ir_build(builder, IR_IF, IR_VOID, &condition, 1);
    ir_enter(builder, branch->otherwise);
    ir_build_jump(builder, IR_BREAK, branch, NULL, 0);
    ir_enter(builder, branch->body);
    return branch;
}

void ir_end_if(ir_builder *builder, ir_node *branch, ir_node *target)
{
    if (!branch->body->last || !ir_has(branch->body->last, IR_TERMINATOR))
        ir_build_jump(builder, IR_BREAK, target ? target : branch, NULL, 0);
    ir_leave(builder, branch);
}

ir_node *ir_begin_count(ir_builder *builder, ir_node *first, ir_node *end)
{
    ir_node *loop = ir_build(builder, IR_LOOP, IR_VOID, &first, 1);
    ir_node *counter = ir_add_parameter(builder->function, loop, first->type);
    ir_enter(builder, loop->body);
    ir_end_if(builder, ir_begin_if(builder, ir_build_binary(builder, IR_ULE, end, counter)), loop);
    return counter;
}

void ir_end_count(ir_builder *builder, ir_node *counter, uint64_t step)
{
    ir_node *next = ir_build_with(builder, IR_ADD, counter, step);
    ir_build_jump(builder, IR_CONTINUE, counter->owner, &next, 1);
    ir_leave(builder, counter->owner);
}
