/* Calls that were not inlined. A callee takes a vector for each parameter and then the mask, and
 * returns a struct of vectors. It is written once for each width that it is called at. */
#include "plugins/cpu/codegen/emit.h"

static LLVMTypeRef *vector_types(const emitter *e, const ir_nodes *values, unsigned lanes)
{
    LLVMTypeRef *types = ARENA_ARRAY(e->memory, LLVMTypeRef, values->count + 1);
    for (size_t i = 0; i < values->count; i++)
        types[i] = emit_type(e, values->items[i]->type, lanes);
    return types;
}

static LLVMValueRef find_callee(emitter *e, const ir_function *function, unsigned lanes)
{
    for (size_t i = 0; i < e->callees.count; i++) {
        if (e->callees.items[i].function == function && e->callees.items[i].lanes == lanes)
            return e->callees.items[i].code;
    }
    const ir_node *body = function->body;
    unsigned count = (unsigned)body->parameters.count;
    LLVMTypeRef *parameters = vector_types(e, &body->parameters, lanes);
    parameters[count] = emit_type(e, IR_BOOL, lanes);
    LLVMTypeRef results = LLVMStructTypeInContext(
        e->context, vector_types(e, &body->results, lanes), (unsigned)body->results.count, false);
    LLVMValueRef code =
        emit_add_function(e, "helper", LLVMFunctionType(results, parameters, count + 1, false));
    LLVMSetLinkage(code, LLVMInternalLinkage);
    LIST_PUSH(e->memory, &e->callees, ((emit_callee){function, lanes, code}));
    return code;
}

void gang_call(gang *g, const ir_node *call)
{
    emitter *e = g->out;
    LLVMValueRef code = find_callee(e, call->callee, g->form.lanes);
    unsigned count = (unsigned)call->operands.count;
    LLVMValueRef *arguments = ARENA_ARRAY(e->memory, LLVMValueRef, count + 1);
    for (unsigned row = 0; row < g->form.rows; row++) {
        for (unsigned i = 0; i < count; i++)
            arguments[i] = gang_vector(g, ir_operand(call, i), row);
        arguments[count] = gang_mask(g, row);
        LLVMValueRef results = LLVMBuildCall2(e->builder, LLVMGlobalGetValueType(code), code,
                                              arguments, count + 1, "");
        for (unsigned i = 0; i < call->results.count; i++)
            g->values[call->results.items[i]->id].row[row] =
                LLVMBuildExtractValue(e->builder, results, i, "");
    }
}

static void emit_callee_code(emitter *e, emit_callee callee)
{
    const ir_node *body = callee.function->body;
    emit_begin_function(e, callee.code);
    gang g = gang_create(e, callee.function, (gang_form){IR_LOCAL_ID, callee.lanes, .rows = 1});
    unsigned count = (unsigned)body->parameters.count;
    for (unsigned i = 0; i < count; i++)
        g.values[body->parameters.items[i]->id].row[0] = LLVMGetParam(callee.code, i);

    LLVMValueRef zeros = LLVMConstNull(LLVMGetReturnType(LLVMGlobalGetValueType(callee.code)));
    LLVMBasicBlockRef empty_row = emit_block(e);
    if (callee.lanes > 1) {
        g.mask.row[0] = LLVMGetParam(callee.code, count);
        emit_continue_if(e, emit_any(e, g.mask.row[0]), empty_row, true);
    }
    gang_run(&g, callee.function);
    LLVMValueRef results = zeros;
    for (unsigned i = 0; i < body->results.count; i++)
        results = LLVMBuildInsertValue(e->builder, results,
                                       gang_vector(&g, body->results.items[i], 0), i, "");
    LLVMBuildRet(e->builder, results);
    emit_enter(e, empty_row);
    LLVMBuildRet(e->builder, zeros);
}

void emit_callees(emitter *e)
{
    for (size_t i = 0; i < e->callees.count; i++)
        emit_callee_code(e, e->callees.items[i]);
}
