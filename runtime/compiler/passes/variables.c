/* Moves the variables that could not become values into memory that outlasts a phase, and has
 * room for several work-items.
 *
 * A plain array, which is only ever indexed and always with one element size, is interleaved: the
 * work-items' copies of an element lie side by side, so a uniform index is one vector access. Any
 * other variable keeps its layout, and the copies follow each other. */
#include "compiler/passes/phases.h"

enum { MAX_PLACED_BYTES = 1 << 30 };

typedef struct usage {
    const ir_node *variable; /* For a pointer: what it was made from by offsets alone. */
    unsigned element_bytes;  /* For a variable. */
    bool is_irregular;
} usage;

static usage *find_usage(ir_function *function)
{
    usage *usages = IR_TABLE(function, usage);
    IR_FOR_EACH (node, function->body) {
        if (node->op == IR_VARIABLE)
            usages[node->id].variable = node;
        for (size_t i = 0; i < node->operands.count; i++) {
            const ir_node *variable = usages[ir_operand(node, i)->id].variable;
            if (!variable)
                continue;
            usage *use = &usages[variable->id];
            if (node->op == IR_OFFSET) {
                usages[node->id].variable = variable;
            } else if (i == 0 && ir_is_access(node)) {
                unsigned bytes = ir_type_bytes(ir_access_type(node));
                use->is_irregular |=
                    node->alignment < bytes || (use->element_bytes && use->element_bytes != bytes);
                use->element_bytes = bytes;
            } else {
                use->is_irregular = true;
            }
        }
    }
    return usages;
}

static void place_variable(ir_builder *builder, ir_node *node, const usage *use, ir_node *slot,
                           uint32_t slots)
{
    ir_module *module = builder->function->module;
    const ir_object *one = node->object;
    uint64_t bytes = (one->bytes + one->alignment - 1) / one->alignment * one->alignment;
    if (bytes * slots > MAX_PLACED_BYTES)
        arena_fail(module->memory, WEFT_ERROR_UNSUPPORTED,
                   "'%s' takes over %d MiB for a group of %u work-items: use smaller groups",
                   one->name, MAX_PLACED_BYTES >> 20, slots);
    ir_object *copies = ir_object_create(module, IR_OBJECT_SHARED, IR_PRIVATE, one->name,
                                         bytes * slots, one->alignment);
    ir_node *start =
        ir_build_with(builder, IR_MUL, slot, use->is_irregular ? bytes : use->element_bytes);
    node->op = IR_OFFSET;
    node->object = NULL;
    ir_add_operand(builder->function, node, ir_address(builder->function, copies));
    ir_add_operand(builder->function, node, start);
}

static void split_wide_access(ir_builder *builder, ir_node *access, uint32_t slots,
                              ir_map *replacements)
{
    ir_type type = ir_access_type(access);
    unsigned bytes = ir_type_bytes(type);
    for (size_t i = 0; i < ir_access_count(access); i++) {
        ir_node *pointer =
            ir_build_displaced(builder, ir_operand(access, 0), (int64_t)(i * bytes * slots));
        if (access->op == IR_STORE)
            ir_build_store(builder, pointer, ir_operand(access, i + 1), bytes);
        else
            ir_map_set(replacements, access->results.items[i],
                       ir_build_load(builder, type, pointer, bytes));
    }
    ir_remove(access);
}

void phases_place_variables(ir_function *function, ir_node *slot, uint32_t slots)
{
    const usage *usages = find_usage(function);
    uint32_t known_nodes = function->node_count;
    ir_map replacements = {.memory = function->module->memory};
    for (ir_node *node = ir_walk(function->body, function->body), *next; node; node = next) {
        next = ir_walk(function->body, node);
        ir_map_replace_operands(&replacements, node);
        ir_builder builder = ir_builder_before(function, node);
        if (node->op == IR_VARIABLE) {
            place_variable(&builder, node, &usages[node->id], slot, slots);
            continue;
        }
        if ((node->op != IR_OFFSET && !ir_is_access(node)) ||
            ir_operand(node, 0)->id >= known_nodes)
            continue;
        const ir_node *variable = usages[ir_operand(node, 0)->id].variable;
        if (!variable || usages[variable->id].is_irregular || slots == 1)
            continue;
        if (node->op == IR_OFFSET)
            node->operands.items[1] = ir_build_with(&builder, IR_MUL, ir_operand(node, 1), slots);
        else if (ir_access_count(node) > 1)
            split_wide_access(&builder, node, slots, &replacements);
        else
            node->alignment = (uint16_t)usages[variable->id].element_bytes;
    }
}

void phases_restore_variables(ir_function *function)
{
    ir_map variables = {.memory = function->module->memory};
    IR_FOR_EACH (node, function->body) {
        for (size_t i = 0; i < node->operands.count; i++) {
            const ir_node *address = ir_operand(node, i);
            if (address->op != IR_ADDRESS || address->type != IR_PRIVATE ||
                ir_map_get(&variables, address))
                continue;
            address->object->kind = IR_OBJECT_VARIABLE;
            ir_builder top = ir_builder_before(function, function->body->body->first);
            ir_map_set(&variables, address, ir_build_variable(&top, address->object));
        }
        ir_map_replace_operands(&variables, node);
    }
}
