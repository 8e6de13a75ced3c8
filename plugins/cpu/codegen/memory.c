/* Loads and stores. The pointer's shape picks the way: a scalar access if it is uniform, a run if
 * the lanes lie close together, and otherwise the cheapest stand-in for a gather or scatter. */
#include "plugins/cpu/codegen/transfer.h"

static bool has_uniform_base(const gang *g, const ir_node *pointer)
{
    return pointer->op == IR_OFFSET && g->shapes[ir_operand(pointer, 0)->id].lanes == LANES_UNIFORM;
}

static void transfer_anywhere(transfer *t, gang *g, const ir_node *access, unsigned row)
{
    const ir_node *pointer = ir_operand(access, 0);
    if (has_uniform_base(g, pointer) && ir_operand(pointer, 1)->type == IR_I32)
        transfer_indexed(t, g, access, row);
    else
        transfer_scattered(t, gang_vector(g, pointer, row));
}

/* Tests whether the amounts that are added to a uniform base turned out to be linear. */
static void transfer_if_dense(transfer *t, gang *g, const ir_node *access, unsigned row)
{
    const emitter *e = t->out;
    const ir_node *pointer = ir_operand(access, 0), *amount = ir_operand(pointer, 1);
    int64_t stride = g->shapes[pointer->id].stride;
    LLVMValueRef amounts = gang_vector(g, amount, row);
    LLVMValueRef first = LLVMBuildExtractElement(e->builder, amounts, emit_i32(e, 0), "");
    LLVMValueRef expected = LLVMBuildAdd(e->builder, emit_splat(e, first, t->lanes),
                                         emit_steps(e, amount->type, t->lanes, stride), "");
    LLVMValueRef holds = emit_all(e, LLVMBuildICmp(e->builder, LLVMIntEQ, amounts, expected, ""));
    LLVMValueRef start = emit_displace(e, gang_value(g, ir_operand(pointer, 0), row), first);
    transfer_fork fork = transfer_fork_begin(t);
    transfer_fork_require(&fork, holds);
    transfer_dense(t, start, stride);
    transfer_fork_switch(&fork, t);
    transfer_scattered(t, gang_vector(g, pointer, row));
    transfer_fork_end(&fork, t);
}

/* A line that is written whole, and not read again, need not be fetched first. */
static bool may_stream(const transfer *t, const gang *g, const ir_node *store)
{
    const cpu_kernel *kernel = t->out->kernel;
    ir_node *pointer = ir_operand(store, 0);
    const ir_node *base = ir_pointer_base(pointer);
    unsigned bytes = ir_type_bytes(t->type);
    return t->is_store && !t->mask && g->form.speculates && kernel->isa != CPU_ISA_NEON &&
           (kernel->flags & WEFT_OPT_BACKEND_SPECIFIC) && kernel->module->disjoint_buffers &&
           base->op == IR_ADDRESS && base->object->kind == IR_OBJECT_BINDING &&
           kernel->bindings[base->object->binding] == WEFT_ACCESS_WRITE &&
           kernel->phases.functions.count == 1 && !cpu_innermost_loop(store) &&
           g->shapes[pointer->id].stride == t->count * bytes && __builtin_popcount(t->count) == 1 &&
           t->lanes * bytes >= 16 && t->lanes * t->count * bytes >= EMIT_LINE_BYTES;
}

static void transfer_vectors(transfer *t, gang *g, const ir_node *access, unsigned row)
{
    const ir_node *pointer = ir_operand(access, 0);
    const shape *s = &g->shapes[pointer->id];
    bool is_dense = !cpu_is_scattered(g->shapes, access);
    unsigned step = cpu_row_step(t->out->kernel, g->shapes, access);
    if (s->lanes == LANES_LINEAR && t->count > 1 && !t->mask &&
        s->stride == t->count * ir_type_bytes(t->type)) {
        if (t->is_store)
            transfer_make_pieces(t, g, access, row);
        else
            transfer_keep_pieces(t, g, access, row);
    }
    if (s->lanes == LANES_LINEAR && may_stream(t, g, access))
        transfer_streamed(t, gang_value(g, pointer, row));
    else if (s->lanes == LANES_LINEAR && is_dense)
        transfer_dense(t, gang_value(g, pointer, row), s->stride);
    /* Without speculation this is the general path, which runs where such tests have failed. */
    else if (is_dense && g->form.speculates && has_uniform_base(g, pointer))
        transfer_if_dense(t, g, access, row);
    else if (step && t->is_store)
        transfer_write_behind(t, g, access, row);
    else if (step)
        transfer_read_ahead(t, g, access, row, step);
    else if (s->lanes == LANES_LINEAR && !t->mask &&
             (t->count > 1 || t->out->kernel->isa != CPU_ISA_AVX512))
        transfer_spaced(t, gang_value(g, pointer, row), s->stride);
    else
        transfer_anywhere(t, g, access, row);
}

/* Each lane's elements on all the rows are neighbours, as in a transposition: one wide access. */
static void access_down_rows(gang *g, const ir_node *access)
{
    transfer t = {g->out, access->op == IR_STORE, ir_access_type(access), g->form.lanes,
                  .count = g->form.rows};
    for (unsigned row = 0; row < t.count && t.is_store; row++)
        t.values[row] = gang_vector(g, ir_operand(access, 1), row);
    transfer_scattered(&t, gang_vector(g, ir_operand(access, 0), 0));
    for (unsigned row = 0; row < t.count && !t.is_store; row++)
        g->values[ir_access_output(access, 0)->id].row[row] = t.values[row];
    g->out->notes |= EMIT_TURNS_ROWS;
}

/* When work-items store different values to one place, any active one may win. */
static LLVMValueRef stored_scalar(const transfer *t, const gang *g, const ir_node *value,
                                  unsigned row)
{
    const emitter *e = t->out;
    if (g->shapes[value->id].lanes == LANES_UNIFORM)
        return gang_value(g, value, row);
    LLVMValueRef lane = t->mask ? emit_lowest_bit(e, emit_mask_bits(e, t->mask)) : emit_i32(e, 0);
    LLVMValueRef chosen = LLVMBuildExtractElement(e->builder, gang_vector(g, value, row), lane, "");
    return LLVMBuildFreeze(e->builder, chosen, "");
}

static void transfer_scalars(transfer *t, LLVMValueRef pointer, bool row_may_be_empty)
{
    const emitter *e = t->out;
    if (row_may_be_empty)
        pointer = LLVMBuildSelect(e->builder, emit_any(e, t->mask), pointer, emit_sink(t->out), "");
    for (unsigned i = 0; i < t->count; i++)
        t->values[i] = emit_move(e, emit_type(e, t->type, 0), transfer_displace(t, pointer, i),
                                 t->is_store ? t->values[i] : NULL);
}

/* The block of constants never changes, so a fixed place in it is read once, in the set-up. */
static bool read_argument(gang *g, const ir_node *load)
{
    const ir_node *base = ir_operand(load, 0);
    uint64_t offset = 0;
    if (base->op == IR_OFFSET && ir_operand(base, 1)->op == IR_CONSTANT) {
        offset = ir_operand(base, 1)->bits;
        base = ir_operand(base, 0);
    }
    if (load->op != IR_LOAD || base->op != IR_ADDRESS ||
        base->object->kind != IR_OBJECT_CONSTANTS || offset > base->object->bytes ||
        offset + ir_type_bytes(load->type) > base->object->bytes)
        return false;
    const emitter *e = g->out;
    LLVMBasicBlockRef current = emit_enter_setup(e);
    LLVMValueRef pointer = emit_displace(e, e->constants, emit_i32(e, offset));
    g->values[load->id].row[0] = emit_move(e, emit_type(e, load->type, 0), pointer, NULL);
    emit_enter(e, current);
    return true;
}

void gang_access(gang *g, const ir_node *access)
{
    if (read_argument(g, access))
        return;
    const ir_node *pointer = ir_operand(access, 0);
    bool is_uniform = g->shapes[pointer->id].lanes == LANES_UNIFORM;
    unsigned rows = gang_rows_of(g, access);
    if (rows > 1 && !g->mask.row[0] && cpu_runs_down_rows(g->out->kernel, g->shapes, access)) {
        access_down_rows(g, access);
        return;
    }
    for (unsigned row = 0; row < rows; row++) {
        transfer t = {g->out,
                      access->op == IR_STORE,
                      ir_access_type(access),
                      g->form.lanes,
                      (unsigned)ir_access_count(access),
                      .mask = rows > 1 ? g->mask.row[row] : gang_merged_mask(g),
                      .is_own = rows == 1 && pointer->type <= IR_LOCAL};
        for (unsigned i = 0; i < t.count && t.is_store; i++)
            t.values[i] = is_uniform ? stored_scalar(&t, g, ir_operand(access, i + 1), row)
                                     : gang_vector(g, ir_operand(access, i + 1), row);
        if (is_uniform)
            transfer_scalars(&t, gang_value(g, pointer, row), rows > 1 && t.mask);
        else
            transfer_vectors(&t, g, access, row);
        for (unsigned i = 0; i < t.count && !t.is_store; i++)
            g->values[ir_access_output(access, i)->id].row[row] = t.values[i];
    }
}

void gang_prefetch(gang *g, const ir_node *prefetch)
{
    const ir_node *pointer = ir_operand(prefetch, 0);
    const shape *s = &g->shapes[pointer->id];
    if (!shape_is_scalar(s) || s->stride < 0 || s->stride > 16)
        return;
    emitter *e = g->out;
    LLVMTypeRef type = emit_type(e, IR_GLOBAL, 0);
    for (unsigned row = 0; row < gang_rows_of(g, pointer); row++) {
        for (int64_t at = 0; at == 0 || at < s->stride * g->form.lanes; at += EMIT_LINE_BYTES) {
            /* For reading, into the second level, of data. */
            LLVMValueRef arguments[] = {
                emit_displace(e, gang_value(g, pointer, row), emit_i32(e, (uint64_t)at)),
                emit_i32(e, 0), emit_i32(e, 2), emit_i32(e, 1)};
            emit_intrinsic(e, "llvm.prefetch", &type, 1, arguments, 4);
        }
    }
    e->notes |= EMIT_PREFETCHES;
}
