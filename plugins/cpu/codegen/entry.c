/* The entry function: the loops that sweep gangs over a box of groups.
 *
 * Each phase is emitted twice. The fast path runs a whole gang with no mask, and speculates. The
 * general path runs one vector at a time under a mask, and takes what is left: the end of a row,
 * and each gang whose speculation failed. */
#include "plugins/cpu/codegen/emit.h"

typedef struct counter {
    LLVMValueRef slot, value, end;
    unsigned step;
    LLVMBasicBlockRef head;
} counter;

/* Every loop here runs at least once. Ids are below 2^31, so nothing wraps. */
static counter begin_loop(const emitter *e, LLVMValueRef begin, LLVMValueRef end, unsigned step)
{
    counter c = {emit_slot(e, LLVMTypeOf(begin)), NULL, end, step, emit_block(e)};
    LLVMBuildStore(e->builder, begin, c.slot);
    LLVMBuildBr(e->builder, c.head);
    emit_enter(e, c.head);
    c.value = emit_read_slot(e, c.slot);
    return c;
}

static LLVMValueRef next_value(const emitter *e, const counter *c)
{
    return LLVMBuildNUWAdd(e->builder, c->value, emit_i32(e, c->step), "");
}

static void end_loop(const emitter *e, const counter *c)
{
    LLVMValueRef next = next_value(e, c);
    LLVMBuildStore(e->builder, next, c->slot);
    emit_continue_if(e, LLVMBuildICmp(e->builder, LLVMIntUGE, next, c->end, ""), c->head, false);
}

/* Loops over one step of `outer`, in smaller steps. If LLVM saw how the two loops are related, it
 * would keep the general path's counters up to date in the fast path's loop. */
static counter subdivide(const emitter *e, counter outer, unsigned step)
{
    outer.value = emit_conceal(e, outer.value);
    LLVMValueRef ends[] = {next_value(e, &outer), outer.end};
    return begin_loop(e, outer.value, emit_operation(e, IR_UMIN, IR_I32, IR_I32, ends), step);
}

typedef struct sweep {
    emitter *out;
    const ir_function *phase;
    gang_form form;
    unsigned band;
    LLVMValueRef group[3]; /* Unless the gang spans groups. */
    counter x, y, z;
} sweep;

static gang place_gang(const sweep *s, gang_form form, const counter *x, const counter *y)
{
    gang g = gang_create(s->out, s->phase, form);
    bool spans_groups = form.id == IR_GROUP_ID;
    const LLVMValueRef place[] = {x->value, y->value, s->z.value};
    for (unsigned axis = 0; axis < 3; axis++) {
        g.position[spans_groups][axis] = place[axis];
        g.position[!spans_groups][axis] = spans_groups ? emit_i32(s->out, 0) : s->group[axis];
    }
    return g;
}

/* Whether steps of this size end exactly at the end of every row of a group. */
static bool divides_row(const sweep *s, unsigned lanes)
{
    const cpu_kernel *kernel = s->out->kernel;
    return lanes == 1 || (!kernel->merges_groups && kernel->module->group_size[0] % lanes == 0);
}

static void emit_general_path(const sweep *s)
{
    const emitter *e = s->out;
    unsigned lanes = e->kernel->lanes;
    counter y = subdivide(e, s->y, 1), x = subdivide(e, s->x, lanes);
    gang g = place_gang(s, (gang_form){s->form.id, lanes, .rows = 1}, &x, &y);
    if (!divides_row(s, lanes)) {
        LLVMValueRef left = emit_splat(e, LLVMBuildSub(e->builder, x.end, x.value, ""), lanes);
        g.mask.row[0] =
            LLVMBuildICmp(e->builder, LLVMIntSLT, emit_steps(e, IR_I32, lanes, 1), left, "");
    }
    gang_run(&g, s->phase);
    end_loop(e, &x);
    end_loop(e, &y);
}

static void require_whole_step(const emitter *e, const counter *c, LLVMBasicBlockRef otherwise)
{
    LLVMValueRef fits = LLVMBuildICmp(e->builder, LLVMIntULE, next_value(e, c), c->end, "");
    emit_continue_if(e, fits, otherwise, true);
}

static void emit_gang(const sweep *s)
{
    const emitter *e = s->out;
    const cpu_kernel *kernel = e->kernel;
    if (!kernel->merges_groups && kernel->module->group_size[0] < s->form.lanes) {
        emit_general_path(s);
        return;
    }
    LLVMBasicBlockRef general = emit_block(e), done = emit_block(e);
    if (!divides_row(s, s->form.lanes))
        require_whole_step(e, &s->x, general);
    if (s->form.rows > 1 && kernel->merges_groups)
        require_whole_step(e, &s->y, general);
    gang g = place_gang(s, s->form, &s->x, &s->y);
    g.give_up = general;
    gang_run(&g, s->phase);
    LLVMBuildBr(e->builder, done);

    emit_enter(e, general);
    if (LLVMGetFirstUse(LLVMBasicBlockAsValue(general)))
        emit_general_path(s);
    LLVMBuildBr(e->builder, done);
    emit_enter(e, done);
}

static void emit_sweep(sweep *s, LLVMValueRef *begin, LLVMValueRef *end)
{
    const emitter *e = s->out;
    s->z = begin_loop(e, begin[2], end[2], 1);
    counter band = s->y = begin_loop(e, begin[1], end[1], s->band);
    s->x = begin_loop(e, begin[0], end[0], s->form.lanes);
    bool walks_tiles = s->band > s->form.rows;
    if (walks_tiles) {
        s->y = subdivide(e, band, s->form.rows);
        s->out->notes |= EMIT_WALKS_TILES;
    }
    emit_gang(s);
    if (walks_tiles)
        end_loop(e, &s->y);
    end_loop(e, &s->x);
    end_loop(e, &band);
    end_loop(e, &s->z);
}

static void emit_phase(sweep *s, size_t index, const cpu_plan *plans)
{
    const emitter *e = s->out;
    LLVMValueRef begin[3], end[3];
    for (unsigned axis = 0; axis < 3; axis++) {
        begin[axis] = emit_i32(e, 0);
        end[axis] = emit_i32(e, e->kernel->module->group_size[axis]);
    }
    s->phase = e->kernel->phases.functions.items[index];
    s->form = plans[index].form;
    s->band = plans[index].band;
    emit_sweep(s, begin, end);
}

/* Carries live in stack slots, so that LLVM keeps them in registers and threads the jumps. */
static void create_carries(emitter *e)
{
    for (size_t i = 0; i < e->kernel->phases.carries.count; i++) {
        const phase_carry *carry = &e->kernel->phases.carries.items[i];
        LLVMTypeRef type = emit_type(e, carry->type, 0);
        e->objects[carry->in->id] = emit_slot(e, type);
        e->objects[carry->out->id] = emit_slot(e, type);
        LLVMBuildStore(e->builder, LLVMConstNull(type), e->objects[carry->out->id]);
    }
}

static void emit_phases(sweep *s, const cpu_plan *plans)
{
    emitter *e = s->out;
    const cpu_kernel *kernel = e->kernel;
    unsigned count = (unsigned)kernel->phases.functions.count;
    create_carries(e);
    LLVMValueRef next = e->objects[kernel->phases.carries.items[0].out->id];
    LLVMBasicBlockRef between = emit_block(e), done = emit_block(e);
    emit_phase(s, 0, plans);
    LLVMBuildBr(e->builder, between);

    emit_enter(e, between);
    for (size_t i = 1; i < kernel->phases.carries.count; i++) {
        const phase_carry *carry = &kernel->phases.carries.items[i];
        LLVMBuildStore(e->builder, emit_read_slot(e, e->objects[carry->out->id]),
                       e->objects[carry->in->id]);
    }
    LLVMValueRef chosen = emit_read_slot(e, next);
    LLVMBuildStore(e->builder, emit_i32(e, 0), next);
    LLVMValueRef choice = LLVMBuildSwitch(e->builder, chosen, done, count - 1);
    for (unsigned i = 1; i < count; i++) {
        LLVMBasicBlockRef start = emit_block(e);
        LLVMAddCase(choice, emit_i32(e, i), start);
        emit_enter(e, start);
        emit_phase(s, i, plans);
        LLVMBuildBr(e->builder, between);
    }
    emit_enter(e, done);
}

static void emit_groups(emitter *e, const cpu_plan *plans, LLVMValueRef *begin, LLVMValueRef *end)
{
    sweep s = {e, e->kernel->phases.functions.items[0], plans->form, .band = plans->band};
    if (e->kernel->merges_groups) {
        emit_sweep(&s, begin, end);
        return;
    }
    counter groups[3];
    for (unsigned axis = 3; axis-- > 0;) {
        groups[axis] = begin_loop(e, begin[axis], end[axis], 1);
        s.group[axis] = groups[axis].value;
    }
    if (e->kernel->phases.functions.count > 1)
        emit_phases(&s, plans);
    else
        emit_phase(&s, 0, plans);
    for (unsigned axis = 0; axis < 3; axis++)
        end_loop(e, &groups[axis]);
}

void emit_entry(emitter *e, cpu_image_info *info)
{
    LLVMTypeRef pointer = emit_type(e, IR_GLOBAL, 0);
    LLVMTypeRef parameters[] = {pointer, pointer, pointer, pointer};
    LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(e->context), parameters, 4, false);
    emit_begin_function(e, emit_add_function(e, CPU_IMAGE_ENTRY, type));
    e->buffers = LLVMGetParam(e->function, 0);
    e->constants = LLVMGetParam(e->function, 1);
    e->scratch = LLVMGetParam(e->function, 2);
    e->scratch_bytes = EMIT_MARGIN_BYTES;
    LLVMValueRef box[sizeof(cpu_box) / sizeof(uint32_t)];
    for (unsigned i = 0; i < COUNT_OF(box); i++) {
        LLVMValueRef field = emit_displace(e, LLVMGetParam(e->function, 3), emit_i32(e, 4 * i));
        box[i] = LLVMBuildLoad2(e->builder, emit_type(e, IR_I32, 0), field, "");
    }
    e->modes = box[offsetof(cpu_box, modes) / sizeof(uint32_t)];

    const cpu_kernel *kernel = e->kernel;
    cpu_plan *plans = ARENA_ARRAY(e->memory, cpu_plan, kernel->phases.functions.count);
    for (size_t i = 0; i < kernel->phases.functions.count; i++) {
        plans[i] = cpu_plan_phase(kernel, kernel->phases.functions.items[i]);
        e->notes |= plans[i].leaves_loops ? EMIT_LEAVES_LOOPS : 0;
    }
    e->notes |= kernel->first_axis ? EMIT_SWAPS_AXES : 0;
    emit_groups(e, plans, box, box + 3);
    if (e->notes & EMIT_STREAMS) {
        /* Other threads may not see streamed stores until then. */
        LLVMBasicBlockRef done = emit_block(e);
        emit_continue_if(e, emit_has_mode(e, CPU_MODE_STREAMS), done, false);
        emit_intrinsic(e, "llvm.x86.sse.sfence", NULL, 0, NULL, 0);
        LLVMBuildBr(e->builder, done);
        emit_enter(e, done);
    }
    LLVMBuildRetVoid(e->builder);
    emit_describe(e, plans, info);
}
