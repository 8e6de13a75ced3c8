/* Inlining. A call becomes a block with the same results, and the callee's returns break from it.
 */
#include "compiler/passes/passes.h"

static bool has_pointer(const ir_nodes *values)
{
    for (size_t i = 0; i < values->count; i++) {
        if (ir_is_pointer(values->items[i]->type))
            return true;
    }
    return false;
}

bool pass_is_pure(const ir_function *function)
{
    if (has_pointer(&function->body->parameters) || has_pointer(&function->body->results))
        return false;
    IR_FOR_EACH (node, function->body) {
        if (ir_has_effect(node) || node->op == IR_VARIABLE || node->op == IR_QUERY)
            return false;
        for (size_t i = 0; i < node->operands.count; i++) {
            const ir_node *operand = ir_operand(node, i);
            if (operand->op == IR_ADDRESS && operand->object->kind != IR_OBJECT_TABLE)
                return false;
        }
        if (ir_is_access(node) && ir_pointer_base(ir_operand(node, 0))->op != IR_ADDRESS)
            return false;
    }
    return true;
}

static void inline_call(ir_function *function, ir_node *call, ir_map *map)
{
    const ir_function *callee = call->callee;
    ir_cloner cloner = {.builder = ir_builder_before(function, call), .map = *map};
    for (size_t i = 0; i < call->operands.count; i++)
        ir_map_set(&cloner.map, callee->body->parameters.items[i], ir_operand(call, i));

    ir_region *body = ARENA_NEW(function->module->memory, ir_region);
    body->owner = call;
    call->callee = NULL;
    ir_become_block(call, body);
    ir_clone_body(&cloner, callee, call);
    *map = cloner.map;
}

void pass_inline_call(ir_function *function, ir_node *call)
{
    inline_call(function, call, &(ir_map){.memory = function->module->memory});
}

static void check_depth(const ir_function *function, const ir_region *region, unsigned depth)
{
    /* Later passes wrap code in a few more constructs, so some room is kept. */
    enum { LIMIT = IR_MAX_DEPTH * 3 / 4 };
    if (depth > LIMIT)
        arena_fail(function->module->memory, WEFT_ERROR_COMPILE,
                   "'%s' is too deeply nested: with its helpers inlined, it has over %d levels",
                   function->name, LIMIT);
    for (const ir_node *node = region->first; node; node = node->next) {
        if (node->body)
            check_depth(function, node->body, depth + 1);
        if (node->otherwise)
            check_depth(function, node->otherwise, depth + 1);
    }
}

size_t pass_inline(ir_function *function, const bool *chosen)
{
    /* One map serves every call, because a value is always mapped anew before it is used. */
    ir_map map = {.memory = function->module->memory};
    size_t count = 0;
    IR_FOR_EACH (node, function->body) {
        if (node->op == IR_CALL && chosen[node->callee->id]) {
            inline_call(function, node, &map);
            count++;
        }
    }
    if (count)
        check_depth(function, function->body->body, 0);
    return count;
}
