/* Chooses how many vectors run interleaved. More of them hide the latency of a loop's chains and
 * spread its scalar work, until their values no longer fit in registers. Vectors from different
 * rows also share the loads that do not depend on the row. */
#include "plugins/cpu/codegen/kernel.h"

enum {
    LOOP_WEIGHT = 16,
    MIN_SHARED_LOADS = 4,
    LONG_CHAIN_NODES = 40, /* The processor no longer overlaps one gang with the next. */
    MAX_VECTORS = 16,
    MAX_STUDIED_LOOPS = 8,
    BAND_ROWS = 32,
    LINE_BYTES = 64,
    /* Past these, compile time grows for too little gain. */
    MAX_INTERLEAVED_NODES = 600,
    MAX_INTERLEAVED_NODES_WITH_LOOP = 2000
};

typedef struct profile {
    size_t vector_nodes;
    size_t shared_loads;           /* Vector loads that all rows can share, weighted. */
    size_t masked;                 /* Constructs. */
    size_t live_registers;         /* The most that one loop needs for each vector of the gang. */
    size_t access_registers;       /* The same for one access, where the time goes. */
    size_t inner_loops, row_loops; /* Those with none inside, and those that run along rows. */
    unsigned useful_vectors;       /* More would mostly wait for each other, in a masked loop. */
    unsigned line_vectors; /* Fewer would use only part of each cache line that a loop leaps to. */
    bool has_loop;
    bool is_serial; /* Dominated by work that is done a lane at a time. */
    bool needs_one_vector;
    bool turns_rows; /* Some access runs down the rows. */
    bool retries;    /* A loop compares and exchanges, which only one lane at a time can win. */
} profile;

static size_t registers(const shape *shapes, const ir_node *value)
{
    return shape_is_scalar(&shapes[value->id]) ? 0 : ir_type_bytes(value->type) > 4 ? 2 : 1;
}

/* What the loop carries, and what it reads from outside. `seen` holds the newest loop that each
 * value was counted for, or made in. */
static size_t loop_registers(const cpu_kernel *kernel, const shape *shapes, const ir_node *loop,
                             const ir_node **seen)
{
    size_t count = 0;
    /* A mask takes one too, but spilling it costs little beside an access. */
    bool counts_mask = shapes[loop->id].is_masked && kernel->isa != CPU_ISA_AVX512;
    IR_FOR_EACH (node, loop) {
        seen[node->id] = loop;
        counts_mask &= !ir_is_access(node);
        for (size_t i = 0; i < node->results.count; i++)
            seen[node->results.items[i]->id] = loop;
        for (size_t i = 0; i < node->operands.count; i++) {
            const ir_node *operand = ir_operand(node, i);
            count += seen[operand->id] == loop ? 0 : registers(shapes, operand);
            seen[operand->id] = loop;
        }
    }
    return count + counts_mask;
}

/* With AVX2, four vectors of work-items read a table of bytes for the price of one. */
static bool looks_up_whole_gang(const cpu_kernel *kernel, const shape *shapes,
                                const ir_node *access)
{
    return kernel->isa == CPU_ISA_AVX2 && cpu_reads_byte_table(kernel, access) &&
           shapes[ir_operand(ir_operand(access, 0), 0)->id].lanes == LANES_UNIFORM;
}

static void note_access(profile *p, const cpu_kernel *kernel, const shape *shapes,
                        const ir_node *access)
{
    const shape *pointer = &shapes[ir_operand(access, 0)->id];
    const ir_node *loop = cpu_innermost_loop(access);
    int32_t step = 0;
    size_t filled = ir_access_count(access) * (ir_type_bytes(ir_access_type(access)) / 4);
    if (pointer->lanes != LANES_UNIFORM && (loop || !p->has_loop) && filled > p->access_registers)
        p->access_registers = filled;
    if (access->op == IR_ATOMIC || access->is_volatile) {
        p->is_serial |= loop || !p->has_loop;
        p->retries |= loop && access->op == IR_ATOMIC && pointer->lanes == LANES_UNIFORM &&
                      access->index >= IR_ATOMIC_EXCHANGE && access->index != IR_ATOMIC_FADD;
    } else if (cpu_runs_down_rows(kernel, shapes, access)) {
        p->turns_rows = true;
    } else if (cpu_is_scattered(shapes, access) && !looks_up_whole_gang(kernel, shapes, access)) {
        p->shared_loads +=
            access->op != IR_STORE && loop && pointer->rows == ROWS_SAME ? LOOP_WEIGHT : 0;
        /* A gather whose places depend on the last trip's waits for it, and others can fill in. */
        p->is_serial |= loop ? access->op == IR_STORE ||
                                   cpu_step_in_loop(kernel, loop, ir_operand(access, 0), &step)
                             : !p->has_loop;
    } else if (!ir_has(access, IR_WRITES) && pointer->lanes == LANES_LINEAR &&
               pointer->rows == ROWS_SAME) {
        p->shared_loads += loop ? LOOP_WEIGHT : 1;
    }
}

static void note_prefetch(profile *p, const shape *pointer, unsigned lanes)
{
    if (pointer->lanes != LANES_LINEAR || pointer->stride <= 0)
        return;
    while (pointer->stride * lanes * p->line_vectors < LINE_BYTES)
        p->line_vectors *= 2;
}

static void note_loop(profile *p, const cpu_kernel *kernel, const ir_function *phase,
                      const shape *shapes, const ir_node *loop)
{
    IR_FOR_EACH (node, loop) {
        if (node->op == IR_LOOP)
            return;
    }
    /* Each of these questions walks the whole phase. */
    if (++p->inner_loops > MAX_STUDIED_LOOPS)
        return;
    p->row_loops += cpu_runs_along_rows(kernel, shapes, loop);
    unsigned useful =
        shapes[loop->id].is_masked ? cpu_vectors_to_fill(kernel, phase, shapes, loop) : MAX_VECTORS;
    p->useful_vectors = useful < p->useful_vectors ? useful : p->useful_vectors;
}

static profile measure(const cpu_kernel *kernel, const ir_function *phase, gang_form form)
{
    const shape *shapes = shapes_analyze(phase, form);
    const ir_node **seen = IR_TABLE(phase, const ir_node *);
    profile p = {.useful_vectors = MAX_VECTORS, .line_vectors = 1};
    IR_FOR_EACH (node, phase->body)
        p.has_loop |= node->op == IR_LOOP;
    IR_FOR_EACH (node, phase->body) {
        p.needs_one_vector |= node->op == IR_LANE;
        p.vector_nodes += registers(shapes, node) * (node->results.count ? node->results.count : 1);
        p.masked += node->body && shapes[node->id].is_masked;
        if (ir_is_access(node))
            note_access(&p, kernel, shapes, node);
        if (node->op == IR_PREFETCH)
            note_prefetch(&p, &shapes[ir_operand(node, 0)->id], form.lanes);
        if (node->op == IR_LOOP && form.rows == 1)
            note_loop(&p, kernel, phase, shapes, node);
        size_t live = node->op == IR_LOOP ? loop_registers(kernel, shapes, node, seen) : 0;
        if (live > p.live_registers)
            p.live_registers = live;
    }
    return p;
}

static bool uses_rows(const ir_function *phase, ir_op id)
{
    IR_FOR_EACH (node, phase->body) {
        if (node->op == id && node->index == 1)
            return true;
    }
    return false;
}

static unsigned affordable_vectors(const cpu_kernel *kernel, const profile *p)
{
    size_t available = cpu_vector_registers(kernel->isa) * 3 / 4;
    size_t nodes = p->has_loop ? MAX_INTERLEAVED_NODES_WITH_LOOP : MAX_INTERLEAVED_NODES;
    unsigned vectors = p->useful_vectors;
    while (vectors > 1 &&
           (vectors * p->live_registers > available || vectors * p->vector_nodes > nodes))
        vectors /= 2;
    return vectors;
}

static unsigned fit_rows(const cpu_kernel *kernel, unsigned count, unsigned most)
{
    while (count > 1 &&
           (count > most || (!kernel->merges_groups && kernel->module->group_size[1] % count)))
        count /= 2;
    return count;
}

cpu_plan cpu_plan_phase(const cpu_kernel *kernel, const ir_function *phase)
{
    gang_form form = {kernel->merges_groups ? IR_GROUP_ID : IR_LOCAL_ID, kernel->lanes, 1,
                      .speculates = kernel->lanes > 1};
    if (kernel->lanes <= 1)
        return (cpu_plan){form, .band = 1};
    profile p = measure(kernel, phase, form), rows = p;
    cpu_costs costs = cpu_price(kernel, phase, form);
    bool leaves_loops = p.row_loops && p.row_loops == p.inner_loops;
    if (p.retries || leaves_loops || costs.scalar < costs.vector)
        return (cpu_plan){{form.id, 1, .rows = 1}, 1, leaves_loops};
    if (uses_rows(phase, form.id))
        rows = measure(kernel, phase, (gang_form){form.id, form.lanes, 2, .speculates = true});
    bool walks_tiles =
        kernel->merges_groups && (kernel->flags & WEFT_OPT_CACHE_OPTIMIZATION) &&
        (rows.turns_rows || (uses_rows(phase, form.id) && rows.shared_loads >= LOOP_WEIGHT));
    cpu_plan plan = {form, .band = walks_tiles ? BAND_ROWS : 1};
    if (p.needs_one_vector || !(kernel->flags & WEFT_OPT_INSTRUCTION_SCHEDULING))
        return plan;

    unsigned vectors = affordable_vectors(kernel, &p),
             most = p.has_loop || p.vector_nodes >= LONG_CHAIN_NODES || !uses_rows(phase, form.id)
                        ? 4
                        : 2;
    bool rows_agree = uses_rows(phase, form.id) && rows.masked <= p.masked;
    if (rows_agree && rows.turns_rows && !rows.is_serial) {
        plan.form.rows = fit_rows(kernel, GANG_MAX_ROWS, vectors);
        most = 1;
    } else if (rows_agree && rows.shared_loads >= (p.is_serial ? LOOP_WEIGHT : MIN_SHARED_LOADS)) {
        bool is_wide =
            !p.is_serial && (kernel->merges_groups || kernel->module->group_size[0] > form.lanes);
        plan.form.rows = fit_rows(kernel, is_wide ? 4 : GANG_MAX_ROWS, vectors);
    }
    /* Sixteen lanes are enough for their accesses to overlap. */
    if (p.is_serial)
        most = most > 1 && kernel->isa == CPU_ISA_AVX2 ? 2 : 1;
    /* The components of a short vector are independent work already. */
    while (most > 1 && p.access_registers > 2 &&
           most * p.access_registers > cpu_vector_registers(kernel->isa) / 4)
        most /= 2;
    unsigned along = vectors / plan.form.rows < most ? vectors / plan.form.rows : most;
    if (p.is_serial && plan.form.rows == 1 && p.line_vectors > along &&
        p.line_vectors * p.vector_nodes <= MAX_INTERLEAVED_NODES)
        along = p.line_vectors;
    while (along > 1 && !kernel->merges_groups &&
           kernel->module->group_size[0] % (along * form.lanes))
        along /= 2;
    plan.form.lanes *= along;
    plan.band = plan.band > plan.form.rows ? plan.band : plan.form.rows;
    return plan;
}
