/* Atomic and volatile accesses: a loop over the active lanes, with the vectors on the stack. Where
 * all the lanes update one place, their values are combined first, and the place is updated once.
 */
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
static void access_one(const emitter *e, const ir_node *node, bool is_shared, LLVMValueRef *in,
                       LLVMValueRef *out)
{
    ir_type type = ir_access_type(node);
    if (node->op == IR_ATOMIC) {
        out[0] = is_shared ? update_atomically(e, node, in) : update_plainly(e, node, in);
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

static size_t output_count(const ir_node *access)
{
    return access->op == IR_STORE ? 0 : ir_access_count(access);
}

static void access_alone(gang *g, const ir_node *node, bool is_shared, LLVMValueRef *out)
{
    LLVMValueRef in[1 + IR_MAX_WIDE] = {0};
    for (size_t i = 0; i < node->operands.count; i++)
        in[i] = gang_value(g, ir_operand(node, i), 0);
    access_one(g->out, node, is_shared, in, out);
}

/* One row's operands and results, for access a lane at a time. */
typedef struct lanes {
    const gang *gang;
    const ir_node *node;
    bool is_shared;
    LLVMValueRef base; /* If not NULL, the first operand is only the amounts to add to it. */
    LLVMValueRef uniform[1 + IR_MAX_WIDE], in[1 + IR_MAX_WIDE], out[IR_MAX_WIDE];
} lanes;

static lanes spill_row(const gang *g, const ir_node *node, bool is_shared, unsigned row)
{
    const emitter *e = g->out;
    lanes l = {g, node, .is_shared = is_shared};
    for (size_t i = 0; i < node->operands.count; i++) {
        const ir_node *operand = ir_operand(node, i);
        if (i == 0 && operand->op == IR_OFFSET &&
            g->shapes[ir_operand(operand, 0)->id].lanes == LANES_UNIFORM) {
            l.base = gang_value(g, ir_operand(operand, 0), row);
            operand = ir_operand(operand, 1);
        }
        if (g->shapes[operand->id].lanes == LANES_UNIFORM)
            l.uniform[i] = gang_value(g, operand, row);
        else
            l.in[i] = emit_spill(e, gang_vector(g, operand, row));
    }
    for (size_t i = 0; i < output_count(node); i++)
        l.out[i] = emit_spill(e, LLVMConstNull(emit_type(e, ir_access_type(node), g->form.lanes)));
    return l;
}

static void access_lane(const lanes *l, LLVMValueRef lane)
{
    const emitter *e = l->gang->out;
    LLVMValueRef in[1 + IR_MAX_WIDE] = {0}, out[IR_MAX_WIDE] = {0};
    for (size_t i = 0; i < l->node->operands.count; i++)
        in[i] = l->in[i] ? emit_read_lane(e, l->in[i], lane) : l->uniform[i];
    in[0] = l->base ? emit_displace(e, l->base, in[0]) : in[0];
    access_one(e, l->node, l->is_shared, in, out);
    for (size_t i = 0; i < output_count(l->node); i++)
        LLVMBuildStore(e->builder, out[i], emit_lane_address(e, l->out[i], lane));
}

static void access_row(gang *g, const ir_node *node, bool is_shared, unsigned row,
                       LLVMValueRef *out)
{
    const emitter *e = g->out;
    lanes l = spill_row(g, node, is_shared, row);
    LLVMBasicBlockRef partial = emit_block(e), done = emit_block(e);
    /* A plain update is so quick that the loop around it would be most of the cost. */
    if (node->op == IR_ATOMIC && !is_shared && g->form.speculates) {
        emit_continue_if(e, emit_all(e, gang_mask(g, row)), partial, false);
        for (unsigned lane = 0; lane < g->form.lanes; lane++)
            access_lane(&l, emit_i32(e, lane));
        LLVMBuildBr(e->builder, done);
    } else {
        LLVMBuildBr(e->builder, partial);
    }
    emit_enter(e, partial);
    lane_loop loop = emit_begin_lanes(e, gang_mask(g, row));
    access_lane(&l, loop.lane);
    emit_end_lanes(e, &loop);
    LLVMBuildBr(e->builder, done);
    emit_enter(e, done);
    for (size_t i = 0; i < output_count(node); i++)
        out[i] = emit_read_slot(e, l.out[i]);
}

/* ---- One update for all the lanes ---- */

static bool can_combine(const gang *g, const ir_node *node)
{
    return node->op == IR_ATOMIC && updates[node->index].plain && g->form.lanes > 1 &&
           shape_is_uniform(&g->shapes[ir_operand(node, 0)->id]) &&
           (g->out->kernel->flags & WEFT_OPT_MEMORY_ACCESS) &&
           (node->index != IR_ATOMIC_FADD || !g->is_used[node->id]);
}

/* The value that changes nothing, in each lane. */
static LLVMValueRef neutral(const gang *g, const ir_node *atomic)
{
    LLVMTypeRef type = emit_type(g->out, atomic->type, g->form.lanes);
    uint64_t sign = UINT64_C(1) << (ir_type_bits(atomic->type) - 1);
    switch (atomic->index) {
    case IR_ATOMIC_FADD:
        return emit_real(type, -0.0);
    case IR_ATOMIC_AND:
    case IR_ATOMIC_UMIN:
        return LLVMConstAllOnes(type);
    case IR_ATOMIC_SMIN:
        return emit_integer(type, sign - 1);
    default:
        return emit_integer(type, atomic->index == IR_ATOMIC_SMAX ? sign : 0);
    }
}

static LLVMValueRef shift_lanes(const gang *g, const ir_node *atomic, LLVMValueRef vector,
                                unsigned by)
{
    int places[GANG_MAX_LANES];
    for (unsigned i = 0; i < g->form.lanes; i++)
        places[i] = (int)(i < by ? g->form.lanes : i - by);
    return emit_shuffle(g->out, vector, neutral(g, atomic), places, g->form.lanes);
}

/* Each lane's result is the old value, combined with the lanes before it. */
static LLVMValueRef combine_row(gang *g, const ir_node *atomic, bool is_shared, unsigned row)
{
    emitter *e = g->out;
    ir_op update = updates[atomic->index].plain, join = update == IR_SUB ? IR_ADD : update;
    LLVMValueRef sums =
        LLVMBuildSelect(e->builder, gang_mask(g, row), gang_vector(g, ir_operand(atomic, 1), row),
                        neutral(g, atomic), "");
    for (unsigned by = 1; by < g->form.lanes; by *= 2)
        sums = emit_operation(e, join, atomic->type, atomic->type,
                              (LLVMValueRef[]){sums, shift_lanes(g, atomic, sums, by)});
    LLVMValueRef old = NULL, in[] = {gang_value(g, ir_operand(atomic, 0), row),
                                     LLVMBuildExtractElement(e->builder, sums,
                                                             emit_i32(e, g->form.lanes - 1), ""),
                                     NULL};
    access_one(e, atomic, is_shared, in, &old);
    e->notes |= EMIT_COMBINES_ATOMICS;
    return emit_operation(
        e, update, atomic->type, atomic->type,
        (LLVMValueRef[]){emit_splat(e, old, g->form.lanes), shift_lanes(g, atomic, sums, 1)});
}

static void access_rows(gang *g, const ir_node *access, bool is_shared)
{
    for (unsigned row = 0; row < g->form.rows; row++) {
        LLVMValueRef out[IR_MAX_WIDE] = {0};
        if (g->form.lanes == 1)
            access_alone(g, access, is_shared, out);
        else if (can_combine(g, access))
            out[0] = combine_row(g, access, is_shared, row);
        else
            access_row(g, access, is_shared, row, out);
        for (size_t i = 0; i < output_count(access); i++)
            g->values[ir_access_output(access, i)->id].row[row] = out[i];
    }
}

void gang_access_serially(gang *g, const ir_node *access)
{
    const emitter *e = g->out;
    g->is_used = g->is_used ? g->is_used : cpu_find_used(g->function);
    /* One thread runs a whole group, so nothing else can touch its memory. */
    ir_node *pointer = ir_operand(access, 0);
    if (!cpu_is_tally(e->kernel, pointer)) {
        access_rows(g, access, pointer->type == IR_GLOBAL);
        return;
    }
    LLVMBasicBlockRef shared = emit_block(e), done = emit_block(e);
    emit_continue_if(e, emit_has_mode(e, CPU_MODE_OWNS_TALLIES), shared, true);
    access_rows(g, access, false);
    LLVMBuildBr(e->builder, done);
    emit_enter(e, shared);
    access_rows(g, access, true);
    LLVMBuildBr(e->builder, done);
    emit_enter(e, done);
}
