/* Full unrolling. The count comes from running the loop's constant parameters forward until one of
 * its exits is certain, so any step and any test will do. */
#include "compiler/passes/passes.h"

enum {
    MAX_TRIPS = 64,
    MAX_NESTED_LOOPS = 3,
    MAX_UNROLLED_NODES = 1200, /* For one loop, with those in it. */
    MAX_GROWTH = 20000         /* For one function, in one run of the pass. */
};

typedef struct unroller {
    ir_function *function;
    ir_map constants; /* The values that are known in the trip being run. */
    ir_map copies;
    size_t nodes; /* In the whole trips that have been run, of one loop and those in it. */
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

static const ir_region *count_trips(unroller *u, const ir_node *loop, unsigned depth,
                                    size_t *trips);

/* Works out what is known of a node and those in it. Fails at a loop whose count is not. */
static bool run_node(unroller *u, const ir_node *node, unsigned depth)
{
    size_t trips = 0;
    if (node->op == IR_LOOP)
        return count_trips(u, node, depth + 1, &trips);
    ir_map_set(&u->constants, node, evaluate(u, node));
    const ir_region *regions[] = {node->body, node->otherwise};
    for (size_t i = 0; i < COUNT_OF(regions) && regions[i]; i++) {
        for (const ir_node *inner = regions[i]->first; inner; inner = inner->next) {
            if (!run_node(u, inner, depth))
                return false;
        }
    }
    return true;
}

/* Gives the arm that ends the loop at the latest, and how many whole trips come before it. */
static const ir_region *count_trips(unroller *u, const ir_node *loop, unsigned depth, size_t *trips)
{
    if (depth > MAX_NESTED_LOOPS || loop->body->last->op != IR_CONTINUE)
        return NULL;
    size_t count = loop->parameters.count, size = ir_size(loop, MAX_UNROLLED_NODES);
    ir_node **next = ARENA_ARRAY(u->function->module->memory, ir_node *, count);
    const ir_node *source = loop;
    for (*trips = 0; *trips <= MAX_TRIPS && u->nodes <= MAX_UNROLLED_NODES; ++*trips) {
        for (size_t i = 0; i < count; i++)
            next[i] = known(u, ir_operand(source, i));
        for (size_t i = 0; i < count; i++)
            ir_map_set(&u->constants, loop->parameters.items[i], next[i]);
        for (const ir_node *node = loop->body->first; node; node = node->next) {
            const ir_region *exit = node->op == IR_IF ? certain_exit(u, loop, node) : NULL;
            if (exit || !run_node(u, node, depth))
                return exit;
        }
        source = loop->body->last;
        u->nodes += size;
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

/* Inner loops go first. One that holds another is unrolled only if that lets the other be, as in a
 * sorting network: otherwise the saving is small and the copies are large. */
static void unroll_region(unroller *u, ir_region *region)
{
    for (ir_node *node = region ? region->first : NULL; node; node = node->next) {
        size_t count_before = u->count, trips = 0;
        unroll_region(u, node->body);
        unroll_region(u, node->otherwise);
        /* A loop around an unrolled one waits for the next run, when that has been simplified. */
        if (node->op != IR_LOOP || u->count > count_before || u->growth >= MAX_GROWTH)
            continue;
        u->nodes = 0;
        const ir_region *exit = count_trips(u, node, 1, &trips);
        if (exit) {
            unroll(u, node, trips, exit);
            u->growth += u->nodes;
            u->count++;
        }
    }
}

size_t pass_unroll(ir_function *function)
{
    arena *memory = function->module->memory;
    unroller u = {function, {.memory = memory}, .copies = {.memory = memory}};
    unroll_region(&u, function->body->body);
    return u.count;
}
