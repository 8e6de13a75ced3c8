/* The order of the passes, and the flag that each answers to. */
#include "compiler/passes/passes.h"

#include <stdlib.h>

enum {
    MAX_ROUNDS = 4,            /* Of passes that feed each other. */
    ALWAYS_INLINED_NODES = 24, /* Hardly more than the call. */
    MAX_INLINED_COPIES = 3000  /* Nodes that the copies of one function may add. */
};

bool pass_checks_are_on(void)
{
    return getenv("WEFT_VALIDATE") != NULL;
}

void pass_check(const ir_module *module, const char *stage)
{
    if (pass_checks_are_on())
        ir_validate(module, stage);
}

/* Promoting a pointer, or folding an index, may let another variable be promoted. */
static size_t promote_and_simplify(ir_function *function, weft_optimizations flags)
{
    size_t changes = 0;
    pass_promote(function);
    for (unsigned round = 0; round < MAX_ROUNDS; round++) {
        changes += pass_simplify(function, flags & WEFT_OPT_CONSTANT_FOLDING);
        if (round + 1 == MAX_ROUNDS || !pass_promote(function))
            break;
    }
    return changes;
}

void pass_prepare(ir_module *module, weft_optimizations flags)
{
    pass_check(module, "the front end");
    ir_function **order = ir_callees_first(module);
    bool *must_inline = ARENA_ARRAY(module->memory, bool, module->functions.count);
    for (size_t i = 0; i < module->functions.count; i++) {
        pass_inline(order[i], must_inline);
        promote_and_simplify(order[i], flags);
        must_inline[order[i]->id] = !pass_is_pure(order[i]);
    }
    pass_check(module, "preparation");
}

typedef struct optimizer {
    ir_module *module;
    weft_optimizations flags;
    size_t inlined, folded, flattened, unrolled, forwarded, dropped;
} optimizer;

static void clean(optimizer *o, ir_function *function)
{
    o->folded += promote_and_simplify(function, o->flags);
    pass_check(o->module, "simplification");
    for (unsigned round = 0; round < MAX_ROUNDS; round++) {
        if (o->flags & WEFT_OPT_DEAD_CODE_ELIMINATION) {
            o->dropped += pass_drop_dead_code(function);
            pass_check(o->module, "dead code elimination");
        }
        size_t flattened =
            o->flags & WEFT_OPT_BRANCH_OPTIMIZATION ? pass_flatten_branches(function) : 0;
        if (!flattened)
            break;
        pass_check(o->module, "flattening branches");
        o->flattened += flattened;
        o->folded += pass_simplify(function, o->flags & WEFT_OPT_CONSTANT_FOLDING);
        pass_check(o->module, "simplification");
    }
}

static void optimize_function(optimizer *o, ir_function *function, const bool *worth_inlining)
{
    o->inlined += pass_inline(function, worth_inlining);
    pass_check(o->module, "inlining");
    clean(o, function);
    for (unsigned round = 0; round < MAX_ROUNDS && (o->flags & WEFT_OPT_LOOP_OPTIMIZATION);
         round++) {
        size_t unrolled = pass_unroll(function);
        if (!unrolled)
            break;
        pass_check(o->module, "unrolling");
        o->unrolled += unrolled;
        clean(o, function);
    }
    size_t forwarded = o->flags & WEFT_OPT_MEMORY_ACCESS ? pass_forward_stores(function) : 0;
    if (forwarded) {
        pass_check(o->module, "forwarding stores");
        o->forwarded += forwarded;
        clean(o, function);
    }
}

static size_t *count_calls(const ir_module *module)
{
    size_t *calls = ARENA_ARRAY(module->memory, size_t, module->functions.count);
    for (size_t i = 0; i < module->functions.count; i++) {
        IR_FOR_EACH (node, module->functions.items[i]->body) {
            if (node->op == IR_CALL)
                calls[node->callee->id]++;
        }
    }
    return calls;
}

static void report_count(text *report, const char *flag, size_t count, const char *what)
{
    if (count)
        text_print(report, "%s: %s: %zu\n", flag, what, count);
}

void pass_optimize(ir_module *module, weft_optimizations flags, text *report)
{
    optimizer o = {module, .flags = flags};
    ir_function **order = ir_callees_first(module);
    const size_t *calls = count_calls(module);
    bool *worth_inlining = ARENA_ARRAY(module->memory, bool, module->functions.count);
    for (size_t i = 0; i < module->functions.count; i++) {
        ir_function *function = order[i];
        optimize_function(&o, function, worth_inlining);
        size_t size = ir_size(function->body, IR_MAX_NODES);
        worth_inlining[function->id] = (flags & WEFT_OPT_INLINING) && !function->never_inline &&
                                       (size <= ALWAYS_INLINED_NODES ||
                                        size * calls[function->id] <= size + MAX_INLINED_COPIES);
    }
    pass_drop_dead_functions(module);

    report_count(report, "Inlining", o.inlined, "calls inlined");
    if (flags & WEFT_OPT_CONSTANT_FOLDING)
        report_count(report, "ConstantFolding", o.folded, "values folded or shared");
    report_count(report, "BranchOptimization", o.flattened, "branches turned into selects");
    report_count(report, "LoopOptimization", o.unrolled, "loops unrolled");
    report_count(report, "MemoryAccess", o.forwarded, "loads replaced by the value just stored");
    report_count(report, "DeadCodeElimination", o.dropped, "unused operations dropped");
}

void pass_tidy(ir_function *function)
{
    pass_simplify(function, true);
    pass_drop_dead_code(function);
}
