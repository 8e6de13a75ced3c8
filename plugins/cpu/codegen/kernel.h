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
    const weft_access *bindings;
    uint32_t binding_count;
    unsigned lanes; /* In one of the machine's vectors, or fewer if a row of work-items is short. */
    /* Groups are single work-items that share nothing, so a gang spans groups. */
    bool merges_groups;
    unsigned first_axis; /* The range's axis that has changed places with x. */
    phase_list phases;
    cpu_tally tallies[CPU_MAX_TALLIES];
    uint32_t tally_count;
} cpu_kernel;

/* Lowers a finished module to phases without variables, barriers or 16-bit floats (kernel.c). */
void cpu_lower(cpu_kernel *kernel);

/* Makes one integer access of each short vector of bytes or shorts, such as a pixel (pack.c). */
void cpu_pack_accesses(ir_function *function);

void cpu_use_shorts(ir_function *function);        /* shorts.c */
void cpu_add_prefetches(const cpu_kernel *kernel); /* prefetch.c */

/* ---- plan.c ---- */

typedef struct cpu_plan {
    gang_form form;    /* What a phase's fast path runs. */
    unsigned band;     /* The rows that are swept before moving on along x. */
    bool leaves_loops; /* For LLVM to vectorise, since work-items run one at a time. */
} cpu_plan;

cpu_plan cpu_plan_phase(const cpu_kernel *kernel, const ir_function *phase);

/* ---- tallies.c ---- */

void cpu_find_tallies(cpu_kernel *kernel);
bool cpu_is_tally(const cpu_kernel *kernel, ir_node *pointer);

/* For each node, by id, whether it is an operand. */
bool *cpu_find_used(const ir_function *function);

/* ---- steps.c ---- */

const ir_node *cpu_innermost_loop(const ir_node *node); /* NULL if it is in none. */

/* What each trip adds to a parameter, if that is made before the loop. Otherwise NULL. */
ir_node *cpu_increment(const ir_node *loop, const ir_node *parameter);

/* Whether each trip moves a pointer by a constant, which may be 0. */
bool cpu_step_in_loop(const cpu_kernel *kernel, const ir_node *loop, const ir_node *pointer,
                      int32_t *step);

/* The same from one row of a gang to the next. */
bool cpu_step_down_rows(const cpu_kernel *kernel, const shape *shapes, const ir_node *pointer,
                        int32_t *step);

/* ---- patterns.c ---- */

/* Whether lanes this many bytes apart are best reached as one run. */
bool cpu_is_dense(const ir_node *access, int64_t stride);

/* Whether an ordinary access's lanes are neither alike, nor likely to be such a run. */
bool cpu_is_scattered(const shape *shapes, const ir_node *access);

/* Whether it is scattered, but reaches the next element on each next row. */
bool cpu_runs_down_rows(const cpu_kernel *kernel, const shape *shapes, const ir_node *access);

/* For a scattered access that every trip of its loop makes, a little further on, and that may be
 * made for several trips at once: the bytes that it moves by. For any other node, 0. */
unsigned cpu_row_step(const cpu_kernel *kernel, const shape *shapes, const ir_node *access);

/* Whether a loop only walks along each work-item's own rows, with trips that LLVM can vectorise. */
bool cpu_runs_along_rows(const cpu_kernel *kernel, const shape *shapes, const ir_node *loop);

/* ---- spreads.c ---- */

/* For each node, by id, how far apart its lanes are likely to be. */
const double *cpu_find_spreads(const ir_function *function, const shape *shapes);
bool cpu_is_shuffled(const double *spreads, const ir_node *value);
bool cpu_may_be_close(const double *spreads, const ir_node *access);
/* Whether it loads one of 256 bytes, on a processor that can pick them from vectors. */
bool cpu_reads_byte_table(const cpu_kernel *kernel, const ir_node *access);

/* ---- costs.c ---- */

/* Of one vector of work-items: together, and one after another. */
typedef struct cpu_costs {
    double vector, scalar;
} cpu_costs;

cpu_costs cpu_price(const cpu_kernel *kernel, const ir_function *function, gang_form form);

/* How many vectors it takes to keep the processor busy while each trip waits for the last. */
unsigned cpu_vectors_to_fill(const cpu_kernel *kernel, const ir_function *function,
                             const shape *shapes, const ir_node *loop);

#endif
