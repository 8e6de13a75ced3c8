/* Flattens the kernel and the functions that it calls. */
#include "plugins/reference/program.h"

#include <string.h>

/* A function's registers that its callers know: where it returns to, parameters, then results. */
typedef struct linkage {
    uint32_t caller; /* 0 until a call needs the function. */
    uint32_t entry;
} linkage;

typedef struct construct_state {
    uint32_t start, end; /* Labels. */
    uint32_t iterations; /* A register. */
} construct_state;

typedef struct flattener {
    arena *memory;
    program *program;
    LIST(uint32_t) labels; /* The step that each stands before. */
    LIST(const ir_function *) needed;
    linkage *linkages; /* By function id. */

    const ir_function *function;
    uint32_t *places;             /* By node id: a value's register. */
    construct_state **constructs; /* By node id. */
    LIST(uint32_t) loops;         /* The iteration counts of the open loops. */
    uint32_t next_register;       /* Registers are reused once their region ends. */
} flattener;

static uint32_t new_registers(flattener *f, size_t count)
{
    uint32_t first = f->next_register;
    f->next_register += (uint32_t)count;
    if (f->program->register_count < f->next_register)
        f->program->register_count = f->next_register;
    return first;
}

static uint32_t place_values(flattener *f, const ir_nodes *values, uint32_t first)
{
    for (size_t i = 0; i < values->count; i++)
        f->places[values->items[i]->id] = first + (uint32_t)i;
    return first;
}

static uint32_t new_label(flattener *f)
{
    LIST_PUSH(f->memory, &f->labels, 0);
    return (uint32_t)f->labels.count - 1;
}

static void bind_label(flattener *f, uint32_t label)
{
    f->labels.items[label] = (uint32_t)f->program->steps.count;
}

/* The step stays where it is until the next one is added. */
static step *add_step(flattener *f, step_kind kind, const ir_node *node)
{
    step added = {.kind = kind,
                  .op = node->op,
                  .type = node->type,
                  .caller = f->linkages[f->function->id].caller,
                  .node = node};
    LIST_PUSH(f->memory, &f->program->steps, added);
    return &f->program->steps.items[f->program->steps.count - 1];
}

static step *add_operation(flattener *f, step_kind kind, const ir_node *node)
{
    uint32_t *operands = ARENA_ARRAY(f->memory, uint32_t, node->operands.count);
    for (size_t i = 0; i < node->operands.count; i++)
        operands[i] = f->places[ir_operand(node, i)->id];
    step *added = add_step(f, kind, node);
    added->operands = operands;
    added->count = (uint32_t)node->operands.count;
    added->operand_type = added->count ? ir_operand(node, 0)->type : IR_VOID;
    if (node->type != IR_VOID)
        added->result = f->places[node->id] = new_registers(f, 1);
    return added;
}

static void add_move(flattener *f, const ir_node *node, uint32_t to, uint32_t from)
{
    if (to == from)
        return;
    step *move = add_step(f, STEP_MOVE, node);
    move->result = to;
    move->operands = arena_copy(f->memory, &from, sizeof from);
    move->count = 1;
}

/* Moves a node's operands to the registers from `first` on, as if all at once. */
static void pass_operands(flattener *f, const ir_node *node, uint32_t first)
{
    uint32_t count = (uint32_t)node->operands.count;
    uint32_t *sources = ARENA_ARRAY(f->memory, uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        sources[i] = f->places[ir_operand(node, i)->id];
        if (sources[i] >= first && sources[i] < first + i) {
            uint32_t saved = new_registers(f, 1);
            add_move(f, node, saved, sources[i]);
            sources[i] = saved;
        }
    }
    for (uint32_t i = 0; i < count; i++)
        add_move(f, node, first + i, sources[i]);
}

static uint32_t first_place(const flattener *f, const ir_nodes *values)
{
    return values->count ? f->places[values->items[0]->id] : 0;
}

static void flatten_region(flattener *f, const ir_region *region);

static void flatten_construct(flattener *f, const ir_node *node)
{
    construct_state state = {.start = new_label(f), .end = new_label(f)};
    f->constructs[node->id] = &state;
    place_values(f, &node->results, new_registers(f, node->results.count));
    if (node->op == IR_IF) {
        add_operation(f, STEP_JUMP_UNLESS, node)->target = state.start;
        flatten_region(f, node->body);
        bind_label(f, state.start);
        flatten_region(f, node->otherwise);
    } else if (node->op == IR_LOOP) {
        uint32_t parameters = new_registers(f, node->parameters.count);
        pass_operands(f, node, place_values(f, &node->parameters, parameters));
        state.iterations = new_registers(f, 1);
        add_step(f, STEP_ENTER_LOOP, node)->result = state.iterations;
        bind_label(f, state.start);
        LIST_PUSH(f->memory, &f->loops, state.iterations);
        flatten_region(f, node->body);
        f->loops.count--;
    } else {
        flatten_region(f, node->body);
    }
    bind_label(f, state.end);
    f->constructs[node->id] = NULL;
}

static void flatten_jump(flattener *f, const ir_node *node)
{
    const ir_node *target = node->target;
    const construct_state *state = f->constructs[target->id];
    bool repeats = node->op == IR_CONTINUE;
    pass_operands(f, node, first_place(f, repeats ? &target->parameters : &target->results));
    if (!state) {
        add_step(f, f->function == f->program->module->kernel ? STEP_FINISH : STEP_RETURN, node);
        return;
    }
    step *jump = add_step(f, repeats ? STEP_REPEAT_LOOP : STEP_JUMP, node);
    jump->result = state->iterations;
    jump->target = repeats ? state->start : state->end;
}

static void flatten_call(flattener *f, const ir_node *node)
{
    const linkage *callee = &f->linkages[node->callee->id];
    pass_operands(f, node, callee->caller + 1);
    step *call = add_step(f, STEP_CALL, node);
    call->result = callee->caller;
    call->target = callee->entry;
    uint32_t from = callee->caller + 1 + (uint32_t)node->operands.count;
    uint32_t to = place_values(f, &node->results, new_registers(f, node->results.count));
    for (uint32_t i = 0; i < node->results.count; i++)
        add_move(f, node, to + i, from + i);
}

static void flatten_load(flattener *f, const ir_node *node)
{
    step *load = add_operation(f, STEP_LOAD, node);
    if (node->op == IR_LOAD_WIDE) {
        load->count = (uint32_t)node->results.count;
        load->result = place_values(f, &node->results, new_registers(f, load->count));
        load->type = node->results.items[0]->type;
    }
}

static bool copies_with(const ir_node *node, const ir_node *store)
{
    return node && (node->op == IR_STORE || node->op == IR_LOOP) && store->location.line &&
           memcmp(&node->location, &store->location, sizeof store->location) == 0;
}

/* A struct is copied by a run of stores and loops that all have one place in the source. */
static bool is_piece(const ir_node *store)
{
    const ir_node *before = store->previous, *after = store->next, *around = store->region->owner;
    while (before && !ir_has(before, IR_WRITES | IR_CONSTRUCT))
        before = before->previous;
    while (after && !ir_has(after, IR_WRITES | IR_CONSTRUCT))
        after = after->next;
    return copies_with(before, store) || copies_with(after, store) || copies_with(around, store);
}

static void flatten_variable(flattener *f, const ir_node *node)
{
    program *p = f->program;
    add_operation(f, STEP_VARIABLE, node)->target = (uint32_t)p->variables.count;
    LIST_PUSH(f->memory, &p->variables, ((private_variable){node->object, p->private_bytes}));
    p->private_bytes += node->object->bytes;
}

static step_kind plain_kind(const ir_node *node)
{
    switch (node->op) {
    case IR_SELECT:
        return STEP_SELECT;
    case IR_LOCAL_ID:
        return STEP_LOCAL_ID;
    case IR_GROUP_ID:
        return STEP_GROUP_ID;
    case IR_ATOMIC:
        return STEP_ATOMIC;
    default:
        return ir_is_pointer(node->type) ? STEP_TO_POINTER : STEP_EVALUATE;
    }
}

static void flatten_node(flattener *f, const ir_node *node)
{
    if (node->body) {
        flatten_construct(f, node);
    } else if (node->op == IR_BREAK || node->op == IR_CONTINUE) {
        flatten_jump(f, node);
    } else if (node->op == IR_CALL) {
        flatten_call(f, node);
    } else if (node->op == IR_LOAD || node->op == IR_LOAD_WIDE) {
        flatten_load(f, node);
    } else if (node->op == IR_STORE) {
        step *store = add_operation(f, STEP_STORE, node);
        store->type = ir_operand(node, 1)->type;
        store->is_piece = is_piece(node);
    } else if (node->op == IR_VARIABLE) {
        flatten_variable(f, node);
    } else if (node->op == IR_BARRIER) {
        step *barrier = add_step(f, STEP_BARRIER, node);
        barrier->count = (uint32_t)f->loops.count;
        barrier->operands =
            arena_copy(f->memory, f->loops.items, f->loops.count * sizeof(uint32_t));
    } else if (node->op == IR_OFFSET) {
        add_operation(f, STEP_OFFSET, node)->operand_type = ir_operand(node, 1)->type;
    } else if (node->op != IR_FENCE && node->op != IR_UNREACHABLE) {
        add_operation(f, plain_kind(node), node);
    }
}

static void flatten_region(flattener *f, const ir_region *region)
{
    uint32_t first_register = f->next_register;
    for (const ir_node *node = region->first; node; node = node->next)
        flatten_node(f, node);
    f->next_register = first_register;
}

/* Gives out the registers that must never be reused. */
static void place_lasting_values(flattener *f, const ir_node *node)
{
    for (size_t i = 0; i < node->operands.count; i++) {
        const ir_node *operand = ir_operand(node, i);
        if (ir_has(operand, IR_FLOATING) && !f->places[operand->id]) {
            f->places[operand->id] = new_registers(f, 1);
            LIST_PUSH(f->memory, &f->program->presets, ((preset){f->places[operand->id], operand}));
        }
    }
    if (node->op == IR_CALL && !f->linkages[node->callee->id].caller) {
        uint32_t first = new_registers(f, 1 + node->operands.count + node->results.count);
        f->linkages[node->callee->id] = (linkage){first, new_label(f)};
        LIST_PUSH(f->memory, &f->needed, node->callee);
    }
}

static void flatten_function(flattener *f, const ir_function *function)
{
    const ir_node *body = function->body;
    const linkage *own = &f->linkages[function->id];
    f->function = function;
    f->places = ARENA_ARRAY(f->memory, uint32_t, function->node_count);
    f->constructs = ARENA_ARRAY(f->memory, construct_state *, function->node_count);
    f->next_register = f->program->register_count;
    place_values(f, &body->parameters, own->caller + 1);
    place_values(f, &body->results, own->caller + 1 + (uint32_t)body->parameters.count);
    IR_FOR_EACH (node, body)
        place_lasting_values(f, node);
    bind_label(f, own->entry);
    flatten_region(f, body->body);
}

const program *program_create(const ir_module *module)
{
    arena *memory = module->memory;
    program *p = ARENA_NEW(memory, program);
    *p = (program){.module = module, .register_count = 1};
    flattener f = {.memory = memory,
                   .program = p,
                   .linkages = ARENA_ARRAY(memory, linkage, module->functions.count)};
    f.linkages[module->kernel->id].entry = new_label(&f);
    LIST_PUSH(memory, &f.needed, module->kernel);
    for (size_t i = 0; i < f.needed.count; i++)
        flatten_function(&f, f.needed.items[i]);
    for (step *s = p->steps.items; s < p->steps.items + p->steps.count; s++) {
        if (s->kind == STEP_REPEAT_LOOP || s->kind == STEP_JUMP || s->kind == STEP_JUMP_UNLESS ||
            s->kind == STEP_CALL)
            s->target = f.labels.items[s->target];
    }
    return p;
}
