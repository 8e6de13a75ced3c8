/* Shorthands for writing IR. */
#include "compiler/ir/ir.h"

ir_builder ir_builder_before(ir_function *function, ir_node *node)
{
    return (ir_builder){function, node->region, node, node->location, node->is_exact};
}

ir_node *ir_build(ir_builder *builder, ir_op op, ir_type type, ir_node *const *operands,
                  size_t count)
{
    ir_node *node = ir_node_create(builder->function, op, type);
    node->location = builder->location;
    node->is_exact = builder->is_exact;
    for (size_t i = 0; i < count; i++)
        ir_add_operand(builder->function, node, operands[i]);
    ir_insert(builder->region, builder->before, node);
    return node;
}

ir_node *ir_build_unary(ir_builder *builder, ir_op op, ir_node *a)
{
    return ir_build(builder, op, a->type, &a, 1);
}

ir_node *ir_build_binary(ir_builder *builder, ir_op op, ir_node *a, ir_node *b)
{
    ir_signature signature = ir_ops[op].signature;
    bool compares =
        signature == IR_SIGNATURE_INT_COMPARE || signature == IR_SIGNATURE_FLOAT_COMPARE;
    return ir_build(builder, op, compares ? IR_BOOL : a->type, (ir_node *[]){a, b}, 2);
}

ir_node *ir_build_ternary(ir_builder *builder, ir_op op, ir_node *a, ir_node *b, ir_node *c)
{
    return ir_build(builder, op, c->type, (ir_node *[]){a, b, c}, 3);
}

ir_node *ir_build_convert(ir_builder *builder, ir_op op, ir_type type, ir_node *a)
{
    return ir_build(builder, op, type, &a, 1);
}

ir_node *ir_build_load(ir_builder *builder, ir_type type, ir_node *pointer, unsigned alignment)
{
    ir_node *load = ir_build(builder, IR_LOAD, type, &pointer, 1);
    load->alignment = (uint16_t)alignment;
    return load;
}

ir_node *ir_build_store(ir_builder *builder, ir_node *pointer, ir_node *value, unsigned alignment)
{
    ir_node *store = ir_build(builder, IR_STORE, IR_VOID, (ir_node *[]){pointer, value}, 2);
    store->alignment = (uint16_t)alignment;
    return store;
}

ir_node *ir_build_variable(ir_builder *builder, ir_object *object)
{
    ir_node *variable = ir_build(builder, IR_VARIABLE, IR_PRIVATE, NULL, 0);
    variable->object = object;
    return variable;
}

ir_node *ir_build_call(ir_builder *builder, ir_function *callee, ir_node *const *arguments)
{
    const ir_node *body = callee->body;
    ir_node *call = ir_build(builder, IR_CALL, IR_VOID, arguments, body->parameters.count);
    call->callee = callee;
    for (size_t i = 0; i < body->results.count; i++)
        ir_add_result(builder->function, call, body->results.items[i]->type);
    return call;
}

ir_node *ir_build_jump(ir_builder *builder, ir_op op, ir_node *target, ir_node *const *values,
                       size_t count)
{
    ir_node *jump = ir_build(builder, op, IR_VOID, values, count);
    jump->target = target;
    return jump;
}
