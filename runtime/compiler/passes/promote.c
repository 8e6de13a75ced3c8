/* Turns variables into SSA values.
 *
 * A variable can be promoted if its address is used only by loads and stores at constant offsets,
 * and these cut it into slots that do not overlap. Three walks follow from that: find the slots,
 * find the slots that each construct changes, and then replay the stores in order. A construct
 * gains a result for each slot that it changes, and a loop a parameter too. */
#include "compiler/passes/passes.h"

enum { MAX_VARIABLE_BYTES = 1024 };

typedef struct slot {
    ir_type type;
    int64_t offset;
    ir_node *value;      /* During the replay. */
    uint32_t last_store; /* The number of the newest construct at the last store or declaration. */
} slot;

typedef LIST(slot *) slots;

typedef struct variable {
    const ir_node *node;
    bool stays; /* In memory. */
    slot **slot_at;
    slots slots;
} variable;

typedef struct facts {
    variable *variable; /* For a pointer: where it points, if that is known. */
    int64_t offset;
    uint32_t number; /* For a construct: its place in source order, from 1. */
    slots changed;
} facts;

typedef struct promoter {
    ir_function *function;
    arena *memory;
    facts *facts;
    uint32_t known_nodes;
    ir_map replacements;
    size_t count;
} promoter;

static void add_slot(promoter *p, variable *owner, int64_t offset, ir_type type)
{
    int64_t bytes = ir_type_bytes(type);
    if (owner->stays || offset < 0 || offset + bytes > (int64_t)owner->node->object->bytes) {
        owner->stays = true;
        return;
    }
    if (!owner->slot_at)
        owner->slot_at = ARENA_ARRAY(p->memory, slot *, owner->node->object->bytes);
    const slot *old = owner->slot_at[offset];
    if (old) {
        owner->stays = old->offset != offset || ir_type_bytes(old->type) != bytes;
        return;
    }
    slot *new = ARENA_NEW(p->memory, slot);
    *new = (slot){.type = type, .offset = offset};
    for (int64_t i = offset; i < offset + bytes; i++) {
        owner->stays |= owner->slot_at[i] != NULL;
        owner->slot_at[i] = new;
    }
    LIST_PUSH(p->memory, &owner->slots, new);
}

/* Returns false if the use is of a kind that needs the variable to be in memory. */
static bool note_use(promoter *p, const ir_node *node, const facts *pointer)
{
    if (node->op == IR_OFFSET && ir_operand(node, 1)->op == IR_CONSTANT) {
        const ir_node *constant = ir_operand(node, 1);
        int64_t amount = ir_bits_to_signed(constant->type, constant->bits);
        if (amount < -MAX_VARIABLE_BYTES || amount > MAX_VARIABLE_BYTES)
            return false;
        p->facts[node->id] = (facts){pointer->variable, .offset = pointer->offset + amount};
        return true;
    }
    if (!ir_is_access(node) || node->op == IR_ATOMIC || node->is_volatile)
        return false;
    ir_type type = ir_access_type(node);
    for (size_t i = 0; i < ir_access_count(node); i++)
        add_slot(p, pointer->variable, pointer->offset + (int64_t)(i * ir_type_bytes(type)), type);
    return true;
}

static void find_slots(promoter *p)
{
    IR_FOR_EACH (node, p->function->body) {
        if (node->op == IR_VARIABLE) {
            variable *new = p->facts[node->id].variable = ARENA_NEW(p->memory, variable);
            *new = (variable){node, .stays = node->object->bytes > MAX_VARIABLE_BYTES};
        }
        for (size_t i = 0; i < node->operands.count; i++) {
            const facts *pointer = &p->facts[ir_operand(node, i)->id];
            if (pointer->variable && (i > 0 || !note_use(p, node, pointer)))
                pointer->variable->stays = true;
        }
    }
}

static variable *promoted(const promoter *p, const ir_node *pointer)
{
    variable *found = pointer->id < p->known_nodes ? p->facts[pointer->id].variable : NULL;
    return found && !found->stays ? found : NULL;
}

static slot *accessed_slot(const promoter *p, const ir_node *access, size_t index)
{
    const facts *pointer = &p->facts[ir_operand(access, 0)->id];
    size_t offset = (size_t)pointer->offset + index * ir_type_bytes(ir_access_type(access));
    return pointer->variable->slot_at[offset];
}

/* A construct that was open at a slot's last store has it already, and one that was open at its
 * declaration does not need it. */
static void find_changes(promoter *p)
{
    uint32_t newest = 0;
    IR_FOR_EACH (node, p->function->body) {
        if (ir_has(node, IR_CONSTRUCT))
            p->facts[node->id].number = ++newest;
        const variable *declared = node->op == IR_VARIABLE ? promoted(p, node) : NULL;
        for (size_t i = 0; declared && i < declared->slots.count; i++)
            declared->slots.items[i]->last_store = newest;
        if (node->op != IR_STORE || !promoted(p, ir_operand(node, 0)))
            continue;
        for (size_t i = 0; i < ir_access_count(node); i++) {
            slot *stored = accessed_slot(p, node, i);
            for (const ir_node *around = node->region->owner;
                 p->facts[around->id].number > stored->last_store; around = around->region->owner)
                LIST_PUSH(p->memory, &p->facts[around->id].changed, stored);
            stored->last_store = newest;
        }
    }
}

static ir_node *reinterpret(ir_builder *builder, ir_node *value, ir_type type)
{
    if (value->type == type)
        return value;
    if (value->op == IR_UNDEFINED)
        return ir_undefined(builder->function, type);
    if (!ir_is_integer(type) && !ir_is_integer(value->type))
        value = ir_build_convert(builder, IR_BITCAST, ir_integer_type(ir_type_bytes(type)), value);
    return ir_build_convert(builder, IR_BITCAST, type, value);
}

static void replay_access(promoter *p, ir_node *access)
{
    ir_builder builder = ir_builder_before(p->function, access);
    for (size_t i = 0; i < ir_access_count(access); i++) {
        slot *place = accessed_slot(p, access, i);
        if (access->op == IR_STORE) {
            place->value = reinterpret(&builder, ir_operand(access, i + 1), place->type);
        } else {
            const ir_node *loaded = ir_access_output(access, i);
            ir_map_set(&p->replacements, loaded, reinterpret(&builder, place->value, loaded->type));
        }
    }
}

static void pass_along(promoter *p, ir_node *node, const slots *changed)
{
    for (size_t i = 0; i < changed->count; i++)
        ir_add_operand(p->function, node, changed->items[i]->value);
}

static void replay_region(promoter *p, ir_region *region);

static void replay_construct(promoter *p, ir_node *construct)
{
    const slots *changed = &p->facts[construct->id].changed;
    if (construct->op == IR_LOOP) {
        pass_along(p, construct, changed);
        for (size_t i = 0; i < changed->count; i++) {
            slot *carried = changed->items[i];
            carried->value = ir_add_parameter(p->function, construct, carried->type);
        }
    }
    if (construct->op == IR_IF) {
        ir_node **before = ARENA_ARRAY(p->memory, ir_node *, changed->count);
        for (size_t i = 0; i < changed->count; i++)
            before[i] = changed->items[i]->value;
        replay_region(p, construct->otherwise);
        for (size_t i = 0; i < changed->count; i++)
            changed->items[i]->value = before[i];
    }
    replay_region(p, construct->body);
    for (size_t i = 0; i < changed->count; i++)
        changed->items[i]->value = ir_add_result(p->function, construct, changed->items[i]->type);
}

static void replay_region(promoter *p, ir_region *region)
{
    for (ir_node *node = region->first, *next; node; node = next) {
        next = node->next;
        bool is_promoted_access = ir_is_access(node) && promoted(p, ir_operand(node, 0));
        ir_map_replace_operands(&p->replacements, node);
        const variable *owner = promoted(p, node);
        if (is_promoted_access) {
            replay_access(p, node);
            ir_remove(node);
        } else if (owner) {
            for (size_t i = 0; node == owner->node && i < owner->slots.count; i++)
                owner->slots.items[i]->value =
                    ir_undefined(p->function, owner->slots.items[i]->type);
            p->count += node == owner->node;
            ir_remove(node);
        } else if (ir_has(node, IR_CONSTRUCT)) {
            replay_construct(p, node);
        } else if (node->op == IR_BREAK || node->op == IR_CONTINUE) {
            pass_along(p, node, &p->facts[node->target->id].changed);
        }
    }
}

size_t pass_promote(ir_function *function)
{
    bool has_variables = false;
    IR_FOR_EACH (node, function->body)
        has_variables |= node->op == IR_VARIABLE;
    if (!has_variables)
        return 0;

    arena *memory = function->module->memory;
    promoter p = {function, memory, IR_TABLE(function, facts), function->node_count,
                  .replacements = {.memory = memory}};
    find_slots(&p);
    find_changes(&p);
    replay_region(&p, function->body->body);
    return p.count;
}
