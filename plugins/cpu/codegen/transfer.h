/* The ways to move one row of one access between memory and vectors. memory.c chooses among them.
 * None of them writes to an inactive lane's address, or faults on it. */
#ifndef WEFT_CPU_TRANSFER_H
#define WEFT_CPU_TRANSFER_H

#include "plugins/cpu/codegen/emit.h"

typedef struct transfer {
    emitter *out;
    bool is_store;
    ir_type type;
    unsigned lanes, count;
    LLVMValueRef mask;                /* NULL if it is full. */
    LLVMValueRef values[IR_MAX_WIDE]; /* What is stored, or was loaded. */
    bool is_own;       /* Some lane is active, and the place is in the thread's scratch memory. */
    bool is_in_pieces; /* The values are a whole run, with no mask, as it lies in memory. */
} transfer;

/* Two ways to do a transfer: begin, write the first, switch, write the second, and end. */
typedef struct transfer_fork {
    transfer before, first;
    LLVMBasicBlockRef first_end, second, after;
} transfer_fork;

/* ---- runs.c ---- */

transfer_fork transfer_fork_begin(const transfer *t);
/* Goes on with the first way only if `condition` holds. */
void transfer_fork_require(const transfer_fork *fork, LLVMValueRef condition);
void transfer_fork_switch(transfer_fork *fork, transfer *t);
void transfer_fork_end(const transfer_fork *fork, transfer *t);

LLVMValueRef transfer_displace(const transfer *t, LLVMValueRef pointer, int64_t elements);

/* These load, or store if `stored` is not NULL. With a vector of pointers, the second gathers or
 * scatters. */
LLVMValueRef emit_move(const emitter *e, LLVMTypeRef type, LLVMValueRef pointer,
                       LLVMValueRef stored);
LLVMValueRef emit_masked_move(const emitter *e, LLVMTypeRef type, LLVMValueRef pointer,
                              LLVMValueRef stored, LLVMValueRef mask);

/* For a store, turns a vector for each component into the pieces of a run that holds one lane's
 * components after another's. For a load, the reverse. The count is a power of two. */
void transfer_zip(transfer *t);

/* The lanes are `stride` bytes apart from `pointer` on, as cpu_is_dense() allows. */
void transfer_run(transfer *t, LLVMValueRef pointer, int64_t stride);

/* The same for an unmasked store of whole cache lines, which passes the caches by if it may. */
void transfer_streamed(transfer *t, LLVMValueRef pointer);

/* ---- partial.c ---- */

/* A transfer_run() that makes the best of its mask. */
void transfer_dense(transfer *t, LLVMValueRef pointer, int64_t stride);

/* For a load of `bytes` among which is every active lane's element. If there is one, the load may
 * pass the buffer's ends, but not that page's. */
void transfer_require_one_page(const transfer *t, LLVMValueRef start, unsigned bytes,
                               const transfer_fork *fork);

/* ---- pieces.c: for a run with no gaps and no mask ---- */

void transfer_keep_pieces(const transfer *t, gang *g, const ir_node *load, unsigned row);
/* Replaces what is to be stored by its pieces, if they can be had with no turning. */
void transfer_make_pieces(transfer *t, gang *g, const ir_node *store, unsigned row);

/* ---- gathers.c ---- */

/* The lanes are all active, and any number of bytes apart. */
void transfer_spaced(transfer *t, LLVMValueRef pointer, int64_t stride);

/* Each lane has its own pointer. */
void transfer_scattered(transfer *t, LLVMValueRef pointers);

/* The same, where the pointer is a uniform base plus 32-bit amounts. */
void transfer_indexed(transfer *t, gang *g, const ir_node *access, unsigned row);

/* ---- read_ahead.c, write_behind.c: for an access that has a cpu_row_step() ---- */

enum { TILE_VECTORS = 8 };

void transfer_read_ahead(transfer *t, gang *g, const ir_node *load, unsigned row, unsigned step);
void transfer_write_behind(transfer *t, gang *g, const ir_node *store, unsigned row);

#endif
