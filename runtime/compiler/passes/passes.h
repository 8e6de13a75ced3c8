/* The passes. Each leaves valid IR, and those that return a count say how much they changed. */
#ifndef WEFT_COMPILER_PASSES_H
#define WEFT_COMPILER_PASSES_H

#include "compiler/ir/rewrite.h"

#include <weft/plugin.h>

/* ---- Running them (pipeline.c) ---- */

/* Whether WEFT_VALIDATE is set, as it is in the tests. */
bool pass_checks_are_on(void);

/* Validates the module, if checks are on. */
void pass_check(const ir_module *module, const char *stage);

/* Makes the front end's output ready for analysis: only calls of pure functions remain, and
 * variables are values where they can be. */
void pass_prepare(ir_module *module, weft_optimizations flags);

/* What a finished kernel may take for granted about its launch. */
typedef struct pass_range {
    ir_node *(*answers)[3]; /* For each ir_query and axis: the value that answers it, or NULL. */
    int64_t limit;          /* Ids are below it, and sizes no larger. */
} pass_range;

/* Runs the optimisations that `flags` ask for, and adds a line to `report` for each that acted. */
void pass_optimize(ir_module *module, weft_optimizations flags, const pass_range *range,
                   text *report);

/* How work-items run, which decides what form of memory access suits them. */
typedef enum pass_machine {
    PASS_FOR_THREADS, /* As on a GPU. */
    PASS_FOR_LANES,   /* As SIMD lanes. */
    PASS_FOR_CHECKS   /* As for threads, but each access must keep its line of the source. */
} pass_machine;

/* The optimisations of a finished kernel's accesses that depend on the machine. They come last. */
void pass_arrange_accesses(ir_module *module, weft_optimizations flags, pass_machine machine,
                           text *report);

/* Adds a line to a report, unless `count` is 0. */
void pass_report(text *report, const char *flag, const char *what, size_t count);

/* Simplifies and drops dead code, to tidy up after a lowering. */
void pass_tidy(ir_function *function);

/* ---- Single passes ---- */

/* Inlines the calls to functions that are marked in `chosen`, by id. */
size_t pass_inline(ir_function *function, const bool *chosen);
void pass_inline_call(ir_function *function, ir_node *call);

/* Whether a function may stay a call: it takes and gives no pointers, reads no memory but tables,
 * and knows nothing of work-items. */
bool pass_is_pure(const ir_function *function);

/* Turns variables whose every access has a known place into values. */
size_t pass_promote(ir_function *function);

/* Removes needless control flow, results and parameters. With `fold`, also folds constants,
 * applies exact identities and shares repeated operations. */
size_t pass_simplify(ir_function *function, bool fold);

size_t pass_drop_dead_code(ir_function *function);
void pass_drop_dead_functions(ir_module *module);

typedef struct pass_forwarded {
    size_t loads, stores;
} pass_forwarded;

/* Removes loads whose values are known, and stores that are overwritten unread. Here and below, any
 * calls must be of pure functions. */
pass_forwarded pass_forward_accesses(ir_function *function);

/* Merges neighbouring loads, and neighbouring stores, where the machine gains from it. */
size_t pass_merge_accesses(ir_function *kernel, pass_machine machine);

/* Makes one store of those that end every way through an if or a block. Simplify afterwards. */
size_t pass_sink_stores(ir_function *function);

/* Moves loads up, ahead of the work that does not need them. */
size_t pass_schedule_loads(ir_function *kernel);

/* Drops the shared objects and the shapes of variables that no function refers to. */
void pass_drop_dead_objects(ir_module *module);

ir_nodes pass_find_handovers(const ir_function *kernel);

/* Replaces each hand_over in a prepared kernel by arithmetic. `numbers` gives, for each IR
 * parameter, its place among the kernel's parameters. That arithmetic is right only after
 * pass_part_objects() for the address spaces returned. */
unsigned pass_resolve_handovers(ir_function *kernel, const uint32_t *numbers);

/* Turns short branches into selects. */
size_t pass_flatten_branches(ir_function *function);

/* Fully unrolls small loops with a known count. Simplify afterwards. */
size_t pass_unroll(ir_function *function);

typedef struct pass_hoisted {
    size_t operations, loads, accumulators;
} pass_hoisted;

/* Moves what never changes out of loops, and turns accumulators in memory into variables. Promote
 * afterwards. */
pass_hoisted pass_hoist(ir_function *function);

/* Takes one unchanging branch out of each small loop. Simplify afterwards. */
size_t pass_unswitch(ir_function *function);

/* Removes the tests whose outcome follows from the group's size, from earlier tests, and from
 * `range`, which may be NULL. Simplify afterwards. */
size_t pass_decide_guards(ir_function *function, const pass_range *range);

/* These two change results, and spare nodes that are marked as exact. The first multiplies by
 * reciprocals instead of dividing, and the second regroups long sums and products. */
size_t pass_use_reciprocals(ir_function *function);
size_t pass_reassociate(ir_function *function);

/* Rewrites each pointer that is used as offset(offset(base, constant), amount), where the base is
 * no offset itself. The amount is computed in 32 bits wherever the objects' sizes allow. */
void pass_split_pointers(ir_function *function);

/* Takes the pointers into some address spaces (a bit for each ir_type) out of a finished kernel.
 * Afterwards such a pointer is only ever an access's address: offset(object, amount) or the object
 * itself, where the object is an `address` or a `variable`. Where the object is not known, the
 * access becomes a choice among the candidates, and any other use of the pointer is an i64 that
 * holds the object's number and the amount. */
void pass_encode_pointers(ir_function *kernel, unsigned spaces);

/* The same, for the sake of addresses at which no two objects touch. An access that is in no object
 * stays a fault. */
void pass_part_objects(ir_function *kernel, unsigned spaces);

/* Makes every work-item of a group reach every barrier, for targets that count finished work-items
 * as missing. Unless that can be proved, the kernel becomes one loop around a single barrier.
 * `must_prove` is for a target whose compiler repeats the proof, and trusts a value from memory
 * that may change only once a barrier has followed its load. Bindings that `is_cached` do not
 * change. */
void pass_align_barriers(ir_module *module, bool must_prove);

/* For that compiler too, after pass_lower_to_words(). Turns into atomics the stores that it would
 * take for races, and the accesses that other work-items may be watching. */
void pass_make_contested_atomic(ir_function *kernel);

/* Makes the kernel run a whole group, one work-item after another, with no barriers and no local
 * ids. State that lives across a barrier moves to shared objects, some in the private space. */
void pass_serialize_group(ir_module *module);

/* Splits a kernel at its grid barriers. Each dispatch then takes every work-item to its next one,
 * and sets the first 32-bit word of `state` if any is still unfinished. `state` is a binding of
 * PASS_GRID_HEADER_BYTES, plus the bytes returned for each group, and starts as zeros. `group` and
 * `groups` are the group's i64 number and their count in the whole range, made in the kernel's
 * outermost region from ids and constants alone. */
uint64_t pass_split_grid(ir_module *module, ir_object *state, ir_node *group, ir_node *groups);
enum { PASS_GRID_HEADER_BYTES = 128 };

/* Replaces f16 and bf16 by their bits, and computes in wider floats with the same results. */
void pass_lower_small_floats(ir_function *function);

/* Replaces f32 fma, and mad if asked, by exact f64 arithmetic. */
void pass_lower_float_fma(ir_function *function, bool includes_mad);

/* Makes each access one that a target with typed arrays can do, after pass_encode_pointers(). All
 * the accesses of an array (an object that is no binding) are then single, aligned and of one type,
 * which is an integer for a table and i32 for the constants. Those of a buffer are aligned to their
 * whole size, which is at most 16 bytes, and single if they are narrower than 32 bits. No access
 * is of a pointer, or of a type or an atomic that `traits` lacks. */
void pass_lower_accesses(ir_module *module, weft_target_traits traits);

/* The same, but every access is of one aligned i32, and no atomic has a bit in `lacking`. There
 * must be none on 64 bits. */
void pass_lower_to_words(ir_module *module, unsigned lacking);

/* The part of that which a target with pointers needs. Afterwards each value that is accessed is
 * aligned and no pointer, and no atomic is one that `traits` lacks or that has a bit in `lacking`.
 */
void pass_align_accesses(ir_module *module, weft_target_traits traits, unsigned lacking);

/* Leaves i8 and i16 only in a load that is extended at once, and in a value that is narrowed to be
 * stored. Such accesses must be single, and small floats gone. */
void pass_widen_integers(ir_function *function);

/* Replaces each i64 by two i32, in a module that has no f64 and no small floats, after
 * pass_lower_to_words(). Offsets keep their low words. Tidy afterwards. */
void pass_split_long_integers(ir_module *module);

/* For a target with f16. Leaves it only what every such target does exactly: adding, subtracting,
 * multiplying, fma, changing the sign, bitcasts, and conversions from floats and to f32. */
void pass_widen_half(ir_function *function);

/* ---- Analysis (summary.c) ---- */

typedef struct pass_summary {
    weft_access *access; /* For each IR parameter. */
    bool sees_group;
    uint32_t dimensions;
    uint64_t local_bytes, private_bytes;
} pass_summary;

/* What a prepared kernel does. */
pass_summary pass_summarize(ir_function *kernel);

#endif
