/* Holds each value as its shape says, and computes the pure ones. */
#include "plugins/cpu/codegen/emit.h"

static LLVMValueRef table_address(const emitter *e, const ir_object *table)
{
    LLVMValueRef data =
        LLVMConstStringInContext2(e->context, (const char *)table->data, table->bytes, true);
    LLVMValueRef global = LLVMAddGlobal(e->module, LLVMTypeOf(data), "");
    LLVMSetInitializer(global, data);
    LLVMSetGlobalConstant(global, true);
    LLVMSetLinkage(global, LLVMPrivateLinkage);
    LLVMSetAlignment(global, table->alignment);
    return global;
}

static LLVMValueRef scratch_address(emitter *e, const ir_object *object)
{
    /* Whole cache lines, so that vectors of neighbouring work-items are aligned. */
    uint64_t alignment = object->alignment > 64 ? object->alignment : 64;
    if (alignment > CPU_SCRATCH_ALIGNMENT)
        arena_fail(e->memory, WEFT_ERROR_UNSUPPORTED,
                   "'%s' asks for an alignment of %u bytes, and this device gives at most %d",
                   object->name, object->alignment, CPU_SCRATCH_ALIGNMENT);
    uint64_t start = (e->scratch_bytes + alignment - 1) / alignment * alignment;
    e->scratch_bytes = start + object->bytes;
    return emit_displace(e, e->scratch, emit_integer(emit_type(e, IR_I64, 0), start));
}

static LLVMValueRef object_address(emitter *e, const ir_object *object)
{
    LLVMValueRef *address = &e->objects[object->id];
    if (*address)
        return *address;
    LLVMBasicBlockRef current = emit_enter_setup(e);
    if (object->kind == IR_OBJECT_TABLE) {
        *address = table_address(e, object);
    } else if (object->kind == IR_OBJECT_BINDING) {
        LLVMValueRef entry =
            emit_displace(e, e->buffers, emit_i32(e, object->binding * sizeof(cpu_buffer)));
        *address = LLVMBuildLoad2(e->builder, emit_type(e, IR_GLOBAL, 0), entry, "");
    } else {
        *address = object->kind == IR_OBJECT_CONSTANTS ? e->constants : scratch_address(e, object);
    }
    emit_enter(e, current);
    return *address;
}

LLVMValueRef emit_object_bytes(const emitter *e, const ir_object *object)
{
    if (object->kind != IR_OBJECT_BINDING)
        return emit_i32(e, object->bytes);
    LLVMBasicBlockRef current = emit_enter_setup(e);
    size_t place = object->binding * sizeof(cpu_buffer) + offsetof(cpu_buffer, bytes);
    LLVMValueRef field = emit_displace(e, e->buffers, emit_i32(e, place));
    LLVMValueRef bytes = LLVMBuildLoad2(e->builder, emit_type(e, IR_I32, 0), field, "");
    emit_enter(e, current);
    return bytes;
}

LLVMValueRef emit_conceal(const emitter *e, LLVMValueRef value)
{
    LLVMValueRef slot = emit_slot(e, LLVMTypeOf(value));
    LLVMSetVolatile(LLVMBuildStore(e->builder, value, slot), true);
    LLVMValueRef copy = emit_read_slot(e, slot);
    LLVMSetVolatile(copy, true);
    return copy;
}

LLVMValueRef emit_has_mode(const emitter *e, unsigned mode)
{
    LLVMValueRef bit = LLVMBuildAnd(e->builder, e->modes, emit_i32(e, mode), "");
    return LLVMBuildIsNotNull(e->builder, bit, "");
}

static LLVMValueRef floating_value(emitter *e, const ir_node *value)
{
    LLVMTypeRef type = emit_type(e, value->type, 0);
    if (value->op == IR_ADDRESS)
        return object_address(e, value->object);
    if (value->op == IR_UNDEFINED || value->bits == 0)
        return LLVMConstNull(type);
    if (!ir_is_float(value->type))
        return emit_integer(type, value->bits);
    LLVMTypeRef bits = emit_type(e, ir_integer_type(ir_type_bytes(value->type)), 0);
    return LLVMConstBitCast(emit_integer(bits, value->bits), type);
}

unsigned gang_rows_of(const gang *g, const ir_node *value)
{
    return g->shapes[value->id].rows == ROWS_SAME ? 1 : g->form.rows;
}

LLVMValueRef gang_value(const gang *g, const ir_node *value, unsigned row)
{
    if (ir_has(value, IR_FLOATING))
        return floating_value(g->out, value);
    return g->values[value->id].row[gang_rows_of(g, value) > 1 ? row : 0];
}

LLVMValueRef gang_vector(const gang *g, const ir_node *value, unsigned row)
{
    const emitter *e = g->out;
    const shape *s = &g->shapes[value->id];
    LLVMValueRef held = gang_value(g, value, row);
    unsigned lanes = g->form.lanes;
    if (lanes == 1 || !shape_is_scalar(s))
        return held;
    if (s->lanes == LANES_UNIFORM)
        return emit_splat(e, held, lanes);
    if (ir_is_pointer(value->type))
        return emit_displace(e, held, emit_steps(e, IR_I32, lanes, s->stride));
    return LLVMBuildAdd(e->builder, emit_splat(e, held, lanes),
                        emit_steps(e, value->type, lanes, s->stride), "");
}

static LLVMValueRef position(const gang *g, const ir_node *node, unsigned row)
{
    if (node->op == IR_LANE)
        return emit_i32(g->out, 0);
    LLVMValueRef first = g->position[node->op == IR_GROUP_ID][node->index];
    return row ? LLVMBuildNUWAdd(g->out->builder, first, emit_i32(g->out, row), "") : first;
}

static LLVMValueRef compute_row(const gang *g, const ir_node *node, unsigned row)
{
    const emitter *e = g->out;
    if (node->operands.count == 0)
        return position(g, node, row);
    /* A linear result is the operation on lane 0. LLVM takes a scalar condition or base as it is,
     * and so does a division its divisor.
     */
    bool is_scalar = shape_is_scalar(&g->shapes[node->id]);
    bool divides = node->op >= IR_SDIV && node->op <= IR_UREM;
    size_t stays_scalar = divides                                          ? 1
                          : node->op == IR_SELECT || node->op == IR_OFFSET ? 0
                                                                           : SIZE_MAX;
    LLVMValueRef operands[3] = {0};
    for (size_t i = 0; i < node->operands.count; i++) {
        const ir_node *operand = ir_operand(node, i);
        operands[i] =
            is_scalar || (i == stays_scalar && g->shapes[operand->id].lanes == LANES_UNIFORM)
                ? gang_value(g, operand, row)
                : gang_vector(g, operand, row);
    }
    if (node->op == IR_SELECT)
        return LLVMBuildSelect(e->builder, operands[0], operands[1], operands[2], "");
    if (node->op == IR_OFFSET)
        return emit_displace(e, operands[0], operands[1]);
    return emit_operation(e, node->op, node->type, ir_operand(node, 0)->type, operands);
}

void gang_compute(gang *g, const ir_node *node)
{
    for (unsigned row = 0; row < gang_rows_of(g, node); row++)
        g->values[node->id].row[row] = compute_row(g, node, row);
}
