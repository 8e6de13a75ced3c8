/* Control flow, and the mask.
 *
 * Where the whole gang goes one way, a construct is plain branches. A masked construct instead
 * parks the work-items that break to it, with their results, and the gang goes on with the others.
 * When none is active it jumps to `resume`: the second arm of the innermost divergent if, or else
 * the end of the innermost masked construct, where the parked ones wake up. */
#include "plugins/cpu/codegen/emit.h"

/* Up to this much work, running an arm for nobody is cheaper than a test. */
enum { MAX_UNTESTED_NODES = 16, MAX_UNTESTED_LOOP_RESULTS = 3 };

struct exit_point {
    LLVMBasicBlockRef block;
    row_values *results, *parameters; /* Stack slots. */
    row_values arrived; /* If the construct leaks: slots for those who reach its end. */
    row_values looping; /* If a loop's mask can shrink: slots for it. */
    LLVMBasicBlockRef head;
    LLVMBasicBlockRef before; /* A loop starts from the end of this. */
    bool has_arrivals;        /* A break to it may have run already. */
};

gang gang_create(emitter *e, const ir_function *function, gang_form form)
{
    return (gang){e,
                  function,
                  form,
                  shapes_analyze(function, form),
                  .values = IR_TABLE(function, row_values),
                  .exits = IR_TABLE(function, struct exit_point)};
}

static LLVMTypeRef mask_type(const gang *g)
{
    return emit_type(g->out, IR_BOOL, g->form.lanes);
}

LLVMValueRef gang_mask(const gang *g, unsigned row)
{
    return g->mask.row[row] ? g->mask.row[row] : LLVMConstAllOnes(mask_type(g));
}

LLVMValueRef gang_merged_mask(const gang *g)
{
    LLVMValueRef merged = g->mask.row[0];
    for (unsigned row = 1; merged && row < g->form.rows; row++)
        merged = LLVMBuildOr(g->out->builder, merged, g->mask.row[row], "");
    return merged;
}

static void resume_if_none_active(const gang *g)
{
    emit_continue_if(g->out, emit_any(g->out, gang_merged_mask(g)), g->resume, false);
}

/* LLVM walks much of the function for each slot, so later constructs use those of earlier ones. */
static LLVMValueRef take_slot(gang *g, LLVMTypeRef type)
{
    for (size_t i = g->spare_slots.count; i-- > 0;) {
        LLVMValueRef slot = g->spare_slots.items[i];
        if (LLVMGetAllocatedType(slot) == type) {
            g->spare_slots.items[i] = g->spare_slots.items[--g->spare_slots.count];
            return slot;
        }
    }
    return emit_slot(g->out, type);
}

static void release_slots(gang *g, const row_values *slots, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        for (unsigned row = 0; row < g->form.rows && slots[i].row[row]; row++)
            LIST_PUSH(g->out->memory, &g->spare_slots, slots[i].row[row]);
    }
}

static row_values create_mask_slots(gang *g)
{
    row_values slots = {0};
    LLVMTypeRef type = emit_kept_mask_type(g->out, g->form.lanes);
    for (unsigned row = 0; row < g->form.rows; row++) {
        slots.row[row] = take_slot(g, type);
        LLVMBuildStore(g->out->builder, LLVMConstNull(type), slots.row[row]);
    }
    return slots;
}

static void save_mask(const gang *g, const row_values *slots, bool adds)
{
    const emitter *e = g->out;
    for (unsigned row = 0; row < g->form.rows && slots->row[0]; row++) {
        LLVMValueRef mask = emit_keep_mask(e, gang_mask(g, row));
        if (adds)
            mask = LLVMBuildOr(e->builder, mask, emit_read_slot(e, slots->row[row]), "");
        LLVMBuildStore(e->builder, mask, slots->row[row]);
    }
}

static void load_mask(gang *g, const row_values *slots)
{
    for (unsigned row = 0; row < g->form.rows && slots->row[0]; row++)
        g->mask.row[row] = emit_use_mask(g->out, emit_read_slot(g->out, slots->row[row]));
}

/* ---- Values that pass through a construct ---- */

static row_values *create_slots(gang *g, const ir_nodes *values, bool are_zeroed)
{
    row_values *slots = ARENA_ARRAY(g->out->memory, row_values, values->count);
    for (size_t i = 0; i < values->count; i++) {
        const ir_node *value = values->items[i];
        unsigned lanes = shape_is_scalar(&g->shapes[value->id]) ? 0 : g->form.lanes;
        LLVMTypeRef type = emit_type(g->out, value->type, lanes);
        for (unsigned row = 0; row < gang_rows_of(g, value); row++) {
            slots[i].row[row] = take_slot(g, type);
            if (are_zeroed)
                LLVMBuildStore(g->out->builder, LLVMConstNull(type), slots[i].row[row]);
        }
    }
    return slots;
}

/* Stores a node's operands for `receivers`. With `blends`, only the active lanes change. */
static void send(const gang *g, const ir_node *node, const ir_nodes *receivers,
                 const row_values *slots, bool blends)
{
    const emitter *e = g->out;
    for (size_t i = 0; i < receivers->count; i++) {
        const ir_node *receiver = receivers->items[i], *value = ir_operand(node, i);
        for (unsigned row = 0; row < gang_rows_of(g, receiver); row++) {
            LLVMValueRef sent = shape_is_scalar(&g->shapes[receiver->id])
                                    ? gang_value(g, value, row)
                                    : gang_vector(g, value, row);
            if (blends)
                sent = LLVMBuildSelect(e->builder, gang_mask(g, row), sent,
                                       emit_read_slot(e, slots[i].row[row]), "");
            LLVMBuildStore(e->builder, sent, slots[i].row[row]);
        }
    }
}

static void receive(gang *g, const ir_nodes *receivers, const row_values *slots)
{
    for (size_t i = 0; i < receivers->count; i++) {
        for (unsigned row = 0; row < gang_rows_of(g, receivers->items[i]); row++)
            g->values[receivers->items[i]->id].row[row] = emit_read_slot(g->out, slots[i].row[row]);
    }
}

/* ---- Constructs ---- */

static bool may_repeat(const ir_node *jump)
{
    const ir_node *around = jump->region->owner;
    while (around->op != IR_LOOP && around != jump->target)
        around = around->region->owner;
    return around->op == IR_LOOP;
}

static void emit_break(gang *g, const ir_node *jump)
{
    struct exit_point *exit = &g->exits[jump->target->id];
    bool is_masked = g->shapes[jump->target->id].is_masked;
    bool blends = is_masked && (exit->has_arrivals || may_repeat(jump));
    send(g, jump, &jump->target->results, exit->results, blends);
    save_mask(g, &exit->arrived, is_masked);
    exit->has_arrivals = true;
    LLVMBuildBr(g->out->builder, is_masked ? g->resume : exit->block);
}

/* Starts a trip, from the loop itself or from its continue. */
static void enter_loop(gang *g, const ir_node *loop, const ir_node *from)
{
    const struct exit_point *exit = &g->exits[loop->id];
    send(g, from, &loop->parameters, exit->parameters, false);
    save_mask(g, &exit->looping, false);
    LLVMBuildBr(g->out->builder, exit->head);
}

void gang_reset_on_entry(const gang *g, const ir_node *loop, LLVMValueRef slot, LLVMValueRef value)
{
    LLVMBuilderRef builder = g->out->builder;
    LLVMBasicBlockRef current = LLVMGetInsertBlock(builder);
    LLVMPositionBuilderBefore(builder, LLVMGetBasicBlockTerminator(g->exits[loop->id].before));
    LLVMBuildStore(builder, value, slot);
    emit_enter(g->out, current);
}

static void emit_region(gang *g, const ir_region *region);

static void emit_loop(gang *g, const ir_node *loop)
{
    struct exit_point *exit = &g->exits[loop->id];
    exit->head = emit_block(g->out);
    exit->parameters = create_slots(g, &loop->parameters, false);
    if (g->shapes[loop->id].is_masked || g->shapes[loop->id].leaks)
        exit->looping = create_mask_slots(g);
    exit->before = LLVMGetInsertBlock(g->out->builder);
    enter_loop(g, loop, loop);
    emit_enter(g->out, exit->head);
    load_mask(g, &exit->looping);
    receive(g, &loop->parameters, exit->parameters);
    emit_region(g, loop->body);
    release_slots(g, exit->parameters, loop->parameters.count);
    release_slots(g, &exit->looping, 1);
}

static bool is_cheap(const gang *g, const ir_region *arm)
{
    const ir_node *node = arm->first;
    for (unsigned count = 0; count < MAX_UNTESTED_NODES; count++, node = node->next) {
        if (!ir_has(node, IR_PURE) || ir_has(node, IR_COSTLY))
            break;
    }
    if (node->op != IR_BREAK || node->target->op != IR_LOOP)
        return node->op == IR_BREAK;
    /* On most trips nobody leaves, so this test is well predicted. */
    unsigned vectors = g->form.rows * g->form.lanes / g->out->kernel->lanes;
    return node->operands.count * vectors <= MAX_UNTESTED_LOOP_RESULTS;
}

static void emit_arm(gang *g, const ir_node *branch, const ir_region *arm,
                     const row_values *entering, const row_values *holds)
{
    const emitter *e = g->out;
    for (unsigned row = 0; row < g->form.rows; row++) {
        LLVMValueRef takes = holds->row[row];
        takes = arm == branch->body ? takes : LLVMBuildNot(e->builder, takes, "");
        if (entering->row[row])
            takes = LLVMBuildAnd(e->builder, emit_keep_mask(e, entering->row[row]), takes, "");
        g->mask.row[row] = emit_use_mask(e, takes);
    }
    if (!is_cheap(g, arm))
        resume_if_none_active(g);
    emit_region(g, arm);
}

/* LLVM compares each new mask with all that it is made of, which takes seconds in a long chain of
 * else ifs. So now and then a mask's origin is hidden. */
static void cut_chain_of_masks(gang *g)
{
    enum { IFS_IN_CHAIN = 16 };
    const emitter *e = g->out;
    if (++g->divergent_ifs % IFS_IN_CHAIN != 0)
        return;
    for (unsigned row = 0; row < g->form.rows && g->mask.row[row] && g->form.lanes > 1; row++) {
        LLVMValueRef bits = emit_conceal(e, emit_mask_bits(e, g->mask.row[row]));
        g->mask.row[row] = LLVMBuildBitCast(e->builder, bits, mask_type(g), "");
    }
}

static void emit_if(gang *g, const ir_node *branch)
{
    const ir_node *condition = ir_operand(branch, 0);
    bool is_uniform = shape_is_uniform(&g->shapes[condition->id]);
    if (!is_uniform)
        cut_chain_of_masks(g);
    const row_values entering = g->mask;
    LLVMBasicBlockRef second = emit_block(g->out);
    if (is_uniform) {
        emit_continue_if(g->out, gang_value(g, condition, 0), second, false);
        emit_region(g, branch->body);
        emit_enter(g->out, second);
        g->mask = entering;
        emit_region(g, branch->otherwise);
        return;
    }
    row_values holds = {0};
    for (unsigned row = 0; row < g->form.rows; row++)
        holds.row[row] = emit_keep_mask(g->out, gang_vector(g, condition, row));
    g->resume = second;
    emit_arm(g, branch, branch->body, &entering, &holds);
    emit_enter(g->out, second);
    g->resume = g->exits[branch->id].block;
    emit_arm(g, branch, branch->otherwise, &entering, &holds);
}

static void emit_construct(gang *g, const ir_node *construct)
{
    const shape *own = &g->shapes[construct->id];
    const row_values entering = g->mask;
    LLVMBasicBlockRef outer_resume = g->resume;
    struct exit_point *exit = &g->exits[construct->id];
    exit->block = emit_block(g->out);
    exit->results = create_slots(g, &construct->results, own->is_masked);
    if (own->leaks)
        exit->arrived = create_mask_slots(g);
    if (own->is_masked)
        g->resume = exit->block;

    if (construct->op == IR_IF)
        emit_if(g, construct);
    else if (construct->op == IR_LOOP)
        emit_loop(g, construct);
    else
        emit_region(g, construct->body);

    emit_enter(g->out, exit->block);
    g->resume = outer_resume;
    g->mask = entering;
    gang_flush_stores(g, construct);
    load_mask(g, &exit->arrived);
    if (own->leaks && own->is_masked)
        resume_if_none_active(g);
    receive(g, &construct->results, exit->results);
    release_slots(g, exit->results, construct->results.count);
    release_slots(g, &exit->arrived, 1);
}

/* LLVM's time grows with the square of a block's length, and with the cube of the number of loops
 * that follow one another with no branch around them. But it vectorises no loop with a seam. */
static bool needs_seam(gang *g, const ir_node *node)
{
    enum { NODES_IN_BLOCK = 512, LOOPS_IN_CHAIN = 16 };
    LLVMBasicBlockRef block = LLVMGetInsertBlock(g->out->builder);
    g->nodes_in_block = block == g->latest_block ? g->nodes_in_block + 1 : 0;
    g->latest_block = block;
    return (g->nodes_in_block == NODES_IN_BLOCK && !(g->out->notes & EMIT_LEAVES_LOOPS)) ||
           (node->op == IR_LOOP && ++g->loops % LOOPS_IN_CHAIN == 0);
}

static void emit_node(gang *g, const ir_node *node)
{
    if (needs_seam(g, node))
        emit_seam(g->out);
    if (ir_has(node, IR_CONSTRUCT))
        emit_construct(g, node);
    else if (g->shapes[node->id].is_speculated)
        gang_speculate(g, node);
    else if (ir_has(node, IR_PURE))
        gang_compute(g, node);
    else if (node->op == IR_ATOMIC || node->is_volatile)
        gang_access_serially(g, node);
    else if (ir_is_access(node))
        gang_access(g, node);
    else if (node->op == IR_PREFETCH)
        gang_prefetch(g, node);
    else if (node->op == IR_CALL)
        gang_call(g, node);
    else if (node->op == IR_BREAK)
        emit_break(g, node);
    else if (node->op == IR_CONTINUE)
        enter_loop(g, node->target, node);
    else if (node->op == IR_UNREACHABLE)
        LLVMBuildUnreachable(g->out->builder);
    else if (node->index & IR_FENCE_GLOBAL)
        LLVMBuildFence(g->out->builder, LLVMAtomicOrderingSequentiallyConsistent, false, "");
}

static void emit_region(gang *g, const ir_region *region)
{
    for (const ir_node *node = region->first; node; node = node->next)
        emit_node(g, node);
}

void gang_run(gang *g, const ir_function *function)
{
    emit_construct(g, function->body);
}
