/* The entry function: the loops that sweep gangs over a box of groups.
 *
 * Each phase is emitted twice. The fast path runs a whole gang with no mask, and speculates. The
 * general path runs one vector at a time under a mask, and takes what is left: the end of a row,
 * and each gang whose speculation failed. */
#include "plugins/cpu/codegen/emit.h"

#include <stdio.h>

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

/* The same value, with its origin hidden from LLVM. */
static LLVMValueRef conceal(const emitter *e, LLVMValueRef value)
{
    LLVMValueRef slot = emit_slot(e, LLVMTypeOf(value));
    LLVMSetVolatile(LLVMBuildStore(e->builder, value, slot), true);
    LLVMValueRef copy = emit_read_slot(e, slot);
    LLVMSetVolatile(copy, true);
    return copy;
}

/* Loops over one step of `outer`, in smaller steps. If LLVM saw how the two loops are related, it
 * would keep the general path's counters up to date in the fast path's loop. */
static counter subdivide(const emitter *e, counter outer, unsigned step)
{
    outer.value = conceal(e, outer.value);
    LLVMValueRef ends[] = {next_value(e, &outer), outer.end};
    return begin_loop(e, outer.value, emit_operation(e, IR_UMIN, IR_I32, IR_I32, ends), step);
}

typedef struct sweep {
    emitter *out;
    const ir_function *phase;
    gang_form form;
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
    s->y = begin_loop(e, begin[1], end[1], s->form.rows);
    s->x = begin_loop(e, begin[0], end[0], s->form.lanes);
    emit_gang(s);
    end_loop(e, &s->x);
    end_loop(e, &s->y);
    end_loop(e, &s->z);
}

static void emit_phase(sweep *s, size_t index, const gang_form *forms)
{
    const emitter *e = s->out;
    LLVMValueRef begin[3], end[3];
    for (unsigned axis = 0; axis < 3; axis++) {
        begin[axis] = emit_i32(e, 0);
        end[axis] = emit_i32(e, e->kernel->module->group_size[axis]);
    }
    s->phase = e->kernel->phases.functions.items[index];
    s->form = forms[index];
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

static void emit_phases(sweep *s, const gang_form *forms)
{
    emitter *e = s->out;
    const cpu_kernel *kernel = e->kernel;
    unsigned count = (unsigned)kernel->phases.functions.count;
    create_carries(e);
    LLVMValueRef next = e->objects[kernel->phases.carries.items[0].out->id];
    LLVMBasicBlockRef between = emit_block(e), done = emit_block(e);
    emit_phase(s, 0, forms);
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
        emit_phase(s, i, forms);
        LLVMBuildBr(e->builder, between);
    }
    emit_enter(e, done);
}

static void emit_groups(emitter *e, const gang_form *forms, LLVMValueRef *begin, LLVMValueRef *end)
{
    sweep s = {e, e->kernel->phases.functions.items[0], .form = forms[0]};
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
        emit_phases(&s, forms);
    else
        emit_phase(&s, 0, forms);
    for (unsigned axis = 0; axis < 3; axis++)
        end_loop(e, &groups[axis]);
}

/* Instructions for one group, or 0 if a loop or a call makes that unknown. */
static uint64_t estimate_cost(const cpu_kernel *kernel)
{
    const ir_function *whole = kernel->module->kernel;
    uint64_t operations = 0;
    IR_FOR_EACH (node, whole->body) {
        if (node->op == IR_LOOP || node->op == IR_CALL)
            return 0;
        operations += node->op == IR_ATOMIC ? 20 * kernel->lanes : 1;
    }
    return (operations * phases_group_items(kernel->module) + kernel->lanes - 1) / kernel->lanes;
}

static void describe(const emitter *e, const gang_form *forms, cpu_image_info *info)
{
    const cpu_kernel *kernel = e->kernel;
    const gang_form *largest = forms;
    for (size_t i = 1; i < kernel->phases.functions.count; i++) {
        if (forms[i].lanes * forms[i].rows > largest->lanes * largest->rows)
            largest = &forms[i];
    }
    *info = (cpu_image_info){e->scratch_bytes, estimate_cost(kernel), .grain = {1, 1, 1}};
    if (kernel->merges_groups) {
        info->grain[0] = forms->lanes;
        info->grain[1] = forms->rows;
    }
    text line = {.memory = e->memory};
    if (kernel->lanes == 1)
        text_print(&line, "one work-item at a time");
    else
        text_print(&line, "%u work-items in each vector", kernel->lanes);
    if (largest->lanes * largest->rows > kernel->lanes)
        text_print(&line, ", %u x %u vectors interleaved", largest->lanes / kernel->lanes,
                   largest->rows);
    if (kernel->phases.functions.count > 1)
        text_print(&line, ", %zu phases between barriers", kernel->phases.functions.count);
    (void)snprintf(info->explanation, sizeof info->explanation, "%s", line.data);
}

void emit_entry(emitter *e, cpu_image_info *info)
{
    LLVMTypeRef pointer = emit_type(e, IR_GLOBAL, 0);
    LLVMTypeRef parameters[] = {pointer, pointer, pointer, pointer};
    LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(e->context), parameters, 4, false);
    emit_begin_function(e, emit_add_function(e, CPU_IMAGE_ENTRY, type));
    e->bindings = LLVMGetParam(e->function, 0);
    e->constants = LLVMGetParam(e->function, 1);
    e->scratch = LLVMGetParam(e->function, 2);
    e->scratch_bytes = EMIT_SINK_BYTES;
    LLVMValueRef box[6];
    for (unsigned i = 0; i < COUNT_OF(box); i++) {
        LLVMValueRef field = emit_displace(e, LLVMGetParam(e->function, 3), emit_i32(e, 4 * i));
        box[i] = LLVMBuildLoad2(e->builder, emit_type(e, IR_I32, 0), field, "");
    }

    const cpu_kernel *kernel = e->kernel;
    gang_form *forms = ARENA_ARRAY(e->memory, gang_form, kernel->phases.functions.count);
    for (size_t i = 0; i < kernel->phases.functions.count; i++)
        forms[i] = cpu_plan_gang(kernel, kernel->phases.functions.items[i]);
    emit_groups(e, forms, box, box + 3);
    LLVMBuildRetVoid(e->builder);
    describe(e, forms, info);
}
