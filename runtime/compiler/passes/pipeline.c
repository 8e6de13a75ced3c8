/* The order of the passes, and the flag that each answers to. */
#include "compiler/passes/passes.h"

#include <stdlib.h>

enum {
    MAX_ROUNDS = 4,            /* Of passes that feed each other. */
    MAX_LOOP_ROUNDS = 2,       /* Of unswitching, and of hoisting. */
    ALWAYS_INLINED_NODES = 24, /* Hardly more than the call. */
    MAX_INLINED_COPIES = 3000, /* Nodes that the copies of one function may add. */
    MAX_INLINED_GROWTH = 6000  /* Nodes that one caller may gain. */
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
    const pass_range *range;
    size_t inlined, folded, flattened, proved, decided, unswitched, unrolled, dropped;
    size_t reciprocals, reassociated;
    pass_hoisted hoisted;
    pass_forwarded forwarded;
    /* For each function that has been optimised, by id. */
    size_t *sizes;
    bool *is_worth_inlining;
    bool *is_chosen; /* For the caller at hand. */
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

/* Cleans up after a pass that made `changes`, and returns them. */
static size_t settle(optimizer *o, ir_function *function, const char *stage, size_t changes)
{
    if (changes) {
        pass_check(o->module, stage);
        clean(o, function);
    }
    return changes;
}

/* Runs a pass until it finds nothing more, and returns all that it changed. */
static size_t repeat(optimizer *o, ir_function *function, size_t (*pass)(ir_function *function),
                     const char *stage, unsigned rounds)
{
    size_t total = 0;
    for (size_t changes = 1; changes && rounds > 0; rounds--)
        total += changes = settle(o, function, stage, pass(function));
    return total;
}

/* An accumulator gets out of a nest of loops once the inner loop's gate has been simplified. */
static void hoist(optimizer *o, ir_function *function)
{
    for (unsigned round = 0; round < MAX_LOOP_ROUNDS; round++) {
        pass_hoisted done = pass_hoist(function);
        o->hoisted.operations += done.operations;
        o->hoisted.loads += done.loads;
        o->hoisted.accumulators += done.accumulators;
        pass_check(o->module, "hoisting");
        if (!done.loads && !done.accumulators)
            break;
        clean(o, function);
    }
}

static void forward(optimizer *o, ir_function *function)
{
    pass_forwarded done = pass_forward_accesses(function);
    o->forwarded.loads += done.loads;
    o->forwarded.stores += done.stores;
    settle(o, function, "forwarding accesses", done.loads + done.stores);
}

/* A device's compiler needs far longer for one huge function than for many small ones. So callees
 * that the caller first reaches after it has had its fill stay calls. */
static const bool *choose_callees(optimizer *o, const ir_function *caller)
{
    IR_FOR_EACH (node, caller->body) {
        if (node->op == IR_CALL)
            o->is_chosen[node->callee->id] = false;
    }
    size_t growth = 0;
    IR_FOR_EACH (node, caller->body) {
        if (node->op != IR_CALL || !o->is_worth_inlining[node->callee->id])
            continue;
        size_t id = node->callee->id, size = o->sizes[id];
        o->is_chosen[id] |= size <= ALWAYS_INLINED_NODES || growth < MAX_INLINED_GROWTH;
        growth += size;
    }
    return o->is_chosen;
}

static void optimize_function(optimizer *o, ir_function *function)
{
    o->inlined += pass_inline(function, choose_callees(o, function));
    pass_check(o->module, "inlining");
    /* Folding takes apart the values that the range speaks of. */
    if ((o->flags & WEFT_OPT_BRANCH_OPTIMIZATION) && function == o->module->kernel)
        o->proved = pass_decide_guards(function, o->range);
    clean(o, function);
    if (o->flags & WEFT_OPT_LOOP_OPTIMIZATION)
        o->unrolled += repeat(o, function, pass_unroll, "unrolling", MAX_ROUNDS);
    if (o->flags & WEFT_OPT_BRANCH_OPTIMIZATION)
        o->unswitched += repeat(o, function, pass_unswitch, "unswitching", MAX_LOOP_ROUNDS);
    if (o->flags & WEFT_OPT_LOOP_OPTIMIZATION)
        hoist(o, function);
    if (o->flags & WEFT_OPT_BRANCH_OPTIMIZATION)
        o->decided += settle(o, function, "deciding guards", pass_decide_guards(function, NULL));
    if (o->flags & WEFT_OPT_MEMORY_ACCESS)
        forward(o, function);
    if (o->flags & WEFT_OPT_MATH_OPTIMIZATION) {
        o->reciprocals += settle(o, function, "using reciprocals", pass_use_reciprocals(function));
        o->reassociated += settle(o, function, "reassociating", pass_reassociate(function));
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

void pass_report(text *report, const char *flag, const char *what, size_t count)
{
    if (count)
        text_print(report, "%s: %s: %zu\n", flag, what, count);
}

static void report_changes(const optimizer *o, text *out)
{
    pass_report(out, "Inlining", "calls inlined", o->inlined);
    if (o->flags & WEFT_OPT_CONSTANT_FOLDING)
        pass_report(out, "ConstantFolding", "values folded or shared", o->folded);
    pass_report(out, "BranchOptimization", "branches turned into selects", o->flattened);
    pass_report(out, "BranchOptimization", "guards that the range proves", o->proved);
    pass_report(out, "BranchOptimization", "tests with a known outcome", o->decided);
    pass_report(out, "BranchOptimization", "loops unswitched", o->unswitched);
    pass_report(out, "LoopOptimization", "loops unrolled", o->unrolled);
    pass_report(out, "LoopOptimization", "operations hoisted", o->hoisted.operations);
    pass_report(out, "LoopOptimization", "loads hoisted", o->hoisted.loads);
    pass_report(out, "LoopOptimization", "accumulators kept in registers", o->hoisted.accumulators);
    pass_report(out, "MemoryAccess", "loads of a known value removed", o->forwarded.loads);
    pass_report(out, "MemoryAccess", "dead stores removed", o->forwarded.stores);
    pass_report(out, "MathOptimization", "divisions turned into products", o->reciprocals);
    pass_report(out, "MathOptimization", "sums and products regrouped", o->reassociated);
    pass_report(out, "DeadCodeElimination", "unused operations dropped", o->dropped);
}

void pass_optimize(ir_module *module, weft_optimizations flags, const pass_range *range,
                   text *report)
{
    size_t count = module->functions.count;
    optimizer o = {module,
                   flags,
                   .range = range,
                   .sizes = ARENA_ARRAY(module->memory, size_t, count),
                   .is_worth_inlining = ARENA_ARRAY(module->memory, bool, count),
                   .is_chosen = ARENA_ARRAY(module->memory, bool, count)};
    ir_function **order = ir_callees_first(module);
    const size_t *calls = count_calls(module);
    for (size_t i = 0; i < count; i++) {
        ir_function *function = order[i];
        optimize_function(&o, function);
        size_t size = o.sizes[function->id] = ir_size(function->body, IR_MAX_NODES);
        o.is_worth_inlining[function->id] =
            (flags & WEFT_OPT_INLINING) && !function->never_inline &&
            (size <= ALWAYS_INLINED_NODES ||
             size * calls[function->id] <= size + MAX_INLINED_COPIES);
    }
    pass_drop_dead_functions(module);
    report_changes(&o, report);
}

void pass_arrange_accesses(ir_module *module, weft_optimizations flags, pass_machine machine,
                           text *report)
{
    if (flags & WEFT_OPT_MEMORY_ACCESS) {
        size_t merged = pass_merge_accesses(module->kernel, machine);
        pass_check(module, "merging accesses");
        if (merged && (flags & WEFT_OPT_DEAD_CODE_ELIMINATION))
            pass_drop_dead_code(module->kernel);
        pass_report(report, "MemoryAccess", "accesses merged into wide ones", merged);
    }
    if ((flags & WEFT_OPT_BRANCH_OPTIMIZATION) && machine == PASS_FOR_LANES) {
        optimizer o = {module, .flags = flags};
        pass_report(report, "BranchOptimization", "stores moved out of their branches",
                    settle(&o, module->kernel, "sinking stores", pass_sink_stores(module->kernel)));
    }
    /* A CPU reorders loads itself, and needs its registers for interleaved vectors. */
    if ((flags & WEFT_OPT_INSTRUCTION_SCHEDULING) && machine != PASS_FOR_LANES) {
        pass_report(report, "InstructionScheduling", "loads issued early",
                    pass_schedule_loads(module->kernel));
        pass_check(module, "scheduling loads");
    }
}

void pass_tidy(ir_function *function)
{
    pass_simplify(function, true);
    pass_drop_dead_code(function);
}
