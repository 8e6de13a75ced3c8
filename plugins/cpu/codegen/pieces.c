/* Short vectors that are treated alike in every component, as in `y[i] = a * x[i] + y[i]` on
 * float4. Turning each run into a vector for each component, and back, would cost more than the
 * arithmetic. So that is done on the pieces of the runs, as they lie in memory. The values for each
 * component are still written, and LLVM drops those that nothing else uses. */
#include "plugins/cpu/codegen/transfer.h"

/* Past this the shuffles matter little, and doing the work twice might. */
enum { MAX_OPERATIONS = 16 };

/* One value for each component. */
typedef struct components {
    const ir_node *at[IR_MAX_WIDE];
} components;

typedef struct piecer {
    gang *g;
    unsigned count, row, operations;
} piecer;

typedef enum origin { IRREGULAR, SHARED, UNIFORM, LOADED, COMPUTED } origin;

static components operands_of(const piecer *p, const components *c, size_t index)
{
    components operands = {{ir_operand(c->at[0], index)}};
    for (unsigned i = 1; i < p->count; i++)
        operands.at[i] = ir_operand(c->at[i], index);
    return operands;
}

static bool is_in_order(const piecer *p, const components *c)
{
    for (unsigned i = 0; i < p->count; i++) {
        if (p->g->pieces[c->at[i]->id].index != i)
            return false;
    }
    return true;
}

/* By one load, and in another order only if no work-item's components straddle two pieces. */
static bool is_loaded(const piecer *p, const components *c)
{
    const ir_node *load = p->g->pieces ? p->g->pieces[c->at[0]->id].load : NULL;
    if (!load || ir_access_count(load) != p->count)
        return false;
    for (unsigned i = 0; i < p->count; i++) {
        if (p->g->pieces[c->at[i]->id].load != load)
            return false;
    }
    return p->g->form.lanes % p->count == 0 || is_in_order(p, c);
}

static bool is_plain_operation(const ir_node *node)
{
    bool is_regular = node->op == IR_SELECT || ir_ops[node->op].signature != IR_SIGNATURE_SPECIAL;
    /* An integer division is quicker if it knows that the lanes share their divisor. */
    return is_regular && ir_has(node, IR_PURE) &&
           (!ir_has(node, IR_COSTLY) || ir_is_float(node->type));
}

static origin origin_of(const piecer *p, const components *c)
{
    const ir_node *first = c->at[0];
    bool is_shared = true, is_uniform = true, is_computed = is_plain_operation(first);
    for (unsigned i = 0; i < p->count; i++) {
        const ir_node *node = c->at[i];
        is_shared &= node == first;
        is_uniform &= p->g->shapes[node->id].lanes == LANES_UNIFORM;
        is_computed = is_computed && node->op == first->op &&
                      ir_operand(node, 0)->type == ir_operand(first, 0)->type;
    }
    return is_uniform        ? UNIFORM
           : is_loaded(p, c) ? LOADED
           : is_shared       ? SHARED
           : is_computed     ? COMPUTED
                             : IRREGULAR;
}

static bool is_alike(piecer *p, const components *c)
{
    origin from = origin_of(p, c);
    if (from != COMPUTED)
        return from != IRREGULAR;
    for (size_t i = 0; i < c->at[0]->operands.count; i++) {
        components operands = operands_of(p, c, i);
        if ((i == 0 && ++p->operations > MAX_OPERATIONS) || !is_alike(p, &operands))
            return false;
    }
    return true;
}

/* A piece of what has one element for each component, or else one for each lane. */
static LLVMValueRef repeat(const piecer *p, LLVMValueRef vector, bool by_component, unsigned piece)
{
    int picks[GANG_MAX_LANES];
    unsigned lanes = p->g->form.lanes;
    for (unsigned i = 0, place = piece * lanes; i < lanes; i++, place++)
        picks[i] = (int)(by_component ? place % p->count : place / p->count);
    return emit_shuffle(p->g->out, vector, NULL, picks, lanes);
}

static LLVMValueRef join_uniforms(const piecer *p, const components *c)
{
    const emitter *e = p->g->out;
    LLVMValueRef joined = LLVMConstNull(emit_type(e, c->at[0]->type, p->count));
    for (unsigned i = 0; i < p->count; i++)
        joined = LLVMBuildInsertElement(e->builder, joined, gang_value(p->g, c->at[i], p->row),
                                        emit_i32(e, i), "");
    return joined;
}

static LLVMValueRef pick_loaded(const piecer *p, const components *c, unsigned piece)
{
    const gang *g = p->g;
    const ir_node *holder = ir_access_output(g->pieces[c->at[0]->id].load, piece);
    LLVMValueRef loaded =
        g->pieces[holder->id].values.row[gang_rows_of(g, holder) > 1 ? p->row : 0];
    if (is_in_order(p, c))
        return loaded;
    int picks[GANG_MAX_LANES];
    for (unsigned i = 0; i < g->form.lanes; i++)
        picks[i] = (int)(i - i % p->count + g->pieces[c->at[i % p->count]->id].index);
    return emit_shuffle(g->out, loaded, NULL, picks, g->form.lanes);
}

static LLVMValueRef make_piece(const piecer *p, const components *c, unsigned piece)
{
    const gang *g = p->g;
    const ir_node *first = c->at[0];
    origin from = origin_of(p, c);
    if (from == UNIFORM)
        return repeat(p, join_uniforms(p, c), true, piece);
    if (from == SHARED)
        return repeat(p, gang_vector(g, first, p->row), false, piece);
    if (from == LOADED)
        return pick_loaded(p, c, piece);
    LLVMValueRef in[3] = {0};
    for (size_t i = 0; i < first->operands.count; i++) {
        components operands = operands_of(p, c, i);
        in[i] = make_piece(p, &operands, piece);
    }
    if (first->op == IR_SELECT)
        return LLVMBuildSelect(g->out->builder, in[0], in[1], in[2], "");
    return emit_operation(g->out, first->op, first->type, ir_operand(first, 0)->type, in);
}

void transfer_keep_pieces(const transfer *t, gang *g, const ir_node *load, unsigned row)
{
    transfer pieces = *t;
    pieces.is_in_pieces = true;
    transfer_run(&pieces, gang_value(g, ir_operand(load, 0), row),
                 (int64_t)t->count * ir_type_bytes(t->type));
    if (!g->pieces)
        g->pieces = IR_TABLE(g->function, loaded_piece);
    for (unsigned i = 0; i < t->count; i++) {
        loaded_piece *kept = &g->pieces[ir_access_output(load, i)->id];
        kept->load = load;
        kept->index = i;
        kept->values.row[row] = pieces.values[i];
    }
}

void transfer_make_pieces(transfer *t, gang *g, const ir_node *store, unsigned row)
{
    piecer p = {g, t->count, row, 0};
    components stored = {{ir_operand(store, 1)}};
    for (unsigned i = 1; i < t->count; i++)
        stored.at[i] = ir_operand(store, i + 1);
    t->is_in_pieces = is_alike(&p, &stored);
    for (unsigned i = 0; i < t->count && t->is_in_pieces; i++)
        t->values[i] = make_piece(&p, &stored, i);
}
