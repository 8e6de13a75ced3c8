/* Full unrolling. The count comes from running the loop's constant parameters forward until one of
 * its exits is certain, so any step and any test will do. */
#include "compiler/passes/passes.h"

enum {
    MAX_TRIPS = 64,
    MAX_UNROLLED_NODES = 1200, /* For one loop. */
    MAX_GROWTH = 20000         /* For one function, in one run of the pass. */
};

typedef struct unroller {
    ir_function *function;
    ir_map constants; /* The values that are known in the trip being run. */
    ir_map copies;
    size_t growth, count;
} unroller;

static ir_node *known(const unroller *u, ir_node *value)
{
    return value->op == IR_CONSTANT ? value : ir_map_get(&u->constants, value);
}

static ir_node *evaluate(const unroller *u, const ir_node *node)
{
    if (ir_ops[node->op].signature == IR_SIGNATURE_SPECIAL || ir_has(node, IR_INEXACT) ||
        node->op == IR_BITCAST)
        return NULL;
    uint64_t bits[3] = {0};
    for (size_t i = 0; i < node->operands.count; i++) {
        const ir_node *operand = known(u, ir_operand(node, i));
        if (!operand)
            return NULL;
        bits[i] = operand->bits;
    }
    uint64_t result = ir_evaluate(node->op, node->type, ir_operand(node, 0)->type, bits);
    return ir_constant(u->function, node->type, result);
}

/* The region that a branch is known to take, if that is nothing but a break from the loop. */
static const ir_region *certain_exit(const unroller *u, const ir_node *loop, const ir_node *branch)
{
    const ir_node *condition = known(u, ir_operand(branch, 0));
    if (!condition)
        return NULL;
    const ir_region *taken = condition->bits ? branch->body : branch->otherwise;
    return taken->first->op == IR_BREAK && taken->first->target == loop ? taken : NULL;
}

/* Gives the arm that ends the loop at the latest, and how many whole trips come before it. */
static const ir_region *count_trips(unroller *u, const ir_node *loop, size_t limit, size_t *trips)
{
    size_t count = loop->parameters.count;
    ir_node **next = ARENA_ARRAY(u->function->module->memory, ir_node *, count);
    const ir_node *source = loop;
    for (*trips = 0; *trips <= limit; ++*trips, source = loop->body->last) {
        for (size_t i = 0; i < count; i++)
            next[i] = known(u, ir_operand(source, i));
        for (size_t i = 0; i < count; i++)
            ir_map_set(&u->constants, loop->parameters.items[i], next[i]);
        for (const ir_node *node = loop->body->first; node; node = node->next) {
            const ir_region *exit = node->op == IR_IF ? certain_exit(u, loop, node) : NULL;
            if (exit)
                return exit;
            ir_map_set(&u->constants, node, evaluate(u, node));
        }
    }
    return NULL;
}

static void unroll(unroller *u, ir_node *loop, size_t trips, const ir_region *exit)
{
    arena *memory = u->function->module->memory;
    ir_region *unrolled = ARENA_NEW(memory, ir_region);
    unrolled->owner = loop;
    ir_cloner cloner = {{u->function, unrolled, .location = loop->location}, .map = u->copies};
    size_t count = loop->parameters.count;
    ir_node **next = ARENA_ARRAY(memory, ir_node *, count);
    const ir_node *source = loop;
    for (size_t trip = 0; trip <= trips; trip++, source = loop->body->last) {
        for (size_t i = 0; i < count; i++)
            next[i] = ir_clone_value(&cloner, ir_operand(source, i));
        for (size_t i = 0; i < count; i++)
            ir_map_set(&cloner.map, loop->parameters.items[i], next[i]);
        const ir_node *end = trip < trips ? loop->body->last : exit->owner;
        for (const ir_node *node = loop->body->first; node != end; node = node->next)
            ir_clone(&cloner, node);
    }
    ir_clone(&cloner, exit->first);
    ir_become_block(loop, unrolled);
    u->copies = cloner.map;
}

/* Returns whether the region still holds a loop. Only innermost loops are unrolled: around another
 * loop, the saving is small and the copies are large. */
static bool unroll_region(unroller *u, ir_region *region)
{
    bool has_loop = false;
    for (ir_node *node = region->first; node; node = node->next) {
        if (!node->body)
            continue;
        bool holds_loop = unroll_region(u, node->body);
        holds_loop |= node->otherwise && unroll_region(u, node->otherwise);
        if (node->op == IR_LOOP && !holds_loop && node->body->last->op == IR_CONTINUE &&
            u->growth < MAX_GROWTH) {
            size_t size = ir_size(node, MAX_UNROLLED_NODES), trips = 0;
            size_t limit = MAX_UNROLLED_NODES / size;
            const ir_region *exit =
                count_trips(u, node, limit < MAX_TRIPS ? limit : MAX_TRIPS, &trips);
            if (exit) {
                unroll(u, node, trips, exit);
                u->growth += size * trips;
                u->count++;
                /* The loop around it waits for the next run, when this one has been simplified. */
                holds_loop = true;
            }
        }
        has_loop |= holds_loop || node->op == IR_LOOP;
    }
    return has_loop;
}

size_t pass_unroll(ir_function *function)
{
    arena *memory = function->module->memory;
    unroller u = {function, {.memory = memory}, .copies = {.memory = memory}};
    unroll_region(&u, function->body->body);
    return u.count;
}
