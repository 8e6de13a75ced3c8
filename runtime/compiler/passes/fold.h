/* Builds pure operations in their simplest form, and each only once in a scope. */
#ifndef WEFT_COMPILER_FOLD_H
#define WEFT_COMPILER_FOLD_H

#include "compiler/ir/rewrite.h"

typedef struct fold_entry {
    ir_node *node;
    uint32_t bucket;
    uint32_t next; /* In its bucket, counting from 1. */
} fold_entry;

typedef struct folder {
    ir_builder builder;
    LIST(fold_entry) visible; /* The operations that may be reused, oldest first. */
    uint32_t *buckets;
    uint32_t bucket_mask;
    unsigned depth;
} folder;

folder fold_begin(ir_function *function);

/* The value to use for a pure node: itself, or a simpler or earlier one. Nodes must come in order.
 * New nodes go before it. */
ir_node *fold_node(folder *f, ir_node *node);

/* At the end of a region, forgets all but the first `count` entries of `visible`. */
void fold_forget(folder *f, size_t count);

#endif
