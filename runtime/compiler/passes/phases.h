/* Kernels cut at their barriers, for every target that cannot simply wait at one. */
#ifndef WEFT_COMPILER_PHASES_H
#define WEFT_COMPILER_PHASES_H

#include "compiler/passes/passes.h"

/* A value that is the same for a whole group and lives across a barrier. A phase reads `in` and
 * writes `out`, so that early work-items do not disturb late ones. */
typedef struct phase_carry {
    ir_type type;
    ir_object *in, *out;
} phase_carry;

typedef struct phase_list {
    /* The stretches between barriers, each a function for one work-item. The first starts. They
     * keep their state in shared objects of the private space. */
    LIST(ir_function *) functions;
    /* With several phases, the first carry is an i32. A phase that stops at a barrier sets its
     * `out` to the number of the next phase, and one that finishes leaves it alone. */
    LIST(phase_carry) carries;
} phase_list;

/* ---- phases.c. The kernel must have no variables. ---- */

/* For a caller that runs each phase for the whole group, and copies the carries between phases. */
phase_list phases_for_group(ir_module *module);

/* For work-items that each have their own copy of the state. Cuts at each `barrier`. The only carry
 * is the first. */
phase_list phases_for_item(ir_module *module, ir_op barrier);

uint32_t phases_group_items(const ir_module *module);

/* The work-item's i32 number in its group. */
ir_node *phases_build_item_number(ir_builder *builder);

/* ---- variables.c ---- */

/* Turns each variable into a shared object of the private space that holds `slots` copies of it,
 * and uses copy number `slot`: an i32 made at the top of the function. */
void phases_place_variables(ir_function *function, ir_node *slot, uint32_t slots);

/* Turns the shared objects of the private space back into variables. */
void phases_restore_variables(ir_function *function);

/* ---- barriers.c ---- */

/* Returns whether any barrier is left. A lone work-item has nobody to wait for. */
bool phases_drop_needless_barriers(ir_function *kernel);

/* Starts a new kernel for the module. */
ir_builder phases_begin_kernel(ir_module *module);

/* Runs one work-item's phase `number`, if there is such a phase, and gives the next one's number or
 * PHASE_FINISHED. */
ir_node *phases_build_step(ir_builder *builder, const phase_list *phases, ir_node *number);
#define PHASE_FINISHED UINT32_MAX

/* Ends the new kernel, inlines the phases into it and drops the old one. */
void phases_end_kernel(ir_builder *builder, const phase_list *phases);

#endif
