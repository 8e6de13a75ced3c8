/* A kernel made ready for the CPU, while it is still IR. */
#ifndef WEFT_CPU_KERNEL_H
#define WEFT_CPU_KERNEL_H

#include "compiler/passes/phases.h"
#include "compiler/passes/shapes.h"
#include "plugins/cpu/image.h"

typedef struct cpu_kernel {
    ir_module *module;
    cpu_isa isa;
    weft_optimizations flags;
    unsigned lanes; /* In one of the machine's vectors, or fewer if a row of work-items is short. */
    /* Groups are single work-items that share nothing, so a gang spans groups. */
    bool merges_groups;
    phase_list phases;
} cpu_kernel;

/* Lowers a finished module to phases without variables, barriers or 16-bit floats (kernel.c). */
void cpu_lower(cpu_kernel *kernel);

/* Makes one integer access of each short vector of bytes or shorts, such as a pixel (pack.c). */
void cpu_pack_accesses(ir_function *function);

/* The gang that a phase's fast path runs (plan.c). */
gang_form cpu_plan_gang(const cpu_kernel *kernel, const ir_function *phase);

#endif
