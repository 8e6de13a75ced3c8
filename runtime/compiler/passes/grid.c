/* grid_barrier() without spinning: the kernel is cut into phases, and each dispatch runs one.
 *
 * All that must outlast a dispatch moves into one buffer: the values that live across a grid
 * barrier, the variables, and local memory. Each object has a part of the buffer, in which the
 * copies for its work-items or groups follow each other. Pointers to it become global pointers, and
 * so can be kept too. */
#include "compiler/passes/phases.h"

typedef struct grid {
    ir_builder top;
    ir_object *state;
    ir_node *group, *groups, *item; /* i64, in the whole range. */
    ir_map places;                  /* From each shared object's address. */
    uint64_t group_bytes;           /* Laid out so far. */
} grid;

static bool moves(ir_type type)
{
    return type == IR_PRIVATE || type == IR_LOCAL;
}

static void place_object(grid *g, ir_object *object)
{
    ir_builder *b = &g->top;
    bool is_local = object->space == IR_LOCAL;
    uint64_t bytes =
        (object->bytes + object->alignment - 1) / object->alignment * object->alignment;
    ir_node *part = ir_build_with(b, IR_MUL, g->groups, g->group_bytes);
    ir_node *copy = ir_build_with(b, IR_MUL, is_local ? g->group : g->item, bytes);
    ir_node *start =
        ir_build_displaced(b, ir_address(b->function, g->state), PASS_GRID_HEADER_BYTES);
    ir_map_set(&g->places, ir_address(b->function, object),
               ir_build_binary(b, IR_OFFSET, start, ir_build_binary(b, IR_ADD, part, copy)));
    g->group_bytes += is_local ? bytes : bytes * phases_group_items(b->function->module);
}

/* The most aligned come first, so that no part needs padding. */
static void place_objects(grid *g)
{
    const ir_module *module = g->top.function->module;
    for (uint32_t alignment = UINT32_C(1) << 31; alignment; alignment /= 2) {
        for (size_t i = 0; i < module->objects.count; i++) {
            ir_object *object = module->objects.items[i];
            if (object->kind == IR_OBJECT_SHARED && object->alignment == alignment)
                place_object(g, object);
        }
    }
}

static void retype(ir_node *const *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (moves(values[i]->type))
            values[i]->type = IR_GLOBAL;
    }
}

static void move_to_buffer(grid *g)
{
    ir_function *kernel = g->top.function;
    IR_FOR_EACH (node, kernel->body) {
        ir_map_replace_operands(&g->places, node);
        for (size_t i = 0; i < node->operands.count; i++) {
            /* A null pointer changes type, and an unset value may now be written to a buffer. */
            ir_type type = ir_operand(node, i)->type;
            if (moves(type) || ir_operand(node, i)->op == IR_UNDEFINED)
                node->operands.items[i] = ir_constant(kernel, moves(type) ? IR_GLOBAL : type, 0);
        }
        retype(&node, 1);
        retype(node->parameters.items, node->parameters.count);
        retype(node->results.items, node->results.count);
        if (node->op == IR_BARRIER || node->op == IR_FENCE)
            node->index = IR_FENCE_GLOBAL;
        if (node->alignment > PASS_GRID_HEADER_BYTES)
            node->alignment = PASS_GRID_HEADER_BYTES;
    }
}

static ir_node *copy_expression(ir_cloner *cloner, ir_node *value)
{
    if (!ir_has(value, IR_FLOATING) && !ir_map_get(&cloner->map, value)) {
        for (size_t i = 0; i < value->operands.count; i++)
            copy_expression(cloner, ir_operand(value, i));
        ir_clone(cloner, value);
    }
    return ir_clone_value(cloner, value);
}

static void build_round(ir_builder *b, const phase_list *phases, ir_object *state)
{
    ir_node *own = ir_address(b->function, phases->carries.items[0].out);
    ir_node *next = phases_build_step(b, phases, ir_build_load(b, IR_I32, own, 4));
    ir_node *branch = ir_begin_if(b, ir_build_with(b, IR_NE, next, PHASE_FINISHED));
    ir_build_store(b, ir_address(b->function, state), ir_constant(b->function, IR_I32, 1), 4);
    ir_end_if(b, branch, NULL);
}

uint64_t pass_split_grid(ir_module *module, ir_object *state, ir_node *group, ir_node *groups)
{
    phases_place_variables(module->kernel, ir_constant(module->kernel, IR_I32, 0), 1);
    phase_list phases = phases_for_item(module, IR_GRID_BARRIER);
    ir_builder builder = phases_begin_kernel(module);
    build_round(&builder, &phases, state);
    phases_end_kernel(&builder, &phases);

    ir_function *kernel = module->kernel;
    pass_tidy(kernel);
    pass_drop_dead_objects(module);
    ir_cloner cloner = {ir_builder_before(kernel, kernel->body->body->first),
                        .map = {.memory = module->memory}};
    grid g = {cloner.builder, state, .places = {.memory = module->memory}};
    g.group = copy_expression(&cloner, group);
    g.groups = copy_expression(&cloner, groups);
    ir_node *first = ir_build_with(&g.top, IR_MUL, g.group, phases_group_items(module));
    ir_node *own = ir_build_convert(&g.top, IR_ZEXT, IR_I64, phases_build_item_number(&g.top));
    g.item = ir_build_binary(&g.top, IR_ADD, first, own);
    place_objects(&g);
    move_to_buffer(&g);
    pass_tidy(kernel);
    pass_drop_dead_objects(module);
    return g.group_bytes;
}
