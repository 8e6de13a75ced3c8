/* Accesses whose lanes lie anywhere. A processor's gather takes over a cycle for each lane, so it
 * is the last resort. A wide access is one access for each lane and then zips, and indices that
 * turn out to lie close together are two vector loads and a permutation. */
#include "plugins/cpu/codegen/transfer.h"

/* ---- A lane at a time ---- */

/* The lanes' pointers: spilled, or else at equal steps from the first. */
typedef struct pointer_list {
    LLVMValueRef spilled, first;
    int64_t stride;
} pointer_list;

static LLVMValueRef pointer_of(const emitter *e, const pointer_list *list, unsigned lane)
{
    if (list->spilled)
        return emit_read_lane(e, list->spilled, emit_i32(e, lane));
    uint64_t bytes = (uint64_t)list->stride * lane;
    return emit_displace(e, list->first, emit_integer(emit_type(e, IR_I64, 0), bytes));
}

/* The count is a power of two, up to the number of lanes. */
static void transfer_lanes(transfer *t, const pointer_list *pointers, unsigned first)
{
    const emitter *e = t->out;
    LLVMTypeRef type = LLVMVectorType(emit_type(e, t->type, 0), t->count);
    /* The lanes in one piece of the run. */
    unsigned sharing = t->lanes >> __builtin_ctz(t->count);
    if (t->is_store)
        transfer_zip(t);
    for (unsigned piece = 0; piece < t->count; piece++) {
        LLVMValueRef parts[GANG_MAX_LANES];
        for (unsigned i = 0; i < sharing; i++) {
            LLVMValueRef pointer = pointer_of(e, pointers, piece * sharing + i);
            LLVMValueRef stored =
                t->is_store ? emit_slice(e, t->values[piece], i * t->count, t->count) : NULL;
            parts[i] = emit_move(e, type, transfer_displace(t, pointer, first), stored);
        }
        if (!t->is_store)
            t->values[piece] = emit_concatenate(e, parts, sharing);
    }
    if (!t->is_store)
        transfer_zip(t);
}

static LLVMValueRef mask_of(const transfer *t)
{
    return t->mask ? t->mask : LLVMConstAllOnes(emit_type(t->out, IR_BOOL, t->lanes));
}

static LLVMValueRef divert_inactive(const transfer *t, LLVMValueRef pointers)
{
    LLVMValueRef sinks = emit_splat(t->out, emit_sink(t->out), t->lanes);
    return LLVMBuildSelect(t->out->builder, mask_of(t), pointers, sinks, "");
}

static void move_lanes(transfer *t, LLVMValueRef pointers)
{
    t->values[0] = emit_masked_move(t->out, emit_type(t->out, t->type, t->lanes), pointers,
                                    t->is_store ? t->values[0] : NULL, mask_of(t));
}

/* Without AVX-512 it is an access for each lane, which a mask would put behind a branch that may
 * be hard to predict. So the only tests are for all lanes and for none. */
static LLVMValueRef gather_or_scatter(const transfer *t, ir_type type, LLVMValueRef pointers,
                                      LLVMValueRef stored)
{
    const emitter *e = t->out;
    transfer one = {t->out, t->is_store, type, t->lanes, 1, t->mask, .values = {stored}};
    if (!t->mask || e->kernel->isa == CPU_ISA_AVX512) {
        move_lanes(&one, pointers);
        return one.values[0];
    }
    one.mask = NULL;
    transfer_fork all = transfer_fork_begin(&one);
    transfer_fork_require(&all, emit_all(e, t->mask));
    move_lanes(&one, pointers);
    transfer_fork_switch(&all, &one);
    transfer_fork some = transfer_fork_begin(&one);
    transfer_fork_require(&some, emit_any(e, t->mask));
    move_lanes(&one, divert_inactive(t, pointers));
    transfer_fork_switch(&some, &one);
    one.values[0] = LLVMConstNull(emit_type(e, type, t->lanes));
    transfer_fork_end(&some, &one);
    transfer_fork_end(&all, &one);
    return one.values[0];
}

/* Does components until no more than `left` remain, and says how many. */
static unsigned transfer_components(transfer *t, const pointer_list *pointers, unsigned left)
{
    unsigned done = 0;
    for (transfer part = *t; t->count - done > left; done += part.count) {
        part.count = t->lanes;
        while (part.count > t->count - done)
            part.count /= 2;
        for (unsigned i = 0; i < part.count; i++)
            part.values[i] = t->values[done + i];
        transfer_lanes(&part, pointers, done);
        for (unsigned i = 0; i < part.count; i++)
            t->values[done + i] = part.values[i];
    }
    return done;
}

void transfer_spaced(transfer *t, LLVMValueRef pointer, int64_t stride)
{
    transfer_components(t, &(pointer_list){.first = pointer, .stride = stride}, 0);
}

void transfer_scattered(transfer *t, LLVMValueRef pointers)
{
    unsigned done = 0;
    if (t->count > 1) {
        LLVMValueRef spilled = emit_spill(t->out, divert_inactive(t, pointers));
        /* A real gather is the better way for an odd one at the end. */
        bool leaves_one = t->out->kernel->isa == CPU_ISA_AVX512;
        done = transfer_components(t, &(pointer_list){.spilled = spilled}, leaves_one);
    }
    if (done < t->count)
        t->values[done] = gather_or_scatter(t, t->type, transfer_displace(t, pointers, done),
                                            t->is_store ? t->values[done] : NULL);
}

/* ---- One vector through a window ---- */

typedef struct indexed {
    LLVMValueRef base, amounts;
    bool may_be_close, is_shuffled, is_byte_table;
} indexed;

static LLVMValueRef permute(const emitter *e, LLVMValueRef low, LLVMValueRef high,
                            LLVMValueRef places)
{
    if (e->kernel->isa == CPU_ISA_AVX512)
        return emit_intrinsic(e, "llvm.x86.avx512.vpermi2var.d.512", NULL, 0,
                              (LLVMValueRef[]){low, places, high}, 3);
    LLVMValueRef halves[] = {low, high}, eight = emit_integer(LLVMTypeOf(places), 8);
    for (unsigned i = 0; i < 2; i++)
        halves[i] = emit_intrinsic(e, "llvm.x86.avx2.permd", NULL, 0,
                                   (LLVMValueRef[]){halves[i], places}, 2);
    LLVMValueRef is_low = LLVMBuildICmp(e->builder, LLVMIntULT, places, eight, "");
    return LLVMBuildSelect(e->builder, is_low, halves[0], halves[1], "");
}

static LLVMValueRef as_words(const transfer *t, LLVMValueRef vector)
{
    return LLVMBuildZExtOrBitCast(t->out->builder, vector, emit_type(t->out, IR_I32, t->lanes), "");
}

static LLVMValueRef from_words(const transfer *t, LLVMValueRef words)
{
    return LLVMBuildTruncOrBitCast(t->out->builder, words, emit_type(t->out, t->type, t->lanes),
                                   "");
}

/* Guesses where a window of `width` elements should start. Gives each lane's place in it, and says
 * which lanes have none. */
static LLVMValueRef find_places(const transfer *t, const indexed *at, unsigned width,
                                LLVMValueRef *start, LLVMValueRef *is_outside)
{
    const emitter *e = t->out;
    LLVMBuilderRef builder = e->builder;
    LLVMTypeRef words = LLVMTypeOf(at->amounts);
    unsigned bytes = ir_type_bytes(t->type);
    LLVMValueRef ends[] = {
        LLVMBuildExtractElement(builder, at->amounts, emit_i32(e, 0), ""),
        LLVMBuildExtractElement(builder, at->amounts, emit_i32(e, t->lanes - 1), "")};
    /* Lanes that are shuffled among themselves keep to an aligned block. */
    LLVMValueRef least = at->is_shuffled
                             ? LLVMBuildAnd(builder, ends[0], emit_i32(e, 0 - t->lanes * bytes), "")
                             : emit_operation(e, IR_SMIN, IR_I32, IR_I32, ends);
    *start = emit_displace(e, at->base, least);
    LLVMValueRef gaps = LLVMBuildSub(builder, at->amounts, emit_splat(e, least, t->lanes), "");
    LLVMValueRef excess =
        LLVMBuildAnd(builder, gaps, emit_integer(words, ~((width - 1) * bytes)), "");
    *is_outside = LLVMBuildIsNotNull(builder, excess, "");
    return LLVMBuildUDiv(builder, gaps, emit_integer(words, bytes), "");
}

/* Two vectors of the transfer's type, from the `first` on, permuted as words. */
static LLVMValueRef pick_from_pair(const transfer *t, LLVMValueRef start, unsigned first,
                                   LLVMValueRef places)
{
    LLVMValueRef halves[2];
    for (unsigned i = 0; i < 2; i++) {
        /* Volatile, or LLVM may conclude something from a load past the end of a table. */
        halves[i] = emit_move(t->out, emit_type(t->out, t->type, t->lanes),
                              transfer_displace(t, start, (first + i) * t->lanes), NULL);
        LLVMSetVolatile(halves[i], true);
        halves[i] = as_words(t, halves[i]);
    }
    return permute(t->out, halves[0], halves[1], places);
}

/* AVX2 shuffles sixteen bytes faster than it permutes words. */
static LLVMValueRef pick_from_bytes(const emitter *e, LLVMValueRef start, LLVMValueRef places)
{
    LLVMValueRef window = emit_move(e, emit_type(e, IR_I8, 16), start, NULL);
    LLVMSetVolatile(window, true);
    window = emit_concatenate(e, (LLVMValueRef[]){window, window}, 2);
    LLVMValueRef picks = LLVMBuildBitCast(e->builder, places, LLVMTypeOf(window), "");
    LLVMValueRef picked =
        emit_intrinsic(e, "llvm.x86.avx2.pshuf.b", NULL, 0, (LLVMValueRef[]){window, picks}, 2);
    return LLVMBuildBitCast(e->builder, picked, LLVMTypeOf(places), "");
}

static void load_window(transfer *t, const indexed *at, const transfer_fork *fork)
{
    const emitter *e = t->out;
    LLVMValueRef start, is_outside;
    LLVMValueRef places = find_places(t, at, 2 * t->lanes, &start, &is_outside);
    transfer_require_one_page(t, start, 2 * t->lanes * ir_type_bytes(t->type), fork);
    LLVMValueRef strays = LLVMBuildAnd(e->builder, is_outside, mask_of(t), "");
    transfer_fork_require(fork, LLVMBuildNot(e->builder, emit_any(e, strays), ""));
    bool shuffles_bytes = t->type == IR_I8 && e->kernel->isa == CPU_ISA_AVX2;
    t->values[0] = from_words(t, shuffles_bytes ? pick_from_bytes(e, start, places)
                                                : pick_from_pair(t, start, 0, places));
}

/* Each lane takes the element that starts `amounts` bytes into its word, counting modulo four. */
static LLVMValueRef pick_from_words(const transfer *t, LLVMValueRef words, LLVMValueRef amounts)
{
    LLVMBuilderRef builder = t->out->builder;
    LLVMValueRef three = emit_integer(LLVMTypeOf(amounts), 3);
    LLVMValueRef bits = LLVMBuildShl(builder, LLVMBuildAnd(builder, amounts, three, ""), three, "");
    return from_words(t, LLVMBuildLShr(builder, words, bits, ""));
}

/* All that a byte can index fits in four of AVX-512's vectors. */
static void load_byte_table(transfer *t, const indexed *at, const transfer_fork *fork)
{
    LLVMBuilderRef builder = t->out->builder;
    LLVMTypeRef words = LLVMTypeOf(at->amounts);
    transfer_require_one_page(t, at->base, UINT8_MAX + 1, fork);
    transfer table = *t;
    table.type = IR_I32;
    LLVMValueRef places = LLVMBuildLShr(builder, at->amounts, emit_integer(words, 2), "");
    LLVMValueRef low = pick_from_pair(&table, at->base, 0, places);
    LLVMValueRef high = pick_from_pair(&table, at->base, 2, places);
    LLVMValueRef is_low =
        LLVMBuildICmp(builder, LLVMIntULT, places, emit_integer(words, 2 * t->lanes), "");
    t->values[0] = pick_from_words(t, LLVMBuildSelect(builder, is_low, low, high, ""), at->amounts);
}

/* AVX2 looks in sixteen bytes at a time, and gives zero for an index whose top bit is set. The
 * three bits between then choose among the answers. */
static LLVMValueRef pick_from_sixteens(const emitter *e, LLVMValueRef table, LLVMValueRef indices)
{
    enum { ROW = 16, ROWS_IN_HALF = 8, HALF = ROW * ROWS_IN_HALF };
    LLVMBuilderRef builder = e->builder;
    LLVMTypeRef bytes = LLVMTypeOf(indices);
    LLVMValueRef answers[ROWS_IN_HALF];
    for (unsigned start = 0; start < 2 * HALF; start += ROW) {
        LLVMValueRef picks = LLVMBuildXor(builder, indices, emit_integer(bytes, start & HALF), "");
        LLVMValueRef found = pick_from_bytes(e, emit_displace(e, table, emit_i32(e, start)), picks);
        LLVMValueRef *answer = &answers[start % HALF / ROW];
        *answer = start < HALF ? found : LLVMBuildOr(builder, *answer, found, "");
    }
    for (unsigned left = ROWS_IN_HALF / 2; left > 0; left /= 2) {
        indices = LLVMBuildAdd(builder, indices, indices, "");
        LLVMValueRef is_high =
            LLVMBuildICmp(builder, LLVMIntSLT, indices, LLVMConstNull(bytes), "");
        for (unsigned i = 0; i < left; i++)
            answers[i] = LLVMBuildSelect(builder, is_high, answers[i + left], answers[i], "");
    }
    return answers[0];
}

/* For the whole gang. */
static void load_byte_table_by_rows(transfer *t, LLVMValueRef table, LLVMValueRef amounts)
{
    enum { WIDTH = 32 };
    const emitter *e = t->out;
    transfer_fork fork = transfer_fork_begin(t);
    transfer_require_one_page(t, table, UINT8_MAX + 1, &fork);
    LLVMValueRef indices = from_words(t, amounts), parts[GANG_MAX_LANES / WIDTH];
    unsigned count = 0;
    for (unsigned first = 0; first < t->lanes; first += WIDTH)
        parts[count++] = pick_from_sixteens(e, table, emit_slice(e, indices, first, WIDTH));
    t->values[0] = emit_slice(e, emit_concatenate(e, parts, count), 0, t->lanes);
    transfer_fork_switch(&fork, t);
    transfer_scattered(t, emit_displace(e, table, amounts));
    transfer_fork_end(&fork, t);
}

/* Where lanes swap places in pairs, as in a butterfly, the permutation is its own inverse. */
static void store_window(transfer *t, const indexed *at, const transfer_fork *fork)
{
    const emitter *e = t->out;
    LLVMBuilderRef builder = e->builder;
    LLVMValueRef start, is_outside, places = find_places(t, at, t->lanes, &start, &is_outside);
    LLVMValueRef strays = LLVMBuildICmp(builder, LLVMIntNE, permute(e, places, places, places),
                                        emit_steps(e, IR_I32, t->lanes, 1), "");
    LLVMValueRef fails = emit_any(e, LLVMBuildOr(builder, is_outside, strays, ""));
    transfer_fork_require(fork, LLVMBuildNot(builder, fails, ""));
    /* The gang has an active lane, but this vector of it may not. */
    if (t->is_own)
        transfer_fork_require(fork, emit_any(e, mask_of(t)));

    LLVMValueRef words = as_words(t, t->values[0]);
    t->values[0] = from_words(t, permute(e, words, words, places));
    if (t->mask) {
        LLVMValueRef flags = LLVMBuildSExt(builder, t->mask, LLVMTypeOf(places), "");
        t->mask = LLVMBuildIsNotNull(builder, permute(e, flags, flags, places), "");
    }
    transfer_dense(t, start, ir_type_bytes(t->type));
}

/* No processor gathers bytes or shorts. The aligned word around one is in its page. */
static void gather_narrow(transfer *t, const indexed *at)
{
    const emitter *e = t->out;
    LLVMBuilderRef builder = e->builder;
    LLVMTypeRef words = LLVMTypeOf(at->amounts);
    LLVMValueRef lead = LLVMBuildPtrToInt(builder, at->base, emit_type(e, IR_I32, 0), "");
    lead = LLVMBuildAnd(builder, lead, emit_i32(e, 3), "");
    LLVMValueRef base = emit_displace(e, at->base, LLVMBuildNeg(builder, lead, ""));
    LLVMValueRef amounts = LLVMBuildAdd(builder, at->amounts, emit_splat(e, lead, t->lanes), "");
    LLVMValueRef whole = LLVMBuildAnd(builder, amounts, emit_integer(words, ~3U), "");
    LLVMValueRef around = gather_or_scatter(t, IR_I32, emit_displace(e, base, whole), NULL);
    t->values[0] = pick_from_words(t, around, amounts);
}

static void transfer_one_vector(transfer *t, const indexed *at)
{
    transfer_fork fork;
    bool has_shortcut = at->may_be_close || at->is_byte_table;
    if (has_shortcut) {
        fork = transfer_fork_begin(t);
        (at->is_byte_table ? load_byte_table
         : t->is_store     ? store_window
                           : load_window)(t, at, &fork);
        transfer_fork_switch(&fork, t);
    }
    if (!t->is_store && t->type < IR_I32)
        gather_narrow(t, at);
    else
        transfer_scattered(t, emit_displace(t->out, at->base, at->amounts));
    if (has_shortcut)
        transfer_fork_end(&fork, t);
}

void transfer_indexed(transfer *t, gang *g, const ir_node *access, unsigned row)
{
    emitter *e = t->out;
    const ir_node *pointer = ir_operand(access, 0), *amount = ir_operand(pointer, 1);
    unsigned bytes = ir_type_bytes(t->type), lanes = cpu_vector_bytes(e->kernel->isa) / 4;
    bool has_permutes = e->kernel->isa == CPU_ISA_AVX512 || e->kernel->isa == CPU_ISA_AVX2;
    if (!has_permutes || t->count > 1 || bytes > 4 || access->alignment < bytes ||
        t->lanes < lanes || !(e->kernel->flags & WEFT_OPT_MEMORY_ACCESS)) {
        transfer_scattered(t, gang_vector(g, pointer, row));
        return;
    }
    if (e->kernel->isa == CPU_ISA_AVX2 && cpu_reads_byte_table(e->kernel, access)) {
        load_byte_table_by_rows(t, gang_value(g, ir_operand(pointer, 0), row),
                                gang_vector(g, amount, row));
        return;
    }
    g->spreads = g->spreads ? g->spreads : cpu_find_spreads(g->function, g->shapes);
    bool may_be_close = cpu_may_be_close(g->spreads, access);
    bool shuffled = cpu_is_shuffled(g->spreads, amount);
    LLVMValueRef amounts = gang_vector(g, amount, row), parts[GANG_MAX_LANES];
    for (unsigned first = 0; first < t->lanes; first += lanes) {
        transfer part = {e,
                         t->is_store,
                         t->type,
                         lanes,
                         1,
                         .mask = t->mask ? emit_slice_mask(e, t->mask, first, lanes) : NULL,
                         .values = {t->is_store ? emit_slice(e, t->values[0], first, lanes) : NULL},
                         .is_own = t->is_own};
        transfer_one_vector(&part, &(indexed){gang_value(g, ir_operand(pointer, 0), row),
                                              emit_slice(e, amounts, first, lanes), may_be_close,
                                              shuffled, cpu_reads_byte_table(e->kernel, access)});
        parts[first / lanes] = part.values[0];
    }
    if (!t->is_store)
        t->values[0] = emit_concatenate(e, parts, t->lanes / lanes);
}
