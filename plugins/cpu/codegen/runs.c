/* Accesses whose lanes lie close together: vector accesses of the run of elements that covers them
 * all, and shuffles. */
#include "plugins/cpu/codegen/transfer.h"

#include <stdlib.h>

transfer_fork transfer_fork_begin(const transfer *t)
{
    return (transfer_fork){*t, .second = emit_block(t->out), .after = emit_block(t->out)};
}

void transfer_fork_require(const transfer_fork *fork, LLVMValueRef condition)
{
    emit_continue_if(fork->before.out, condition, fork->second, false);
}

void transfer_fork_switch(transfer_fork *fork, transfer *t)
{
    fork->first = *t;
    fork->first_end = LLVMGetInsertBlock(t->out->builder);
    LLVMBuildBr(t->out->builder, fork->after);
    emit_enter(t->out, fork->second);
    *t = fork->before;
}

void transfer_fork_end(const transfer_fork *fork, transfer *t)
{
    const emitter *e = t->out;
    LLVMBasicBlockRef ends[] = {fork->first_end, LLVMGetInsertBlock(e->builder)};
    LLVMBuildBr(e->builder, fork->after);
    emit_enter(e, fork->after);
    for (unsigned i = 0; i < t->count && !t->is_store; i++) {
        LLVMValueRef loaded[] = {fork->first.values[i], t->values[i]};
        t->values[i] = LLVMBuildPhi(e->builder, LLVMTypeOf(loaded[0]), "");
        LLVMAddIncoming(t->values[i], loaded, ends, 2);
    }
}

static LLVMValueRef unaligned(LLVMValueRef access)
{
    LLVMSetAlignment(access, 1);
    return access;
}

LLVMValueRef transfer_displace(const transfer *t, LLVMValueRef pointer, int64_t elements)
{
    uint64_t bytes = (uint64_t)elements * ir_type_bytes(t->type);
    return elements ? emit_displace(t->out, pointer, emit_i32(t->out, bytes)) : pointer;
}

LLVMValueRef emit_move(const emitter *e, LLVMTypeRef type, LLVMValueRef pointer,
                       LLVMValueRef stored)
{
    return unaligned(stored ? LLVMBuildStore(e->builder, stored, pointer)
                            : LLVMBuildLoad2(e->builder, type, pointer, ""));
}

LLVMValueRef emit_masked_move(const emitter *e, LLVMTypeRef type, LLVMValueRef pointer,
                              LLVMValueRef stored, LLVMValueRef mask)
{
    bool is_scattered = emit_lanes(pointer) > 0;
    LLVMTypeRef overloads[] = {type, LLVMTypeOf(pointer)};
    if (stored)
        return emit_intrinsic(e, is_scattered ? "llvm.masked.scatter" : "llvm.masked.store",
                              overloads, 2, (LLVMValueRef[]){stored, pointer, emit_i32(e, 1), mask},
                              4);
    return emit_intrinsic(e, is_scattered ? "llvm.masked.gather" : "llvm.masked.load", overloads, 2,
                          (LLVMValueRef[]){pointer, emit_i32(e, 1), mask, LLVMConstNull(type)}, 4);
}

/* Where the lanes' values lie in the run of elements that covers them all. */
typedef struct layout {
    int step;   /* From one lane to the next, in elements. */
    int lowest; /* The run's start, from lane 0. */
    unsigned length;
    int *sources; /* For each element: component * lanes + lane, or -1 for a gap. */
} layout;

static layout lay_out(const transfer *t, int64_t stride)
{
    int step = (int)(stride / ir_type_bytes(t->type)), lanes = (int)t->lanes;
    layout l = {step, step < 0 ? step * (lanes - 1) : 0, (unsigned)(abs(step) * lanes), NULL};
    l.sources = ARENA_ARRAY(t->out->memory, int, l.length);
    for (unsigned i = 0; i < l.length; i++) {
        int slot = (int)i / abs(step), component = (int)i % abs(step);
        int lane = step < 0 ? lanes - 1 - slot : slot;
        l.sources[i] = component < (int)t->count ? component * lanes + lane : -1;
    }
    return l;
}

/* NULL if the whole run is touched. */
static LLVMValueRef mask_for_run(const transfer *t, const layout *l)
{
    if (!t->mask && abs(l->step) == (int)t->count)
        return NULL;
    /* Gaps between active lanes are inside the buffer, so they may be read. */
    unsigned readable = t->mask || t->is_store ? 0 : l->length - (unsigned)abs(l->step);
    int *lanes = ARENA_ARRAY(t->out->memory, int, l->length);
    for (unsigned i = 0; i < l->length; i++)
        lanes[i] = i < readable ? 0 : l->sources[i] < 0 ? -1 : l->sources[i] % (int)t->lanes;
    LLVMValueRef all = LLVMConstAllOnes(emit_type(t->out, IR_BOOL, t->lanes));
    return emit_shuffle(t->out, t->mask ? t->mask : all, NULL, lanes, l->length);
}

/* Whether the run is a whole matrix of lanes by components, which rounds of zips can turn. Each
 * shuffle then has two sources. LLVM would gather each result from all the sources in turn. */
static bool can_zip(const transfer *t, const layout *l)
{
    return t->is_in_pieces ||
           (l->step == (int)t->count && t->count > 2 && __builtin_popcount(t->count) == 1);
}

/* Each `block` of lanes is turned by itself. */
static void zip_blocks(transfer *t, unsigned block)
{
    int picks[2][GANG_MAX_LANES];
    for (unsigned i = 0; i < 2 * t->lanes; i++) {
        unsigned lane = i % t->lanes, start = lane - lane % block;
        unsigned made = i / t->lanes * block + lane % block; /* In a pair of blocks. */
        unsigned from = t->is_store ? made % 2 * block + made / 2 : made % block * 2 + made / block;
        picks[i / t->lanes][lane] = (int)(from / block * t->lanes + start + from % block);
    }
    for (unsigned round = 1; round < t->count; round *= 2) {
        const transfer old = *t;
        for (unsigned i = 0, half = t->count / 2; i < t->count; i++) {
            unsigned first = t->is_store ? i / 2 : i % half * 2;
            t->values[i] = emit_shuffle(t->out, old.values[first],
                                        old.values[first + (t->is_store ? half : 1)],
                                        picks[t->is_store ? i % 2 : i / half], t->lanes);
        }
    }
}

/* For a load, deals the run's blocks out to the vectors in turn. For a store, collects them. */
static void deal_blocks(transfer *t, unsigned block)
{
    const transfer old = *t;
    unsigned blocks = t->lanes / block;
    for (unsigned i = 0; i < t->count; i++) {
        LLVMValueRef parts[GANG_MAX_LANES];
        for (unsigned j = 0; j < blocks; j++) {
            unsigned in_run = t->is_store ? i * blocks + j : j * t->count + i;
            unsigned vector = t->is_store ? in_run % t->count : in_run / blocks;
            unsigned place = t->is_store ? in_run / t->count : in_run % blocks;
            parts[j] = emit_slice(t->out, old.values[vector], place * block, block);
        }
        t->values[i] = emit_concatenate(t->out, parts, blocks);
    }
}

/* AVX2 is slow to move elements between the halves of a vector, and quick to move whole halves. */
void transfer_zip(transfer *t)
{
    if (t->is_in_pieces)
        return;
    unsigned half = 16 / ir_type_bytes(t->type);
    bool uses_halves = t->out->kernel->isa == CPU_ISA_AVX2 && t->lanes > half && t->count > 1;
    if (uses_halves && !t->is_store)
        deal_blocks(t, half);
    zip_blocks(t, uses_halves ? half : t->lanes);
    if (uses_halves && t->is_store)
        deal_blocks(t, half);
}

static void transfer_zipped(transfer *t, LLVMValueRef pointer, LLVMValueRef mask)
{
    const emitter *e = t->out;
    LLVMTypeRef type = emit_type(e, t->type, t->lanes);
    if (t->is_store)
        transfer_zip(t);
    for (unsigned i = 0; i < t->count; i++) {
        LLVMValueRef piece = transfer_displace(t, pointer, (int64_t)i * t->lanes);
        LLVMValueRef stored = t->is_store ? t->values[i] : NULL;
        t->values[i] = mask ? emit_masked_move(e, type, piece, stored,
                                               emit_slice(e, mask, i * t->lanes, t->lanes))
                            : emit_move(e, type, piece, stored);
    }
    if (!t->is_store)
        transfer_zip(t);
}

void transfer_run(transfer *t, LLVMValueRef pointer, int64_t stride)
{
    const emitter *e = t->out;
    layout l = lay_out(t, stride);
    LLVMTypeRef type = emit_type(e, t->type, l.length);
    LLVMValueRef start = transfer_displace(t, pointer, l.lowest), mask = mask_for_run(t, &l);
    if (can_zip(t, &l)) {
        transfer_zipped(t, start, mask);
        return;
    }
    LLVMValueRef run = NULL;
    if (t->is_store) {
        run = emit_concatenate(e, t->values, t->count);
        run = l.step == 1 ? run : emit_shuffle(e, run, NULL, l.sources, l.length);
    }
    run = mask ? emit_masked_move(e, type, start, run, mask) : emit_move(e, type, start, run);
    for (unsigned i = 0; i < t->count && !t->is_store; i++) {
        int places[GANG_MAX_LANES];
        for (unsigned lane = 0; lane < t->lanes; lane++)
            places[lane] = (int)lane * l.step - l.lowest + (int)i;
        t->values[i] = l.step == 1 ? run : emit_shuffle(e, run, NULL, places, t->lanes);
    }
}

void transfer_streamed(transfer *t, LLVMValueRef pointer)
{
    emitter *e = t->out;
    LLVMValueRef address = LLVMBuildPtrToInt(e->builder, pointer, emit_type(e, IR_I32, 0), "");
    /* All ones in these bits, unless the dispatch streams. */
    LLVMValueRef veto = LLVMBuildSelect(e->builder, emit_has_mode(e, CPU_MODE_STREAMS),
                                        emit_i32(e, 0), emit_i32(e, EMIT_LINE_BYTES - 1), "");
    LLVMValueRef within = LLVMBuildAnd(e->builder, address, emit_i32(e, EMIT_LINE_BYTES - 1), "");
    transfer_fork fork = transfer_fork_begin(t);
    transfer_zip(&fork.before);
    *t = fork.before;
    transfer_fork_require(
        &fork, LLVMBuildIsNull(e->builder, LLVMBuildOr(e->builder, within, veto, ""), ""));
    LLVMMetadataRef one = LLVMValueAsMetadata(emit_i32(e, 1));
    LLVMValueRef hint = LLVMMetadataAsValue(e->context, LLVMMDNodeInContext2(e->context, &one, 1));
    unsigned piece_bytes = t->lanes * ir_type_bytes(t->type);
    for (unsigned i = 0; i < t->count; i++) {
        LLVMValueRef store =
            emit_move(e, NULL, transfer_displace(t, pointer, i * t->lanes), t->values[i]);
        LLVMSetAlignment(store, piece_bytes < EMIT_LINE_BYTES ? piece_bytes : EMIT_LINE_BYTES);
        LLVMSetMetadata(store, LLVMGetMDKindIDInContext(e->context, "nontemporal", 11), hint);
    }
    /* Or LLVM merges the two ways, and drops the hint. */
    emit_obstacle(e);
    transfer_fork_switch(&fork, t);
    for (unsigned i = 0; i < t->count; i++)
        emit_move(e, NULL, transfer_displace(t, pointer, i * t->lanes), t->values[i]);
    transfer_fork_end(&fork, t);
    e->notes |= EMIT_STREAMS;
}
