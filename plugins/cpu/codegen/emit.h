/* Writing LLVM code that runs a gang of work-items in lock step.
 *
 * The mask model, which control.c alone maintains:
 *
 * - The mask says which work-items are active. It is either known to be full, or one vector of
 *   bools for each row.
 * - Arithmetic ignores the mask, so inactive lanes hold junk. They never hold LLVM's undef or
 *   poison, and no operation faults on junk.
 * - Accesses, calls and breaks obey the mask.
 * - Some work-item is active whenever anything but arithmetic runs. A single row may be empty. */
#ifndef WEFT_CPU_EMIT_H
#define WEFT_CPU_EMIT_H

#include "plugins/cpu/codegen/kernel.h"

#include <llvm-c/Core.h>

/* Scratch memory has a margin at each end, as long as a gang's longest vector. */
enum { EMIT_MARGIN_BYTES = 8 * GANG_MAX_LANES, EMIT_LINE_BYTES = 64 };

/* What was done, for the explanation. */
enum {
    EMIT_STREAMS = 1,
    EMIT_PREFETCHES = 2,
    EMIT_WALKS_TILES = 4,
    EMIT_READS_AHEAD = 8,
    EMIT_TURNS_ROWS = 16,
    EMIT_COMBINES_ATOMICS = 32,
    EMIT_WRITES_BEHIND = 64,
    EMIT_LEAVES_LOOPS = 128,
    EMIT_SWAPS_AXES = 256
};

typedef struct emit_callee {
    const ir_function *function;
    unsigned lanes;
    LLVMValueRef code;
} emit_callee;

/* The state for one image. */
typedef struct emitter {
    const cpu_kernel *kernel;
    arena *memory;
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMBuilderRef builder;
    LLVMValueRef function; /* Being written. Its first block holds only set-up. */
    LLVMValueRef *objects; /* Each object's address, by id, once it is needed. */
    LLVMValueRef sink;     /* Once it is needed. */
    LIST(emit_callee) callees;

    /* In the entry function. */
    LLVMValueRef buffers, constants, scratch, modes;
    uint64_t scratch_bytes;
    unsigned notes;
} emitter;

/* Only the first entry is used for what is the same on every row. */
typedef struct row_values {
    LLVMValueRef row[GANG_MAX_ROWS];
} row_values;

/* For a load's nth result, the nth vector's worth of the memory that it read. */
typedef struct loaded_piece {
    const ir_node *load;
    unsigned index;
    row_values values;
} loaded_piece;

/* The state for one copy of a function's code. */
typedef struct gang {
    emitter *out;
    const ir_function *function;
    gang_form form;
    const shape *shapes;
    const double *spreads; /* These two are worked out when they are first needed. */
    const bool *is_used;
    row_values *values;
    loaded_piece *pieces; /* By id, once there are any. */
    struct exit_point *exits;
    LIST(struct pending_stores *) pending;
    row_values mask;             /* NULL entries if it is full. */
    LLVMValueRef position[2][3]; /* The first work-item's local id, then its group id. */
    LLVMBasicBlockRef resume;    /* Where to go when no work-item is active. */
    LLVMBasicBlockRef give_up;   /* Where to go when a speculation fails. */

    /* For keeping LLVM's time in proportion to the code. */
    LIST(LLVMValueRef) spare_slots; /* Of constructs that have ended. */
    unsigned divergent_ifs, loops;  /* So far. */
    LLVMBasicBlockRef latest_block;
    unsigned nodes_in_block;
} gang;

/* ---- LLVM in fewer words (llvm.c) ---- */

/* A vector of `lanes`, or a scalar if that is 0 or 1. */
LLVMTypeRef emit_type(const emitter *e, ir_type type, unsigned lanes);
unsigned emit_lanes(LLVMValueRef value);
LLVMValueRef emit_i32(const emitter *e, uint64_t value);
/* An integer or float constant in every lane of `type`. */
LLVMValueRef emit_integer(LLVMTypeRef type, uint64_t value);
LLVMValueRef emit_real(LLVMTypeRef type, double value);
/* The vector 0, stride, 2 * stride... */
LLVMValueRef emit_steps(const emitter *e, ir_type type, unsigned lanes, int64_t stride);
LLVMValueRef emit_splat(const emitter *e, LLVMValueRef scalar, unsigned lanes);
/* Picks from `a`, then from `b`, which may be NULL. A negative index gives zero, if `b` is NULL. */
LLVMValueRef emit_shuffle(const emitter *e, LLVMValueRef a, LLVMValueRef b, const int *indices,
                          unsigned count);
/* `count` lanes from `first`, with zeros past the end. */
LLVMValueRef emit_slice(const emitter *e, LLVMValueRef vector, unsigned first, unsigned count);
/* Joins vectors of one type, and may add lanes at the end. Overwrites `vectors`. */
LLVMValueRef emit_concatenate(const emitter *e, LLVMValueRef *vectors, unsigned count);
LLVMValueRef emit_displace(const emitter *e, LLVMValueRef pointer, LLVMValueRef bytes);
LLVMValueRef emit_intrinsic(const emitter *e, const char *name, LLVMTypeRef *overloads,
                            size_t overload_count, LLVMValueRef *arguments, unsigned count);
/* The number of the lowest bit that is set. */
LLVMValueRef emit_lowest_bit(const emitter *e, LLVMValueRef bits);

LLVMBasicBlockRef emit_block(const emitter *e);
void emit_enter(const emitter *e, LLVMBasicBlockRef block);
/* Goes on in a new block if `condition` holds, and otherwise to `elsewhere`. */
void emit_continue_if(const emitter *e, LLVMValueRef condition, LLVMBasicBlockRef elsewhere,
                      bool is_likely);
/* Moves to the end of the function's set-up, and returns the block to go back to. */
LLVMBasicBlockRef emit_enter_setup(const emitter *e);
/* A stack slot, which LLVM turns into registers and phis. */
LLVMValueRef emit_slot(const emitter *e, LLVMTypeRef type);
LLVMValueRef emit_read_slot(const emitter *e, LLVMValueRef slot);
/* A slot that holds a vector, whose lanes are then cheaper to load than to extract. */
LLVMValueRef emit_spill(const emitter *e, LLVMValueRef vector);
LLVMValueRef emit_lane_address(const emitter *e, LLVMValueRef slot, LLVMValueRef lane);
LLVMValueRef emit_read_lane(const emitter *e, LLVMValueRef slot, LLVMValueRef lane);
/* Room on the stack that takes the accesses of empty rows and inactive lanes. */
LLVMValueRef emit_sink(emitter *e);
/* No instruction, but LLVM moves no access past it. */
void emit_obstacle(const emitter *e);
/* Goes on in a new block, which LLVM cannot join to this one. It costs a branch. */
void emit_seam(const emitter *e);

/* Adds a function for the kernel's instruction set. */
LLVMValueRef emit_add_function(const emitter *e, const char *name, LLVMTypeRef type);
/* Starts writing it. */
void emit_begin_function(emitter *e, LLVMValueRef function);
/* Has LLVM optimise them no further, and says whether there are any. */
bool emit_spare_huge_functions(const emitter *e);

/* ---- Masks (masks.c) ---- */

/* A vector of bools as the bits of one integer. */
LLVMValueRef emit_mask_bits(const emitter *e, LLVMValueRef mask);
LLVMValueRef emit_any(const emitter *e, LLVMValueRef mask);
LLVMValueRef emit_all(const emitter *e, LLVMValueRef mask);
LLVMValueRef emit_slice_mask(const emitter *e, LLVMValueRef mask, unsigned first, unsigned count);
/* A kept mask may be stored, and combined with another by and, or and not. */
LLVMTypeRef emit_kept_mask_type(const emitter *e, unsigned lanes);
LLVMValueRef emit_keep_mask(const emitter *e, LLVMValueRef mask);
LLVMValueRef emit_use_mask(const emitter *e, LLVMValueRef kept);

/* What is written between these two runs for each active lane, from the lowest. */
typedef struct lane_loop {
    LLVMValueRef lane, waiting; /* An i64, and a slot for the bits of the lanes from that one on. */
    LLVMBasicBlockRef again, done;
} lane_loop;

lane_loop emit_begin_lanes(const emitter *e, LLVMValueRef mask);
void emit_end_lanes(const emitter *e, const lane_loop *loop);

/* ---- Values (values.c) ---- */

/* The same value, with its origin hidden from LLVM. */
LLVMValueRef emit_conceal(const emitter *e, LLVMValueRef value);
/* Whether the box has one of image.h's modes. */
LLVMValueRef emit_has_mode(const emitter *e, unsigned mode);
/* The length of an object that is under 2 GiB, as an i32. */
LLVMValueRef emit_object_bytes(const emitter *e, const ir_object *object);

unsigned gang_rows_of(const gang *g, const ir_node *value);
/* A value as it is held: a scalar if its shape is. */
LLVMValueRef gang_value(const gang *g, const ir_node *value, unsigned row);
LLVMValueRef gang_vector(const gang *g, const ir_node *value, unsigned row);
/* Emits a pure node. */
void gang_compute(gang *g, const ir_node *node);

/* ---- Arithmetic (arithmetic.c, conversions.c, division.c) ---- */

/* An operation with a regular signature, on scalars or on vectors. */
LLVMValueRef emit_operation(const emitter *e, ir_op op, ir_type type, ir_type operand_type,
                            LLVMValueRef *operands);
LLVMValueRef emit_conversion(const emitter *e, ir_op op, ir_type type, ir_type from,
                             LLVMValueRef x);
/* The divisor may be a scalar for all the lanes. */
LLVMValueRef emit_division(const emitter *e, ir_op op, ir_type type, LLVMValueRef a,
                           LLVMValueRef b);

/* ---- Speculation (speculate.c) ---- */

void gang_speculate(gang *g, const ir_node *node);

/* ---- Memory (memory.c, write_behind.c, serial.c) ---- */

void gang_access(gang *g, const ir_node *access);
/* Makes the stores that a loop, which has just ended, has put off. */
void gang_flush_stores(gang *g, const ir_node *loop);
void gang_prefetch(gang *g, const ir_node *prefetch);
/* An atomic or volatile access, as if one work-item at a time. */
void gang_access_serially(gang *g, const ir_node *access);

/* ---- Control (control.c) ---- */

gang gang_create(emitter *e, const ir_function *function, gang_form form);
/* Emits the function's code at the builder. Its parameters must have values, and its results get
 * them. */
void gang_run(gang *g, const ir_function *function);
/* Gives a slot its value whenever a loop, which is being written, starts. */
void gang_reset_on_entry(const gang *g, const ir_node *loop, LLVMValueRef slot, LLVMValueRef value);
/* The active lanes of one row, as a vector even if they are all. */
LLVMValueRef gang_mask(const gang *g, unsigned row);
/* The lanes that are active on any row, or NULL if the mask is full. */
LLVMValueRef gang_merged_mask(const gang *g);

/* ---- Functions (calls.c, entry.c, describe.c) ---- */

void gang_call(gang *g, const ir_node *call);
/* Writes the functions that were called. */
void emit_callees(emitter *e);
/* Writes the entry function, and describes it. */
void emit_entry(emitter *e, cpu_image_info *info);
void emit_describe(const emitter *e, const cpu_plan *plans, cpu_image_info *info);

#endif
