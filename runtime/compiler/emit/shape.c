/* Rearranges ifs before they are printed.
 *
 * Near the top, the code after an early exit moves into the if's other arm, so that the exit needs
 * no jump. Deep down the opposite is done: the larger arm moves out behind the if, into a block.
 * Blocks are printed without braces, so a long chain of ifs stays within what compilers accept. */
#include "compiler/emit/emitter.h"

enum { MAX_COMFORTABLE_DEPTH = 8, MAX_DEPTH = 24, SMALL_ARM = 256 };

typedef struct shaper {
    ir_function *function;
    ir_nodes *breaks; /* Of the constructs that were there at first. */
    ir_map replacements;
} shaper;

/* Loops and functions have statements that leave them. */
static bool needs_jump(const shaper *s, const ir_node *last)
{
    return last->op == IR_BREAK && last->target->op != IR_LOOP && last->target != s->function->body;
}

static void absorb_rest(shaper *s, ir_node *branch)
{
    const ir_nodes *breaks = &s->breaks[branch->id];
    if (breaks->count != 1 || branch->region->last->op == IR_CONTINUE)
        return;
    ir_node *exit = breaks->items[0];
    ir_region *arm = exit->region;
    const ir_region *other = arm == branch->body ? branch->otherwise : branch->body;
    if (arm->owner != branch || !needs_jump(s, other->last))
        return;
    ir_map_replace_operands(&s->replacements, exit);
    for (size_t i = 0; i < branch->results.count; i++)
        ir_map_set(&s->replacements, branch->results.items[i], ir_operand(exit, i));
    branch->results.count = 0;
    ir_remove(exit);
    ir_move(branch->next, NULL, arm, NULL);
    ir_build(&(ir_builder){s->function, .region = branch->region}, IR_UNREACHABLE, IR_VOID, NULL,
             0);
}

static size_t arm_size(const ir_region *arm)
{
    size_t size = 0;
    for (const ir_node *node = arm->first; node && size < SMALL_ARM; node = node->next)
        size += 1 + (ir_has(node, IR_CONSTRUCT) ? ir_size(node, SMALL_ARM) : 0);
    return size;
}

/* The if itself becomes the block, so that its breaks and results stay as they are. Returns the
 * new if at the block's start. */
static ir_node *move_arm_out(const shaper *s, ir_node *branch)
{
    bool keeps_body = arm_size(branch->body) <= arm_size(branch->otherwise);
    ir_region *kept = keeps_body ? branch->body : branch->otherwise;
    ir_region *moved = keeps_body ? branch->otherwise : branch->body;
    ir_builder builder = ir_builder_before(s->function, moved->first);
    ir_node *test = ir_build(&builder, IR_IF, IR_VOID, branch->operands.items, 1);
    ir_move(kept->first, NULL, keeps_body ? test->body : test->otherwise, NULL);
    builder = (ir_builder){s->function, .region = keeps_body ? test->otherwise : test->body};
    ir_build_jump(&builder, IR_BREAK, test, NULL, 0);
    ir_become_block(branch, moved);
    return test;
}

static void shape_from(shaper *s, ir_node *node, unsigned depth);

static void shape_arms(shaper *s, const ir_node *branch, unsigned depth)
{
    shape_from(s, branch->body->first, depth + 1);
    shape_from(s, branch->otherwise->first, depth + 1);
}

static void shape_from(shaper *s, ir_node *node, unsigned depth)
{
    for (; node; node = node->next) {
        ir_map_replace_operands(&s->replacements, node);
        if (node->op == IR_IF && depth >= MAX_DEPTH) {
            const ir_node *test = move_arm_out(s, node);
            shape_arms(s, test, depth);
            shape_from(s, test->next, depth);
        } else if (node->op == IR_IF) {
            if (depth < MAX_COMFORTABLE_DEPTH)
                absorb_rest(s, node);
            shape_arms(s, node, depth);
        } else if (ir_has(node, IR_CONSTRUCT)) {
            shape_from(s, node->body->first, depth + (node->op == IR_LOOP));
        }
    }
}

void emit_shape(ir_function *function)
{
    shaper s = {function, ir_collect_breaks(function), {.memory = function->module->memory}};
    shape_from(&s, function->body->body->first, 0);
}
