/* Runs in which only some lanes are active. Where the processor has no masked access, LLVM would
 * put each element behind a branch of its own, which the data decides. */
#include "plugins/cpu/codegen/transfer.h"

#include <stdlib.h>

static bool has_masked_moves(const transfer *t)
{
    cpu_isa isa = t->out->kernel->isa;
    return isa == CPU_ISA_AVX512 || (isa == CPU_ISA_AVX2 && ir_type_bytes(t->type) >= 4);
}

/* Nobody else uses scratch memory, and it has margins, so inactive lanes may be loaded and stored
 * back. A masked store would keep the next load of that place waiting. */
static void transfer_blended(transfer *t, LLVMValueRef pointer)
{
    const emitter *e = t->out;
    LLVMValueRef old = emit_move(e, emit_type(e, t->type, t->lanes), pointer, NULL);
    if (!t->is_store) {
        t->values[0] = old;
        return;
    }
    /* Volatile, or LLVM makes a masked store of it again. */
    LLVMSetVolatile(old, true);
    emit_move(e, NULL, pointer, LLVMBuildSelect(e->builder, t->mask, t->values[0], old, ""));
}

static LLVMValueRef lane_place(const emitter *e, LLVMValueRef first, LLVMValueRef lane,
                               int64_t stride)
{
    LLVMValueRef step = emit_integer(LLVMTypeOf(lane), (uint64_t)stride);
    return emit_displace(e, first, LLVMBuildMul(e->builder, lane, step, ""));
}

/* The whole run is on the stack, and a loop copies the active lanes. */
static void transfer_active_lanes(transfer *t, LLVMValueRef pointer, int64_t stride)
{
    const emitter *e = t->out;
    int64_t lane_bytes = (int64_t)t->count * ir_type_bytes(t->type);
    LLVMTypeRef whole = emit_type(e, t->type, t->lanes * t->count);
    LLVMValueRef copy = emit_slot(e, whole), mask = t->mask;
    t->mask = NULL;
    if (t->is_store)
        transfer_run(t, copy, lane_bytes);
    else
        LLVMBuildStore(e->builder, LLVMConstNull(whole), copy);
    lane_loop loop = emit_begin_lanes(e, mask);
    LLVMValueRef places[] = {lane_place(e, pointer, loop.lane, stride),
                             lane_place(e, copy, loop.lane, lane_bytes)};
    LLVMValueRef moved = emit_move(e, emit_type(e, t->type, t->count), places[t->is_store], NULL);
    emit_move(e, NULL, places[!t->is_store], moved);
    emit_end_lanes(e, &loop);
    if (!t->is_store)
        transfer_run(t, copy, lane_bytes);
}

void transfer_require_one_page(const transfer *t, LLVMValueRef start, unsigned bytes,
                               const transfer_fork *fork)
{
    enum { PAGE_BYTES = 4096 };
    const emitter *e = t->out;
    LLVMValueRef address = LLVMBuildPtrToInt(e->builder, start, emit_type(e, IR_I32, 0), "");
    LLVMValueRef in_page = LLVMBuildAnd(e->builder, address, emit_i32(e, PAGE_BYTES - 1), "");
    if (t->mask)
        transfer_fork_require(fork, emit_any(e, t->mask));
    transfer_fork_require(
        fork, LLVMBuildICmp(e->builder, LLVMIntSLE, in_page, emit_i32(e, PAGE_BYTES - bytes), ""));
}

void transfer_dense(transfer *t, LLVMValueRef pointer, int64_t stride)
{
    const emitter *e = t->out;
    if (t->mask && t->is_own && stride == ir_type_bytes(t->type)) {
        transfer_blended(t, pointer);
        return;
    }
    /* AVX2's masked stores are slow enough to be worth a test. */
    if (!t->mask || (has_masked_moves(t) && (!t->is_store || e->kernel->isa == CPU_ISA_AVX512))) {
        transfer_run(t, pointer, stride);
        return;
    }
    transfer_fork fork = transfer_fork_begin(t);
    LLVMValueRef whole = pointer;
    if (t->is_store) {
        transfer_fork_require(&fork, emit_all(e, t->mask));
    } else {
        int64_t lowest = stride < 0 ? stride * (t->lanes - 1) : 0;
        transfer_require_one_page(t, emit_displace(e, pointer, emit_i32(e, (uint64_t)lowest)),
                                  (unsigned)llabs(stride) * t->lanes, &fork);
        /* Or LLVM may conclude something from a load past the end of a table. */
        whole = emit_conceal(e, pointer);
    }
    t->mask = NULL;
    transfer_run(t, whole, stride);
    transfer_fork_switch(&fork, t);
    (has_masked_moves(t) ? transfer_run : transfer_active_lanes)(t, pointer, stride);
    transfer_fork_end(&fork, t);
}
