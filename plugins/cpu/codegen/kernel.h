/* A kernel made ready for the CPU, while it is still IR. */
#ifndef WEFT_CPU_KERNEL_H
#define WEFT_CPU_KERNEL_H

#include "plugins/cpu/codegen/shapes.h"
#include "plugins/cpu/image.h"

/* A value that is the same for a whole group and lives across a barrier. A phase reads `in` and
 * writes `out`, so that early work-items do not disturb late ones. */
typedef struct cpu_carry {
    ir_type type;
    ir_object *in, *out;
} cpu_carry;

typedef struct cpu_kernel {
    ir_module *module;
    cpu_isa isa;
    weft_optimizations flags;
    unsigned lanes; /* In one of the machine's vectors, or fewer if a row of work-items is short. */
    /* Groups are single work-items that share nothing, so a gang spans groups. */
    bool merges_groups;
    /* The stretches between barriers, each a function for one work-item. The first starts. */
    LIST(ir_function *) phases;
    /* With several phases, the first carry is an i32 that names the next one. Zero ends the group.
     */
    LIST(cpu_carry) carries;
} cpu_kernel;

/* Lowers a finished module to phases without variables, barriers or 16-bit floats (kernel.c). */
void cpu_lower(cpu_kernel *kernel);

/* Gives each variable a place in memory that holds `slots` copies of it, and uses copy number
 * `slot`, a value made at the top of the function (private.c). */
void cpu_place_variables(ir_function *function, ir_node *slot, uint32_t slots);

/* Fills in `phases` and `carries` from a kernel with barriers (phases.c). */
void cpu_split_phases(cpu_kernel *kernel);

/* The work-item's i32 number in its group. */
ir_node *cpu_build_item_number(ir_builder *builder);

uint32_t cpu_group_items(const ir_module *module);

/* The gang that a phase's fast path runs (plan.c). */
gang_form cpu_plan_gang(const cpu_kernel *kernel, const ir_function *phase);

#endif
