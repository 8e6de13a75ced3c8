/* What the files of this folder share. */
#ifndef WEFT_COMPILER_FUSION_ANALYSIS_H
#define WEFT_COMPILER_FUSION_ANALYSIS_H

#include "compiler/fusion/fusion.h"
#include "compiler/passes/passes.h"

/* An integer that equals constant + the sum of factor * global id, modulo its width; or a pointer
 * that is so many bytes into a port's buffer. */
typedef struct affine {
    bool is_known;
    int64_t constant, factor[3];
    fusion_port *port; /* For a pointer made from a buffer by offsets, even if not known. */
} affine;

/* An entry for each node, by id. */
const affine *fusion_find_affine(const fusion_kernel *kernel);

/* The least and greatest values over the range, if the integer is known and never wraps as a signed
 * or an unsigned number of its type. */
bool fusion_bounds(const fusion_kernel *kernel, const affine *value, ir_type type, bool is_signed,
                   int64_t bounds[2]);

/* Splits an address made of offsets into an element's i64 index and a fixed place within it. Builds
 * the index if given a builder. */
bool fusion_split_address(ir_builder *builder, const ir_node *pointer, uint64_t element_bytes,
                          ir_node **index, uint64_t *place);

/* The bits of a fixed value's lane. */
uint64_t fusion_fixed_bits(const fusion_port *port, size_t lane, ir_type type);

/* Tidies the kernel, and works out its facts again. */
void fusion_refresh(fusion_kernel *kernel);

/* An empty kernel with the range of `like`. */
fusion_kernel *fusion_begin(const fusion_kernel *like, const char *name);

/* Gives `whole` the ports and needs of `part`, and returns the values for `part`'s parameters, with
 * room for `extra` more. */
ir_node **fusion_connect(fusion_kernel *whole, const fusion_kernel *part, size_t extra);

#endif
