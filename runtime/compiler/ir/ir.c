/* The IR's tables, and the making, linking and walking of nodes. */
#include "compiler/ir/ir.h"

#include <string.h>

const ir_op_info ir_ops[IR_OP_COUNT] = {
#define IR_OP(name, text, signature, properties) {text, IR_SIGNATURE_##signature, properties},
#include "compiler/ir/operations.def"
#undef IR_OP
};

static const struct {
    const char *name;
    unsigned bits;
} types[IR_TYPE_COUNT] = {
    [IR_VOID] = {"void", 0},
    [IR_BOOL] = {"bool", 1},
    [IR_I8] = {"i8", 8},
    [IR_I16] = {"i16", 16},
    [IR_I32] = {"i32", 32},
    [IR_I64] = {"i64", 64},
    [IR_F16] = {"f16", 16},
    [IR_BF16] = {"bf16", 16},
    [IR_F32] = {"f32", 32},
    [IR_F64] = {"f64", 64},
    [IR_PRIVATE] = {"private", 64},
    [IR_LOCAL] = {"local", 64},
    [IR_GLOBAL] = {"global", 64},
    [IR_READ_ONLY] = {"read_only", 64},
};

const char *ir_type_name(ir_type type)
{
    return types[type].name;
}

unsigned ir_type_bits(ir_type type)
{
    return types[type].bits;
}

unsigned ir_type_bytes(ir_type type)
{
    return (types[type].bits + 7) / 8;
}

ir_type ir_integer_type(unsigned bytes)
{
    return (ir_type)(IR_I8 + __builtin_ctz(bytes));
}

ir_module *ir_module_create(arena *memory)
{
    ir_module *module = ARENA_NEW(memory, ir_module);
    module->memory = memory;
    return module;
}

ir_object *ir_object_create(ir_module *module, ir_object_kind kind, ir_type space, const char *name,
                            uint64_t bytes, uint32_t alignment)
{
    ir_object *object = ARENA_NEW(module->memory, ir_object);
    *object = (ir_object){.kind = kind,
                          .space = space,
                          .id = (uint32_t)module->objects.count,
                          .name = name,
                          .bytes = bytes,
                          .alignment = alignment};
    LIST_PUSH(module->memory, &module->objects, object);
    return object;
}

ir_function *ir_function_create(ir_module *module, const char *name)
{
    ir_function *function = ARENA_NEW(module->memory, ir_function);
    function->module = module;
    function->id = (uint32_t)module->functions.count;
    function->name = name;
    function->body = ir_node_create(function, IR_BLOCK, IR_VOID);
    LIST_PUSH(module->memory, &module->functions, function);
    return function;
}

static ir_region *create_region(arena *memory, ir_node *owner)
{
    ir_region *region = ARENA_NEW(memory, ir_region);
    region->owner = owner;
    return region;
}

ir_node *ir_node_create(ir_function *function, ir_op op, ir_type type)
{
    arena *memory = function->module->memory;
    if (function->node_count == IR_MAX_NODES)
        arena_fail(memory, WEFT_ERROR_COMPILE,
                   "'%s' is too large: with its helpers inlined, it has over %d operations",
                   function->name, IR_MAX_NODES);
    ir_node *node = ARENA_NEW(memory, ir_node);
    node->op = op;
    node->type = type;
    node->id = function->node_count++;
    if (ir_has(node, IR_CONSTRUCT))
        node->body = create_region(memory, node);
    if (op == IR_IF)
        node->otherwise = create_region(memory, node);
    return node;
}

void ir_add_operand(ir_function *function, ir_node *node, ir_node *operand)
{
    LIST_PUSH(function->module->memory, &node->operands, operand);
}

static ir_node *add_owned(ir_function *function, ir_op op, ir_node *owner, ir_nodes *list,
                          ir_type type)
{
    ir_node *node = ir_node_create(function, op, type);
    node->owner = owner;
    node->index = (uint32_t)list->count;
    LIST_PUSH(function->module->memory, list, node);
    return node;
}

ir_node *ir_add_result(ir_function *function, ir_node *owner, ir_type type)
{
    return add_owned(function, IR_RESULT, owner, &owner->results, type);
}

ir_node *ir_add_parameter(ir_function *function, ir_node *owner, ir_type type)
{
    return add_owned(function, IR_PARAMETER, owner, &owner->parameters, type);
}

/* A function's floating values, in a hash table with open addressing. */
struct ir_floating {
    size_t count, capacity;
    ir_node *slots[];
};

static ir_node **find_floating(struct ir_floating *table, const ir_node *key)
{
    uint64_t hash = key->bits + (uintptr_t)key->object + ((uint64_t)key->type << 24);
    hash = (hash ^ hash >> 32) * UINT64_C(0x9e3779b97f4a7c15);
    for (size_t at = hash >> 32;; at++) {
        ir_node **slot = &table->slots[at & (table->capacity - 1)];
        const ir_node *node = *slot;
        if (!node || (node->op == key->op && node->type == key->type && node->bits == key->bits &&
                      node->object == key->object))
            return slot;
    }
}

static void grow_floating(ir_function *function)
{
    const struct ir_floating *old = function->floating;
    size_t capacity = old ? 4 * old->capacity : 32;
    struct ir_floating *table =
        arena_allocate(function->module->memory, 1, sizeof *table + capacity * sizeof(ir_node *));
    table->capacity = capacity;
    for (size_t i = 0; old && i < old->capacity; i++) {
        if (old->slots[i]) {
            *find_floating(table, old->slots[i]) = old->slots[i];
            table->count++;
        }
    }
    function->floating = table;
}

static ir_node *intern(ir_function *function, ir_op op, ir_type type, uint64_t bits,
                       ir_object *object)
{
    if (!function->floating || 2 * function->floating->count >= function->floating->capacity)
        grow_floating(function);
    ir_node key = {.op = op, .type = type, .bits = bits, .object = object};
    ir_node **slot = find_floating(function->floating, &key);
    if (!*slot) {
        *slot = ir_node_create(function, op, type);
        (*slot)->bits = bits;
        (*slot)->object = object;
        function->floating->count++;
    }
    return *slot;
}

ir_node *ir_constant(ir_function *function, ir_type type, uint64_t bits)
{
    unsigned width = ir_type_bits(type);
    if (width < 64)
        bits &= (UINT64_C(1) << width) - 1;
    return intern(function, IR_CONSTANT, type, bits, NULL);
}

ir_node *ir_undefined(ir_function *function, ir_type type)
{
    return intern(function, IR_UNDEFINED, type, 0, NULL);
}

ir_node *ir_address(ir_function *function, ir_object *object)
{
    return intern(function, IR_ADDRESS, object->space, 0, object);
}

bool ir_has_floating(const ir_function *function, const ir_node *node)
{
    return function->floating && *find_floating(function->floating, node) == node;
}

void ir_insert(ir_region *region, ir_node *before, ir_node *node)
{
    node->region = region;
    node->next = before;
    node->previous = before ? before->previous : region->last;
    *(node->previous ? &node->previous->next : &region->first) = node;
    *(before ? &before->previous : &region->last) = node;
}

void ir_remove(ir_node *node)
{
    *(node->previous ? &node->previous->next : &node->region->first) = node->next;
    *(node->next ? &node->next->previous : &node->region->last) = node->previous;
    node->region = NULL;
    node->previous = node->next = NULL;
}

ir_node *ir_walk(const ir_node *root, const ir_node *node)
{
    if (node->body && node->body->first)
        return node->body->first;
    if (node->otherwise && node->otherwise->first)
        return node->otherwise->first;
    for (; node != root; node = node->region->owner) {
        if (node->next)
            return node->next;
        const ir_region *sibling = node->region->owner->otherwise;
        if (sibling && sibling != node->region && sibling->first)
            return sibling->first;
    }
    return NULL;
}
