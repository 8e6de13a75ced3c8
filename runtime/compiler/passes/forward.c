/* Replaces a load by the value that the same work-item has just stored there.
 *
 * Without a barrier, a fence or an atomic in between, no other work-item may have changed it. Two
 * places are known to be apart only if they are in different address spaces, or at different
 * constant distances from one pointer. Each region starts knowing nothing. */
#include "compiler/passes/passes.h"

#include <limits.h>

enum { MAX_KNOWN = 32 };

typedef struct slot {
    const ir_node *base;
    uint64_t displacement;
    ir_node *value;
} slot;

typedef LIST(slot) knowledge;

typedef struct forwarder {
    ir_map replacements;
    size_t forwarded;
} forwarder;

/* The place of one of the values of an access. */
static slot locate(const ir_node *access, size_t index)
{
    slot place = {ir_operand(access, 0), index * ir_type_bytes(ir_access_type(access)), NULL};
    while (place.base->op == IR_OFFSET && ir_operand(place.base, 1)->op == IR_CONSTANT) {
        const ir_node *amount = ir_operand(place.base, 1);
        place.displacement += (uint64_t)ir_bits_to_signed(amount->type, amount->bits);
        place.base = ir_operand(place.base, 0);
    }
    return place;
}

static bool may_overlap(const slot *a, const slot *b)
{
    if (a->base != b->base)
        return a->base->type == b->base->type;
    return a->displacement - b->displacement < ir_type_bytes(b->value->type) ||
           b->displacement - a->displacement < ir_type_bytes(a->value->type);
}

/* `spaces` has a bit for each ir_type. `written` may be NULL. */
static void forget(knowledge *known, unsigned spaces, const slot *written)
{
    size_t kept = 0;
    for (size_t i = 0; i < known->count; i++) {
        const slot *old = &known->items[i];
        if (!(spaces >> old->base->type & 1) && !(written && may_overlap(old, written)))
            known->items[kept++] = *old;
    }
    known->count = kept;
}

static void learn(arena *memory, knowledge *known, const ir_node *store)
{
    for (size_t i = 0; i < ir_access_count(store); i++) {
        slot written = locate(store, i);
        written.value = ir_operand(store, 1 + i);
        forget(known, 0, &written);
        if (known->count < MAX_KNOWN)
            LIST_PUSH(memory, known, written);
    }
}

static ir_node *recall(const knowledge *known, const ir_node *load, size_t index)
{
    slot wanted = locate(load, index);
    for (size_t i = 0; i < known->count; i++) {
        const slot *s = &known->items[i];
        if (s->base == wanted.base && s->displacement == wanted.displacement)
            return s->value->type == ir_access_type(load) ? s->value : NULL;
    }
    return NULL;
}

static void forward(forwarder *f, const knowledge *known, ir_node *load)
{
    for (size_t i = 0; i < ir_access_count(load); i++) {
        if (!recall(known, load, i))
            return;
    }
    for (size_t i = 0; i < ir_access_count(load); i++)
        ir_map_set(&f->replacements, ir_access_output(load, i), recall(known, load, i));
    ir_remove(load);
    f->forwarded++;
}

/* Gives the address spaces that may have changed by the region's end. */
static unsigned visit_region(forwarder *f, const ir_region *region)
{
    knowledge *known = &(knowledge){0};
    unsigned all_changed = 0;
    for (ir_node *node = region->first, *next; node; node = next) {
        next = node->next;
        ir_map_replace_operands(&f->replacements, node);
        unsigned changed = 0;
        if (ir_has(node, IR_CONSTRUCT)) {
            changed = visit_region(f, node->body);
            changed |= node->op == IR_IF ? visit_region(f, node->otherwise) : 0;
        } else if (node->op == IR_STORE && !node->is_volatile) {
            learn(f->replacements.memory, known, node);
            all_changed |= 1U << ir_operand(node, 0)->type;
        } else if ((node->op == IR_LOAD || node->op == IR_LOAD_WIDE) && !node->is_volatile) {
            forward(f, known, node);
        } else if (ir_has(node, IR_READS | IR_WRITES) && node->op != IR_CALL) {
            changed = UINT_MAX;
        }
        if (changed)
            forget(known, changed, NULL);
        all_changed |= changed;
    }
    return all_changed;
}

size_t pass_forward_stores(ir_function *function)
{
    forwarder f = {.replacements = {.memory = function->module->memory}};
    visit_region(&f, function->body->body);
    return f.forwarded;
}
