/* What the core uses of the compiler: check a source once, then finish one of its kernels for a
 * target and the shape of a launch. */
#ifndef WEFT_COMPILER_COMPILER_H
#define WEFT_COMPILER_COMPILER_H

#include "compiler/front/front.h"

#include <weft/plugin.h>

typedef struct compiler_kernel {
    front_kernel signature; /* With each parameter's `access` filled in. */
    /* It uses a barrier, local memory, or the id, size or count of groups. A range may be padded or
     * regrouped only if it does not. */
    bool sees_group;
    uint32_t dimensions; /* As in weft_kernel. */
    weft_features features;
    const char *feature_places[64]; /* For each bit of `features`, "file:line:column" of a use. */
    uint64_t local_memory_bytes;
    uint64_t private_memory_bytes;
    unsigned parted_spaces; /* For pass_part_objects(). */
    const ir_type *spaces;  /* For each parameter, if there is no function to read them from. */
} compiler_kernel;

/* How many of a kernel's IR parameters stand for this one. */
size_t compiler_parameter_values(const weft_parameter *parameter);

/* What Weft makes up for on a target. */
weft_features compiler_emulated_features(const weft_target *target);

/* The address space that a buffer parameter points into. */
ir_type compiler_parameter_space(const compiler_kernel *kernel, size_t index);

/* A checked source. It never changes, so threads may share it. */
typedef struct compiler_unit {
    const ir_module *module;
    const compiler_kernel *kernels;
    size_t kernel_count;
    const record_site *sites;
    size_t site_count;
    const char *warnings;
    weft_optimizations optimizations; /* Those asked for, as the -cl-... flags changed them. */
    bool checks_bounds;
} compiler_unit;

/* The unit lives in `memory`, which has the message after a failure. */
weft_status compiler_build(arena *memory, const front_request *request,
                           weft_optimizations optimizations, compiler_unit *unit);

/* How a buffer argument reaches the kernel. */
typedef enum compiler_buffer {
    COMPILER_BUFFER_PLAIN,
    COMPILER_BUFFER_NULL,
    COMPILER_BUFFER_DISPLACED, /* Its binding starts earlier, by a uint64_t in the constants. */
    COMPILER_BUFFER_OPTIONAL,  /* The same, but it is null if that is COMPILER_ABSENT. */
    COMPILER_BUFFER_REPEATS,   /* Plus the number of an earlier parameter with the same bytes. */
    /* For HLSL: displaced, and plus the number of an earlier parameter in the same allocation. */
    COMPILER_BUFFER_SHARES = 1 << 30
} compiler_buffer;

#define COMPILER_ABSENT UINT64_MAX

enum { COMPILER_WIDE_ALIGNMENT = 16, COMPILER_SMALL_RANGE = 1 << 30 };

/* All about a launch that its code depends on. */
typedef struct compiler_variant {
    uint32_t group_size[3];
    bool padded;           /* The groups cover more than the range. */
    bool small_buffers;    /* Each binding is at most IR_SMALL_BUFFER_BYTES long. */
    bool disjoint_buffers; /* No buffer that is written overlaps another. */
    bool aligned_buffers;  /* Each buffer starts at a multiple of COMPILER_WIDE_ALIGNMENT. */
    bool small_range;      /* No offset plus its global size is over COMPILER_SMALL_RANGE. */
    /* For each parameter: a local pointer's size in bytes, a buffer's compiler_buffer, or 0. */
    const uint64_t *arguments;
} compiler_variant;

/* The start of every block of constants. Unused dimensions have sizes of 1 and offsets of 0. */
typedef struct compiler_constants {
    uint64_t global_size[3];
    uint64_t global_offset[3];
    uint64_t group_count[3]; /* In the whole range. */
    uint64_t first_group[3]; /* Of this dispatch. */
    uint64_t dimensions;
} compiler_constants;

enum { COMPILER_NO_PLACE = -1 };

/* The core's own buffers that a kernel uses, whose bindings follow those of its parameters. */
typedef struct compiler_hidden {
    uint32_t first, count;
    hidden_buffer buffers[HIDDEN_BUFFER_COUNT];
    uint64_t group_state_bytes; /* What a group keeps across a grid barrier. */
    /* For HIDDEN_FAULT: what to say of each site, as one string after another. */
    const char *fault_sites;
    size_t fault_site_bytes;
} compiler_hidden;

/* The size of HIDDEN_GRID_STATE, or 0 without one. It stops at UINT64_MAX. */
uint64_t compiler_state_bytes(const compiler_hidden *hidden, const compiler_constants *range);

typedef struct compiler_output {
    weft_compile_request request;
    /* For each parameter: a buffer's binding number, a value's offset in the constants, or
     * COMPILER_NO_PLACE for local and null pointers. */
    const int32_t *places;
    compiler_hidden hidden;
    /* For each parameter: the offset in the constants of a displaced buffer's displacement, or 0.
     */
    const uint32_t *displacement_places;
    const char *report; /* A line for each thing that an optimisation did. */
} compiler_output;

/* The output lives in `memory`, which has the message after a failure. */
weft_status compiler_finish(arena *memory, const compiler_unit *unit, size_t kernel,
                            const weft_target *target, const compiler_variant *variant,
                            compiler_output *output);

#endif
