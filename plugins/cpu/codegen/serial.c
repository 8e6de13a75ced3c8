/* Atomic and volatile accesses: a loop over the active lanes, with the vectors on the stack. */
#include "plugins/cpu/codegen/emit.h"

static const struct {
    LLVMAtomicRMWBinOp atomic;
    ir_op plain;
} updates[IR_ATOMIC_COUNT] = {
    [IR_ATOMIC_ADD] = {LLVMAtomicRMWBinOpAdd, IR_ADD},
    [IR_ATOMIC_SUB] = {LLVMAtomicRMWBinOpSub, IR_SUB},
    [IR_ATOMIC_AND] = {LLVMAtomicRMWBinOpAnd, IR_AND},
    [IR_ATOMIC_OR] = {LLVMAtomicRMWBinOpOr, IR_OR},
    [IR_ATOMIC_XOR] = {LLVMAtomicRMWBinOpXor, IR_XOR},
    [IR_ATOMIC_SMIN] = {LLVMAtomicRMWBinOpMin, IR_SMIN},
    [IR_ATOMIC_SMAX] = {LLVMAtomicRMWBinOpMax, IR_SMAX},
    [IR_ATOMIC_UMIN] = {LLVMAtomicRMWBinOpUMin, IR_UMIN},
    [IR_ATOMIC_UMAX] = {LLVMAtomicRMWBinOpUMax, IR_UMAX},
    [IR_ATOMIC_EXCHANGE] = {.atomic = LLVMAtomicRMWBinOpXchg},
    [IR_ATOMIC_FADD] = {LLVMAtomicRMWBinOpFAdd, IR_FADD},
};

static LLVMValueRef update_atomically(const emitter *e, const ir_node *node, LLVMValueRef *in)
{
    const LLVMAtomicOrdering order = LLVMAtomicOrderingSequentiallyConsistent;
    if (node->index != IR_ATOMIC_COMPARE_EXCHANGE)
        return LLVMBuildAtomicRMW(e->builder, updates[node->index].atomic, in[0], in[1], order,
                                  false);
    LLVMValueRef outcome =
        LLVMBuildAtomicCmpXchg(e->builder, in[0], in[1], in[2], order, order, false);
    return LLVMBuildExtractValue(e->builder, outcome, 0, "");
}

/* One thread runs a whole group, so nothing else can touch its memory. */
static LLVMValueRef update_plainly(const emitter *e, const ir_node *node, LLVMValueRef *in)
{
    LLVMValueRef old = LLVMBuildLoad2(e->builder, emit_type(e, node->type, 0), in[0], "");
    LLVMValueRef new = in[1];
    if (node->index == IR_ATOMIC_COMPARE_EXCHANGE)
        new = LLVMBuildSelect(e->builder, LLVMBuildICmp(e->builder, LLVMIntEQ, old, in[1], ""),
                              in[2], old, "");
    else if (node->index != IR_ATOMIC_EXCHANGE)
        new = emit_operation(e, updates[node->index].plain, node->type, node->type,
                             (LLVMValueRef[]){old, in[1]});
    LLVMBuildStore(e->builder, new, in[0]);
    return old;
}

/* Does one work-item's access, given its operands. */
static void access_one(const emitter *e, const ir_node *node, LLVMValueRef *in, LLVMValueRef *out)
{
    ir_type type = ir_access_type(node);
    if (node->op == IR_ATOMIC) {
        out[0] = ir_operand(node, 0)->type == IR_GLOBAL ? update_atomically(e, node, in)
                                                        : update_plainly(e, node, in);
        return;
    }
    for (size_t i = 0; i < ir_access_count(node); i++) {
        LLVMValueRef pointer = emit_displace(e, in[0], emit_i32(e, i * ir_type_bytes(type)));
        out[i] = node->op == IR_STORE
                     ? LLVMBuildStore(e->builder, in[i + 1], pointer)
                     : LLVMBuildLoad2(e->builder, emit_type(e, type, 0), pointer, "");
        LLVMSetVolatile(out[i], true);
        LLVMSetAlignment(out[i], 1);
    }
}

static LLVMValueRef spill(const emitter *e, LLVMValueRef vector)
{
    LLVMValueRef slot = emit_slot(e, LLVMTypeOf(vector));
    LLVMBuildStore(e->builder, vector, slot);
    return slot;
}

static LLVMValueRef lane_address(const emitter *e, LLVMValueRef slot, LLVMValueRef lane)
{
    LLVMTypeRef element = LLVMGetElementType(LLVMGetAllocatedType(slot));
    return LLVMBuildGEP2(e->builder, element, slot, &lane, 1, "");
}

static size_t output_count(const ir_node *access)
{
    return access->op == IR_STORE ? 0 : ir_access_count(access);
}

static void access_alone(gang *g, const ir_node *node)
{
    LLVMValueRef in[1 + IR_MAX_WIDE] = {0}, out[IR_MAX_WIDE] = {0};
    for (size_t i = 0; i < node->operands.count; i++)
        in[i] = gang_value(g, ir_operand(node, i), 0);
    access_one(g->out, node, in, out);
    for (size_t i = 0; i < output_count(node); i++)
        g->values[ir_access_output(node, i)->id].row[0] = out[i];
}

static void access_row(gang *g, const ir_node *node, unsigned row)
{
    const emitter *e = g->out;
    LLVMBuilderRef builder = e->builder;
    size_t outputs = output_count(node);
    LLVMValueRef in_slots[1 + IR_MAX_WIDE] = {0}, out_slots[IR_MAX_WIDE] = {0};
    for (size_t i = 0; i < node->operands.count; i++) {
        if (g->shapes[ir_operand(node, i)->id].lanes != LANES_UNIFORM)
            in_slots[i] = spill(e, gang_vector(g, ir_operand(node, i), row));
    }
    for (size_t i = 0; i < outputs; i++)
        out_slots[i] = spill(e, LLVMConstNull(emit_type(e, ir_access_type(node), g->form.lanes)));
    LLVMTypeRef i64 = emit_type(e, IR_I64, 0);
    LLVMValueRef waiting =
        spill(e, LLVMBuildZExt(builder, emit_mask_bits(e, gang_mask(g, row)), i64, ""));

    LLVMBasicBlockRef again = emit_block(e), done = emit_block(e);
    LLVMBuildBr(builder, again);
    emit_enter(e, again);
    LLVMValueRef bits = emit_read_slot(e, waiting);
    emit_continue_if(e, LLVMBuildIsNotNull(builder, bits, ""), done, false);
    LLVMValueRef lane = emit_lowest_bit(e, bits), in[1 + IR_MAX_WIDE] = {0}, out[IR_MAX_WIDE] = {0};
    for (size_t i = 0; i < node->operands.count; i++)
        in[i] = in_slots[i] ? LLVMBuildLoad2(builder, emit_type(e, ir_operand(node, i)->type, 0),
                                             lane_address(e, in_slots[i], lane), "")
                            : gang_value(g, ir_operand(node, i), row);
    access_one(e, node, in, out);
    for (size_t i = 0; i < outputs; i++)
        LLVMBuildStore(builder, out[i], lane_address(e, out_slots[i], lane));
    LLVMValueRef below = LLVMBuildSub(builder, bits, emit_integer(i64, 1), "");
    LLVMBuildStore(builder, LLVMBuildAnd(builder, bits, below, ""), waiting);
    LLVMBuildBr(builder, again);

    emit_enter(e, done);
    for (size_t i = 0; i < outputs; i++)
        g->values[ir_access_output(node, i)->id].row[row] = emit_read_slot(e, out_slots[i]);
}

void gang_access_serially(gang *g, const ir_node *access)
{
    if (g->form.lanes == 1) {
        access_alone(g, access);
        return;
    }
    for (unsigned row = 0; row < g->form.rows; row++)
        access_row(g, access, row);
}
